/* runtime/capacity/reach.h: what interval arithmetic proves of a formula's values and slopes. */
#ifndef HYPO_REACH_H
#define HYPO_REACH_H

#include "runtime/capacity/subject.h"

/* Holds every entry of the output, for all parameters, points and labels; `labels` may be NULL. */
bool formula_extent(Context *cx, Formula *formula, const Subject *subject, const Space *labels,
                    Extent *extent);

typedef struct {
    double log_number; /* or infinity */
    bool convex;       /* shown to be so, as a set of functions */
    const char *reason;
} Covering;

/* Bounds how many balls of the sup norm, centred in the class, cover it. */
bool subject_covering(Context *cx, const Subject *subject, double radius, Covering *covering);

/* Whether `loss` depends on the parameters only through the output of `prediction`. */
bool formula_sees_only(Context *cx, Formula *loss, Formula *prediction, bool *only);

#endif
