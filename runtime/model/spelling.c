/* runtime/model/spelling.c: see spelling.h. An elementwise primitive is spelt as the table of
 * primitives has it. Any other needs a row in `spellings` here, which a test makes sure of. */
#include "runtime/model/spelling.h"

#include <math.h>
#include <stdio.h>

#include "runtime/array/primitive.h"
#include "runtime/array/special.h"
#include "runtime/formula/build.h"
#include "runtime/model/model.h"

/* The entries of a node that loops reach: the counter of loop k is multiplied by steps[k]. */
typedef struct {
    NodeId id;
    size_t offset, steps[MAX_RANK];
} Access;

void spell_number(Buffer *out, double x)
{
    buffer_puts(out, isnan(x)               ? "NAN"
                     : isinf(x)             ? (x > 0 ? "INFINITY" : "-INFINITY")
                     : x == 0 && signbit(x) ? "-0.0"
                                            : number_text(x).chars);
}

static void begin_line(Speller *s)
{
    buffer_printf(&s->code, "%*s", 4 * (s->depth + 1), "");
}

/* An axis of length 1 gets no loop. With `block`, there is a scope even so. */
static void open_loops(Speller *s, const Shape *loops, bool block)
{
    for (int k = 0; k < loops->rank; k++) {
        if (loops->dims[k] == 1)
            continue;
        begin_line(s);
        buffer_printf(&s->code, "for (size_t i%d = 0; i%d < %zu; i%d++) {\n", k, k, loops->dims[k],
                      k);
        s->depth++;
    }
    if (block && s->depth == 0) {
        buffer_puts(&s->code, "    {\n");
        s->depth++;
    }
    begin_line(s);
}

static void close_loops(Speller *s)
{
    buffer_puts(&s->code, ";\n");
    while (s->depth > 0) {
        s->depth--;
        begin_line(s);
        buffer_puts(&s->code, "}\n");
    }
}

/* Row by row through `shape`, whose axes are the last of the loops and stretch where they are 1. */
static Access along(NodeId id, const Shape *shape, const Shape *loops)
{
    Access access = {.id = id};
    size_t step = 1;
    for (int back = 1; back <= shape->rank; back++) {
        size_t length = shape->dims[shape->rank - back];
        access.steps[loops->rank - back] = length == 1 ? 0 : step;
        step *= length;
    }
    return access;
}

static void spell_index(Speller *s, const Access *access, const Shape *loops)
{
    const char *plus = "";
    for (int k = 0; k < loops->rank; k++) {
        if (loops->dims[k] == 1 || access->steps[k] == 0)
            continue;
        buffer_printf(&s->code, "%si%d", plus, k);
        if (access->steps[k] > 1)
            buffer_printf(&s->code, " * %zu", access->steps[k]);
        plus = " + ";
    }
    if (access->offset > 0 || !*plus)
        buffer_printf(&s->code, "%s%zu", plus, access->offset);
}

static void spell_array(Speller *s, NodeId id, const char *after)
{
    s->named[id] = true;
    buffer_printf(&s->code, "v%d%s", id, after);
}

static void spell_entry(Speller *s, Access access, const Shape *loops, const char *after)
{
    double x;
    if (graph_is_number(s->graph, access.id, &x)) {
        spell_number(&s->code, x);
    } else {
        spell_array(s, access.id, "[");
        spell_index(s, &access, loops);
        buffer_puts(&s->code, "]");
    }
    buffer_puts(&s->code, after);
}

void spell_first(Speller *speller, NodeId id)
{
    spell_entry(speller, (Access){.id = id}, &SCALAR, "");
}

void spell_copy(Speller *speller, const char *target, NodeId id)
{
    Shape loops = VECTOR_OF(graph_count(speller->graph, id));
    if (loops.dims[0] == 0) {
        buffer_printf(&speller->code, "    (void)%s;\n", target);
        return;
    }
    open_loops(speller, &loops, false);
    buffer_printf(&speller->code, "%s[%s] = ", target, loops.dims[0] > 1 ? "i0" : "0");
    spell_entry(speller, along(id, &loops, &loops), &loops, "");
    close_loops(speller);
}

