/* runtime/capacity/extent.h: interval arithmetic on the elementwise primitives.
 *
 * Rounding is monotone, so the ends of sums and products are computed as the values are, and hold
 * for them. The ends of other functions are moved outwards by more than the kernels' error. */
#ifndef HYPO_EXTENT_H
#define HYPO_EXTENT_H

#include <math.h>

#include "runtime/array/operation.h"

/* Every value that is not NaN lies from `low` to `high`. */
typedef struct {
    double low, high;
    bool defined; /* and each is a real number: no operation on the way left its domain */
} Extent;

static inline Extent extent_of(double x)
{
    return isnan(x) ? (Extent){-INFINITY, INFINITY, false} : (Extent){x, x, isfinite(x)};
}

static inline bool extent_is_point(Extent a)
{
    return a.defined && a.low == a.high && isfinite(a.low);
}

static inline double extent_size(Extent a)
{
    return fmax(fabs(a.low), fabs(a.high));
}

Extent extent_hull(Extent a, Extent b);

/* Spare operands are ignored. */
Extent extent_apply(Prim prim, Extent a, Extent b, Extent c);

#endif
