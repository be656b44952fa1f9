/* runtime/solve/retries/retries.h: second looks at a fit, for samples whose numbers can mislead a
 * solver. Each keeps the better end and mends what `fit` claims, and does little or nothing where
 * its case does not arise. */
#ifndef HYPO_RETRIES_H
#define HYPO_RETRIES_H

#include "runtime/solve/solver.h"

/* `solver` has just left `w` and `fit`. */
typedef bool Retry(Context *cx, const Problem *problem, const Structure *structure,
                   const Solver *solver, double *w, Fit *fit);

Retry retry_in_basis;           /* columns nearly depend on each other */
Retry retry_along_weak_columns; /* and are too many to turn */
Retry retry_as_ridges;          /* or l1 forbids turning them */
Retry retry_with_capped_weights;
Retry retry_without_far_examples;
Retry retry_in_units; /* the squares of columns leave the range of doubles */

enum { MOST_TURNED = 300 /* features */ };

/* Whether a linear class was fitted by steps from a start, with no option to cut them short. */
static inline bool can_resume(const Problem *problem, const Structure *structure,
                              const Solver *solver)
{
    return solver->descends && structure->features != NO_NODE && !structure->draws &&
           !problem->iterations && problem->tolerance == 0;
}

/* One more descent, from `w`. It adds to fit->iterations. */
static inline bool resume(Context *cx, const Problem *problem, const Structure *structure,
                          const Solver *solver, double *w, Fit *fit)
{
    Problem started = *problem;
    size_t before = fit->iterations;
    started.start_given = true;
    started.restarts = 0;
    bool ok = solver->run(cx, &started, structure, w, fit);
    fit->iterations += before;
    return ok;
}

/* erm_solve for parameters that count in `units`; the penalties fall on those counts. */
bool solve_in_units(Context *cx, const Problem *problem, const double *units, double *w, Fit *fit);

#endif
