/* runtime/points/kernels/rough.c: one build of the loops that compare points in 32 bits. */
#define REAL_BYTES 4

#include "runtime/array/kernels/lanes.h"
#include "runtime/points/kernels.h"

#ifndef KERNELS
#define KERNELS rough_portable
#endif

enum { VECTORS = VECTOR_BYTES == 64 ? 4 : 2, SPAN = VECTORS * WIDTH };

/* Each gives b if either is NaN. */
#ifdef X86
#define LESSER(a, b) X86(min)(a, b)
#define GREATER(a, b) X86(max)(a, b)
#else
#define LESSER(a, b) pick((a) < (b), a, b)
#define GREATER(a, b) pick((a) > (b), a, b)
#endif

INLINE void score_group(Vec scores[TARGET_GROUP][VECTORS], const float *columns, size_t dim,
                        const float *targets, const float *next)
{
    UNROLLED
    for (size_t t = 0; t < TARGET_GROUP; t++)
        UNROLLED
    for (size_t v = 0; v < VECTORS; v++)
        scores[t][v] = splat(targets[t * (dim + 1) + dim]);
    for (size_t i = 0; i < dim; i++, columns += SCREEN_TILE) {
        __builtin_prefetch(next + i * 16, 0, 2);
        UNROLLED
        for (size_t t = 0; t < TARGET_GROUP; t++) {
            Vec factor = splat(targets[t * (dim + 1) + i]);
            UNROLLED
            for (size_t v = 0; v < VECTORS; v++)
                scores[t][v] = fused(factor, load(columns + v * WIDTH), scores[t][v]);
        }
    }
}

static void rank(Ranking *ranking, const float *tile, size_t dim, const float *targets,
                 size_t count)
{
    for (size_t j = 0; j < SCREEN_TILE; j++) {
        ranking->least[j] = ranking->second[j] = INFINITY;
        ranking->target[j] = 0;
    }
    for (size_t first = 0; first < count; first += TARGET_GROUP)
        for (size_t j = 0; j < SCREEN_TILE; j += SPAN) {
            /* Each of the first four groups fetches a quarter of the next tile. */
            const float *next = tile + (dim + 1) * (SCREEN_TILE + first / TARGET_GROUP % 4 * 16);
            Vec scores[TARGET_GROUP][VECTORS];
            score_group(scores, tile + j, dim, targets + first * (dim + 1), next);
            UNROLLED
            for (size_t v = 0; v < VECTORS; v++) {
                size_t at = j + v * WIDTH;
                Vec least = load(ranking->least + at), second = load(ranking->second + at), target;
                memcpy(&target, ranking->target + at, sizeof target);
                UNROLLED
                for (size_t t = 0; t < TARGET_GROUP; t++) {
                    Vec score = scores[t][v];
                    target = pick(score < least, (Vec)((Mask){0} + (int32_t)(first + t)), target);
                    second = LESSER(GREATER(least, score), second);
                    least = LESSER(score, least);
                }
                store(ranking->least + at, least);
                store(ranking->second + at, second);
                memcpy(ranking->target + at, &target, sizeof target);
            }
        }
}

static size_t list_hits(Hit *hits, const float *scores, const float *limits, size_t target,
                        size_t column)
{
    size_t found = 0;
    for (size_t lane = 0; lane < WIDTH; lane++) {
        hits[found] = (Hit){(uint16_t)target, (uint16_t)(column + lane)};
        found += !(scores[lane] > limits[column + lane]);
    }
    return found;
}

static size_t sift(Hit *hits, const float *limits, const float *tile, size_t dim,
                   const float *targets, size_t count)
{
    size_t found = 0;
    for (size_t first = 0; first < count; first += TARGET_GROUP)
        for (size_t j = 0; j < SCREEN_TILE; j += SPAN) {
            const float *group = targets + first * (dim + 1);
            Vec scores[TARGET_GROUP][VECTORS];
            float kept[TARGET_GROUP * VECTORS][WIDTH];
            uint32_t struck = 0;
            score_group(scores, tile + j, dim, group, group + TARGET_GROUP * (dim + 1));
            UNROLLED
            for (size_t n = 0; n < TARGET_GROUP * VECTORS; n++) {
                Vec score = scores[n / VECTORS][n % VECTORS];
                store(kept[n], score);
                struck |= (uint32_t)any(~(score > load(limits + j + n % VECTORS * WIDTH))) << n;
            }
            for (; struck; struck &= struck - 1) {
                size_t n = (size_t)__builtin_ctz(struck);
                found += list_hits(hits + found, kept[n], limits, first + n / VECTORS,
                                   j + n % VECTORS * WIDTH);
            }
        }
    return found;
}

const RoughKernels KERNELS = {rank, sift};
