/* runtime/points/trees.c: see trees.h.
 *
 * Each feature is sorted once. A node owns the same stretch of every feature's order, and a split
 * parts those stretches stably, so a level of the tree costs one pass over the table. */
#include "runtime/points/trees.h"

#include <math.h>
#include <string.h>

#include "runtime/array/kernels.h"
#include "runtime/array/sort.h"
#include "runtime/base/pool.h"

enum { SHARED_FROM = 1 << 14 }; /* cells of a node that are worth more than one core */

/* Gains that differ by less than this share of a node's impurity are equal but for rounding. */
#define TIE 1e-11

/* Equal values have equal ranks. */
typedef struct {
    uint32_t row, rank;
} Entry;

typedef struct {
    size_t fork, first, count;
    double depth;
} Node;

/* It comes after `before` entries, and there is none if that is 0. */
typedef struct {
    double gain;
    size_t before;
} Cut;

typedef struct {
    Context *cx;
    const TreeTask *task;
    size_t width;  /* of `totals` */
    Entry *orders; /* a run of all rows for each feature */
    Entry *spares; /* a run for each thread */
    double *sums;  /* likewise, `sums_step` apart */
    size_t sums_step;
    Cut *cuts;      /* the best for each feature */
    uint8_t *right; /* for each row, whether it goes to the second child */
    /* The node at hand: */
    Node node;
    double *totals; /* the weight of each label, or the mean of each target less the first row's */
    const double *origin;
    double weight, tie;
} Grower;

static Entry *stretch(const Grower *g, size_t feature)
{
    return g->orders + feature * g->task->rows.count + g->node.first;
}

static bool sort_task(Context *cx, size_t feature, void *data)
{
    const Grower *g = data;
    const Points *rows = &g->task->rows;
    double *values = mem_alloc(cx, rows->count, 2 * sizeof *values);
    if (!values)
        return false;
    double *positions = values + rows->count;
    for (size_t i = 0; i < rows->count; i++)
        values[i] = point_at(rows, i)[feature];
    bool ok =
        sort_positions(cx, &(Tensor){values, DOUBLE, VECTOR_OF(rows->count)}, false, positions);
    Entry *order = stretch(g, feature);
    for (size_t i = 0; ok && i < rows->count; i++) {
        uint32_t row = (uint32_t)positions[i] - 1;
        order[i] =
            (Entry){row, i ? order[i - 1].rank + (values[row] != values[order[i - 1].row]) : 0};
    }
    mem_free(values);
    return ok && keep_going(cx);
}

static size_t label_of(const TreeTask *task, size_t row)
{
    return (size_t)(int64_t)task->targets.data[row] - 1;
}

/* Sums up the node, and tells whether its targets differ. */
static bool survey(Grower *g)
{
    const TreeTask *task = g->task;
    const Entry *entries = stretch(g, 0);
    double spread = 0;
    bool mixed = false;
    g->origin = point_at(&task->targets, entries->row);
    g->weight = 0;
    memset(g->totals, 0, g->width * sizeof *g->totals);
    for (size_t i = 0; i < g->node.count; i++) {
        size_t row = entries[i].row;
        double weight = task->weights[row];
        g->weight += weight;
        if (task->labels)
            g->totals[label_of(task, row)] += weight;
        for (size_t k = 0; k < task->targets.dim; k++) {
            double gap = point_at(&task->targets, row)[k] - g->origin[k];
            mixed |= gap != 0;
            if (!task->labels) {
                g->totals[k] += weight * gap;
                spread += weight * gap * gap;
            }
        }
    }
    for (size_t k = 0; !task->labels && k < g->width; k++) {
        g->totals[k] /= g->weight;
        spread -= g->weight * g->totals[k] * g->totals[k];
    }
    g->tie = TIE * (task->labels ? g->weight : fmax(spread, 0));
    return mixed;
}

