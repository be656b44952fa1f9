/* runtime/solve/structure/origin.c: checks what each node passes back to each operand, and follows
 * those that are not finite from a parameter upwards. One that a zero absorbs on its way is not
 * met. */
#include "runtime/solve/structure/origin.h"

#include "runtime/formula/build.h"
#include "runtime/solve/batch.h"
#include "runtime/solve/structure/design.h"

typedef struct {
    NodeId node, operand;
    bool from_parameter;
} Link;

typedef struct {
    VECTOR(Link) links; /* by rising node */
    Plan *plan;         /* gives a number for each: 0, or NaN */
} Checks;

static void free_checks(void *made)
{
    Checks *checks = made;
    plan_free(checks->plan);
    mem_free(checks->links.items);
    mem_free(checks);
}

typedef VECTOR(NodeId) Nodes;

static bool check_links(Context *cx, Graph *graph, NodeId id, NodeId adjoint, Checks *checks,
                        Nodes *marks)
{
    Pull pull = {cx, graph, id, adjoint, *graph_node(graph, id), 0, 0};
    for (; pull.arg < pull.node.arity; pull.arg++) {
        NodeId operand = pull.node.args[pull.arg];
        NodeId term = graph_node(graph, operand)->parametric ? pull_back(&pull) : FLAT;
        if (pull.node.op.prim == PRIM_CONCAT)
            pull.offset += graph_shape(graph, operand).dims[pull.node.op.axis];
        if (term == FLAT)
            continue;
        NodeId mark = graph_reduce(cx, graph, PRIM_SUM,
                                   graph_binary(cx, graph, PRIM_SUB, term, term), ALL_AXES);
        Link link = {id, operand, graph_prim(graph, operand) == PRIM_PARAMETER};
        if (mark == NO_NODE || !PUSH(cx, &checks->links, link) ||
            !PUSH(cx, marks, flattened(cx, graph, mark)))
            return false;
    }
    return true;
}

static void *make_checks(Context *cx, Formula *formula, int precision)
{
    Graph *graph = formula->graph;
    size_t count = (size_t)formula->output + 1, used = 0;
    Checks *checks = NEW(cx, Checks, 1);
    bool *needed = checks ? graph_ancestors(cx, graph, formula->output) : NULL;
    NodeId *nodes = needed ? NEW(cx, NodeId, 2 * count) : NULL;
    for (NodeId id = 0; nodes && id <= formula->output; id++)
        if (needed[id] && graph_node(graph, id)->parametric)
            nodes[used++] = id;
    NodeId output = for_each_example(cx, graph, formula->output);
    Nodes marks = {0};
    bool ok = nodes && graph_derivatives(cx, graph, output, nodes, used, nodes + count);
    for (size_t i = 0; ok && i < used; i++)
        ok = check_links(cx, graph, nodes[i], nodes[count + i], checks, &marks);
    if (ok && marks.count > 0) {
        NodeId all = joined(cx, graph, marks.items, marks.count);
        ok = all != NO_NODE &&
             (checks->plan = plan_new(cx, graph, &all, 1, NO_NODE, (Precision)precision));
    }
    mem_free(marks.items);
    mem_free(nodes);
    mem_free(needed);
    if (!ok && checks)
        free_checks(checks);
    return ok ? checks : NULL;
}

bool gradient_origin(Context *cx, Formula *formula, const Tensor *parameters, const Batch *example,
                     NodeId *origin)
{
    static const Derive derive = {make_checks, free_checks};
    const Checks *checks = formula_derive(cx, formula, &derive, (int)parameters->precision);
    *origin = NO_NODE;
    if (!checks || !checks->plan)
        return checks != NULL;
    double *marks = NEW(cx, double, checks->links.count);
    Tensor result = doubles(marks, checks->links.count);
    bool ok = marks && plan_run(cx, checks->plan, parameters, example, 0, &result);
    for (size_t i = 0; ok && i < checks->links.count; i++) {
        const Link *link = &checks->links.items[i];
        if (marks[i] != 0 && (*origin == NO_NODE ? link->from_parameter : link->operand == *origin))
            *origin = link->node;
    }
    mem_free(marks);
    return ok;
}
