/* runtime/formula/run.c: cutting a batch into chunks and tiles, and adding up their totals.
 *
 * A chunk is a run of tiles that one thread takes, with 64-bit sums of its own; the chunks' sums
 * are added in order. Every cut depends on the plan and the batch alone, never on the threads.
 * With one chunk, the steps are free to use the cores themselves. */
#include <string.h>

#include "runtime/base/pool.h"
#include "runtime/formula/steps.h"

enum {
    MOST_LANES = 512,
    FEW_LANES = 64,       /* below this, starting a step costs more than taking it */
    FEWEST_LANES = 16,    /* that fill the widest vectors */
    PRODUCT_LANES = 128,  /* over which a large product's factors are reused */
    LARGE_SUMS = 1 << 11, /* entries of the totals of such a product */
    NEAR_CACHE = 256 << 10,
    FAR_CACHE = 2 << 20,
    LARGEST_TILE = 32 << 20,
    CHUNK_COST = 1 << 18, /* about ten microseconds */
    MOST_CHUNKS = 128,
    MOST_SUMS = 1 << 22,
    SUMS_BLOCK = 1 << 12,
    LONGEST_STASH = 2048,  /* examples */
    SMALL_STASH = 1 << 20, /* entries; a larger one must not dwarf the totals */
};

typedef struct {
    Tile model; /* what the tiles of all threads have in common */
    size_t lanes, tile_count, chunk_count;
    bool late;        /* the large totals are put off */
    size_t sum_count; /* entries of those that are not */
    bool direct;      /* one tile, whose totals need no sums */
    char *scratch;    /* a seat for each thread */
    size_t seat_bytes, sums_step;
    double *sums;
} Pass;

