/* runtime/array/operation.h: the primitives, and how one is applied to arrays at hand.
 *
 * Script arithmetic calls these directly and formulas record them in a graph; both run the same
 * kernels. Axes count from 0. Positions held in tensors count from 1, as in the language. */
#ifndef HYPO_OPERATION_H
#define HYPO_OPERATION_H

#include "runtime/array/tensor.h"

/* The analyses test ranges of this list, so a new primitive goes between two of its kind. */
// clang-format off
typedef enum {
    /* Element by element, broadcast as NumPy does. Truth is 1 or 0, and NaN passes through min
     * and max. MOD takes the sign of the divisor; ROUND takes halves away from zero. */
    PRIM_NEG, PRIM_ABS, PRIM_SIGN, PRIM_SQRT, PRIM_EXP, PRIM_LOG, PRIM_LOG2, PRIM_LOG1P, PRIM_SIN,
    PRIM_COS, PRIM_TAN, PRIM_ATAN, PRIM_TANH, PRIM_ERF, PRIM_LGAMMA, PRIM_FLOOR, PRIM_CEIL,
    PRIM_ROUND, PRIM_SIGMOID, PRIM_SOFTPLUS, PRIM_RELU, PRIM_NOT,
    PRIM_ADD, PRIM_SUB, PRIM_MUL, PRIM_DIV, PRIM_MOD, PRIM_POW, PRIM_MIN, PRIM_MAX,
    PRIM_LT, PRIM_LE, PRIM_EQ, PRIM_NE, PRIM_AND, PRIM_OR,
    PRIM_SELECT, /* (condition, then, otherwise) */

    /* Along `axis`, which goes, or over ALL_AXES. The first of equal extremes wins. */
    PRIM_SUM, PRIM_PROD, PRIM_LEAST, PRIM_GREATEST, PRIM_ARGMIN, PRIM_ARGMAX, PRIM_LOGSUMEXP,
    PRIM_CUMSUM, /* keeps its axis */

    PRIM_RESHAPE,   /* to `shape` */
    PRIM_BROADCAST, /* to `shape` */
    PRIM_TRANSPOSE, /* axis i of the result is axis shape.dims[i] of the operand */
    PRIM_SLICE,     /* `length` entries along `axis`, after skipping `start` */
    PRIM_CONCAT,    /* any number of operands, along `axis` */
    PRIM_TAKE,      /* (a, positions): the shape of positions replaces `axis`; they are clamped */
    PRIM_MATMUL,    /* vectors and matrices, as `@` */

    /* Square matrices. In a formula a singular or indefinite one gives NaN. */
    PRIM_CHOLESKY, /* lower */
    PRIM_SOLVE,    /* (A, b), b a vector or a matrix */
    PRIM_DET,

    PRIM_SPECIAL, /* (x, a, b): function number `start` of special.h */

    /* (A, x, ...): a vector against the rows of a matrix, in no more memory than the result. */
    PRIM_SQUARES, /* the squared distance of x to each row */
    PRIM_NEAREST, /* (A, x, tree): the positions of the `length` nearest rows, as in neighbours.h */
    PRIM_DESCEND, /* the position of the leaf that x reaches, the rows being forks of trees.h */

    /* Only in graphs. */
    PRIM_CONSTANT,
    PRIM_PARAMETER, /* `shape` entries of the flat parameters, from `start` */
    PRIM_EXAMPLE,   /* input `start` of the batch, seen as `shape` */
    PRIM_UNIFORM,   /* `shape` draws from (0, 1), fresh for each example; `start` is the stream */
    PRIM_TOTAL,     /* the weighted sum over the batch */
    PRIM_OUTER,     /* of two vectors; the TOTAL of one runs as a matrix product */

    /* The engine's own, which derivatives are made of. */
    PRIM_COPY,
    PRIM_SCALE,     /* a product in which zero absorbs even infinity and NaN */
    PRIM_POLYGAMMA, /* (x, n): derivative n + 1 of lgamma */
    PRIM_TANH_BACK, /* (dy, y): dy (1 - y^2), multiplied as by SCALE */
    PRIM_SCATTER,   /* (items, positions): undoes TAKE, adding into an axis of `length` zeros */

    /* Two primitives in one sweep, with the same roundings. Graphs do not hold them. */
    PRIM_MUL_ADD,
    PRIM_SCALE_ADD,

    PRIM_COUNT
} Prim;
// clang-format on

enum { ALL_AXES = -1 };

/* A primitive with its settings. Those that it does not use are zero. */
typedef struct {
    Prim prim;
    int axis;
    size_t start, length;
    Shape shape;
    bool absorbing; /* MATMUL, OUTER: terms are multiplied as by SCALE */
    bool backwards; /* CUMSUM: from the last entry to the first */
} Operation;

const char *prim_name(Prim prim);
bool prim_is_elementwise(Prim prim);
int prim_arity(Prim prim); /* -1: any */

/* An elementwise primitive as a C expression in the doubles a, b and c; NULL for the others. */
const char *prim_spelling(Prim prim);

/* An elementwise primitive on single numbers. Spare operands are ignored. */
double prim_on_numbers(Prim prim, double a, double b, double c);

/* The shape of the result, or an error that gives the operands' shapes in the user's words. Only
 * the operands' shapes are read. */
bool operation_shape(Context *cx, const Operation *op, const Tensor *operands, size_t count,
                     Shape *shape);

/* Fills `result`, whose shape came from operation_shape. It computes in the result's precision,
 * whatever the operands' are, on all cores if large. The result of an elementwise primitive may
 * lie on an operand of its own shape and precision. */
bool operation_run(Context *cx, const Operation *op, const Tensor *operands, size_t count,
                   const Tensor *result);

/* Whether no element is infinite or NaN. */
bool tensor_is_finite(Context *cx, const Tensor *tensor);

/* Whether all elements are whole numbers from 1 to `length`. */
bool tensor_holds_positions(Context *cx, const Tensor *tensor, size_t length);

/* Several elementwise primitives in one pass over memory. Slots 0 .. operand_count - 1 are the
 * operands, and each link's value takes the next slot; the last is the result, which may lie on an
 * operand. An operand has the result's shape and precision, or is one number. */
enum { MAX_CHAIN_OPERANDS = 16, MAX_CHAIN_LINKS = 24 };
typedef struct {
    Prim prim;
    int slots[3];
} ChainLink;
bool chain_run(Context *cx, const ChainLink *links, size_t link_count, const Tensor *operands,
               size_t operand_count, const Tensor *result);
/* The SUM, PROD, LEAST or GREATEST of all of that result, which is never held whole: of `form`,
 * only the shape and the precision are read. */
bool chain_reduce(Context *cx, const ChainLink *links, size_t link_count, const Tensor *operands,
                  size_t operand_count, const Tensor *form, Prim prim, double *answer);

#endif
