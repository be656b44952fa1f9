/* runtime/solve/scaling.h: changes of variables that spare a solver the offsets and units of raw
 * columns. They steer its steps, and change neither the objective nor its minimum. */
#ifndef HYPO_SCALING_H
#define HYPO_SCALING_H

#include "runtime/solve/descent.h"

/* Features less `shift` times the one at `pivot`, which is constant: an intercept. Only the
 * intercept's variable changes, and it is free, so bounds and penalties keep their form. */
typedef struct {
    const Structure *structure;
    size_t pivot;
    double *shift; /* `width` numbers, 0 at the pivot; NULL where there is no intercept */
    /* NULL, or for each feature whether it is a multiple of the intercept. Its variables stay at 0,
     * since their gradient is nothing but rounding. */
    bool *idle;
} Centring;

/* Roughly, from a few examples. */
bool centring_find(Context *cx, Objective *objective, Centring *centring);
/* A gradient into the centred variables, and a step out of them. */
void centre_gradient(const Centring *centring, double *gradient);
void uncentre_step(const Centring *centring, double *step);

/* Estimates, from at most `rows` examples, the mean square by which each centred variable moves
 * the scores. It is 0 for one that does not move them there. */
bool find_spreads(Context *cx, Objective *objective, const Centring *centring, size_t rows,
                  double *spreads);

/* The sums over a batch that Newton's method needs, where the structure has features. */
typedef struct {
    /* Where the loss has straight stretches, this times slope^2 / |loss| is added to each example's
     * curvature. At 1 that is reweighted least squares, which makes headway from any distance. */
    double reweighting;
    double *parameters; /* room for them, the shift and the reweighting */
    double *blocks;     /* see design.h */
} Curvature;
static inline bool is_reweighted(const Structure *structure)
{
    return structure->features != NO_NODE && structure->score_count == 1 && !structure->smooth;
}
bool curvature_init(Context *cx, Objective *objective, Curvature *curvature);
/* Fills the blocks with the mean loss's second derivatives in the centred variables, and the point
 * with that loss and its gradient. */
bool curvature_at(Context *cx, Objective *objective, const Centring *centring, const Batch *batch,
                  Curvature *curvature, Point *point);
/* A softmax does not change when all scores rise together. Curvature is put along each such
 * direction, or else rounding would decide how far the steps wander in it. */
void pin_common_shifts(const Objective *objective, double *hessian);

/* An approximate inverse of the Hessian, for methods that never form one. */
typedef struct {
    Centring centring;
    double *diagonal; /* of the Hessian, in the centred variables */
    double *inverse;  /* or else width x width, the same for each score */
    double *room;
} Scaling;

typedef enum {
    SCALE_NONE, /* centring alone, which leaves the norm of the penalised parameters as it is */
    SCALE_BEST, /* all correlations where that is cheap and no constraint forbids; else columns */
} ScalingKind;

/* `curvature` is a typical second derivative of the loss by a score. */
bool scaling_find(Context *cx, Objective *objective, ScalingKind kind, double curvature,
                  Scaling *scaling);
/* Turns a gradient into a step, less its sign. `movable` is 1 or 0 for each parameter, or NULL. */
bool scaling_apply(Context *cx, const Objective *objective, const Scaling *scaling,
                   const double *movable, double *v);

#endif
