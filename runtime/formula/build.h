/* runtime/formula/build.h: what the engine's own files use to build graphs, beyond graph.h. */
#ifndef HYPO_BUILD_H
#define HYPO_BUILD_H

#include "runtime/formula/graph.h"

/* A node that is about to be added. Nothing in it points into the graph's array of nodes. */
typedef struct {
    Context *cx;
    Graph *graph;
    Operation op;
    const NodeId *args;
    size_t arity;
    Shape shape;
} Draft;

enum { NO_REWRITE = -2 };

/* Another node with the draft's value, NO_REWRITE, or NO_NODE after a failure. */
NodeId graph_rewrite(const Draft *draft);

/* The node prim(a) if the graph has it, or else NO_NODE. */
NodeId graph_find(const Graph *graph, Prim prim, NodeId a);

/* One constant, however large. */
NodeId graph_zeros(Context *cx, Graph *graph, Shape shape);
NodeId graph_broadcast(Context *cx, Graph *graph, NodeId a, Shape shape);
NodeId graph_concat(Context *cx, Graph *graph, const NodeId *parts, size_t count, int axis);

/* For each node up to `output`, whether that is computed from it. The caller frees the array. */
bool *graph_ancestors(Context *cx, const Graph *graph, NodeId output);

/* Builds `output` of `source` again in `target`, which may borrow from it. */
NodeId graph_import(Context *cx, Graph *target, const Graph *source, NodeId output);

/* The adjoint `dy` of node `y`, on its way back to operand number `arg`. */
typedef struct {
    Context *cx;
    Graph *graph;
    NodeId y, dy;
    Node node; /* a copy of y's */
    int arg;
    size_t offset; /* CONCAT: where that operand starts along the axis */
} Pull;

enum { FLAT = -2 };

/* What it adds to the operand's adjoint, or FLAT for nothing. Broadcasting is not yet undone, and
 * what comes back from a SLICE is not yet padded. */
NodeId pull_back(const Pull *p);

static inline Shape graph_shape(const Graph *graph, NodeId id)
{
    return id == NO_NODE ? SCALAR : graph_node(graph, id)->shape;
}

static inline size_t graph_count(const Graph *graph, NodeId id)
{
    return shape_count(&graph_node(graph, id)->shape);
}

static inline Prim graph_prim(const Graph *graph, NodeId id)
{
    return graph_node(graph, id)->op.prim;
}

static inline NodeId graph_arg(const Graph *graph, NodeId id, int i)
{
    return graph_node(graph, id)->args[i];
}

#endif
