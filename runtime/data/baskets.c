/* runtime/data/baskets.c: lines of any number of texts, with no header. */
#include "runtime/data/margins.h"
#include "runtime/data/table.h"

typedef VECTOR(Slice) Items;

/* The separator that divides the most lines. */
static char find_separator(Cursor start)
{
    enum { LINES = 200 };
    char best = ',';
    size_t most = 0;
    for (const char *separator = "\t;|,"; *separator; separator++) {
        Cursor cursor = start;
        size_t divided = 0;
        cursor.separator = *separator;
        for (size_t line = 0; line < LINES && cursor.at < cursor.end; line++) {
            size_t cells = 1;
            while (!cursor_take_cell(&cursor).last)
                cells++;
            divided += cells > 1;
        }
        if (divided > most) {
            most = divided;
            best = *separator;
        }
    }
    /* The usual files of transactions number their items, and set spaces between them. */
    size_t length = (size_t)(start.end - start.at);
    return strspn(start.at, "0123456789 \r\n") >= length ? ' ' : best;
}

static bool take_items(Context *cx, Cursor *cursor, Items *items)
{
    items->count = 0;
    cursor_start_row(cursor);
    for (Cell cell = {0}; !cell.last;) {
        cell = cursor_take_cell(cursor);
        if (!cell_check_quotes(cx, cursor, &cell) || !cell_check_text(cx, cursor, &cell))
            return false;
        Slice item = slice_trim(cell_text(&cell));
        if (item.length && !PUSH(cx, items, item))
            return false;
    }
    return true;
}

bool baskets_read(Context *cx, const DataFile *file, char separator, BasketVisitor *visit,
                  void *data)
{
    FileView view = {0};
    Items items = {0};
    size_t start;
    bool ok = file_check_text(cx, file, &start) && file_view(cx, file, start, file->size, &view);
    if (ok) {
        Cursor cursor = cursor_over(file, &view, separator, 1);
        char stated = take_separator_line(&cursor);
        if (!separator)
            cursor.separator = stated ? stated : find_separator(cursor);
        while (ok && cursor.at < cursor.end)
            ok = take_items(cx, &cursor, &items) && keep_going(cx) &&
                 (!items.count || visit(cx, items.items, items.count, data));
    }
    mem_free(items.items);
    mem_free(view.items);
    return ok;
}
