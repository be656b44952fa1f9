/* runtime/formula/unroll.c: each node gets a tensor of wires, so a primitive that only moves
 * entries about is unrolled by running it. */
#include "runtime/formula/unroll.h"

#include "runtime/array/primitive.h"

static Wire wire_at(const Tensor *wires, size_t i)
{
    return (Wire)tensor_get(wires, i);
}

static bool make_wires(Unroller *u, Shape shape, Tensor *wires)
{
    *wires = (Tensor){ARENA_NEW(u->cx, &u->arena, double, shape_count(&shape)), DOUBLE, shape};
    return wires->data != NULL;
}

static bool open_node(Unroller *u, NodeId id)
{
    return make_wires(u, graph_node(u->graph, id)->shape, &u->wires[id]);
}

static Wire apply(Unroller *u, Prim prim, Wire a, Wire b, Wire c)
{
    return u->wiring->apply(u, prim, (Wire[]){a, b, c});
}

static bool unroll_map(Unroller *u, Prim prim, const Tensor *operands, const Tensor *result)
{
    Tensor spread[3];
    Operation broadcast = {.prim = PRIM_BROADCAST, .shape = result->shape};
    size_t count = shape_count(&result->shape);
    int arity = prim_arity(prim);
    for (int a = 0; a < arity; a++) {
        spread[a] = operands[a];
        if (shape_count(&operands[a].shape) != count &&
            !(make_wires(u, result->shape, &spread[a]) &&
              operation_run(u->cx, &broadcast, &operands[a], 1, &spread[a])))
            return false;
    }
    for (size_t i = 0; !*u->stopped && i < count; i++) {
        Wire wires[3] = {0};
        for (int a = 0; a < arity; a++)
            wires[a] = wire_at(&spread[a], i);
        tensor_set(result, i, u->wiring->apply(u, prim, wires));
    }
    return true;
}

static bool unroll_products(Unroller *u, const Operation *op, const Tensor *operands,
                            const Tensor *result)
{
    const Tensor *b = &operands[1];
    size_t length = op->prim == PRIM_OUTER ? 1 : b->shape.dims[0];
    size_t columns = length ? shape_count(&b->shape) / length : 1;
    Prim times = op->absorbing ? PRIM_SCALE : PRIM_MUL;
    Wire *row = ARENA_NEW(u->cx, &u->arena, Wire, 2 * length);
    for (size_t i = 0; row && !*u->stopped && i < shape_count(&result->shape); i++) {
        Wire *column = row + length;
        for (size_t j = 0; j < length; j++) {
            row[j] = wire_at(operands, i / columns * length + j);
            column[j] = wire_at(b, j * columns + i % columns);
        }
        tensor_set(result, i, u->wiring->inner_product(u, times, row, column, length));
    }
    return row != NULL;
}

static Wire first_extreme(Unroller *u, bool greatest, const Wire *line, size_t count)
{
    Wire best = line[0], position = u->wiring->number(u, 1);
    for (size_t j = 1; j < count; j++) {
        Wire beaten = apply(u, PRIM_LT, greatest ? best : line[j], greatest ? line[j] : best, 0);
        position = apply(u, PRIM_SELECT, beaten, u->wiring->number(u, (double)j + 1), position);
        best = apply(u, PRIM_SELECT, beaten, line[j], best);
    }
    return position;
}

/* Entry `place` of what a primitive makes of one line along its axis. */
static Wire from_line(Unroller *u, const Operation *op, const Tensor *operands, Wire *line,
                      size_t length, size_t place)
{
    switch (op->prim) {
    case PRIM_TAKE:
        return u->wiring->take(u, wire_at(&operands[1], place), line, length);
    case PRIM_CUMSUM:
        return op->backwards ? u->wiring->reduce(u, PRIM_SUM, line + place, length - place)
                             : u->wiring->reduce(u, PRIM_SUM, line, place + 1);
    case PRIM_ARGMIN:
    case PRIM_ARGMAX:
        return length ? first_extreme(u, op->prim == PRIM_ARGMAX, line, length)
                      : u->wiring->number(u, 0);
    default:
        return u->wiring->reduce(u, op->prim, line, length);
    }
}

