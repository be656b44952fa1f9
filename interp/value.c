/* interp/value.c: the life of objects; texts, tuples and records. */
#include "interp/value.h"

#include <stdio.h>
#include <string.h>

#include "interp/operate.h"
#include "interp/print.h"
#include "interp/trace.h"

void *object_new(Vm *vm, const Type *type, size_t bytes)
{
    Object *object = mem_zeroed(vm->cx, 1, bytes);
    if (object) {
        object->type = type;
        atomic_init(&object->owners, 1);
    }
    return object;
}

/* Dead objects wait on a list, so a long chain of them is freed without recursion. */
typedef struct {
    Visitor visitor;
    Object *dead;
} Reaper;

static bool loses_last_owner(Object *object)
{
    size_t owners = atomic_load_explicit(&object->owners, memory_order_acquire);
    if (owners > 1 && may_be_shared())
        return shared_remove_owner(object);
    atomic_store_explicit(&object->owners, owners - 1, memory_order_relaxed);
    return owners == 1;
}

static void reap(Visitor *visitor, Value child)
{
    Reaper *reaper = (Reaper *)visitor;
    if (is_object(child) && loses_last_owner(as_object(child))) {
        Object *object = as_object(child);
        object->next_dead = reaper->dead;
        reaper->dead = object;
    }
}

void object_release(Object *object)
{
    Reaper reaper = {{reap}, NULL};
    reap(&reaper.visitor, boxed(object));
    while ((object = reaper.dead)) {
        reaper.dead = object->next_dead;
        if (object->type->children)
            object->type->children(object, &reaper.visitor);
        if (object->type->destroy)
            object->type->destroy(object);
        mem_free(object);
    }
}

void visit_values(Visitor *visitor, const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_object(values[i]))
            visitor->visit(visitor, values[i]);
}

void release_values(const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        release(values[i]);
}

typedef struct {
    Object object;
    void *block;
} BlockOwner;

static void free_block(Object *object)
{
    mem_free(((BlockOwner *)object)->block);
}

Value block_owner(Vm *vm, void *block)
{
    static const Type type = {.name = "a block of memory", .destroy = free_block};
    BlockOwner *owner = block ? object_new(vm, &type, sizeof *owner) : NULL;
    if (owner)
        owner->block = block;
    else
        mem_free(block);
    return boxed(owner);
}

static bool count_characters(Vm *vm, Value self, size_t *length)
{
    (void)vm;
    const Text *text = as_object(self);
    *length = 0;
    for (size_t i = 0; i < text->length; i++)
        *length += (text->chars[i] & 0xc0) != 0x80;
    return true;
}

static size_t skip_characters(const Text *text, size_t at, size_t count)
{
    for (; count > 0; count--)
        while ((text->chars[++at] & 0xc0) == 0x80)
            continue;
    return at;
}

/* t[i] and t[a..b] count characters, and give a text. */
static Value text_index(Vm *vm, Value self, Value key)
{
    const Text *text = as_object(self);
    size_t length, start = 0, count = 1;
    if (as_symbol(key))
        return trace_refuse(vm, "a part of a text that depends on the example");
    count_characters(vm, self, &length);
    if (as_set(key) && !key_is_span(key, length, &start, &count))
        return vm_error(vm, "%s is not a range within 1..%zu", value_phrase(vm, key).chars, length);
    if (!as_set(key) && !value_position(vm, self, key, length, &start))
        return FAILED;
    size_t from = skip_characters(text, 0, start);
    return text_new(vm, text->chars + from, skip_characters(text, from, count) - from);
}

const Type text_type = {
    .name = "a text", .print = print_text, .length = count_characters, .index = text_index};

static Text *text_with_room(Vm *vm, const char *chars, size_t length, size_t capacity)
{
    Text *text = object_new(vm, &text_type, sizeof(Text) + capacity + 1);
    if (text) {
        text->length = length;
        text->capacity = capacity;
        memcpy(text->chars, chars, length);
    }
    return text;
}

Value text_new(Vm *vm, const char *chars, size_t length)
{
    return boxed(text_with_room(vm, chars, length, length));
}

Value text_of(Vm *vm, const char *chars)
{
    return text_new(vm, chars, strlen(chars));
}

Value text_from_buffer(Vm *vm, Buffer *buffer)
{
    Value text = buffer->failed ? FAILED : text_new(vm, buffer_text(buffer), buffer->length);
    buffer_free(buffer);
    return text;
}

Value text_join(Vm *vm, Text *a, const Text *b, bool reuse)
{
    size_t added = b->length, length = a->length + added;
    Text *joined = reuse && length <= a->capacity
                       ? hold(a)
                       : text_with_room(vm, a->chars, a->length, reuse ? 2 * length : length);
    if (joined) {
        memcpy(joined->chars + joined->length, b->chars, added);
        joined->length = length;
    }
    return boxed(joined);
}

bool text_is(const Text *text, const char *chars)
{
    return strcmp(text->chars, chars) == 0;
}

static void tuple_children(Object *object, Visitor *visitor)
{
    Tuple *tuple = (Tuple *)object;
    visit_object(visitor, tuple->keys);
    visit_object(visitor, tuple->domain);
    visit_values(visitor, &tuple->features, 1);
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

Tuple *tuple_blank(Vm *vm, Set *keys, size_t count)
{
    Tuple *tuple =
        object_new(vm, keys ? &record_type : &tuple_type, sizeof(Tuple) + count * sizeof(Value));
    if (tuple) {
        tuple->keys = hold(keys);
        tuple->features = NIL;
        tuple->count = count;
    }
    return tuple;
}

Value tuple_new(Vm *vm, Set *keys, const Value *items, size_t count)
{
    Tuple *tuple = tuple_blank(vm, keys, count);
    for (size_t i = 0; tuple && i < count; i++)
        tuple->items[i] = retain(items[i]);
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
    size_t position = set_find(record->keys, boxed(name));
    return position == NOT_FOUND ? ABSENT : record->items[position];
}

Value record_with(Vm *vm, const Tuple *record, const Tuple *changes)
{
    Set *keys = set_union(vm, record->keys, changes->keys);
    Tuple *changed = keys ? tuple_blank(vm, keys, keys->count) : NULL;
    for (size_t i = 0; changed && i < keys->count; i++) {
        Value change = record_get(changes, as_text(keys->items[i]));
        changed->items[i] = retain(is_absent(change) ? record->items[i] : change);
    }
    drop(keys);
    return boxed(changed);
}

Phrase value_kind(Value v)
{
    Phrase phrase;
    Shape shape;
    if (value_shape(v, &shape)) {
        bool booleans = value_is_boolean(v);
        if (shape.rank == 1 && shape.dims[0] == 0)
            return (Phrase){"an empty list"};
        if (shape.rank == 0 && booleans)
            return (Phrase){"a boolean"};
        snprintf(phrase.chars, sizeof phrase.chars, "%s%s", shape_text(&shape).chars,
                 booleans && shape.rank == 1 ? " booleans" : "");
    } else if (as_list(v) || as_tuple(v)) {
        snprintf(phrase.chars, sizeof phrase.chars, "%s of %zu", type_of(v)->name,
                 as_list(v) ? as_list(v)->values.count : as_tuple(v)->count);
    } else {
        const char *name = as_symbol(v) ? "a text" : is_object(v) ? type_of(v)->name : "nil";
        snprintf(phrase.chars, sizeof phrase.chars, "%s", name);
    }
    return phrase;
}
