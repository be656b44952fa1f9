/* interp/fuse.h: elementwise arithmetic on arrays in as few passes over memory as possible.
 *
 * An operator whose result only feeds more arithmetic gives a Pending value, which lists the work
 * instead of doing it; the last operator of the expression does it all in one pass. A Pending lives
 * only in a temporary register, and only what calls these functions may read it. */
#ifndef HYPO_FUSE_H
#define HYPO_FUSE_H

#include "interp/list.h"
#include "runtime/array/operation.h"

/* Applies `prim` to operands that are numbers or arrays of one shape and precision, and takes them.
 * The result overwrites an operand that has no other owner. For any other operands, or PRIM_COUNT,
 * it gives ABSENT and leaves them, with each Pending worked out. */
Value fuse(Vm *vm, Prim prim, Value *operands, size_t count, bool feeds);

/* The shape and precision that a Pending will have; NULL for any other value. */
const Tensor *pending_form(Value v);
bool pending_is_boolean(Value v);
/* Its SUM, PROD, LEAST or GREATEST, with no array between. After that it can only be released. */
Value pending_reduce(Vm *vm, Prim prim, Value pending);

#endif
