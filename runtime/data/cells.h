/* runtime/data/cells.h: the grammar of a line of cells, for reading and for writing.
 *
 * It is RFC 4180 as people keep it: any separator and line end, blanks around a cell, and a quote
 * that counts only at the start of a cell. The automaton of chunks.c must agree with it. */
#ifndef HYPO_CELLS_H
#define HYPO_CELLS_H

#include "runtime/data/file.h"

/* A place in a FileView. A separator of ' ' means any run of blanks. */
typedef struct {
    const char *name; /* of the file */
    char *at, *end;
    char separator;
    size_t line;
    const char *row_start;
    size_t row_line;
} Cursor;

typedef enum { CELL_SOUND, CELL_UNCLOSED, CELL_TRAILED } CellFlaw;

typedef struct {
    char *start; /* at the opening quote, if there is one */
    Slice raw;   /* without outer blanks or quotes */
    bool quoted, doubled_quotes, last;
    CellFlaw flaw;
} Cell;

Cursor cursor_over(const DataFile *file, const FileView *view, char separator, size_t line);

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* True of the last byte of a line end alone, so that CRLF counts once. */
static inline bool ends_line(const char *at)
{
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

static inline void cursor_start_row(Cursor *cursor)
{
    cursor->row_start = cursor->at;
    cursor->row_line = cursor->line;
}

/* Steps over the line end that the cursor is at. */
static inline void cursor_end_line(Cursor *cursor)
{
    cursor->at += 1 + (cursor->at[0] == '\r' && cursor->at[1] == '\n');
    cursor->line++;
}

/* Takes a cell and the separator or line end after it. */
Cell cursor_take_cell(Cursor *cursor);

/* Fails with "file:line:column: " ahead of the message; `place` is in the current row. */
bool fail_at(Context *cx, const Cursor *cursor, const char *place, const char *format, ...)
    PRINTF_LIKE(4);

/* Fails, naming the cell, if its quotes are broken; or else if it is not UTF-8. */
bool cell_check_quotes(Context *cx, const Cursor *cursor, const Cell *cell);
bool cell_check_text(Context *cx, const Cursor *cursor, const Cell *cell);

/* What the cell says. Call it once: it undoes doubled quotes in place. */
Slice cell_text(Cell *cell);

/* Empty, or a word such as NA, NULL or ? without quotes. */
bool cell_is_missing(const Cell *cell);
/* Among numbers, those words are missing in quotes and in any letter case too, as is None. */
bool is_missing_number(Slice text);

/* Adds a cell that reads back as `text`, and that no spreadsheet takes for a formula. */
void cell_write(Buffer *to, Slice text);

#endif
