/* runtime/solve/halfspace/decision.c: finds the decision in a graph, and writes formulas about
 * it. */
#include "runtime/solve/halfspace/decision.h"

#include <math.h>

#include "runtime/solve/structure/rewrite.h"

enum { MOST_OUTCOMES = 1024 };

static bool is_decision(const Graph *graph, const Facts *facts, NodeId id)
{
    const Node *node = graph_node(graph, id);
    Prim prim = node->op.prim;
    bool decides = shape_count(&node->shape) == 1 &&
                   (prim == PRIM_LT || prim == PRIM_LE || prim == PRIM_SIGN ||
                    prim == PRIM_ARGMAX || prim == PRIM_ARGMIN);
    for (int a = 0; decides && a < node->arity; a++)
        decides = facts[node->args[a]].form <= FORM_AFFINE &&
                  shape_count(&graph_node(graph, node->args[a])->shape) <= MOST_OUTCOMES;
    return decides;
}

/* The decision that every path from a parameter to the output goes through, or NO_NODE. */
static NodeId find_decision(const Formula *loss, const Facts *facts, bool *reached)
{
    NodeId decision = NO_NODE;
    reached[loss->output] = true;
    for (NodeId id = loss->output; id >= 0; id--) {
        const Node *node = graph_node(loss->graph, id);
        if (!reached[id] || !node->parametric)
            continue;
        bool decides = is_decision(loss->graph, facts, id);
        if (node->op.prim == PRIM_PARAMETER || (decides && decision != NO_NODE))
            return NO_NODE;
        decision = decides ? id : decision;
        for (int a = 0; !decides && a < node->arity; a++)
            reached[node->args[a]] = true;
    }
    return decision;
}

typedef struct {
    Context *cx;
    Formula *loss;
    NodeId decision;
    NodeId leads, least, stake, demands;
    NodeId rivals; /* 1 for each lead but that of the target over itself */
} Writer;

static NodeId number(const Writer *writer, double x)
{
    return graph_number(writer->cx, writer->loss->graph, x);
}

static NodeId unary(const Writer *writer, Prim prim, NodeId a)
{
    return graph_unary(writer->cx, writer->loss->graph, prim, a);
}

static NodeId binary(const Writer *writer, Prim prim, NodeId a, NodeId b)
{
    return graph_binary(writer->cx, writer->loss->graph, prim, a, b);
}

static NodeId choose(const Writer *writer, NodeId condition, NodeId then, NodeId otherwise)
{
    return graph_select(writer->cx, writer->loss->graph, condition, then, otherwise);
}

static NodeId over_all(const Writer *writer, Prim prim, NodeId a)
{
    return graph_reduce(writer->cx, writer->loss->graph, prim, a, ALL_AXES);
}

static NodeId flat(const Writer *writer, NodeId a)
{
    return flattened(writer->cx, writer->loss->graph, a);
}

static NodeId cost_of(const Writer *writer, double outcome)
{
    Graph *graph = writer->loss->graph;
    Shape shape = graph_node(graph, writer->decision)->shape;
    NodeId fixed = graph_reshape(writer->cx, graph, number(writer, outcome), shape);
    NodeId cost = fixed == NO_NODE ? NO_NODE
                                   : graph_substitute(writer->cx, graph, writer->loss->output,
                                                      &writer->decision, &fixed, 1);
    return graph_reshape(writer->cx, graph, cost, SCALAR);
}

static void write_two_way(Writer *writer, const Node *node)
{
    Prim prim = node->op.prim;
    NodeId score =
        prim == PRIM_SIGN ? node->args[0] : binary(writer, PRIM_SUB, node->args[1], node->args[0]);
    NodeId above = cost_of(writer, 1), below = cost_of(writer, prim == PRIM_SIGN ? -1 : 0);
    NodeId upward = binary(writer, PRIM_LT, above, below);
    NodeId weak = number(writer, LEAD_NOT_NEGATIVE), strict = number(writer, LEAD_POSITIVE);
    writer->leads =
        flat(writer, binary(writer, PRIM_MUL, score,
                            choose(writer, upward, number(writer, 1), number(writer, -1))));
    writer->least = binary(writer, PRIM_MIN, above, below);
    if (prim == PRIM_SIGN)
        writer->least = binary(writer, PRIM_MIN, writer->least, cost_of(writer, 0));
    writer->stake = unary(writer, PRIM_ABS, binary(writer, PRIM_SUB, above, below));
    writer->demands = flat(writer, choose(writer, upward, prim == PRIM_LE ? weak : strict,
                                          prim == PRIM_LT ? weak : strict));
    writer->demands =
        binary(writer, PRIM_MUL, writer->demands, unary(writer, PRIM_SIGN, writer->stake));
}

