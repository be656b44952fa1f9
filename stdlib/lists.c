/* stdlib/lists.c: joining, pairing, ordering and thinning lists of any values. */
#include <stdlib.h>
#include <string.h>

#include "runtime/array/sort.h"
#include "stdlib/arrays.h"

enum { POLL_EVERY = 1 << 14 };

/* Takes the list, which is finished if `ok` and dropped if not. */
static Value finish_if(Vm *vm, List *list, bool ok)
{
    if (ok)
        return list_finish(vm, list);
    drop(list);
    return FAILED;
}

static Value native_vector(Vm *vm, const Value *args)
{
    return list_from(vm, args[0]);
}

static Value native_is_list(Vm *vm, const Value *args)
{
    (void)vm;
    return boolean(is_sequence(args[0]));
}

static Value native_fields(Vm *vm, const Value *args)
{
    const Set *keys = as_record(args[0]) ? as_record(args[0])->keys
                      : as_set(args[0])  ? as_set(args[0])->keys
                                         : NULL;
    return keys ? list_of(vm, keys->items, keys->count) : arg_error(vm, args, 0, "a record");
}

/* The parts of a concatenation, each as a list, without the empty ones. */
static List *parts_to_join(Vm *vm, const Tuple *given)
{
    List *parts = list_unpack(vm, given->count == 1 ? given->items[0] : boxed(given));
    size_t kept = 0, length;
    for (size_t i = 0; parts && i < parts->values.count; i++) {
        Value *items = parts->values.items;
        Shape shape;
        bool lone = value_shape(items[i], &shape) && shape.rank == 0;
        if (!replace(&items[i], lone ? list_of(vm, &items[i], 1) : list_from(vm, items[i])) ||
            !value_count(vm, items[i], &length)) {
            if (as_text(items[i]))
                vm_error(vm, "concat joins lists, not texts\nnote: texts are joined by +");
            drop(parts);
            return NULL;
        }
        Value part = items[i];
        items[i] = NIL;
        if (length > 0)
            items[kept++] = part;
        else
            release(part);
    }
    if (parts)
        parts->values.count = kept;
    return parts;
}

static bool rows_match(const List *parts)
{
    Shape first = SCALAR, shape;
    for (size_t i = 0; i < parts->values.count; i++) {
        if (!value_shape(parts->values.items[i], &shape))
            return false;
        shape.dims[0] = 0;
        if (i > 0 && !shape_equal(&first, &shape))
            return false;
        first = shape;
    }
    return true;
}

static Value join_items(Vm *vm, const List *parts)
{
    List *joined = list_new(vm, 0);
    bool ok = joined != NULL;
    for (size_t i = 0, length = 0; ok && i < parts->values.count; i++) {
        ok = value_count(vm, parts->values.items[i], &length) && keep_going(vm->cx);
        for (size_t at = 0; ok && at < length; at++)
            ok = list_add(vm, joined, value_item(vm, parts->values.items[i], at));
    }
    return finish_if(vm, joined, ok);
}

static Value join_parts(Vm *vm, const List *parts, Value axis)
{
    const Value *items = parts->values.items;
    if (parts->values.count == 0 || (identical(axis, number(1)) && !rows_match(parts)))
        return join_items(vm, parts);
    Shape shape = VECTOR_OF(0);
    Operation op = {.prim = PRIM_CONCAT};
    value_shape(items[0], &shape);
    return axis_from(vm, axis, &shape, &op.axis) ? value_apply(vm, &op, items, parts->values.count)
                                                 : FAILED;
}

static Value native_concat(Vm *vm, const Value *args)
{
    const Tuple *named = as_record(args[1]);
    for (size_t i = 0; i < named->count; i++)
        if (!text_is(as_text(named->keys->items[i]), "axis"))
            return vm_error(vm, "concat has no argument `%s`",
                            as_text(named->keys->items[i])->chars);
    Value axis = named->count && !is_nil(named->items[0]) ? named->items[0] : number(1);
    List *parts = parts_to_join(vm, as_tuple(args[0]));
    Value joined = parts ? join_parts(vm, parts, axis) : FAILED;
    drop(parts);
    return joined;
}

static Value items_at(Vm *vm, const Tuple *lists, size_t position)
{
    Tuple *row = tuple_blank(vm, NULL, lists->count);
    for (size_t i = 0; row && i < lists->count; i++)
        if (!replace(&row->items[i], value_item(vm, lists->items[i], position))) {
            drop(row);
            return FAILED;
        }
    return boxed(row);
}

static Value native_zip(Vm *vm, const Value *args)
{
    const Tuple *lists = as_tuple(args[0]);
    size_t length = 0, own;
    for (size_t i = 0; i < lists->count; i++, length = own) {
        if (!value_count(vm, lists->items[i], &own))
            return FAILED;
        if (i > 0 && own != length)
            return vm_error(vm, "zip: the lists must be equally long, not of %zu and %zu items",
                            length, own);
    }
    List *rows = list_new(vm, length);
    bool ok = rows != NULL;
    for (size_t at = 0; ok && at < length; at++)
        ok = list_add(vm, rows, items_at(vm, lists, at)) && (at % POLL_EVERY || keep_going(vm->cx));
    return finish_if(vm, rows, ok);
}

