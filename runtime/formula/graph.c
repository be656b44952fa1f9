/* runtime/formula/graph.c: adding nodes, and finding those that are there already. */
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/formula/build.h"

/* Open addressing. The table is at most half full, and its size is a power of two. */
typedef struct Bucket {
    uint32_t hash; /* never 0 in a bucket that is used */
    NodeId id;
} Bucket;

enum { FIRST_BUCKETS = 256, FIRST_NODES = 64, MOST_NODES = 1 << 28 };

Graph *graph_new(Context *cx)
{
    Graph *graph = NEW(cx, Graph, 1);
    if (!graph)
        return NULL;
    graph->bucket_count = FIRST_BUCKETS;
    graph->buckets = NEW(cx, Bucket, FIRST_BUCKETS);
    if (graph->buckets && RESERVE(cx, &graph->nodes, FIRST_NODES))
        return graph;
    graph_free(graph);
    return NULL;
}

void graph_free(Graph *graph)
{
    if (!graph)
        return;
    mem_free(graph->nodes.items);
    mem_free(graph->buckets);
    arena_free(&graph->arena);
    mem_free(graph);
}

static size_t constant_bytes(const Node *node)
{
    return shape_count(&node->shape) * precision_size(node->constant.precision);
}

static uint32_t hash_of(const Node *node)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = (node->op.prim * odd + node->op.start) * odd + node->op.length;
    for (int i = 0; i < node->arity; i++)
        hash = mix_bits(hash * odd + (uint64_t)node->args[i]);
    if (node->borrowed)
        hash += (uintptr_t)node->constant.data;
    else if (node->op.prim == PRIM_CONSTANT)
        hash = hash_bytes(node->constant.data, constant_bytes(node), hash);
    return (uint32_t)mix_bits(hash) | 1U << 31;
}

static bool same_node(const Node *a, const Node *b)
{
    const Operation *p = &a->op;
    const Operation *q = &b->op;
    if (p->prim != q->prim || a->arity != b->arity || p->axis != q->axis || p->start != q->start ||
        p->length != q->length || p->absorbing != q->absorbing || p->backwards != q->backwards ||
        !shape_equal(&p->shape, &q->shape) || a->borrowed != b->borrowed ||
        a->constant.precision != b->constant.precision)
        return false;
    if (a->borrowed)
        return a->constant.data == b->constant.data;
    if (a->constant.data)
        return memcmp(a->constant.data, b->constant.data, constant_bytes(a)) == 0;
    return a->arity == 0 || memcmp(a->args, b->args, (size_t)a->arity * sizeof(NodeId)) == 0;
}

/* The bucket of an equal node, or the empty one where it belongs. */
static Bucket *bucket_for(const Graph *graph, const Node *node, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        Bucket *bucket = &graph->buckets[i & (graph->bucket_count - 1)];
        if (!bucket->hash ||
            (bucket->hash == hash && node && same_node(node, graph_node(graph, bucket->id))))
            return bucket;
    }
}

static bool make_room(Context *cx, Graph *graph)
{
    size_t count = graph->bucket_count;
    if (2 * graph->nodes.count < count)
        return true;
    if (graph->nodes.count >= MOST_NODES)
        return fail(cx, "the formula has more than %d steps", MOST_NODES);
    Bucket *old = graph->buckets;
    Bucket *grown = keep_going(cx) ? NEW(cx, Bucket, 2 * count) : NULL;
    if (!grown)
        return false;
    graph->buckets = grown;
    graph->bucket_count = 2 * count;
    for (size_t i = 0; i < count; i++)
        if (old[i].hash)
            *bucket_for(graph, NULL, old[i].hash) = old[i];
    mem_free(old);
    return true;
}

static void *keep(Context *cx, Graph *graph, const void *bytes, size_t count)
{
    void *copy = arena_zeroed(cx, &graph->arena, count, 1);
    return copy && count ? memcpy(copy, bytes, count) : copy;
}

/* What `node` points to is copied if the node is new. */
static NodeId intern(Context *cx, Graph *graph, Node *node)
{
    if (!make_room(cx, graph))
        return NO_NODE;
    uint32_t hash = hash_of(node);
    Bucket *bucket = bucket_for(graph, node, hash);
    if (bucket->hash)
        return bucket->id;
    node->site = graph->site;
    node->args = keep(cx, graph, node->args, (size_t)node->arity * sizeof(NodeId));
    if (!node->args)
        return NO_NODE;
    if (node->constant.data && !node->borrowed) {
        node->constant.data = keep(cx, graph, node->constant.data, constant_bytes(node));
        if (!node->constant.data)
            return NO_NODE;
    }
    if (!PUSH(cx, &graph->nodes, *node))
        return NO_NODE;
    *bucket = (Bucket){hash, (NodeId)graph->nodes.count - 1};
    return bucket->id;
}

