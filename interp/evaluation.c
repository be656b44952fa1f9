/* interp/evaluation.c: see evaluation.h. */
#include "interp/evaluation.h"

#include "interp/operate.h"
#include "interp/print.h"
#include "runtime/solve/structure/structure.h"

void evaluation_switch(Evaluation *evaluation, Value h)
{
    static const double no_parameters[1];
    evaluation->h = h;
    evaluation->parameters =
        evaluation->question.class ? as_array(as_hypothesis(h)->flat)->tensor
                                   : (Tensor){(double *)no_parameters, DOUBLE, VECTOR_OF(0)};
}

bool evaluation_open(Vm *vm, Evaluation *evaluation, Value h, const Loss *loss,
                     const Sample *sample)
{
    const Store *store = sample->store;
    Class *class = as_hypothesis(h) ? as_hypothesis(h)->class : NULL;
    Set *labels = class && class->labels ? class->labels : store->y ? store->y->set : store->x->set;
    Question question = {class,
                         h,
                         loss,
                         class ? class->domain : store->x->set,
                         loss && loss->labelled ? labels : NULL,
                         false};
    *evaluation = (Evaluation){.question = question, .sample = sample};
    evaluation_switch(evaluation, h);
    return sample_fit_with_gaps(vm, sample, question.domain, question.labels,
                                class && class->takes_missing, &evaluation->fitted) &&
           (evaluation->compiled = compile_question(vm, &question));
}

bool evaluation_for_training(Vm *vm, Evaluation *evaluation)
{
    if (!evaluation->compiled->trains_otherwise)
        return true;
    evaluation->question.training = true;
    drop(evaluation->compiled);
    return (evaluation->compiled = compile_question(vm, &evaluation->question)) != NULL;
}

void evaluation_close(Evaluation *evaluation)
{
    fitted_release(&evaluation->fitted);
    drop(evaluation->compiled);
}

Value evaluation_at(Vm *vm, const Evaluation *evaluation, size_t position)
{
    const Fitted *fitted = &evaluation->fitted;
    size_t row = batch_row(&fitted->batch, position);
    Value x = cells_row(vm, fitted->x, row), y = fitted->y ? cells_row(vm, fitted->y, row) : NIL;
    Value result = answer(vm, &evaluation->question, evaluation->h, x, y);
    release(x);
    release(y);
    return failed(result)
               ? vm_note(vm, "this is at %s", sample_place(evaluation->sample, position).chars)
               : result;
}

/* Whether the engine's failure leaves the VM to try: it will find the cause, or else the answer. */
static bool falls_to_vm(Vm *vm, const Evaluation *evaluation)
{
    size_t position = vm->cx->fault.row;
    if (position == NO_ROW || !vm_recover(vm))
        return false;
    Value result = evaluation_at(vm, evaluation, position);
    release(result);
    return !failed(result);
}

static Value each_in_vm(Vm *vm, const Evaluation *evaluation)
{
    size_t count = evaluation->sample->count;
    List *results = list_new(vm, count);
    for (size_t i = 0; results && i < count; i++) {
        if (!keep_going(vm->cx) || !list_add(vm, results, evaluation_at(vm, evaluation, i))) {
            drop(results);
            return FAILED;
        }
    }
    return list_finish(vm, results);
}

Value evaluation_cells(Vm *vm, const Evaluation *evaluation)
{
    const Compiled *compiled = evaluation->compiled;
    size_t count = evaluation->sample->count;
    if (!compiled->formula || count == 0)
        return NIL;
    const Set *output = compiled->output;
    Precision precision = set_is_finite(output) ? DOUBLE : evaluation->parameters.precision;
    Array *cells = array_new(vm, MATRIX_OF(count, output->cells), precision);
    if (cells && formula_values(vm->cx, compiled->formula, &evaluation->parameters,
                                &evaluation->fitted.batch, &cells->tensor))
        return boxed(cells);
    drop(cells);
    return falls_to_vm(vm, evaluation) ? NIL : FAILED;
}

