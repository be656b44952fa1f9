/* interp/stepper/working.c: a run that shows its working. Each instruction has the span of the
 * subexpression that it finishes, and its result is read just before the next one runs. */
#include <string.h>

#include "interp/instructions.h"
#include "interp/stepper/stepper.h"

typedef struct {
    int (*hook)(void *host, const HypoWorking *working);
    const Frame *floor, *last_frame;
    const Instruction *last;
    bool looped;
} Tracer;

/* Of the library, only the formulas themselves are worked out, and not their helpers. */
static bool is_shown(const Vm *vm, const Frame *frame)
{
    const Proto *proto = frame->closure ? frame->closure->proto : NULL;
    bool formula = proto && (proto->role == ROLE_METHOD || proto->role == ROLE_LOSS ||
                             proto->role == ROLE_LAYER);
    return proto && (!proto->source->in_library || (formula && vm->formula_depth > 0));
}

static void tell(Vm *vm, const Tracer *tracer, const char *text, size_t length, Value value)
{
    if (!vm->hook || length == 0)
        return;
    HypoWorking working = {0, text, length, is_absent(value) ? NULL : &(HypoValue){.value = value}};
    for (const Frame *frame = vm->frame->caller; frame != tracer->floor; frame = frame->caller)
        working.depth += is_shown(vm, frame);
    SetAside aside = set_aside(vm);
    locale_t own = uselocale(vm->hypo->host_locale);
    bool wants_more = tracer->hook(vm->hypo->options.host, &working);
    uselocale(own);
    take_up(vm, &aside);
    vm->hook = wants_more ? vm->hook : NULL;
}

/* Functions say nothing by being shown, and a hypothesis shows in the parameters that are read. */
static bool is_telling(Value value)
{
    return !is_absent(value) && !is_nil(value) && !(is_object(value) && type_of(value)->call);
}

static void tell_result(Vm *vm, const Tracer *tracer, const Instruction *in, Value value)
{
    const Proto *proto = vm->frame->closure->proto;
    Span span = proto->spans.items[in - proto->code.items];
    if (is_telling(value))
        tell(vm, tracer, proto->source->text + span.start, span.end - span.start, value);
}

static bool finishes_subexpression(Opcode op)
{
    return op <= OP_NOT || op == OP_CAPTURED || op == OP_GLOBAL || op == OP_MATH ||
           op == OP_INDEX_1 || op == OP_INDEX_2 || op == OP_INDEX || op == OP_FIELD ||
           op == OP_CALL || op == OP_CALL_GLOBAL || op == OP_PACK;
}

/* A comparison of numbers that is branched on leaves its result in no register. */
static bool tell_test(Vm *vm, const Tracer *tracer, const Instruction *in)
{
    if (in->op < OP_LT || in->op > OP_NE_K || !(in->flags & TESTED))
        return false;
    const Value *r = vm->frame->registers;
    Value left = r[in->b], right = in->flags & C_IS_K ? in->k : r[in->c];
    if (isunordered(left.number, right.number))
        return false;
    tell_result(vm, tracer, in, value_operate(vm, opcode_operator(in->op), left, right));
    return true;
}

static void tell_new_locals(Vm *vm, const Tracer *tracer)
{
    const Frame *frame = vm->frame;
    const Proto *proto = frame->closure->proto;
    for (size_t i = 0; i < proto->locals.count; i++) {
        const LocalName *local = &proto->locals.items[i];
        if (local->from == instruction_number(frame) && local->from < local->to &&
            is_telling(frame->registers[local->reg]))
            tell(vm, tracer, local->name, strlen(local->name), frame->registers[local->reg]);
    }
}

static bool before_instruction(Vm *vm)
{
    if (vm->trace)
        return true;
    Tracer *tracer = vm->hook_data;
    const Frame *frame = vm->frame;
    const Proto *proto = frame->closure->proto;
    const Instruction *in = frame->pc - 1,
                      *last = tracer->last_frame == frame ? tracer->last : in - 1;
    bool first = instruction_number(frame) == 0;
    bool looped = tracer->last_frame == frame && tracer->looped;
    tracer->last_frame = frame;
    tracer->last = in;
    tracer->looped = in->op == OP_LOOP;
    if (!is_shown(vm, frame))
        return true;
    if (first && !looped && proto->role != ROLE_SCRIPT)
        tell(vm, tracer, proto->signature.name, strlen(proto->signature.name), ABSENT);
    if (!first && last && finishes_subexpression(last->op))
        tell_result(vm, tracer, last, frame->registers[last->a]);
    if (!looped)
        tell_new_locals(vm, tracer);
    if (tell_test(vm, tracer, in))
        tracer->last = NULL;
    return true;
}

Value run_showing_work(Vm *vm, Stepper *stepper, Value main)
{
    Tracer tracer = {.hook = stepper->on_working, .floor = vm->frame};
    bool (*hook)(Vm *) = vm->hook;
    void *hook_data = vm->hook_data;
    stepper->on_working = NULL;
    vm->hook = before_instruction;
    vm->hook_data = &tracer;
    Value result = vm_call(vm, main, NULL, 0);
    vm->hook = hook;
    vm->hook_data = hook_data;
    return result;
}

HypoStatus hypo_trace(Hypo *hypo, int (*hook)(void *host, const HypoWorking *working))
{
    locale_t hosts = api_enter(hypo);
    Stepper *stepper = stepper_of(hypo);
    if (stepper)
        stepper->on_working = hook;
    return api_leave(hypo, hosts, stepper != NULL);
}