/* The distinct items so far, and an open hash table of their positions from 1. */
typedef struct {
    List *items;
    uint32_t *table;
    int bits;
} Distinct;

static uint32_t *slot_for(const Distinct *seen, Value item)
{
    const Value *items = seen->items->values.items;
    bool scalar = is_scalar(item);
    uint64_t hash = scalar ? mix_bits(number(as_scalar(item) + 0.0).bits) : value_hash(item);
    for (size_t at = hash >> (64 - seen->bits);; at = (at + 1) & (((size_t)1 << seen->bits) - 1)) {
        uint32_t *slot = &seen->table[at];
        if (!*slot || identical(items[*slot - 1], item) ||
            values_same(items[*slot - 1], item) == SAME)
            return slot;
    }
}

/* The table stays at most half full, and grows fast while it is far below `most` items. */
static bool make_room(Vm *vm, Distinct *seen, size_t most)
{
    size_t count = seen->items->values.count;
    if (2 * count + 1 < (size_t)1 << seen->bits)
        return true;
    for (int step = 0; step < 5 && (size_t)1 << seen->bits <= 2 * most + 1; step++)
        seen->bits++;
    mem_free(seen->table);
    seen->table = NEW(vm->cx, uint32_t, (size_t)1 << seen->bits);
    for (size_t i = 0; seen->table && i < count; i++)
        *slot_for(seen, seen->items->values.items[i]) = (uint32_t)i + 1;
    return seen->table != NULL;
}

static Value native_unique(Vm *vm, const Value *args)
{
    size_t length;
    if (!value_count(vm, args[0], &length))
        return FAILED;
    if (length >= UINT32_MAX)
        return arg_error(vm, args, 0, "a list of fewer than 2^32 items");
    Distinct seen = {.items = list_new(vm, 0)};
    bool ok = seen.items != NULL;
    for (size_t i = 0; ok && i < length; i++) {
        Value item = value_item(vm, args[0], i);
        ok =
            !failed(item) && make_room(vm, &seen, length) && (i % POLL_EVERY || keep_going(vm->cx));
        uint32_t *slot = ok ? slot_for(&seen, item) : NULL;
        if (slot && !*slot) {
            *slot = (uint32_t)seen.items->values.count + 1;
            ok = list_add(vm, seen.items, item);
        } else {
            release(item);
        }
    }
    mem_free(seen.table);
    return finish_if(vm, seen.items, ok);
}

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
    if (as_text(a) && as_text(b)) {
        int sign = strcmp(as_text(a)->chars, as_text(b)->chars);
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

static bool order_items(Vm *vm, Value list, bool descending, double *positions)
{
    List *items = list_unpack(vm, list);
    if (!items)
        return false;
    Order order = {.vm = vm, .items = items->values.items, .direction = descending ? -1 : 1};
    for (size_t i = 0; i < items->values.count; i++)
        positions[i] = (double)i + 1;
    qsort_r(positions, items->values.count, sizeof *positions, compare_positions, &order);
    drop(items);
    return !order.failed;
}

static const Array *as_vector(Value v)
{
    return as_array(v) && as_array(v)->tensor.shape.rank == 1 ? as_array(v) : NULL;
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

/* Gives nil for all but a vector of 64-bit numbers, which needs no positions to be sorted. */
static Value native_sort_vector(Vm *vm, const Value *args)
{
    const Array *vector = as_vector(args[0]);
    if (!vector || vector->boolean || vector->tensor.precision != DOUBLE)
        return NIL;
    Array *sorted = array_new(vm, vector->tensor.shape, DOUBLE);
    if (sorted &&
        sort_numbers(vm->cx, &vector->tensor, identical(args[1], TRUE), sorted->tensor.data))
        return boxed(sorted);
    drop(sorted);
    return FAILED;
}

const Native lists_natives[] = {
    {"vector(items)", native_vector, NATIVE_TRACES,
     .help = "The members of a finite set, or the items of a tuple or a sample, as a list.\n"
             "    vector(1..5)"},
    {"fields(record)", native_fields, NATIVE_TRACES,
     .help = "The names of a record's fields, in order.\n    fields({age: 31, city: \"Kiel\"})"},
    {"concat(lists..., axis = 1...)", native_concat, NATIVE_TRACES,
     .help =
         "The lists one after another; a number counts as a list of one. axis = 2 puts matrices\n"
         "side by side. Given one argument, it joins the lists in that.\n"
         "    concat([1, 2], [3], 4)\n    concat(eye(2), ones([2, 1]), axis = 2)"},
    {"zip(lists...)", native_zip, NATIVE_TRACES,
     .help = "The tuples of the first items, the second items, and so on, of equally long lists.\n"
             "    zip([1, 2], [\"a\", \"b\"])"},
    {"unique(list)", native_unique, NATIVE_PURE,
     .help = "The items without repeats, in the order of their first appearance.\n"
             "    unique([3, 1, 3, 2, 1])"},
    {"_argsort(list, descending)", native_argsort, .kind = NATIVE_PURE},
    {"_sort_vector(list, descending)", native_sort_vector, .kind = NATIVE_TRACES},
    {"_is_list(v)", native_is_list, .kind = NATIVE_TRACES},
    {0},
};