Value evaluation_each(Vm *vm, const Evaluation *evaluation)
{
    Value cells = evaluation_cells(vm, evaluation);
    return is_nil(cells) ? each_in_vm(vm, evaluation)
                         : points_of_cells(vm, evaluation->compiled->output, as_array(cells),
                                           evaluation->sample->count);
}

static bool check_not_empty(Vm *vm, const Evaluation *evaluation)
{
    return evaluation->sample->count > 0 || fail(vm->cx, "the sample is empty");
}

bool evaluation_mean(Vm *vm, const Evaluation *evaluation, double *mean)
{
    const Batch *batch = &evaluation->fitted.batch;
    Formula *formula = evaluation->compiled->formula;
    if (!check_not_empty(vm, evaluation))
        return false;
    if (formula && formula_mean(vm->cx, formula, &evaluation->parameters, batch, mean, NULL))
        return true;
    Array *losses =
        !formula || falls_to_vm(vm, evaluation) ? as_array(each_in_vm(vm, evaluation)) : NULL;
    if (!losses)
        return false;
    long double total = 0;
    for (size_t i = 0; i < batch->count; i++)
        total += tensor_get(&losses->tensor, i) *
                 (batch->weights ? batch->weights[batch_row(batch, i)] : 1);
    *mean = (double)total / batch_weight(batch);
    drop(losses);
    return true;
}

static bool run_engine(Vm *vm, const Evaluation *evaluation, double *risk, const Tensor *gradient)
{
    if (!gradient)
        return evaluation_mean(vm, evaluation, risk);
    return formula_mean(vm->cx, evaluation->compiled->formula, &evaluation->parameters,
                        &evaluation->fitted.batch, risk, gradient) ||
           evaluation_blame(vm, evaluation);
}

static bool check_differentiable(Vm *vm, const Evaluation *evaluation)
{
    Formula *formula = evaluation->compiled->formula;
    if (!check_not_empty(vm, evaluation))
        return false;
    if (!formula) {
        if (fail_uncompiled(vm, &evaluation->question))
            vm_note(
                vm,
                "only a formula that can be compiled has a gradient; its risk needs no compiling");
        return false;
    }
    const Structure *structure = structure_of(vm->cx, formula);
    if (!structure || !structure->flat || formula->parameter_count == 0)
        return structure != NULL;
    vm_error(vm, "the gradient of %s on %s is zero by construction",
             value_phrase(vm, boxed(evaluation->question.loss)).chars,
             evaluation->question.class->name->chars);
    vm_note(vm, "descend on a loss with a slope, such as cross_entropy or hinge; or use erm");
    return false;
}

bool evaluation_risk(Vm *vm, const Evaluation *evaluation, double *risk, const Tensor *gradient)
{
    if ((gradient && !check_differentiable(vm, evaluation)) ||
        !run_engine(vm, evaluation, risk, gradient))
        return false;
    if (isfinite(*risk) && (!gradient || tensor_is_finite(vm->cx, gradient)))
        return true;
    *risk = NAN;
    if (evaluation->lenient)
        return true;
    fail_not_finite(vm, evaluation, gradient ? OF_GRADIENT : OF_RISK);
    if (gradient)
        vm_note(vm, "if descent has diverged, try a smaller `rate`");
    return false;
}

bool evaluation_hessian(Vm *vm, const Evaluation *evaluation, const Tensor *hessian)
{
    double risk;
    if (!check_differentiable(vm, evaluation) || !evaluation_risk(vm, evaluation, &risk, NULL))
        return false;
    if (!formula_hessian(vm->cx, evaluation->compiled->formula, &evaluation->parameters,
                         &evaluation->fitted.batch, hessian->data))
        return evaluation_blame(vm, evaluation);
    return tensor_is_finite(vm->cx, hessian) || fail_not_finite(vm, evaluation, OF_HESSIAN);
}
