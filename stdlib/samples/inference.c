/* stdlib/samples/inference.c: the sets that values suggest, where none is declared. */
#include <stdlib.h>

#include "stdlib/samples/samples.h"

enum { DEEPEST_POINT = 32 };

Set *infer_label_set(Vm *vm, const Rows *rows, size_t count)
{
    double low = INFINITY, high = -INFINITY, y;
    for (size_t row = 0; row < count; row++) {
        rows_read(rows, row, &y);
        if (isnan(y) || y == low || y == high)
            continue;
        if (low < high || isinf(y))
            return set_real(vm);
        low = fmin(low, y);
        high = fmax(high, y);
    }
    return low < high ? set_listed(vm, (Value[]){number(low), number(high)}, 2) : set_real(vm);
}

Set *numeric_set(Vm *vm, Shape shape, bool boolean)
{
    Set *base = boolean ? set_listed(vm, (Value[]){FALSE, TRUE}, 2) : set_real(vm);
    if (!base || shape.rank == 0)
        return base;
    Set *set = set_power(vm, base, shape);
    drop(base);
    return set;
}

static int compare_texts(const void *a, const void *b)
{
    return slice_compare(slice_of_text(as_text(*(const Value *)a)),
                         slice_of_text(as_text(*(const Value *)b)));
}

static bool is_missing(Value v)
{
    return is_nil(v) || (is_number(v) && isnan(v.number));
}

static Set *fail_unlike(Vm *vm, const List *values, size_t position, Value model)
{
    vm_error(vm, "example %zu has %s where another has %s", position + 1,
             value_kind(values->values.items[position]).chars, value_kind(model).chars);
    return NULL;
}

static Set *infer_texts(Vm *vm, const List *values, Value model)
{
    VECTOR(Value) texts = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < values->values.count; i++) {
        Value v = values->values.items[i];
        if (!is_missing(v))
            ok = as_text(v) ? PUSH(vm->cx, &texts, v) : fail_unlike(vm, values, i, model) != NULL;
    }
    Set *distinct = ok ? set_listed(vm, texts.items, texts.count) : NULL, *sorted = NULL;
    if (distinct && texts.items) {
        memcpy(texts.items, distinct->items, distinct->item_count * sizeof(Value));
        qsort(texts.items, distinct->item_count, sizeof(Value), compare_texts);
        sorted = set_listed(vm, texts.items, distinct->item_count);
    }
    drop(distinct);
    mem_free(texts.items);
    return sorted;
}

static Set *infer_set(Vm *vm, const List *values, int depth);

/* One part of a point, or ABSENT if the point is not made as the model is. */
static Value part_of(Vm *vm, Value point, Value model, size_t part, size_t parts)
{
    size_t length;
    if (as_record(model))
        return as_record(point) && as_record(point)->count == parts
                   ? retain(
                         record_get(as_record(point), as_text(as_record(model)->keys->items[part])))
                   : ABSENT;
    if (!as_tuple(point) && !is_sequence(point))
        return ABSENT;
    if (!value_length(vm, point, &length))
        return FAILED;
    return length == parts ? value_item(vm, point, part) : ABSENT;
}

static Set *infer_part(Vm *vm, const List *values, Value model, size_t part, size_t parts,
                       int depth)
{
    List *column = list_new(vm, values->values.count);
    bool ok = column;
    for (size_t i = 0; ok && i < values->values.count; i++) {
        Value v = part_of(vm, values->values.items[i], model, part, parts);
        ok = is_absent(v) ? fail_unlike(vm, values, i, model) != NULL : list_add(vm, column, v);
    }
    Set *set = ok ? infer_set(vm, column, depth + 1) : NULL;
    drop(column);
    return set;
}

static Set *infer_product(Vm *vm, const List *values, Value model, int depth)
{
    size_t parts =
        as_list(model) ? as_list(model)->values.count : ((Tuple *)as_object(model))->count;
    List *factors = list_new(vm, parts);
    bool ok = factors;
    for (size_t part = 0; ok && part < parts; part++)
        ok = list_add(vm, factors, boxed(infer_part(vm, values, model, part, parts, depth)));
    Set *keys = as_record(model) ? as_record(model)->keys : NULL;
    Set *set = ok ? set_product(vm, keys, factors->values.items, parts) : NULL;
    drop(factors);
    return set;
}

static Set *infer_set(Vm *vm, const List *values, int depth)
{
    Value model = number(0);
    bool booleans = values->values.count;
    for (size_t i = values->values.count; i-- > 0;) {
        Value v = values->values.items[i];
        model = is_missing(v) ? model : v;
        booleans &= is_boolean(v) || is_missing(v);
    }
    if (is_scalar(model)) {
        for (size_t i = 0; i < values->values.count; i++)
            if (!is_scalar(values->values.items[i]) && !is_nil(values->values.items[i]))
                return fail_unlike(vm, values, i, model);
        return numeric_set(vm, SCALAR, booleans && is_boolean(model));
    }
    if (as_text(model))
        return infer_texts(vm, values, model);
    if (as_array(model))
        return numeric_set(vm, as_array(model)->tensor.shape, false);
    if (depth < DEEPEST_POINT && (as_tuple(model) || as_record(model) || as_list(model)))
        return infer_product(vm, values, model, depth);
    vm_error(vm, "an example is made of numbers and texts, not of %s", value_kind(model).chars);
    return NULL;
}

Set *infer_point_set(Vm *vm, const List *points)
{
    return infer_set(vm, points, 0);
}
