/* runtime/classic/line.c: thresholds, intervals and stumps, each by a sort and a scan. */
#include <float.h>
#include <math.h>

#include "runtime/array/sort.h"
#include "runtime/base/memory.h"
#include "runtime/base/pool.h"
#include "runtime/classic/classic.h"

/* Numbers in rising order. Gap i lies just below number i, and gap `count` above them all. */
typedef struct {
    const double *xs;
    double *order; /* positions from 1 */
    size_t count;
} Line;

/* The caller frees line->order, after a failure too. */
static bool line_sort(Context *cx, Line *line, const double *xs, size_t count)
{
    *line = (Line){xs, mem_alloc(cx, count, sizeof(double)), count};
    return line->order && sort_positions(cx, &(Tensor){(double *)xs, DOUBLE, VECTOR_OF(count)},
                                         false, line->order);
}

static size_t example_at(const Line *line, size_t i)
{
    return (size_t)((int64_t)line->order[i] - 1);
}

static double number_at(const Line *line, size_t i)
{
    return line->xs[example_at(line, i)];
}

/* No cut parts equal numbers. */
static inline bool gap_is_open(const Line *line, size_t gap)
{
    return gap == 0 || gap == line->count || number_at(line, gap - 1) < number_at(line, gap);
}

/* The middle of a gap, for `x > cut` or else for `x < cut`. Neighbouring doubles have no middle,
 * and there it is the one of them that the strict comparison leaves out. */
static double cut_in(const Line *line, size_t gap, bool keeps_above)
{
    if (gap == 0 || gap == line->count) {
        double last = number_at(line, gap ? gap - 1 : 0), step = fmax(1, fabs(last));
        return gap ? fmin(last + step, DBL_MAX) : fmax(last - step, -DBL_MAX);
    }
    double below = number_at(line, gap - 1), above = number_at(line, gap);
    double middle = below / 2 + above / 2;
    return below < middle && middle < above ? middle : keeps_above ? below : above;
}

bool best_threshold(Context *cx, const double *xs, const double *gains, size_t count, double *cut)
{
    Line line;
    bool ok = line_sort(cx, &line, xs, count);
    double lost = 0, least = 0;
    size_t best = 0;
    for (size_t gap = 1; ok && gap <= count; gap++) {
        lost += gains[example_at(&line, gap - 1)];
        if (lost < least && gap_is_open(&line, gap)) {
            least = lost;
            best = gap;
        }
    }
    if (ok)
        *cut = cut_in(&line, best, true);
    mem_free(line.order);
    return ok;
}

/* A stretch of the line from a gap to the start of the next. Their signs take turns. */
typedef struct {
    double gain;
    size_t start;
} Run;

/* Needs room for count + 2 runs. The first and the last are endless and negative. */
static size_t find_runs(const Line *line, const double *gains, Run *runs)
{
    size_t last = 0;
    double total = -INFINITY;
    runs[0].start = 0;
    for (size_t start = 0, end = 0; start < line->count; start = end) {
        double gain = gains[example_at(line, end++)];
        while (!gap_is_open(line, end))
            gain += gains[example_at(line, end++)];
        size_t turns = (gain > 0) != last % 2;
        runs[last].gain = total;
        runs[last + 1].start = start;
        last += turns;
        total = turns ? gain : total + gain;
    }
    runs[last].gain = total;
    runs[last + 1].start = line->count;
    last += last % 2;
    runs[last].gain = -INFINITY;
    return last + 1;
}

/* One interval fewer costs least by joining the weakest run to both its neighbours, which closes
 * its two gaps. A run that is weaker than both can be joined at any time to the same effect, so one
 * pass with a stack lists all joins, each after those that it rests on. */
static void list_joins(Run *runs, size_t count, double *costs, size_t *gaps)
{
    size_t top = 0;
    for (size_t i = 1; i < count; i++) {
        runs[++top] = runs[i];
        for (; top >= 2 && fabs(runs[top - 1].gain) <= fabs(runs[top].gain); top -= 2) {
            *costs++ = fabs(runs[top - 1].gain);
            *gaps++ = runs[top - 1].start;
            *gaps++ = runs[top].start;
            runs[top - 2].gain += runs[top - 1].gain + runs[top].gain;
        }
    }
}

