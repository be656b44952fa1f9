/* runtime/array/kernels/factors.h: the inner loops of factorisations, in 64 bits.
 *
 * A matrix has one lane, or else WIDTH, and then stands for as many matrices. Either way a row is a
 * run of numbers, and an entry fills a vector, so one loop serves both. */
#ifndef HYPO_FACTORS_H
#define HYPO_FACTORS_H

#include <float.h>

#include "runtime/array/kernels/folds.h"

#if REAL_BYTES == 8

INLINE Vec entry(const Real *cells, size_t at, size_t lanes)
{
    return lanes == 1 ? splat(cells[at]) : load(cells + at * lanes);
}

INLINE void set_entry(Real *cells, size_t at, size_t lanes, Vec value)
{
    store_part(cells + at * lanes, value, lanes);
}

/* Only one lane can leave odd numbers. They go first, so that as a row shortens, each vector is
 * read just where it was written, which saves a wait. */
INLINE void subtract_multiple(Real *row, Vec times, const Real *other, size_t count)
{
    size_t j = 0;
    for (; j < count % WIDTH; j++)
        row[j] -= times[0] * other[j];
    for (; j < count; j += WIDTH)
        store(row + j, load(row + j) - times * load(other + j));
}

INLINE void swap_where(Mask chosen, Real *row, Real *other, size_t count)
{
    for (size_t j = 0; j < count; j += WIDTH) {
        size_t part = least_of(count - j, WIDTH);
        Vec first = load_part(row + j, part), second = load_part(other + j, part);
        store_part(row + j, pick(chosen, second, first), part);
        store_part(other + j, pick(chosen, first, second), part);
    }
}

/* Brings the largest entry of column k to the diagonal, and tells in which lanes rows moved. */
INLINE Mask raise_pivot(Systems s, size_t k, size_t lanes)
{
    size_t row = s.n * lanes, side = s.columns * lanes;
    Vec largest = magnitude(entry(s.a, k * s.n + k, lanes)), best = splat(0);
    for (size_t i = k + 1; i < s.n; i++) {
        Vec size = magnitude(entry(s.a, i * s.n + k, lanes));
        best = pick(size > largest, splat((Real)(int)i), best);
        largest = pick(size > largest, size, largest);
    }
    for (size_t i = k + 1; i < s.n && any(best >= (Real)(int)i); i++) {
        Mask chosen = best == (Real)(int)i;
        if (!any(chosen))
            continue;
        swap_where(chosen, s.a + k * row, s.a + i * row, row);
        if (side)
            swap_where(chosen, s.b + k * side, s.b + i * side, side);
    }
    return best != 0;
}

INLINE void eliminate_with(Systems s, Real *signs, size_t lanes)
{
    size_t n = s.n, side = s.columns * lanes;
    Vec sign = splat(1);
    for (size_t k = 0; k < n; k++) {
        sign = pick(raise_pivot(s, k, lanes), -sign, sign);
        Vec pivot = entry(s.a, k * n + k, lanes);
        pivot = pick(pivot == 0, splat(1), pivot); /* then all below it are zero too */
        for (size_t i = k + 1; i < n; i++) {
            Vec times = entry(s.a, i * n + k, lanes) / pivot;
            set_entry(s.a, i * n + k, lanes, times);
            subtract_multiple(s.a + (i * n + k + 1) * lanes, times, s.a + (k * n + k + 1) * lanes,
                              (n - k - 1) * lanes);
            if (side)
                subtract_multiple(s.b + i * side, times, s.b + k * side, side);
        }
    }
    set_entry(signs, 0, lanes, sign);
    for (size_t k = side ? n : 0; k-- > 0;) {
        Real *row = s.b + k * side;
        Vec pivot = entry(s.a, k * n + k, lanes);
        for (size_t j = 0; j < side; j += WIDTH) {
            size_t part = least_of(side - j, WIDTH);
            store_part(row + j, load_part(row + j, part) / pivot, part);
        }
        for (size_t i = 0; i < k; i++)
            subtract_multiple(s.b + i * side, entry(s.a, i * n + k, lanes), row, side);
    }
}

