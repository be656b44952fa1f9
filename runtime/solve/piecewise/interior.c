/* runtime/solve/piecewise/interior.c: a primal-dual interior-point method (Mehrotra's predictor and
 * corrector) for convex piecewise linear losses of linear scores.
 *
 * Examples (heights.h) and parameter sets (walls.h) reduce Newton's equations to one system in the
 * p parameters, so a step costs one Gram matrix. An l1 penalty is a second sample, with one example
 * for each parameter. The multipliers bound the optimum from below, which is what `exact` rests on.
 * A last full step lands on the vertex. */
#include "runtime/solve/piecewise/interior.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "runtime/solve/dense.h"
#include "runtime/solve/piecewise/walls.h"
#include "runtime/solve/structure/columns.h"

#define STATIONARY 1e-7 /* of the multipliers' equations, relative to the terms in them */
#define TRACE 1e-3
#define RUNAWAY 1e12 /* times the problem's scale: an objective that has no minimum */

enum { ITERATIONS = 300, PATIENCE = 8 };

typedef struct {
    const Piecewise *task;
    const Problem *problem;
    Outcome *outcome;
    size_t p;
    Columns columns;
    Heights sample, penalty; /* the penalty's scores and moves are w and its step */
    Pieces kinks;            /* of the penalty; no examples without l1 */
    Walls walls;
    double *w, *step, *pulls, *spare, *sizes;
    double *ridges; /* the curvature of the l2 penalty */
    double *holds;  /* for columns_find */
    double *forces; /* bounds on the slope of the mean loss by each parameter */
    double *matrix;
    Normal factor;
    double pair_count; /* with their emphasis */
    double scale;      /* of the objective's changes */
    double pull_size;  /* the norm of pulls that nothing opposes */
    double steepest;   /* of the pieces */
    Tally now;
    bool lopsided; /* the multipliers cancel only beside a huge cell or weight: the end is far */
    bool in_step;  /* primal and dual steps must have the same length */
} Interior;

static bool open_penalty(Context *cx, Arena *arena, Interior *ip)
{
    const Problem *problem = ip->problem;
    Pieces *kinks = &ip->kinks;
    size_t count = problem->l1 > 0 ? ip->p : 0;
    *kinks =
        (Pieces){count, 1, .first_terms = {ARENA_NEW(cx, arena, size_t, count + 1), count + 1, 0},
                 .first_pieces = {ARENA_NEW(cx, arena, size_t, count + 1), count + 1, 0},
                 .lines = {ARENA_NEW(cx, arena, double, 4 * count), 4 * count, 0}};
    if (arena->failed)
        return false;
    for (size_t j = 1; j <= count; j++) {
        kinks->first_terms.items[j] = j;
        kinks->first_pieces.items[j] = 2 * j;
    }
    if (!heights_open(cx, arena, kinks, &ip->penalty))
        return false;
    for (size_t b = 0; b < problem->space.block_count; b++) {
        const Block *block = &problem->space.blocks[b];
        for (size_t j = block->start; j < block->start + block->count; j++) {
            ip->ridges[j] = block->penalized ? 2 * problem->l2 : 0;
            if (count) {
                ip->penalty.masses[j] = problem->l1;
                kinks->lines.items[4 * j] = block->penalized;
                kinks->lines.items[4 * j + 2] = -(double)block->penalized;
            }
        }
    }
    ip->penalty.scores = ip->w;
    ip->penalty.moves = ip->step;
    return true;
}

static bool open_all(Context *cx, Arena *arena, Interior *ip)
{
    const Problem *problem = ip->problem;
    size_t p = ip->p = problem->space.count;
    double **vectors[] = {&ip->w,     &ip->step,   &ip->pulls, &ip->spare,
                          &ip->sizes, &ip->ridges, &ip->holds, &ip->forces};
    for (size_t v = 0; v < COUNT_OF(vectors); v++)
        *vectors[v] = ARENA_NEW(cx, arena, double, p);
    ip->matrix = ARENA_NEW(cx, arena, double, (p * p));
    ip->factor =
        (Normal){p, ARENA_NEW(cx, arena, double, (p * p)), ARENA_NEW(cx, arena, double, p)};
    ip->in_step = problem->l2 > 0 || space_has(&problem->space, BLOCK_BALL);
    return !arena->failed && heights_open(cx, arena, ip->task->pieces, &ip->sample) &&
           open_penalty(cx, arena, ip) && walls_find(cx, arena, &problem->space, &ip->walls);
}

