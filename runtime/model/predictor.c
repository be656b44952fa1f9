/* runtime/model/predictor.c: running a model in memory that was set aside beforehand.
 *
 * Many examples take the steps of the model's plan, in one tile that is used again and again. For
 * one example, finding the operands would cost more than the arithmetic, so each node is bound to
 * its evaluator and its addresses once. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/formula/build.h"
#include "runtime/formula/steps.h"
#include "runtime/model/model.h"

enum { TILED_FROM = 4 }; /* examples */

typedef struct {
    Evaluator *evaluate;
    Call call;
} BoundNode;

struct Predictor {
    Model *model;
    VECTOR(BoundNode) nodes;
    Operand input, output, fault; /* of one example; `fault` may have no data */
    VECTOR(size_t) whole_columns;
    double *extremes; /* a row of the least inputs of a tile, and one of the greatest */
    Tile tile;        /* it has no stage if the output does not vary */
    size_t lanes;
    Run run;
    Batch batch;
    Tensor result;
    Arena arena;
    Runtime runtime;
    Context cx;
};

static bool run_on_numbers(const Call *call)
{
    const Operand *in = call->in;
    double a = operand_get(in, 0, 0), b = operand_get(in + (call->arity > 1), 0, 0);
    operand_set(&call->out, 0, 0,
                prim_on_numbers(call->op->prim, a, b, operand_get(in + call->arity - 1, 0, 0)));
    return true;
}

static bool run_draw(const Call *call)
{
    Random *random = &call->cx->random;
    for (size_t i = 0; i < call->out.count; i++)
        operand_set(&call->out, i, 0, random_uniform(random));
    return true;
}

static void *room_for(Predictor *predictor, size_t count)
{
    return arena_zeroed(&predictor->cx, &predictor->arena, count,
                        precision_size(predictor->model->precision));
}

static bool bind_call(Predictor *predictor, const Node *node, const Operand *values, Operand out)
{
    Context *cx = &predictor->cx;
    Operand *in = ARENA_NEW(cx, &predictor->arena, Operand, (size_t)node->arity);
    for (int i = 0; in && i < node->arity; i++)
        in[i] = values[node->args[i]];
    Prim prim = node->op.prim;
    Evaluator *evaluate = prim_is_elementwise(prim) && out.count == 1 ? run_on_numbers
                          : prim == PRIM_UNIFORM                      ? run_draw
                                                                      : prim_evaluator(prim);
    Call call = {cx, predictor->run.kernels, &node->op, in, (size_t)node->arity, out};
    return in && out.data && PUSH(cx, &predictor->nodes, (BoundNode){evaluate, call});
}

static bool bind_node(Predictor *predictor, NodeId id, Operand *values)
{
    const Model *model = predictor->model;
    const Node *node = graph_node(model->roots.graph, id);
    Operand *value = &values[id];
    size_t offset;
    *value = (Operand){NULL, model->precision, &node->shape, shape_count(&node->shape), 1};
    if (node->op.prim == PRIM_EXAMPLE) {
        value->data = predictor->input.data;
    } else if (node_is_view(model->roots.graph, node, &offset)) {
        value->data = element_at(values[node->args[0]].data, offset, predictor->run.kernels->size);
    } else if (node->op.prim != PRIM_CONSTANT) {
        value->data = room_for(predictor, value->count);
        return bind_call(predictor, node, values, *value);
    } else if (node->constant.precision == model->precision) {
        value->data = node->constant.data;
    } else if ((value->data = room_for(predictor, value->count))) {
        tensor_copy(&(Tensor){value->data, model->precision, node->shape}, &node->constant);
    }
    return value->data != NULL;
}

static bool bind_nodes(Predictor *predictor)
{
    const Model *model = predictor->model;
    const Rooted *roots = &model->roots;
    size_t count = roots->graph->nodes.count, width = model->input.width;
    predictor->input = (Operand){room_for(predictor, width), model->precision, NULL, width, 1};
    bool *used = nodes_in_use(&predictor->cx, roots);
    Operand *values = NEW(&predictor->cx, Operand, count);
    bool ok = predictor->input.data && used && values;
    for (NodeId id = 0; ok && (size_t)id < count; id++)
        ok = !used[id] || bind_node(predictor, id, values);
    if (ok)
        predictor->output = values[roots->output];
    if (ok && roots->fault != NO_NODE)
        predictor->fault = values[roots->fault];
    mem_free(values);
    mem_free(used);
    return ok;
}

