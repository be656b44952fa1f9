/* runtime/solve/structure/design.c: products with the design matrix, each a plan of the engine. */
#include "runtime/solve/structure/design.h"

#include "runtime/formula/build.h"
#include "runtime/solve/batch.h"

typedef enum { JOB_ROWS, JOB_FEATURES, JOB_SCORES, JOB_TIMES, JOB_TRANSPOSED, JOB_GRAM } Job;

NodeId flattened(Context *cx, Graph *graph, NodeId node)
{
    if (node == NO_NODE)
        return NO_NODE;
    return graph_reshape(cx, graph, node, VECTOR_OF(shape_count(&graph_node(graph, node)->shape)));
}

NodeId joined(Context *cx, Graph *graph, const NodeId *vectors, size_t count)
{
    if (count == 1)
        return vectors[0];
    return graph_apply(cx, graph, &(Operation){.prim = PRIM_CONCAT}, vectors, count);
}

NodeId total_outer(Context *cx, Graph *graph, NodeId a, NodeId b)
{
    return graph_unary(cx, graph, PRIM_TOTAL, graph_binary(cx, graph, PRIM_OUTER, a, b));
}

NodeId entry_gradient(Context *cx, Formula *formula, NodeId vector, size_t entry)
{
    Graph *graph = formula->graph;
    NodeId number = graph_reshape(cx, graph, graph_slice(cx, graph, vector, 0, entry, 1), SCALAR);
    return graph_gradient(cx, graph, number, formula->parameter_count);
}

Plan *derived_plan(Context *cx, Formula *formula, const NodeId *outputs, size_t count, NodeId fault)
{
    for (size_t i = 0; i < count; i++)
        if (outputs[i] == NO_NODE)
            return NULL;
    return plan_new(cx, formula->graph, outputs, count, fault, DOUBLE);
}

void derived_plan_free(void *plan)
{
    plan_free(plan);
}

static NodeId zeros_like(Context *cx, Graph *graph, NodeId id)
{
    return graph_broadcast(cx, graph, graph_number(cx, graph, 0), graph_shape(graph, id));
}

static bool is_zero(const Graph *graph, NodeId id)
{
    const Node *node = graph_node(graph, id);
    if (node->op.prim == PRIM_BROADCAST)
        return is_zero(graph, node->args[0]);
    bool zero = node->op.prim == PRIM_CONSTANT;
    for (size_t i = 0, count = shape_count(&node->shape); zero && i < count; i++)
        zero = tensor_get(&node->constant, i) == 0;
    return zero;
}

/* The linear or the constant part of a parametric node, given those of its operands. */
static NodeId part_of(Context *cx, Graph *graph, NodeId id, const NodeId *parts, bool linear)
{
    Node node = *graph_node(graph, id);
    Prim prim = node.op.prim;
    if (prim == PRIM_PARAMETER)
        return linear ? id : zeros_like(cx, graph, id);
    NodeId *operands = mem_copy(cx, node.args, (size_t)node.arity, sizeof *operands);
    if (!operands)
        return NO_NODE;
    bool adds = prim == PRIM_ADD || prim == PRIM_SUB || prim == PRIM_CONCAT || prim == PRIM_SELECT;
    bool vanishes = !adds; /* the graph itself keeps 0 * x, in case x is NaN */
    for (int i = 0; i < node.arity; i++)
        if (graph_node(graph, operands[i])->parametric) {
            operands[i] = parts[operands[i]];
            vanishes &= is_zero(graph, operands[i]);
        } else if (linear && adds && passes_gradient(prim, i)) {
            operands[i] = zeros_like(cx, graph, operands[i]);
        }
    NodeId part = vanishes ? zeros_like(cx, graph, id)
                           : graph_apply(cx, graph, &node.op, operands, (size_t)node.arity);
    mem_free(operands);
    return part;
}

static NodeId affine_part(Context *cx, Graph *graph, NodeId affine, bool linear)
{
    NodeId *parts = affine == NO_NODE ? NULL : NEW(cx, NodeId, (size_t)affine + 1);
    if (!parts)
        return NO_NODE;
    parts[affine] = true; /* at first, whether it is needed */
    for (NodeId id = affine; id >= 0; id--)
        for (int i = 0; parts[id] && i < graph_node(graph, id)->arity; i++) {
            NodeId operand = graph_node(graph, id)->args[i];
            parts[operand] = graph_node(graph, operand)->parametric;
        }
    NodeId part = affine;
    for (NodeId id = 0; id <= affine && part != NO_NODE; id++)
        if (parts[id])
            part = parts[id] = part_of(cx, graph, id, parts, linear);
    mem_free(parts);
    return part;
}

