/* runtime/points/linkage.c: agglomerative clustering in quadratic time (Müllner 2011).
 *
 * Single linkage is Prim's spanning tree. The others follow a chain of nearest neighbours until two
 * are each other's. Ward's clusters of points are known by their centres. Any other union gets a
 * row of its dissimilarities to the clusters that are older, so the input is never copied or
 * changed. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/memory.h"
#include "runtime/points/clusters.h"
#include "runtime/points/kernels.h"

enum { PANEL = 32 };

/* A cluster goes by the number of one of its items. */
typedef struct {
    double height;
    size_t turn, a, b;
} Merge;

typedef struct {
    const Items *items;
    Link link;
    size_t count;
    bool by_centres; /* the panels follow the slots, and no rows are kept */
    size_t left;     /* clusters that remain, each in a slot; with rows, the oldest first */
    size_t *slotted; /* the cluster in each slot */
    size_t *slots;   /* and the reverse */
    double *sizes;   /* by slot */
    double **rows;   /* of each union, by cluster; squared for Ward */
    double *panels;  /* the points as columns, PANEL of them together; NULL for a square matrix */
    double *gaps, *other_gaps; /* from a cluster to each slot */
    double *item_gaps;         /* from an item to each item */
    double *centre;
    Merge *merges;
} Forest;

static double *coordinate_at(const Forest *forest, size_t slot, size_t axis)
{
    return forest->panels + (slot / PANEL * forest->items->rows.dim + axis) * PANEL + slot % PANEL;
}

