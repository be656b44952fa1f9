/* runtime/solve/smooth/barrier.c: keeps the quadratic model's step inside balls and definite
 * matrices.
 *
 * It follows the central path of -log(r^2 - |x|^2) and -log det X (Boyd and Vandenberghe, Convex
 * Optimization, 11.3), with the active-set method for each Newton step. No example is read. */
#include <math.h>

#include "runtime/solve/smooth/quadratic.h"

enum { MOST_STAGES = 60, MOST_CENTRINGS = 40, MOST_HALVINGS = 40 };
#define INWARD 0.05
#define LAST_WEIGHT 1e-12 /* of the barrier, against the force that it holds back */
#define ON_SPHERE 1e-8

typedef struct {
    Quadratic *q;
    const double *gradient;
    double *matrix; /* the model's, with the barrier's */
    double *x, *move, *slopes, *factor, *inverse;
    double weight;
    const Context *cx;
} Path;

static bool is_curved(const Block *block)
{
    return block->kind == BLOCK_DEFINITE ||
           (block->kind == BLOCK_BALL && block->high > 0 && isfinite(block->high));
}

/* Visits the members of curved sets: start with {0}. */
typedef struct {
    const Block *block;
    size_t start, length;
} Run;

static bool next_run(const Path *path, Run *run)
{
    const Space *space = &path->q->objective->problem->space;
    run->start += run->length;
    for (run->block = run->block ? run->block : space->blocks;
         run->block < space->blocks + space->block_count; run->block++) {
        size_t end = run->block->start + run->block->count;
        run->length = block_run(run->block);
        if (is_curved(run->block) && run->start < end)
            return true;
        run->start = end;
    }
    return false;
}

static double slack_of(Run run, const double *x)
{
    return run.block->high * run.block->high - dense_dot(x + run.start, x + run.start, run.length);
}

/* Infinite outside. It leaves a matrix's factor in the path. */
static double run_barrier(Path *path, Run run)
{
    size_t width = run.block->width;
    if (run.block->kind == BLOCK_BALL)
        return slack_of(run, path->x) > 0 ? -log(slack_of(run, path->x)) : INFINITY;
    dense_copy(path->factor, path->x + run.start, run.length);
    if (!dense_factor(path->cx, path->factor, width, 1e-14))
        return INFINITY;
    double barrier = 0;
    for (size_t i = 0; i < width; i++)
        barrier -= 2 * log(path->factor[i * width + i]);
    return barrier;
}

/* At step + length * move, where it leaves x. */
static double barrier_at(Path *path, const double *step, double length)
{
    double barrier = 0;
    for (size_t j = 0; j < path->q->count; j++)
        path->x[j] = path->q->w[j] + (step[j] + length * path->move[j]);
    for (Run run = {0}; next_run(path, &run);)
        barrier += run_barrier(path, run);
    return barrier;
}

static bool add_derivatives(Context *cx, Path *path, Run run)
{
    size_t n = path->q->count, width = run.block->width;
    double *slopes = path->q->slopes + run.start, *corner = path->matrix + run.start * (n + 1);
    const double *x = path->x + run.start, *inverse = path->inverse;
    if (run.block->kind == BLOCK_BALL) {
        double slack = slack_of(run, path->x), force = 2 * path->weight / slack;
        dense_add(slopes, force, x, width);
        for (size_t i = 0; i < width; i++) {
            dense_add(corner + i * n, 2 * force * x[i] / slack, x, width);
            corner[i * n + i] += force;
        }
        return true;
    }
    run_barrier(path, run);
    if (!dense_invert(cx, path->factor, width, path->inverse))
        return false;
    dense_add(slopes, -path->weight, inverse, run.length);
    for (size_t i = 0; i < run.length; i++)
        for (size_t k = 0; k < width; k++)
            dense_add(corner + i * n + k * width, path->weight * inverse[i / width * width + k],
                      inverse + i % width * width, width);
    return true;
}

