/* runtime/solve/structure/entries.h: the features (structure.h) of each example that are not 0. */
#ifndef HYPO_ENTRIES_H
#define HYPO_ENTRIES_H

#include "runtime/solve/structure/structure.h"

typedef struct {
    size_t *starts; /* by position in the batch, and one past the end */
    VECTOR(uint32_t) features;
    VECTOR(double) values;
} Entries;

/* Sparse inputs and one-hot stretches cost only their entries. The caller frees them in any case.
 */
bool entries_find(Context *cx, Formula *formula, const Batch *batch, Entries *entries);
/* Centres the features that no example lacks, by multiples of the one at `pivot` if that is
 * constant. The multiples go to `shift`, and are 0 for the others. */
bool entries_centre(Context *cx, Entries *entries, size_t examples, size_t width, size_t pivot,
                    double *shift);

void entries_free(Entries *entries);

#endif