static double ward_factor(double a, double b)
{
    return 2 * (a * b) / (a + b);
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

static void measure_panels(const Context *cx, const Forest *forest, const double *from,
                           size_t count, bool root, double *out)
{
    for (size_t slot = 0; slot < count; slot += PANEL) {
        Columns panel = {coordinate_at(forest, slot, 0), forest->items->rows.dim, PANEL, PANEL};
        BUILD_FOR(cx, exact)->squares(out + slot, 0, from, 1, &panel, root);
    }
}

static void seat(const Forest *forest, size_t slot, size_t cluster, double size)
{
    forest->slotted[slot] = cluster;
    forest->slots[cluster] = slot;
    forest->sizes[slot] = size;
}

static void vacate(Forest *forest, size_t slot)
{
    size_t last = --forest->left;
    for (size_t axis = 0; forest->by_centres && axis < forest->items->rows.dim; axis++)
        *coordinate_at(forest, slot, axis) = *coordinate_at(forest, last, axis);
    for (size_t from; slot < last; slot = from) {
        from = forest->by_centres ? last : slot + 1;
        seat(forest, slot, forest->slotted[from], forest->sizes[from]);
    }
}

static void note_merge(const Forest *forest, size_t turn, size_t a, size_t b, double gap)
{
    bool squared = forest->link == LINK_WARD || forest->by_centres;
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
            measure_panels(cx, forest, row, forest->left, false, forest->gaps);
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

static void measure_centres(const Context *cx, const Forest *forest, size_t own, double *gaps)
{
    for (size_t axis = 0; axis < forest->items->rows.dim; axis++)
        forest->centre[axis] = *coordinate_at(forest, own, axis);
    measure_panels(cx, forest, forest->centre, forest->left, false, gaps);
    double size = forest->sizes[own];
    for (size_t slot = 0; slot < forest->left; slot++)
        gaps[slot] *= ward_factor(size, forest->sizes[slot]);
}

/* Of two clusters the newer knows their dissimilarity. */
static void measure_rows(const Context *cx, const Forest *forest, size_t own, double *gaps)
{
    size_t a = forest->slotted[own], newer = forest->left;
    const double *row = forest->rows[a] ? forest->rows[a] : point_at(&forest->items->rows, a);
    if (!forest->rows[a] && forest->panels) {
        measure_panels(cx, forest, row, forest->count, true, forest->item_gaps);
        row = forest->item_gaps;
    }
    for (; newer > own + 1 && forest->rows[forest->slotted[newer - 1]]; newer--)
        gaps[newer - 1] = forest->rows[forest->slotted[newer - 1]][a];
    for (size_t slot = 0; slot < newer; slot++)
        gaps[slot] = row[forest->slotted[slot]];
    double size = forest->sizes[own];
    for (size_t slot = 0; forest->link == LINK_WARD && !forest->rows[a] && slot < newer; slot++)
        gaps[slot] *= gaps[slot] * ward_factor(size, forest->sizes[slot]);
}

/* The cluster that is nearest to a. Among equals `favourite` wins, and then the lowest. */
static size_t nearest_cluster(const Context *cx, const Forest *forest, size_t a, size_t favourite)
{
    double *gaps = forest->gaps, least;
    (forest->by_centres ? measure_centres : measure_rows)(cx, forest, forest->slots[a], gaps);
    gaps[forest->slots[a]] = INFINITY;
    kernels_for(cx, DOUBLE)->fold[PRIM_LEAST](&(Fold){&least, gaps, 1, forest->left, 1});
    if (!(least < gaps[forest->slots[favourite]]))
        return favourite;
    size_t nearest = SIZE_MAX;
    for (size_t slot = 0; slot < forest->left; slot++)
        if (gaps[slot] == least)
            nearest = least_of(nearest, forest->slotted[slot]);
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

/* The union takes the row of one of its parts, if either has one. */
static bool join_rows(Context *cx, const Forest *forest, size_t a, size_t b, const double sizes[2])
{
    size_t high = most_of(a, b), low = least_of(a, b);
    double between = forest->gaps[forest->slots[b]], **rows = forest->rows;
    measure_rows(cx, forest, forest->slots[b], forest->other_gaps);
    if (rows[high])
        mem_free(rows[low]);
    else
        rows[high] = rows[low] ? rows[low] : NEW(cx, double, forest->count);
    rows[low] = NULL;
    for (size_t slot = 0; rows[high] && slot < forest->left; slot++)
        rows[high][forest->slotted[slot]] =
            joint_gap(forest->link, sizes, forest->sizes[slot], forest->gaps[slot],
                      forest->other_gaps[slot], between);
    return rows[high] != NULL;
}

/* `gaps` are those of a. The union goes by the higher of the two numbers, in the last slot. */
static bool join(Context *cx, Forest *forest, size_t a, size_t b)
{
    size_t slots[] = {forest->slots[a], forest->slots[b]},
           dim = forest->by_centres ? forest->items->rows.dim : 0;
    double sizes[] = {forest->sizes[slots[0]], forest->sizes[slots[1]]};
    note_merge(forest, forest->count - forest->left, a, b, forest->gaps[slots[1]]);
    if (!forest->by_centres && !join_rows(cx, forest, a, b, sizes))
        return false;
    for (size_t axis = 0; axis < dim; axis++)
        forest->centre[axis] += (*coordinate_at(forest, slots[1], axis) - forest->centre[axis]) *
                                (sizes[1] / (sizes[0] + sizes[1]));
    vacate(forest, forest->slots[a]);
    vacate(forest, forest->slots[b]);
    for (size_t axis = 0; axis < dim; axis++)
        *coordinate_at(forest, forest->left, axis) = forest->centre[axis];
    seat(forest, forest->left++, most_of(a, b), sizes[0] + sizes[1]);
    return true;
}

static bool follow_chains(Context *cx, Forest *forest, size_t *chain)
{
    for (size_t length = 0, lowest = 0; forest->left > 1;) {
        while (forest->slots[lowest] >= forest->left ||
               forest->slotted[forest->slots[lowest]] != lowest)
            lowest++;
        if (length == 0)
            chain[length++] = lowest;
        size_t a = chain[length - 1];
        size_t before = length > 1 ? chain[length - 2] : forest->slotted[forest->slotted[0] == a];
        size_t b = nearest_cluster(cx, forest, a, before), place = 0;
        while (place < length && chain[place] != b)
            place++;
        /* If b is in the chain it is the last but one, unless rounding has brought an earlier link
         * a hair nearer. */
        if (!keep_going(cx) || (place < length && !join(cx, forest, a, b)))
            return false;
        chain[place] = b;
        length = place < length ? place : length + 1;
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
    forest->slotted = ARENA_NEW(cx, arena, size_t, count);
    forest->slots = ARENA_NEW(cx, arena, size_t, count);
    forest->sizes = ARENA_NEW(cx, arena, double, count);
    forest->rows = ARENA_NEW(cx, arena, double *, count);
    forest->gaps = ARENA_NEW(cx, arena, double, count + PANEL);
    forest->other_gaps = ARENA_NEW(cx, arena, double, count);
    forest->item_gaps = ARENA_NEW(cx, arena, double, count + PANEL);
    forest->centre = ARENA_NEW(cx, arena, double, dim);
    forest->merges = ARENA_NEW(cx, arena, Merge, count);
    if (!forest->items->square)
        forest->panels = ARENA_NEW(cx, arena, double, (count + PANEL) * dim + 1);
    if (arena->failed)
        return false;
    forest->by_centres =
        forest->panels && (forest->link == LINK_SINGLE || forest->link == LINK_WARD);
    for (size_t item = 0; item < count; item++)
        seat(forest, item, item, weights[item]);
    if (forest->panels)
        place_centres(forest);
    return true;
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
    for (size_t cluster = 0; forest.rows && cluster < count; cluster++)
        mem_free(forest.rows[cluster]);
    arena_free(&arena);
    return ok;
}
