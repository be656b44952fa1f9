/* stdlib/learning/classes.c: classes and their members, by flat vectors and by name. */
#include "interp/class.h"
#include "interp/distribution.h"
#include "interp/native.h"
#include "interp/sample.h"

static Value in_precision(Vm *vm, Array *flat, Precision precision)
{
    Array *copy = flat ? array_new(vm, flat->tensor.shape, precision) : NULL;
    if (copy)
        tensor_copy(&copy->tensor, &flat->tensor);
    drop(flat);
    return boxed(copy);
}

static Value native_member(Vm *vm, const Value *args)
{
    Class *class = arg_object(vm, args, 0, &class_type);
    Value flat =
        class ? in_precision(vm, class_start(vm, class, as_record(args[1])), class->precision)
              : FAILED;
    Value h = hypothesis_new(vm, class, flat);
    release(flat);
    return h;
}

static Value native_initial(Vm *vm, const Value *args)
{
    const Class *class = arg_object(vm, args, 0, &class_type);
    if (class)
        return in_precision(vm, class_start(vm, class, NULL), class->precision);
    return as_closure(args[0]) ? vm_note(vm, "class_for(H, S) makes a class of a family") : FAILED;
}

static Value native_params(Vm *vm, const Value *args)
{
    const Hypothesis *h = arg_object(vm, args, 0, &hypothesis_type);
    Value flat = h ? hypothesis_flat(vm, h) : FAILED;
    return h && h->history ? with_origin(vm, flat, boxed(h->history)) : flat;
}

static bool is_unconstrained(const Space *space)
{
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        if (block->kind != BLOCK_INTERVAL || isfinite(block->low) || isfinite(block->high))
            return false;
    return true;
}

static Value native_project(Vm *vm, const Value *args)
{
    const Class *class = arg_object(vm, args, 0, &class_type);
    if (!class)
        return FAILED;
    Value w = class_vector(vm, class, args[1]);
    if (failed(w) || is_unconstrained(&class->space) ||
        (array_make_writable(vm, &w, NIL, 0) &&
         space_project(vm->cx, &class->space, &as_array(w)->tensor)))
        return w;
    release(w);
    return FAILED;
}

static Value native_penalized(Vm *vm, const Value *args)
{
    const Class *class = arg_object(vm, args, 0, &class_type);
    Array *mask = class ? array_new(vm, VECTOR_OF(class->space.count), class->precision) : NULL;
    for (size_t i = 0; mask && i < class->space.block_count; i++) {
        const Block *block = &class->space.blocks[i];
        for (size_t at = block->start; at < block->start + block->count; at++)
            tensor_set(&mask->tensor, at, block->penalized);
    }
    return boxed(mask);
}

static Value native_class_for(Vm *vm, const Value *args)
{
    const Closure *family = as_closure(args[0]);
    const Sample *sample = as_sample(args[1]);
    if (!sample) /* the caller is some learner, so this function's name would mislead */
        return vm_error(vm, "expected a sample, not %s\nnote: %s", value_kind(args[1]).chars,
                        as_distribution(args[1]) ? "sample(D, m) draws one"
                                                 : "examples(xs, ys) makes one of lists");
    if (as_class(args[0]))
        return retain(args[0]);
    if (!family || family->proto->role != ROLE_FAMILY)
        return vm_error(vm, "expected a class, not %s", value_kind(args[0]).chars);
    const Store *store = sample->store;
    const Signature *signature = &family->proto->signature;
    Value sets[] = {boxed(store->x->set), store->y ? boxed(store->y->set) : NIL};
    Value class =
        vm_call(vm, args[0], sets, store->y && signature->count > 1 ? 2 : signature->count > 0);
    if (as_class(class)) /* it has been told of no rows, only of sets */
        replace(&as_class(class)->makers, NIL);
    if (failed(class))
        vm_note(vm,
                "%s is a family, so it was given the sample's sets; for a class, call it: %s(...)",
                signature->name, signature->name);
    return class;
}

const Native classes_natives[] = {
    {"member(H, name = value...)", native_member, NATIVE_EFFECT,
     .help = "The member of H with these parameters, and the rest at their start.\n"
             "    member(Polynomial(1), w = [1, 2])(10)"},
    {"initial(H)", native_initial, NATIVE_EFFECT,
     .help = "A flat vector of parameters to start from: each at its declared start, or else small "
             "and random.\n"
             "    initial(Polynomial(2))"},
    {"params(h)", native_params, NATIVE_TRACES,
     .help = "The flat vector of all the parameters of h, in the order of their declaration, row "
             "by row.\n"
             "    params(member(Linear(real^2), w = [1, 2], b = 3))"},
    {"project(H, w)", native_project, NATIVE_PURE,
     .help = "The flat vector nearest to w whose parameters lie in their sets.\n"
             "    project(Polynomial(1), [3, 4])"},
    {"penalized(H)", native_penalized, NATIVE_PURE,
     .help = "A flat vector with 1 for each entry of a `param`, and 0 for each of a `bias`.\n"
             "    penalized(Linear(real^2))"},
    {"class_for(H, S)", native_class_for, NATIVE_EFFECT,
     .help =
         "H if it is a class. A family, such as Linear, is given the sample's domain and labels.\n"
         "    class_for(Linear, dataset(\"iris\"))"},
    {0},
};
