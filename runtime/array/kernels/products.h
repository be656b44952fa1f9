/* runtime/array/kernels/products.h: the matrix product, with a block of sums kept in registers.
 *
 * There are two ways to fill the vectors. By panels, they hold neighbouring columns of the result,
 * and the right factor is transposed first if need be. By dots, they lie along the inner axis of
 * both factors, and their lanes are added at the end; that suits thin results.
 *
 * An absorbing product differs from a plain one only where the plain one is NaN, so it is
 * computed as that, and a block that holds a NaN is done again with care. It may also
 * skip the zeros of its left factor, such as a rectifier leaves in a gradient. */
#ifndef HYPO_PRODUCTS_H
#define HYPO_PRODUCTS_H

#include "runtime/array/kernels/folds.h"

enum {
    BLOCK_ROWS = 6,
    NARROW_BLOCK_ROWS = 8,                      /* for a panel of less than the full width */
    PANEL_VECTORS = VECTOR_BYTES == 64 ? 4 : 2, /* AVX-512 has 32 registers, the others 16 */
    PANEL_WIDTH = PANEL_VECTORS * WIDTH,
    PANEL_DEPTH = 128,
    SPARSE_ROWS = 64,
    SPARSE_VECTORS = 4,
    SPARSE_WIDTH = SPARSE_VECTORS * WIDTH,
    DOT_ROWS = VECTOR_BYTES == 64 ? 4 : 2,
    DOT_COLUMNS = 4,
    MOST_DOTS = 16,
};

/* `depth` steps along the inner axis, for `width` columns of the result. */
typedef struct {
    const Real *left, *right, *offsets;
    size_t left_step, left_inner_step, right_step;
    Real *out;
    size_t out_step, depth, width;
    bool add, absorbing, goes_deeper;
    bool scattered; /* the left factor's rows are too far apart for the processor to fetch ahead */
    Lookahead *ahead;
} Panel;

/* The few lines that one turn of an inner loop asks for; the processor drops a burst of many. */
INLINE void trickle(Lookahead *ahead, size_t lines)
{
    if (ahead->bytes < lines * CACHE_LINE_BYTES)
        return;
    UNROLLED
    for (size_t i = 0; i < lines; i++)
        __builtin_prefetch(ahead->start + i * CACHE_LINE_BYTES, 0, 2);
    ahead->start += lines * CACHE_LINE_BYTES;
    ahead->bytes -= lines * CACHE_LINE_BYTES;
}

static void careful_block(const Panel *p, size_t first, size_t rows)
{
    for (size_t i = first; i < first + rows; i++)
        for (size_t j = 0; j < p->width; j += WIDTH) {
            size_t part = least_of(p->width - j, WIDTH);
            Real *out = p->out + i * p->out_step + j;
            Vec sum = p->add ? load_part(out, part) : splat(0);
            for (size_t k = 0; k < p->depth; k++)
                sum += scale(splat(p->left[i * p->left_step + k * p->left_inner_step]),
                             load(p->right + k * p->right_step + j));
            store_part(out, p->offsets ? sum + p->offsets[i] : sum, part);
        }
}

/* Only a panel of one vector may be narrower than its vectors. */
INLINE void panel_block(const Panel *p, size_t first, size_t rows, size_t vectors)
{
    Lookahead ahead = *p->ahead;
    Vec sums[NARROW_BLOCK_ROWS][PANEL_VECTORS];
    UNROLLED
    for (size_t i = 0; i < rows; i++)
        UNROLLED
    for (size_t j = 0; j < vectors; j++)
        sums[i][j] = splat(0);
    const Real *left = p->left + first * p->left_step;
    const Real *right = p->right;
    for (size_t k = p->depth; k > 0; k--, left += p->left_inner_step, right += p->right_step) {
        trickle(&ahead, rows == 1 ? 2 : 1);
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            Vec a = splat(left[i * p->left_step]);
            UNROLLED
            for (size_t j = 0; j < vectors; j++)
                sums[i][j] = fused(a, load(right + j * WIDTH), sums[i][j]);
        }
    }
    *p->ahead = ahead;
    if (p->absorbing) {
        Vec all = splat(0);
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            Vec row = sums[i][0];
            UNROLLED
            for (size_t j = 1; j < vectors; j++)
                row += sums[i][j];
            all += row;
        }
        if (any(not_a_number(all))) {
            careful_block(p, first, rows);
            return;
        }
    }
    if (p->offsets)
        UNROLLED
    for (size_t i = 0; i < rows; i++)
        UNROLLED
    for (size_t j = 0; j < vectors; j++)
        sums[i][j] += p->offsets[first + i];
    size_t part = vectors == 1 ? p->width : WIDTH;
    size_t out_step = p->out_step;
    Real *out = p->out + first * out_step;
    bool add = p->add;
    UNROLLED
    for (size_t i = 0; i < rows; i++)
        UNROLLED
    for (size_t j = 0; j < vectors; j++) {
        Real *to = out + i * out_step + j * WIDTH;
        store_part(to, add ? load_part(to, part) + sums[i][j] : sums[i][j], part);
    }
}

