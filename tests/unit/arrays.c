/* tests/unit/arrays.c: primitives on arrays at hand against plain loops, in every build. */
#include "runtime/array/linalg.h"
#include "runtime/array/primitive.h"
#include "tests/unit/engine.h"

TestSuite(arrays, .init = start, .fini = stop);

/* Within a few units in the last place. */
static void expect_close(double got, double want, Precision precision, const char *name)
{
    want = precision == SINGLE ? (float)want : want;
    bool tiny = fabs(want) < (precision == SINGLE ? 1e-37 : 1e-300);
    double unit = isfinite(want) && !tiny ? fabs(want) : 1;
    EXPECT_NEAR(got / unit, want / unit, tiny ? 1e-36 : precision == SINGLE ? 3e-7 : 6e-16, name);
}

Test(arrays, kernels_agree_with_their_spelling)
{
    static const double numbers[] = {0,    1,     -1,  2,    3,     -3,       0.5,      -2.5,
                                     10,   1e-20, 0.3, 7.25, -30.5, 50,       -800,     800,
                                     1e10, -1e30, 1.5, -0.7, NAN,   INFINITY, -INFINITY};
    size_t n = COUNT_OF(numbers);
    FOR_EACH_BUILD(precision)
    for (Prim prim = 0; prim < PRIM_COUNT; prim++) {
        if (!prim_is_elementwise(prim))
            continue;
        Tensor row = zeros(VECTOR_OF(n), precision);
        tensor_copy(&row, &(Tensor){(void *)numbers, DOUBLE, row.shape});
        Tensor column = {row.data, precision, MATRIX_OF(n, 1)};
        Tensor out = apply((Operation){.prim = prim}, (Tensor[]){row, column, row},
                           (size_t)prim_arity(prim));
        for (size_t i = 0; i < shape_count(&out.shape); i++) {
            double a = tensor_get(&row, i % n);
            double want = prim_on_numbers(prim, a, tensor_get(&row, i / n), a);
            double shift = prim == PRIM_POLYGAMMA ? copysign(2, want) : 0; /* it has a zero */
            expect_close(tensor_get(&out, i) + shift, want + shift, precision, prim_name(prim));
        }
    }
}

/* These have formulas of their own, with seams. */
Test(arrays, activations_are_accurate_throughout)
{
    static const Prim prims[] = {PRIM_EXP, PRIM_TANH, PRIM_SIGMOID, PRIM_SOFTPLUS};
    FOR_EACH_BUILD(precision)
    for (size_t n = 0; n < 2 * COUNT_OF(prims); n++) {
        Prim prim = prims[n / 2];
        Tensor x = uniform(VECTOR_OF(5000), precision, n % 2 ? -30 : -1, n % 2 ? 30 : 1);
        Tensor y = apply((Operation){.prim = prim}, &x, 1);
        for (size_t i = 0; i < 5000; i++)
            expect_close(tensor_get(&y, i), prim_on_numbers(prim, tensor_get(&x, i), 0, 0),
                         precision, prim_name(prim));
    }
}

Test(arrays, logarithms_and_powers_are_accurate_throughout)
{
    enum { COUNT = 3000 };
    static const Prim prims[] = {PRIM_LOG, PRIM_LOG1P, PRIM_LGAMMA, PRIM_POW};
    FOR_EACH_BUILD(precision)
    for (size_t n = 0; n < 2 * COUNT_OF(prims); n++) {
        Prim prim = prims[n / 2];
        Tensor in[] = {uniform(VECTOR_OF(COUNT), precision, 0, 12),
                       uniform(VECTOR_OF(COUNT), precision, -20, 20)};
        for (size_t i = 0; n % 2 && i < COUNT; i++)
            tensor_set(in, i, exp(10 * tensor_get(in, i) - 60));
        Tensor y = apply((Operation){.prim = prim}, in, (size_t)prim_arity(prim));
        for (size_t i = 0; i < COUNT; i++) {
            double want = prim_on_numbers(prim, tensor_get(in, i), tensor_get(in + 1, i), 0);
            double shift = prim == PRIM_LGAMMA ? want : 0; /* which may err twice as much */
            expect_close(tensor_get(&y, i) + shift, want + shift, precision, prim_name(prim));
        }
    }
}

