/* runtime/capacity/unroll.c: turns the nodes of a graph into scalars.
 *
 * Each node gets a tensor of wires, so a primitive that only moves entries is simply run. */
#include "runtime/array/primitive.h"
#include "runtime/capacity/scalars.h"
#include "runtime/solve/structure/rewrite.h"
#include "runtime/solve/structure/structure.h"

typedef struct {
    Scalars *scalars;
    const Graph *graph;
    Arena arena;
    Tensor *wires; /* by node */
    size_t entries;
} Unrolling;

static Wire wire_at(const Tensor *wires, size_t i)
{
    return (Wire)tensor_get(wires, i);
}

static bool make_tensor(Unrolling *u, Shape shape, Tensor *wires)
{
    u->entries += shape_count(&shape);
    if ((u->scalars->given_up |= u->entries > (size_t)8 * MOST_SCALARS))
        return false;
    *wires =
        (Tensor){ARENA_NEW(u->scalars->cx, &u->arena, double, shape_count(&shape)), DOUBLE, shape};
    return wires->data != NULL;
}

static void unroll_leaf(Scalars *s, const Node *node, const Tensor *result)
{
    const Block *block = NULL;
    Extent extent = {0};
    for (size_t i = 0; i < shape_count(&node->shape); i++) {
        size_t entry = node->op.start + i;
        if (node->op.prim == PRIM_PARAMETER && !s->fixed &&
            (!block || entry >= block->start + block->count))
            extent = block_extent(block = block_at(s->parameters, entry));
        tensor_set(result, i,
                   node->op.prim == PRIM_PARAMETER ? scalar_parameter(s, entry, extent)
                   : node->op.prim == PRIM_EXAMPLE
                       ? scalar_input(s, (int)node->op.start, i)
                       : scalar_number(s, tensor_get(&node->constant, i)));
    }
}

static bool unroll_map(Unrolling *u, Prim prim, const Tensor *operands, const Tensor *result)
{
    Tensor spread[3];
    Operation broadcast = {.prim = PRIM_BROADCAST, .shape = result->shape};
    int arity = prim_arity(prim);
    for (int a = 0; a < arity; a++)
        if (!make_tensor(u, result->shape, &spread[a]) ||
            !operation_run(u->scalars->cx, &broadcast, &operands[a], 1, &spread[a]))
            return false;
    for (size_t i = 0; i < shape_count(&result->shape); i++) {
        Wire args[3] = {0};
        for (int a = 0; a < arity; a++)
            args[a] = wire_at(&spread[a], i);
        tensor_set(result, i, scalar_apply(u->scalars, prim, args[0], args[1], args[2]));
    }
    return true;
}

/* By Cauchy and Schwarz, the result is at most the product of the lengths. It overwrites `a`. */
static Wire inner_product(Scalars *s, Wire *a, const Wire *b, size_t count)
{
    double most = scalars_length(s, a, count) * scalars_length(s, b, count);
    for (size_t i = 0; i < count; i++)
        a[i] = scalar_apply(s, PRIM_MUL, a[i], b[i], 0);
    Wire sum = count ? scalar_fold(s, PRIM_ADD, a, count) : 0;
    Extent *extent = &s->all.items[sum].extent;
    if (!s->failed && !s->given_up && most > 0 && s->all.items[sum].prim == PRIM_ADD)
        *extent = (Extent){fmax(extent->low, -most), fmin(extent->high, most), extent->defined};
    return sum;
}

static bool unroll_products(Unrolling *u, Prim prim, const Tensor *operands, const Tensor *result)
{
    const Tensor *b = &operands[1];
    size_t length = prim == PRIM_OUTER ? 1 : b->shape.dims[0];
    size_t columns = prim == PRIM_OUTER   ? b->shape.dims[0]
                     : b->shape.rank == 2 ? b->shape.dims[1]
                                          : 1;
    Wire *row = ARENA_NEW(u->scalars->cx, &u->arena, Wire, 2 * length), *column = row + length;
    for (size_t i = 0; row && !u->scalars->given_up && i < shape_count(&result->shape); i++) {
        for (size_t j = 0; j < length; j++) {
            row[j] = wire_at(operands, i / columns * length + j);
            column[j] = wire_at(b, j * columns + i % columns);
        }
        tensor_set(result, i, inner_product(u->scalars, row, column, length));
    }
    return row != NULL;
}

static Wire first_extreme(Scalars *s, bool greatest, const Wire *line, size_t count)
{
    Wire best = line[0], position = scalar_number(s, 1);
    for (size_t j = 1; j < count; j++) {
        Wire beaten =
            scalar_apply(s, PRIM_LT, greatest ? best : line[j], greatest ? line[j] : best, 0);
        position = scalar_apply(s, PRIM_SELECT, beaten, scalar_number(s, (double)j + 1), position);
        best = scalar_apply(s, PRIM_SELECT, beaten, line[j], best);
    }
    return position;
}

/* It may overwrite `line`. */
static Wire reduced(Scalars *s, Prim prim, Wire *line, size_t count)
{
    if (count == 0)
        return scalar_number(s, prim == PRIM_PROD ? 1 : prim == PRIM_LOGSUMEXP ? -INFINITY : 0);
    if (prim == PRIM_ARGMIN || prim == PRIM_ARGMAX)
        return first_extreme(s, prim == PRIM_ARGMAX, line, count);
    for (size_t j = 0; prim == PRIM_LOGSUMEXP && j < count; j++)
        line[j] = scalar_apply(s, PRIM_EXP, line[j], 0, 0);
    Wire all = scalar_fold(s,
                           prim == PRIM_PROD       ? PRIM_MUL
                           : prim == PRIM_LEAST    ? PRIM_MIN
                           : prim == PRIM_GREATEST ? PRIM_MAX
                                                   : PRIM_ADD,
                           line, count);
    return prim == PRIM_LOGSUMEXP ? scalar_apply(s, PRIM_LOG, all, 0, 0) : all;
}

