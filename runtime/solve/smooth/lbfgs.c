/* runtime/solve/smooth/lbfgs.c: the limited-memory BFGS method (Nocedal and Wright, Numerical
 * Optimization, algorithm 7.4), for many parameters.
 *
 * Under bounds or l1 it works on the variables that are free to move, and cuts each step at the
 * bounds and at 0 (Andrew and Gao 2007). Other sets get projected gradient steps. */
#include <math.h>

#include "runtime/solve/smooth/scaling.h"

#define TYPICAL_CURVATURE 0.05 /* of a loss by a score; it only weighs l2 against the columns */
enum { MOST_ITERATIONS = 3000, MOST_PAIRS = 30, QUIET_STEPS = 4, FULL_MATRIX_UP_TO = 128 };

typedef struct {
    Objective objective;
    Scaling scaling;
    Point here, next;
    double *steepest; /* the subgradient of least norm, within the bounds */
    double *movable;  /* NULL without constraints */
    double *step, *spare;
    double *moves, *changes; /* the last steps, and the gradient's changes over them */
    size_t capacity, stored; /* pair i is at i % capacity */
} Lbfgs;

static bool prepare(Context *cx, Lbfgs *lbfgs, const Problem *problem, const Structure *structure)
{
    Objective *objective = &lbfgs->objective;
    size_t n = problem->space.count;
    if (!objective_init(cx, objective, problem, structure, problem->precision) ||
        !scaling_find(cx, objective, SCALE_BEST, TYPICAL_CURVATURE, &lbfgs->scaling))
        return false;
    lbfgs->here = objective_point(cx, objective);
    lbfgs->next = objective_point(cx, objective);
    lbfgs->steepest = objective_numbers(cx, objective, n);
    lbfgs->movable = objective->unconstrained ? NULL : objective_numbers(cx, objective, n);
    lbfgs->step = objective_numbers(cx, objective, n);
    lbfgs->spare = objective_numbers(cx, objective, n);
    lbfgs->capacity = (size_t)fmin(MOST_PAIRS, fmax(10, 1e5 / (double)n));
    lbfgs->moves = objective_numbers(cx, objective, lbfgs->capacity * n);
    lbfgs->changes = objective_numbers(cx, objective, lbfgs->capacity * n);
    return !objective->arena.failed;
}

static double *pair_in(const Lbfgs *lbfgs, double *pairs, size_t age)
{
    return pairs + (lbfgs->stored - 1 - age) % lbfgs->capacity * lbfgs->objective.count;
}

static void find_steepest(Lbfgs *lbfgs)
{
    const Objective *objective = &lbfgs->objective;
    dense_copy(lbfgs->steepest, lbfgs->here.gradient, objective->count);
    for (size_t j = 0; lbfgs->movable && j < objective->count; j++) {
        double w = lbfgs->here.w[j], l1 = objective->problem->l1 * objective->penalized[j];
        bool on_edge = (w == 0 && l1 > 0) || w <= objective->low[j] || w >= objective->high[j];
        lbfgs->steepest[j] = least_slope(objective, &lbfgs->here, j);
        lbfgs->movable[j] = !on_edge || lbfgs->steepest[j] != 0;
    }
}

/* The vector on the movable variables alone; valid until the next call. */
static const double *restricted(Lbfgs *lbfgs, const double *v)
{
    if (!lbfgs->movable)
        return v;
    for (size_t j = 0; j < lbfgs->objective.count; j++)
        lbfgs->spare[j] = lbfgs->movable[j] * v[j];
    return lbfgs->spare;
}

/* The multiple of the scaling that fits the newest pair; without one, that at which the step would
 * use up the objective. `scaled` is the scaled gradient. */
static bool find_multiple(Context *cx, Lbfgs *lbfgs, double product, const double *scaled,
                          double *multiple)
{
    size_t n = lbfgs->objective.count;
    if (product > 0) {
        const double *change = pair_in(lbfgs, lbfgs->changes, 0);
        if (!lbfgs->movable)
            dense_copy(lbfgs->spare, change, n);
        restricted(lbfgs, change);
        if (!scaling_apply(cx, &lbfgs->objective, &lbfgs->scaling, lbfgs->movable, lbfgs->spare))
            return false;
        *multiple = product / dense_dot(change, lbfgs->spare, n);
    } else {
        *multiple = 0.5 * fabs(lbfgs->here.value / dense_dot(lbfgs->steepest, scaled, n));
    }
    if (!isnormal(*multiple))
        *multiple = 1;
    return true;
}

