/* runtime/array/kernels/moves.h: kernels that rearrange numbers or change their precision. */
#ifndef HYPO_MOVES_H
#define HYPO_MOVES_H

#include "runtime/array/kernels/lanes.h"

enum { NARROW = 4, WIDE = 128, ROWS_AHEAD = 8, BYTES_AHEAD = 1024 };

/* Dealing out a square's elements, evens first, turns the bits of their index by one place. Half a
 * full turn swaps row and column. */
INLINE void transpose_square(Real *out, size_t out_step, const Real *in, size_t in_step,
                             size_t rows, size_t columns)
{
    Vec v[WIDTH];
    UNROLLED
    for (size_t i = 0; i < WIDTH; i++)
        v[i] = i < rows ? load_part(in + i * in_step, columns) : splat(0);
    UNROLLED
    for (int turn = 0; turn < __builtin_ctz(WIDTH); turn++) {
        Vec dealt[WIDTH];
        UNROLLED
        for (size_t i = 0; i < WIDTH / 2; i++) {
            dealt[i] = evens(v[2 * i], v[2 * i + 1]);
            dealt[i + WIDTH / 2] = odds(v[2 * i], v[2 * i + 1]);
        }
        UNROLLED
        for (size_t i = 0; i < WIDTH; i++)
            v[i] = dealt[i];
    }
    UNROLLED
    for (size_t j = 0; j < WIDTH; j++)
        if (j < columns)
            store_part(out + j * out_step, v[j], rows);
}

static void transpose(void *out, size_t out_step, const void *in, size_t in_step, size_t rows,
                      size_t columns)
{
    for (size_t i = 0; i < rows; i += WIDTH)
        for (size_t j = 0; j < columns; j += WIDTH) {
            Real *to = (Real *)out + j * out_step + i;
            const Real *from = (const Real *)in + i * in_step + j;
            if (i + WIDTH <= rows && j + WIDTH <= columns)
                transpose_square(to, out_step, from, in_step, WIDTH, WIDTH);
            else
                transpose_square(to, out_step, from, in_step, least_of(rows - i, WIDTH),
                                 least_of(columns - j, WIDTH));
        }
}

INLINE void move_rows(Picks p, size_t width, Precision precision, bool scatters)
{
    Real *item = p.items, *table = p.table;
    size_t item_step = p.one_item ? 0 : width, position_step = !p.one_position;
    const Tensor positions = {(void *)p.positions, precision, SCALAR};
    for (size_t n = p.count, at = 0; n > 0;
         n--, at += position_step, item += item_step, table += p.skew) {
        Real *row = table + clamped(tensor_get(&positions, at), p.length) * p.step;
        if (width == 1) {
            *(scatters ? row : item) = scatters ? *row + *item : *row;
            continue;
        }
        for (size_t j = 0; j < width; j += WIDTH) {
            size_t part = least_of(width - j, WIDTH);
            if (scatters)
                store_part(row + j, load_part(row + j, part) + load_part(item + j, part), part);
            else
                store_part(item + j, load_part(row + j, part), part);
        }
    }
}

/* Single numbers from one table, for as long as whole vectors of positions need no clamping.
 * It gives the picks that are left. */
static Picks gather_numbers(Picks p)
{
    typedef double Wide __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(double))));
    typedef int64_t Whole __attribute__((vector_size(VECTOR_BYTES)));
    enum { AT_ONCE = VECTOR_BYTES / sizeof(double) };
    const Real *table = p.table;
    const double *positions = p.positions;
    Real *item = p.items;
    for (; p.count >= AT_ONCE; p.count -= AT_ONCE, positions += AT_ONCE, item += AT_ONCE) {
        Wide wanted = *(const Wide *)positions;
        if (any((Mask) ~((wanted >= 1) & (wanted <= (double)p.length))))
            break;
        Whole rows = __builtin_convertvector(wanted, Whole);
        UNROLLED
        for (size_t i = 0; i < AT_ONCE; i++)
            item[i] = table[rows[i] - 1];
    }
    p.positions = positions;
    p.items = item;
    return p;
}

