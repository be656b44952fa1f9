/* interp/layers.c: see layers.h. */
#include "interp/layers.h"

#include <string.h>

#include "interp/call.h"
#include "interp/trace.h"

static Value finish_layer(Vm *vm, Frame *frame, Value result);

/* The innermost running `fn` of a class, and how many layer calls lie between. */
static Frame *served_frame(const Vm *vm, int *depth)
{
    *depth = 0;
    for (Frame *frame = vm->frame; frame && (frame->closure || frame != &vm->root);
         frame = frame->caller) {
        if (!frame->closure || !frame->finish)
            continue;
        if (frame->closure->proto->role == ROLE_METHOD)
            return frame;
        *depth += frame->finish == finish_layer;
    }
    return NULL;
}

static Class *class_of(const Frame *served)
{
    return as_hypothesis(served->subject)->class;
}

/* The next call of the served `fn`, from the one that it made last. */
static size_t next_call(const Class *class, const Frame *served)
{
    size_t i = served->layers_called;
    while (i < class->layers.count && class->layers.items[i].method != served->closure)
        i++;
    return i;
}

static Value fail_other_layers(Vm *vm)
{
    vm_error(vm, "this is not one of the layers that the class was made with");
    return vm_note(vm, "a `fn` must call the same layers, on the same shapes, each time; and "
                       "`predict` or `score` must lead to it");
}

static bool note_call(Vm *vm, Class *class, const Frame *served, const Closure *layer, int depth)
{
    if (class->sealed || !vm->trace)
        return !failed(fail_other_layers(vm));
    LayerCall call = {.method = served->closure, .layer = layer->proto, .depth = depth};
    if (!PUSH(vm->cx, &class->layers, call))
        return false;
    hold(call.layer);
    return true;
}

Value layer_call(Vm *vm, const Call *call, const Closure *layer, const Value *bound)
{
    int depth;
    Frame *served = served_frame(vm, &depth);
    if (!served) /* fine for a layer without parameters */
        return enter(vm, call, layer, bound, NULL, NIL);
    if (vm->trace && vm->trace->guard != served->guard) {
        vm->trace->fatal = true;
        vm_error(vm, "which layers are called cannot depend on the example or the parameters");
        return vm_note(vm, "call them all ahead of the branch, and choose among their results");
    }
    Class *class = class_of(served);
    size_t number = next_call(class, served);
    if (number == class->layers.count && !note_call(vm, class, served, layer, depth))
        return FAILED;
    if (class->layers.items[number].layer != layer->proto)
        return fail_other_layers(vm);
    served->layers_called = number + 1;
    Value entered = enter(vm, call, layer, bound, finish_layer, (Value){.number = (double)number});
    if (!failed(entered)) {
        vm->frame->layers_called = 0;
        vm->frame->guard = served->guard;
    }
    return entered;
}

static Value finish_layer(Vm *vm, Frame *frame, Value result)
{
    int depth;
    Class *class = class_of(served_frame(vm, &depth));
    if (!class->sealed)
        value_shape(result, &class->layers.items[(size_t)frame->subject.number].output);
    return result;
}

static bool note_parameter(Vm *vm, Class *class, size_t call, Text *name, Set *set, Value start,
                           bool penalized)
{
    if (class->sealed)
        return !failed(fail_other_layers(vm));
    Buffer path = {.cx = vm->cx};
    buffer_printf(&path, "layers[%zu].%s", call + 1, name->chars);
    Text *full_name = as_text(text_from_buffer(vm, &path));
    bool ok = full_name &&
              class_add_parameter(vm, class, full_name, boxed(set), start, penalized) &&
              PUSH(vm->cx, &class->layers.items[call].parameters, class->parameters.count - 1);
    drop(full_name);
    return ok;
}

typedef struct {
    Visitor visitor;
    int depth;
    bool found;
} Search;

static void seek_unknowns(Visitor *visitor, Value v)
{
    Search *search = (Search *)visitor;
    search->found |= as_symbol(v) || (as_hypothesis(v) && is_nil(as_hypothesis(v)->flat)) ||
                     search->depth == MAX_VALUE_NESTING;
    if (search->found || !is_object(v) || as_type(v, &proto_type) || !type_of(v)->children)
        return;
    search->depth++;
    type_of(v)->children(as_object(v), visitor);
    search->depth--;
}

/* A start may use the shape of the layer's input, so it holds that input, but not its Symbol. */
static Value without_symbols(Vm *vm, Value start)
{
    const Closure *closure = as_closure(start);
    if (!closure || !closure->captured)
        return retain(start);
    Tuple *captured =
        as_tuple(tuple_new(vm, NULL, closure->captured->items, closure->captured->count));
    bool ok = captured != NULL;
    for (size_t i = 0; ok && i < captured->count; i++) {
        if (!holds_symbol(captured->items[i]))
            continue;
        Value numbers = value_numeric(vm, captured->items[i]);
        Operation unknown = {.prim = PRIM_BROADCAST};
        ok = value_shape(numbers, &unknown.shape) &&
             replace(&captured->items[i], value_apply(vm, &unknown, (Value[]){number(NAN)}, 1));
        release(numbers);
    }
    Search search = {.visitor = {seek_unknowns}};
    visit_object(&search.visitor, ok ? captured : NULL);
    if (search.found)
        ok = fail(vm->cx,
                  "a parameter's start may use the shape of an input, but no function of it");
    Value copy = ok ? closure_new(vm, closure->proto, captured, NULL) : FAILED;
    drop(captured);
    return copy;
}

