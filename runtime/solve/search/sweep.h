/* runtime/solve/search/sweep.h: the best cells (cuts.h) of two parameters while the rest stay put.
 *
 * Each example's loss is tabulated over its own few cuts; the first parameter then moves through
 * its cells, while a tree of prefix sums over the second's gives the best of those: O(m log m). */
#ifndef HYPO_SWEEP_H
#define HYPO_SWEEP_H

#include "runtime/solve/search/cuts.h"

#define MOST_TABLE 5e7 /* losses that a sweep of two parameters may tabulate */

typedef struct {
    double sum, least; /* of a stretch of differences, and of its prefixes */
} Span;

/* One thread's work space. */
typedef struct {
    const Problem *problem;
    const Comparisons *comparisons;
    const Axis *axes;
    double weight;
    size_t *cells;        /* the current one of each parameter */
    double *parameters;   /* for the probe */
    double *given;        /* likewise: two values for each example */
    double *table;        /* by passed cuts of the first axis, of the second, then example */
    uint32_t *entered[2]; /* by passed cuts, then example: the cell where that stretch begins */
    uint32_t *passed;
    Span *tree;
    size_t leaves;
    double slack;
} Sweep;

const Axis *sweep_stand_in(const Sweep *sweep);

double sweep_table_size(const Sweep *sweep, const Axis *a, const Axis *b);

double sweep_cost(const Sweep *sweep, const Axis *a, const Axis *b);

bool sweep_open(Context *cx, Arena *arena, Sweep *sweep);

/* Moves a and b to their first best cells, and gives the objective times the sample's weight. */
bool sweep_pair(Context *cx, Sweep *sweep, const Axis *a, const Axis *b, double *total);

/* Moves a parameter off a value of the sample, if a gap is as good. */
bool sweep_prefer_gap(Context *cx, Sweep *sweep, const Axis *axis);

#endif
