/* runtime/array/special.h: the functions of PRIM_SPECIAL: GSL's samplers and distribution
 * functions. Each takes (x, a, b) and ignores what it does not need. A sampler's x is a uniform
 * draw, whose bits seed it, so that it too is a pure function. A sampler has no derivative. */
#ifndef HYPO_SPECIAL_H
#define HYPO_SPECIAL_H

#include "runtime/base/context.h"

/* Saved models hold these names, so none may change. NULL past the last. */
const char *special_name(size_t start);
/* Finds the `start` of the operation with this name. */
bool special_named(const char *name, size_t *start);

#endif
