/* runtime/solve/search/dials.h: the finite part of a parameter space, as the dials of an odometer.
 *
 * A dial is one entry of a grid, or one run of a list. The last dial turns fastest, which numbers
 * the members of a finite class from 0. */
#ifndef HYPO_DIALS_H
#define HYPO_DIALS_H

#include "runtime/solve/solver.h"

typedef struct {
    const Block *block;
    size_t start; /* in the flat parameters */
} Dial;

typedef struct {
    Dial *items;
    size_t count;
} Dials;

static inline bool block_is_finite(const Block *block)
{
    return block->kind == BLOCK_GRID || block->kind == BLOCK_LISTED;
}

/* How many settings the dials have together; 1 if there are none. It may overflow to infinity. */
double space_settings(const Space *space);

bool dials_find(Context *cx, Arena *arena, const Space *space, Dials *dials);
void dial_turn(const Dial *dial, size_t choice, double *w);

/* Writes setting `number` into w and, unless NULL, each dial's choice into `choices`. */
void dials_set(const Dials *dials, uint64_t number, size_t *choices, double *w);
/* Moves both on to the next setting. */
void dials_advance(const Dials *dials, size_t *choices, double *w);

#endif
