/* runtime/solve/smooth/quadratic.c: an active-set method for the quadratic model.
 *
 * Sweeps of coordinate descent find which variables rest on a bound or at l1's kink; Cholesky's
 * method then solves for the others exactly, however they are scaled or correlated. */
#include "runtime/solve/smooth/quadratic.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 60, MOST_SWEEPS = 40 };
#define OPEN_END_SHARE 0.99 /* of the way to 0 that a positive parameter may go in one step */

/* Linear constraints are kept by moving variables in pairs: an entry of a simplex against its
 * largest, and one of a symmetric matrix with its mirror image. */
typedef struct Mover {
    size_t partner; /* itself, if it moves alone */
    double sign;    /* of the partner's move; 0 if it moves alone */
    bool follows;   /* it moves only as a partner */
} Mover;

static void pair_mirror_images(Quadratic *q, size_t start, size_t width)
{
    for (size_t i = 0; i < width; i++)
        for (size_t j = 0; j < i; j++) {
            size_t lower = start + i * width + j, upper = start + j * width + i;
            q->movers[lower] = (Mover){upper, 1, false};
            q->movers[upper].follows = true;
            q->l1[lower] *= 2;
        }
}

static void pair_with_largest(Quadratic *q, const double *step)
{
    const Space *space = &q->objective->problem->space;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++) {
        size_t end = block->kind == BLOCK_SIMPLEX ? block->start + block->count : 0;
        for (size_t start = block->start; start < end; start += block->width) {
            size_t top = start;
            for (size_t j = start; j < start + block->width; j++)
                top = q->w[j] + step[j] > q->w[top] + step[top] ? j : top;
            for (size_t j = start; j < start + block->width; j++)
                q->movers[j] = (Mover){top, -1, j == top};
        }
    }
}

bool quadratic_init(Context *cx, Objective *objective, double least_ridge, Quadratic *q)
{
    const Space *space = &objective->problem->space;
    size_t n = objective->count;
    *q = (Quadratic){objective, n, least_ridge, least_ridge, .at_open_end = false};
    q->matrix = objective_numbers(cx, objective, n * n);
    q->factor = objective->unconstrained ? q->matrix : objective_numbers(cx, objective, n * n);
    if (objective->unconstrained)
        return !objective->arena.failed;
    double **vectors[] = {&q->low, &q->high, &q->l1, &q->slopes};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = objective_numbers(cx, objective, n);
    q->room = objective_numbers(cx, objective, 2 * n);
    q->movers = ARENA_NEW(cx, &objective->arena, Mover, n);
    q->face = ARENA_NEW(cx, &objective->arena, size_t, n);
    if (space_has(space, BLOCK_BALL) || space_has(space, BLOCK_DEFINITE))
        q->barrier_room = objective_numbers(cx, objective, n * (n + 6));
    if (objective->arena.failed)
        return false;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++) {
        size_t end = block->start + block->count;
        for (size_t j = block->start; j < end; j++) {
            q->movers[j] = (Mover){j, 0, block->kind == BLOCK_BALL && block->high == 0};
            q->l1[j] =
                block->penalized && block->kind != BLOCK_SIMPLEX ? objective->problem->l1 : 0;
        }
        for (size_t j = block->start; block->kind == BLOCK_DEFINITE && j < end;
             j += block_run(block))
            pair_mirror_images(q, j, block->width);
    }
    return true;
}

static double paired_entry(const Quadratic *q, const double *matrix, size_t i, size_t j)
{
    Mover a = q->movers[i], b = q->movers[j];
    const double *own = matrix + i * q->count, *other = matrix + a.partner * q->count;
    if (a.sign == 0 && b.sign == 0)
        return own[j];
    return own[j] + b.sign * own[b.partner] + a.sign * (other[j] + b.sign * other[b.partner]);
}

static double paired_slope(const Quadratic *q, size_t j)
{
    return q->slopes[j] + q->movers[j].sign * q->slopes[q->movers[j].partner];
}

static bool rests(const Quadratic *q, const double *step, size_t j)
{
    return step[j] <= q->low[j] || step[j] >= q->high[j] || (q->l1[j] > 0 && step[j] == -q->w[j]);
}

static void set_entry(Quadratic *q, const double *matrix, double *step, size_t j, double value)
{
    if (value != step[j])
        dense_add(q->slopes, value - step[j], matrix + j * q->count, q->count);
    step[j] = value;
}

