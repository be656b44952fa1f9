/* runtime/solve/dense.h: the few vector and matrix loops that the solvers' own steps need.
 *
 * They run between passes over the sample, often on a handful of numbers, where a call into the
 * engine would cost more than the arithmetic. Matrices are n x n, row by row. */
#ifndef HYPO_DENSE_H
#define HYPO_DENSE_H

#include "runtime/base/context.h"

double dense_dot(const double *a, const double *b, size_t n);
/* y += factor * x */
void dense_add(double *y, double factor, const double *x, size_t n);
/* The same by the engine's kernels, which pay from about a hundred numbers. */
double long_dot(const Context *cx, const double *a, const double *b, size_t n);
void long_add(const Context *cx, double *y, double factor, const double *x, size_t n);
void dense_copy(double *to, const double *from, size_t n);
void dense_clear(double *x, size_t n);
bool dense_is_finite(const double *x, size_t n);
/* x' A x */
double dense_form(const double *a, const double *x, size_t n);

/* Turns the lower triangle into Cholesky's factor, and spoils the upper. False unless every pivot
 * is above `least` times its diagonal entry. */
bool dense_factor(const Context *cx, double *a, size_t n, double least);
/* x = A^-1 x, from the factor. */
void dense_solve(const double *factor, size_t n, double *x);
/* Makes it the factor, n - 1 wide, of A without row and column `dropped`. `room` holds 2 n. */
void dense_drop(double *factor, size_t n, size_t dropped, double *room);
bool dense_invert(Context *cx, const double *factor, size_t n, double *inverse);

#endif