Test(arrays, sines_and_cosines_of_one_angle_are_accurate)
{
    enum { COUNT = 4000 };
    FOR_EACH_BUILD(precision)
    {
        Tensor x = uniform(VECTOR_OF(COUNT), precision, -7, 7);
        for (size_t i = 0; i < COUNT / 2; i++) /* near the zeros, where digits cancel */
            tensor_set(&x, i, M_PI_2 * (double)below(i % 2 ? 700 : 700000));
        Tensor sines = zeros(x.shape, precision), cosines = zeros(x.shape, precision);
        kernels_for(cx, precision)->twins[TWINS_SIN_COS](sines.data, cosines.data, x.data, COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            expect_close(tensor_get(&sines, i), sin(tensor_get(&x, i)), precision, "sin");
            expect_close(tensor_get(&cosines, i), cos(tensor_get(&x, i)), precision, "cos");
        }
    }
}

Test(arrays, whole_powers_are_rounded_once)
{
    FOR_EACH_BUILD(precision)
    {
        Tensor in[] = {uniform(VECTOR_OF(500), precision, -9, -3), {&(double){10}, DOUBLE, SCALAR}};
        Tensor out = apply((Operation){.prim = PRIM_POW}, in, 2);
        for (size_t i = 0; i < 500; i++)
            EXPECT_NEAR(tensor_get(&out, i), pow(tensor_get(in, i), 10),
                        precision == SINGLE ? 0x1p-23 : 0x1p-52, "x^10");
    }
}

static Shape random_shape(size_t longest)
{
    Shape shape = {.rank = 1 + (int)below(4)};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = 1 + below(5);
    shape.dims[below((size_t)shape.rank)] = 1 + below(longest);
    return shape;
}

/* The entry that broadcasting pairs with entry i of `whole`. */
static double paired(const Tensor *tensor, const Shape *whole, size_t i)
{
    size_t at = 0, stride = 1;
    for (int back = 1; back <= tensor->shape.rank; back++) {
        size_t length = tensor->shape.dims[tensor->shape.rank - back];
        at += i % whole->dims[whole->rank - back] % length * stride;
        i /= whole->dims[whole->rank - back];
        stride *= length;
    }
    return tensor_get(tensor, at);
}

Test(arrays, broadcasting)
{
    FOR_EACH_BUILD(precision)
    for (int trial = 0; trial < 100; trial++) {
        Shape whole = random_shape(trial % 20 ? 40 : 20000);
        Tensor in[2];
        for (int i = 0; i < 2; i++) {
            Shape shape = {.rank = whole.rank - (int)below(2)};
            for (int back = 1; back <= shape.rank; back++)
                shape.dims[shape.rank - back] = below(4) ? whole.dims[whole.rank - back] : 1;
            in[i] = uniform(shape, i && trial % 3 == 0 ? SINGLE : precision, 1, 2);
        }
        Tensor out = apply((Operation){.prim = PRIM_SUB}, in, 2);
        for (size_t i = 0, count = shape_count(&out.shape); i < count; i++)
            EXPECT_NEAR(tensor_get(&out, i),
                        paired(&in[0], &out.shape, i) - paired(&in[1], &out.shape, i), 0, "a - b");
        arena_free(&arena);
    }
}

static double plain_reduction(Prim prim, const Tensor *a, size_t start, size_t step, size_t length)
{
    double sum = 0, product = 1, exponentials = 0;
    size_t least = 0, greatest = 0;
    for (size_t k = 0; k < length; k++) {
        double x = tensor_get(a, start + k * step);
        sum += x;
        product *= x;
        exponentials += prim == PRIM_LOGSUMEXP ? exp(x) : 0;
        least = x < tensor_get(a, start + least * step) ? k : least;
        greatest = x > tensor_get(a, start + greatest * step) ? k : greatest;
    }
    double results[] = {sum,
                        product,
                        tensor_get(a, start + least * step),
                        tensor_get(a, start + greatest * step),
                        (double)least + 1,
                        (double)greatest + 1,
                        log(exponentials)};
    return results[prim - PRIM_SUM];
}

