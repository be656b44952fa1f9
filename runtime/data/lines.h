/* runtime/data/lines.h: the line of its file on which each row starts, in little memory. */
#ifndef HYPO_LINES_H
#define HYPO_LINES_H

#include "runtime/base/memory.h"

/* From `row` on, up to the next mark, each row is one line below the one before. */
typedef struct {
    size_t row, line;
} LineMark;
typedef VECTOR(LineMark) LineMarks;

/* Notes a row's line, if the marks do not imply it. Rows come in order, from 0. */
static inline bool mark_line(Context *cx, LineMarks *marks, size_t row, size_t line)
{
    if (marks->count) {
        LineMark last = marks->items[marks->count - 1];
        if (line - last.line == row - last.row)
            return true;
    }
    return PUSH(cx, marks, (LineMark){row, line});
}

/* Adds the marks of a chunk whose rows follow `rows` others. */
bool append_marks(Context *cx, LineMarks *marks, const LineMarks *more, size_t rows);

size_t line_of_row(const LineMarks *marks, size_t row);

#endif