Value layer_parameter(Vm *vm, Text *name, Value set, Value start, bool penalized)
{
    Frame *frame = vm->frame;
    int depth;
    if (frame->finish != finish_layer)
        return vm_error(
            vm, "a layer with parameters can be called only by a network, or by a `fn` of a class");
    if (vm->trace && vm->trace->guard != frame->guard) {
        vm->trace->fatal = true;
        return vm_error(vm, "a layer's parameters cannot depend on the example");
    }
    const Frame *served = served_frame(vm, &depth);
    Class *class = class_of(served);
    size_t call = (size_t)frame->subject.number, position = frame->layers_called++;
    Set *members = set_from_value(vm, set, "the range of a parameter");
    bool ok = members != NULL;
    if (ok && position == class->layers.items[call].parameters.count) {
        Value kept = without_symbols(vm, start);
        ok = !failed(kept) && note_parameter(vm, class, call, name, members, kept, penalized);
        release(kept);
    }
    const Parameter *parameter =
        ok ? &class->parameters.items[class->layers.items[call].parameters.items[position]] : NULL;
    Value value = !parameter ? FAILED
                  : !sets_same(parameter->set, members)
                      ? fail_other_layers(vm)
                      : hypothesis_parameter(vm, as_hypothesis(served->subject), parameter);
    drop(members);
    return value;
}

static Value layer_record(Vm *vm, const Hypothesis *h, const LayerCall *call)
{
    size_t count = call->parameters.count;
    Field *fields = NEW(vm->cx, Field, count);
    for (size_t i = 0; fields && i < count; i++) {
        const Parameter *parameter = &h->class->parameters.items[call->parameters.items[i]];
        fields[i] = (Field){strchr(parameter->name->chars, '.') + 1,
                            hypothesis_parameter(vm, h, parameter)};
    }
    Value record = fields ? record_of(vm, fields, count) : FAILED;
    mem_free(fields);
    return record;
}

Value layers_of(Vm *vm, const Hypothesis *h)
{
    List *records = list_new(vm, h->class->layers.count);
    for (size_t i = 0; records && i < h->class->layers.count; i++) {
        if (!list_add(vm, records, layer_record(vm, h, &h->class->layers.items[i]))) {
            drop(records);
            return FAILED;
        }
    }
    return list_finish(vm, records);
}

static void print_dims(Buffer *out, const Shape *shape)
{
    for (int axis = 0; axis < shape->rank; axis++)
        buffer_printf(out, "%s%zu", axis ? " x " : "", shape->dims[axis]);
    buffer_puts(out, shape->rank ? "" : "1");
}

static void pad_to(Buffer *out, size_t line, size_t column)
{
    size_t used = out->length - line;
    buffer_printf(out, "%*s", (int)(used < column ? column - used : 1), "");
}

void print_layers(Printer *printer, const Class *class)
{
    enum { OUTPUT_COLUMN = 22, PARAMETER_COLUMN = 38, ENDS_SHOWN = 12 };
    Buffer *out = printer->out;
    size_t count = class->layers.count;
    buffer_printf(out, "\n%-*s%-*s%s", OUTPUT_COLUMN, "      layer",
                  PARAMETER_COLUMN - OUTPUT_COLUMN, "output", "parameters");
    for (size_t i = 0; i < count; i++) {
        if (printer->brief && i == ENDS_SHOWN && count > 3 * ENDS_SHOWN) {
            buffer_puts(out, "\n      ...");
            i = count - ENDS_SHOWN;
        }
        const LayerCall *call = &class->layers.items[i];
        size_t line = out->length + 1;
        buffer_printf(out, "\n%4zu  %*s%s", i + 1, 2 * call->depth, "",
                      call->layer->signature.name);
        pad_to(out, line, OUTPUT_COLUMN);
        print_dims(out, &call->output);
        for (size_t j = 0; j < call->parameters.count; j++) {
            const Parameter *parameter = &class->parameters.items[call->parameters.items[j]];
            if (j == 0)
                pad_to(out, line, PARAMETER_COLUMN);
            buffer_printf(out, "%s%s ", j ? ", " : "", strchr(parameter->name->chars, '.') + 1);
            print_dims(out, parameter->set->numeric ? &parameter->set->shape
                                                    : &VECTOR_OF(parameter->set->cells));
        }
    }
    buffer_printf(out, "\n  %zu parameters", class->space.count);
}
