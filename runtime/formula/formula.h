/* runtime/formula/formula.h: a traced function of parameters and one example, with the plans that
 * have been asked of it. Several threads may use one at once. */
#ifndef HYPO_FORMULA_H
#define HYPO_FORMULA_H

#include <pthread.h>

#include "runtime/formula/plan.h"

typedef struct Formula {
    Graph *graph; /* read it or add to it only inside a Derive function */
    NodeId output, fault;
    size_t parameter_count;
    pthread_mutex_t lock;
    struct Derived *_Atomic derived; /* it only grows, so it is read without the lock */
    bool draws;
} Formula;

/* Takes the graph, even on failure. */
Formula *formula_new(Context *cx, Graph *graph, NodeId output, NodeId fault,
                     size_t parameter_count);
void formula_free(Formula *formula);

/* Something worked out from a formula once and kept with it: a plan, an analysis. `make` runs
 * under the formula's lock, and may itself ask formula_derive for others. */
typedef struct {
    void *(*make)(Context *cx, Formula *formula, int variant);
    void (*free)(void *made);
} Derive;
const void *formula_derive(Context *cx, Formula *formula, const Derive *derive, int variant);

/* These compute in the precision of `parameters`, a flat vector, which may be empty. A formula
 * that draws takes a fresh key from cx->random. Errors are those of plan_run. */

/* The output for each example, row by row, even if it does not vary. */
bool formula_values(Context *cx, Formula *formula, const Tensor *parameters, const Batch *batch,
                    const Tensor *values);
/* The weighted mean of an output that is one number, and its gradient; either may be NULL. */
bool formula_mean(Context *cx, Formula *formula, const Tensor *parameters, const Batch *batch,
                  double *mean, const Tensor *gradient);
/* The exact second derivatives of that mean, parameter_count squared of them. */
bool formula_hessian(Context *cx, Formula *formula, const Tensor *parameters, const Batch *batch,
                     double *hessian);

#endif
