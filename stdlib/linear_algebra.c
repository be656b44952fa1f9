/* stdlib/linear_algebra.c: the factorisations of a matrix. */
#include "runtime/array/linalg.h"
#include "stdlib/arrays.h"

static Value native_of_matrix(Vm *vm, const Value *args)
{
    return value_unary(vm, native_prim(vm), args[0]);
}

static Value native_solve(Vm *vm, const Value *args)
{
    return value_binary(vm, PRIM_SOLVE, args[0], args[1]);
}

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

static Value native_inverse(Vm *vm, const Value *args)
{
    Array *a = arg_matrix(vm, args, 0);
    Array *inverse = a ? array_new(vm, a->tensor.shape, a->tensor.precision) : NULL;
    return result_if(inverse && linalg_inverse(vm->cx, &a->tensor, &inverse->tensor), a, inverse);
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
    const Shape shapes[] = {VECTOR_OF(a->tensor.shape.dims[0]), a->tensor.shape};
    Tuple *parts = blank_factors(vm, a, (const char *[]){"values", "vectors"}, shapes, 2);
    bool ok = parts && linalg_eigen(vm->cx, &a->tensor, factor(parts, 0), factor(parts, 1));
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
    {"det(A)", native_of_matrix, NATIVE_TRACES,
     "The determinant of a square matrix.\n    det([[2, 1], [1, 3]])", PRIM_DET},
    {"cholesky(A)", native_of_matrix, NATIVE_TRACES,
     "The lower triangular L with L @ transpose(L) = A, for a positive definite A.\n"
     "    cholesky([[4, 2], [2, 10]])",
     PRIM_CHOLESKY},
    {"eigen(A)", native_eigen, NATIVE_PURE,
     .help =
         "{values, vectors} of a symmetric matrix. The values come largest first, and the vectors\n"
         "are the columns, each of length 1 and with its largest entry positive.\n"
         "    eigen([[2, 1], [1, 2]]).values"},
    {"svd(A)", native_svd, NATIVE_PURE,
     .help =
         "{u, values, v} with A = u @ diag(values) @ transpose(v). There are as many values as "
         "the\n"
         "shorter side of A is long, largest first; the columns of u and of v are orthonormal.\n"
         "    svd([[3, 0], [0, -4], [0, 0]]).values"},
    {"_inverse(A)", native_inverse, .kind = NATIVE_PURE},
    {0},
};
