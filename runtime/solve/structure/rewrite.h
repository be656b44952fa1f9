/* runtime/solve/structure/rewrite.h: formulas that a solver makes from the one it is given. */
#ifndef HYPO_REWRITE_H
#define HYPO_REWRITE_H

#include "runtime/solve/structure/design.h"

typedef struct {
    NodeId output, fault; /* in the old graph; `fault` may be NO_NODE */
    size_t parameter_count;
    /* May be NULL. What stands in the new graph for a parameter or an input of the old one. */
    NodeId (*leaf)(Context *cx, Graph *graph, const Node *old, const void *data);
    const void *data;
} Rewrite;

/* A formula with a graph of its own. It borrows large constants, so `source` must outlive it. */
Formula *formula_rewrite(Context *cx, Formula *source, const Rewrite *rewrite);

/* A loss with other scores (structure.h) in place of its own, which rejects no example. */
typedef struct {
    Formula *loss;
    Formula *copy; /* of the source, in whose graph the scores are built */
} Rescored;

typedef NodeId Scoring(Context *cx, Formula *copy, const Structure *structure, const void *data);

/* The caller frees it in any case. */
bool rescore(Context *cx, Formula *source, size_t parameter_count, Scoring *scoring,
             const void *data, Rescored *rescored);
void rescored_free(Rescored *rescored);

/* A parameter or an input as it was. */
NodeId same_leaf(Context *cx, Graph *graph, const Node *old);

/* What the parameter node `old` would be if `flat` were the vector of all parameters. */
NodeId parameter_from(Context *cx, Graph *graph, NodeId flat, const Node *old);

/* For each node up to the later of the two, whether either depends on it. The caller frees it. */
bool *graph_needed(Context *cx, const Graph *graph, NodeId output, NodeId fault);

#endif
