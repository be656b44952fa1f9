/* stdlib/core/script.c: output, errors, and what a script knows of its own run. */
#include "interp/script.h"
#include "interp/call.h"
#include "interp/trace.h"

static Value native_print(Vm *vm, const Value *args)
{
    const Tuple *values = as_tuple(args[0]);
    Buffer line = {.cx = vm->cx};
    for (size_t i = 0; i < values->count; i++) {
        buffer_puts(&line, i ? " " : "");
        value_print(vm, &line, values->items[i], true);
    }
    buffer_puts(&line, "\n");
    bool ok = !line.failed && vm_write(vm, line.chars, line.length);
    buffer_free(&line);
    return ok ? NIL : FAILED;
}

static Value raise_error(Vm *vm, const char *prefix, Value message)
{
    Buffer text = {.cx = vm->cx};
    value_print(vm, &text, message, true);
    if (!text.failed)
        vm_error(vm, "%s%s", prefix, buffer_text(&text));
    buffer_free(&text);
    return FAILED;
}

static Value native_error(Vm *vm, const Value *args)
{
    return raise_error(vm, "", args[0]);
}

static Value native_assert(Vm *vm, const Value *args)
{
    if (!value_is_boolean(args[0]) || is_sequence(args[0])) {
        vm_error(vm, "assert takes one boolean, not %s", value_kind(args[0]).chars);
        return is_sequence(args[0]) ? vm_note(vm, "all(c) is true when every item of c is")
                                    : FAILED;
    }
    if (as_symbol(args[0]))
        return trace_require(vm, retain(args[0])) ? NIL : FAILED;
    if (identical(args[0], TRUE))
        return NIL;
    return is_nil(args[1]) ? vm_error(vm, "assertion failed")
                           : raise_error(vm, "assertion failed: ", args[1]);
}

static Value finish_attempt(Vm *vm, Frame *frame, Value result)
{
    (void)frame;
    bool ok = !failed(result);
    if (!ok && !vm_recover(vm))
        return FAILED;
    Field fields[] = {{"ok", boolean(ok)},
                      {"value", ok ? result : NIL},
                      {"error", ok ? NIL : text_of(vm, vm->cx->fault.message)}};
    return record_of(vm, fields, COUNT_OF(fields));
}

/* The caller's frame does the catching, so attempts nest as deep as calls do. */
static Value native_catch(Vm *vm, const Value *args)
{
    (void)args;
    vm->frame->finish = finish_attempt;
    vm->frame->subject = NIL;
    return NIL;
}

static Value native_args(Vm *vm, const Value *args)
{
    (void)args;
    return retain(vm->hypo->args);
}

static Value native_here(Vm *vm, const Value *args)
{
    const Text *path = arg_object(vm, args, 0, &text_type);
    const Source *source = vm_user_source(vm);
    return path ? path_beside(vm, source ? source->name : "", path->chars) : FAILED;
}

static Value native_clock(Vm *vm, const Value *args)
{
    (void)vm;
    (void)args;
    return number(clock_seconds());
}

static Value native_seed(Vm *vm, const Value *args)
{
    size_t seed;
    if (!arg_count(vm, args, 0, &seed))
        return FAILED;
    vm->cx->random = random_stream(seed, 0);
    return NIL;
}

static Value native_progress(Vm *vm, const Value *args)
{
    const Text *task = arg_object(vm, args, 0, &text_type);
    Progress progress = {.loss = NAN};
    if (!task || !arg_count(vm, args, 1, &progress.step) ||
        !(is_nil(args[2]) || arg_count(vm, args, 2, &progress.steps)) ||
        !(is_nil(args[3]) || arg_number(vm, args, 3, &progress.loss)))
        return FAILED;
    progress.task = task->chars;
    return report_progress(vm->cx, progress) ? NIL : FAILED;
}

static Value native_exit(Vm *vm, const Value *args)
{
    if (!is_nil(args[0]) && !(is_count(args[0]) && args[0].number <= 255))
        return arg_error(vm, args, 0, "a whole number from 0 to 255");
    pthread_mutex_lock(&vm->hypo->lock);
    vm->hypo->exited = true;
    vm->hypo->exit_status = is_nil(args[0]) ? 0 : (int)args[0].number;
    pthread_mutex_unlock(&vm->hypo->lock);
    vm_error(vm, "the script called exit");
    vm->cx->fault.status = STATUS_INTERRUPTED;
    return FAILED;
}

const Native script_natives[] = {
    {"print(values...)", native_print, NATIVE_EFFECT,
     .help = "Writes the values on one line, with spaces between. Long lists are cut short.\n"
             "    print(\"mean\", mean([1, 2, 6]))"},
    {"error(message)", native_error, NATIVE_PURE,
     .help = "Stops with this message, unless `attempt` catches it.\n"
             "    attempt(fn() = error(\"no luck\")).error"},
    {"assert(c, message = nil)", native_assert, NATIVE_TRACES,
     .help = "An error unless the one boolean c is true.\n"
             "    assert(1 + 1 == 2, \"arithmetic\")"},
    {"_catch()", native_catch, .kind = NATIVE_EFFECT},
    {"_args()", native_args, .kind = NATIVE_EFFECT},
    {"here(path)", native_here, NATIVE_PURE,
     .help = "The path as seen from the folder of the script that calls this.\n"
             "    here(\"data.csv\")"},
    {"clock()", native_clock, NATIVE_EFFECT,
     .help = "Seconds since some fixed moment, for timing.\n"
             "    let start = clock()"},
    {"seed(n)", native_seed, NATIVE_EFFECT,
     .help = "Starts the random numbers anew from n. Every run starts from 0.\n"
             "    seed(42)"},
    {"progress(task, step, steps = nil, loss = nil)", native_progress, NATIVE_EFFECT,
     .help = "Says how far a long task has come. A terminal shows it once the work has lasted a "
             "second.\n"
             "    for i in 1..3 { progress(\"counting\", i, 3) }"},
    {"exit(n = 0)", native_exit, NATIVE_EFFECT,
     .help = "Ends the script with the exit status n.\n"
             "    if len(args) > 3 { exit(2) }"},
    {0},
};