/* Entry `place` of what a primitive makes of one line along its axis. */
static Wire from_line(Scalars *s, const Operation *op, const Tensor *operands, Wire *line,
                      size_t length, size_t place)
{
    if (op->prim == PRIM_CUMSUM)
        return op->backwards ? reduced(s, PRIM_SUM, line + place, length - place)
                             : reduced(s, PRIM_SUM, line, place + 1);
    if (op->prim != PRIM_TAKE)
        return reduced(s, op->prim, line, length);
    Wire position = wire_at(&operands[1], place);
    Extent known = scalar_at(s, position)->extent;
    if (extent_is_point(known))
        return line[(size_t)fmin(fmax(known.low, 1), (double)length) - 1];
    return scalar_take(s, position, line, length);
}

static bool unroll_lines(Unrolling *u, const Operation *op, const Tensor *operands,
                         const Tensor *result)
{
    AxisView view = axis_view(&operands->shape, op->axis);
    size_t kept = op->prim == PRIM_TAKE     ? shape_count(&operands[1].shape)
                  : op->prim == PRIM_CUMSUM ? view.length
                                            : 1;
    Wire *line = ARENA_NEW(u->scalars->cx, &u->arena, Wire, view.length);
    for (size_t i = 0; line && !u->scalars->given_up && i < view.outer * view.inner; i++) {
        size_t outer = i / view.inner, inner = i % view.inner;
        for (size_t j = 0; j < view.length; j++)
            line[j] = wire_at(operands, (outer * view.length + j) * view.inner + inner);
        for (size_t place = 0; !u->scalars->given_up && place < kept; place++)
            tensor_set(result, (outer * kept + place) * view.inner + inner,
                       from_line(u->scalars, op, operands, line, view.length, place));
    }
    return line != NULL;
}

/* Each place along the axis gets the sum of the items whose position it is. */
static void unroll_scatter(Scalars *s, int axis, const Tensor *operands, const Tensor *result)
{
    AxisView view = axis_view(&result->shape, axis);
    size_t items = shape_count(&operands[1].shape);
    for (size_t i = 0; !s->given_up && i < shape_count(&result->shape); i++) {
        size_t outer = i / view.inner / view.length, place = i / view.inner % view.length;
        Wire sum = 0, here = scalar_number(s, (double)place + 1);
        for (size_t j = 0; j < items; j++) {
            Wire item = wire_at(operands, (outer * items + j) * view.inner + i % view.inner);
            Wire hit = scalar_apply(s, PRIM_EQ, wire_at(&operands[1], j), here, 0);
            sum = scalar_apply(s, PRIM_ADD, sum, scalar_apply(s, PRIM_SELECT, hit, item, 0), 0);
        }
        tensor_set(result, i, sum);
    }
}

static bool unroll_node(Unrolling *u, NodeId id)
{
    Scalars *s = u->scalars;
    const Node *node = graph_node(u->graph, id);
    Prim prim = node->op.prim;
    Tensor *operands = ARENA_NEW(s->cx, &u->arena, Tensor, (size_t)node->arity);
    const Tensor *result = &u->wires[id];
    if (!operands || !make_tensor(u, node->shape, &u->wires[id]))
        return false;
    for (int a = 0; a < node->arity; a++)
        operands[a] = u->wires[node->args[a]];
    NodeId square = root_operand(u->graph, id);
    bool norm = square != NO_NODE && shape_count(&node->shape) == 1 &&
                scalar_at(s, wire_at(&u->wires[square], 0))->extent.low >= 0;
    if (norm)
        return unroll_map(u, PRIM_SQRT, &u->wires[square], result);
    if (prim_is_elementwise(prim))
        return unroll_map(u, prim, operands, result);
    if (prim == PRIM_MATMUL || prim == PRIM_OUTER)
        return unroll_products(u, prim, operands, result);
    if (prim >= PRIM_RESHAPE && prim <= PRIM_CONCAT)
        return operation_run(s->cx, &node->op, operands, (size_t)node->arity, result);
    if ((prim >= PRIM_SUM && prim <= PRIM_CUMSUM) || prim == PRIM_TAKE)
        return unroll_lines(u, &node->op, operands, result);
    if (prim >= PRIM_CONSTANT && prim <= PRIM_EXAMPLE)
        unroll_leaf(s, node, result);
    else if (prim == PRIM_SCATTER)
        unroll_scatter(s, node->op.axis, operands, result);
    else
        s->given_up = true;
    return true;
}

Wire *scalars_unroll(Scalars *s, const Graph *graph, NodeId output)
{
    Unrolling u = {s, graph, .entries = 0};
    bool *needed = graph_needed(s->cx, graph, output, NO_NODE);
    u.wires = needed ? ARENA_NEW(s->cx, &u.arena, Tensor, (size_t)output + 1) : NULL;
    bool ok = u.wires != NULL;
    for (NodeId id = 0; ok && id <= output; id++)
        ok = (!needed[id] || unroll_node(&u, id)) && !s->failed && !s->given_up;
    size_t count = shape_count(&graph_node(graph, output)->shape);
    Wire *wires = ok ? NEW(s->cx, Wire, count) : NULL;
    for (size_t i = 0; wires && i < count; i++)
        wires[i] = wire_at(&u.wires[output], i);
    s->failed |= !wires && !s->given_up;
    mem_free(needed);
    arena_free(&u.arena);
    return wires;
}
