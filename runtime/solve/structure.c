/* runtime/solve/structure.c: finds the scores of a formula, and sums up the facts of its nodes. */
#include <string.h>

#include "runtime/formula/build.h"
#include "runtime/solve/design.h"

typedef struct {
    Structure structure;
    Arena arena;
} Analysis;

/* How the output reaches a node, or one parameter. */
enum { USED = 1, SEEN_BY_GRADIENT = 2 };

static void mark_range(uint8_t *marks, size_t start, size_t count, uint8_t mark)
{
    for (size_t j = start; j < start + count; j++)
        marks[j] |= mark;
}

/* A slice of a parameter marks just its entries: w[1] may be a threshold, and w[2] a slope. */
static void mark_reach(const Graph *graph, NodeId output, uint8_t *nodes, uint8_t *parameters)
{
    nodes[output] = USED | SEEN_BY_GRADIENT;
    for (NodeId id = output; id >= 0; id--) {
        const Node *node = graph_node(graph, id);
        const Node *operand = node->arity ? graph_node(graph, node->args[0]) : NULL;
        size_t count = shape_count(&node->shape);
        if (!nodes[id] || count == 0)
            continue;
        if (node->op.prim == PRIM_PARAMETER) {
            mark_range(parameters, node->op.start, count, nodes[id]);
        } else if (operand && operand->op.prim == PRIM_PARAMETER && node->op.prim == PRIM_SLICE &&
                   node->op.axis == 0) {
            size_t skipped = node->op.start * (count / node->op.length);
            mark_range(parameters, operand->op.start + skipped, count, nodes[id]);
        } else {
            for (int i = 0; i < node->arity; i++)
                nodes[node->args[i]] |= nodes[id] & (passes_gradient(node->op.prim, i) ? ~0 : USED);
        }
    }
}

/* A set of affine nodes that stands between the parameters and the output. */
typedef struct {
    bool *holds; /* by node */
    size_t entries;
    bool varying; /* one of the nodes added last is */
} Cut;

static void cut_add_operands(Cut *cut, const Graph *graph, const Facts *facts, NodeId id)
{
    const Node *node = graph_node(graph, id);
    for (int i = 0; i < node->arity; i++) {
        NodeId operand = node->args[i];
        if (facts[operand].form != FORM_AFFINE)
            continue;
        cut->entries += cut->holds[operand] ? 0 : graph_count(graph, operand);
        cut->holds[operand] = true;
        cut->varying |= graph_node(graph, operand)->varying;
    }
}

/* Starts from the last affine nodes, and replaces each in turn, down to `stop`, by its operands.
 * Gives the place to stop for the smallest cut. Among equals the earlier wins (w @ x, not
 * y * (w @ x)), unless it no longer sees the example. */
static NodeId sweep_cut(const Formula *formula, const Facts *facts, const uint8_t *reach,
                        bool *holds, NodeId stop)
{
    const Graph *graph = formula->graph;
    NodeId output = formula->output, best = output + 1;
    Cut cut = {.holds = memset(holds, 0, (size_t)best)};
    if (facts[output].form == FORM_AFFINE)
        holds[output] = true, cut.entries = 1;
    for (NodeId id = 0; id <= output; id++)
        if (reach[id] && facts[id].form > FORM_AFFINE)
            cut_add_operands(&cut, graph, facts, id);
    size_t least = cut.entries;
    for (NodeId id = output; id >= stop; id--) {
        const Node *node = graph_node(graph, id);
        if (!holds[id] || node->op.prim == PRIM_PARAMETER)
            continue;
        holds[id] = false;
        cut.entries -= graph_count(graph, id);
        cut.varying = false;
        cut_add_operands(&cut, graph, facts, id);
        if (cut.entries < least || (cut.entries == least && cut.varying))
            least = cut.entries, best = id;
    }
    return best;
}

/* The output as a function of scores that are read from the batch. */
static bool give_scores(Context *cx, Formula *formula, Structure *structure, NodeId *parts)
{
    Graph *graph = formula->graph;
    size_t count = structure->score_node_count, at = 0;
    NodeId given = graph_example(cx, graph, INPUT_EXTRA, VECTOR_OF(structure->score_count));
    for (size_t i = 0; i < count; i++) {
        Shape shape = graph_node(graph, structure->score_nodes[i])->shape;
        NodeId slice = graph_slice(cx, graph, given, 0, at, shape_count(&shape));
        if ((parts[i] = graph_reshape(cx, graph, slice, shape)) == NO_NODE)
            return false;
        at += shape_count(&shape);
    }
    structure->given_scores = given;
    structure->of_scores =
        graph_substitute(cx, graph, formula->output, structure->score_nodes, parts, count);
    return structure->of_scores != NO_NODE;
}

static bool find_scores(Context *cx, Formula *formula, Analysis *analysis, const uint8_t *reach)
{
    Structure *structure = &analysis->structure;
    size_t nodes = (size_t)formula->output + 1, count = 0;
    bool *holds = ARENA_NEW(cx, &analysis->arena, bool, nodes);
    NodeId *found = ARENA_NEW(cx, &analysis->arena, NodeId, nodes);
    NodeId *parts = ARENA_NEW(cx, &analysis->arena, NodeId, nodes);
    if (analysis->arena.failed)
        return false;
    NodeId stop = sweep_cut(formula, structure->facts, reach, holds, 0);
    sweep_cut(formula, structure->facts, reach, holds, stop);
    for (NodeId id = 0; id <= formula->output; id++)
        if (holds[id]) {
            structure->score_count += graph_count(formula->graph, id);
            parts[count] = flattened(cx, formula->graph, id);
            found[count++] = id;
        }
    structure->score_nodes = found;
    structure->score_node_count = count;
    if (structure->score_count == 0)
        return true;
    structure->scores = joined(cx, formula->graph, parts, count);
    return structure->scores != NO_NODE && give_scores(cx, formula, structure, parts);
}

