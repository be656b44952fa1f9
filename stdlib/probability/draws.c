/* stdlib/probability/draws.c: making distributions, and the few draws that they are built on. */
#include "stdlib/probability/draws.h"

#include "interp/class.h"
#include "interp/library.h"
#include "interp/sample.h"
#include "runtime/array/special.h"

enum { MOST_REPLAYS = 1 << 20, MOST_TRACED_REPLAYS = 1 << 12, MOST_SWEPT = 64 };

Value call_library(Vm *vm, const char *name, const Value *args, size_t count)
{
    Value f = library_value(vm, name);
    return failed(f) ? FAILED : vm_call(vm, f, args, count);
}

static Sweep *current_sweep(const Vm *vm)
{
    return vm->sweep && vm->sweep->trace == vm->trace ? vm->sweep : NULL;
}

static Value abandon(Vm *vm, Sweep *sweep)
{
    sweep->abandoned = true;
    return vm->trace ? trace_refuse(vm, "a sum over this draw")
                     : vm_error(vm, "the outcomes of this draw cannot be listed");
}

static NodeId fresh_draw(Vm *vm, Shape shape)
{
    Operation op = {.prim = PRIM_UNIFORM, .start = ++vm->trace->placeholders, .shape = shape};
    return graph_apply(vm->cx, vm->trace->graph, &op, NULL, 0);
}

static Value native_noise(Vm *vm, const Value *args)
{
    Shape shape;
    if (!arg_shape(vm, args, 0, &shape))
        return FAILED;
    if (current_sweep(vm))
        return abandon(vm, vm->sweep);
    if (vm->trace)
        return trace_value(vm, fresh_draw(vm, shape), false);
    if (shape.rank == 0)
        return number(random_uniform(&vm->cx->random));
    Array *array = array_new(vm, shape, DOUBLE);
    for (size_t i = 0, count = shape_count(&shape); array && i < count; i++)
        tensor_set(&array->tensor, i, random_uniform(&vm->cx->random));
    return boxed(array);
}

static Value native_special(Vm *vm, const Value *args)
{
    Operation op = {.prim = PRIM_SPECIAL};
    if (!special_named(as_text(args[0])->chars, &op.start))
        return arg_error(vm, args, 0, "the name of a special function");
    Value operands[] = {args[1], is_nil(args[2]) ? number(0) : args[2],
                        is_nil(args[3]) ? number(0) : args[3]};
    Value all = combine(vm, PRIM_ADD, value_binary(vm, PRIM_ADD, operands[0], operands[1]),
                        retain(operands[2]));
    Operation spread = {.prim = PRIM_BROADCAST};
    bool ok = value_shape(all, &spread.shape);
    release(all);
    for (size_t i = 0; i < 3; i++)
        operands[i] = !ok                      ? FAILED
                      : is_scalar(operands[i]) ? operands[i]
                                               : value_apply(vm, &spread, &operands[i], 1);
    Value result = value_apply(vm, &op, operands, 3);
    release_values(operands, 3);
    return result;
}

/* The weight of a variable on a path that does not draw it. */
static NodeId idle_weight(Vm *vm, const Variable *variable)
{
    Context *cx = vm->cx;
    Graph *graph = vm->trace->graph;
    NodeId one = graph_number(cx, graph, 1);
    if (variable->count)
        return graph_binary(cx, graph, PRIM_EQ, variable->node, one);
    if (!variable->open)
        return one;
    NodeId hump = graph_binary(cx, graph, PRIM_MUL, variable->node,
                               graph_binary(cx, graph, PRIM_SUB, one, variable->node));
    return graph_binary(cx, graph, PRIM_MUL, graph_number(cx, graph, 6), hump);
}

/* The arms of a branch share variables, so that a mixture needs no more than its parts do. */
static bool take_variable(Vm *vm, Sweep *sweep, Variable wanted, size_t *position)
{
    size_t i = 0;
    for (const Variable *known = sweep->variables.items; i < sweep->variables.count; i++)
        if (!(vm->trace->drawn >> i & 1) && known[i].count == wanted.count &&
            known[i].open == wanted.open)
            break;
    if (i == MOST_SWEPT)
        return !failed(abandon(vm, sweep));
    vm->trace->drawn |= (uint64_t)1 << i;
    *position = i;
    if (i < sweep->variables.count)
        return true;
    wanted.node = fresh_draw(vm, SCALAR);
    wanted.weight = idle_weight(vm, &wanted);
    return wanted.weight != NO_NODE && PUSH(vm->cx, &sweep->variables, wanted);
}

static bool take_digit(Vm *vm, Sweep *sweep, size_t count, size_t *position)
{
    *position = sweep->used++;
    if (count == 0)
        return !failed(abandon(vm, sweep));
    return *position < sweep->digits.count || PUSH(vm->cx, &sweep->digits, (Digit){0, count});
}

