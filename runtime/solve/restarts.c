/* runtime/solve/restarts.c: where a local method starts, and how often.
 *
 * A start that the user gave is the only one, unless `restarts` asks for more. Otherwise a problem
 * that is not convex gets as many as a fixed amount of work pays for. */
#include <math.h>

#include "runtime/solve/scaling.h"

enum { MOST_RESTARTS = 24, SPREAD_ROWS = 256 };
#define RESTART_WORK 3e8 /* in products, roughly */
#define BOTTOMLESS (-1e150)
#define SAME_MINIMUM 1e-8

typedef struct {
    Objective objective;
    double *first, *spreads, *trial;
    double work;
    size_t runs, agreeing; /* how many runs ended as low as the best */
} Starts;

static bool is_linear(const Structure *structure)
{
    return structure->features != NO_NODE;
}

/* Random weights on raw columns would saturate a linear model, and it has no symmetry to break. */
static void start_at_zero(const Space *space, double *w)
{
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        if (block->kind == BLOCK_BALL ||
            (block->kind == BLOCK_INTERVAL && block->low <= 0 && block->high >= 0))
            dense_clear(w + block->start, block->count);
}

/* A start at which each parameter moves the scores by about as much, be that little or much. */
static bool draw_start(Context *cx, Starts *starts, double *w)
{
    Objective *objective = &starts->objective;
    const Space *space = &objective->problem->space;
    Centring none = {.structure = objective->structure};
    if (!starts->spreads) {
        starts->spreads = objective_numbers(cx, objective, objective->count);
        if (!starts->spreads || !find_spreads(cx, objective, &none, SPREAD_ROWS, starts->spreads))
            return false;
    }
    if (!space_start(cx, space, w))
        return false;
    double decades = (double)(starts->runs % 3);
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        for (size_t j = block->start; j < block->start + block->count; j++) {
            double unit = starts->spreads[j] > 0 ? 1 / sqrt(starts->spreads[j]) : 1;
            double size = unit * pow(10, decades * (1.5 * random_uniform(&cx->random) - 0.25));
            double width = objective->high[j] - objective->low[j];
            if (isfinite(width))
                w[j] = objective->low[j] + width * random_uniform(&cx->random);
            else if (block->kind == BLOCK_POSITIVE)
                w[j] *= size;
            else if (isfinite(objective->low[j]))
                w[j] = objective->low[j] + size;
            else if (isfinite(objective->high[j]))
                w[j] = objective->high[j] - size;
            else if (block->kind == BLOCK_INTERVAL)
                w[j] = size * random_normal(&cx->random);
            else if (block->kind == BLOCK_BALL)
                w[j] = block->high * random_normal(&cx->random) / sqrt((double)block->width);
        }
    Tensor drawn = doubles(w, objective->count);
    return space_project(cx, space, &drawn);
}

static bool wants_another(const Starts *starts, const Fit *best)
{
    const Problem *problem = starts->objective.problem;
    const Structure *structure = starts->objective.structure;
    if (best->exact)
        return false;
    if (problem->restarts)
        return starts->runs <= problem->restarts;
    if (problem->start_given || starts->runs > MOST_RESTARTS)
        return false;
    bool stuck = best->iterations == 0 && !(structure->convex && best->converged);
    if (!isfinite(best->objective) || stuck)
        return starts->runs < 3 || starts->work < RESTART_WORK;
    bool one_minimum =
        starts->agreeing == starts->runs && starts->runs >= (is_linear(structure) ? 3 : 6);
    return !structure->convex && !problem->iterations && !one_minimum &&
           starts->work * (1 + 1 / (double)starts->runs) < RESTART_WORK;
}

/* A likelihood grows for ever as a width shrinks around one value. A descent that is on its way
 * there has the lower objective, but the fit that is wanted is one that came to rest. */
static bool may_spike(const Objective *objective)
{
    const Space *space = &objective->problem->space;
    return objective->structure->smooth && !objective->structure->convex &&
           !loss_is_nonnegative(objective->problem, objective->structure) &&
           (space_has(space, BLOCK_POSITIVE) || space_has(space, BLOCK_DEFINITE));
}

static void keep_better(Starts *starts, const Fit *fit, double *w, Fit *best)
{
    const Problem *problem = starts->objective.problem;
    double count = (double)problem->space.count, rows = (double)problem->batch.count;
    starts->work +=
        (double)(fit->iterations + 1) * (rows * (count + 30) * 4 + 20 * count * count + 1e4);
    starts->runs++;
    double gain = best->objective - fit->objective;
    if (may_spike(&starts->objective) && fit->converged != best->converged && isfinite(gain) &&
        fit->objective > BOTTOMLESS)
        gain = fit->converged ? INFINITY : -INFINITY;
    bool same = fabs(gain) <= SAME_MINIMUM * fabs(fit->objective) && isfinite(gain);
    if (same ? fit->converged && !best->converged : gain > 0) {
        *best = *fit;
        dense_copy(w, starts->trial, problem->space.count);
    }
    starts->agreeing = same ? starts->agreeing + 1 : gain > 0 ? 1 : starts->agreeing;
}

static bool run_starts(Context *cx, Starts *starts, Descent *descend, double *w, Fit *best)
{
    const Problem *problem = starts->objective.problem;
    const Structure *structure = starts->objective.structure;
    size_t count = problem->space.count;
    bool from_zero = !problem->start_given && (structure->convex || is_linear(structure));
    const Fit fresh = {best->solver, .objective = INFINITY};
    *best = fresh;
    dense_copy(starts->first, w, count);
    do {
        Fit fit = fresh;
        dense_copy(starts->trial, starts->first, count);
        if (from_zero && starts->runs == 0)
            start_at_zero(&problem->space, starts->trial);
        else if (starts->runs > from_zero && !draw_start(cx, starts, starts->trial))
            return false;
        bool guessed = starts->runs % 2 == 1 && !structure->convex && !is_linear(structure);
        if (guessed && !guess_from_sample(cx, problem, starts->trial))
            return false;
        if (!descend(cx, problem, structure, starts->trial, &fit))
            return false;
        keep_better(starts, &fit, w, best);
    } while (best->objective > BOTTOMLESS && wants_another(starts, best));
    return best->objective > BOTTOMLESS ||
           fail(cx, "the objective falls without bound: the loss has no minimum here");
}

bool descend_from_starts(Context *cx, const Problem *problem, const Structure *structure,
                         Descent *descend, double *w, Fit *fit)
{
    Starts starts = {0};
    bool ok = objective_init(cx, &starts.objective, problem, structure, DOUBLE);
    starts.first = objective_numbers(cx, &starts.objective, problem->space.count);
    starts.trial = objective_numbers(cx, &starts.objective, problem->space.count);
    ok = ok && !starts.objective.arena.failed && run_starts(cx, &starts, descend, w, fit);
    arena_free(&starts.objective.arena);
    return ok;
}
