/* runtime/solve/structure/squares.c: recognises a sum of squares, however it is spelled.
 *
 * The walk goes down from the output, and carries the factor, free of parameters, by which each
 * entry of the node at hand counts in it. */
#include "runtime/formula/build.h"
#include "runtime/solve/structure/design.h"

enum { MOST_TERMS = 2048 }; /* also bounds the depth of the recursion */

typedef struct {
    Context *cx;
    Graph *graph;
    const Facts *facts;
    VECTOR(NodeId) residuals;
    NodeId rest;
    int terms;
    bool affine, failed;
} Walk;

typedef struct {
    NodeId factor; /* one number, or of the node's shape */
    bool guarded;  /* under a choice: where the factor is 0 the node may be NaN */
} Weight;

static bool add_term(Walk *walk, NodeId id, Weight weight);

static Node node_at(const Walk *walk, NodeId id)
{
    return *graph_node(walk->graph, id);
}

static bool is_free(const Walk *walk, NodeId id)
{
    return !node_at(walk, id).parametric;
}

static bool built(Walk *walk, NodeId id)
{
    walk->failed |= id == NO_NODE;
    return !walk->failed;
}

static Weight changed(Walk *walk, Weight weight, Prim prim, NodeId by)
{
    weight.factor = graph_binary(walk->cx, walk->graph, prim, weight.factor, by);
    return weight;
}

static Weight opposite(Walk *walk, Weight weight)
{
    weight.factor = graph_unary(walk->cx, walk->graph, PRIM_NEG, weight.factor);
    return weight;
}

static NodeId weighed(Walk *walk, NodeId id, Weight weight)
{
    Context *cx = walk->cx;
    Graph *graph = walk->graph;
    NodeId product = graph_binary(cx, graph, PRIM_MUL, weight.factor, id);
    if (!weight.guarded)
        return product;
    NodeId zero = graph_number(cx, graph, 0);
    return graph_select(cx, graph, graph_binary(cx, graph, PRIM_EQ, weight.factor, zero), zero,
                        product);
}

/* Where the node only scales one parametric operand, gives that, and changes the weight. */
static NodeId unscaled(Walk *walk, NodeId id, Weight *weight)
{
    Node node = node_at(walk, id);
    if (node.op.prim == PRIM_NEG) {
        *weight = opposite(walk, *weight);
        return unscaled(walk, node.args[0], weight);
    }
    if ((node.op.prim != PRIM_MUL && node.op.prim != PRIM_DIV) || ++walk->terms > MOST_TERMS)
        return id;
    int side = node.op.prim == PRIM_MUL && is_free(walk, node.args[0]) ? 0 : 1;
    Node other = node_at(walk, node.args[1 - side]);
    if (!is_free(walk, node.args[side]) || !shape_equal(&other.shape, &node.shape))
        return id;
    *weight = changed(walk, *weight, node.op.prim, node.args[side]);
    return unscaled(walk, node.args[1 - side], weight);
}

static bool add_square(Walk *walk, NodeId base, Weight weight)
{
    Node node = node_at(walk, base);
    if (node.op.prim == PRIM_ABS)
        return add_square(walk, node.args[0], weight);
    NodeId radicand = root_operand(walk->graph, base);
    if (radicand != NO_NODE && walk->facts[radicand].nonnegative)
        return add_term(walk, radicand, weight);
    double factor;
    if (!built(walk, weight.factor) ||
        (graph_is_number(walk->graph, weight.factor, &factor) && factor < 0))
        return false;
    walk->affine &= walk->facts[base].form == FORM_AFFINE;
    weight.factor = graph_unary(walk->cx, walk->graph, PRIM_SQRT, weight.factor);
    NodeId residuals = flattened(walk->cx, walk->graph, weighed(walk, base, weight));
    return built(walk, PUSH(walk->cx, &walk->residuals, residuals) ? residuals : NO_NODE);
}

