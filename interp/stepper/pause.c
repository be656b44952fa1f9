/* interp/stepper/pause.c: when a run pauses, and the pause itself. */
#include "interp/algorithm.h"
#include "interp/class.h"
#include "interp/library.h"
#include "interp/loss.h"
#include "interp/sample.h"
#include "interp/stepper/stepper.h"

Stepper *stepper_of(Hypo *hypo)
{
    if (!hypo->stepper)
        hypo->stepper = NEW(hypo->serving->cx, Stepper, 1);
    return hypo->stepper;
}

void stepper_free(Stepper *stepper)
{
    if (!stepper)
        return;
    for (size_t i = 0; i < stepper->points.count; i++)
        point_free(&stepper->points.items[i]);
    mem_free(stepper->points.items);
    mem_free(stepper);
}

/* Each call that the host makes meanwhile has its own time limit and interrupt, and how it ends
 * must not touch the paused run. */
static HypoPace ask_host(Hypo *hypo, const HypoPause *pause)
{
    Runtime *runtime = &hypo->runtime;
    double time_left = runtime->deadline - clock_seconds();
    bool limited = runtime->deadline > 0;
    int calls = hypo->host_calls;
    hypo->host_calls = 0;
    locale_t own = uselocale(hypo->host_locale);
    HypoPace pace = hypo->stepper->on_pause(hypo->options.host, pause);
    uselocale(own);
    hypo->host_calls = calls;
    runtime->deadline = limited ? clock_seconds() + time_left : 0;
    runtime->interrupted = false;
    hypo->cx.fault.status = STATUS_OK;
    hypo->exited = false;
    return pace;
}

static bool pause_here(Vm *vm, Stepper *stepper, HypoPause *pause)
{
    SetAside aside = set_aside(vm);
    Scope scope;
    bool ok =
        scope_open(vm, &scope) && publish_script(vm->hypo, stepper->script) && keep_going(vm->cx);
    if (ok) {
        stepper->scope = &scope;
        stepper->returned = pause->reason == HYPO_AT_RETURN;
        stepper->depth = vm->frame->depth;
        pause->depth = (size_t)stepper->depth;
        stepper->pace = ask_host(vm->hypo, pause);
        stepper->scope = NULL;
    }
    scope_close(vm, &scope);
    take_up(vm, &aside);
    if (stepper->pace == HYPO_FINISH || !stepper->on_pause)
        vm->hook = NULL;
    if (stepper->pace != HYPO_ABORT)
        return ok;
    fail(vm->cx, "aborted");
    vm->cx->fault.status = STATUS_INTERRUPTED;
    return false;
}

/* The first argument of this type that the innermost running algorithm has, or NIL. */
static Value algorithm_argument(const Vm *vm, const Type *type)
{
    const Frame *frame = vm->frame;
    while (frame && !(frame->closure && frame->closure->proto->role == ROLE_ALGORITHM))
        frame = frame->caller;
    for (size_t i = 0; frame && i < frame->closure->proto->signature.count; i++)
        if (type_of(frame->registers[i]) == type)
            return frame->registers[i];
    return NIL;
}

/* An iterate that has no risk is shown without one. */
static bool measure_iterate(Vm *vm, Value iterate, HypoPause *pause)
{
    const Hypothesis *h = as_hypothesis(iterate);
    Value sample = algorithm_argument(vm, &sample_type), loss = algorithm_argument(vm, &loss_type);
    if (is_nil(loss) && h && h->class->labels)
        loss = library_value(vm, set_is_finite(h->class->labels) ? "zero_one" : "squared");
    if (is_nil(sample) || !as_loss(loss))
        return !failed(loss);
    SetAside aside = set_aside(vm);
    Value risk = vm_call(vm, library_value(vm, "risk"), (Value[]){iterate, loss, sample}, 3);
    take_up(vm, &aside);
    if (failed(risk))
        return vm_recover(vm);
    pause->loss = as_loss(loss)->closure->proto->signature.name;
    pause->risk = risk.number;
    return true;
}

static bool pause_at_yield(Vm *vm, Stepper *stepper, Value yielded)
{
    HypoValue iterate = {.value = algorithm_iterate(vm, yielded)};
    HypoPause pause = {HYPO_AT_YIELD, stepper->iterates, &iterate, .risk = NAN};
    bool ok = !failed(iterate.value) && measure_iterate(vm, iterate.value, &pause) &&
              pause_here(vm, stepper, &pause);
    release(iterate.value);
    return ok;
}

/* Whether the frame that last paused has ended, and this one has just got a call's value. The last
 * call of a script needs no pause, since its value is the script's. */
static bool has_come_out(const Stepper *stepper, const Frame *frame)
{
    const Instruction *in = frame->pc - 1;
    return frame->depth < stepper->depth && instruction_number(frame) > 0 &&
           (in[-1].op == OP_CALL || in[-1].op == OP_CALL_GLOBAL) &&
           !(in->op == OP_RETURN && frame->closure->proto->role == ROLE_SCRIPT);
}

