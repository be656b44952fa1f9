/* runtime/formula/tile.c: the steps of a plan, taken for one tile of examples. */

#include "runtime/formula/steps.h"

enum { FEWEST_FETCHED = 4 * CACHE_LINE_BYTES };

static bool stays_sparse(const Rows *rows, const Intake *intake)
{
    return rows->storage == STORED_SPARSE && !intake->dense;
}

bool input_needs_buffer(const Run *run, const Stage *stage, int input)
{
    const Rows *rows = &run->batch->inputs[input];
    Storage native = run->plan->precision == SINGLE ? STORED_SINGLE : STORED_DOUBLE;
    return stage->inputs[input].read && !stays_sparse(rows, &stage->inputs[input]) &&
           (rows->storage != native || input_is_picked(run->batch, rows));
}

static void aim_ahead(Tile *tile, int input, size_t following)
{
    const Batch *batch = tile->run->batch;
    const Rows *rows = &batch->inputs[input];
    Lookahead *ahead = &tile->ahead[input];
    bool dense_run = tile->stage->inputs[input].read && !input_is_picked(batch, rows);
    ahead->bytes = dense_run ? least_of(following, tile->lanes) * input_row_bytes(rows) : 0;
    if (ahead->bytes == 0)
        return;
    ahead->start = element_at(rows->data, input_row(batch, rows, tile->first + tile->lanes),
                              input_row_bytes(rows));
    if (tile->instalment == 0)
        tile->instalment = 1 + tile->stage->cost * FEWEST_FETCHED / ahead->bytes;
    tile->pace[input] = (double)ahead->bytes / (double)(tile->stage->cost + 1);
}

/* Fetches the latest steps' share of the next tile. A product spreads that of the features over its
 * work instead, so it is handed back. */