/* With no totals a plan has one stage, whose shared steps are taken once and for all. */
static bool settle_tile(Predictor *predictor)
{
    const Model *model = predictor->model;
    Tile *tile = &predictor->tile;
    if (!graph_node(model->roots.graph, model->roots.output)->varying)
        return true;
    *tile = (Tile){.cx = &predictor->cx, .run = &predictor->run, .stage = model->plan->stages};
    size_t bytes = tile_furnish_alone(tile, NULL);
    char *memory = arena_zeroed(tile->cx, &predictor->arena, bytes + CACHE_LINE_BYTES, 1);
    tile->regions[IN_SHARED] = room_for(predictor, model->plan->shared_size);
    if (predictor->arena.failed)
        return false;
    tile_furnish_alone(tile, memory + -(uintptr_t)memory % CACHE_LINE_BYTES);
    predictor->lanes = tile->lanes;
    tile->lanes = 1;
    return tile_take_steps(tile, &tile->stage->shared);
}

/* A few evaluators ask for work space, such as a copy of a matrix to factorise. Pages that none
 * touches cost nothing. */
static bool set_aside(Predictor *predictor)
{
    enum { COPIES = 4, SLACK = 64 << 10 };
    const Graph *graph = predictor->model->roots.graph;
    size_t most = 0, lanes = most_of(predictor->lanes, 1);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const Node *node = graph_node(graph, (NodeId)i);
        size_t numbers = shape_count(&node->shape) * lanes;
        for (int j = 0; j < node->arity; j++)
            numbers += graph_count(graph, node->args[j]) *
                       (graph_node(graph, node->args[j])->varying ? lanes : 1);
        if (node->arity > 0 && !prim_is_elementwise(node->op.prim) && node->op.prim != PRIM_MATMUL)
            most = most_of(most, numbers);
    }
    size_t bytes = COPIES * most * sizeof(double) + SLACK;
    char *start = mem_alloc(&predictor->cx, bytes, 1);
    predictor->runtime.reserve = (Reserve){.start = start, .size = start ? bytes : 0};
    return start != NULL;
}

Predictor *predictor_new(Model *model)
{
    Predictor *predictor = calloc(1, sizeof(Predictor));
    if (!predictor)
        return NULL;
    Context *cx = &predictor->cx;
    const ModelRow *input = &model->input;
    predictor->model = model;
    predictor->runtime = (Runtime){.isa = model->runtime.isa, .threads = 1};
    context_init(cx, &predictor->runtime);
    cx->random = random_stream(0, atomic_fetch_add(&model->owners, 1));
    predictor->batch = (Batch){.inputs = {{.width = input->width}}};
    predictor->run = (Run){.plan = model->plan,
                           .kernels = kernels_for(cx, model->precision),
                           .batch = &predictor->batch,
                           .results = &predictor->result};
    predictor->extremes = ARENA_NEW(cx, &predictor->arena, double, 2 * input->width);
    bool ok = predictor->extremes && bind_nodes(predictor) && settle_tile(predictor);
    for (size_t i = 0; ok && i < input->width; i++)
        ok = !input->columns[i].whole || PUSH(cx, &predictor->whole_columns, i);
    if (ok && set_aside(predictor))
        return predictor;
    predictor_free(predictor);
    return NULL;
}

void predictor_free(Predictor *predictor)
{
    if (!predictor)
        return;
    mem_free(predictor->runtime.reserve.start);
    mem_free(predictor->nodes.items);
    mem_free(predictor->whole_columns.items);
    arena_free(&predictor->arena);
    model_release(predictor->model);
    free(predictor);
}

Model *predictor_model(const Predictor *predictor)
{
    return predictor->model;
}

const Fault *predictor_fault(const Predictor *predictor)
{
    return &predictor->cx.fault;
}

static inline bool column_holds(const ModelColumn *column, double x)
{
    return x >= column->low && x <= column->high && (!column->whole || x == floor(x));
}