static bool two_loops(Context *cx, Lbfgs *lbfgs)
{
    size_t n = lbfgs->objective.count;
    size_t pairs = lbfgs->stored < lbfgs->capacity ? lbfgs->stored : lbfgs->capacity;
    double products[MOST_PAIRS] = {0}, shares[MOST_PAIRS], *step = lbfgs->step, multiple;
    dense_clear(step, n);
    long_add(cx, step, -1, lbfgs->steepest, n);
    for (size_t age = 0; age < pairs; age++) {
        const double *move = pair_in(lbfgs, lbfgs->moves, age);
        const double *change = restricted(lbfgs, pair_in(lbfgs, lbfgs->changes, age));
        products[age] = long_dot(cx, move, change, n);
        shares[age] = products[age] > 0 ? long_dot(cx, move, step, n) / products[age] : 0;
        long_add(cx, step, -shares[age], change, n);
    }
    if (!scaling_apply(cx, &lbfgs->objective, &lbfgs->scaling, lbfgs->movable, step) ||
        !find_multiple(cx, lbfgs, products[0], step, &multiple))
        return false;
    for (size_t j = 0; j < n; j++)
        step[j] *= multiple;
    for (size_t age = pairs; age-- > 0;)
        if (products[age] > 0) {
            double share =
                long_dot(cx, pair_in(lbfgs, lbfgs->changes, age), step, n) / products[age];
            long_add(cx, step, shares[age] - share,
                     restricted(lbfgs, pair_in(lbfgs, lbfgs->moves, age)), n);
        }
    return true;
}

/* Cuts the step at the bounds and at l1's kinks, shortened first if it would not descend then. */
static void cut_step(Lbfgs *lbfgs)
{
    const Objective *objective = &lbfgs->objective;
    const double *w = lbfgs->here.w;
    dense_copy(lbfgs->spare, lbfgs->step, objective->count);
    for (int halvings = 0; halvings < 40; halvings++) {
        for (size_t j = 0; j < objective->count; j++) {
            double move = ldexp(lbfgs->spare[j], -halvings);
            double side = w[j] != 0 ? w[j] : -lbfgs->steepest[j];
            if (objective->problem->l1 * objective->penalized[j] > 0 && (w[j] + move) * side < 0)
                move = -w[j];
            lbfgs->step[j] = fmax(objective->low[j] - w[j], fmin(objective->high[j] - w[j], move));
        }
        double uncut = ldexp(dense_dot(lbfgs->steepest, lbfgs->spare, objective->count), -halvings);
        if (dense_dot(lbfgs->steepest, lbfgs->step, objective->count) <= 0.1 * uncut)
            return;
    }
}

/* A proximal gradient step, whose length is that of Barzilai and Borwein. */
static bool projected_step(Context *cx, Lbfgs *lbfgs)
{
    const Objective *objective = &lbfgs->objective;
    const Point *here = &lbfgs->here;
    size_t n = objective->count;
    double rate = fabs(here->value) / dense_dot(here->gradient, here->gradient, n);
    if (lbfgs->stored) {
        const double *move = pair_in(lbfgs, lbfgs->moves, 0);
        const double *change = pair_in(lbfgs, lbfgs->changes, 0);
        double product = dense_dot(move, change, n);
        if (product > 0)
            rate = lbfgs->stored % 2 ? dense_dot(move, move, n) / product
                                     : product / dense_dot(change, change, n);
    }
    rate = isnormal(rate) ? rate : 1;
    for (size_t j = 0; j < n; j++)
        lbfgs->step[j] = shrunk(here->w[j] - rate * here->gradient[j],
                                rate * objective->problem->l1 * objective->penalized[j]);
    Tensor target = doubles(lbfgs->step, n);
    if (!space_project(cx, &objective->problem->space, &target))
        return false;
    dense_add(lbfgs->step, -1, here->w, n);
    return true;
}

