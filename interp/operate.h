/* interp/operate.h: operators, primitives and indexing on values.
 *
 * These compute when the operands are at hand and add to the formula's graph when one is a Symbol,
 * so a native that is built on them can be compiled and differentiated. Given FAILED they fail. */
#ifndef HYPO_OPERATE_H
#define HYPO_OPERATE_H

#include "grammar/ast.h"
#include "interp/set.h"
#include "runtime/array/operation.h"

/* The shape of a number, a boolean, an array or a Symbol of one. False, with no error, otherwise.
 */
bool value_shape(Value v, Shape *shape);
bool value_is_boolean(Value v);

/* One of the above: `v` itself, or the vector that a tuple or record acts as. */
Value value_numeric(Vm *vm, Value v);

/* Operands go through value_numeric. Elementwise primitives also map over ragged lists. */
Value value_apply(Vm *vm, const Operation *op, const Value *operands, size_t count);
Value value_unary(Vm *vm, Prim prim, Value a);
Value value_binary(Vm *vm, Prim prim, Value a, Value b);
/* value_binary that takes both operands, for building an expression. */
Value combine(Vm *vm, Prim prim, Value a, Value b);
/* Reduces all elements, and takes the operand. */
Value reduce_all(Vm *vm, Prim prim, Value a);
Value value_reshape(Vm *vm, Value a, Shape shape);
Value value_slice(Vm *vm, Value a, int axis, size_t start, size_t length);

bool prim_gives_booleans(Prim prim);

/* The list of map(how, items) over up to three operands; one that is no list serves every item. */
typedef Value ItemMap(Vm *vm, int how, const Value *items, size_t count);
Value map_items(Vm *vm, ItemMap *map, int how, const Value *operands, size_t count);

/* The elementwise primitive that an operator applies to numbers, or PRIM_COUNT. It says whether the
 * operands change places, as for `>`. */
Prim operator_prim(Operator op, bool *swapped);

/* Any operator of the language; a unary one ignores `b`. */
Value value_operate(Vm *vm, Operator op, Value a, Value b);

/* A * B. With `extends`, `a` is a product that gets one more factor. */
Value sets_multiply(Vm *vm, Value a, Value b, bool extends);

/* A count, or a tuple or list of counts, as a shape. */
bool value_to_shape(Vm *vm, Value v, Shape *shape);

/* same(a, b): one boolean. */
Value value_same(Vm *vm, Value a, Value b);

/* `v` as booleans, for `and`, `or` and `not`. The numbers 0 and 1 count too. */
Value value_truth(Vm *vm, Value v);

/* `then` where one boolean is true and else `otherwise`: in a formula, two values of one form. */
Value value_choose(Vm *vm, Value condition, Value then, Value otherwise);

/* From 0, or NOT_FOUND. A few names are compared sooner than one is hashed. */
static inline size_t record_position(const Tuple *record, const Text *name)
{
    const Set *keys = record->keys;
    if (keys->count > 16)
        return set_find(keys, boxed(name));
    for (size_t i = 0; i < keys->count; i++)
        if (texts_same(as_object(keys->items[i]), name))
            return i;
    return NOT_FOUND;
}

/* The item that a number picks in a List or a plain tuple, or NULL. */
static inline Value *item_place(Value v, double key)
{
    size_t position;
    const List *list = as_list(v);
    if (list)
        return is_position(key, list->values.count, &position) ? list->values.items + position
                                                               : NULL;
    Tuple *tuple = as_tuple(v);
    return tuple && is_nil(tuple->features) && is_position(key, tuple->count, &position)
               ? tuple->items + position
               : NULL;
}

/* The field of a record that a text names, or NULL. */
static inline Value *field_place(Value v, Value name)
{
    Tuple *record = as_record(v);
    size_t position =
        record && as_text(name) ? record_position(record, as_object(name)) : NOT_FOUND;
    return position == NOT_FOUND ? NULL : record->items + position;
}

/* v[keys...] and v.name. */
Value value_index(Vm *vm, Value v, const Value *keys, size_t count);
Value value_field(Vm *vm, Value v, Text *name);

/* Checks a position from 1 among `length` items of `v`, and gives it from 0. */
bool value_position(Vm *vm, Value v, Value key, size_t length, size_t *position);
/* The vector of checked positions from 1 that a range, a list or a mask picks. */
Array *value_positions(Vm *vm, Value v, Value key, size_t length);

/* Whether a key is `:` or a range within 1..length, and if so which items from 0 it picks. */
bool key_is_span(Value key, size_t length, size_t *start, size_t *count);
/* Whether a key is a mask over all the elements of a matrix or larger array. */
bool key_masks_all(Value key, const Shape *shape);

/* In a formula: marks the examples whose positions are not whole numbers from 1 to `length`. */
bool require_positions(Vm *vm, Value positions, size_t length);

/* slot[keys...] = v, in place where the slot is the only owner; or with STORE_PUSH, pushes v on
 * that list. STORE_CHAINED says that the keys stood in several brackets, and STORE_UNPACKED
 * that the caller will pack the outermost list. */
enum { STORE_PUSH = 1, STORE_CHAINED = 2, STORE_UNPACKED = 4 };
bool value_store(Vm *vm, Value *slot, const Value *keys, size_t count, Value v, int how);

#endif
