/* runtime/integrate/tape.c: see tape.h. Each node gets a tensor of slot numbers, so a primitive
 * that only moves entries about is unrolled by running it. */
#include "runtime/integrate/tape.h"

#include <math.h>

#include "runtime/array/primitive.h"
#include "runtime/formula/build.h"

enum { MOST_STEPS = 1 << 15, MOST_TAKEN = 8 };

typedef struct {
    Context *cx;
    Graph *graph;
    Arena arena;
    VECTOR(TapeStep) steps;
    VECTOR(NodeId) knowns;
    size_t known_count;
    bool *moves;   /* by node: it depends on the variables */
    Tensor *slots; /* by node */
    bool declined, failed;
} Unroller;

/* After a failure this gives slot 0, so that expressions need no checks. */
static uint32_t add(Unroller *u, TapeStep step)
{
    u->declined |= u->steps.count == MOST_STEPS;
    u->failed |= !u->declined && !PUSH(u->cx, &u->steps, step);
    return u->declined || u->failed ? 0 : (uint32_t)u->steps.count - 1;
}

static uint32_t binary(Unroller *u, Prim prim, uint32_t a, uint32_t b)
{
    return add(u, (TapeStep){prim, {a, b, b}, 0});
}

static uint32_t constant(Unroller *u, double x)
{
    return add(u, (TapeStep){.prim = PRIM_CONSTANT, .constant = x});
}

static uint32_t choose(Unroller *u, uint32_t condition, uint32_t then, uint32_t otherwise)
{
    return add(u, (TapeStep){PRIM_SELECT, {condition, then, otherwise}, 0});
}

static uint32_t slot_at(const Tensor *slots, size_t i)
{
    return (uint32_t)tensor_get(slots, i);
}

/* The entries along one axis, at one place on the others. */
typedef struct {
    const Tensor *slots;
    size_t first, step, length;
} Line;

static uint32_t along(Line line, size_t i)
{
    return slot_at(line.slots, line.first + i * line.step);
}

static uint32_t fold(Unroller *u, Prim prim, Line line)
{
    uint32_t total = line.length ? along(line, 0) : constant(u, prim == PRIM_MUL);
    for (size_t i = 1; i < line.length; i++)
        total = binary(u, prim, total, along(line, i));
    return total;
}

static uint32_t best_position(Unroller *u, bool largest, Line line)
{
    uint32_t best = along(line, 0), position = constant(u, 1);
    for (size_t i = 1; i < line.length; i++) {
        uint32_t next = along(line, i);
        uint32_t wins = binary(u, PRIM_LT, largest ? best : next, largest ? next : best);
        best = choose(u, wins, next, best);
        position = choose(u, wins, constant(u, (double)i + 1), position);
    }
    return position;
}

/* log(e^a + e^b) = a + softplus(b - a) is smooth, where taking out the larger would add a kink. */
static uint32_t log_sum(Unroller *u, Line line)
{
    uint32_t total = along(line, 0), lowest = constant(u, -INFINITY);
    for (size_t i = 1; i < line.length; i++) {
        uint32_t next = along(line, i), gap = binary(u, PRIM_SUB, next, total);
        uint32_t both = binary(u, PRIM_ADD, total, binary(u, PRIM_SOFTPLUS, gap, gap));
        total = choose(u, binary(u, PRIM_EQ, total, lowest), next, both);
    }
    return total;
}

static uint32_t take(Unroller *u, Line line, uint32_t position)
{
    uint32_t taken = along(line, 0);
    for (size_t i = 1; i < line.length; i++)
        taken = choose(u, binary(u, PRIM_LE, constant(u, (double)i + 1), position), along(line, i),
                       taken);
    return taken;
}

