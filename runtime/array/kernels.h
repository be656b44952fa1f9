/* runtime/array/kernels.h: the inner loops, built once for each instruction set and precision.
 *
 * A kernel runs on one thread, allocates nothing and cannot fail. Sizes and steps count elements.
 * None touches memory past the end of a row, so nothing is padded. */
#ifndef HYPO_KERNELS_H
#define HYPO_KERNELS_H

#include "runtime/array/batch.h"
#include "runtime/array/operation.h"

static inline size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t most_of(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* How many pieces of `size` cover `count`. */
static inline size_t pieces_of(size_t count, size_t size)
{
    return (count + size - 1) / size;
}

/* An elementwise primitive over `rows` runs of `length` elements. */
typedef struct {
    size_t rows, length;
    void *out;
    size_t out_step; /* from one run to the next */
    const void *in[3];
    size_t steps[3];
    bool spread[3]; /* the operand has one number for a whole run */
} Sweep;

/* An array seen as outer x length x inner, and what is made of it along the middle axis. */
typedef struct {
    void *out;
    const void *in;
    size_t outer, length, inner;
} Fold;

/* Entry (i, k) is data[i * step + k * inner_step]. One of the steps is 1. */
typedef struct {
    const void *data;
    size_t count, step, inner_step;
} Factor;

/* Memory that will be read soon. Asking for it a little at a time, between other work, hides the
 * wait; asking for all at once only moves it. */
enum { CACHE_LINE_BYTES = 64 };
typedef struct {
    const char *start;
    size_t bytes;
} Lookahead;

static inline void look_ahead(Lookahead *ahead, size_t bytes)
{
    bytes = least_of(bytes, ahead->bytes);
    for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES)
        __builtin_prefetch(ahead->start + at, 0, 2);
    if (bytes) {
        ahead->start += bytes;
        ahead->bytes -= bytes;
    }
}

/* Asks for memory that will be written soon. If another core has read it, taking it back line by
 * line as it is written is several times slower. */
static inline void claim_lines(void *start, size_t bytes)
{
    for (char *line = start; line < (char *)start + bytes; line += CACHE_LINE_BYTES)
#ifdef __x86_64__ /* where the builtin asks only to read, unless every processor is known to have  \
                     this */
        __asm__ volatile("prefetchw %0" : : "m"(*line));
#else
        __builtin_prefetch(line, 1);
#endif
}

/* out[i * out_step + j] is the sum of left(i, k) * right(j, k) over k below `inner`. */
typedef struct {
    Factor left, right;
    size_t inner;
    void *out;
    size_t out_step;
    const void *offsets; /* NULL, or a number to add to each row */
    bool add;            /* to what `out` holds */
    bool absorbing;      /* zero times anything is zero */
    bool lower;          /* entries with j > i are not wanted, and may be left as they are */
    Lookahead ahead;     /* to be fetched meanwhile */
} Product;

/* `count` items, and for each the position of its row in a table of `length`. All are `width` wide.
 * The table's rows are `step` apart, and item n finds its own n * skew further on. */
typedef struct {
    void *table, *items;
    const void *positions;
    Precision precision; /* of the positions */
    size_t length, count, width, step, skew;
    bool one_item, one_position; /* the first stands for all */
} Picks;

/* From 0. NaN counts as the first. No branch depends on which position in range it is. */
static inline size_t clamped(double position, size_t length)
{
    double last = (double)(int64_t)length;
    position = last < position ? last : position;
    int64_t whole = (int64_t)(position > 0 ? position : 0);
    return (size_t)(whole - (whole > 0));
}

/* An n x n matrix and `columns` right sides; or as many of each as a vector has lanes, with the
 * lanes innermost. */
enum { MOST_SYSTEMS = 8 };
typedef struct {
    double *a, *b;
    size_t n, columns, lanes;
} Systems;

/* A symmetric matrix, which is to lose v w' + w v' and then to multiply `next`. Only its upper
 * triangle is kept, in bands of rows; `side` is a multiple of their height. */
enum { BAND = 8 };
typedef struct {
    double *a;
    size_t side;
    const double *v, *w, *next;
} Reflection;

/* Functions of one value that share most of their work. */
typedef enum { TWINS_SIN_COS, TWINS_SOFTPLUS_SIGMOID, TWINS_COUNT } Twins;

typedef struct {
    Precision precision;
    size_t size;  /* of an element */
    size_t lanes; /* of a vector */
    void (*map[PRIM_COUNT])(const Sweep *sweep);
    void (*fold[PRIM_COUNT])(const Fold *fold);
    void (*twins[TWINS_COUNT])(void *first, void *second, const void *in, size_t count);
    void (*multiply)(const Product *product);
    /* The same with a last axis of `lanes` on both factors and the result, lane by lane. Steps
     * count rows of lanes. */
    void (*multiply_lanes)(const Product *product, size_t lanes);
    /* `in` is rows x columns. */
    void (*transpose)(void *out, size_t out_step, const void *in, size_t in_step, size_t rows,
                      size_t columns);
    void (*gather)(const Picks *picks);  /* copies rows to their items */
    void (*scatter)(const Picks *picks); /* adds items to their rows */
    /* The stored rows of `count` examples from position `first`, one after another. */
    void (*widen)(void *out, const Rows *rows, const Batch *batch, size_t first, size_t count);
    bool (*finite)(const void *in, size_t count);
    /* Whether all are whole numbers from 1 to `length`. */
    bool (*positions)(const void *in, size_t count, size_t length);
    void (*accumulate)(double *sums, const void *in, size_t count);
    /* uniforms[i] is the first random_uniform() of random_stream(key, first + i). */
    void (*first_uniforms)(uint64_t key, uint64_t first, size_t count, double *uniforms);
    /* Only in 64 bits. The first copies the numbers that are at most the pivot, or `strictly` below
     * it, ahead of the others, and counts them. The second sorts numbers that are not NaN, also in
     * place, unless they are too many for the registers. */
    size_t (*partition)(double *to, const double *from, size_t count, double pivot, bool strictly);
    bool (*sort_few)(double *to, const double *from, size_t count);
    /* Only in 64 bits too. Gaussian elimination with the largest pivot of each column leaves the
     * factors in `a` and the solutions in `b`, and gives the sign of each lane's exchanges. */
    void (*eliminate)(const Systems *systems, double *signs);
    void (*judge_pivots)(const Systems *factored, bool *sound);
    /* Turns some rows into those of the upper Cholesky factor. They hold the negated matrix, plus
     * the products of the factor's earlier rows. */
    void (*root_rows)(const Systems *systems, size_t first, size_t end);
    /* Does one band, and adds its share of the product. */
    void (*reflect_rows)(const Reflection *reflection, size_t first, double *products);
} Kernels;

extern const Kernels kernels_portable_double, kernels_portable_single;
extern const Kernels kernels_avx2_double, kernels_avx2_single;
extern const Kernels kernels_avx512_double, kernels_avx512_single;

const Kernels *kernels_for(const Context *cx, Precision precision);

#endif
