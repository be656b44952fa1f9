/* stdlib/learning/pipelines.c: what pipelines.ml needs of C. */
#include "interp/call.h"
#include "interp/class.h"
#include "interp/library.h"
#include "interp/native.h"

static Value native_defines(Vm *vm, const Value *args)
{
    (void)vm;
    const Class *class = as_hypothesis(args[0]) ? as_hypothesis(args[0])->class : as_class(args[0]);
    return boolean(class && !is_absent(class_member(class, as_text(args[1])->chars)));
}

static Value native_pipeline(Vm *vm, const Value *args)
{
    if (as_tuple(args[0])->count == 0)
        return vm_error(vm, "pipeline needs at least one learner");
    return vm_call(vm, library_value(vm, "_pipeline"), args, 1);
}

const Native pipelines_natives[] = {
    {"pipeline(learners...)", native_pipeline, NATIVE_PURE,
     .help = "The learner that fits each stage on the output of the one before. Its hypothesis "
             "runs them in\n"
             "turn, and lists them as h.stages.\n"
             "    pipeline(standardize, erm(Linear, cross_entropy, l2 = 0.01))(dataset(\"iris\"))"},
    {"_defines(h, name)", native_defines, .kind = NATIVE_TRACES},
    {0},
};
