/* runtime/solve/smooth/curvature.c: one pass for a loss, its gradient and its curvature.
 *
 * All three are written in the features, so each example is read once. The plan's parameters follow
 * the formula's: the shift, the weights score by score, and the reweighting. */
#include "runtime/solve/smooth/curvature.h"

#include <math.h>

#include "runtime/solve/structure/design.h"

#define FLAT_SHARE 1e-12

static NodeId reweighted(Context *cx, Formula *formula, const Structure *structure, NodeId slopes,
                         NodeId curvature)
{
    Graph *graph = formula->graph;
    NodeId share = graph_parameter(cx, graph, 3 * formula->parameter_count, SCALAR);
    NodeId size = graph_unary(cx, graph, PRIM_ABS, structure->of_scores);
    NodeId weight =
        graph_binary(cx, graph, PRIM_DIV, graph_binary(cx, graph, PRIM_MUL, slopes, slopes), size);
    weight = graph_select(cx, graph, size, weight, graph_number(cx, graph, 0));
    return graph_binary(cx, graph, PRIM_ADD, curvature,
                        graph_binary(cx, graph, PRIM_MUL, share, weight));
}

/* The second derivatives of the output by the given scores j <= l, as a vector. */
static NodeId score_curvature(Context *cx, Formula *formula, const Structure *structure,
                              NodeId slopes)
{
    Graph *graph = formula->graph;
    size_t k = structure->score_count;
    NodeId given = structure->given_scores, all = NO_NODE, *rows = NEW(cx, NodeId, k);
    bool ok = rows != NULL;
    for (size_t j = 0; ok && j < k; j++) {
        NodeId slope = graph_reshape(cx, graph, graph_slice(cx, graph, slopes, 0, j, 1), SCALAR);
        ok = slope != NO_NODE && graph_derivatives(cx, graph, slope, &given, 1, &rows[j]);
        rows[j] = ok ? graph_slice(cx, graph, rows[j], 0, j, k - j) : NO_NODE;
    }
    if (ok)
        all = joined(cx, graph, rows, k);
    if (ok && is_reweighted(structure))
        all = reweighted(cx, formula, structure, slopes, all);
    mem_free(rows);
    return all;
}

static void *make_plan(Context *cx, Formula *formula, int variant)
{
    const Structure *structure = structure_of(cx, formula);
    Graph *graph = formula->graph;
    NodeId parts[3];
    if (!structure ||
        !graph_derivatives(cx, graph, structure->of_scores, &structure->given_scores, 1, &parts[2]))
        return NULL;
    parts[0] = score_curvature(cx, formula, structure, parts[2]);
    parts[1] = structure->of_scores;
    NodeId scores =
        scores_of(cx, graph, structure, 2 * formula->parameter_count, structure->features);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i] == NO_NODE || scores == NO_NODE)
            return NULL;
        parts[i] = graph_substitute(cx, graph, parts[i], &structure->given_scores, &scores, 1);
    }
    NodeId outputs[] = {
        blocks_node(cx, graph, parts[0], centred_features(cx, formula, structure, variant)),
        graph_unary(cx, graph, PRIM_TOTAL, parts[1]),
        total_outer(cx, graph, parts[2], structure->features)};
    bool rejects = formula->fault != NO_NODE && graph_node(graph, formula->fault)->parametric;
    return derived_plan(cx, formula, outputs, COUNT_OF(outputs),
                        rejects ? formula->fault : NO_NODE);
}

bool curvature_init(Context *cx, Objective *objective, Curvature *curvature)
{
    curvature->parameters = objective_numbers(cx, objective, 4 * objective->count + 1);
    curvature->blocks = objective_numbers(cx, objective, block_numbers(objective->structure));
    return !objective->arena.failed;
}

bool curvature_at(Context *cx, Objective *objective, const Centring *centring, const Batch *batch,
                  Curvature *curvature, Point *point)
{
    static const Derive derive = {make_plan, derived_plan_free};
    const Structure *structure = objective->structure;
    const Plan *plan =
        formula_derive(cx, objective->problem->loss, &derive, centring_variant(centring));
    size_t count = objective->count, numbers = block_numbers(structure);
    double *parameters = curvature->parameters, *slopes = parameters + 3 * count + 1;
    for (size_t i = 0; i < count; i++) {
        parameters[i] = point->w[i];
        parameters[2 * count + i] = point->w[structure->places[i]];
    }
    if (centring->shift)
        dense_copy(parameters + count, centring->shift, structure->width);
    parameters[3 * count] = curvature->reweighting;
    Tensor given = doubles(parameters, 3 * count + 1);
    Tensor results[] = {doubles(curvature->blocks, numbers), doubles(&point->value, 1),
                        doubles(slopes, count)};
    if (!plan || !plan_run(cx, plan, &given, batch, random_bits(&cx->random), results))
        return false;
    double weight = batch_weight(batch), share = 1 / weight;
    point->value /= weight;
    for (size_t i = 0; i < count; i++)
        point->gradient[structure->places[i]] = share * slopes[i];
    for (size_t i = 0; i < numbers; i++)
        curvature->blocks[i] *= share;
    return true;
}

void pin_common_shifts(const Objective *objective, double *hessian)
{
    const Structure *structure = objective->structure;
    size_t k = structure->score_count, width = structure->width, n = objective->count;
    for (size_t f = 0; f < width; f++) {
        const size_t *places = structure->places + f;
        double sum = 0, trace = 0;
        for (size_t j = 0; j < k; j++) {
            trace += hessian[places[j * width] * (n + 1)];
            for (size_t l = 0; l < k; l++)
                sum += hessian[places[j * width] * n + places[l * width]];
        }
        bool flat = fabs(sum) < FLAT_SHARE * trace &&
                    objective->problem->l1 * objective->penalized[*places] == 0;
        for (size_t j = 0; flat && j < k; j++)
            for (size_t l = 0; l < k; l++)
                hessian[places[j * width] * n + places[l * width]] += trace / (double)(k * k);
    }
}
