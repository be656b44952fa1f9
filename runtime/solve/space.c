/* runtime/solve/space.c: parameter sets: the nearest member, and a member to start from.
 *
 * A member is left as it is, and NaN passes through, so that a diverging caller finds out. */
#include <float.h>
#include <math.h>

#include "runtime/array/linalg.h"
#include "runtime/solve/batch.h"
#include "runtime/solve/dense.h"
#include "runtime/solve/space.h"

#define START_SPREAD 0.1

static double epsilon_of(const Tensor *w)
{
    return w->precision == SINGLE ? FLT_EPSILON : DBL_EPSILON;
}

static Tensor stretch(const Tensor *w, size_t start, size_t count)
{
    return (Tensor){(char *)w->data + start * precision_size(w->precision), w->precision,
                    VECTOR_OF(count)};
}

/* The end of an interval, rounded towards the other end if the precision cannot hold it. */
static double inward(const Tensor *w, double end, double other)
{
    if (w->precision == DOUBLE)
        return end;
    float near = (float)end;
    bool outside = end < other ? near < end : near > end;
    return outside && end != other ? nextafterf(near, (float)other) : near;
}

static void project_interval(const Block *block, const Tensor *w)
{
    if (block->low == -INFINITY && block->high == INFINITY)
        return;
    double low = inward(w, block->low, block->high), high = inward(w, block->high, block->low);
    for (size_t i = 0; i < block->count; i++) {
        double x = tensor_get(w, i);
        tensor_set(w, i, x < low ? low : x > high ? high : x);
    }
}

/* The set is open. The floor is negligible, yet its square has a finite inverse. */
static void project_positive(const Block *block, const Tensor *w)
{
    for (size_t i = 0; i < block->count; i++)
        if (tensor_get(w, i) <= 0)
            tensor_set(w, i, epsilon_of(w) * epsilon_of(w));
}

static void project_grid(const Block *block, const Tensor *w)
{
    for (size_t i = 0; i < block->count; i++) {
        double x = tensor_get(w, i);
        if (!isnan(x))
            tensor_set(
                w, i,
                grid_point(block->low, block->high, block->choices, block_nearest(block, &x)));
    }
}

/* Whether `a` is nearer to w than `b`. The difference of squares keeps its digits far away. */
static bool nearer(const double *a, const double *b, const Tensor *w)
{
    double gain = 0;
    for (size_t i = 0; i < w->shape.dims[0]; i++)
        if (a[i] != b[i])
            gain += (a[i] - b[i]) * ((tensor_get(w, i) - a[i]) + (tensor_get(w, i) - b[i]));
    return gain > 0;
}

static size_t nearest_row(const Block *block, const Tensor *w)
{
    size_t best = 0;
    for (size_t row = 1; row < block->choices; row++)
        if (nearer(block->values + row * block->width, block->values + best * block->width, w))
            best = row;
    return best;
}

size_t block_nearest(const Block *block, const double *run)
{
    if (block->kind == BLOCK_LISTED) {
        Tensor w = doubles(run, block->width);
        return nearest_row(block, &w);
    }
    double steps = (double)block->choices - 1;
    double at = round((*run - block->low) / (block->high - block->low) * steps);
    return at >= steps ? block->choices - 1 : at > 0 ? (size_t)at : 0;
}

static double largest_size(const Tensor *w)
{
    double largest = 0;
    for (size_t i = 0; i < w->shape.dims[0]; i++) {
        double size = fabs(tensor_get(w, i));
        largest = size > largest || isnan(size) ? size : largest;
    }
    return largest;
}

static void project_listed(const Block *block, const Tensor *w)
{
    if (isnan(largest_size(w)))
        return;
    const double *row = block->values + nearest_row(block, w) * block->width;
    for (size_t i = 0; i < block->width; i++)
        tensor_set(w, i, row[i]);
}

