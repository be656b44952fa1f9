/* stdlib/labelled/kernels.c: a function of two vectors, applied to each row of a matrix and one
 * vector.
 *
 * The function is traced once. Its graph is then replayed on values, which may be Symbols, and
 * whatever depends on the row gets one more axis, last, with an entry for each row. Squared
 * distances and products with the row are taken from the matrix as it lies. */
#include "runtime/array/kernels.h"
#include "interp/list.h"
#include "interp/native.h"
#include "interp/trace.h"
#include "runtime/formula/build.h"

typedef enum {
    UNUSED,
    ONCE,     /* it is the same for all rows */
    EACH,     /* it has the axis of the rows */
    DISTANCE, /* as EACH: the squared distance of the row to `other` */
    PRODUCT,  /* as EACH: the product of the row with `other` */
} Form;

typedef struct {
    Form form;
    NodeId other;
} Part;

typedef struct {
    Object object;
    Graph *graph;
    List *borrowed;
    NodeId row, output, fault;
    Part *parts;
    size_t width; /* the most numbers that one node has for one row */
} Kernel;

static void kernel_children(Object *object, Visitor *visitor)
{
    visit_object(visitor, ((Kernel *)object)->borrowed);
}

static void kernel_destroy(Object *object)
{
    Kernel *kernel = (Kernel *)object;
    if (kernel->graph)
        graph_free(kernel->graph);
    mem_free(kernel->parts);
}

static const Type kernel_type = {
    .name = "a formula", .children = kernel_children, .destroy = kernel_destroy};

/* Tracing. The row is the graph's only parameter, so `parametric` tells what depends on it. */

/* Of two operands that are the row and a vector that is the same for all rows, that vector. */
static NodeId beside_row(const Kernel *kernel, const Node *node)
{
    for (int i = 0; node->arity == 2 && i < 2; i++) {
        const Node *other = graph_node(kernel->graph, node->args[1 - i]);
        if (node->args[i] == kernel->row && !other->parametric &&
            shape_equal(&other->shape, &graph_node(kernel->graph, kernel->row)->shape))
            return node->args[1 - i];
    }
    return NO_NODE;
}

static Part part_of(const Kernel *kernel, const Node *node)
{
    if (!node->parametric)
        return (Part){ONCE, NO_NODE};
    bool summed = node->op.prim == PRIM_SUM && graph_prim(kernel->graph, node->args[0]) == PRIM_MUL;
    if (!summed && node->op.prim != PRIM_MATMUL)
        return (Part){EACH, NO_NODE};
    const Node *product = summed ? graph_node(kernel->graph, node->args[0]) : node;
    const Node *factor = graph_node(kernel->graph, product->args[0]);
    bool squared = product->args[0] == product->args[1] && factor->op.prim == PRIM_SUB;
    NodeId other = beside_row(kernel, squared ? factor : product);
    return (Part){other == NO_NODE ? EACH : squared ? DISTANCE : PRODUCT, other};
}

static bool assign_forms(Context *cx, Kernel *kernel)
{
    Part *parts = kernel->parts = NEW(cx, Part, kernel->graph->nodes.count);
    if (!parts)
        return false;
    parts[kernel->output].form = ONCE;
    if (kernel->fault != NO_NODE)
        parts[kernel->fault].form = ONCE;
    kernel->width = 1;
    for (NodeId id = (NodeId)kernel->graph->nodes.count - 1; id >= 0; id--) {
        const Node *node = graph_node(kernel->graph, id);
        if (parts[id].form == UNUSED)
            continue;
        if (node->shape.rank == MAX_RANK)
            return fail(cx, "there is no axis left for the rows");
        parts[id] = part_of(kernel, node);
        if (parts[id].other != NO_NODE)
            parts[parts[id].other].form = ONCE;
        for (int i = 0; parts[id].other == NO_NODE && i < node->arity; i++)
            parts[node->args[i]].form = ONCE;
        if (node->parametric)
            kernel->width = most_of(kernel->width, shape_count(&node->shape));
    }
    return true;
}

static bool trace_kernel(Vm *vm, Kernel *kernel, Value function, Shape shape)
{
    Trace trace;
    Value result = FAILED;
    if (trace_begin(vm, &trace)) {
        kernel->row = graph_parameter(vm->cx, trace.graph, 0, shape);
        Value args[] = {trace_value(vm, kernel->row, false),
                        trace_value(vm, graph_example(vm->cx, trace.graph, INPUT_X, shape), false)};
        vm->formula_depth++;
        result = failed(args[0]) || failed(args[1]) ? FAILED : vm_call(vm, function, args, 2);
        vm->formula_depth--;
        release_values(args, COUNT_OF(args));
    }
    kernel->output = failed(result)
                         ? NO_NODE
                         : graph_reshape(vm->cx, trace.graph, trace_node(vm, result), SCALAR);
    release(result);
    kernel->fault = trace.fault;
    kernel->graph = trace.graph;
    kernel->borrowed = hold(trace.borrowed);
    trace.graph = NULL;
    trace_end(vm, &trace);
    return kernel->output != NO_NODE && assign_forms(vm->cx, kernel);
}

