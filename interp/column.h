/* interp/column.h: a sample seen as a table: its kept columns, the cells of its inputs, then those
 * of its labels. */
#ifndef HYPO_COLUMN_H
#define HYPO_COLUMN_H

#include "interp/print.h"
#include "interp/sample.h"

/* It borrows from its sample. */
typedef struct {
    const Sample *sample;
    const Cells *cells; /* NULL for a kept column */
    size_t place;       /* among the cells of a row, or the kept columns */
    const Set *set;     /* the part of the cells' set that it belongs to */
} SampleColumn;

size_t sample_kept_count(const Sample *sample);
size_t sample_column_count(const Sample *sample);
/* The column at a position from 0. Its name is added to `name` unless that is NULL. */
SampleColumn sample_column(const Sample *sample, size_t position, Buffer *name);

/* The stored number of an example, in a column that is not kept. */
double column_cell(const SampleColumn *column, size_t example);
/* As a script sees it, and borrowed: a missing text is nil. */
Value column_value(const SampleColumn *column, size_t example);
size_t column_missing(const SampleColumn *column);

void print_sample(Printer *printer, Value self);

#endif
