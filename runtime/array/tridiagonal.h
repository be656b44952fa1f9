/* runtime/array/tridiagonal.h: the first step in finding a symmetric matrix's eigenvalues. */
#ifndef HYPO_TRIDIAGONAL_H
#define HYPO_TRIDIAGONAL_H

#include "runtime/base/memory.h"

/* As LAPACK's dsytrd leaves it: reflection k is I - scales[k] v v', where v is 1 at k + 1 and
 * beyond that is row k of `reflections`. Those rows are `step` apart. */
typedef struct {
    size_t n, step;
    double *diagonal, *beside, *scales, *reflections;
} Tridiagonal;

/* LAPACK's dlarfg, which finds one reflection. */
typedef void Larfg(int *n, double *first, double *rest, int *step, double *scale);

/* The result lives in the arena. */
bool tridiagonal_of(Context *cx, Arena *arena, Larfg *larfg, const double *a, size_t n,
                    Tridiagonal *result);

#endif