static Value native_trace_kernel(Vm *vm, const Value *args)
{
    Kernel *kernel = object_new(vm, &kernel_type, sizeof(Kernel));
    if (kernel && trace_kernel(vm, kernel, args[0], VECTOR_OF((size_t)as_scalar(args[1]))))
        return boxed(kernel);
    drop(kernel);
    return vm_recover(vm) ? NIL : FAILED;
}

static Value native_kernel_width(Vm *vm, const Value *args)
{
    (void)vm;
    return number((double)((const Kernel *)as_object(args[0]))->width);
}

/* Replaying. */

typedef struct {
    Vm *vm;
    const Kernel *kernel;
    Value rows, x;
    size_t count;    /* of the rows */
    Value *values;   /* for each node */
    Value *operands; /* room for those of any node */
} Replay;

static const Node *node_at(const Replay *r, NodeId id)
{
    return graph_node(r->kernel->graph, id);
}

static Shape with_axis(Shape shape, size_t length)
{
    shape.dims[shape.rank++] = length;
    return shape;
}

/* Takes `v`. */
static Value applied(Vm *vm, Operation op, Value v)
{
    Value result = value_apply(vm, &op, &v, 1);
    release(v);
    return result;
}

static Value reshaped(Vm *vm, Value v, Shape shape)
{
    return applied(vm, (Operation){.prim = PRIM_RESHAPE, .shape = shape}, v);
}

static Value flipped(Vm *vm, Value matrix)
{
    return applied(vm, (Operation){.prim = PRIM_TRANSPOSE, .shape = {2, {1, 0}}}, retain(matrix));
}

/* A node's value with the last axis, which is of length 1 if it may broadcast. */
static Value lifted(const Replay *r, NodeId id, bool whole)
{
    const Node *node = node_at(r, id);
    Value v = retain(r->values[id]);
    if (node->parametric || (node->shape.rank == 0 && !whole))
        return v;
    v = reshaped(r->vm, v, with_axis(node->shape, 1));
    Operation spread = {.prim = PRIM_BROADCAST, .shape = with_axis(node->shape, r->count)};
    return whole ? applied(r->vm, spread, v) : v;
}

/* Takes the operands. */
static Value apply_operands(const Replay *r, const Operation *op, int arity)
{
    Value result = value_apply(r->vm, op, r->operands, (size_t)arity);
    release_values(r->operands, (size_t)arity);
    return result;
}

static Value apply_lifted(const Replay *r, const Operation *op, const Node *node)
{
    for (int i = 0; i < node->arity; i++)
        r->operands[i] = op->prim == PRIM_TAKE && i == 1
                             ? retain(r->values[node->args[i]])
                             : lifted(r, node->args[i], op->prim == PRIM_CONCAT);
    return apply_operands(r, op, node->arity);
}

/* For a primitive that has no form over many rows. */
static Value row_by_row(const Replay *r, const Node *node)
{
    Value *results = NEW(r->vm->cx, Value, r->count);
    if (!results)
        return FAILED;
    for (size_t row = 0; row < r->count; row++) {
        for (int i = 0; i < node->arity; i++) {
            Shape shape = node_at(r, node->args[i])->shape;
            Value v = r->values[node->args[i]];
            r->operands[i] = node_at(r, node->args[i])->parametric
                                 ? reshaped(r->vm, value_slice(r->vm, v, shape.rank, row, 1), shape)
                                 : retain(v);
        }
        results[row] =
            reshaped(r->vm, apply_operands(r, &node->op, node->arity), with_axis(node->shape, 1));
    }
    Operation join = {.prim = PRIM_CONCAT, .axis = node->shape.rank};
    Value joined = value_apply(r->vm, &join, results, r->count);
    release_values(results, r->count);
    mem_free(results);
    return joined;
}

static Value each_product(const Replay *r, const Node *node)
{
    const Node *a = node_at(r, node->args[0]), *b = node_at(r, node->args[1]);
    Value left = r->values[node->args[0]], right = r->values[node->args[1]];
    if (!a->parametric && b->shape.rank == 1)
        return value_binary(r->vm, PRIM_MATMUL, left, right);
    if (!b->parametric && a->shape.rank == 1)
        return combine(r->vm, PRIM_MATMUL,
                       b->shape.rank == 1 ? retain(right) : flipped(r->vm, right), retain(left));
    if (a->shape.rank > 1 || b->shape.rank > 1)
        return row_by_row(r, node);
    return applied(r->vm, (Operation){.prim = PRIM_SUM},
                   value_binary(r->vm, PRIM_MUL, left, right));
}