NodeId graph_find(const Graph *graph, Prim prim, NodeId a)
{
    Node node = {.op.prim = prim, .arity = 1, .args = &a};
    const Bucket *bucket = bucket_for(graph, &node, hash_of(&node));
    return bucket->hash ? bucket->id : NO_NODE;
}

static NodeId add_constant(Context *cx, Graph *graph, Tensor tensor, bool borrowed)
{
    return intern(cx, graph,
                  &(Node){.op = {.prim = PRIM_CONSTANT, .shape = tensor.shape},
                          .shape = tensor.shape,
                          .constant = tensor,
                          .borrowed = borrowed});
}

NodeId graph_number(Context *cx, Graph *graph, double x)
{
    return add_constant(cx, graph, (Tensor){&x, DOUBLE, SCALAR}, false);
}

NodeId graph_constant(Context *cx, Graph *graph, const Tensor *tensor)
{
    if (shape_count(&tensor->shape) > COPIED_CONSTANT)
        return add_constant(cx, graph, *tensor, true);
    double cells[COPIED_CONSTANT];
    Tensor wide = {cells, DOUBLE, tensor->shape};
    tensor_copy(&wide, tensor);
    return add_constant(cx, graph, wide, false);
}

NodeId graph_zeros(Context *cx, Graph *graph, Shape shape)
{
    double *zeros = NEW(cx, double, shape_count(&shape));
    NodeId id = zeros ? add_constant(cx, graph, (Tensor){zeros, DOUBLE, shape}, false) : NO_NODE;
    mem_free(zeros);
    return id;
}

bool graph_is_number(const Graph *graph, NodeId id, double *x)
{
    const Node *node = graph_node(graph, id);
    if (node->op.prim != PRIM_CONSTANT || shape_count(&node->shape) != 1)
        return false;
    *x = tensor_get(&node->constant, 0);
    return true;
}

/* A small result of constants is worked out at once. */
static NodeId fold(const Draft *draft, const Tensor *operands)
{
    Prim prim = draft->op.prim;
    if (draft->arity == 0 || prim == PRIM_TOTAL || shape_count(&draft->shape) > COPIED_CONSTANT)
        return NO_REWRITE;
    for (size_t i = 0; i < draft->arity; i++)
        if (graph_prim(draft->graph, draft->args[i]) != PRIM_CONSTANT)
            return NO_REWRITE;
    double cells[COPIED_CONSTANT];
    bool picks = prim == PRIM_SLICE || prim == PRIM_TAKE; /* no need to widen the whole table */
    Tensor result = {cells, picks ? operands[0].precision : DOUBLE, draft->shape};
    if (!operation_run(draft->cx, &draft->op, operands, draft->arity, &result))
        return NO_NODE;
    return graph_constant(draft->cx, draft->graph, &result);
}

static NodeId add_draft(const Draft *draft)
{
    Prim prim = draft->op.prim;
    Node node = {
        .op = draft->op,
        .shape = draft->shape,
        .varying = prim == PRIM_EXAMPLE || prim == PRIM_UNIFORM,
        .parametric = prim == PRIM_PARAMETER,
        .arity = (int)draft->arity,
        .args = draft->args,
    };
    for (size_t i = 0; i < draft->arity; i++) {
        const Node *arg = graph_node(draft->graph, draft->args[i]);
        node.varying |= arg->varying && prim != PRIM_TOTAL;
        node.parametric |= arg->parametric;
    }
    return intern(draft->cx, draft->graph, &node);
}

NodeId graph_apply(Context *cx, Graph *graph, const Operation *op, const NodeId *args, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (args[i] == NO_NODE)
            return NO_NODE;
    Tensor few[3] = {0};
    Tensor *operands = count <= COUNT_OF(few) ? few : NEW(cx, Tensor, count);
    if (!operands)
        return NO_NODE;
    for (size_t i = 0; i < count; i++) {
        const Node *arg = graph_node(graph, args[i]);
        operands[i] = (Tensor){arg->constant.data, arg->constant.precision, arg->shape};
    }
    Draft draft = {.cx = cx, .graph = graph, .op = *op, .args = args, .arity = count};
    bool fits = operation_shape(cx, op, operands, count, &draft.shape);
    NodeId id = fits ? fold(&draft, operands) : NO_NODE;
    if (operands != few)
        mem_free(operands);
    if (id == NO_REWRITE && count > 0) {
        graph->nesting++;
        id = graph_rewrite(&draft);
        graph->nesting--;
    }
    return id == NO_REWRITE ? add_draft(&draft) : id;
}

NodeId graph_parameter(Context *cx, Graph *graph, size_t start, Shape shape)
{
    Operation op = {.prim = PRIM_PARAMETER, .start = start, .shape = shape};
    return graph_apply(cx, graph, &op, NULL, 0);
}

