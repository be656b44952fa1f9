/* stdlib/learning/erm.c: hands a class, a loss and a sample to the planner, and says what it will
 * do. */
#include <string.h>

#include "interp/evaluation.h"
#include "interp/native.h"
#include "interp/report.h"

enum { CLASS, LOSS, SAMPLE, L2, L1, START, TOLERANCE, ITERATIONS, RESTARTS };

static bool arg_size(Vm *vm, const Value *args, size_t i, double *x)
{
    *x = is_nil(args[i]) ? 0 : args[i].number;
    if (*x >= 0 && *x < INFINITY)
        return true;
    arg_error(vm, args, i, "a number, 0 or more");
    return false;
}

static bool arg_limit(Vm *vm, const Value *args, size_t i, size_t *limit)
{
    *limit = is_count(args[i]) ? (size_t)args[i].number : 0;
    if (is_nil(args[i]) || *limit > 0)
        return true;
    arg_error(vm, args, i, "a whole number, 1 or more");
    return false;
}

static Value member_at(Vm *vm, Class *class, const double *w, Precision precision)
{
    Array *flat = array_new(vm, VECTOR_OF(class->space.count), precision);
    if (flat)
        tensor_copy(&flat->tensor, &(Tensor){(double *)w, DOUBLE, flat->tensor.shape});
    Value h = hypothesis_new(vm, class, boxed(flat));
    drop(flat);
    return h;
}

/* Takes `h`. */
static Value with_fit(Vm *vm, Value h, Fit fit)
{
    Hypothesis *own = hypothesis_own(vm, h);
    if (!own)
        return FAILED;
    Field fields[] = {{"solver", text_of(vm, fit.solver)},
                      {"objective", number(fit.objective)},
                      {"exact", boolean(fit.exact)},
                      {"converged", boolean(fit.converged)},
                      {"iterations", number((double)fit.iterations)}};
    drop(own->fit);
    if ((own->fit = as_record(record_of(vm, fields, COUNT_OF(fields)))))
        return boxed(own);
    drop(own);
    return FAILED;
}

typedef struct {
    Vm *vm;
    Evaluation evaluation;
} Fitting;

static bool risk_in_vm(Context *cx, void *caller, const double *w, double *risk)
{
    (void)cx;
    Fitting *fitting = caller;
    Evaluation evaluation = fitting->evaluation;
    Value h = member_at(fitting->vm, evaluation.question.class, w, DOUBLE);
    if (failed(h))
        return false;
    evaluation_switch(&evaluation, h);
    bool ok = evaluation_mean(fitting->vm, &evaluation, risk);
    release(h);
    return ok;
}

static Value solve(Vm *vm, Fitting *fitting, Problem *problem, double *w)
{
    Evaluation *evaluation = &fitting->evaluation;
    if (evaluation->compiled->too_large) { /* a search by single examples would take hours */
        fail_uncompiled(vm, &evaluation->question);
        return FAILED;
    }
    Fit fit;
    problem->loss = evaluation->compiled->formula;
    problem->risk = risk_in_vm;
    problem->caller = fitting;
    problem->batch = evaluation->fitted.batch;
    bool solved = erm_solve(vm->cx, problem, w, &fit);
    if (!solved && vm->cx->fault.row == NO_ROW)
        return FAILED;
    Value h = member_at(vm, evaluation->question.class, w, problem->precision);
    if (solved || failed(h))
        return with_fit(vm, h, fit);
    evaluation_switch(evaluation, h);
    if (vm->cx->fault.row < problem->batch.count)
        evaluation_blame(vm, evaluation);
    else if (vm_recover(vm))
        fail_not_finite(vm, evaluation, problem->loss ? OF_GRADIENT : OF_RISK);
    vm_note(vm, "the parameters were then %s", value_phrase(vm, as_hypothesis(h)->flat).chars);
    release(h);
    return FAILED;
}

/* A member, of this class or of one made like it; a flat vector; or a record of parameters. */
static Value member_found(Vm *vm, Class *class, Value found)
{
    Value flat = as_record(found)
                     ? boxed(class_start(vm, class, as_record(found)))
                     : retain(as_hypothesis(found) ? as_hypothesis(found)->flat : found);
    Value h = failed(flat) ? FAILED : value_index(vm, boxed(class), &flat, 1);
    release(flat);
    return h;
}

static bool says_converged(const Hypothesis *h)
{
    for (size_t i = 0; h && h->fit && i < h->fit->count; i++)
        if (text_is(as_text(h->fit->keys->items[i]), "converged"))
            return identical(h->fit->items[i], TRUE);
    return false;
}

static Value own_minimiser(Vm *vm, Evaluation *evaluation, const Value *args)
{
    Class *class = evaluation->question.class;
    Value method = hypothesis_method(vm, evaluation->h, class->minimize);
    Value found = vm_call(vm, method, args + LOSS, 2);
    release(method);
    if (failed(found) || is_nil(found))
        return found;
    const Tuple *pair = as_tuple(found) && as_tuple(found)->count == 2 ? as_tuple(found) : NULL;
    bool exact = !pair || identical(pair->items[1], TRUE);
    /* What may not be the best gives way to a search from the caller's own start. */
    Value h =
        exact || is_nil(args[START]) ? member_found(vm, class, pair ? pair->items[0] : found) : NIL;
    bool converged = exact || says_converged(as_hypothesis(pair->items[0]));
    release(found);
    if (is_nil(h))
        return h;
    if (failed(h))
        return vm_note(vm, "`minimize` must give a member of its class, a flat vector, or nil");
    Fit fit = {"the class's own minimize", 0, exact, converged, 0};
    evaluation_switch(evaluation, h);
    if (evaluation_risk(vm, evaluation, &fit.objective, NULL))
        return with_fit(vm, h, fit);
    release(h);
    return FAILED;
}

