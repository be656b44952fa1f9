/* runtime/array/sort.h: puts numbers in order, on all cores, with NaN last. */
#ifndef HYPO_SORT_H
#define HYPO_SORT_H

#include "runtime/array/tensor.h"

/* Sorts 64-bit numbers along the last axis. `sorted` has room for all the elements, and is not
 * their own memory. */
bool sort_numbers(Context *cx, const Tensor *numbers, bool descending, double *sorted);

/* For each row along the last axis, gives only the `count` numbers that sorting would put at the
 * places `ranks`, which count from 0. All are NaN for a row that has one. */
bool sort_partly(Context *cx, const Tensor *numbers, const size_t *ranks, size_t count,
                 double *picked);

/* Gives the positions, from 1, of a vector's numbers in order. Equal ones stay as they were. */
bool sort_positions(Context *cx, const Tensor *numbers, bool descending, double *positions);

#endif
