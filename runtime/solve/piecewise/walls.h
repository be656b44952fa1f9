/* runtime/solve/piecewise/walls.h: the parameter sets as constraints of an interior-point method.
 *
 * A wall asks for excess(w) <= 0. Its slack need not agree with w at first; each step closes that
 * difference by the step's length. Vectors and matrices here are by parameter. */
#ifndef HYPO_WALLS_H
#define HYPO_WALLS_H

#include "runtime/solve/piecewise/heights.h"

typedef struct {
    size_t start, width;
    double side; /* the excess is side * (sum - bound), or if 0, (sum of squares - bound) / 2 */
    double bound;
    bool paired; /* with another that faces it, as the two sides of an equation */
    double give; /* how far a unit of force may move a paired wall in one step */
    Pair pair;
} Wall;

typedef struct {
    Wall *items;
    size_t count;
    double emphasis; /* as that of Heights */
} Walls;

bool walls_find(Context *cx, Arena *arena, const Space *space, Walls *walls);
/* `units` are moves of each parameter that change the objective by about `scale`. */
void walls_start(Walls *walls, const double *w, const double *units, double scale, double product);

/* These match heights_advance, _pull, _follow and _slopes, but add to `matrix` and `pulls`. */
void walls_advance(Walls *walls, double primal, double dual, Tally *tally);
void walls_curve(const Walls *walls, const double *w, size_t p, double *matrix);
void walls_pull(const Walls *walls, const double *w, Aim aim, double *pulls);
void walls_follow(Walls *walls, const double *w, const double *step, Aim aim, Tally *tally);
void walls_slopes(const Walls *walls, const double *w, double *pulls);

/* How much the objective may owe to walls that w has not yet met. `forces` bound its slope by
 * each parameter. */
double walls_debt(const Walls *walls, const double *w, const double *forces);
/* Puts each parameter that has a tight bound on it. */
void walls_snap(const Walls *walls, double *w);

#endif
