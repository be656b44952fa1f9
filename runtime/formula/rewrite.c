/* runtime/formula/rewrite.c: cheaper or more accurate forms of a node, tried as it is added.
 *
 * No rewrite may lose accuracy or hide a NaN: x * 0 and x - x stay. A rewrite may build nodes,
 * which are rewritten in turn; those that follow a chain of nodes stop at DEEPEST. */
#include <math.h>

#include "runtime/formula/build.h"
#include "runtime/formula/one_hot.h"

enum { DEEPEST = 24 };

#define F(prim, a) graph_unary(d->cx, d->graph, PRIM_##prim, a)
#define G(prim, a, b) graph_binary(d->cx, d->graph, PRIM_##prim, a, b)
#define N(x) graph_number(d->cx, d->graph, x)
#define IS(id, prim) (graph_prim(d->graph, id) == PRIM_##prim)
#define ARG(id, i) graph_arg(d->graph, id, i)
#define NODE(id) graph_node(d->graph, id)

static bool is(const Draft *d, NodeId id, double x)
{
    double value;
    return graph_is_number(d->graph, id, &value) && value == x;
}

/* `id` with the draft's shape. */
static NodeId spread(const Draft *d, NodeId id)
{
    return graph_broadcast(d->cx, d->graph, id, d->shape);
}

static NodeId reshaped(const Draft *d, NodeId id)
{
    return graph_reshape(d->cx, d->graph, id, d->shape);
}

/* The node `like`, with another first operand. It has at most two. */
static NodeId applied_to(const Draft *d, NodeId like, NodeId first)
{
    const Node *node = NODE(like);
    NodeId args[] = {first, node->args[node->arity - 1]};
    return graph_apply(d->cx, d->graph, &node->op, args, (size_t)node->arity);
}

/* The x of 1 + exp(x), or NO_REWRITE. */
static NodeId exponent_beside_one(const Draft *d, NodeId sum)
{
    for (int i = 0; IS(sum, ADD) && i < 2; i++)
        if (is(d, ARG(sum, i), 1) && IS(ARG(sum, 1 - i), EXP))
            return ARG(ARG(sum, 1 - i), 0);
    return NO_REWRITE;
}

static NodeId log_of_two_terms(const Draft *d, NodeId a, NodeId b)
{
    NodeId terms[] = {graph_reshape(d->cx, d->graph, a, VECTOR_OF(1)),
                      graph_reshape(d->cx, d->graph, b, VECTOR_OF(1))};
    NodeId both = graph_concat(d->cx, d->graph, terms, 2, 0);
    return graph_reduce(d->cx, d->graph, PRIM_LOGSUMEXP, both, ALL_AXES);
}

static NodeId stable_log(const Draft *d, NodeId id, int depth);

/* The logarithm of a node whose last two operands both have stable ones. */
static NodeId log_of_pair(const Draft *d, NodeId id, int depth)
{
    const Node node = *NODE(id);
    NodeId a = stable_log(d, node.args[node.arity - 2], depth);
    NodeId b = a < 0 ? a : stable_log(d, node.args[node.arity - 1], depth);
    if (b < 0)
        return b;
    if (node.op.prim == PRIM_SELECT)
        return graph_select(d->cx, d->graph, node.args[0], a, b);
    if (node.op.prim == PRIM_ADD)
        return node.shape.rank == 0 ? log_of_two_terms(d, a, b) : NO_REWRITE;
    return node.op.prim == PRIM_DIV ? G(SUB, a, b) : G(ADD, a, b);
}