/* Minimises along each variable in turn. Tells whether one came to rest, or left it. */
static bool sweep(Quadratic *q, const double *matrix, double *step)
{
    bool changed = false;
    pair_with_largest(q, step);
    for (size_t j = 0; j < q->count; j++) {
        Mover mover = q->movers[j];
        double curvature = paired_entry(q, matrix, j, j), slope = paired_slope(q, j);
        if (mover.follows || !(curvature > 0))
            continue;
        double pull = curvature * (q->w[j] + step[j]) - slope, high = q->high[j];
        double best = q->l1[j] > 0 && fabs(pull) <= q->l1[j]
                          ? -q->w[j]
                          : step[j] - (slope + copysign(q->l1[j], pull)) / curvature;
        if (mover.sign < 0)
            high = step[j] + step[mover.partner] - q->low[mover.partner];
        best = fmax(q->low[j], fmin(high, best));
        bool rested = rests(q, step, j);
        double move = best - step[j];
        set_entry(q, matrix, step, mover.partner, step[mover.partner] + mover.sign * move);
        set_entry(q, matrix, step, j, best);
        changed |= rested != rests(q, step, j) || (rested && move != 0);
    }
    return changed;
}

/* Factors the model in the variables that do not rest. False if rounding prevents it. */
static bool factor_face(const Context *cx, Quadratic *q, const double *matrix, const double *step)
{
    size_t size = 0;
    pair_with_largest(q, step);
    for (size_t j = 0; j < q->count; j++)
        if (!q->movers[j].follows && !rests(q, step, j))
            q->face[size++] = j;
    for (size_t a = 0; a < size; a++)
        for (size_t b = 0; b <= a; b++)
            q->factor[a * size + b] = paired_entry(q, matrix, q->face[a], q->face[b]);
    q->face_size = size;
    return dense_factor(cx, q->factor, size, 0);
}

/* Takes out the variables that have come to rest. False if there is none. */
static bool shrink_face(Quadratic *q, const double *step)
{
    size_t before = q->face_size;
    for (size_t a = before; a-- > 0;)
        if (rests(q, step, q->face[a])) {
            dense_drop(q->factor, q->face_size--, a, q->room);
            memmove(q->face + a, q->face + a + 1, (q->face_size - a) * sizeof *q->face);
        }
    return q->face_size < before;
}

/* Newton's move on the face, into q->room. */
static void find_face_move(Quadratic *q, const double *step)
{
    double *move = q->room, *reduced = q->room + q->count;
    for (size_t a = 0; a < q->face_size; a++) {
        size_t j = q->face[a];
        reduced[a] = -paired_slope(q, j) - copysign(q->l1[j], q->w[j] + step[j]);
    }
    dense_solve(q->factor, q->face_size, reduced);
    dense_clear(move, q->count);
    for (size_t a = 0; a < q->face_size; a++) {
        Mover mover = q->movers[q->face[a]];
        move[q->face[a]] += reduced[a];
        move[mover.partner] += mover.sign * reduced[a];
    }
}

/* Takes that move until a variable comes to rest, and tells whether one did. */
static bool take_face_move(Quadratic *q, const double *matrix, double *step)
{
    const double *move = q->room;
    double share = 1, resting_place = 0;
    size_t stopped = q->count;
    for (size_t j = 0; j < q->count; j++) {
        double end = move[j] > 0 ? q->high[j] : q->low[j];
        if (q->l1[j] > 0 && (q->w[j] + step[j]) * move[j] < 0)
            end = move[j] > 0 ? fmin(end, -q->w[j]) : fmax(end, -q->w[j]);
        if (move[j] != 0 && (end - step[j]) / move[j] < share)
            share = (end - step[j]) / move[j], resting_place = end, stopped = j;
    }
    for (size_t j = 0; j < q->count; j++)
        set_entry(q, matrix, step, j, j == stopped ? resting_place : step[j] + share * move[j]);
    return stopped < q->count;
}

bool active_set_solve(Context *cx, Quadratic *q, const double *matrix, double *step)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        int sweeps = 0;
        while (sweeps < MOST_SWEEPS && sweep(q, matrix, step))
            sweeps++;
        if (round > 0 && sweeps == 0)
            break;
        bool moving = factor_face(cx, q, matrix, step);
        for (size_t stops = 0; moving && stops <= q->count; stops++) {
            if (!keep_going(cx))
                return false;
            find_face_move(q, step);
            moving = take_face_move(q, matrix, step) &&
                     (shrink_face(q, step) || factor_face(cx, q, matrix, step));
        }
    }
    return true;
}

