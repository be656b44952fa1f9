/* runtime/solve/structure/structure.h: what is known of a formula from its graph alone, never from
 * names.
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
    bool log_convex, log_concave; /* it is not negative, and its logarithm is so */
    bool convex_root;             /* likewise its square root, as of a sum of squares */
    bool smooth;                  /* twice differentiable wherever it is finite */
    bool stepped; /* constant between jumps: its gradient is 0 wherever it has one */
} Facts;

/* Fills in the facts of nodes 0 .. last. */
void facts_find(const Graph *graph, NodeId last, Facts *facts);
/* Whether the gradient flows through operand i: not for conditions, positions and steps. */
bool passes_gradient(Prim prim, int i);

typedef struct {
    const Facts *facts; /* by node, up to the output */

    const NodeId *score_nodes; /* rising */
    size_t score_node_count;
    size_t score_count; /* of numbers in them: k */
    NodeId scores;      /* all of them as one vector; NO_NODE if the parameters are not used */
    /* The output with the scores read from INPUT_EXTRA, as the vector `given_scores`. */
    NodeId of_scores, given_scores;

    /* Where score j is the sum over f of features[f] * w[places[j * width + f]], plus an offset,
     * and each parameter has one place. That is so of any single score, and of W @ x + b. */
    NodeId features; /* a vector of `width`, free of parameters; else NO_NODE */
    size_t width;
    const size_t *places;
    bool computes_features; /* the scores hold products or functions of the example's numbers */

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
    bool periodic; /* it takes a sine or a cosine of something that depends on the parameters */
    bool flat;     /* the gradient is zero by construction */
    bool draws;    /* it takes random draws, so no two evaluations agree */
} Structure;

/* Worked out once, and kept with the formula. It may be called inside a Derive function. */
const Structure *structure_of(Context *cx, Formula *formula);

/* The x of sqrt(x), also as `norm` writes it to have a gradient at 0; else NO_NODE. */
NodeId root_operand(const Graph *graph, NodeId id);
/* Finds `features` and the three fields after it. */
bool features_find(Context *cx, Arena *arena, Formula *formula, Structure *structure);

/* Finds `residuals` and the three fields after it. */
bool squares_find(Context *cx, Graph *graph, NodeId output, Structure *structure);

#endif
