/* stdlib/linear_algebra.c: the factorisations of a matrix. */
#include "stdlib/arrays.h"

static Value native_solve(Vm *vm, const Value *args)
{
    return value_binary(vm, PRIM_SOLVE, args[0], args[1]);
}

const Native linear_algebra_natives[] = {
    {"solve(A, b)", native_solve, NATIVE_TRACES,
     .help = "The x with A @ x = b, for a square matrix A and a vector or a matrix b.\n"
             "    solve([[2, 1], [1, 3]], [3, 4])"},
    {"det(A)", native_elementwise, NATIVE_TRACES,
     "The determinant of a square matrix.\n    det([[2, 1], [1, 3]])", PRIM_DET},
    {"cholesky(A)", native_elementwise, NATIVE_TRACES,
     "The lower triangular L with L @ transpose(L) = A, for a positive definite A.\n"
     "    cholesky([[4, 2], [2, 10]])",
     PRIM_CHOLESKY},
    {0},
};
