/* runtime/solve/smooth/scaling.h: changes of variables that spare a solver the offsets and units of
 * raw columns. They steer its steps, and change neither the objective nor its minimum. */
#ifndef HYPO_SCALING_H
#define HYPO_SCALING_H

#include "runtime/solve/smooth/descent.h"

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
/* For Derive functions. A plan is given the shift as further parameters, after the formula's own,
 * and there is one for each variant. */
NodeId centred_features(Context *cx, Formula *formula, const Structure *structure, int variant);
NodeId less_shift(Context *cx, Graph *graph, NodeId features, size_t pivot, NodeId shift);

static inline int centring_variant(const Centring *centring)
{
    return centring->shift ? (int)centring->pivot + 1 : 0;
}

/* A gradient into the centred variables, and a step out of them. */
void centre_gradient(const Centring *centring, double *gradient);
void uncentre_step(const Centring *centring, double *step);

/* Estimates, from at most `rows` examples, the mean square by which each centred variable moves
 * the scores. It is 0 for one that does not move them there. */
bool find_spreads(Context *cx, Objective *objective, const Centring *centring, size_t rows,
                  double *spreads);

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
