/* stdlib/core/linear_algebra.c: the factorisations of a matrix. */
#include "interp/trace.h"
#include "runtime/array/linalg.h"
#include "stdlib/core/arrays.h"

/* A matrix at hand, which the caller drops. */
static Array *arg_matrix(Vm *vm, const Value *args, size_t i)
{
    Value numbers = value_numeric(vm, args[i]);
    if (as_array(numbers) && as_array(numbers)->tensor.shape.rank == 2)
        return as_array(numbers);
    if (!failed(numbers))
        arg_error(vm, args, i, "a matrix");
    release(numbers);
    return NULL;
}

/* Takes the matrix and the result. */
static Value result_if(bool ok, Array *a, void *result)
{
    drop(a);
    if (ok)
        return boxed(result);
    drop(result);
    return FAILED;
}

/* A matrix at hand that is singular or indefinite is an error, where a formula's gives NaN. */
static Value native_solve(Vm *vm, const Value *args)
{
    if (holds_symbol(args[0]) || holds_symbol(args[1]))
        return value_binary(vm, PRIM_SOLVE, args[0], args[1]);
    Array *a = arg_matrix(vm, args, 0), *x = NULL;
    Value numbers = a ? value_numeric(vm, args[1]) : FAILED;
    const Array *b = as_array(numbers);
    if (a && b)
        x = array_new(vm, b->tensor.shape,
                      a->tensor.precision == SINGLE ? b->tensor.precision : DOUBLE);
    else if (!failed(numbers))
        arg_error(vm, args, 1, "a vector or a matrix");
    bool ok = x && linalg_solve(vm->cx, &a->tensor, &b->tensor, &x->tensor);
    release(numbers);
    return result_if(ok, a, x);
}

static Value of_same_shape(Vm *vm, const Value *args,
                           bool (*compute)(Context *, const Tensor *, const Tensor *))
{
    Array *a = arg_matrix(vm, args, 0);
    Array *result = a ? array_new(vm, a->tensor.shape, a->tensor.precision) : NULL;
    return result_if(result && compute(vm->cx, &a->tensor, &result->tensor), a, result);
}

static Value native_inverse(Vm *vm, const Value *args)
{
    return of_same_shape(vm, args, linalg_inverse);
}

static Value native_cholesky(Vm *vm, const Value *args)
{
    return holds_symbol(args[0]) ? value_unary(vm, PRIM_CHOLESKY, args[0])
                                 : of_same_shape(vm, args, linalg_cholesky);
}

static Value native_det(Vm *vm, const Value *args)
{
    if (holds_symbol(args[0]))
        return value_unary(vm, PRIM_DET, args[0]);
    double det;
    Array *a = arg_matrix(vm, args, 0);
    bool ok = a && linalg_det(vm->cx, &a->tensor, &det);
    drop(a);
    return ok ? number(det) : FAILED;
}

/* Takes from a matrix, or scatters a vector, at the positions of the diagonal. */
static Value native_diag(Vm *vm, const Value *args)
{
    Shape shape = SCALAR;
    value_shape(args[0], &shape);
    if (shape.rank > 2)
        return vm_error(vm, "diag takes a vector or a matrix, not %s", shape_text(&shape).chars);
    size_t rows = shape.dims[0], columns = shape.dims[shape.rank == 2],
           count = rows < columns ? rows : columns;
    Array *positions = array_new(vm, VECTOR_OF(count), DOUBLE);
    for (size_t i = 0; positions && i < count; i++)
        ((double *)positions->tensor.data)[i] = (double)(int64_t)(1 + i * (columns + 1));
    Value operands[] = {value_reshape(vm, args[0], VECTOR_OF(shape_count(&shape))),
                        boxed(positions)};
    Operation scatter = {.prim = PRIM_SCATTER, .length = count * count};
    Value result =
        value_apply(vm, shape.rank == 2 ? &(Operation){.prim = PRIM_TAKE} : &scatter, operands, 2);
    release_values(operands, 2);
    if (shape.rank == 2)
        return result;
    Value matrix = value_reshape(vm, result, MATRIX_OF(count, count));
    release(result);
    return matrix;
}

