/* runtime/formula/stage.c: the steps of one stage of a plan, and places for their values.
 *
 * Steps keep the order of their nodes. A shared value has a place of its own for the whole run; a
 * varying one gives its place back after its last reader, so that a tile stays in the cache. */
#include "runtime/formula/planner.h"

enum { ALIGNMENT = 16 };
#define TO_THE_END INT32_MAX

static const Shape one_number = {0};
static const Place weights = {&one_number, 1, 0, IN_TILE, NULL};

static void place_shared(Planner *p, Place *place)
{
    size_t *size = &p->plan->shared_size;
    place->region = IN_SHARED;
    place->offset = place->count < ALIGNMENT ? *size : pieces_of(*size, ALIGNMENT) * ALIGNMENT;
    *size = place->offset + place->count;
}

static void place_alias(Planner *p, Value *value)
{
    const Value *whole = &p->values[value->recipe.args[0]];
    value->place.region = whole->place.region;
    value->place.constant = whole->place.constant;
    value->place.offset = whole->place.offset + value->recipe.offset;
    value->cell = whole->cell;
}

/* The cell of an operand that dies here, if an elementwise result can safely overwrite it. */
static Cell *cell_to_overwrite(const Planner *p, NodeId id)
{
    const Value *value = &p->values[id];
    Cell *found = NULL;
    for (int i = 0; prim_is_elementwise(value->recipe.prim) && i < value->recipe.arity; i++) {
        const Value *arg = &p->values[value->recipe.args[i]];
        if (!arg->cell || arg->cell->last_use != id)
            continue;
        if (arg->place.count == value->place.count && arg->place.offset == arg->cell->offset)
            found = arg->cell;
        else if (arg->cell->size >= value->place.count)
            return NULL;
    }
    return found;
}

static bool place_in_tile(Planner *p, NodeId id, Cell *cell)
{
    Value *value = &p->values[id];
    value->cell = cell ? cell : shelf_take(p->cx, &p->arena, &p->shelf, value->place.count);
    if (!value->cell)
        return false;
    value->cell->last_use = value->last_use;
    value->place.region = IN_TILE;
    value->place.offset = value->cell->offset;
    return true;
}

static Place rows_of(Planner *p, NodeId example, bool dense)
{
    Place place = p->values[example].place;
    size_t input = graph_node(p->graph, example)->op.start;
    Intake *intake = &p->stage->inputs[input];
    intake->read = true;
    intake->dense |= dense;
    intake->width = place.count;
    place.region = IN_ROWS + input;
    place.offset = 0;
    return place;
}

/* The places in `step->in` are the caller's to fill. */
static Place *make_operands(Planner *p, Step *step, size_t arity)
{
    Place *in = ARENA_NEW(p->cx, &p->plan->arena, Place, arity);
    step->in = in;
    step->arity = arity;
    p->plan->widest_step = most_of(p->plan->widest_step, arity);
    return in;
}

/* The step for a node, but for the place of its result. */
static bool draft_step(Planner *p, NodeId id, Step *step)
{
    const Recipe *recipe = &p->values[id].recipe;
    const Node *node = graph_node(p->graph, recipe->lead);
    *step = (Step){.kind = recipe->kind,
                   .evaluate = prim_evaluator(recipe->prim),
                   .positions = recipe->positions,
                   .offsets = recipe->offsets,
                   .window = {.shape = &one_number, .count = recipe->window},
                   .op = node->op,
                   .terms = recipe->terms,
                   .symmetric = recipe->symmetric};
    step->op.prim = recipe->prim;
    step->op.absorbing = recipe->absorbing;
    int missing = recipe->kind == STEP_TOTAL ? 2 - recipe->arity : recipe->kind == STEP_LOAD;
    Place *in = make_operands(p, step, (size_t)missing + (size_t)recipe->arity);
    if (!in)
        return false;
    for (int i = 0; i < missing; i++)
        in[i] = recipe->kind == STEP_LOAD ? rows_of(p, id, true) : weights;
    for (int i = 0; i < recipe->arity; i++) {
        NodeId arg = recipe->args[i];
        in[missing + i] = reads_lanes(recipe, i) ? p->values[arg].place : rows_of(p, arg, false);
    }
    return true;
}

