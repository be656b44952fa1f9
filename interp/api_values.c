/* interp/api_values.c: the functions of hypo.h that make and read values. */
#include <string.h>

#include "interp/api.h"
#include "interp/class.h"
#include "interp/library.h"
#include "interp/sample.h"
#include "runtime/data/slice.h"

_Static_assert(HYPO_MAX_RANK == MAX_RANK, "the header states the limit on axes");

static HypoStatus give(Hypo *hypo, locale_t hosts, Value v, HypoValue **value)
{
    return api_leave(hypo, hosts, hand_over(hypo, v, value));
}

/* Only a failure needs the host's locale put aside, which costs more than the rest. */
static HypoStatus give_plainly(Hypo *hypo, Value v, HypoValue **value)
{
    if (hand_over(hypo, v, value))
        return HYPO_OK;
    locale_t hosts = api_enter(hypo);
    return api_leave(hypo, hosts, fail_no_memory(hypo->serving->cx, sizeof(HypoValue)));
}

HypoStatus hypo_new_nil(Hypo *hypo, HypoValue **value)
{
    return give_plainly(hypo, NIL, value);
}

HypoStatus hypo_new_boolean(Hypo *hypo, int truth, HypoValue **value)
{
    return give_plainly(hypo, boolean(truth), value);
}

HypoStatus hypo_new_number(Hypo *hypo, double x, HypoValue **value)
{
    return give_plainly(hypo, number(x), value);
}

HypoStatus hypo_keep(Hypo *hypo, const HypoValue *value, HypoValue **kept)
{
    return give(hypo, api_enter(hypo), retain(held(value)), kept);
}

static Value checked_text(Vm *vm, const char *text)
{
    return slice_is_text(slice_of(text)) ? text_of(vm, text)
                                         : vm_error(vm, "the text is not UTF-8");
}

HypoStatus hypo_new_text(Hypo *hypo, const char *text, HypoValue **value)
{
    locale_t hosts = api_enter(hypo);
    return give(hypo, hosts, checked_text(hypo->serving, text), value);
}

static Value copied_array(Vm *vm, const double *data, size_t rank, const size_t *shape)
{
    if (rank > MAX_RANK)
        return vm_error(vm, "an array has at most %d axes, not %zu", MAX_RANK, rank);
    Tensor tensor = {(double *)data, DOUBLE, {.rank = (int)rank}};
    for (size_t axis = 0; axis < rank; axis++)
        tensor.shape.dims[axis] = shape[axis];
    return array_copy(vm, &tensor, false);
}

HypoStatus hypo_new_array(Hypo *hypo, const double *data, size_t rank, const size_t *shape,
                          HypoValue **value)
{
    locale_t hosts = api_enter(hypo);
    return give(hypo, hosts, copied_array(hypo->serving, data, rank, shape), value);
}

/* A tuple, or with `keys` a record, of the values that the host holds. */
static Tuple *tuple_of_handles(Vm *vm, Set *keys, HypoValue *const *items, size_t count)
{
    Tuple *tuple = tuple_blank(vm, keys, count);
    for (size_t i = 0; tuple && i < count; i++)
        tuple->items[i] = retain(held(items[i]));
    return tuple;
}

HypoStatus hypo_new_list(Hypo *hypo, HypoValue *const *items, size_t count, HypoValue **value)
{
    locale_t hosts = api_enter(hypo);
    Tuple *tuple = tuple_of_handles(hypo->serving, NULL, items, count);
    Value list = tuple ? list_of(hypo->serving, tuple->items, count) : FAILED;
    drop(tuple);
    return give(hypo, hosts, list, value);
}

HypoStatus hypo_new_tuple(Hypo *hypo, HypoValue *const *items, size_t count, HypoValue **value)
{
    locale_t hosts = api_enter(hypo);
    return give(hypo, hosts, boxed(tuple_of_handles(hypo->serving, NULL, items, count)), value);
}

HypoStatus hypo_new_record(Hypo *hypo, const char *const *names, HypoValue *const *fields,
                           size_t count, HypoValue **value)
{
    locale_t hosts = api_enter(hypo);
    Vm *vm = hypo->serving;
    Tuple *texts = tuple_blank(vm, NULL, count);
    bool ok = texts != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = replace(&texts->items[i], checked_text(vm, names[i]));
    Set *keys = ok ? set_listed(vm, texts->items, count) : NULL;
    Value record = !keys                  ? FAILED
                   : keys->count == count ? boxed(tuple_of_handles(vm, keys, fields, count))
                                          : vm_error(vm, "a record cannot have a name twice");
    drop(texts);
    drop(keys);
    return give(hypo, hosts, record, value);
}

