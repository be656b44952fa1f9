/* runtime/classic/box.c: the box of greatest gain, by branch and bound.
 *
 * Each side of a box need only stand at a positive example. Its places are numbered from 1 inwards,
 * and an example's depth is the last place that still lets it in. A branch gives every side a span
 * of places; no box in it gains more than the examples that all its boxes hold, plus the positive
 * ones that some do. */
#include <math.h>
#include <string.h>

#include "runtime/array/sort.h"
#include "runtime/base/memory.h"
#include "runtime/classic/classic.h"

#define BUDGET 2e9 /* depths looked at, each in about a nanosecond */

#define LEAST_CLOSED 1e-16

enum { MOST_NESTING = 2000, LARGE_SAMPLE = 50000 };

typedef struct {
    Context *cx;
    size_t count, sides; /* sides 2j and 2j + 1 are the low and the high one of feature j */
    const double *gains;
    uint32_t *depths;        /* by example, then side */
    uint32_t *loose, *tight; /* by side: the span of the branch */
    uint32_t *disputes;      /* by side: how many examples its span leaves open */
    uint32_t *best;          /* by side */
    double best_gain, work;
    double closed; /* the share of all boxes that has been ruled out */
    bool exact;
} Search;

/* `xs` and `order` are room for a number for each example. */
static bool find_depths(Search *search, Points points, size_t feature, double *xs, double *order)
{
    for (size_t i = 0; i < points.count; i++)
        xs[i] = points.features[i * points.width + feature];
    if (!sort_positions(search->cx, &(Tensor){xs, DOUBLE, VECTOR_OF(points.count)}, false, order))
        return false;
    uint32_t places = 0, *depths = search->depths + 2 * feature;
    for (size_t start = 0, end = 0; start < points.count; start = end) {
        bool is_place = false;
        double x = xs[(size_t)order[start] - 1];
        for (; end < points.count && xs[(size_t)order[end] - 1] == x; end++)
            is_place |= search->gains[(size_t)order[end] - 1] > 0;
        for (size_t i = start; i < end; i++) {
            uint32_t *pair = depths + ((size_t)order[i] - 1) * search->sides;
            pair[0] = places + is_place;
            pair[1] = places;
        }
        places += is_place;
    }
    for (size_t i = 0; i < points.count; i++)
        depths[i * search->sides + 1] = places - depths[i * search->sides + 1];
    for (size_t side = 2 * feature; side < 2 * feature + 2; side++) {
        search->loose[side] = 1;
        search->tight[side] = places;
    }
    return keep_going(search->cx);
}

static void offer(Search *search, const uint32_t *places, double gain)
{
    if (gain > search->best_gain) {
        search->best_gain = gain;
        memcpy(search->best, places, search->sides * sizeof *places);
    }
}

static uint32_t sides_against(const Search *search, size_t example, const uint32_t *places)
{
    const uint32_t *depths = search->depths + example * search->sides;
    uint32_t count = 0;
    for (size_t side = 0; side < search->sides; side++)
        count += depths[side] < places[side];
    return count;
}

/* The best place for one side while the others stay; `gain` is then the box's. */
static uint32_t best_place(const Search *search, const uint32_t *places, const uint32_t *against,
                           size_t side, double *by_depth, double *gain)
{
    uint32_t best = places[side];
    memset(by_depth, 0, (search->tight[side] + 1) * sizeof *by_depth);
    for (size_t i = 0; i < search->count; i++) {
        uint32_t depth = search->depths[i * search->sides + side];
        by_depth[depth] += against[i] == (depth < places[side]) ? search->gains[i] : 0;
    }
    double inside = 0;
    for (uint32_t place = search->tight[side]; place >= 1; place--) {
        inside += by_depth[place];
        if (inside > *gain) {
            *gain = inside;
            best = place;
        }
    }
    return best;
}

/* Moves whichever side gains most, until none does. That gives the search a box to beat, and is the
 * answer where the search cannot finish. */
static bool climb(Search *search, uint32_t *places, uint32_t *against, double *by_depth)
{
    double gain = 0;
    memcpy(places, search->loose, search->sides * sizeof *places);
    for (size_t i = 0; i < search->count; i++)
        gain += sides_against(search, i, places) ? 0 : search->gains[i];
    for (size_t moved = 0; moved < search->sides && search->work < BUDGET / 2;) {
        uint32_t target = 0;
        offer(search, places, gain);
        for (size_t i = 0; i < search->count; i++)
            against[i] = sides_against(search, i, places);
        moved = search->sides;
        for (size_t side = 0; side < search->sides; side++) {
            uint32_t place = best_place(search, places, against, side, by_depth, &gain);
            if (place != places[side]) {
                moved = side;
                target = place;
            }
        }
        if (moved < search->sides)
            places[moved] = target;
        search->work += 4 * (double)(search->count * search->sides);
        if (!keep_going(search->cx))
            return false;
    }
    offer(search, places, gain);
    return true;
}

