/* runtime/array/tensor.h: shapes, and views of numbers that lie row by row with no gaps. */
#ifndef HYPO_TENSOR_H
#define HYPO_TENSOR_H

#include "runtime/base/context.h"

enum { MAX_RANK = 6 };

/* Rank 0 is one number. */
typedef struct {
    int rank;
    size_t dims[MAX_RANK];
} Shape;

typedef enum { DOUBLE, SINGLE } Precision;

/* It owns nothing. */
typedef struct {
    void *data;
    Precision precision;
    Shape shape;
} Tensor;

#define SCALAR ((Shape){0})
#define VECTOR_OF(n) ((Shape){1, {n}})
#define MATRIX_OF(rows, columns) ((Shape){2, {rows, columns}})

static inline size_t shape_count(const Shape *shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count *= shape->dims[axis];
    return count;
}

static inline bool shape_equal(const Shape *a, const Shape *b)
{
    bool equal = a->rank == b->rank;
    for (int axis = 0; equal && axis < a->rank; axis++)
        equal = a->dims[axis] == b->dims[axis];
    return equal;
}

static inline size_t precision_size(Precision precision)
{
    return precision == SINGLE ? sizeof(float) : sizeof(double);
}

static inline double tensor_get(const Tensor *tensor, size_t i)
{
    return tensor->precision == SINGLE ? ((const float *)tensor->data)[i]
                                       : ((const double *)tensor->data)[i];
}

static inline void tensor_set(const Tensor *tensor, size_t i, double x)
{
    if (tensor->precision == SINGLE)
        ((float *)tensor->data)[i] = (float)x;
    else
        ((double *)tensor->data)[i] = x;
}

/* Copies every element, changing the precision if need be. The counts are equal. */
void tensor_copy(const Tensor *to, const Tensor *from);

/* For messages: "a number", "a vector of 5", "a 3 x 4 matrix", "a 2 x 3 x 4 array". */
typedef struct {
    char chars[160];
} ShapeText;
ShapeText shape_text(const Shape *shape);

#endif
