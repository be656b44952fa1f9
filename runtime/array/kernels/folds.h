/* runtime/array/kernels/folds.h: reductions along an axis.
 *
 * A `line` is a run of neighbouring elements that becomes one number. Otherwise the vectors lie
 * across the axis, and each lane is reduced by itself. Long axes are halved again and again, so
 * the error of a sum grows with the logarithm of its length. */
#ifndef HYPO_FOLDS_H
#define HYPO_FOLDS_H

#include "runtime/array/kernels/maps.h"
#include "runtime/array/kernels/moves.h"

enum { LONGEST_LINE = 128 * WIDTH, MOST_ROWS = 32, STRIP = 256 };

typedef Vec Combine(Vec a, Vec b, Vec unused);
typedef Real FoldLine(const Real *in, size_t length);
typedef void FoldRows(Real *out, const Real *in, size_t rows, size_t step, size_t width);

INLINE Real fold_lanes(Vec a, Combine *f)
{
    UNROLLED
    for (int count = WIDTH; count > 1; count /= 2)
        a = f(evens(a, a), odds(a, a), a);
    return a[0];
}

INLINE Real fold_line(const Real *in, size_t length, Real neutral, Combine *f, FoldLine *again)
{
    Vec none = splat(neutral);
    if (length > LONGEST_LINE) {
        size_t half = length / 2 / WIDTH * WIDTH;
        Vec first = splat(again(in, half));
        return f(first, splat(again(in + half, length - half)), none)[0];
    }
    Vec v[4] = {none, none, none, none};
    size_t i = 0;
    for (; i + 4 * WIDTH <= length; i += 4 * WIDTH)
        UNROLLED
    for (size_t j = 0; j < 4; j++)
        v[j] = f(v[j], load(in + i + j * WIDTH), none);
    for (; i < length; i += WIDTH) {
        size_t part = least_of(length - i, WIDTH);
        v[0] = f(v[0], pick(first_lanes(part), load_part(in + i, part), none), none);
    }
    return fold_lanes(f(f(v[0], v[1], none), f(v[2], v[3], none), none), f);
}

INLINE void fold_columns(Real *out, const Real *in, size_t rows, size_t step, size_t vectors,
                         size_t part, Real neutral, Combine *f)
{
    Vec none = splat(neutral);
    Vec v[4] = {none, none, none, none};
    for (size_t row = 0; row < rows; row++)
        UNROLLED
    for (size_t j = 0; j < vectors; j++)
        v[j] = f(v[j], load_part(in + row * step + j * WIDTH, part), none);
    UNROLLED
    for (size_t j = 0; j < vectors; j++)
        store_part(out + j * WIDTH, v[j], part);
}

/* `width` is at most STRIP. */
INLINE void fold_rows(Real *out, const Real *in, size_t rows, size_t step, size_t width,
                      Real neutral, Combine *f, FoldRows *again)
{
    Real halves[2 * STRIP];
    if (rows > MOST_ROWS) {
        again(halves, in, rows / 2, step, width);
        again(halves + STRIP, in + rows / 2 * step, rows - rows / 2, step, width);
        in = halves;
        rows = 2;
        step = STRIP;
    }
    size_t j = 0;
    for (; j + 4 * WIDTH <= width; j += 4 * WIDTH)
        fold_columns(out + j, in + j, rows, step, 4, WIDTH, neutral, f);
    for (; j < width; j += WIDTH)
        fold_columns(out + j, in + j, rows, step, 1, least_of(width - j, WIDTH), neutral, f);
}

/* Lines too short to fill vectors are turned, so that the vectors lie across them. */
static void fold_short_lines(const Fold *fold, FoldRows *rows)
{
    enum { LINES = 64 };
    Real turned[MOST_ROWS * LINES];
    for (size_t i = 0; i < fold->outer; i += LINES) {
        size_t count = least_of(fold->outer - i, LINES);
        transpose(turned, LINES, (const Real *)fold->in + i * fold->length, fold->length, count,
                  fold->length);
        rows((Real *)fold->out + i, turned, fold->length, LINES, count);
    }
}

static void fold_with(const Fold *fold, FoldLine *line, FoldRows *rows)
{
    size_t inner = fold->inner;
    if (inner == 1 && fold->length <= MOST_ROWS && fold->outer >= WIDTH) {
        fold_short_lines(fold, rows);
        return;
    }
    for (size_t i = 0; i < fold->outer; i++) {
        const Real *in = (const Real *)fold->in + i * fold->length * inner;
        Real *out = (Real *)fold->out + i * inner;
        if (inner == 1)
            *out = line(in, fold->length);
        else
            for (size_t j = 0; j < inner; j += STRIP)
                rows(out + j, in + j, fold->length, inner, least_of(inner - j, STRIP));
    }
}

