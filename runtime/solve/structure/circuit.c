/* runtime/solve/structure/circuit.c: unrolls a graph into gates.
 *
 * Each node gets a tensor of gate numbers, so a primitive that only moves entries is unrolled by
 * running it. */
#include "runtime/solve/structure/circuit.h"

#include "runtime/solve/structure/rewrite.h"

enum { MOST_ENTRIES = 1 << 14 }; /* of one node */

typedef struct {
    Context *cx;
    Graph *graph;
    Circuit *circuit;
    Arena arena;
    Tensor *numbers; /* by node: the gate of each entry; no data until it is unrolled */
    VECTOR(NodeId) knowns;
} Unroller;

static bool wire(Unroller *unroller, const Tensor *gates, size_t entry)
{
    return PUSH(unroller->cx, &unroller->circuit->wires, (uint32_t)tensor_get(gates, entry));
}

static bool add_gate(Unroller *unroller, Gate gate, const Tensor *gates, size_t entry)
{
    tensor_set(gates, entry, (double)unroller->circuit->gates.count);
    return PUSH(unroller->cx, &unroller->circuit->gates, gate);
}

/* A gate on the last `count` wires. */
static bool close_gate(Unroller *unroller, Prim prim, size_t count, const Tensor *gates,
                       size_t entry)
{
    uint32_t first = (uint32_t)(unroller->circuit->wires.count - count);
    return add_gate(unroller, (Gate){prim, first, (uint32_t)count}, gates, entry);
}

static bool make_room(Unroller *unroller, Shape shape, Tensor *gates)
{
    *gates = (Tensor){ARENA_NEW(unroller->cx, &unroller->arena, double, shape_count(&shape)),
                      DOUBLE, shape};
    return gates->data != NULL;
}

static bool add_inputs(Unroller *unroller, NodeId id, Prim prim, size_t first)
{
    Tensor *gates = &unroller->numbers[id];
    bool ok = make_room(unroller, graph_node(unroller->graph, id)->shape, gates);
    for (size_t i = 0; ok && i < shape_count(&gates->shape); i++)
        ok = add_gate(unroller, (Gate){prim, (uint32_t)(first + i), 0}, gates, i);
    return ok;
}

static bool add_known(Unroller *unroller, NodeId id)
{
    size_t first = unroller->circuit->known_count;
    unroller->circuit->known_count += shape_count(&graph_node(unroller->graph, id)->shape);
    return add_inputs(unroller, id, PRIM_CONSTANT, first) &&
           PUSH(unroller->cx, &unroller->knowns, id);
}

static bool unroll_elementwise(Unroller *unroller, const Node *node, const Tensor *operands,
                               const Tensor *gates)
{
    Tensor spread[3];
    Operation broadcast = {.prim = PRIM_BROADCAST, .shape = node->shape};
    bool ok = true;
    for (int a = 0; ok && a < node->arity; a++)
        ok = make_room(unroller, node->shape, &spread[a]) &&
             operation_run(unroller->cx, &broadcast, &operands[a], 1, &spread[a]);
    for (size_t i = 0; ok && i < shape_count(&node->shape); i++) {
        for (int a = 0; ok && a < node->arity; a++)
            ok = wire(unroller, &spread[a], i);
        ok = ok && close_gate(unroller, node->op.prim, (size_t)node->arity, gates, i);
    }
    return ok;
}

/* Reductions, running sums and TAKE: each entry of the result reads along the operand's axis. */
static bool unroll_along(Unroller *unroller, const Node *node, const Tensor *operands,
                         const Tensor *gates)
{
    const Shape *shape = &operands[0].shape;
    Prim prim = node->op.prim;
    size_t length = node->op.axis == ALL_AXES ? shape_count(shape) : shape->dims[node->op.axis];
    size_t inner = 1;
    for (int axis = node->op.axis + 1; node->op.axis != ALL_AXES && axis < shape->rank; axis++)
        inner *= shape->dims[axis];
    size_t kept = prim == PRIM_TAKE     ? shape_count(&operands[1].shape)
                  : prim == PRIM_CUMSUM ? length
                                        : 1;
    bool ok = true;
    for (size_t i = 0; ok && i < shape_count(&node->shape); i++) {
        size_t outer = i / inner / kept, place = i / inner % kept;
        size_t count = prim == PRIM_CUMSUM ? place + 1 : length;
        ok = prim != PRIM_TAKE || wire(unroller, &operands[1], place);
        for (size_t j = 0; ok && j < count; j++)
            ok = wire(unroller, &operands[0], (outer * length + j) * inner + i % inner);
        ok = ok && close_gate(unroller, prim == PRIM_CUMSUM ? PRIM_SUM : prim,
                              count + (prim == PRIM_TAKE), gates, i);
    }
    return ok;
}

static bool unroll_product(Unroller *unroller, const Tensor *a, const Tensor *b,
                           const Tensor *gates)
{
    size_t length = b->shape.dims[0], columns = b->shape.rank == 2 ? b->shape.dims[1] : 1;
    Tensor products;
    bool ok = make_room(unroller, VECTOR_OF(length), &products);
    for (size_t i = 0; ok && i < shape_count(&gates->shape); i++) {
        for (size_t j = 0; ok && j < length; j++)
            ok = wire(unroller, a, i / columns * length + j) &&
                 wire(unroller, b, j * columns + i % columns) &&
                 close_gate(unroller, PRIM_MUL, 2, &products, j);
        for (size_t j = 0; ok && j < length; j++)
            ok = wire(unroller, &products, j);
        ok = ok && close_gate(unroller, PRIM_SUM, length, gates, i);
    }
    return ok;
}

