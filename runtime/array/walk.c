/* runtime/array/walk.c: elementwise primitives with broadcasting, and the primitives that only
 * copy. Each is a walk over the result's axes, with a step along each axis for every operand. */
#include <string.h>

#include "runtime/array/primitive.h"
#include "runtime/base/pool.h"

enum { OUT = 3, PARTIES = 4 }; /* three operands, then the result */

typedef struct {
    size_t length, steps[PARTIES];
} Axis;

/* Axes go from the innermost outwards. The first has steps of 0 or 1, and 1 for the result. */
typedef struct {
    const Kernels *kernels;
    Prim prim;
    char *data[PARTIES];
    int rank;
    Axis axes[MAX_RANK + 2];
    size_t piece; /* how much of the outermost axis one task takes */
} Walk;

/* Adds an axis outside those so far, as part of the last one if it only continues that. */
static void add_axis(Walk *walk, Axis axis)
{
    if (axis.length == 1)
        return;
    if (walk->rank == 0) {
        bool dense = axis.steps[OUT] == 1;
        for (int i = 0; i < OUT; i++)
            dense = dense && axis.steps[i] <= 1;
        walk->axes[walk->rank++] = dense ? axis : (Axis){.length = 1};
        if (dense)
            return;
    }
    Axis *last = &walk->axes[walk->rank - 1];
    bool continues = true;
    for (int i = 0; i < PARTIES; i++)
        continues = continues && axis.steps[i] == last->steps[i] * last->length;
    if (continues)
        last->length *= axis.length;
    else
        walk->axes[walk->rank++] = axis;
}

/* The part of a walk from `start` along its outermost axis. */
static Walk part_of(const Walk *walk, size_t start, size_t length)
{
    Walk part = *walk;
    Axis *outermost = &part.axes[part.rank - 1];
    for (int i = 0; i < PARTIES; i++)
        if (part.data[i])
            part.data[i] += start * outermost->steps[i] * walk->kernels->size;
    outermost->length = length;
    if (length == 1 && part.rank > 1)
        part.rank--;
    return part;
}

/* A column is no use to vectors. The size is a constant, so each copy is one move. */
static inline void copy_column(char *const *data, Axis rows, size_t size)
{
    char *to = data[OUT];
    const char *from = data[0];
    for (size_t n = 0; n < rows.length; n++)
        memcpy(to + n * rows.steps[OUT] * size, from + n * rows.steps[0] * size, size);
}

/* The axes below `rank`, from where `data` points. */
static void walk_inline(const Walk *walk, int rank, char *const *data)
{
    for (size_t n = 0; rank > 2 && n < walk->axes[rank - 1].length; n++) {
        char *part[PARTIES];
        for (int i = 0; i < PARTIES; i++)
            part[i] = data[i] ? element_at(data[i], n * walk->axes[rank - 1].steps[i],
                                           walk->kernels->size)
                              : NULL;
        walk_inline(walk, rank - 1, part);
    }
    if (rank > 2)
        return;
    static const Axis none = {.length = 1};
    const Axis *run = rank > 0 ? &walk->axes[0] : &none;
    const Axis *rows = rank > 1 ? &walk->axes[1] : &none;
    if (walk->prim == PRIM_COPY && run->length == 1 && walk->kernels->precision == DOUBLE)
        copy_column(data, *rows, sizeof(double));
    else if (walk->prim == PRIM_COPY && run->length == 1)
        copy_column(data, *rows, sizeof(float));
    else
        walk->kernels->map[walk->prim](&(Sweep){rows->length,
                                                run->length,
                                                data[OUT],
                                                rows->steps[OUT],
                                                {data[0], data[1], data[2]},
                                                {rows->steps[0], rows->steps[1], rows->steps[2]},
                                                {!run->steps[0], !run->steps[1], !run->steps[2]}});
}

static Task walk_task;

static bool walk_run(Context *cx, Walk *walk)
{
    size_t count = 1;
    for (int i = 0; i < walk->rank; i++)
        count *= walk->axes[i].length;
    if (count < PARALLEL_FROM) {
        walk_inline(walk, walk->rank, walk->data);
        return true;
    }
    size_t length = walk->axes[walk->rank - 1].length;
    walk->piece = most_of(PARALLEL_FROM / 2 / (count / length), 1);
    return parallel_for(cx, pieces_of(length, walk->piece), walk_task, walk);
}

static bool walk_task(Context *cx, size_t number, void *data)
{
    const Walk *walk = data;
    size_t start = number * walk->piece;
    size_t left = walk->axes[walk->rank - 1].length - start;
    Walk part = part_of(walk, start, least_of(left, walk->piece));
    return walk_run(cx, &part) && keep_going(cx);
}

static bool walk_broadcast(const Call *call, Prim prim)
{
    const Shape *shape = call->out.shape;
    Walk walk = {.kernels = call->kernels, .prim = prim, .data[OUT] = call->out.data};
    Axis lanes = {call->out.lanes, {[OUT] = 1}};
    size_t strides[PARTIES] = {[OUT] = call->out.lanes};
    for (size_t i = 0; i < call->arity; i++) {
        walk.data[i] = call->in[i].data;
        strides[i] = call->in[i].lanes;
        lanes.steps[i] = strides[i] > 1;
    }
    add_axis(&walk, lanes);
    for (int back = 1; back <= shape->rank; back++) {
        Axis axis = {shape->dims[shape->rank - back], {[OUT] = strides[OUT]}};
        strides[OUT] *= axis.length;
        for (size_t i = 0; i < call->arity; i++) {
            const Shape *own = call->in[i].shape;
            if (back <= own->rank && own->dims[own->rank - back] > 1) {
                axis.steps[i] = strides[i];
                strides[i] *= axis.length;
            }
        }
        add_axis(&walk, axis);
    }
    return walk_run(call->cx, &walk);
}