#define FOLD(prim, neutral, f)                                                                     \
    static Real line_##prim(const Real *in, size_t length)                                         \
    {                                                                                              \
        return fold_line(in, length, neutral, f, line_##prim);                                     \
    }                                                                                              \
    static void rows_##prim(Real *out, const Real *in, size_t rows, size_t step, size_t width)     \
    {                                                                                              \
        fold_rows(out, in, rows, step, width, neutral, f, rows_##prim);                            \
    }
FOLD(SUM, 0, lanes_ADD)
FOLD(PROD, 1, lanes_MUL)
FOLD(LEAST, INFINITY, lanes_MIN)
FOLD(GREATEST, -INFINITY, lanes_MAX)

/* The position of the first extreme, or of the first NaN if there is one. */
static Real line_position(const Real *in, size_t length, Real extreme)
{
    size_t i = 0;
    while (i + WIDTH <= length && !any((load(in + i) == extreme) | not_a_number(load(in + i))))
        i += WIDTH;
    while (in[i] != extreme && !isnan(in[i]))
        i++;
    return (Real)(i + 1);
}

/* Replaces each extreme in `out` likewise. */
static void rows_position(Real *out, const Real *in, size_t rows, size_t step, size_t width)
{
    for (size_t j = 0; j < width; j += WIDTH) {
        size_t part = least_of(width - j, WIDTH);
        Vec extreme = load_part(out + j, part);
        Vec position = splat(1);
        for (size_t row = rows; row > 0; row--) {
            Vec a = load_part(in + (row - 1) * step + j, part);
            position = pick((a == extreme) | not_a_number(a), splat((Real)row), position);
        }
        store_part(out + j, position, part);
    }
}

#define POSITION(prim, extreme)                                                                    \
    static Real line_##prim(const Real *in, size_t length)                                         \
    {                                                                                              \
        return line_position(in, length, line_##extreme(in, length));                              \
    }                                                                                              \
    static void rows_##prim(Real *out, const Real *in, size_t rows, size_t step, size_t width)     \
    {                                                                                              \
        rows_##extreme(out, in, rows, step, width);                                                \
        rows_position(out, in, rows, step, width);                                                 \
    }
POSITION(ARGMIN, LEAST)
POSITION(ARGMAX, GREATEST)

/* What to subtract before taking exponentials. */
INLINE Vec shift_for(Vec greatest)
{
    return unless(magnitude(greatest) == INFINITY, greatest);
}

static Real line_LOGSUMEXP(const Real *in, size_t length)
{
    Vec shift = shift_for(splat(line_GREATEST(in, length)));
    Vec sum = splat(0);
    for (size_t i = 0; i < length; i += WIDTH) {
        size_t part = least_of(length - i, WIDTH);
        sum += unless(~first_lanes(part), exponential(load_part(in + i, part) - shift));
    }
    return shift[0] + (Real)log((double)fold_lanes(sum, lanes_ADD));
}

static void rows_LOGSUMEXP(Real *out, const Real *in, size_t rows, size_t step, size_t width)
{
    rows_GREATEST(out, in, rows, step, width);
    for (size_t j = 0; j < width; j += WIDTH) {
        size_t part = least_of(width - j, WIDTH);
        Vec shift = shift_for(load_part(out + j, part));
        Vec sum = splat(0);
        for (size_t row = 0; row < rows; row++)
            sum += exponential(load_part(in + row * step + j, part) - shift);
        store_part(out + j, shift + logarithm(sum), part);
    }
}

/* Zero times a number is NaN unless that is finite. */
static bool all_finite(const void *in, size_t count)
{
    const Real *x = in;
    Vec zeros[4] = {0};
    size_t i = 0;
    for (; i + 4 * WIDTH <= count; i += 4 * WIDTH)
        UNROLLED
    for (size_t j = 0; j < 4; j++)
        zeros[j] = fused(load(x + i + j * WIDTH), splat(0), zeros[j]);
    for (; i < count; i += WIDTH)
        zeros[0] = fused(load_part(x + i, least_of(count - i, WIDTH)), splat(0), zeros[0]);
    return !any(not_a_number((zeros[0] + zeros[1]) + (zeros[2] + zeros[3])));
}

INLINE Mask are_positions(Vec a, Real last)
{
    return (a >= 1) & (a <= last) & (lanes_FLOOR(a, a, a) == a);
}

static bool all_positions(const void *in, size_t count, size_t length)
{
    const Real *x = in;
    Real last = (Real)length;
    if ((size_t)last > length) /* 32 bits may round it up */
        last = BY_PRECISION(nextafter, nextafterf)(last, 0);
    Mask all = ~(Mask){0};
    size_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH)
        all &= are_positions(load(x + i), last);
    if (i < count)
        all &= are_positions(load_part(x + i, count - i), last) | ~first_lanes(count - i);
    return !any(~all);
}

#define EACH_FOLD(X) X(SUM) X(PROD) X(LEAST) X(GREATEST) X(ARGMIN) X(ARGMAX) X(LOGSUMEXP)
#define DEFINE_FOLD(prim)                                                                          \
    static void fold_##prim(const Fold *fold)                                                      \
    {                                                                                              \
        fold_with(fold, line_##prim, rows_##prim);                                                 \
    }
EACH_FOLD(DEFINE_FOLD)

#endif
