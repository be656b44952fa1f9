/* runtime/array/linalg.h: factorisations of matrices at hand.
 *
 * They compute in 64 bits, whatever the precision of operands and results. The caller makes room
 * for the results; only their data and precision are read. An operand of the wrong shape, or one
 * that holds NaN or infinity, is an error in the user's words, found before any result is written.
 *
 * Large matrices go to LAPACK, which cannot be interrupted. */
#ifndef HYPO_LINALG_H
#define HYPO_LINALG_H

#include "runtime/array/tensor.h"

/* A matrix that is singular to working precision is an error. `x` is as large as `b`. */
bool linalg_solve(Context *cx, const Tensor *a, const Tensor *b, const Tensor *x);
bool linalg_inverse(Context *cx, const Tensor *a, const Tensor *inverse);
bool linalg_det(Context *cx, const Tensor *a, double *det);

/* a = lower @ transpose(lower). It must be symmetric and positive definite. */
bool linalg_cholesky(Context *cx, const Tensor *a, const Tensor *lower);

/* Of a symmetric matrix: n values, largest first, and the vectors as the columns of an n x n
 * matrix, each with its largest entry positive. */
bool linalg_eigen(Context *cx, const Tensor *a, const Tensor *values, const Tensor *vectors);
/* The same for the first `count` of them, from 1 to n. */
bool linalg_leading(Context *cx, const Tensor *a, size_t count, const Tensor *values,
                    const Tensor *vectors);

/* a = u @ diag(values) @ transpose(v), for an m x n matrix and k = min(m, n): u is m x k, v is
 * n x k, and the k values are largest first. Each column of v has its largest entry positive. */
bool linalg_svd(Context *cx, const Tensor *a, const Tensor *u, const Tensor *values,
                const Tensor *v);

#endif