/* The logarithm of a node that is made of exponentials, without them; or NO_REWRITE. */
static NodeId stable_log(const Draft *d, NodeId id, int depth)
{
    const Node node = *NODE(id);
    if (node.arity == 0 || depth-- == 0)
        return NO_REWRITE;
    NodeId a = node.args[0];
    NodeId inner = exponent_beside_one(d, id);
    if (inner != NO_REWRITE)
        return graph_broadcast(d->cx, d->graph, F(SOFTPLUS, inner), node.shape);
    switch (node.op.prim) {
    case PRIM_EXP:
        return a;
    case PRIM_SIGMOID:
        return F(NEG, F(SOFTPLUS, F(NEG, a)));
    case PRIM_SUB:
        if (!is(d, a, 1) || !IS(node.args[1], SIGMOID))
            return NO_REWRITE;
        inner = F(NEG, F(SOFTPLUS, ARG(node.args[1], 0)));
        return graph_broadcast(d->cx, d->graph, inner, node.shape);
    case PRIM_SUM:
        inner = stable_log(d, a, depth);
        return inner < 0 ? inner
                         : graph_reduce(d->cx, d->graph, PRIM_LOGSUMEXP, inner, node.op.axis);
    case PRIM_RESHAPE:
    case PRIM_SLICE:
    case PRIM_TAKE:
        inner = stable_log(d, a, depth);
        return inner < 0 ? inner : applied_to(d, id, inner);
    case PRIM_ADD:
    case PRIM_MUL:
    case PRIM_DIV:
    case PRIM_SELECT:
        return log_of_pair(d, id, depth);
    default:
        return NO_REWRITE;
    }
}

/* `constant` times `other`. A constant factor that is finite and not zero absorbs nothing. */
static NodeId rewrite_product(const Draft *d, NodeId constant, NodeId other)
{
    double x;
    if (!graph_is_number(d->graph, constant, &x))
        return NO_REWRITE;
    if (x == 1)
        return spread(d, other);
    if (d->op.prim != PRIM_SCALE || !isfinite(x))
        return NO_REWRITE;
    return x == 0 ? spread(d, constant) : G(MUL, constant, other);
}

static NodeId rewrite_quotient(const Draft *d, NodeId a, NodeId b)
{
    double x;
    int exponent;
    if (graph_is_number(d->graph, b, &x) && fabs(frexp(x, &exponent)) == 0.5 && exponent > -100 &&
        exponent < 100)
        return spread(d, G(MUL, a, N(1 / x)));
    NodeId power = exponent_beside_one(d, b);
    if (power != NO_REWRITE && is(d, a, 1))
        return spread(d, F(SIGMOID, F(NEG, power)));
    if (power != NO_REWRITE && IS(a, EXP) && ARG(a, 0) == power)
        return spread(d, F(SIGMOID, power));
    return NO_REWRITE;
}

/* Other whole powers stay, since their kernel is more accurate than a chain of products. */
static NodeId rewrite_power(const Draft *d, NodeId a, NodeId b)
{
    if (is(d, b, 0))
        return spread(d, N(1));
    if (is(d, b, 1))
        return spread(d, a);
    return is(d, b, 2) ? spread(d, G(MUL, a, a)) : NO_REWRITE;
}

static NodeId rewrite_select(const Draft *d)
{
    double condition;
    if (graph_is_number(d->graph, d->args[0], &condition))
        return spread(d, d->args[condition != 0 ? 1 : 2]);
    return d->args[1] == d->args[2] ? spread(d, d->args[1]) : NO_REWRITE;
}

/* An elementwise primitive broadcasts by itself, and sooner done is less to do. */
static NodeId skip_broadcasts(const Draft *d)
{
    NodeId args[3];
    bool changed = false;
    for (size_t i = 0; i < d->arity; i++) {
        args[i] = IS(d->args[i], BROADCAST) ? ARG(d->args[i], 0) : d->args[i];
        changed |= args[i] != d->args[i];
    }
    return changed ? spread(d, graph_apply(d->cx, d->graph, &d->op, args, d->arity)) : NO_REWRITE;
}

static NodeId rewrite_elementwise(const Draft *d)
{
    enum { LOG_DEPTH = 6 };
    NodeId a = d->args[0];
    NodeId b = d->args[d->arity - 1];
    switch (d->op.prim) {
    case PRIM_NEG:
        return IS(a, NEG) ? ARG(a, 0) : NO_REWRITE;
    case PRIM_LOG:
        return stable_log(d, a, LOG_DEPTH);
    case PRIM_LOG1P:
        return IS(a, EXP) ? F(SOFTPLUS, ARG(a, 0)) : NO_REWRITE;
    case PRIM_ADD:
        return is(d, a, 0) ? spread(d, b) : is(d, b, 0) ? spread(d, a) : NO_REWRITE;
    case PRIM_SUB:
        return is(d, b, 0) ? spread(d, a) : NO_REWRITE;
    case PRIM_MUL:
    case PRIM_SCALE:
        return IS(a, CONSTANT) ? rewrite_product(d, a, b) : rewrite_product(d, b, a);
    case PRIM_DIV:
        return rewrite_quotient(d, a, b);
    case PRIM_POW:
        return rewrite_power(d, a, b);
    case PRIM_SELECT:
        return rewrite_select(d);
    default:
        return NO_REWRITE;
    }
}

