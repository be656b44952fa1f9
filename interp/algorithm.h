/* interp/algorithm.h: what an algorithm adds to a function: learners, iterates and row history. */
#ifndef HYPO_ALGORITHM_H
#define HYPO_ALGORITHM_H

#include "interp/bytecode.h"

/* Runs the algorithm, or if just one required formal is ABSENT gives the learner that waits for it.
 */
Value algorithm_call(Vm *vm, const Call *call, const Closure *algorithm, const Value *bound);
bool algorithm_yield(Vm *vm, Value iterate);

#endif
