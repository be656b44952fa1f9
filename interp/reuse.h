/* interp/reuse.h: when an operand may be changed in place, since nothing else will see it. */
#ifndef HYPO_REUSE_H
#define HYPO_REUSE_H

#include "interp/vm.h"

/* For an object that an instruction of the top frame has taken, or that dies with it. The work
 * must leave the object as it was if it fails. */
bool may_reuse(const Vm *vm, const Instruction *in, Value v);

/* Before `whole` is written to: gives the rows of it that the top frame holds their own memory,
 * so that those are copied and not the whole. */
bool detach_rows(Vm *vm, Value whole);

#endif
