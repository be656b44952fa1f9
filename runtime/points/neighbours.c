/* runtime/points/neighbours.c: nearest neighbours, by a k-d tree where there are few coordinates
 * and many points and queries, and otherwise by screening every pair. */
#include "runtime/points/neighbours.h"

#include <math.h>
#include <string.h>

#include "runtime/base/memory.h"
#include "runtime/base/pool.h"
#include "runtime/points/heap.h"
#include "runtime/points/screen.h"

enum { LEAF = 32, SIFTED = 4 * TARGET_GROUP, POLL_TARGETS = 256 * SIFTED, FEW_QUERIES = 4 };

/* Node n has the children 2 n and 2 n + 1, which share its run of `order` in halves. */
typedef struct {
    double axis;        /* from 1 */
    double low, high;   /* the greatest coordinate in the first half, and the least in the second */
    double earliest[2]; /* the least position in each half */
} Split;

/* The parts of a tree's array. It may come from a file, so positions in it are clamped. */
typedef struct {
    double *members; /* the positions of the points, leaf by leaf */
    double *leaves;  /* the points of each leaf as columns */
    Split *splits;
} Tree;

typedef struct {
    const Points *points, *queries;
    size_t k;
    double *positions, *distances;
    uint32_t *order;
    Tree tree;
    double *frame;
    float *targets;
} Search;

/* The nearest so far are a heap keyed by minus the squared distance, so the farthest is on top. */
static Keyed *no_neighbours(Context *cx, size_t count)
{
    Keyed *nearest = mem_alloc(cx, count, sizeof *nearest);
    for (size_t i = 0; nearest && i < count; i++)
        nearest[i] = (Keyed){-INFINITY, 0};
    return nearest;
}

/* The distance that counts adds its terms one by one, so that ties fall the same way in every kind
 * of search, on every processor and in exported code. `rough` is the same in any order. */
static inline bool offer(const Search *search, Keyed *nearest, const double *query, double rough,
                         size_t point, const double *x, size_t step)
{
    size_t dim = search->points->dim;
    if (rough * (1 - 2 * DBL_EPSILON * (double)dim) > -nearest->key)
        return false;
    Keyed entry = {0, point};
    for (size_t i = 0; i < dim; i++) {
        double gap = x[i * step] - query[i], term = gap * gap;
        entry.key -= term;
    }
    if (!keyed_before(*nearest, entry))
        return false;
    heap_replace(nearest, search->k, entry);
    return true;
}

static bool deliver(Context *cx, const Search *search, size_t query, Keyed *nearest)
{
    if (isinf(nearest->key))
        return fail(cx, "the points are so far apart that their squared distances overflow");
    for (size_t left = search->k; left > 0; left--) {
        Keyed farthest = heap_pop(nearest, left);
        search->positions[query * search->k + left - 1] = (double)farthest.item + 1;
        search->distances[query * search->k + left - 1] = sqrt(-farthest.key);
    }
    return true;
}

/* The tree. */

static size_t widest_axis(const Points *points, const uint32_t *run, size_t count)
{
    size_t widest = 0, stride = pieces_of(count, 64);
    double most = 0;
    for (size_t axis = 0; axis < points->dim; axis++) {
        double spread = 0, last = point_at(points, run[0])[axis];
        for (size_t i = stride; i < count; i += stride) {
            double x = point_at(points, run[i])[axis];
            spread += fabs(x - last);
            last = x;
        }
        if (spread > most) {
            most = spread;
            widest = axis;
        }
    }
    return widest;
}

/* Hoare's selection: it leaves no greater key before the middle, and no less one after it. */
static void halve(Keyed *run, size_t count)
{
    ptrdiff_t left = 0, right = (ptrdiff_t)count - 1, middle = (ptrdiff_t)count / 2;
    for (uint64_t turn = count; left < right; turn++) {
        Keyed pivot = run[left + (ptrdiff_t)(mix_bits(turn) % (uint64_t)(right - left + 1))];
        ptrdiff_t i = left, j = right;
        while (i <= j) {
            while (keyed_before(run[i], pivot))
                i++;
            while (keyed_before(pivot, run[j]))
                j--;
            if (i <= j) {
                Keyed held = run[i];
                run[i++] = run[j];
                run[j--] = held;
            }
        }
        left = j < middle ? i : left;
        right = middle < i ? j : right;
    }
}