/* Takes the direction `normal` out of the matrix, and gives it a curvature of its own. No step can
 * go that way, so the model stays as it was, but what it had there no longer keeps it from being
 * convex. */
static void replace_curvature(Quadratic *q, const double *normal)
{
    size_t n = q->count;
    double *image = q->room + n, length = dense_dot(normal, normal, n), usual = 0;
    for (size_t j = 0; j < n; j++) {
        image[j] = dense_dot(q->matrix + j * n, normal, n) / length;
        for (size_t i = 0; normal[j] != 0 && i < n; i++)
            usual += fabs(normal[i] * q->matrix[j * n + i]) / length;
    }
    double own = (dense_dot(normal, image, n) + usual) / length;
    for (size_t j = 0; j < n; j++) {
        dense_add(q->matrix + j * n, own * normal[j] - image[j], normal, n);
        dense_add(q->matrix + j * n, -normal[j], image, n);
    }
}

static void replace_forbidden_curvature(Quadratic *q)
{
    const Space *space = &q->objective->problem->space;
    double *normal = q->room;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        for (size_t j = block->start; j < block->start + block->count; j++) {
            bool sums = block->kind == BLOCK_SIMPLEX && (j - block->start) % block->width == 0;
            if (!sums && q->movers[j].sign <= 0)
                continue;
            dense_clear(normal, q->count);
            for (size_t i = 0; i < (sums ? block->width : 1); i++)
                normal[j + i] = 1;
            if (!sums)
                normal[q->movers[j].partner] = -1;
            replace_curvature(q, normal);
        }
}

/* Raises the ridge until the model is convex, and leaves its factor. */
static bool make_convex(Context *cx, Quadratic *q, const double *hessian, const double *damping)
{
    size_t n = q->count;
    for (q->ridge = fmax(q->least_ridge, q->ridge / 1000); isfinite(q->ridge);
         q->ridge *= q->ridge < 0.01 ? 10 : 3) {
        dense_copy(q->matrix, hessian, n * n);
        if (!q->objective->unconstrained && !q->objective->structure->convex)
            replace_forbidden_curvature(q);
        for (size_t j = 0; j < n; j++)
            q->matrix[j * n + j] +=
                damping[j] + q->ridge * (fabs(q->matrix[j * n + j]) + damping[j]);
        if (q->factor != q->matrix)
            dense_copy(q->factor, q->matrix, n * n);
        if (dense_factor(cx, q->factor, n, q->ridge / (4 + 4 * q->ridge)))
            return true;
        if (!keep_going(cx))
            return false;
    }
    q->ridge = INFINITY;
    return true;
}

static bool constrained_step(Context *cx, Quadratic *q, const double *gradient, double *step)
{
    const Objective *objective = q->objective;
    const Space *space = &objective->problem->space;
    const Block *block, *end = space->blocks + space->block_count;
    for (block = space->blocks; block < end; block++)
        for (size_t j = block->start; j < block->start + block->count; j++) {
            q->low[j] = (objective->low[j] - q->w[j]) *
                        (block->kind == BLOCK_POSITIVE ? OPEN_END_SHARE : 1);
            q->high[j] = objective->high[j] - q->w[j];
        }
    dense_copy(q->slopes, gradient, q->count);
    q->at_open_end = false;
    if (!active_set_solve(cx, q, q->matrix, step) ||
        (q->barrier_room && !barrier_solve(cx, q, gradient, step)))
        return false;
    for (block = space->blocks; block < end; block++)
        for (size_t j = block->start; j < block->start + block->count; j++)
            q->at_open_end |= block->kind == BLOCK_POSITIVE && step[j] <= q->low[j];
    return true;
}

bool quadratic_step(Context *cx, Quadratic *q, const double *hessian, const double *damping,
                    const double *w, const double *gradient, double *step)
{
    dense_clear(step, q->count);
    if (!make_convex(cx, q, hessian, damping))
        return false;
    if (isinf(q->ridge))
        return true;
    q->w = w;
    if (!q->objective->unconstrained)
        return constrained_step(cx, q, gradient, step);
    dense_add(step, -1, gradient, q->count);
    dense_solve(q->factor, q->count, step);
    return true;
}