static void assign(Speller *s, const Shape *loops, Access to, Access from)
{
    open_loops(s, loops, false);
    spell_entry(s, to, loops, " = ");
    spell_entry(s, from, loops, "");
    close_loops(s);
}

static const Shape *operand_shape(const Speller *s, const Node *node, int i)
{
    return &graph_node(s->graph, node->args[i])->shape;
}

static void spell_elements(Speller *s, NodeId id, const Node *node, const char *expression)
{
    size_t count = shape_count(&node->shape);
    bool flat = true;
    for (int i = 0; i < node->arity; i++)
        flat = flat && (graph_count(s->graph, node->args[i]) == 1 ||
                        graph_count(s->graph, node->args[i]) == count);
    Shape loops = flat ? VECTOR_OF(count) : node->shape;
    open_loops(s, &loops, node->arity > 0);
    for (int i = 0; i < node->arity; i++) {
        const Shape *shape = operand_shape(s, node, i);
        buffer_printf(&s->code, "%s%c = ", i ? ", " : "const double ", 'a' + i);
        spell_entry(s, along(node->args[i], flat ? &VECTOR_OF(shape_count(shape)) : shape, &loops),
                    &loops, i + 1 == node->arity ? ";\n" : "");
    }
    if (node->arity > 0)
        begin_line(s);
    spell_entry(s, along(id, &loops, &loops), &loops, " = ");
    buffer_puts(&s->code, expression);
    close_loops(s);
}

static void spell_draw(Speller *s, NodeId id, const Node *node)
{
    spell_elements(s, id, node, "(rand() + 0.5) / (RAND_MAX + 1.0)");
}

static void spell_special(Speller *s, NodeId id, const Node *node)
{
    char call[64];
    snprintf(call, sizeof call, "special(%s, a, b, c)", special_name(node->op.start));
    spell_elements(s, id, node, call);
}

static void spell_broadcast(Speller *s, NodeId id, const Node *node)
{
    const Shape *loops = &node->shape;
    assign(s, loops, along(id, loops, loops),
           along(node->args[0], operand_shape(s, node, 0), loops));
}

static void spell_transpose(Speller *s, NodeId id, const Node *node)
{
    const Shape *loops = &node->shape;
    Access from = {.id = node->args[0]};
    for (int k = 0; k < loops->rank; k++)
        from.steps[k] = axis_view(operand_shape(s, node, 0), (int)node->op.shape.dims[k]).inner;
    assign(s, loops, along(id, loops, loops), from);
}

/* Loops over outer x length x inner, in a node whose middle axis may be longer. */
static Access about_axis(NodeId id, AxisView view, size_t start)
{
    return (Access){id, start * view.inner, {view.length * view.inner, view.inner, 1}};
}

static Shape loops_of(AxisView view)
{
    return (Shape){3, {view.outer, view.length, view.inner}};
}

static void spell_slice(Speller *s, NodeId id, const Node *node)
{
    AxisView part = axis_view(&node->shape, node->op.axis);
    Shape loops = loops_of(part);
    assign(s, &loops, about_axis(id, part, 0),
           about_axis(node->args[0], axis_view(operand_shape(s, node, 0), node->op.axis),
                      node->op.start));
}

static void spell_concat(Speller *s, NodeId id, const Node *node)
{
    size_t start = 0;
    for (int i = 0; i < node->arity; i++) {
        AxisView part = axis_view(operand_shape(s, node, i), node->op.axis);
        Shape loops = loops_of(part);
        if (part.length > 0)
            assign(s, &loops, about_axis(id, axis_view(&node->shape, node->op.axis), start),
                   about_axis(node->args[i], part, 0));
        start += part.length;
    }
}

/* The address at which each line along the middle axis starts. */
static void spell_line(Speller *s, NodeId id, AxisView view, const Shape *loops)
{
    Access start = about_axis(id, view, 0);
    buffer_puts(&s->code, "&");
    spell_array(s, id, "[");
    spell_index(s, &start, loops);
    buffer_puts(&s->code, "], ");
}

