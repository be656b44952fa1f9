/* runtime/array/sort.h: puts numbers in order, on all cores, with NaN last. */
#ifndef HYPO_SORT_H
#define HYPO_SORT_H

#include "runtime/array/tensor.h"

/* Sorts along the last axis. `sorted` has room for all the elements, and is not their own memory.
 */
bool sort_numbers(Context *cx, const Tensor *numbers, bool descending, double *sorted);

/* Gives the positions, from 1, of a vector's numbers in order. Equal ones stay as they were. */
bool sort_positions(Context *cx, const Tensor *numbers, bool descending, double *positions);

#endif