static uint32_t along_axis(Unroller *u, const Node *node, const Tensor *in, size_t entry)
{
    Prim prim = node->op.prim;
    AxisView view = axis_view(&in[0].shape, node->op.axis);
    size_t kept = prim == PRIM_TAKE     ? shape_count(&in[1].shape)
                  : prim == PRIM_CUMSUM ? view.length
                                        : 1;
    size_t place = entry / view.inner % kept;
    Line line = {in, entry / view.inner / kept * view.length * view.inner + entry % view.inner,
                 view.inner, view.length};
    switch (prim) {
    case PRIM_TAKE:
        return take(u, line, slot_at(&in[1], place));
    case PRIM_CUMSUM:
        line.first += node->op.backwards ? place * line.step : 0;
        line.length = node->op.backwards ? line.length - place : place + 1;
        return fold(u, PRIM_ADD, line);
    case PRIM_ARGMIN:
    case PRIM_ARGMAX:
        return best_position(u, prim == PRIM_ARGMAX, line);
    case PRIM_LOGSUMEXP:
        return log_sum(u, line);
    case PRIM_LEAST:
    case PRIM_GREATEST:
        return fold(u, prim == PRIM_LEAST ? PRIM_MIN : PRIM_MAX, line);
    default:
        return fold(u, prim == PRIM_SUM ? PRIM_ADD : PRIM_MUL, line);
    }
}

static uint32_t product_entry(Unroller *u, const Node *node, const Tensor *in, size_t entry)
{
    bool outer = node->op.prim == PRIM_OUTER;
    size_t length = outer ? 1 : in[1].shape.dims[0];
    size_t columns = length ? shape_count(&in[1].shape) / length : 1;
    uint32_t total = length ? 0 : constant(u, 0);
    for (size_t j = 0; j < length; j++) {
        uint32_t term = binary(u, node->op.absorbing ? PRIM_SCALE : PRIM_MUL,
                               slot_at(&in[0], entry / columns * length + j),
                               slot_at(&in[1], j * columns + entry % columns));
        total = j ? binary(u, PRIM_ADD, total, term) : term;
    }
    return total;
}

static bool is_leaf(Prim prim)
{
    return prim == PRIM_CONSTANT || prim == PRIM_PARAMETER || prim == PRIM_EXAMPLE;
}

static uint32_t leaf_entry(Unroller *u, const Node *node, size_t entry)
{
    if (node->op.prim == PRIM_CONSTANT)
        return constant(u, tensor_get(&node->constant, entry));
    if (node->op.prim == PRIM_EXAMPLE && node->op.start == INPUT_X)
        return (uint32_t)entry;
    size_t start = node->op.prim == PRIM_PARAMETER ? node->op.start : 0;
    return add(u, (TapeStep){node->op.prim, {(uint32_t)(start + entry)}, 0});
}

static uint32_t entry_of(Unroller *u, const Node *node, const Tensor *in, size_t entry)
{
    if (is_leaf(node->op.prim))
        return leaf_entry(u, node, entry);
    if (node->op.prim == PRIM_MATMUL || node->op.prim == PRIM_OUTER)
        return product_entry(u, node, in, entry);
    if (!prim_is_elementwise(node->op.prim))
        return along_axis(u, node, in, entry);
    TapeStep step = {.prim = node->op.prim};
    for (int a = 0; a < 3; a++)
        step.in[a] = slot_at(&in[a < node->arity ? a : node->arity - 1], entry);
    return add(u, step);
}

static bool only_moves_entries(Prim prim)
{
    return prim >= PRIM_RESHAPE && prim <= PRIM_CONCAT;
}

static bool can_unroll(const Unroller *u, NodeId id)
{
    const Node *node = graph_node(u->graph, id);
    Prim prim = node->op.prim;
    size_t entries = shape_count(&node->shape);
    for (int a = 0; a < node->arity; a++)
        entries += graph_count(u->graph, node->args[a]);
    if (entries > MOST_STEPS || (prim == PRIM_TAKE && !u->moves[id] && entries > MOST_TAKEN))
        return false;
    return prim_is_elementwise(prim) || (prim >= PRIM_SUM && prim <= PRIM_MATMUL) ||
           prim == PRIM_OUTER || is_leaf(prim);
}

static bool make_slots(Unroller *u, Shape shape, Tensor *slots)
{
    *slots = (Tensor){ARENA_NEW(u->cx, &u->arena, double, shape_count(&shape)), DOUBLE, shape};
    return slots->data != NULL;
}

static bool add_known(Unroller *u, NodeId id)
{
    Tensor *slots = &u->slots[id];
    u->declined |= u->moves[id] || graph_count(u->graph, id) > MOST_STEPS;
    if (u->declined)
        return true;
    if (!make_slots(u, graph_shape(u->graph, id), slots) || !PUSH(u->cx, &u->knowns, id))
        return false;
    for (size_t i = 0; i < shape_count(&slots->shape); i++)
        tensor_set(slots, i, add(u, (TapeStep){PRIM_TOTAL, {(uint32_t)u->known_count++}, 0}));
    return true;
}