static void eliminate(const Systems *systems, double *signs)
{
    if (systems->lanes == 1)
        eliminate_with(*systems, signs, 1);
    else
        eliminate_with(*systems, signs, WIDTH);
}

/* A pivot is as good as zero if rounding in the terms that it was left from could explain it. That
 * test does not depend on the scale of rows or columns. */
static void judge_pivots(const Systems *systems, bool *sound)
{
    const Real *lu = systems->a;
    size_t n = systems->n, lanes = systems->lanes;
    Mask all = ~(Mask){0};
    for (size_t k = 0; k < n; k++) {
        Vec terms = splat(0);
        for (size_t j = 0; j < k; j++)
            terms += magnitude(entry(lu, k * n + j, lanes) * entry(lu, j * n + k, lanes));
        all &= magnitude(entry(lu, k * n + k, lanes)) > (Real)n * DBL_EPSILON * terms;
    }
    for (size_t lane = 0; lane < lanes; lane++)
        sound[lane] = all[lane];
}

INLINE void root_rows_with(Real *a, size_t n, size_t first, size_t end, size_t lanes)
{
    for (size_t i = first; i < end; i++) {
        Vec root = splat(1);
        for (size_t j = i * lanes; j < n * lanes; j += WIDTH) {
            size_t part = least_of(n * lanes - j, WIDTH);
            Vec rest = 0 - load_part(a + i * n * lanes + j, part);
            for (size_t k = first; k < i; k++)
                rest -= entry(a, k * n + i, lanes) * load_part(a + k * n * lanes + j, part);
            if (j == i * lanes)
                root = lanes_SQRT(lanes == 1 ? splat(rest[0]) : rest, rest, rest);
            store_part(a + i * n * lanes + j, rest / root, part);
        }
        set_entry(a, i * n + i, lanes, root);
    }
}

static void root_rows(const Systems *systems, size_t first, size_t end)
{
    if (systems->lanes == 1)
        root_rows_with(systems->a, systems->n, first, end, 1);
    else
        root_rows_with(systems->a, systems->n, first, end, WIDTH);
}

/* The square on the diagonal is kept whole, so only the entries beyond it count twice. Within it,
 * the two products are rounded alike, which keeps it symmetric. */
static void reflect_rows(const Reflection *reflection, size_t first, double *products)
{
    enum { ROWS = VECTOR_BYTES == 64 ? 4 : 2 };
    const Reflection r = *reflection;
    for (size_t top = first; top < first + BAND; top += ROWS) {
        Real *rows = r.a + top * r.side;
        Vec v[ROWS], w[ROWS], next[ROWS], dots[ROWS];
        UNROLLED
        for (size_t i = 0; i < ROWS; i++) {
            v[i] = splat(r.v[top + i]);
            w[i] = splat(r.w[top + i]);
            next[i] = splat(r.next[top + i]);
            dots[i] = splat(0);
            for (size_t j = first; j < first + BAND; j += WIDTH) {
                Vec a = load(rows + i * r.side + j) - (v[i] * load(r.w + j) + w[i] * load(r.v + j));
                store(rows + i * r.side + j, a);
                dots[i] = fused(a, load(r.next + j), dots[i]);
            }
        }
        for (size_t j = first + BAND; j < r.side; j += WIDTH) {
            Vec minus_v = -load(r.v + j), minus_w = -load(r.w + j), along = load(r.next + j);
            Vec sum = load(products + j);
            UNROLLED
            for (size_t i = 0; i < ROWS; i++) {
                Vec a = fused(v[i], minus_w, fused(w[i], minus_v, load(rows + i * r.side + j)));
                store(rows + i * r.side + j, a);
                dots[i] = fused(a, along, dots[i]);
                sum = fused(a, next[i], sum);
            }
            store(products + j, sum);
        }
        UNROLLED
        for (size_t i = 0; i < ROWS; i++)
            products[top + i] += fold_lanes(dots[i], lanes_ADD);
    }
}

#endif
#endif