INLINE void panel_rows(const Panel *p, size_t row, size_t end, size_t vectors)
{
    size_t rows = vectors == PANEL_VECTORS ? BLOCK_ROWS : NARROW_BLOCK_ROWS;
    for (; row + rows <= end; row += rows) {
        for (size_t i = row + 2 * rows; p->scattered && i < row + 3 * rows; i++) {
            size_t turn = i >= end; /* past the last rows come the first of the next depth */
            const Real *coming = p->left + (i - turn * end) * p->left_step + turn * PANEL_DEPTH;
            if (!turn || (p->goes_deeper && i < 2 * end))
                look_ahead(&(Lookahead){(const char *)coming, SIZE_MAX}, p->depth * sizeof(Real));
        }
        panel_block(p, row, rows, vectors);
    }
    if (row + 4 <= end) {
        panel_block(p, row, 4, vectors);
        row += 4;
    }
    if (row + 2 <= end) {
        panel_block(p, row, 2, vectors);
        row += 2;
    }
    if (row < end)
        panel_block(p, row, 1, vectors);
}

static void run_panel(const Panel *p, size_t row, size_t end)
{
    if (p->width == PANEL_WIDTH)
        panel_rows(p, row, end, PANEL_VECTORS);
    else if (PANEL_VECTORS > 2 && p->width == 2 * WIDTH)
        panel_rows(p, row, end, 2);
    else
        panel_rows(p, row, end, 1);
}

/* Where the left factor's rows are not zero, for one depth of panels. */
typedef struct {
    uint8_t steps[SPARSE_ROWS][PANEL_DEPTH + WIDTH];
    size_t counts[SPARSE_ROWS];
} Nonzeros;

/* Gives false if they are too many to be worth it. */
static bool find_nonzeros(Nonzeros *found, const Factor *left, size_t start, size_t depth)
{
    size_t total = 0;
    for (size_t i = 0; i < left->count; i++) {
        const Real *row = (const Real *)left->data + i * left->step + start;
        size_t count = 0;
        for (size_t k = 0; k < depth; k += WIDTH)
            count += list_lanes(found->steps[i] + count, k,
                                load_part(row + k, least_of(depth - k, WIDTH)) != 0);
        total += found->counts[i] = count;
        if (i >= 7 && 5 * total > 3 * (i + 1) * depth)
            return false;
    }
    return true;
}

INLINE void sparse_term(Vec *sums, const Real *left, const Real *packed, size_t k)
{
    UNROLLED
    for (size_t j = 0; j < SPARSE_VECTORS; j++)
        sums[j] = fused(splat(left[k]), load(packed + k * SPARSE_WIDTH + j * WIDTH), sums[j]);
}

/* A packed panel of SPARSE_WIDTH, a row at a time, with two sets of sums that take turns. */
static void run_sparse_panel(const Panel *p, const Nonzeros *nonzeros, size_t rows,
                             const Real *next, size_t next_step)
{
    for (size_t i = 0; i < rows; i++) {
        const Real *left = p->left + i * p->left_step;
        const uint8_t *step = nonzeros->steps[i];
        const uint8_t *end = step + nonzeros->counts[i];
        Real *out = p->out + i * p->out_step;
        Vec sums[2][SPARSE_VECTORS] = {0};
        if (next) { /* a row's share of the next panel; another core may have its memory */
            claim_lines(out + SPARSE_WIDTH, sizeof *sums);
            for (size_t k = i; k < p->depth; k += rows)
                look_ahead(&(Lookahead){(const char *)(next + k * next_step), SIZE_MAX},
                           sizeof *sums);
        }
        for (; step + 1 < end; step += 2) {
            sparse_term(sums[0], left, p->right, step[0]);
            sparse_term(sums[1], left, p->right, step[1]);
        }
        if (step < end)
            sparse_term(sums[0], left, p->right, *step);
        Vec all = splat(0);
        UNROLLED
        for (size_t j = 0; j < SPARSE_VECTORS; j++)
            all += sums[0][j] += sums[1][j];
        if (any(not_a_number(all))) {
            careful_block(p, i, 1);
            continue;
        }
        UNROLLED
        for (size_t j = 0; j < SPARSE_VECTORS; j++)
            store(out + j * WIDTH, p->add ? load(out + j * WIDTH) + sums[0][j] : sums[0][j]);
    }
}

