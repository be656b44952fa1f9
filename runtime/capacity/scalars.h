/* runtime/capacity/scalars.h: a formula as operations on single numbers, each with its extent.
 *
 * A scalar refers only to earlier ones, and equal scalars are shared. Conditions are brought into
 * one form, so that what is proved does not depend on how a formula was spelt: `all`, `any`, `sign`
 * and comparisons of `abs`, `min`, `max` and `norm` become logic on plain comparisons.
 *
 * A builder that fails or runs past the limit gives wire 0, and says so in `failed` or `given_up`.
 */
#ifndef HYPO_SCALARS_H
#define HYPO_SCALARS_H

#include "runtime/capacity/members.h"
#include "runtime/formula/unroll.h"

/* What a scalar depends on: the example, and parameters from infinite and from finite sets. */
enum { ON_EXAMPLE = 1, ON_CONTINUOUS = 2, ON_DISCRETE = 4, ON_PARAMETERS = 6 };

/* An elementwise primitive; or a CONSTANT; or PARAMETER args[0]; or cell args[0] of the EXAMPLE's
 * input args[1]. The operands of NOT, AND and OR, and the condition of a SELECT, are booleans. */
typedef struct {
    Prim prim;
    Wire args[3];
    Extent extent;
    uint8_t arity, depends;
    uint16_t tally; /* if not 0, it is a sum of so many booleans */
} Scalar;

typedef struct {
    Context *cx;
    const Space *parameters, *inputs[2]; /* the sets of the leaves; NULL: any real numbers */
    const double *fixed;                 /* if not NULL, the parameters are these constants */
    VECTOR(Scalar) all;
    Wire *table;
    size_t table_size, work;
    int nesting;
    bool failed;   /* the error is in `cx` */
    bool given_up; /* the formula is too large, or has a step that cannot be unrolled */
} Scalars;

enum { MOST_SCALARS = 1 << 21 };

/* Fill in the first fields and zero the rest. Free it after a failure too. */
bool scalars_begin(Scalars *scalars);
void scalars_free(Scalars *scalars);

static inline const Scalar *scalar_at(const Scalars *scalars, Wire wire)
{
    return &scalars->all.items[wire];
}

static inline bool is_comparison(Prim prim)
{
    return prim == PRIM_LT || prim == PRIM_LE || prim == PRIM_EQ;
}

Wire scalar_number(Scalars *scalars, double x);
Wire scalar_parameter(Scalars *scalars, size_t entry, Extent extent);
Wire scalar_input(Scalars *scalars, int input, size_t cell);
/* Spare operands are 0. */
Wire scalar_apply(Scalars *scalars, Prim prim, Wire a, Wire b, Wire c);
/* Joins one or more wires by a binary primitive, in a balanced tree. */
Wire scalar_fold(Scalars *scalars, Prim prim, const Wire *wires, size_t count);
/* The candidate at a position from 1. */
Wire scalar_take(Scalars *scalars, Wire position, const Wire *candidates, size_t count);
/* A bound on the Euclidean length of the vector of these wires, which knows of balls. */
double scalars_length(Scalars *scalars, const Wire *wires, size_t count);

/* How many scalars that `output` needs read each wire up to it; the output counts once. The caller
 * frees it. */
uint32_t *scalars_uses(const Scalars *scalars, Wire output);
/* The extents of wires 0 .. last, given those of the parameters and the cells of one point. */
void scalars_evaluate(const Scalars *scalars, Wire last, const Extent *parameters,
                      const double *point, Extent *values);

/* unroll.c: the wire of each entry of a node, in a block that the caller frees; NULL if it failed
 * or gave up. The caller holds the lock of the graph's formula. */
Wire *scalars_unroll(Scalars *scalars, const Graph *graph, NodeId output);

#endif
