/* runtime/capacity/reach.c: see reach.h. */
#include "runtime/capacity/reach.h"

#include "runtime/formula/build.h"
#include "runtime/solve/structure/rewrite.h"
#include "runtime/solve/structure/structure.h"

bool formula_extent(Context *cx, Formula *formula, const Subject *subject, const Space *labels,
                    Extent *extent)
{
    Scalars s = {cx, &subject->parameters, {&subject->domain, labels}, .fixed = NULL};
    pthread_mutex_lock(&formula->lock);
    Wire *wires = scalars_begin(&s) ? scalars_unroll(&s, formula->graph, formula->output) : NULL;
    size_t count = graph_count(formula->graph, formula->output);
    pthread_mutex_unlock(&formula->lock);
    *extent = wires && count ? scalar_at(&s, wires[0])->extent : extent_of(NAN);
    for (size_t i = 1; wires && i < count; i++)
        *extent = extent_hull(*extent, scalar_at(&s, wires[i])->extent);
    mem_free(wires);
    scalars_free(&s);
    return !s.failed;
}

/* Clears `continuous` unless the wire is surely defined and free of jumps in the parameters. */
static bool check_continuity(const Scalars *s, Wire output, bool *continuous)
{
    uint32_t *uses = scalars_uses(s, output);
    *continuous = scalar_at(s, output)->extent.defined;
    for (Wire wire = 0; uses && wire <= output; wire++) {
        Prim prim = scalar_at(s, wire)->prim;
        if (uses[wire] && (scalar_at(s, wire)->depends & ON_CONTINUOUS))
            *continuous &= !is_comparison(prim) && prim != PRIM_SIGN && prim != PRIM_MOD &&
                           !(prim >= PRIM_FLOOR && prim <= PRIM_ROUND);
    }
    mem_free(uses);
    return uses != NULL;
}

/* Each continuous entry gets an equal share of the radius. A set within a ball of radius B holds at
 * most (1 + 2B / r)^n points that are r apart, and a largest such choice covers it. */
static double log_grid_size(Scalars *s, const Wire *slopes, double radius)
{
    const Space *space = s->parameters;
    double entries = 0, total = space_log_cases(space);
    for (size_t i = 0; i < space->block_count; i++)
        entries += block_is_finite(&space->blocks[i]) ? 0 : (double)space->blocks[i].count;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++) {
        bool round = block->kind == BLOCK_BALL || block->kind == BLOCK_SIMPLEX;
        size_t width = round ? block->width : 1;
        Extent set = block_extent(block);
        for (size_t at = 0; !block_is_finite(block) && at < block->count; at += width) {
            double slope = scalars_length(s, slopes + block->start + at, width);
            double steps = slope * entries / (radius * (double)width) * (1 + 1e-12);
            if (slope > 0)
                total += round ? (double)width * log1p(2 * set.high * steps)
                               : log(fmax(1, ceil((set.high - set.low) / 2 * steps)));
        }
    }
    return total * (1 + 1e-12);
}

static NodeId imported(Context *cx, Graph *graph, Formula *formula)
{
    pthread_mutex_lock(&formula->lock);
    NodeId output = graph_import(cx, graph, formula->graph, formula->output);
    pthread_mutex_unlock(&formula->lock);
    return output;
}

static bool cover_by_slopes(Context *cx, const Subject *subject, double radius, Covering *covering)
{
    Graph *graph = graph_new(cx);
    if (!graph)
        return false;
    NodeId output = imported(cx, graph, subject->formula);
    NodeId gradient = graph_gradient(cx, graph, graph_reshape(cx, graph, output, SCALAR),
                                     subject->parameters.count);
    Scalars s = {cx, &subject->parameters, {&subject->domain}, .failed = gradient == NO_NODE};
    Wire *value = scalars_begin(&s) ? scalars_unroll(&s, graph, output) : NULL;
    bool continuous = false;
    s.failed |= value && !check_continuity(&s, *value, &continuous);
    Wire *slopes = continuous && !s.failed ? scalars_unroll(&s, graph, gradient) : NULL;
    covering->log_number = slopes ? log_grid_size(&s, slopes, radius) : INFINITY;
    covering->reason =
        isfinite(covering->log_number) ? "the prediction has a bounded slope in bounded parameters"
        : slopes     ? "the parameters, or the prediction's slope in them, are not bounded"
        : s.given_up ? "the formula is too large or too intricate to analyse"
                     : "the prediction may jump, or be undefined, as the parameters move";
    mem_free(value);
    mem_free(slopes);
    scalars_free(&s);
    graph_free(graph);
    return !s.failed;
}

bool subject_covering(Context *cx, const Subject *subject, double radius, Covering *covering)
{
    Formula *formula = subject->formula;
    *covering = (Covering){INFINITY, false, "the prediction is not one number from a formula"};
    if (formula && formula->draws)
        return true;
    double log_cases = space_log_cases(&subject->parameters);
    if (space_is_finite(&subject->parameters)) {
        *covering = (Covering){log_cases, log_cases == 0, "the class is finite"};
        return true;
    }
    if (!formula)
        return true;
    const Structure *structure = structure_of(cx, formula);
    if (!structure)
        return false;
    covering->convex = log_cases == 0 && structure->facts[formula->output].form <= FORM_AFFINE;
    pthread_mutex_lock(&formula->lock);
    bool single = graph_count(formula->graph, formula->output) == 1;
    pthread_mutex_unlock(&formula->lock);
    return !single || cover_by_slopes(cx, subject, radius, covering);
}

/* In one graph equal nodes are shared, so the loss's own h(x) is the prediction's node. */
bool formula_sees_only(Context *cx, Formula *loss, Formula *prediction, bool *only)
{
    Graph *graph = graph_new(cx);
    NodeId predicted = graph ? imported(cx, graph, prediction) : NO_NODE;
    NodeId output = predicted != NO_NODE ? imported(cx, graph, loss) : NO_NODE;
    bool *leaks = output != NO_NODE ? NEW(cx, bool, (size_t)output + 1) : NULL;
    while (leaks && graph_prim(graph, predicted) == PRIM_RESHAPE)
        predicted = graph_arg(graph, predicted, 0);
    for (NodeId id = 0; leaks && id <= output; id++) {
        const Node *node = graph_node(graph, id);
        leaks[id] = node->op.prim == PRIM_PARAMETER;
        for (int a = 0; a < node->arity; a++)
            leaks[id] |= leaks[node->args[a]];
        leaks[id] &= id != predicted;
    }
    bool ok = leaks != NULL;
    *only = ok && !leaks[output] && !loss->draws && !prediction->draws;
    mem_free(leaks);
    graph_free(graph);
    return ok;
}
