/* runtime/solve/squares/gauss_newton.c: nonlinear least squares in a trust region, after More
 * (1978).
 *
 * The region is an ellipsoid whose axes follow the largest norms that the Jacobian's columns have
 * had, so the units of the parameters do not matter. Once the objective's rounding hides the
 * decrease, steps go on for as long as the decrement falls: the parameters have as many digits
 * again to gain. */
#include <math.h>

#include "runtime/solve/smooth/quadratic.h"
#include "runtime/solve/squares/moments.h"

#define DEFAULT_TOLERANCE 1e-19 /* of the decrement, against the sum of squares */
#define HIDDEN 1e-11            /* a decrease that the objective's rounding may hide */
#define LEAST_RIDGE 1e-15
#define WORK 1e10 /* in products; it sets the default number of iterations */
enum { MOST_PARAMETERS = 300, MOST_RESIDUALS = 32, RADIUS_TRIALS = 30, MOST_SHRINKINGS = 100 };

typedef struct {
    Objective objective;
    Quadratic quadratic;
    Point here, next;
    double *moments, *hessian, *step, *damping;
    double *axes;   /* squared */
    double squares; /* their mean, with the penalty */
    double radius, multiplier;
} Region;

static bool prepare(Context *cx, Region *region, const Problem *problem, const Structure *structure)
{
    Objective *objective = &region->objective;
    size_t n = problem->space.count;
    if (!objective_init(cx, objective, problem, structure, DOUBLE) ||
        !quadratic_init(cx, objective, LEAST_RIDGE, &region->quadratic))
        return false;
    region->here = objective_point(cx, objective);
    region->next.w = objective_numbers(cx, objective, n);
    region->moments = objective_numbers(cx, objective, (n + 1) * (n + 1));
    region->hessian = objective_numbers(cx, objective, n * n);
    region->step = objective_numbers(cx, objective, n);
    region->damping = objective_numbers(cx, objective, n);
    region->axes = objective_numbers(cx, objective, n);
    return !objective->arena.failed;
}

/* The model at `w`, unless the Jacobian is not finite there. */
static bool linearise(Context *cx, Region *region, const double *w, bool *finite)
{
    const Objective *objective = &region->objective;
    const Problem *problem = objective->problem;
    size_t n = objective->count;
    double rest, share = 2 / batch_weight(&problem->batch);
    if (!moments_at(cx, problem, w, NULL, region->moments, &rest))
        return false;
    *finite = dense_is_finite(region->moments, (n + 1) * (n + 1));
    for (size_t i = 0; *finite && i < n; i++) {
        const double *row = region->moments + i * (n + 1);
        double ridge = 2 * problem->l2 * objective->penalized[i];
        for (size_t j = 0; j < n; j++)
            region->hessian[i * n + j] = share * row[j];
        region->hessian[i * n + i] += ridge;
        region->here.gradient[i] = share * row[n] + ridge * w[i];
        region->axes[i] = fmax(region->axes[i], region->hessian[i * n + i]);
    }
    if (*finite)
        region->squares = share / 2 * region->moments[n * (n + 2)] + problem_penalty(problem, w);
    return true;
}

static double size_of(const Region *region, const double *v)
{
    double sum = 0;
    for (size_t j = 0; j < region->objective.count; j++)
        sum += region->axes[j] * v[j] * v[j];
    return sqrt(sum);
}

static bool damped_step(Context *cx, Region *region, double multiplier)
{
    size_t n = region->objective.count;
    for (size_t j = 0; j < n; j++) {
        region->damping[j] = multiplier * region->axes[j];
        if (!isnormal(region->hessian[j * n + j] + region->damping[j]))
            region->damping[j] = 1; /* it moves no residual here */
    }
    return quadratic_step(cx, &region->quadratic, region->hessian, region->damping, region->here.w,
                          region->here.gradient, region->step);
}

/* Finds the damping at which the step is about as long as the radius. The inverse of that length
 * is nearly linear in the multiplier, so the secant method needs few trials. */
static bool step_to_radius(Context *cx, Region *region, double undamped_size)
{
    double low = 0, high = INFINITY, last = 0, last_size = undamped_size;
    double multiplier = region->multiplier > 0 ? region->multiplier : 1e-3;
    for (int trial = 0; trial < RADIUS_TRIALS; trial++) {
        if (!damped_step(cx, region, region->multiplier = multiplier))
            return false;
        double size = size_of(region, region->step);
        if (fabs(size - region->radius) <= 0.1 * region->radius)
            break;
        *(size > region->radius ? &low : &high) = multiplier;
        double next = multiplier + (1 / region->radius - 1 / size) * (multiplier - last) /
                                       (1 / size - 1 / last_size);
        if (!(next > low && next < high) || trial % 4 == 3)
            next = isinf(high) ? 100 * low : low > 0 ? sqrt(low) * sqrt(high) : high / 1000;
        last = multiplier, last_size = size, multiplier = next;
    }
    return true;
}

static double promised_decrease(const Region *region)
{
    const Point *here = &region->here;
    return -objective_slope(&region->objective, here->w, here->gradient, region->step) -
           dense_form(region->hessian, region->step, region->objective.count) / 2;
}

