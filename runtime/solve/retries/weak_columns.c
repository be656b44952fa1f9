/* runtime/solve/retries/weak_columns.c: nearly dependent columns among too many to turn.
 *
 * A descent does not see what is left of such a column, since the slope that way is tiny. Those
 * directions (columns.h) are searched one by one, in turns with descents on all the others. */
#include <math.h>

#include "runtime/solve/retries/retries.h"
#include "runtime/solve/smooth/scaling.h"
#include "runtime/solve/structure/columns.h"

#define HOLDS 1e-10 /* an l2 penalty, against the mean square of a column; its root for l1 */
#define REAL_GAIN (CONVERGED_GAP / 10)

enum {
    MOST_PARAMETERS = 2048,
    SPARE_ROWS = 256,
    FEW_ROWS = 16,
    SEARCHES = 3,
    MOST_ROUNDS = 12,
    STEPS_IN_A_ROUND = 50
};

/* Whether a penalty leaves nothing to gain from a weak direction, which needs large parameters. */
static bool is_held(Context *cx, Objective *objective, bool *held)
{
    const Problem *problem = objective->problem;
    double *spreads = objective_numbers(cx, objective, objective->count), largest = 0;
    Centring centring;
    if (!spreads || !centring_find(cx, objective, &centring) ||
        !find_spreads(cx, objective, &centring, FEW_ROWS, spreads))
        return false;
    for (size_t j = 0; j < objective->count; j++)
        largest = fmax(largest, spreads[j]);
    *held = fmax(problem->l2, problem->l1 * problem->l1) > HOLDS * largest;
    return true;
}

/* Each search first tries the step that moves the scores by about 1. */
static bool search_each(Context *cx, Objective *objective, const Columns *columns, Point *here,
                        Point *next, double *step)
{
    for (size_t n = 0; n < SEARCHES * columns->replaced_count; n++) {
        const Replaced *weak = &columns->replaced[n / SEARCHES];
        double size = sqrt((double)columns->batch->count) / columns->norms[weak->index], length;
        double slope = dense_dot(here->gradient, weak->direction, objective->count);
        dense_clear(step, objective->count);
        dense_add(step, -copysign(size, slope), weak->direction, objective->count);
        if (!line_search(cx, objective, here, step, next, &length))
            return false;
        if (length > 0)
            swap_points(here, next);
    }
    return true;
}

static bool alternate(Context *cx, Objective *objective, const Columns *columns,
                      const Solver *solver, double *w, Fit *fit)
{
    Point here = objective_point(cx, objective), next = objective_point(cx, objective);
    double *step = objective_numbers(cx, objective, objective->count);
    if (objective->arena.failed || !objective_at(cx, objective, &here))
        return false;
    double unit = gap_scale(fit->objective, isfinite(here.value) ? here.value : 0);
    Problem brief = *objective->problem;
    brief.iterations = STEPS_IN_A_ROUND;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        dense_copy(here.w, w, objective->count);
        if (!objective_at(cx, objective, &here) ||
            !search_each(cx, objective, columns, &here, &next, step))
            return false;
        if (!(fit->objective - here.value > REAL_GAIN * unit))
            return true;
        dense_copy(w, here.w, objective->count);
        if (!resume(cx, &brief, objective->structure, solver, w, fit))
            return false;
        fit->exact = false;
    }
    fit->converged = false;
    return true;
}

static bool search_weak(Context *cx, Objective *objective, const Solver *solver, double *w,
                        Fit *fit)
{
    Problem part = *objective->problem;
    size_t rows = 2 * objective->count + SPARE_ROWS;
    uint32_t *picks = ARENA_NEW(cx, &objective->arena, uint32_t, rows);
    if (!picks)
        return false;
    part.batch = batch_spread(&part.batch, rows, picks);
    Columns columns;
    if (!columns_find(cx, &objective->arena, part.loss, &part, NULL, &columns) ||
        (columns.replaced_count > 0 && !alternate(cx, objective, &columns, solver, w, fit)))
        return false;
    fit->converged &= !columns.unseen;
    return true;
}

bool retry_along_weak_columns(Context *cx, const Problem *problem, const Structure *structure,
                              const Solver *solver, double *w, Fit *fit)
{
    if (!can_resume(problem, structure, solver) || fit->exact || structure->width <= MOST_TURNED ||
        problem->space.count > MOST_PARAMETERS || problem->batch.count <= structure->width)
        return true;
    Objective objective;
    bool held, ok = objective_init(cx, &objective, problem, structure, DOUBLE) &&
                    is_held(cx, &objective, &held) &&
                    (held || search_weak(cx, &objective, solver, w, fit));
    arena_free(&objective.arena);
    return ok;
}
