/* interp/call.c: binding arguments, and pushing and popping frames. */
#include "interp/call.h"

#include <string.h>

#include "interp/algorithm.h"
#include "interp/layers.h"
#include "interp/report.h"
#include "interp/trace.h"

enum { SEGMENT_SLOTS = 512, LARGEST_SEGMENT_STEP = 1 << 16 };

static Segment *segment_new(Vm *vm, size_t slots)
{
    Segment *segment = mem_zeroed(vm->cx, 1, sizeof(Segment) + slots * sizeof(Value));
    if (segment)
        segment->end = segment->slots + slots;
    return segment;
}

bool vm_init(Vm *vm, Hypo *hypo, Context *cx)
{
    *vm = (Vm){.cx = cx, .hypo = hypo, .frame = &vm->root};
    vm->root.segment = segment_new(vm, SEGMENT_SLOTS);
    if (vm->root.segment)
        vm->root.top = vm->root.segment->slots;
    return vm->root.segment != NULL;
}

void vm_destroy(Vm *vm)
{
    backtrace_clear(&vm->backtrace);
    for (size_t i = 0; i < COUNT_OF(vm->letters); i++)
        drop(vm->letters[i]);
    for (Frame *frame = vm->root.spare, *next; frame; frame = next) {
        next = frame->spare;
        mem_free(frame);
    }
    for (Segment *segment = vm->root.segment, *next; segment; segment = next) {
        next = segment->next;
        mem_free(segment);
    }
}

/* A frame with `count` registers from `wanted`, or else from the start of the next segment. */
static Frame *push_frame(Vm *vm, Value *wanted, size_t count)
{
    Frame *caller = vm->frame, *frame = caller->spare;
    if (caller->depth >= MAX_CALL_DEPTH) {
        vm_error(vm, "calls nest more than %d deep", MAX_CALL_DEPTH);
        vm_note(vm, "a function that calls itself needs a case in which it does not");
        return NULL;
    }
    if (!frame) {
        if (!(frame = caller->spare = NEW(vm->cx, Frame, 1)))
            return NULL;
        frame->caller = caller;
        frame->depth = caller->depth + 1;
    }
    Segment *segment = caller->segment;
    if (count > (size_t)(segment->end - wanted)) {
        Segment *next = segment->next;
        if (!next || count > (size_t)(next->end - next->slots)) {
            size_t step = 2 * (size_t)(segment->end - segment->slots);
            next = segment_new(vm,
                               count + (step < LARGEST_SEGMENT_STEP ? step : LARGEST_SEGMENT_STEP));
            if (!next)
                return NULL;
            next->next = segment->next;
            segment->next = next;
        }
        segment = next;
        wanted = next->slots;
    }
    frame->registers = wanted;
    frame->segment = segment;
    frame->finish = NULL;
    return vm->frame = frame;
}

bool leave_out(const Proto *proto, Value *arguments, size_t count)
{
    if (proto->direct_count == SIZE_MAX || count > proto->direct_count)
        return false;
    for (size_t i = count; i < proto->direct_count; i++) {
        if (!proto->signature.formals[i].optional)
            return false;
        replace(&arguments[i], ABSENT);
    }
    return true;
}

Value enter(Vm *vm, const Call *call, const Closure *closure, const Value *bound, Finish *finish,
            Value subject)
{
    const Proto *proto = closure->proto;
    Frame *frame = push_frame(vm, call->slot + 1, proto->register_count);
    if (!frame)
        return FAILED;
    frame->closure = closure;
    frame->pc = proto->code.items;
    frame->result = call->slot;
    frame->finish = finish;
    frame->subject = finish ? retain(subject) : NIL;
    for (size_t i = 0; i < proto->signature.count; i++)
        retain(bound[i]);
    clear_registers(call->slot + 1, call->count);
    for (size_t i = 0; i < proto->signature.count; i++)
        replace(&frame->registers[i], bound[i]);
    return ENTERED;
}

Value enter_formula(Vm *vm, const Call *call, const Closure *closure, const Value *bound,
                    Finish *finish, Value subject)
{
    Value entered = enter(vm, call, closure, bound, finish, subject);
    if (failed(entered))
        return FAILED;
    vm->formula_depth++;
    vm->frame->layers_called = 0;
    vm->frame->guard = vm->trace ? vm->trace->guard : NO_NODE;
    return entered;
}

bool leave(Vm *vm, Value result)
{
    Frame *frame = vm->frame;
    if (frame->finish) {
        result = frame->finish(vm, frame, result);
        release(frame->subject);
        if (failed(result))
            backtrace_take(vm);
    }
    clear_registers(frame->registers, frame->closure->proto->register_count);
    vm->frame = frame->caller;
    return replace(frame->result, result);
}

void unbind_all(Value *bound, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bound[i] = ABSENT;
}

bool note_signature(Vm *vm, const Signature *signature)
{
    Buffer text = {.cx = vm->cx};
    for (size_t i = 0; i < signature->count; i++)
        if (signature->formals[i].length)
            buffer_printf(&text, "%s%s", text.length ? ", " : "", signature->formals[i].name);
    vm_note(vm, "it is %s(%s)", signature->name, buffer_text(&text));
    buffer_free(&text);
    return false;
}

