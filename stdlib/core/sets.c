/* stdlib/core/sets.c: making sets, and asking about their members. */
#include "interp/class.h"
#include "interp/native.h"
#include "interp/point.h"
#include "interp/trace.h"

static Value native_positive(Vm *vm, const Value *args)
{
    (void)args;
    return boxed(set_positive(vm));
}

static Value native_interval(Vm *vm, const Value *args)
{
    double low, high;
    if (as_symbol(args[0]) || as_symbol(args[1]))
        return trace_interval(vm, args[0], args[1]);
    return arg_number(vm, args, 0, &low) && arg_number(vm, args, 1, &high)
               ? boxed(set_interval(vm, low, high))
               : FAILED;
}

static Value native_grid(Vm *vm, const Value *args)
{
    double low, high;
    size_t count;
    return arg_number(vm, args, 0, &low) && arg_number(vm, args, 1, &high) &&
                   arg_count(vm, args, 2, &count)
               ? boxed(set_grid(vm, low, high, count))
               : FAILED;
}

static Value native_set(Vm *vm, const Value *args)
{
    return boxed(set_of_items(vm, args[0]));
}

static Value native_ball(Vm *vm, const Value *args)
{
    size_t dimension;
    double radius = 1;
    return arg_count(vm, args, 0, &dimension) &&
                   (is_nil(args[1]) || arg_number(vm, args, 1, &radius))
               ? boxed(set_ball(vm, dimension, radius))
               : FAILED;
}

static Value native_simplex(Vm *vm, const Value *args)
{
    size_t count;
    return arg_count(vm, args, 0, &count) ? boxed(set_simplex(vm, count)) : FAILED;
}

static Value native_definite(Vm *vm, const Value *args)
{
    size_t side;
    return arg_count(vm, args, 0, &side) ? boxed(set_definite(vm, side)) : FAILED;
}

static Value size_of(Vm *vm, const Value *args, bool logarithm)
{
    const Class *class = as_class(args[0]);
    if (class)
        return number(logarithm ? class->log_size : class->size);
    Set *set = arg_set(vm, args, 0);
    if (!set)
        return is_sequence(args[0]) ? vm_note(vm, "len(v) and shape(v) measure a list") : FAILED;
    Value size = number(logarithm ? set->log_size : set->size);
    drop(set);
    return size;
}

static Value native_size(Vm *vm, const Value *args)
{
    return size_of(vm, args, false);
}

static Value native_log_size(Vm *vm, const Value *args)
{
    return size_of(vm, args, true);
}

static Value about_point(Vm *vm, const Value *args, Value (*ask)(Vm *vm, Set *set, Value point))
{
    Set *set = arg_set(vm, args, 0);
    Value answer = set ? ask(vm, set, args[1]) : FAILED;
    drop(set);
    return answer;
}

static Value native_index(Vm *vm, const Value *args)
{
    return about_point(vm, args, point_position);
}

static Value native_features(Vm *vm, const Value *args)
{
    return about_point(vm, args, point_features);
}

static Value native_dim(Vm *vm, const Value *args)
{
    Set *set = arg_set(vm, args, 0);
    Value dim = set ? number((double)set->dim) : FAILED;
    drop(set);
    return dim;
}

/* The shape of the score for these labels: see `Linear`. */
static Value native_score_shape(Vm *vm, const Value *args)
{
    Set *set = arg_set(vm, args, 0);
    if (!set)
        return FAILED;
    double rows = set_is_finite(set) ? set->size : (double)set->dim;
    bool single = set_is_finite(set) ? set->size == 2 : set_is_of_numbers(set);
    drop(set);
    return vector_of(vm, &rows, single ? 0 : 1);
}

const Native sets_natives[] = {
    {"_positive()", native_positive, .kind = NATIVE_PURE},
    {"_score_shape(Y)", native_score_shape, .kind = NATIVE_PURE},
    {"interval(a, b)", native_interval, NATIVE_TRACES,
     .help = "The set of the numbers from a to b, both included.\n"
             "    0.5 in interval(0, 1)"},
    {"grid(a, b, n)", native_grid, NATIVE_PURE,
     .help = "The set of n evenly spaced numbers from a to b.\n"
             "    [t for t in grid(0, 1, 5)]"},
    {"set(list)", native_set, NATIVE_PURE,
     .help = "The set of a list's items, in the order of their first appearance.\n"
             "    set([\"b\", \"a\", \"b\"])"},
    {"ball(d, radius = 1)", native_ball, NATIVE_PURE,
     .help = "The set of the vectors of d numbers whose length is at most the radius.\n"
             "    [0.6, 0.8] in ball(2, 1)"},
    {"simplex(k)", native_simplex, NATIVE_PURE,
     .help = "The set of the vectors of k probabilities that add up to 1.\n"
             "    [0.25, 0.75] in simplex(2)"},
    {"positive_definite(d)", native_definite, NATIVE_PURE,
     .help = "The set of the symmetric, positive definite d x d matrices.\n"
             "    [[2, 1], [1, 2]] in positive_definite(2)"},
    {"size(X)", native_size, NATIVE_PURE,
     .help = "The number of members of a set, or of parameter values of a class; inf if there is "
             "no end.\n"
             "    size({0, 1}^8)"},
    {"log_size(X)", native_log_size, NATIVE_PURE,
     .help = "The natural logarithm of size(X), also where that is too large for a number.\n"
             "    log_size({0, 1}^5000)"},
    {"index(X, x)", native_index, NATIVE_TRACES,
     .help = "The position of x in the finite set X.\n"
             "    index({\"b\", \"a\"}, \"a\")"},
    {"features(X, x)", native_features, NATIVE_TRACES,
     .help = "The vector that a point of X acts as: numbers as they are, and each text one-hot.\n"
             "    features({age: real, city: {\"Kiel\", \"Hanoi\"}}, {age: 30, city: \"Hanoi\"})"},
    {"dim(X)", native_dim, NATIVE_PURE,
     .help = "The number of features of a point of X.\n"
             "    dim({age: real, city: {\"Kiel\", \"Hanoi\"}})"},
    {0},
};