HypoKind hypo_kind(const HypoValue *value)
{
    static const struct {
        const Type *type;
        HypoKind kind;
    } kinds[] = {
        {&text_type, HYPO_TEXT},
        {&array_type, HYPO_ARRAY},
        {&list_type, HYPO_LIST},
        {&tuple_type, HYPO_TUPLE},
        {&record_type, HYPO_RECORD},
        {&set_type, HYPO_SET},
        {&sample_type, HYPO_SAMPLE},
        {&class_type, HYPO_CLASS},
        {&hypothesis_type, HYPO_HYPOTHESIS},
    };
    Value v = held(value);
    if (!is_object(v))
        return is_number(v) ? HYPO_NUMBER : is_boolean(v) ? HYPO_BOOLEAN : HYPO_NIL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (type_of(v) == kinds[i].type)
            return kinds[i].kind;
    return type_of(v)->call ? HYPO_FUNCTION : HYPO_OTHER;
}

static HypoStatus wrong_kind(Hypo *hypo, const HypoValue *value, const char *wanted)
{
    locale_t hosts = api_enter(hypo);
    return api_leave(
        hypo, hosts,
        fail(hypo->serving->cx, "expected %s, not %s", wanted, value_kind(held(value)).chars));
}

HypoStatus hypo_to_number(Hypo *hypo, const HypoValue *value, double *x)
{
    if (!is_scalar(held(value)))
        return wrong_kind(hypo, value, "a number");
    *x = as_scalar(held(value));
    return HYPO_OK;
}

HypoStatus hypo_to_text(Hypo *hypo, const HypoValue *value, const char **text)
{
    if (!as_text(held(value)))
        return wrong_kind(hypo, value, "a text");
    *text = as_text(held(value))->chars;
    return HYPO_OK;
}

HypoStatus hypo_shape(Hypo *hypo, const HypoValue *value, size_t *rank, size_t *shape)
{
    Shape own;
    if (!value_shape(held(value), &own))
        return wrong_kind(hypo, value, "numbers");
    *rank = (size_t)own.rank;
    memcpy(shape, own.dims, *rank * sizeof *shape);
    return HYPO_OK;
}

HypoStatus hypo_to_array(Hypo *hypo, const HypoValue *value, double *data, size_t count)
{
    Shape shape;
    if (!value_shape(held(value), &shape) || shape_count(&shape) != count)
        return wrong_kind(hypo, value, shape_text(&VECTOR_OF(count)).chars);
    if (shape.rank == 0)
        return hypo_to_number(hypo, value, data);
    tensor_copy(&(Tensor){data, DOUBLE, shape}, &as_array(held(value))->tensor);
    return HYPO_OK;
}

HypoStatus hypo_length(Hypo *hypo, const HypoValue *value, size_t *length)
{
    locale_t hosts = api_enter(hypo);
    return api_leave(hypo, hosts, value_count(hypo->serving, held(value), length));
}

HypoStatus hypo_item(Hypo *hypo, const HypoValue *value, size_t position, HypoValue **item)
{
    locale_t hosts = api_enter(hypo);
    Vm *vm = hypo->serving;
    size_t count;
    Value found =
        !value_count(vm, held(value), &count) ? FAILED
        : position < count
            ? value_item(vm, held(value), position)
            : vm_error(vm, "there is no item number %zu, from 0, among %zu", position, count);
    return give(hypo, hosts, found, item);
}

HypoStatus hypo_field(Hypo *hypo, const HypoValue *value, const char *name, HypoValue **field)
{
    locale_t hosts = api_enter(hypo);
    Text *key = as_text(text_of(hypo->serving, name));
    Value found = key ? value_field(hypo->serving, held(value), key) : FAILED;
    drop(key);
    return give(hypo, hosts, found, field);
}

HypoStatus hypo_set(Hypo *hypo, const char *name, const HypoValue *value)
{
    locale_t hosts = api_enter(hypo);
    return api_leave(hypo, hosts, bind_for_host(hypo, name, retain(held(value))));
}

HypoStatus hypo_set_array(Hypo *hypo, const char *name, const double *data, size_t rank,
                          const size_t *shape)
{
    locale_t hosts = api_enter(hypo);
    return api_leave(hypo, hosts,
                     bind_for_host(hypo, name, copied_array(hypo->serving, data, rank, shape)));
}

HypoStatus hypo_get(Hypo *hypo, const char *name, HypoValue **value)
{
    locale_t hosts = api_enter(hypo);
    const Cell *cell = names_get(&hypo->globals, name, strlen(name));
    Value found = cell ? cell->value
                  : *name != '_' && library_find(hypo->library, name)
                      ? library_value(hypo->serving, name)
                      : vm_error(hypo->serving, "unknown name `%s`", name);
    return give(hypo, hosts, retain(found), value);
}
