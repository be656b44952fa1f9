/* runtime/points/linkage.c: agglomerative clustering in quadratic time (Müllner 2011).
 *
 * Single linkage is Prim's spanning tree. The others follow a chain of nearest neighbours until two
 * are each other's. Single and Ward's linkage of points need no table of all pairs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/memory.h"
#include "runtime/base/pool.h"
#include "runtime/points/clusters.h"
#include "runtime/points/kernels.h"

enum { TABLE_ROWS = 32, AHEAD = 16, PANEL = 32 };

/* A cluster goes by the number of one of its items. */
typedef struct {
    double height;
    size_t turn, a, b;
} Merge;

typedef struct {
    const Items *items;
    Link link;
    size_t count;
    size_t left;     /* clusters that remain, each in a slot */
    size_t *slotted; /* the cluster in each slot */
    size_t *slots;   /* and the reverse */
    double *sizes;   /* by slot */
    double *table;   /* a dissimilarity for each pair of clusters, squared for Ward; or NULL */
    double *panels; /* else the centres of the slots, as columns, PANEL of them together; or NULL */
    double *gaps;   /* from one cluster to each slot */
    double *centre;
    Merge *merges;
} Forest;

static double *pair_at(const Forest *forest, size_t a, size_t b)
{
    size_t high = most_of(a, b);
    return forest->table + high * (high - 1) / 2 + least_of(a, b);
}

static double *coordinate_at(const Forest *forest, size_t slot, size_t axis)
{
    return forest->panels + (slot / PANEL * forest->items->rows.dim + axis) * PANEL + slot % PANEL;
}

static double ward_factor(double a, double b)
{
    return 2 * (a * b) / (a + b);
}

static bool table_task(Context *cx, size_t number, void *data)
{
    const Forest *forest = data;
    const Points *rows = &forest->items->rows;
    size_t first = number * TABLE_ROWS, end = least_of(first + TABLE_ROWS, forest->count);
    double *block = NULL;
    bool ok = keep_going(cx);
    if (ok && !forest->items->square)
        ok = (block = mem_alloc(cx, TABLE_ROWS * end, sizeof *block)) &&
             points_distances(cx, &(Points){point_at(rows, first), end - first, rows->dim},
                              &(Points){rows->data, end, rows->dim}, false, block);
    for (size_t a = first; ok && a < end; a++) {
        double *out = pair_at(forest, a, 0);
        memcpy(out, block ? block + (a - first) * end : point_at(rows, a), a * sizeof *out);
        for (size_t b = 0; forest->link == LINK_WARD && b < a; b++)
            out[b] *= out[b] * ward_factor(forest->sizes[a], forest->sizes[b]);
    }
    mem_free(block);
    return ok;
}

/* Ward's centres are kept relative to the middle, where they have all their digits. */
static void place_centres(const Forest *forest)
{
    const Points *rows = &forest->items->rows;
    if (forest->link == LINK_WARD)
        points_middle(rows, NULL, forest->centre);
    for (size_t slot = 0; slot < forest->count; slot++)
        for (size_t axis = 0; axis < rows->dim; axis++)
            *coordinate_at(forest, slot, axis) = point_at(rows, slot)[axis] - forest->centre[axis];
}

static void measure_centres(const Context *cx, const Forest *forest, const double *from)
{
    for (size_t slot = 0; slot < forest->left; slot += PANEL) {
        Columns panel = {coordinate_at(forest, slot, 0), forest->items->rows.dim, PANEL, PANEL};
        BUILD_FOR(cx, exact)->squares(forest->gaps + slot, 0, from, 1, &panel, false);
    }
}

/* With a table the slots stay in order, so that its rows are read forwards. */
static void vacate(Forest *forest, size_t slot)
{
    size_t last = --forest->left;
    for (size_t axis = 0; forest->panels && axis < forest->items->rows.dim; axis++)
        *coordinate_at(forest, slot, axis) = *coordinate_at(forest, last, axis);
    for (size_t from; slot < last; slot = from) {
        from = forest->panels ? last : slot + 1;
        forest->sizes[slot] = forest->sizes[from];
        forest->slotted[slot] = forest->slotted[from];
        forest->slots[forest->slotted[slot]] = slot;
    }
}

static void note_merge(const Forest *forest, size_t turn, size_t a, size_t b, double gap)
{
    bool squared = forest->link == LINK_WARD || forest->panels;
    forest->merges[turn] = (Merge){squared ? sqrt(gap) : gap, turn, a, b};
}