NodeId linear_part(Context *cx, Graph *graph, NodeId affine)
{
    return affine_part(cx, graph, affine, true);
}

NodeId offset_part(Context *cx, Graph *graph, NodeId affine)
{
    return affine_part(cx, graph, affine, false);
}

NodeId scores_of(Context *cx, Graph *graph, const Structure *structure, size_t start,
                 NodeId features)
{
    size_t k = structure->score_count, width = graph_shape(graph, features).dims[0];
    NodeId weights = graph_parameter(cx, graph, start, MATRIX_OF(k, width));
    NodeId scores = graph_binary(cx, graph, PRIM_MATMUL, weights, features);
    return k > 1 ? scores /* several scores that share features have no offsets */
                 : graph_binary(cx, graph, PRIM_ADD, scores,
                                offset_part(cx, graph, structure->scores));
}

static NodeId rows_node(Context *cx, Formula *formula, const Structure *structure)
{
    size_t k = structure->score_count;
    NodeId *rows = NEW(cx, NodeId, k), all = NO_NODE;
    for (size_t j = 0; rows && j < k; j++)
        rows[j] = entry_gradient(cx, formula, structure->scores, j);
    if (rows)
        all = joined(cx, formula->graph, rows, k);
    mem_free(rows);
    return all;
}

/* u . scores, whose gradient is A' u. */
static NodeId along_scores(Context *cx, Graph *graph, const Structure *structure, NodeId u)
{
    NodeId products = graph_binary(cx, graph, PRIM_MUL, u, structure->scores);
    return graph_reduce(cx, graph, PRIM_SUM, products, ALL_AXES);
}

size_t block_numbers(const Structure *structure)
{
    size_t k = structure->score_count;
    return k * (k + 1) / 2 * structure->width * structure->width;
}

void blocks_unpack(const Structure *structure, const double *blocks, double *matrix)
{
    size_t k = structure->score_count, width = structure->width, n = k * width;
    for (size_t j = 0; j < k; j++)
        for (size_t l = j; l < k; l++, blocks += width * width)
            for (size_t f = 0; f < width; f++)
                for (size_t g = j == l ? f : 0; g < width; g++) {
                    size_t a = structure->places[j * width + f];
                    size_t b = structure->places[l * width + g];
                    matrix[a * n + b] = matrix[b * n + a] = blocks[f * width + g];
                }
}

NodeId blocks_node(Context *cx, Graph *graph, NodeId pairs, NodeId features)
{
    bool several = pairs != NO_NODE && shape_count(&graph_node(graph, pairs)->shape) > 1;
    NodeId scaled = graph_binary(cx, graph, several ? PRIM_OUTER : PRIM_MUL, pairs, features);
    return total_outer(cx, graph, flattened(cx, graph, scaled), features);
}

/* Blocks take about 2 k times fewer products than the rows of A_i, which are mostly zeros. */
static bool has_blocks(const Structure *structure)
{
    return structure->features != NO_NODE && structure->score_count > 1;
}

static NodeId gram_blocks_node(Context *cx, Graph *graph, const Structure *structure)
{
    size_t k = structure->score_count;
    NodeId middle = graph_example(cx, graph, INPUT_EXTRA, VECTOR_OF(k * k));
    NodeId *rows = NEW(cx, NodeId, k);
    for (size_t j = 0; rows && j < k; j++)
        rows[j] = graph_slice(cx, graph, middle, 0, j * k + j, k - j);
    NodeId pairs = rows ? joined(cx, graph, rows, k) : NO_NODE;
    mem_free(rows);
    return blocks_node(cx, graph, pairs, structure->features);
}

static NodeId gram_node(Context *cx, Formula *formula, const Structure *structure)
{
    Graph *graph = formula->graph;
    size_t k = structure->score_count;
    NodeId middle = graph_example(cx, graph, INPUT_EXTRA, VECTOR_OF(k * k)), sum = NO_NODE;
    for (size_t j = 0; j < k; j++) {
        NodeId along =
            along_scores(cx, graph, structure, graph_slice(cx, graph, middle, 0, j * k, k));
        NodeId term = total_outer(cx, graph, entry_gradient(cx, formula, structure->scores, j),
                                  graph_gradient(cx, graph, along, formula->parameter_count));
        sum = j ? graph_binary(cx, graph, PRIM_ADD, sum, term) : term;
    }
    return sum;
}