static double norm_of(const Tensor *w)
{
    int exponent = 0;
    frexp(largest_size(w), &exponent);
    double unit = ldexp(1, exponent - 1), sum = 0; /* a power of two, so it costs no digit */
    for (size_t i = 0; i < w->shape.dims[0]; i++)
        sum += (tensor_get(w, i) / unit) * (tensor_get(w, i) / unit);
    return unit * sqrt(sum);
}

static void project_ball(const Block *block, const Tensor *w)
{
    double norm, spare = 0; /* rounding may leave the result just outside */
    while ((norm = norm_of(w)) > block->high) {
        for (size_t i = 0; i < block->width; i++)
            tensor_set(w, i, tensor_get(w, i) / norm * block->high * (1 - spare));
        spare = 2 * spare + epsilon_of(w);
    }
}

/* Michelot's method: the level that is taken off rises until no more entries fall below it. */
static void project_simplex(const Block *block, const Tensor *w)
{
    double top = -INFINITY, bottom = INFINITY, sum = 0;
    for (size_t i = 0; i < block->width; i++) {
        top = fmax(top, tensor_get(w, i));
        bottom = fmin(bottom, tensor_get(w, i));
        sum += tensor_get(w, i);
    }
    if (isnan(sum) || (bottom >= 0 && fabs(sum - 1) <= 4 * epsilon_of(w)))
        return;
    double level = -1; /* measured from the top, so that large entries keep their differences */
    for (size_t kept = SIZE_MAX, above;; kept = above) {
        above = 0, sum = 0;
        for (size_t i = 0; i < block->width; i++)
            if (tensor_get(w, i) - top > level)
                above++, sum += tensor_get(w, i) - top;
        if (above >= kept || above == 0)
            break;
        level = (sum - 1) / (double)above;
    }
    for (size_t i = 0; i < block->width; i++) {
        double x = tensor_get(w, i) - top - level;
        tensor_set(w, i, x < 0 ? 0 : x);
    }
}

/* Adds to w what lifts each low eigenvalue to a floor that rounding cannot undo. */
static void lift_eigenvalues(const Tensor *w, size_t n, const double *values, const double *vectors,
                             double *spare)
{
    double largest = fmax(values[0], -values[n - 1]);
    double least = 16 * (double)n * epsilon_of(w) * (largest > 0 ? largest : 1);
    for (size_t i = 0; i < n && values[n - 1] <= least / 2; i++) {
        for (size_t e = 0; e < n; e++)
            spare[e] = fmax(values[e], least) * vectors[i * n + e];
        for (size_t j = 0; j <= i; j++) {
            double x = dense_dot(spare, vectors + j * n, n);
            tensor_set(w, i * n + j, x);
            tensor_set(w, j * n + i, x);
        }
    }
}

static bool project_definite(Context *cx, const Block *block, const Tensor *w)
{
    size_t n = block->width;
    if (!isfinite(largest_size(w)))
        return true;
    double *room = mem_alloc(cx, 2 * n + 1, n * sizeof *room);
    if (!room)
        return false;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++) {
            double mean = tensor_get(w, i * n + j) / 2 + tensor_get(w, j * n + i) / 2;
            tensor_set(w, i * n + j, mean);
            tensor_set(w, j * n + i, mean);
        }
    Tensor copy = doubles(room, n * n);
    tensor_copy(&copy, w);
    bool ok = true;
    if (!dense_factor(cx, room, n, (double)n * epsilon_of(w)) /* which any scales pass */) {
        double *vectors = room + n * n, *values = vectors + n * n;
        tensor_copy(&copy, w);
        ok = linalg_eigen(cx, &(Tensor){room, DOUBLE, MATRIX_OF(n, n)},
                          &(Tensor){values, DOUBLE, VECTOR_OF(n)},
                          &(Tensor){vectors, DOUBLE, MATRIX_OF(n, n)});
        if (ok)
            lift_eigenvalues(w, n, values, vectors, room);
    }
    mem_free(room);
    return ok;
}

