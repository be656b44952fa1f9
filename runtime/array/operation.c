/* runtime/array/operation.c: what the table says of each primitive, and applying one to arrays. */
#include "runtime/array/operation.h"

#include <gsl/gsl_sf_psi.h>
#include <math.h>

#include "runtime/array/primitive.h"
#include "runtime/base/memory.h"

typedef struct {
    const char *name;
    int arity;
    const char *spelling;
    Evaluator *evaluator;
} Primitive;

static const Primitive primitives[PRIM_COUNT] = {
#define MAP(prim, name, arity, spelling, ...) [PRIM_##prim] = {name, arity, #spelling, run_map},
#define ARRAY(prim, name, arity, shape, run, ...) [PRIM_##prim] = {name, arity, NULL, run},
#include "runtime/array/primitives.def"
};

const char *prim_name(Prim prim)
{
    return primitives[prim].name;
}

bool prim_is_elementwise(Prim prim)
{
    return primitives[prim].spelling != NULL;
}

int prim_arity(Prim prim)
{
    return primitives[prim].arity;
}

const char *prim_spelling(Prim prim)
{
    return primitives[prim].spelling;
}

Evaluator *prim_evaluator(Prim prim)
{
    return primitives[prim].evaluator;
}

static double polygamma(double x, double order)
{
    if (!isfinite(x) || !(order >= 0 && order < 100) || (x <= 0 && x == floor(x)))
        return NAN;
    int n = (int)order;
    if (x > 0 || n < 2)
        return gsl_sf_psi_n(n, x);
    /* GSL's is for x > 0. The terms of its series in 1 / (x + k) are split where x + k passes 0. */
    double sign = n % 2 ? 1 : -1;
    return gsl_sf_psi_n(n, x - floor(x)) + sign * gsl_sf_psi_n(n, ceil(x) - x) -
           sign * gsl_sf_psi_n(n, 1 - x);
}

/* The plain function writes to a global. */
#define lgamma(x) lgamma_r(x, &(int){0})

double prim_on_numbers(Prim prim, double a, double b, double c)
{
    switch (prim) {
#define MAP(prim, name, arity, spelling, ...)                                                      \
    case PRIM_##prim:                                                                              \
        return spelling;
#define ARRAY(...)
#include "runtime/array/primitives.def"
    default:
        return NAN;
    }
}

const Kernels *kernels_for(const Context *cx, Precision precision)
{
    static const Kernels *const builds[ISA_COUNT][2] = {
        [ISA_PORTABLE] = {&kernels_portable_double, &kernels_portable_single},
#ifdef __x86_64__
        [ISA_AVX2] = {&kernels_avx2_double, &kernels_avx2_single},
        [ISA_AVX512] = {&kernels_avx512_double, &kernels_avx512_single},
#endif
    };
    return builds[cx->runtime->isa][precision];
}

static Operand operand_of(const Tensor *tensor)
{
    return (Operand){tensor->data, tensor->precision, &tensor->shape, shape_count(&tensor->shape),
                     1};
}

/* `number` is room for an operand of one element. */
static bool convert(Context *cx, Arena *arena, Operand *operand, Precision precision, void *number)
{
    Tensor from = {operand->data, operand->precision, *operand->shape};
    Tensor to = {number, precision, from.shape};
    if (operand->count > 1 || !number)
        to.data = arena_zeroed(cx, arena, operand->count, precision_size(precision));
    if (!to.data)
        return false;
    tensor_copy(&to, &from);
    operand->data = to.data;
    operand->precision = precision;
    return true;
}

bool operation_run(Context *cx, const Operation *op, const Tensor *operands, size_t count,
                   const Tensor *result)
{
    enum { FEW = 3 };
    Operand few[FEW];
    union {
        double wide;
        float narrow;
    } numbers[FEW];
    Evaluator *evaluate = prim_evaluator(op->prim);
    Operand out = operand_of(result);
    if (!evaluate)
        return fail(cx, "%s has a value only inside a formula", prim_name(op->prim));
    if (out.count == 0)
        return true;

    Arena arena = {0};
    Operand *in = count <= FEW ? few : ARENA_NEW(cx, &arena, Operand, count);
    bool ok = in != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        in[i] = operand_of(&operands[i]);
        bool positions = i == 1 && (op->prim == PRIM_TAKE || op->prim == PRIM_SCATTER);
        if (in[i].precision != out.precision && !positions)
            ok = convert(cx, &arena, &in[i], out.precision, i < FEW ? &numbers[i] : NULL);
    }
    ok = ok && evaluate(&(Call){cx, kernels_for(cx, out.precision), op, in, count, out});
    arena_free(&arena);
    return ok;
}
