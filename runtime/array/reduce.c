/* runtime/array/reduce.c: reductions and running sums along an axis. */
#include "runtime/array/primitive.h"
#include "runtime/base/memory.h"
#include "runtime/base/pool.h"

/* A fold cut into tasks, along its outer axis or else along the one that it reduces. */
typedef struct {
    const Kernels *kernels;
    Prim prim;
    Fold fold;
    size_t piece;
} Job;

static bool outer_task(Context *cx, size_t number, void *data)
{
    const Job *job = data;
    Fold part = job->fold;
    size_t start = number * job->piece;
    part.outer = least_of(part.outer - start, job->piece);
    part.in = element_at(part.in, start * part.length * part.inner, job->kernels->size);
    part.out = element_at(part.out, start * part.inner, job->kernels->size);
    job->kernels->fold[job->prim](&part);
    return keep_going(cx);
}

static bool length_task(Context *cx, size_t number, void *data)
{
    const Job *job = data;
    Fold part = job->fold;
    size_t start = number * job->piece;
    part.length = least_of(part.length - start, job->piece);
    part.in = element_at(part.in, start * part.inner, job->kernels->size);
    part.out = element_at(part.out, number * part.inner, job->kernels->size);
    job->kernels->fold[job->prim](&part);
    return keep_going(cx);
}

/* `partial` has the extreme of each piece of a line. The first of the most extreme has the place.
 */
static void locate(const Job *job, Prim prim, Fold partial, Fold line)
{
    Tensor place = {line.out, job->kernels->precision, SCALAR};
    job->kernels->fold[prim](&partial);
    size_t start = ((size_t)tensor_get(&place, 0) - 1) * job->piece;
    line.in = element_at(line.in, start, job->kernels->size);
    line.length = least_of(line.length - start, job->piece);
    job->kernels->fold[prim](&line);
    tensor_set(&place, 0, (double)start + tensor_get(&place, 0));
}

/* Reduces pieces of the axis, then their results. */
static bool reduce_in_pieces(Context *cx, Job *job)
{
    enum { SHORTEST_PIECE = 64 };
    Fold given = job->fold, whole = given;
    Prim prim = job->prim;
    job->prim = prim == PRIM_ARGMIN ? PRIM_LEAST : prim == PRIM_ARGMAX ? PRIM_GREATEST : prim;
    job->piece = most_of(PARALLEL_FROM / 2 / whole.inner, SHORTEST_PIECE);
    whole.length = pieces_of(whole.length, job->piece);
    void *partial = mem_alloc(cx, whole.length * whole.inner, job->kernels->size);
    whole.in = job->fold.out = partial;
    bool ok = partial && parallel_for(cx, whole.length, length_task, job);
    if (ok && prim == job->prim)
        job->kernels->fold[prim](&whole);
    else if (ok)
        locate(job, prim, whole, given);
    mem_free(partial);
    return ok;
}

bool run_reduce(const Call *call)
{
    Prim prim = call->op->prim;
    AxisView view = axis_view(call->in->shape, call->op->axis);
    Fold fold = {call->out.data, call->in->data, view.outer, view.length,
                 view.inner * call->out.lanes};
    if (fold.length == 0)
        fold.in = fold.out; /* an empty operand may have no address */
    if (fold.length == 0 || call->in->count * call->out.lanes < PARALLEL_FROM) {
        call->kernels->fold[prim](&fold);
        return true;
    }
    Job job = {call->kernels, prim, fold,
               most_of(PARALLEL_FROM / 2 / (fold.length * fold.inner), 1)};
    if (fold.outer == 1 && (fold.inner == 1 || (prim != PRIM_ARGMIN && prim != PRIM_ARGMAX)))
        return reduce_in_pieces(call->cx, &job);
    return parallel_for(call->cx, pieces_of(fold.outer, job.piece), outer_task, &job);
}

/* Asks whether all elements are positions up to `length`, or if that is 0, finite. */
typedef struct {
    const Tensor *tensor;
    size_t length;
    atomic_bool holds;
} Scan;

static bool part_holds(const Context *cx, const Scan *scan, size_t start, size_t count)
{
    const Kernels *kernels = kernels_for(cx, scan->tensor->precision);
    const void *part = element_at(scan->tensor->data, start, kernels->size);
    return scan->length ? kernels->positions(part, count, scan->length)
                        : kernels->finite(part, count);
}

static bool scan_task(Context *cx, size_t number, void *data)
{
    Scan *scan = data;
    size_t start = number * (PARALLEL_FROM / 2);
    if (!part_holds(cx, scan, start,
                    least_of(shape_count(&scan->tensor->shape) - start, PARALLEL_FROM / 2)))
        scan->holds = false;
    return true;
}

static bool all_hold(Context *cx, Scan *scan)
{
    size_t count = shape_count(&scan->tensor->shape);
    /* Only a pool that is running is sure to take the job. */
    if (count >= PARALLEL_FROM && cx->runtime->pool &&
        parallel_for(cx, pieces_of(count, PARALLEL_FROM / 2), scan_task, scan))
        return scan->holds;
    return count == 0 || part_holds(cx, scan, 0, count);
}

bool tensor_is_finite(Context *cx, const Tensor *tensor)
{
    return all_hold(cx, &(Scan){tensor, 0, true});
}

bool tensor_holds_positions(Context *cx, const Tensor *tensor, size_t length)
{
    return length ? all_hold(cx, &(Scan){tensor, length, true}) : shape_count(&tensor->shape) == 0;
}

/* One line of neighbouring elements; the running sum has 64 bits in either precision. */
static void cumsum_line(const Call *call, size_t start, size_t length)
{
    const Operand in = *call->in;
    const Operand out = call->out;
    double sum = 0;
    for (size_t n = 0; n < length; n++) {
        size_t at = start + (call->op->backwards ? length - 1 - n : n);
        sum += operand_get(&in, at, 0);
        operand_set(&out, at, 0, sum);
    }
}

static void cumsum_rows(const Call *call, size_t start, size_t length, size_t width)
{
    size_t size = call->kernels->size;
    Sweep sweep = {.rows = 1, .length = width};
    for (size_t n = 0; n < length; n++) {
        size_t at = start + (call->op->backwards ? length - 1 - n : n) * width;
        sweep.in[0] = element_at(call->in->data, at, size);
        sweep.in[1] = sweep.out;
        sweep.out = element_at(call->out.data, at, size);
        call->kernels->map[n ? PRIM_ADD : PRIM_COPY](&sweep);
    }
}

bool run_cumsum(const Call *call)
{
    AxisView view = axis_view(call->in->shape, call->op->axis);
    size_t width = view.inner * call->out.lanes;
    for (size_t i = 0; i < view.outer; i++)
        if (width == 1)
            cumsum_line(call, i * view.length, view.length);
        else
            cumsum_rows(call, i * view.length * width, view.length, width);
    return true;
}
