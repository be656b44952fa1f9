/* runtime/solve/interior.c: a primal-dual interior-point method (Mehrotra's predictor and
 * corrector) for convex piecewise linear losses of linear scores.
 *
 * Examples (heights.h) and parameter sets (walls.h) reduce Newton's equations to one system in the
 * p parameters, so a step costs one Gram matrix. An l1 penalty is a second sample, with one example
 * for each parameter. The multipliers bound the optimum from below, which is what `exact` rests on.
 * A last full step lands on the vertex. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "runtime/solve/columns.h"
#include "runtime/solve/walls.h"

#define TOLERANCE 1e-10 /* of the duality gap, relative to the objective */
#define PROVED 1e-8     /* the same, for `exact` */
#define STATIONARY 1e-7 /* of the multipliers' equations, relative to the terms in them */
#define RUNAWAY 1e12    /* times the problem's scale: an objective that has no minimum */

enum { ITERATIONS = 300, PATIENCE = 8 };

typedef struct {
    const Problem *problem;
    size_t p;
    Columns columns;
    Heights sample, penalty; /* the penalty's scores and moves are w and its step */
    Pieces kinks;            /* of the penalty; no examples without l1 */
    Walls walls;
    double *w, *step, *pulls, *spare;
    double *ridges; /* the curvature of the l2 penalty */
    double *matrix;
    Factor factor;
    double pair_count; /* with their emphasis */
    double scale;      /* of the objective's changes */
    double pull_size;  /* the norm of pulls that nothing opposes */
    Tally now;
    bool in_step; /* primal and dual steps must have the same length */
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

static bool open_all(Context *cx, Arena *arena, const Pieces *pieces, Interior *ip)
{
    const Problem *problem = ip->problem;
    size_t p = ip->p = problem->space.count;
    double **vectors[] = {&ip->w, &ip->step, &ip->pulls, &ip->spare, &ip->ridges};
    for (size_t v = 0; v < COUNT_OF(vectors); v++)
        *vectors[v] = ARENA_NEW(cx, arena, double, p);
    if (arena->failed || !columns_find(cx, arena, problem->loss, &problem->batch, &ip->columns))
        return false;
    ip->matrix = ARENA_NEW(cx, arena, double, (p * p));
    ip->factor =
        (Factor){p, ARENA_NEW(cx, arena, double, (p * p)), ARENA_NEW(cx, arena, double, p)};
    ip->in_step = problem->l2 > 0 || space_has(&problem->space, BLOCK_BALL);
    return heights_open(cx, arena, pieces, &ip->sample) && open_penalty(cx, arena, ip) &&
           walls_find(cx, arena, &problem->space, &ip->walls);
}

/* Starts from the member nearest to 0, whatever the caller's start: the path is found from the
 * middle of the slacks, not from near the answer. */
static bool start(Context *cx, Interior *ip)
{
    const Problem *problem = ip->problem;
    const Batch *batch = &problem->batch;
    Tensor w = doubles(ip->w, ip->p);
    if (!space_project(cx, &problem->space, &w) ||
        !design_scores(cx, problem->loss, batch, ip->w, ip->sample.scores))
        return false;
    double weight = batch_weight(batch), steepest = pieces_steepest(ip->sample.pieces);
    for (size_t i = 0; i < batch->count; i++) {
        double mass = example_weight(batch, i) / weight;
        ip->sample.masses[i] = mass;
        ip->pull_size += mass * mass;
    }
    ip->pull_size = sqrt(ip->pull_size) * steepest;
    ip->scale = heights_spread(&ip->sample);
    ip->scale = ip->scale > 0 ? ip->scale : 1;

    /* A parameter's own pairs must stand up to all examples together. */
    double pairs = (double)pieces_count(ip->sample.pieces);
    double own = (double)(pieces_count(&ip->kinks) + ip->walls.count);
    ip->penalty.emphasis = ip->walls.emphasis = fmax(1, pairs / (4 * own + 1));
    ip->pair_count = pairs + own * ip->walls.emphasis;
    for (size_t j = 0; j < ip->p; j++) {
        double force = ip->columns.norms[j] * ip->pull_size;
        ip->spare[j] = force > 0 ? ip->scale / force : 1;
    }
    heights_start(&ip->sample, ip->scale / pairs);
    heights_start(&ip->penalty, ip->scale / pairs);
    walls_start(&ip->walls, ip->w, ip->spare, ip->scale / pairs);
    return true;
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
    normal_factor(ip->matrix, &ip->factor);
    return true;
}

static void pull_of_penalties(Interior *ip)
{
    for (size_t j = 0; j < ip->p; j++)
        ip->pulls[j] = (ip->kinks.examples ? ip->penalty.pulls[j] : 0) - ip->ridges[j] * ip->w[j];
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

/* Whether the multipliers cancel, as they must for the gap to bound the optimum. */
static bool is_stationary(Context *cx, Interior *ip, bool *stationary)
{
    heights_slopes(&ip->sample);
    heights_slopes(&ip->penalty);
    pull_of_penalties(ip);
    walls_slopes(&ip->walls, ip->w, ip->pulls);
    if (!sum_pulls(cx, ip, ip->spare))
        return false;
    *stationary = true;
    for (size_t j = 0; j < ip->p; j++) {
        double size = ip->columns.norms[j] * ip->pull_size + fabs(ip->pulls[j]);
        bool idle = ip->columns.norms[j] == 0; /* no example minds it */
        double unseen = ip->problem->l1 + ip->scale / fmax(1, fabs(ip->w[j]));
        *stationary &= fabs(ip->spare[j]) <= STATIONARY * (size + (idle ? unseen : 0));
    }
    return true;
}

/* What a gap is measured against: the objective, unless that is lost in the rounding of its terms
 */
static double gap_unit(const Interior *ip)
{
    return fabs(ip->now.objective) + 1e-5 * ip->scale;
}

static double full_gap(const Interior *ip)
{
    return ip->now.gap + walls_debt(&ip->walls, ip->w);
}

/* Ends with a direction that aims at 0 in `step` and in the pairs. `bound` is the greatest lower
 * bound on the optimum that was shown. */
static bool iterate(Context *cx, Interior *ip, Fit *fit, double *bound)
{
    const Problem *problem = ip->problem;
    double tolerance = problem->tolerance > 0 ? problem->tolerance : TOLERANCE;
    size_t most = problem->iterations ? problem->iterations : ITERATIONS, near = 0;
    for (double primal = 0, dual = 0;; fit->iterations++) {
        Tally tally;
        if (!advance(cx, ip, primal, dual) || !factor_system(cx, ip) ||
            !find_direction(cx, ip, (Aim){0}, &tally))
            return false;
        if (ip->now.objective < -RUNAWAY * ip->scale && *bound == -INFINITY && fit->iterations > 0)
            return fail(cx, "the objective has no minimum: it falls without bound");
        double gap = full_gap(ip) / gap_unit(ip);
        bool stationary = false;
        if (gap <= fmax(tolerance, PROVED) && !is_stationary(cx, ip, &stationary))
            return false;
        if (stationary)
            *bound = fmax(*bound, ip->now.objective - full_gap(ip));
        near += gap <= fmin(tolerance * 100, PROVED);
        if ((stationary && gap <= tolerance) || near > PATIENCE || fit->iterations == most ||
            !isfinite(tally.both))
            return true;

        primal = 1 / fmax(1, tally.slack_fall), dual = 1 / fmax(1, tally.share_fall);
        double kept = fmax(0, gap_after(ip, &tally, primal, dual) / ip->now.gap);
        Aim aim = {fmin(1, kept * kept * kept) * ip->now.gap / ip->pair_count, 1};
        if (!find_direction(cx, ip, aim, &tally))
            return false;
        double reach = 1 - fmin(0.05, fmax(kept * kept, 1e-4));
        primal = fmin(1, reach / tally.slack_fall), dual = fmin(1, reach / tally.share_fall);
        if (!report_progress(cx, (Progress){"erm", fit->iterations, 0, ip->now.objective}))
            return false;
    }
}

/* Makes true zeros and true bounds of the parameters that are tight. */
static void snap(const Interior *ip, double *w)
{
    for (size_t j = 0; j < ip->kinks.examples; j++)
        if (ip->kinks.lines.items[4 * j] != 0 && pair_is_tight(&ip->penalty.pairs[2 * j]) &&
            pair_is_tight(&ip->penalty.pairs[2 * j + 1]))
            w[j] = 0;
    walls_snap(&ip->walls, w);
}

/* Takes `candidate` for the answer unless it is worse by more than `slack`. */
static bool offer(Context *cx, const Interior *ip, double *candidate, double slack, double *w,
                  Fit *fit)
{
    Tensor all = doubles(candidate, ip->p);
    double objective;
    if (!space_project(cx, &ip->problem->space, &all))
        return false;
    if (!problem_objective(cx, ip->problem, candidate, &objective))
        return recover(cx);
    if (objective <= fit->objective + slack) {
        memcpy(w, candidate, ip->p * sizeof *w);
        fit->objective = objective;
    }
    return true;
}

/* Offers in turn: the last iterate, that with its tight parameters snapped, the end of the last
 * direction, and that with the tight pieces levelled on scores that are computed afresh. */
static bool polish(Context *cx, Interior *ip, double *w, Fit *fit)
{
    double *candidate = ip->spare, slack = fmin(full_gap(ip), TOLERANCE * gap_unit(ip));
    memcpy(candidate, ip->w, ip->p * sizeof *w);
    if (!offer(cx, ip, candidate, 0, w, fit))
        return false;
    snap(ip, candidate);
    if (!offer(cx, ip, candidate, slack, w, fit))
        return false;
    memcpy(candidate, ip->w, ip->p * sizeof *w);
    for (int round = 0;; round++) {
        for (size_t j = 0; j < ip->p; j++)
            candidate[j] += ip->step[j];
        snap(ip, candidate);
        if (!offer(cx, ip, candidate, round ? 4 * DBL_EPSILON * gap_unit(ip) : slack, w, fit))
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

static bool solve(Context *cx, Interior *ip, bool floored, double *w, Fit *fit)
{
    double bound = -INFINITY;
    fit->objective = INFINITY;
    if (!start(cx, ip) || !iterate(cx, ip, fit, &bound) || !polish(cx, ip, w, fit))
        return false;
    if (fit->objective == INFINITY) { /* so that the example at fault is named */
        memcpy(w, ip->w, ip->p * sizeof *w);
        return true;
    }
    double gap = (fit->objective - (floored ? fmax(bound, 0) : bound)) / gap_unit(ip);
    fit->exact = gap <= PROVED;
    fit->converged = gap <= fmax(100 * PROVED, 2 * ip->problem->tolerance);
    return true;
}

static bool run(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit)
{
    Arena arena = {0};
    Pieces pieces;
    Interior ip = {.problem = problem};
    bool convex, ok = pieces_find(cx, problem, structure->score_count, &pieces, &convex);
    if (ok && convex)
        ok = open_all(cx, &arena, &pieces, &ip) &&
             solve(cx, &ip, loss_is_nonnegative(problem, structure), w, fit);
    else
        fit->solver = NULL;
    pieces_free(&pieces);
    arena_free(&arena);
    return ok;
}

static const char *obstacle(const Problem *problem, const Structure *structure)
{
    const char *found = pieces_obstacle(structure);
    if (found)
        return found;
    if (!space_is_continuous(&problem->space) || space_has(&problem->space, BLOCK_DEFINITE))
        return "it keeps only intervals, balls and simplices";
    return problem->space.count > MOST_DENSE_PARAMETERS ? "there are too many parameters" : NULL;
}

const Solver interior_point_solver = {
    "interior-point",
    "it checks that each example's loss is convex, solves the linear or quadratic program with one "
    "Gram matrix a step, and ends on a vertex",
    obstacle, run, pieces_inspect};
