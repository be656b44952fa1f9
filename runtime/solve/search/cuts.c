/* runtime/solve/search/cuts.c: finds a formula's comparisons, and the cells that a sample makes of
 * them. */
#include "runtime/solve/search/cuts.h"

#include <float.h>
#include <math.h>

#include "runtime/solve/structure/rewrite.h"

/* A comparison of t with x changes where t reaches x, or just after, or both. */
enum { CUT_AT = 1, CUT_AFTER = 2, HOLDS_BELOW = 4, HOLDS_ABOVE = 8 };

typedef enum {
    ROLE_FREE,    /* of the parameters */
    ROLE_CARRIER, /* each entry is a parameter */
    ROLE_SIGNED,  /* a multiple of a parameter's distance from a free value: its sign is a step */
    ROLE_STEP,    /* it sees the parameters only through comparisons */
    ROLE_OTHER,
} Role;

static bool is_comparison(Prim prim)
{
    return prim == PRIM_LT || prim == PRIM_LE || prim == PRIM_EQ || prim == PRIM_NE;
}

static bool is_zero(const Node *node)
{
    return node->op.prim == PRIM_CONSTANT && shape_count(&node->shape) == 1 &&
           tensor_get(&node->constant, 0) == 0;
}

/* The role of a node that only moves entries, or ROLE_OTHER. */
static Role moved_role(const Node *node, const Role *roles)
{
    Prim prim = node->op.prim;
    if (prim != PRIM_SELECT && (prim < PRIM_RESHAPE || prim > PRIM_TAKE))
        return ROLE_OTHER;
    int chooser = prim == PRIM_SELECT ? 0 : prim == PRIM_TAKE ? 1 : -1;
    Role moved = roles[node->args[chooser == 0]];
    for (int a = 0; a < node->arity; a++)
        if (roles[node->args[a]] != (a == chooser ? ROLE_FREE : moved))
            return ROLE_OTHER;
    return moved;
}

static bool meets_free(const Node *node, const Role *roles, Role role)
{
    if (node->arity != 2)
        return false;
    Role a = roles[node->args[0]], b = roles[node->args[1]];
    return (a == role && b == ROLE_FREE) || (a == ROLE_FREE && b == role);
}

static bool holds_any(const Node *parameter, const bool *chosen)
{
    for (size_t i = 0; i < shape_count(&parameter->shape); i++)
        if (chosen[parameter->op.start + i])
            return true;
    return false;
}

/* Parameters other than the `chosen`, which is NULL for all, may be used in any way, as steps may.
 */
static Role role_of(const Graph *graph, const Node *node, const Role *roles, const bool *chosen)
{
    Prim prim = node->op.prim;
    if (!node->parametric)
        return ROLE_FREE;
    if (prim == PRIM_PARAMETER)
        return !chosen || holds_any(node, chosen) ? ROLE_CARRIER : ROLE_STEP;
    bool steps = true;
    for (int a = 0; a < node->arity; a++)
        steps &= roles[node->args[a]] == ROLE_FREE || roles[node->args[a]] == ROLE_STEP;
    if (steps)
        return ROLE_STEP;
    if (meets_free(node, roles, ROLE_CARRIER) && (is_comparison(prim) || prim == PRIM_SUB))
        return prim == PRIM_SUB ? ROLE_SIGNED : ROLE_STEP;
    if (meets_free(node, roles, ROLE_SIGNED) && prim == PRIM_MUL)
        return ROLE_SIGNED;
    if (meets_free(node, roles, ROLE_SIGNED) && is_comparison(prim) &&
        (is_zero(graph_node(graph, node->args[0])) || is_zero(graph_node(graph, node->args[1]))))
        return ROLE_STEP;
    if (roles[node->args[0]] == ROLE_SIGNED && (prim == PRIM_NEG || prim == PRIM_SIGN))
        return prim == PRIM_NEG ? ROLE_SIGNED : ROLE_STEP;
    return moved_role(node, roles);
}

static unsigned char kind_of(Prim prim, bool parameter_first)
{
    if (prim != PRIM_LT && prim != PRIM_LE)
        return CUT_AT | CUT_AFTER;
    return ((prim == PRIM_LT) == parameter_first ? CUT_AT : CUT_AFTER) |
           (parameter_first ? HOLDS_BELOW : HOLDS_ABOVE);
}

