/* runtime/formula/one_hot.c: see one_hot.h. */
#include "runtime/formula/one_hot.h"

enum { LONG_VECTOR = 256 };

/* The x of `x == [1, 2, ..., n]` for a large n, or else NO_NODE. */
static NodeId hot_position(const Graph *graph, NodeId id)
{
    const Node *node = graph_node(graph, id);
    if (node->op.prim != PRIM_EQ || node->shape.rank != 1 || node->shape.dims[0] <= LONG_VECTOR)
        return NO_NODE;
    const Node *positions = graph_node(graph, node->args[1]);
    if (graph_shape(graph, node->args[0]).rank != 0 || positions->op.prim != PRIM_CONSTANT)
        return NO_NODE;
    for (size_t i = 0; i < node->shape.dims[0]; i++)
        if (tensor_get(&positions->constant, i) != (double)i + 1)
            return NO_NODE;
    return node->args[0];
}

/* `side` is that of the vector in the product, and `axis` the inner one of the table. */
static NodeId stretch_product(const Draft *d, NodeId table, int axis, int side, NodeId stretch)
{
    Context *cx = d->cx;
    Graph *graph = d->graph;
    NodeId position = stretch == NO_NODE ? NO_NODE : hot_position(graph, stretch);
    if (position == NO_NODE)
        return graph_apply(cx, graph, &d->op,
                           (NodeId[]){side ? table : stretch, side ? stretch : table}, 2);
    NodeId last = graph_number(cx, graph, (double)graph_count(graph, stretch));
    NodeId nearest = graph_unary(cx, graph, PRIM_FLOOR, position);
    nearest = graph_binary(cx, graph, PRIM_MAX, nearest, graph_number(cx, graph, 1));
    nearest = graph_binary(cx, graph, PRIM_MIN, nearest, last);
    NodeId line = graph_apply(cx, graph, &(Operation){.prim = PRIM_TAKE, .axis = axis},
                              (NodeId[]){table, position}, 2);
    return graph_binary(cx, graph, PRIM_MUL, graph_binary(cx, graph, PRIM_EQ, position, nearest),
                        line);
}

/* Where the stretch that starts at part `first` ends: after one that is hot, or before the next. */
static size_t stretch_end(const Graph *graph, const NodeId *parts, size_t count, size_t first)
{
    size_t end = first;
    while (end < count && hot_position(graph, parts[end]) == NO_NODE)
        end++;
    return end == first ? first + 1 : end;
}

NodeId rewrite_one_hot_product(const Draft *d)
{
    Graph *graph = d->graph;
    int side = graph_node(graph, d->args[1])->varying;
    NodeId vector = d->args[side], table = d->args[1 - side], sum = NO_NODE;
    const Node whole = *graph_node(graph, vector);
    if (!whole.varying || whole.shape.rank != 1 || graph_node(graph, table)->varying)
        return NO_REWRITE;
    const NodeId *parts = whole.op.prim == PRIM_CONCAT ? whole.args : &vector;
    size_t count = whole.op.prim == PRIM_CONCAT ? (size_t)whole.arity : 1;
    if (stretch_end(graph, parts, count, 0) == count && hot_position(graph, *parts) == NO_NODE)
        return NO_REWRITE;
    int axis = side ? graph_shape(graph, table).rank - 1 : 0;
    for (size_t first = 0, start = 0, end; first < count; first = end) {
        end = stretch_end(graph, parts, count, first);
        NodeId stretch = graph_concat(d->cx, graph, parts + first, end - first, 0);
        if (stretch == NO_NODE)
            return NO_NODE;
        size_t length = graph_count(graph, stretch);
        NodeId lines = graph_slice(d->cx, graph, table, axis, start, length);
        NodeId term = stretch_product(d, lines, axis, side, stretch);
        sum = first ? graph_binary(d->cx, graph, PRIM_ADD, sum, term) : term;
        start += length;
    }
    return sum;
}
