/* runtime/array/batch.c: reading stored examples. */
#include "runtime/array/batch.h"

#include "runtime/array/kernels.h"

double batch_weight(const Batch *batch)
{
    if (!batch->weights)
        return (double)batch->count;
    double sum = 0;
    double lost = 0; /* Kahan's compensation */
    for (size_t position = 0; position < batch->count; position++) {
        double term = batch->weights[batch_row(batch, position)] - lost;
        double next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return sum;
}

void rows_read(const Rows *rows, size_t row, double *cells)
{
    const Batch all = {.count = row + 1};
    kernels_portable_double.widen(cells, rows, &all, row, 1);
}