static bool find_step(Context *cx, Lbfgs *lbfgs)
{
    find_steepest(lbfgs);
    if (!space_is_box(&lbfgs->objective.problem->space))
        return projected_step(cx, lbfgs);
    if (!two_loops(cx, lbfgs))
        return false;
    if (lbfgs->movable)
        cut_step(lbfgs);
    return true;
}

static void move_on(Lbfgs *lbfgs)
{
    lbfgs->stored++;
    double *move = pair_in(lbfgs, lbfgs->moves, 0), *change = pair_in(lbfgs, lbfgs->changes, 0);
    for (size_t j = 0; j < lbfgs->objective.count; j++) {
        move[j] = lbfgs->next.w[j] - lbfgs->here.w[j];
        change[j] = lbfgs->next.gradient[j] - lbfgs->here.gradient[j];
    }
    swap_points(&lbfgs->here, &lbfgs->next);
}

/* l2 on every parameter makes a convex objective strongly so, which bounds the gap. */
static bool is_proved(Lbfgs *lbfgs)
{
    const Objective *objective = &lbfgs->objective;
    size_t n = objective->count;
    find_steepest(lbfgs);
    return objective->structure->convex && objective->problem->l2 > 0 &&
           dense_dot(objective->penalized, objective->penalized, n) == (double)n &&
           dense_dot(lbfgs->steepest, lbfgs->steepest, n) / (4 * objective->problem->l2) <=
               1e-9 * fabs(lbfgs->here.value);
}

static bool iterate(Context *cx, Lbfgs *lbfgs, Fit *fit)
{
    Objective *objective = &lbfgs->objective;
    const Problem *problem = objective->problem;
    size_t limit = problem->iterations ? problem->iterations : MOST_ITERATIONS;
    double attainable = objective->narrow ? 1e-8 : 1e-12;
    double tolerance = problem->tolerance > 0 ? problem->tolerance : attainable;
    double first_value = lbfgs->here.value, length;
    for (int quiet = 0; !fit->converged && fit->iterations < limit; fit->iterations++) {
        if (!find_step(cx, lbfgs) ||
            !line_search(cx, objective, &lbfgs->here, lbfgs->step, &lbfgs->next, &length))
            return false;
        const Point *here = &lbfgs->here;
        double decrement = -objective_slope(objective, here->w, here->gradient, lbfgs->step);
        double scale = objective_scale(here->value, 1e-3 * first_value);
        if (length > 0) {
            move_on(lbfgs);
            quiet = fmax(1, length) * decrement <= tolerance * scale ? quiet + 1 : 0;
            fit->converged = quiet == QUIET_STEPS;
        } else if (fabs(decrement) <= 100 * attainable * scale) {
            fit->converged = true;
        } else if (lbfgs->stored > 0) {
            lbfgs->stored = 0; /* the pairs may mislead: try once without them */
        } else {
            break;
        }
        if (!report_progress(
                cx, (Progress){"erm", fit->iterations + 1, problem->iterations, lbfgs->here.value}))
            return false;
    }
    fit->exact = fit->converged && is_proved(lbfgs);
    return true;
}

bool quasi_newton_descend(Context *cx, const Problem *problem, const Structure *structure,
                          double *w, Fit *fit)
{
    if (problem->space.count <= FULL_MATRIX_UP_TO)
        return bfgs_descend(cx, problem, structure, w, fit);
    Lbfgs lbfgs = {0};
    bool ok = prepare(cx, &lbfgs, problem, structure);
    if (ok) {
        dense_copy(lbfgs.here.w, w, problem->space.count);
        ok = objective_at(cx, &lbfgs.objective, &lbfgs.here) &&
             (isinf(lbfgs.here.value) || iterate(cx, &lbfgs, fit));
        dense_copy(w, lbfgs.here.w, problem->space.count);
        fit->objective = lbfgs.here.value;
    }
    arena_free(&lbfgs.objective.arena);
    return ok;
}

static bool run_lbfgs(Context *cx, const Problem *problem, const Structure *structure, double *w,
                      Fit *fit)
{
    return descend_from_starts(cx, problem, structure, quasi_newton_descend, w, fit);
}

const Solver lbfgs_solver = {
    .name = "quasi-newton",
    .method = "BFGS in scaled variables, with limited memory where the parameters are many",
    .obstacle = gradient_obstacle,
    .run = run_lbfgs,
    .trust = TRUST_EXACT_ON_DATA,
    .descends = true,
};
