/* runtime/points/kernels/exact.c: one build of the loops over points in 64 bits. */
#include "runtime/array/kernels/functions.h"
#include "runtime/points/kernels.h"

#ifndef KERNELS
#define KERNELS exact_portable
#endif

enum { VECTORS = VECTOR_BYTES == 64 ? 4 : 2, ROWS = 4, WIDE = 2 * VECTORS };

INLINE double total_of(Vec a)
{
    UNROLLED
    for (int count = WIDTH; count > 1; count /= 2)
        a = evens(a, a) + odds(a, a);
    return a[0];
}

/* Distances. */

static double square(const double *a, const double *b, size_t dim)
{
    Vec sum = splat(0);
    for (size_t i = 0; i < dim; i += WIDTH) {
        size_t part = least_of(dim - i, WIDTH);
        Vec gap = load_part(a + i, part) - load_part(b + i, part);
        sum = fused(gap, gap, sum);
    }
    return total_of(sum);
}

/* Every entry adds its terms in the same order, so a matrix of distances is symmetric. */
INLINE void square_block(double *out, size_t out_step, const double *rows, size_t height,
                         const Columns *columns, size_t first, size_t vectors, size_t part,
                         bool rooted)
{
    Vec sums[ROWS][VECTORS];
    size_t dim = columns->dim, step = columns->step;
    const double *line = columns->data + first;
    UNROLLED
    for (size_t n = 0; n < height * vectors; n++)
        sums[n / vectors][n % vectors] = splat(0);
    for (size_t i = 0; i < dim; i++, line += step)
        UNROLLED
    for (size_t n = 0; n < height * vectors; n++) {
        size_t r = n / vectors, v = n % vectors;
        Vec gap =
            (part == WIDTH ? load(line + v * WIDTH) : load_part(line, part)) - rows[r * dim + i];
        sums[r][v] = fused(gap, gap, sums[r][v]);
    }
    UNROLLED
    for (size_t n = 0; n < height * vectors; n++) {
        size_t r = n / vectors, v = n % vectors;
        store_part(out + r * out_step + first + v * WIDTH, rooted ? root(sums[r][v]) : sums[r][v],
                   part);
    }
}

INLINE void square_rows(double *out, size_t out_step, const double *rows, size_t height,
                        const Columns *columns, bool rooted)
{
    size_t j = 0;
    for (; j + VECTORS * WIDTH <= columns->count; j += VECTORS * WIDTH)
        square_block(out, out_step, rows, height, columns, j, VECTORS, WIDTH, rooted);
    for (; j < columns->count; j += WIDTH)
        square_block(out, out_step, rows, height, columns, j, 1,
                     least_of(columns->count - j, WIDTH), rooted);
}

static void squares(double *out, size_t out_step, const double *rows, size_t count,
                    const Columns *columns, bool rooted)
{
    size_t i = 0;
    for (; i + ROWS <= count; i += ROWS)
        square_rows(out + i * out_step, out_step, rows + i * columns->dim, ROWS, columns, rooted);
    for (; i < count; i++)
        square_rows(out + i * out_step, out_step, rows + i * columns->dim, 1, columns, rooted);
}

static void add_gap(double *sum, double weight, const double *x, const double *origin, size_t dim)
{
    size_t i = 0;
    for (; i + WIDTH <= dim; i += WIDTH)
        store(sum + i, fused(splat(weight), load(x + i) - load(origin + i), load(sum + i)));
    for (; i < dim; i++)
        sum[i] += weight * (x[i] - origin[i]);
}

/* Covariance. */

static void pack(double *strips, size_t row, double *sum, double factor, const double *x,
                 const double *origin, size_t dim)
{
    for (size_t i = 0; i < dim; i += WIDTH) {
        size_t part = least_of(dim - i, WIDTH);
        Vec gap = factor * (load_part(x + i, part) - load_part(origin + i, part));
        store(strips + i * (STRIP_DEPTH + 1) + row * WIDTH, gap);
        store(sum + i, fused(splat(factor), gap, load(sum + i)));
    }
}

