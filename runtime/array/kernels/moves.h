/* runtime/array/kernels/moves.h: kernels that rearrange numbers or change their precision. */
#ifndef HYPO_MOVES_H
#define HYPO_MOVES_H

#include "runtime/array/kernels/lanes.h"

enum { ROWS_AHEAD = 8, BYTES_AHEAD = 1024 };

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

#define CONVERT(name, Stored, finish)                                                              \
    INLINE void name(Real *restrict out, const Stored *restrict in, size_t count, Real divisor)    \
    {                                                                                              \
        (void)divisor;                                                                             \
        size_t i = 0;                                                                              \
        for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES)                                       \
            for (size_t j = 0; j < VECTOR_BYTES; j++)                                              \
                out[i + j] = (Real)in[i + j] finish;                                               \
        for (; i < count; i++)                                                                     \
            out[i] = (Real)in[i] finish;                                                           \
    }
CONVERT(from_doubles, double, )
CONVERT(from_singles, float, )
CONVERT(from_bytes, uint8_t, / divisor)

/* `count` stored rows that follow one another. */
INLINE void widen_run(Real *out, const Rows *rows, size_t row, size_t count)
{
    size_t start = row * rows->width;
    size_t cells = count * rows->width;
    if (rows->storage == STORED_DOUBLE) {
        from_doubles(out, (const double *)rows->data + start, cells, 1);
    } else if (rows->storage == STORED_SINGLE) {
        from_singles(out, (const float *)rows->data + start, cells, 1);
    } else if (rows->storage == STORED_BYTE) {
        from_bytes(out, (const uint8_t *)rows->data + start, cells, (Real)rows->divisor);
    } else {
        memset(out, 0, cells * sizeof *out);
        for (size_t r = row; r < row + count; r++, out += rows->width)
            for (size_t e = rows->row_starts[r]; e < rows->row_starts[r + 1]; e++)
                out[rows->columns[e]] = (Real)((const double *)rows->data)[e];
    }
}

static void widen(void *out, const Rows *rows, const Batch *batch, size_t first, size_t count)
{
    size_t row_bytes = input_row_bytes(rows);
    bool picked = input_is_picked(batch, rows);
    size_t run = picked ? 1 : count;
    for (size_t i = 0; i < count; i += run) {
        if (picked && first + i + ROWS_AHEAD < batch->count) {
            size_t ahead = batch->picks[first + i + ROWS_AHEAD] * row_bytes;
            look_ahead(&(Lookahead){(const char *)rows->data + ahead, row_bytes}, BYTES_AHEAD);
        }
        widen_run((Real *)out + i * rows->width, rows, input_row(batch, rows, first + i), run);
    }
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
