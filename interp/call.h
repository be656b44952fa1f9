/* interp/call.h: calls and frames.
 *
 * A call that runs bytecode does not run it: it pushes a frame and gives ENTERED, and the dispatch
 * loop goes on in that frame. So recursion in a script never reaches the C stack. */
#ifndef HYPO_CALL_H
#define HYPO_CALL_H

#include "interp/native.h"

struct Call {
    Value *slot; /* the callee, then the arguments; the result will replace the callee */
    size_t count;
    const Tuple *names; /* of the last arguments, as a record's keys and items; or NULL */
};

typedef struct NativeFunction {
    Object object;
    const Native *native;
    Signature signature;
    size_t fewest;     /* arguments that it needs; SIZE_MAX if it gathers any */
    Tuple *none_named; /* the empty record, if it gathers named arguments */
    Arena names;
} NativeFunction;

extern const Type native_type;

Value native_new(Vm *vm, const Native *native);

/* For a call outside a trace, with unnamed arguments that are neither too few nor too many. */
Value native_run(Vm *vm, const NativeFunction *function, const Value *args, size_t count);

/* Gives the result, ENTERED or FAILED, and in each case empties the arguments' registers. */
Value call_value(Vm *vm, const Call *call);

/* Matches the arguments to the formals from number `first` on. They stay borrowed, and a formal
 * that gets none keeps what `bound` held. */
bool bind_arguments(Vm *vm, const Signature *signature, const Call *call, size_t first,
                    Value *bound);
void unbind_all(Value *bound, size_t count);
/* Adds the note "it is f(a, b)" to an error, and gives false. */
bool note_signature(Vm *vm, const Signature *signature);
/* Fails if a required formal is ABSENT. */
bool check_bound(Vm *vm, const Signature *signature, const Value *bound);

/* Pushes a frame with one borrowed value for each formal. `finish` may be NULL, or is sure to run
 * once ENTERED is given. The subject is borrowed too. */
Value enter(Vm *vm, const Call *call, const Closure *closure, const Value *bound, Finish *finish,
            Value subject);
/* The same for a formula, whose `finish` must take 1 from vm->formula_depth. */
Value enter_formula(Vm *vm, const Call *call, const Closure *closure, const Value *bound,
                    Finish *finish, Value subject);

/* Marks the arguments after the first `count` as left out, if they all have defaults. */
bool leave_out(const Proto *proto, Value *arguments, size_t count);

/* The frame for a call that needs no names matched and no memory; or NULL. */
static inline Frame *push_directly(Frame *caller, Value callee, Value *slot, size_t count)
{
    const Closure *closure = as_closure(callee);
    Frame *frame = caller->spare;
    if (!closure || !frame ||
        closure->proto->register_count >= (size_t)(caller->segment->end - slot))
        return NULL;
    if (closure->proto->direct_count != count && !leave_out(closure->proto, slot + 1, count))
        return NULL;
    frame->closure = closure;
    frame->registers = slot + 1;
    frame->result = slot;
    frame->segment = caller->segment;
    frame->finish = NULL;
    return frame;
}

/* Pops the top frame. It takes the frame's result, which may be FAILED, and is false if the call's
 * value is. */
bool leave(Vm *vm, Value result);

static inline void clear_registers(Value *registers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_object(registers[i]))
            replace(&registers[i], ABSENT);
}

void print_closure(Printer *printer, Value self);
/* As a call with the arguments that are bound so far: `pinball(q = 0.9)`. */
void print_bound(Printer *printer, const Signature *signature, const Value *bound);
Value call_closure(Vm *vm, const Call *call);

#endif
