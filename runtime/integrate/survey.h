/* runtime/integrate/survey.h: where in a box a tape jumps or bends, found by running it on
 * intervals.
 *
 * A switch is a step that changes its form where some smooth quantity, its gauge, passes a level:
 * a comparison, abs, min, floor, a division. However narrow the region on its other side, the range
 * of the gauge shows it. */
#ifndef HYPO_SURVEY_H
#define HYPO_SURVEY_H

#include "runtime/integrate/ranges.h"
#include "runtime/integrate/tape.h"

/* An axis may be a single point. */
typedef struct {
    Range sides[MOST_AXES];
} Box;

enum { MOST_POINTS = 1 + (1 << MOST_AXES) };

/* What is known of a slot throughout a box. */
typedef struct {
    Range range, slopes[MOST_AXES];
    double at[MOST_POINTS]; /* its values at an inner point, and then at the corners */
    bool flat;              /* it is at[0] almost everywhere, and nothing else above is filled in */
    bool bends, jumps;      /* a switch before it may turn in the box */
    bool curves;            /* it is not linear between switches */
} Bound;

typedef enum {
    BOX_SMOOTH,
    BOX_FLAT,
    BOX_UNCLEAR, /* it must be halved along `axis` */
    BOX_CUT,     /* the gauge of `step` passes `level` once along `axis`, whatever the other is */
    BOX_CROSSED, /* by switches that depend on both axes */
} Verdict;

typedef struct {
    Verdict verdict;
    int axis;
    uint32_t step;
    double level, gaps[2]; /* the gauge less the level, at the two ends of the axis */
    double value;          /* if flat */
    uint64_t sides;        /* a hash of the side that each switch is on */
    /* If crossed: */
    int crossings;
    bool curved, monotone[MOST_AXES]; /* some gauge curves; all that do are monotone */
} Survey;

/* Starts the bounds of the slots that do not move from their loaded values. */
void survey_start(const Tape *tape, const double *slots, Bound *bounds);
Survey survey_box(const Tape *tape, Bound *bounds, const Box *box);

/* The gauge of a switch at the variables that the slots hold. */
double gauge_at(const Tape *tape, double *slots, uint32_t step);

#endif