/* Appends the parameter (side 0) or the other operand (side 1) of every comparison to `vectors`. */
static bool list_side(Context *cx, Formula *loss, const Role *roles, int side, NodeId *vectors,
                      size_t *count, Comparisons *found)
{
    Graph *graph = loss->graph;
    for (NodeId id = 0; id <= loss->output; id++) {
        Node node = *graph_node(graph, id);
        if (roles[id] == ROLE_FREE || roles[id] == ROLE_CARRIER ||
            !meets_free(&node, roles, ROLE_CARRIER))
            continue;
        bool first = roles[node.args[0]] == ROLE_CARRIER;
        NodeId operand = node.args[first ? side : 1 - side];
        Operation spread = {.prim = PRIM_BROADCAST, .shape = node.shape};
        vectors[(*count)++] = flattened(cx, graph, graph_apply(cx, graph, &spread, &operand, 1));
        for (size_t i = 0; side == 0 && i < shape_count(&node.shape); i++)
            if (!PUSH(cx, &found->kinds, kind_of(node.op.prim, first)))
                return false;
    }
    return true;
}

static NodeId probe_leaf(Context *cx, Graph *graph, const Node *old, const void *data)
{
    size_t count = *(const size_t *)data;
    if (old->op.prim != PRIM_PARAMETER)
        return same_leaf(cx, graph, old);
    NodeId one = graph_number(cx, graph, 1), entries = same_leaf(cx, graph, old);
    Operation spread = {.prim = PRIM_BROADCAST, .shape = VECTOR_OF(count)};
    NodeId numbers =
        graph_reduce(cx, graph, PRIM_CUMSUM, graph_apply(cx, graph, &spread, &one, 1), 0);
    numbers = parameter_from(cx, graph, graph_binary(cx, graph, PRIM_SUB, numbers, one), old);
    NodeId given = graph_example(cx, graph, INPUT_EXTRA, VECTOR_OF(2));
    for (size_t i = 0; i < 2; i++) {
        NodeId chosen = graph_parameter(cx, graph, count + i, SCALAR);
        NodeId value = graph_reshape(cx, graph, graph_slice(cx, graph, given, 0, i, 1), SCALAR);
        entries = graph_select(cx, graph, graph_binary(cx, graph, PRIM_EQ, numbers, chosen), value,
                               entries);
    }
    return entries;
}

static bool make_formulas(Context *cx, Formula *loss, const Role *roles, Comparisons *found)
{
    size_t p = loss->parameter_count, count = 0;
    NodeId *vectors = NEW(cx, NodeId, 2 * (size_t)loss->output);
    if (vectors && list_side(cx, loss, roles, 0, vectors, &count, found) &&
        list_side(cx, loss, roles, 1, vectors, &count, found)) {
        NodeId sides = joined(cx, loss->graph, vectors, count);
        found->sides = formula_rewrite(cx, loss, &(Rewrite){sides, NO_NODE, p, NULL, NULL});
    }
    mem_free(vectors);
    if (!found->sides || !found->only_compared)
        return found->sides != NULL;
    found->probe =
        formula_rewrite(cx, loss, &(Rewrite){loss->output, NO_NODE, p + 2, probe_leaf, &p});
    return found->probe != NULL;
}

static void free_comparisons(void *made)
{
    Comparisons *found = made;
    formula_free(found->probe);
    formula_free(found->sides);
    mem_free(found->compared);
    mem_free(found->kinds.items);
    mem_free(found);
}

static bool are_compared(const Formula *loss, const bool *needed, const bool *chosen, Role *roles)
{
    bool used = false;
    for (NodeId id = 0; id <= loss->output; id++)
        if (needed[id]) {
            roles[id] = role_of(loss->graph, graph_node(loss->graph, id), roles, chosen);
            used |= roles[id] == ROLE_CARRIER;
        }
    return used && roles[loss->output] == ROLE_STEP;
}

