/* runtime/solve/batch.c: a part of a batch that stands for all of it, and the rows that it spans.
 */
#include "runtime/solve/batch.h"

Batch batch_spread(const Batch *batch, size_t count, uint32_t *picks)
{
    Batch spread = *batch;
    if (count >= batch->count)
        return spread;
    for (size_t i = 0; i < count; i++) {
        size_t start = i * batch->count / count, end = (i + 1) * batch->count / count;
        picks[i] = (uint32_t)batch_row(batch, start + mix_bits(i + count) % (end - start));
    }
    spread.count = count;
    spread.picks = picks;
    return spread;
}

size_t batch_stored_rows(const Batch *batch)
{
    size_t rows = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (batch_row(batch, i) >= rows)
            rows = batch_row(batch, i) + 1;
    return rows;
}
