/* runtime/integrate/ranges.h: interval arithmetic for the smooth primitives. Ends are rounded to
 * nearest, so a range may miss by a rounding error. */
#ifndef HYPO_RANGES_H
#define HYPO_RANGES_H

#include <math.h>

#include "runtime/array/operation.h"

typedef struct {
    double low, high;
} Range;

#define WHOLE_LINE ((Range){-INFINITY, INFINITY})

static inline Range range_at(double x)
{
    return (Range){x, x};
}

static inline Range range_between(double a, double b)
{
    return a <= b ? (Range){a, b} : b < a ? (Range){b, a} : WHOLE_LINE;
}

static inline Range range_hull(Range a, Range b)
{
    return (Range){b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high};
}

static inline Range range_add(Range a, Range b)
{
    return range_between(a.low + b.low, a.high + b.high);
}

static inline Range range_negate(Range a)
{
    return (Range){-a.high, -a.low};
}

static inline bool range_is_zero(Range a)
{
    return a.low == 0 && a.high == 0;
}

static inline bool range_straddles(Range a, double level)
{
    return a.low < level && level < a.high;
}

/* Zero absorbs infinity. */
Range range_multiply(Range a, Range b);

/* The range of prim(a, b), and those of its derivatives by a and by b. */
Range range_apply(Prim prim, Range a, Range b, Range slopes[static 2]);
Range range_power(Range a, double exponent);

#endif
