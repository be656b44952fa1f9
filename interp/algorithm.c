/* interp/algorithm.c: see algorithm.h. */
#include "interp/algorithm.h"

#include <string.h>

#include "interp/call.h"
#include "interp/class.h"
#include "interp/loss.h"
#include "interp/sample.h"
#include "interp/trace.h"

typedef struct {
    Object object;
    Closure *algorithm;
    size_t awaited;
    Value bound[];
} Learner;

static const Signature *signature_of(const Learner *learner)
{
    return &learner->algorithm->proto->signature;
}

static void learner_children(Object *object, Visitor *visitor)
{
    Learner *learner = (Learner *)object;
    visit_values(visitor, learner->bound, signature_of(learner)->count);
    visit_object(visitor, learner->algorithm);
}

static void learner_print(Printer *printer, Value self)
{
    const Learner *learner = as_object(self);
    buffer_puts(printer->out, printer->depth == 1 ? "learner " : "");
    print_bound(printer, signature_of(learner), learner->bound);
}

/* A(S), and A(S, rate = 0.1) or A(rate = 0.1) with other settings. */
static Value learner_call(Vm *vm, const Call *call)
{
    const Learner *learner = as_object(*call->slot);
    const Signature *signature = signature_of(learner);
    size_t named = call->names ? call->names->count : 0;
    Value bound[MAX_PARAMETERS];
    memcpy(bound, learner->bound, signature->count * sizeof(Value));
    if (call->count - named > 1)
        return vm_error(vm, "a learner takes one sample, not %zu arguments", call->count - named);
    if (call->count > named)
        bound[learner->awaited] = call->slot[1];
    Call settings = {call->slot + call->count - named, named, call->names};
    return bind_arguments(vm, signature, &settings, 0, bound)
               ? algorithm_call(vm, call, learner->algorithm, bound)
               : FAILED;
}

static const Type learner_type = {
    .name = "a learner",
    .children = learner_children,
    .print = learner_print,
    .call = learner_call,
};

/* The textbook's letters say what an argument is. Only one of these kinds in another's place is
 * refused, which is how an argument left out of the middle shows. */
static bool check_kinds(Vm *vm, const Signature *signature, const Value *bound)
{
    static const struct {
        const char *letter;
        const Type *type;
    } kinds[] = {{"H", &class_type}, {"L", &loss_type}, {"S", &sample_type}};
    for (size_t i = 0; i < signature->count; i++) {
        const Type *given = type_of(bound[i]);
        if (given != &class_type && given != &loss_type && given != &sample_type)
            continue;
        for (size_t k = 0; k < COUNT_OF(kinds); k++) {
            if (given == kinds[k].type || strcmp(signature->formals[i].name, kinds[k].letter) != 0)
                continue;
            vm_error(vm, "%s: %s must be %s, not %s", signature->name, kinds[k].letter,
                     kinds[k].type->name, given->name);
            return note_signature(vm, signature);
        }
    }
    return true;
}

static Value learner_new(Vm *vm, const Closure *algorithm, const Value *bound, size_t awaited)
{
    size_t count = algorithm->proto->signature.count;
    Learner *learner = object_new(vm, &learner_type, sizeof(Learner) + count * sizeof(Value));
    if (!learner)
        return FAILED;
    learner->algorithm = hold(algorithm);
    learner->awaited = awaited;
    copy_values(learner->bound, bound, count);
    return boxed(learner);
}

static bool is_finite(Value flat)
{
    const Array *array = as_array(flat);
    bool finite = true;
    for (size_t i = 0; array && i < array->tensor.shape.dims[0]; i++)
        finite &= fabs(tensor_get(&array->tensor, i)) < INFINITY;
    return finite;
}

static Value finish_algorithm(Vm *vm, Frame *frame, Value result)
{
    History *history = as_object(frame->subject);
    history->running = false;
    if (!as_hypothesis(result) || is_finite(as_hypothesis(result)->flat))
        return with_history(vm, result, history);
    release(result);
    vm_error(vm, "%s diverged: its result has a parameter that is not finite",
             frame->closure->proto->signature.name);
    return vm_note(vm, "try a smaller `rate`");
}

Value algorithm_call(Vm *vm, const Call *call, const Closure *algorithm, const Value *bound)
{
    const Signature *signature = &algorithm->proto->signature;
    size_t missing = 0, awaited = 0;
    for (size_t i = 0; i < signature->count; i++) {
        if (is_absent(bound[i]) && !signature->formals[i].optional) {
            missing++;
            awaited = i;
        }
    }
    if (!check_kinds(vm, signature, bound))
        return FAILED;
    if (missing == 1)
        return learner_new(vm, algorithm, bound, awaited);
    Value inputs[MAX_PARAMETERS + 1] = {boxed(algorithm)};
    memcpy(inputs + 1, bound, signature->count * sizeof(Value));
    History *history =
        check_bound(vm, signature, bound) ? history_of(vm, inputs, signature->count + 1) : NULL;
    if (history)
        history->running = true;
    Value entered =
        history ? enter(vm, call, algorithm, bound, finish_algorithm, boxed(history)) : FAILED;
    drop(history);
    return entered;
}

Value algorithm_iterate(Vm *vm, Value iterate)
{
    retain(iterate);
    for (const Frame *frame = vm->frame; frame; frame = frame->caller)
        if (frame->closure && frame->finish == finish_algorithm)
            iterate = with_history(vm, iterate, as_object(frame->subject));
    return iterate;
}

bool algorithm_yield(Vm *vm, Value iterate)
{
    if (!vm->yields)
        return true;
    if (vm->trace)
        return !failed(trace_refuse(vm, "`yield`"));
    return list_add(vm, vm->yields, algorithm_iterate(vm, iterate));
}
