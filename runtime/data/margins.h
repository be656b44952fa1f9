/* runtime/data/margins.h: the lines above, among and below a table's rows that hold no data;
 * private to this folder. Each function takes a cursor at the start of a row. */
#ifndef HYPO_MARGINS_H
#define HYPO_MARGINS_H

#include "runtime/data/cells.h"

/* Excel reads and writes a first line such as "sep=;". Gives its mark, or 0 if there is none. */
char take_separator_line(Cursor *cursor);

/* Steps to the last line of a comment, which may be a header, if there are more than `most`. */
void skip_long_comment(Cursor *cursor, size_t most);

/* Steps over what a database's shell or Markdown draws around rows, such as ---+--- or (5 rows). */
bool skip_ruling(Cursor *cursor);

/* Steps over a ruling, a row of empty cells, a comment with fewer cells than `width`, or a copy of
 * the line `header`, which may be empty. */
bool skip_aside(Cursor *cursor, Slice header, size_t width);

/* Where the notes start that end a table of several columns below a blank row, or else the end.
 * The cursor need not be at the start of a row. */
const char *find_footer(Cursor cursor);

#endif
