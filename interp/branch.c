/* interp/branch.c: branches on conditions that are not known yet. Both arms run, each on its own
 * copy of the frame's registers, and the registers are merged where the arms meet. */
#include <string.h>

#include "interp/distribution.h"
#include "interp/operate.h"
#include "interp/point.h"
#include "interp/trace.h"

static Value choose_numbers(Vm *vm, Value condition, Value then, Value otherwise)
{
    /* Logic stays logic, which the solvers can read. */
    if (value_is_boolean(then) && value_is_boolean(otherwise)) {
        if (identical(then, TRUE) && identical(otherwise, FALSE))
            return retain(condition);
        if (identical(otherwise, FALSE))
            return value_binary(vm, PRIM_AND, condition, then);
        if (identical(then, TRUE))
            return value_binary(vm, PRIM_OR, condition, otherwise);
    }
    return value_apply(vm, &(Operation){.prim = PRIM_SELECT}, (Value[]){condition, then, otherwise},
                       3);
}

/* The texts that `v` may be, or NULL with no error if it is no text. */
static bool possible_texts(Vm *vm, Value v, Set **texts)
{
    *texts = as_symbol(v) ? hold(as_symbol(v)->coding) : NULL;
    return !as_text(v) || (*texts = set_listed(vm, &v, 1));
}

static Value choose_texts(Vm *vm, Value condition, Value then, Value otherwise)
{
    Set *first = NULL, *second = NULL, *both = NULL;
    Value chosen = FAILED;
    if (possible_texts(vm, otherwise, &first) && possible_texts(vm, then, &second))
        chosen = first && second ? boxed(both = set_union(vm, first, second)) : ABSENT;
    if (both) {
        Value positions[] = {point_position(vm, both, then), point_position(vm, both, otherwise)};
        Value position = choose_numbers(vm, condition, positions[0], positions[1]);
        chosen = failed(position) ? FAILED : trace_member(vm, both, position);
        release_values(positions, 2);
        release(position);
    }
    drop(first);
    drop(second);
    drop(both);
    return chosen;
}

static bool choose_each(Vm *vm, Value condition, Value *chosen, const Value *otherwise,
                        size_t count)
{
    if (!vm_descend(vm))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = replace(&chosen[i], value_choose(vm, condition, chosen[i], otherwise[i]));
    vm->nesting--;
    return ok;
}

static Value choose_tuples(Vm *vm, Value condition, const Tuple *then, const Tuple *otherwise)
{
    if (then->count != otherwise->count || (then->keys && !sets_same(then->keys, otherwise->keys)))
        return ABSENT;
    Value chosen = tuple_new(vm, then->keys, then->items, then->count);
    if (failed(chosen))
        return FAILED;
    Tuple *tuple = as_object(chosen);
    tuple->domain = hold(then->domain == otherwise->domain ? then->domain : NULL);
    tuple->features = retain(then->features);
    if (choose_each(vm, condition, tuple->items, otherwise->items, then->count) &&
        choose_each(vm, condition, &tuple->features, &otherwise->features, 1))
        return chosen;
    release(chosen);
    return FAILED;
}

static Value choose_lists(Vm *vm, Value condition, Value then, const List *otherwise)
{
    if (as_list(then)->values.count != otherwise->values.count)
        return ABSENT;
    List *list = list_unpack(vm, then);
    if (list &&
        choose_each(vm, condition, list->values.items, otherwise->values.items, list->values.count))
        return boxed(list);
    drop(list);
    return FAILED;
}

Value value_choose(Vm *vm, Value condition, Value then, Value otherwise)
{
    Shape left, right;
    if (failed(condition) || failed(then) || failed(otherwise))
        return FAILED;
    if (is_absent(then) || is_absent(otherwise)) /* a register that is no longer in use */
        return ABSENT;
    if (!as_symbol(condition) || identical(then, otherwise))
        return retain(identical(condition, FALSE) ? otherwise : then);
    Value chosen;
    if (value_shape(then, &left) && value_shape(otherwise, &right))
        chosen =
            shape_equal(&left, &right) ? choose_numbers(vm, condition, then, otherwise) : ABSENT;
    else if (values_same(then, otherwise) == SAME)
        chosen = retain(then);
    else if (as_list(then) && as_list(otherwise))
        chosen = choose_lists(vm, condition, then, as_list(otherwise));
    else if ((as_tuple(then) || as_record(then)) && type_of(then) == type_of(otherwise))
        chosen = choose_tuples(vm, condition, as_object(then), as_object(otherwise));
    else if (as_distribution(then) && as_distribution(otherwise))
        chosen = distribution_choose(vm, condition, as_object(then), as_object(otherwise));
    else
        chosen = choose_texts(vm, condition, then, otherwise);
    if (!is_absent(chosen))
        return chosen;
    return trace_refuse(vm, "a choice between %s and %s", value_kind(then).chars,
                        value_kind(otherwise).chars);
}