static bool unroll_node(Unroller *u, NodeId id)
{
    const Node *node = graph_node(u->graph, id);
    Tensor *in = ARENA_NEW(u->cx, &u->arena, Tensor, (size_t)node->arity), *out = &u->slots[id];
    if (!in || !make_slots(u, node->shape, out))
        return false;
    Operation spread = {.prim = PRIM_BROADCAST, .shape = node->shape};
    for (int a = 0; a < node->arity; a++) {
        const Tensor *operand = &u->slots[node->args[a]];
        in[a] = *operand;
        if (prim_is_elementwise(node->op.prim) && !shape_equal(&operand->shape, &node->shape) &&
            !(make_slots(u, node->shape, &in[a]) &&
              operation_run(u->cx, &spread, operand, 1, &in[a])))
            return false;
    }
    if (only_moves_entries(node->op.prim))
        return operation_run(u->cx, &node->op, in, (size_t)node->arity, out);
    for (size_t i = 0; !u->declined && i < shape_count(&node->shape); i++)
        tensor_set(out, i, entry_of(u, node, in, i));
    return true;
}

static bool unroll(Unroller *u, NodeId output)
{
    size_t count = (size_t)output + 1;
    bool *needed = ARENA_NEW(u->cx, &u->arena, bool, count);
    u->moves = ARENA_NEW(u->cx, &u->arena, bool, count);
    u->slots = ARENA_NEW(u->cx, &u->arena, Tensor, count);
    if (u->arena.failed)
        return false;
    for (NodeId id = 0; id <= output; id++) {
        const Node *node = graph_node(u->graph, id);
        u->moves[id] = node->op.prim == PRIM_EXAMPLE && node->op.start == INPUT_X;
        for (int a = 0; a < node->arity; a++)
            u->moves[id] |= u->moves[node->args[a]];
    }
    needed[output] = true;
    for (NodeId id = output; id >= 0; id--)
        for (int a = needed[id] && can_unroll(u, id) ? graph_node(u->graph, id)->arity : 0;
             a-- > 0;)
            needed[graph_arg(u->graph, id, a)] = true;
    for (int axis = 0; axis < MOST_AXES; axis++)
        constant(u, 0);
    for (NodeId id = 0; id <= output && !u->declined && !u->failed; id++)
        if (needed[id] && !(can_unroll(u, id) ? unroll_node(u, id) : add_known(u, id)))
            return false;
    return !u->failed;
}

static bool has_operands(const TapeStep *step)
{
    return prim_is_elementwise(step->prim);
}

/* Copies the steps that the output needs: first those that stay, and then those that move. */
static bool arrange(Unroller *u, uint32_t output, Tape *tape)
{
    size_t count = u->steps.count;
    TapeStep *steps = u->steps.items;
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

static bool plan_knowns(Unroller *u, Tape *tape)
{
    NodeId *knowns = u->knowns.items;
    for (size_t i = 0; i < u->knowns.count; i++)
        knowns[i] =
            graph_reshape(u->cx, u->graph, knowns[i], VECTOR_OF(graph_count(u->graph, knowns[i])));
    NodeId all = graph_concat(u->cx, u->graph, knowns, u->knowns.count, 0);
    tape->known_count = u->known_count;
    return all != NO_NODE && (tape->knowns = plan_new(u->cx, u->graph, &all, 1, NO_NODE, DOUBLE));
}

bool tape_new(Context *cx, Graph *graph, NodeId output, Tape **tape)
{
    Unroller u = {.cx = cx, .graph = graph};
    bool ok = unroll(&u, output);
    *tape = NULL;
    if (ok && !u.declined)
        ok = (*tape = NEW(cx, Tape, 1)) && arrange(&u, slot_at(&u.slots[output], 0), *tape) &&
             (u.knowns.count == 0 || plan_knowns(&u, *tape));
    if (!ok)
        tape_free(*tape);
    mem_free(u.steps.items);
    mem_free(u.knowns.items);
    arena_free(&u.arena);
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