/* How far the set and the penalties let a parameter go, for an objective of the problem's scale. */
static double reach_of(const Interior *ip, const Block *block)
{
    Range range = block_range(block);
    double reach = block->kind == BLOCK_BALL      ? block->high
                   : block->kind == BLOCK_SIMPLEX ? 1
                                                  : range.high - range.low;
    if (block->penalized)
        reach = fmin(reach, fmin(ip->scale / ip->problem->l1, sqrt(ip->scale / ip->problem->l2)));
    return reach > 0 ? reach : DBL_EPSILON;
}

static bool find_columns(Context *cx, Arena *arena, Interior *ip)
{
    const Space *space = &ip->problem->space;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++) {
        double norm = ip->pull_size > 0 ? ip->scale / (ip->pull_size * reach_of(ip, block)) : 0;
        for (size_t j = block->start; j < block->start + block->count; j++)
            ip->holds[j] = norm * norm;
    }
    return columns_find(cx, arena, ip->problem->loss, ip->problem, ip->holds, &ip->columns);
}

static bool start(Context *cx, Arena *arena, Interior *ip)
{
    const Problem *problem = ip->problem;
    const Batch *batch = &problem->batch;
    dense_copy(ip->w, ip->task->from, ip->p);
    if (!design_scores(cx, problem->loss, batch, ip->w, ip->sample.scores))
        return false;
    double weight = ip->task->weight;
    ip->steepest = pieces_steepest(ip->sample.pieces);
    for (size_t i = 0; i < batch->count; i++) {
        double mass = example_weight(batch, i) / weight;
        ip->sample.masses[i] = mass;
        ip->pull_size += mass * mass;
    }
    ip->pull_size = sqrt(ip->pull_size) * ip->steepest;
    ip->scale = heights_spread(&ip->sample);
    ip->scale = ip->scale > 0 ? ip->scale : 1;
    if (!find_columns(cx, arena, ip))
        return false;

    /* A parameter's own pairs must stand up to all examples together. */
    double pairs = (double)pieces_count(ip->sample.pieces);
    double own = (double)(pieces_count(&ip->kinks) + ip->walls.count);
    ip->penalty.emphasis = ip->walls.emphasis = fmax(1, pairs / (4 * own + 1));
    ip->pair_count = pairs + own * ip->walls.emphasis;
    for (size_t j = 0; j < ip->p; j++) {
        double force = ip->columns.norms[j] * ip->pull_size;
        ip->forces[j] = ip->columns.raw_norms[j] * ip->pull_size;
        ip->spare[j] = force > 0 ? ip->scale / force : 1;
    }
    heights_start(&ip->sample, ip->scale / pairs);
    heights_start(&ip->penalty, ip->scale / pairs);
    walls_start(&ip->walls, ip->w, ip->spare, ip->scale, ip->scale / pairs);
    return true;
}

static double linear_term(const Interior *ip, const double *w)
{
    double sum = 0;
    for (size_t j = 0; ip->task->slope && j < ip->p; j++)
        sum += ip->task->slope[j] * (w[j] - ip->task->from[j]);
    return ip->task->level + sum;
}

static bool advance(Context *cx, Interior *ip, double primal, double dual)
{
    ip->now = (Tally){0};
    for (size_t j = ip->kinks.examples; j < ip->p; j++) /* else the penalty moves w */
        ip->w[j] += primal * ip->step[j];
    walls_advance(&ip->walls, primal, dual, &ip->now);
    if (!heights_advance(cx, &ip->sample, primal, dual, &ip->now) ||
        !heights_advance(cx, &ip->penalty, primal, dual, &ip->now))
        return false;
    for (size_t j = 0; j < ip->p; j++)
        ip->now.objective += ip->ridges[j] / 2 * ip->w[j] * ip->w[j];
    ip->now.objective += linear_term(ip, ip->w);
    return true;
}

