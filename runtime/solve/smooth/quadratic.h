/* runtime/solve/smooth/quadratic.h: the step that minimises a quadratic model of the objective,
 * with its l1 term, inside the parameter sets. */
#ifndef HYPO_QUADRATIC_H
#define HYPO_QUADRATIC_H

#include "runtime/solve/smooth/descent.h"

typedef struct {
    const Objective *objective;
    size_t count;
    /* The share of the diagonal that was added to make the model convex, and the least to add. */
    double ridge, least_ridge;
    bool at_open_end; /* the step presses against a bound that its set does not include */

    const double *w;
    double *matrix, *factor;
    double *low, *high, *l1; /* the bounds are on the step */
    double *slopes;          /* of the model at the step, l1 aside */
    double *room;
    struct Mover *movers;
    size_t *face, face_size; /* the variables that do not rest */
    double *barrier_room;    /* NULL where no block needs a barrier */
} Quadratic;

bool quadratic_init(Context *cx, Objective *objective, double least_ridge, Quadratic *quadratic);

/* The model's second derivatives are `hessian`, which is finite and symmetric, plus the diagonal
 * `damping`; their sum has no zero on its diagonal. */
bool quadratic_step(Context *cx, Quadratic *quadratic, const double *hessian, const double *damping,
                    const double *w, const double *gradient, double *step);

/* Between quadratic.c and barrier.c. */

/* Improves `step` to the least point within bounds and linear constraints, for a model whose
 * second derivatives are `matrix`. It keeps `slopes` up to date. */
bool active_set_solve(Context *cx, Quadratic *quadratic, const double *matrix, double *step);
/* Given the step that ignores balls and definite matrices, makes it keep them. */
bool barrier_solve(Context *cx, Quadratic *quadratic, const double *gradient, double *step);

#endif
