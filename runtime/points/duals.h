/* runtime/points/duals.h: the problems that kernel machines solve on a Gram matrix. */
#ifndef HYPO_DUALS_H
#define HYPO_DUALS_H

#include "runtime/points/points.h"

/* A concave quadratic with the Hessian -gram, to be made greatest over coefficients that keep their
 * sum and stay within bounds. `slopes` is its gradient at the start. */
typedef struct {
    Points gram;
    const double *slopes, *lows, *highs;
} Dual;

/* Moves the coefficients until no pair that could move has slopes further apart than
 * `tolerance`, or for a number of steps that is in proportion to the size. */
bool improve_dual(Context *cx, const Dual *dual, double tolerance, double *coefficients);

/* Solves (gram + diag(ridge)) x = targets in place, and spoils `gram`, of which it reads the lower
 * half. It is not `sound` unless that matrix is positive definite. */
bool solve_ridge(Context *cx, double *gram, const double *ridge, size_t count, double *targets,
                 size_t columns, bool *sound);

#endif
