/* runtime/solve/retries/rotation.h: new features for a linear class whose own nearly depend on each
 * other, as timestamps do beside a bias, or the powers of a year.
 *
 * The parameters of each score become w = T v. T takes the features of free biases out of all the
 * others, and turns those of free `param`s until they are orthogonal. Neither changes a penalty or
 * a set, so v solves a problem of the same form. Where the scores have no features in common
 * (structure.h), all parameters are taken together, and each score counts as an example. */
#ifndef HYPO_ROTATION_H
#define HYPO_ROTATION_H

#include "runtime/solve/smooth/scaling.h"

typedef enum { ROLE_BIAS, ROLE_TURNED, ROLE_KEPT } Role;

typedef struct {
    size_t width;
    const size_t *places; /* as a structure's */
    size_t depth;         /* rows for each example */
    Role *roles;
    double *columns;    /* the features, in an orthonormal basis of what they span; one to a row */
    double *sizes;      /* their lengths at first */
    double *directions; /* the columns of T, likewise; 0 where the new feature is only rounding */
    double *floors;     /* the length below which a new feature is only rounding */
    Batch part;         /* the examples that were measured */
    Centring centring;
    double noise;    /* the share of its size below which a feature is only rounding */
    double faintest; /* the least share that the others leave of a feature that they do not span */
    bool extreme;    /* some feature cannot be squared, and the rest says nothing */
    bool spanned;    /* some feature counts as a combination of the others */
} Rotation;

/* For many features: T only takes a bias out of the others, and has no `directions`. `faintest` is
 * 1 if there is no bias to do that. */
bool rotation_centre(Context *cx, Arena *arena, const Problem *problem, const Structure *structure,
                     Rotation *rotation);

/* Sets all but the directions, from a part of the examples. If the features are well apart it sets
 * only `faintest`, to 1. */
bool rotation_measure(Context *cx, Arena *arena, const Problem *problem, const Structure *structure,
                      double noise, Rotation *rotation);
bool rotation_find(Context *cx, Arena *arena, const Problem *problem, Rotation *rotation);

#endif
