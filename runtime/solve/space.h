/* runtime/solve/space.h: questions about the parameter sets of problem.h. */
#ifndef HYPO_SPACE_H
#define HYPO_SPACE_H

#include "runtime/solve/problem.h"

bool space_is_free(const Space *space);       /* all of R^p */
bool space_is_continuous(const Space *space); /* no block is a grid or a list */
bool space_is_box(const Space *space);        /* every block is an interval, or positive */
bool space_has(const Space *space, BlockKind kind);

/* The bounds that a continuous block puts on each entry by itself. */
typedef struct {
    double low, high;
} Range;
Range block_range(const Block *block);

static inline bool block_is_free(const Block *block)
{
    return space_is_free(&(Space){block, 1, block->count});
}

/* The block that holds a parameter. */
const Block *space_block(const Space *space, size_t place);

/* How many entries of the block make one member of its set. */
static inline size_t block_run(const Block *block)
{
    if (block->kind == BLOCK_DEFINITE)
        return block->width * block->width;
    return block->kind < BLOCK_LISTED ? 1 : block->width;
}

/* Which choice of a grid or a list is nearest to one run of entries; the first among equals. */
size_t block_nearest(const Block *block, const double *run);

#endif
