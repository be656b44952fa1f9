/* runtime/integrate/tape.c: unrolls a graph into steps, and runs them. */
#include "runtime/integrate/tape.h"

#include <math.h>

#include "runtime/formula/build.h"
#include "runtime/formula/unroll.h"

enum { MOST_STEPS = 1 << 15, MOST_TAKEN = 8 };

typedef struct {
    Unroller unroller;
    VECTOR(TapeStep) steps;
    VECTOR(NodeId) knowns;
    size_t known_count;
    bool *moves; /* by node: it depends on the variables */
    bool declined, failed;
} Recorder;

static Wire add(Unroller *u, TapeStep step)
{
    Recorder *r = (Recorder *)u;
    r->declined |= r->steps.count == MOST_STEPS;
    r->failed |= !r->declined && !PUSH(u->cx, &r->steps, step);
    return r->declined || r->failed ? 0 : (Wire)r->steps.count - 1;
}

static Wire apply(Unroller *u, Prim prim, const Wire *operands)
{
    TapeStep step = {.prim = prim};
    for (int a = 0, arity = prim_arity(prim); a < 3; a++)
        step.in[a] = (uint32_t)operands[a < arity ? a : arity - 1];
    return add(u, step);
}

static Wire binary(Unroller *u, Prim prim, Wire a, Wire b)
{
    return apply(u, prim, (Wire[]){a, b, b});
}

static Wire choose(Unroller *u, Wire condition, Wire then, Wire otherwise)
{
    return apply(u, PRIM_SELECT, (Wire[]){condition, then, otherwise});
}

static Wire number(Unroller *u, double x)
{
    return add(u, (TapeStep){.prim = PRIM_CONSTANT, .constant = x});
}

/* log(e^a + e^b) = a + softplus(b - a) is smooth, where taking out the larger would add a kink. */
static Wire log_sum(Unroller *u, Wire a, Wire b)
{
    Wire gap = binary(u, PRIM_SUB, b, a);
    Wire both = binary(u, PRIM_ADD, a, binary(u, PRIM_SOFTPLUS, gap, gap));
    return choose(u, binary(u, PRIM_EQ, a, number(u, -INFINITY)), b, both);
}

static Wire reduce(Unroller *u, Prim prim, Wire *line, size_t count)
{
    Wire total = count ? line[0] : number(u, prim == PRIM_PROD);
    for (size_t i = 1; i < count; i++)
        total = prim == PRIM_LOGSUMEXP ? log_sum(u, total, line[i])
                                       : binary(u, joining_prim(prim), total, line[i]);
    return total;
}

static Wire take(Unroller *u, Wire position, const Wire *candidates, size_t count)
{
    Wire taken = candidates[0];
    for (size_t i = 1; i < count; i++)
        taken =
            choose(u, binary(u, PRIM_LE, number(u, (double)i + 1), position), candidates[i], taken);
    return taken;
}

static Wire inner_product(Unroller *u, Prim times, Wire *a, const Wire *b, size_t count)
{
    for (size_t j = 0; j < count; j++)
        a[j] = binary(u, times, a[j], b[j]);
    return reduce(u, PRIM_SUM, a, count);
}

static Wire leaf(Unroller *u, const Node *node, size_t entry)
{
    switch (node->op.prim) {
    case PRIM_CONSTANT:
        return number(u, tensor_get(&node->constant, entry));
    case PRIM_PARAMETER:
        return add(u, (TapeStep){PRIM_PARAMETER, {(uint32_t)(node->op.start + entry)}, 0});
    case PRIM_EXAMPLE:
        return node->op.start == INPUT_X ? (Wire)entry
                                         : add(u, (TapeStep){PRIM_EXAMPLE, {(uint32_t)entry}, 0});
    default:
        return add(u, (TapeStep){PRIM_TOTAL, {(uint32_t)((Recorder *)u)->known_count++}, 0});
    }
}

static bool can_unroll(const Recorder *r, NodeId id)
{
    const Graph *graph = r->unroller.graph;
    const Node *node = graph_node(graph, id);
    Prim prim = node->op.prim;
    size_t entries = shape_count(&node->shape);
    for (int a = 0; a < node->arity; a++)
        entries += graph_count(graph, node->args[a]);
    if (entries > MOST_STEPS || (prim == PRIM_TAKE && !r->moves[id] && entries > MOST_TAKEN))
        return false;
    return prim_can_unroll(prim) && prim != PRIM_SCATTER;
}

static bool add_known(Recorder *r, NodeId id)
{
    Unroller *u = &r->unroller;
    r->declined |= r->moves[id] || graph_count(u->graph, id) > MOST_STEPS;
    return r->declined || (unroll_leaf(u, id) && PUSH(u->cx, &r->knowns, id));
}

