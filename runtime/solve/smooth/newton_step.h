/* runtime/solve/smooth/newton_step.h: the model of Newton's method at one point, and the step that
 * it gives. */
#ifndef HYPO_NEWTON_STEP_H
#define HYPO_NEWTON_STEP_H

#include "runtime/solve/smooth/curvature.h"
#include "runtime/solve/smooth/quadratic.h"

#define FAST_CONTRACTION 0.1

typedef struct {
    Objective objective; /* first, so that `measure` finds the rest */
    Centring centring;
    Curvature curvature;
    Quadratic quadratic;
    Point here, next;
    double *hessian, *gradient, *centred_step; /* in the centred variables */
    double *step, decrement;
    double damping;  /* the multiple of the spreads that is added to the Hessian */
    double *spreads; /* NULL until they are needed */
    double *added;
    bool fused;      /* each evaluation gives the curvature too */
    bool by_formula; /* the value here is the formula's own, which alone rejects examples */
    size_t rows;     /* that the curvature is taken from */
    bool taken_far;  /* from the minimum, so that it says little of those rows */
    bool blank;      /* there is no curvature at all */
} Newton;

static inline bool is_linear(const Newton *newton)
{
    return newton->objective.structure->features != NO_NODE;
}

static inline bool is_partial(const Newton *newton)
{
    return newton->rows < newton->objective.problem->batch.count;
}

/* Curvature from a part of the rows is kept for as long as it makes the steps converge fast. */
bool newton_plan_step(Context *cx, Newton *newton, double last_decrement, double last_length);

/* After a short step, adds the curvature that would have given it; after a full one, relaxes. */
bool newton_adapt_damping(Context *cx, Newton *newton, double length);

/* A damped step says nothing of the gap. */
bool newton_undamp(Context *cx, Newton *newton);

#endif