NodeId for_each_example(Context *cx, Graph *graph, NodeId node)
{
    if (node == NO_NODE || graph_node(graph, node)->varying)
        return node;
    NodeId draw = graph_apply(cx, graph, &(Operation){.prim = PRIM_UNIFORM}, NULL, 0);
    NodeId zero = graph_unary(cx, graph, PRIM_FLOOR, draw);
    return graph_binary(cx, graph, PRIM_ADD, node, zero);
}

static void *make_plan(Context *cx, Formula *formula, int job)
{
    const Structure *structure = structure_of(cx, formula);
    if (!structure)
        return NULL;
    Graph *graph = formula->graph;
    NodeId outputs[2] = {structure->scores, NO_NODE};
    if (job == JOB_ROWS) {
        outputs[0] = rows_node(cx, formula, structure);
        outputs[1] = offset_part(cx, graph, structure->scores);
    } else if (job == JOB_FEATURES) {
        outputs[0] = structure->features;
    } else if (job == JOB_TIMES) {
        outputs[0] = linear_part(cx, graph, structure->scores);
    } else if (job == JOB_TRANSPOSED) {
        NodeId along = along_scores(cx, graph, structure, structure->given_scores);
        NodeId total = graph_unary(cx, graph, PRIM_TOTAL, along);
        outputs[0] = graph_gradient(cx, graph, total, formula->parameter_count);
    } else if (job == JOB_GRAM) {
        outputs[0] = has_blocks(structure) ? gram_blocks_node(cx, graph, structure)
                                           : gram_node(cx, formula, structure);
    }
    size_t count = job == JOB_ROWS ? 2 : 1;
    for (size_t i = 0; i < count && job != JOB_TRANSPOSED && job != JOB_GRAM; i++)
        outputs[i] = for_each_example(cx, graph, outputs[i]);
    return derived_plan(cx, formula, outputs, count, NO_NODE);
}

/* `given` is the parameters for JOB_SCORES and JOB_TIMES, and else an input for each example. */
static bool run_job(Context *cx, Formula *formula, const Batch *batch, Job job, const double *given,
                    double *first, double *second)
{
    static const Derive derive = {make_plan, derived_plan_free};
    const Structure *structure = structure_of(cx, formula);
    const Plan *plan = structure ? formula_derive(cx, formula, &derive, (int)job) : NULL;
    if (!plan)
        return false;
    size_t k = structure->score_count;
    bool parametric = job == JOB_SCORES || job == JOB_TIMES;
    Batch plain = *batch;
    plain.weights = NULL;
    if (!parametric)
        plain.inputs[INPUT_EXTRA] =
            (Rows){given, .width = job == JOB_GRAM ? k * k : k, .by_position = true};
    Tensor parameters = doubles(given, formula->parameter_count);
    Tensor results[] = {doubles(first, 0), doubles(second, 0)};
    return plan_run(cx, plan, parametric ? &parameters : NULL, &plain, 0, results);
}

bool design_rows(Context *cx, Formula *formula, const Batch *batch, double *rows, double *offsets)
{
    return run_job(cx, formula, batch, JOB_ROWS, NULL, rows, offsets);
}

bool design_features(Context *cx, Formula *formula, const Batch *batch, double *features)
{
    return run_job(cx, formula, batch, JOB_FEATURES, NULL, features, NULL);
}

bool design_scores(Context *cx, Formula *formula, const Batch *batch, const double *w,
                   double *scores)
{
    return run_job(cx, formula, batch, JOB_SCORES, w, scores, NULL);
}

bool design_times(Context *cx, Formula *formula, const Batch *batch, const double *v,
                  double *products)
{
    return run_job(cx, formula, batch, JOB_TIMES, v, products, NULL);
}

bool design_transposed(Context *cx, Formula *formula, const Batch *batch, const double *u,
                       double *sum)
{
    return run_job(cx, formula, batch, JOB_TRANSPOSED, u, sum, NULL);
}

bool design_gram(Context *cx, Formula *formula, const Batch *batch, const double *middles,
                 double *gram)
{
    const Structure *structure = structure_of(cx, formula);
    if (!structure || !has_blocks(structure))
        return structure && run_job(cx, formula, batch, JOB_GRAM, middles, gram, NULL);
    double *blocks = NEW(cx, double, block_numbers(structure));
    bool ok = blocks && run_job(cx, formula, batch, JOB_GRAM, middles, blocks, NULL);
    if (ok)
        blocks_unpack(structure, blocks, gram);
    mem_free(blocks);
    return ok;
}