static bool project_block(Context *cx, const Block *block, const Tensor *w)
{
    static void (*const projections[])(const Block *, const Tensor *) = {
        [BLOCK_INTERVAL] = project_interval, [BLOCK_POSITIVE] = project_positive,
        [BLOCK_GRID] = project_grid,         [BLOCK_LISTED] = project_listed,
        [BLOCK_BALL] = project_ball,         [BLOCK_SIMPLEX] = project_simplex,
    };
    size_t length = block->kind < BLOCK_LISTED ? block->count : block_run(block);
    for (size_t at = 0; at < block->count; at += length) {
        Tensor run = stretch(w, block->start + at, length);
        if (block->kind != BLOCK_DEFINITE)
            projections[block->kind](block, &run);
        else if (!project_definite(cx, block, &run))
            return false;
    }
    return true;
}

bool space_project(Context *cx, const Space *space, const Tensor *w)
{
    for (size_t b = 0; b < space->block_count; b++)
        if (!project_block(cx, &space->blocks[b], w))
            return false;
    return true;
}

/* Near 0 but off the ends, where many formulas have no gradient. `noise` is in (-1, 1). */
static double start_between(double low, double high, double noise)
{
    double spread = START_SPREAD * fmin(1, high - low);
    return fmin(fmax(0, low + 2 * spread), high - 2 * spread) + spread * noise;
}

/* Entry i of the block, before projection. */
static double start_entry(const Block *block, size_t i, double noise)
{
    switch (block->kind) {
    case BLOCK_INTERVAL:
        return block->penalized ? start_between(block->low, block->high, noise) : 0;
    case BLOCK_POSITIVE:
        return 1 + START_SPREAD * noise;
    case BLOCK_BALL:
        return START_SPREAD * noise * fmin(1, block->high / sqrt((double)block->width));
    case BLOCK_SIMPLEX:
        return (1 + START_SPREAD * noise) / (double)block->width;
    case BLOCK_DEFINITE:
        return i % block_run(block) % (block->width + 1) == 0 ? 1 + START_SPREAD * noise : 0;
    default:
        return START_SPREAD * noise;
    }
}

bool space_start(Context *cx, const Space *space, double *w)
{
    for (size_t b = 0; b < space->block_count; b++) {
        const Block *block = &space->blocks[b];
        for (size_t i = 0; i < block->count; i++) {
            double noise = block->penalized ? 2 * random_uniform(&cx->random) - 1 : 0;
            w[block->start + i] = start_entry(block, i, noise);
        }
    }
    Tensor all = doubles(w, space->count);
    return space_project(cx, space, &all);
}

bool space_has(const Space *space, BlockKind kind)
{
    for (size_t b = 0; b < space->block_count; b++)
        if (space->blocks[b].kind == kind && space->blocks[b].count > 0)
            return true;
    return false;
}

bool space_is_continuous(const Space *space)
{
    return !space_has(space, BLOCK_GRID) && !space_has(space, BLOCK_LISTED);
}

bool space_is_box(const Space *space)
{
    return space_is_continuous(space) && !space_has(space, BLOCK_BALL) &&
           !space_has(space, BLOCK_SIMPLEX) && !space_has(space, BLOCK_DEFINITE);
}

bool space_is_free(const Space *space)
{
    for (size_t b = 0; b < space->block_count; b++) {
        const Block *block = &space->blocks[b];
        if (block->kind != BLOCK_INTERVAL || block->low > -INFINITY || block->high < INFINITY)
            return false;
    }
    return true;
}

Range block_range(const Block *block)
{
    switch (block->kind) {
    case BLOCK_INTERVAL:
        return (Range){block->low, block->high};
    case BLOCK_POSITIVE:
    case BLOCK_SIMPLEX:
        return (Range){0, INFINITY};
    default:
        return (Range){-INFINITY, INFINITY};
    }
}

const Block *space_block(const Space *space, size_t place)
{
    size_t low = 0, high = space->block_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(space->blocks[middle].start <= place ? &low : &high) = middle;
    }
    return &space->blocks[low];
}