/* The sum of a * b, which have one shape. */
static bool add_product(Walk *walk, NodeId a, NodeId b, Weight weight)
{
    if (is_free(walk, a))
        return add_term(walk, b, changed(walk, weight, PRIM_MUL, a));
    if (is_free(walk, b))
        return add_product(walk, b, a, weight);
    if (a != b) {
        a = unscaled(walk, a, &weight);
        b = unscaled(walk, b, &weight);
    }
    return a == b && add_square(walk, a, weight);
}

/* An operand that is spread over a larger shape would count several times. */
static bool add_operand(Walk *walk, const Node *node, int i, Weight weight)
{
    NodeId id = node->args[i];
    Node operand = node_at(walk, id);
    if (shape_equal(&operand.shape, &node->shape))
        return add_term(walk, id, weight);

    return !operand.parametric &&
           add_term(walk, graph_broadcast(walk->cx, walk->graph, id, node->shape), weight);
}

static bool add_choice(Walk *walk, const Node *node, Weight weight)
{
    Context *cx = walk->cx;
    NodeId condition = node->args[0], zero = graph_number(cx, walk->graph, 0);
    Weight then = {graph_select(cx, walk->graph, condition, weight.factor, zero), true};
    Weight otherwise = {graph_select(cx, walk->graph, condition, zero, weight.factor), true};
    return is_free(walk, condition) && add_operand(walk, node, 1, then) &&
           add_operand(walk, node, 2, otherwise);
}

/* For primitives that only add up or rearrange entries, which must then all count alike. */
static bool add_regrouped(Walk *walk, const Node *node, Weight weight)
{
    Node factor = node_at(walk, weight.factor);
    if (shape_count(&factor.shape) != 1)
        return false;
    weight.factor = graph_reshape(walk->cx, walk->graph, weight.factor, SCALAR);
    if (node->op.prim == PRIM_MATMUL)
        return node->shape.rank == 0 && add_product(walk, node->args[0], node->args[1], weight);
    for (int i = 0; i < node->arity; i++)
        if (!add_term(walk, node->args[i], weight))
            return false;
    return true;
}

static bool add_term(Walk *walk, NodeId id, Weight weight)
{
    Context *cx = walk->cx;
    if (!built(walk, id) || ++walk->terms > MOST_TERMS)
        return false;
    if (is_free(walk, id)) {
        NodeId sum = graph_reduce(cx, walk->graph, PRIM_SUM, weighed(walk, id, weight), ALL_AXES);
        return built(walk, walk->rest = graph_binary(cx, walk->graph, PRIM_ADD, walk->rest, sum));
    }
    Node node = node_at(walk, unscaled(walk, id, &weight));

    if (!built(walk, weight.factor))
        return false;
    switch (node.op.prim) {
    case PRIM_ADD:
        return add_operand(walk, &node, 0, weight) && add_operand(walk, &node, 1, weight);
    case PRIM_SUB:
        return add_operand(walk, &node, 0, weight) &&
               add_operand(walk, &node, 1, opposite(walk, weight));
    case PRIM_MUL:
        return !is_free(walk, node.args[0]) && !is_free(walk, node.args[1]) &&
               add_product(walk, node.args[0], node.args[1], weight);

    case PRIM_SELECT:
        return add_choice(walk, &node, weight);
    case PRIM_SUM:
    case PRIM_RESHAPE:
    case PRIM_TRANSPOSE:
    case PRIM_CONCAT:
    case PRIM_MATMUL:
        return add_regrouped(walk, &node, weight);
    default:
        return false;
    }
}

bool squares_find(Context *cx, Graph *graph, NodeId output, Structure *structure)
{
    Walk walk = {cx, graph, structure->facts, .rest = graph_number(cx, graph, 0), .affine = true};
    structure->residuals = structure->rest = NO_NODE;
    if (add_term(&walk, output, (Weight){.factor = graph_number(cx, graph, 1)}) &&
        walk.residuals.count > 0) {
        NodeId residuals = joined(cx, graph, walk.residuals.items, walk.residuals.count);
        if (built(&walk, residuals)) {
            structure->residuals = residuals;
            structure->rest = walk.rest;
            structure->residual_count = graph_node(graph, residuals)->shape.dims[0];
            structure->affine_residuals = walk.affine;
        }
    }
    mem_free(walk.residuals.items);
    return !walk.failed;
}