/* A record of arrays that the caller fills. */
static Tuple *blank_factors(Vm *vm, const Array *a, const char *const *names, const Shape *shapes,
                            size_t count)
{
    Field fields[3];
    for (size_t i = 0; i < count; i++)
        fields[i] = (Field){names[i], boxed(array_new(vm, shapes[i], a->tensor.precision))};
    return as_record(record_of(vm, fields, count));
}

static const Tensor *factor(const Tuple *factors, size_t i)
{
    return &as_array(factors->items[i])->tensor;
}

static Value native_eigen(Vm *vm, const Value *args)
{
    Array *a = arg_matrix(vm, args, 0);
    if (!a)
        return FAILED;
    size_t n = a->tensor.shape.dims[0], count = n;
    if (!is_nil(args[1]) && !arg_count(vm, args, 1, &count))
        return result_if(false, a, NULL);
    if (count > n || (count == 0 && n > 0)) {
        arg_error(vm, args, 1, "from 1 to the number of rows");
        return result_if(false, a, NULL);
    }
    const Shape shapes[] = {VECTOR_OF(count), MATRIX_OF(n, count)};
    Tuple *parts = blank_factors(vm, a, (const char *[]){"values", "vectors"}, shapes, 2);
    bool ok =
        parts && linalg_leading(vm->cx, &a->tensor, count, factor(parts, 0), factor(parts, 1));
    return result_if(ok, a, parts);
}

static Value native_svd(Vm *vm, const Value *args)
{
    Array *a = arg_matrix(vm, args, 0);
    if (!a)
        return FAILED;
    size_t m = a->tensor.shape.dims[0], n = a->tensor.shape.dims[1], k = m < n ? m : n;
    const Shape shapes[] = {MATRIX_OF(m, k), VECTOR_OF(k), MATRIX_OF(n, k)};
    Tuple *parts = blank_factors(vm, a, (const char *[]){"u", "values", "v"}, shapes, 3);
    bool ok = parts &&
              linalg_svd(vm->cx, &a->tensor, factor(parts, 0), factor(parts, 1), factor(parts, 2));
    return result_if(ok, a, parts);
}

const Native linear_algebra_natives[] = {
    {"solve(A, b)", native_solve, NATIVE_TRACES,
     .help = "The x with A @ x = b, for a square matrix A and a vector or a matrix b.\n"
             "    solve([[2, 1], [1, 3]], [3, 4])"},
    {"det(A)", native_det, NATIVE_TRACES,
     .help = "The determinant of a square matrix.\n    det([[2, 1], [1, 3]])"},
    {"cholesky(A)", native_cholesky, NATIVE_TRACES,
     .help = "The lower triangular L with L @ transpose(L) = A, for a positive definite A.\n"
             "    cholesky([[4, 2], [2, 10]])"},
    {"eigen(A, count = nil)", native_eigen, NATIVE_PURE,
     .help =
         "{values, vectors} of a symmetric matrix. The values come largest first, and the vectors\n"
         "are the columns, each of length 1 and with its largest entry positive. `count` asks\n"
         "for only the first so many.\n"
         "    eigen([[2, 1], [1, 2]]).values"},
    {"svd(A)", native_svd, NATIVE_PURE,
     .help =
         "{u, values, v} with A = u @ diag(values) @ transpose(v). There are as many values as "
         "the\n"
         "shorter side of A is long, largest first; the columns of u and of v are orthonormal.\n"
         "    svd([[3, 0], [0, -4], [0, 0]]).values"},
    {"_diag(numbers)", native_diag, .kind = NATIVE_TRACES},
    {"_inverse(A)", native_inverse, .kind = NATIVE_PURE},
    {0},
};
