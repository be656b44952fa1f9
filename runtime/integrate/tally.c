/* runtime/integrate/tally.c: see tally.h. */
#include "runtime/integrate/tally.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

static bool start(Context *cx, Tally *tally, const Tensor *rows, size_t width)
{
    if (!(tally->means = NEW(cx, double, 3 * width)))
        return false;
    tally->width = width;
    tally->sums = tally->means + width;
    tally->squares = tally->sums + width;
    for (size_t j = 0; j < width; j++)
        tally->means[j] = isfinite(tensor_get(rows, j)) ? tensor_get(rows, j) : 0;
    return true;
}

bool tally_add(Context *cx, Tally *tally, const Tensor *rows)
{
    size_t count = rows->shape.dims[0], width = shape_count(&rows->shape) / count;
    if (!tally->means && !start(cx, tally, rows, width))
        return false;
    if (width != tally->width)
        return fail(cx, "the values differ in shape, so they have no mean");
    if (!RESERVE(cx, &tally->gaps, tally->count + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        double largest = 0;
        for (size_t j = 0; j < width; j++) {
            double gap = tensor_get(rows, i * width + j) - tally->means[j];
            tally->sums[j] += gap;
            tally->squares[j] += gap * gap;
            largest = fabs(gap) > largest ? fabs(gap) : largest;
        }
        tally->gaps.items[tally->count++] = largest;
    }
    return true;
}

/* Where P(gap > t) falls as t^-a, going STEP times as far down the ranking divides the gap by
 * STEP^(1/a), and there is a variance only for a > 2. A rare event makes one such drop, not two. */
static bool has_heavy_tail(const Tally *tally)
{
    enum { TOP = 32, STEP = 8, RANKED = TOP * STEP * STEP };
    double ranked[RANKED], drop = 0.9 * sqrt(STEP);
    if (tally->count < (size_t)STEP * RANKED)
        return false;
    gsl_sort_largest(ranked, RANKED, tally->gaps.items, 1, tally->count);
    double high = ranked[TOP - 1], middle = ranked[TOP * STEP - 1], low = ranked[RANKED - 1];
    return high > drop * middle && middle > drop * low && low > 0;
}

bool tally_finish(Tally *tally, double *error)
{
    double count = (double)tally->count;
    *error = 0;
    for (size_t j = 0; j < tally->width; j++) {
        double shift = tally->sums[j] / count;
        double variance = tally->squares[j] / count - shift * shift;
        tally->means[j] += shift;
        /* Terms that all agree do not show that no rarer one differs. */
        *error = fmax(*error, variance > 0 ? 3 * sqrt(variance / (count - 1))
                                           : 6 * fmax(1, fabs(tally->means[j])) / count);
    }
    return !has_heavy_tail(tally);
}

void tally_free(Tally *tally)
{
    mem_free(tally->means);
    mem_free(tally->gaps.items);
}
