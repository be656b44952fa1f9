/* runtime/model/nodes.c: see nodes.h. A loaded node is added as a traced one is, so the table's
 * shape rules are its validation. */
#include "runtime/model/nodes.h"

#include <string.h>
#include <strings.h>

#include "runtime/array/special.h"
#include "runtime/formula/build.h"

static const char *const prim_keys[PRIM_COUNT] = {
#define MAP(prim, ...) [PRIM_##prim] = #prim,
#define ARRAY(prim, ...) [PRIM_##prim] = #prim,
#include "runtime/array/primitives.def"
};

PrimKey prim_key(Prim prim)
{
    PrimKey key = {{0}};
    for (size_t i = 0; prim_keys[prim][i]; i++) {
        char c = prim_keys[prim][i];
        key.chars[i] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    return key;
}

bool *nodes_in_use(Context *cx, const Rooted *rooted)
{
    const Graph *graph = rooted->graph;
    bool *used = NEW(cx, bool, graph->nodes.count);
    for (NodeId id = (NodeId)graph->nodes.count - 1; used && id >= 0; id--) {
        used[id] |= id == rooted->output || id == rooted->fault;
        for (int i = 0; used[id] && i < graph_node(graph, id)->arity; i++)
            used[graph_arg(graph, id, i)] = true;
    }
    return used;
}

NodeId node_copy(Context *cx, Graph *target, const Node *node, const NodeId *args)
{
    return node->op.prim == PRIM_CONSTANT
               ? graph_constant(cx, target, &node->constant)
               : graph_apply(cx, target, &node->op, args, (size_t)node->arity);
}

bool nodes_copy(Context *cx, const Rooted *from, Rooted *to, NodeCopier *copier, void *data)
{
    size_t count = from->graph->nodes.count;
    bool *used = nodes_in_use(cx, from);
    NodeId *images = used ? NEW(cx, NodeId, count) : NULL;
    VECTOR(NodeId) args = {0};
    bool ok = images != NULL;
    for (size_t id = 0; ok && id < count; id++) {
        const Node *node = graph_node(from->graph, (NodeId)id);
        args.count = 0;
        for (int i = 0; ok && used[id] && i < node->arity; i++)
            ok = PUSH(cx, &args, images[node->args[i]]);
        if (ok && used[id])
            ok = (images[id] = copier(cx, to->graph, node, args.items, data)) != NO_NODE;
    }
    if (ok) {
        to->output = images[from->output];
        to->fault = from->fault == NO_NODE ? NO_NODE : images[from->fault];
    }
    mem_free(args.items);
    mem_free(images);
    mem_free(used);
    return ok;
}

/* Settings that are zero are left out, so one that is added later changes no older node. */
static json_t *describe_settings(Archive *archive, json_t *json, const Operation *op)
{
    if (op->axis)
        json = archive_put(archive, json, "axis", json_integer(op->axis));
    if (op->prim == PRIM_SPECIAL)
        json = archive_put(archive, json, "function", json_string(special_name(op->start)));
    else if (op->start)
        json = archive_put(archive, json, "start", json_integer((json_int_t)op->start));
    if (op->length)
        json = archive_put(archive, json, "length", json_integer((json_int_t)op->length));
    if (op->shape.rank)
        json = archive_put(archive, json, "shape", archive_shape(archive, &op->shape));
    if (op->absorbing)
        json = archive_put(archive, json, "absorbing", json_true());
    if (op->backwards)
        json = archive_put(archive, json, "backwards", json_true());
    return json;
}

static bool read_setting(Archive *archive, const char *key, const json_t *json, Operation *op)
{
    if (strcmp(key, "axis") == 0) {
        json_int_t axis = json_integer_value(json);
        op->axis = (int)axis;
        return (json_is_integer(json) && axis >= ALL_AXES && axis < MAX_RANK) ||
               archive_damaged(archive, "an axis is out of range");
    }
    if (strcmp(key, "function") == 0 && json_is_string(json))
        return special_named(json_string_value(json), &op->start) ||
               archive_unknown(archive, "function", json_string_value(json));
    if (strcmp(key, "start") == 0 && op->prim != PRIM_SPECIAL)
        return archive_get_count(archive, json, &op->start);
    if (strcmp(key, "length") == 0)
        return archive_get_count(archive, json, &op->length);
    if (strcmp(key, "shape") == 0)
        return archive_get_shape(archive, json, &op->shape);
    if (strcmp(key, "absorbing") == 0)
        op->absorbing = json_is_true(json);
    else if (strcmp(key, "backwards") == 0)
        op->backwards = json_is_true(json);
    else if (strcmp(key, "op") != 0 && strcmp(key, "of") != 0)
        return archive_unknown(archive, "setting", key);
    return true;
}

static json_t *describe_node(Archive *archive, const Node *node, const NodeId *positions)
{
    json_t *json = json_pack("{ss}", "op", prim_key(node->op.prim).chars);
    if (node->op.prim == PRIM_CONSTANT && node->shape.rank == 0)
        return archive_put(archive, json, "value", archive_number(tensor_get(&node->constant, 0)));
    if (node->op.prim == PRIM_CONSTANT)
        return archive_put(archive, json, "tensor",
                           archive_share(archive, "constant", &node->constant));
    if (node->arity > 0) {
        json_t *operands = json_array();
        for (int i = 0; i < node->arity; i++)
            operands = archive_append(archive, operands, json_integer(positions[node->args[i]]));
        json = archive_put(archive, json, "of", operands);
    }
    return describe_settings(archive, json, &node->op);
}

json_t *nodes_describe(Archive *archive, const Rooted *rooted)
{
    size_t count = rooted->graph->nodes.count;
    bool *used = nodes_in_use(archive->cx, rooted);
    NodeId *positions = used ? NEW(archive->cx, NodeId, count) : NULL;
    json_t *nodes = positions ? json_array() : NULL;
    for (size_t id = 0; nodes && id < count; id++) {
        positions[id] = (NodeId)json_array_size(nodes);
        if (used[id])
            nodes = archive_append(
                archive, nodes,
                describe_node(archive, graph_node(rooted->graph, (NodeId)id), positions));
    }
    json_t *json = archive_put(archive, json_object(), "nodes", nodes);
    if (positions)
        json = archive_put(archive, json, "output", json_integer(positions[rooted->output]));
    if (positions && rooted->fault != NO_NODE)
        json = archive_put(archive, json, "fault", json_integer(positions[rooted->fault]));
    mem_free(positions);
    mem_free(used);
    return json;
}

typedef struct {
    Archive *archive;
    Graph *graph;
    VECTOR(NodeId) made; /* by position in the file */
    VECTOR(NodeId) args;
    VECTOR(Tensor) operands;
} Reader;

static NodeId read_reference(Reader *reader, const json_t *json)
{
    size_t position;
    if (!archive_get_count(reader->archive, json, &position))
        return NO_NODE;
    if (position < reader->made.count)
        return reader->made.items[position];
    archive_damaged(reader->archive, "a node refers to one that is not before it");
    return NO_NODE;
}

static NodeId read_constant(Reader *reader, const json_t *json)
{
    Archive *archive = reader->archive;
    const json_t *name = json_object_get(json, "tensor");
    double x;
    Tensor tensor = {&x, DOUBLE, SCALAR};
    bool ok = name ? archive_get_tensor(archive, name, false, &tensor)
                   : archive_get_number(archive, json_object_get(json, "value"), &x);
    return ok ? graph_constant(archive->cx, reader->graph, &tensor) : NO_NODE;
}

static bool read_operands(Reader *reader, const json_t *list)
{
    Context *cx = reader->archive->cx;
    reader->args.count = reader->operands.count = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        NodeId arg = read_reference(reader, json_array_get(list, i));
        if (arg == NO_NODE || !PUSH(cx, &reader->args, arg) ||
            !PUSH(cx, &reader->operands, (Tensor){.shape = graph_shape(reader->graph, arg)}))
            return false;
    }
    return true;
}

