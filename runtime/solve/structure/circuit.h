/* runtime/solve/structure/circuit.h: a loss as a function of its scores (structure.h), one number
 * at a time.
 *
 * Shapes are unrolled away, and all that does not depend on the scores is left to the engine. */
#ifndef HYPO_CIRCUIT_H
#define HYPO_CIRCUIT_H

#include "runtime/solve/structure/structure.h"

/* PRIM_PARAMETER is score `first`, and PRIM_CONSTANT is known value `first`. Any other gate has
 * `count` earlier gates as operands, listed in `wires` from `first`: it is an elementwise
 * primitive, the SUM, LEAST or GREATEST of them, or the TAKE of a position and its candidates. */
typedef struct {
    Prim prim;
    uint32_t first, count;
} Gate;

typedef struct {
    bool usable; /* the loss is small enough, and each step may be piecewise linear */
    VECTOR(Gate) gates;
    VECTOR(uint32_t) wires;
    uint32_t output;
    Formula *knowns; /* a vector for each example; NULL if there are none */
    size_t known_count;
} Circuit;

/* The formula must have scores. */
const Circuit *circuit_of(Context *cx, Formula *loss);

#endif