static bool grow(Context *cx, const Search *search, Keyed *room, size_t node, size_t first,
                 size_t count)
{
    const Points *points = search->points;
    uint32_t *run = search->order + first;
    if (count <= LEAF) {
        double *leaf = search->tree.leaves + first * points->dim;
        for (size_t j = 0; j < count; j++) {
            search->tree.members[first + j] = run[j] + 1;
            for (size_t i = 0; i < points->dim; i++)
                leaf[i * count + j] = point_at(points, run[j])[i];
        }
        return true;
    }
    size_t axis = widest_axis(points, run, count), half = count / 2;
    /* Of equal coordinates the earlier go to the first half, which is then searched first. */
    for (size_t i = 0; i < count; i++)
        room[i] = (Keyed){point_at(points, run[i])[axis], ~run[i]};
    halve(room, count);
    Split split = {(double)axis + 1, -INFINITY, room[half].key, {INFINITY, INFINITY}};
    for (size_t i = 0; i < count; i++) {
        run[i] = ~(uint32_t)room[i].item;
        split.low = i < half && room[i].key > split.low ? room[i].key : split.low;
        double *earliest = &split.earliest[i >= half];
        *earliest = run[i] + 1 < *earliest ? run[i] + 1 : *earliest;
    }
    search->tree.splits[node] = split;
    return keep_going(cx) && grow(cx, search, room, 2 * node, first, half) &&
           grow(cx, search, room, 2 * node + 1, first + half, count - half);
}

enum { MOST_AXES = 16 };

typedef struct {
    const Search *search;
    const ExactKernels *kernels;
    const double *query;
    Keyed *nearest;
    double
        gaps[MOST_AXES]; /* squared, along each axis, from the query to the cell being searched */
} Walk;

static void walk_leaf(const Walk *walk, size_t first, size_t count)
{
    const Search *search = walk->search;
    size_t dim = search->points->dim;
    double squares[LEAF];
    const double *leaf = search->tree.leaves + first * dim;
    walk->kernels->squares(squares, 0, walk->query, 1, &(Columns){leaf, dim, count, count}, false);
    for (size_t j = 0; j < count; j++)
        offer(search, walk->nearest, walk->query, squares[j],
              clamped(search->tree.members[first + j], search->points->count), leaf + j, count);
}

static void walk_node(Walk *walk, size_t node, size_t first, size_t count)
{
    if (count <= LEAF) {
        walk_leaf(walk, first, count);
        return;
    }
    const Split *split = &walk->search->tree.splits[node];
    const Points *points = walk->search->points;
    size_t axis = clamped(split->axis, points->dim);
    double x = walk->query[axis], before = walk->gaps[axis];
    size_t near = x - split->low > split->high - x, far = 1 - near;
    size_t starts[] = {first, first + count / 2}, counts[] = {count / 2, count - count / 2};
    walk_node(walk, 2 * node + near, starts[near], counts[near]);
    double gap = near ? x - split->low : split->high - x;
    walk->gaps[axis] = gap * gap;
    Keyed best = {0, clamped(split->earliest[far], points->count)};
    for (size_t i = 0; i < points->dim; i++)
        best.key -= walk->gaps[i];
    if (keyed_before(*walk->nearest, best))
        walk_node(walk, 2 * node + far, starts[far], counts[far]);
    walk->gaps[axis] = before;
}

static bool tree_task(Context *cx, size_t number, void *data)
{
    const Search *search = data;
    size_t first = number * SCREEN_TILE,
           count = least_of(SCREEN_TILE, search->queries->count - first);
    Keyed *nearest = no_neighbours(cx, count * search->k);
    bool ok = nearest != NULL;
    for (size_t j = 0; ok && j < count; j++) {
        /* In the tree's order, one query finds in the cache what the last one read. */
        bool own = search->queries->data == search->points->data &&
                   search->queries->count == search->points->count;
        size_t query = own && search->order ? search->order[first + j] : first + j;
        Walk walk = {search, BUILD_FOR(cx, exact), point_at(search->queries, query),
                     .nearest = nearest + j * search->k};
        walk_node(&walk, 1, 0, search->points->count);
        ok = deliver(cx, search, query, walk.nearest);
    }
    mem_free(nearest);
    return ok && keep_going(cx);
}

size_t neighbour_tree_size(const Points *points)
{
    if (points->dim == 0 || points->dim > MOST_AXES || points->count >> points->dim < 128)
        return 0;
    return points->count * (points->dim + 1) +
           2 * pieces_of(points->count, LEAF) * sizeof(Split) / sizeof(double);
}

static Tree tree_in(const double *array, const Points *points)
{
    double *members = (double *)array, *leaves = members + points->count;
    return (Tree){members, leaves, (Split *)(leaves + points->count * points->dim)};
}

static bool plant_tree(Context *cx, Search *search, double *array)
{
    size_t count = search->points->count;
    Keyed *room = mem_alloc(cx, count, sizeof *room);
    bool ok = room && (search->order = NEW(cx, uint32_t, count));
    for (size_t i = 0; ok && i < count; i++)
        search->order[i] = (uint32_t)i;
    memset(array, 0, neighbour_tree_size(search->points) * sizeof *array);
    search->tree = tree_in(array, search->points);
    ok = ok && grow(cx, search, room, 1, 0, count);
    mem_free(room);
    return ok;
}

bool neighbour_tree(Context *cx, const Points *points, double *tree)
{
    Search search = {.points = points};
    bool ok = neighbour_tree_size(points) == 0 || plant_tree(cx, &search, tree);
    mem_free(search.order);
    return ok;
}

/* Every pair in turn, for so few queries that nothing is worth preparing. */