static bool plan_shared(Planner *p, size_t stage)
{
    for (NodeId id = 0; id < p->end; id++) {
        Value *value = &p->values[id];
        if (!value->needed || value->stage != stage || varies(p, id) || is_total(p, id) ||
            value->recipe.arity == 0)
            continue;
        if (value->recipe.alias) {
            place_alias(p, value);
            continue;
        }
        Step step;
        if (!draft_step(p, id, &step))
            return false;
        place_shared(p, &value->place);
        step.out = value->place;
        if (step.out.count > 0 && !PUSH(p->cx, &p->stage->shared, step))
            return false;
    }
    return true;
}

static void use(Planner *p, NodeId id, NodeId until)
{
    Value *value = &p->values[id];
    if (!varies(p, id))
        return;
    value->in_pass = true;
    if (until > value->last_use)
        value->last_use = until;
}

/* Finds what the pass of a stage computes, and the last reader of each value. */
static void mark_pass(Planner *p, size_t stage)
{
    for (NodeId id = 0; id < p->end; id++) {
        Value *value = &p->values[id];
        value->in_pass = value->needed && is_total(p, id) && value->stage == stage + 1;
        value->done = false;
        value->last_use = id;
        value->cell = NULL;
    }
    for (size_t i = 0; i <= p->output_count; i++) {
        NodeId id = i < p->output_count ? p->outputs[i] : p->fault;
        if (id != NO_NODE && p->values[id].stage == stage)
            use(p, id, TO_THE_END);
    }
    for (NodeId id = p->end - 1; id >= 0; id--) {
        const Value *value = &p->values[id];
        for (int i = 0; value->in_pass && i < value->recipe.arity; i++)
            if (reads_lanes(&value->recipe, i))
                use(p, value->recipe.args[i], value->recipe.alias ? value->last_use : id);
    }
}

static bool is_one_run(const Step *step)
{
    enum { LONGEST = 128 }; /* a longer one may be worth sharing among the cores */
    bool fits = step->kind == STEP_APPLY && prim_is_elementwise(step->op.prim) &&
                step->out.count <= LONGEST;
    for (size_t i = 0; fits && i < step->arity; i++)
        fits = step->in[i].count == (step->in[i].region >= IN_TILE ? step->out.count : 1);
    return fits;
}

static bool add_tiled(Planner *p, Step *step)
{
    if (is_one_run(step))
        step->kind = STEP_RUN;
    step->cost = step_cost(step);
    p->stage->cost += step->cost;
    p->stage->searches |= step->op.prim == PRIM_NEAREST;
    for (size_t i = 0; i < step->arity; i++)
        if (lies_in_rows(&step->in[i])) {
            p->stage->inputs[step->in[i].region - IN_ROWS].products +=
                pieces_of(step->cost, step->in[i].count);
            p->stage->rows_cost += step->cost;
        }
    return PUSH(p->cx, &p->stage->tiled, *step);
}

static void place_totals(Planner *p, bool large)
{
    Stage *stage = p->stage;
    for (NodeId id = 0; id < p->end; id++) {
        Value *value = &p->values[id];
        if (!value->in_pass || !is_total(p, id) || value->large != large)
            continue;
        place_shared(p, &value->place);
        if (stage->sum_count == 0)
            stage->sum_start = value->place.offset;
        stage->sum_count = p->plan->shared_size - stage->sum_start;
    }
}

