/* runtime/capacity/members.c: see members.h. */
#include "runtime/capacity/members.h"

#include <float.h>
#include <string.h>

Extent block_extent(const Block *block)
{
    switch (block->kind) {
    case BLOCK_POSITIVE:
        return (Extent){DBL_TRUE_MIN, INFINITY, true};
    case BLOCK_BALL:
        return (Extent){-block->high, block->high, true};
    case BLOCK_SIMPLEX:
        return (Extent){0, 1, true};
    case BLOCK_DEFINITE:
        return (Extent){-INFINITY, INFINITY, true};
    case BLOCK_LISTED: {
        Extent all = extent_of(block->values[0]);
        for (size_t i = 1; i < block->choices * block->width; i++)
            all = extent_hull(all, extent_of(block->values[i]));
        return all;
    }
    default:
        return (Extent){block->low, block->high, true};
    }
}

double space_log_cases(const Space *space)
{
    double total = 0;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        if (block_is_finite(block))
            total += (double)block->count / (double)block->width * log((double)block->choices);
    return total;
}

bool space_is_finite(const Space *space)
{
    for (size_t i = 0; i < space->block_count; i++)
        if (!block_is_finite(&space->blocks[i]))
            return false;
    return true;
}

static void choose(const Block *block, size_t choice, double *run)
{
    if (block->kind == BLOCK_GRID)
        *run = grid_point(block->low, block->high, block->choices, choice);
    else
        memcpy(run, block->values + choice * block->width, block->width * sizeof *run);
}

void space_case(const Space *space, size_t number, double *w)
{
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        for (size_t at = 0; block_is_finite(block) && at < block->count; at += block->width) {
            choose(block, number % block->choices, w + block->start + at);
            number /= block->choices;
        }
}

double block_across(const Block *block, double place, double scale)
{
    Extent set = block_extent(block);
    double inside = block_is_finite(block) ? place : 0.875 * place;
    if (isfinite(set.low) && isfinite(set.high))
        return set.low / 2 * (1 - inside) + set.high / 2 * (1 + inside);
    return isfinite(set.low)    ? set.low + scale * (1 + inside)
           : isfinite(set.high) ? set.high - scale * (1 - inside)
                                : scale * place;
}

void space_redraw(const Space *space, Random *random, double scale, size_t entry, double *w)
{
    const Block *block = space_block(space, entry);
    if (block_is_finite(block))
        choose(block, random_below(random, block->choices),
               w + entry - (entry - block->start) % block->width);
    else
        w[entry] = block_across(block, (2 * random_uniform(random) - 1) / 0.875, scale);
}

bool space_settle(Context *cx, const Space *space, double *w)
{
    return space_project(cx, space, &(Tensor){w, DOUBLE, VECTOR_OF(space->count)});
}

bool space_draw(Context *cx, const Space *space, Random *random, double scale, double *w)
{
    for (size_t i = 0; i < space->count; i++)
        space_redraw(space, random, scale, i, w);
    return space_settle(cx, space, w);
}
