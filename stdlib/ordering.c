/* stdlib/ordering.c: putting the items of a list in order. */
#include <stdlib.h>
#include <string.h>

#include "runtime/array/sort.h"
#include "stdlib/arrays.h"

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
    int64_t prefix = 0;
    for (size_t i = 0; i < 6; i++)
        prefix = prefix * 256 + (i < text->length ? (unsigned char)text->chars[i] : 0);
    return (double)prefix;
}

/* Texts are first sorted as numbers, which leaves only those that start alike to be compared. */
static bool order_items(Vm *vm, Value list, bool descending, double *positions)
{
    List *items = list_unpack(vm, list);
    if (!items)
        return false;
    size_t count = items->values.count, texts = 0;
    Order order = {.vm = vm, .items = items->values.items, .direction = descending ? -1 : 1};
    while (texts < count && as_text(order.items[texts]))
        texts++;
    double *prefixes = NEW(vm->cx, double, count);
    for (size_t i = 0; prefixes && texts == count && i < count; i++)
        prefixes[i] = text_prefix(as_object(order.items[i]));
    order.failed =
        !prefixes || !sort_positions(vm->cx, &(Tensor){prefixes, DOUBLE, VECTOR_OF(count)},
                                     descending, positions);
    for (size_t start = 0, end = 0; !order.failed && start < count; start = end) {
        double prefix = prefixes[(size_t)positions[start] - 1];
        while (end < count && prefixes[(size_t)positions[end] - 1] == prefix)
            end++;
        qsort_r(positions + start, end - start, sizeof *positions, compare_positions, &order);
    }
    mem_free(prefixes);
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

/* Sorts along the last axis. Gives nil for all but 64-bit numbers at hand. */
static Value native_sort_rows(Vm *vm, const Value *args)
{
    const Array *array = as_array(args[0]);
    if (!array || array->boolean || array->tensor.precision != DOUBLE)
        return NIL;
    Array *sorted = array_new(vm, array->tensor.shape, DOUBLE);
    if (sorted &&
        sort_numbers(vm->cx, &array->tensor, identical(args[1], TRUE), sorted->tensor.data))
        return boxed(sorted);
    drop(sorted);
    return FAILED;
}

static Value native_reverse(Vm *vm, const Value *args)
{
    const Array *from = as_array(args[0]);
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
    {"_sort_rows(a, descending)", native_sort_rows, .kind = NATIVE_TRACES},
    {"_reverse(array)", native_reverse, .kind = NATIVE_PURE},
    {0},
};
