/* runtime/solve/search/mixed.c: classes with both finite and continuous parameters.
 *
 * Each setting of the finite ones is written into the formula as constants, and the planner is
 * asked about what is left: a stump becomes a threshold, a choice of columns a least squares. */
#include <math.h>
#include <string.h>

#include "runtime/base/pool.h"
#include "runtime/solve/search/dials.h"
#include "runtime/solve/structure/rewrite.h"

#define MOST_SETTINGS 1e5
#define MOST_ROWS 1e10 /* settings times examples */

enum { WAVE = 32 };

typedef struct {
    const Problem *problem;
    Dials dials;
    Space inner; /* the continuous blocks, moved together */
    const double *start;
    uint64_t key, wave_start;
    double *results; /* all parameters, for each setting of a wave */
    Fit fits[WAVE];
    bool failed[WAVE];
} Mixed;

typedef struct {
    const Mixed *mixed;
    const double *w;
} Setting;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static NodeId fix_leaf(Context *cx, Graph *graph, const Node *old, const void *data)
{
    const Setting *setting = data;
    const Space *space = &setting->mixed->problem->space;
    if (old->op.prim != PRIM_PARAMETER || shape_count(&old->shape) == 0)
        return same_leaf(cx, graph, old);
    size_t at = old->op.start, end = at + shape_count(&old->shape), fixed = 0;
    NodeId all = NO_NODE;
    for (const Block *block = space->blocks; at < end; block++) {
        size_t stop = smaller(block->start + block->count, end);
        if (at < stop) {
            Shape shape = at == old->op.start && stop == end ? old->shape : VECTOR_OF(stop - at);
            Tensor values = {(void *)(setting->w + at), DOUBLE, shape};
            NodeId part = block_is_finite(block) ? graph_constant(cx, graph, &values)
                                                 : graph_parameter(cx, graph, at - fixed, shape);
            all = at == old->op.start ? part : joined(cx, graph, (NodeId[]){all, part}, 2);
            at = stop;
        }
        fixed += block_is_finite(block) ? block->count : 0;
    }
    return graph_reshape(cx, graph, all, old->shape);
}

static void copy_continuous(const Space *space, double *all, double *inner, bool inwards)
{
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        if (!block_is_finite(block)) {
            double *outer = all + block->start;
            memcpy(inwards ? inner : outer, inwards ? outer : inner, block->count * sizeof *all);
            inner += block->count;
        }
}

static bool solve_rest(Context *cx, const Mixed *mixed, double *w, Fit *fit)
{
    const Problem *problem = mixed->problem;
    Formula *loss = problem->loss;
    Problem inner = *problem;
    inner.space = mixed->inner;
    inner.precision = DOUBLE;
    inner.siblings = (size_t)space_settings(&problem->space);
    inner.loss = formula_rewrite(
        cx, loss,
        &(Rewrite){loss->output, loss->fault, inner.space.count, fix_leaf, &(Setting){mixed, w}});
    if (!inner.loss)
        return false;
    double *rest = NEW(cx, double, inner.space.count);
    bool ok = rest != NULL;
    if (ok) {
        copy_continuous(&problem->space, w, rest, true);
        ok = erm_solve(cx, &inner, rest, fit);
        copy_continuous(&problem->space, w, rest, false);
    }
    mem_free(rest);
    formula_free(inner.loss);
    return ok;
}

/* A setting that has no finite loss just loses; one that rejects an example is an error. */
static bool solve_setting(Context *cx, size_t number, void *data)
{
    Mixed *mixed = data;
    size_t count = mixed->problem->space.count;
    double *w = memcpy(mixed->results + number * count, mixed->start, count * sizeof *w);
    Fit *fit = &mixed->fits[number];
    dials_set(&mixed->dials, mixed->wave_start + number, NULL, w);
    Random outer = cx->random;
    cx->random = random_stream(mixed->key, mixed->wave_start + number);
    bool solved = solve_rest(cx, mixed, w, fit);
    if (!solved)
        *fit = (Fit){0};
    bool ok = (solved || recover(cx)) && problem_objective(cx, mixed->problem, w, &fit->objective);
    cx->random = outer;
    mixed->failed[number] = !ok;
    return ok;
}

static bool solve_all(Context *cx, Mixed *mixed, bool floored, double *w, Fit *fit)
{
    size_t count = mixed->problem->space.count;
    size_t settings = (size_t)space_settings(&mixed->problem->space);
    *fit = (Fit){fit->solver, INFINITY, .exact = true};
    for (; mixed->wave_start < settings; mixed->wave_start += WAVE) {
        size_t wave = smaller(WAVE, settings - mixed->wave_start);
        bool ok = parallel_for(cx, wave, solve_setting, mixed);
        for (size_t i = 0; i < wave; i++) {
            const Fit *inner = &mixed->fits[i];
            if (mixed->failed[i] || (ok && clearly_less(inner->objective, fit->objective))) {
                memcpy(w, mixed->results + i * count, count * sizeof *w);
                fit->objective = inner->objective;
                fit->converged = inner->converged;
            }
            if (mixed->failed[i])
                return false;
            fit->exact &= inner->exact;
        }
        fit->iterations += wave;
        if (floored && fit->objective == 0) {
            fit->exact = fit->converged = true;
            break;
        }
        if (!report_progress(cx, (Progress){"erm", fit->iterations, settings, fit->objective}))
            return false;
    }
    return true;
}

static bool run(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit)
{
    const Space *space = &problem->space;
    Arena arena = {0};
    Block *blocks = ARENA_NEW(cx, &arena, Block, space->block_count);
    double *start = ARENA_NEW(cx, &arena, double, space->count);
    Mixed mixed = {.problem = problem,
                   .inner = {blocks, 0, 0},
                   .start = start,
                   .key = random_bits(&cx->random),
                   .results = ARENA_NEW(cx, &arena, double, WAVE * space->count)};
    bool ok = !arena.failed && dials_find(cx, &arena, space, &mixed.dials);
    for (size_t b = 0; ok && b < space->block_count; b++)
        if (!block_is_finite(&space->blocks[b])) {
            blocks[mixed.inner.block_count] = space->blocks[b];
            blocks[mixed.inner.block_count++].start = mixed.inner.count;
            mixed.inner.count += space->blocks[b].count;
        }
    if (ok) {
        memcpy(start, w, space->count * sizeof *w);
        ok = solve_all(cx, &mixed, loss_is_nonnegative(problem, structure), w, fit) &&
             problem_objective(cx, problem, w, &fit->objective);
    }
    arena_free(&arena);
    return ok;
}

static const char *obstacle(const Problem *problem, const Structure *structure)
{
    const Space *space = &problem->space;
    size_t finite = 0;
    for (size_t b = 0; b < space->block_count; b++)
        finite += block_is_finite(&space->blocks[b]) ? space->blocks[b].count : 0;
    if (finite == 0 || finite == space->count)
        return "the parameters are not partly finite and partly continuous";
    if (!structure)
        return NOT_COMPILED;
    double settings = space_settings(space);
    if (settings > MOST_SETTINGS || settings * (double)problem->batch.count > MOST_ROWS)
        return "the finite parameters have too many settings to try each";
    return NULL;
}

const Solver mixed_solver = {
    .name = "case-by-case",
    .method =
        "it tries every setting of the finite parameters, and plans anew for the continuous ones",
    .obstacle = obstacle,
    .run = run,
};
