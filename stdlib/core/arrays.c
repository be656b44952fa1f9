/* stdlib/core/arrays.c: making, reshaping and reducing arrays. All of it works in formulas too. */
#include "stdlib/core/arrays.h"

#include "interp/fuse.h"
#include "interp/trace.h"

static Value members_of_range(Vm *vm, const Set *range, size_t count)
{
    Array *members = array_new(vm, VECTOR_OF(count), DOUBLE);
    if (!members)
        return FAILED;
    double *numbers = members->tensor.data, low = range->low;
    for (size_t start = 0; start < count; start += POLL_EVERY) {
        int length = count - start < POLL_EVERY ? (int)(count - start) : POLL_EVERY;
        for (int i = 0; i < length; i++)
            numbers[start + (size_t)i] = low + (double)start + i;
        if (!keep_going(vm->cx)) {
            drop(members);
            return FAILED;
        }
    }
    return boxed(members);
}

Value list_from(Vm *vm, Value v)
{
    size_t count;
    if (is_sequence(v))
        return retain(v);
    if (as_set(v) && as_set(v)->kind == SET_RANGE)
        return value_count(vm, v, &count) ? members_of_range(vm, as_set(v), count) : FAILED;
    return list_finish(vm, list_unpack(vm, v));
}

/* As value_numeric(), but a finite set counts as the list of its members. */
static Value numbers_from(Vm *vm, Value v, Shape *shape)
{
    Value items = as_set(v) && set_is_finite(as_set(v)) ? list_from(vm, v) : retain(v);
    Value numbers = value_numeric(vm, items);
    release(items);
    *shape = SCALAR;
    value_shape(numbers, shape);
    return numbers;
}

bool axis_from(Vm *vm, Value v, const Shape *shape, int *axis)
{
    *axis = ALL_AXES;
    if (is_nil(v))
        return true;
    if (is_count(v) && v.number >= 1 && v.number <= shape->rank) {
        *axis = (int)v.number - 1;
        return true;
    }
    fail(vm->cx, "%s has no axis %s", shape_text(shape).chars, value_phrase(vm, v).chars);
    if (shape->rank > 1)
        vm_note(vm,
                "axes count from 1: axis = 1 runs down each column, and axis = 2 along each row");
    return false;
}

static Value reduce(Vm *vm, Prim prim, Value a, Value given_axis)
{
    if (pending_form(a))
        return pending_reduce(vm, prim, a);
    Shape shape;
    Operation op = {.prim = prim};
    Value numbers = numbers_from(vm, a, &shape), result = FAILED;
    bool ok = !failed(numbers) && axis_from(vm, given_axis, &shape, &op.axis);
    if (ok && prim == PRIM_CUMSUM && op.axis == ALL_AXES) {
        op.axis = 0;
        ok = replace(&numbers, value_reshape(vm, numbers, VECTOR_OF(shape_count(&shape))));
    }
    if (ok)
        result = value_apply(vm, &op, &numbers, 1);
    release(numbers);
    return result;
}

static Value native_reduce(Vm *vm, const Value *args)
{
    return reduce(vm, native_prim(vm), args[0], args[1]);
}

static Value native_extreme(Vm *vm, const Value *args)
{
    Prim prim = native_prim(vm);
    if (is_nil(args[1]))
        return reduce(vm, prim == PRIM_MIN ? PRIM_LEAST : PRIM_GREATEST, args[0], args[2]);
    if (is_nil(args[2]))
        return value_binary(vm, prim, args[0], args[1]);
    const char *name = prim == PRIM_MIN ? "min" : "max";
    vm_error(vm, "%s takes two values, or one list and an axis", name);
    return vm_note(vm, "for three or more values, write %s([a, b, c])", name);
}

static Shape shape_from(Value v)
{
    Shape shape = pending_form(v) ? pending_form(v)->shape : SCALAR;
    value_shape(v, &shape);
    return shape;
}

/* How many elements a reduction takes together. */
static Value native_extent(Vm *vm, const Value *args)
{
    Shape shape = shape_from(args[0]);
    int axis;
    if (!axis_from(vm, args[1], &shape, &axis))
        return FAILED;
    return number((double)(axis == ALL_AXES ? shape_count(&shape) : shape.dims[axis]));
}

