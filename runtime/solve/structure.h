/* runtime/solve/structure.h: what is known of a formula from its graph alone, never from names.
 *
 * A claim is made only where it is proved, so `false` means "not shown". The scores of a formula
 * are the fewest numbers that are affine in the parameters and through which alone the output sees
 * them: w @ x + b for a linear class. There always are some, at worst the parameters themselves. */
#ifndef HYPO_STRUCTURE_H
#define HYPO_STRUCTURE_H

#include "runtime/formula/formula.h"

/* How a node depends on the parameters. Each kind includes those before it. */
typedef enum {
    FORM_FREE, /* not at all */
    FORM_AFFINE,
    FORM_PIECEWISE, /* affine pieces joined by abs, relu, min, max and choices; it may jump */
    FORM_ANY,
} Form;

/* What holds for every entry of a node, as a function of the parameters, for every example. */
typedef struct {
    Form form;
    bool convex, concave;
    bool nonnegative, nonpositive;
    bool smooth;  /* twice differentiable wherever it is finite */
    bool stepped; /* constant between jumps: its gradient is 0 wherever it has one */
    bool jumps;   /* it adds or multiplies a parametric step, such as floor(w) or w > 0 */
} Facts;

typedef struct {
    const Facts *facts; /* by node, up to the output */

    const NodeId *score_nodes; /* rising */
    size_t score_node_count;
    size_t score_count; /* of numbers in them: k */
    NodeId scores;      /* all of them as one vector; NO_NODE if the parameters are not used */
    /* The output with the scores read from INPUT_EXTRA, as the vector `given_scores`. */
    NodeId of_scores, given_scores;

    /* Where the output is sum(residuals^2) + rest, and rest is free of parameters. A factor that
     * may be negative is under a square root, so the residuals of such an example are NaN. */
    NodeId residuals; /* a vector; NO_NODE if it is no sum of squares */
    NodeId rest;
    size_t residual_count;
    bool affine_residuals;

    bool smooth;
    bool differentiable;   /* almost everywhere, with a gradient that sees every dependence */
    bool piecewise_linear; /* in the scores, and so in the parameters; affine counts */
    bool convex;
    bool flat;  /* the gradient is zero by construction */
    bool draws; /* it takes random draws, so no two evaluations agree */
} Structure;

/* Worked out once, and kept with the formula. It may be called inside a Derive function. */
const Structure *structure_of(Context *cx, Formula *formula);

#endif
