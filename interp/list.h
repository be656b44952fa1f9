/* interp/list.h: lists. One whose items are all numbers, or all arrays of one shape, is always an
 * Array, the empty list included; any other is a List. Scripts cannot tell the two apart.
 * reuse.h has the one exception. */
#ifndef HYPO_LIST_H
#define HYPO_LIST_H

#include "interp/value.h"
#include "runtime/array/tensor.h"

typedef struct {
    Object object;
    Tensor tensor;   /* of rank 1 or more */
    bool boolean;    /* its 1s and 0s are true and false */
    size_t capacity; /* in elements, for push */
    size_t skipped;  /* elements of its block that lie ahead of the data; see list_narrow */
    Value owner;     /* of the data, for a view; else NIL */
} Array;

typedef struct {
    Object object;
    VECTOR(Value) values;
    size_t skipped; /* as in an Array */
    size_t misfit;  /* the item that last kept it from being packed; only a hint */
} List;

extern const Type array_type, list_type;

static inline Array *as_array(Value v)
{
    return as_type(v, &array_type);
}

static inline List *as_list(Value v)
{
    return as_type(v, &list_type);
}

static inline bool array_is_writable(const Array *array)
{
    return has_one_owner(array) && is_nil(array->owner);
}

static inline void *tensor_at(const Tensor *tensor, size_t i)
{
    return (char *)tensor->data + i * precision_size(tensor->precision);
}

static inline Value array_element(const Array *array, size_t i)
{
    double x = tensor_get(&array->tensor, i);
    return array->boolean ? boolean(x != 0) : number(x);
}

/* Adding 2^52 leaves a whole number from 0 to 2^52 in the low bits. Any other number, and any NaN,
 * gives 2^52 or more. */
static inline uint64_t whole_number(double x)
{
    Value shifted = {.number = x + 0x1p52};
    return islessgreater(shifted.number - 0x1p52, x) ? UINT64_MAX
                                                     : shifted.bits - 0x4330000000000000;
}

/* From 0; or past the end of every list that can be stored, if the key is no position. */
static inline size_t key_position(double key)
{
    return whole_number(key) - 1;
}

static inline bool is_position(double key, size_t length, size_t *position)
{
    *position = key_position(key);
    return *position < length;
}

#define MAX_ELEMENTS ((size_t)1 << 34)

/* Without its first axis, and with a new one. */
Shape shape_of_item(const Shape *shape);
Shape shape_of_list(size_t length, const Shape *item);

/* The caller fills the elements. */
Array *array_new(Vm *vm, Shape shape, Precision precision);
/* A copy, and a view of memory that `owner` keeps alive. Rank 0 gives a number. */
Value array_copy(Vm *vm, const Tensor *tensor, bool boolean);
Value array_view(Vm *vm, Value owner, const Tensor *tensor, bool boolean);
/* The elements from `start`, seen as `shape`. */
Value array_part(Vm *vm, Value array, size_t start, Shape shape);
/* A long row that is about to be used up, as a view; ABSENT unless v[key] is such a row. */
Value array_glimpse(Vm *vm, Value v, Value key);
Value vector_of(Vm *vm, const double *numbers, size_t count);

/* To build a list: list_new, list_add for each item, list_finish. list_add takes the item, and
 * fails if that is FAILED. list_finish takes the list, and packs it if its items allow. */
List *list_new(Vm *vm, size_t room);
bool list_reserve(Vm *vm, List *list, size_t total);
bool list_add(Vm *vm, List *list, Value item);
Value list_finish(Vm *vm, List *list);
/* Drops the list instead, unless `ok`. */
Value list_finish_if(Vm *vm, List *list, bool ok);
/* Adds the items from position `start` of anything that has items. */
bool list_extend(Vm *vm, List *list, Value v, size_t start, size_t count);
Value list_of(Vm *vm, const Value *items, size_t count);

/* The items of anything that has a length, as an unfinished List that the caller drops. */
List *list_unpack(Vm *vm, Value v);
/* The same, but only to be read: a List is not copied. */
List *list_items(Vm *vm, Value v);

/* Each leaves in `slot` a list that only the slot owns: an unfinished List; or an Array with room
 * for `capacity` elements, which `item` can be put into. */
bool list_make_writable(Vm *vm, Value *slot);
bool array_make_writable(Vm *vm, Value *slot, Value item, size_t capacity);

/* Makes the list in `slot` one longer, in place if the slot is its only owner. */
bool list_push(Vm *vm, Value *slot, Value item);

/* The same, only for the commonest cases: a List, or a number on a vector, with one owner and room
 * to spare. Otherwise false, with no error. */
static inline bool list_push_in_place(Value v, Value item)
{
    List *list = as_list(v);
    if (list && list->values.count < list->values.capacity && has_one_owner(list)) {
        list->values.items[list->values.count++] = retain(item);
        return true;
    }
    Array *array = as_array(v);
    size_t *length = array ? array->tensor.shape.dims : NULL;
    if (!array || !is_number(item) || array->tensor.shape.rank != 1 || array->boolean ||
        *length == 0 || *length >= array->capacity || !array_is_writable(array))
        return false;
    tensor_set(&array->tensor, (*length)++, item.number);
    return true;
}

/* The two below change a list in place: see reuse.h. */

/* Cuts it down to `length` items from `start`. False, with no error, if that would leave much
 * memory unused or might change the list's form, or if the value is no such list. */
bool list_narrow(Value list, size_t start, size_t length);
/* The list `v` followed by the items of the list `more`. ABSENT if that would change its
 * form, or if they are so many that a copy is as good. */
Value list_lengthen(Vm *vm, Value v, Value more);

/* False if a few probes show that a List cannot be packed, with item `changed` among them. */
bool items_may_pack(const Value *items, size_t count, size_t changed, size_t misfit);

/* A list of either form, in a formula too. */
bool is_sequence(Value v);

/* For lists, tuples, finite sets, finite classes and samples. Positions count from 0. A text has a
 * length, but no items to count. */
bool value_length(Vm *vm, Value v, size_t *length);
bool value_count(Vm *vm, Value v, size_t *count);
Value value_item(Vm *vm, Value v, size_t position);

#endif