/* sum(w * x) is a matrix product, which reads examples where they are stored. So is the sum along
 * the last axis of an array times a vector. */
static NodeId rewrite_sum(const Draft *d, NodeId terms)
{
    if (!IS(terms, MUL) || NODE(ARG(terms, 0))->varying == NODE(ARG(terms, 1))->varying)
        return NO_REWRITE;
    NodeId a = ARG(terms, 0), b = ARG(terms, 1);
    Shape whole = NODE(terms)->shape;
    if (whole.rank == 1)
        return shape_equal(&NODE(a)->shape, &NODE(b)->shape) ? G(MATMUL, a, b) : NO_REWRITE;
    NodeId own = NODE(a)->varying ? a : b, shared = NODE(a)->varying ? b : a;
    size_t length = graph_count(d->graph, own), rows = shape_count(&d->shape);
    bool along_own =
        d->op.axis == ALL_AXES || (d->op.axis == whole.rank - 1 && NODE(own)->shape.rank == 1);
    if (!along_own || rows * length != shape_count(&whole) ||
        !shape_equal(&NODE(shared)->shape, &whole))
        return NO_REWRITE;
    shared = graph_reshape(d->cx, d->graph, shared,
                           d->shape.rank ? MATRIX_OF(rows, length) : VECTOR_OF(length));
    return reshaped(d, G(MATMUL, shared, graph_reshape(d->cx, d->graph, own, VECTOR_OF(length))));
}

/* The search through a long list is left out, unless each part is one entry. */
static NodeId slice_of_concat(const Draft *d, const Node *whole)
{
    enum { SHORT_LIST = 16 };
    int axis = d->op.axis;
    size_t start = d->op.start;
    if (whole->shape.dims[axis] == (size_t)whole->arity)
        return d->op.length == 1 ? whole->args[start] : NO_REWRITE;
    for (int i = 0; i < whole->arity && i < SHORT_LIST; i++) {
        size_t length = NODE(whole->args[i])->shape.dims[axis];
        if (start + d->op.length <= length)
            return graph_slice(d->cx, d->graph, whole->args[i], axis, start, d->op.length);
        if (start < length)
            break;
        start -= length;
    }
    return NO_REWRITE;
}

static NodeId rewrite_slice(const Draft *d, NodeId a)
{
    const Node *whole = NODE(a);
    if (shape_equal(&whole->shape, &d->shape))
        return a;
    if (whole->op.axis != d->op.axis || d->graph->nesting > DEEPEST)
        return NO_REWRITE;
    if (IS(a, SLICE))
        return graph_slice(d->cx, d->graph, ARG(a, 0), d->op.axis, whole->op.start + d->op.start,
                           d->op.length);
    return IS(a, CONCAT) ? slice_of_concat(d, whole) : NO_REWRITE;
}

/* Empty parts are dropped. */
static NodeId rewrite_concat(const Draft *d)
{
    if (d->arity == 1)
        return d->args[0];
    NodeId *parts = NEW(d->cx, NodeId, d->arity);
    if (!parts)
        return NO_NODE;
    size_t count = 0;
    for (size_t i = 0; i < d->arity; i++)
        if (NODE(d->args[i])->shape.dims[d->op.axis] > 0)
            parts[count++] = d->args[i];
    NodeId id = count == 0         ? d->args[0]
                : count < d->arity ? graph_apply(d->cx, d->graph, &d->op, parts, count)
                                   : NO_REWRITE;
    mem_free(parts);
    return id;
}