static bool find_compared(Context *cx, Formula *loss, const bool *needed, Role *roles,
                          Comparisons *found)
{
    enum { MOST_TESTED = 256 };
    size_t p = loss->parameter_count;
    found->only_compared = are_compared(loss, needed, NULL, roles);
    if (found->only_compared || p > MOST_TESTED)
        return !found->only_compared || make_formulas(cx, loss, roles, found);
    if (!(found->compared = NEW(cx, bool, p)))
        return false;
    bool one[MOST_TESTED] = {0};
    for (size_t j = 0; j < p; j++) {
        one[j] = true;
        found->compared[j] = are_compared(loss, needed, one, roles);
        one[j] = false;
    }
    return !are_compared(loss, needed, found->compared, roles) ||
           make_formulas(cx, loss, roles, found);
}

static void *make_comparisons(Context *cx, Formula *loss, int variant)
{
    (void)variant;
    bool *needed = graph_needed(cx, loss->graph, loss->output, NO_NODE);
    Role *roles = NEW(cx, Role, (size_t)loss->output + 1);
    Comparisons *found = needed && roles ? NEW(cx, Comparisons, 1) : NULL;
    if (found && !find_compared(cx, loss, needed, roles, found)) {
        free_comparisons(found);
        found = NULL;
    }
    mem_free(roles);
    mem_free(needed);
    return found;
}

const Comparisons *comparisons_of(Context *cx, Formula *loss)
{
    static const Derive finding = {make_comparisons, free_comparisons};
    return formula_derive(cx, loss, &finding, 0);
}

/* The first member of a cell, and the value that it is, or lies just after. */
typedef struct {
    double first;
    uint32_t example;
    bool after;
} Mark;

typedef struct {
    const Block *block;
    Mark bottom; /* of the first cell */
    VECTOR(Mark) marks;
    long leaning;
} Marks;

static double mark_value(Mark mark)
{
    return mark.after ? nextafter(mark.first, -INFINITY) : mark.first;
}

static Mark bottom_of(const Block *block)
{
    if (block->kind == BLOCK_POSITIVE)
        return (Mark){DBL_TRUE_MIN, 0, true};
    return (Mark){fmax(block->low, -DBL_MAX), 0, block->low == -INFINITY};
}

static double top_of(const Block *block)
{
    return block->kind == BLOCK_POSITIVE ? INFINITY : block->high;
}

static bool add_mark(Context *cx, Marks *marks, double value, size_t example, bool after)
{
    const Block *block = marks->block;
    double first = after ? nextafter(value, INFINITY) : value;
    if (!(first > marks->bottom.first && first <= fmin(top_of(block), DBL_MAX)))
        return true;
    if (block->kind == BLOCK_GRID) {
        size_t choice = block_nearest(block, &first);
        choice += grid_point(block->low, block->high, block->choices, choice) < first;
        first = grid_point(block->low, block->high, block->choices, choice);
    }
    return PUSH(cx, &marks->marks, (Mark){first, (uint32_t)example, after});
}

static bool gather_marks(Context *cx, Arena *arena, const Problem *problem,
                         const Comparisons *comparisons, Marks *marks)
{
    enum { BLOCK_CELLS = 1 << 16 };
    size_t p = problem->space.count, n = comparisons->kinds.count, m = problem->batch.count;
    size_t step = BLOCK_CELLS / (n + 1) + 1 < m ? BLOCK_CELLS / (n + 1) + 1 : m;
    double *numbers = ARENA_NEW(cx, arena, double, p);
    double *sides = ARENA_NEW(cx, arena, double, step * 2 * n);
    if (arena->failed)
        return false;
    for (size_t j = 0; j < p; j++)
        numbers[j] = (double)j;
    Tensor parameters = doubles(numbers, p), values = doubles(sides, step * 2 * n);
    for (size_t i = 0; i < m; i++) {
        Batch part = batch_part(&problem->batch, i, m - i < step ? m - i : step);
        if (i % step == 0 && !formula_values(cx, comparisons->sides, &parameters, &part, &values))
            return false;
        const double *row = sides + i % step * 2 * n;
        for (size_t c = 0; c < n; c++) {
            Marks *own = &marks[(size_t)row[c]];
            unsigned kind = comparisons->kinds.items[c];
            own->leaning += !!(kind & HOLDS_BELOW) - !!(kind & HOLDS_ABOVE);
            if (((kind & CUT_AT) && !add_mark(cx, own, row[n + c], i, false)) ||
                ((kind & CUT_AFTER) && !add_mark(cx, own, row[n + c], i, true)))
                return false;
        }
    }
    return true;
}

