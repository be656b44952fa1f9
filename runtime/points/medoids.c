/* runtime/points/medoids.c: eager swaps of medoids (Schubert and Rousseeuw 2021, "FasterPAM").
 *
 * One pass over a candidate's dissimilarities prices its swap with every medoid at once. */
#include <math.h>
#include <string.h>

#include "runtime/base/memory.h"
#include "runtime/points/clusters.h"
#include "runtime/points/kernels.h"

enum { CANDIDATES = 32 }; /* whose distances are computed together */

typedef struct {
    double least, second; /* dissimilarities to medoids */
    size_t medoid;
} Nearest;

typedef struct {
    size_t count, k;
    const double *weights;
    double *rows; /* the dissimilarities of each medoid */
    Nearest *nearest;
    double *prices;
    double total;
} Medoids;

/* The dissimilarities of `count` items from `first`, in `room` if they have to be computed. */
static const double *rows_of(Context *cx, const Items *items, size_t first, size_t count,
                             double *room)
{
    Points some = {point_at(&items->rows, first), count, items->rows.dim};
    if (items->square)
        return keep_going(cx) ? some.data : NULL;
    return points_distances(cx, &some, &items->rows, false, room) ? room : NULL;
}

static Nearest nearest_of(const Medoids *medoids, size_t item)
{
    Nearest nearest = {INFINITY, INFINITY, 0};
    for (size_t c = 0; c < medoids->k; c++) {
        double gap = medoids->rows[c * medoids->count + item];
        if (gap < nearest.least)
            nearest = (Nearest){gap, nearest.least, c};
        else if (gap < nearest.second)
            nearest.second = gap;
    }
    return nearest;
}

static void replace_medoid(Medoids *medoids, size_t c, const double *row)
{
    double *own = medoids->rows + c * medoids->count;
    medoids->total = 0;
    for (size_t i = 0; i < medoids->count; i++) {
        bool matters = fmin(own[i], row[i]) <= medoids->nearest[i].second;
        own[i] = row[i];
        if (matters)
            medoids->nearest[i] = nearest_of(medoids, i);
        medoids->total += medoids->weights[i] * medoids->nearest[i].least;
    }
}

/* The medoid that is best given up for the item with this row, or k if no swap gains. */
static size_t best_swap(const Medoids *medoids, const double *row)
{
    double gain = 0, *prices = medoids->prices;
    memset(prices, 0, medoids->k * sizeof *prices);
    for (size_t i = 0; i < medoids->count; i++) {
        Nearest nearest = medoids->nearest[i];
        double with = row[i] < nearest.least ? row[i] : nearest.least;
        double instead = row[i] < nearest.second ? row[i] : nearest.second;
        gain += medoids->weights[i] * (nearest.least - with);
        prices[nearest.medoid] += medoids->weights[i] * (instead - with);
    }
    size_t cheapest = 0;
    for (size_t c = 1; c < medoids->k; c++)
        cheapest = prices[c] < prices[cheapest] ? c : cheapest;
    return gain - prices[cheapest] > 1e-12 * medoids->total ? cheapest : medoids->k;
}

static bool swap_all(Context *cx, const Items *items, Medoids *medoids, double *positions,
                     double *room)
{
    size_t count = medoids->count;
    for (size_t first = 0, idle = 0; idle < count;) {
        size_t some = least_of(CANDIDATES, count - first);
        const double *rows = rows_of(cx, items, first, some, room);
        if (!rows)
            return false;
        for (size_t i = 0; i < some; i++, idle++) {
            size_t c = best_swap(medoids, rows + i * count);
            if (c < medoids->k) {
                replace_medoid(medoids, c, rows + i * count);
                positions[c] = (double)(first + i + 1);
                idle = 0;
            }
        }
        first = (first + some) % count;
    }
    return true;
}

bool improve_medoids(Context *cx, const Items *items, const double *weights, size_t k,
                     double *medoids)
{
    Arena arena = {0};
    size_t count = items->rows.count;
    Medoids state = {count, k, weights, .rows = ARENA_NEW(cx, &arena, double, k *count)};
    state.nearest = ARENA_NEW(cx, &arena, Nearest, count);
    state.prices = ARENA_NEW(cx, &arena, double, k);
    double *room = ARENA_NEW(cx, &arena, double, CANDIDATES *count);
    bool ok = !arena.failed;
    for (size_t c = 0; ok && c < k; c++) {
        const double *row = rows_of(cx, items, (size_t)medoids[c] - 1, 1, room);
        ok = row != NULL;
        if (ok)
            memcpy(state.rows + c * count, row, count * sizeof *row);
    }
    for (size_t i = 0; ok && i < count; i++) {
        state.nearest[i] = nearest_of(&state, i);
        state.total += weights[i] * state.nearest[i].least;
    }
    ok = ok && swap_all(cx, items, &state, medoids, room);
    arena_free(&arena);
    return ok;
}
