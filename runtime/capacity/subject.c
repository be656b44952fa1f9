/* runtime/capacity/subject.c: see subject.h. */
#include "runtime/capacity/subject.h"

#include <string.h>

static bool has_distinct_entries(const Tensor *table)
{
    enum { MOST_LABELS = 4096 };
    size_t count = shape_count(&table->shape);
    bool distinct = count == table->shape.dims[0] && count <= MOST_LABELS;
    for (size_t i = 0; distinct && i < count; i++)
        for (size_t j = 0; j < i; j++)
            distinct &= tensor_get(table, i) != tensor_get(table, j);
    return distinct;
}

/* The scores of an output that names the greatest of them, each by a label of its own. */
static NodeId scores_behind(const Graph *graph, NodeId id)
{
    for (;;) {
        const Node *node = graph_node(graph, id);
        Prim prim = node->op.prim;
        if (shape_count(&node->shape) != 1 || node->arity == 0)
            return NO_NODE;
        const Node *first = graph_node(graph, node->args[0]);
        double shift;
        if (prim == PRIM_ARGMAX)
            return node->args[0];
        if (prim == PRIM_RESHAPE ||
            ((prim == PRIM_ADD || prim == PRIM_SUB) &&
             graph_is_number(graph, node->args[1], &shift) && fabs(shift) < 0x1p50))
            id = node->args[0];
        else if (prim == PRIM_TAKE && first->op.prim == PRIM_CONSTANT &&
                 has_distinct_entries(&first->constant))
            id = node->args[1];
        else
            return NO_NODE;
    }
}

/* The label is read as a position. It must beat the scores before it and match those after, which
 * is one comparison with each other score. */
static Wire mistake_by_scores(Scalars *s, const Wire *scores, size_t count)
{
    Wire label = scalar_input(s, INPUT_Y, 0), own = scalar_take(s, label, scores, count);
    Wire mistake = scalar_number(s, 0);
    for (size_t j = 1; j < count; j++) {
        Wire before = scalar_apply(s, PRIM_LT, scalar_number(s, (double)j), label, 0);
        Wire lead = scalar_apply(s, PRIM_SUB, own, scores[j - 1], 0);
        Wire lag = scalar_apply(s, PRIM_SUB, scores[j], own, 0);
        Wire gap = scalar_apply(s, PRIM_SELECT, before, lead, lag);
        Wire wrong = scalar_apply(s, PRIM_NE, scalar_apply(s, PRIM_LT, 0, gap, 0), before, 0);
        mistake = scalar_apply(s, PRIM_OR, mistake, wrong, 0);
    }
    return mistake;
}

static Wire mistake_by_cells(Scalars *s, Wire *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = scalar_apply(s, PRIM_NE, cells[i], scalar_input(s, INPUT_Y, i), 0);
    return count ? scalar_fold(s, PRIM_OR, cells, count) : 0;
}

static void unroll_output(const Subject *subject, Unrolled *unrolled)
{
    Scalars *s = &unrolled->scalars;
    const Graph *graph = subject->formula->graph;
    NodeId output = subject->formula->output;
    NodeId scores = subject->reading == YES_IF_MISTAKE ? scores_behind(graph, output) : NO_NODE;
    size_t count = shape_count(&graph_node(graph, scores == NO_NODE ? output : scores)->shape);
    Wire *wires = scalars_unroll(s, graph, scores == NO_NODE ? output : scores);
    if (wires && scores != NO_NODE) {
        unrolled->output = mistake_by_scores(s, wires, count);
        unrolled->scores = wires;
        unrolled->score_count = count;
        return;
    }
    if (wires && subject->reading == YES_IF_MISTAKE) {
        unrolled->output = mistake_by_cells(s, wires, count);
    } else if (wires) {
        unrolled->two_valued |= scalar_at(s, wires[0])->tally == 1;
        unrolled->output =
            subject->reading == YES_IF_POSITIVE
                ? scalar_apply(s, PRIM_LT, 0, wires[0], 0)
                : scalar_apply(s, PRIM_EQ, wires[0], scalar_number(s, subject->second), 0);
    }
    mem_free(wires);
}

bool subject_unroll(Context *cx, const Subject *subject, Unrolled *unrolled)
{
    *unrolled = (Unrolled){.scalars = {cx, &subject->parameters, {&subject->domain}, .fixed = NULL},
                           .two_valued = subject->reading == YES_IF_SECOND};
    if (!subject->formula || !scalars_begin(&unrolled->scalars))
        return !subject->formula;
    pthread_mutex_lock(&subject->formula->lock);
    unroll_output(subject, unrolled);
    pthread_mutex_unlock(&subject->formula->lock);
    unrolled->usable = !unrolled->scalars.given_up;
    return !unrolled->scalars.failed;
}

void unrolled_free(Unrolled *unrolled)
{
    scalars_free(&unrolled->scalars);
    mem_free(unrolled->scores);
}

bool points_new(Context *cx, const Subject *subject, size_t count, Points *points)
{
    *points = (Points){subject, count, NEW(cx, double, count * subject->domain.count),
                       NEW(cx, double, count), NEW(cx, uint64_t, words_for(count))};
    return points->cells && points->outputs && points->labels;
}

void points_free(Points *points)
{
    mem_free(points->cells);
    mem_free(points->outputs);
    mem_free(points->labels);
}

static bool predict(Context *cx, const Points *points, const double *w, bool explained)
{
    const Subject *subject = points->subject;
    if (subject->formula) {
        Batch batch = {.inputs = {{points->cells, STORED_DOUBLE, .width = subject->domain.count}},
                       .count = points->count};
        Tensor member = {(double *)w, DOUBLE, VECTOR_OF(subject->parameters.count)};
        if (formula_values(cx, subject->formula, &member, &batch,
                           &(Tensor){points->outputs, DOUBLE, MATRIX_OF(points->count, 1)}))
            return true;
        if (!explained || !recover(cx))
            return false;
    }
    return subject->predict(subject->caller, w, points->cells, points->count, points->outputs);
}

bool points_label(Context *cx, Points *points, const double *w, bool *accepted)
{
    const Subject *subject = points->subject;
    bool ok = points->count == 0 || predict(cx, points, w, !accepted);
    if (accepted)
        *accepted = ok;
    if (!ok)
        return accepted && recover(cx);
    memset(points->labels, 0, words_for(points->count) * sizeof *points->labels);
    for (size_t i = 0; i < points->count; i++) {
        double y = points->outputs[i];
        uint64_t yes = subject->reading == YES_IF_SECOND ? y == subject->second : y > 0;
        points->labels[i / 64] |= yes << i % 64;
    }
    return true;
}
