/* runtime/points/screen.h: a copy of points in 32 bits, which rules out most pairs at twice the
 * speed.
 *
 * In the copy's units, half the squared distance of a point x to a target c is |x|^2 / 2 plus the
 * score |c|^2 / 2 - x . c. Rounding moves a score by less than slack * (|x|^2 + |c|^2), and
 * whatever that leaves open is settled in 64 bits. So a screen changes the time, and never the
 * answer. */
#ifndef HYPO_SCREEN_H
#define HYPO_SCREEN_H

#include <float.h>

#include "runtime/points/kernels.h"
#include "runtime/points/points.h"

/* A frame is dim + 1 numbers: the copy of x is (x - frame[0 .. dim - 1]) * frame[dim]. */
void screen_frame(const Points *points, double *frame);

static inline double screen_slack(size_t dim)
{
    return 0.6 * FLT_EPSILON * (double)(dim + 8);
}

/* What underflow can add to the error of a score. */
#define SCREEN_DUST 1e-30

static inline size_t screen_tile_size(size_t dim)
{
    return (dim + 1) * SCREEN_TILE;
}

/* Fills tile `number`, or all the tiles that cover the points. A point so far out that its scores
 * might overflow is given an infinite length, and nothing is ruled out for it. */
void screen_tile(const Points *points, const double *frame, size_t number, float *tile);
bool screen_tiles(Context *cx, const Points *points, const double *frame, float *tiles);

/* Targets, in a block that the caller frees, whose scores are too low by slack * |c|^2. Target t is
 * point order[t], or point t if `order` is NULL. Those that fill the last group score infinity. */
float *screen_targets(Context *cx, const Points *points, const double *frame,
                      const uint32_t *order);

#endif
