/* runtime/capacity/regions.h: the linear pieces of a formula of one number. */
#ifndef HYPO_REGIONS_H
#define HYPO_REGIONS_H

#include "runtime/capacity/scalars.h"

/* How many longest stretches from `from` to `to` there are on which the output is affine, at the
 * given parameters. It is an error if the formula is not piecewise linear there. */
bool count_regions(Context *cx, Formula *formula, const double *parameters, double from, double to,
                   double *count);

#endif
