/* stdlib/models/saved_values.c: plain values and sets, to and from the JSON of a saved model. */
#include <string.h>

#include "stdlib/models/saved.h"

/* What one value is taken to cost, in numbers. */
enum { VALUE_COST = 16 };

static const char *const set_kinds[] = {
    [SET_INTERVAL] = "interval", [SET_POSITIVE] = "positive", [SET_RANGE] = "range",
    [SET_GRID] = "grid",         [SET_LISTED] = "listed",     [SET_PRODUCT] = "product",
    [SET_RECORD] = "record",     [SET_POWER] = "power",       [SET_BALL] = "ball",
    [SET_SIMPLEX] = "simplex",   [SET_DEFINITE] = "definite",
};

/* After success, the caller takes 1 from saved->depth. */
static bool descend(Saved *saved)
{
    if (saved->depth == MAX_SAVED_NESTING)
        return fail(saved->vm->cx, "values in a model nest at most %d deep", MAX_SAVED_NESTING);
    return archive_spend(&saved->archive, VALUE_COST) && ++saved->depth;
}

static json_t *describe_values(Saved *saved, const Value *items, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < count; i++)
        list = archive_append(&saved->archive, list, describe_value(saved, items[i]));
    return list;
}

json_t *describe_keys(Saved *saved, json_t *json, const Set *keys)
{
    return keys ? archive_put(&saved->archive, json, "names",
                              describe_values(saved, keys->items, keys->count))
                : json;
}

json_t *describe_set(Saved *saved, const Set *set)
{
    Archive *archive = &saved->archive;
    SetKind kind = set->kind;
    json_t *json = json_pack("{ss}", "set", set_kinds[kind]);
    if (set->name)
        json = archive_put(archive, json, "name", json_string(set->name->chars));
    if (kind == SET_INTERVAL || kind == SET_RANGE || kind == SET_GRID) {
        if (set->low != -INFINITY)
            json = archive_put(archive, json, "low", archive_number(set->low));
        if (set->high != INFINITY)
            json = archive_put(archive, json, "high", archive_number(set->high));
    }
    if (kind == SET_BALL)
        json = archive_put(archive, json, "radius", archive_number(set->high));
    if (kind == SET_GRID || kind == SET_POWER || kind == SET_BALL || kind == SET_SIMPLEX ||
        kind == SET_DEFINITE)
        json = archive_put(archive, json, "count", json_integer((json_int_t)set->count));
    if (set->item_count > 0)
        json = archive_put(archive, json, "items",
                           describe_values(saved, set->items, set->item_count));
    return describe_keys(saved, json, set->keys);
}

static json_t *describe_object(Saved *saved, Value v)
{
    Archive *archive = &saved->archive;
    const Tuple *tuple = as_tuple(v) ? as_tuple(v) : as_record(v);
    if (as_text(v))
        return json_stringn(as_text(v)->chars, as_text(v)->length);
    if (as_set(v))
        return describe_set(saved, as_set(v));
    if (as_list(v))
        return describe_values(saved, as_list(v)->values.items, as_list(v)->values.count);
    if (as_array(v))
        return archive_put(archive, json_object(), as_array(v)->boolean ? "booleans" : "tensor",
                           archive_share(archive, "constant", &as_array(v)->tensor));
    if (as_hypothesis(v))
        return archive_put(archive, json_object(), "hypothesis",
                           describe_hypothesis(saved, as_hypothesis(v)));
    if (tuple)
        return describe_keys(saved,
                             archive_put(archive, json_object(), "tuple",
                                         describe_values(saved, tuple->items, tuple->count)),
                             tuple->keys);
    vm_error(saved->vm, "cannot save %s", value_kind(v).chars);
    return NULL;
}

json_t *describe_value(Saved *saved, Value v)
{
    if (!is_object(v))
        return is_number(v) ? archive_number(v.number)
               : is_nil(v)  ? json_null()
                            : json_boolean(identical(v, TRUE));
    if (!descend(saved))
        return NULL;
    json_t *json = describe_object(saved, v);
    saved->depth--;
    return json;
}

/* As a tuple that the caller drops. A list that is left out is empty. */
static Tuple *restore_values(Saved *saved, const json_t *list)
{
    Tuple *tuple = tuple_blank(saved->vm, NULL, json_array_size(list));
    for (size_t i = 0; tuple && i < tuple->count; i++) {
        if (!replace(&tuple->items[i], restore_value(saved, json_array_get(list, i)))) {
            drop(tuple);
            return NULL;
        }
    }
    return tuple;
}

static Set *restore_keys(Saved *saved, const json_t *json, size_t count)
{
    Tuple *names = restore_values(saved, json_object_get(json, "names"));
    Set *keys = names ? set_listed(saved->vm, names->items, names->count) : NULL;
    drop(names);
    bool ok = keys && keys->count == count;
    for (size_t i = 0; ok && i < count; i++)
        ok = as_text(keys->items[i]);
    if (ok || !keys)
        return keys;
    drop(keys);
    archive_damaged(&saved->archive, "the names of a record do not match its fields");
    return NULL;
}

/* How many steps a walk over one point of the set takes, even where its parts are empty. */
static double walk_length(const Set *set)
{
    if (set->kind == SET_POWER)
        return 1 + (double)set->count * walk_length(set_part(set, 0));
    bool has_parts = set->kind == SET_PRODUCT || set->kind == SET_RECORD;
    double length = has_parts ? 1 : fmax(1, (double)set->dim);
    for (size_t i = 0; has_parts && i < set->count; i++)
        length += walk_length(set_part(set, i));
    return length;
}