static void cross(double *out, size_t out_step, const double *one, const double *three,
                  size_t depth, Lookahead *ahead)
{
    Vec sums[WIDTH * STRIPS_AT_ONCE];
    UNROLLED
    for (size_t n = 0; n < COUNT_OF(sums); n++) {
        sums[n] = splat(0);
        __builtin_prefetch(out + n / STRIPS_AT_ONCE * out_step + n % STRIPS_AT_ONCE * WIDTH, 1, 2);
    }
    look_ahead(ahead, 12 * CACHE_LINE_BYTES);
    for (; depth > 0; depth--, one += WIDTH, three += WIDTH)
        UNROLLED
    for (size_t n = 0; n < COUNT_OF(sums); n++)
        sums[n] = fused(splat(one[n / STRIPS_AT_ONCE]),
                        load(three + n % STRIPS_AT_ONCE * (STRIP_DEPTH + 1) * WIDTH), sums[n]);
    UNROLLED
    for (size_t n = 0; n < COUNT_OF(sums); n++) {
        double *to = out + n / STRIPS_AT_ONCE * out_step + n % STRIPS_AT_ONCE * WIDTH;
        store(to, load(to) + sums[n]);
    }
}

/* Mixtures. */

/* Adds the squares of `height` entries of lower @ gaps, from entry `first`. */
INLINE void whiten_rows(Vec *lengths, const double *gaps, const double *lower, size_t dim,
                        size_t first, size_t height)
{
    Vec z[2][WIDE];
    UNROLLED
    for (size_t n = 0; n < height * WIDE; n++)
        z[n / WIDE][n % WIDE] = splat(0);
    for (size_t i = 0; i < first + height; i++)
        UNROLLED
    for (size_t n = 0; n < height * WIDE; n++) {
        size_t r = n % height, v = n / height;
        z[r][v] = fused(splat(lower[(first + r) * dim + i]), load(gaps + (i * WIDE + v) * WIDTH),
                        z[r][v]);
    }
    UNROLLED
    for (size_t n = 0; n < height * WIDE; n++) {
        Vec entry = z[n / WIDE][n % WIDE];
        lengths[n % WIDE] = fused(entry, entry, lengths[n % WIDE]);
    }
}

static void log_normal(double *out, const double *tile, size_t dim, const double *mean,
                       const double *lower, double level, double *room)
{
    for (size_t j = 0; j < MIXTURE_TILE; j += WIDE * WIDTH) {
        for (size_t i = 0; i < dim; i++) {
            Vec centre = splat(mean[i]);
            UNROLLED
            for (size_t v = 0; v < WIDE; v++)
                store(room + (i * WIDE + v) * WIDTH,
                      load(tile + i * MIXTURE_TILE + j + v * WIDTH) - centre);
        }
        Vec lengths[WIDE] = {0};
        if (dim % 2)
            whiten_rows(lengths, room, lower, dim, 0, 1);
        for (size_t first = dim % 2; first < dim; first += 2)
            whiten_rows(lengths, room, lower, dim, first, 2);
        UNROLLED
        for (size_t v = 0; v < WIDE; v++)
            store(out + j + v * WIDTH, level - 0.5 * lengths[v]);
    }
}

/* Smaller shares count as 0, which keeps their products clear of the slow subnormal numbers. */
#define LEAST_LOG_SHARE (-500.0)

static double share_out(double *logs, size_t count, const double *weights)
{
    Vec likelihood = splat(0);
    for (size_t j = 0; j < MIXTURE_TILE; j += WIDTH) {
        double *column = logs + j, *end = column + count * MIXTURE_TILE;
        Vec top = load(column), total = splat(0), weight = load(weights + j);
        for (const double *at = column; at < end; at += MIXTURE_TILE)
            top = pick(load(at) > top, load(at), top);
        for (double *at = column; at < end; at += MIXTURE_TILE) {
            Vec below = load(at) - top;
            Mask nothing = below < LEAST_LOG_SHARE;
            Vec half = unless(nothing, exponential(unless(nothing, 0.5 * below)));
            store(at, half);
            total = fused(half, half, total);
        }
        Vec factor = root(weight / total);
        for (double *at = column; at < end; at += MIXTURE_TILE)
            store(at, load(at) * factor);
        likelihood = fused(weight, top + MATH(log, u35, total), likelihood);
    }
    return total_of(likelihood);
}