static bool offer_point(const Search *search, const ExactKernels *exact, Keyed *nearest,
                        size_t query, size_t point)
{
    const double *x = point_at(search->points, point), *q = point_at(search->queries, query);
    return offer(search, nearest, q, exact->square(x, q, search->points->dim), point, x, 1);
}

static bool scan_task(Context *cx, size_t query, void *data)
{
    const Search *search = data;
    const ExactKernels *exact = BUILD_FOR(cx, exact);
    Keyed *nearest = no_neighbours(cx, search->k);
    for (size_t point = 0; nearest && point < search->points->count; point++)
        offer_point(search, exact, nearest, query, point);
    bool ok = nearest && deliver(cx, search, query, nearest);
    mem_free(nearest);
    return ok;
}

/* The screen. */

/* No target with a higher score can be nearer than the farthest so far. */
static float limit_of(const Search *search, const Keyed *nearest, double length)
{
    double scale = search->frame[search->points->dim], half = -nearest->key * scale * scale / 2;
    if (isinf(length))
        return INFINITY;
    double slack = screen_slack(search->points->dim);
    return (float)((1 + slack) * half - (0.5 - slack) * length + SCREEN_DUST);
}

static bool sift_all(Context *cx, const Search *search, const float *tile, size_t first,
                     size_t count, Keyed *nearest)
{
    const Points *points = search->points;
    const ExactKernels *exact = BUILD_FOR(cx, exact);
    size_t dim = points->dim;
    float limits[SCREEN_TILE];
    Hit hits[SIFTED * SCREEN_TILE];
    for (size_t j = 0; j < SCREEN_TILE; j++)
        limits[j] = j < count ? INFINITY : -INFINITY;
    for (size_t t = 0; t < points->count; t += SIFTED) {
        size_t targets = least_of(SIFTED, points->count - t);
        size_t found = BUILD_FOR(cx, rough)->sift(hits, limits, tile, dim,
                                                  search->targets + t * (dim + 1), targets);
        for (const Hit *hit = hits; hit < hits + found; hit++) {
            if (hit->target >= targets || hit->column >= count)
                continue;
            size_t j = hit->column, point = search->order[t + hit->target];
            const Keyed *farthest = nearest + j * search->k;
            if (farthest->key == 0 && point > farthest->item) /* one of many duplicates */
                continue;
            if (offer_point(search, exact, nearest + j * search->k, first + j, point))
                limits[j] = limit_of(search, nearest + j * search->k, tile[dim * SCREEN_TILE + j]);
        }
        if (t % POLL_TARGETS == 0 && !keep_going(cx))
            return false;
    }
    return true;
}

static bool screen_task(Context *cx, size_t number, void *data)
{
    const Search *search = data;
    size_t first = number * SCREEN_TILE,
           count = least_of(SCREEN_TILE, search->queries->count - first);
    Keyed *nearest = no_neighbours(cx, count * search->k);
    float *tile = nearest ? NEW(cx, float, screen_tile_size(search->points->dim)) : NULL;
    if (tile)
        screen_tile(search->queries, search->frame, number, tile);
    bool ok = tile && sift_all(cx, search, tile, first, count, nearest);
    for (size_t j = 0; ok && j < count; j++)
        ok = deliver(cx, search, first + j, nearest + j * search->k);
    mem_free(nearest);
    mem_free(tile);
    return ok;
}

/* The points are met in a fixed shuffle: if they came sorted, each might be the nearest so far. */
static bool raise_screen(Context *cx, Search *search)
{
    Random random = random_stream(0, 0);
    if (!(search->order = NEW(cx, uint32_t, search->points->count)))
        return false;
    for (size_t i = 1; i < search->points->count; i++) {
        size_t other = random_below(&random, i + 1);
        search->order[i] = search->order[other];
        search->order[other] = (uint32_t)i;
    }
    if (!(search->frame = NEW(cx, double, search->points->dim + 1)))
        return false;
    screen_frame(search->points, search->frame);
    search->targets = screen_targets(cx, search->points, search->frame, search->order);
    return search->targets != NULL;
}

bool nearest_neighbours(Context *cx, const Points *points, const double *tree,
                        const Points *queries, size_t k, double *positions, double *distances)
{
    Search search = {points, queries, k, positions, distances, .order = NULL};
    size_t tiles = pieces_of(queries->count, SCREEN_TILE), size = neighbour_tree_size(points);
    double *planted = NULL;
    bool ok;
    if (tree) {
        search.tree = tree_in(tree, points);
        ok = parallel_for(cx, tiles, tree_task, &search);
    } else if (size > 0 && tiles >= 16) {
        ok = (planted = mem_alloc(cx, size, sizeof *planted)) && plant_tree(cx, &search, planted) &&
             parallel_for(cx, tiles, tree_task, &search);
    } else if (queries->count <= FEW_QUERIES) {
        ok = parallel_for(cx, queries->count, scan_task, &search);
    } else {
        ok = raise_screen(cx, &search) && parallel_for(cx, tiles, screen_task, &search);
    }
    mem_free(planted);
    mem_free(search.order);
    mem_free(search.frame);
    mem_free(search.targets);
    return ok;
}
