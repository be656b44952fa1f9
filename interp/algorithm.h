/* interp/algorithm.h: what an algorithm adds to a function: learners, iterates and row history. */
#ifndef HYPO_ALGORITHM_H
#define HYPO_ALGORITHM_H

#include "interp/bytecode.h"

/* Runs the algorithm, or if just one required formal is ABSENT gives the learner that waits for it.
 */
Value algorithm_call(Vm *vm, const Call *call, const Closure *algorithm, const Value *bound);
/* What is yielded, with the rows of the running algorithms if it is a hypothesis. */
Value algorithm_iterate(Vm *vm, Value iterate);
bool algorithm_yield(Vm *vm, Value iterate);

#endif
