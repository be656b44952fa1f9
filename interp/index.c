/* interp/index.c: reading items and fields: v[keys] and v.name. */
#include <string.h>

#include "interp/operate.h"
#include "interp/point.h"
#include "interp/print.h"
#include "interp/trace.h"

static bool fail_position(Vm *vm, Value v, Value key, size_t length)
{
    if (!is_number(key) || key.number != floor(key.number))
        return fail(vm->cx, "a position must be a whole number, not %s",
                    is_number(key) ? number_text(key.number).chars : value_kind(key).chars);
    Phrase whole = as_set(v) ? value_phrase(vm, v) : value_kind(v);
    if (length == 0)
        fail(vm->cx, "there is no position %s in %s", number_text(key.number).chars, whole.chars);
    else
        fail(vm->cx, "position %s is outside 1..%zu in %s", number_text(key.number).chars, length,
             whole.chars);
    if (key.number == 0)
        vm_note(vm, "positions start at 1, so the first item is v[1]");
    else if (key.number < 0)
        vm_note(vm, "positions do not count from the end; the last item is v[len(v)]");
    return false;
}

bool value_position(Vm *vm, Value v, Value key, size_t length, size_t *position)
{
    *position = key_position(key.number);
    if (*position >= MAX_ELEMENTS) /* only a set can be so long */
        *position = is_count(key) ? (size_t)key.number - 1 : SIZE_MAX;
    return *position < length || fail_position(vm, v, key, length);
}

static Array *positions_of_mask(Vm *vm, Value key, size_t length)
{
    const Tensor mask = as_array(key)->tensor;
    if (shape_count(&mask.shape) != length) {
        vm_error(vm, "a mask of %zu booleans cannot pick from %zu items", shape_count(&mask.shape),
                 length);
        return NULL;
    }
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += tensor_get(&mask, i) > 0;
    Array *positions = array_new(vm, VECTOR_OF(count), DOUBLE);
    double *listed = positions ? positions->tensor.data : NULL;
    for (size_t i = 0, found = 0; listed && found < count; i++) {
        listed[found] = (double)(int64_t)(i + 1);
        found += tensor_get(&mask, i) > 0;
    }
    return positions;
}

/* They are checked one by one only to name the one that is wrong. */
static bool check_positions(Vm *vm, Value v, const Tensor *positions, size_t length)
{
    if (tensor_holds_positions(vm->cx, positions, length))
        return true;
    for (size_t i = 0, at; i < shape_count(&positions->shape); i++)
        if (!value_position(vm, v, number(tensor_get(positions, i)), length, &at))
            return false;
    return true;
}

Array *value_positions(Vm *vm, Value v, Value key, size_t length)
{
    size_t position;
    Array *positions = as_array(key);
    if (positions && positions->boolean)
        return positions_of_mask(vm, key, length);
    if (positions)
        return check_positions(vm, v, &positions->tensor, length) ? hold(positions) : NULL;
    const Set *set = as_set(key);
    if (as_symbol(key)) {
        trace_refuse(vm, "this choice of positions");
        return NULL;
    }
    if (!identical(key, ALL) && !(set && set_is_of_numbers(set) && set_is_finite(set))) {
        fail_position(vm, v, key, length);
        return NULL;
    }
    if (set && set->size > 0 && !value_position(vm, v, number(set->high), length, &position))
        return NULL;
    size_t count = set ? set->count : length;
    positions = array_new(vm, VECTOR_OF(count), DOUBLE);
    for (size_t i = 0; positions && i < count; i++) {
        double *at = (double *)positions->tensor.data + i;
        *at = (double)i + 1;
        if (set)
            set_cells_at(set, i, at);
        if (!value_position(vm, v, number(*at), length, &position)) {
            drop(positions);
            return NULL;
        }
    }
    return positions;
}

bool require_positions(Vm *vm, Value positions, size_t length)
{
    if (value_is_boolean(positions) && is_sequence(positions))
        return !failed(trace_refuse(vm, "a mask that depends on the example or the parameters"));
    Shape shape;
    if (!value_shape(positions, &shape) || value_is_boolean(positions))
        return fail_position(vm, NIL, positions, length);
    Value clamped = combine(vm, PRIM_MAX, value_unary(vm, PRIM_FLOOR, positions), number(1));
    clamped = combine(vm, PRIM_MIN, clamped, number((double)length));
    return trace_require(vm, combine(vm, PRIM_EQ, clamped, retain(positions)));
}

