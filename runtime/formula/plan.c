/* runtime/formula/plan.c: which nodes of a graph a plan computes, in which stage, and how its
 * results are handed over. */
#include "runtime/formula/planner.h"

/* An output that joins shared parts end to end is delivered part by part. */
static size_t parts_of(const Planner *p, const NodeId *output, const NodeId **parts)
{
    const Node *node = graph_node(p->graph, *output);
    bool joined = node->op.prim == PRIM_CONCAT && node->op.axis == 0 && !node->varying;
    *parts = joined ? node->args : output;
    return joined ? (size_t)node->arity : 1;
}

static void count_readers(Planner *p)
{
    for (size_t i = 0; i < p->output_count; i++)
        p->readers[p->outputs[i]]++;
    if (p->fault != NO_NODE)
        p->readers[p->fault]++;
    for (NodeId id = p->end - 1; id >= 0; id--)
        for (int i = 0; p->readers[id] && i < graph_node(p->graph, id)->arity; i++)
            p->readers[graph_arg(p->graph, id, i)]++;
}

static void find_needed(Planner *p)
{
    count_readers(p);
    for (size_t i = 0; i < p->output_count; i++) {
        const NodeId *parts;
        for (size_t n = parts_of(p, &p->outputs[i], &parts); n > 0; n--)
            p->values[parts[n - 1]].needed = true;
    }
    if (p->fault != NO_NODE)
        p->values[p->fault].needed = true;
    for (NodeId id = p->end - 1; id >= 0; id--) {
        Recipe *recipe = &p->values[id].recipe;
        if (!p->values[id].needed)
            continue;
        recipe_for(p->graph, p->readers, id, recipe);
        for (int i = 0; i < recipe->arity; i++)
            p->values[recipe->args[i]].needed = true;
    }
}

static const void *constant_data(Planner *p, const Node *node)
{
    Precision precision = p->plan->precision;
    if (node->borrowed && node->constant.precision == precision)
        return node->constant.data;
    size_t count = shape_count(&node->shape);
    Tensor copy = {arena_zeroed(p->cx, &p->plan->arena, count, precision_size(precision)),
                   precision, node->shape};
    if (copy.data)
        tensor_copy(&copy, &node->constant);
    return copy.data;
}

/* All that is known of a node before any step is planned. */
static bool describe(Planner *p, NodeId id)
{
    static const Shape no_axes = {0};
    Plan *plan = p->plan;
    const Node *node = graph_node(p->graph, id);
    Value *value = &p->values[id];
    Place *place = &value->place;
    for (int i = 0; i < value->recipe.arity; i++)
        value->stage = most_of(value->stage, p->values[value->recipe.args[i]].stage);
    value->stage += is_total(p, id);
    value->large = recipe_is_large_total(p->graph, &value->recipe);
    plan->stage_count = most_of(plan->stage_count, value->stage + 1);

    Shape *shape = node->shape.rank ? ARENA_NEW(p->cx, &plan->arena, Shape, 1) : NULL;
    if (shape)
        *shape = node->shape;
    place->shape = shape ? shape : &no_axes;
    place->count = shape_count(&node->shape);
    if (node->op.prim == PRIM_CONSTANT) {
        place->constant = constant_data(p, node);
    } else if (node->op.prim == PRIM_PARAMETER) {
        place->region = IN_PARAMETERS;
        place->offset = node->op.start;
        plan->parameter_count = most_of(plan->parameter_count, place->offset + place->count);
    }
    return !plan->arena.failed;
}

static void plan_deliveries(Planner *p, size_t result)
{
    Plan *plan = p->plan;
    const NodeId *parts;
    size_t count = parts_of(p, &p->outputs[result], &parts);
    for (size_t i = 0, offset = 0; i < count; offset += p->values[parts[i++]].place.count) {
        const Value *value = &p->values[parts[i]];
        if (value->place.count == 0)
            continue;
        NodeId id = value->recipe.alias ? value->recipe.args[0] : parts[i];
        const Value *source = &p->values[id];
        bool summed = is_total(p, id) && value->stage + 1 == plan->stage_count;
        bool exclusive = summed && source->large && source->place.count == value->place.count &&
                         p->readers[id] == 1 && p->readers[parts[i]] == 1 &&
                         p->readers[p->outputs[result]] == 1;
        Delivery *delivery = &plan->deliveries.items[plan->deliveries.count++];
        *delivery = (Delivery){value->place, result, offset, summed, exclusive};
        if (exclusive)
            plan->stages[source->stage - 1].tiled.items[source->step].delivery = delivery;
    }
}

static bool make_plan(Planner *p)
{
    Plan *plan = p->plan;
    p->values = ARENA_NEW(p->cx, &p->arena, Value, (size_t)p->end);
    p->readers = ARENA_NEW(p->cx, &p->arena, int, (size_t)p->end);
    if (p->arena.failed)
        return false;
    find_needed(p);
    for (NodeId id = 0; id < p->end; id++)
        if (p->values[id].needed && !describe(p, id))
            return false;
    plan->stages = ARENA_NEW(p->cx, &plan->arena, Stage, plan->stage_count);
    if (!plan->stages)
        return false;
    for (size_t stage = 0; stage < plan->stage_count; stage++)
        if (!plan_stage(p, stage))
            return false;
    size_t most = 0; /* steps point to deliveries, which must not move */
    for (size_t i = 0; i < p->output_count; i++)
        most += parts_of(p, &p->outputs[i], &(const NodeId *){0});
    if (!RESERVE(p->cx, &plan->deliveries, most))
        return false;
    for (size_t i = 0; i < p->output_count; i++)
        if (!varies(p, p->outputs[i]))
            plan_deliveries(p, i);
    return true;
}

Plan *plan_new(Context *cx, const Graph *graph, const NodeId *outputs, size_t count, NodeId fault,
               Precision precision)
{
    double never;
    if (fault != NO_NODE && graph_is_number(graph, fault, &never) && never == 0)
        fault = NO_NODE;
    Planner p = {.cx = cx,
                 .graph = graph,
                 .outputs = outputs,
                 .output_count = count,
                 .fault = fault,
                 .end = fault + 1};
    for (size_t i = 0; i < count; i++) {
        if (outputs[i] == NO_NODE)
            return NULL;
        p.end = outputs[i] >= p.end ? outputs[i] + 1 : p.end;
    }
    p.plan = NEW(cx, Plan, 1);
    if (!p.plan)
        return NULL;
    p.plan->precision = precision;
    if (!make_plan(&p)) {
        plan_free(p.plan);
        p.plan = NULL;
    }
    arena_free(&p.arena);
    return p.plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; plan->stages && i < plan->stage_count; i++) {
        mem_free(plan->stages[i].shared.items);
        mem_free(plan->stages[i].tiled.items);
    }
    mem_free(plan->deliveries.items);
    arena_free(&plan->arena);
    mem_free(plan);
}
