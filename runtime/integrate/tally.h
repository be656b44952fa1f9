/* runtime/integrate/tally.h: the mean of random terms, and how far it can be trusted. */
#ifndef HYPO_TALLY_H
#define HYPO_TALLY_H

#include "runtime/array/tensor.h"
#include "runtime/base/memory.h"

/* It starts zeroed. Sums are of the gaps from the first row, so that they do not cancel. */
typedef struct {
    size_t count, width;
    double *means, *sums, *squares; /* `means` holds the first row until it is finished */
    VECTOR(double) gaps;            /* the largest in each row */
} Tally;

/* Adds the items of an array, as rows. */
bool tally_add(Context *cx, Tally *tally, const Tensor *rows);
/* Fills `means` and gives three times the largest standard error. False if the tails look too heavy
 * for the terms to have a variance, since a standard error then means nothing. */
bool tally_finish(Tally *tally, double *error);
void tally_free(Tally *tally);

#endif