static bool unroll_lines(Unroller *u, const Operation *op, const Tensor *operands,
                         const Tensor *result)
{
    AxisView view = axis_view(&operands->shape, op->axis);
    size_t kept = op->prim == PRIM_TAKE     ? shape_count(&operands[1].shape)
                  : op->prim == PRIM_CUMSUM ? view.length
                                            : 1;
    Wire *line = ARENA_NEW(u->cx, &u->arena, Wire, view.length);
    for (size_t i = 0; line && !*u->stopped && i < view.outer * view.inner; i++) {
        size_t outer = i / view.inner, inner = i % view.inner;
        for (size_t j = 0; j < view.length; j++)
            line[j] = wire_at(operands, (outer * view.length + j) * view.inner + inner);
        for (size_t place = 0; !*u->stopped && place < kept; place++)
            tensor_set(result, (outer * kept + place) * view.inner + inner,
                       from_line(u, op, operands, line, view.length, place));
    }
    return line != NULL;
}

/* Each place along the axis gets the sum of the items whose position it is. */
static void unroll_scatter(Unroller *u, int axis, const Tensor *operands, const Tensor *result)
{
    AxisView view = axis_view(&result->shape, axis);
    size_t items = shape_count(&operands[1].shape);
    Wire zero = u->wiring->number(u, 0);
    for (size_t i = 0; !*u->stopped && i < shape_count(&result->shape); i++) {
        size_t outer = i / view.inner / view.length, place = i / view.inner % view.length;
        Wire sum = zero, here = u->wiring->number(u, (double)place + 1);
        for (size_t j = 0; j < items; j++) {
            Wire item = wire_at(operands, (outer * items + j) * view.inner + i % view.inner);
            Wire hit = apply(u, PRIM_EQ, wire_at(&operands[1], j), here, 0);
            sum = apply(u, PRIM_ADD, sum, apply(u, PRIM_SELECT, hit, item, zero), 0);
        }
        tensor_set(result, i, sum);
    }
}

static bool is_leaf(Prim prim)
{
    return prim == PRIM_CONSTANT || prim == PRIM_PARAMETER || prim == PRIM_EXAMPLE;
}

static bool only_moves_entries(Prim prim)
{
    return prim >= PRIM_RESHAPE && prim <= PRIM_CONCAT;
}

static bool reads_lines(Prim prim)
{
    return (prim >= PRIM_SUM && prim <= PRIM_CUMSUM) || prim == PRIM_TAKE;
}

bool prim_can_unroll(Prim prim)
{
    return is_leaf(prim) || prim_is_elementwise(prim) || only_moves_entries(prim) ||
           reads_lines(prim) || prim == PRIM_MATMUL || prim == PRIM_OUTER || prim == PRIM_SCATTER;
}

bool unroller_begin(Unroller *u)
{
    u->wires = ARENA_NEW(u->cx, &u->arena, Tensor, u->graph->nodes.count);
    return u->wires != NULL;
}

bool unroll_leaf(Unroller *u, NodeId id)
{
    const Node *node = graph_node(u->graph, id);
    bool ok = open_node(u, id);
    for (size_t i = 0; ok && !*u->stopped && i < shape_count(&node->shape); i++)
        tensor_set(&u->wires[id], i, u->wiring->leaf(u, node, i));
    return ok;
}

bool unroll_as(Unroller *u, NodeId id, Prim prim, NodeId operand)
{
    return open_node(u, id) && unroll_map(u, prim, &u->wires[operand], &u->wires[id]);
}

bool unroll_node(Unroller *u, NodeId id)
{
    const Node *node = graph_node(u->graph, id);
    Prim prim = node->op.prim;
    if (is_leaf(prim))
        return unroll_leaf(u, id);
    Tensor *operands = ARENA_NEW(u->cx, &u->arena, Tensor, (size_t)node->arity);
    const Tensor *result = &u->wires[id];
    if (!operands || !open_node(u, id))
        return false;
    for (int a = 0; a < node->arity; a++)
        operands[a] = u->wires[node->args[a]];
    if (prim_is_elementwise(prim))
        return unroll_map(u, prim, operands, result);
    if (only_moves_entries(prim))
        return operation_run(u->cx, &node->op, operands, (size_t)node->arity, result);
    if (reads_lines(prim))
        return unroll_lines(u, &node->op, operands, result);
    if (prim != PRIM_SCATTER)
        return unroll_products(u, &node->op, operands, result);
    unroll_scatter(u, node->op.axis, operands, result);
    return true;
}