typedef enum { ARM_JOINED, ARM_FAULTY, ARM_FAILED } ArmEnd;

/* An error in one arm is no error of the formula: only the examples that get there are faulty. */
static ArmEnd run_arm(Vm *vm, const Instruction *branch, NodeId condition, bool truth)
{
    Trace *trace = vm->trace;
    Frame *frame = vm->frame;
    NodeId outer = trace->guard;
    if (!truth)
        condition = graph_unary(vm->cx, trace->graph, PRIM_NOT, condition);
    NodeId guard = trace_join(vm, PRIM_AND, outer, condition);
    if (guard == NO_NODE)
        return ARM_FAILED;
    trace->guard = guard;
    if (branch->op == OP_SKIP)
        replace(&frame->registers[branch->a], boolean(truth));
    bool jumps = truth == (branch->op == OP_SKIP && branch->flags & ON_TRUE);
    frame->pc = jumps ? jumped(branch + 1, branch) : branch + 1;
    ArmEnd end = ARM_JOINED;
    if (!vm_execute(vm, frame->closure->proto->code.items + branch->join))
        end = trace->refused || trace->fatal || vm->cx->fault.status != STATUS_ERROR ? ARM_FAILED
                                                                                     : ARM_FAULTY;
    if (end == ARM_FAULTY && !trace_require(vm, FALSE))
        end = ARM_FAILED;
    trace->guard = outer;
    return end;
}

static void swap_registers(Value *a, Value *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Value held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

static bool run_arms(Vm *vm, const Instruction *branch, Value condition, Tuple *other)
{
    Value *registers = vm->frame->registers;
    NodeId node = as_symbol(condition)->node;
    uint64_t drawn_before = vm->trace->drawn;
    ArmEnd then = run_arm(vm, branch, node, true);
    if (then == ARM_FAILED || !vm_recover(vm))
        return false;
    swap_registers(registers, other->items, other->count);
    uint64_t drawn_then = vm->trace->drawn;
    vm->trace->drawn = drawn_before;
    ArmEnd otherwise = run_arm(vm, branch, node, false);
    vm->trace->drawn |= drawn_then;
    if (otherwise == ARM_FAILED || (otherwise == ARM_FAULTY && then == ARM_FAULTY) ||
        !vm_recover(vm))
        return false;
    if (then == ARM_FAULTY)
        return true;
    swap_registers(registers, other->items, other->count);
    vm->frame->pc = branch + 1; /* for the place of an error */
    return otherwise == ARM_FAULTY ||
           choose_each(vm, condition, registers + branch->c, other->items + branch->c,
                       (size_t)(branch->b - branch->c));
}

bool trace_branch(Vm *vm, const Instruction *branch)
{
    Trace *trace = vm->trace;
    Frame *frame = vm->frame;
    const Proto *proto = frame->closure->proto;
    if (branch->join == NEVER_JOINS || trace->depth == MAX_BRANCH_DEPTH)
        return !failed(trace_refuse(vm, "a loop whose length depends on the example or the "
                                        "parameters"));
    if (++trace->branches > MAX_BRANCHES) {
        trace->too_large = true;
        return !failed(trace_refuse(vm, "a formula of more than %d branches", MAX_BRANCHES));
    }
    Value condition = retain(frame->registers[branch->a]);
    Value other = tuple_new(vm, NULL, frame->registers, proto->register_count);
    trace->depth++;
    bool ok = !failed(other) && run_arms(vm, branch, condition, as_tuple(other));
    trace->depth--;
    if (ok)
        frame->pc = proto->code.items + branch->join;
    release(condition);
    release(other);
    return ok;
}