static bool factor_system(Context *cx, Interior *ip)
{
    size_t p = ip->p;
    double *own = memset(ip->factor.lower, 0, p * p * sizeof *own);
    for (size_t j = 0; j < p; j++)
        own[j * p + j] = ip->ridges[j] + (ip->kinks.examples ? ip->penalty.middles[j] : 0);
    walls_curve(&ip->walls, ip->w, p, own);
    columns_contract_matrix(&ip->columns, own);
    if (!columns_gram(cx, &ip->columns, ip->sample.middles, ip->matrix))
        return false;
    for (size_t at = 0; at < p * p; at++)
        ip->matrix[at] += own[at];
    normal_factor(cx, ip->matrix, &ip->factor);
    return true;
}

static void pull_of_penalties(Interior *ip)
{
    for (size_t j = 0; j < ip->p; j++)
        ip->pulls[j] = (ip->kinks.examples ? ip->penalty.pulls[j] : 0) - ip->ridges[j] * ip->w[j];
    if (ip->task->slope)
        dense_add(ip->pulls, -1, ip->task->slope, ip->p);
}

/* The sample's pulls and those on the parameters, together in the coordinates of the columns. */
static bool sum_pulls(Context *cx, Interior *ip, double *sum)
{
    columns_contract(&ip->columns, ip->pulls);
    if (!columns_transposed(cx, &ip->columns, ip->sample.pulls, sum))
        return false;
    for (size_t j = 0; j < ip->p; j++)
        sum[j] += ip->pulls[j];
    return true;
}

static bool find_direction(Context *cx, Interior *ip, Aim aim, Tally *tally)
{
    if (!heights_pull(cx, &ip->sample, aim) || !heights_pull(cx, &ip->penalty, aim))
        return false;
    pull_of_penalties(ip);
    walls_pull(&ip->walls, ip->w, aim, ip->pulls);
    if (!sum_pulls(cx, ip, ip->step))
        return false;
    normal_solve(&ip->factor, ip->step);
    if (!columns_times(cx, &ip->columns, ip->step, ip->sample.moves))
        return false;
    columns_expand(&ip->columns, ip->step);
    *tally = (Tally){0};
    walls_follow(&ip->walls, ip->w, ip->step, aim, tally);
    if (!heights_follow(cx, &ip->sample, aim, tally) ||
        !heights_follow(cx, &ip->penalty, aim, tally))
        return false;
    if (ip->in_step)
        tally->slack_fall = tally->share_fall = fmax(tally->slack_fall, tally->share_fall);
    return true;
}

static double gap_after(const Interior *ip, const Tally *tally, double primal, double dual)
{
    return ip->now.gap + primal * tally->by_slack + dual * tally->by_share +
           primal * dual * tally->both;
}

/* The size of the terms that the examples with more than a trace of a pull add to each parameter's:
 * a sum with random factors has about that size. It is left in `sizes`. */
static bool size_pulls(Context *cx, Interior *ip, double *sizes)
{
    Heights *sample = &ip->sample;
    size_t k = ip->columns.k;
    Random random = random_stream(0, ip->outcome->iterations);
    for (size_t at = 0; at < ip->problem->batch.count * k; at++) {
        bool pulls = fabs(sample->pulls[at]) > TRACE * ip->steepest * sample->masses[at / k];
        sample->pulls[at] *= pulls ? 2 * random_uniform(&random) - 1 : 0;
    }
    return columns_transposed(cx, &ip->columns, sample->pulls, sizes);
}

/* Whether the multipliers cancel, as they must for the gap to bound the optimum. One huge
 * cell or weight can make all the rest look like nothing, so they must also cancel among
 * themselves. */