/* Most calls need no walk: each operand has all of the result's entries or one. */
static inline bool map_as(const Call *call, Prim prim)
{
    size_t count = call->out.count;
    size_t lanes = call->out.lanes;
    Sweep sweep = {.rows = count, .length = lanes, .out = call->out.data, .out_step = lanes};
    bool one_run = true;
    for (size_t i = 0; i < call->arity; i++) {
        const Operand *in = &call->in[i];
        if (in->count != count && in->count != 1)
            return walk_broadcast(call, prim);
        size_t size = in->count * in->lanes;
        one_run = one_run && (size == 1 || size == count * lanes);
        sweep.in[i] = in->data;
        sweep.steps[i] = in->count == 1 ? 0 : in->lanes;
        sweep.spread[i] = lanes == 1 ? size == 1 : in->lanes == 1;
    }
    if (count * lanes >= PARALLEL_FROM)
        return walk_broadcast(call, prim);
    if (one_run) {
        sweep.rows = 1;
        sweep.length = count * lanes;
    }
    call->kernels->map[prim](&sweep);
    return true;
}

bool run_map(const Call *call)
{
    return map_as(call, call->op->prim);
}

bool run_broadcast(const Call *call)
{
    return map_as(call, PRIM_COPY);
}

bool run_reshape(const Call *call)
{
    memmove(call->out.data, call->in->data,
            call->out.count * call->out.lanes * call->kernels->size);
    return true;
}

/* Copies `rows` runs of `length` entries of `in`, giving each as many lanes as the result has. */
static bool copy_runs(const Call *call, const Operand *in, size_t from, size_t in_step, size_t to,
                      size_t out_step, size_t rows, size_t length)
{
    size_t size = call->kernels->size;
    size_t lanes = call->out.lanes;
    if (length == 0)
        return true;
    char *source = element_at(in->data, from * in->lanes, size);
    char *target = element_at(call->out.data, to * lanes, size);
    if (rows == 1 && in->lanes == lanes && length * lanes < PARALLEL_FROM) {
        memcpy(target, source, length * lanes * size);
        return true;
    }
    Walk walk = {.kernels = call->kernels, .prim = PRIM_COPY, .data = {source, [OUT] = target}};
    add_axis(&walk, (Axis){lanes, {in->lanes > 1, [OUT] = 1}});
    add_axis(&walk, (Axis){length, {in->lanes, [OUT] = lanes}});
    add_axis(&walk, (Axis){rows, {in_step * in->lanes, [OUT] = out_step * lanes}});
    return walk_run(call->cx, &walk);
}

bool run_slice(const Call *call)
{
    AxisView view = axis_view(call->in->shape, call->op->axis);
    size_t length = call->op->length * view.inner;
    return copy_runs(call, call->in, call->op->start * view.inner, view.length * view.inner, 0,
                     length, view.outer, length);
}

bool run_concat(const Call *call)
{
    AxisView view = axis_view(call->out.shape, call->op->axis);
    size_t to = 0;
    for (size_t i = 0; i < call->arity; i++) {
        const Operand *in = &call->in[i];
        size_t length = in->shape->dims[call->op->axis] * view.inner;
        if (!copy_runs(call, in, 0, length, to, view.length * view.inner, view.outer, length))
            return false;
        to += length;
    }
    return true;
}

enum { FLIP_SIDE = 256 };

/* One square of a matrix, small enough for the cache. */
static bool flip_task(Context *cx, size_t number, void *data)
{
    const Call *call = data;
    size_t rows = call->in->shape->dims[0];
    size_t columns = call->in->shape->dims[1];
    size_t across = pieces_of(columns, FLIP_SIDE);
    size_t i = number / across * FLIP_SIDE;
    size_t j = number % across * FLIP_SIDE;
    size_t size = call->kernels->size;
    call->kernels->transpose(element_at(call->out.data, j * rows + i, size), rows,
                             element_at(call->in->data, i * columns + j, size), columns,
                             least_of(rows - i, FLIP_SIDE), least_of(columns - j, FLIP_SIDE));
    return keep_going(cx);
}

bool run_transpose(const Call *call)
{
    const Shape *shape = call->in->shape;
    const size_t *order = call->op->shape.dims;
    size_t lanes = call->out.lanes;
    if (shape->rank == 2 && order[0] == 1 && lanes == 1) {
        size_t tasks = pieces_of(shape->dims[0], FLIP_SIDE) * pieces_of(shape->dims[1], FLIP_SIDE);
        return parallel_for(call->cx, tasks, flip_task, (void *)call);
    }
    Walk walk = {.kernels = call->kernels,
                 .prim = PRIM_COPY,
                 .data = {call->in->data, [OUT] = call->out.data}};
    add_axis(&walk, (Axis){lanes, {1, [OUT] = 1}});
    size_t stride = lanes;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        AxisView view = axis_view(shape, (int)order[axis]);
        add_axis(&walk, (Axis){view.length, {view.inner * lanes, [OUT] = stride}});
        stride *= view.length;
    }
    return walk_run(call->cx, &walk);
}