static void weigh(double *sums, double *scaled, const double *tile, size_t dim,
                  const double *origin, const double *roots)
{
    Vec mass = splat(0);
    for (size_t j = 0; j < MIXTURE_TILE; j += WIDTH)
        mass = fused(load(roots + j), load(roots + j), mass);
    sums[0] += total_of(mass);
    for (size_t i = 0; i < dim; i++) {
        Vec centre = splat(origin[i]), parts[VECTORS] = {0};
        for (size_t j = 0; j < MIXTURE_TILE; j += VECTORS * WIDTH)
            UNROLLED
        for (size_t v = 0; v < VECTORS; v++) {
            size_t at = i * MIXTURE_TILE + j + v * WIDTH;
            Vec factor = load(roots + j + v * WIDTH), gap = (load(tile + at) - centre) * factor;
            store(scaled + at, gap);
            parts[v] = fused(gap, factor, parts[v]);
        }
        UNROLLED
        for (size_t v = 1; v < VECTORS; v++)
            parts[0] += parts[v];
        sums[1 + i] += total_of(parts[0]);
    }
}

/* Duals. */

typedef struct {
    Vec value, place;
} Leaders;

INLINE void challenge(Leaders *leaders, Vec value, size_t first)
{
    Mask wins = value > leaders->value;
    leaders->value = pick(wins, value, leaders->value);
    leaders->place = pick(wins, splat((double)(int64_t)first), leaders->place);
}

INLINE size_t winner(const Leaders *leaders, double *value)
{
    size_t best = 0;
    *value = leaders->value[0];
    for (size_t lane = 1; lane < WIDTH; lane++)
        if (leaders->value[lane] > *value) {
            *value = leaders->value[lane];
            best = lane;
        }
    return (size_t)(int64_t)leaders->place[best] + best;
}

INLINE void shift_part(const Players *p, double step, const double *up, const double *down,
                       size_t i, size_t part, Leaders *steepest)
{
    Vec slope = fused(splat(step), load_part(down + i, part) - load_part(up + i, part),
                      load_part(p->slopes + i, part));
    store_part(p->slopes + i, slope, part);
    challenge(steepest, slope - load(p->rise_bars + i), i);
}

static size_t shift_slopes(const Players *players, double step, const double *up,
                           const double *down)
{
    const Players p = *players;
    Leaders steepest = {splat(-INFINITY), splat(0)};
    size_t i = 0;
    for (; i + WIDTH <= p.count; i += WIDTH)
        shift_part(&p, step, up, down, i, WIDTH, &steepest);
    if (i < p.count)
        shift_part(&p, step, up, down, i, p.count - i, &steepest);
    return winner(&steepest, &(double){0});
}

INLINE void faller_part(const Players *p, size_t riser, const double *row, size_t i, size_t part,
                        Leaders *gains, Leaders *gaps)
{
    Vec gap = p->slopes[riser] - load_part(p->slopes + i, part) - load(p->fall_bars + i);
    Vec bend = p->diagonal[riser] + load_part(p->diagonal + i, part) - 2 * load_part(row + i, part);
    bend = pick(bend > LEAST_BEND, bend, splat(LEAST_BEND));
    challenge(gaps, gap, i);
    challenge(gains, gap * pick(gap > 0, gap, splat(1)) / bend, i);
}

static size_t best_faller(const Players *players, size_t riser, const double *row, double *widest)
{
    const Players p = *players;
    Leaders gains = {splat(0), splat(0)}, gaps = gains;
    size_t i = 0;
    for (; i + WIDTH <= p.count; i += WIDTH)
        faller_part(&p, riser, row, i, WIDTH, &gains, &gaps);
    if (i < p.count)
        faller_part(&p, riser, row, i, p.count - i, &gains, &gaps);
    winner(&gaps, widest);
    return winner(&gains, &(double){0});
}

const ExactKernels KERNELS = {square,     squares,   add_gap, WIDTH,        pack,       cross,
                              log_normal, share_out, weigh,   shift_slopes, best_faller};
