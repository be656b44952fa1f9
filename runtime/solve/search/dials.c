/* runtime/solve/search/dials.c: counting and visiting the settings of finite parameters. */
#include "runtime/solve/search/dials.h"

#include <math.h>

static size_t dials_in(const Block *block)
{
    return block_is_finite(block) && block->count ? block->count / block_run(block) : 0;
}

double space_settings(const Space *space)
{
    double settings = 1;
    for (size_t b = 0; b < space->block_count; b++)
        settings *= pow((double)space->blocks[b].choices, (double)dials_in(&space->blocks[b]));
    return settings;
}

bool dials_find(Context *cx, Arena *arena, const Space *space, Dials *dials)
{
    *dials = (Dials){ARENA_NEW(cx, arena, Dial, space->count), 0};
    for (size_t b = 0; dials->items && b < space->block_count; b++) {
        const Block *block = &space->blocks[b];
        for (size_t d = 0; d < dials_in(block); d++)
            dials->items[dials->count++] = (Dial){block, block->start + d * block_run(block)};
    }
    return dials->items != NULL;
}

void dial_turn(const Dial *dial, size_t choice, double *w)
{
    const Block *block = dial->block;
    if (block->kind == BLOCK_GRID)
        w[dial->start] = grid_point(block->low, block->high, block->choices, choice);
    else
        for (size_t i = 0; i < block->width; i++)
            w[dial->start + i] = block->values[choice * block->width + i];
}

void dials_set(const Dials *dials, uint64_t number, size_t *choices, double *w)
{
    for (size_t d = dials->count; d-- > 0; number /= dials->items[d].block->choices) {
        size_t choice = number % dials->items[d].block->choices;
        dial_turn(&dials->items[d], choice, w);
        if (choices)
            choices[d] = choice;
    }
}

void dials_advance(const Dials *dials, size_t *choices, double *w)
{
    for (size_t d = dials->count; d-- > 0;) {
        if (++choices[d] == dials->items[d].block->choices)
            choices[d] = 0;
        dial_turn(&dials->items[d], choices[d], w);
        if (choices[d] > 0)
            return;
    }
}
