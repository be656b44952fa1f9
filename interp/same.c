/* interp/same.c: whole comparison of values, and a hash that agrees with it. */
#include "interp/set.h"
#include "interp/vm.h"

enum { HASHED_DEPTH = 4 };

static bool numbers_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool arrays_same(const Tensor *a, const Tensor *b)
{
    bool same = shape_equal(&a->shape, &b->shape);
    for (size_t i = 0, count = shape_count(&a->shape); same && i < count; i++)
        same = numbers_same(tensor_get(a, i), tensor_get(b, i));
    return same;
}

static Sameness compare(Context *cx, Value a, Value b, int depth);

static Sameness compare_items(Context *cx, const Value *a, const Value *b, size_t count, int depth)
{
    Sameness sameness = SAME;
    for (size_t i = 0; sameness == SAME && i < count; i++)
        sameness = compare(cx, a[i], b[i], depth);
    return sameness;
}

static Sameness compare_tuples(Context *cx, const Tuple *a, const Tuple *b, int depth)
{
    if (a->count != b->count)
        return DIFFERENT;
    if (a->keys == b->keys)
        return compare_items(cx, a->items, b->items, a->count, depth);
    Sameness sameness = SAME;
    for (size_t i = 0; sameness == SAME && i < a->count; i++)
        sameness = compare(cx, a->items[i], record_get(b, as_text(a->keys->items[i])), depth);
    return sameness;
}

static Sameness compare(Context *cx, Value a, Value b, int depth)
{
    if (identical(a, b))
        return SAME;
    if (is_scalar(a) && is_scalar(b))
        return numbers_same(as_scalar(a), as_scalar(b));
    if (!is_object(a) || type_of(a) != type_of(b))
        return DIFFERENT;
    if (depth == MAX_VALUE_NESTING)
        return TOO_DEEP;
    if (cx && !keep_going(cx))
        return STOPPED;
    if (as_text(a))
        return texts_same(as_object(a), as_object(b));
    if (as_array(a))
        return arrays_same(&as_array(a)->tensor, &as_array(b)->tensor);
    if (as_set(a))
        return sets_same(as_set(a), as_set(b));
    if (as_tuple(a) || as_record(a))
        return compare_tuples(cx, as_object(a), as_object(b), depth + 1);
    const List *left = as_list(a), *right = as_list(b);
    if (!left || left->values.count != right->values.count)
        return DIFFERENT;
    return compare_items(cx, left->values.items, right->values.items, left->values.count,
                         depth + 1);
}

Sameness values_same(Value a, Value b)
{
    return as_text(a) && as_text(b) ? texts_same(as_object(a), as_object(b))
                                    : compare(NULL, a, b, 0);
}

Sameness values_same_unless_stopped(Context *cx, Value a, Value b)
{
    return compare(cx, a, b, 0);
}

static uint64_t hash_number(double x)
{
    return mix_bits(number(x + 0.0).bits); /* adding 0 turns -0 into 0 */
}

/* A short text is one word, with the zeros that follow it. */
static uint64_t hash_text(const Text *text)
{
    uint64_t word;
    memcpy(&word, text->chars, sizeof word);
    return text->length <= sizeof word ? mix_bits(word) : hash_bytes(text->chars, text->length, 0);
}

static uint64_t hash_at(Value v, int depth)
{
    uint64_t hash = 1;
    if (is_scalar(v))
        return hash_number(as_scalar(v));
    if (as_text(v))
        return hash_text(as_object(v));
    if (as_set(v))
        return hash_number(as_set(v)->size);
    if (depth == HASHED_DEPTH)
        return hash;
    if (as_array(v)) {
        const Tensor *tensor = &as_array(v)->tensor;
        for (size_t i = 0, count = shape_count(&tensor->shape); i < count; i++)
            hash = mix_bits(hash + hash_number(tensor_get(tensor, i)));
    } else if (as_list(v)) {
        for (size_t i = 0; i < as_list(v)->values.count; i++)
            hash = mix_bits(hash + hash_at(as_list(v)->values.items[i], depth + 1));
    } else if (as_tuple(v) || as_record(v)) {
        const Tuple *tuple = as_object(v);
        for (size_t i = 0; i < tuple->count; i++) {
            uint64_t key = tuple->keys ? hash_at(tuple->keys->items[i], 0) : mix_bits(i + 1);
            hash += mix_bits(key ^ hash_at(tuple->items[i], depth + 1));
        }
    } else {
        hash = mix_bits(v.bits);
    }
    return hash;
}

uint64_t value_hash(Value v)
{
    return as_text(v) ? hash_text(as_object(v)) : hash_at(v, 0);
}