/* The `most` dearest joins are left undone, and their gaps hold the ends. */
static bool place_ends(Context *cx, const Line *line, const double *costs, const size_t *gaps,
                       size_t joins, size_t most, double *ends)
{
    Line by_cost = {0};
    size_t kept = joins < most ? joins : most;
    double *open = mem_alloc(cx, 2 * kept, sizeof *open);
    bool ok = open && line_sort(cx, &by_cost, costs, joins);
    for (size_t i = 0; ok && i < 2 * kept; i++)
        open[i] = (double)gaps[2 * example_at(&by_cost, joins - 1 - i / 2) + i % 2];
    ok = ok && sort_numbers(cx, &(Tensor){open, DOUBLE, VECTOR_OF(2 * kept)}, false, ends);
    for (size_t i = 0; ok && i < 2 * most; i++)
        ends[i] = i < 2 * kept ? cut_in(line, (size_t)ends[i], i % 2 == 0) : i ? ends[i - 1] : 0;
    mem_free(by_cost.order);
    mem_free(open);
    return ok;
}

bool best_intervals(Context *cx, const double *xs, const double *gains, size_t count, size_t most,
                    double *ends)
{
    Line line;
    Run *runs = line_sort(cx, &line, xs, count) ? mem_alloc(cx, count + 2, sizeof *runs) : NULL;
    size_t run_count = runs ? find_runs(&line, gains, runs) : 0, joins = run_count / 2;
    double *costs = runs ? mem_alloc(cx, joins, sizeof *costs) : NULL;
    size_t *gaps = costs ? mem_alloc(cx, 2 * joins, sizeof *gaps) : NULL;
    if (gaps)
        list_joins(runs, run_count, costs, gaps);
    bool ok = gaps && place_ends(cx, &line, costs, gaps, joins, most, ends);
    mem_free(gaps);
    mem_free(costs);
    mem_free(runs);
    mem_free(line.order);
    return ok;
}

typedef struct {
    Points points;
    const uint32_t *labels;
    size_t label_count;
    const double *weights;
    Stump *stumps; /* the best of each feature */
} StumpSearch;

typedef struct {
    double weight;
    size_t label;
} Leader;

/* The heaviest label, once one more example is counted. */
static Leader count_vote(const StumpSearch *search, size_t example, double *tally, Leader leader)
{
    size_t label = search->labels[example];
    tally[label] += search->weights[example];
    return tally[label] > leader.weight ? (Leader){tally[label], label} : leader;
}

/* `above` has room for a leader at each gap, and `tallies` for two zeroed tallies. */
static Stump scan_stumps(const StumpSearch *search, const Line *line, Leader *above,
                         double *tallies)
{
    Leader below = above[line->count] = (Leader){0};
    for (size_t gap = line->count; gap-- > 0;)
        above[gap] = count_vote(search, example_at(line, gap), tallies, above[gap + 1]);
    Stump best = {.below = above[0].label, .above = above[0].label, .right = above[0].weight};
    size_t best_gap = 0;
    for (size_t gap = 1; gap < line->count; gap++) {
        below = count_vote(search, example_at(line, gap - 1), tallies + search->label_count, below);
        double right = below.weight + above[gap].weight;
        if (right > best.right && gap_is_open(line, gap)) {
            best = (Stump){.below = below.label, .above = above[gap].label, .right = right};
            best_gap = gap;
        }
    }
    best.cut = cut_in(line, best_gap, true);
    return best;
}

static bool search_feature(Context *cx, size_t feature, void *data)
{
    const StumpSearch *search = data;
    Points points = search->points;
    Line line = {0};
    double *xs = mem_alloc(cx, points.count, sizeof *xs);
    Leader *above = xs ? mem_alloc(cx, points.count + 1, sizeof *above) : NULL;
    double *tallies = above ? NEW(cx, double, 2 * search->label_count) : NULL;
    for (size_t i = 0; tallies && i < points.count; i++)
        xs[i] = points.features[i * points.width + feature];
    bool ok = tallies && line_sort(cx, &line, xs, points.count);
    if (ok) {
        search->stumps[feature] = scan_stumps(search, &line, above, tallies);
        search->stumps[feature].feature = feature;
    }
    mem_free(line.order);
    mem_free(tallies);
    mem_free(above);
    mem_free(xs);
    return ok && keep_going(cx);
}

bool best_stump(Context *cx, Points points, const uint32_t *labels, size_t label_count,
                const double *weights, Stump *stump)
{
    StumpSearch search = {points, labels, label_count, weights, NEW(cx, Stump, points.width)};
    bool ok = search.stumps && parallel_for(cx, points.width, search_feature, &search);
    for (size_t i = 0; ok && i < points.width; i++)
        if (i == 0 || search.stumps[i].right > stump->right)
            *stump = search.stumps[i];
    mem_free(search.stumps);
    return ok;
}