static bool unroll_node(Unroller *unroller, NodeId id)
{
    const Node *node = graph_node(unroller->graph, id);
    Tensor *operands = ARENA_NEW(unroller->cx, &unroller->arena, Tensor, (size_t)node->arity);
    Tensor *gates = &unroller->numbers[id];
    if (!operands || !make_room(unroller, node->shape, gates))
        return false;
    for (int a = 0; a < node->arity; a++) {
        if (!unroller->numbers[node->args[a]].data && !add_known(unroller, node->args[a]))
            return false;
        operands[a] = unroller->numbers[node->args[a]];
    }
    if (prim_is_elementwise(node->op.prim))
        return unroll_elementwise(unroller, node, operands, gates);
    if (node->op.prim == PRIM_MATMUL)
        return unroll_product(unroller, &operands[0], &operands[1], gates);
    if (node->op.prim >= PRIM_RESHAPE && node->op.prim <= PRIM_CONCAT)
        return operation_run(unroller->cx, &node->op, operands, (size_t)node->arity, gates);
    return unroll_along(unroller, node, operands, gates);
}

static bool can_unroll(const Graph *graph, const Node *node)
{
    static const bool piecewise[PRIM_COUNT] = {
        [PRIM_NEG] = true,       [PRIM_ABS] = true,       [PRIM_SIGN] = true,
        [PRIM_RELU] = true,      [PRIM_NOT] = true,       [PRIM_ADD] = true,
        [PRIM_SUB] = true,       [PRIM_MUL] = true,       [PRIM_DIV] = true,
        [PRIM_MIN] = true,       [PRIM_MAX] = true,       [PRIM_LT] = true,
        [PRIM_LE] = true,        [PRIM_AND] = true,       [PRIM_OR] = true,
        [PRIM_SELECT] = true,    [PRIM_SUM] = true,       [PRIM_LEAST] = true,
        [PRIM_GREATEST] = true,  [PRIM_CUMSUM] = true,    [PRIM_RESHAPE] = true,
        [PRIM_BROADCAST] = true, [PRIM_TRANSPOSE] = true, [PRIM_SLICE] = true,
        [PRIM_CONCAT] = true,    [PRIM_TAKE] = true,      [PRIM_MATMUL] = true,
    };
    bool small = shape_count(&node->shape) <= MOST_ENTRIES;
    for (int a = 0; a < node->arity; a++)
        small &= shape_count(&graph_node(graph, node->args[a])->shape) <= MOST_ENTRIES;
    return small && piecewise[node->op.prim];
}

static bool unroll(Unroller *unroller, const Structure *structure, const bool *needed)
{
    if (!add_inputs(unroller, structure->given_scores, PRIM_PARAMETER, 0))
        return false;
    bool *scored = ARENA_NEW(unroller->cx, &unroller->arena, bool, unroller->graph->nodes.count);
    if (!scored)
        return false;
    scored[structure->given_scores] = true;
    for (NodeId id = structure->given_scores + 1; id <= structure->of_scores; id++) {
        const Node *node = graph_node(unroller->graph, id);
        for (int a = 0; needed[id] && a < node->arity; a++)
            scored[id] |= scored[node->args[a]];
        if (scored[id] && !can_unroll(unroller->graph, node))
            return true;
        if (scored[id] && !unroll_node(unroller, id))
            return false;
    }
    unroller->circuit->usable = scored[structure->of_scores];
    if (unroller->circuit->usable)
        unroller->circuit->output =
            (uint32_t)tensor_get(&unroller->numbers[structure->of_scores], 0);
    return true;
}

static bool gather_knowns(Unroller *unroller, Formula *loss)
{
    Context *cx = unroller->cx;
    NodeId *knowns = unroller->knowns.items;
    for (size_t i = 0; i < unroller->knowns.count; i++)
        knowns[i] = flattened(cx, loss->graph, knowns[i]);
    NodeId all = joined(cx, loss->graph, knowns, unroller->knowns.count);
    unroller->circuit->knowns = formula_rewrite(cx, loss, &(Rewrite){all, NO_NODE, 0, NULL, NULL});
    return unroller->circuit->knowns != NULL;
}

static void free_circuit(void *made)
{
    Circuit *circuit = made;
    formula_free(circuit->knowns);
    mem_free(circuit->gates.items);
    mem_free(circuit->wires.items);
    mem_free(circuit);
}

static void *make_circuit(Context *cx, Formula *loss, int variant)
{
    (void)variant;
    const Structure *structure = structure_of(cx, loss);
    Unroller unroller = {cx, loss->graph, .circuit = structure ? NEW(cx, Circuit, 1) : NULL};
    if (!unroller.circuit)
        return NULL;
    bool *needed = graph_needed(cx, loss->graph, structure->of_scores, NO_NODE);
    unroller.numbers = ARENA_NEW(cx, &unroller.arena, Tensor, loss->graph->nodes.count);
    bool ok =
        needed && unroller.numbers && unroll(&unroller, structure, needed) &&
        (!unroller.circuit->usable || !unroller.knowns.count || gather_knowns(&unroller, loss));
    mem_free(needed);
    mem_free(unroller.knowns.items);
    arena_free(&unroller.arena);
    if (ok)
        return unroller.circuit;
    free_circuit(unroller.circuit);
    return NULL;
}

const Circuit *circuit_of(Context *cx, Formula *loss)
{
    static const Derive unrolling = {make_circuit, free_circuit};
    return formula_derive(cx, loss, &unrolling, 0);
}
