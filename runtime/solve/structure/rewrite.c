/* runtime/solve/structure/rewrite.c: copies part of a graph node by node, so that constants fold
 * anew. */
#include "runtime/solve/structure/rewrite.h"

NodeId same_leaf(Context *cx, Graph *graph, const Node *old)
{
    if (old->op.prim == PRIM_PARAMETER)
        return graph_parameter(cx, graph, old->op.start, old->shape);
    return graph_example(cx, graph, (int)old->op.start, old->shape);
}

NodeId parameter_from(Context *cx, Graph *graph, NodeId flat, const Node *old)
{
    NodeId entries = graph_slice(cx, graph, flat, 0, old->op.start, shape_count(&old->shape));
    return graph_reshape(cx, graph, entries, old->shape);
}

bool *graph_needed(Context *cx, const Graph *graph, NodeId output, NodeId fault)
{
    NodeId last = output > fault ? output : fault;
    bool *needed = NEW(cx, bool, (size_t)last + 1);
    if (!needed)
        return NULL;
    needed[output] = true;
    if (fault != NO_NODE)
        needed[fault] = true;
    for (NodeId id = last; id >= 0; id--)
        for (int a = 0; needed[id] && a < graph_node(graph, id)->arity; a++)
            needed[graph_node(graph, id)->args[a]] = true;
    return needed;
}

static NodeId copy_node(Context *cx, Graph *graph, const Node *old, const NodeId *copies,
                        const Rewrite *rewrite)
{
    graph->site = old->site;
    if (old->op.prim == PRIM_CONSTANT)
        return graph_constant(cx, graph, &old->constant);
    if (old->op.prim == PRIM_PARAMETER || old->op.prim == PRIM_EXAMPLE)
        return rewrite->leaf ? rewrite->leaf(cx, graph, old, rewrite->data)
                             : same_leaf(cx, graph, old);
    NodeId *args = NEW(cx, NodeId, (size_t)old->arity);
    for (int a = 0; args && a < old->arity; a++)
        args[a] = copies[old->args[a]];
    NodeId copy = args ? graph_apply(cx, graph, &old->op, args, (size_t)old->arity) : NO_NODE;
    mem_free(args);
    return copy;
}

Formula *formula_rewrite(Context *cx, Formula *source, const Rewrite *rewrite)
{
    NodeId output = rewrite->output, fault = rewrite->fault, last = output > fault ? output : fault;
    if (output == NO_NODE)
        return NULL;
    pthread_mutex_lock(&source->lock);
    bool *needed = graph_needed(cx, source->graph, output, fault);
    NodeId *copies = NEW(cx, NodeId, (size_t)last + 1);
    Graph *graph = needed && copies ? graph_new(cx) : NULL;
    bool ok = graph != NULL;
    for (NodeId id = 0; ok && id <= last; id++)
        if (needed[id]) {
            copies[id] = copy_node(cx, graph, graph_node(source->graph, id), copies, rewrite);
            ok = copies[id] != NO_NODE;
        }
    pthread_mutex_unlock(&source->lock);
    Formula *formula = NULL;
    if (ok)
        formula = formula_new(cx, graph, copies[output], fault == NO_NODE ? NO_NODE : copies[fault],
                              rewrite->parameter_count);
    else if (graph)
        graph_free(graph);
    mem_free(copies);
    mem_free(needed);
    return formula;
}

bool rescore(Context *cx, Formula *source, size_t parameter_count, Scoring *scoring,
             const void *data, Rescored *rescored)
{
    Formula *copy = formula_rewrite(
        cx, source, &(Rewrite){source->output, NO_NODE, source->parameter_count, NULL, NULL});
    *rescored = (Rescored){NULL, copy};
    const Structure *structure = copy ? structure_of(cx, copy) : NULL;
    NodeId scores = structure ? scoring(cx, copy, structure, data) : NO_NODE;
    if (scores == NO_NODE)
        return false;
    NodeId output = graph_substitute(cx, copy->graph, structure->of_scores,
                                     &structure->given_scores, &scores, 1);
    rescored->loss =
        formula_rewrite(cx, copy, &(Rewrite){output, NO_NODE, parameter_count, NULL, NULL});
    return rescored->loss != NULL;
}

void rescored_free(Rescored *rescored)
{
    formula_free(rescored->loss);
    formula_free(rescored->copy);
}