static Value next_variable(Vm *vm, Sweep *sweep, Variable wanted, size_t *position)
{
    if (!sweep->replays)
        return take_variable(vm, sweep, wanted, position)
                   ? trace_value(vm, sweep->variables.items[*position].node, false)
                   : FAILED;
    if (!take_digit(vm, sweep, wanted.count ? wanted.count : sweep->nodes, position))
        return FAILED;
    double at = (double)sweep->digits.items[*position].at;
    return number(wanted.count ? at + 1 : (at + 0.5) / (double)sweep->nodes);
}

/* Takes `weight`, which holds for the examples that reach the running code. */
static Value where_reached(Vm *vm, const Sweep *sweep, Value weight, Value otherwise)
{
    if (!vm->trace || vm->trace->guard == sweep->guard)
        return weight;
    Value reached = trace_value(vm, vm->trace->guard, true);
    Value chosen = value_choose(vm, reached, weight, otherwise);
    release(reached);
    release(weight);
    return chosen;
}

static bool weigh_variable(Vm *vm, Sweep *sweep, size_t position, Value weight)
{
    Variable *variable = &sweep->variables.items[position];
    Value before = trace_value(vm, variable->weight, false);
    weight = where_reached(vm, sweep, weight, before);
    NodeId node = failed(weight) ? NO_NODE : trace_node(vm, weight);
    if (node != NO_NODE)
        variable->weight = node;
    release(before);
    release(weight);
    return node != NO_NODE;
}

static bool weigh_digit(Vm *vm, Sweep *sweep, size_t position, Value weight)
{
    weight = where_reached(vm, sweep, weight, number(sweep->digits.items[position].at == 0));
    if (!replace(&sweep->weight, combine(vm, PRIM_SCALE, retain(sweep->weight), weight)))
        return false;
    sweep->impossible = !vm->trace && sweep->weight.number == 0;
    return !sweep->impossible || fail(vm->cx, "this outcome is impossible");
}

static bool weigh_all(Vm *vm, Sweep *sweep, const size_t *positions, size_t count, Value weights,
                      double scale)
{
    Value each = combine(vm, PRIM_MUL, retain(weights), number(scale));
    bool ok = !failed(each);
    if (is_sequence(each))
        ok = replace(&each, value_reshape(vm, each, VECTOR_OF(count)));
    for (size_t i = 0; ok && i < count; i++)
        ok = (sweep->replays ? weigh_digit : weigh_variable)(
            vm, sweep, positions[i], is_sequence(each) ? value_item(vm, each, i) : retain(each));
    release(each);
    return ok;
}

static Value variables_in_shape(Vm *vm, Sweep *sweep, Variable wanted, Shape shape,
                                size_t *positions)
{
    if (shape.rank == 0)
        return next_variable(vm, sweep, wanted, positions);
    List *list = list_new(vm, 0);
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < shape_count(&shape); i++)
        ok = list_add(vm, list, next_variable(vm, sweep, wanted, &positions[i]));
    Value shaped = ok ? value_reshape(vm, boxed(list), shape) : FAILED;
    drop(list);
    return shaped;
}

static Value native_sweep(Vm *vm, const Value *args)
{
    Sweep *sweep = current_sweep(vm);
    Variable wanted = {.open = identical(args[3], TRUE)};
    Shape shape;
    size_t positions[MOST_SWEPT] = {0};
    if (!sweep)
        return vm_error(vm, "nothing is being summed or integrated");
    if (!arg_count(vm, args, 0, &wanted.count) || !arg_shape(vm, args, 1, &shape))
        return FAILED;
    if (shape_count(&shape) > MOST_SWEPT)
        return abandon(vm, sweep);
    Value t = variables_in_shape(vm, sweep, wanted, shape, positions);
    Value pair = failed(t) ? FAILED : vm_call(vm, args[2], &t, 1);
    double step = sweep->replays && !wanted.count ? 1 / (double)sweep->nodes : 1;
    bool ok = !failed(pair) &&
              weigh_all(vm, sweep, positions, shape_count(&shape), as_tuple(pair)->items[1], step);
    Value outcome = ok ? retain(as_tuple(pair)->items[0]) : FAILED;
    release(t);
    release(pair);
    return outcome;
}

static Value native_sweeping(Vm *vm, const Value *args)
{
    (void)args;
    return boolean(current_sweep(vm));
}

/* Steps to the next combination, as an odometer does. */
static bool advance(Sweep *sweep)
{
    const size_t reached = sweep->used;
    sweep->digits.count = reached < sweep->digits.count ? reached : sweep->digits.count;
    for (; sweep->digits.count > 0; sweep->digits.count--) {
        Digit *last = &sweep->digits.items[sweep->digits.count - 1];
        if (++last->at < last->count)
            return true;
    }
    return false;
}

/* How many combinations there are if all are like the one at hand. */
static double likely_combinations(const Sweep *sweep)
{
    double count = 1;
    for (size_t i = 0; i < sweep->digits.count; i++)
        count *= (double)sweep->digits.items[i].count;
    return count;
}

