/* interp/history.c: gathers rows by a walk over all that some values can reach. */
#include "interp/history.h"

#include <string.h>

#include "interp/class.h"
#include "interp/sample.h"

static void history_destroy(Object *object)
{
    History *history = (History *)object;
    for (size_t i = 0; i < history->sources.count; i++)
        mem_free(history->sources.items[i].bits);
    mem_free(history->sources.items);
}

const Type history_type = {.name = "a history", .destroy = history_destroy};

/* The source's bits, with room for at least `words`. */
static uint64_t *bits_for(Vm *vm, History *history, uint64_t source, size_t words)
{
    size_t i = 0;
    while (i < history->sources.count && history->sources.items[i].source != source)
        i++;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector with room has items
    if (i == history->sources.count && !PUSH(vm->cx, &history->sources, (SourceRows){source, 0, 0}))
        return NULL;
    SourceRows *rows = &history->sources.items[i];
    if (words > rows->words) {
        uint64_t *bits = mem_resize(vm->cx, rows->bits, words, sizeof *bits);
        if (!bits)
            return NULL;
        memset(bits + rows->words, 0, (words - rows->words) * sizeof *bits);
        *rows = (SourceRows){source, words, bits};
    }
    return rows->bits;
}

static bool add_sample(Vm *vm, History *history, const Sample *sample)
{
    const Store *store = sample->store;
    size_t end = store->x->count;
    for (size_t i = 0; store->numbers && i < sample->count; i++)
        end = (size_t)fmax((double)end, (double)sample_identity(sample, i) + 1);
    uint64_t *bits = bits_for(vm, history, store->source, end / 64 + 1);
    for (size_t i = 0; bits && i < sample->count;) {
        size_t row = sample_identity(sample, i);
        bool whole_word =
            !sample->picks && !store->numbers && row % 64 == 0 && i + 64 <= sample->count;
        bits[row / 64] |= whole_word ? UINT64_MAX : (uint64_t)1 << row % 64;
        i += whole_word ? 64 : 1;
    }
    return bits != NULL;
}

static bool add_history(Vm *vm, History *history, const History *other)
{
    for (size_t i = 0; i < other->sources.count; i++) {
        const SourceRows *rows = &other->sources.items[i];
        uint64_t *bits = bits_for(vm, history, rows->source, rows->words);
        if (!bits)
            return false;
        for (size_t word = 0; word < rows->words; word++)
            bits[word] |= rows->bits[word];
    }
    return true;
}

typedef struct {
    Visitor visitor;
    Vm *vm;
    VECTOR(Object *) waiting;
    Object **seen; /* a hash table of the shared objects met so far */
    size_t seen_count, seen_size;
    bool ok;
} Walk;

static Object **seen_slot(Object **table, size_t size, const Object *object)
{
    size_t i = mix_bits((uintptr_t)object);
    while (table[i & (size - 1)] && table[i & (size - 1)] != object)
        i++;
    return &table[i & (size - 1)];
}

static bool is_new(Walk *walk, Object *object)
{
    if (2 * walk->seen_count >= walk->seen_size) {
        size_t size = walk->seen_size ? 4 * walk->seen_size : 32;
        Object **table = NEW(walk->vm->cx, Object *, size);
        if (!table)
            return walk->ok = false;
        for (size_t i = 0; i < walk->seen_size; i++)
            if (walk->seen[i])
                *seen_slot(table, size, walk->seen[i]) = walk->seen[i];
        mem_free(walk->seen);
        walk->seen = table;
        walk->seen_size = size;
    }
    Object **slot = seen_slot(walk->seen, walk->seen_size, object);
    bool fresh = !*slot;
    walk->seen_count += fresh;
    *slot = object;
    return fresh;
}

static bool can_hold_rows(Value v)
{
    const Proto *proto = as_type(v, &proto_type);
    const Cell *cell = as_type(v, &cell_type);
    return is_object(v) && !as_text(v) && !as_array(v) && !as_set(v) && !as_type(v, &source_type) &&
           !(proto && proto->source->in_library) && !(cell && cell->entry);
}

static void meet(Visitor *visitor, Value v)
{
    Walk *walk = (Walk *)visitor;
    if (walk->ok && can_hold_rows(v) && (has_one_owner(as_object(v)) || is_new(walk, as_object(v))))
        walk->ok = PUSH(walk->vm->cx, &walk->waiting, as_object(v));
}

History *history_of(Vm *vm, const Value *values, size_t count)
{
    History *history = object_new(vm, &history_type, sizeof(History));
    Walk walk = {.visitor = {meet}, .vm = vm, .ok = history != NULL};
    visit_values(&walk.visitor, values, count);
    while (walk.ok && walk.waiting.count > 0) {
        Object *object = walk.waiting.items[--walk.waiting.count];
        const Class *class = as_class(boxed(object));
        if (object->type == &sample_type) {
            walk.ok = add_sample(vm, history, (Sample *)object);
            visit_object(&walk.visitor, ((Sample *)object)->store->history);
        } else if (object->type == &history_type) {
            walk.ok = add_history(vm, history, (History *)object);
        } else if (class) {
            visit_object(&walk.visitor, class->history);
        } else if (object->type->children) {
            object->type->children(object, &walk.visitor);
        }
    }
    mem_free(walk.waiting.items);
    mem_free(walk.seen);
    if (walk.ok)
        return history;
    drop(history);
    return NULL;
}
