/* runtime/solve/smooth/curvature.h: second derivatives of a loss of linear scores. */
#ifndef HYPO_CURVATURE_H
#define HYPO_CURVATURE_H

#include "runtime/solve/smooth/scaling.h"

/* The sums over a batch that Newton's method needs, where the structure has features. */
typedef struct {
    /* Where the loss has straight stretches, this times slope^2 / |loss| is added to each example's
     * curvature. At 1 that is reweighted least squares, which makes headway from any distance. */
    double reweighting;
    double *parameters; /* room for those of the plan, and for its gradient */
    double *blocks;     /* see design.h */
} Curvature;
static inline bool is_reweighted(const Structure *structure)
{
    return structure->features != NO_NODE && structure->score_count == 1 && !structure->smooth;
}
bool curvature_init(Context *cx, Objective *objective, Curvature *curvature);
/* Fills the blocks with the mean loss's second derivatives in the centred variables, and the point
 * with that loss and its gradient. It rejects no example whatever the parameters: that is left to
 * the formula itself. */
bool curvature_at(Context *cx, Objective *objective, const Centring *centring, const Batch *batch,
                  Curvature *curvature, Point *point);
/* A softmax does not change when all scores rise together. Curvature is put along each such
 * direction, or else rounding would decide how far the steps wander in it. */
void pin_common_shifts(const Objective *objective, double *hessian);

#endif
