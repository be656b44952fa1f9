/* runtime/formula/derivative.c: differentiation in reverse, from graph to graph.
 *
 * Under a TOTAL, the adjoint of a varying node is that of one example, without its weight. The
 * sum is taken where an adjoint passes from a node that varies to one that does not. */
#include <stdlib.h>

#include "runtime/formula/build.h"

/* The adjoint of a slice. Those of one node are joined at the end, since padding each by itself
 * would make n slices of a vector cost n^2. */
typedef struct Piece {
    NodeId node;
    int axis;
    size_t start, length;
    struct Piece *next;
} Piece;

typedef struct {
    bool wanted; /* it depends on a node that we differentiate by */
    NodeId sum;  /* FLAT so far */
    NodeId own;  /* likewise: what one example adds to a shared number, whose total is taken once */
    Piece *pieces;
    size_t piece_count;
} Adjoint;

typedef struct {
    Context *cx;
    Graph *graph;
    Arena arena;
    Adjoint *adjoints;
    bool totals; /* the output does not vary */
} Reverse;

static bool add_to(Reverse *r, NodeId *sum, NodeId term)
{
    *sum = *sum == FLAT ? term : graph_binary(r->cx, r->graph, PRIM_ADD, *sum, term);
    return *sum != NO_NODE;
}

static int by_place(const void *one, const void *other)
{
    const Piece *a = one;
    const Piece *b = other;
    if (a->axis != b->axis)
        return a->axis - b->axis;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->node - b->node;
}

static NodeId zeros_along(Context *cx, Graph *graph, Shape shape, int axis, size_t length)
{
    shape.dims[axis] = length;
    return graph_broadcast(cx, graph, graph_number(cx, graph, 0), shape);
}

/* Joins as many of the sorted pieces as do not overlap, with zeros in the gaps, and leaves the
 * others in the array. `parts` has room for twice the pieces, and one more. */
static NodeId join_layer(Context *cx, Graph *graph, Shape shape, Piece *pieces, size_t *count,
                         NodeId *parts)
{
    int axis = *count ? pieces[0].axis : 0;
    size_t used = 0, left = 0, end = 0;
    for (size_t i = 0; i < *count; i++) {
        Piece piece = pieces[i];
        if (piece.axis != axis || piece.start < end) {
            pieces[left++] = piece;
            continue;
        }
        if (piece.start > end)
            parts[used++] = zeros_along(cx, graph, shape, axis, piece.start - end);
        parts[used++] = piece.node;
        end = piece.start + piece.length;
    }
    if (end < shape.dims[axis] || used == 0)
        parts[used++] = zeros_along(cx, graph, shape, axis, shape.dims[axis] - end);
    *count = left;
    return graph_concat(cx, graph, parts, used, axis);
}

static bool add_pieces(Reverse *r, NodeId id)
{
    Adjoint *adjoint = &r->adjoints[id];
    size_t count = adjoint->piece_count;
    Piece *pieces = ARENA_NEW(r->cx, &r->arena, Piece, count);
    NodeId *parts = ARENA_NEW(r->cx, &r->arena, NodeId, 2 * count + 1);
    if (r->arena.failed)
        return false;
    const Piece *piece = adjoint->pieces;
    for (size_t i = 0; i < count; i++, piece = piece->next)
        pieces[i] = *piece;
    qsort(pieces, count, sizeof *pieces, by_place);
    Shape shape = graph_shape(r->graph, id);
    while (count > 0)
        if (!add_to(r, &adjoint->sum, join_layer(r->cx, r->graph, shape, pieces, &count, parts)))
            return false;
    return true;
}

/* Sums over the axes along which an operand of this shape was broadcast. */
static NodeId unbroadcast(Reverse *r, NodeId term, Shape shape)
{
    Shape wide = graph_shape(r->graph, term);
    if (shape_equal(&wide, &shape))
        return term;
    if (shape_count(&shape) == 1)
        term = graph_reduce(r->cx, r->graph, PRIM_SUM, term, ALL_AXES);
    else
        for (int axis = wide.rank - 1, own = shape.rank - 1; axis >= 0; axis--, own--)
            if (wide.dims[axis] != (own < 0 ? 1 : shape.dims[own]))
                term = graph_reduce(r->cx, r->graph, PRIM_SUM, term, axis);
    return graph_reshape(r->cx, r->graph, term, shape);
}

static bool pass_to_operand(Reverse *r, const Pull *pull)
{
    NodeId arg = pull->node.args[pull->arg];
    Adjoint *adjoint = &r->adjoints[arg];
    const Operation *op = &pull->node.op;
    NodeId term = pull_back(pull);
    if (term == FLAT)
        return true;
    if (op->prim == PRIM_TOTAL && !r->totals)
        return fail(r->cx,
                    "a value that depends on the other examples has no derivative of its own");
    bool per_example = pull->node.varying || op->prim == PRIM_TOTAL;
    bool totalled = r->totals && per_example && !graph_node(r->graph, arg)->varying;
    if (totalled && graph_shape(r->graph, term).rank == 0)
        return add_to(r, &adjoint->own, term);
    if (totalled)
        term = graph_unary(r->cx, r->graph, PRIM_TOTAL, term);
    if (term == NO_NODE)
        return false;
    if (op->prim != PRIM_SLICE)
        return add_to(r, &adjoint->sum, unbroadcast(r, term, graph_shape(r->graph, arg)));
    Piece *piece = ARENA_NEW(r->cx, &r->arena, Piece, 1);
    if (!piece)
        return false;
    *piece = (Piece){term, op->axis, op->start, op->length, adjoint->pieces};
    adjoint->pieces = piece;
    adjoint->piece_count++;
    return true;
}

