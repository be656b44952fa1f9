/* runtime/solve/retries/ridges.c: an l1 penalty on nearly dependent columns, as a series of l2
 * penalties, under which the columns can be turned.
 *
 * |w| is at most w^2 / 2a + a / 2, and equal to it at a = |w|. So each fit with the last one's
 * sizes for a lowers the objective. The factor by which it changes a parameter is that parameter's
 * slope over l1, got without cancellation: 1 for all that are not 0 at the minimum, and less for
 * the rest. That bounds the gap. */
#include <math.h>

#include "runtime/solve/dense.h"
#include "runtime/solve/retries/retries.h"

#define WORK 3e9 /* in products, roughly */
#define SHRINKING 0.99
#define FIRST_SIZE 1e3 /* times the most that l1 allows a parameter */

enum { MOST_FITS = 400 };

typedef struct {
    const Problem *problem;
    double *sizes, *factors, *units, *w;
    Fit fit;
} Series;

static bool fit_ridge(Context *cx, Series *series)
{
    const Problem *problem = series->problem;
    size_t count = problem->space.count;
    Problem ridge = *problem;
    ridge.l1 = 0;
    ridge.l2 = 1;
    ridge.start_given = false;
    for (size_t j = 0; j < count; j++)
        series->units[j] = space_block(&problem->space, j)->penalized
                               ? 1 / sqrt(problem->l2 + problem->l1 / (2 * series->sizes[j]))
                               : 1;
    if (!solve_in_units(cx, &ridge, series->units, series->w, &series->fit))
        return false;
    for (size_t j = 0; j < count; j++) {
        bool counts = series->sizes[j] > 0 && space_block(&problem->space, j)->penalized;
        series->factors[j] = counts ? fabs(series->w[j]) / series->sizes[j] : 0;
        series->sizes[j] = fabs(series->w[j]);
    }
    return problem_objective(cx, problem, series->w, &series->fit.objective);
}

/* As a share of the objective, which is at least l1 times the norm of the minimiser. */
static double gap_of(const Series *series)
{
    double greatest = 1, slack = 0;
    for (size_t j = 0; j < series->problem->space.count; j++)
        if (series->factors[j] > 0) {
            greatest = fmax(greatest, series->factors[j]);
            slack += series->sizes[j] * (1 - series->factors[j]);
        }
    return greatest - 1 + series->problem->l1 * fabs(slack / series->fit.objective);
}

static bool run_series(Context *cx, Series *series, double *w, Fit *fit)
{
    const Problem *problem = series->problem;
    double count = (double)problem->space.count, gap = INFINITY;
    double most = fmin(MOST_FITS, WORK / (count * count * ((double)problem->batch.count + count)));
    for (size_t j = 0; j < problem->space.count; j++)
        series->sizes[j] = FIRST_SIZE * fabs(fit->objective) / problem->l1;
    size_t fits = 0;
    for (; (double)fits < most && !(gap <= EXACT_GAP); fits++) {
        if (!fit_ridge(cx, series))
            return false;
        gap = gap_of(series);
    }
    for (size_t j = 0; j < problem->space.count; j++)
        if (series->factors[j] < SHRINKING && gap <= CONVERGED_GAP)
            series->sizes[j] = 0;
    double before = series->fit.objective;
    if (!fit_ridge(cx, series))
        return false;
    double objective = series->fit.objective, allowed = CONVERGED_GAP * fabs(objective);
    bool converged = series->fit.converged && gap <= CONVERGED_GAP && objective <= before + allowed;
    if (objective < fit->objective) {
        dense_copy(w, series->w, problem->space.count);
        fit->objective = objective;
    }
    fit->converged = converged;
    fit->iterations += fits;
    return true;
}

bool retry_as_ridges(Context *cx, const Problem *problem, const Structure *structure,
                     const Solver *solver, double *w, Fit *fit)
{
    if (problem->l1 == 0 || fit->converged || !can_resume(problem, structure, solver) ||
        !structure->convex || structure->width > MOST_TURNED || !space_is_free(&problem->space))
        return true;
    size_t count = problem->space.count;
    double *room = NEW(cx, double, 4 * count);
    if (!room)
        return false;
    Series series = {problem, room, room + count, room + 2 * count, .w = room + 3 * count};
    bool ok = run_series(cx, &series, w, fit) || recover(cx);
    mem_free(room);
    return ok;
}
