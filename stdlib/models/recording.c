/* stdlib/models/recording.c: tracing a method once to keep it as a graph, and running such a graph
 * in the method's place. */
#include "interp/compiled.h"
#include "interp/library.h"
#include "interp/point.h"
#include "stdlib/models/saved.h"
#include "stdlib/probability/draws.h"

static void recording_children(Object *object, Visitor *visitor)
{
    Recording *recording = (Recording *)object;
    visit_object(visitor, recording->input);
    visit_object(visitor, recording->output);
    visit_object(visitor, recording->in_training);
    visit_values(visitor, &recording->owner, 1);
}

static void recording_destroy(Object *object)
{
    formula_free(((Recording *)object)->formula);
}

static const Type recording_type = {
    .name = "a formula", .children = recording_children, .destroy = recording_destroy};

Recording *recording_new(Vm *vm, const Class *class, Rooted roots, Set *input, Set *output,
                         Value owner)
{
    Formula *formula =
        formula_new(vm->cx, roots.graph, roots.output, roots.fault, class->space.count);
    Recording *recording = formula ? object_new(vm, &recording_type, sizeof(Recording)) : NULL;
    if (!recording) {
        formula_free(formula);
        return NULL;
    }
    recording->formula = formula;
    recording->input = hold(input);
    recording->output = hold(output);
    recording->owner = retain(owner);
    return recording;
}

typedef struct {
    const Closure *method; /* or else: */
    Value function;        /* or NIL, for the hypothesis itself */
    Set *input, *output;
    bool training;
} Wanted;

static Value trace_call(Vm *vm, Class *class, const Wanted *wanted)
{
    vm->trace->has_gaps = class->takes_missing;
    NodeId example =
        graph_example(vm->cx, vm->trace->graph, INPUT_X, VECTOR_OF(wanted->input->cells));
    Value cells = trace_value(vm, example, false);
    Value args[] = {hypothesis_new(vm, class, NIL), point_for_formula(vm, wanted->input, cells)};
    release(cells);
    Value result = FAILED;
    if (!failed(args[0]) && !failed(args[1]) &&
        (!wanted->method || replace(&args[0], hypothesis_method(vm, args[0], wanted->method))))
        result = is_nil(wanted->function) ? vm_call(vm, args[0], args + 1, 1)
                                          : vm_call(vm, wanted->function, args, 2);
    release_values(args, COUNT_OF(args));
    return result;
}

static Recording *record(Vm *vm, Class *class, Wanted wanted)
{
    Trace trace;
    bool training = vm->training;
    vm->training = wanted.training;
    Value result = trace_begin(vm, &trace) ? trace_call(vm, class, &wanted) : FAILED;
    vm->training = training;
    Set *output = failed(result)  ? NULL
                  : wanted.output ? hold(wanted.output)
                                  : set_of_result(vm, &(Question){0}, result);
    Recording *recording = NULL;
    if (output && replace(&result, point_encode(vm, output, result))) {
        Rooted roots = {trace.graph, trace_node(vm, result), trace.fault};
        recording = recording_new(vm, class, roots, wanted.input, output, boxed(trace.borrowed));
        trace.graph = NULL;
    }
    release(result);
    drop(output);
    trace_end(vm, &trace);
    if (!recording && trace.refused)
        vm_note(vm, "only a formula that can be compiled is saved, exported or made a model");
    if (recording && wanted.method && trace.asked_training && !wanted.training) {
        wanted.training = true;
        if (!(recording->in_training = record(vm, class, wanted))) {
            drop(recording);
            return NULL;
        }
    }
    return recording;
}

Recording *record_prediction(Vm *vm, Class *class)
{
    if (is_density(class)) {
        const Tuple *aspects = as_record(library_value(vm, "_of_distribution"));
        return aspects ? record_function(vm, class, aspects->items[0], class->domain, NULL) : NULL;
    }
    return record(vm, class, (Wanted){NULL, NIL, class->domain, class->labels, false});
}

Recording *record_method(Vm *vm, Class *class, const Closure *method, Set *input)
{
    return record(
        vm, class,
        (Wanted){method, NIL, input, method == class->predict ? class->labels : NULL, false});
}

Recording *record_function(Vm *vm, Class *class, Value function, Set *input, Set *output)
{
    return record(vm, class, (Wanted){NULL, function, input, output, false});
}

typedef struct {
    Vm *vm;
    Value flat, cells;
} Replay;

/* Takes `v`. */
static NodeId node_of(Vm *vm, Value v, Shape shape)
{
    NodeId node = failed(v) ? NO_NODE : trace_node(vm, v);
    release(v);
    return graph_reshape(vm->cx, vm->trace->graph, node, shape);
}

