/* interp/aligned.h: text in columns. */
#ifndef HYPO_ALIGNED_H
#define HYPO_ALIGNED_H

#include "interp/print.h"

/* The columns that UTF-8 text takes on a screen: two for a wide character, none for an accent. */
int text_columns(const char *chars, size_t length);
/* Those of the last line so far. */
int last_line_columns(const Buffer *out);

/* Records as rows under the names of all their fields. Numbers line up on the right. */
void print_table(Printer *printer, const Value *records, size_t count);

#endif
