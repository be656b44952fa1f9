/* runtime/array/kernels/sorting.h: the two steps of quicksort, without branches on the numbers.
 * Only the 64-bit builds have them. */
#ifndef HYPO_SORTING_H
#define HYPO_SORTING_H

#include "runtime/array/kernels/lanes.h"

#if REAL_BYTES == 8

/* What is still free of the place where a partition is written: lows fill it from the start, and
 * highs from the end. */
typedef struct {
    Real *start, *end;
} Gap;

/* Both ends are written, and only the right one moves on. */
INLINE void deal_number(Gap *gap, Real x, Real pivot, bool strictly)
{
    bool is_low = strictly ? x < pivot : x <= pivot;
    gap->start[0] = gap->end[-1] = x;
    gap->start += is_low;
    gap->end -= !is_low;
}

INLINE Vec across(Vec a, int bits)
{
#define PARTNER(i) a[(i) ^ bits]
    return (Vec){LANES(PARTNER)};
}

#if VECTOR_BYTES == 64
/* Moves the lanes that are below the pivot, or at most that, ahead, and counts them. */
INLINE size_t lows_first(Vec *a, Real pivot, bool strictly)
{
    __mmask8 low = strictly ? _mm512_cmp_pd_mask(*a, splat(pivot), _CMP_LT_OQ)
                            : _mm512_cmp_pd_mask(*a, splat(pivot), _CMP_LE_OQ);
    Vec highs = _mm512_mask_compress_pd(*a, (__mmask8)~low, *a);
    *a = _mm512_mask_compress_pd(across(highs, WIDTH - 1), low, *a);
    return (size_t)__builtin_popcount(low);
}
#elif VECTOR_BYTES == 32
INLINE size_t lows_first(Vec *a, Real pivot, bool strictly)
{
    /* For each set of low lanes, where the halves of each lane come from. */
#define HALVES(lane) 2 * (lane), 2 * (lane) + 1
#define ORDER(a, b, c, d)                                                                          \
    {                                                                                              \
        HALVES(a), HALVES(b), HALVES(c), HALVES(d)                                                 \
    }
    static const __v8si orders[] = {
        ORDER(0, 1, 2, 3), ORDER(0, 1, 2, 3), ORDER(1, 0, 2, 3), ORDER(0, 1, 2, 3),
        ORDER(2, 0, 1, 3), ORDER(0, 2, 1, 3), ORDER(1, 2, 0, 3), ORDER(0, 1, 2, 3),
        ORDER(3, 0, 1, 2), ORDER(0, 3, 1, 2), ORDER(1, 3, 0, 2), ORDER(0, 1, 3, 2),
        ORDER(2, 3, 0, 1), ORDER(0, 2, 3, 1), ORDER(1, 2, 3, 0), ORDER(0, 1, 2, 3),
    };
    unsigned low = (unsigned)X86(movemask)((Vec)(strictly ? *a < pivot : *a <= pivot));
    *a = (Vec)_mm256_permutevar8x32_epi32((__m256i)*a, (__m256i)orders[low]);
    return (size_t)__builtin_popcount(low);
}
#endif

/* The gap is a whole number of vectors wide. */
INLINE void deal_lanes(Gap *gap, Vec a, Real pivot, bool strictly)
{
#ifdef X86
    size_t lows = lows_first(&a, pivot, strictly);
    store(gap->start, a);
    store(gap->end - WIDTH, a);
    gap->start += lows;
    gap->end -= WIDTH - lows;
#else
    UNROLLED
    for (int i = 0; i < WIDTH; i++)
        deal_number(gap, a[i], pivot, strictly);
#endif
}

/* Several vectors are read at once, since a load may wait to learn where earlier stores go. */
INLINE size_t deal_all(Real *to, const Real *from, size_t count, Real pivot, bool strictly)
{
    enum { HAND = 8 };
    Gap gap = {to, to + count};
    size_t i = 0;
    for (; i < count % WIDTH; i++)
        deal_number(&gap, from[i], pivot, strictly);
    for (; i + HAND * WIDTH <= count; i += HAND * WIDTH) {
        Vec hand[HAND];
        UNROLLED
        for (size_t j = 0; j < HAND; j++)
            hand[j] = load(from + i + j * WIDTH);
        UNROLLED
        for (size_t j = 0; j < HAND; j++)
            deal_lanes(&gap, hand[j], pivot, strictly);
    }
    for (; i < count; i += WIDTH)
        deal_lanes(&gap, load(from + i), pivot, strictly);
    return (size_t)(gap.start - to);
}

