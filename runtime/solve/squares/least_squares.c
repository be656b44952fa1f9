/* runtime/solve/squares/least_squares.c: the direct solver for squares of terms linear in the
 * parameters.
 *
 * One pass gives the moments, and where their condition is good that is all. Otherwise the answer
 * is corrected from the gradient until it stays put: Bjorck's corrected seminormal equations. The
 * gradient is in double-double arithmetic where that is needed, or costs next to nothing. */
#include <float.h>
#include <math.h>

#include "runtime/solve/squares/basis.h"
#include "runtime/solve/squares/moments.h"
#include "runtime/solve/structure/columns.h"

#define WELL_CONDITIONED 200.0
#define ILL_CONDITIONED 1e8
#define FEW_CELLS 5e4
#define SETTLED 1e-10 /* a correction this small leaves an error ten thousand times smaller */
enum { MOST_CORRECTIONS = 12, MOST_WIDTH = 1500, MOST_DEPTH = 64, NARROW = 400 };

/* Vectors are sides x width, and sums are not divided by the sample's weight. */
typedef struct {
    Objective objective;
    const Layout *layout;
    Basis basis;
    Point point;
    double weight, rest;
    double *moments, *gram;
    double *penalized; /* for one side */
    double *x, *gradient, *correction;
} Direct;

static double ridge_of(const Direct *direct)
{
    return direct->objective.problem->l2 * direct->weight;
}

static bool prepare(Context *cx, Direct *direct, const Problem *problem, const Structure *structure)
{
    Objective *objective = &direct->objective;
    size_t width = direct->layout->width, length = width + direct->layout->sides;
    if (!objective_init(cx, objective, problem, structure, DOUBLE) ||
        !basis_init(cx, objective, width, &direct->basis))
        return false;
    direct->weight = batch_weight(&problem->batch);
    direct->point = objective_point(cx, objective);
    direct->moments = objective_numbers(cx, objective, length * length);
    direct->gram = objective_numbers(cx, objective, length * length);
    double **vectors[] = {&direct->penalized, &direct->x, &direct->gradient, &direct->correction};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = objective_numbers(cx, objective, objective->count);
    for (size_t f = 0; !objective->arena.failed && f < width; f++)
        direct->penalized[f] = objective->penalized[direct->layout->places[f]];
    return !objective->arena.failed;
}

/* The Gram matrix of the directions, with l2's rows, from moments that may lie in its place. */
static void find_gram(Direct *direct, const double *moments)
{
    const Basis *basis = &direct->basis;
    size_t n = basis->width, length = n + direct->layout->sides;
    double ridge = ridge_of(direct), *row = direct->correction;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++)
            direct->gram[i * n + j] = moments[i * length + j];
        for (size_t f = 0; ridge > 0 && f < n; f++)
            row[f] = ridge * direct->penalized[f] * basis->directions[i * n + f];
        for (size_t j = basis->rounds ? 0 : i; ridge > 0 && j <= i; j++)
            direct->gram[i * n + j] += dense_dot(row, basis->directions + j * n, n);
    }
}

static bool find_basis(Context *cx, Direct *direct)
{
    Basis *basis = &direct->basis;
    double rest;
    do {
        if (basis->rounds > 0 && !moments_at(cx, direct->objective.problem, direct->point.w,
                                             basis->directions, direct->gram, &rest))
            return false;
        find_gram(direct, basis->rounds ? direct->gram : direct->moments);
        if (!basis_improve(cx, basis, direct->gram))
            return false;
    } while (!basis_is_settled(basis));
    basis_finish(basis, direct->penalized);
    return true;
}

/* Moves x by the gradient at hand. Gives the size of the correction, and whether it is settled. */
static double correct(Direct *direct, bool *settled)
{
    size_t width = direct->layout->width;
    double size = 0;
    for (size_t at = 0; at < direct->objective.count; at += width)
        basis_solve(&direct->basis, direct->penalized, direct->gradient + at,
                    direct->correction + at);
    *settled = true;
    for (size_t i = 0; i < direct->objective.count; i++) {
        direct->x[i] -= direct->correction[i];
        direct->point.w[direct->layout->places[i]] = direct->x[i];
        size = hypot(size, direct->correction[i] * direct->basis.norms[i % width]);
        *settled &= fabs(direct->correction[i]) <= SETTLED * fabs(direct->x[i]);
    }
    return size;
}

static bool find_gradient(Context *cx, Direct *direct, bool precise)
{
    size_t count = direct->objective.count, width = direct->layout->width;
    if (precise ? !precise_gradient(cx, direct->objective.problem, direct->x, direct->gradient)
                : !objective_at(cx, &direct->objective, &direct->point))
        return false;
    for (size_t i = 0; i < count; i++)
        if (precise)
            direct->gradient[i] += ridge_of(direct) * direct->penalized[i % width] * direct->x[i];
        else
            direct->gradient[i] =
                direct->point.gradient[direct->layout->places[i]] * direct->weight / 2;
    return true;
}

static bool refine(Context *cx, Direct *direct, bool precise, double size, Fit *fit)
{
    bool settled = false;
    for (double before = INFINITY;
         !settled && size < before / 2 && fit->iterations < MOST_CORRECTIONS; fit->iterations++) {
        if (!find_gradient(cx, direct, precise))
            return false;
        if (!dense_is_finite(direct->gradient, direct->objective.count) ||
            (!precise && isinf(direct->point.value)))
            break;
        before = fit->iterations > 1 ? size : INFINITY;
        size = correct(direct, &settled);
    }
    return true;
}

