/* stdlib/learning/risk.c: a hypothesis on a sample: outputs, losses, risk and derivatives. */
#include "interp/evaluation.h"
#include "stdlib/probability/draws.h"

typedef Value Measure(Vm *vm, Evaluation *evaluation);

static bool arg_predictor(Vm *vm, const Value *args, bool needs_parameters)
{
    if (as_hypothesis(args[0]) || (!needs_parameters && !as_class(args[0]) && !as_loss(args[0]) &&
                                   is_object(args[0]) && type_of(args[0])->call))
        return true;
    arg_error(vm, args, 0, needs_parameters ? "a hypothesis" : "a hypothesis or a function");
    if (as_class(args[0]))
        vm_note(vm, "erm(H, L, S) learns a member, and H[w] is the one with the parameters w");
    return false;
}

static Value measure(Vm *vm, Value h, const Loss *loss, const Sample *sample, Measure *how)
{
    if (!sample)
        return FAILED;
    Evaluation evaluation;
    Value result =
        evaluation_open(vm, &evaluation, h, loss, sample) ? how(vm, &evaluation) : FAILED;
    evaluation_close(&evaluation);
    return result;
}

/* For the natives whose arguments are (h, L, S). */
static Value measure_loss(Vm *vm, const Value *args, bool needs_parameters, Measure *how)
{
    const Loss *loss =
        arg_predictor(vm, args, needs_parameters) ? arg_object(vm, args, 1, &loss_type) : NULL;
    return measure(vm, args[0], loss, loss ? arg_object(vm, args, 2, &sample_type) : NULL, how);
}

static Value each_value(Vm *vm, Evaluation *evaluation)
{
    return evaluation_each(vm, evaluation);
}

static Value mean_loss(Vm *vm, Evaluation *evaluation)
{
    double risk;
    return evaluation_risk(vm, evaluation, &risk, NULL) ? number(risk) : FAILED;
}

static Value mean_loss_and_gradient(Vm *vm, Evaluation *evaluation)
{
    double risk;
    Array *gradient = array_new(vm, evaluation->parameters.shape, evaluation->parameters.precision);
    if (gradient && evaluation_for_training(vm, evaluation) &&
        evaluation_risk(vm, evaluation, &risk, &gradient->tensor))
        return pair_of(vm, number(risk), boxed(gradient));
    drop(gradient);
    return FAILED;
}

/* For a descent that reports divergence in its own words. */
static Value mean_loss_or_nan(Vm *vm, Evaluation *evaluation)
{
    evaluation->lenient = true;
    return mean_loss_and_gradient(vm, evaluation);
}

static Value second_derivatives(Vm *vm, Evaluation *evaluation)
{
    size_t count = evaluation->parameters.shape.dims[0];
    Array *hessian = array_new(vm, MATRIX_OF(count, count), DOUBLE);
    if (hessian && evaluation_hessian(vm, evaluation, &hessian->tensor))
        return boxed(hessian);
    drop(hessian);
    return FAILED;
}

static Value native_predict(Vm *vm, const Value *args)
{
    return arg_predictor(vm, args, false)
               ? measure(vm, args[0], NULL, as_sample(args[1]), each_value)
               : FAILED;
}

static Value native_losses(Vm *vm, const Value *args)
{
    return measure_loss(vm, args, false, each_value);
}

static Value native_risk(Vm *vm, const Value *args)
{
    if (as_distribution(args[2]))
        return arg_predictor(vm, args, false) ? true_risk(vm, args) : FAILED;
    return measure_loss(vm, args, false, mean_loss);
}

static Value native_risk_and_gradient(Vm *vm, const Value *args)
{
    return measure_loss(vm, args, true,
                        identical(args[3], FALSE) ? mean_loss_or_nan : mean_loss_and_gradient);
}

static Value no_finite_gradient(Vm *vm, Evaluation *evaluation)
{
    Value pair = mean_loss_or_nan(vm, evaluation);
    bool finite = !failed(pair) && !isnan(as_tuple(pair)->items[0].number);
    release(pair);
    if (!failed(pair) && !finite)
        fail_not_finite(vm, evaluation, OF_GRADIENT);
    return finite ? NIL : FAILED;
}

/* Does nothing if all is finite. Otherwise the error starts with the caller's words. */
static Value native_blame(Vm *vm, const Value *args)
{
    Value result = measure_loss(vm, args, true, no_finite_gradient);
    if (failed(result) && vm->cx->fault.status == STATUS_ERROR && as_text(args[3]))
        fail(vm->cx, "%s: %s", as_text(args[3])->chars, vm->cx->fault.message);
    return result;
}

static Value native_hessian(Vm *vm, const Value *args)
{
    return measure_loss(vm, args, true, second_derivatives);
}

static Value native_iterates(Vm *vm, const Value *args)
{
    List *outer = vm->yields, *yields = vm->yields = list_new(vm, 0);
    Value last = yields ? vm_call(vm, args[0], args + 1, 1) : FAILED;
    vm->yields = outer;
    release(last);
    if (!failed(last))
        return list_finish(vm, yields);
    drop(yields);
    return FAILED;
}

static Value native_training(Vm *vm, const Value *args)
{
    (void)args;
    if (vm->trace)
        vm->trace->asked_training = true;
    return boolean(vm->training);
}

const Native risk_natives[] = {
    {"training()", native_training, NATIVE_PURE,
     .help = "True in a formula while it runs for `gradient`, and false for `risk`, `erm` and "
             "predictions.\n"
             "    training()"},
    {"_predict(h, S)", native_predict, .kind = NATIVE_EFFECT},
    {"losses(h, L, S)", native_losses, NATIVE_EFFECT,
     .help = "The loss of h on each example of S. h may be any function of x.\n"
             "    losses(fn(x) = 2 * x, squared, examples([1, 2], [2, 5]))"},
    {"risk(h, L, S)", native_risk, NATIVE_EFFECT,
     .help = "The mean loss of h on a sample, or its expected loss under a distribution: see\n"
             "`estimate`. h may be any function of x.\n"
             "    risk(fn(x) = 2 * x, squared, examples([1, 2], [2, 5]))"},
    {"risk_and_gradient(h, L, S, strict = true)", native_risk_and_gradient, NATIVE_EFFECT,
     .help =
         "The pair of the risk and its gradient by the flat parameters, from one pass over S.\n"
         "Where either is not finite that is an error, or with strict = false the risk is nan.\n"
         "    risk_and_gradient(Polynomial(1)[[0, 0]], squared, examples([1, 2], [2, 4]))"},
    {"_blame(h, L, S, words)", native_blame, .kind = NATIVE_EFFECT},
    {"hessian(h, L, S)", native_hessian, NATIVE_EFFECT,
     .help = "The matrix of the risk's second derivatives by the flat parameters.\n"
             "    hessian(Polynomial(1)[[0, 0]], squared, examples([1, 2], [2, 4]))"},
    {"iterates(A, S)", native_iterates, NATIVE_EFFECT,
     .help = "The list of all that the learner A yields as it runs on S.\n"
             "    algorithm counter(S) { for i in 1..3 { yield i } }\n"
             "    iterates(counter, examples([1, 2]))"},
    {0},
};
