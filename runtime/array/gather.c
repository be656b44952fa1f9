/* runtime/array/gather.c: TAKE, which reads a table at given positions, and SCATTER, which adds to
 * one there. The table of a SCATTER may have 64 bits where its items have 32. */
#include <string.h>

#include "runtime/array/primitive.h"
#include "runtime/base/pool.h"

enum { SIDE = 32, BUFFER = SIDE * SIDE };

typedef struct {
    const Kernels *kernels, *table_kernels;
    bool scatters;
} Mover;

static Picks part_of(const Mover *m, Picks picks, size_t first, size_t count, size_t column,
                     size_t width)
{
    picks.table = element_at(picks.table, first * picks.skew + column, m->table_kernels->size);
    picks.positions = element_at(picks.positions, picks.one_position ? 0 : first,
                                 precision_size(picks.precision));
    picks.count = least_of(picks.count - first, count);
    picks.width = least_of(picks.width - column, width);
    return picks;
}

/* For items that lie row by row. If they must be widened, they fit a buffer. */
static void move(const Mover *m, Picks picks)
{
    _Alignas(CACHE_LINE_BYTES) double wide[BUFFER];
    if (m->table_kernels != m->kernels) {
        Rows cells = {.data = picks.items,
                      .storage = STORED_SINGLE,
                      .width = picks.width * (picks.one_item ? 1 : picks.count)};
        m->table_kernels->widen(wide, &cells, &(Batch){.count = 1}, 0, 1);
        picks.items = wide;
    }
    (m->scatters ? m->table_kernels->scatter : m->table_kernels->gather)(&picks);
}

/* For items that are the lanes of a value: blocks of them are turned into rows, or back. */
static void move_turned(const Mover *m, Picks picks)
{
    _Alignas(CACHE_LINE_BYTES) double rows[BUFFER];
    size_t lanes = picks.count, count = picks.width == 1 ? BUFFER : SIDE;
    for (size_t lane = 0; lane < lanes; lane += count)
        for (size_t j = 0; j < picks.width; j += SIDE) {
            Picks part = part_of(m, picks, lane, count, j, SIDE);
            void *block =
                element_at(picks.items, picks.one_item ? j : j * lanes + lane, m->kernels->size);
            bool turns = part.width > 1 && !picks.one_item;
            part.items = turns ? rows : block;
            if (turns && m->scatters)
                m->kernels->transpose(rows, part.width, block, lanes, part.width, part.count);
            move(m, part);
            if (turns && !m->scatters)
                m->kernels->transpose(block, lanes, rows, part.width, part.count, part.width);
        }
}

/* `picks` has the lanes of the first of `count` positions. Where they have a table each, a row of
 * that does not lie together, and its `inner` entries are moved one by one. */
static void move_lanes(const Mover *m, Picks picks, size_t count, size_t inner)
{
    size_t item_lanes = picks.one_item ? 1 : picks.count;
    size_t position_lanes = picks.one_position ? 1 : picks.count;
    picks.width = picks.skew ? 1 : inner;
    for (size_t n = 0; n < count; n++)
        for (size_t j = 0; j < inner; j += picks.width) {
            Picks own = picks;
            own.positions =
                element_at(picks.positions, n * position_lanes, precision_size(picks.precision));
            own.table = element_at(picks.table, j * picks.count, m->table_kernels->size);
            own.items = element_at(picks.items, (n * inner + j) * item_lanes, m->kernels->size);
            move_turned(m, own);
        }
}

typedef struct {
    const Mover *mover;
    Picks picks;
    size_t piece;
} Job;

static bool gather_task(Context *cx, size_t number, void *data)
{
    const Job *job = data;
    size_t first = number * job->piece;
    Picks part = part_of(job->mover, job->picks, first, job->piece, 0, job->picks.width);
    part.items = element_at(part.items, first * part.width, job->mover->kernels->size);
    move(job->mover, part);
    return keep_going(cx);
}

/* Items that are scattered may meet in one row, so only gathering is shared among the cores. */
static bool move_whole_rows(Context *cx, const Mover *m, Picks picks)
{
    if (m->scatters || picks.count * picks.width < PARALLEL_FROM) {
        move(m, picks);
        return true;
    }
    Job job = {m, picks, pieces_of(PARALLEL_FROM / 2, picks.width)};
    return parallel_for(cx, pieces_of(picks.count, job.piece), gather_task, &job);
}

static bool move_all(const Call *call, const Operand *table, const Operand *items, bool scatters)
{
    const Operand *positions = &call->in[1];
    const Mover m = {call->kernels, kernels_for(call->cx, table->precision), scatters};
    AxisView view = axis_view(table->shape, call->op->axis);
    size_t step = view.inner * table->lanes;
    Picks picks = {.positions = positions->data,
                   .precision = positions->precision,
                   .length = view.length,
                   .count = positions->count,
                   .width = step,
                   .step = step};
    bool whole_rows =
        positions->lanes == 1 && table->lanes == items->lanes && m.kernels == m.table_kernels;
    if (!whole_rows) {
        picks.count = most_of(items->lanes, positions->lanes);
        picks.skew = table->lanes > 1;
        picks.one_item = items->lanes == 1;
        picks.one_position = positions->lanes == 1;
    }
    for (size_t i = 0; items->count > 0 && i < view.outer; i++) {
        picks.table = element_at(table->data, i * view.length * step, m.table_kernels->size);
        picks.items = element_at(items->data, i * positions->count * view.inner * items->lanes,
                                 m.kernels->size);
        if (!whole_rows)
            move_lanes(&m, picks, positions->count, view.inner);
        else if (!move_whole_rows(call->cx, &m, picks))
            return false;
    }
    return true;
}

bool run_take(const Call *call)
{
    return move_all(call, call->in, &call->out, false);
}

bool scatter_add(const Call *call)
{
    return move_all(call, &call->out, call->in, true);
}

bool run_scatter(const Call *call)
{
    memset(call->out.data, 0, call->out.count * call->out.lanes * call->kernels->size);
    return scatter_add(call);
}
