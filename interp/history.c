/* interp/history.c: gathers rows by a walk over all that some values can reach. */
#include "interp/history.h"

#include <string.h>

#include "interp/class.h"
#include "interp/sample.h"

enum { SHORT_ROW = 32 };

static void history_destroy(Object *object)
{
    History *history = (History *)object;
    for (size_t i = 0; i < history->sources.count; i++)
        mem_free(history->sources.items[i].bits);
    mem_free(history->sources.items);
    mem_free(history->prints);
}

static const Type history_type = {.name = "a history", .destroy = history_destroy};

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

static uint64_t hash_row(const Rows *rows, size_t row, uint64_t seed)
{
    if (rows->storage != STORED_SPARSE) {
        size_t bytes = input_row_bytes(rows);
        return bytes ? hash_bytes((const char *)rows->data + row * bytes, bytes, seed) : seed;
    }
    size_t start = rows->row_starts[row], count = rows->row_starts[row + 1] - start;
    if (count == 0)
        return seed;
    seed = hash_bytes(rows->columns + start, count * sizeof *rows->columns, seed);
    return hash_bytes((const double *)rows->data + start, count * sizeof(double), seed);
}

/* Experiments fit many tiny samples, in which a call for each short row would show. */
static inline uint64_t hash_cells(const Rows *rows, size_t row, uint64_t hash)
{
    if (rows->storage != STORED_DOUBLE || rows->width > SHORT_ROW)
        return hash_row(rows, row, hash);
    for (size_t i = 0; i < rows->width; i++) {
        uint64_t word;
        memcpy(&word, (const double *)rows->data + row * rows->width + i, sizeof word);
        hash = (rotate_bits(hash, 32) + (word ^ word >> 32) + 1) * 0x9e3779b97f4a7c15;
    }
    return hash;
}

static inline double print_of(const Sample *sample, size_t position)
{
    const Store *store = sample->store;
    size_t row = sample_row(sample, position);
    uint64_t hash = hash_cells(&store->x->rows, row, 0);
    return (double)(int64_t)((store->y ? hash_cells(&store->y->rows, row, hash) : hash) >> 12) + 1;
}

double example_print(Value sample, size_t position)
{
    return print_of(as_sample(sample), position);
}

static bool make_room_for_prints(Vm *vm, History *history)
{
    return history->prints || (history->prints = NEW(vm->cx, double, HISTORY_PRINTS));
}

/* Which rows are taken must not depend on what they hold. A large sample fills every slot from
 * evenly spaced rows. A row of a small one goes by its number, so that it is not taken twice. */
static bool add_prints(Vm *vm, History *history, const Sample *sample)
{
    if (!make_room_for_prints(vm, history))
        return false;
    bool large = sample->count >= HISTORY_PRINTS;
    for (size_t i = 0; i < HISTORY_PRINTS && i < sample->count; i++) {
        size_t slot =
            large ? i : (sample->store->source + sample_identity(sample, i)) % HISTORY_PRINTS;
        if (history->prints[slot] == 0)
            history->prints[slot] =
                print_of(sample, large ? i * sample->count / HISTORY_PRINTS : i);
    }
    return true;
}