static Value booleans_for(Vm *vm, const char *name, Value v)
{
    Value numbers = pending_form(v) ? retain(v) : numbers_from(vm, v, &SCALAR);
    Shape shape = shape_from(numbers);
    if (failed(numbers) || value_is_boolean(numbers) || pending_is_boolean(numbers) ||
        shape_count(&shape) == 0)
        return numbers;
    release(numbers);
    vm_error(vm, "%s takes booleans, not numbers", name);
    return vm_note(vm, "compare them first, as in v != 0");
}

static Value native_booleans_for(Vm *vm, const Value *args)
{
    return booleans_for(vm, as_text(args[0])->chars, args[1]);
}

/* `any` and `all` count the truths. */
static Value native_quantify(Vm *vm, const Value *args)
{
    if (is_boolean(args[0]) && is_nil(args[1]))
        return args[0];
    bool every = native_prim(vm) == PRIM_AND;
    Value truths = booleans_for(vm, every ? "all" : "any", args[0]);
    Value count = failed(truths) ? FAILED : reduce(vm, PRIM_SUM, truths, args[1]);
    Value answer = failed(count) ? FAILED
                   : every
                       ? combine(vm, PRIM_EQ, count, native_extent(vm, (Value[]){truths, args[1]}))
                       : combine(vm, PRIM_LT, number(0), count);
    release(truths);
    return answer;
}

static Value native_numbers(Vm *vm, const Value *args)
{
    Shape shape;
    return numbers_from(vm, args[0], &shape);
}

static Value shape_as_list(Vm *vm, const Shape *shape)
{
    double dims[MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++)
        dims[axis] = (double)shape->dims[axis];
    return vector_of(vm, dims, (size_t)shape->rank);
}

static Value native_shape(Vm *vm, const Value *args)
{
    Shape shape;
    if (as_list(args[0]))
        return shape_as_list(vm, &VECTOR_OF(as_list(args[0])->values.count));
    Value numbers = numbers_from(vm, args[0], &shape);
    release(numbers);
    return failed(numbers) ? FAILED : shape_as_list(vm, &shape);
}

static Value native_reshape(Vm *vm, const Value *args)
{
    Shape old, shape;
    Value numbers = numbers_from(vm, args[0], &old);
    bool ok = !failed(numbers) && arg_shape(vm, args, 1, &shape);
    Value reshaped = ok ? value_reshape(vm, numbers, shape) : FAILED;
    release(numbers);
    return reshaped;
}

static Value native_flatten(Vm *vm, const Value *args)
{
    Shape shape;
    Value numbers = numbers_from(vm, args[0], &shape);
    Value flat = value_reshape(vm, numbers, VECTOR_OF(shape_count(&shape)));
    release(numbers);
    return flat;
}

static bool axes_from(Vm *vm, const Value *args, const Shape *shape, Shape *axes)
{
    unsigned seen = 0;
    *axes = (Shape){.rank = shape->rank};
    for (int i = 0; i < shape->rank; i++)
        axes->dims[i] = (size_t)(shape->rank - i);
    if (!is_nil(args[1]) && !arg_shape(vm, args, 1, axes))
        return false;
    for (int i = 0; i < axes->rank; i++)
        seen |= --axes->dims[i] < MAX_RANK ? 1U << axes->dims[i] : 0;
    return (axes->rank == shape->rank && seen == (1U << shape->rank) - 1) ||
           fail(vm->cx, "transpose: axes must list each of 1..%d once", shape->rank);
}

static Value native_transpose(Vm *vm, const Value *args)
{
    Shape shape;
    Operation op = {.prim = PRIM_TRANSPOSE};
    Value numbers = numbers_from(vm, args[0], &shape), result = FAILED;
    if (!failed(numbers) && axes_from(vm, args, &shape, &op.shape))
        result = shape.rank < 2 ? retain(numbers) : value_apply(vm, &op, &numbers, 1);
    release(numbers);
    return result;
}

