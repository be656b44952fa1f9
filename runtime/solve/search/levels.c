/* runtime/solve/search/levels.c: classes with thresholds beside other parameters, such as a
 * regression stump.
 *
 * The cells of a compared parameter (cuts.h) are a finite set, which makes the class one for
 * mixed.c. It first tries a few cells of each and closes in on the best. That shows whether the
 * cases are solved exactly, and only then is it worth trying them all. */
#include <math.h>

#include "runtime/array/kernels.h"
#include "runtime/solve/dense.h"
#include "runtime/solve/search/cuts.h"

#define MOST_CASES 5e4
#define MOST_ROWS 5e7 /* cases times examples */

enum { MOST_THRESHOLDS = 4, FEWEST_CELLS = 6, CASES_AT_ONCE = 256 };

/* A compared parameter, and the cells from `first` to `last` that are still in question. */
typedef struct {
    const Axis *axis;
    size_t first, last, stride;
    Block *block;
    double *values;
} Threshold;

typedef struct {
    Problem cases; /* in which every parameter has a block, and a threshold's lists cells */
    const Structure *structure;
    Threshold thresholds[MOST_THRESHOLDS];
    size_t count;
    double *trial;
} Levels;

static bool open_levels(Context *cx, Arena *arena, Levels *levels, const double *w)
{
    const Space space = levels->cases.space;
    const Comparisons *comparisons = comparisons_of(cx, levels->cases.loss);
    const Axis *axes = comparisons ? axes_find(cx, arena, &levels->cases, comparisons, w) : NULL;
    Block *blocks = ARENA_NEW(cx, arena, Block, space.count), *next = blocks;
    levels->trial = ARENA_NEW(cx, arena, double, space.count);
    if (!axes || arena->failed)
        return false;
    for (const Block *block = space.blocks; block < space.blocks + space.block_count; block++)
        for (size_t j = block->start; j < block->start + block->count; j += next++->count) {
            *next = *block;
            next->start = j;
            next->count = block_run(block);
            if (!comparisons->compared[j])
                continue;
            double *values = ARENA_NEW(cx, arena, double, axes[j].cell_count);
            *next = (Block){BLOCK_LISTED, j, 1, block->penalized, .width = 1, .values = values};
            levels->thresholds[levels->count++] =
                (Threshold){&axes[j], 0, axes[j].cell_count - 1, 1, next, values};
        }
    levels->cases.space = (Space){blocks, (size_t)(next - blocks), space.count};
    return !arena->failed;
}

/* Lists about `most` evenly spaced cells, and tells whether they are all that are in question. */
static bool list_cells(Threshold *threshold, size_t most)
{
    threshold->stride = (threshold->last - threshold->first) / most + 1;
    threshold->block->choices = 0;
    for (size_t cell = threshold->first; cell <= threshold->last; cell += threshold->stride)
        threshold->values[threshold->block->choices++] = threshold->axis->values[cell];
    return threshold->stride == 1;
}

static void close_in(Threshold *threshold, const double *w)
{
    size_t choice = block_nearest(threshold->block, w + threshold->block->start);
    size_t best = threshold->first + choice * threshold->stride;
    threshold->first = choice > 0 ? best - threshold->stride : best;
    threshold->last = least_of(best + threshold->stride, threshold->last);
}

/* Tries up to `most` cells of each threshold. `exact` says whether every case was. */
static bool try_cells(Context *cx, Levels *levels, size_t most, bool *all, double *w, Fit *fit)
{
    size_t count = levels->cases.space.count;
    *all = true;
    for (size_t t = 0; t < levels->count; t++)
        *all &= list_cells(&levels->thresholds[t], most);
    Fit round = {0};
    dense_copy(levels->trial, w, count);
    if (!mixed_solver.run(cx, &levels->cases, levels->structure, levels->trial, &round))
        return false;
    for (size_t t = 0; t < levels->count; t++)
        close_in(&levels->thresholds[t], levels->trial);
    if (!(round.objective > fit->objective)) {
        dense_copy(w, levels->trial, count);
        fit->objective = round.objective;
        fit->converged = round.converged;
    }
    fit->exact = round.exact;
    fit->iterations += round.iterations;
    return true;
}

static bool search(Context *cx, Levels *levels, double *w, Fit *fit)
{
    const Problem *problem = &levels->cases;
    double affordable =
        problem_share(problem) * fmin(MOST_CASES, MOST_ROWS / (double)problem->batch.count);
    double at_once = fmin(affordable, CASES_AT_ONCE * problem_share(problem));
    size_t few = (size_t)fmax(FEWEST_CELLS, pow(at_once, 1 / (double)levels->count));
    double cases = 1;
    for (size_t t = 0; t < levels->count; t++)
        cases *= (double)levels->thresholds[t].axis->cell_count;
    bool all;
    fit->objective = INFINITY;
    if (!try_cells(cx, levels, few, &all, w, fit))
        return false;
    if (all)
        return true;
    if (fit->exact && cases <= affordable) {
        for (Threshold *t = levels->thresholds; t < levels->thresholds + levels->count; t++)
            t->first = 0, t->last = t->axis->cell_count - 1;
        return try_cells(cx, levels, SIZE_MAX, &all, w, fit);
    }
    while (!all)
        if (!try_cells(cx, levels, few, &all, w, fit))
            return false;
    fit->exact = fit->objective == 0 && loss_is_nonnegative(problem, levels->structure);
    return true;
}

static bool run(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit)
{
    Arena arena = {0};
    Levels levels = {*problem, structure, .count = 0};
    bool ok = open_levels(cx, &arena, &levels, w) && search(cx, &levels, w, fit);
    arena_free(&arena);
    return ok;
}

#define NO_THRESHOLDS "it needs from 1 to 4 real parameters that are only compared with features"

static const char *obstacle(const Problem *problem, const Structure *structure)
{
    if (!structure)
        return NOT_COMPILED;
    if (structure->draws)
        return "the loss takes random draws";
    return space_is_continuous(&problem->space) ? NULL : "some parameters are finite";
}

static bool inspect(Context *cx, const Problem *problem, const char **found)
{
    const Space *space = &problem->space;
    const Comparisons *comparisons = comparisons_of(cx, problem->loss);
    if (!comparisons)
        return false;
    size_t count = 0;
    bool boxed = true;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        for (size_t j = block->start; comparisons->compared && j < block->start + block->count;
             j++) {
            count += comparisons->compared[j];
            boxed &= !comparisons->compared[j] || space_is_box(&(Space){block, 1, block->count});
        }
    if (!comparisons->sides || count == 0 || count > MOST_THRESHOLDS || !boxed)
        *found = NO_THRESHOLDS;
    return true;
}

const Solver level_solver = {
    .name = "gap-by-gap",
    .method = "it puts the compared parameters into the gaps of the sample, and plans anew for the "
              "others",
    .obstacle = obstacle,
    .run = run,
    .inspect = inspect,
};
