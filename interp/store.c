/* interp/store.c: assignment to an item or a field. The target changes only once all else has
 * succeeded, or is a private copy, so a failed assignment loses nothing. */
#include "interp/operate.h"
#include "interp/print.h"
#include "interp/trace.h"

static bool store_in_tuple(Vm *vm, Value *slot, const Value *keys, size_t count, Value v, int how)
{
    Tuple *tuple = as_object(*slot);
    size_t position;
    if (as_symbol(keys[0]))
        return !failed(trace_refuse(vm, "assigning to a part that depends on the example"));
    if (!is_nil(tuple->features) && !as_text(keys[0]))
        return replace(slot, retain(tuple->features)) && value_store(vm, slot, keys, count, v, how);
    if (!tuple->keys || !as_text(keys[0])) {
        if (!value_position(vm, *slot, keys[0], tuple->count, &position))
            return false;
    } else if ((position = record_position(tuple, as_object(keys[0]))) == NOT_FOUND) {
        return count > 1 || how & STORE_PUSH ? !failed(value_field(vm, *slot, as_text(keys[0])))
                                             : record_add(vm, slot, as_text(keys[0]), v);
    }
    if (!has_one_owner(tuple) || !is_nil(tuple->features)) {
        Set *domain = tuple->domain;
        Value copy = tuple_new(vm, tuple->keys, tuple->items, tuple->count);
        if (failed(copy))
            return false;
        tuple = as_object(copy);
        tuple->domain = hold(domain);
        replace(slot, copy);
    }
    return value_store(vm, &tuple->items[position], keys + 1, count - 1, v, how);
}

/* A list that is being filled in order, or that keeps an odd item, fails this at once. */
static bool may_pack(const List *list, size_t changed)
{
    return items_may_pack(list->values.items, list->values.count, changed, list->misfit);
}

static bool store_in_item(Vm *vm, Value *slot, size_t position, const Value *keys, size_t count,
                          Value v, int how)
{
    bool was_packed = !as_list(*slot);
    Value list = was_packed ? retain(*slot) : *slot;
    bool ok = list_make_writable(vm, was_packed ? &list : slot);
    if (!was_packed)
        list = retain(*slot);
    ok = ok && value_store(vm, &as_list(list)->values.items[position], keys, count, v, how);
    if (ok && how & STORE_UNPACKED)
        return replace(slot, list);
    if (ok && (was_packed || may_pack(as_list(list), position)))
        return replace(slot, list_finish(vm, as_list(list)));
    release(list);
    return ok;
}

static bool store_in_items(Vm *vm, Value *slot, const Value *keys, size_t count, Value v, int how)
{
    size_t length, position, given = 0;
    if (!value_count(vm, *slot, &length))
        return false;
    if (is_scalar(keys[0]))
        return value_position(vm, *slot, keys[0], length, &position) &&
               store_in_item(vm, slot, position, keys + 1, count - 1, v, how);
    Array *positions = value_positions(vm, *slot, keys[0], length);
    List *list = positions ? list_unpack(vm, *slot) : NULL;
    size_t picked = list ? shape_count(&positions->tensor.shape) : 0;
    bool ok = list && (!is_sequence(v) || value_count(vm, v, &given));
    if (ok && is_sequence(v) && given != picked)
        ok = fail(vm->cx, "cannot put %zu items in %zu places", given, picked);
    for (size_t i = 0; ok && i < picked; i++) {
        Value *place = &list->values.items[(size_t)tensor_get(&positions->tensor, i) - 1];
        Value item = is_sequence(v) ? value_item(vm, v, i) : retain(v);
        ok = !failed(item) && value_store(vm, place, keys + 1, count - 1, item, how);
        release(item);
    }
    drop(positions);
    return replace(slot, list_finish_if(vm, list, ok));
}

/* What a key picks on one axis: listed positions from 1, or else the first `count`. */
typedef struct {
    Array *positions;
    size_t count, step; /* from one position to the next, in elements */
} Choice;

/* The elements of an array that some keys pick: `run` neighbours, from `first` plus a position of
 * each choice. */
