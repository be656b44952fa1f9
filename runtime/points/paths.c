/* runtime/points/paths.c: all shortest paths in a graph of neighbours, by Dijkstra's method. */
#include <math.h>

#include "runtime/array/kernels.h"
#include "runtime/base/memory.h"
#include "runtime/base/pool.h"
#include "runtime/points/heap.h"
#include "runtime/points/neighbours.h"

enum { SOURCES_PER_TASK = 16 };

/* The edges from vertex v are edges[starts[v]] up to edges[starts[v + 1]], keyed by length. */
typedef struct {
    size_t count, *starts;
    Keyed *edges;
    double *paths;
} Network;

/* Both ends may list an edge, and then that of the lower number stands for both. */
static bool is_edge(const Points *positions, const double *lengths, size_t from, size_t column)
{
    size_t k = positions->dim, to = (size_t)point_at(positions, from)[column] - 1;
    for (size_t j = 0; to < from && j < k; j++)
        if (point_at(positions, to)[j] == (double)from + 1 && lengths[to * k + j] < INFINITY)
            return false;
    return to != from && lengths[from * k + column] < INFINITY;
}

/* Without `edges` it only counts them. With them it moves each start back from its end. */
static void lay_edges(const Network *network, const Points *positions, const double *lengths)
{
    for (size_t from = 0; from < network->count; from++)
        for (size_t j = 0; j < positions->dim; j++) {
            if (!is_edge(positions, lengths, from, j))
                continue;
            size_t ends[] = {from, (size_t)point_at(positions, from)[j] - 1};
            for (size_t end = 0; end < 2; end++)
                if (network->edges)
                    network->edges[--network->starts[ends[end]]] =
                        (Keyed){lengths[from * positions->dim + j], ends[1 - end]};
                else
                    network->starts[ends[end]]++;
        }
}

static void spread_from(const Network *network, size_t source, Keyed *heap)
{
    double *reached = network->paths + source * network->count;
    for (size_t v = 0; v < network->count; v++)
        reached[v] = INFINITY;
    reached[source] = 0;
    heap[0] = (Keyed){0, source};
    for (size_t waiting = 1; waiting > 0;) {
        Keyed next = heap_pop(heap, waiting--);
        if (next.key > reached[next.item])
            continue;
        const Keyed *end = network->edges + network->starts[next.item + 1];
        for (const Keyed *edge = network->edges + network->starts[next.item]; edge < end; edge++) {
            double length = next.key + edge->key;
            if (length < reached[edge->item]) {
                reached[edge->item] = length;
                heap_push(heap, waiting++, (Keyed){length, edge->item});
            }
        }
    }
}

static bool paths_task(Context *cx, size_t number, void *data)
{
    const Network *network = data;
    Keyed *heap = mem_alloc(cx, network->starts[network->count] + 1, sizeof *heap);
    size_t first = number * SOURCES_PER_TASK;
    bool ok = heap != NULL;
    for (size_t v = first; ok && v < least_of(first + SOURCES_PER_TASK, network->count); v++) {
        spread_from(network, v, heap);
        ok = keep_going(cx);
    }
    mem_free(heap);
    return ok;
}

bool shortest_paths(Context *cx, const Points *positions, const double *lengths, double *paths)
{
    size_t count = positions->count;
    Network network = {count, NEW(cx, size_t, count + 1), NULL, paths};
    if (!network.starts)
        return false;
    lay_edges(&network, positions, lengths);
    for (size_t v = 0; v < count; v++)
        network.starts[v + 1] += network.starts[v];
    network.edges = NEW(cx, Keyed, network.starts[count] + 1);
    if (network.edges)
        lay_edges(&network, positions, lengths);
    bool ok =
        network.edges && parallel_for(cx, pieces_of(count, SOURCES_PER_TASK), paths_task, &network);
    mem_free(network.starts);
    mem_free(network.edges);
    return ok;
}
