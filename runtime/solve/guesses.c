/* runtime/solve/guesses.c: starts for classes that are not linear, taken from the sample.
 *
 * A bump or a mixture's component that starts far from the data has no gradient. A person would
 * read its centre and width off a picture. This offers each parameter in turn such numbers, and
 * keeps those that lower the objective on a few examples. */
#include <math.h>

#include "runtime/solve/descent.h"

enum { ROWS = 128, SWEEPS = 40, MOST_PARAMETERS = 64, MOST_COLUMNS = 256 };

typedef enum { VALUE, WIDTH, VARIANCE, RATE, NEARBY, GUESS_COUNT } Guess;

static double any_cell(Random *random, const Batch *batch, const Rows *rows, size_t column)
{
    double cells[MOST_COLUMNS];
    rows_read(rows, input_row(batch, rows, random_below(random, batch->count)), cells);
    return cells[column];
}

static double guess(Random *random, const Batch *batch, double now)
{
    const Rows *rows = &batch->inputs[INPUT_X];
    if (batch->inputs[INPUT_Y].data && random_below(random, 3) == 0)
        rows = &batch->inputs[INPUT_Y];
    if (!rows->data || rows->width == 0 || rows->width > MOST_COLUMNS)
        return now;
    size_t column = random_below(random, rows->width);
    double value = any_cell(random, batch, rows, column);
    double width =
        (value - any_cell(random, batch, rows, column)) * pow(10, -random_uniform(random));
    switch ((Guess)random_below(random, GUESS_COUNT)) {
    case VALUE:
        return value;
    case WIDTH:
        return width;
    case VARIANCE:
        return width * width;
    case RATE:
        return 1 / width;
    default:
        return now * exp(random_normal(random) * pow(10, -2 * random_uniform(random)));
    }
}

static bool objective_or_infinity(Context *cx, const Problem *problem, const double *w,
                                  double *value)
{
    bool found = problem_objective(cx, problem, w, value);
    if (!found || !isfinite(*value))
        *value = INFINITY;
    return found || recover(cx);
}

static bool sweep_block(Context *cx, const Problem *few, const Block *block, double *w,
                        double *best)
{
    Range range = block_range(block);
    for (size_t j = block->start; j < block->start + block->count; j++) {
        double kept = w[j], tried = guess(&cx->random, &few->batch, kept), value;
        if (!(tried > range.low && tried < range.high))
            continue;
        w[j] = tried;
        if (!objective_or_infinity(cx, few, w, &value))
            return false;
        if (value < *best || isinf(*best))
            *best = value;
        else
            w[j] = kept;
    }
    return true;
}

bool guess_from_sample(Context *cx, const Problem *problem, double *w)
{
    const Space *space = &problem->space;
    if (space->count > MOST_PARAMETERS)
        return true;
    uint32_t picks[ROWS];
    Problem few = *problem;
    few.batch = batch_spread(&problem->batch, ROWS, picks);
    double best;
    bool ok = objective_or_infinity(cx, &few, w, &best);
    for (int sweep = 0; ok && sweep < SWEEPS; sweep++)
        for (size_t b = 0; ok && b < space->block_count; b++)
            if (space_is_box(&(Space){&space->blocks[b], 1, space->blocks[b].count}))
                ok = sweep_block(cx, &few, &space->blocks[b], w, &best);
    return ok;
}