static const Node *unshaped(const Graph *graph, NodeId id)
{
    const Node *node = graph_node(graph, id);
    return node->op.prim == PRIM_RESHAPE ? unshaped(graph, node->args[0]) : node;
}

/* For scores W @ x or x @ W, with or without a vector of offsets: x, and the places. */
static NodeId match_product(const Graph *graph, const Structure *structure, size_t count,
                            size_t *places)
{
    size_t k = structure->score_count, width = count / k;
    const Node *product = unshaped(graph, structure->score_nodes[0]), *bias = NULL;
    if (product->op.prim == PRIM_ADD) {
        int side = unshaped(graph, product->args[0])->op.prim == PRIM_PARAMETER ? 0 : 1;
        bias = unshaped(graph, product->args[side]);
        product = unshaped(graph, product->args[1 - side]);
        if (bias->op.prim != PRIM_PARAMETER || shape_count(&bias->shape) != k)
            return NO_NODE;
    }
    if (product->op.prim != PRIM_MATMUL || shape_count(&product->shape) != k)
        return NO_NODE;
    bool by_rows = graph_node(graph, product->args[0])->parametric;
    const Node *matrix = unshaped(graph, product->args[by_rows ? 0 : 1]);
    NodeId x = product->args[by_rows ? 1 : 0];
    size_t d = graph_count(graph, x);
    if (matrix->op.prim != PRIM_PARAMETER || matrix == bias ||
        graph_node(graph, x)->shape.rank != 1 || k * (d + (bias != NULL)) != count)
        return NO_NODE;
    for (size_t j = 0; j < k; j++)
        for (size_t f = 0; f < width; f++)
            places[j * width + f] = f == d && bias
                                        ? bias->op.start + j
                                        : matrix->op.start + (by_rows ? j * d + f : f * k + j);
    return x;
}

static bool find_features(Context *cx, Formula *formula, Analysis *analysis)
{
    Structure *structure = &analysis->structure;
    Graph *graph = formula->graph;
    size_t count = formula->parameter_count;
    if (structure->scores == NO_NODE || structure->score_node_count != 1)
        return true;
    size_t *places = ARENA_NEW(cx, &analysis->arena, size_t, count);
    if (!places)
        return false;
    structure->places = places;
    structure->width = count / structure->score_count;
    NodeId x = match_product(graph, structure, count, places);
    if (x != NO_NODE) {
        NodeId parts[] = {x, flattened(cx, graph, graph_number(cx, graph, 1))};
        structure->features =
            joined(cx, graph, parts, 1 + structure->width - graph_count(graph, x));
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

static bool analyse(Context *cx, Formula *formula, Analysis *analysis)
{
    Structure *structure = &analysis->structure;
    NodeId output = formula->output;
    Facts *facts = ARENA_NEW(cx, &analysis->arena, Facts, (size_t)output + 1);
    uint8_t *reach = ARENA_NEW(cx, &analysis->arena, uint8_t, (size_t)output + 1);
    uint8_t *parameters = ARENA_NEW(cx, &analysis->arena, uint8_t, formula->parameter_count);
    if (analysis->arena.failed)
        return false;
    facts_find(formula->graph, output, facts);
    mark_reach(formula->graph, output, reach, parameters);
    *structure = (Structure){
        .facts = facts,
        .scores = NO_NODE,
        .of_scores = NO_NODE,
        .given_scores = NO_NODE,
        .features = NO_NODE,
        .smooth = facts[output].smooth,
        .differentiable =
            !facts[output].stepped && !memchr(parameters, USED, formula->parameter_count),
        .piecewise_linear = facts[output].form <= FORM_PIECEWISE,
        .convex = facts[output].convex,
        .flat = facts[output].stepped,
    };
    for (NodeId id = 0; id <= output; id++) {
        Prim prim = graph_node(formula->graph, id)->op.prim;
        structure->draws |= reach[id] && (prim == PRIM_UNIFORM || prim == PRIM_NORMAL);
        structure->periodic |=
            reach[id] && (prim == PRIM_SIN || prim == PRIM_COS) && facts[id].form != FORM_FREE;
    }
    return find_scores(cx, formula, analysis, reach) && find_features(cx, formula, analysis) &&
           find_curved_features(cx, formula->graph, structure) &&
           squares_find(cx, formula->graph, output, structure);
}

static void free_analysis(void *made)
{
    Analysis *analysis = made;
    arena_free(&analysis->arena);
    mem_free(analysis);
}

static void *make_analysis(Context *cx, Formula *formula, int variant)
{
    (void)variant;
    Analysis *analysis = NEW(cx, Analysis, 1);
    if (analysis && !analyse(cx, formula, analysis)) {
        free_analysis(analysis);
        return NULL;
    }
    return analysis;
}

const Structure *structure_of(Context *cx, Formula *formula)
{
    static const Derive derive = {make_analysis, free_analysis};
    return formula_derive(cx, formula, &derive, 0);
}
