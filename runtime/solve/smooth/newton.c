/* runtime/solve/smooth/newton.c: Newton's method with a line search, proximal under l1 and
 * constraints.
 *
 * The decrement is the decrease that the model's slope promises; half of it estimates the gap to
 * the minimum. Near an attained minimum each step cuts it many times over. Where the infimum is
 * not attained, as for separable labels, it falls only by a factor of e, and nothing is `exact`.
 *
 * A large sample gives the start and the curvature from a part of its rows. Gradients always come
 * from all of them, and the part grows whenever the steps converge slowly, so an unlucky part can
 * cost time but not accuracy. */
#include <float.h>
#include <math.h>

#include "runtime/solve/smooth/newton_step.h"

#define DEFAULT_TOLERANCE 1e-10
#define WARM_TOLERANCE 1e-2
#define SADDLE_RIDGE 1e-3
#define LEAST_RIDGE 1e-12
#define CHEAP_WORK 5e5 /* in cells of the design; no part of it is worth taking */
enum { MOST_ITERATIONS = 500, KINKED_ITERATIONS = 100, WARM_ITERATIONS = 20 };

typedef struct {
    size_t iterations;
    bool converged, attained;
    bool cancels; /* the rounding of the scores is more than an exact fit may have */
} Outcome;

static bool measure_with_curvature(Context *cx, Objective *objective, Point *point)
{
    Newton *newton = (Newton *)objective;
    const Problem *problem = objective->problem;
    if (point->gradient)
        return curvature_at(cx, objective, &newton->centring, &problem->batch, &newton->curvature,
                            point);
    Tensor w = doubles(point->w, objective->count);
    return formula_mean(cx, problem->loss, &w, &problem->batch, &point->value, NULL);
}

/* The last step is too small for a search to judge, but it doubles the digits of the parameters. */
static bool take_last_step(Context *cx, Newton *newton, Outcome *outcome)
{
    Point last = {newton->next.w, 0, NULL};
    if (!(newton->decrement > 0) || (is_partial(newton) && newton->objective.unconstrained))
        return true;
    if (!objective_along(cx, &newton->objective, &newton->here, newton->step, 1, &last))
        return false;
    if (last.value - newton->here.value <= 1e-13 * fabs(last.value) + newton->objective.rounding &&
        isfinite(last.value)) {
        dense_copy(newton->here.w, last.w, newton->objective.count);
        newton->here.value = last.value;
        newton->by_formula = true;
        outcome->iterations++;
    }
    return true;
}

/* Whether a step that brings no descent is lost in the rounding of the objective or of w. */
static bool is_at_rounding_level(const Newton *newton)
{
    size_t n = newton->objective.count;
    double rounding = 0;
    for (size_t j = 0; j < n; j++)
        rounding += fabs(newton->hessian[j * n + j]) * newton->here.w[j] * newton->here.w[j];
    return newton->decrement <=
           1e-8 * fabs(newton->here.value) + 1e-26 * rounding + newton->objective.rounding;
}

/* Whether the ridge stands in for curvature that rounding has lost, in a direction where the
 * gradient is more than rounding. The decrement then understates the gap. */
static bool leans_on_ridge(const Newton *newton)
{
    size_t n = newton->objective.count;
    double size = 0;
    for (size_t j = 0; j < n; j++)
        size +=
            fabs(newton->hessian[j * n + j]) * newton->centred_step[j] * newton->centred_step[j];
    return newton->quadratic.least_ridge * size >
           1e-18 * fabs(newton->here.value) + 1e-4 * fabs(newton->decrement);
}

/* Whether a column is so small that its squares vanish, and the model with them. */
static bool loses_a_column(const Newton *newton)
{
    const Objective *objective = &newton->objective;
    for (size_t j = 0; j < objective->count; j++) {
        double slope = fabs(newton->gradient[j]);
        if (fabs(newton->hessian[j * (objective->count + 1)]) < DBL_MIN &&
            slope > objective->problem->l1 * objective->penalized[j] && slope < 1e-130)
            return true;
    }
    return false;
}

/* Whether the steps have stopped shrinking at the size that the rounding of the scores explains. */
static bool is_noise(const Newton *newton, double last_decrement)
{
    double rounding = newton->objective.rounding, size = fabs(newton->here.value);
    return last_decrement > 0 && newton->decrement > last_decrement / 2 && newton->damping == 0 &&
           newton->decrement <= fmin(rounding * rounding / size, EXACT_GAP / 100 * size) &&
           !leans_on_ridge(newton);
}