typedef struct {
    double held, open, hope; /* gains: in every box; in some; and the positive part of that */
    size_t count;            /* of the examples that are open */
} Branch;

/* Brings the examples that are still open to the front. */
static Branch settle(Search *search, uint32_t *examples, Branch parent)
{
    Branch branch = {.held = parent.held};
    memset(search->disputes, 0, search->sides * sizeof *search->disputes);
    for (size_t i = 0; i < parent.count; i++) {
        uint32_t example = examples[i], disputed = 0;
        if (sides_against(search, example, search->loose))
            continue;
        for (size_t side = 0; side < search->sides; side++) {
            uint32_t open = search->depths[example * search->sides + side] < search->tight[side];
            search->disputes[side] += open;
            disputed |= open;
        }
        double gain = search->gains[example];
        branch.held += disputed ? 0 : gain;
        branch.open += disputed ? gain : 0;
        branch.hope += disputed && gain > 0 ? gain : 0;
        examples[i] = examples[branch.count];
        examples[branch.count] = example;
        branch.count += disputed;
    }
    search->work += (double)((parent.count + 4) * (search->sides + 8));
    return branch;
}

/* A large sample leaves the budget few branches. */
static bool is_hopeless(const Search *search)
{
    return search->count >= LARGE_SAMPLE && search->work > BUDGET / 8 &&
           search->closed < LEAST_CLOSED;
}

static bool explore(Search *search, uint32_t *examples, Branch parent, int nesting)
{
    Branch branch = settle(search, examples, parent);
    offer(search, search->tight, branch.held);
    offer(search, search->loose, branch.held + branch.open);
    if (branch.held + branch.hope <= search->best_gain) {
        search->closed += ldexp(1, -nesting);
        return true;
    }
    if (search->work > BUDGET || is_hopeless(search) || nesting == MOST_NESTING) {
        search->exact = false;
        return true;
    }
    size_t side = 0;
    for (size_t other = 1; other < search->sides; other++)
        side = search->disputes[other] > search->disputes[side] ? other : side;
    uint32_t loose = search->loose[side], tight = search->tight[side];
    uint32_t middle = loose + (tight - loose) / 2;
    search->tight[side] = middle;
    bool ok = keep_going(search->cx) && explore(search, examples, branch, nesting + 1);
    search->tight[side] = tight;
    search->loose[side] = middle + 1;
    ok = ok && explore(search, examples, branch, nesting + 1);
    search->loose[side] = loose;
    return ok;
}

/* The least box around the positive examples that the best places let in. */
static void enclose(const Search *search, Points points, double *low, double *high)
{
    bool empty = true;
    for (size_t j = 0; j < points.width; j++) {
        low[j] = 1;
        high[j] = 0;
    }
    for (size_t i = 0; search->best_gain > 0 && i < points.count; i++) {
        if (search->gains[i] <= 0 || sides_against(search, i, search->best))
            continue;
        for (size_t j = 0; j < points.width; j++) {
            double x = points.features[i * points.width + j];
            low[j] = empty || x < low[j] ? x : low[j];
            high[j] = empty || x > high[j] ? x : high[j];
        }
        empty = false;
    }
}

bool best_box(Context *cx, Points points, const double *gains, double *low, double *high,
              bool *exact)
{
    Arena arena = {0};
    size_t count = points.count, sides = 2 * points.width;
    Search search = {cx, count, sides, gains, .exact = true};
    search.depths = ARENA_NEW(cx, &arena, uint32_t, count * sides);
    search.loose = ARENA_NEW(cx, &arena, uint32_t, sides);
    search.tight = ARENA_NEW(cx, &arena, uint32_t, sides);
    search.disputes = ARENA_NEW(cx, &arena, uint32_t, sides);
    search.best = ARENA_NEW(cx, &arena, uint32_t, sides);
    uint32_t *places = ARENA_NEW(cx, &arena, uint32_t, sides);
    uint32_t *examples = ARENA_NEW(cx, &arena, uint32_t, count);
    double *room = ARENA_NEW(cx, &arena, double, 2 * count);
    bool ok = !arena.failed;
    for (size_t feature = 0; ok && feature < points.width; feature++)
        ok = find_depths(&search, points, feature, room, room + count);
    ok = ok && climb(&search, places, examples, room);
    for (size_t i = 0; ok && i < count; i++)
        examples[i] = (uint32_t)i;
    ok = ok && explore(&search, examples, (Branch){.count = count}, 0);
    if (ok)
        enclose(&search, points, low, high);
    *exact = search.exact;
    arena_free(&arena);
    return ok;
}
