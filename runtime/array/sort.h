/* runtime/array/sort.h: puts numbers in order, on all cores, with NaN last. */
#ifndef HYPO_SORT_H
#define HYPO_SORT_H

#include "runtime/array/tensor.h"

/* `sorted` has room for all the elements, and is not their own memory. */
bool sort_numbers(Context *cx, const Tensor *numbers, bool descending, double *sorted);

/* Gives their positions from 1 instead. Equal numbers stay in the order that they had. */
bool sort_positions(Context *cx, const Tensor *numbers, bool descending, double *positions);

#endif