static bool replay_once(Vm *vm, Sweep *sweep, Value f, List *rows)
{
    Random before = vm->cx->random;
    sweep->used = 0;
    sweep->impossible = false;
    replace(&sweep->weight, number(1));
    Value outcome = vm_call(vm, f, NULL, 0);
    sweep->abandoned |= before.state[0] != vm->cx->random.state[0]; /* chance came in elsewhere */
    if (!sweep->impossible && !sweep->abandoned)
        return list_add(vm, rows, pair_of(vm, outcome, retain(sweep->weight)));
    release(outcome);
    return vm->trace ? !failed(outcome) : vm_recover(vm);
}

/* The list of (f(), its probability) for every combination of the draws that the call makes; or NIL
 * if they are too many, or not all finite. */
static Value native_replay(Vm *vm, const Value *args)
{
    size_t nodes = is_nil(args[1]) ? 0 : (size_t)args[1].number;
    Sweep sweep = {vm->trace, vm->trace ? vm->trace->guard : NO_NODE, true, .nodes = nodes};
    Sweep *outer = vm->sweep;
    List *rows = list_new(vm, 0);
    size_t most = vm->trace ? MOST_TRACED_REPLAYS : MOST_REPLAYS, runs = 0;
    bool ok = rows != NULL;
    vm->sweep = &sweep;
    do {
        ok = ok && keep_going(vm->cx) && replay_once(vm, &sweep, args[0], rows);
        sweep.abandoned |= ++runs > most || likely_combinations(&sweep) > 4 * (double)most;
    } while (ok && !sweep.abandoned && advance(&sweep));
    vm->sweep = outer;
    mem_free(sweep.digits.items);
    release(sweep.weight);
    if (ok && !sweep.abandoned)
        return list_finish(vm, rows);
    drop(rows);
    return !ok ? FAILED : vm->trace ? abandon(vm, &sweep) : NIL;
}

static Value native_distribution(Vm *vm, const Value *args)
{
    Text *name = arg_object(vm, args, 0, &text_type);
    Tuple *law = name ? arg_object(vm, args, 1, &record_type) : NULL;
    Tuple *parameters = law ? arg_object(vm, args, 2, &record_type) : NULL;
    Tuple *shown = as_tuple(args[3]) ? as_tuple(args[3]) : parameters;
    return parameters ? distribution_new(vm, law, parameters, name, shown) : FAILED;
}

static Value native_law(Vm *vm, const Value *args)
{
    const Distribution *distribution = as_distribution(args[0]);
    if (!distribution) {
        vm_error(vm, "expected a distribution, not %s", value_kind(args[0]).chars);
        if (as_closure(args[0]))
            vm_note(vm, "one that has parameters is called with them, as in normal(0, 1)");
        if (as_hypothesis(args[0]))
            vm_note(vm, "that of a density is h.distribution()");
        return as_sample(args[0]) ? vm_note(vm, "empirical(S) is that of a sample") : FAILED;
    }
    if (is_nil(args[1]))
        return retain(boxed(distribution->law));
    Value entry = record_get(distribution->law, as_text(args[1]));
    return is_absent(entry) ? NIL : retain(entry);
}

static Value native_set_form(Vm *vm, const Value *args)
{
    static const char *const forms[] = {
        [SET_INTERVAL] = "interval", [SET_POSITIVE] = "positive", [SET_RANGE] = "range",
        [SET_GRID] = "grid",         [SET_LISTED] = "listed",     [SET_PRODUCT] = "product",
        [SET_RECORD] = "product",    [SET_POWER] = "power",       [SET_BALL] = "ball",
        [SET_SIMPLEX] = "simplex",   [SET_DEFINITE] = "definite"};
    Set *set = arg_set(vm, args, 0);
    if (!set)
        return FAILED;
    Field fields[] = {{"set", boxed(set)},
                      {"form", text_of(vm, forms[set->kind])},
                      {"low", number(set->low)},
                      {"high", number(set->high)},
                      {"count", number((double)set->count)},
                      {"parts", tuple_new(vm, NULL, set->items, set->item_count)}};
    return record_of(vm, fields, COUNT_OF(fields));
}

static Value native_point_of_parts(Vm *vm, const Value *args)
{
    List *parts = list_unpack(vm, args[1]);
    Value point =
        parts ? tuple_new(vm, as_set(args[0])->keys, parts->values.items, parts->values.count)
              : FAILED;
    drop(parts);
    return point;
}

const Native draws_natives[] = {
    {"_distribution(name, law, parameters, shown = nil)", native_distribution,
     .kind = NATIVE_TRACES},
    {"_law(D, name = nil)", native_law, .kind = NATIVE_TRACES},
    {"_uniform_noise(shape)", native_noise, .kind = NATIVE_TRACES},
    {"_special(name, x, a = 0, b = 0)", native_special, .kind = NATIVE_TRACES},
    {"_sweeping()", native_sweeping, .kind = NATIVE_TRACES},
    {"_sweep(count, shape, f, open = false)", native_sweep, .kind = NATIVE_TRACES},
    {"_replay(f, nodes = 0)", native_replay, .kind = NATIVE_TRACES},
    {"_set_form(X)", native_set_form, .kind = NATIVE_PURE},
    {"_point_of_parts(X, parts)", native_point_of_parts, .kind = NATIVE_TRACES},
    {0},
};