static bool before_statement(Vm *vm, Stepper *stepper, const StatementStart *statement)
{
    const Frame *frame = vm->frame;
    HypoPace pace = stepper->pace;
    size_t watch;
    if (!check_watches(vm, stepper, &watch))
        return false;
    size_t breakpoint = statement ? breakpoint_at(stepper, frame->closure->proto, statement) : 0;
    if (breakpoint || watch)
        return pause_here(vm, stepper,
                          &(HypoPause){breakpoint ? HYPO_AT_BREAK : HYPO_AT_WATCH,
                                       .number = breakpoint ? breakpoint : watch});
    bool arrived = pace == HYPO_STEP || (pace == HYPO_NEXT && frame->depth <= stepper->depth);
    return !statement || !arrived || pause_here(vm, stepper, &(HypoPause){.reason = HYPO_AT_STEP});
}

static bool before_instruction(Vm *vm)
{
    if (vm->trace) /* the values are only Symbols */
        return true;
    Stepper *stepper = vm->hook_data;
    const Frame *frame = vm->frame;
    const Instruction *in = frame->pc - 1;
    bool ok = true;
    if ((stepper->pace == HYPO_NEXT || stepper->pace == HYPO_OUT) && has_come_out(stepper, frame))
        ok = pause_here(vm, stepper,
                        &(HypoPause){HYPO_AT_RETURN,
                                     .value = &(HypoValue){.value = frame->registers[in[-1].a]}});
    const StatementStart *statement = statement_at(frame);
    if (ok && vm->hook && (statement || in->op == OP_RETURN))
        ok = before_statement(vm, stepper, statement);
    stepper->looped = in->op == OP_LOOP;
    stepper->iterates += in->op == OP_YIELD;
    if (ok && vm->hook && in->op == OP_YIELD && stepper->pace == HYPO_ITERATE)
        ok = pause_at_yield(vm, stepper, frame->registers[in->b]);
    return ok;
}

/* What the pause declares hides the frame's own names. */
static void hide_redeclared(Vm *vm, Scope *scope, const Script *script)
{
    for (size_t i = 0; i < script->bound.count; i++) {
        Cell *cell = script->bound.items[i];
        const Text *name = cell->name;
        if (!is_absent(cell->value) && names_get(&scope->names, name->chars, name->length))
            names_put(vm->cx, &scope->names, name->chars, name->length, cell);
    }
}

static Value run_pausing(Vm *vm, Stepper *stepper, const Script *script, Value main)
{
    stepper->script = script;
    stepper->depth = vm->frame->depth + 2; /* the call from C, then the script */
    stepper->iterates = 0;
    vm->hook = before_instruction;
    vm->hook_data = stepper;
    Value result = vm_call(vm, main, NULL, 0);
    vm->hook = NULL;
    stepper->script = NULL;
    return result;
}

Value stepper_run(Hypo *hypo, const Script *script, Value main)
{
    Vm *vm = hypo->serving;
    Stepper *stepper = hypo->stepper;
    if (!stepper)
        return vm_call(vm, main, NULL, 0);
    bool outermost = hypo->vm.frame == &hypo->vm.root;
    bool pauses = outermost && stepper->on_pause && stepper->pace < HYPO_FINISH &&
                  (stepper->pace != HYPO_CONTINUE || stepper->points.count > 0);
    Value result = stepper->on_working ? run_showing_work(vm, stepper, main)
                   : pauses            ? run_pausing(vm, stepper, script, main)
                                       : vm_call(vm, main, NULL, 0);
    if (outermost)
        stepper->pace = HYPO_CONTINUE;
    if (stepper->scope && !failed(main))
        hide_redeclared(vm, stepper->scope, script);
    return result;
}

HypoStatus hypo_on_pause(Hypo *hypo, HypoPace (*hook)(void *host, const HypoPause *pause))
{
    locale_t hosts = api_enter(hypo);
    Stepper *stepper = stepper_of(hypo);
    if (stepper)
        stepper->on_pause = hook;
    return api_leave(hypo, hosts, stepper != NULL);
}

HypoStatus hypo_pace(Hypo *hypo, HypoPace pace)
{
    locale_t hosts = api_enter(hypo);
    Stepper *stepper = hypo->stepper;
    if (!stepper || !stepper->on_pause)
        return api_leave(hypo, hosts,
                         fail(hypo->serving->cx, "stepping needs a hook; see hypo_on_pause()"));
    if (hypo->vm.frame != &hypo->vm.root)
        return api_leave(hypo, hosts, fail(hypo->serving->cx, "another run is under way"));
    stepper->pace = pace;
    return api_leave(hypo, hosts, true);
}