static bool unroll(Recorder *r, NodeId output)
{
    Unroller *u = &r->unroller;
    bool *needed = ARENA_NEW(u->cx, &u->arena, bool, (size_t)output + 1);
    r->moves = ARENA_NEW(u->cx, &u->arena, bool, (size_t)output + 1);
    if (u->arena.failed || !unroller_begin(u))
        return false;
    for (NodeId id = 0; id <= output; id++) {
        const Node *node = graph_node(u->graph, id);
        r->moves[id] = node->op.prim == PRIM_EXAMPLE && node->op.start == INPUT_X;
        for (int a = 0; a < node->arity; a++)
            r->moves[id] |= r->moves[node->args[a]];
    }
    needed[output] = true;
    for (NodeId id = output; id >= 0; id--)
        for (int a = needed[id] && can_unroll(r, id) ? graph_node(u->graph, id)->arity : 0;
             a-- > 0;)
            needed[graph_arg(u->graph, id, a)] = true;
    for (int axis = 0; axis < MOST_AXES; axis++)
        number(u, 0);
    for (NodeId id = 0; id <= output && !r->declined && !r->failed; id++)
        if (needed[id] && !(can_unroll(r, id) ? unroll_node(u, id) : add_known(r, id)))
            return false;
    return !r->failed;
}

static bool has_operands(const TapeStep *step)
{
    return prim_is_elementwise(step->prim);
}

/* Copies the steps that the output needs: first those that stay, and then those that move. */
static bool arrange(Recorder *r, Wire output, Tape *tape)
{
    Unroller *u = &r->unroller;
    size_t count = r->steps.count;
    TapeStep *steps = r->steps.items;
    bool *needed = ARENA_NEW(u->cx, &u->arena, bool, count);
    bool *moves = ARENA_NEW(u->cx, &u->arena, bool, count);
    uint32_t *places = ARENA_NEW(u->cx, &u->arena, uint32_t, count);
    if (u->arena.failed || !RESERVE(u->cx, &tape->steps, count))
        return false;
    needed[output] = true;
    for (size_t i = count; i-- > 0;)
        for (int a = 0; needed[i] && has_operands(&steps[i]) && a < 3; a++)
            needed[steps[i].in[a]] = true;
    for (size_t i = 0; i < count; i++)
        for (int a = 0; has_operands(&steps[i]) && a < 3; a++)
            moves[i] |= moves[steps[i].in[a]] || steps[i].in[a] < MOST_AXES;
    for (int moving = 0; moving < 2; moving++) {
        tape->moving = (uint32_t)tape->steps.count;
        for (size_t i = 0; i < count; i++) {
            if ((!needed[i] && i >= MOST_AXES) || moves[i] != moving)
                continue;
            for (int a = 0; has_operands(&steps[i]) && a < 3; a++)
                steps[i].in[a] = places[steps[i].in[a]];
            places[i] = (uint32_t)tape->steps.count;
            tape->steps.items[tape->steps.count++] = steps[i];
        }
    }
    tape->output = places[output];
    return true;
}

static bool plan_knowns(Context *cx, Graph *graph, Recorder *r, Tape *tape)
{
    NodeId *knowns = r->knowns.items;
    for (size_t i = 0; i < r->knowns.count; i++)
        knowns[i] = graph_reshape(cx, graph, knowns[i], VECTOR_OF(graph_count(graph, knowns[i])));
    NodeId all = graph_concat(cx, graph, knowns, r->knowns.count, 0);
    tape->known_count = r->known_count;
    return all != NO_NODE && (tape->knowns = plan_new(cx, graph, &all, 1, NO_NODE, DOUBLE));
}

bool tape_new(Context *cx, Graph *graph, NodeId output, Tape **tape)
{
    static const Wiring wiring = {leaf, number, apply, reduce, take, inner_product};
    Recorder r = {.unroller = {cx, graph, &wiring, .stopped = &r.declined}};
    bool ok = unroll(&r, output);
    *tape = NULL;
    if (ok && !r.declined)
        ok = (*tape = NEW(cx, Tape, 1)) &&
             arrange(&r, unrolled_wire(&r.unroller, output, 0), *tape) &&
             (r.knowns.count == 0 || plan_knowns(cx, graph, &r, *tape));
    if (!ok)
        tape_free(*tape);
    mem_free(r.steps.items);
    mem_free(r.knowns.items);
    arena_free(&r.unroller.arena);
    return ok;
}

void tape_free(Tape *tape)
{
    if (!tape)
        return;
    plan_free(tape->knowns);
    mem_free(tape->steps.items);
    mem_free(tape);
}

bool tape_load(Context *cx, const Tape *tape, const Tensor *parameters, const Rows *choices,
               double *slots)
{
    double *knowns = slots + tape->steps.count;
    Batch one = {.inputs[INPUT_Y] = *choices, .count = 1};
    if (tape->knowns && !plan_run(cx, tape->knowns, parameters, &one, 0, &(Tensor){.data = knowns}))
        return false;
    for (uint32_t i = 0; i < tape->moving; i++) {
        const TapeStep *step = &tape->steps.items[i];
        const uint32_t *in = step->in;
        slots[i] = step->prim == PRIM_CONSTANT    ? step->constant
                   : step->prim == PRIM_PARAMETER ? tensor_get(parameters, in[0])
                   : step->prim == PRIM_EXAMPLE   ? ((const double *)choices->data)[in[0]]
                   : step->prim == PRIM_TOTAL
                       ? knowns[in[0]]
                       : step_value(step->prim, slots[in[0]], slots[in[1]], slots[in[2]]);
    }
    return true;
}

double tape_run(const Tape *tape, double *slots, uint32_t last)
{
    for (uint32_t i = tape->moving; i <= last; i++) {
        const TapeStep *step = &tape->steps.items[i];
        slots[i] =
            step_value(step->prim, slots[step->in[0]], slots[step->in[1]], slots[step->in[2]]);
    }
    return slots[last];
}