static Value filled(Vm *vm, Shape shape, Precision precision, double x)
{
    if (shape.rank == 0)
        return number(x);
    Array *array = array_new(vm, shape, precision);
    Operation spread = {.prim = PRIM_BROADCAST, .shape = shape};
    if (array && operation_run(vm->cx, &spread, &(Tensor){&x, DOUBLE, SCALAR}, 1, &array->tensor))
        return boxed(array);
    drop(array);
    return FAILED;
}

static Value native_zeros(Vm *vm, const Value *args)
{
    Shape shape;
    return arg_shape(vm, args, 0, &shape) ? filled(vm, shape, DOUBLE, 0) : FAILED;
}

static Value native_ones(Vm *vm, const Value *args)
{
    Shape shape;
    return arg_shape(vm, args, 0, &shape) ? filled(vm, shape, DOUBLE, 1) : FAILED;
}

static Value native_zeros_like(Vm *vm, const Value *args)
{
    Shape shape;
    Value numbers = numbers_from(vm, args[0], &shape);
    Precision precision = as_array(numbers) ? as_array(numbers)->tensor.precision : DOUBLE;
    release(numbers);
    return failed(numbers) ? FAILED : filled(vm, shape, precision, 0);
}

static Value native_eye(Vm *vm, const Value *args)
{
    size_t side;
    if (!arg_count(vm, args, 0, &side))
        return FAILED;
    Value matrix = filled(vm, MATRIX_OF(side, side), DOUBLE, 0);
    for (size_t i = 0; !failed(matrix) && i < side; i++)
        tensor_set(&as_array(matrix)->tensor, i * side + i, 1);
    return matrix;
}

/* A formula has one precision throughout, so a Symbol stays as it is. */
static Value with_precision(Vm *vm, Value v, Precision precision)
{
    Shape shape;
    Value numbers = numbers_from(vm, v, &shape);
    const Array *from = as_array(numbers);
    if (is_scalar(numbers))
        return number(precision == SINGLE ? (float)as_scalar(numbers) : as_scalar(numbers));
    if (!from || (from->tensor.precision == precision && !from->boolean))
        return numbers;
    Array *to = array_new(vm, shape, precision);
    if (to)
        tensor_copy(&to->tensor, &from->tensor);
    release(numbers);
    return boxed(to);
}

static Value native_single(Vm *vm, const Value *args)
{
    return with_precision(vm, args[0], SINGLE);
}

static Value native_double(Vm *vm, const Value *args)
{
    return with_precision(vm, args[0], DOUBLE);
}

static Value native_select(Vm *vm, const Value *args)
{
    return value_apply(vm, &(Operation){.prim = PRIM_SELECT}, args, 3);
}

static Value native_is_array(Vm *vm, const Value *args)
{
    (void)vm;
    return boolean(value_shape(args[0], &SCALAR));
}

static Value native_is_boolean(Vm *vm, const Value *args)
{
    (void)vm;
    return boolean(value_is_boolean(args[0]));
}

static Value native_is_traced(Vm *vm, const Value *args)
{
    return boolean(vm->trace && holds_symbol(args[0]));
}

#define AXIS_HELP "It runs over all elements, or along `axis`: 1 gives one value per column.\n"