static Lookahead fetch_ahead(Tile *tile, const Step *step)
{
    bool is_product =
        step->kind == STEP_PRODUCT || (step->kind == STEP_TOTAL && step->out.count > 1);
    Lookahead deferred = {0};
    for (int i = 0; i < MAX_INPUTS; i++) {
        Lookahead *ahead = &tile->ahead[i];
        if (ahead->bytes == 0)
            continue;
        size_t share = (size_t)(int64_t)(tile->pace[i] * (double)(int64_t)tile->unpaid);
        share = (share / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES;
        if (i == INPUT_X && is_product) {
            deferred = (Lookahead){ahead->start, least_of(share, ahead->bytes)};
            *ahead = (Lookahead){ahead->start + deferred.bytes, ahead->bytes - deferred.bytes};
        } else {
            look_ahead(ahead, share);
        }
    }
    tile->unpaid = 0;
    return deferred;
}

void tile_load(Tile *tile, size_t following)
{
    const Run *run = tile->run;
    const Batch *batch = run->batch;
    for (int i = 0; i < MAX_INPUTS; i++) {
        const Rows *rows = &batch->inputs[i];
        char **region = &tile->regions[IN_ROWS + i];
        aim_ahead(tile, i, following);
        size_t stash = tile->stash ? tile->stage->inputs[i].stash * batch->count : 0;
        *region =
            stash ? element_at(tile->stash, stash + tile->first * rows->width, run->kernels->size)
                  : tile->row_buffers[i];
        if (*region)
            run->kernels->widen(*region, rows, batch, tile->first, tile->lanes);
        else if (tile->stage->inputs[i].read && rows->storage != STORED_SPARSE)
            *region = element_at(rows->data, input_row(batch, rows, tile->first) * rows->width,
                                 run->kernels->size);
    }
    if (batch->weights) {
        Rows weights = {.data = batch->weights, .storage = STORED_DOUBLE, .width = 1};
        run->kernels->widen(tile->regions[IN_TILE], &weights, batch, tile->first, tile->lanes);
    }
}

/* The stored rows behind a place, if it is read by rows and they are sparse. */
static const Rows *sparse_rows(const Tile *tile, const Place *place)
{
    if (!lies_in_rows(place))
        return NULL;
    const Rows *rows = &tile->run->batch->inputs[place->region - IN_ROWS];
    return rows->storage == STORED_SPARSE ? rows : NULL;
}

static double times(double a, double b, bool absorbing)
{
    return absorbing && (a == 0 || b == 0) ? 0 : a * b;
}

static Call call_for(const Tile *tile, const Step *step)
{
    for (size_t i = 0; i < step->arity; i++)
        tile->operands[i] = place_operand(tile, &step->in[i]);
    return (Call){tile->cx,       tile->run->kernels, &step->op,
                  tile->operands, step->arity,        place_operand(tile, &step->out)};
}

static void draw(const Tile *tile, const Step *step, const Operand *out)
{
    uint64_t key = mix_bits(tile->run->key + step->op.start);
    if (out->count == 1 && out->precision == DOUBLE && out->lanes >= tile->lanes) {
        tile->run->kernels->first_uniforms(key, tile->first, tile->lanes, out->data);
        return;
    }
    for (size_t lane = 0; lane < tile->lanes; lane++) {
        Random random = random_stream(key, tile->first + lane);
        for (size_t i = 0; i < out->count; i++) {
            double x = random_uniform(&random);
            if (out->precision == SINGLE && (float)x == 1)
                x = 1 - 0x1p-24;
            operand_set(out, i, lane, x);
        }
    }
}

static void sparse_product(const Tile *tile, const Rows *rows, const Operand *shared, Factor factor,
                           const Operand *offsets, const Call *call)
{
    const double *cells = rows->data;
    const Operand table = *shared;
    for (size_t lane = 0; lane < tile->lanes; lane++) {
        size_t row = input_row(tile->run->batch, rows, tile->first + lane);
        for (size_t i = 0; i < factor.count; i++) {
            double sum = 0;
            for (size_t e = rows->row_starts[row]; e < rows->row_starts[row + 1]; e++) {
                size_t at = i * factor.step + rows->columns[e] * factor.inner_step;
                sum += times(cells[e], operand_get(&table, at, 0), call->op->absorbing);
            }
            operand_set(&call->out, i, lane, offsets ? sum + operand_get(offsets, i, 0) : sum);
        }
    }
}

static bool vector_product(const Tile *tile, const Step *step, const Call *call, Lookahead ahead)
{
    int side = step->in[1].region >= IN_TILE;
    const Operand *examples = &call->in[side];
    const Operand *shared = &call->in[1 - side];
    const Operand *offsets = step->offsets ? &call->in[step->offsets] : NULL;
    bool by_rows = lies_in_rows(&step->in[side]);
    Product product = {.left = matmul_factor(shared, side == 1),
                       .right = {examples->data, tile->lanes, by_rows ? examples->count : 1,
                                 by_rows ? 1 : tile->lanes},
                       .offsets = offsets ? offsets->data : NULL,
                       .inner = examples->count,
                       .out = call->out.data,
                       .out_step = tile->lanes,
                       .ahead = ahead,
                       .absorbing = step->op.absorbing};
    const Rows *rows = sparse_rows(tile, &step->in[side]);
    if (!rows)
        return product_run(tile->cx, call->kernels, &product);
    sparse_product(tile, rows, shared, product.left, offsets, call);
    return true;
}

/* Replaces an operand of a total by a copy that has each lane times its weight. */
static void weigh(const Tile *tile, const Step *step, Operand *operand)
{
    if (!tile->run->batch->weights || !step->spare.shape)
        return;
    Operand weighted = place_operand(tile, &step->spare);
    tile->run->kernels->map[PRIM_MUL](&(Sweep){.rows = operand->count,
                                               .length = tile->lanes,
                                               .out = weighted.data,
                                               .out_step = tile->lanes,
                                               .in = {operand->data, tile->regions[IN_TILE]},
                                               .steps = {operand->lanes},
                                               .spread = {operand->lanes == 1}});
    *operand = weighted;
}

static double *sums_of(const Tile *tile, const Step *step)
{
    return tile->sums + (step->out.offset - tile->stage->sum_start);
}

/* Operand `side` is the sparse one. */
static void sparse_total(const Tile *tile, const Step *step, const Rows *rows, int side)
{
    const double *cells = rows->data;
    const Operand *dense = &tile->operands[1 - side];
    size_t dense_step = side == 1 ? rows->width : 1;
    size_t sparse_step = side == 1 ? 1 : dense->count;
    for (size_t lane = 0; lane < tile->lanes; lane++) {
        size_t row = input_row(tile->run->batch, rows, tile->first + lane);
        for (size_t i = 0; i < dense->count; i++) {
            double factor = operand_get(dense, i, lane);
            double *sums = sums_of(tile, step) + i * dense_step;
            for (size_t e = rows->row_starts[row]; e < rows->row_starts[row + 1]; e++)
                sums[rows->columns[e] * sparse_step] += times(factor, cells[e], step->op.absorbing);
        }
    }
}

/* The inner axis of a total's product runs over the examples. */
static Factor total_factor(const Operand *operand, const Place *place, size_t terms)
{
    if (lies_in_rows(place))
        return (Factor){operand->data, operand->count, 1, operand->count};
    size_t count = terms == 1 ? operand->count : operand->count / terms;
    return (Factor){operand->data, count, terms * operand->lanes, 1};
}

static bool total(const Tile *tile, const Step *step, const Call *call, Lookahead ahead)
{
    Operand *in = tile->operands;
    weigh(tile, step, &in[weighted_side(step)]);
    if (step->large && tile->stash) {
        late_stash(tile, step);
        return true;
    }
    /* TOTAL(1) has the weights on both sides, and wants their sum. */
    bool bare = step->in[1].region == IN_TILE && step->in[1].offset == 0;
    if (bare) {
        Fold fold = {tile->sums ? tile->spill : call->out.data, in->data, 1, tile->lanes, 1};
        call->kernels->fold[PRIM_SUM](&fold);
        if (tile->sums)
            call->kernels->accumulate(sums_of(tile, step), tile->spill, 1);
        return true;
    }
    for (int side = 0; side < 2; side++) {
        const Rows *rows = sparse_rows(tile, &step->in[side]);
        if (rows) {
            sparse_total(tile, step, rows, side);
            return true;
        }
    }
    bool spills = tile->sums && call->kernels->precision == SINGLE;
    Product product = {.left = total_factor(&in[0], &step->in[0], step->terms),
                       .right = total_factor(&in[1], &step->in[1], step->terms),
                       .inner = step->terms * tile->lanes,
                       .out = spills       ? tile->spill
                              : tile->sums ? sums_of(tile, step)
                                           : call->out.data,
                       .add = tile->sums && !spills,
                       .ahead = ahead,
                       .absorbing = step->op.absorbing,
                       .lower = step->symmetric};
    product.out_step = product.right.count;
    if (step->kind == STEP_TOTAL_ROWS)
        total_of_rows(tile, step, product);
    else if (!product_run(tile->cx, call->kernels, &product))
        return false;
    if (spills)
        call->kernels->accumulate(sums_of(tile, step), tile->spill, step->out.count);
    return true;
}

static void store(const Tile *tile, const Step *step, const Operand *value)
{
    const Tensor *result = &tile->run->results[step->result];
    size_t start = tile->first * value->count;
    const Kernels *kernels = tile->run->kernels;
    void *to = element_at(result->data, start, precision_size(result->precision));
    if (result->precision != value->precision)
        for (size_t lane = 0; lane < tile->lanes; lane++)
            for (size_t i = 0; i < value->count; i++)
                tensor_set(result, start + lane * value->count + i, operand_get(value, i, lane));
    else if (value->count == 1)
        kernels->map[PRIM_COPY](
            &(Sweep){.rows = 1, .length = tile->lanes, .out = to, .in = {value->data}});
    else
        kernels->transpose(to, value->count, value->data, tile->lanes, value->count, tile->lanes);
}

static bool check(const Tile *tile, const Operand *fault)
{
    double room[2];
    Operand extremes = {room, fault->precision, fault->shape, 2, 1};
    const Kernels *kernels = tile->run->kernels;
    kernels->fold[PRIM_LEAST](&(Fold){room, fault->data, 1, fault->lanes, 1});
    kernels->fold[PRIM_GREATEST](
        &(Fold){element_at(room, 1, kernels->size), fault->data, 1, fault->lanes, 1});
    if (operand_get(&extremes, 0, 0) == 0 && operand_get(&extremes, 1, 0) == 0)
        return true;
    size_t lane = 0;
    while (operand_get(fault, 0, lane) == 0)
        lane++;
    fail(tile->cx, "the formula rejects example %zu", tile->first + lane + 1);
    tile->cx->fault.row = tile->first + lane;
    return false;
}

static void sweep_run(const Tile *tile, const Step *step)
{
    Sweep sweep = {.rows = 1,
                   .length = step->out.count * tile->lanes,
                   .out = place_operand(tile, &step->out).data};
    for (size_t i = 0; i < step->arity; i++) {
        sweep.in[i] = place_operand(tile, &step->in[i]).data;
        sweep.spread[i] = step->in[i].region < IN_TILE;
    }
    tile->run->kernels->map[step->op.prim](&sweep);
}

static bool take_step(const Tile *tile, const Step *step, Lookahead ahead)
{
    Call call = call_for(tile, step);
    const Operand *in = call.in;
    switch (step->kind) {
    case STEP_APPLY:
        return step->evaluate(&call);
    case STEP_TWINS:
        call.kernels->twins[step->twins](call.out.data, place_operand(tile, &step->spare).data,
                                         in->data, in->count * in->lanes);
        return true;
    case STEP_LOAD:
        call.kernels->transpose(call.out.data, in->lanes, in->data, in->count, in->lanes,
                                in->count);
        return true;
    case STEP_DRAW:
        draw(tile, step, &call.out);
        return true;
    case STEP_PRODUCT:
        return vector_product(tile, step, &call, ahead);
    case STEP_WINDOWS:
        windows_product(tile, step, &call);
        return true;
    case STEP_WINDOWS_BACK:
        windows_back(tile, step, &call);
        return true;
    case STEP_TOTAL:
    case STEP_TOTAL_ROWS:
        return total(tile, step, &call, ahead);
    case STEP_TOTAL_SCATTER:
        weigh(tile, step, tile->operands);
        call.out.data = sums_of(tile, step);
        call.out.precision = DOUBLE;
        return scatter_add(&call);
    case STEP_STORE:
        store(tile, step, in);
        return true;
    default:
        return check(tile, in);
    }
}

bool tile_take_steps(Tile *tile, const Steps *steps)
{
    for (size_t i = 0; i < steps->count; i++) {
        const Step *step = &steps->items[i];
        Lookahead ahead = {0};
        if (tile->instalment && (tile->unpaid += step->cost) >= tile->instalment)
            ahead = fetch_ahead(tile, step);
        if (step->kind == STEP_RUN)
            sweep_run(tile, step);
        else if (!take_step(tile, step, ahead))
            return false;
    }
    return true;
}