static bool is_stationary(Context *cx, Interior *ip, bool *stationary)
{
    heights_slopes(&ip->sample);
    heights_slopes(&ip->penalty);
    pull_of_penalties(ip);
    walls_slopes(&ip->walls, ip->w, ip->pulls);
    if (!sum_pulls(cx, ip, ip->spare) || !size_pulls(cx, ip, ip->sizes))
        return false;
    bool lopsided = false;
    *stationary = true;
    for (size_t j = 0; j < ip->p; j++) {
        double size = ip->columns.norms[j] * ip->pull_size + fabs(ip->pulls[j]);
        bool idle =
            ip->columns.norms[j] == 0 && ip->spare[j] == ip->pulls[j]; /* no example pulls */
        *stationary &= idle || (fabs(ip->spare[j]) <= STATIONARY * size && isfinite(size));
        lopsided |= ip->sizes[j] != 0 &&
                    fabs(ip->spare[j]) > TRACE * (fabs(ip->sizes[j]) + fabs(ip->pulls[j]));
    }
    ip->lopsided = *stationary && lopsided;
    *stationary &= !lopsided;
    return true;
}

/* What a gap is measured against: the objective, and room for the rounding of the scores. */
static double gap_unit(const Interior *ip)
{
    double size = ip->scale;
    for (size_t j = 0; j < ip->p; j++)
        size += fabs(ip->w[j]) * ip->forces[j];
    return fabs(ip->now.objective) + 2 * DBL_EPSILON * size / INTERIOR_PROVED;
}

static double full_gap(const Interior *ip)
{
    return ip->now.gap + walls_debt(&ip->walls, ip->w, ip->forces);
}

/* Ends with a direction that aims at 0 in `step` and in the pairs. */
static bool iterate(Context *cx, Interior *ip)
{
    Outcome *outcome = ip->outcome;
    const Problem *problem = ip->problem;
    double tolerance = problem->tolerance > 0 ? problem->tolerance : INTERIOR_TOLERANCE;
    size_t most = problem->iterations ? problem->iterations : ITERATIONS, near = 0;
    for (double primal = 0, dual = 0;; outcome->iterations++) {
        Tally tally;
        if (!advance(cx, ip, primal, dual) || !factor_system(cx, ip) ||
            !find_direction(cx, ip, (Aim){0}, &tally))
            return false;
        double lowest = fmax(ip->task->floor - ip->scale, ip->task->level - RUNAWAY * ip->scale);
        outcome->fell =
            ip->now.objective < lowest && outcome->iterations > 0 && outcome->bound == -INFINITY;
        if (outcome->fell)
            return true;
        double gap = full_gap(ip) / gap_unit(ip);
        bool stationary = false;
        if (gap <= fmax(tolerance, INTERIOR_PROVED) && !is_stationary(cx, ip, &stationary))
            return false;
        if (stationary && !columns_are_blurred(&ip->columns))
            outcome->bound = fmax(outcome->bound, ip->now.objective - full_gap(ip));
        near += !ip->lopsided && gap <= fmin(tolerance * 100, INTERIOR_PROVED);
        if ((stationary && gap <= tolerance) || near > PATIENCE || outcome->iterations == most ||
            !isfinite(tally.both))
            return true;

        primal = 1 / fmax(1, tally.slack_fall), dual = 1 / fmax(1, tally.share_fall);
        double kept = fmax(0, gap_after(ip, &tally, primal, dual) / ip->now.gap);
        double goal = fmax(kept * kept * kept * ip->now.gap,
                           ip->lopsided ? 0 : tolerance / 100 * gap_unit(ip));
        Aim aim = {fmin(goal, ip->now.gap) / ip->pair_count, fmin(primal, dual)};
        if (!find_direction(cx, ip, aim, &tally))
            return false;
        double reach = 1 - fmin(0.05, fmax(kept * kept, 1e-4));
        primal = fmin(1, reach / tally.slack_fall), dual = fmin(1, reach / tally.share_fall);
        if (!report_progress(cx, (Progress){"erm", outcome->iterations, 0, ip->now.objective}))
            return false;
    }
}

