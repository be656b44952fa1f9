/* stdlib/core/ordering.c: putting the items of a list in order. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/array/sort.h"
#include "stdlib/core/arrays.h"

typedef struct {
    Vm *vm;
    const Value *items;
    int direction;
    bool failed;
    size_t comparisons;
} Order;

static int compare_values(Order *order, Value a, Value b);

static int compare_items(Order *order, Value a, Value b)
{
    Vm *vm = order->vm;
    size_t a_length, b_length;
    if (!value_count(vm, a, &a_length) || !value_count(vm, b, &b_length) || !vm_descend(vm)) {
        order->failed = true;
        return 0;
    }
    int sign = 0;
    for (size_t i = 0; !sign && !order->failed && i < a_length && i < b_length; i++) {
        Value pair[] = {value_item(vm, a, i), value_item(vm, b, i)};
        order->failed = failed(pair[0]) || failed(pair[1]);
        sign = order->failed ? 0 : compare_values(order, pair[0], pair[1]);
        release_values(pair, 2);
    }
    vm->nesting--;
    return sign ? sign : order->direction * ((a_length > b_length) - (a_length < b_length));
}

static bool is_missing(Value v)
{
    return is_nil(v) || (is_number(v) && isnan(v.number));
}

static int compare_values(Order *order, Value a, Value b)
{
    if (is_missing(a) || is_missing(b))
        return is_missing(a) - is_missing(b);
    if (is_scalar(a) && is_scalar(b))
        return order->direction * ((as_scalar(a) > as_scalar(b)) - (as_scalar(a) < as_scalar(b)));
    const Text *a_text = as_text(a), *b_text = as_text(b);
    if (a_text && b_text) {
        int sign = strcmp(a_text->chars, b_text->chars);
        return order->direction * ((sign > 0) - (sign < 0));
    }
    if ((is_sequence(a) && is_sequence(b)) || (as_tuple(a) && as_tuple(b)))
        return compare_items(order, a, b);
    order->failed = true;
    vm_error(order->vm, "cannot put %s and %s in order", value_kind(a).chars, value_kind(b).chars);
    vm_note(order->vm, "sort(list, by = f) orders the items by the numbers or texts f(item)");
    return 0;
}

static int compare_positions(const void *first, const void *second, void *data)
{
    Order *order = data;
    double a = *(const double *)first, b = *(const double *)second;
    if (!order->failed && ++order->comparisons % POLL_EVERY == 0)
        order->failed = !keep_going(order->vm->cx);
    if (order->failed)
        return 0;
    int sign = compare_values(order, order->items[(size_t)a - 1], order->items[(size_t)b - 1]);
    return sign ? sign : (a > b) - (a < b);
}

/* A number that orders as the first six bytes of a text do. */
static double text_prefix(const Text *text)
{
    uint64_t word;
    memcpy(&word, text->chars, sizeof word);
    return (double)(int64_t)(be64toh(word) >> 16);
}

/* A number that orders an item roughly: by its first part, if it is a tuple. `form` tells the kinds
 * of item apart, and is 0 for those that have no such number. */
static double rough_key(Value item, int *form)
{
    const Tuple *tuple = as_tuple(item);
    bool has_parts = tuple && tuple->count > 0 && is_nil(tuple->features);
    Value first = has_parts ? tuple->items[0] : item;
    *form = as_text(first) ? 1 : is_scalar(first) && !is_missing(first) ? 2 : 0;
    *form *= has_parts ? -1 : 1;
    return as_text(first) ? text_prefix(as_object(first)) : as_scalar(first);
}

/* The keys are all 0 unless the items are of one form. */
static double *rough_keys(Vm *vm, const Value *items, size_t count)
{
    double *keys = mem_alloc(vm->cx, count, sizeof *keys);
    int first = 0, form;
    for (size_t i = 0; keys && i < count; i++) {
        keys[i] = rough_key(items[i], &form);
        first = i ? first : form;
        if (form == 0 || form != first)
            return memset(keys, 0, count * sizeof *keys);
    }
    return keys;
}

