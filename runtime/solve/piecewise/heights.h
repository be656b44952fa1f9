/* runtime/solve/piecewise/heights.h: the part of an interior-point method that each example does
 * alone.
 *
 * A term of the loss (pieces.h) is a height that must stay above its pieces. Each piece has a
 * slack, and a multiplier: its share of the example's mass. Newton's equations for these are solved
 * term by term, which leaves a k x k curvature and a pull on the example's scores. */
#ifndef HYPO_HEIGHTS_H
#define HYPO_HEIGHTS_H

#include "runtime/solve/piecewise/pieces.h"

/* Both are above 0, and their product is driven to 0. */
typedef struct {
    double slack, share;
    double slack_step, share_step;
} Pair;

/* What a direction aims at: each product at `product`, less `foresight` times the product of the
 * steps that the last direction left in the pair. */
typedef struct {
    double product, foresight;
} Aim;

/* Sums over pairs. */
typedef struct {
    double objective, gap;
    double slack_fall, share_fall;   /* the greatest, relative to what there is */
    double by_slack, by_share, both; /* the gap's coefficients in the two step lengths */
} Tally;

typedef struct {
    const Pieces *pieces;
    double emphasis;                /* its products are kept this many times the aim */
    double *masses;                 /* by example */
    Pair *pairs;                    /* by piece */
    double *scores, *moves, *pulls; /* examples x k: where they are, their step, and -gradient */
    double *middles;                /* examples x k x k */
    Tally *tallies;
    bool plain; /* one score, one term and two pieces throughout */
} Heights;

/* The caller then sets masses and scores. */
bool heights_open(Context *cx, Arena *arena, const Pieces *pieces, Heights *heights);
/* How far the terms stand above the mean of their pieces, in all: the scale of the problem. */
double heights_spread(const Heights *heights);
/* Sets the pairs, with products near `product`. */
void heights_start(Heights *heights, double product);

/* These add to `tally`. The first takes steps of the given lengths, and sets the curvatures. */
bool heights_advance(Context *cx, Heights *heights, double primal, double dual, Tally *tally);
bool heights_pull(Context *cx, Heights *heights, Aim aim);
/* Sets the pairs' steps from `moves`. */
bool heights_follow(Context *cx, Heights *heights, Aim aim, Tally *tally);

/* Sets the pulls to those of the multipliers alone. */
void heights_slopes(Heights *heights);
/* Sets the pulls that would make the tight pieces of each term equal at `scores`. */
void heights_pull_level(Heights *heights);

/* After a direction that aims at 0: whether the slack is what vanishes (Tapia's indicator). */
static inline bool pair_is_tight(const Pair *pair)
{
    return pair->slack_step * pair->share < pair->share_step * pair->slack;
}

/* The change in its product that the aim asks of a pair. */
static inline double pair_wish(const Pair *pair, Aim aim)
{
    return aim.product - pair->slack * pair->share -
           aim.foresight * pair->slack_step * pair->share_step;
}

static inline void pair_advance(Pair *pair, double primal, double dual, Tally *tally)
{
    pair->slack += primal * pair->slack_step;
    pair->share += dual * pair->share_step;
    tally->gap += pair->slack * pair->share;
}

static inline void pair_tally(const Pair *pair, Tally *tally)
{
    if (-pair->slack_step > tally->slack_fall * pair->slack)
        tally->slack_fall = -pair->slack_step / pair->slack;
    if (-pair->share_step > tally->share_fall * pair->share)
        tally->share_fall = -pair->share_step / pair->share;
    tally->by_slack += pair->share * pair->slack_step;
    tally->by_share += pair->slack * pair->share_step;
    tally->both += pair->slack_step * pair->share_step;
}

#endif