Test(arrays, reductions)
{
    FOR_EACH_BUILD(precision)
    for (int trial = 0; trial < 60; trial++) {
        Tensor a = uniform(random_shape(trial % 15 ? 300 : 12000), precision, 0.99, 1.01);
        int axis = (int)below((size_t)a.shape.rank + 1) - 1;
        AxisView view = axis_view(&a.shape, axis);
        for (Prim prim = PRIM_SUM; prim <= PRIM_LOGSUMEXP; prim++) {
            Tensor out = apply((Operation){.prim = prim, .axis = axis}, &a, 1);
            for (size_t i = 0; i < view.outer * view.inner; i++) {
                size_t first = i / view.inner * view.length * view.inner + i % view.inner;
                EXPECT_NEAR(tensor_get(&out, i),
                            plain_reduction(prim, &a, first, view.inner, view.length),
                            tolerance_of(precision), prim_name(prim));
            }
        }
        arena_free(&arena);
    }
}

Test(arrays, long_sums_stay_accurate)
{
    Tensor tenths = uniform(MATRIX_OF(1000000, 2), SINGLE, 0.1, 0.1);
    for (int axis = ALL_AXES; axis <= 0; axis++) {
        Tensor sum = apply((Operation){.prim = PRIM_SUM, .axis = axis}, &tenths, 1);
        EXPECT_NEAR(tensor_get(&sum, 0), axis ? 2e5 : 1e5, 1e-6, "sum");
    }
}

static void expect_entries(Tensor got, const double *want, size_t count)
{
    cr_assert_eq(shape_count(&got.shape), count);
    for (size_t i = 0; i < count; i++)
        EXPECT_NEAR(tensor_get(&got, i), want[i], 1e-14, "an entry");
}

#define ENTRIES(got, ...)                                                                          \
    expect_entries(got, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))
#define OF(shape, ...) ((Tensor){(double[]){__VA_ARGS__}, DOUBLE, shape})
#define ON(a, ...) apply((Operation){__VA_ARGS__}, &(a), 1)

Test(arrays, rearranging)
{
    Tensor in[] = {OF(MATRIX_OF(2, 3), 1, 2, 3, 4, 5, 6), OF(VECTOR_OF(4), 3, 0, NAN, 9)};
    Tensor cube = OF(((Shape){3, {2, 1, 3}}), 1, 2, 3, 4, 5, 6);
    ENTRIES(ON(in[0], .prim = PRIM_TRANSPOSE, .shape = {2, {1, 0}}), 1, 4, 2, 5, 3, 6);
    ENTRIES(ON(cube, .prim = PRIM_TRANSPOSE, .shape = {3, {2, 1, 0}}), 1, 4, 2, 5, 3, 6);
    ENTRIES(ON(in[0], .prim = PRIM_SLICE, .axis = 1, .start = 1, .length = 1), 2, 5);
    ENTRIES(ON(in[0], .prim = PRIM_CUMSUM), 1, 2, 3, 5, 7, 9);
    ENTRIES(ON(in[0], .prim = PRIM_CUMSUM, .axis = 1), 1, 3, 6, 4, 9, 15);
    ENTRIES(apply((Operation){.prim = PRIM_TAKE, .axis = 1}, in, 2), 3, 1, 1, 3, 6, 4, 4, 6);
    ENTRIES(ON(in[1], .prim = PRIM_GREATEST), NAN);
    ENTRIES(ON(in[1], .prim = PRIM_ARGMIN), 3);
    in[1] = OF(MATRIX_OF(2, 1), 7, 7);
    ENTRIES(ON(in[1], .prim = PRIM_ARGMAX), 1);
    ENTRIES(apply((Operation){.prim = PRIM_CONCAT, .axis = 1}, in, 2), 1, 2, 3, 7, 4, 5, 6, 7);
}

static void expect_refusal(Prim prim, Shape a, Shape b, const char *message)
{
    Tensor in[] = {{.shape = a}, {.shape = b}};
    Shape shape;
    cr_assert_not(operation_shape(cx, &(Operation){.prim = prim}, in, prim_arity(prim), &shape));
    cr_assert_str_eq(cx->fault.message, message);
}

