/* runtime/solve/retries/far_examples.c: an example with a cell that dwarfs the rest of its column.
 *
 * The least move brings its loss to nothing, but its curvature goes on hiding the others', so a
 * descent stops there. The sign is that the examples which still have a loss are not at their own
 * minimum. They are fitted alone, and each that was left out and then has a loss is put back. */
#include <math.h>

#include "runtime/solve/retries/retries.h"
#include "runtime/solve/smooth/scaling.h"

#define NO_LOSS_IN_ALL 1e-9 /* an example's share of the sum */
#define NO_LOSS 1e-4        /* against the mean */
#define STEEP 1e-6          /* a squared slope, against all of them at 0 */

enum { SPREAD_ROWS = 2048, MOST_ROUNDS = 8 };

typedef enum { LEFT_OUT, COSTLY, PUT_BACK } Standing;

typedef struct {
    const Problem *problem;
    const Structure *structure;
    double *losses;
    Standing *standings;
    uint32_t *picks;
    Problem part; /* on those that are not left out */
    double mean;  /* of the first fit's losses */
} Split;

static bool find_losses(Context *cx, Split *split, const double *w)
{
    const Problem *problem = split->problem;
    Tensor parameters = doubles(w, problem->space.count);
    Tensor losses = doubles(split->losses, problem->batch.count);
    return formula_values(cx, problem->loss, &parameters, &problem->batch, &losses);
}

/* Adds the examples that have a loss to the part, and gives its size. */
static size_t take_costly(Split *split, Standing standing)
{
    const Batch *all = &split->problem->batch;
    double least = NO_LOSS_IN_ALL * split->mean * batch_weight(all);
    Batch batch = *all;
    batch.picks = split->picks;
    batch.count = 0;
    for (size_t i = 0; i < all->count; i++) {
        double loss = fabs(split->losses[i]);
        bool none = loss <= NO_LOSS * split->mean && loss * example_weight(all, i) <= least;
        if (!none && split->standings[i] == LEFT_OUT)
            split->standings[i] = standing;
        if (split->standings[i] != LEFT_OUT)
            split->picks[batch.count++] = (uint32_t)batch_row(all, i);
    }
    split->part = problem_on_part(split->problem, &batch);
    return batch.count;
}

/* The squared slope along each parameter, in the scale of its column. */
static bool find_steepness(Context *cx, Objective *objective, const Centring *centring,
                           const double *spreads, Point *point)
{
    if (!objective_at(cx, objective, point))
        return false;
    centre_gradient(centring, point->gradient);
    for (size_t j = 0; j < objective->count; j++) {
        double slope = least_slope(objective, point, j);
        point->gradient[j] = spreads[j] > 0 ? slope * slope / spreads[j] : 0;
    }
    return true;
}

/* How many parameters are far from their best at `w`. */
static bool count_steep(Context *cx, const Problem *problem, const Structure *structure,
                        const double *w, size_t *steep)
{
    Objective objective;
    Centring centring;
    size_t rows = batch_is_sparse(&problem->batch) ? SIZE_MAX : SPREAD_ROWS;
    bool ok = objective_init(cx, &objective, problem, structure, DOUBLE);
    Point zero = objective_point(cx, &objective);
    Point here = {(double *)w, 0, objective_numbers(cx, &objective, objective.count)};
    double *spreads = objective_numbers(cx, &objective, objective.count), first = 0;
    ok = ok && !objective.arena.failed && centring_find(cx, &objective, &centring) &&
         find_spreads(cx, &objective, &centring, rows, spreads) &&
         find_steepness(cx, &objective, &centring, spreads, &zero) &&
         find_steepness(cx, &objective, &centring, spreads, &here);
    for (size_t j = 0; ok && j < objective.count; j++)
        first += zero.gradient[j];
    *steep = 0;
    for (size_t j = 0; ok && first > 0 && j < objective.count; j++)
        *steep += here.gradient[j] > STEEP * first;
    arena_free(&objective.arena);
    return ok;
}

/* An example that was put back can hold one parameter against the pull of the rest, unless it lies
 * so far off that its loss is 0. */
static bool check_balance(Context *cx, Split *split, const double *w, Fit *fit)
{
    size_t holding = 0, steep;
    if (!find_losses(cx, split, w))
        return false;
    for (size_t i = 0; i < split->problem->batch.count; i++) {
        holding += split->standings[i] == PUT_BACK && split->losses[i] != 0;
        split->standings[i] = LEFT_OUT;
    }
    if (take_costly(split, COSTLY) == 0)
        return true;
    if (!count_steep(cx, &split->part, split->structure, w, &steep))
        return false;
    fit->converged &= fit->exact || steep <= holding;
    return true;
}

static bool refit(Context *cx, Split *split, const Solver *solver, double *found, double *w,
                  Fit *fit)
{
    const Problem *problem = split->problem;
    if (!find_losses(cx, split, w))
        return false;
    size_t costly = take_costly(split, COSTLY), steep = 0, fitted = 0;
    if (costly > 0 && costly < problem->batch.count &&
        !count_steep(cx, &split->part, split->structure, w, &steep))
        return false;
    if (steep == 0)
        return true;
    Fit second = *fit;
    for (size_t taken = costly, round = 0; taken > fitted && round < MOST_ROUNDS; round++) {
        dense_copy(found, w, problem->space.count);
        if (!solver->run(cx, &split->part, split->structure, found, &second) ||
            !find_losses(cx, split, found))
            return false;
        fitted = taken;
        taken = take_costly(split, PUT_BACK);
    }
    if (!objective_or_infinity(cx, problem, found, &second.objective))
        return false;
    bool better = fit->objective - second.objective > EXACT_GAP * fabs(second.objective);
    if (better) {
        dense_copy(w, found, problem->space.count);
        *fit = (Fit){fit->solver, second.objective, false, second.converged,
                     fit->iterations + second.iterations};
    }
    /* At a kink the slopes do not vanish. */
    return fitted == costly || !(better || split->structure->smooth) ||
           check_balance(cx, split, w, fit);
}

bool retry_without_far_examples(Context *cx, const Problem *problem, const Structure *structure,
                                const Solver *solver, double *w, Fit *fit)
{
    if (!can_resume(problem, structure, solver) || (fit->exact && structure->smooth) ||
        !space_is_box(&problem->space))
        return true;
    Arena arena = {0};
    size_t m = problem->batch.count;
    Split split = {problem,
                   structure,
                   ARENA_NEW(cx, &arena, double, m),
                   ARENA_NEW(cx, &arena, Standing, m),
                   ARENA_NEW(cx, &arena, uint32_t, m),
                   .mean = fabs(fit->objective - problem_penalty(problem, w))};
    double *found = ARENA_NEW(cx, &arena, double, problem->space.count);
    bool ok = !arena.failed && (refit(cx, &split, solver, found, w, fit) || recover(cx));
    arena_free(&arena);
    return ok;
}