static bool add_history(Vm *vm, History *history, const History *other)
{
    history->choices = fmax(history->choices, other->choices);
    if (other->prints && !make_room_for_prints(vm, history))
        return false;
    for (size_t slot = 0; other->prints && slot < HISTORY_PRINTS; slot++)
        if (history->prints[slot] == 0)
            history->prints[slot] = other->prints[slot];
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

size_t history_shared(const History *a, const History *b)
{
    size_t count = 0;
    for (size_t i = 0; i < a->sources.count; i++) {
        for (size_t j = 0; j < b->sources.count; j++) {
            const SourceRows *ours = &a->sources.items[i], *theirs = &b->sources.items[j];
            size_t words = ours->words < theirs->words ? ours->words : theirs->words;
            for (size_t word = 0; ours->source == theirs->source && word < words; word++)
                count += (size_t)__builtin_popcountll(ours->bits[word] & theirs->bits[word]);
        }
    }
    return count;
}

size_t history_count(const History *history)
{
    return history_shared(history, history);
}

History *history_of_rows(Vm *vm, Value sample)
{
    History *history = object_new(vm, &history_type, sizeof(History));
    if (history && add_sample(vm, history, as_sample(sample)))
        return history;
    drop(history);
    return NULL;
}

/* The owner of the views that with_origin() makes, and so of any part of them. */
typedef struct {
    Object object;
    Value whole, origin;
} Origin;

static void origin_children(Object *object, Visitor *visitor)
{
    visit_values(visitor, &((Origin *)object)->whole, 1);
    visit_values(visitor, &((Origin *)object)->origin, 1);
}

static const Type origin_type = {.name = "an origin", .children = origin_children};

static const Origin *origin_of(Value v)
{
    return as_array(v) ? as_type(as_array(v)->owner, &origin_type) : NULL;
}

Value with_origin(Vm *vm, Value v, Value origin)
{
    const Array *array = as_array(v);
    if (!array || shape_count(&array->tensor.shape) == 0)
        return v;
    Origin *owner = object_new(vm, &origin_type, sizeof(Origin));
    if (!owner) {
        release(v);
        return FAILED;
    }
    owner->whole = v;
    owner->origin = retain(origin);
    Value view = array_view(vm, boxed(owner), &array->tensor, array->boolean);
    drop(owner);
    return view;
}

/* The examples that a view of a sample's numbers lies in. It owns nothing. */
static Sample examples_under(const Array *view)
{
    const Origin *origin = as_object(view->owner);
    const Tensor *whole = &as_array(origin->whole)->tensor;
    Sample part = {0}, *sample = as_sample(origin->origin);
    size_t width = shape_count(&whole->shape) / sample->count;
    size_t start = (size_t)((char *)view->tensor.data - (char *)whole->data) /
                   precision_size(whole->precision);
    part.store = sample->store;
    part.count = (start + shape_count(&view->tensor.shape) + width - 1) / width - start / width;
    part.first = sample->first + start / width;
    part.picks = sample->picks ? sample->picks + start / width : NULL;
    return part;
}

static bool is_of_sample(Value v)
{
    return origin_of(v) && as_sample(origin_of(v)->origin);
}

bool inherit_rows(Vm *vm, Value sample, Value xs, Value ys)
{
    Value numbers = is_of_sample(xs) ? xs : ys;
    if (!is_of_sample(numbers))
        return true;
    Sample part = examples_under(as_array(numbers));
    Store *store = as_sample(sample)->store;
    if (part.count != as_sample(sample)->count)
        return true;
    store->source = part.store->source;
    store->history = hold(part.store->history);
    if (!part.picks && !part.first && !part.store->numbers)
        return true;
    store->numbers = array_new(vm, VECTOR_OF(part.count), DOUBLE);
    for (size_t i = 0; store->numbers && i < part.count; i++)
        tensor_set(&store->numbers->tensor, i, (double)sample_identity(&part, i));
    return store->numbers != NULL;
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
    if (as_array(v))
        return origin_of(v) != NULL;
    return is_object(v) && !as_text(v) && !as_set(v) && !as_type(v, &source_type) &&
           !(proto && proto->source->in_library) && !(cell && cell->entry);
}

static void meet(Visitor *visitor, Value v)
{
    Walk *walk = (Walk *)visitor;
    if (walk->ok && can_hold_rows(v) && (has_one_owner(as_object(v)) || is_new(walk, as_object(v))))
        walk->ok = PUSH(walk->vm->cx, &walk->waiting, as_object(v));
}

static bool walk_sample(Walk *walk, History *history, const Sample *sample)
{
    visit_object(&walk->visitor, sample->store->history);
    return add_sample(walk->vm, history, sample) && add_prints(walk->vm, history, sample);
}

static void walk_class(Walk *walk, const Class *class)
{
    const List *makers = as_list(class->makers);
    visit_object(&walk->visitor, class->history);
    for (size_t i = 0; makers && i < makers->values.count; i++)
        if (!((History *)as_object(makers->values.items[i]))->running)
            meet(&walk->visitor, makers->values.items[i]);
}

static bool walk_object(Walk *walk, History *history, Value v)
{
    if (as_sample(v))
        return walk_sample(walk, history, as_sample(v));
    if (type_of(v) == &history_type)
        return add_history(walk->vm, history, as_object(v));
    if (is_of_sample(v)) {
        Sample part = examples_under(as_array(v));
        return walk_sample(walk, history, &part);
    }
    if (as_class(v))
        walk_class(walk, as_class(v));
    else if (type_of(v)->children)
        type_of(v)->children(as_object(v), &walk->visitor);
    return true;
}

History *history_of(Vm *vm, const Value *values, size_t count)
{
    History *history = object_new(vm, &history_type, sizeof(History));
    if (!history)
        return NULL;
    Walk walk = {.visitor = {meet}, .vm = vm, .ok = true};
    visit_values(&walk.visitor, values, count);
    while (walk.ok && walk.waiting.count > 0)
        if (!walk_object(&walk, history, boxed(walk.waiting.items[--walk.waiting.count])))
            walk.ok = false;
    mem_free(walk.waiting.items);
    mem_free(walk.seen);
    if (walk.ok)
        return history;
    drop(history);
    return NULL;
}

Value with_history(Vm *vm, Value v, History *history)
{
    if (!as_hypothesis(v))
        return v;
    Hypothesis *h = hypothesis_own(vm, v);
    Value both[] = {boxed(history), h ? boxed_or_nil(h->history) : NIL};
    History *rows = !h ? NULL : h->history ? history_of(vm, both, 2) : hold(history);
    if (!rows) {
        drop(h);
        return FAILED;
    }
    drop(h->history);
    h->history = rows;
    return boxed(h);
}

/* A script's frame ends the search: the library defines its classes when they are first needed. */
Value running_histories(Vm *vm)
{
    List *histories = NULL;
    for (const Frame *frame = vm->frame; frame; frame = frame->caller) {
        if (frame->closure && frame->closure->proto->role == ROLE_SCRIPT)
            break;
        if (!frame->closure || !frame->finish || type_of(frame->subject) != &history_type)
            continue;
        histories = histories ? histories : list_new(vm, 1);
        if (!histories || !list_add(vm, histories, retain(frame->subject))) {
            drop(histories);
            return FAILED;
        }
    }
    return boxed_or_nil(histories);
}
