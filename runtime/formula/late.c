/* runtime/formula/late.c: large totals of a small batch, put off until all its tiles are done.
 *
 * Adding up a large matrix for each tile would cost more than computing it. So the tiles leave
 * their operands in a stash, and each total is one product over the whole batch, shared among the
 * cores by blocks of its result. In the stash a total's first operand lies as in one wide tile, and
 * its second in rows, which is how the product reads them fastest. */
#include <string.h>

#include "runtime/base/pool.h"
#include "runtime/formula/steps.h"

enum { BLOCK_HEIGHT = 64, WIDEST_BLOCK = 512, SHARED_FROM = 1 << 20 /* multiplications */ };

bool late_delivers(const Run *run, const Delivery *delivery)
{
    return delivery && delivery->exclusive &&
           run->results[delivery->result].precision == run->plan->precision;
}

static void *stashed(const Tile *tile, const Step *step, int side, size_t offset)
{
    size_t start = (step->stash + (side ? step->in[0].count : 0)) * tile->run->batch->count;
    return element_at(tile->stash, start + offset, tile->run->kernels->size);
}

/* Copies a matrix, or its transpose, to one of `rows` x `columns` whose rows are `step` apart. */
static void copy_matrix(const Kernels *kernels, void *out, size_t step, const void *in, size_t rows,
                        size_t columns, bool flips)
{
    size_t size = kernels->size;
    if (!flips && step == columns) {
        memcpy(out, in, rows * columns * size);
        return;
    }
    for (size_t i = 0; i < rows; i++)
        claim_lines(element_at(out, i * step, size), columns * size);
    if (flips)
        kernels->transpose(out, step, in, rows, columns, rows);
    else
        kernels->map[PRIM_COPY](&(Sweep){rows, columns, out, step, {in}, {columns}, {false}});
}

void late_stash(const Tile *tile, const Step *step)
{
    const Run *run = tile->run;
    const Operand *in = tile->operands;
    void *left = stashed(tile, step, 0, tile->first);
    copy_matrix(run->kernels, left, run->batch->count, in[0].data, in[0].count, tile->lanes,
                lies_in_rows(&step->in[0]));
    void *right = stashed(tile, step, 1, tile->first * in[1].count);
    if (right != in[1].data) /* an input may have been loaded there */
        copy_matrix(run->kernels, right, in[1].count, in[1].data, tile->lanes, in[1].count,
                    !lies_in_rows(&step->in[1]));
    if (late_delivers(run, step->delivery))
        divide_rows(run->kernels, left, left, in[0].count, tile->lanes, run->batch->count,
                    run->divisor);
}

static size_t blocks_across(const Step *step)
{
    return pieces_of(step->in[1].count, WIDEST_BLOCK);
}

static size_t block_count(const Step *step)
{
    return step->large ? pieces_of(step->in[0].count, BLOCK_HEIGHT) * blocks_across(step) : 0;
}

static void *destination(const Tile *model, const Step *step)
{
    const Delivery *delivery = step->delivery;
    if (!late_delivers(model->run, delivery))
        return place_operand(model, &step->out).data;
    return element_at(model->run->results[delivery->result].data, delivery->offset,
                      model->run->kernels->size);
}

/* Blocks are numbered from the last step back. For a gradient that is the order of the parameters,
 * so each core tends to write the part that it will read when it updates them. */
static bool block_task(Context *cx, size_t number, void *data)
{
    const Tile *model = data;
    const Step *step = &model->stage->tiled.items[model->stage->tiled.count - 1];
    for (; number >= block_count(step); step--)
        number -= block_count(step);
    size_t count = model->run->batch->count;
    size_t columns = step->in[1].count;
    size_t width = pieces_of(columns, blocks_across(step) * BLOCK_HEIGHT) * BLOCK_HEIGHT;
    size_t row = number / blocks_across(step) * BLOCK_HEIGHT;
    size_t column = number % blocks_across(step) * width;
    model->run->kernels->multiply(&(Product){
        .left = {stashed(model, step, 0, row * count),
                 least_of(step->in[0].count - row, BLOCK_HEIGHT), count, 1},
        .right = {stashed(model, step, 1, column), least_of(columns - column, width), 1, columns},
        .inner = count,
        .out =
            element_at(destination(model, step), row * columns + column, model->run->kernels->size),
        .out_step = columns,
        .absorbing = step->op.absorbing});
    return keep_going(cx);
}

bool late_totals(const Tile *model)
{
    const Stage *stage = model->stage;
    size_t blocks = 0;
    for (size_t i = 0; i < stage->tiled.count; i++)
        blocks += block_count(&stage->tiled.items[i]);
    if (stage->sum_count * most_of(model->run->batch->count, 16) >= SHARED_FROM)
        return parallel_for(model->cx, blocks, block_task, (void *)model);
    for (size_t number = 0; number < blocks; number++)
        if (!block_task(model->cx, number, (void *)model))
            return false;
    return true;
}
