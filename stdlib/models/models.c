/* stdlib/models/models.c: save, load and export_c, and what models.ml needs. */
#include "interp/point.h"
#include "stdlib/models/saved.h"
#include "stdlib/samples/files.h"

static const Hypothesis *arg_hypothesis(Vm *vm, const Value *args)
{
    const Hypothesis *h = arg_object(vm, args, 0, &hypothesis_type);
    if (!h && as_closure(args[0]))
        vm_note(vm, "predictor(X, Y, f) makes a hypothesis of a function");
    return h;
}

static Value native_save(Vm *vm, const Value *args)
{
    const Hypothesis *h = arg_hypothesis(vm, args);
    const char *path = h ? arg_path(vm, args, 1) : NULL;
    return path && save_hypothesis(vm, h, path) ? NIL : FAILED;
}

static Value native_export_c(Vm *vm, const Value *args)
{
    const Hypothesis *h = arg_hypothesis(vm, args);
    const char *path = h ? arg_path(vm, args, 1) : NULL;
    return path && export_hypothesis(vm, h, path) ? NIL : FAILED;
}

static Value native_load(Vm *vm, const Value *args)
{
    const char *path = arg_path(vm, args, 0);
    return path ? load_hypothesis(vm, path) : FAILED;
}

static Value native_this_member(Vm *vm, const Value *args)
{
    (void)args;
    return retain(vm->frame->subject);
}

static bool has_form_of(const Set *set, Value x)
{
    Shape shape;
    if (value_shape(x, &shape))
        return set->numeric && shape_equal(&shape, &set->shape);
    return !set->numeric && set->coded == !(as_tuple(x) || as_record(x));
}

static Value native_run_recording(Vm *vm, const Value *args)
{
    const Tuple *formulas = as_tuple(args[0]);
    size_t i = 0;
    while (i < formulas->count &&
           !has_form_of(((Recording *)as_object(formulas->items[i]))->input, args[2]))
        i++;
    return recording_run(vm, as_object(formulas->items[i < formulas->count ? i : 0]),
                         as_hypothesis(args[1]), args[2]);
}

const Native models_natives[] = {
    {"save(h, path)", native_save, NATIVE_EFFECT,
     .help =
         "Writes the hypothesis h to one file, which load reads without the script that made it.\n"
         "An older file stays whole until the new one is. The formula must be one that compiles.\n"
         "    save(erm(Linear, cross_entropy, dataset(\"iris\"), l2 = 0.01), \"iris.model\")"},
    {"load(path)", native_load, NATIVE_EFFECT,
     .help = "The hypothesis that save wrote. It remembers the rows that it learned from.\n"
             "    save(member(Polynomial(1), w = [1, 2]), \"line.model\")\n"
             "    load(\"line.model\")(10)"},
    {"export_c(h, path)", native_export_c, NATIVE_EFFECT,
     .help = "Writes the predictions of h as one file of C99 that needs only libm. In line.c the\n"
             "function is line_predict.\n"
             "    export_c(member(Polynomial(1), w = [1, 2]), \"line.c\")"},
    {"_this_member()", native_this_member, NATIVE_TRACES,
     .help = "The hypothesis whose method calls this."},
    {"_run_recording(formulas, h, x)", native_run_recording, NATIVE_TRACES,
     .help = "The value at x of the formula that takes such points, or else of the first."},
    {0},
};
