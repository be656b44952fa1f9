/* stdlib/samples/samples.h: what samples made from lists and from files have in common. */
#ifndef HYPO_STDLIB_SAMPLES_H
#define HYPO_STDLIB_SAMPLES_H

#include "interp/column.h"
#include "interp/native.h"
#include "runtime/data/slice.h"

static inline Slice slice_of_text(const Text *text)
{
    return (Slice){text->chars, text->length};
}

static inline bool set_is_real(const Set *set)
{
    return set->kind == SET_INTERVAL && set->low == -INFINITY && set->high == INFINITY;
}

/* Fails unless each row is a member of the set but for missing cells, with the row in the fault.
 * Sets cells->complete. `hash` may be NULL, and must be for sparse rows. */
bool cells_check(Vm *vm, Cells *cells, uint64_t *hash);

/* The points of `shape` whose elements are reals or booleans. */
Set *numeric_set(Vm *vm, Shape shape, bool boolean);

/* The set of some points: numbers are real, and texts are their sorted values. */
Set *infer_point_set(Vm *vm, const List *points);

/* The set of labels that are single numbers: the two of them if there are two, else `real`. */
Set *infer_label_set(Vm *vm, const Rows *rows, size_t count);

#endif
