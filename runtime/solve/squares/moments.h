/* runtime/solve/squares/moments.h: a sum of squares as rows of numbers, and the sums of their
 * products.
 *
 * Each example gives `depth` rows. A row holds `width` derivatives of a residual, then `sides`
 * residuals: several where the outputs share their features, as those of W @ x + b do. Residuals
 * that are affine in the parameters are taken at 0. */
#ifndef HYPO_MOMENTS_H
#define HYPO_MOMENTS_H

#include "runtime/solve/smooth/descent.h"

typedef struct {
    size_t depth, width, sides;
    const size_t *places; /* of the parameter for side s and derivative f, at s * width + f */
    bool lone; /* nothing but the residuals and a `rest` decides the loss or rejects it */
} Layout;

const Layout *layout_of(Context *cx, Formula *formula);

/* The weighted sums of the products of each two entries of a row: a square of width + sides.
 * `basis` is NULL, or `width` rows; the derivatives are then those along each of its rows. `rest`
 * is the weighted sum of the structure's. */
bool moments_at(Context *cx, const Problem *problem, const double *w, const double *basis,
                double *moments, double *rest);

/* The rows of a few examples, for affine residuals. */
bool moments_rows(Context *cx, Formula *formula, const Batch *batch, double *rows);

/* Half the gradient of the weighted sum of squares at `x`, both sides x width, with the rounding
 * errors of twice the working precision. */
bool precise_gradient(Context *cx, const Problem *problem, const double *x, double *gradient);

/* Least squares by conjugate gradients, which needs no moments. */
Descent conjugate_gradients;

#endif