static bool read_prim(Archive *archive, const json_t *json, Prim *prim)
{
    const char *key = archive_get_text(archive, json, "op");
    if (!key)
        return false;
    for (*prim = 0; *prim < PRIM_COUNT; ++*prim)
        if (strcasecmp(key, prim_keys[*prim]) == 0)
            return *prim != PRIM_TOTAL || archive_damaged(archive, "a formula sums over examples");
    return archive_unknown(archive, "primitive", key);
}

static NodeId read_node(Reader *reader, json_t *json)
{
    Archive *archive = reader->archive;
    Context *cx = archive->cx;
    Operation op = {0};
    if (!read_prim(archive, json, &op.prim))
        return NO_NODE;
    if (op.prim == PRIM_CONSTANT)
        return read_constant(reader, json);
    const char *key;
    json_t *setting;
    json_object_foreach(json, key, setting)
    {
        if (!read_setting(archive, key, setting, &op))
            return NO_NODE;
    }
    if (!read_operands(reader, json_object_get(json, "of")))
        return NO_NODE;
    Shape shape;
    if (!operation_shape(cx, &op, reader->operands.items, reader->args.count, &shape)) {
        archive_damaged(archive, "%s", cx->fault.message);
        return NO_NODE;
    }
    return archive_spend(archive, shape_extent(&shape))
               ? graph_apply(cx, reader->graph, &op, reader->args.items, reader->args.count)
               : NO_NODE;
}

bool nodes_read(Archive *archive, const json_t *json, Rooted *rooted)
{
    Reader reader = {.archive = archive, .graph = rooted->graph};
    const json_t *nodes = archive_get_list(archive, json, "nodes");
    const json_t *fault = json_object_get(json, "fault");
    bool ok = nodes != NULL;
    for (size_t i = 0; ok && i < json_array_size(nodes); i++) {
        NodeId id = read_node(&reader, json_array_get(nodes, i));
        ok = id != NO_NODE && PUSH(archive->cx, &reader.made, id);
    }
    rooted->output = ok ? read_reference(&reader, json_object_get(json, "output")) : NO_NODE;
    ok = rooted->output != NO_NODE;
    rooted->fault = ok && fault ? read_reference(&reader, fault) : NO_NODE;
    if (ok && fault)
        ok = rooted->fault != NO_NODE && (graph_shape(rooted->graph, rooted->fault).rank == 0 ||
                                          archive_damaged(archive, "a fault is not one number"));
    mem_free(reader.made.items);
    mem_free(reader.args.items);
    mem_free(reader.operands.items);
    return ok;
}
