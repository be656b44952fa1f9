/* stdlib/samples/reading.h: how `read` and `hypo predict` ask for the columns of a set. */
#ifndef HYPO_READING_H
#define HYPO_READING_H

#include "interp/sample.h"
#include "runtime/data/table.h"

/* Start with {.vm = vm}, and free it whatever the outcome. */
typedef struct {
    Vm *vm;
    Set *sets[ROLE_LABEL + 1]; /* declared, by role; or NULL */
    VECTOR(ColumnRequest) columns;
    TableRequest request;
    Arena arena;
    DataTable table;
    const char *name;
} Reading;

/* Adds a column for each cell of the domain, which stays borrowed. */
bool request_domain(Reading *reading, const Set *domain);
/* Whether the reader can check membership alone, one cell at a time. */
bool is_checked_by_cell(const Set *set);
/* Takes a part out of the table, and checks it against the declared set if there is one. */
Cells *take_cells(Reading *reading, ColumnRole role);
void reading_free(Reading *reading);

#endif