static bool pass_back(Reverse *r, NodeId id)
{
    Adjoint *adjoint = &r->adjoints[id];
    if (adjoint->own != FLAT &&
        !add_to(r, &adjoint->sum, graph_unary(r->cx, r->graph, PRIM_TOTAL, adjoint->own)))
        return false;
    if (adjoint->pieces && !add_pieces(r, id))
        return false;
    if (adjoint->sum == FLAT)
        return true;
    Pull pull = {r->cx, r->graph, id, adjoint->sum, *graph_node(r->graph, id), 0, 0};
    r->graph->site = pull.node.site;
    for (; pull.arg < pull.node.arity; pull.arg++) {
        NodeId arg = pull.node.args[pull.arg];
        if (r->adjoints[arg].wanted && graph_count(r->graph, arg) > 0 && !pass_to_operand(r, &pull))
            return false;
        if (pull.node.op.prim == PRIM_CONCAT)
            pull.offset += graph_node(r->graph, arg)->shape.dims[pull.node.op.axis];
    }
    return true;
}

static bool reverse(Reverse *r, NodeId output, const NodeId *by, size_t count)
{
    Graph *graph = r->graph;
    Shape shape = graph_shape(graph, output);
    if (shape_count(&shape) != 1)
        return fail(r->cx, "only a number has a gradient, not %s", shape_text(&shape).chars);
    r->adjoints = ARENA_NEW(r->cx, &r->arena, Adjoint, (size_t)output + 1);
    if (!r->adjoints)
        return false;
    for (size_t i = 0; i < count; i++)
        if (by[i] <= output)
            r->adjoints[by[i]].wanted = true;
    for (NodeId id = 0; id <= output; id++) {
        r->adjoints[id].sum = r->adjoints[id].own = FLAT;
        for (int i = 0; i < graph_node(graph, id)->arity; i++)
            r->adjoints[id].wanted |= r->adjoints[graph_arg(graph, id, i)].wanted;
    }
    NodeId one = graph_reshape(r->cx, graph, graph_number(r->cx, graph, 1), shape);
    const void *site = graph->site;
    bool ok = add_to(r, &r->adjoints[output].sum, one);
    for (NodeId id = output; ok && id >= 0; id--)
        ok = pass_back(r, id);
    graph->site = site;
    return ok;
}

bool graph_derivatives(Context *cx, Graph *graph, NodeId output, const NodeId *by, size_t count,
                       NodeId *derivatives)
{
    bool ok = output != NO_NODE;
    for (size_t i = 0; i < count; i++)
        ok = ok && by[i] != NO_NODE;
    if (!ok)
        return false;
    Reverse r = {.cx = cx, .graph = graph, .totals = !graph_node(graph, output)->varying};
    ok = reverse(&r, output, by, count);
    for (size_t i = 0; ok && i < count; i++) {
        NodeId sum = by[i] <= output ? r.adjoints[by[i]].sum : FLAT;
        derivatives[i] = sum == FLAT ? graph_zeros(cx, graph, graph_shape(graph, by[i])) : sum;
        ok = derivatives[i] != NO_NODE;
    }
    arena_free(&r.arena);
    return ok;
}

/* The derivatives by the given parameter nodes, laid out as the flat parameters are. */
static NodeId flat_gradient(Context *cx, Graph *graph, NodeId output, const NodeId *parameters,
                            size_t count, size_t length)
{
    Arena arena = {0};
    NodeId *slopes = ARENA_NEW(cx, &arena, NodeId, count);
    Piece *pieces = ARENA_NEW(cx, &arena, Piece, count);
    NodeId *parts = ARENA_NEW(cx, &arena, NodeId, 2 * count + 1);
    NodeId gradient = NO_NODE;
    if (!arena.failed && graph_derivatives(cx, graph, output, parameters, count, slopes)) {
        for (size_t i = 0; i < count; i++) {
            size_t size = graph_count(graph, parameters[i]);
            pieces[i] =
                (Piece){.start = graph_node(graph, parameters[i])->op.start, .length = size};
            pieces[i].node = graph_reshape(cx, graph, slopes[i], VECTOR_OF(size));
        }
        qsort(pieces, count, sizeof *pieces, by_place);
        gradient = join_layer(cx, graph, VECTOR_OF(length), pieces, &count, parts);
        while (count > 0)
            gradient =
                graph_binary(cx, graph, PRIM_ADD, gradient,
                             join_layer(cx, graph, VECTOR_OF(length), pieces, &count, parts));
    }
    arena_free(&arena);
    return gradient;
}

NodeId graph_gradient(Context *cx, Graph *graph, NodeId output, size_t count)
{
    VECTOR(NodeId) parameters = {0};
    bool *used = output == NO_NODE ? NULL : graph_ancestors(cx, graph, output);
    bool ok = used != NULL;
    for (NodeId id = 0; ok && id <= output; id++) {
        const Node *node = graph_node(graph, id);
        if (used[id] && node->op.prim == PRIM_PARAMETER && node->op.start < count)
            ok = PUSH(cx, &parameters, id);
    }
    NodeId gradient =
        ok ? flat_gradient(cx, graph, output, parameters.items, parameters.count, count) : NO_NODE;
    mem_free(used);
    mem_free(parameters.items);
    return gradient;
}