bool key_is_span(Value key, size_t length, size_t *start, size_t *count)
{
    const Set *range = as_set(key);
    *start = 0;
    *count = length;
    if (!range || range->kind != SET_RANGE)
        return identical(key, ALL);
    if (range->count > 0 && (range->low < 1 || range->high > (double)length))
        return false;
    *count = range->count;
    *start = range->count ? (size_t)range->low - 1 : 0;
    return true;
}

static Value take(Vm *vm, Value a, int axis, Value positions)
{
    return value_apply(vm, &(Operation){.prim = PRIM_TAKE, .axis = axis}, (Value[]){a, positions},
                       2);
}

/* One key on one axis of an array; `whole` is for messages. */
static Value index_axis(Vm *vm, Value whole, Value a, Shape shape, int axis, Value key)
{
    size_t start, count, length = shape.dims[axis];
    if (as_symbol(key))
        return require_positions(vm, key, length) ? take(vm, a, axis, key) : FAILED;
    if (key_is_span(key, length, &start, &count))
        return value_slice(vm, a, axis, start, count);
    if (!is_object(key)) {
        if (!value_position(vm, whole, key, length, &start))
            return FAILED;
        if (axis == 0 && as_array(a))
            return value_item(vm, a, start);
        memmove(shape.dims + axis, shape.dims + axis + 1,
                (size_t)(--shape.rank - axis) * sizeof(size_t));
        shape.dims[shape.rank] = 0;
        Value slice = value_slice(vm, a, axis, start, 1);
        Value item = value_reshape(vm, slice, shape);
        release(slice);
        return item;
    }
    Array *positions = value_positions(vm, whole, key, length);
    Value taken = take(vm, a, axis, boxed(positions));
    drop(positions);
    return taken;
}

bool key_masks_all(Value key, const Shape *shape)
{
    const Array *mask = as_array(key);
    return mask && mask->boolean && shape->rank > 1 && shape_equal(&mask->tensor.shape, shape);
}

static Value index_numbers(Vm *vm, Value v, Shape shape, const Value *keys, size_t count)
{
    if (count > (size_t)shape.rank)
        return shape.rank == 0
                   ? vm_error(vm, "cannot index %s", value_kind(v).chars)
                   : vm_error(vm, "cannot index %s by %zu positions", value_kind(v).chars, count);
    bool flat = count == 1 && key_masks_all(keys[0], &shape);
    Value part = flat ? value_reshape(vm, v, VECTOR_OF(shape_count(&shape))) : retain(v);
    int after = flat ? 1 : shape.rank; /* the axes that no key has reached */
    for (size_t i = 0; i < count && value_shape(part, &shape); i++, after--) {
        Value next = index_axis(vm, v, part, shape, shape.rank - after, keys[i]);
        release(part);
        part = next;
    }
    return part;
}

/* The item at a position that is not known yet: a choice among all of them. */
static Value choose_item(Vm *vm, Value v, size_t length, Value position)
{
    if (length == 0 || is_sequence(position))
        return trace_refuse(vm, "this choice from %s", value_kind(v).chars);
    Value chosen = require_positions(vm, position, length) ? value_item(vm, v, 0) : FAILED;
    for (size_t i = 1; i < length && !failed(chosen); i++) {
        Value parts[] = {value_binary(vm, PRIM_EQ, position, number((double)i + 1)),
                         value_item(vm, v, i), chosen};
        chosen = value_choose(vm, parts[0], parts[1], parts[2]);
        release_values(parts, 3);
    }
    return chosen;
}

