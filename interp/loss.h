/* interp/loss.h: losses. */
#ifndef HYPO_LOSS_H
#define HYPO_LOSS_H

#include "interp/bytecode.h"

typedef struct {
    Object object;
    Closure *closure;
    Set *range; /* or NULL */
    bool labelled;
    uint64_t serial;  /* names it in a class's cache, which therefore need not hold it */
    Value settings[]; /* one for each formal; ABSENT where none is set */
} Loss;

extern const Type loss_type;

static inline Loss *as_loss(Value v)
{
    return as_type(v, &loss_type);
}

/* `range` may be NIL. */
Value loss_new(Vm *vm, Closure *closure, Value range);

#endif