static void spell_fold(Speller *s, NodeId id, const Node *node)
{
    AxisView view = axis_view(operand_shape(s, node, 0), node->op.axis);
    AxisView folded = {view.outer, 1, view.inner};
    Shape loops = loops_of(folded);
    open_loops(s, &loops, false);
    spell_entry(s, about_axis(id, folded, 0), &loops, " = ");
    buffer_printf(&s->code, "%s(", prim_key(node->op.prim).chars);
    spell_line(s, node->args[0], view, &loops);
    buffer_printf(&s->code, "%zu, %zu)", view.length, view.inner);
    close_loops(s);
}

static void spell_cumsum(Speller *s, NodeId id, const Node *node)
{
    AxisView view = axis_view(&node->shape, node->op.axis);
    Shape loops = loops_of((AxisView){view.outer, 1, view.inner});
    open_loops(s, &loops, false);
    buffer_puts(&s->code, "cumsum(");
    spell_line(s, id, view, &loops);
    spell_line(s, node->args[0], view, &loops);
    buffer_printf(&s->code, "%zu, %zu, %d)", view.length, view.inner, node->op.backwards);
    close_loops(s);
}

static void spell_table_entry(Speller *s, NodeId table, int axis, NodeId positions,
                              const Shape *loops)
{
    AxisView view = axis_view(&graph_node(s->graph, table)->shape, axis);
    Access rest = about_axis(table, view, 0);
    rest.steps[1] = 0;
    spell_array(s, table, "[clamped(");
    spell_entry(s, (Access){.id = positions, .steps = {0, 1}}, loops, "");
    buffer_printf(&s->code, ", %zu)", view.length);
    if (view.inner > 1)
        buffer_printf(&s->code, " * %zu", view.inner);
    if (view.inner > 1 || view.outer > 1) {
        buffer_puts(&s->code, " + ");
        spell_index(s, &rest, loops);
    }
    buffer_puts(&s->code, "]");
}

static void spell_gather(Speller *s, NodeId id, const Node *node)
{
    bool takes = node->op.prim == PRIM_TAKE;
    NodeId table = takes ? node->args[0] : id, items = takes ? id : node->args[0];
    AxisView view = axis_view(&graph_node(s->graph, table)->shape, node->op.axis);
    view.length = graph_count(s->graph, node->args[1]);
    Shape loops = loops_of(view);
    if (!takes)
        buffer_printf(&s->code, "    for (size_t i0 = 0; i0 < %zu; i0++)\n        v%d[i0] = 0;\n",
                      shape_count(&node->shape), id);
    open_loops(s, &loops, false);
    if (takes)
        spell_entry(s, about_axis(items, view, 0), &loops, " = ");
    spell_table_entry(s, table, node->op.axis, node->args[1], &loops);
    if (!takes) {
        buffer_puts(&s->code, " += ");
        spell_entry(s, about_axis(items, view, 0), &loops, "");
    }
    close_loops(s);
}

static void spell_product(Speller *s, NodeId id, const Node *node)
{
    size_t inner = node->op.prim == PRIM_OUTER ? 1 : operand_shape(s, node, 1)->dims[0];
    buffer_printf(&s->code, "    matmul(v%d, ", id);
    spell_array(s, node->args[0], ", ");
    spell_array(s, node->args[1], ", ");
    buffer_printf(&s->code, "%zu, %zu, %zu, %d);\n", graph_count(s->graph, node->args[0]) / inner,
                  inner, graph_count(s->graph, node->args[1]) / inner, node->op.absorbing);
}

static void spell_cholesky(Speller *s, NodeId id, const Node *node)
{
    buffer_printf(&s->code, "    cholesky(v%d, ", id);
    spell_array(s, node->args[0], ", ");
    buffer_printf(&s->code, "%zu);\n", node->shape.dims[0]);
}

static void spell_elimination(Speller *s, NodeId id, const Node *node)
{
    size_t side = operand_shape(s, node, 0)->dims[0];
    char matrix[16], result[16];
    snprintf(matrix, sizeof matrix, "m%d", id);
    snprintf(result, sizeof result, "v%d", id);
    buffer_printf(&s->code, "    %sdouble %s[%zu];\n", s->storage, matrix, side * side);
    spell_copy(s, matrix, node->args[0]);
    if (node->op.prim == PRIM_DET) {
        buffer_printf(&s->code, "    %s[0] = eliminate(%s, NULL, %zu, 0);\n", result, matrix, side);
        return;
    }
    spell_copy(s, result, node->args[1]);
    buffer_printf(&s->code, "    eliminate(%s, %s, %zu, %zu);\n", matrix, result, side,
                  shape_count(&node->shape) / side);
}