NodeId graph_example(Context *cx, Graph *graph, int input, Shape shape)
{
    Operation op = {.prim = PRIM_EXAMPLE, .start = (size_t)input, .shape = shape};
    return graph_apply(cx, graph, &op, NULL, 0);
}

NodeId graph_unary(Context *cx, Graph *graph, Prim prim, NodeId a)
{
    return graph_apply(cx, graph, &(Operation){.prim = prim}, &a, 1);
}

NodeId graph_binary(Context *cx, Graph *graph, Prim prim, NodeId a, NodeId b)
{
    return graph_apply(cx, graph, &(Operation){.prim = prim}, (NodeId[]){a, b}, 2);
}

NodeId graph_select(Context *cx, Graph *graph, NodeId condition, NodeId then, NodeId otherwise)
{
    return graph_apply(cx, graph, &(Operation){.prim = PRIM_SELECT},
                       (NodeId[]){condition, then, otherwise}, 3);
}

NodeId graph_reduce(Context *cx, Graph *graph, Prim prim, NodeId a, int axis)
{
    return graph_apply(cx, graph, &(Operation){.prim = prim, .axis = axis}, &a, 1);
}

NodeId graph_reshape(Context *cx, Graph *graph, NodeId a, Shape shape)
{
    return graph_apply(cx, graph, &(Operation){.prim = PRIM_RESHAPE, .shape = shape}, &a, 1);
}

NodeId graph_broadcast(Context *cx, Graph *graph, NodeId a, Shape shape)
{
    return graph_apply(cx, graph, &(Operation){.prim = PRIM_BROADCAST, .shape = shape}, &a, 1);
}

NodeId graph_slice(Context *cx, Graph *graph, NodeId a, int axis, size_t start, size_t length)
{
    Operation op = {.prim = PRIM_SLICE, .axis = axis, .start = start, .length = length};
    return graph_apply(cx, graph, &op, &a, 1);
}

NodeId graph_concat(Context *cx, Graph *graph, const NodeId *parts, size_t count, int axis)
{
    return graph_apply(cx, graph, &(Operation){.prim = PRIM_CONCAT, .axis = axis}, parts, count);
}

bool *graph_ancestors(Context *cx, const Graph *graph, NodeId output)
{
    bool *marks = NEW(cx, bool, (size_t)output + 1);
    if (!marks)
        return NULL;
    marks[output] = true;
    for (NodeId id = output; id >= 0; id--)
        for (int i = 0; marks[id] && i < graph_node(graph, id)->arity; i++)
            marks[graph_arg(graph, id, i)] = true;
    return marks;
}

/* Node `id` of `source` in `target`, given the images of the nodes before it. */
static NodeId image_of(Context *cx, Graph *target, const Graph *source, NodeId id,
                       const NodeId *images)
{
    const Node node = *graph_node(source, id);
    bool changed = target != source;
    for (int i = 0; i < node.arity; i++)
        changed |= images[node.args[i]] != node.args[i];
    if (!changed)
        return id;
    if (node.op.prim == PRIM_CONSTANT)
        return graph_constant(cx, target, &node.constant);
    NodeId *args = NEW(cx, NodeId, (size_t)node.arity);
    if (!args)
        return NO_NODE;
    for (int i = 0; i < node.arity; i++)
        args[i] = images[node.args[i]];
    const void *site = target->site;
    target->site = node.site;
    NodeId image = graph_apply(cx, target, &node.op, args, (size_t)node.arity);
    target->site = site;
    mem_free(args);
    return image;
}

static NodeId rebuild(Context *cx, Graph *target, const Graph *source, NodeId output,
                      const NodeId *from, const NodeId *to, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (from[i] == NO_NODE || to[i] == NO_NODE)
            return NO_NODE;
    bool *wanted = output == NO_NODE ? NULL : graph_ancestors(cx, source, output);
    NodeId *images = wanted ? NEW(cx, NodeId, (size_t)output + 1) : NULL;
    bool ok = images != NULL;
    for (size_t i = 0; ok && i < count; i++)
        if (from[i] <= output) {
            images[from[i]] = to[i];
            wanted[from[i]] = false;
        }
    for (NodeId id = 0; ok && id <= output; id++)
        if (wanted[id]) {
            images[id] = image_of(cx, target, source, id, images);
            ok = images[id] != NO_NODE;
        }
    NodeId image = ok ? images[output] : NO_NODE;
    mem_free(wanted);
    mem_free(images);
    return image;
}

NodeId graph_substitute(Context *cx, Graph *graph, NodeId output, const NodeId *from,
                        const NodeId *to, size_t count)
{
    return rebuild(cx, graph, graph, output, from, to, count);
}

NodeId graph_import(Context *cx, Graph *target, const Graph *source, NodeId output)
{
    return rebuild(cx, target, source, output, NULL, NULL, 0);
}
