/* runtime/solve/batch.h: parts of a batch, and plain numbers as the engine takes them. */
#ifndef HYPO_SOLVE_BATCH_H
#define HYPO_SOLVE_BATCH_H

#include "runtime/formula/formula.h"

/* `count` examples of a batch, from position `start`. */
static inline Batch batch_part(const Batch *batch, size_t start, size_t count)
{
    Batch part = *batch;
    part.count = count;
    if (part.picks)
        part.picks += start;
    else
        part.first += start;
    return part;
}

static inline double example_weight(const Batch *batch, size_t position)
{
    return batch->weights ? batch->weights[batch_row(batch, position)] : 1;
}

/* `count` examples spread evenly over the batch, with a fixed jitter so that no order of the rows
 * can mislead; or the batch, if it has no more. `picks` has room for `count`. */
Batch batch_spread(const Batch *batch, size_t count, uint32_t *picks);

/* How many stored rows there are up to the last that the batch has. */
size_t batch_stored_rows(const Batch *batch);

static inline bool batch_is_sparse(const Batch *batch)
{
    return batch->inputs[INPUT_X].storage == STORED_SPARSE;
}

/* A view for the engine, which takes inputs and results alike as tensors. */
static inline Tensor doubles(const double *numbers, size_t count)
{
    return (Tensor){(void *)numbers, DOUBLE, VECTOR_OF(count)};
}

#endif