static inline bool may_cut(const Grower *g, const Entry *last, double left)
{
    double right = g->weight - left;
    return last[0].rank != last[1].rank && right > 0 && left >= g->task->leaf &&
           right >= g->task->leaf;
}

/* The gain is the sum, over both sides, of the squared weights of the labels over the side's. */
static Cut cut_labels(const Grower *g, const Entry *entries, double *sums)
{
    Cut best = {-INFINITY, 0};
    double left = 0, left_squares = 0, right_squares = 0;
    for (size_t k = 0; k < g->width; k++)
        right_squares += g->totals[k] * g->totals[k];
    for (size_t i = 0; i + 1 < g->node.count; i++) {
        size_t k = label_of(g->task, entries[i].row);
        double weight = g->task->weights[entries[i].row];
        left_squares += weight * (2 * sums[k] + weight);
        right_squares -= weight * (2 * (g->totals[k] - sums[k]) - weight);
        sums[k] += weight;
        left += weight;
        if (!may_cut(g, entries + i, left))
            continue;
        /* The bound holds anyway, unless rounding has swamped a very light side. */
        double right = g->weight - left, purity = right_squares / right;
        double gain = left_squares / left + (purity < right ? purity : right);
        if (gain > best.gain + g->tie)
            best = (Cut){gain, i + 1};
    }
    return best;
}

/* The gain is the fall in the squared error, from sums about the node's mean. */
static inline Cut cut_numbers(const Grower *g, const Entry *entries, double *restrict sums,
                              size_t width)
{
    Cut best = {-INFINITY, 0};
    double left = 0;
    for (size_t i = 0; i + 1 < g->node.count; i++) {
        const double *target = g->task->targets.data + entries[i].row * width;
        double weight = g->task->weights[entries[i].row], squares = 0;
        for (size_t k = 0; k < width; k++) {
            sums[k] += weight * (target[k] - g->origin[k] - g->totals[k]);
            squares += sums[k] * sums[k];
        }
        left += weight;
        if (!may_cut(g, entries + i, left))
            continue;
        double gain = squares * g->weight / (left * (g->weight - left));
        if (gain > best.gain + g->tie)
            best = (Cut){gain, i + 1};
    }
    return best;
}

static bool is_constant(const Grower *g, const Entry *entries)
{
    return entries[0].rank == entries[g->node.count - 1].rank;
}

static bool cut_task(Context *cx, size_t feature, void *data)
{
    const Grower *g = data;
    const Entry *entries = stretch(g, feature);
    double *sums = g->sums + (size_t)parallel_seat(g->cx, cx) * g->sums_step;
    memset(sums, 0, g->width * sizeof *sums);
    g->cuts[feature] = is_constant(g, entries) ? (Cut){0, 0}
                       : g->task->labels       ? cut_labels(g, entries, sums)
                       : g->width == 1         ? cut_numbers(g, entries, &(double){0}, 1)
                                               : cut_numbers(g, entries, sums, g->width);
    return true;
}

/* A feature that is constant is never read again, except the first, which lists a node's rows. */
static bool part_task(Context *cx, size_t feature, void *data)
{
    const Grower *g = data;
    Entry *entries = stretch(g, feature);
    if (feature > 0 && is_constant(g, entries))
        return true;
    Entry *spare = g->spares + (size_t)parallel_seat(g->cx, cx) * g->task->rows.count;
    size_t moved = 0, count = g->node.count;
    const uint8_t *right = g->right;
    for (size_t i = 0; i < count; i++) {
        Entry entry = entries[i];
        spare[moved] = entries[i - moved] = entry;
        moved += right[entry.row];
    }
    memcpy(entries + count - moved, spare, moved * sizeof *spare);
    return true;
}

static bool for_features(Grower *g, Task *task)
{
    size_t dim = g->task->rows.dim;
    if (g->node.count * dim >= SHARED_FROM)
        return parallel_for(g->cx, dim, task, g);
    bool ok = true;
    for (size_t feature = 0; ok && feature < dim; feature++)
        ok = task(g->cx, feature, g);
    return ok;
}

