/* runtime/solve/squares/conjugate.c: linear least squares by conjugate gradients, for very many
 * features.
 *
 * From 0 and without scaling, the iterates stay in the span of the rows, so they tend to the
 * solution of least norm. The columns are scaled only where l2 makes the solution unique, or once
 * that first attempt has failed to converge. */
#include <math.h>

#include "runtime/solve/smooth/scaling.h"
#include "runtime/solve/squares/moments.h"
#include "runtime/solve/structure/design.h"

#define DEFAULT_TOLERANCE 1e-22 /* of the squared gradient, in the scaling's norm */
enum { ITERATIONS = 4000, STRETCH = 100, KEPT_NUMBERS = 1 << 21 };

typedef struct {
    Objective objective;
    Scaling scaling;
    Point point;
    double *residual, *scaled, *direction, *product;
    double *kept; /* earlier residuals of length 1, each followed by its scaled form */
    size_t kept_count, kept_room;
    bool impatient; /* it gives up where the residual falls too slowly to get there in time */
} Conjugate;

/* Half the Hessian of the sum of squares, times the parameters. */
static void *make_plan(Context *cx, Formula *formula, int variant)
{
    (void)variant;
    const Structure *structure = structure_of(cx, formula);
    if (!structure)
        return NULL;
    Graph *graph = formula->graph;
    NodeId moved = linear_part(cx, graph, structure->residuals);
    NodeId squares = graph_binary(cx, graph, PRIM_MUL, moved, moved);
    NodeId sum = graph_reduce(cx, graph, PRIM_SUM, squares, ALL_AXES);
    NodeId product = graph_gradient(cx, graph, graph_unary(cx, graph, PRIM_TOTAL, sum),
                                    formula->parameter_count);
    return derived_plan(cx, formula, &product, 1, NO_NODE);
}

static bool multiply(Context *cx, Conjugate *cg)
{
    static const Derive derive = {make_plan, derived_plan_free};
    const Objective *objective = &cg->objective;
    const Problem *problem = objective->problem;
    const Plan *plan = formula_derive(cx, problem->loss, &derive, 0);
    Tensor direction = doubles(cg->direction, objective->count);
    Tensor product = doubles(cg->product, objective->count);
    if (!plan || !plan_run(cx, plan, &direction, &problem->batch, 0, &product))
        return false;
    double share = 1 / batch_weight(&problem->batch);
    for (size_t j = 0; j < objective->count; j++)
        cg->product[j] =
            share * cg->product[j] + 2 * problem->l2 * objective->penalized[j] * cg->direction[j];
    return true;
}

/* Scales the residual and gives its squared length. While there is room it is kept orthogonal to
 * the earlier ones, without which rounding makes badly scaled problems take many times longer. */
static bool scale_residual(Context *cx, Conjugate *cg, double *length)
{
    size_t n = cg->objective.count;
    for (const double *kept = cg->kept; kept < cg->kept + 2 * n * cg->kept_count; kept += 2 * n)
        dense_add(cg->residual, -dense_dot(kept + n, cg->residual, n), kept, n);
    dense_copy(cg->scaled, cg->residual, n);
    if (!scaling_apply(cx, &cg->objective, &cg->scaling, NULL, cg->scaled))
        return false;
    *length = dense_dot(cg->residual, cg->scaled, n);
    if (*length > 0 && cg->kept_count < cg->kept_room) {
        double *kept = cg->kept + 2 * n * cg->kept_count++;
        for (size_t j = 0; j < n; j++) {
            kept[j] = cg->residual[j] / sqrt(*length);
            kept[n + j] = cg->scaled[j] / sqrt(*length);
        }
    }
    return true;
}

/* Iterates from the point, which has been evaluated, until the residual's squared length is within
 * the tolerance of what it was, or of `size` if that is more. */