static Value each_value(const Replay *r, const Node *node)
{
    Operation op = node->op;
    if (op.prim >= PRIM_SUM && op.prim <= PRIM_CUMSUM && op.axis == ALL_AXES) {
        Shape flat = MATRIX_OF(graph_count(r->kernel->graph, node->args[0]), r->count);
        op.axis = 0;
        Value folded = applied(r->vm, op, reshaped(r->vm, retain(r->values[node->args[0]]), flat));
        return reshaped(r->vm, folded, with_axis(node->shape, r->count));
    }
    switch (op.prim) {
    case PRIM_PARAMETER:
        return flipped(r->vm, r->rows);
    case PRIM_MATMUL:
        return each_product(r, node);
    case PRIM_TAKE:
        return node_at(r, node->args[1])->parametric ? row_by_row(r, node)
                                                     : apply_lifted(r, &op, node);
    case PRIM_RESHAPE:
    case PRIM_BROADCAST:
    case PRIM_TRANSPOSE:
        op.shape =
            with_axis(op.shape, op.prim == PRIM_TRANSPOSE ? (size_t)op.shape.rank : r->count);
        return apply_lifted(r, &op, node);
    default: /* those before TAKE work along an axis that they name, or element by element */
        return op.prim < PRIM_TAKE ? apply_lifted(r, &op, node) : row_by_row(r, node);
    }
}

static Value once_value(const Replay *r, const Node *node)
{
    if (node->op.prim == PRIM_EXAMPLE)
        return retain(r->x);
    if (node->op.prim == PRIM_CONSTANT)
        return node->shape.rank ? array_view(r->vm, boxed(r->kernel), &node->constant, false)
                                : number(tensor_get(&node->constant, 0));
    for (int i = 0; i < node->arity; i++)
        r->operands[i] = retain(r->values[node->args[i]]);
    return apply_operands(r, &node->op, node->arity);
}

static Value value_of(const Replay *r, NodeId id)
{
    Part part = r->kernel->parts[id];
    switch (part.form) {
    case UNUSED:
        return NIL;
    case ONCE:
        return once_value(r, node_at(r, id));
    case EACH:
        return each_value(r, node_at(r, id));
    default:
        return value_binary(r->vm, part.form == DISTANCE ? PRIM_SQUARES : PRIM_MATMUL, r->rows,
                            r->values[part.other]);
    }
}

/* The output, or NIL if the function is seen to reject a pair. */
static Value outcome(const Replay *r)
{
    if (r->kernel->fault != NO_NODE) {
        Value faults = reduce_all(r->vm, PRIM_SUM, retain(r->values[r->kernel->fault]));
        if (!failed(faults) && !as_symbol(faults) && as_scalar(faults) != 0)
            return NIL;
        if (failed(faults) || (as_symbol(faults) &&
                               !trace_require(r->vm, combine(r->vm, PRIM_EQ, faults, number(0)))))
            return FAILED;
    }
    return lifted(r, r->kernel->output, true);
}

static Value native_kernel_values(Vm *vm, const Value *args)
{
    const Kernel *kernel = (const Kernel *)as_object(args[0]);
    size_t nodes = kernel->graph->nodes.count, widest = 0, done = 0;
    for (size_t id = 0; id < nodes; id++)
        widest = most_of(widest, (size_t)graph_node(kernel->graph, (NodeId)id)->arity);
    Value *values = NEW(vm->cx, Value, nodes + widest);
    if (!values)
        return FAILED;
    size_t count = as_array(args[1])->tensor.shape.dims[0];
    Replay replay = {vm, kernel, args[1], args[2], count, values, values + nodes};
    while (done < nodes && !failed(values[done] = value_of(&replay, (NodeId)done)))
        done++;
    Value result = done == nodes ? outcome(&replay) : FAILED;
    release_values(values, done);
    mem_free(values);
    return result;
}

const Native kernels_natives[] = {
    /* nil if the function cannot be compiled for vectors of this length. */
    {"_trace_kernel(function, length)", native_trace_kernel, .kind = NATIVE_EFFECT},
    {"_kernel_width(traced)", native_kernel_width, .kind = NATIVE_PURE},
    {"_kernel_values(traced, rows, v)", native_kernel_values, .kind = NATIVE_TRACES},
    {0},
};
