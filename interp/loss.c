/* interp/loss.c: calling a loss, on an example or with other settings. */
#include "interp/loss.h"

#include "interp/call.h"
#include "interp/point.h"
#include "interp/trace.h"

static const Signature *signature_of(const Loss *loss)
{
    return &loss->closure->proto->signature;
}

static Loss *loss_with(Vm *vm, Closure *closure, Set *range, const Value *settings)
{
    const Signature *signature = &closure->proto->signature;
    Loss *loss = object_new(vm, &loss_type, sizeof(Loss) + signature->count * sizeof(Value));
    if (!loss)
        return NULL;
    loss->closure = hold(closure);
    loss->range = hold(range);
    loss->labelled = signature->count > 2 && !signature->formals[2].optional;
    loss->serial = ++vm->hypo->serial;
    for (size_t i = 0; i < signature->count; i++)
        loss->settings[i] = settings ? retain(settings[i]) : ABSENT;
    return loss;
}

Value loss_new(Vm *vm, Closure *closure, Value range)
{
    Set *set = is_nil(range) ? NULL : set_from_value(vm, range, "the range of a loss");
    Value loss = FAILED;
    if (set && !set_is_of_numbers(set))
        vm_error(vm, "the range of a loss must be a set of numbers");
    else if (set || is_nil(range))
        loss = boxed(loss_with(vm, closure, set, NULL));
    drop(set);
    return loss;
}

static bool check_range(Vm *vm, const Loss *loss, Value value)
{
    Value inside = loss->range ? point_in_set(vm, loss->range, value) : TRUE;
    if (as_symbol(inside))
        return trace_require(vm, inside);
    if (identical(inside, FALSE))
        vm_error(vm, "the loss %s is %s, which is outside its range %s", signature_of(loss)->name,
                 value_phrase(vm, value).chars, value_phrase(vm, boxed(loss->range)).chars);
    return identical(inside, TRUE);
}

static Value finish_loss(Vm *vm, Frame *frame, Value result)
{
    const Loss *loss = as_loss(frame->subject);
    Shape shape;
    vm->formula_depth--;
    if (failed(result))
        return FAILED;
    Value value = FAILED;
    if (value_shape(result, &shape) && shape_count(&shape) == 1)
        value = is_scalar(result) ? result : value_reshape(vm, result, SCALAR);
    else
        vm_error(vm, "the loss %s gives %s, but must give one number", signature_of(loss)->name,
                 value_kind(result).chars);
    release(result);
    Value judged = failed(value) || !check_range(vm, loss, value) ? FAILED
                   : as_symbol(value) ? trace_value(vm, as_symbol(value)->node, false)
                                      : number(as_scalar(value));
    release(value);
    return judged;
}

static Value loss_call(Vm *vm, const Call *call)
{
    const Loss *loss = as_object(*call->slot);
    const Signature *signature = signature_of(loss);
    Value bound[MAX_PARAMETERS];
    for (size_t i = 0; i < signature->count; i++)
        bound[i] = loss->settings[i];
    if (!bind_arguments(vm, signature, call, 0, bound))
        return FAILED;
    if (is_absent(bound[0]) && is_absent(bound[1]) && (!loss->labelled || is_absent(bound[2])))
        return boxed(loss_with(vm, loss->closure, loss->range, bound));
    if (check_bound(vm, signature, bound))
        return enter_formula(vm, call, loss->closure, bound, finish_loss, *call->slot);
    const Formal *last = &signature->formals[signature->count - 1];
    return last->optional ? vm_note(vm, "a setting is given by name, as in %s(%s = ...)",
                                    signature->name, last->name)
                          : FAILED;
}

static void loss_print(Printer *printer, Value self)
{
    const Loss *loss = as_object(self);
    buffer_puts(printer->out, printer->depth == 1 ? "loss " : "");
    print_bound(printer, signature_of(loss), loss->settings);
}

static void loss_children(Object *object, Visitor *visitor)
{
    Loss *loss = (Loss *)object;
    visit_values(visitor, loss->settings, signature_of(loss)->count);
    visit_object(visitor, loss->closure);
    visit_object(visitor, loss->range);
}

const Type loss_type = {
    .name = "a loss",
    .children = loss_children,
    .print = loss_print,
    .call = loss_call,
};
