/* runtime/solve/structure/features.c: finds the features that the scores of a formula have in
 * common. */
#include "runtime/formula/build.h"
#include "runtime/solve/structure/design.h"

enum { MOST_STRETCHES = 1024 };

/* A sum of terms that each multiply a stretch of one matrix of parameters, as one_hot.h makes of
 * W @ x. As a rule there is just one. */
typedef struct {
    const Graph *graph;
    NodeId matrix;
    int axis; /* of the matrix, along which the features lie */
    size_t count, width;
    struct {
        NodeId factor, position; /* a one-hot stretch has a position, and else NO_NODE */
        size_t length;
    } stretches[MOST_STRETCHES];
} Product;

static NodeId unshaped(const Graph *graph, NodeId id)
{
    return graph_prim(graph, id) == PRIM_RESHAPE ? unshaped(graph, graph_arg(graph, id, 0)) : id;
}

static bool add_stretch(Product *product, NodeId table, int axis, NodeId factor, NodeId position)
{
    const Graph *graph = product->graph;
    const Node *node = graph_node(graph, table);
    bool sliced = node->op.prim == PRIM_SLICE && node->op.axis == axis;
    NodeId matrix = sliced ? node->args[0] : table;
    if (product->count == MOST_STRETCHES || (sliced ? node->op.start : 0) != product->width ||
        graph_prim(graph, unshaped(graph, matrix)) != PRIM_PARAMETER ||
        (product->count > 0 && (matrix != product->matrix || axis != product->axis)))
        return false;
    product->matrix = matrix;
    product->axis = axis;
    product->stretches[product->count].factor = factor;
    product->stretches[product->count].position = position;
    product->width += product->stretches[product->count++].length = node->shape.dims[axis];
    return true;
}

static bool match_terms(Product *product, NodeId id, size_t depth)
{
    const Graph *graph = product->graph;
    const Node *node = graph_node(graph, unshaped(graph, id));
    if (node->arity != 2 || depth == MOST_STRETCHES)
        return false;
    if (node->op.prim == PRIM_ADD)
        return match_terms(product, node->args[0], depth + 1) &&
               match_terms(product, node->args[1], depth + 1);
    int side = graph_node(graph, node->args[0])->parametric ? 0 : 1;
    NodeId factor = node->args[1 - side];
    const Node *table = graph_node(graph, node->args[side]);
    if (graph_node(graph, factor)->parametric)
        return false;
    if (node->op.prim == PRIM_MATMUL && graph_shape(graph, factor).rank == 1)
        return add_stretch(product, node->args[side], side ? 0 : table->shape.rank - 1, factor,
                           NO_NODE);
    return node->op.prim == PRIM_MUL && table->op.prim == PRIM_TAKE &&
           graph_shape(graph, factor).rank == 0 && graph_shape(graph, table->args[1]).rank == 0 &&
           graph_shape(graph, table->args[0]).rank <= 2 &&
           add_stretch(product, table->args[0], table->op.axis, factor, table->args[1]);
}

/* Whether the scores are W @ x or x @ W, with or without a vector of offsets; and the places. */
static bool match_product(const Structure *structure, size_t count, Product *product,
                          size_t *places)
{
    const Graph *graph = product->graph;
    size_t k = structure->score_count, width = count / k;
    NodeId sum = unshaped(graph, structure->score_nodes[0]), bias = NO_NODE;
    for (int side = 0; side < 2 && bias == NO_NODE && graph_prim(graph, sum) == PRIM_ADD; side++)
        if (graph_prim(graph, unshaped(graph, graph_arg(graph, sum, side))) == PRIM_PARAMETER) {
            bias = unshaped(graph, graph_arg(graph, sum, side));
            sum = graph_arg(graph, sum, 1 - side);
        }
    if (graph_count(graph, sum) != k || !match_terms(product, sum, 0))
        return false;
    NodeId matrix = unshaped(graph, product->matrix);
    size_t d = product->width, start = graph_node(graph, matrix)->op.start;
    if (graph_count(graph, matrix) != k * d || k * (d + (bias != NO_NODE)) != count ||
        (bias != NO_NODE && (bias == matrix || graph_count(graph, bias) != k)))
        return false;
    for (size_t j = 0; j < k; j++)
        for (size_t f = 0; f < width; f++)
            places[j * width + f] = f == d ? graph_node(graph, bias)->op.start + j
                                           : start + (product->axis ? j * d + f : f * k + j);
    return true;
}

/* A one-hot stretch becomes a SCATTER. */
static NodeId joined_stretches(Context *cx, Graph *graph, const Product *product, bool offset)
{
    NodeId parts[MOST_STRETCHES + 1];
    for (size_t i = 0; i < product->count; i++) {
        NodeId args[] = {product->stretches[i].factor, product->stretches[i].position};
        Operation scatter = {.prim = PRIM_SCATTER, .length = product->stretches[i].length};
        parts[i] = args[1] == NO_NODE ? args[0] : graph_apply(cx, graph, &scatter, args, 2);
    }
    parts[product->count] = flattened(cx, graph, graph_number(cx, graph, 1));
    return joined(cx, graph, parts, product->count + offset);
}

static bool find_vector(Context *cx, Arena *arena, Formula *formula, Structure *structure)
{
    size_t count = formula->parameter_count;
    if (structure->scores == NO_NODE || structure->score_node_count != 1)
        return true;
    size_t *places = ARENA_NEW(cx, arena, size_t, count);
    if (!places)
        return false;
    structure->places = places;
    structure->width = count / structure->score_count;
    Product product = {.graph = formula->graph};
    if (match_product(structure, count, &product, places)) {
        structure->features =
            joined_stretches(cx, formula->graph, &product, structure->width > product.width);
    } else if (structure->score_count == 1) {
        for (size_t j = 0; j < count; j++)
            places[j] = j;
        structure->features = entry_gradient(cx, formula, structure->scores, 0);
    } else {
        return true;
    }
    return structure->features != NO_NODE;
}

static bool is_curved(const Graph *graph, const Node *node)
{
    Prim prim = node->op.prim;
    if (!node->varying || node->parametric)
        return false;
    if (prim == PRIM_MUL || prim == PRIM_OUTER)
        return graph_node(graph, node->args[0])->varying &&
               graph_node(graph, node->args[1])->varying;
    return (prim >= PRIM_SQRT && prim <= PRIM_LGAMMA) || prim == PRIM_POW || prim == PRIM_PROD ||
           (prim == PRIM_DIV && graph_node(graph, node->args[1])->varying);
}

static bool find_curved_features(Context *cx, const Graph *graph, Structure *structure)
{
    if (structure->scores == NO_NODE)
        return true;
    bool *used = graph_ancestors(cx, graph, structure->scores), ok = used != NULL;
    for (NodeId id = 0; ok && id <= structure->scores; id++)
        structure->computes_features |= used[id] && is_curved(graph, graph_node(graph, id));
    mem_free(used);
    return ok;
}

bool features_find(Context *cx, Arena *arena, Formula *formula, Structure *structure)
{
    return find_vector(cx, arena, formula, structure) &&
           find_curved_features(cx, formula->graph, structure);
}