static size_t best_feature(const Grower *g)
{
    size_t best = 0;
    for (size_t feature = 1; feature < g->task->rows.dim; feature++)
        if (g->cuts[feature].before &&
            (!g->cuts[best].before || g->cuts[feature].gain > g->cuts[best].gain + g->tie))
            best = feature;
    return best;
}

static double threshold_of(const Grower *g, size_t feature)
{
    const Entry *above = stretch(g, feature) + g->cuts[feature].before;
    double low = point_at(&g->task->rows, above[-1].row)[feature];
    double high = point_at(&g->task->rows, above->row)[feature], middle = low / 2 + high / 2;
    return low <= middle && middle < high ? middle : low;
}

typedef VECTOR(Node) Nodes;

static bool split(Grower *g, size_t feature, DecisionTree *tree, Nodes *waiting)
{
    Node node = g->node;
    size_t before = g->cuts[feature].before, child = tree->forks.count;
    tree->forks.items[node.fork] =
        (Fork){(double)feature + 1, threshold_of(g, feature), (double)child + 1};
    const Entry *entries = stretch(g, feature);
    for (size_t i = 0; i < node.count; i++)
        g->right[entries[i].row] = i >= before;
    double depth = node.depth + 1;
    return (depth < g->task->depth ? for_features(g, part_task) : part_task(g->cx, 0, g)) &&
           PUSH(g->cx, &tree->forks, (Fork){0}) && PUSH(g->cx, &tree->forks, (Fork){0}) &&
           PUSH(g->cx, waiting,
                (Node){child + 1, node.first + before, node.count - before, depth}) &&
           PUSH(g->cx, waiting, (Node){child, node.first, before, depth});
}

static bool grow_node(Grower *g, DecisionTree *tree, Nodes *waiting)
{
    if (g->node.depth < g->task->depth && survey(g)) {
        if (!for_features(g, cut_task) || !keep_going(g->cx))
            return false;
        size_t feature = best_feature(g);
        if (g->cuts[feature].before)
            return split(g, feature, tree, waiting);
    }
    for (size_t i = 0; i < g->node.count; i++)
        tree->leaves[stretch(g, 0)[i].row] = (double)g->node.fork + 1;
    return true;
}

bool grow_tree(Context *cx, const TreeTask *task, DecisionTree *tree)
{
    size_t count = task->rows.count, dim = task->rows.dim, seats = (size_t)parallel_width(cx);
    if (dim == 0 || count > UINT32_MAX)
        return fail(cx, "a tree needs at least one feature, and fewer than 2^32 examples");
    Arena arena = {0};
    Grower g = {cx, task, task->labels ? task->labels : task->targets.dim, .node.count = count};
    g.sums_step = g.width + CACHE_LINE_BYTES / sizeof(double);
    g.orders = ARENA_NEW(cx, &arena, Entry, count * dim);
    g.spares = ARENA_NEW(cx, &arena, Entry, count * seats);
    g.sums = ARENA_NEW(cx, &arena, double, g.sums_step *seats);
    g.cuts = ARENA_NEW(cx, &arena, Cut, dim);
    g.right = ARENA_NEW(cx, &arena, uint8_t, count);
    g.totals = ARENA_NEW(cx, &arena, double, g.width);
    Nodes waiting = {0};
    bool ok = !arena.failed && (tree->leaves = NEW(cx, double, count)) &&
              for_features(&g, sort_task) && PUSH(cx, &tree->forks, (Fork){0}) &&
              PUSH(cx, &waiting, g.node);
    while (ok && waiting.count > 0) {
        g.node = waiting.items[--waiting.count];
        ok = grow_node(&g, tree, &waiting);
    }
    mem_free(waiting.items);
    arena_free(&arena);
    return ok;
}