static size_t whole_lines(size_t bytes)
{
    return pieces_of(bytes, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
}

static bool is_sparse(const Run *run, const Stage *stage, int input)
{
    return stage->inputs[input].read && run->batch->inputs[input].storage == STORED_SPARSE;
}

/* The cells that the steps read of one example's input. */
static size_t cells_read(const Run *run, const Stage *stage, int input)
{
    if (!is_sparse(run, stage, input) || stage->inputs[input].dense)
        return stage->inputs[input].width;
    const Rows *rows = &run->batch->inputs[input];
    const size_t *starts = rows->row_starts + input_row(run->batch, rows, 0);
    return starts[1] - starts[0] + 1;
}

static bool has_sparse_input(const Run *run, const Stage *stage)
{
    for (int i = 0; i < MAX_INPUTS; i++)
        if (is_sparse(run, stage, i))
            return true;
    return false;
}

static bool suits_stash(const Run *run, const Stage *stage)
{
    size_t count = run->batch->count;
    return stage->stash_size > 0 && count > 0 && count <= LONGEST_STASH &&
           count * stage->stash_size <= most_of(SMALL_STASH, 8 * stage->sum_count) &&
           !has_sparse_input(run, stage);
}

/* The most lanes that keep a tile in the cache. */
static size_t lanes_that_fit(const Pass *pass)
{
    const Run *run = pass->model.run;
    const Stage *stage = pass->model.stage;
    size_t entries = stage->tile_size;
    for (int i = 0; i < MAX_INPUTS; i++)
        entries += cells_read(run, stage, i);
    size_t bytes = entries * run->kernels->size;
    size_t enough = pass->sum_count >= LARGE_SUMS ? PRODUCT_LANES : FEW_LANES;
    size_t lanes = MOST_LANES;
    if (stage->searches && lanes * bytes <= LARGEST_TILE)
        return lanes;
    while (lanes > 1 && lanes * bytes > (lanes > enough         ? NEAR_CACHE
                                         : lanes > FEWEST_LANES ? FAR_CACHE
                                                                : LARGEST_TILE))
        lanes /= 2;
    return lanes;
}

/* How many chunks the batch has work for. */
static double chunks_worth(const Pass *pass)
{
    const Run *run = pass->model.run;
    const Stage *stage = pass->model.stage;
    enum { READING = 2, SPARSE_CELL = 32, SUM_ENTRY = 32 };
    size_t cost = stage->cost - stage->rows_cost;
    for (int i = 0; i < MAX_INPUTS; i++)
        cost += cells_read(run, stage, i) * (READING + stage->inputs[i].products) *
                (is_sparse(run, stage, i) ? SPARSE_CELL : 1);
    return (double)cost * (double)run->batch->count /
           (double)most_of(CHUNK_COST, SUM_ENTRY * pass->sum_count);
}

static size_t choose_lanes(const Pass *pass)
{
    size_t count = pass->model.run->batch->count;
    size_t lanes = lanes_that_fit(pass);
    /* Sums cost more than a tile that is somewhat too large. */
    bool one_tile = count <= (pass->sum_count >= LARGE_SUMS ? 4 : 2) * lanes;
    if (one_tile && (count < 2 * FEWEST_LANES || chunks_worth(pass) < 4))
        return count;
    while (lanes > FEWEST_LANES && count < lanes + lanes / 2)
        lanes /= 2;
    return lanes;
}

static size_t choose_chunks(const Pass *pass)
{
    double worth = chunks_worth(pass);
    size_t most = least_of(least_of(pass->tile_count, MOST_CHUNKS),
                           most_of(MOST_SUMS / (pass->sum_count + 1), 2));
    size_t chunks = 1; /* a power of two shares out evenly on most machines */
    while (2 * chunks <= most && 2 * (double)chunks <= worth)
        chunks *= 2;
    return chunks;
}

/* Hands out the parts of a thread's scratch memory, and returns its size. Without `memory` it only
 * measures. */
static size_t furnish(const Pass *pass, Tile *tile, char *memory)
{
    const Run *run = tile->run;
    const Stage *stage = tile->stage;
    size_t size = run->kernels->size;
    size_t used = whole_lines(stage->tile_size * pass->lanes * size);
    tile->regions[IN_TILE] = memory;
    for (int i = 0; i < MAX_INPUTS; i++)
        if (input_needs_buffer(run, stage, i) && !(pass->late && stage->inputs[i].stash)) {
            tile->row_buffers[i] = memory ? memory + used : NULL;
            used += whole_lines(stage->inputs[i].width * pass->lanes * size);
        }
    tile->operands = memory ? (Operand *)(memory + used) : NULL;
    used += whole_lines(run->plan->widest_step * sizeof(Operand));
    tile->spill = memory ? memory + used : NULL;
    bool spills = !pass->direct && run->plan->precision == SINGLE;
    return used +
           whole_lines((spills ? least_of(stage->largest_total, pass->sum_count) : 1) * size);
}

size_t tile_furnish_alone(Tile *tile, char *memory)
{
    Pass pass = {.model = *tile, .direct = true};
    tile->lanes = pass.lanes = lanes_that_fit(&pass);
    return furnish(&pass, tile, memory);
}

static void fill_with_ones(const Kernels *kernels, void *out, size_t count)
{
    static const double wide = 1;
    static const float narrow = 1;
    const void *one = kernels->precision == SINGLE ? (const void *)&narrow : &wide;
    kernels->map[PRIM_COPY](
        &(Sweep){.rows = 1, .length = count, .out = out, .in = {one}, .spread = {true}});
}

/* Chunks are whole tiles, unless those are too few to share out evenly. */
static size_t chunk_start(const Pass *pass, size_t chunk)
{
    enum { FEW_TILES = 8 };
    size_t count = pass->model.run->batch->count;
    if (pass->chunk_count <= 1 || chunk == pass->chunk_count)
        return chunk ? count : 0;
    size_t grain = pass->tile_count < FEW_TILES ? least_of(pass->lanes, FEWEST_LANES) : pass->lanes;
    return grain ? chunk * pieces_of(count, grain) / pass->chunk_count * grain : 0;
}

static bool run_chunk(Context *cx, size_t chunk, void *data)
{
    const Pass *pass = data;
    Tile tile = pass->model;
    size_t seat = pass->chunk_count > 1 ? (size_t)parallel_seat(tile.cx, cx) : 0;
    tile.cx = cx;
    furnish(pass, &tile, pass->scratch + seat * pass->seat_bytes);
    if (!pass->direct) {
        tile.sums = pass->sums + chunk * pass->sums_step;
        memset(tile.sums, 0, pass->sum_count * sizeof(double));
    }
    if (tile.stage->sum_count > 0)
        fill_with_ones(tile.run->kernels, tile.regions[IN_TILE], pass->lanes);
    size_t end = chunk_start(pass, chunk + 1);
    for (tile.first = chunk_start(pass, chunk); tile.first < end; tile.first += tile.lanes) {
        tile.lanes = least_of(pass->lanes, end - tile.first);
        tile_load(&tile, tile.run->batch->count - tile.first - tile.lanes);
        if (!tile_take_steps(&tile, &tile.stage->tiled) || !keep_going(cx))
            return false;
    }
    return true;
}

static void mirror(const Operand *square, size_t side)
{
    for (size_t i = 0; i < side; i++)
        for (size_t j = 0; j < i; j++)
            operand_set(square, j * side + i, 0, operand_get(square, i * side + j, 0));
}

static bool add_up_block(Context *cx, size_t number, void *data)
{
    const Pass *pass = data;
    const Tile *tile = &pass->model;
    const Kernels *kernels = tile->run->kernels;
    size_t start = number * SUMS_BLOCK, count = least_of(pass->sum_count - start, SUMS_BLOCK);
    double *sums = pass->sums + start;
    for (size_t chunk = 1; chunk < pass->chunk_count; chunk++)
        kernels_for(cx, DOUBLE)->accumulate(sums, sums + chunk * pass->sums_step, count);
    kernels->widen(
        element_at(tile->regions[IN_SHARED], tile->stage->sum_start + start, kernels->size),
        &(Rows){.data = sums, .width = count}, &(Batch){.count = 1}, 0, 1);
    return true;
}

/* Leaves the totals in their shared places and, unless the pass was direct, in its first sums. */
static bool finish_totals(Pass *pass)
{
    const Tile *tile = &pass->model;
    const Stage *stage = tile->stage;
    if (!pass->direct &&
        !parallel_for(tile->cx, pieces_of(pass->sum_count, SUMS_BLOCK), add_up_block, pass))
        return false;
    for (size_t i = 0; i < stage->tiled.count; i++) {
        const Step *step = &stage->tiled.items[i];
        if (!step->symmetric)
            continue;
        Operand square = place_operand(tile, &step->out);
        mirror(&square, step->in[0].count);
        if (pass->direct)
            continue;
        square.data = pass->sums + (step->out.offset - stage->sum_start);
        square.precision = DOUBLE;
        mirror(&square, step->in[0].count);
    }
    return true;
}

static bool check_inputs(Context *cx, const Stage *stage, const Batch *batch)
{
    for (int i = 0; batch->count > 0 && i < MAX_INPUTS; i++) {
        const Rows *rows = &batch->inputs[i];
        const Intake *intake = &stage->inputs[i];
        const char *name = i == INPUT_Y ? "label" : "input";
        if (intake->read && intake->width > 0 && !rows->data && !rows->row_starts)
            return fail(cx, "the formula needs each example's %s, and these have none", name);
        if (intake->read && rows->width != intake->width)
            return fail(cx, "the formula needs %zu numbers in each %s, and these have %zu",
                        intake->width, name, rows->width);
    }
    return true;
}

/* The caller frees pass->scratch. */
static bool run_pass(Pass *pass)
{
    Context *cx = pass->model.cx;
    const Run *run = pass->model.run;
    const Stage *stage = pass->model.stage;
    if (!check_inputs(cx, stage, run->batch))
        return false;
    bool empty = run->batch->count == 0;
    pass->late = suits_stash(run, stage);
    pass->sum_count = pass->late ? stage->small_sum_count : stage->sum_count;
    pass->lanes = empty ? 1 : choose_lanes(pass);
    pass->tile_count = pieces_of(run->batch->count, pass->lanes);
    pass->chunk_count = pass->tile_count > 1 ? choose_chunks(pass) : 1;
    pass->direct = pass->tile_count == 1 && !stage->scatters && !has_sparse_input(run, stage);

    pass->seat_bytes = furnish(pass, &pass->model, NULL);
    pass->sums_step = pass->direct ? 0 : whole_lines(pass->sum_count * sizeof(double)) / 8;
    size_t seats = pass->chunk_count > 1 ? (size_t)parallel_width(cx) : 1;
    size_t bytes = seats * pass->seat_bytes;
    size_t sum_bytes = pass->chunk_count * pass->sums_step * sizeof(double);
    size_t stashed = pass->late ? run->batch->count * stage->stash_size : 0;
    pass->scratch = mem_alloc(cx, bytes + sum_bytes + stashed * run->kernels->size, 1);
    if (!pass->scratch)
        return false;
    pass->sums = (double *)(pass->scratch + bytes);
    pass->model.stash = pass->late ? pass->scratch + bytes + sum_bytes : NULL;
    return parallel_for(cx, pass->chunk_count, run_chunk, pass) && finish_totals(pass) &&
           (!pass->late || late_totals(&pass->model));
}

/* `summed` is the last pass that had totals. Its sums may have more bits than the plan. */
static void deliver(const Tile *tile, const Delivery *delivery, const Pass *summed)
{
    if (summed->late && late_delivers(tile->run, delivery))
        return;
    double divisor = tile->run->divisor;
    const Tensor *result = &tile->run->results[delivery->result];
    Operand value = place_operand(tile, &delivery->place);
    if (value.precision == result->precision) {
        const Kernels *kernels = tile->run->kernels;
        divide_rows(kernels, element_at(result->data, delivery->offset, kernels->size), value.data,
                    1, value.count, 0, divisor);
        return;
    }
    bool has_sums = delivery->summed && !summed->direct;
    size_t at = has_sums ? delivery->place.offset - summed->model.stage->sum_start : 0;
    if (has_sums && at < summed->sum_count) {
        value.data = summed->sums + at;
        value.precision = DOUBLE;
    }
    for (size_t i = 0; i < value.count; i++)
        tensor_set(result, delivery->offset + i, operand_get(&value, i, 0) / divisor);
}

static bool run_stages(Tile *shared)
{
    const Plan *plan = shared->run->plan;
    Pass summed = {.direct = true};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->stage_count; i++) {
        shared->stage = &plan->stages[i];
        ok = tile_take_steps(shared, &shared->stage->shared);
        if (!ok || shared->stage->tiled.count == 0)
            continue;
        Pass pass = {.model = *shared};
        ok = run_pass(&pass);
        bool has_totals = shared->stage->sum_count > 0;
        mem_free(has_totals ? summed.scratch : pass.scratch);
        if (has_totals)
            summed = pass;
    }
    for (size_t i = 0; ok && i < plan->deliveries.count; i++)
        deliver(shared, &plan->deliveries.items[i], &summed);
    mem_free(summed.scratch);
    return ok;
}

