/* runtime/solve/smooth/bfgs.c: the BFGS method with a full matrix, for few parameters and any sets.
 *
 * With a weak Wolfe search it converges on kinks too (Lewis and Overton 2013), where second
 * derivatives mislead. So it also takes over from a Newton-like method that has stalled. */
#include <math.h>

#include "runtime/solve/smooth/quadratic.h"
#include "runtime/solve/smooth/scaling.h"

#define DEFAULT_TOLERANCE 1e-13
#define LEAST_RIDGE 1e-15
#define STALLED 1e-6 /* a stall is convergence if the decrement is below this share */
enum { MOST_ITERATIONS = 2000, SPREAD_ROWS = 8192, QUIET_STEPS = 4 };

/* All but the points and `step` are in the centred variables. */
typedef struct {
    Objective objective;
    Centring centring;
    Quadratic quadratic;
    Point here, next;
    double *matrix, *gradient, *move, *step, *change, *expected, *zeros;
} Bfgs;

static bool prepare(Context *cx, Bfgs *bfgs, const Problem *problem, const Structure *structure)
{
    Objective *objective = &bfgs->objective;
    size_t n = problem->space.count;
    if (!objective_init(cx, objective, problem, structure, DOUBLE) ||
        !centring_find(cx, objective, &bfgs->centring) ||
        !quadratic_init(cx, objective, LEAST_RIDGE, &bfgs->quadratic))
        return false;
    bfgs->here = objective_point(cx, objective);
    bfgs->next = objective_point(cx, objective);
    bfgs->matrix = objective_numbers(cx, objective, n * n);
    double **vectors[] = {&bfgs->gradient, &bfgs->move,     &bfgs->step,
                          &bfgs->change,   &bfgs->expected, &bfgs->zeros};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = objective_numbers(cx, objective, n);
    return !objective->arena.failed;
}

static void find_gradient(const Bfgs *bfgs, double *gradient)
{
    dense_copy(gradient, bfgs->here.gradient, bfgs->objective.count);
    centre_gradient(&bfgs->centring, gradient);
}

/* The columns' scales, at the curvature for which the first step would use up the objective. */
static bool start_matrix(Context *cx, Bfgs *bfgs)
{
    Objective *objective = &bfgs->objective;
    size_t n = objective->count;
    double *spreads = bfgs->change, steepness = 0;
    if (!find_spreads(cx, objective, &bfgs->centring, SPREAD_ROWS, spreads))
        return false;
    find_gradient(bfgs, bfgs->gradient);
    for (size_t j = 0; j < n; j++) {
        spreads[j] = spreads[j] > 0 ? spreads[j] : 1;
        steepness += bfgs->gradient[j] * bfgs->gradient[j] / spreads[j];
    }
    double curvature = steepness / fabs(bfgs->here.value);
    for (size_t j = 0; j < n; j++)
        bfgs->matrix[j * n + j] = (isnormal(curvature) ? curvature : 1) * spreads[j] +
                                  2 * objective->problem->l2 * objective->penalized[j];
    return true;
}

/* With Powell's damping, which keeps the matrix definite whatever the step has met. */
static void update_matrix(Bfgs *bfgs, double length)
{
    size_t n = bfgs->objective.count;
    double *move = bfgs->move, *change = bfgs->change, *expected = bfgs->expected;
    for (size_t j = 0; j < n; j++) {
        change[j] = -bfgs->gradient[j];
        move[j] *= length;
    }
    find_gradient(bfgs, bfgs->gradient);
    dense_add(change, 1, bfgs->gradient, n);
    for (size_t j = 0; j < n; j++)
        expected[j] = dense_dot(bfgs->matrix + j * n, move, n);
    double modelled = dense_dot(move, expected, n), met = dense_dot(move, change, n);
    if (!isnormal(modelled) || modelled < 0)
        return;
    double least = (bfgs->objective.unconstrained ? 1e-8 : 0.2) * modelled;
    if (met < least) {
        double share = (modelled - least) / (modelled - met);
        for (size_t j = 0; j < n; j++)
            change[j] = share * change[j] + (1 - share) * expected[j];
        met = least;
    }
    for (size_t j = 0; j < n; j++) {
        dense_add(bfgs->matrix + j * n, change[j] / met, change, n);
        dense_add(bfgs->matrix + j * n, -expected[j] / modelled, expected, n);
    }
}

static bool iterate(Context *cx, Bfgs *bfgs, Fit *fit)
{
    Objective *objective = &bfgs->objective;
    const Problem *problem = objective->problem;
    size_t limit = problem->iterations ? problem->iterations : MOST_ITERATIONS;
    double tolerance = problem->tolerance > 0 ? problem->tolerance : DEFAULT_TOLERANCE;
    double first_value = bfgs->here.value, length;
    for (int quiet = 0; !fit->converged && fit->iterations < limit; fit->iterations++) {
        if (!quadratic_step(cx, &bfgs->quadratic, bfgs->matrix, bfgs->zeros, bfgs->here.w,
                            bfgs->gradient, bfgs->move))
            return false;
        dense_copy(bfgs->step, bfgs->move, objective->count);
        uncentre_step(&bfgs->centring, bfgs->step);
        double decrement = -objective_slope(objective, bfgs->here.w, bfgs->gradient, bfgs->move);
        double scale = objective_scale(bfgs->here.value, 1e-3 * first_value);
        if (!line_search(cx, objective, &bfgs->here, bfgs->step, &bfgs->next, &length))
            return false;
        if (length == 0) {
            fit->converged = decrement <= STALLED * scale && isfinite(bfgs->quadratic.ridge);
            break;
        }
        swap_points(&bfgs->here, &bfgs->next);
        update_matrix(bfgs, length);
        quiet = fmax(1, length) * decrement <= tolerance * scale ? quiet + 1 : 0;
        fit->converged = quiet == QUIET_STEPS;
        if (!report_progress(cx, (Progress){"erm", fit->iterations + 1, 0, bfgs->here.value}))
            return false;
    }
    return true;
}

bool bfgs_descend(Context *cx, const Problem *problem, const Structure *structure, double *w,
                  Fit *fit)
{
    Bfgs bfgs = {0};
    bool ok = prepare(cx, &bfgs, problem, structure);
    if (ok) {
        dense_copy(bfgs.here.w, w, problem->space.count);
        ok = objective_at(cx, &bfgs.objective, &bfgs.here) &&
             (isinf(bfgs.here.value) || (start_matrix(cx, &bfgs) && iterate(cx, &bfgs, fit)));
        dense_copy(w, bfgs.here.w, problem->space.count);
        fit->objective = bfgs.here.value;
    }
    arena_free(&bfgs.objective.arena);
    return ok;
}
