/* interp/reuse.c: see reuse.h. */
#include "interp/reuse.h"

#include "interp/operate.h"

/* The item or field that a key picks in a value that has one owner, or ABSENT. */
static Value private_part(Value whole, Value key)
{
    const Value *part = as_record(whole) ? field_place(whole, key) : item_place(whole, key.number);
    return part && has_one_owner(as_object(whole)) ? *part : ABSENT;
}

/* What the next instruction overwrites with this one's result, or ABSENT. */
static Value overwritten(const Instruction *in, const Value *r)
{
    const Instruction *next = in + 1;
    if (next->op == OP_SET_GLOBAL && next->b == in->a)
        return next->cell->value;
    if (next->op == OP_MOVE && next->b == in->a && in->op == OP_CALL_GLOBAL)
        return r[next->a];
    if (next->op != OP_STORE || next->flags & PUSHES || next->b + next->c != in->a)
        return ABSENT;
    Value part = next->flags & IN_CELL ? next->cell->value : r[next->a];
    for (size_t i = 0; i < next->c; i++)
        part = private_part(part, r[next->b + i]);
    return part;
}

bool may_reuse(const Vm *vm, const Instruction *in, Value v)
{
    const Object *object = as_object(v);
    if (vm->formula_depth)
        return false;
    return has_one_owner(object) || (!vm->shares_globals && object->owners == 2 &&
                                     identical(overwritten(in, vm->frame->registers), v));
}

bool detach_rows(Vm *vm, Value whole)
{
    const Array *array = as_array(whole);
    if (!array || has_one_owner(array))
        return true;
    Value *r = vm->frame->registers;
    for (size_t i = 0; i < vm->frame->closure->proto->register_count; i++) {
        const Array *row = as_array(r[i]);
        if (row && identical(row->owner, whole) && has_one_owner(row) &&
            row->tensor.shape.rank < array->tensor.shape.rank &&
            !replace(&r[i], array_copy(vm, &row->tensor, row->boolean)))
            return false;
    }
    return true;
}

bool may_stay_unpacked(Vm *vm, const Instruction *store)
{
    if (!(store->flags & REPACKED_LATER) || vm->trace || vm->hook)
        return false;
    if (!(store->flags & IN_CELL))
        return true;
    vm->hypo->has_unpacked |= !store->cell->in_function;
    return !store->cell->in_function;
}

bool repack(Vm *vm, Value *variable)
{
    const List *list = as_list(*variable);
    if (!list || !items_may_pack(list->values.items, list->values.count, 0, list->misfit))
        return true;
    return replace(variable, list_of(vm, list->values.items, list->values.count));
}

bool repack_variables(Vm *vm)
{
    Hypo *hypo = vm->hypo;
    if (vm->shares_globals || !hypo->has_unpacked)
        return true;
    for (size_t i = 0; i < hypo->cells.count; i++)
        if (hypo->cells.items[i]->variable && !repack(vm, &hypo->cells.items[i]->value))
            return false;
    hypo->has_unpacked = false;
    return true;
}
