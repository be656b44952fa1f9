/* runtime/solve/structure/origin.h: the node at which a gradient stops being finite. */
#ifndef HYPO_ORIGIN_H
#define HYPO_ORIGIN_H

#include "runtime/formula/formula.h"

/* For a batch of one example: the node that passes back an adjoint that is not finite though its
 * own is, as sqrt does at 0; or NO_NODE. */
bool gradient_origin(Context *cx, Formula *formula, const Tensor *parameters, const Batch *example,
                     NodeId *origin);

#endif