static size_t partition(double *to, const double *from, size_t count, double pivot, bool strictly)
{
    return strictly ? deal_all(to, from, count, pivot, true)
                    : deal_all(to, from, count, pivot, false);
}

/* On a tie, as of 0 with -0, both give `b`. */
INLINE Vec lower_of(Vec a, Vec b)
{
#ifdef X86
    return X86(min)(a, b);
#else
    return pick(a < b, a, b);
#endif
}

INLINE Vec higher_of(Vec a, Vec b)
{
#ifdef X86
    return X86(max)(a, b);
#else
    return pick(a > b, a, b);
#endif
}

/* Puts each number i in order with number i ^ bits. Number i is in lane i / rows of v[i % rows], so
 * that near neighbours, which meet most often, share a lane. */
INLINE void exchange(Vec *v, int rows, int bits)
{
    int lane_bits = bits / rows;
    Mask is_later = (Mask){LANES(SAME)} > ((Mask){LANES(SAME)} ^ lane_bits);
    UNROLLED
    for (int row = 0; row < rows; row++) {
        int other = row ^ (bits % rows);
        if (other < row)
            continue;
        Vec a = v[row], b = across(v[other], lane_bits);
        Vec low = lower_of(a, b), high = other == row ? higher_of(a, b) : higher_of(b, a);
        v[other] = across(pick(is_later, low, high), lane_bits);
        v[row] = pick(is_later, high, low);
    }
}

enum { MOST_SORTED_ROWS = 16 };

/* Moves each number as a perfect shuffle moves a card. */
INLINE void riffle(Vec *v, int rows)
{
#define FIRST_HALVES(i) ((i) / 2 + (i) % 2 * WIDTH)
#define SECOND_HALVES(i) (FIRST_HALVES(i) + WIDTH / 2)
    Vec mixed[MOST_SORTED_ROWS];
    UNROLLED
    for (int row = 0; row < rows; row += 2) {
        Vec a = v[row / 2], b = v[(row + rows) / 2];
        mixed[row] = __builtin_shufflevector(a, b, LANES(FIRST_HALVES));
        mixed[row + 1] = __builtin_shufflevector(a, b, LANES(SECOND_HALVES));
    }
    UNROLLED
    for (int row = 0; row < rows; row++)
        v[row] = mixed[row];
}

/* Batcher's bitonic network on 2^doublings vectors, which infinities fill up. */
INLINE void sort_in_registers(Real *to, const Real *from, size_t count, int doublings)
{
    int rows = 1 << doublings;
    Vec v[MOST_SORTED_ROWS];
    UNROLLED
    for (int row = 0; row < rows; row++) {
        size_t at = least_of((size_t)row * WIDTH, count), part = least_of(count - at, WIDTH);
        v[row] = row < rows / 2
                     ? load(from + row * WIDTH)
                     : pick(first_lanes(part), load_part(from + at, part), splat(INFINITY));
    }
    UNROLLED
    for (int merge = 0; merge < doublings + __builtin_ctz(WIDTH); merge++) {
        exchange(v, rows, (2 << merge) - 1);
        UNROLLED
        for (int step = merge - 1; step >= 0; step--)
            exchange(v, rows, 1 << step);
    }
    UNROLLED
    for (int i = 0; i < doublings; i++)
        riffle(v, rows);
    UNROLLED
    for (int row = 0; row < rows; row++) {
        size_t at = row < rows / 2 ? (size_t)row * WIDTH : least_of((size_t)row * WIDTH, count);
        store_part(to + at, v[row], row < rows / 2 ? WIDTH : least_of(count - at, WIDTH));
    }
}

static bool sort_few(double *to, const double *from, size_t count)
{
    if (count > MOST_SORTED_ROWS * WIDTH)
        return false;
    if (count > 8 * WIDTH)
        sort_in_registers(to, from, count, 4);
    else if (count > 4 * WIDTH)
        sort_in_registers(to, from, count, 3);
    else if (count > 2 * WIDTH)
        sort_in_registers(to, from, count, 2);
    else if (count > WIDTH)
        sort_in_registers(to, from, count, 1);
    else
        sort_in_registers(to, from, count, 0);
    return true;
}

#endif
#endif