/* The flat vector of doubles to start from, which the solver may overwrite. */
static Array *starting_point(Vm *vm, const Class *class, Value start, Problem *problem)
{
    problem->precision = class->precision;
    problem->start_given = !is_nil(start);
    for (size_t i = 0; i < class->parameters.count; i++)
        problem->start_given |= !is_nil(class->parameters.items[i].start);
    if (is_nil(start))
        return class_start(vm, class, NULL);
    Array *given = as_array(
        class_vector(vm, class, as_hypothesis(start) ? as_hypothesis(start)->flat : start));
    Array *w =
        given && class_check(vm, class, given) ? array_new(vm, given->tensor.shape, DOUBLE) : NULL;
    if (w) {
        problem->precision = given->tensor.precision;
        tensor_copy(&w->tensor, &given->tensor);
    }
    drop(given);
    for (size_t i = 0; w && i < class->space.count; i++) {
        if (!isfinite(tensor_get(&w->tensor, i))) {
            drop(w);
            vm_error(vm, "erm: start must be finite");
            return NULL;
        }
    }
    return w;
}

static Value native_erm(Vm *vm, const Value *args)
{
    Class *class = as_class(args[CLASS]);
    const Sample *sample = as_sample(args[SAMPLE]);
    const Loss *loss = arg_object(vm, args, LOSS, &loss_type);
    Problem problem = {.space = class->space};
    if (!loss || !arg_size(vm, args, L2, &problem.l2) || !arg_size(vm, args, L1, &problem.l1) ||
        !arg_size(vm, args, TOLERANCE, &problem.tolerance) ||
        !arg_limit(vm, args, ITERATIONS, &problem.iterations) ||
        !(args[RESTARTS].number == 0 || arg_limit(vm, args, RESTARTS, &problem.restarts)))
        return FAILED;
    if (args[RESTARTS].number == 0)
        problem.restarts = 1;
    if (sample->count == 0)
        return vm_error(vm, "erm: the sample is empty");
    Array *w = starting_point(vm, class, args[START], &problem);
    Value first = hypothesis_new(vm, class, boxed(w)), h = FAILED;
    Fitting fitting = {.vm = vm};
    if (!failed(first) && evaluation_open(vm, &fitting.evaluation, first, loss, sample)) {
        bool own = class->minimize && problem.l1 == 0 && problem.l2 == 0;
        h = own ? own_minimiser(vm, &fitting.evaluation, args) : NIL;
        if (is_nil(h))
            h = solve(vm, &fitting, &problem, w->tensor.data);
    }
    evaluation_close(&fitting.evaluation);
    release(first);
    drop(w);
    return h;
}

static bool explain_running(Vm *vm, const Question *question, const Compiled *compiled,
                            Buffer *text)
{
    if (compiled->formula) {
        buffer_puts(text, "The formula is compiled, and runs over all examples at once.\n");
        return true;
    }
    bool refused = fail_uncompiled(vm, question);
    if (!refused)
        return false;
    const char *reason = vm->cx->fault.message;
    buffer_printf(text, "The formula runs one example at a time and has no gradient: %.*s",
                  (int)strcspn(reason, "\n"), reason);
    if (vm->backtrace.count > 0) {
        buffer_puts(text, " (");
        report_place(text, &vm->backtrace.sites[0]);
        buffer_puts(text, ")");
    }
    buffer_puts(text, ".\n");
    return vm_recover(vm);
}

static Value native_explain(Vm *vm, const Value *args)
{
    Class *class = arg_object(vm, args, 0, &class_type);
    const Loss *loss = class ? arg_object(vm, args, 1, &loss_type) : NULL;
    Problem problem = {0};
    if (!loss || !arg_size(vm, args, 2, &problem.l2) || !arg_size(vm, args, 3, &problem.l1))
        return FAILED;
    if (loss->labelled && !class->labels)
        return vm_error(vm, "explain: the loss needs labels, and %s has none", class->name->chars);
    Question question = {class, NIL, loss, class->domain, loss->labelled ? class->labels : NULL,
                         false};
    Compiled *compiled = compile_question(vm, &question);
    Buffer text = {.cx = vm->cx};
    buffer_printf(&text, "%s with the loss %s has %zu parameter%s.\n",
                  value_phrase(vm, args[0]).chars, value_phrase(vm, args[1]).chars,
                  class->space.count, class->space.count == 1 ? "" : "s");
    bool ok = compiled && explain_running(vm, &question, compiled, &text);
    if (class->minimize && problem.l1 == 0 && problem.l2 == 0)
        buffer_puts(
            &text,
            "erm first asks the class's own minimize. The rest holds where that declines.\n");
    problem.loss = ok ? compiled->formula : NULL;
    problem.space = class->space;
    text.failed |= !ok || !erm_explain(vm->cx, &problem, &text);
    while (text.length > 0 && text.chars[text.length - 1] == '\n')
        text.length--;
    drop(compiled);
    return text_from_buffer(vm, &text);
}

const Native erm_natives[] = {
    {"_erm(H, L, S, l2, l1, start, tolerance, iterations, restarts)", native_erm,
     .kind = NATIVE_EFFECT},
    {"explain(H, L, l2 = 0, l1 = 0)", native_explain, NATIVE_EFFECT,
     .help =
         "A text that says how the class runs under the loss, which solver erm takes, and why.\n"
         "    explain(Polynomial(3), squared)"},
    {0},
};
