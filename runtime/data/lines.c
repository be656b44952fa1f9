/* runtime/data/lines.c: joins and searches line marks. */
#include "runtime/data/lines.h"

bool append_marks(Context *cx, LineMarks *marks, const LineMarks *more, size_t rows)
{
    for (size_t i = 0; i < more->count; i++)
        if (!mark_line(cx, marks, rows + more->items[i].row, more->items[i].line))
            return false;
    return true;
}

size_t line_of_row(const LineMarks *marks, size_t row)
{
    size_t low = 0, high = marks->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (marks->items[middle].row <= row)
            low = middle;
        else
            high = middle;
    }
    return marks->items[low].line + (row - marks->items[low].row);
}
