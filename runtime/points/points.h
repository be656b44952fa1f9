/* runtime/points/points.h: finite points of a Euclidean space, and the distances between them.
 *
 * Distances come from differences, so a large offset costs no digits. Positions that are held in
 * doubles count from 1, as in the language. */
#ifndef HYPO_POINTS_H
#define HYPO_POINTS_H

#include "runtime/base/context.h"

/* The rows of a count x dim matrix. It owns nothing. */
typedef struct {
    const double *data;
    size_t count, dim;
} Points;

static inline const double *point_at(const Points *points, size_t i)
{
    return points->data + i * points->dim;
}

/* Fills a matrix with a row for each of `a` and a column for each of `b`. */
bool points_distances(Context *cx, const Points *a, const Points *b, bool squared, double *out);

/* Writes `count` points from `first` as columns: coordinate i of each goes to row i of `out`. */
void points_to_columns(const Context *cx, const Points *points, size_t first, size_t count,
                       double *out, size_t out_step);

/* A place among the points: the weighted mean of an even choice of them, exact for a coordinate
 * that never varies. `weights` may be NULL. */
void points_middle(const Points *points, const double *weights, double *middle);

/* How many runs of points a sum over them is cut into, given the work for one point and the size
 * of one run's result. It depends on sizes alone. */
size_t points_chunks(size_t count, size_t work, size_t result);

/* Adds `chunks` results of `size` numbers, in order, into the first. */
void add_chunks(double *results, size_t chunks, size_t size);

/* Items that are compared by the Euclidean distance of their rows, or by a square matrix. */
typedef struct {
    Points rows;
    bool square;
} Items;

/* Fails, naming an entry, unless the matrix is symmetric, finite, not negative, and 0 on its
 * diagonal, all to within rounding. */
bool check_dissimilarities(Context *cx, const Points *matrix);

#endif