static Value index_items(Vm *vm, Value v, const Value *keys, size_t count)
{
    size_t length, position = 0;
    if (!value_count(vm, v, &length))
        return FAILED;
    if (as_symbol(keys[0]) || is_scalar(keys[0])) {
        Value item = as_symbol(keys[0]) ? choose_item(vm, v, length, keys[0])
                     : value_position(vm, v, keys[0], length, &position)
                         ? value_item(vm, v, position)
                         : FAILED;
        Value inner = value_index(vm, item, keys + 1, count - 1);
        release(item);
        return inner;
    }
    size_t picked;
    if (count == 1 && key_is_span(keys[0], length, &position, &picked)) {
        List *span = list_new(vm, picked);
        return list_finish_if(vm, span, span && list_extend(vm, span, v, position, picked));
    }
    Array *positions = value_positions(vm, v, keys[0], length);
    picked = positions ? shape_count(&positions->tensor.shape) : 0;
    List *items = positions ? list_new(vm, picked) : NULL;
    bool ok = items != NULL;
    for (size_t i = 0; ok && i < picked; i++) {
        Value item = value_item(vm, v, (size_t)tensor_get(&positions->tensor, i) - 1);
        ok = list_add(vm, items, value_index(vm, item, keys + 1, count - 1));
        release(item);
    }
    drop(positions);
    return list_finish_if(vm, items, ok);
}

/* r[x.city]: the field that a text of the example names. */
static Value choose_field(Vm *vm, const Tuple *record, Value name)
{
    Value position = point_position(vm, record->keys, name);
    Value fields = list_of(vm, record->items, record->count);
    Value field = failed(position) ? FAILED : value_index(vm, fields, &position, 1);
    release(position);
    release(fields);
    return field;
}

static Value index_by_own_rule(Vm *vm, Value v, Value key)
{
    if (as_text(key) && type_of(v) && type_of(v)->field)
        return value_field(vm, v, as_text(key));
    if (as_record(v) && as_symbol(key) && as_symbol(key)->coding)
        return choose_field(vm, as_record(v), key);
    return type_of(v) && type_of(v)->index ? type_of(v)->index(vm, v, key) : ABSENT;
}

Value value_index(Vm *vm, Value v, const Value *keys, size_t count)
{
    Shape shape;
    if (count == 0 || failed(v))
        return retain(v);
    if (value_shape(v, &shape))
        return index_numbers(vm, v, shape, keys, count);
    Value item = index_by_own_rule(vm, v, keys[0]);
    if (!is_absent(item)) {
        Value inner = value_index(vm, item, keys + 1, count - 1);
        release(item);
        return inner;
    }
    if ((as_tuple(v) || as_record(v)) && !is_nil(((Tuple *)as_object(v))->features))
        return value_index(vm, ((Tuple *)as_object(v))->features, keys, count);
    if (type_of(v) && type_of(v)->item && !as_symbol(v))
        return index_items(vm, v, keys, count);
    vm_error(vm, "cannot index %s", value_kind(v).chars);
    return type_of(v) && type_of(v)->call ? vm_note(vm, "a call takes round brackets") : FAILED;
}

static void note_fields(Vm *vm, Value v, const Text *wanted)
{
    Buffer names = {.cx = vm->cx};
    Suggestion suggestion = {.wanted = wanted->chars};
    type_of(v)->list_fields(v, &names);
    Buffer shown = {.cx = vm->cx};
    for (const char *name = buffer_text(&names), *end; (end = strchr(name, '\n')); name = end + 1) {
        suggest(&suggestion, name, (size_t)(end - name));
        if (shown.length < 200)
            buffer_printf(&shown, "%s%.*s", shown.length ? ", " : "", (int)(end - name), name);
    }
    if (suggestion.best[0])
        vm_note(vm, "did you mean `%s`?", suggestion.best);
    else if (shown.length)
        vm_note(vm, "it has %s%s", buffer_text(&shown), shown.length < 200 ? "" : ", ...");
    buffer_free(&names);
    buffer_free(&shown);
}

Value value_field(Vm *vm, Value v, Text *name)
{
    const Type *type = type_of(v);
    Value field = failed(v) ? FAILED : type && type->field ? type->field(vm, v, name) : ABSENT;
    if (!is_absent(field))
        return field;
    vm_error(vm, "%s has no field `%s`", value_kind(v).chars, name->chars);
    if (type && type->list_fields)
        note_fields(vm, v, name);
    else if (is_sequence(v) || as_text(v))
        vm_note(vm, "functions are called as f(v), or as v |> f()");
    return FAILED;
}
