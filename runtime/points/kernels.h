/* runtime/points/kernels.h: the inner loops over points, built once for each instruction set.
 *
 * Most take points as columns, with a row for each coordinate, so that a vector holds several
 * points. They run on one thread, allocate nothing and cannot fail. */
#ifndef HYPO_POINT_KERNELS_H
#define HYPO_POINT_KERNELS_H

#include "runtime/array/kernels.h"

/* Coordinate i of point j is data[i * step + j]. */
typedef struct {
    const double *data;
    size_t dim, count, step;
} Columns;

/* A strip holds `strip` coordinates of up to STRIP_DEPTH points, and has one spare row so that
 * strips do not crowd into the same sets of the cache. */
enum { STRIPS_AT_ONCE = 3, STRIP_DEPTH = 192 };

/* A curvature is kept above this, so that along a flat or convex line a step goes to a bound. */
#define LEAST_BEND 1e-100

/* The tiles of a mixture are this many columns. */
enum { MIXTURE_TILE = 256 };

/* The coefficients of a dual problem. A bar is 0 where one may move that way, and else infinite.
 * Infinite ones follow the last, to fill a vector. */
enum { SPARE_BARS = 8 };
typedef struct {
    double *slopes, *diagonal, *rise_bars, *fall_bars;
    size_t count;
} Players;

/* In 64 bits, and from differences, so that no distance is lost to the points' own size. */
typedef struct {
    double (*square)(const double *a, const double *b, size_t dim);
    /* out[i * out_step + j] is the squared distance of row i to column j, or if `rooted` its root.
     */
    void (*squares)(double *out, size_t out_step, const double *rows, size_t count,
                    const Columns *columns, bool rooted);
    /* sum += weight * (x - origin) */
    void (*add_gap)(double *sum, double weight, const double *x, const double *origin, size_t dim);

    size_t strip;
    /* Writes factor * (x - origin) as row `row` of the strips, and adds factor times that to `sum`.
     */
    void (*pack)(double *strips, size_t row, double *sum, double factor, const double *x,
                 const double *origin, size_t dim);
    /* Adds the products of one strip with three that follow one another to a block of `out`. */
    void (*cross)(double *out, size_t out_step, const double *one, const double *three,
                  size_t depth, Lookahead *ahead);

    /* out = level - |lower @ (x - mean)|^2 / 2 for a tile. `room` is as large as the tile. */
    void (*log_normal)(double *out, const double *tile, size_t dim, const double *mean,
                       const double *lower, double level, double *room);
    /* Turns `count` rows of logarithms into the square roots of shares of each column's weight. It
     * gives the weighted sum of the logarithms of the columns' totals. */
    double (*share_out)(double *logs, size_t count, const double *weights);
    /* scaled = roots * (x - origin), for a tile. The sum of the shares is added to sums[0], and
     * those of the shares times x - origin to the entries after it. */
    void (*weigh)(double *sums, double *scaled, const double *tile, size_t dim,
                  const double *origin, const double *roots);

    /* Takes step * (up - down) from the slopes, and gives the steepest player that may rise. */
    size_t (*shift_slopes)(const Players *players, double step, const double *up,
                           const double *down);
    /* The player whose fall gains most against the riser, whose row of the Gram matrix is given.
     * `widest` is the most that the slope of one that may fall is below the riser's, or 0. */
    size_t (*best_faller)(const Players *players, size_t riser, const double *row, double *widest);
} ExactKernels;

/* A tile is dim + 1 rows of SCREEN_TILE columns: the coordinates, then the squared length. A target
 * is a row of dim + 1: its score on a column is the last entry plus the others' products with the
 * coordinates. Targets come in whole groups. */
enum { SCREEN_TILE = 64, TARGET_GROUP = 6 };

typedef struct {
    float least[SCREEN_TILE], second[SCREEN_TILE];
    int32_t target[SCREEN_TILE];
} Ranking;

typedef struct {
    uint16_t target, column;
} Hit;

/* In 32 bits. A score that is NaN is never the least, and is always a hit. */
typedef struct {
    void (*rank)(Ranking *ranking, const float *tile, size_t dim, const float *targets,
                 size_t count);
    /* Lists the scores that are not above their column's limit, and gives their number. */
    size_t (*sift)(Hit *hits, const float *limits, const float *tile, size_t dim,
                   const float *targets, size_t count);
} RoughKernels;

extern const ExactKernels exact_portable, exact_avx2, exact_avx512;
extern const RoughKernels rough_portable, rough_avx2, rough_avx512;

#ifdef __x86_64__
#define BUILD_FOR(cx, name)                                                                        \
    ((cx)->runtime->isa == ISA_AVX512 ? &name##_avx512                                             \
     : (cx)->runtime->isa == ISA_AVX2 ? &name##_avx2                                               \
                                      : &name##_portable)
#else
#define BUILD_FOR(cx, name) ((void)(cx), &name##_portable)
#endif

#endif
