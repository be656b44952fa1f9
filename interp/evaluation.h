/* interp/evaluation.h: a hypothesis, alone or under a loss, over all the examples of a sample:
 * by the engine where the formula could be compiled, and else one example at a time. */
#ifndef HYPO_EVALUATION_H
#define HYPO_EVALUATION_H

#include "interp/compiled.h"
#include "interp/sample.h"

typedef struct {
    Question question;
    Value h; /* borrowed */
    Tensor parameters;
    const Sample *sample;
    Fitted fitted;
    Compiled *compiled;
    bool lenient; /* evaluation_risk gives NaN where it would fail as not finite */
} Evaluation;

/* `h` is a hypothesis or any function of x, and `loss` may be NULL. Close it after a failure too.
 */
bool evaluation_open(Vm *vm, Evaluation *evaluation, Value h, const Loss *loss,
                     const Sample *sample);
/* Turns on what only a gradient sees, such as dropout. */
bool evaluation_for_training(Vm *vm, Evaluation *evaluation);
void evaluation_close(Evaluation *evaluation);
/* Goes on with another member of the same class. */
void evaluation_switch(Evaluation *evaluation, Value h);

/* The output or the loss of one example, by the VM. */
Value evaluation_at(Vm *vm, const Evaluation *evaluation, size_t position);

/* The list of the outputs, or of the losses. */
Value evaluation_each(Vm *vm, const Evaluation *evaluation);
/* The same as a matrix of the cells of points of compiled->output; NIL if the VM must do it. */
Value evaluation_cells(Vm *vm, const Evaluation *evaluation);
/* The weighted mean loss, which may be infinite or NaN. */
bool evaluation_mean(Vm *vm, const Evaluation *evaluation, double *mean);
/* These are errors unless all that they give is finite. `gradient` may be NULL. */
bool evaluation_risk(Vm *vm, const Evaluation *evaluation, double *risk, const Tensor *gradient);
bool evaluation_hessian(Vm *vm, const Evaluation *evaluation, const Tensor *hessian);

/* The rest is in blame.c. */

/* After the engine has failed at an example, finds the cause and the place by running that example
 * in the VM. It keeps the engine's message if the VM has no objection. Gives false. */
bool evaluation_blame(Vm *vm, const Evaluation *evaluation);

/* The error for a mean that is not finite, with the first example and the subexpression that make
 * it so. Only the risk of a formula that is not compiled may be asked for. */
typedef enum { OF_RISK, OF_GRADIENT, OF_HESSIAN } Order;
bool fail_not_finite(Vm *vm, const Evaluation *evaluation, Order order);

#endif
