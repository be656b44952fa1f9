/* stdlib/probability/draws.h: what sampling and expectations need of the draws that distributions
 * are made of.
 *
 * A distribution's code runs in one of three ways. Left alone it draws at random, at once or as
 * nodes of a formula. Under a Sweep that traces, each draw becomes a variable of integration. Under
 * one that replays, the code runs once for each combination of outcomes. */
#ifndef HYPO_DRAWS_H
#define HYPO_DRAWS_H

#include "interp/distribution.h"
#include "interp/native.h"
#include "interp/trace.h"
#include "runtime/integrate/integral.h"

typedef struct {
    size_t at, count;
} Digit;

typedef struct Sweep {
    const Trace *trace; /* it applies to this formula alone, or with NULL outside any */
    NodeId guard;       /* the trace's, when it began */
    bool replays;
    VECTOR(Variable) variables;
    /* Of a replay: */
    VECTOR(Digit) digits; /* the combination at hand */
    size_t used;          /* of them, by this run */
    size_t nodes;         /* the outcomes that stand for a continuous draw; 0: it has no stand-in */
    Value weight;
    bool impossible, abandoned;
} Sweep;

/* Calls a function of the library. */
Value call_library(Vm *vm, const char *name, const Value *args, size_t count);

/* risk(h, L, D). */
Value true_risk(Vm *vm, const Value *args);

#endif
