/* runtime/solve/smooth/descent.h: what the solvers that follow a gradient share: the objective at a
 * point, the line search, and restarts. */
#ifndef HYPO_DESCENT_H
#define HYPO_DESCENT_H

#include "runtime/solve/dense.h"
#include "runtime/solve/solver.h"

typedef struct {
    double *w;
    double value; /* infinite where it or the gradient is not finite, or an example is rejected */
    double *gradient; /* of all but the l1 term; NULL if it is not wanted */
} Point;

typedef struct Objective {
    const Problem *problem;
    const Structure *structure;
    size_t count;
    Arena arena;        /* the solver's work space too */
    double *penalized;  /* 1 or 0 for each parameter */
    double *low, *high; /* the bounds that each has by itself */
    bool unconstrained; /* and without l1 */
    Random draws;       /* a formula that draws does so alike at every point */
    double rounding;    /* of the value, where a solver knows of more than its last digits */
    size_t passes;      /* in 32 bits */
    Rows inputs;        /* the problem's in 32 bits, once there is such a copy */
    float *narrow;      /* where it computes in 32 bits: the parameters, then the gradient */
    /* Sets the point's value and gradient to those of the mean loss. A solver may put its own. */
    bool (*measure)(Context *cx, struct Objective *objective, Point *point);
} Objective;

/* Whatever the outcome, arena_free(&objective->arena) ends it. */
bool objective_init(Context *cx, Objective *objective, const Problem *problem,
                    const Structure *structure, Precision precision);
/* Zeroed, in the objective's arena. */
double *objective_numbers(Context *cx, Objective *objective, size_t count);
Point objective_point(Context *cx, Objective *objective);
bool objective_at(Context *cx, Objective *objective, Point *point);
/* The objective's change from w to w + step, if all but its l1 term were linear. */
double objective_slope(const Objective *objective, const double *w, const double *gradient,
                       const double *step);
/* x, moved towards 0 and no further. */
double shrunk(double x, double by);
/* An entry of the subgradient of least norm, within the bounds. */
double least_slope(const Objective *objective, const Point *point, size_t j);
/* Evaluates at from + length * step, in the space. */
bool objective_along(Context *cx, Objective *objective, const Point *from, const double *step,
                     double length, Point *to);

/* Finds a `length` that meets the weak Wolfe conditions, which suit kinks too; or 0 if there is no
 * descent. With constraints or l1 it is at most 1. The last point evaluated is `to`. */
bool line_search(Context *cx, Objective *objective, const Point *from, const double *step,
                 Point *to, double *length);

static inline void swap_points(Point *a, Point *b)
{
    Point kept = *a;
    *a = *b;
    *b = kept;
}

/* The size against which a decrease is negligible, also where the objective tends to 0. */
double objective_scale(double value, double first_value);

/* A local method. From a point where the objective is not finite it reports an infinite one. */
typedef bool Descent(Context *cx, const Problem *problem, const Structure *structure, double *w,
                     Fit *fit);
/* The second takes the first where the parameters are few. Both add to fit->iterations. */
Descent bfgs_descend, quasi_newton_descend;

/* Runs it from one start or more, as the problem asks or else needs, and keeps the best. */
bool descend_from_starts(Context *cx, const Problem *problem, const Structure *structure,
                         Descent *descend, double *w, Fit *fit);

/* Moves a start to where the sample suggests: its values for centres and levels, and their
 * distances for widths and rates. Only `count` parameters from `first` move. */
enum { MOST_GUESSED = 64 };
bool guess_from_sample(Context *cx, const Problem *problem, size_t first, size_t count, double *w);

/* Sets one parameter to its best value as a frequency, in one of three senses. */
typedef enum { WAVE_CYCLES, WAVE_RADIANS, WAVE_PERIOD, WAVE_COUNT } Wave;
bool guess_frequency(Context *cx, const Problem *problem, size_t place, Wave wave, double *w);

/* For a descent that has stalled where the objective turns infinite, as a likelihood does at the
 * edge of its support. It moves along such walls. */
bool slide_along_walls(Context *cx, const Problem *problem, double *w, Fit *fit);

/* For a solver's `obstacle`. */
const char *gradient_obstacle(const Problem *problem, const Structure *structure);

#endif
