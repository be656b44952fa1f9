/* stdlib/networks/linear_regions.c: counting the linear pieces of a function of one number. */
#include "interp/evaluation.h"
#include "interp/native.h"
#include "runtime/capacity/regions.h"

static Value regions_of(Vm *vm, const Question *question, const Tensor *flat, double from,
                        double to)
{
    Compiled *compiled = compile_question(vm, question);
    double count = 0, *w = compiled ? NEW(vm->cx, double, shape_count(&flat->shape)) : NULL;
    for (size_t i = 0; w && i < shape_count(&flat->shape); i++)
        w[i] = tensor_get(flat, i);
    if (w && !compiled->formula)
        fail_uncompiled(vm, question);
    bool ok =
        w && compiled->formula && count_regions(vm->cx, compiled->formula, w, from, to, &count);
    mem_free(w);
    drop(compiled);
    return ok ? number(count) : FAILED;
}

static Value native_linear_regions(Vm *vm, const Value *args)
{
    const Hypothesis *h = as_hypothesis(args[0]);
    double from, to;
    if (!h && (as_class(args[0]) || !is_object(args[0]) || !type_of(args[0])->call))
        return arg_error(vm, args, 0, "a hypothesis or a function");
    if (!arg_number(vm, args, 1, &from) || !arg_number(vm, args, 2, &to))
        return FAILED;
    if (!(from < to) || isinf(to - from))
        return vm_error(vm, "linear_regions: a and b must be finite, with a below b");
    if (h && (h->class->domain->cells != 1 || !h->class->domain->numeric))
        return vm_error(vm, "linear_regions: h must take one number, not a point of %s",
                        value_phrase(vm, boxed(h->class->domain)).chars);
    if (h) {
        Question question = {.class = h->class, .function = NIL, .domain = h->class->domain};
        return regions_of(vm, &question, &as_array(h->flat)->tensor, from, to);
    }
    Question question = {.function = args[0], .domain = set_real(vm)};
    Value count = question.domain
                      ? regions_of(vm, &question, &(Tensor){.shape = VECTOR_OF(0)}, from, to)
                      : FAILED;
    drop(question.domain);
    return count;
}

const Native linear_regions_natives[] = {
    {"linear_regions(h, a, b)", native_linear_regions, NATIVE_EFFECT,
     .help = "The number of linear pieces from a to b of a piecewise linear hypothesis or function "
             "of one number.\n"
             "    linear_regions(fn(x) = abs(abs(x) - 1), -2, 2)"},
    {0},
};