Test(arrays, shape_errors_and_empty_arrays)
{
    expect_refusal(PRIM_MATMUL, MATRIX_OF(3, 4), VECTOR_OF(5),
                   "cannot multiply a 3 x 4 matrix by a vector of 5");
    expect_refusal(PRIM_ADD, VECTOR_OF(2), VECTOR_OF(3),
                   "cannot add a vector of 2 and a vector of 3");
    expect_refusal(PRIM_LEAST, VECTOR_OF(0), SCALAR,
                   "cannot take the min of nothing: a vector of 0 is empty");
    Tensor none[] = {{NULL, DOUBLE, MATRIX_OF(2, 0)}, {NULL, DOUBLE, VECTOR_OF(0)}};
    ENTRIES(ON(none[0], .prim = PRIM_PROD, .axis = 1), 1, 1);
    ENTRIES(ON(none[1], .prim = PRIM_LOGSUMEXP), -INFINITY);
    ENTRIES(apply((Operation){.prim = PRIM_MATMUL}, none, 2), 0, 0);
}

Test(arrays, chains)
{
    static const ChainLink links[] = {{PRIM_MUL, {0, 2}}, {PRIM_EXP, {1}}, {PRIM_SUB, {3, 4}}};
    FOR_EACH_BUILD(precision)
    for (size_t n = 1; n < 100000; n = 9 * n + 2) {
        Tensor in[] = {uniform(VECTOR_OF(n), precision, -1, 1),
                       uniform(VECTOR_OF(n), precision, -1, 1), OF(SCALAR, 3)};
        Tensor before = ON(in[0], .prim = PRIM_COPY);
        MUST(chain_run(cx, links, 3, in, 3, &in[0]));
        for (size_t i = 0; i < n; i++)
            EXPECT_NEAR(tensor_get(&in[0], i),
                        3 * tensor_get(&before, i) - exp(tensor_get(&in[1], i)),
                        tolerance_of(precision), "3 a - exp(b)");
    }
}

Test(arrays, a_long_gather_reverses_a_table)
{
    enum { ROWS = 30001, WIDTH = 3 };
    Tensor in[] = {uniform(MATRIX_OF(ROWS, WIDTH), SINGLE, 0, 1), zeros(VECTOR_OF(ROWS), DOUBLE)};
    for (size_t i = 0; i < ROWS; i++)
        tensor_set(&in[1], i, (double)(ROWS - i));
    Tensor out = apply((Operation){.prim = PRIM_TAKE}, in, 2);
    for (size_t i = 0; i < shape_count(&out.shape); i++)
        EXPECT_NEAR(tensor_get(&out, i), tensor_get(in, (ROWS - 1 - i / WIDTH) * WIDTH + i % WIDTH),
                    0, "an entry");
}

static double factor_entry(const Tensor *cells, const Factor *factor, size_t i, size_t k)
{
    return tensor_get(cells, i * factor->step + k * factor->inner_step);
}

static void check_product(size_t m, size_t n, size_t k, Precision precision)
{
    Tensor a = uniform(MATRIX_OF(m, k), precision, -1, 1);
    Tensor b = uniform(MATRIX_OF(n, k), precision, -1, 1);
    Tensor out = uniform(MATRIX_OF(m, n), precision, 5, 5);
    Product p = {.left = below(2) ? (Factor){a.data, m, k, 1} : (Factor){a.data, m, 1, m},
                 .right = below(2) ? (Factor){b.data, n, k, 1} : (Factor){b.data, n, 1, n},
                 .inner = k,
                 .out = out.data,
                 .out_step = n,
                 .add = below(2),
                 .absorbing = below(2),
                 .lower = m == n};
    for (size_t i = 0; i < m * k / 4; i++)
        tensor_set(&a, below(m * k), 0);
    tensor_set(&b, below(n * k), INFINITY);
    MUST(product_run(cx, kernels_for(cx, precision), &p));
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < (p.lower ? i + 1 : n); j++) {
            double sum = p.add ? 5 : 0;
            for (size_t l = 0; l < k; l++) {
                double x = factor_entry(&a, &p.left, i, l);
                sum += p.absorbing && x == 0 ? 0 : x * factor_entry(&b, &p.right, j, l);
            }
            EXPECT_NEAR(tensor_get(&out, i * n + j), sum, tolerance_of(precision), "a product");
        }
    arena_free(&arena);
}

