/* runtime/points/neighbours.c: nearest neighbours, by a k-d tree where there are few coordinates
 * and many points and queries, and otherwise by screening every pair. */
#include "runtime/points/neighbours.h"

#include <math.h>
#include <string.h>

#include "runtime/base/memory.h"
#include "runtime/base/pool.h"
#include "runtime/points/heap.h"
#include "runtime/points/screen.h"

enum { LEAF = 32, SIFTED = 4 * TARGET_GROUP, POLL_TARGETS = 256 * SIFTED };

/* Node n has the children 2 n and 2 n + 1, which share its run of `order` in halves. */
typedef struct {
    size_t axis;
    double low, high; /* the greatest coordinate in the first half, and the least in the second */
} Split;

typedef struct {
    const Points *points, *queries;
    size_t k;
    double *positions, *distances;
    uint32_t *order;
    Split *splits;
    double *leaves; /* the points of each leaf as columns */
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

static bool offer(Keyed *nearest, size_t k, double square, size_t point)
{
    if (!(-square > nearest->key))
        return false;
    heap_replace(nearest, k, (Keyed){-square, point});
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
        double pivot = run[left + (ptrdiff_t)(mix_bits(turn) % (uint64_t)(right - left + 1))].key;
        ptrdiff_t i = left, j = right;
        while (i <= j) {
            while (run[i].key < pivot)
                i++;
            while (run[j].key > pivot)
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
        for (size_t j = 0; j < count; j++)
            for (size_t i = 0; i < points->dim; i++)
                search->leaves[first * points->dim + i * count + j] = point_at(points, run[j])[i];
        return true;
    }
    size_t axis = widest_axis(points, run, count), half = count / 2;
    for (size_t i = 0; i < count; i++)
        room[i] = (Keyed){point_at(points, run[i])[axis], run[i]};
    halve(room, count);
    Split split = {axis, -INFINITY, room[half].key};
    for (size_t i = 0; i < count; i++) {
        run[i] = (uint32_t)room[i].item;
        split.low = i < half && room[i].key > split.low ? room[i].key : split.low;
    }
    search->splits[node] = split;
    return keep_going(cx) && grow(cx, search, room, 2 * node, first, half) &&
           grow(cx, search, room, 2 * node + 1, first + half, count - half);
}

enum { MOST_AXES = 16 };

typedef struct {
    const Search *search;
    const ExactKernels *kernels;
    const double *query;
    Keyed *nearest;
    double gaps[MOST_AXES]; /* along each axis, from the query to the cell that is being searched */
} Walk;

static void walk_leaf(const Walk *walk, size_t first, size_t count)
{
    const Search *search = walk->search;
    size_t dim = search->points->dim;
    double squares[LEAF];
    walk->kernels->squares(squares, 0, walk->query, 1,
                           &(Columns){search->leaves + first * dim, dim, count, count}, false);
    for (size_t j = 0; j < count; j++)
        offer(walk->nearest, search->k, squares[j], search->order[first + j]);
}

static void walk_node(Walk *walk, size_t node, size_t first, size_t count)
{
    if (count <= LEAF) {
        walk_leaf(walk, first, count);
        return;
    }
    const Split *split = &walk->search->splits[node];
    double x = walk->query[split->axis], before = walk->gaps[split->axis], bound = 0;
    size_t near = x - split->low > split->high - x, far = 1 - near;
    size_t starts[] = {first, first + count / 2}, counts[] = {count / 2, count - count / 2};
    walk_node(walk, 2 * node + near, starts[near], counts[near]);
    walk->gaps[split->axis] = near ? x - split->low : split->high - x;
    for (size_t axis = 0; axis < walk->search->points->dim; axis++)
        bound += walk->gaps[axis] * walk->gaps[axis];
    if (-bound > walk->nearest->key)
        walk_node(walk, 2 * node + far, starts[far], counts[far]);
    walk->gaps[split->axis] = before;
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
        size_t query = own ? search->order[first + j] : first + j;
        Walk walk = {search, BUILD_FOR(cx, exact), point_at(search->queries, query),
                     .nearest = nearest + j * search->k};
        walk_node(&walk, 1, 0, search->points->count);
        ok = deliver(cx, search, query, walk.nearest);
    }
    mem_free(nearest);
    return ok && keep_going(cx);
}

static bool plant_tree(Context *cx, Search *search)
{
    size_t count = search->points->count;
    Keyed *room = mem_alloc(cx, count, sizeof *room);
    bool ok = room && (search->splits = NEW(cx, Split, 2 * pieces_of(count, LEAF))) &&
              (search->leaves = mem_alloc(cx, count * search->points->dim, sizeof(double))) &&
              grow(cx, search, room, 1, 0, count);
    mem_free(room);
    return ok;
}

/* The screen. */

/* No target with a higher score can be nearer than the farthest so far. */
static float limit_of(const Search *search, const Keyed *nearest, double length)
{
    double scale = search->frame[search->points->dim], half = -nearest->key * scale * scale / 2;
    if (nearest->key == 0 || isinf(length))
        return nearest->key == 0 ? -INFINITY : INFINITY;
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
            double square =
                exact->square(point_at(points, point), point_at(search->queries, first + j), dim);
            if (offer(nearest + j * search->k, search->k, square, point))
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

bool nearest_neighbours(Context *cx, const Points *points, const Points *queries, size_t k,
                        double *positions, double *distances)
{
    Search search = {points,    queries,   k,
                     positions, distances, .order = NEW(cx, uint32_t, points->count)};
    for (size_t i = 0; search.order && i < points->count; i++)
        search.order[i] = (uint32_t)i;
    bool by_tree = points->dim > 0 && points->dim <= MOST_AXES &&
                   points->count >> points->dim >= 128 && queries->count >= 16 * SCREEN_TILE;
    bool ok = search.order && (by_tree ? plant_tree : raise_screen)(cx, &search) &&
              parallel_for(cx, pieces_of(queries->count, SCREEN_TILE),
                           by_tree ? tree_task : screen_task, &search);
    mem_free(search.order);
    mem_free(search.splits);
    mem_free(search.leaves);
    mem_free(search.frame);
    mem_free(search.targets);
    return ok;
}