typedef struct {
    Choice choices[MAX_RANK];
    size_t count, first, run;
    Shape picked;
} Selection;

static bool select_on_axis(Vm *vm, Value v, Value key, size_t length, Selection *selection)
{
    Choice choice = {.step = selection->run};
    size_t start = 0;
    if (is_scalar(key)) {
        if (!value_position(vm, v, key, length, &start))
            return false;
    } else if (!key_is_span(key, length, &start, &choice.count)) {
        if (!(choice.positions = value_positions(vm, v, key, length)))
            return false;
        choice.count = shape_count(&choice.positions->tensor.shape);
    }
    selection->first += start * choice.step;
    if (!is_scalar(key)) {
        selection->choices[selection->count++] = choice;
        selection->picked.dims[selection->picked.rank++] = choice.count;
    }
    return true;
}

static bool select_elements(Vm *vm, Value v, const Value *keys, size_t count, Selection *selection)
{
    Shape rest = as_array(v)->tensor.shape;
    if (count == 1 && key_masks_all(keys[0], &rest))
        rest = VECTOR_OF(shape_count(&rest));
    selection->count = selection->first = 0;
    selection->picked = SCALAR;
    for (size_t axis = 0; axis < count; axis++) {
        size_t length = rest.dims[0];
        rest = shape_of_item(&rest);
        selection->run = shape_count(&rest);
        if (!select_on_axis(vm, v, keys[axis], length, selection))
            return false;
    }
    for (int axis = 0; axis < rest.rank; axis++)
        selection->picked.dims[selection->picked.rank++] = rest.dims[axis];
    for (; selection->count > 0; selection->count--) { /* runs that touch become one */
        const Choice *last = &selection->choices[selection->count - 1];
        if (last->positions || last->step != selection->run)
            break;
        selection->run *= last->count;
    }
    return true;
}

static inline size_t offset_of(const Choice *choice, size_t i)
{
    return choice->step *
           (choice->positions ? (size_t)(int64_t)tensor_get(&choice->positions->tensor, i) - 1 : i);
}

/* `from` is one number for all the elements, or else has theirs from `*next` on. */
static void scatter(const Tensor to, const Selection *selection, size_t level, size_t first,
                    const Tensor from, size_t *next)
{
    size_t run = selection->run, moves = from.shape.rank > 0, at = *next;
    if (level == selection->count && moves) {
        tensor_copy(&(Tensor){tensor_at(&to, first), to.precision, VECTOR_OF(run)},
                    &(Tensor){tensor_at(&from, at), from.precision, VECTOR_OF(run)});
        *next += run;
    } else if (level == selection->count) {
        for (size_t i = 0; i < run; i++)
            tensor_set(&to, first + i, tensor_get(&from, 0));
    } else if (level + 1 == selection->count && run == 1) {
        const Choice choice = selection->choices[level];
        for (size_t i = 0; i < choice.count; i++, at += moves)
            tensor_set(&to, first + offset_of(&choice, i), tensor_get(&from, at));
        *next = at;
    } else {
        const Choice *choice = &selection->choices[level];
        for (size_t i = 0; i < choice->count; i++)
            scatter(to, selection, level + 1, first + offset_of(choice, i), from, next);
    }
}

static bool store_selected(Vm *vm, Value *slot, const Selection *selection, Value v)
{
    Operation broadcast = {.prim = PRIM_BROADCAST, .shape = selection->picked};
    bool fits = is_scalar(v) || shape_equal(&as_array(v)->tensor.shape, &selection->picked);
    Value source = fits ? retain(v) : value_apply(vm, &broadcast, &v, 1);
    if (failed(source) && vm_recover(vm))
        return fail(vm->cx, "cannot put %s in the place of %s", value_kind(v).chars,
                    shape_text(&selection->picked).chars);
    bool ok = !failed(source) && array_make_writable(vm, slot, source, 0);
    if (ok) {
        Tensor scalar = {&(double){as_scalar(v)}, DOUBLE, SCALAR};
        scatter(as_array(*slot)->tensor, selection, 0, selection->first,
                is_scalar(source) ? scalar : as_array(source)->tensor, &(size_t){0});
    }
    release(source);
    return ok;
}