static NodeId replay_node(Context *cx, Graph *target, const Node *node, const NodeId *args,
                          void *data)
{
    const Replay *replay = data;
    Vm *vm = replay->vm;
    Prim prim = node->op.prim;
    size_t start = node->op.start;
    if (prim == PRIM_EXAMPLE)
        return node_of(vm, retain(replay->cells), node->shape);
    if (prim == PRIM_PARAMETER && as_array(replay->flat))
        return node_of(vm, array_part(vm, replay->flat, start, node->shape), node->shape);
    if (prim == PRIM_PARAMETER && !is_nil(replay->flat))
        return node_of(vm, value_slice(vm, replay->flat, 0, start, shape_count(&node->shape)),
                       node->shape);
    if (prim != PRIM_UNIFORM)
        return node_copy(cx, target, node, args);
    Operation fresh = {.prim = prim, .start = ++vm->trace->placeholders, .shape = node->shape};
    return graph_apply(cx, target, &fresh, NULL, 0);
}

/* A position is used as an index later, and a file cannot be trusted to keep it in range. */
static bool require_codes(Vm *vm, const Set *set, Value cells, size_t start)
{
    bool ok = true;
    for (size_t i = 0; ok && !set->plain && !set->coded && i < set->count;
         start += set_part(set, i++)->cells)
        ok = require_codes(vm, set_part(set, i), cells, start);
    if (!set->coded)
        return ok;
    Value cell = value_slice(vm, cells, 0, start, 1);
    Value parts[] = {value_binary(vm, PRIM_EQ, cell, cell), cell, number(1)}; /* unless missing */
    Value position = value_apply(vm, &(Operation){.prim = PRIM_SELECT}, parts, COUNT_OF(parts));
    ok = !failed(position) && require_positions(vm, position, set->count);
    release(position);
    release_values(parts, COUNT_OF(parts));
    return ok;
}

static Value run_traced(Vm *vm, const Recording *recording, Value flat, Value cells)
{
    Rooted from = recording_roots(recording), to = {.graph = vm->trace->graph};
    if (!list_add(vm, vm->trace->borrowed, retain(recording->owner)) ||
        !nodes_copy(vm->cx, &from, &to, replay_node, &(Replay){vm, flat, cells}))
        return FAILED;
    if (to.fault != NO_NODE &&
        !trace_require(vm,
                       trace_value(vm, graph_unary(vm->cx, to.graph, PRIM_NOT, to.fault), true)))
        return FAILED;
    Value result = trace_value(vm, to.output, false);
    if (failed(result) || require_codes(vm, recording->output, result, 0))
        return result;
    release(result);
    return FAILED;
}

static Value run_at_once(Vm *vm, const Recording *recording, const Array *flat, const Array *cells)
{
    Rows row = {.data = cells->tensor.data,
                .storage = cells->tensor.precision == SINGLE ? STORED_SINGLE : STORED_DOUBLE,
                .width = recording->input->cells};
    Array *result = array_new(vm, VECTOR_OF(recording->output->cells), DOUBLE);
    if (result && formula_values(vm->cx, recording->formula, &flat->tensor,
                                 &(Batch){.inputs = {row}, .count = 1}, &result->tensor))
        return boxed(result);
    drop(result);
    if (vm->cx->fault.row == NO_ROW || vm->cx->fault.status != STATUS_ERROR)
        return FAILED;
    vm_error(vm, "the loaded formula rejects this point");
    return vm_note(vm, "in the script that it came from, an index or an `assert` fails here");
}

Value recording_run(Vm *vm, const Recording *recording, const Hypothesis *h, Value x)
{
    if (recording->in_training && vm->trace)
        vm->trace->asked_training = true;
    if (recording->in_training && vm->training)
        recording = recording->in_training;
    if (recording->formula->draws && vm->sweep) { /* which must learn that it cannot list these */
        Value noise = call_library(vm, "_uniform_noise", (Value[]){number(1)}, 1);
        release(noise);
        if (failed(noise))
            return FAILED;
    }
    Set *input = recording->input;
    Value cells = input->plain ? point_features(vm, input, x) : point_encode(vm, input, x);
    if (failed(cells))
        return FAILED;
    bool at_once =
        as_array(h->flat) && as_array(cells) && !(vm->trace && recording->formula->draws);
    Value result = at_once ? run_at_once(vm, recording, as_array(h->flat), as_array(cells))
                           : run_traced(vm, recording, h->flat, cells);
    Value point = point_decode(vm, recording->output, result);
    release(result);
    release(cells);
    return point;
}
