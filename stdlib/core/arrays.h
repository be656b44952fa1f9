/* stdlib/core/arrays.h: how the library's functions take lists and arrays. */
#ifndef HYPO_ARRAYS_H
#define HYPO_ARRAYS_H

#include "interp/native.h"

enum { POLL_EVERY = 1 << 14 }; /* items between calls of keep_going() */

static inline const Array *as_vector(Value v)
{
    const Array *array = as_array(v);
    return array && array->tensor.shape.rank == 1 ? array : NULL;
}

/* A list as it is, and the items of a finite set, a tuple or a sample as one. */
Value list_from(Vm *vm, Value v);

/* Checks an axis from 1, and gives it from 0. nil is ALL_AXES. */
bool axis_from(Vm *vm, Value v, const Shape *shape, int *axis);

#endif