static double squares_at_zero(const Direct *direct)
{
    size_t width = direct->layout->width, length = width + direct->layout->sides;
    double squares = 0;
    for (size_t i = width; i < length; i++)
        squares += direct->moments[i * length + i];
    return squares;
}

/* The objective from the moments alone; false where that would cancel too many digits. */
static bool objective_from_moments(const Direct *direct, double *objective)
{
    double at_zero = squares_at_zero(direct);
    double squares = at_zero + dense_dot(direct->gradient, direct->x, direct->objective.count);
    *objective = (squares + direct->rest) / direct->weight;
    return direct->layout->lone && squares >= 1e-3 * at_zero;
}

/* Whether a column that is not 0 has squares too small for a double, and so passes for one. */
static bool underflows(const Direct *direct)
{
    size_t width = direct->layout->width, length = width + direct->layout->sides;
    for (size_t f = 0; f < width; f++)
        for (size_t j = 0; direct->basis.norms[f] < 1e-150 && j < length; j++)
            if (direct->moments[f * length + j] != 0)
                return true;
    return false;
}

/* The minimum is missed if a column that was dropped is only faint, and lost if its terms cancel so
 * far that their rounding shows in the objective. */
static void judge(const Direct *direct, double condition, Fit *fit)
{
    const Basis *basis = &direct->basis;
    double faint = faint_column(direct->objective.structure), rounding = 0;
    size_t rows = direct->objective.problem->batch.count * direct->layout->depth;
    bool sure = !underflows(direct) &&
                (basis->nullity == 0 || basis->rank >= rows || condition * faint * faint < 1);
    for (size_t i = 0; i < direct->objective.count; i++)
        rounding = hypot(rounding, DBL_EPSILON / 2 * direct->x[i] * basis->norms[i % basis->width]);
    double gap = rounding * rounding /
                 gap_scale(fit->objective * direct->weight, EXACT_GAP * squares_at_zero(direct));
    fit->exact = sure && gap <= EXACT_GAP;
    fit->converged = sure && gap <= CONVERGED_GAP;
}

static bool solve(Context *cx, Direct *direct, double *w, Fit *fit)
{
    const Problem *problem = direct->objective.problem;
    const Layout *layout = direct->layout;
    size_t width = layout->width, length = width + layout->sides;
    if (!moments_at(cx, problem, w, NULL, direct->moments, &direct->rest))
        return false;
    if (!dense_is_finite(direct->moments, length * length)) {
        fit->solver = NULL; /* a square has a negative factor, or a row is not finite */
        return true;
    }
    if (!find_basis(cx, direct))
        return false;
    for (size_t side = 0; side < layout->sides; side++)
        dense_copy(direct->gradient + side * width, direct->moments + (width + side) * length,
                   width);
    bool settled;
    double size = correct(direct, &settled), condition = basis_condition(&direct->basis);
    bool small =
        (double)problem->batch.count * (double)(layout->depth * problem->space.count) <= FEW_CELLS;
    bool done = !small && condition <= WELL_CONDITIONED && direct->basis.rounds == 1;

    fit->iterations = 1;
    if (!done && !refine(cx, direct, small || condition > ILL_CONDITIONED, size, fit))
        return false;
    dense_copy(w, direct->point.w, problem->space.count);
    if (!(done && objective_from_moments(direct, &fit->objective)) &&
        !problem_objective(cx, problem, w, &fit->objective))
        return false;
    judge(direct, condition, fit);
    return true;
}

/* A Gram matrix costs width^2 for each row and width^3 once; an iteration, one pass. */
static bool suits_moments(const Problem *problem, const Layout *layout)
{
    size_t width = layout->width;
    bool tall = !batch_is_sparse(&problem->batch) && problem->batch.count * layout->depth >= width;
    return layout->depth <= MOST_DEPTH && width <= (tall ? MOST_WIDTH : NARROW);
}

static bool run_least_squares(Context *cx, const Problem *problem, const Structure *structure,
                              double *w, Fit *fit)
{
    Direct direct = {.layout = layout_of(cx, problem->loss)};
    if (!direct.layout)
        return false;
    if (!suits_moments(problem, direct.layout))
        return conjugate_gradients(cx, problem, structure, w, fit);
    bool ok = prepare(cx, &direct, problem, structure) && solve(cx, &direct, w, fit);
    arena_free(&direct.objective.arena);
    return ok;
}

static const char *least_squares_obstacle(const Problem *problem, const Structure *structure)
{
    const char *obstacle = gradient_obstacle(problem, structure);
    if (obstacle)
        return obstacle;
    if (structure->residuals == NO_NODE)
        return "the loss is not a sum of squares";
    if (!structure->affine_residuals)
        return "the squared terms are not linear in the parameters";
    if (structure->draws)
        return "the loss takes random draws";
    if (!space_is_free(&problem->space))
        return "some parameters are constrained";
    return problem->l1 > 0 ? "there is an l1 penalty" : NULL;
}

const Solver least_squares_solver = {
    .name = "least-squares",
    .method = "a direct solution, refined as far as the data allow; or conjugate gradients, where "
              "the features are very many",
    .obstacle = least_squares_obstacle,
    .run = run_least_squares,
    .trust = TRUST_EXACT,
};
