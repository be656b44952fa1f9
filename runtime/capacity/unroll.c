/* runtime/capacity/unroll.c: turns the nodes of a graph into scalars. */
#include "runtime/capacity/scalars.h"
#include "runtime/solve/structure/rewrite.h"

enum { MOST_ENTRIES = 8 * MOST_SCALARS };

typedef struct {
    Unroller unroller;
    Scalars *scalars;
    const Block *block; /* that of the last parameter, and its extent */
    Extent extent;
    size_t entries;
} Unrolling;

static Scalars *scalars_of(Unroller *u)
{
    return ((Unrolling *)u)->scalars;
}

static Wire number(Unroller *u, double x)
{
    return scalar_number(scalars_of(u), x);
}

static Wire leaf(Unroller *u, const Node *node, size_t entry)
{
    Unrolling *own = (Unrolling *)u;
    Scalars *s = own->scalars;
    if (node->op.prim == PRIM_CONSTANT)
        return number(u, tensor_get(&node->constant, entry));
    if (node->op.prim == PRIM_EXAMPLE)
        return scalar_input(s, (int)node->op.start, entry);
    size_t place = node->op.start + entry;
    if (!s->fixed && (entry == 0 || place >= own->block->start + own->block->count))
        own->extent = block_extent(own->block = space_block(s->parameters, place));
    return scalar_parameter(s, place, own->extent);
}

static Wire apply(Unroller *u, Prim prim, const Wire *operands)
{
    return scalar_apply(scalars_of(u), prim, operands[0], operands[1], operands[2]);
}

static Wire reduce(Unroller *u, Prim prim, Wire *line, size_t count)
{
    Scalars *s = scalars_of(u);
    if (count == 0)
        return number(u, prim == PRIM_PROD ? 1 : prim == PRIM_LOGSUMEXP ? -INFINITY : 0);
    for (size_t j = 0; prim == PRIM_LOGSUMEXP && j < count; j++)
        line[j] = scalar_apply(s, PRIM_EXP, line[j], 0, 0);
    Wire all = scalar_fold(s, joining_prim(prim), line, count);
    return prim == PRIM_LOGSUMEXP ? scalar_apply(s, PRIM_LOG, all, 0, 0) : all;
}

static Wire take(Unroller *u, Wire position, const Wire *candidates, size_t count)
{
    Extent known = scalar_at(scalars_of(u), position)->extent;
    if (extent_is_point(known))
        return candidates[(size_t)fmin(fmax(known.low, 1), (double)count) - 1];
    return scalar_take(scalars_of(u), position, candidates, count);
}

/* By Cauchy and Schwarz, the result is at most the product of the lengths. */
static Wire inner_product(Unroller *u, Prim times, Wire *a, const Wire *b, size_t count)
{
    (void)times;
    Scalars *s = scalars_of(u);
    double most = scalars_length(s, a, count) * scalars_length(s, b, count);
    for (size_t i = 0; i < count; i++)
        a[i] = scalar_apply(s, PRIM_MUL, a[i], b[i], 0);
    Wire sum = reduce(u, PRIM_SUM, a, count);
    Extent *extent = &s->all.items[sum].extent;
    if (!s->failed && !s->given_up && most > 0 && s->all.items[sum].prim == PRIM_ADD)
        *extent = (Extent){fmax(extent->low, -most), fmin(extent->high, most), extent->defined};
    return sum;
}

static bool add_node(Unrolling *own, NodeId id)
{
    Unroller *u = &own->unroller;
    Scalars *s = own->scalars;
    const Node *node = graph_node(u->graph, id);
    size_t count = shape_count(&node->shape);
    own->entries += count * (prim_is_elementwise(node->op.prim) ? 1 + (size_t)node->arity : 1);
    s->given_up |= own->entries > MOST_ENTRIES || !prim_can_unroll(node->op.prim);
    if (s->given_up)
        return false;
    NodeId square = root_operand(u->graph, id);
    if (square != NO_NODE && count == 1 &&
        scalar_at(s, unrolled_wire(u, square, 0))->extent.low >= 0)
        return unroll_as(u, id, PRIM_SQRT, square);
    return unroll_node(u, id);
}

Wire *scalars_unroll(Scalars *s, const Graph *graph, NodeId output)
{
    static const Wiring wiring = {leaf, number, apply, reduce, take, inner_product};
    Unrolling own = {{s->cx, graph, &wiring, .stopped = &s->given_up}, .scalars = s};
    bool *needed = graph_needed(s->cx, graph, output, NO_NODE);
    bool ok = needed && unroller_begin(&own.unroller);
    for (NodeId id = 0; ok && id <= output; id++)
        ok = (!needed[id] || add_node(&own, id)) && !s->failed && !s->given_up;
    size_t count = shape_count(&graph_node(graph, output)->shape);
    Wire *wires = ok ? NEW(s->cx, Wire, count) : NULL;
    for (size_t i = 0; wires && i < count; i++)
        wires[i] = unrolled_wire(&own.unroller, output, i);
    s->failed |= !wires && !s->given_up;
    mem_free(needed);
    arena_free(&own.unroller.arena);
    return wires;
}