/* Copies the panel's part of the right factor into whole vectors that follow one another. */
static void pack_panel(Panel *p, const Factor *right, Real *packed)
{
    size_t step = p->width < WIDTH ? WIDTH : p->width;
    if (right->step == 1) {
        for (size_t k = 0; k < p->depth; k++)
            for (size_t j = 0; j < step; j += WIDTH)
                store(packed + k * step + j,
                      load_part(p->right + k * right->inner_step + j, least_of(p->width, WIDTH)));
    } else {
        if (p->width < WIDTH)
            memset(packed, 0, p->depth * sizeof(Vec));
        transpose(packed, step, p->right, right->step, p->width, p->depth);
    }
    p->right = packed;
    p->right_step = step;
}

static size_t panel_width(size_t columns)
{
    if (columns >= PANEL_WIDTH)
        return PANEL_WIDTH;
    return columns >= 2 * WIDTH ? 2 * WIDTH : least_of(columns, WIDTH);
}

static void multiply_by_panels(const Product *product)
{
    _Alignas(Vec) Real packed[PANEL_DEPTH * SPARSE_WIDTH];
    const Factor *left = &product->left;
    const Factor *right = &product->right;
    bool reused = left->count > 8 * BLOCK_ROWS && right->inner_step > PANEL_WIDTH;
    Lookahead ahead = product->ahead;
    Nonzeros nonzeros;
    bool may_skip = product->absorbing && !product->offsets && !product->lower &&
                    left->inner_step == 1 && left->count > 2 * NARROW_BLOCK_ROWS &&
                    left->count <= SPARSE_ROWS && right->count >= 4 * SPARSE_WIDTH;
    for (size_t k = 0; k < product->inner; k += PANEL_DEPTH) {
        size_t depth = least_of(product->inner - k, PANEL_DEPTH);
        bool skips =
            may_skip && depth >= PANEL_DEPTH / 4 && find_nonzeros(&nonzeros, left, k, depth);
        for (size_t j = 0, width; j < right->count; j += width) {
            bool sparse = skips && j + SPARSE_WIDTH <= right->count;
            width = sparse ? SPARSE_WIDTH : panel_width(right->count - j);
            Panel panel = {
                .left = (const Real *)left->data + k * left->inner_step,
                .right = (const Real *)right->data + j * right->step + k * right->inner_step,
                .offsets = k + PANEL_DEPTH >= product->inner ? product->offsets : NULL,
                .left_step = left->step,
                .left_inner_step = left->inner_step,
                .right_step = right->inner_step,
                .out = (Real *)product->out + j,
                .out_step = product->out_step,
                .depth = depth,
                .width = width,
                .add = product->add || k > 0,
                .absorbing = product->absorbing,
                .scattered = left->inner_step == 1 && left->step > PANEL_DEPTH && j == 0,
                .goes_deeper = k + PANEL_DEPTH < product->inner,
                .ahead = &ahead,
            };
            const Real *next =
                right->step == 1 && j + 2 * width <= right->count ? panel.right + width : NULL;
            if (right->step != 1 || width < WIDTH || reused || sparse)
                pack_panel(&panel, right, packed);
            if (sparse)
                run_sparse_panel(&panel, &nonzeros, left->count, next, right->inner_step);
            else
                run_panel(&panel, product->lower ? j : 0, left->count);
        }
    }
}

static Real careful_dot(const Real *a, const Real *b, size_t length)
{
    Vec sum = splat(0);
    for (size_t k = 0; k < length; k += WIDTH) {
        size_t part = least_of(length - k, WIDTH);
        sum += scale(load_part(a + k, part), load_part(b + k, part));
    }
    return fold_lanes(sum, lanes_ADD);
}