/* Items are first sorted as numbers, which leaves only those that start alike to be compared. */
static bool order_items(Vm *vm, Value list, bool descending, double *positions)
{
    List *items = list_items(vm, list);
    if (!items)
        return false;
    size_t count = items->values.count;
    Order order = {.vm = vm, .items = items->values.items, .direction = descending ? -1 : 1};
    double *keys = rough_keys(vm, order.items, count);
    order.failed = !keys || !sort_positions(vm->cx, &(Tensor){keys, DOUBLE, VECTOR_OF(count)},
                                            descending, positions);
    for (size_t start = 0, end = 0; !order.failed && start < count; start = end) {
        double key = keys[(size_t)positions[start] - 1];
        while (end < count && keys[(size_t)positions[end] - 1] == key)
            end++;
        if (end - start > 1)
            qsort_r(positions + start, end - start, sizeof *positions, compare_positions, &order);
    }
    mem_free(keys);
    drop(items);
    return !order.failed;
}

static Value native_argsort(Vm *vm, const Value *args)
{
    size_t length;
    if (!value_count(vm, args[0], &length))
        return FAILED;
    bool descending = identical(args[1], TRUE);
    const Array *vector = as_vector(args[0]);
    Array *positions = array_new(vm, VECTOR_OF(length), DOUBLE);
    if (positions &&
        (vector ? sort_positions(vm->cx, &vector->tensor, descending, positions->tensor.data)
                : order_items(vm, args[0], descending, positions->tensor.data)))
        return boxed(positions);
    drop(positions);
    return FAILED;
}

static Value native_sort(Vm *vm, const Value *args)
{
    const Array *vector = as_vector(args[0]);
    if (!vector || vector->boolean || vector->tensor.precision != DOUBLE) {
        Value positions = native_argsort(vm, args);
        Value sorted = failed(positions) ? FAILED : value_index(vm, args[0], &positions, 1);
        release(positions);
        return sorted;
    }
    Array *sorted = array_new(vm, vector->tensor.shape, DOUBLE);
    if (sorted &&
        sort_numbers(vm->cx, &vector->tensor, identical(args[1], TRUE), sorted->tensor.data))
        return boxed(sorted);
    drop(sorted);
    return FAILED;
}

/* Takes an array of 64 bits, and a vector of places along its last axis. */
static Value native_sort_partly(Vm *vm, const Value *args)
{
    const Tensor *numbers = &as_array(args[0])->tensor;
    Shape shape = numbers->shape;
    size_t length = shape.dims[shape.rank - 1], count = as_array(args[1])->tensor.shape.dims[0];
    shape.dims[shape.rank - 1] = count;
    size_t *ranks = NEW(vm->cx, size_t, count);
    Array *picked = ranks ? array_new(vm, shape, DOUBLE) : NULL;
    bool ok = picked != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = value_position(vm, args[0], array_element(as_array(args[1]), i), length, &ranks[i]);
    ok = ok && sort_partly(vm->cx, numbers, ranks, count, picked->tensor.data);
    mem_free(ranks);
    if (ok)
        return boxed(picked);
    drop(picked);
    return FAILED;
}

static Value reverse_list(Vm *vm, Value list)
{
    List *reversed = list_unpack(vm, list);
    for (size_t i = 0, count = reversed ? reversed->values.count : 0; i < count / 2; i++) {
        Value *items = reversed->values.items, first = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = first;
    }
    return list_finish(vm, reversed);
}

static Value native_reverse(Vm *vm, const Value *args)
{
    const Array *from = as_array(args[0]);
    if (!from)
        return reverse_list(vm, args[0]);
    Array *to = array_new(vm, from->tensor.shape, from->tensor.precision);
    if (!to)
        return FAILED;
    const Tensor source = from->tensor, target = to->tensor;
    Shape row = shape_of_item(&source.shape);
    size_t rows = source.shape.dims[0], width = shape_count(&row);
    for (size_t i = 0; width == 1 && i < rows; i++)
        tensor_set(&target, i, tensor_get(&source, rows - 1 - i));
    for (size_t i = 0, bytes = width * precision_size(source.precision); width > 1 && i < rows; i++)
        memcpy((char *)target.data + i * bytes, (char *)source.data + (rows - 1 - i) * bytes,
               bytes);
    to->boolean = from->boolean;
    return boxed(to);
}

const Native ordering_natives[] = {
    {"_argsort(list, descending)", native_argsort, .kind = NATIVE_PURE},
    {"_sort(list, descending)", native_sort, .kind = NATIVE_PURE},
    {"_sort_partly(numbers, places)", native_sort_partly, .kind = NATIVE_PURE},
    {"_reverse(list)", native_reverse, .kind = NATIVE_PURE},
    {0},
};
