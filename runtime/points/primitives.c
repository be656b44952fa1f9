/* runtime/points/primitives.c: the engine's primitives that set a vector against stored rows.
 *
 * The loops take 64 bits and rows that all lanes share. Anything else is brought to that form a
 * lane at a time. */
#include <math.h>

#include "runtime/array/primitive.h"
#include "runtime/base/memory.h"
#include "runtime/points/kernels.h"
#include "runtime/points/neighbours.h"
#include "runtime/points/trees.h"

static bool is_plain(const Call *call)
{
    return call->out.precision == DOUBLE && call->in[0].lanes == 1 &&
           call->in[1].lanes == call->out.lanes;
}

static void widen_lane(const Operand *to, const Operand *from, size_t lane)
{
    for (size_t i = 0; i < from->count; i++)
        operand_set(to, i, 0, operand_get(from, i, lane));
}

static bool by_lanes(const Call *call, Evaluator *plain)
{
    Arena arena = {0};
    Operand own[] = {call->in[0], call->in[1], call->out};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        own[i] = (Operand){ARENA_NEW(call->cx, &arena, double, own[i].count), DOUBLE, own[i].shape,
                           own[i].count, 1};
    Call one = {call->cx, kernels_for(call->cx, DOUBLE), call->op, own, 2, own[2]};
    bool ok = !arena.failed;
    for (size_t lane = 0; ok && lane < call->out.lanes; lane++) {
        if (lane < call->in[0].lanes)
            widen_lane(&own[0], &call->in[0], lane);
        widen_lane(&own[1], &call->in[1], lane);
        ok = plain(&one);
        for (size_t i = 0; ok && i < call->out.count; i++)
            operand_set(&call->out, i, lane, operand_get(&one.out, i, 0));
    }
    arena_free(&arena);
    return ok;
}

static Points rows_of(const Operand *matrix)
{
    return (Points){matrix->data, matrix->shape->dims[0], matrix->shape->dims[1]};
}

bool run_squares(const Call *call)
{
    if (!is_plain(call))
        return by_lanes(call, run_squares);
    const ExactKernels *exact = BUILD_FOR(call->cx, exact);
    Points rows = rows_of(&call->in[0]);
    const double *x = call->in[1].data;
    double *out = call->out.data;
    size_t lanes = call->out.lanes;
    if (lanes > 1)
        exact->squares(out, lanes, rows.data, rows.count, &(Columns){x, rows.dim, lanes, lanes},
                       false);
    for (size_t i = 0; lanes == 1 && i < rows.count; i++)
        out[i] = exact->square(point_at(&rows, i), x, rows.dim);
    return true;
}

bool run_nearest(const Call *call)
{
    if (!is_plain(call))
        return by_lanes(call, run_nearest);
    Points rows = rows_of(&call->in[0]);
    size_t lanes = call->out.lanes, k = call->out.count, size = neighbour_tree_size(&rows);
    bool has_tree =
        call->arity == 3 && size > 0 && call->in[2].count == size && call->in[2].lanes == 1;
    double *queries = mem_alloc(call->cx, lanes, (rows.dim + 2 * k) * sizeof(double));
    if (!queries)
        return false;
    double *positions = queries + lanes * rows.dim, *distances = positions + lanes * k;
    call->kernels->transpose(queries, rows.dim, call->in[1].data, lanes, rows.dim, lanes);
    /* Such a point is in an arm not taken, or is refused by a later step. */
    for (size_t i = 0; i < lanes * rows.dim; i++)
        queries[i] = isfinite(queries[i]) ? queries[i] : 0;
    bool ok = nearest_neighbours(call->cx, &rows, has_tree ? call->in[2].data : NULL,
                                 &(Points){queries, lanes, rows.dim}, k, positions, distances);
    if (ok)
        call->kernels->transpose(call->out.data, lanes, positions, k, lanes, k);
    mem_free(queries);
    return ok;
}

/* Several lanes go down together, so that their loads overlap. */
bool run_descend(const Call *call)
{
    enum { TOGETHER = 8 };
    if (!is_plain(call))
        return by_lanes(call, run_descend);
    const Fork *forks = call->in[0].data;
    const double *x = call->in[1].data;
    size_t count = call->in[0].shape->dims[0], dim = call->in[1].count, lanes = call->out.lanes;
    for (size_t first = 0; first < lanes; first += TOGETHER) {
        size_t at[TOGETHER] = {0}, width = least_of(TOGETHER, lanes - first);
        for (bool moved = true; moved;) {
            moved = false;
            for (size_t j = 0; j < width; j++) {
                const Fork *fork = &forks[at[j]];
                size_t child = clamped(fork->child, count);
                if (child <= at[j])
                    continue;
                child += x[clamped(fork->feature, dim) * lanes + first + j] > fork->threshold;
                at[j] = least_of(child, count - 1);
                moved = true;
            }
        }
        for (size_t j = 0; j < width; j++)
            ((double *)call->out.data)[first + j] = (double)at[j] + 1;
    }
    return true;
}