/* Makes true zeros and true bounds of the parameters that are tight. */
static void snap(const Interior *ip, double *w)
{
    double negligible = 100 * fmax(full_gap(ip), DBL_EPSILON * ip->scale);
    for (size_t j = 0; j < ip->kinks.examples; j++) {
        const Pair *pairs = &ip->penalty.pairs[2 * j];
        double force = ip->forces[j] + ip->problem->l1;
        bool tight = pair_is_tight(&pairs[0]) && pair_is_tight(&pairs[1]);
        bool tiny = fabs(w[j]) * ip->problem->l1 < negligible &&
                    fabs(w[j]) * force < STATIONARY * ip->scale;
        if (ip->kinks.lines.items[4 * j] != 0 && (tight || tiny))
            w[j] = 0;
    }
    walls_snap(&ip->walls, w);
}

/* Takes `candidate` for the answer unless it is worse by more than `slack`. */
static bool offer(Context *cx, const Interior *ip, double *candidate, double slack, double *w)
{
    const Problem *problem = ip->problem;
    Tensor all = doubles(candidate, ip->p);
    double mean;
    if (!space_project(cx, &problem->space, &all))
        return false;
    if (!formula_mean(cx, problem->loss, &all, &problem->batch, &mean, NULL))
        return recover(cx);
    double objective = mean * (batch_weight(&problem->batch) / ip->task->weight) +
                       problem_penalty(problem, candidate) + linear_term(ip, candidate);
    if (objective <= ip->outcome->objective + slack) {
        dense_copy(w, candidate, ip->p);
        ip->outcome->objective = objective;
    }
    return true;
}

/* Offers in turn: the last iterate, that with its tight parameters snapped, the end of the last
 * direction, and that with the tight pieces levelled on scores that are computed afresh. */
static bool polish(Context *cx, Interior *ip, double *w)
{
    double *candidate = ip->spare, slack = fmin(full_gap(ip), INTERIOR_TOLERANCE * gap_unit(ip));
    memcpy(candidate, ip->w, ip->p * sizeof *w);
    if (!offer(cx, ip, candidate, 0, w))
        return false;
    snap(ip, candidate);
    if (!offer(cx, ip, candidate, slack, w))
        return false;
    memcpy(candidate, ip->w, ip->p * sizeof *w);
    for (int round = 0;; round++) {
        for (size_t j = 0; j < ip->p; j++)
            candidate[j] += ip->step[j];
        snap(ip, candidate);
        if (!offer(cx, ip, candidate, round ? 4 * DBL_EPSILON * gap_unit(ip) : slack, w))
            return false;
        if (round == 2)
            return true;
        if (!design_scores(cx, ip->problem->loss, &ip->problem->batch, candidate,
                           ip->sample.scores))
            return false;
        heights_pull_level(&ip->sample);
        if (!columns_transposed(cx, &ip->columns, ip->sample.pulls, ip->step))
            return false;
        normal_solve(&ip->factor, ip->step);
        columns_expand(&ip->columns, ip->step);
    }
}

/* A parameter that only the linear term sees has no best value. It is sent far downhill, which
 * shows the caller the examples that would stop it. */
static bool falls_freely(Interior *ip)
{
    for (size_t j = 0; ip->task->slope && j < ip->p; j++)
        if (ip->columns.norms[j] == 0 && ip->task->slope[j] != 0) {
            ip->w[j] -= RUNAWAY * ip->scale / ip->task->slope[j];
            ip->outcome->fell = true;
        }
    return ip->outcome->fell;
}

bool interior_minimize(Context *cx, const Piecewise *task, double *w, Outcome *outcome)
{
    Arena arena = {0};
    Interior ip = {.task = task, .problem = task->problem, .outcome = outcome};
    *outcome = (Outcome){.objective = INFINITY, .bound = -INFINITY};
    bool ok = open_all(cx, &arena, &ip) && start(cx, &arena, &ip) &&
              (falls_freely(&ip) || iterate(cx, &ip));
    if (ok) {
        dense_copy(w, ip.w, ip.p);
        double most = gap_scale(ip.now.objective, ip.scale) * EXACT_GAP / INTERIOR_PROVED;
        outcome->cancels = gap_unit(&ip) > most;
        outcome->unit =
            columns_are_blurred(&ip.columns) ? fabs(ip.now.objective) : fmin(gap_unit(&ip), most);
    }
    ok = ok && (outcome->fell || polish(cx, &ip, w));
    arena_free(&arena);
    return ok;
}