/* `reach` and `via` say how near each item is to the tree so far, and to which item in it. */
static bool span_tree(Context *cx, Forest *forest, double *reach, size_t *via)
{
    for (size_t item = 0; item < forest->count; item++)
        reach[item] = INFINITY;
    for (size_t turn = 0, newest = 0; turn + 1 < forest->count; turn++) {
        const double *row = point_at(&forest->items->rows, newest);
        vacate(forest, forest->slots[newest]);
        if (forest->panels)
            measure_centres(cx, forest, row);
        size_t next = forest->slotted[0];
        double least = INFINITY;
        for (size_t slot = 0; slot < forest->left; slot++) {
            size_t item = forest->slotted[slot];
            double gap = forest->panels ? forest->gaps[slot] : row[item];
            if (gap < reach[item]) {
                reach[item] = gap;
                via[item] = newest;
            }
            if (reach[item] <= least && (reach[item] < least || item < next)) {
                least = reach[item];
                next = item;
            }
        }
        note_merge(forest, turn, via[next], next, least);
        newest = next;
        if (!keep_going(cx))
            return false;
    }
    return true;
}

static void measure_from(const Context *cx, const Forest *forest, size_t a)
{
    size_t own = forest->slots[a];
    if (forest->panels) {
        for (size_t axis = 0; axis < forest->items->rows.dim; axis++)
            forest->centre[axis] = *coordinate_at(forest, own, axis);
        measure_centres(cx, forest, forest->centre);
        double size = forest->sizes[own];
        for (size_t slot = 0; slot < forest->left; slot++)
            forest->gaps[slot] *= ward_factor(size, forest->sizes[slot]);
    } else {
        for (size_t slot = 0; slot < forest->left; slot++) {
            __builtin_prefetch(pair_at(forest, a, forest->slotted[slot + AHEAD]));
            forest->gaps[slot] = *pair_at(forest, a, forest->slotted[slot]);
        }
    }
    forest->gaps[own] = INFINITY;
}

/* The cluster that `gaps` has nearest. Among equals `favourite` wins, and then the lowest. */
static size_t nearest_cluster(const Forest *forest, size_t favourite)
{
    size_t nearest = favourite;
    double least = forest->gaps[forest->slots[favourite]];
    for (size_t slot = 0; slot < forest->left; slot++) {
        double gap = forest->gaps[slot];
        if (gap <= least &&
            (gap < least || (nearest != favourite && forest->slotted[slot] < nearest))) {
            least = gap;
            nearest = forest->slotted[slot];
        }
    }
    return nearest;
}

/* Lance and Williams's rules for the dissimilarity of a cluster of size n to the union of two. */
static double joint_gap(Link link, const double sizes[2], double n, double to_a, double to_b,
                        double between)
{
    if (link == LINK_COMPLETE)
        return to_a > to_b ? to_a : to_b;
    if (link == LINK_AVERAGE)
        return (sizes[0] * to_a + sizes[1] * to_b) / (sizes[0] + sizes[1]);
    return ((sizes[0] + n) * to_a + (sizes[1] + n) * to_b - n * between) /
           (sizes[0] + sizes[1] + n);
}

/* `gaps` are those of a. The union goes by the higher of the two numbers. */
static void join(Forest *forest, size_t a, size_t b)
{
    size_t slots[] = {forest->slots[a], forest->slots[b]}, kept = slots[a < b];
    double sizes[] = {forest->sizes[slots[0]], forest->sizes[slots[1]]};
    double between = forest->gaps[slots[1]];
    note_merge(forest, forest->count - forest->left, a, b, between);
    for (size_t axis = 0; forest->panels && axis < forest->items->rows.dim; axis++) {
        double from = *coordinate_at(forest, slots[0], axis),
               to = *coordinate_at(forest, slots[1], axis);
        *coordinate_at(forest, kept, axis) =
            from + (to - from) * (sizes[1] / (sizes[0] + sizes[1]));
    }
    for (size_t slot = 0; forest->table && slot < forest->left; slot++) {
        size_t c = forest->slotted[slot];
        __builtin_prefetch(pair_at(forest, b, forest->slotted[slot + AHEAD]));
        if (c != a && c != b)
            *pair_at(forest, most_of(a, b), c) =
                joint_gap(forest->link, sizes, forest->sizes[slot], forest->gaps[slot],
                          *pair_at(forest, b, c), between);
    }
    forest->sizes[kept] = sizes[0] + sizes[1];
    vacate(forest, slots[a > b]);
}