static bool fail_input(Predictor *predictor, size_t row, const ModelColumn *column, double x)
{
    if (isnan(x))
        return fail(&predictor->cx, "example %zu: %s is missing", row + 1, column->name);
    return fail(&predictor->cx, "example %zu: %s is %s, and must be a %s number from %s to %s",
                row + 1, column->name, number_text(x).chars, column->whole ? "whole" : "finite",
                number_text(column->low).chars, number_text(column->high).chars);
}

static inline bool check_row(Predictor *predictor, const double *x, size_t row)
{
    const Model *model = predictor->model;
    for (size_t i = 0; i < model->input.width; i++)
        if (!column_holds(&model->input.columns[i], x[i]) && !(model->takes_missing && isnan(x[i])))
            return fail_input(predictor, row, &model->input.columns[i], x[i]);
    return true;
}

/* The extremes of each column clear most tiles at the speed of the kernels. */
static bool check_rows(Predictor *predictor, const double *xs, size_t first, size_t count)
{
    const ModelRow *input = &predictor->model->input;
    size_t width = input->width;
    const Kernels *kernels = kernels_for(&predictor->cx, DOUBLE);
    const double *rows = xs + first * width;
    double *least = predictor->extremes, *greatest = least + width;
    kernels->fold[PRIM_LEAST](&(Fold){least, rows, 1, count, width});
    kernels->fold[PRIM_GREATEST](&(Fold){greatest, rows, 1, count, width});
    bool clear = true;
    for (size_t i = 0; i < width; i++)
        clear &= least[i] >= input->columns[i].low && greatest[i] <= input->columns[i].high;
    for (size_t i = 0; i < predictor->whole_columns.count; i++)
        for (size_t at = predictor->whole_columns.items[i]; at < count * width; at += width)
            clear &= rows[at] == floor(rows[at]);
    for (size_t i = 0; !clear && i < count; i++)
        if (!check_row(predictor, rows + i * width, first + i))
            return false;
    return true;
}

static inline bool run_one(Predictor *predictor, const double *x, size_t row, double *out)
{
    if (!check_row(predictor, x, row))
        return false;
    const Operand input = predictor->input, output = predictor->output;
    if (input.precision == DOUBLE)
        memcpy(input.data, x, input.count * sizeof *x);
    for (size_t i = 0; input.precision == SINGLE && i < input.count; i++)
        operand_set(&input, i, 0, x[i]);
    const BoundNode *node = predictor->nodes.items;
    for (size_t left = predictor->nodes.count; left > 0; left--, node++)
        if (!node->evaluate(&node->call))
            return false;
    if (predictor->fault.data && operand_get(&predictor->fault, 0, 0) != 0)
        return fail(&predictor->cx, "the formula rejects example %zu", row + 1);
    for (size_t i = 0; i < output.count; i++)
        out[i] = operand_get(&output, i, 0);
    return true;
}

static bool run_tiles(Predictor *predictor, const double *xs, size_t count, double *out)
{
    Tile *tile = &predictor->tile;
    predictor->batch.inputs[INPUT_X].data = xs;
    predictor->batch.count = count;
    predictor->result = (Tensor){out, DOUBLE, SCALAR};
    predictor->run.key = random_bits(&predictor->cx.random);
    for (tile->first = 0; tile->first < count; tile->first += tile->lanes) {
        tile->lanes = least_of(predictor->lanes, count - tile->first);
        if (!check_rows(predictor, xs, tile->first, tile->lanes))
            return false;
        tile_load(tile, count - tile->first - tile->lanes);
        if (!tile_take_steps(tile, &tile->stage->tiled))
            return false;
    }
    return true;
}

bool predictor_run(Predictor *predictor, const double *xs, size_t count, double *out)
{
    predictor->cx.fault.status = STATUS_OK;
    if (count >= TILED_FROM && predictor->tile.stage)
        return run_tiles(predictor, xs, count, out);
    for (size_t i = 0; i < count; i++)
        if (!run_one(predictor, xs + i * predictor->input.count, i,
                     out + i * predictor->output.count))
            return false;
    return true;
}
