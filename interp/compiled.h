/* interp/compiled.h: the formula of a hypothesis, alone or under a loss, traced and cached. */
#ifndef HYPO_COMPILED_H
#define HYPO_COMPILED_H

#include "interp/class.h"
#include "interp/loss.h"
#include "interp/trace.h"

/* What is to be worked out for each example. */
typedef struct {
    Class *class;         /* for any member of it; or else: */
    Value function;       /* any function of x */
    const Loss *loss;     /* NULL: the output itself */
    Set *domain, *labels; /* `labels` is NULL where y is not needed */
    bool training;        /* it serves a gradient */
} Question;

typedef struct Compiled {
    Object object;
    Formula *formula; /* NULL: it runs one example at a time */
    Set *output;      /* its results are the cells of points of this set */
    List *borrowed;
    uint64_t key;          /* in the class's cache */
    bool trains_otherwise; /* a gradient needs its own formula, as with dropout */
    bool too_large;        /* why there is no formula */
} Compiled;

/* The caller drops it. Only a lack of memory or an interrupt makes this fail: a formula that is
 * wrong is left to show that on an example. */
Compiled *compile_question(Vm *vm, const Question *question);

/* Traces again what could not be compiled, to leave the reason as the error, with its place. It is
 * true if the formula only cannot be compiled, and false if it is wrong. */
bool fail_uncompiled(Vm *vm, const Question *question);

/* The answer for one example, from its cells, which may be Symbols; `y` is NIL without labels. */
Value answer(Vm *vm, const Question *question, Value h, Value x, Value y);

/* While tracing: a set that holds every value that `result` stands for. The caller drops it. */
Set *set_of_result(Vm *vm, const Question *question, Value result);

/* Reports what is wrong with a new class's formulas whatever the example: above all, shapes. */
bool check_formulas(Vm *vm, Class *class);

#endif
