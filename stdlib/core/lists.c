/* stdlib/core/lists.c: joining, pairing and thinning lists of any values. */
#include "runtime/array/sort.h"
#include "stdlib/core/arrays.h"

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
    if (keys && native_is_searched(vm)) /* `name in fields(r)` then takes one step */
        return retain(boxed(keys));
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
    for (size_t i = 0, length = 0; ok && i < parts->values.count; i++)
        ok = value_count(vm, parts->values.items[i], &length) && keep_going(vm->cx) &&
             list_extend(vm, joined, parts->values.items[i], 0, length);
    return list_finish_if(vm, joined, ok);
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

/* `xs = concat(xs, ys)` grows xs in place. Otherwise ABSENT. */
static Value join_in_place(Vm *vm, const Tuple *given)
{
    if (given->count != 2 || !is_sequence(given->items[0]) ||
        !native_may_reuse(vm, given->items[0]))
        return ABSENT;
    Value second = given->items[1];
    Value more = is_scalar(second) ? list_of(vm, &second, 1) : retain(second);
    Value joined = is_sequence(more) ? list_lengthen(vm, given->items[0], more)
                   : failed(more)    ? FAILED
                                     : ABSENT;
    release(more);
    return joined;
}

static Value native_concat(Vm *vm, const Value *args)
{
    const Tuple *named = as_record(args[1]);
    for (size_t i = 0; i < named->count; i++)
        if (!text_is(as_text(named->keys->items[i]), "axis"))
            return vm_error(vm, "concat has no argument `%s`",
                            as_text(named->keys->items[i])->chars);
    Value axis = named->count && !is_nil(named->items[0]) ? named->items[0] : number(1);
    Value joined = named->count ? ABSENT : join_in_place(vm, as_tuple(args[0]));
    if (!is_absent(joined))
        return joined;
    List *parts = parts_to_join(vm, as_tuple(args[0]));
    joined = parts ? join_parts(vm, parts, axis) : FAILED;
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
    return list_finish_if(vm, rows, ok);
}

/* An open hash table of borrowed values. Each is stored XOR ABSENT, so that 0 is a free slot. */
typedef struct {
    uint64_t *slots;
    size_t size, count, most;
} Seen;

/* Scalars that are the same get the same bits. */
static Value plain_number(double x)
{
    return number(x + 0.0);
}

static inline size_t home_of(const Seen *seen, Value key)
{
    return (is_number(key) ? mix_bits(key.bits) : value_hash(key)) & (seen->size - 1);
}

static inline uint64_t *slot_for(const Seen *seen, Value key)
{
    for (size_t at = home_of(seen, key);; at = (at + 1) & (seen->size - 1)) {
        Value held = {seen->slots[at] ^ ABSENT.bits};
        if (identical(held, key) || is_absent(held) ||
            (is_object(key) && values_same(held, key) == SAME))
            return &seen->slots[at];
    }
}

/* Moving is dear, so it grows 32-fold, in steps that end at the size that `most` values need. */
static bool grow(Vm *vm, Seen *seen)
{
    Seen larger = {NULL, 32, seen->count, seen->most};
    while (larger.size <= 2 * seen->most)
        larger.size *= 2;
    while (larger.size / 32 > seen->size && larger.size / 32 >= 1024)
        larger.size /= 32;
    if (!(larger.slots = NEW(vm->cx, uint64_t, larger.size)))
        return false;
    bool ok = true;
    for (size_t i = 0; i < seen->size && (ok = keep_going_at(vm->cx, i)); i++)
        if (seen->slots[i])
            *slot_for(&larger, (Value){seen->slots[i] ^ ABSENT.bits}) = seen->slots[i];
    mem_free(seen->slots);
    *seen = larger;
    return ok;
}

/* Makes room for one more value, with the table at most half full. */
static inline bool make_room(Vm *vm, Seen *seen, size_t step)
{
    return (2 * seen->count < seen->size || grow(vm, seen)) && keep_going_at(vm->cx, step);
}

