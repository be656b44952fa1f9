/* runtime/classic/classic.h: the least weight of mistakes in the textbook's classes.
 *
 * An example's gain is what labelling it 1 saves: its weight, negated if its label is 0. There is
 * at least one example, and every number is finite. */
#ifndef HYPO_CLASSIC_H
#define HYPO_CLASSIC_H

#include "runtime/base/context.h"

/* The union of at most `most` open intervals with the greatest gain, as 2 * `most` rising ends.
 * The intervals that are not needed are empty. It takes the time of a sort. */
bool best_intervals(Context *cx, const double *xs, const double *gains, size_t count, size_t most,
                    double *ends);

typedef struct {
    const double *features; /* a row of `width` for each example */
    size_t count, width;
} Points;

typedef struct {
    size_t feature;
    double cut;
    size_t below, above; /* the labels up to the cut, and past it */
    double right;        /* the weight of the examples that it gets right */
} Stump;

/* `labels` are from 0 to label_count - 1. The first of equally good features wins. */
bool best_stump(Context *cx, Points points, const uint32_t *labels, size_t label_count,
                const double *weights, Stump *stump);

/* The cut above which the gain is greatest. */
bool best_threshold(Context *cx, const double *xs, const double *gains, size_t count, double *cut);

/* The closed box with the greatest gain; an empty one has low above high. The problem is NP-hard,
 * so the search has a budget, and `exact` says whether it finished. */
bool best_box(Context *cx, Points points, const double *gains, double *low, double *high,
              bool *exact);

#endif
