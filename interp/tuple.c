/* interp/tuple.c: tuples and records. */
#include "interp/operate.h"
#include "interp/print.h"
#include "interp/vm.h"

static void tuple_children(Object *object, Visitor *visitor)
{
    Tuple *tuple = (Tuple *)object;
    visit_object(visitor, tuple->keys);
    visit_object(visitor, tuple->domain);
    if (is_object(tuple->features))
        visitor->visit(visitor, tuple->features);
    visit_values(visitor, tuple->items, tuple->count);
}

static bool tuple_length(Vm *vm, Value self, size_t *length)
{
    const Tuple *tuple = as_object(self);
    *length = tuple->count;
    return is_nil(tuple->features) || value_length(vm, tuple->features, length);
}

static Value tuple_item(Vm *vm, Value self, size_t position)
{
    const Tuple *tuple = as_object(self);
    return is_nil(tuple->features) ? retain(tuple->items[position])
                                   : value_item(vm, tuple->features, position);
}

static Value record_field(Vm *vm, Value self, Text *name)
{
    (void)vm;
    return retain(record_get(as_object(self), name));
}

static void record_fields(Value self, Buffer *names)
{
    const Set *keys = as_record(self)->keys;
    for (size_t i = 0; i < keys->count; i++)
        buffer_printf(names, "%s\n", as_text(keys->items[i])->chars);
}

const Type tuple_type = {
    .name = "a tuple",
    .children = tuple_children,
    .print = print_tuple,
    .length = tuple_length,
    .item = tuple_item,
};

const Type record_type = {
    .name = "a record",
    .children = tuple_children,
    .print = print_tuple,
    .length = tuple_length,
    .item = tuple_item,
    .field = record_field,
    .list_fields = record_fields,
};

static Tuple *tuple_with_room(Vm *vm, Set *keys, size_t count, size_t capacity)
{
    Tuple *tuple =
        object_new(vm, keys ? &record_type : &tuple_type, sizeof(Tuple) + capacity * sizeof(Value));
    if (tuple) {
        tuple->keys = hold(keys);
        tuple->features = NIL;
        tuple->count = count;
        tuple->capacity = capacity;
    }
    return tuple;
}

Tuple *tuple_blank(Vm *vm, Set *keys, size_t count)
{
    return tuple_with_room(vm, keys, count, count);
}

Value tuple_new(Vm *vm, Set *keys, const Value *items, size_t count)
{
    Tuple *tuple = tuple_blank(vm, keys, count);
    if (tuple)
        copy_values(tuple->items, items, count);
    return boxed(tuple);
}

Value pair_of(Vm *vm, Value first, Value second)
{
    Value items[] = {first, second};
    Value pair = failed(first) || failed(second) ? FAILED : tuple_new(vm, NULL, items, 2);
    release_values(items, 2);
    return pair;
}

Value record_of(Vm *vm, const Field *fields, size_t count)
{
    List *names = list_new(vm, count);
    bool ok = names != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = !failed(fields[i].value) && list_add(vm, names, text_of(vm, fields[i].name));
    Set *keys = ok ? set_listed(vm, names->values.items, count) : NULL;
    Tuple *record = keys ? tuple_blank(vm, keys, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (record)
            record->items[i] = fields[i].value;
        else
            release(fields[i].value);
    }
    drop(names);
    drop(keys);
    return boxed(record);
}

Value record_get(const Tuple *record, const Text *name)
{
    size_t position = record_position(record, name);
    return position == NOT_FOUND ? ABSENT : record->items[position];
}

bool record_add(Vm *vm, Value *slot, Text *name, Value v)
{
    Tuple *record = as_object(*slot);
    size_t count = record->count;
    if (!has_one_owner(record) || count == record->capacity) {
        Tuple *roomier = tuple_with_room(vm, record->keys, count, 2 * count + 1);
        if (!roomier)
            return false;
        copy_values(roomier->items, record->items, count);
        replace(slot, boxed(record = roomier));
    }
    if (!set_add(vm, &record->keys, boxed(name)))
        return false;
    record->items[record->count++] = retain(v);
    return true;
}

Value record_with(Vm *vm, const Tuple *record, const Tuple *changes)
{
    Value changed = tuple_new(vm, record->keys, record->items, record->count);
    for (size_t i = 0; !failed(changed) && i < changes->count; i++) {
        Value name = changes->keys->items[i], *field = field_place(changed, name);
        if (field) {
            replace(field, retain(changes->items[i]));
        } else if (!record_add(vm, &changed, as_object(name), changes->items[i])) {
            release(changed);
            return FAILED;
        }
    }
    return changed;
}