static inline bool is_first(Seen *seen, Value key)
{
    uint64_t *slot = slot_for(seen, key);
    if (*slot)
        return false;
    *slot = key.bits ^ ABSENT.bits;
    seen->count++;
    return true;
}

/* Finds the numbers that occur more than once, by sorting them all into `room`. */
static bool find_repeated(Vm *vm, const Tensor *numbers, double *room, Seen *repeated)
{
    if (!sort_numbers(vm->cx, numbers, false, room) || !make_room(vm, repeated, 0))
        return false;
    for (size_t i = 1; i < numbers->shape.dims[0]; i++) {
        if (room[i - 1] < room[i])
            continue;
        if (!make_room(vm, repeated, i))
            return false;
        is_first(repeated, plain_number(room[i]));
    }
    return true;
}

/* Keeps the first of each among `count` numbers. If `repeated` is known, others need no table. */
static bool keep_firsts(Vm *vm, const Tensor from, size_t count, const Seen *repeated, Tensor *kept)
{
    enum { LOOK_AHEAD = 16 };
    Seen seen = {.most = repeated ? repeated->count : count};
    size_t i = 0, found = 0;
    for (; i < count && make_room(vm, &seen, i); i++) {
        if (!repeated && i + LOOK_AHEAD < count)
            __builtin_prefetch(
                &seen.slots[home_of(&seen, number(tensor_get(&from, i + LOOK_AHEAD)))]);
        Value key = plain_number(tensor_get(&from, i));
        if ((repeated && (!repeated->count || !*slot_for(repeated, key))) || is_first(&seen, key))
            tensor_set(kept, found++, tensor_get(&from, i));
    }
    mem_free(seen.slots);
    kept->shape.dims[0] = found;
    return i == count;
}

/* Where a start of the list shows that few numbers repeat, a table of all would outgrow the cache,
 * and sorting finds those few sooner. */
static Value unique_numbers(Vm *vm, const Array *vector)
{
    enum { START = 1 << 13, FEW = 4 };
    const Tensor from = vector->tensor;
    Array *room = array_new(vm, from.shape, from.precision);
    if (!room)
        return FAILED;
    room->boolean = vector->boolean;
    Tensor kept = room->tensor;
    size_t count = from.shape.dims[0];
    Seen repeated = {.most = count / 2};
    bool is_long = count > 16 * (size_t)START && from.precision == DOUBLE;
    bool ok = !is_long || keep_firsts(vm, from, START, NULL, &kept);
    bool few_repeat = is_long && START - kept.shape.dims[0] < FEW;
    ok = ok && (!few_repeat || find_repeated(vm, &from, kept.data, &repeated)) &&
         keep_firsts(vm, from, count, few_repeat ? &repeated : NULL, &kept);
    Value distinct = ok ? array_part(vm, boxed(room), 0, kept.shape) : FAILED;
    mem_free(repeated.slots);
    drop(room);
    return distinct;
}

static Value unique_items(Vm *vm, Value list, Seen *seen)
{
    List *kept = list_new(vm, 0);
    bool ok = kept != NULL;
    for (size_t i = 0; ok && i < seen->most; i++) {
        Value item = make_room(vm, seen, i) ? value_item(vm, list, i) : FAILED;
        if (failed(item) || is_first(seen, is_scalar(item) ? plain_number(as_scalar(item)) : item))
            ok = list_add(vm, kept, item);
        else
            release(item);
    }
    return list_finish_if(vm, kept, ok);
}

static Value native_unique(Vm *vm, const Value *args)
{
    if (as_vector(args[0]))
        return unique_numbers(vm, as_vector(args[0]));
    Seen seen = {0};
    if (!value_count(vm, args[0], &seen.most))
        return FAILED;
    Value distinct = unique_items(vm, args[0], &seen);
    mem_free(seen.slots);
    return distinct;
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
    {"_is_list(v)", native_is_list, .kind = NATIVE_TRACES},
    {0},
};
