/* runtime/solve/batch.c: a part of a batch that stands for all of it. */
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