static bool write_many_way(Writer *writer, const Node *node, size_t count)
{
    Graph *graph = writer->loss->graph;
    NodeId *each = NEW(writer->cx, NodeId, 2 * count);
    if (!each)
        return false;
    for (size_t c = 0; c < count; c++) {
        each[c] = flat(writer, cost_of(writer, (double)c + 1));
        each[count + c] = flat(writer, number(writer, (double)c + 1));
    }
    NodeId costs = joined(writer->cx, graph, each, count);
    NodeId positions = joined(writer->cx, graph, each + count, count);
    mem_free(each);
    NodeId scores = flat(writer, node->args[0]), target = over_all(writer, PRIM_ARGMIN, costs);
    scores = node->op.prim == PRIM_ARGMIN ? unary(writer, PRIM_NEG, scores) : scores;
    NodeId own = graph_apply(writer->cx, graph, &(Operation){.prim = PRIM_TAKE},
                             (NodeId[]){scores, target}, 2);
    writer->leads = binary(writer, PRIM_SUB, own, scores);
    writer->least = over_all(writer, PRIM_LEAST, costs);
    writer->rivals = binary(writer, PRIM_NE, positions, target);
    NodeId extra = binary(writer, PRIM_SUB, costs, writer->least);
    NodeId dearer = binary(writer, PRIM_LT, writer->least, costs);
    NodeId stake = over_all(writer, PRIM_LEAST,
                            choose(writer, dearer, extra, over_all(writer, PRIM_GREATEST, extra)));
    writer->stake = unary(writer, PRIM_ABS, stake);
    NodeId earlier = binary(writer, PRIM_LT, positions, target); /* and so it wins a tie */
    writer->demands =
        binary(writer, PRIM_MUL, dearer, binary(writer, PRIM_ADD, earlier, number(writer, 1)));
    return true;
}

static NodeId write_surrogate(const Writer *writer, Surrogate kind)
{
    NodeId behind = unary(writer, PRIM_NEG, writer->leads), loss;
    if (writer->rivals == NO_NODE) {
        behind = graph_reshape(writer->cx, writer->loss->graph, behind, SCALAR);
        loss =
            kind == SURROGATE_HINGE
                ? unary(writer, PRIM_RELU, binary(writer, PRIM_ADD, behind, number(writer, 1)))
                : unary(writer, kind == SURROGATE_LOGISTIC ? PRIM_SOFTPLUS : PRIM_SIGMOID, behind);
    } else if (kind == SURROGATE_HINGE) {
        loss = over_all(writer, PRIM_GREATEST, binary(writer, PRIM_ADD, behind, writer->rivals));
    } else {
        loss = over_all(writer, PRIM_LOGSUMEXP, behind);
        if (kind == SURROGATE_SIGMOID)
            loss = binary(writer, PRIM_SUB, number(writer, 1),
                          unary(writer, PRIM_EXP, unary(writer, PRIM_NEG, loss)));
    }
    return binary(writer, PRIM_MUL, writer->stake, loss);
}

static Formula *formula_for(const Writer *writer, NodeId output)
{
    Rewrite rewrite = {output, NO_NODE, writer->loss->parameter_count, NULL, NULL};
    return formula_rewrite(writer->cx, writer->loss, &rewrite);
}

static bool write_formulas(Writer *writer, Decision *decision)
{
    Graph *graph = writer->loss->graph;
    Node node = *graph_node(graph, writer->decision);
    NodeId args[] = {node.args[0], node.args[node.arity - 1]};
    node.args = args;
    decision->lead_count = 1;
    if (prim_is_elementwise(node.op.prim)) {
        write_two_way(writer, &node);
    } else {
        decision->lead_count = shape_count(&graph_node(graph, args[0])->shape);
        if (!write_many_way(writer, &node, decision->lead_count))
            return false;
    }
    NodeId terms[] = {flat(writer, writer->least), flat(writer, writer->stake), writer->demands};
    bool ok = (decision->leads = formula_for(writer, writer->leads)) &&
              (decision->terms = formula_for(writer, joined(writer->cx, graph, terms, 3)));
    for (Surrogate kind = 0; ok && kind < SURROGATE_COUNT; kind++)
        ok = (decision->surrogates[kind] = formula_for(writer, write_surrogate(writer, kind)));
    return ok;
}

static void free_decision(void *made)
{
    Decision *decision = made;
    formula_free(decision->leads);
    formula_free(decision->terms);
    for (Surrogate kind = 0; kind < SURROGATE_COUNT; kind++)
        formula_free(decision->surrogates[kind]);
    mem_free(decision);
}

static void *make_decision(Context *cx, Formula *loss, int variant)
{
    (void)variant;
    const Structure *structure = structure_of(cx, loss);
    bool *reached = structure ? NEW(cx, bool, (size_t)loss->output + 1) : NULL;
    Decision *decision = reached ? NEW(cx, Decision, 1) : NULL;
    if (decision) {
        Writer writer = {cx, loss, find_decision(loss, structure->facts, reached),
                         .rivals = NO_NODE};
        decision->found = writer.decision != NO_NODE;
        if (decision->found && !write_formulas(&writer, decision)) {
            free_decision(decision);
            decision = NULL;
        }
    }
    mem_free(reached);
    return decision;
}

const Decision *decision_of(Context *cx, Formula *loss)
{
    static const Derive finding = {make_decision, free_decision};
    return formula_derive(cx, loss, &finding, 0);
}

bool contest_leads(Context *cx, const Contest *contest, const Batch *batch, const double *w,
                   double *leads)
{
    Tensor parameters = doubles(w, contest->problem->space.count);
    Tensor values = doubles(leads, batch->count * contest->decision->lead_count);
    return formula_values(cx, contest->decision->leads, &parameters, batch, &values);
}
