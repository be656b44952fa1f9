/* runtime/solve/smooth/guesses.c: starts for classes that are not linear, taken from the sample.
 *
 * A bump or a mixture's component that starts far from the data has no gradient. A person would
 * read its centre and width off a picture. This offers each parameter in turn such numbers, and
 * keeps those that lower the objective on a few examples. */
#include <math.h>

#include "runtime/solve/smooth/descent.h"

enum { ROWS = 128, SWEEPS = 40, MOST_COLUMNS = 256, STEPS_PER_CYCLE = 3, MOST_CYCLES = 300 };

typedef enum { VALUE, WIDTH, VARIANCE, RATE, NEARBY, GUESS_COUNT } Guess;

static bool is_readable(const Rows *rows)
{
    return rows->data && rows->width > 0 && rows->width <= MOST_COLUMNS;
}

static double cell_at(const Batch *batch, const Rows *rows, size_t position, size_t column)
{
    double cells[MOST_COLUMNS];
    rows_read(rows, input_row(batch, rows, position), cells);
    return cells[column];
}

static double any_cell(Random *random, const Batch *batch, const Rows *rows, size_t column)
{
    return cell_at(batch, rows, random_below(random, batch->count), column);
}

static double guess(Random *random, const Batch *batch, double now)
{
    const Rows *rows = &batch->inputs[INPUT_X];
    if (batch->inputs[INPUT_Y].data && random_below(random, 3) == 0)
        rows = &batch->inputs[INPUT_Y];
    if (!is_readable(rows))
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

static bool try_value(Context *cx, const Problem *few, size_t place, double tried, double *w,
                      double *best)
{
    Range range = block_range(space_block(&few->space, place));
    double kept = w[place], value;
    if (!(tried > range.low && tried < range.high))
        return true;
    w[place] = tried;
    if (!objective_or_infinity(cx, few, w, &value))
        return false;
    if (value < *best || isinf(*best))
        *best = value;
    else
        w[place] = kept;
    return true;
}

static bool moves_alone(const Space *space, size_t place)
{
    const Block *block = space_block(space, place);
    return space_is_box(&(Space){block, 1, block->count});
}

bool guess_from_sample(Context *cx, const Problem *problem, size_t first, size_t count, double *w)
{
    uint32_t picks[ROWS];
    Problem few = *problem;
    few.batch = batch_spread(&problem->batch, ROWS, picks);
    double best;
    bool ok = objective_or_infinity(cx, &few, w, &best);
    for (int sweep = 0; ok && sweep < SWEEPS; sweep++)
        for (size_t j = first; ok && j < first + count; j++)
            if (moves_alone(&problem->space, j))
                ok = try_value(cx, &few, j, guess(&cx->random, &few.batch, w[j]), w, &best);
    return ok;
}

/* From the least to the greatest value of one of the columns. */
static double any_extent(Random *random, const Batch *batch)
{
    const Rows *rows = &batch->inputs[INPUT_X];
    if (!is_readable(rows))
        return 0;
    size_t column = random_below(random, rows->width);
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < batch->count; i++) {
        double cell = cell_at(batch, rows, i, column);
        low = fmin(low, cell), high = fmax(high, cell);
    }
    return high - low;
}

/* A frequency has a minimum of its own for each number of cycles over the sample, so all are tried
 * that so many examples can show. This is a periodogram with the other parameters held. */
bool guess_frequency(Context *cx, const Problem *problem, size_t place, Wave wave, double *w)
{
    uint32_t picks[ROWS];
    Problem few = *problem;
    few.batch = batch_spread(&problem->batch, ROWS, picks);
    double extent = any_extent(&cx->random, &few.batch), best = INFINITY;
    size_t steps = STEPS_PER_CYCLE * (size_t)fmin((double)problem->batch.count / 2, MOST_CYCLES);
    bool ok = true;
    for (size_t step = 1; ok && step <= steps && moves_alone(&problem->space, place); step++) {
        double cycles = (double)step / STEPS_PER_CYCLE / extent;
        double tried = wave == WAVE_PERIOD    ? 1 / cycles
                       : wave == WAVE_RADIANS ? 2 * M_PI * cycles
                                              : cycles;
        ok = try_value(cx, &few, place, tried, w, &best);
    }
    return ok;
}
