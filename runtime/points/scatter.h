/* runtime/points/scatter.h: the first two moments of weighted points, whole or by component. */
#ifndef HYPO_SCATTER_H
#define HYPO_SCATTER_H

#include "runtime/points/points.h"

/* The weighted mean, and the covariance that divides by the sum of the weights, which is above 0.
 * A coordinate that never varies has a variance of exactly 0. */
bool points_covariance(Context *cx, const Points *points, const double *weights, double *mean,
                       double *covariance);

/* The logarithm of component c's weighted density is levels[c] - |whitener (x - mean)|^2 / 2. */
typedef struct {
    size_t count;
    const double *levels, *means;
    const double *whiteners; /* lower triangular */
} Normals;

/* Shares each point's weight among the components, in proportion to their densities there. It gives
 * for each its mass, and the sums of its shares times x - origin and times the outer square of
 * that; and the weighted sum of the logarithm of the mixture's density. */
bool mixture_moments(Context *cx, const Points *points, const double *weights,
                     const Normals *normals, const double *origins, double *masses, double *firsts,
                     double *seconds, double *likelihood);

#endif
