/* runtime/integrate/integral.h: the expectation of a formula over a few draws, without chance: by
 * summing over the finite ones, and by quadrature over one or two continuous ones. */
#ifndef HYPO_INTEGRAL_H
#define HYPO_INTEGRAL_H

#include "runtime/formula/graph.h"

/* A variable of integration. A draw is a function of one, and its weight is the chance of the
 * variable's value: a mass where that is one of 1 .. count, and else a density on (0, 1). */
typedef struct {
    NodeId node, weight;
    size_t count; /* 0: continuous. 1: no draw, but a factor such as a condition brings */
    bool open;    /* it stands for an unbounded range, which is cut off at 0 and 1 */
} Variable;

typedef struct {
    NodeId output, fault;
    const Variable *variables;
    size_t variable_count;
} Integrand;

typedef enum {
    INTEGRAL_FAILED, /* the cause is in the context */
    INTEGRAL_SUMMED,
    INTEGRAL_BY_QUADRATURE,
    INTEGRAL_DECLINED, /* too large, a jump that cannot be placed, or a value that is not finite */
    INTEGRAL_REJECTS,  /* the formula rejects an outcome of a sum */
    INTEGRAL_DIVERGES,
} Integration;

typedef struct Integral Integral;

/* It adds to the graph, but does not keep it. Several threads may use one at once. */
Integral *integral_new(Context *cx, Graph *graph, const Integrand *integrand);
void integral_free(Integral *integral);

/* Fills one value for each entry of the output, and a bound on the error of any of them. The
 * parameters are doubles. */
Integration integral_value(Context *cx, const Integral *integral, const Tensor *parameters,
                           double *values, double *error);

#endif