/* Half way between the values on either side; `reach` beyond the only one. */
static double middle(double below, double above, double reach)
{
    if (isfinite(below) && isfinite(above))
        return below / 2 + above / 2;
    return isfinite(below) ? below + reach : above - reach;
}

/* Describes the cell from `bottom` to just before `next`, which is NULL for the last. */
static void add_cell(const Problem *problem, const Block *block, Mark bottom, const Mark *next,
                     double reach, Axis *axis)
{
    size_t cell = axis->cell_count++;
    double above = next ? mark_value(*next) : top_of(block);
    double last = next ? nextafter(next->first, -INFINITY) : fmin(above, DBL_MAX);
    bool penalized = block->penalized && (problem->l1 > 0 || problem->l2 > 0);
    double value = penalized ? 0 : middle(mark_value(bottom), above, reach);
    value = block->kind == BLOCK_GRID ? bottom.first : fmin(fmax(value, bottom.first), last);
    axis->values[cell] = value;
    axis->penalties[cell] = penalized ? (problem->l2 * fabs(value) + problem->l1) * fabs(value) : 0;
    axis->thin[cell] = block->kind != BLOCK_GRID && !penalized && bottom.first == last;
}

static bool make_axis(Context *cx, Arena *arena, const Problem *problem, Marks *own, Axis *axis)
{
    size_t count = own->marks.count;
    Mark *marks = own->marks.items, bottom = own->bottom;
    *axis = (Axis){.values = ARENA_NEW(cx, arena, double, count + 1),
                   .penalties = ARENA_NEW(cx, arena, double, count + 1),
                   .thin = ARENA_NEW(cx, arena, bool, count + 1),
                   .holds_low = own->leaning >= 0,
                   .cuts = ARENA_NEW(cx, arena, Cut, count)};
    uint32_t *cuts_of = arena->failed ? NULL : NEW(cx, uint32_t, problem->batch.count);
    if (!cuts_of)
        return false;
    double reach = 0; /* half of the mean gap */
    if (count > 0) {
        reach = (mark_value(marks[count - 1]) / 2 - mark_value(marks[0]) / 2) /
                fmax(1, (double)count - 1);
    }
    reach = reach > 0 ? reach : 0.5;
    for (size_t i = 0; i < count; i++) {
        if (marks[i].first > bottom.first) {
            add_cell(problem, own->block, bottom, &marks[i], reach, axis);
            bottom = marks[i];
        } else if (marks[i].example == marks[i - 1].example) {
            continue;
        }
        axis->cuts[axis->cut_count++] = (Cut){(uint32_t)axis->cell_count, marks[i].example};
        if (++cuts_of[marks[i].example] > axis->most_cuts)
            axis->most_cuts++;
    }
    add_cell(problem, own->block, bottom, NULL, reach, axis);
    mem_free(cuts_of);
    return keep_going(cx);
}

Axis *axes_find(Context *cx, Arena *arena, const Problem *problem, const Comparisons *comparisons,
                const double *w)
{
    const Space *space = &problem->space;
    Axis *axes = ARENA_NEW(cx, arena, Axis, space->count + 1);
    double *zero = ARENA_NEW(cx, arena, double, 1);
    Marks *marks = ARENA_NEW(cx, arena, Marks, space->count);
    if (arena->failed)
        return NULL;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        for (size_t j = block->start; j < block->start + block->count; j++)
            marks[j] = (Marks){.block = block, .bottom = bottom_of(block)};
    axes[space->count] = (Axis){1, zero, zero, .cuts = (Cut *)zero};
    bool ok = gather_marks(cx, arena, problem, comparisons, marks);
    for (size_t j = 0; j < space->count; j++) {
        ok = ok && sort_records(cx, marks[j].marks.items, marks[j].marks.count, sizeof(Mark)) &&
             make_axis(cx, arena, problem, &marks[j], &axes[j]);
        if (ok && axes[j].cell_count == 1 && fabs(axes[j].values[0]) == DBL_MAX)
            axes[j].values[0] = w[j];
        mem_free(marks[j].marks.items);
    }
    return ok ? axes : NULL;
}