static bool store_in_array(Vm *vm, Value *slot, const Value *keys, size_t count, Value v, int how)
{
    Selection selection;
    bool ok = select_elements(vm, *slot, keys, count, &selection);
    /* One row of another length makes the list ragged, as it would any other list. */
    bool ragged = ok && count == 1 && is_scalar(keys[0]) && as_array(v) &&
                  !shape_equal(&as_array(v)->tensor.shape, &selection.picked);
    ok = ok && (ragged ? store_in_items(vm, slot, keys, count, v, how)
                       : store_selected(vm, slot, &selection, v));
    for (size_t i = 0; i < selection.count; i++)
        drop(selection.choices[i].positions);
    return ok;
}

/* In a formula, at a position that is not known yet: every row is chosen anew. */
static bool store_at_symbol(Vm *vm, Value *slot, const Value *keys, size_t count, Value v, int how)
{
    List *rows = list_unpack(vm, *slot);
    bool ok = rows && require_positions(vm, keys[0], rows->values.count);
    if (ok && is_sequence(keys[0]))
        ok = !failed(trace_refuse(vm, "assigning to several positions that are not known"));
    for (size_t i = 0; ok && i < rows->values.count; i++) {
        Value *row = &rows->values.items[i];
        Value parts[] = {value_binary(vm, PRIM_EQ, keys[0], number((double)i + 1)), retain(*row)};
        ok = value_store(vm, &parts[1], keys + 1, count - 1, v, how) &&
             replace(row, value_choose(vm, parts[0], parts[1], *row));
        release_values(parts, 2);
    }
    return replace(slot, list_finish_if(vm, rows, ok));
}

/* A number put in the place of a row fills it, in a formula as in an array at hand. */
static bool store_in_formula(Vm *vm, Value *slot, const Value *keys, size_t count, Value v, int how)
{
    Shape whole, given;
    Value all[MAX_RANK];
    if (value_shape(*slot, &whole) && count < (size_t)whole.rank && value_shape(v, &given) &&
        given.rank == 0 && !(how & STORE_PUSH)) {
        for (size_t axis = 0; axis < (size_t)whole.rank; axis++)
            all[axis] = axis < count ? keys[axis] : ALL;
        return store_in_formula(vm, slot, all, (size_t)whole.rank, v, 0);
    }
    return as_symbol(keys[0]) ? store_at_symbol(vm, slot, keys, count, v, how)
                              : store_in_items(vm, slot, keys, count, v, how);
}

bool value_store(Vm *vm, Value *slot, const Value *keys, size_t count, Value v, int how)
{
    Shape shape;
    if (count == 0)
        return how & STORE_PUSH ? list_push(vm, slot, v) : replace(slot, retain(v));
    if (as_tuple(*slot) || as_record(*slot))
        return store_in_tuple(vm, slot, keys, count, v, how);
    if (!is_sequence(*slot))
        return fail(vm->cx, "cannot assign to a part of %s", value_kind(*slot).chars);
    if (value_shape(*slot, &shape) && count > (size_t)shape.rank)
        return fail(vm->cx, "cannot index %s by %zu positions", value_kind(*slot).chars, count);
    bool symbolic = as_symbol(*slot) || as_symbol(v);
    for (size_t i = 0; i < count; i++) {
        symbolic = symbolic || as_symbol(keys[i]);
        if (how & STORE_CHAINED && i + 1 < count && !as_text(keys[i]) && !is_scalar(keys[i]) &&
            !as_symbol(keys[i]))
            return fail(vm->cx, "cannot assign to a part of a slice\nnote: write A[rows, j]");
    }
    if (symbolic)
        return store_in_formula(vm, slot, keys, count, v, how);
    if (as_array(*slot) && !(how & STORE_PUSH) && value_shape(v, &shape))
        return store_in_array(vm, slot, keys, count, v, how);
    return store_in_items(vm, slot, keys, count, v, how);
}
