/* runtime/model/model.c: freezing a formula at its parameters. */
#include "runtime/model/model.h"

#include <stdlib.h>

#include "runtime/array/primitive.h"
#include "runtime/formula/build.h"

typedef struct {
    Context *cx; /* the caller's: it does the work, and keeps its limits meanwhile */
    Model *model;
    const Tensor *parameters;
    size_t charged;
} Freezer;

static bool new_tensor(Freezer *freezer, Shape shape, Precision precision, Tensor *tensor)
{
    Model *model = freezer->model;
    size_t bytes = shape_count(&shape) * precision_size(precision);
    if (!keep_going(freezer->cx) || !mem_charge(freezer->cx, bytes))
        return false;
    freezer->charged += bytes;
    *tensor = (Tensor){arena_zeroed(&model->cx, &model->arena, bytes, 1), precision, shape};
    return tensor->data != NULL;
}

static NodeId add_constant(Freezer *freezer, const Tensor *tensor)
{
    return graph_constant(&freezer->model->cx, freezer->model->roots.graph, tensor);
}

static NodeId add_copy(Freezer *freezer, Tensor tensor)
{
    Tensor copy = tensor;
    if (shape_count(&tensor.shape) > COPIED_CONSTANT) {
        if (!new_tensor(freezer, tensor.shape, tensor.precision, &copy))
            return NO_NODE;
        tensor_copy(&copy, &tensor);
    }
    return add_constant(freezer, &copy);
}

static NodeId add_result(Freezer *freezer, const Operation *op, const NodeId *args, size_t count,
                         Shape shape)
{
    Tensor result, *operands = NEW(freezer->cx, Tensor, count);
    for (size_t i = 0; operands && i < count; i++)
        operands[i] = graph_node(freezer->model->roots.graph, args[i])->constant;
    bool ok = operands && new_tensor(freezer, shape, freezer->model->precision, &result) &&
              operation_run(freezer->cx, op, operands, count, &result);
    mem_free(operands);
    return ok ? add_constant(freezer, &result) : NO_NODE;
}

/* A system whose matrix is fixed is factorised now, and not for each example. */
static NodeId add_inverse(Freezer *freezer, NodeId matrix)
{
    const Tensor *square = &graph_node(freezer->model->roots.graph, matrix)->constant;
    Tensor identity, inverse;
    if (!new_tensor(freezer, square->shape, DOUBLE, &identity) ||
        !new_tensor(freezer, square->shape, DOUBLE, &inverse))
        return NO_NODE;
    for (size_t i = 0, side = square->shape.dims[0]; i < side; i++)
        tensor_set(&identity, i * side + i, 1);
    return operation_run(freezer->cx, &(Operation){.prim = PRIM_SOLVE},
                         (Tensor[]){*square, identity}, 2, &inverse)
               ? add_constant(freezer, &inverse)
               : NO_NODE;
}

/* The position of an extreme is whole and in range, so the checks on it as an index say nothing. */
static NodeId simplify_position(Context *cx, Graph *graph, Prim prim, const NodeId *args)
{
    const Node *position = graph_node(graph, args[0]);
    if ((position->op.prim != PRIM_ARGMIN && position->op.prim != PRIM_ARGMAX) ||
        position->shape.rank > 0)
        return NO_REWRITE;
    size_t last = axis_view(&graph_node(graph, position->args[0])->shape, position->op.axis).length;
    double bound;
    if (prim == PRIM_EQ && args[0] == args[1])
        return graph_number(cx, graph, 1);
    bool idle = prim == PRIM_FLOOR || ((prim == PRIM_MAX || prim == PRIM_MIN) &&
                                       graph_is_number(graph, args[1], &bound) &&
                                       (prim == PRIM_MAX ? bound <= 1 : bound >= (double)last));
    return idle ? args[0] : NO_REWRITE;
}

static NodeId freeze_node(Context *cx, Graph *graph, const Node *node, const NodeId *args,
                          void *data)
{
    Freezer *freezer = data;
    const Tensor *flat = freezer->parameters;
    Prim prim = node->op.prim;
    if (shape_count(&node->shape) == 0)
        return add_constant(freezer, &(Tensor){&(double){0}, DOUBLE, node->shape});
    if (prim == PRIM_CONSTANT)
        return add_copy(freezer, node->constant);
    if (prim == PRIM_PARAMETER)
        return add_copy(freezer, (Tensor){element_at(flat->data, node->op.start,
                                                     precision_size(flat->precision)),
                                          flat->precision, node->shape});
    bool fixed = node->arity > 0;
    for (int i = 0; i < node->arity; i++)
        fixed = fixed && graph_prim(graph, args[i]) == PRIM_CONSTANT;
    if (fixed)
        return add_result(freezer, &node->op, args, (size_t)node->arity, node->shape);
    if (prim == PRIM_SOLVE && graph_prim(graph, args[0]) == PRIM_CONSTANT)
        return graph_binary(cx, graph, PRIM_MATMUL, add_inverse(freezer, args[0]), args[1]);
    NodeId simpler = node->arity > 0 && node->shape.rank == 0
                         ? simplify_position(cx, graph, prim, args)
                         : NO_REWRITE;
    return simpler != NO_REWRITE ? simpler : node_copy(cx, graph, node, args);
}

Model *model_new(Context *cx, const Rooted *formula, const Tensor *parameters)
{
    Model *model = calloc(1, sizeof(Model));
    if (!model) {
        fail_no_memory(cx, sizeof(Model));
        return NULL;
    }
    model->owners = 1;
    model->precision = parameters->precision;
    runtime_init(&model->runtime, 1);
    context_init(&model->cx, &model->runtime);
    Freezer freezer = {cx, model, parameters, 0};
    Rooted *roots = &model->roots;
    bool ok = (roots->graph = graph_new(&model->cx)) &&
              nodes_copy(&model->cx, formula, roots, freeze_node, &freezer) &&
              (model->plan = plan_new(&model->cx, roots->graph, &roots->output, 1, roots->fault,
                                      model->precision));
    mem_refund(cx->runtime, freezer.charged);
    if (ok)
        return model;
    if (model->cx.fault.status != STATUS_OK)
        cx->fault = model->cx.fault;
    model_release(model);
    return NULL;
}

void model_release(Model *model)
{
    if (!model || atomic_fetch_sub(&model->owners, 1) > 1)
        return;
    plan_free(model->plan);
    graph_free(model->roots.graph);
    arena_free(&model->arena);
    runtime_destroy(&model->runtime);
    free(model);
}

bool node_is_view(const Graph *graph, const Node *node, size_t *offset)
{
    *offset = 0;
    if (node->op.prim != PRIM_SLICE)
        return node->op.prim == PRIM_RESHAPE;
    AxisView view = axis_view(&graph_node(graph, node->args[0])->shape, node->op.axis);
    *offset = node->op.start * view.inner;
    return view.outer == 1;
}