/* Leaves the totals of `count` vectors, a power of two, in the first `count` lanes of v. */
INLINE void total_lanes(Vec *v, size_t count)
{
    UNROLLED
    for (int turn = 0; turn < __builtin_ctz(WIDTH); turn++) {
        size_t pairs = count >> (turn + 1);
        if (!pairs)
            v[0] = evens(v[0], v[0]) + odds(v[0], v[0]);
        UNROLLED
        for (size_t i = 0; i < pairs; i++)
            v[i] = evens(v[2 * i], v[2 * i + 1]) + odds(v[2 * i], v[2 * i + 1]);
    }
}

INLINE void dot_step(Vec *sums, const Real *const *a, const Real *const *b, size_t rows,
                     size_t columns, size_t k, size_t part)
{
    UNROLLED
    for (size_t j = 0; j < columns; j++) {
        Vec right = load_part(b[j] + k, part);
        UNROLLED
        for (size_t i = 0; i < rows; i++)
            sums[i * columns + j] = fused(load_part(a[i] + k, part), right, sums[i * columns + j]);
    }
}

/* A block that passes the edge of the result repeats the last row or column, and drops it. */
INLINE void dot_block(const Product *p, size_t row, size_t column, size_t rows, size_t columns,
                      Lookahead *ahead)
{
    size_t height = least_of(rows, p->left.count - row);
    size_t width = least_of(columns, p->right.count - column);
    const Real *a[MOST_DOTS];
    const Real *b[MOST_DOTS];
    UNROLLED
    for (size_t i = 0; i < rows; i++)
        a[i] = (const Real *)p->left.data + (row + least_of(i, height - 1)) * p->left.step;
    UNROLLED
    for (size_t j = 0; j < columns; j++)
        b[j] = (const Real *)p->right.data + (column + least_of(j, width - 1)) * p->right.step;

    Vec sums[MOST_DOTS];
    UNROLLED
    for (size_t i = 0; i < rows * columns; i++)
        sums[i] = splat(0);
    size_t k = 0;
    for (; k + WIDTH <= p->inner; k += WIDTH) {
        trickle(ahead, rows == 1 ? 8 : 1);
        dot_step(sums, a, b, rows, columns, k, WIDTH);
    }
    if (k < p->inner)
        dot_step(sums, a, b, rows, columns, k, p->inner - k);
    total_lanes(sums, rows * columns);

    _Alignas(Vec) Real totals[MOST_DOTS];
    Vec all = splat(0);
    UNROLLED
    for (size_t i = 0; i < rows * columns; i += WIDTH) {
        store(totals + i, sums[i / WIDTH]);
        all += sums[i / WIDTH];
    }
    if (p->absorbing && any(not_a_number(all)))
        UNROLLED
    for (size_t i = 0; i < rows * columns; i++)
        totals[i] = careful_dot(a[i / columns], b[i % columns], p->inner);
    for (size_t i = 0; i < height; i++) {
        Real *restrict out = (Real *)p->out + (row + i) * p->out_step + column;
        const Real *total = totals + i * columns;
        if (width == columns && p->add)
            for (size_t j = 0; j < columns; j++)
                out[j] += total[j];
        else if (width == columns)
            memcpy(out, total, columns * sizeof *out);
        else
            UNROLLED
        for (size_t j = 0; j < columns; j++)
            if (j < width)
                out[j] = p->add ? out[j] + total[j] : total[j];
    }
}

/* The right factor may be examples, so each of its rows is finished with before the next. */
INLINE void dot_blocks(const Product *p, size_t rows, size_t columns)
{
    Lookahead ahead = p->ahead;
    for (size_t j = 0; j < p->right.count; j += columns) {
        size_t i = p->lower ? j / rows * rows : 0;
        for (; i + rows / 2 < p->left.count; i += rows)
            dot_block(p, i, j, rows, columns, &ahead);
        if (rows > 1 && i < p->left.count)
            dot_block(p, i, j, rows / 2, columns, &ahead);
    }
}

