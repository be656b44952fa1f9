/* tests/unit/engine.h: what the tests of arrays and formulas share. */
#ifndef HYPO_TESTS_ENGINE_H
#define HYPO_TESTS_ENGINE_H

#include <criterion/criterion.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <string.h>

#include "runtime/formula/formula.h"

static Runtime runtime;
static Context context;
static Context *const cx = &context;
static Arena arena; /* freed when the test ends */

static inline void start(void)
{
    gsl_set_error_handler_off();
    runtime_init(&runtime, 2);
    context_init(cx, &runtime);
}

static inline void stop(void)
{
    arena_free(&arena);
    runtime_destroy(&runtime);
}

static inline void use_threads(int threads)
{
    runtime_destroy(&runtime);
    runtime.threads = threads;
}

#define MUST(call) ((call) ? (void)0 : must_have_worked(#call))
static inline void must_have_worked(const char *call)
{
    cr_assert_fail("%s: %s", call, cx->fault.message);
}

/* Runs the next statement with each build of the kernels that this machine can run. */
#define FOR_EACH_BUILD(precision)                                                                  \
    for (runtime.isa = 0; runtime.isa < ISA_COUNT && isa_supported(runtime.isa); runtime.isa++)    \
        for (Precision precision = DOUBLE; (precision) <= SINGLE; (precision)++)

static inline size_t below(size_t count)
{
    return random_below(&cx->random, count);
}

static inline Tensor zeros(Shape shape, Precision precision)
{
    return (Tensor){arena_zeroed(cx, &arena, shape_count(&shape), precision_size(precision)),
                    precision, shape};
}

static inline Tensor uniform(Shape shape, Precision precision, double low, double high)
{
    Tensor tensor = zeros(shape, precision);
    for (size_t i = 0, count = shape_count(&shape); i < count; i++)
        tensor_set(&tensor, i, low + (high - low) * random_uniform(&cx->random));
    return tensor;
}

static inline Tensor apply(Operation op, const Tensor *operands, size_t count)
{
    Shape shape;
    MUST(operation_shape(cx, &op, operands, count, &shape));
    Tensor result = zeros(shape, operands[0].precision);
    MUST(operation_run(cx, &op, operands, count, &result));
    return result;
}

static inline bool near(double got, double want, double tolerance)
{
    return got == want || (isnan(got) && isnan(want)) ||
           (isfinite(want) && fabs(got - want) <= tolerance * (1 + fabs(want)));
}

/* Criterion reports even the assertions that hold, which is too slow for inner loops. */
#define EXPECT_NEAR(got, want, tolerance, what)                                                    \
    expect_near(got, want, tolerance, what, __FILE__, __LINE__)
static inline void expect_near(double got, double want, double tolerance, const char *what,
                               const char *file, int line)
{
    if (!near(got, want, tolerance))
        cr_assert_fail("%s:%d: %s gives %.17g, not %.17g (%s kernels)", file, line, what, got, want,
                       isa_name(runtime.isa));
}

static inline double tolerance_of(Precision precision)
{
    return precision == SINGLE ? 2e-4 : 1e-11;
}

static inline Rows rows_of(const Tensor *matrix)
{
    return (Rows){.data = matrix->data,
                  .storage = matrix->precision == SINGLE ? STORED_SINGLE : STORED_DOUBLE,
                  .width = matrix->shape.dims[1]};
}

/* These build in a local variable `graph`. */
#define F(prim, a) graph_unary(cx, graph, PRIM_##prim, a)
#define G(prim, a, b) graph_binary(cx, graph, PRIM_##prim, a, b)
#define N(x) graph_number(cx, graph, x)
#define SUM_OF(a) graph_reduce(cx, graph, PRIM_SUM, a, ALL_AXES)
#define ENTRY(a, i) graph_reshape(cx, graph, graph_slice(cx, graph, a, 0, i, 1), SCALAR)

#endif
