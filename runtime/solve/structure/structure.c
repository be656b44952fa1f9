/* runtime/solve/structure/structure.c: finds the scores of a formula, and sums up the facts of its
 * nodes. */
#include <string.h>

#include "runtime/formula/build.h"
#include "runtime/solve/structure/design.h"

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
        structure->draws |= reach[id] && prim == PRIM_UNIFORM;
        structure->periodic |=
            reach[id] && (prim == PRIM_SIN || prim == PRIM_COS) && facts[id].form != FORM_FREE;
    }
    return find_scores(cx, formula, analysis, reach) &&
           features_find(cx, &analysis->arena, formula, structure) &&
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