/* Four sums, so that none waits for the last step of another. */
static void single_dot(const Product *p)
{
    const Real *a = p->left.data;
    const Real *b = p->right.data;
    Vec sums[4] = {0};
    size_t k = 0;
    for (; k + 4 * WIDTH <= p->inner; k += 4 * WIDTH)
        UNROLLED
    for (size_t i = 0; i < 4; i++)
        dot_step(&sums[i], &a, &b, 1, 1, k + i * WIDTH, WIDTH);
    for (; k < p->inner; k += WIDTH)
        dot_step(sums, &a, &b, 1, 1, k, least_of(p->inner - k, WIDTH));
    Real total = fold_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]), lanes_ADD);
    if (p->absorbing && isnan(total))
        total = careful_dot(a, b, p->inner);
    Real *out = p->out;
    *out = p->add ? *out + total : total;
}

/* Whether adding up lanes costs less than transposing and padding the right factor. */
static bool suits_dots(const Product *p)
{
    if (p->left.inner_step != 1 || p->right.inner_step != 1 ||
        (p->inner < WIDTH && p->right.count >= WIDTH))
        return false;
    return p->right.count <= WIDTH / 2 || p->left.count <= 2 ||
           (p->inner >= 8 * WIDTH && p->left.count <= (p->lower ? 16 * WIDTH : most_of(WIDTH, 12)));
}

static void multiply(const Product *product)
{
    if (!suits_dots(product)) {
        multiply_by_panels(product);
        return;
    }
    if (product->left.count > 1)
        dot_blocks(product, DOT_ROWS, DOT_COLUMNS);
    else if (product->right.count > 1)
        dot_blocks(product, 1, 8);
    else
        single_dot(product);
    if (product->offsets)
        map_ADD(&(Sweep){product->left.count,
                         product->right.count,
                         product->out,
                         product->out_step,
                         {product->out, product->offsets},
                         {product->out_step, 1},
                         {false, true}});
}

/* One vector of lanes, for a block of the result. Edges are handled as in dot_block. Gives false
 * if it may hold a NaN. */
INLINE bool lanes_block(const Product *p, size_t lanes, size_t lane, size_t row, size_t column,
                        size_t rows, size_t columns, bool careful)
{
    size_t height = least_of(rows, p->left.count - row);
    size_t width = least_of(columns, p->right.count - column);
    size_t part = least_of(lanes - lane, WIDTH);
    const Real *a = (const Real *)p->left.data + row * p->left.step * lanes + lane;
    const Real *b = (const Real *)p->right.data + column * p->right.step * lanes + lane;
    Vec sums[MOST_DOTS];
    UNROLLED
    for (size_t i = 0; i < rows * columns; i++)
        sums[i] = splat(0);
    for (size_t k = p->inner; k > 0;
         k--, a += p->left.inner_step * lanes, b += p->right.inner_step * lanes)
        UNROLLED
    for (size_t i = 0; i < rows * columns; i++) {
        Vec left = load_part(a + least_of(i / columns, height - 1) * p->left.step * lanes, part);
        Vec right = load_part(b + least_of(i % columns, width - 1) * p->right.step * lanes, part);
        sums[i] = careful ? sums[i] + scale(left, right) : fused(left, right, sums[i]);
    }
    Real *out = (Real *)p->out + (row * p->out_step + column) * lanes + lane;
    size_t out_step = p->out_step;
    Vec all = splat(0);
    UNROLLED
    for (size_t i = 0; i < rows * columns; i++) {
        all += sums[i];
        if (i / columns < height && i % columns < width)
            store_part(out + (i / columns * out_step + i % columns) * lanes, sums[i], part);
    }
    return !any(not_a_number(all));
}

INLINE bool lanes_blocks(const Product *p, size_t lanes, size_t lane, size_t rows, size_t columns,
                         bool careful)
{
    bool sound = true;
    for (size_t i = 0; i < p->left.count; i += rows)
        for (size_t j = 0; j < p->right.count; j += columns)
            sound &= lanes_block(p, lanes, lane, i, j, rows, columns, careful);
    return sound;
}

static void multiply_lanes(const Product *p, size_t lanes)
{
    for (size_t lane = 0; lane < lanes; lane += WIDTH) {
        bool whole = lane + WIDTH <= lanes && p->left.count > 1 && p->right.count > 1;
        bool sound = whole ? lanes_blocks(p, lanes, lane, DOT_ROWS, DOT_COLUMNS, false)
                           : lanes_blocks(p, lanes, lane, 1, 1, false);
        if (!sound && p->absorbing)
            lanes_blocks(p, lanes, lane, 1, 1, true);
    }
}

#endif