static bool place_total(Planner *p, Value *value, Step *step)
{
    Stage *stage = p->stage;
    if (step->kind == STEP_TOTAL_SCATTER)
        stage->scatters = true;
    else
        stage->largest_total = most_of(stage->largest_total, value->place.count);
    value->step = stage->tiled.count;
    step->out = value->place;
    step->large = value->large;
    step->stash = stage->stash_size;
    if (step->large && lies_in_rows(&step->in[1]))
        stage->inputs[step->in[1].region - IN_ROWS].stash = step->stash + step->in[0].count;
    if (step->large)
        stage->stash_size += step->in[0].count + step->in[1].count;
    if (value->recipe.arity >= 2)
        step->spare = step->in[weighted_side(step)];
    return true;
}

/* Room that only this step uses: a window, and the weighted operand of a total. */
static bool place_scratch(Planner *p, Step *step)
{
    size_t spare = step->kind == STEP_TWINS ? 0 : step->spare.count;
    if (spare + step->window.count == 0)
        return true;
    Cell *cell = shelf_take(p->cx, &p->arena, &p->shelf, spare + step->window.count);
    if (!cell)
        return false;
    step->spare.region = step->window.region = IN_TILE;
    step->spare.offset = cell->offset;
    step->window.offset = cell->offset + spare;
    shelf_give_back(&p->shelf, cell);
    return true;
}

static bool place_result(Planner *p, NodeId id, Step *step)
{
    Value *value = &p->values[id];
    bool first;
    NodeId twin = recipe_twin(p->graph, id, &step->twins, &first);
    if (!place_in_tile(p, id, cell_to_overwrite(p, id)))
        return false;
    step->out = value->place;
    if (twin <= id || twin >= p->end || !p->values[twin].in_pass)
        return true;
    if (!place_in_tile(p, twin, NULL))
        return false;
    p->values[twin].done = true;
    step->kind = STEP_TWINS;
    step->out = p->values[first ? id : twin].place;
    step->spare = p->values[first ? twin : id].place;
    return true;
}

static bool plan_tiled(Planner *p, NodeId id)
{
    Value *value = &p->values[id];
    const Recipe *recipe = &value->recipe;
    if (recipe->alias) {
        place_alias(p, value);
        return true;
    }
    if (recipe->kind == STEP_LOAD && value->place.count == 1) { /* its rows are lanes already */
        value->place = rows_of(p, id, true);
        return true;
    }
    Step step;
    if (!value->done &&
        !(draft_step(p, id, &step) &&
          (is_total(p, id) ? place_total(p, value, &step) : place_result(p, id, &step)) &&
          place_scratch(p, &step) && (step.out.count == 0 || add_tiled(p, &step))))
        return false;
    for (int i = 0; i < recipe->arity; i++) {
        Cell *cell = p->values[recipe->args[i]].cell;
        if (cell && cell->last_use == id)
            shelf_give_back(&p->shelf, cell);
    }
    return true;
}

/* A step that hands on the value of a node, in the stage where that becomes known. */
static bool plan_exit(Planner *p, size_t stage, NodeId id, Step step)
{
    if (p->values[id].stage != stage || p->values[id].place.count == 0)
        return true;
    Place *in = make_operands(p, &step, 1);
    if (!in)
        return false;
    *in = p->values[id].place;
    return add_tiled(p, &step);
}

static bool plan_pass(Planner *p, size_t stage)
{
    mark_pass(p, stage);
    p->shelf = (Shelf){.size = weights.count};
    place_totals(p, false);
    p->stage->small_sum_count = p->stage->sum_count;
    place_totals(p, true);
    for (NodeId id = 0; id < p->end; id++)
        if (p->values[id].in_pass && !plan_tiled(p, id))
            return false;
    p->stage->tile_size = p->shelf.size;
    if (p->fault != NO_NODE && !plan_exit(p, stage, p->fault, (Step){.kind = STEP_CHECK}))
        return false;
    for (size_t i = 0; i < p->output_count; i++)
        if (varies(p, p->outputs[i]) &&
            !plan_exit(p, stage, p->outputs[i], (Step){.kind = STEP_STORE, .result = i}))
            return false;
    return true;
}

bool plan_stage(Planner *p, size_t stage)
{
    p->stage = &p->plan->stages[stage];
    return plan_shared(p, stage) && plan_pass(p, stage);
}