static bool follow_chains(Context *cx, Forest *forest, size_t *chain)
{
    for (size_t length = 0; forest->left > 1;) {
        if (length == 0)
            chain[length++] = forest->slotted[0];
        size_t a = chain[length - 1];
        size_t before = length > 1 ? chain[length - 2] : forest->slotted[forest->slotted[0] == a];
        measure_from(cx, forest, a);
        size_t b = nearest_cluster(forest, before), place = 0;
        while (place < length && chain[place] != b)
            place++;
        /* It is the last but one, unless rounding has brought an earlier link a hair nearer. */
        if (place < length) {
            join(forest, a, b);
            length = place;
        } else {
            chain[length++] = b;
        }
        if (!keep_going(cx))
            return false;
    }
    return true;
}

static int by_height(const void *first, const void *second)
{
    const Merge *a = first, *b = second;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    return a->turn < b->turn ? -1 : 1;
}

/* `parents` holds 0 for a cluster that is not merged yet. */
static size_t root_of(size_t *parents, size_t cluster)
{
    for (; parents[cluster]; cluster = parents[cluster])
        if (parents[parents[cluster]])
            parents[cluster] = parents[parents[cluster]];
    return cluster;
}

static bool number_merges(Context *cx, const Forest *forest, size_t *parents, double *heights,
                          double *pairs)
{
    for (size_t i = 0; i + 1 < forest->count; i++)
        if (!isfinite(forest->merges[i].height))
            return fail(cx, "the items are so far apart that their dissimilarities overflow");
    qsort(forest->merges, forest->count - 1, sizeof(Merge), by_height);
    for (size_t i = 0; i + 1 < forest->count; i++) {
        size_t a = root_of(parents, forest->merges[i].a), b = root_of(parents, forest->merges[i].b);
        parents[a] = parents[b] = forest->count + i;
        heights[i] = forest->merges[i].height;
        pairs[2 * i] = (double)least_of(a, b) + 1;
        pairs[2 * i + 1] = (double)most_of(a, b) + 1;
    }
    return true;
}

static bool prepare(Context *cx, Arena *arena, Forest *forest, const double *weights)
{
    size_t count = forest->count, dim = forest->items->rows.dim;
    forest->slotted = ARENA_NEW(cx, arena, size_t, count + AHEAD);
    forest->slots = ARENA_NEW(cx, arena, size_t, count);
    forest->sizes = ARENA_NEW(cx, arena, double, count);
    forest->gaps = ARENA_NEW(cx, arena, double, count + PANEL);
    forest->centre = ARENA_NEW(cx, arena, double, dim);
    forest->merges = ARENA_NEW(cx, arena, Merge, count);
    if (!forest->items->square && (forest->link == LINK_SINGLE || forest->link == LINK_WARD))
        forest->panels = ARENA_NEW(cx, arena, double, (count + PANEL) * dim + 1);
    if (arena->failed)
        return false;
    for (size_t item = 0; item < count; item++) {
        forest->slotted[item] = forest->slots[item] = item;
        forest->sizes[item] = weights[item];
    }
    if (forest->panels)
        place_centres(forest);
    if (forest->panels || forest->link == LINK_SINGLE)
        return true;
    /* One row more, so that the last cluster's pair with itself has a place too. */
    forest->table = mem_alloc(cx, count * (count + 1) / 2, sizeof(double));
    return forest->table && parallel_for(cx, pieces_of(count, TABLE_ROWS), table_task, forest);
}

bool link_items(Context *cx, const Items *items, const double *weights, Link link, double *heights,
                double *pairs)
{
    Arena arena = {0};
    size_t count = items->rows.count;
    Forest forest = {.items = items, .link = link, .count = count, .left = count};
    double *reach = ARENA_NEW(cx, &arena, double, count);
    size_t *trail = ARENA_NEW(cx, &arena, size_t, count);
    size_t *parents = ARENA_NEW(cx, &arena, size_t, 2 * count);
    bool ok = prepare(cx, &arena, &forest, weights) &&
              (link == LINK_SINGLE ? span_tree(cx, &forest, reach, trail)
                                   : follow_chains(cx, &forest, trail)) &&
              number_merges(cx, &forest, parents, heights, pairs);
    mem_free(forest.table);
    arena_free(&arena);
    return ok;
}