bool plan_run_divided(Context *cx, const Plan *plan, const Tensor *parameters, const Batch *batch,
                      uint64_t key, double divisor, const Tensor *results)
{
    static const Batch no_examples;
    size_t given = parameters ? shape_count(&parameters->shape) : 0;
    if (given < plan->parameter_count)
        return fail(cx, "the formula has %zu parameters, not %zu", plan->parameter_count, given);
    Run run = {plan,   kernels_for(cx, plan->precision), batch ? batch : &no_examples, key, results,
               divisor};
    bool converted = given > 0 && parameters->precision != plan->precision;
    size_t shared_bytes = whole_lines(plan->shared_size * run.kernels->size);
    size_t operand_bytes = whole_lines(plan->widest_step * sizeof(Operand));
    char *memory =
        mem_alloc(cx, shared_bytes + operand_bytes + (converted ? given : 0) * sizeof(double), 1);
    if (!memory)
        return false;
    Tile shared = {.cx = cx,
                   .run = &run,
                   .lanes = 1,
                   .regions = {[IN_PARAMETERS] = memory + shared_bytes + operand_bytes, memory},
                   .operands = (Operand *)(memory + shared_bytes)};
    if (converted)
        tensor_copy(&(Tensor){shared.regions[IN_PARAMETERS], plan->precision, parameters->shape},
                    parameters);
    else if (given > 0)
        shared.regions[IN_PARAMETERS] = parameters->data;
    bool ok = run_stages(&shared);
    mem_free(memory);
    return ok;
}

bool plan_run(Context *cx, const Plan *plan, const Tensor *parameters, const Batch *batch,
              uint64_t key, const Tensor *results)
{
    return plan_run_divided(cx, plan, parameters, batch, key, 1, results);
}
