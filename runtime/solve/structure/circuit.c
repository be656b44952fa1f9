/* runtime/solve/structure/circuit.c: unrolls a graph into gates. */
#include "runtime/solve/structure/circuit.h"

#include "runtime/formula/unroll.h"
#include "runtime/solve/structure/rewrite.h"

enum { MOST_ENTRIES = 1 << 14 }; /* of one node */

typedef struct {
    Unroller unroller;
    const Structure *structure;
    Circuit *circuit;
    VECTOR(NodeId) knowns;
    bool failed;
} Builder;

static Wire add_gate(Builder *b, Gate gate)
{
    b->failed = b->failed || !PUSH(b->unroller.cx, &b->circuit->gates, gate);
    return b->failed ? 0 : (Wire)b->circuit->gates.count - 1;
}

static void add_wires(Builder *b, const Wire *wires, size_t count)
{
    for (size_t i = 0; i < count; i++)
        b->failed = b->failed || !PUSH(b->unroller.cx, &b->circuit->wires, (uint32_t)wires[i]);
}

static Wire gate_on(Unroller *u, Prim prim, const Wire *operands, size_t count)
{
    Builder *b = (Builder *)u;
    Gate gate = {prim, (uint32_t)b->circuit->wires.count, (uint32_t)count};
    add_wires(b, operands, count);
    return add_gate(b, gate);
}

static Wire leaf(Unroller *u, const Node *node, size_t entry)
{
    Builder *b = (Builder *)u;
    if (node == graph_node(u->graph, b->structure->given_scores))
        return add_gate(b, (Gate){PRIM_PARAMETER, (uint32_t)entry, 0});
    return add_gate(b, (Gate){PRIM_CONSTANT, (uint32_t)b->circuit->known_count++, 0});
}

static Wire apply(Unroller *u, Prim prim, const Wire *operands)
{
    return gate_on(u, prim, operands, (size_t)prim_arity(prim));
}

static Wire reduce(Unroller *u, Prim prim, Wire *line, size_t count)
{
    return gate_on(u, prim, line, count);
}

static Wire take(Unroller *u, Wire position, const Wire *candidates, size_t count)
{
    Builder *b = (Builder *)u;
    Gate gate = {PRIM_TAKE, (uint32_t)b->circuit->wires.count, (uint32_t)count + 1};
    add_wires(b, &position, 1);
    add_wires(b, candidates, count);
    return add_gate(b, gate);
}

static Wire inner_product(Unroller *u, Prim times, Wire *a, const Wire *b, size_t count)
{
    (void)times;
    for (size_t j = 0; j < count; j++)
        a[j] = gate_on(u, PRIM_MUL, (Wire[]){a[j], b[j]}, 2);
    return gate_on(u, PRIM_SUM, a, count);
}

/* An operand that has not been unrolled does not depend on the scores. */
static bool add_node(Builder *b, NodeId id)
{
    Unroller *u = &b->unroller;
    const Node *node = graph_node(u->graph, id);
    for (int a = 0; a < node->arity; a++)
        if (!u->wires[node->args[a]].data &&
            !(unroll_leaf(u, node->args[a]) && PUSH(u->cx, &b->knowns, node->args[a])))
            return false;
    return unroll_node(u, id) && !b->failed;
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

static bool unroll(Builder *b, const bool *needed)
{
    Unroller *u = &b->unroller;
    NodeId scores = b->structure->given_scores, output = b->structure->of_scores;
    bool *scored = ARENA_NEW(u->cx, &u->arena, bool, u->graph->nodes.count);
    if (!scored || !unroller_begin(u) || !unroll_leaf(u, scores) || b->failed)
        return false;
    scored[scores] = true;
    for (NodeId id = scores + 1; id <= output; id++) {
        const Node *node = graph_node(u->graph, id);
        for (int a = 0; needed[id] && a < node->arity; a++)
            scored[id] |= scored[node->args[a]];
        if (scored[id] && !can_unroll(u->graph, node))
            return true;
        if (scored[id] && !add_node(b, id))
            return false;
    }
    b->circuit->usable = scored[output];
    if (b->circuit->usable)
        b->circuit->output = (uint32_t)unrolled_wire(u, output, 0);
    return true;
}

static bool gather_knowns(Context *cx, Builder *b, Formula *loss)
{
    NodeId *knowns = b->knowns.items;
    for (size_t i = 0; i < b->knowns.count; i++)
        knowns[i] = flattened(cx, loss->graph, knowns[i]);
    NodeId all = joined(cx, loss->graph, knowns, b->knowns.count);
    b->circuit->knowns = formula_rewrite(cx, loss, &(Rewrite){all, NO_NODE, 0, NULL, NULL});
    return b->circuit->knowns != NULL;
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
    static const Wiring wiring = {leaf, NULL, apply, reduce, take, inner_product};
    Builder b = {{cx, loss->graph, &wiring, .stopped = &b.failed},
                 .structure = structure_of(cx, loss)};
    b.circuit = b.structure ? NEW(cx, Circuit, 1) : NULL;
    if (!b.circuit)
        return NULL;
    bool *needed = graph_needed(cx, loss->graph, b.structure->of_scores, NO_NODE);
    bool ok = needed && unroll(&b, needed) &&
              (!b.circuit->usable || !b.knowns.count || gather_knowns(cx, &b, loss));
    mem_free(needed);
    mem_free(b.knowns.items);
    arena_free(&b.unroller.arena);
    if (ok)
        return b.circuit;
    free_circuit(b.circuit);
    return NULL;
}

const Circuit *circuit_of(Context *cx, Formula *loss)
{
    static const Derive unrolling = {make_circuit, free_circuit};
    return formula_derive(cx, loss, &unrolling, 0);
}
