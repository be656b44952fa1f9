/* runtime/solve/squares/moments.c: the plans that turn residuals into rows, and rows into moments.
 * A basis enters a plan as further parameters, after those that scaling.c uses. */
#include "runtime/solve/squares/moments.h"

#include "runtime/solve/structure/design.h"

typedef enum { JOB_MOMENTS, JOB_MOMENTS_IN_BASIS, JOB_ROWS } Job;

typedef struct {
    Layout layout;
    NodeId factor; /* where the outputs share features: residuals = factor * scores + offsets */
    size_t in_order[];
} Arrangement;

/* Sets `factor` if the node is the scores times one number, plus offsets; else leaves NO_NODE. */
static bool find_factor(Context *cx, Graph *graph, const Structure *structure, NodeId *factor)
{
    NodeId id = structure->residuals, product = graph_number(cx, graph, 1);
    *factor = NO_NODE;
    while (product != NO_NODE && id != structure->score_nodes[0]) {
        Node node = *graph_node(graph, id);
        Prim prim = node.op.prim;
        if (node.arity < 1 || node.arity > 2 || shape_count(&node.shape) != structure->score_count)
            return true;
        int side = graph_node(graph, node.args[0])->parametric ? 0 : 1;
        NodeId other = node.args[node.arity - 1 - side];
        if (node.arity == 2 && graph_node(graph, other)->parametric)
            return true;
        id = node.args[side];
        if (prim == PRIM_NEG || (prim == PRIM_SUB && side == 1))
            product = graph_unary(cx, graph, PRIM_NEG, product);
        else if ((prim == PRIM_MUL || prim == PRIM_DIV) &&
                 graph_node(graph, other)->shape.rank == 0)
            product = graph_binary(cx, graph, prim, product, other);
        else if (prim != PRIM_ADD && prim != PRIM_SUB && prim != PRIM_RESHAPE)
            return true;
    }
    return (*factor = product) != NO_NODE;
}

static void *make_arrangement(Context *cx, Formula *formula, int variant)
{
    (void)variant;
    const Structure *structure = structure_of(cx, formula);
    size_t count = formula->parameter_count;
    NodeId factor = NO_NODE, fault = formula->fault;
    if (!structure || (structure->affine_residuals && structure->features != NO_NODE &&
                       !find_factor(cx, formula->graph, structure, &factor)))
        return NULL;
    Arrangement *made = mem_zeroed(cx, 1, sizeof *made + count * sizeof *made->in_order);
    if (!made)
        return NULL;
    for (size_t j = 0; j < count; j++)
        made->in_order[j] = j;
    bool lone = fault == NO_NODE || !graph_node(formula->graph, fault)->parametric;
    made->factor = factor;
    made->layout =
        factor == NO_NODE
            ? (Layout){structure->residual_count, count, 1, made->in_order, lone}
            : (Layout){1, structure->width, structure->score_count, structure->places, lone};
    return made;
}

const Layout *layout_of(Context *cx, Formula *formula)
{
    static const Derive derive = {make_arrangement, mem_free};
    return formula_derive(cx, formula, &derive, 0);
}

static NodeId row_node(Context *cx, Formula *formula, const Structure *structure,
                       const Arrangement *arrangement, size_t depth, bool in_basis)
{
    Graph *graph = formula->graph;
    size_t width = arrangement->layout.width;
    NodeId residuals = structure->residuals, parts[2];
    if (structure->affine_residuals)
        residuals = offset_part(cx, graph, residuals);
    if (arrangement->factor == NO_NODE) {
        parts[0] = entry_gradient(cx, formula, structure->residuals, depth);
        parts[1] = graph_slice(cx, graph, residuals, 0, depth, 1);
    } else {
        parts[0] = graph_binary(cx, graph, PRIM_MUL, arrangement->factor, structure->features);
        parts[1] = residuals;
    }
    if (in_basis) {
        NodeId basis =
            graph_parameter(cx, graph, 2 * formula->parameter_count, MATRIX_OF(width, width));
        parts[0] = graph_binary(cx, graph, PRIM_MATMUL, basis, parts[0]);
    }
    return joined(cx, graph, parts, 2);
}

static void *make_plan(Context *cx, Formula *formula, int job)
{
    const Structure *structure = structure_of(cx, formula);
    const Layout *layout = structure ? layout_of(cx, formula) : NULL;
    if (!layout)
        return NULL;
    Graph *graph = formula->graph;
    NodeId outputs[2] = {NO_NODE};
    for (size_t depth = 0; depth < layout->depth; depth++) {
        NodeId row = row_node(cx, formula, structure, (const Arrangement *)layout, depth,
                              job == JOB_MOMENTS_IN_BASIS);
        NodeId both[] = {outputs[0], job == JOB_ROWS ? row : total_outer(cx, graph, row, row)};
        outputs[0] = depth == 0        ? both[1]
                     : job == JOB_ROWS ? joined(cx, graph, both, 2)
                                       : graph_binary(cx, graph, PRIM_ADD, both[0], both[1]);
    }
    if (job == JOB_ROWS) {
        outputs[0] = for_each_example(cx, graph, outputs[0]);
        return derived_plan(cx, formula, outputs, 1, NO_NODE);
    }
    outputs[1] = graph_unary(cx, graph, PRIM_TOTAL, structure->rest);
    return derived_plan(cx, formula, outputs, 2, layout->lone ? formula->fault : NO_NODE);
}

static const Derive plans = {make_plan, derived_plan_free};

bool moments_at(Context *cx, const Problem *problem, const double *w, const double *basis,
                double *moments, double *rest)
{
    const Layout *layout = layout_of(cx, problem->loss);
    int job = basis ? JOB_MOMENTS_IN_BASIS : JOB_MOMENTS;
    const Plan *plan = layout ? formula_derive(cx, problem->loss, &plans, job) : NULL;
    if (!plan)
        return false;
    size_t count = problem->space.count, more = basis ? count + layout->width * layout->width : 0;
    double *numbers = NEW(cx, double, count + more);
    if (!numbers)
        return false;
    dense_copy(numbers, w, count);
    if (basis)
        dense_copy(numbers + 2 * count, basis, more - count);
    Tensor parameters = doubles(numbers, count + more);
    Tensor results[] = {doubles(moments, 0), doubles(rest, 1)};
    bool ok = plan_run(cx, plan, &parameters, &problem->batch, 0, results);
    mem_free(numbers);
    return ok;
}

bool moments_rows(Context *cx, Formula *formula, const Batch *batch, double *rows)
{
    const Plan *plan = formula_derive(cx, formula, &plans, JOB_ROWS);
    Tensor result = doubles(rows, 0);
    return plan && plan_run(cx, plan, NULL, batch, 0, &result);
}
