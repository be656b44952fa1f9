/* runtime/array/factor.h: factorisations of finite matrices of doubles that are not empty.
 *
 * Each overwrites `a`. False means a failure that is recorded in `cx`; what is wrong with a matrix
 * is told through `sound`. */
#ifndef HYPO_FACTOR_H
#define HYPO_FACTOR_H

#include "runtime/array/kernels.h"

/* How many lanes Systems of this size may have, if not one. Each lane gets its own answer. */
size_t factor_lanes(const Context *cx, size_t n);

/* Unless `a` is singular, solves for the columns of `b` in place. */
bool factor_solve(Context *cx, const Systems *systems, bool *sound);
bool factor_det(Context *cx, const Systems *systems, double *dets);

/* `a` is symmetric. Unless it is indefinite, it becomes its lower factor. */
bool factor_cholesky(Context *cx, const Systems *systems, bool *sound);

/* As linalg_eigen, but for the signs. */
bool factor_eigen(Context *cx, double *a, size_t n, size_t count, double *values, double *vectors);

/* As linalg_svd, but for the signs, with rows >= columns; `a` becomes u. */
bool factor_svd(Context *cx, double *a, size_t rows, size_t columns, double *values, double *v);

#endif
