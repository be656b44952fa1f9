/* runtime/formula/graph.h: the record of the primitives that a formula applies to one example.
 *
 * A node refers only to earlier nodes, so evaluation is one pass forwards and differentiation one
 * pass backwards. Equal nodes are shared, and constants are folded as nodes are added. Links are
 * indices because the array moves.
 *
 * A builder that fails records why in `cx` and returns NO_NODE. Given NO_NODE it returns NO_NODE,
 * so an expression of several calls needs one check. */
#ifndef HYPO_GRAPH_H
#define HYPO_GRAPH_H

#include "runtime/array/operation.h"
#include "runtime/base/memory.h"

typedef int32_t NodeId;
enum { NO_NODE = -1 };

typedef struct {
    Operation op;
    Shape shape;     /* for one example */
    bool varying;    /* it differs between examples */
    bool parametric; /* it depends on the parameters */
    int arity;
    const NodeId *args;
    Tensor constant;  /* PRIM_CONSTANT */
    bool borrowed;    /* the constant's numbers are not the graph's */
    const void *site; /* the graph's `site` when the node was first made */
} Node;

typedef struct Graph {
    VECTOR(Node) nodes;
    const void *site; /* the tracer's mark of the source position; opaque here */
    Arena arena;      /* operand lists and copied constants */
    struct Bucket *buckets;
    size_t bucket_count;
    int nesting; /* of rewrites in progress */
} Graph;

Graph *graph_new(Context *cx);
void graph_free(Graph *graph);

/* Valid until the next node is added. */
static inline const Node *graph_node(const Graph *graph, NodeId id)
{
    return &graph->nodes.items[id];
}

NodeId graph_number(Context *cx, Graph *graph, double x);
/* Up to COPIED_CONSTANT elements are copied; more are borrowed, and must outlive the graph and its
 * plans. */
enum { COPIED_CONSTANT = 256 };
NodeId graph_constant(Context *cx, Graph *graph, const Tensor *tensor);
/* The ranges of different parameter nodes do not overlap. */
NodeId graph_parameter(Context *cx, Graph *graph, size_t start, Shape shape);
NodeId graph_example(Context *cx, Graph *graph, int input, Shape shape);

NodeId graph_apply(Context *cx, Graph *graph, const Operation *op, const NodeId *args,
                   size_t count);
NodeId graph_unary(Context *cx, Graph *graph, Prim prim, NodeId a);
NodeId graph_binary(Context *cx, Graph *graph, Prim prim, NodeId a, NodeId b);
NodeId graph_select(Context *cx, Graph *graph, NodeId condition, NodeId then, NodeId otherwise);
NodeId graph_reduce(Context *cx, Graph *graph, Prim prim, NodeId a, int axis);
NodeId graph_reshape(Context *cx, Graph *graph, NodeId a, Shape shape);
NodeId graph_slice(Context *cx, Graph *graph, NodeId a, int axis, size_t start, size_t length);

/* Whether the node is a constant of one element, and if so, which. */
bool graph_is_number(const Graph *graph, NodeId id, double *x);

/* `output` built again with each of `from` replaced by the same entry of `to`. */
NodeId graph_substitute(Context *cx, Graph *graph, NodeId output, const NodeId *from,
                        const NodeId *to, size_t count);

/* The derivatives of the single number `output` by each of the nodes `by`, which need not be
 * leaves; each has its node's shape, and is a zero constant where there is no dependence. If the
 * output varies, so may they: one derivative for each example. If it is a TOTAL, derivatives by
 * nodes that do not vary are totals too. An arm of a SELECT that is not taken adds nothing, even
 * where its value is NaN. */
bool graph_derivatives(Context *cx, Graph *graph, NodeId output, const NodeId *by, size_t count,
                       NodeId *derivatives);

/* The derivative of the single number `output` by all `count` flat parameters, as one vector. */
NodeId graph_gradient(Context *cx, Graph *graph, NodeId output, size_t count);

#endif
