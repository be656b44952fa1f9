/* runtime/data/row.h: one row of a table, as one thread reads it; private to this folder. */
#ifndef HYPO_ROW_H
#define HYPO_ROW_H

#include "runtime/data/cells.h"
#include "runtime/data/reader.h"

/* What a thread keeps from chunk to chunk. */
typedef struct {
    FileView view;
    Notation notation;
    bool has_missing[ROLE_LABEL + 1];
    Tally *tallies;          /* by column */
    Slice *kept;             /* of the row at hand */
    Dictionary texts;        /* grouped by column */
    VECTOR(Tally) counts_as; /* by the number of a text */
    uint32_t *ranks;         /* by the number of a text, its position from 1 in its column's set */
    char padding[128];       /* keeps threads off each other's cache lines */
} Seat;

/* `cells` are where the row's features and its labels go. A text of a guessed column is stored as
 * its number in seat->texts. */
bool read_row(Context *cx, const TableReader *reader, Seat *seat, Cursor *cursor,
              double *const cells[]);

#endif