/* Takes the step at hand if the objective is then at most `bar`. */
static bool try_step(Context *cx, Region *region, double bar, bool *taken)
{
    if (!objective_along(cx, &region->objective, &region->here, region->step, 1, &region->next))
        return false;
    *taken = region->next.value <= bar;
    if (*taken && !linearise(cx, region, region->next.w, taken))
        return false;
    if (*taken) {
        dense_copy(region->here.w, region->next.w, region->objective.count);
        region->here.value = region->next.value;
    }
    return true;
}

/* From the undamped step, shrinks the region until a step pays or nothing is left to gain. Where
 * the axes have left the range of doubles no radius restrains the step, so the rounds are counted.
 */
static bool advance(Context *cx, Region *region, double rounding, bool *moved)
{
    double undamped_size = size_of(region, region->step), value = region->here.value;
    *moved = false;
    for (int round = 0; !*moved && round < MOST_SHRINKINGS; round++) {
        if (undamped_size > 1.1 * region->radius && !step_to_radius(cx, region, undamped_size))
            return false;
        double promised = promised_decrease(region);
        double size = fmin(size_of(region, region->step), 1.1 * region->radius);
        if (!(promised > 1e-4 * rounding))
            return true;
        if (!try_step(cx, region, value - 1e-4 * promised, moved) || !keep_going(cx))
            return false;
        double ratio = (value - region->next.value) / promised;
        if (!*moved || ratio < 0.25)
            region->radius = size / (*moved ? 2 : 4);
        else if (ratio > 0.75)
            region->radius = fmax(region->radius, 2 * size);
    }
    return true;
}

/* How far rounding may move the objective: its own, and that of the predictions. */
static double rounding_of(const Region *region)
{
    size_t n = region->objective.count;
    double predictions = 0;
    for (size_t j = 0; j < n; j++)
        predictions += region->hessian[j * n + j] * region->here.w[j] * region->here.w[j];
    return HIDDEN * region->squares + 1e-14 * fabs(region->here.value) +
           1e-14 * sqrt(predictions * region->squares) + 1e-30 * predictions;
}

static size_t iteration_limit(const Problem *problem, const Structure *structure)
{
    double n = (double)problem->space.count;
    double rows = (double)problem->batch.count * (double)structure->residual_count;
    return problem->iterations ? problem->iterations
                               : (size_t)fmin(5000, fmax(200, WORK / (n * n * (rows + 50 * n))));
}

static bool iterate(Context *cx, Region *region, Fit *fit)
{
    const Problem *problem = region->objective.problem;
    size_t limit = iteration_limit(problem, region->objective.structure);
    double tolerance = problem->tolerance > 0 ? problem->tolerance : DEFAULT_TOLERANCE;
    double last_decrement = INFINITY;
    region->radius = size_of(region, region->here.w);
    if (!(region->radius > 0))
        region->radius = sqrt(region->squares);
    for (bool moved = true; moved; fit->iterations += moved) {
        if (!damped_step(cx, region, 0))
            return false;
        double decrement = promised_decrease(region), rounding = rounding_of(region);
        bool close = decrement <= tolerance * region->squares, hidden = decrement <= rounding;
        fit->converged = close || decrement <= 100 * rounding;
        if (close || fit->iterations == limit || (hidden && decrement >= last_decrement))
            break;
        last_decrement = hidden ? decrement : INFINITY;
        if (hidden ? !try_step(cx, region, region->here.value + rounding, &moved)
                   : !advance(cx, region, rounding, &moved))
            return false;
        if (!report_progress(cx, (Progress){"erm", fit->iterations + 1, 0, region->here.value}))
            return false;
    }
    return true;
}

static bool gauss_newton_descend(Context *cx, const Problem *problem, const Structure *structure,
                                 double *w, Fit *fit)
{
    Region region = {0};
    bool finite = false, ok = prepare(cx, &region, problem, structure);
    if (ok) {
        dense_copy(region.here.w, w, problem->space.count);
        ok = objective_at(cx, &region.objective, &region.here) &&
             (isinf(region.here.value) || linearise(cx, &region, w, &finite)) &&
             (!finite || iterate(cx, &region, fit));
        dense_copy(w, region.here.w, problem->space.count);
        fit->objective = region.here.value;
    }
    arena_free(&region.objective.arena);
    /* The model lacks the residuals' own curvature, and knows nothing of kinks. */
    bool stalled = !fit->converged && fit->iterations < iteration_limit(problem, structure);
    return ok && (!stalled || quasi_newton_descend(cx, problem, structure, w, fit));
}

static bool run_gauss_newton(Context *cx, const Problem *problem, const Structure *structure,
                             double *w, Fit *fit)
{
    return descend_from_starts(cx, problem, structure, gauss_newton_descend, w, fit);
}

static const char *gauss_newton_obstacle(const Problem *problem, const Structure *structure)
{
    const char *obstacle = gradient_obstacle(problem, structure);
    if (obstacle)
        return obstacle;
    if (structure->residuals == NO_NODE)
        return "the loss is not a sum of squares";
    if (structure->affine_residuals || structure->convex)
        return "the loss is convex, and needs no trust region";
    if (structure->draws)
        return "the loss takes random draws";
    if (problem->space.count > MOST_PARAMETERS || structure->residual_count > MOST_RESIDUALS)
        return "the Jacobian would cost more than it saves";
    return NULL;
}

const Solver gauss_newton_solver = {
    .name = "gauss-newton",
    .method = "Gauss-Newton steps in a trust region, to a local minimum",
    .obstacle = gauss_newton_obstacle,
    .run = run_gauss_newton,
    .trust = TRUST_EXACT_ON_DATA,
};
