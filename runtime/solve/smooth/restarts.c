/* runtime/solve/smooth/restarts.c: where a local method starts, and how often.
 *
 * A start that the user gave is the only one, unless `restarts` asks for more. Otherwise a problem
 * that is not convex gets as many as a fixed amount of work pays for. */
#include <math.h>

#include "runtime/solve/smooth/scaling.h"

enum {
    MOST_RESTARTS = 24,
    SPREAD_ROWS = 256,
    FIRST_STEPS = 200,
    VARIATION_STEPS = 50,
    VARIATIONS = 24,
    VARIED = 3
};
#define RESTART_WORK 3e8 /* in products, roughly */
#define BOTTOMLESS (-1e150)
#define SAME_MINIMUM 1e-8
#define REAL_GAIN 1e-3

typedef struct {
    Objective objective;
    double *first, *spreads, *trial;
    Descent *descend;
    double work;
    bool cut_short;        /* the best may be a descent that was not let finish */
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
    /* Evenly spaced examples fit many frequencies alike, and the lowest is meant. */
    bool plainer = starts->objective.structure->periodic && fit->converged &&
                   dense_dot(starts->trial, starts->trial, problem->space.count) <
                       dense_dot(w, w, problem->space.count);
    if (same ? plainer || (fit->converged && !best->converged) : gain > 0) {
        *best = *fit;
        dense_copy(w, starts->trial, problem->space.count);
    }
    starts->agreeing = same ? starts->agreeing + 1 : gain > 0 ? 1 : starts->agreeing;
}

static bool takes_guesses(const Objective *objective)
{
    const Structure *structure = objective->structure;
    return !structure->convex && (!is_linear(structure) || structure->periodic) &&
           objective->count <= MOST_GUESSED;
}

static bool descend_briefly(Context *cx, Starts *starts, size_t iterations, double *w, Fit *best)
{
    Problem brief = *starts->objective.problem;
    brief.iterations = iterations;
    Fit fit = {best->solver, .objective = INFINITY};
    if (!starts->descend(cx, &brief, starts->objective.structure, starts->trial, &fit))
        return false;
    starts->cut_short |= iterations > 0 && !fit.converged && fit.objective < best->objective;
    keep_better(starts, &fit, w, best);
    return true;
}

static bool finish_best(Context *cx, Starts *starts, double *w, Fit *best)
{
    bool unfinished = starts->cut_short && !best->converged && best->objective > BOTTOMLESS;
    starts->cut_short = false;
    return !unfinished ||
           starts->descend(cx, starts->objective.problem, starts->objective.structure, w, best);
}

/* Whether it is for this file to say where to look, and for how long. */
static bool has_free_hand(const Starts *starts)
{
    const Problem *problem = starts->objective.problem;
    return takes_guesses(&starts->objective) && !problem->start_given && !problem->iterations &&
           !problem->restarts && !problem->siblings;
}

static bool can_afford(const Starts *starts, const Fit *best)
{
    return starts->work < RESTART_WORK && best->objective > BOTTOMLESS;
}

static bool vary_frequencies(Context *cx, Starts *starts, double *w, Fit *best)
{
    const Problem *problem = starts->objective.problem;
    size_t count = problem->space.count;
    for (size_t n = 0; n < count * WAVE_COUNT && can_afford(starts, best); n++) {
        dense_copy(starts->trial, w, count);
        if (!guess_frequency(cx, problem, n / WAVE_COUNT, (Wave)(n % WAVE_COUNT), starts->trial) ||
            !descend_briefly(cx, starts, VARIATION_STEPS, w, best))
            return false;
    }
    return true;
}

static bool vary_neighbours(Context *cx, Starts *starts, double *w, Fit *best)
{
    const Problem *problem = starts->objective.problem;
    size_t count = problem->space.count, varied = count < VARIED ? count : VARIED;
    for (size_t n = 0; n < VARIATIONS && can_afford(starts, best); n++) {
        size_t first = n % (count - varied + 1);
        if (!draw_start(cx, starts, starts->first))
            return false;
        dense_copy(starts->trial, w, count);
        dense_copy(starts->trial + first, starts->first + first, varied);
        Tensor trial = doubles(starts->trial, count);
        if (!space_project(cx, &problem->space, &trial) ||
            !guess_from_sample(cx, problem, first, varied, starts->trial) ||
            !descend_briefly(cx, starts, VARIATION_STEPS, w, best))
            return false;
    }
    return true;
}

/* Where the starts end apart, the best of them is often right but for one bump or wave. So a few of
 * its parameters are guessed afresh, for as long as that helps. */
static bool vary_best(Context *cx, Starts *starts, double *w, Fit *best)
{
    bool periodic = starts->objective.structure->periodic;
    if (!has_free_hand(starts) || !isfinite(best->objective) ||
        (!periodic && 3 * starts->agreeing > starts->runs))
        return true;
    starts->work = 0;
    for (double before = INFINITY; before - best->objective > REAL_GAIN * fabs(best->objective);) {
        before = best->objective;
        if ((periodic && !vary_frequencies(cx, starts, w, best)) ||
            !vary_neighbours(cx, starts, w, best))
            return false;
    }
    return finish_best(cx, starts, w, best);
}

static bool run_starts(Context *cx, Starts *starts, double *w, Fit *best)
{
    const Problem *problem = starts->objective.problem;
    const Structure *structure = starts->objective.structure;
    size_t count = problem->space.count;
    bool from_zero = !problem->start_given && (structure->convex || is_linear(structure));
    /* A sum of squares may crawl along a useless valley, so only its best descent gets all steps.
     */
    bool brief = has_free_hand(starts) && structure->residuals != NO_NODE;
    *best = (Fit){best->solver, .objective = INFINITY};
    dense_copy(starts->first, w, count);
    do {
        dense_copy(starts->trial, starts->first, count);
        if (from_zero && starts->runs == 0)
            start_at_zero(&problem->space, starts->trial);
        else if (starts->runs > from_zero && !draw_start(cx, starts, starts->trial))
            return false;
        bool guessed = starts->runs % 2 == 1 && takes_guesses(&starts->objective);
        if (guessed && !guess_from_sample(cx, problem, 0, count, starts->trial))
            return false;
        if (!descend_briefly(cx, starts, brief ? FIRST_STEPS : problem->iterations, w, best))
            return false;
    } while (best->objective > BOTTOMLESS && wants_another(starts, best));
    if (!problem->iterations && !finish_best(cx, starts, w, best))
        return false;
    if (!vary_best(cx, starts, w, best))
        return false;
    if (!best->converged && !structure->smooth && !problem->iterations &&
        !slide_along_walls(cx, problem, w, best))
        return false;
    return best->objective > BOTTOMLESS ||
           fail(cx, "the objective falls without bound: the loss has no minimum here");
}

bool descend_from_starts(Context *cx, const Problem *problem, const Structure *structure,
                         Descent *descend, double *w, Fit *fit)
{
    Starts starts = {.descend = descend};
    bool ok = objective_init(cx, &starts.objective, problem, structure, DOUBLE);
    starts.first = objective_numbers(cx, &starts.objective, problem->space.count);
    starts.trial = objective_numbers(cx, &starts.objective, problem->space.count);
    ok = ok && !starts.objective.arena.failed && run_starts(cx, &starts, w, fit);
    arena_free(&starts.objective.arena);
    return ok;
}