static void find_model_slopes(Path *path, const double *step)
{
    size_t n = path->q->count;
    for (size_t j = 0; j < n; j++)
        path->slopes[j] = path->gradient[j] + dense_dot(path->q->matrix + j * n, step, n);
}

/* One damped Newton step towards the path. */
static bool approach_path(Context *cx, Path *path, double *step, bool *arrived)
{
    Quadratic *q = path->q;
    size_t n = q->count;
    double barrier = barrier_at(path, step, 0);
    find_model_slopes(path, step);
    dense_copy(q->slopes, path->slopes, n);
    dense_copy(path->matrix, q->matrix, n * n);
    for (Run run = {0}; next_run(path, &run);)
        if (!add_derivatives(cx, path, run))
            return false;
    dense_copy(path->move, step, n);
    if (!active_set_solve(cx, q, path->matrix, path->move))
        return false;
    dense_add(path->move, -1, step, n);
    double decrement = dense_form(path->matrix, path->move, n) / path->weight;
    double slope = objective_slope(q->objective, path->x, path->slopes, path->move);
    double curvature = dense_form(q->matrix, path->move, n), t = 1;
    *arrived = true;
    for (int halving = 0; halving < MOST_HALVINGS; halving++, t /= 2) {
        double rise = barrier_at(path, step, t) - barrier;
        if (isfinite(rise) &&
            (decrement < 0.1 || t * (slope + t * curvature / 2) + path->weight * rise < 0)) {
            dense_add(step, t, path->move, n);
            *arrived = decrement < 0.1;
            break;
        }
    }
    return true;
}

static void start_inside(const Path *path, double *step)
{
    const double *w = path->q->w;
    dense_clear(step, path->q->count);
    for (Run run = {0}; next_run(path, &run);) {
        size_t width = run.block->width;
        bool ball = run.block->kind == BLOCK_BALL;
        for (size_t i = 0; i < run.length; i++)
            if (ball || i % (width + 1) != 0) /* towards the centre, or the diagonal */
                step[run.start + i] = -INWARD * w[run.start + i];
    }
}

/* The size of the model's pull against the curved sets. */
static double force_of(const Path *path)
{
    double force = 0;
    for (Run run = {0}; next_run(path, &run);) {
        const double *x = path->x + run.start, *slopes = path->slopes + run.start;
        force += sqrt(dense_dot(x, x, run.length) * dense_dot(slopes, slopes, run.length));
    }
    return force;
}

/* The path stops just short of a sphere, which is part of its ball. */
static void finish(Path *path, double *step)
{
    barrier_at(path, step, 0);
    for (Run run = {0}; next_run(path, &run);) {
        double squared_radius = run.block->high * run.block->high;
        if (run.block->kind == BLOCK_BALL && slack_of(run, path->x) < ON_SPHERE * squared_radius)
            dense_add(step + run.start, slack_of(run, path->x) / (2 * squared_radius),
                      path->x + run.start, run.length);
        path->q->at_open_end |= run.block->kind == BLOCK_DEFINITE;
    }
}

bool barrier_solve(Context *cx, Quadratic *q, const double *gradient, double *step)
{
    size_t n = q->count;
    double *room = q->barrier_room;
    Path path = {q,        gradient,     room + 5 * n, room,
                 room + n, room + 2 * n, room + 3 * n, room + 4 * n,
                 0,        .cx = cx};
    dense_clear(path.move, n);
    if (isfinite(barrier_at(&path, step, 0)))
        return true;
    start_inside(&path, step);
    barrier_at(&path, step, 0);
    find_model_slopes(&path, step);
    path.weight = force_of(&path) +
                  fabs(dense_dot(gradient, gradient, n) / dense_form(q->matrix, gradient, n) *
                       dense_dot(gradient, gradient, n));
    for (int stage = 0; stage < MOST_STAGES && path.weight > LAST_WEIGHT * force_of(&path);
         stage++) {
        path.weight /= 10;
        bool arrived = false;
        for (int i = 0; i < MOST_CENTRINGS && !arrived; i++)
            if (!approach_path(cx, &path, step, &arrived))
                return false;
    }
    finish(&path, step);
    return true;
}