static bool iterate(Context *cx, Conjugate *cg, size_t limit, double size, Fit *fit)
{
    const Problem *problem = cg->objective.problem;
    size_t n = cg->objective.count;
    double length, tolerance = problem->tolerance > 0 ? problem->tolerance : DEFAULT_TOLERANCE;
    cg->kept_count = 0;
    dense_copy(cg->residual, cg->point.gradient, n);
    if (!scale_residual(cx, cg, &length))
        return false;
    dense_copy(cg->direction, cg->scaled, n);
    double goal = tolerance * fmax(length, size), least = length, earlier = length;
    while (length > goal && fit->iterations < limit) {
        if (!multiply(cx, cg) || !report_progress(cx, (Progress){"erm", ++fit->iterations, 0, NAN}))
            return false;
        double before = length, rate = length / dense_dot(cg->direction, cg->product, n);
        if (!(rate > 0) || isinf(rate))
            break;
        dense_add(cg->point.w, -rate, cg->direction, n);
        dense_add(cg->residual, -rate, cg->product, n);
        if (!scale_residual(cx, cg, &length))
            return false;
        for (size_t j = 0; j < n; j++)
            cg->direction[j] = cg->scaled[j] + length / before * cg->direction[j];
        least = fmin(least, length);
        if (cg->impatient && fit->iterations % STRETCH == 0) {
            double stretches = (double)(limit - fit->iterations) / STRETCH;
            if (least * pow(least / earlier, stretches) > goal)
                break;
            earlier = least;
        }
    }
    return objective_at(cx, &cg->objective, &cg->point);
}

/* Whether no column, in its own scale, still points along the residuals. */
static bool check_convergence(Context *cx, Conjugate *cg, const Scaling *columns, double at_zero,
                              Fit *fit)
{
    size_t n = cg->objective.count;
    dense_copy(cg->scaled, cg->point.gradient, n);
    if (!scaling_apply(cx, &cg->objective, columns, NULL, cg->scaled))
        return false;
    double decrement = dense_dot(cg->point.gradient, cg->scaled, n);
    double strict = 1e-14 * fabs(cg->point.value) + 1e-20 * fabs(at_zero);
    fit->exact = decrement <= strict;
    fit->converged = decrement <= strict + cg->objective.problem->tolerance * fabs(at_zero);
    return true;
}

static bool solve(Context *cx, Conjugate *cg, Fit *fit)
{
    Objective *objective = &cg->objective;
    const Problem *problem = objective->problem;
    size_t limit = problem->iterations ? problem->iterations : ITERATIONS;
    Scaling columns;
    if (!objective_at(cx, objective, &cg->point) ||
        !scaling_find(cx, objective, SCALE_BEST, 2, &columns))
        return false;
    double at_zero = cg->point.value;
    /* With few examples it ends after as many steps, however slowly it starts. */
    cg->impatient = problem->batch.count > objective->count || problem->batch.count > limit;
    if (problem->l2 == 0 && isfinite(at_zero) &&
        (!scaling_find(cx, objective, SCALE_NONE, 2, &cg->scaling) ||
         !iterate(cx, cg, (limit + 1) / 2, 0, fit) ||
         !check_convergence(cx, cg, &columns, at_zero, fit)))
        return false;
    cg->scaling = columns;
    cg->impatient = false;
    for (int attempt = 0; attempt < 2 && !fit->converged && isfinite(cg->point.value); attempt++)
        if (!iterate(cx, cg, limit, fabs(at_zero), fit) ||
            !check_convergence(cx, cg, &columns, at_zero, fit))
            return false;
    return true;
}

bool conjugate_gradients(Context *cx, const Problem *problem, const Structure *structure, double *w,
                         Fit *fit)
{
    Conjugate cg = {0};
    Objective *objective = &cg.objective;
    size_t n = problem->space.count;
    bool ok = objective_init(cx, objective, problem, structure, DOUBLE);
    cg.point = objective_point(cx, objective);
    double **vectors[] = {&cg.residual, &cg.scaled, &cg.direction, &cg.product};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = objective_numbers(cx, objective, n);
    cg.kept_room = batch_is_sparse(&problem->batch) ? 0 : KEPT_NUMBERS / (2 * n);
    cg.kept = objective_numbers(cx, objective, 2 * n * cg.kept_room);
    ok = ok && !objective->arena.failed && solve(cx, &cg, fit);
    if (ok && isfinite(cg.point.value))
        dense_copy(w, cg.point.w, n);
    else if (ok)
        fit->solver = NULL;
    fit->objective = cg.point.value;
    arena_free(&objective->arena);
    return ok;
}
