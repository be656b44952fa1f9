/* runtime/array/tensor.c: copying tensors, and putting shapes into words. */
#include "runtime/array/tensor.h"

#include <stdio.h>
#include <string.h>

void tensor_copy(const Tensor *to, const Tensor *from)
{
    size_t count = shape_count(&from->shape);
    if (to->precision == from->precision) {
        if (count)
            memmove(to->data, from->data, count * precision_size(to->precision));
    } else if (to->precision == SINGLE) {
        for (size_t i = 0; i < count; i++)
            ((float *)to->data)[i] = (float)((const double *)from->data)[i];
    } else {
        for (size_t i = 0; i < count; i++)
            ((double *)to->data)[i] = ((const float *)from->data)[i];
    }
}

ShapeText shape_text(const Shape *shape)
{
    ShapeText text = {"a number"};
    size_t room = sizeof text.chars;
    if (shape->rank == 1)
        snprintf(text.chars, room, "a vector of %zu", shape->dims[0]);
    if (shape->rank <= 1)
        return text;
    size_t used = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        used += (size_t)snprintf(text.chars + used, room - used, "%s %zu ", axis ? "x" : "a",
                                 shape->dims[axis]);
    snprintf(text.chars + used, room - used, "%s", shape->rank == 2 ? "matrix" : "array");
    return text;
}
