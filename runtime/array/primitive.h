/* runtime/array/primitive.h: how the engine evaluates a primitive, for one example or for many.
 *
 * A value has one more axis than its shape says, innermost: its lanes, one for each example of a
 * tile. A value that is the same for all of them has one lane, and so has every array of a script.
 * The result has as many lanes as the operand with most. */
#ifndef HYPO_PRIMITIVE_H
#define HYPO_PRIMITIVE_H

#include "runtime/array/kernels.h"

typedef struct {
    void *data;
    Precision precision;
    const Shape *shape;
    size_t count, lanes;
} Operand;

/* The result is not empty. All is in the precision of the kernels, except perhaps positions. */
typedef struct {
    Context *cx;
    const Kernels *kernels;
    const Operation *op;
    const Operand *in;
    size_t arity;
    Operand out;
} Call;

typedef bool Evaluator(const Call *call);

/* NULL for the primitives that only graphs have. */
Evaluator *prim_evaluator(Prim prim);

Evaluator run_map, run_reshape, run_broadcast, run_transpose, run_slice, run_concat; /* walk.c */
Evaluator run_reduce, run_cumsum;                                                    /* reduce.c */
Evaluator run_take, run_scatter;                                                     /* gather.c */
Evaluator run_matmul, run_outer;                                                     /* product.c */
Evaluator run_square;                                                                /* linalg.c */
Evaluator run_special;                                                               /* special.c */
Evaluator run_squares, run_nearest, run_descend; /* runtime/points/primitives.c */

/* SCATTER without clearing the result first. If that has one lane, it gets the sum of all. */
bool scatter_add(const Call *call);

/* Splits a large product among the cores, by blocks of its result, which is not empty. */
bool product_run(Context *cx, const Kernels *kernels, const Product *product);

/* The side of a MATMUL as a factor, with steps that count entries of the shape. */
Factor matmul_factor(const Operand *operand, bool on_left);

/* A shape seen as outer x length x inner, about one axis or ALL_AXES. */
typedef struct {
    size_t outer, length, inner;
} AxisView;

static inline AxisView axis_view(const Shape *shape, int axis)
{
    AxisView view = {1, 1, 1};
    for (int i = 0; i < shape->rank; i++)
        *(axis == ALL_AXES || i == axis ? &view.length
          : i < axis                    ? &view.outer
                                        : &view.inner) *= shape->dims[i];
    return view;
}

static inline void *element_at(const void *data, size_t index, size_t size)
{
    return (char *)data + index * size;
}

static inline size_t operand_index(const Operand *operand, size_t i, size_t lane)
{
    return operand->lanes == 1 ? i : i * operand->lanes + lane;
}

static inline double operand_get(const Operand *operand, size_t i, size_t lane)
{
    size_t at = operand_index(operand, i, lane);
    return operand->precision == SINGLE ? ((const float *)operand->data)[at]
                                        : ((const double *)operand->data)[at];
}

static inline void operand_set(const Operand *operand, size_t i, size_t lane, double x)
{
    size_t at = operand_index(operand, i, lane);
    if (operand->precision == SINGLE)
        ((float *)operand->data)[at] = (float)x;
    else
        ((double *)operand->data)[at] = x;
}

/* Work on fewer elements than this stays on one thread. A task takes about half as many. */
enum { PARALLEL_FROM = 1 << 16 };

#endif
