/* interp/operate.h: operators, primitives and indexing on values.
 *
 * These compute when the operands are at hand and add to the formula's graph when one is a Symbol,
 * so a native that is built on them can be compiled and differentiated. Given FAILED they fail. */
#ifndef HYPO_OPERATE_H
#define HYPO_OPERATE_H

#include "grammar/ast.h"
#include "interp/set.h"
#include "runtime/array/operation.h"

/* The shape of a number, a boolean, an array or a Symbol of one. False, with no error, otherwise. */
bool value_shape(Value v, Shape *shape);
bool value_is_boolean(Value v);

/* One of the above: `v` itself, or the vector that a tuple or record acts as. */
Value value_numeric(Vm *vm, Value v);

/* Operands go through value_numeric. Elementwise primitives also map over ragged lists. */
Value value_apply(Vm *vm, const Operation *op, const Value *operands, size_t count);
Value value_unary(Vm *vm, Prim prim, Value a);
Value value_binary(Vm *vm, Prim prim, Value a, Value b);
Value value_reshape(Vm *vm, Value a, Shape shape);
Value value_slice(Vm *vm, Value a, int axis, size_t start, size_t length);

/* Any operator of the language; a unary one ignores `b`. */
Value value_operate(Vm *vm, Operator op, Value a, Value b);

/* `then` where one boolean is true and else `otherwise`: in a formula, two values of one form. */
Value value_choose(Vm *vm, Value condition, Value then, Value otherwise);

/* v[keys...] and v.name. */
Value value_index(Vm *vm, Value v, const Value *keys, size_t count);
Value value_field(Vm *vm, Value v, Text *name);

/* Checks a position from 1 among `length` items of `v`, and gives it from 0. */
bool value_position(Vm *vm, Value v, Value key, size_t length, size_t *position);
/* The vector of checked positions from 1 that a range, a list or a mask picks. */
Array *value_positions(Vm *vm, Value v, Value key, size_t length);

/* slot[keys...] = v, in place where the slot is the only owner; or with STORE_PUSH, pushes v on
 * that list. STORE_CHAINED says that the keys stood in several brackets. */
enum { STORE_PUSH = 1, STORE_CHAINED = 2 };
bool value_store(Vm *vm, Value *slot, const Value *keys, size_t count, Value v, int how);

#endif
