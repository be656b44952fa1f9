/* interp/blame.c: the example, and the place in the source, that make a result not finite.
 *
 * The engine knows neither. The example is found by halving the sample, and the place by running
 * it in the VM under a hook, or for a gradient by tracing again up to the node at fault. */
#include "interp/evaluation.h"
#include "interp/print.h"
#include "interp/report.h"
#include "runtime/solve/solver.h"
#include "runtime/solve/structure/origin.h"

static bool has_nan(const Tensor *tensor)
{
    for (size_t i = shape_count(&tensor->shape); i-- > 0;)
        if (isnan(tensor_get(tensor, i)))
            return true;
    return false;
}

/* Looks at the result of each instruction that computes, just before the next one runs. */
typedef struct {
    const Frame *frame;
    const Instruction *last;
    bool wants_nan;
} Watch;

static bool watch_for_fault(Vm *vm)
{
    Watch *watch = vm->hook_data;
    Frame *frame = vm->frame;
    const Instruction *last = watch->frame == frame ? watch->last : NULL;
    *watch = (Watch){frame, frame->pc - 1, watch->wants_nan};
    if (!last || last + 1 != watch->last ||
        !(last->op <= OP_POW_K || last->op == OP_MATMUL || last->op == OP_MATH ||
          last->op == OP_CALL_GLOBAL))
        return true;
    Value v = frame->registers[last->a];
    Tensor numbers = as_array(v) ? as_array(v)->tensor : (Tensor){&v.number, DOUBLE, SCALAR};
    if ((!is_number(v) && !as_array(v)) ||
        (watch->wants_nan ? !has_nan(&numbers) : tensor_is_finite(vm->cx, &numbers)))
        return true;
    frame->pc = last + 1;
    return fail(vm->cx, "the loss is not finite, because this gives %s", value_phrase(vm, v).chars);
}

static bool blame_example(Vm *vm, const Evaluation *evaluation, size_t position)
{
    Value loss = evaluation_at(vm, evaluation, position);
    if (failed(loss) || isfinite(loss.number))
        return !failed(loss);
    bool (*hook)(Vm *) = vm->hook;
    void *hook_data = vm->hook_data;
    vm->hook = watch_for_fault;
    vm->hook_data = &(Watch){.wants_nan = isnan(loss.number)};
    bool found = failed(evaluation_at(vm, evaluation, position));
    vm->hook = hook;
    vm->hook_data = hook_data;
    return !found && fail(vm->cx, "the loss is %s at %s", number_text(loss.number).chars,
                          sample_place(evaluation->sample, position).chars);
}

bool evaluation_blame(Vm *vm, const Evaluation *evaluation)
{
    Fault fault = vm->cx->fault;
    if (fault.row != NO_ROW && vm_recover(vm) && blame_example(vm, evaluation, fault.row)) {
        vm->cx->fault = fault;
        vm_note(vm, "this is at %s", sample_place(evaluation->sample, fault.row).chars);
    }
    return false;
}

typedef struct {
    NodeId node;
    const Frame *frame;
    const Instruction *last;
    bool found;
} Vigil;

/* A second trace makes the same nodes in the same order. */
static bool watch_for_node(Vm *vm)
{
    Vigil *vigil = vm->hook_data;
    Frame *frame = vm->frame;
    if (!vm->trace || vm->trace->graph->nodes.count <= (size_t)vigil->node) {
        *vigil = (Vigil){vigil->node, frame, frame->pc - 1, false};
        return true;
    }
    if (vigil->frame == frame)
        frame->pc = vigil->last + 1;
    vigil->found = vm->trace->fatal = true;
    return fail(vm->cx, "the gradient is not finite, because the slope of this is not");
}

/* True if it has found nothing to blame. */
static bool blame_slope(Vm *vm, const Evaluation *evaluation, size_t position)
{
    Batch example = batch_part(&evaluation->fitted.batch, position, 1);
    Vigil vigil = {0};
    if (!gradient_origin(vm->cx, evaluation->compiled->formula, &evaluation->parameters, &example,
                         &vigil.node))
        return false;
    if (vigil.node == NO_NODE)
        return true;
    bool (*hook)(Vm *) = vm->hook;
    void *hook_data = vm->hook_data;
    vm->hook = watch_for_node;
    vm->hook_data = &vigil;
    fail_uncompiled(vm, &evaluation->question);
    vm->hook = hook;
    vm->hook_data = hook_data;
    if (!vigil.found)
        return vm_recover(vm);
    vm_note(vm, "this is at %s", sample_place(evaluation->sample, position).chars);
    return false;
}

/* `room` holds the derivatives. */
static bool is_sound(Vm *vm, const Evaluation *evaluation, Order order, const Tensor *room,
                     size_t first, size_t count, bool *sound)
{
    Formula *formula = evaluation->compiled->formula;
    Batch part = batch_part(&evaluation->fitted.batch, first, count);
    const Tensor *w = &evaluation->parameters;
    double risk = 0;
    bool ok = order == OF_HESSIAN
                  ? formula_hessian(vm->cx, formula, w, &part, room->data)
                  : formula_mean(vm->cx, formula, w, &part, &risk, order == OF_RISK ? NULL : room);
    *sound = ok && isfinite(risk) && tensor_is_finite(vm->cx, room);
    return ok || vm_recover(vm);
}

/* Gives the size of the sample if each example is sound by itself. */
static bool find_unsound(Vm *vm, const Evaluation *evaluation, Order order, size_t *first)
{
    size_t all = evaluation->sample->count, p = shape_count(&evaluation->parameters.shape);
    size_t numbers = order == OF_RISK ? 0 : order == OF_GRADIENT ? p : p * p;
    Tensor room = doubles(NEW(vm->cx, double, numbers), numbers);
    bool ok = room.data != NULL, sound = true;
    *first = 0;
    for (size_t count = all; ok && count > 1; count = sound ? count - count / 2 : count / 2) {
        ok = is_sound(vm, evaluation, order, &room, *first, count / 2, &sound);
        *first += sound ? count / 2 : 0;
    }
    ok = ok && is_sound(vm, evaluation, order, &room, *first, 1, &sound);
    *first = sound ? all : *first;
    mem_free(room.data);
    return ok;
}

bool fail_not_finite(Vm *vm, const Evaluation *evaluation, Order order)
{
    static const char *const names[] = {"risk is", "gradient is", "second derivatives are"};
    size_t count = evaluation->sample->count, first = 0;
    if (!evaluation->compiled->formula) {
        for (; first < count; first++)
            if (!keep_going(vm->cx) || !blame_example(vm, evaluation, first))
                return false;
    } else if (!find_unsound(vm, evaluation, order, &first)) {
        return false;
    }
    if (first == count)
        return fail(vm->cx, "the %s not finite, because the sum over the examples overflows",
                    names[order]);
    return blame_example(vm, evaluation, first) &&
           (order == OF_RISK || blame_slope(vm, evaluation, first)) &&
           fail(vm->cx, "the %s not finite at %s", names[order],
                sample_place(evaluation->sample, first).chars);
}