Test(arrays, products)
{
    FOR_EACH_BUILD(precision)
    {
        for (int trial = 0; trial < 150; trial++) {
            size_t m = 1 + below(trial % 2 ? 4 : 60);
            size_t n = trial % 5 ? 1 + below(below(2) ? 5 : 100) : m;
            check_product(m, n, 1 + below(below(3) ? 20 : 200), precision);
        }
        check_product(141, 141, 70, precision);
        check_product(300, 1, 1000, precision);
        check_product(2, 3, 9000, precision);
        for (int trial = 0; trial < 4; trial++)
            check_product(3, 4, 13000, precision);
    }
}

static Tensor times(Tensor a, Tensor b)
{
    return apply((Operation){.prim = PRIM_MATMUL}, (Tensor[]){a, b}, 2);
}

static Tensor flipped(Tensor a)
{
    return ON(a, .prim = PRIM_TRANSPOSE, .shape = {2, {1, 0}});
}

static void expect_same(Tensor got, Tensor want, const char *what)
{
    for (size_t i = 0; i < shape_count(&want.shape); i++)
        EXPECT_NEAR(tensor_get(&got, i), tensor_get(&want, i), 1e-9, what);
}

static Tensor put_together(Tensor u, Tensor values, Tensor v)
{
    return times(apply((Operation){.prim = PRIM_MUL}, (Tensor[]){u, values}, 2), flipped(v));
}

Test(arrays, factorisations_small_and_large)
{
    for (size_t n = 1; n < 100; n = 4 * n + 1) {
        Tensor a = uniform(MATRIX_OF(n, n), DOUBLE, -1, 1);
        Tensor wide = uniform(MATRIX_OF(n, n + 3), DOUBLE, -1, 1);
        Tensor gram = times(wide, flipped(wide));
        Tensor x = zeros(wide.shape, DOUBLE);
        Tensor square = zeros(a.shape, DOUBLE);
        Tensor values = zeros(VECTOR_OF(n), DOUBLE);
        Tensor tall = zeros(MATRIX_OF(n + 3, n), DOUBLE);
        MUST(linalg_solve(cx, &a, &wide, &x));
        expect_same(times(a, x), wide, "solve");
        MUST(linalg_inverse(cx, &a, &square));
        expect_same(times(square, wide), x, "inverse");
        MUST(linalg_cholesky(cx, &gram, &square));
        expect_same(times(square, flipped(square)), gram, "cholesky");
        MUST(linalg_svd(cx, &wide, &square, &values, &tall));
        expect_same(put_together(square, values, tall), wide, "svd");
        MUST(linalg_eigen(cx, &gram, &values, &square));
        expect_same(put_together(square, values, square), gram, "eigen");
        cr_assert_geq(tensor_get(&values, 0), tensor_get(&values, n - 1));
        double det;
        MUST(linalg_det(cx, &gram, &det));
        EXPECT_NEAR(det, *(double *)ON(values, .prim = PRIM_PROD).data, 1e-9, "det");
    }
}

Test(arrays, matrices_that_cannot_be_factorised)
{
    Tensor singular = OF(MATRIX_OF(3, 3), 1, 2, 3, 4, 5, 6, 7, 8, 9);
    Tensor indefinite = OF(MATRIX_OF(2, 2), 1, 2, 2, 1);
    Tensor out = zeros(singular.shape, DOUBLE);
    cr_assert(!linalg_inverse(cx, &singular, &out) && strstr(cx->fault.message, "singular"));
    cr_assert(!linalg_cholesky(cx, &singular, &out) && strstr(cx->fault.message, "symmetric"));
    cr_assert(!linalg_cholesky(cx, &indefinite, &out) && strstr(cx->fault.message, "definite"));
    ENTRIES(ON(indefinite, .prim = PRIM_CHOLESKY), NAN, NAN, NAN, NAN);
    ENTRIES(ON(indefinite, .prim = PRIM_DET), -3);
    ENTRIES(ON(OF(MATRIX_OF(2, 2), 0, 1, 0, 2), .prim = PRIM_DET), 0);
    MUST(linalg_inverse(cx, &OF(MATRIX_OF(2, 2), 1e-100, 0, 0, 1e100), &out));
}
