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

/* A loop that pushes onto lists in turn would pack and unpack them whenever they are equally long.
 * So a variable that nothing else can read until the loop ends stays a List until then, or until
 * the host may look. The first tells whether a STORE may leave its variable so. */
bool may_stay_unpacked(Vm *vm, const Instruction *store);
bool repack(Vm *vm, Value *variable);
bool repack_variables(Vm *vm);

#endif