const Native arrays_natives[] = {
    {"sum(a, axis = nil)", native_reduce, NATIVE_REDUCES,
     "The sum, in which a boolean counts as 1 or 0. That of an empty list is 0.\n" AXIS_HELP
     "    sum([[1, 2], [3, 4]], axis = 1)",
     PRIM_SUM},
    {"prod(a, axis = nil)", native_reduce, NATIVE_REDUCES,
     "The product. That of an empty list is 1.\n" AXIS_HELP "    prod(1..5)", PRIM_PROD},
    {"cumsum(a, axis = nil)", native_reduce, NATIVE_TRACES,
     "The running sums along `axis`, or else of all the elements, row by row.\n"
     "    cumsum([1, 2, 3])",
     PRIM_CUMSUM},
    {"logsumexp(a, axis = nil)", native_reduce, NATIVE_TRACES,
     "log(sum(exp(a))), without overflow.\n" AXIS_HELP "    logsumexp([1000, 1000])",
     PRIM_LOGSUMEXP},
    {"argmin(a, axis = nil)", native_reduce, NATIVE_TRACES,
     "The position of the first smallest element: along `axis`, or else in flatten(a).\n"
     "    argmin([5, -1, 3])",
     PRIM_ARGMIN},
    {"argmax(a, axis = nil)", native_reduce, NATIVE_TRACES,
     "The position of the first largest element: along `axis`, or else in flatten(a).\n"
     "    argmax([[1, 9], [7, 2]], axis = 2)",
     PRIM_ARGMAX},
    {"min(a, b = nil, axis = nil)", native_extreme, NATIVE_REDUCES,
     "The smallest element of `a`; or with `b`, the smaller of the two, element by element.\n"
     "It is nan where one of them is.\n"
     "    min([[1, 9], [7, 2]], axis = 1)\n    min([1, 5], 3)",
     PRIM_MIN},
    {"max(a, b = nil, axis = nil)", native_extreme, NATIVE_REDUCES,
     "The largest element of `a`; or with `b`, the larger of the two, element by element.\n"
     "It is nan where one of them is.\n"
     "    max([4, 9, 2])\n    max([-1, 5], 0)",
     PRIM_MAX},
    {"any(a, axis = nil)", native_quantify, NATIVE_REDUCES,
     "Whether any of the booleans is true: of all of them, or along `axis`.\n    any([1, 5] > 3)",
     PRIM_OR},
    {"all(a, axis = nil)", native_quantify, NATIVE_REDUCES,
     "Whether none of the booleans is false: of all of them, or along `axis`.\n"
     "    all([[1, 5], [4, 6]] > 3, axis = 2)",
     PRIM_AND},
    {"shape(a)", native_shape, NATIVE_TRACES,
     .help = "The length of each axis: [] for a number, [rows, columns] for a matrix.\n"
             "    shape([[1, 2, 3], [4, 5, 6]])"},
    {"reshape(a, shape)", native_reshape, NATIVE_TRACES,
     .help = "The same elements, row by row, in another shape.\n    reshape(1..6, [2, 3])"},
    {"transpose(a, axes = nil)", native_transpose, NATIVE_TRACES,
     .help = "The array with its axes reversed, or in the order that `axes` lists.\n"
             "    transpose([[1, 2, 3], [4, 5, 6]])"},
    {"zeros(shape)", native_zeros, NATIVE_PURE,
     .help = "An array of zeros. The shape is a length, or a list of them.\n    zeros([2, 3])"},
    {"ones(shape)", native_ones, NATIVE_PURE,
     .help = "An array of ones. The shape is a length, or a list of them.\n    ones(3)"},
    {"zeros_like(a)", native_zeros_like, NATIVE_TRACES,
     .help = "Zeros in the shape and precision of `a`.\n    zeros_like(single([1, 2]))"},
    {"eye(n)", native_eye, NATIVE_PURE, .help = "The n x n identity matrix.\n    eye(2)"},
    {"single(a)", native_single, NATIVE_TRACES,
     .help = "The array in 32 bits, which take half the memory and keep about 7 digits.\n"
             "    single([1, 2]) / 3"},
    {"double(a)", native_double, NATIVE_TRACES,
     .help = "The array in 64 bits.\n    double(single([0.1]))"},
    {"_numbers(a)", native_numbers, .kind = NATIVE_TRACES},
    {"_flatten(a)", native_flatten, .kind = NATIVE_TRACES},
    {"_extent(numbers, axis)", native_extent, .kind = NATIVE_TRACES},
    {"_booleans_for(name, a)", native_booleans_for, .kind = NATIVE_TRACES},
    {"_select(condition, a, b)", native_select, .kind = NATIVE_TRACES},
    {"_is_array(v)", native_is_array, .kind = NATIVE_TRACES},
    {"_is_boolean(v)", native_is_boolean, .kind = NATIVE_TRACES},
    {"_is_traced(v)", native_is_traced, .kind = NATIVE_TRACES},
    {0},
};
