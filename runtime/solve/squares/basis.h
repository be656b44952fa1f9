/* runtime/solve/squares/basis.h: directions that a design matrix A maps to orthonormal vectors, and
 * those that it maps to rounding errors.
 *
 * This is the inverse of the R in A = QR, found as in CholeskyQR2 (Yamamoto and others 2015). A
 * Gram matrix settles the directions that keep a fair share of their length once the others are
 * taken out. Those that do not are measured again, by the Gram matrix in the new basis. So every
 * pass is a matrix product, one is enough as a rule, and the limit is that of QR. */
#ifndef HYPO_BASIS_H
#define HYPO_BASIS_H

#include "runtime/solve/smooth/descent.h"

typedef struct {
    size_t width;
    /* Rows: `rank` orthonormal directions, those that are still in doubt, and `nullity` null ones.
     */
    double *directions;
    size_t rank, nullity;
    double *norms; /* of A's columns */
    double *lengths, *column;
    size_t rounds;
} Basis;

bool basis_init(Context *cx, Objective *objective, size_t width, Basis *basis);

/* One round, from the Gram matrix of the directions, which it spoils. */
bool basis_improve(Context *cx, Basis *basis, double *gram);

static inline bool basis_is_settled(const Basis *basis)
{
    return basis->rank + basis->nullity == basis->width;
}

/* The largest variance inflation factor: about the condition number of the scaled Gram matrix. */
double basis_condition(const Basis *basis);

/* Makes the null directions ready for basis_solve; `penalized` is 1 or 0 for each column. */
void basis_finish(Basis *basis, const double *penalized);

/* The x that solves A' A x = b and whose penalised entries, and then all, have the least norm. */
void basis_solve(const Basis *basis, const double *penalized, const double *b, double *x);

#endif