static bool iterate(Context *cx, Newton *newton, size_t limit, Outcome *outcome)
{
    Objective *objective = &newton->objective;
    double tolerance = objective->problem->tolerance;
    tolerance = tolerance > 0 ? tolerance : DEFAULT_TOLERANCE;
    double first_value = newton->here.value, last_decrement = 0, length = 0;
    for (;; outcome->iterations++) {
        double value = newton->here.value;
        double negligible = 1e-3 * tolerance * objective_scale(value, first_value);
        if (!newton_plan_step(cx, newton, last_decrement, length))
            return false;
        if (newton->decrement <= fmax(negligible, tolerance * fabs(value)) &&
            !newton_undamp(cx, newton))
            return false;
        double decrement = newton->decrement;
        outcome->attained = !newton->blank && !newton->quadratic.at_open_end &&
                            !leans_on_ridge(newton) && !loses_a_column(newton) &&
                            (decrement <= 1e-24 * fabs(value) ||
                             (length == 1 && decrement <= FAST_CONTRACTION * last_decrement));
        outcome->cancels = objective->rounding > EXACT_GAP * gap_scale(value, first_value);
        outcome->converged = decrement <= negligible ||
                             (outcome->attained && decrement <= tolerance * fabs(value)) ||
                             is_noise(newton, last_decrement);
        if (outcome->iterations == limit)
            return true;
        if (outcome->converged)
            return take_last_step(cx, newton, outcome);
        if (!line_search(cx, objective, &newton->here, newton->step, &newton->next, &length))
            return false;
        if (length == 0 && is_partial(newton)) {
            newton->rows = SIZE_MAX;
            continue;
        }
        if (length == 0) {
            outcome->converged = newton->damping == 0 && is_at_rounding_level(newton);
            return true;
        }
        if (length > 1 && leans_on_ridge(newton))
            newton->quadratic.least_ridge = DBL_EPSILON;
        swap_points(&newton->here, &newton->next);
        last_decrement = decrement;
        if (!newton_adapt_damping(cx, newton, length) ||
            !report_progress(cx, (Progress){"erm", outcome->iterations + 1, 0, newton->here.value}))
            return false;
    }
}

static bool is_large(const Problem *problem, const Structure *structure, double rows_per_parameter)
{
    double rows = (double)problem->batch.count, count = (double)problem->space.count;
    return structure->features != NO_NODE && rows >= rows_per_parameter * count &&
           rows * count >= CHEAP_WORK;
}

static bool prepare(Context *cx, Newton *newton, const Problem *problem, const Structure *structure)
{
    Objective *objective = &newton->objective;
    size_t n = problem->space.count;
    if (!objective_init(cx, objective, problem, structure, DOUBLE) ||
        !centring_find(cx, objective, &newton->centring) ||
        !quadratic_init(cx, objective, LEAST_RIDGE, &newton->quadratic) ||
        (is_linear(newton) && !curvature_init(cx, objective, &newton->curvature)))
        return false;
    newton->here = objective_point(cx, objective);
    newton->next = objective_point(cx, objective);
    newton->hessian = objective_numbers(cx, objective, n * n);
    double **vectors[] = {&newton->gradient, &newton->centred_step, &newton->step, &newton->added};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = objective_numbers(cx, objective, n);
    newton->rows = SIZE_MAX;
    if (is_large(problem, structure, 300) && n >= 16)
        newton->rows = (size_t)fmax((double)problem->batch.count / 12, 100 * (double)n);
    newton->fused = is_linear(newton) && !is_partial(newton) && !is_reweighted(structure);
    newton->curvature.reweighting = is_reweighted(structure);
    if (newton->fused)
        objective->measure = measure_with_curvature;
    return !objective->arena.failed;
}

static bool solve(Context *cx, const Problem *problem, const Structure *structure, double *w,
                  double *value, Outcome *outcome);

/* Moves `w` to the minimum over a tenth of the rows, if that has one. */
static bool start_warm(Context *cx, Objective *objective, double *w)
{
    Problem part = *objective->problem;
    size_t rows = part.batch.count / 10;
    uint32_t *picks = ARENA_NEW(cx, &objective->arena, uint32_t, rows);
    double *warm = objective_numbers(cx, objective, objective->count), value;
    if (objective->arena.failed)
        return false;
    part.batch = batch_spread(&part.batch, rows, picks);
    part.tolerance = WARM_TOLERANCE;
    part.iterations = WARM_ITERATIONS;
    dense_copy(warm, w, objective->count);
    Outcome outcome = {0};
    if (!solve(cx, &part, objective->structure, warm, &value, &outcome))
        return false;
    if (outcome.converged && outcome.attained)
        dense_copy(w, warm, objective->count);
    return true;
}