static void spell_against_rows(Speller *s, NodeId id, const Node *node)
{
    const Shape *rows = operand_shape(s, node, 0);
    size_t count = shape_count(&node->shape);
    if (node->op.prim == PRIM_NEAREST)
        buffer_printf(&s->code, "    %sdouble m%d[%zu];\n", s->storage, id, count);
    buffer_printf(&s->code, "    %s(v%d, ", prim_name(node->op.prim), id);
    if (node->op.prim == PRIM_NEAREST)
        buffer_printf(&s->code, "m%d, %zu, ", id, count);
    spell_array(s, node->args[0], ", ");
    spell_array(s, node->args[1], ", ");
    buffer_printf(&s->code, "%zu, %zu);\n", rows->dims[0], operand_shape(s, node, 1)->dims[0]);
}

static void (*const spellings[PRIM_COUNT])(Speller *s, NodeId id, const Node *node) = {
    [PRIM_SUM] = spell_fold,
    [PRIM_PROD] = spell_fold,
    [PRIM_LEAST] = spell_fold,
    [PRIM_GREATEST] = spell_fold,
    [PRIM_ARGMIN] = spell_fold,
    [PRIM_ARGMAX] = spell_fold,
    [PRIM_LOGSUMEXP] = spell_fold,
    [PRIM_CUMSUM] = spell_cumsum,
    [PRIM_BROADCAST] = spell_broadcast,
    [PRIM_TRANSPOSE] = spell_transpose,
    [PRIM_SLICE] = spell_slice,
    [PRIM_CONCAT] = spell_concat,
    [PRIM_TAKE] = spell_gather,
    [PRIM_SCATTER] = spell_gather,
    [PRIM_MATMUL] = spell_product,
    [PRIM_OUTER] = spell_product,
    [PRIM_CHOLESKY] = spell_cholesky,
    [PRIM_SOLVE] = spell_elimination,
    [PRIM_DET] = spell_elimination,
    [PRIM_SQUARES] = spell_against_rows,
    [PRIM_NEAREST] = spell_against_rows,
    [PRIM_DESCEND] = spell_against_rows,
    [PRIM_SPECIAL] = spell_special,
    [PRIM_UNIFORM] = spell_draw,
};

bool prim_can_be_spelt(Prim prim)
{
    return prim_is_elementwise(prim) || spellings[prim] || prim == PRIM_RESHAPE ||
           prim == PRIM_EXAMPLE;
}

bool spell_node(Speller *speller, NodeId id)
{
    const Node *node = graph_node(speller->graph, id);
    Buffer *code = &speller->code;
    Prim prim = node->op.prim;
    size_t offset;
    if (!prim_can_be_spelt(prim))
        return fail(code->cx, "%s has no spelling in C", prim_name(prim));
    speller->spelt[prim] = true;
    if (prim == PRIM_EXAMPLE) {
        buffer_printf(code, "    const double *v%d = x;\n", id);
    } else if (node_is_view(speller->graph, node, &offset)) {
        buffer_printf(code, "    const double *v%d = &", id);
        spell_array(speller, node->args[0], "[");
        buffer_printf(code, "%zu];\n", offset);
    } else {
        buffer_printf(code, "\n    %sdouble v%d[%zu]; /* %s: %s */\n", speller->storage, id,
                      shape_count(&node->shape), prim_key(prim).chars,
                      shape_text(&node->shape).chars);
        if (spellings[prim])
            spellings[prim](speller, id, node);
        else
            spell_elements(speller, id, node, prim_spelling(prim));
    }
    return !code->failed;
}

static void add_routine(const Speller *speller, Buffer *out, const char *text, const Prim *users)
{
    while (*users != PRIM_COUNT && !speller->spelt[*users])
        users++;
    if (*users != PRIM_COUNT)
        buffer_printf(out, "%s\n", text);
}

void spell_routines(const Speller *speller, Buffer *out)
{
#define ROUTINE(text, ...) add_routine(speller, out, text, (Prim[]){__VA_ARGS__, PRIM_COUNT});
#include "runtime/model/routines.def"
}