static Set *restore_composite(Saved *saved, const json_t *json, SetKind kind, const Tuple *items,
                              size_t count)
{
    Vm *vm = saved->vm;
    bool sound = kind != SET_POWER || items->count == 1;
    for (size_t i = 0; i < items->count; i++)
        sound = sound && as_set(items->items[i]);
    if (!sound) {
        archive_damaged(&saved->archive, "a part of a set is no set");
        return NULL;
    }
    if (kind == SET_POWER)
        return set_power(vm, as_set(items->items[0]), VECTOR_OF(count));
    Set *keys = kind == SET_RECORD ? restore_keys(saved, json, items->count) : NULL;
    Set *set =
        keys || kind != SET_RECORD ? set_product(vm, keys, items->items, items->count) : NULL;
    drop(keys);
    return set;
}

static bool optional_number(Archive *archive, const json_t *json, const char *key, double *x)
{
    return !json_object_get(json, key) ||
           archive_get_number(archive, json_object_get(json, key), x);
}

static Set *restore_of_kind(Saved *saved, const json_t *json, SetKind kind, const Tuple *items)
{
    Vm *vm = saved->vm;
    Archive *archive = &saved->archive;
    const json_t *counted = json_object_get(json, "count");
    double low = -INFINITY, high = INFINITY, radius = 0;
    size_t count = 0;
    if (!optional_number(archive, json, "low", &low) ||
        !optional_number(archive, json, "high", &high) ||
        !optional_number(archive, json, "radius", &radius) ||
        (counted && !archive_get_count(archive, counted, &count)))
        return NULL;
    switch (kind) {
    case SET_INTERVAL:
        return set_interval(vm, low, high);
    case SET_POSITIVE:
        return set_positive(vm);
    case SET_RANGE:
        return set_range(vm, low, high);
    case SET_GRID:
        return set_grid(vm, low, high, count);
    case SET_LISTED:
        return set_listed(vm, items->items, items->count);
    case SET_BALL:
        return set_ball(vm, count, radius);
    case SET_SIMPLEX:
        return set_simplex(vm, count);
    case SET_DEFINITE:
        return set_definite(vm, count);
    default:
        return restore_composite(saved, json, kind, items, count);
    }
}

static Set *with_name(Vm *vm, Set *set, const char *name)
{
    Text *text = as_text(text_of(vm, name));
    Set *named = text ? set_named(vm, set, text) : NULL;
    drop(text);
    drop(set);
    return named;
}

Set *restore_set(Saved *saved, const json_t *json)
{
    const char *word = archive_get_text(&saved->archive, json, "set");
    SetKind kind = 0;
    while (word && kind < COUNT_OF(set_kinds) && strcmp(word, set_kinds[kind]) != 0)
        kind++;
    if (!word || (kind == COUNT_OF(set_kinds) && !archive_unknown(&saved->archive, "set", word)))
        return NULL;
    Tuple *items = restore_values(saved, json_object_get(json, "items"));
    Set *set = items ? restore_of_kind(saved, json, kind, items) : NULL;
    drop(items);
    /* The parts of a point that is no array are each an object. */
    if (set &&
        !archive_spend(&saved->archive, walk_length(set) * (set->numeric ? 1 : VALUE_COST))) {
        drop(set);
        return NULL;
    }
    const char *name = json_string_value(json_object_get(json, "name"));
    return set && name ? with_name(saved->vm, set, name) : set;
}

static Value restore_tuple(Saved *saved, const json_t *json)
{
    Tuple *items = restore_values(saved, json_object_get(json, "tuple"));
    if (!items || !json_object_get(json, "names"))
        return boxed(items);
    Set *keys = restore_keys(saved, json, items->count);
    Value record = keys ? tuple_new(saved->vm, keys, items->items, items->count) : FAILED;
    drop(keys);
    drop(items);
    return record;
}

static Value restore_object(Saved *saved, const json_t *json)
{
    Vm *vm = saved->vm;
    if (json_is_array(json)) {
        Tuple *items = restore_values(saved, json);
        Value list = items ? list_of(vm, items->items, items->count) : FAILED;
        drop(items);
        return list;
    }
    if (json_object_get(json, "set"))
        return boxed(restore_set(saved, json));
    if (json_object_get(json, "tuple"))
        return restore_tuple(saved, json);
    if (json_object_get(json, "hypothesis"))
        return restore_hypothesis(saved, json_object_get(json, "hypothesis"));
    const json_t *booleans = json_object_get(json, "booleans");
    Tensor tensor;
    return archive_get_tensor(&saved->archive,
                              booleans ? booleans : json_object_get(json, "tensor"), false, &tensor)
               ? array_view(vm, saved->owner, &tensor, booleans)
               : FAILED;
}

Value restore_value(Saved *saved, const json_t *json)
{
    double x;
    if (json_is_null(json) || json_is_boolean(json))
        return json_is_null(json) ? NIL : boolean(json_is_true(json));
    if (json_is_string(json))
        return text_new(saved->vm, json_string_value(json), json_string_length(json));
    if (json_is_number(json) || json_object_get(json, "number"))
        return archive_get_number(&saved->archive, json, &x) ? number(x) : FAILED;
    if (!descend(saved))
        return FAILED;
    Value v = restore_object(saved, json);
    saved->depth--;
    return v;
}
