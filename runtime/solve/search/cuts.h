/* runtime/solve/search/cuts.h: parameters that are only ever compared with what the example gives.
 *
 * The values that such a parameter is compared with cut its set into cells, and no loss changes
 * while it stays in one. Cells are sets of doubles, so `<` and `<=` cut at neighbouring numbers,
 * and a cell may be a single point. */
#ifndef HYPO_CUTS_H
#define HYPO_CUTS_H

#include "runtime/solve/solver.h"

typedef struct Comparisons {
    bool only_compared; /* every parameter; if not, there is no probe */
    bool *compared; /* or else, where not NULL, which of them are; with none, the rest is empty */
    /* The loss, with two more parameters: the numbers of two entries whose values come from
     * INPUT_EXTRA instead, and so may differ between examples. It rejects no example. */
    Formula *probe;
    /* With w = 0, 1, 2, ...: for each comparison the parameter in it, then each one's other side */
    Formula *sides;
    VECTOR(unsigned char) kinds;
} Comparisons;

const Comparisons *comparisons_of(Context *cx, Formula *loss);

/* Where one example's loss may change: between `cell` and the cell before it. */
typedef struct {
    uint32_t cell, example;
} Cut;

/* One parameter's cells, rising. */
typedef struct {
    size_t cell_count;
    double *values; /* the member that stands for each cell */
    double *penalties;
    bool *thin;     /* the cell is one point of a continuum */
    bool holds_low; /* most of its comparisons are true in the first cell */
    Cut *cuts;      /* rising; an example has at most one at each cell */
    size_t cut_count;
    size_t most_cuts; /* of one example */
} Axis;

/* One axis for each parameter, in `arena`, and then a stand-in with one cell and no cut. An
 * unbounded parameter that is compared with nothing keeps its `w`. */
Axis *axes_find(Context *cx, Arena *arena, const Problem *problem, const Comparisons *comparisons,
                const double *w);

#endif