static NodeId rewrite_take(const Draft *d, NodeId table)
{
    double position;
    if (!graph_is_number(d->graph, d->args[1], &position) || !(position >= 1) ||
        position > (double)NODE(table)->shape.dims[d->op.axis])
        return NO_REWRITE;
    return reshaped(d, graph_slice(d->cx, d->graph, table, d->op.axis, (size_t)position - 1, 1));
}

static NodeId total_of_concat(const Draft *d, const Node *whole)
{
    NodeId *parts = NEW(d->cx, NodeId, (size_t)whole->arity);
    if (!parts)
        return NO_NODE;
    for (int i = 0; i < whole->arity; i++)
        parts[i] = F(TOTAL, whole->args[i]);
    NodeId id = graph_apply(d->cx, d->graph, &whole->op, parts, (size_t)whole->arity);
    mem_free(parts);
    return id;
}

/* A loss is best left as one total, which is handed on with all the bits of its sums. A number
 * that is made by SCALE is no loss but a derivative. */
static bool may_be_loss(const Draft *d, NodeId id)
{
    return NODE(id)->shape.rank == 0 && !IS(IS(id, NEG) ? ARG(id, 0) : id, SCALE);
}

/* The total moves inside a product whose other factor is the same for all examples. */
static NodeId total_of_product(const Draft *d, const Node *product)
{
    NodeId args[] = {product->args[0], product->args[1]};
    int varying = NODE(args[1])->varying;
    if (NODE(args[1 - varying])->varying)
        return NO_REWRITE;
    args[varying] = F(TOTAL, args[varying]);
    return graph_apply(d->cx, d->graph, &product->op, args, 2);
}

/* After this, the operand of a TOTAL varies or is the number 1. */
static NodeId rewrite_total(const Draft *d, NodeId a)
{
    const Node node = *NODE(a);
    if (!node.varying)
        return is(d, a, 1) && node.shape.rank == 0 ? NO_REWRITE : G(MUL, a, F(TOTAL, N(1)));
    if (d->graph->nesting > DEEPEST)
        return NO_REWRITE;
    switch (node.op.prim) {
    case PRIM_SCATTER:
        return NODE(node.args[1])->varying ? NO_REWRITE : applied_to(d, a, F(TOTAL, node.args[0]));
    case PRIM_NEG:
        return may_be_loss(d, a) ? NO_REWRITE : F(NEG, F(TOTAL, node.args[0]));
    case PRIM_RESHAPE:
    case PRIM_BROADCAST:
    case PRIM_TRANSPOSE:
        return applied_to(d, a, F(TOTAL, node.args[0]));
    case PRIM_CONCAT:
        return total_of_concat(d, &node);
    case PRIM_MUL:
    case PRIM_SCALE:
    case PRIM_OUTER:
    case PRIM_MATMUL:
        return may_be_loss(d, a) ? NO_REWRITE : total_of_product(d, &node);
    default:
        return NO_REWRITE;
    }
}

NodeId graph_rewrite(const Draft *d)
{
    NodeId a = d->args[0];
    if (prim_is_elementwise(d->op.prim)) {
        NodeId id = skip_broadcasts(d);
        return id == NO_REWRITE ? rewrite_elementwise(d) : id;
    }
    bool same_count = graph_count(d->graph, a) == shape_count(&d->shape);
    switch (d->op.prim) {
    case PRIM_SUM:
        return same_count ? reshaped(d, a) : rewrite_sum(d, a);
    case PRIM_PROD:
    case PRIM_LEAST:
    case PRIM_GREATEST:
    case PRIM_LOGSUMEXP:
    case PRIM_BROADCAST:
        return same_count ? reshaped(d, a) : NO_REWRITE;
    case PRIM_RESHAPE:
        if (shape_equal(&NODE(a)->shape, &d->shape))
            return a;
        return IS(a, RESHAPE) ? reshaped(d, ARG(a, 0)) : NO_REWRITE;
    case PRIM_SLICE:
        return rewrite_slice(d, a);
    case PRIM_CONCAT:
        return rewrite_concat(d);
    case PRIM_TAKE:
        return rewrite_take(d, a);
    case PRIM_MATMUL:
        return rewrite_one_hot_product(d);
    case PRIM_TOTAL:
        return rewrite_total(d, a);
    default:
        return NO_REWRITE;
    }
}
