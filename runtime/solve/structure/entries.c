/* runtime/solve/structure/entries.c: reads the features as stored, one-hot and dense stretches. */
#include "runtime/solve/structure/entries.h"

#include <string.h>

#include "runtime/array/primitive.h"
#include "runtime/formula/build.h"
#include "runtime/solve/batch.h"
#include "runtime/solve/structure/design.h"

enum { CELLS_AT_ONCE = 1 << 18 };

typedef enum {
    PART_STORED,  /* the input itself */
    PART_ONE_HOT, /* the plan gives a value and its position */
    PART_DENSE,   /* the plan gives it all */
} PartKind;

typedef struct {
    PartKind kind;
    size_t length;
} Part;

/* The features as stretches of those kinds. */
typedef struct {
    VECTOR(Part) parts;
    VECTOR(NodeId) outputs;
    size_t width; /* of the plan's result */
    Plan *plan;
} Source;

static void free_source(void *made)
{
    Source *source = made;
    mem_free(source->parts.items);
    mem_free(source->outputs.items);
    plan_free(source->plan);
    mem_free(source);
}

static bool add_output(Context *cx, Graph *graph, Source *source, NodeId id)
{
    source->width += graph_count(graph, id);
    return PUSH(cx, &source->outputs, flattened(cx, graph, id));
}

static bool add_part(Context *cx, Graph *graph, Source *source, NodeId id)
{
    const Node node = *graph_node(graph, id);
    Part part = {PART_DENSE, shape_count(&node.shape)};
    if (node.op.prim == PRIM_EXAMPLE && node.op.start == INPUT_X)
        part.kind = PART_STORED;
    if (node.op.prim == PRIM_SCATTER && graph_count(graph, node.args[0]) == 1)
        part.kind = PART_ONE_HOT;
    if (part.kind == PART_ONE_HOT && !(add_output(cx, graph, source, node.args[0]) &&
                                       add_output(cx, graph, source, node.args[1])))
        return false;
    return (part.kind != PART_DENSE || add_output(cx, graph, source, id)) &&
           PUSH(cx, &source->parts, part);
}

static void *make_source(Context *cx, Formula *formula, int variant)
{
    (void)variant;
    const Structure *structure = structure_of(cx, formula);
    Source *source = structure ? NEW(cx, Source, 1) : NULL;
    if (!source)
        return NULL;
    Graph *graph = formula->graph;
    const Node whole = *graph_node(graph, structure->features);
    bool several = whole.op.prim == PRIM_CONCAT, ok = true;
    for (int i = 0; ok && i < (several ? whole.arity : 1); i++)
        ok = add_part(cx, graph, source, several ? whole.args[i] : structure->features);
    if (ok && source->width > 0) {
        NodeId all = joined(cx, graph, source->outputs.items, source->outputs.count);
        all = for_each_example(cx, graph, all);
        ok = (source->plan = derived_plan(cx, formula, &all, 1, NO_NODE)) != NULL;
    }
    if (!ok)
        free_source(source);
    return ok ? source : NULL;
}

/* There is room for it. */
static void add_entry(Entries *entries, size_t feature, double value)
{
    entries->features.items[entries->features.count] = (uint32_t)feature;
    entries->values.items[entries->values.count] = value;
    entries->features.count = entries->values.count += value != 0;
}

static void add_dense(Entries *entries, size_t first, const double *cells, size_t count)
{
    for (size_t f = 0; f < count; f++)
        add_entry(entries, first + f, cells[f]);
}

/* `room` holds a dense row. */
static void add_stored(Entries *entries, size_t first, const Rows *x, size_t row, double *room)
{
    if (x->storage != STORED_SPARSE) {
        rows_read(x, row, room);
        add_dense(entries, first, room, x->width);
        return;
    }
    for (size_t at = x->row_starts[row]; at < x->row_starts[row + 1]; at++)
        add_entry(entries, first + x->columns[at], ((const double *)x->data)[at]);
}

static size_t most_entries(const Source *source, const Batch *batch, size_t position)
{
    const Rows *x = &batch->inputs[INPUT_X];
    size_t row = input_row(batch, x, position), count = source->width;
    for (size_t i = 0; i < source->parts.count; i++)
        if (source->parts.items[i].kind == PART_STORED)
            count += x->storage == STORED_SPARSE ? x->row_starts[row + 1] - x->row_starts[row]
                                                 : x->width;
    return count;
}

static void add_example(Entries *entries, const Source *source, const Batch *batch, size_t position,
                        const double *cells, double *room)
{
    const Rows *x = &batch->inputs[INPUT_X];
    for (size_t i = 0, first = 0; i < source->parts.count;
         first += source->parts.items[i++].length) {
        Part part = source->parts.items[i];
        if (part.kind == PART_STORED) {
            add_stored(entries, first, x, input_row(batch, x, position), room);
        } else if (part.kind == PART_ONE_HOT) {
            add_entry(entries, first + clamped(cells[1], part.length), cells[0]);
            cells += 2;
        } else {
            add_dense(entries, first, cells, part.length);
            cells += part.length;
        }
    }
    entries->starts[position + 1] = entries->values.count;
}

bool entries_find(Context *cx, Formula *formula, const Batch *batch, Entries *entries)
{
    static const Derive derive = {make_source, free_source};
    const Source *source = formula_derive(cx, formula, &derive, 0);
    *entries = (Entries){.starts = source ? NEW(cx, size_t, batch->count + 1) : NULL};
    if (!source || !entries->starts)
        return false;
    size_t step = CELLS_AT_ONCE / (source->width + 1) + 1, width = source->width;
    double *cells = mem_alloc(cx, step * width + batch->inputs[INPUT_X].width, sizeof *cells);
    Tensor result = doubles(cells, step * width);
    bool ok = cells != NULL;
    for (size_t at = 0; ok && at < batch->count; at += step) {
        Batch part = batch_part(batch, at, least_of(step, batch->count - at));
        size_t room = entries->values.count + 1;
        for (size_t i = 0; i < part.count; i++)
            room += most_entries(source, batch, at + i);
        ok = RESERVE(cx, &entries->features, room) && RESERVE(cx, &entries->values, room) &&
             (!source->plan || plan_run(cx, source->plan, NULL, &part, 0, &result));
        for (size_t i = 0; ok && i < part.count; i++)
            add_example(entries, source, batch, at + i, cells + i * width, cells + step * width);
    }
    mem_free(cells);
    return ok;
}

bool entries_centre(Context *cx, Entries *entries, size_t examples, size_t width, size_t pivot,
                    double *shift)
{
    const uint32_t *features = entries->features.items;
    double *values = entries->values.items, *first = NEW(cx, double, 2 * width);
    if (!first)
        return false;
    double *counts = first + width;
    bool level = true;
    memset(shift, 0, width * sizeof *shift);
    for (size_t at = 0; at < entries->values.count; at++) {
        size_t f = features[at];
        first[f] = counts[f]++ > 0 ? first[f] : values[at];
        shift[f] += (values[at] - first[f]) / (double)examples;
        level &= f != pivot || values[at] == first[f];
    }
    level &= counts[pivot] == (double)examples;
    for (size_t f = 0; f < width; f++)
        shift[f] = level && f != pivot && counts[f] == (double)examples
                       ? (first[f] + shift[f]) / first[pivot]
                       : 0;
    for (size_t at = 0; at < entries->values.count; at++)
        values[at] -= shift[features[at]] * first[pivot];
    mem_free(first);
    return true;
}

void entries_free(Entries *entries)
{
    mem_free(entries->starts);
    mem_free(entries->features.items);
    mem_free(entries->values.items);
}
