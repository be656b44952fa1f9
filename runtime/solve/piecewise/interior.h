/* runtime/solve/piecewise/interior.h: minimises convex piecewise linear losses, the penalties and a
 * linear term, over intervals, balls and simplices. */
#ifndef HYPO_INTERIOR_H
#define HYPO_INTERIOR_H

#include "runtime/solve/piecewise/pieces.h"

#define INTERIOR_TOLERANCE 1e-10 /* of the duality gap, relative to the objective */
#define INTERIOR_PROVED 1e-8     /* the same, for `exact` */

/* The linear term stands for examples that were left out: level + slope . (w - from). */
typedef struct {
    const Problem *problem;
    const Pieces *pieces; /* of the problem's batch */
    double weight;        /* that the batch's weights are divided by */
    const double *from;   /* in the space; the method starts there */
    const double *slope;  /* NULL if there is no such term */
    double level;
    double floor;        /* an objective below this ends the run; it may be -inf */
    const double *pilot; /* NULL, or parameters near the optimum */
} Piecewise;

typedef struct {
    double objective; /* infinite if the formula takes none of the parameters found */
    double bound;     /* that the multipliers put under the optimum; -inf if they put none */
    double unit;      /* what a gap is measured against */
    bool cancels;     /* the rounding of the scores is more than an exact fit may have */
    size_t iterations;
    bool fell; /* through the floor, or without bound */
} Outcome;

/* The solver itself, for pieces at hand. `pilot` is as above. */
bool interior_solve(Context *cx, const Problem *problem, const Structure *structure,
                    const Pieces *pieces, const double *pilot, double *w, Fit *fit);

/* `w` is not `from`. */
bool interior_minimize(Context *cx, const Piecewise *task, double *w, Outcome *outcome);

#endif
