/* runtime/capacity/search.h: what a class does on given points, and which points it shatters.
 *
 * A labelling counts only once the class's own formula has given it, or exact arithmetic has proved
 * that it would. Budgets count steps, roughly nanoseconds, so no result depends on the clock. */
#ifndef HYPO_SEARCH_H
#define HYPO_SEARCH_H

#include "runtime/capacity/ceiling.h"
#include "runtime/capacity/labellings.h"

typedef struct {
    Context *cx;
    const Subject *subject;
    const Ceiling *ceiling;
    Unrolled unrolled;
    double effort; /* multiplies each budget */
    double price;  /* of labelling one point */
    double spent, reported;
    Random random;
    Arena arena;
    double *w; /* room for a member */

    /* affine.c. These need a usable unrolled formula. */
    bool cuts, halfspace; /* see affine_find() */
    VECTOR(Wire) tests;   /* the comparisons of affine functions */
    bool negated;         /* a halfspace says yes where its test fails */
    double room;          /* every vector this short is a member */
    Extent *parameters, *values;
    double *adjoints;
} Search;

/* Close it after a failure too. */
bool search_open(Search *search, Context *cx, const Subject *subject, const Ceiling *ceiling,
                 double effort);
void search_close(Search *search);

/* The value of `spent` at which a task that may take `steps` is to stop. */
static inline double search_limit(const Search *search, double steps)
{
    return search->spent + search->effort * steps;
}

double search_price(const Search *search, size_t points);
/* Counts steps, and now and then reports progress. False after an interrupt. */
bool search_spend(Search *search, double steps);
/* points_label() for the member in `w`, paid for. */
bool search_label(Search *search, Points *points, bool *accepted);
/* Adds what the member in `w` says, unless the formula rejects it. */
bool search_try(Search *search, Points *points, Labellings *found);
/* Makes small changes to the members in `found`, until it has `goal` labellings. */
bool search_wander(Search *search, Points *points, Labellings *found, double goal, double limit);

/* Makes the member in `w` that should give the labelling `bits`. */
typedef void Realize(Search *search, void *data, const uint64_t *bits);
/* Whether the formula agrees on every labelling of a few points, or on a sample of those of many.
 */
bool search_confirm(Search *search, Points *points, Realize *realize, void *data, bool *confirmed);

/* affine.c. Sets `cuts` if the continuous parameters are each only compared with features, and
 * `halfspace` if the output is one affine comparison and the parameters may move around 0. */
bool affine_find(Search *search);
/* The left side of a test minus the right is row . w + row[count], at the finite parameters of `w`.
 * False unless all are finite. */
bool affine_row(Search *search, Wire test, const double *point, double *row);

typedef struct {
    double least, most; /* labellings */
    bool all, not_all;  /* proved */
} Growth;

/* linear.c, for halfspaces. Each leaves its flag false where it cannot tell. */
bool linear_shatters(Search *search, Points *points, Growth *growth);
bool linear_in_general_position(Search *search, const Points *points, bool *general);
/* Fills up to `count` points, and lowers that to the number that it shatters. */
bool linear_witness(Search *search, Points *points);
/* Scales the member in `w` down into its sets. */
void linear_shrink(const Search *search);
/* programs.c. Sets `missed` if no member gives the points `bits`, or else their opposite. */
bool linear_misses(Search *search, Points *points, const uint64_t *bits, bool *missed);
/* With `missed`, it stops at the first labelling that no member gives. */
bool linear_labellings(Search *search, Points *points, Labellings *found, bool *missed,
                       bool *complete);

/* growth.c. Lists every labelling, if there is a way to within the budget. */
bool search_list(Search *search, Points *points, Labellings *found, double most, bool *complete);

typedef enum { ASK_COUNT, ASK_WHETHER_ALL, ASK_LIST } Ask;

/* lifted.c. Tightens `growth`, if it can rule out labellings that are not among those found. */
bool lifted_rule_out(Search *search, Points *points, const Labellings *found, Growth *growth);

/* With ASK_LIST, `found` has `least` labellings. */
bool search_growth(Search *search, Points *points, Ask ask, Labellings *found, Growth *growth);

/* switches.c. Keeps those of the points that one member can be made to label freely, by changing
 * one parameter for each; perhaps none. */
bool switches_keep(Search *search, Points *points, double limit);

/* witness.c. The largest shattered set that it finds, up to `goal` points; the caller frees it,
 * after a failure too. `upper` may fall below the ceiling's bound, where the search was exhaustive.
 */
bool search_witness(Search *search, double goal, Points *witness, double *upper);

#endif
