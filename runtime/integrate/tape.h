/* runtime/integrate/tape.h: a formula of one or two continuous variables, unrolled into operations
 * on single numbers, which is cheap to run at one point and can also be run on intervals. */
#ifndef HYPO_TAPE_H
#define HYPO_TAPE_H

#include "runtime/formula/plan.h"

enum { MOST_AXES = 2 };

/* An elementwise primitive of earlier slots; spare operands repeat the last. Or else the number
 * `constant`, or entry in[0] of the PARAMETERs, of the EXAMPLE's y, or (as TOTAL) of the knowns. */
typedef struct {
    Prim prim;
    uint32_t in[3];
    double constant;
} TapeStep;

/* Step i fills slot i. The first slots are the variables. Those from `moving` on depend on them;
 * those before are loaded once. */
typedef struct {
    VECTOR(TapeStep) steps;
    uint32_t moving, output;
    Plan *knowns; /* what does not depend on the variables and cannot be unrolled; or NULL */
    size_t known_count;
} Tape;

/* The variables are the example's x. It leaves NULL if the formula is too large, or does something
 * to them that a tape cannot. */
bool tape_new(Context *cx, Graph *graph, NodeId output, Tape **tape);
void tape_free(Tape *tape);

static inline size_t tape_slots(const Tape *tape)
{
    return tape->steps.count + tape->known_count;
}

/* Fills the slots that do not move, for the example whose y is the one row of `choices`. */
bool tape_load(Context *cx, const Tape *tape, const Tensor *parameters, const Rows *choices,
               double *slots);
/* Runs the moving steps up to `last` at the variables that the slots hold, and gives its value. */
double tape_run(const Tape *tape, double *slots, uint32_t last);

/* prim_on_numbers, without a call for the commonest primitives. */
static inline double step_value(Prim prim, double a, double b, double c)
{
    return prim == PRIM_ADD      ? a + b
           : prim == PRIM_MUL    ? a * b
           : prim == PRIM_SUB    ? a - b
           : prim == PRIM_SELECT ? (a != 0 ? b : c)
                                 : prim_on_numbers(prim, a, b, c);
}

#endif