/* The usual widths get loops of their own. */
INLINE void move_picks(const Picks *p, bool scatters)
{
    if (p->width == 1 && p->precision == DOUBLE)
        move_rows(*p, 1, DOUBLE, scatters);
    else if (p->width == 1)
        move_rows(*p, 1, SINGLE, scatters);
    else if (p->width == 16)
        move_rows(*p, 16, p->precision, scatters);
    else if (p->width == 32)
        move_rows(*p, 32, p->precision, scatters);
    else
        move_rows(*p, p->width, p->precision, scatters);
}

static void gather(const Picks *picks)
{
    bool plain = picks->step == 1 && picks->width == 1 && picks->precision == DOUBLE &&
                 !picks->skew && !picks->one_item && !picks->one_position;
    Picks left = plain ? gather_numbers(*picks) : *picks;
    move_picks(&left, false);
}

static void scatter(const Picks *picks)
{
    move_picks(picks, true);
}

INLINE Real cell_at(const Rows *rows, Storage storage, size_t i)
{
    if (storage == STORED_BYTE)
        return (Real)((const uint8_t *)rows->data)[i] / (Real)rows->divisor;
    return storage == STORED_SINGLE ? ((const float *)rows->data)[i]
                                    : (Real)((const double *)rows->data)[i];
}

/* The inner loop has a fixed length, so that the compiler makes vectors of it. */
INLINE void convert(Real *restrict out, Rows rows, Storage storage, size_t start, size_t count)
{
    size_t i = 0;
    for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES)
        for (size_t j = 0; j < VECTOR_BYTES; j++)
            out[i + j] = cell_at(&rows, storage, start + i + j);
    for (; i < count; i++)
        out[i] = cell_at(&rows, storage, start + i);
}

INLINE void widen_dense(Real *out, Rows rows, Storage storage, const Batch *batch, size_t first,
                        size_t count)
{
    if (!input_is_picked(batch, &rows)) {
        convert(out, rows, storage, input_row(batch, &rows, first) * rows.width,
                count * rows.width);
        return;
    }
    const uint32_t *picks = batch->picks + first;
    size_t known = batch->count - first;
    size_t bytes = input_row_bytes(&rows);
    if (rows.width <= NARROW) { /* the processor has many such loads under way by itself */
        for (size_t j = 0; j < rows.width; j++)
            for (size_t i = 0; i < count; i++)
                out[i * rows.width + j] = cell_at(&rows, storage, picks[i] * rows.width + j);
        return;
    }
    for (size_t i = 0; i < count; i++, out += rows.width) {
        if (i + ROWS_AHEAD < known)
            look_ahead(&(Lookahead){(const char *)rows.data + picks[i + ROWS_AHEAD] * bytes, bytes},
                       BYTES_AHEAD);
        if (i + 1 < count && rows.width >= WIDE) /* another core may have read these lines */
            claim_lines(out + rows.width, rows.width * sizeof *out);
        convert(out, rows, storage, picks[i] * rows.width, rows.width);
    }
}

static void widen_sparse(Real *out, const Rows *rows, const Batch *batch, size_t first,
                         size_t count)
{
    memset(out, 0, count * rows->width * sizeof *out);
    for (size_t i = 0; i < count; i++, out += rows->width) {
        size_t row = input_row(batch, rows, first + i);
        for (size_t e = rows->row_starts[row]; e < rows->row_starts[row + 1]; e++)
            out[rows->columns[e]] = cell_at(rows, STORED_DOUBLE, e);
    }
}

static void widen(void *out, const Rows *rows, const Batch *batch, size_t first, size_t count)
{
    if (rows->storage == STORED_DOUBLE)
        widen_dense(out, *rows, STORED_DOUBLE, batch, first, count);
    else if (rows->storage == STORED_SINGLE)
        widen_dense(out, *rows, STORED_SINGLE, batch, first, count);
    else if (rows->storage == STORED_BYTE)
        widen_dense(out, *rows, STORED_BYTE, batch, first, count);
    else
        widen_sparse(out, rows, batch, first, count);
}

static void accumulate(double *restrict sums, const void *restrict in, size_t count)
{
    const Real *terms = in;
    size_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH)
        for (size_t j = 0; j < WIDTH; j++)
            sums[i + j] += terms[i + j];
    for (; i < count; i++)
        sums[i] += terms[i];
}

#endif
