/* runtime/capacity/members.h: the members of a Space, which here holds parameters or points. */
#ifndef HYPO_MEMBERS_H
#define HYPO_MEMBERS_H

#include "runtime/capacity/extent.h"
#include "runtime/solve/space.h"

static inline bool block_is_finite(const Block *block)
{
    return block->kind == BLOCK_GRID || block->kind == BLOCK_LISTED;
}

Extent block_extent(const Block *block);

/* The logarithm of the number of ways to fill the finite blocks, and whether there are no others.
 */
double space_log_cases(const Space *space);
bool space_is_finite(const Space *space);
/* Fills the finite blocks in way `number`, counting from 0, and leaves the others. */
void space_case(const Space *space, size_t number, double *w);

/* The entry at `place`, from -1 to 1, across the block's set or else at `scale` times the place. */
double block_across(const Block *block, double place, double scale);
/* Draws anew the run that holds `entry`. The result may need space_settle(). */
void space_redraw(const Space *space, Random *random, double scale, size_t entry, double *w);
bool space_draw(Context *cx, const Space *space, Random *random, double scale, double *w);
/* Moves `w` to the nearest member. */
bool space_settle(Context *cx, const Space *space, double *w);

#endif