static bool fail_unknown_name(Vm *vm, const Signature *signature, const Text *name)
{
    Suggestion suggestion = {.wanted = name->chars};
    for (size_t i = 0; i < signature->count; i++)
        suggest(&suggestion, signature->formals[i].name, signature->formals[i].length);
    vm_error(vm, "%s has no argument `%s`", signature->name, name->chars);
    if (!suggestion.best[0])
        return note_signature(vm, signature);
    vm_note(vm, "did you mean `%s`?", suggestion.best);
    return false;
}

bool bind_arguments(Vm *vm, const Signature *signature, const Call *call, size_t first,
                    Value *bound)
{
    size_t named = call->names ? call->names->count : 0, unnamed = call->count - named;
    size_t room = signature->count - signature->gathers - signature->gathers_named - first;
    if (unnamed > room && !signature->gathers) {
        vm_error(vm, "%s takes %zu argument%s, not %zu", signature->name, room,
                 room == 1 ? "" : "s", unnamed);
        return note_signature(vm, signature);
    }
    for (size_t i = 0; i < unnamed && i < room; i++)
        bound[first + i] = call->slot[1 + i];
    for (size_t i = 0; i < named && !signature->gathers_named; i++) {
        const Text *name = as_text(call->names->items[i]);
        size_t at = first;
        while (at < first + room && !text_is(name, signature->formals[at].name))
            at++;
        if (at == first + room)
            return fail_unknown_name(vm, signature, name);
        if (at < first + unnamed)
            return fail(vm->cx, "%s is given `%s` twice", signature->name, name->chars);
        bound[at] = call->slot[1 + unnamed + i];
    }
    return true;
}

bool check_bound(Vm *vm, const Signature *signature, const Value *bound)
{
    for (size_t i = 0; i < signature->count; i++) {
        if (is_absent(bound[i]) && !signature->formals[i].optional) {
            vm_error(vm, "%s needs the argument `%s`", signature->name, signature->formals[i].name);
            return note_signature(vm, signature);
        }
    }
    return true;
}

Value call_closure(Vm *vm, const Call *call)
{
    const Closure *closure = as_object(*call->slot);
    const Signature *signature = &closure->proto->signature;
    Value bound[MAX_PARAMETERS];
    unbind_all(bound, signature->count);
    if (!bind_arguments(vm, signature, call, 0, bound))
        return FAILED;
    if (closure->proto->role == ROLE_ALGORITHM)
        return algorithm_call(vm, call, closure, bound);
    if (!check_bound(vm, signature, bound))
        return FAILED;
    return closure->proto->role == ROLE_LAYER ? layer_call(vm, call, closure, bound)
                                              : enter(vm, call, closure, bound, NULL, NIL);
}

Value call_value(Vm *vm, const Call *call)
{
    const Type *type = type_of(*call->slot);
    Value result = type && type->call
                       ? type->call(vm, call)
                       : vm_error(vm, "cannot call %s", value_kind(*call->slot).chars);
    if (failed(result) && is_sequence(*call->slot))
        vm_note(vm, "an item of a list is written v[i]");
    if (!identical(result, ENTERED))
        clear_registers(call->slot + 1, call->count);
    return result;
}

Value vm_call(Vm *vm, Value callee, const Value *args, size_t count)
{
    if (vm->reentry == MAX_REENTRY)
        return vm_error(vm, "calls through the library's C functions nest more than %d deep",
                        MAX_REENTRY);
    Frame *caller = vm->frame;
    Value *free_from =
        caller->closure ? caller->registers + caller->closure->proto->register_count : caller->top;
    Frame *frame = failed(callee) ? NULL : push_frame(vm, free_from, count + 1);
    if (!frame)
        return FAILED;
    Value *slot = frame->registers;
    frame->closure = NULL;
    frame->top = slot + count + 1;
    replace(slot, retain(callee));
    for (size_t i = 0; i < count; i++)
        replace(&slot[1 + i], retain(args[i]));
    vm->reentry++;
    Frame *called = push_directly(frame, callee, slot, count);
    if (called) {
        called->pc = called->closure->proto->code.items;
        vm->frame = called;
    }
    Value result = called ? ENTERED : call_value(vm, &(Call){slot, count, NULL});
    if (identical(result, ENTERED))
        result = vm_execute(vm, NULL) ? retain(*slot) : FAILED;
    vm->reentry--;
    replace(slot, NIL);
    vm->frame = caller;
    return result;
}

void print_bound(Printer *printer, const Signature *signature, const Value *bound)
{
    size_t shown = 0;
    buffer_puts(printer->out, signature->name);
    for (size_t i = 0; i < signature->count; i++) {
        if (is_absent(bound[i]))
            continue;
        buffer_puts(printer->out, shown++ ? ", " : "(");
        if (signature->formals[i].optional || shown <= i)
            buffer_printf(printer->out, "%s = ", signature->formals[i].name);
        print_inner(printer, bound[i]);
    }
    buffer_puts(printer->out, shown ? ")" : "");
}
