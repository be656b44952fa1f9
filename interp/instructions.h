/* interp/instructions.h: what the dispatch loop does not do itself. Each function runs one
 * instruction of the top frame, whose `pc` is already past it, and is false on an error. */
#ifndef HYPO_INSTRUCTIONS_H
#define HYPO_INSTRUCTIONS_H

#include "interp/vm.h"

typedef bool Routine(Vm *vm, const Instruction *in, Value *registers);

#define AS_ROUTINE(name, routine) Routine run_##routine;
ROUTINE_OPCODES(AS_ROUTINE)

/* The general cases of instructions that the loop runs only on the plainest operands. */
Routine run_operator, run_equality, run_membership, run_math, run_global, run_field, run_store,
    run_keep, run_branch, run_skip, run_range_start, run_each_step, run_call;

Operator opcode_operator(Opcode opcode);

static inline bool b_dies(const Vm *vm, const Instruction *in)
{
    return in->flags & B_DIES || (in->flags & B_LAST && !vm->hook);
}

/* Fails if the running code may not assign the cell. */
bool check_assignable(Vm *vm, const Cell *cell);

#endif