static bool find_start(Context *cx, Newton *newton, const double *w)
{
    Objective *objective = &newton->objective;
    const Problem *problem = objective->problem;
    const Structure *structure = objective->structure;
    if (is_large(problem, structure, 300) && (structure->convex || !problem->start_given) &&
        (problem->iterations == 0 || problem->iterations >= WARM_ITERATIONS)) {
        double given = INFINITY;
        dense_copy(newton->here.w, w, objective->count);
        if ((problem->start_given && !objective_or_infinity(cx, problem, w, &given)) ||
            !start_warm(cx, objective, newton->here.w) ||
            !objective_at(cx, objective, &newton->here))
            return false;
        if (newton->here.value < given) {
            newton->curvature.reweighting /= 64;
            return true;
        }
    }
    dense_copy(newton->here.w, w, objective->count);
    return objective_at(cx, objective, &newton->here);
}

static bool solve(Context *cx, const Problem *problem, const Structure *structure, double *w,
                  double *value, Outcome *outcome)
{
    size_t limit = problem->iterations ? problem->iterations : MOST_ITERATIONS;
    if (!structure->smooth && limit > KINKED_ITERATIONS)
        limit = KINKED_ITERATIONS;
    Newton newton = {0};
    bool ok = prepare(cx, &newton, problem, structure) && find_start(cx, &newton, w) &&
              (isinf(newton.here.value) || iterate(cx, &newton, limit, outcome));
    Point end = {newton.here.w, newton.here.value, NULL};
    if (ok && newton.fused && !newton.by_formula && isfinite(end.value))
        ok = objective_at(cx, &newton.objective, &end);
    if (ok) {
        dense_copy(w, newton.here.w, problem->space.count);
        *value = end.value;
        bool saddle = !structure->convex && newton.objective.unconstrained &&
                      newton.quadratic.ridge > SADDLE_RIDGE;
        outcome->converged &= !saddle && isfinite(newton.quadratic.ridge);
    }
    arena_free(&newton.objective.arena);
    return ok;
}

static bool newton_descend(Context *cx, const Problem *problem, const Structure *structure,
                           double *w, Fit *fit)
{
    Outcome outcome = {0};
    if (!solve(cx, problem, structure, w, &fit->objective, &outcome))
        return false;
    fit->iterations = outcome.iterations;
    fit->converged = outcome.converged;
    fit->exact = structure->convex && outcome.converged && outcome.attained && !outcome.cancels &&
                 problem->tolerance <= 1e4 * DEFAULT_TOLERANCE;
    return fit->converged || structure->smooth ||
           quasi_newton_descend(cx, problem, structure, w, fit);
}

static bool run_newton(Context *cx, const Problem *problem, const Structure *structure, double *w,
                       Fit *fit)
{
    return descend_from_starts(cx, problem, structure, newton_descend, w, fit);
}

/* The most parameters for which the Hessian pays. It pays better under l1 and constraints, which
 * slow down the methods that do without it. */
static size_t most_parameters(const Problem *problem, const Structure *structure)
{
    bool plain = problem->l1 == 0 && space_is_free(&problem->space);
    if (structure->features == NO_NODE)
        return structure->convex ? 256 : structure->smooth ? 48 : 0;
    if (structure->score_count > 64)
        return 0;
    if (!plain)
        return 1536;
    return structure->score_count == 1 && !batch_is_sparse(&problem->batch) ? 768 : 256;
}

static const char *newton_obstacle(const Problem *problem, const Structure *structure)
{
    const char *obstacle = gradient_obstacle(problem, structure);
    if (obstacle)
        return obstacle;
    if (structure->piecewise_linear)
        return "the loss has no curvature";
    if (problem->space.count > most_parameters(problem, structure))
        return "second derivatives would cost more than they save";
    return NULL;
}

const Solver newton_solver = {
    .name = "newton",
    .method = "Newton's method with a line search, in centred and scaled variables",
    .obstacle = newton_obstacle,
    .run = run_newton,
    .trust = TRUST_EXACT_ON_DATA,
    .descends = true,
};
