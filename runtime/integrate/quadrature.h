/* runtime/integrate/quadrature.h: the integral of a tape over the unit interval or square, cut into
 * pieces on which it is smooth. */
#ifndef HYPO_QUADRATURE_H
#define HYPO_QUADRATURE_H

#include "runtime/integrate/survey.h"

typedef struct {
    int axes;
    bool open[MOST_AXES]; /* the integrand must have died away at the ends of this axis */
} Region;

typedef struct {
    double value, size, error; /* `size` is the integral of the absolute value */
} Area;

typedef struct {
    Context *cx;
    const Tape *tape;
    Region region;
    double *values; /* the tape's slots, for tape_load */
    Bound *bounds;
    Area total;
    double at_ends; /* the most that the integrand was at an open end */
    size_t work, next_poll;
    bool given_up;
} Quadrature;

bool quadrature_open(Context *cx, Quadrature *quadrature, const Tape *tape, Region region);
void quadrature_close(Quadrature *quadrature);

/* Adds the integral of the tape as it is loaded. False, with no error but an interrupt, if that
 * takes too much work or meets a value that is not finite. */
bool quadrature_add(Quadrature *quadrature);

double quadrature_error(const Quadrature *quadrature);
bool quadrature_converged(const Quadrature *quadrature);

#endif
