/* runtime/array/linalg.c: factorisations as scripts see them, with errors, and as formulas do,
 * with NaN. */
#include "runtime/array/linalg.h"

#include <math.h>

#include "runtime/array/factor.h"
#include "runtime/array/primitive.h"
#include "runtime/base/memory.h"

static bool all_finite(const Context *cx, const double *cells, size_t count)
{
    return kernels_for(cx, DOUBLE)->finite(cells, count);
}

static bool is_symmetric(const double *a, size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            if (a[i * n + j] != a[j * n + i])
                return false;
    return true;
}

/* Replaces a matrix by the mean of itself and its transpose, and returns the largest change,
 * relative to the largest entry. */
static double symmetrize(double *a, size_t n)
{
    if (is_symmetric(a, n))
        return 0;
    double largest = 0;
    double change = 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            double step = a[j * n + i] / 2 - a[i * n + j] / 2;
            a[j * n + i] = a[i * n + j] += step;
            change = fabs(step) > change ? fabs(step) : change;
            largest = fabs(a[i * n + j]) > largest ? fabs(a[i * n + j]) : largest;
        }
    return change > 0 ? change / largest : 0;
}

/* One example's matrix. If all examples share it, one factorisation serves all their columns. */
static bool square_lane(const Call *call, size_t lane, double *a, double *b)
{
    const Operand *matrix = &call->in[0];
    Prim prim = call->op->prim;
    size_t n = matrix->shape->dims[0];
    size_t lanes = call->out.lanes / matrix->lanes;
    for (size_t i = 0; i < n * n; i++)
        a[i] = operand_get(matrix, i, lane);
    for (size_t i = 0; prim == PRIM_SOLVE && i < call->out.count; i++)
        for (size_t l = 0; l < lanes; l++)
            b[i * lanes + l] = operand_get(&call->in[1], i, lane + l);

    double det = n ? NAN : 1;
    bool sound = n > 0 && all_finite(call->cx, a, n * n);
    if (sound && prim == PRIM_CHOLESKY) {
        symmetrize(a, n);
        if (!factor_cholesky(call->cx, a, n, &sound))
            return false;
    } else if (sound) {
        size_t columns = prim == PRIM_SOLVE ? call->out.count / n * lanes : 0;
        if (!factor_solve(call->cx, a, n, b, columns, &det, &sound))
            return false;
    }
    const double *result = prim == PRIM_SOLVE ? b : a;
    for (size_t i = 0; i < call->out.count; i++)
        for (size_t l = 0; l < lanes; l++)
            operand_set(&call->out, i, lane + l,
                        prim == PRIM_DET ? det : (sound ? result[i * lanes + l] : NAN));
    return true;
}

bool run_square(const Call *call)
{
    const Operand *matrix = &call->in[0];
    double *a = NEW(call->cx, double, matrix->count + call->out.count * call->out.lanes);
    bool ok = a != NULL;
    for (size_t lane = 0; ok && lane < matrix->lanes; lane++)
        ok = square_lane(call, lane, a, a + matrix->count);
    mem_free(a);
    return ok;
}

/* A copy in 64 bits, to be overwritten. */
static double *working_copy(Context *cx, Arena *arena, const char *name, const Tensor *a)
{
    size_t count = shape_count(&a->shape);
    double *cells = ARENA_NEW(cx, arena, double, count);
    if (!cells)
        return NULL;
    tensor_copy(&(Tensor){cells, DOUBLE, a->shape}, a);
    if (count > 0 && all_finite(cx, cells, count))
        return cells;
    if (count == 0)
        fail(cx, "%s needs at least one entry, and %s has none", name, shape_text(&a->shape).chars);
    else
        fail(cx, "%s needs finite numbers, and was given nan or inf", name);
    return NULL;
}

static double *square_copy(Context *cx, Arena *arena, const char *name, const Tensor *a)
{
    if (a->shape.rank == 2 && a->shape.dims[0] == a->shape.dims[1])
        return working_copy(cx, arena, name, a);
    fail(cx, "%s needs a square matrix, not %s", name, shape_text(&a->shape).chars);
    return NULL;
}

static double *symmetric_copy(Context *cx, Arena *arena, const char *name, const Tensor *a)
{
    double *cells = square_copy(cx, arena, name, a);
    if (!cells || symmetrize(cells, a->shape.dims[0]) <= (a->precision == SINGLE ? 1e-4 : 1e-8))
        return cells;
    fail(cx, "%s needs a symmetric matrix", name);
    return NULL;
}

static void deliver(const Tensor *result, double *cells, size_t count)
{
    tensor_copy(result, &(Tensor){cells, DOUBLE, VECTOR_OF(count)});
}

/* Frees the work space, and hands on the outcome. */
static bool finish(Arena *arena, bool ok)
{
    arena_free(arena);
    return ok;
}

static bool solve_into(Context *cx, double *a, size_t n, double *b, size_t columns, const Tensor *x)
{
    double det;
    bool sound;
    if (!factor_solve(cx, a, n, b, columns, &det, &sound))
        return false;
    if (sound)
        deliver(x, b, n * columns);
    return sound || fail(cx, "the matrix is singular: one of its rows follows from the others");
}

bool linalg_solve(Context *cx, const Tensor *a, const Tensor *b, const Tensor *x)
{
    Shape shape;
    if (!operation_shape(cx, &(Operation){.prim = PRIM_SOLVE}, (Tensor[]){*a, *b}, 2, &shape))
        return false;
    Arena arena = {0};
    double *matrix = working_copy(cx, &arena, "solve", a);
    double *sides = matrix ? working_copy(cx, &arena, "solve", b) : NULL;
    size_t columns = shape.rank == 2 ? shape.dims[1] : 1;
    return finish(&arena, sides && solve_into(cx, matrix, shape.dims[0], sides, columns, x));
}

bool linalg_inverse(Context *cx, const Tensor *a, const Tensor *inverse)
{
    Arena arena = {0};
    size_t n = a->shape.dims[0];
    double *matrix = square_copy(cx, &arena, "inverse", a);
    double *identity = matrix ? ARENA_NEW(cx, &arena, double, n *n) : NULL;
    for (size_t i = 0; identity && i < n; i++)
        identity[i * n + i] = 1;
    return finish(&arena, identity && solve_into(cx, matrix, n, identity, n, inverse));
}

bool linalg_det(Context *cx, const Tensor *a, double *det)
{
    Arena arena = {0};
    bool sound;
    double *matrix = square_copy(cx, &arena, "det", a);
    return finish(&arena,
                  matrix && factor_solve(cx, matrix, a->shape.dims[0], NULL, 0, det, &sound));
}

bool linalg_cholesky(Context *cx, const Tensor *a, const Tensor *lower)
{
    Arena arena = {0};
    bool sound;
    size_t n = a->shape.dims[0];
    double *matrix = symmetric_copy(cx, &arena, "cholesky", a);
    bool ok = matrix && factor_cholesky(cx, matrix, n, &sound) &&
              (sound || fail(cx, "cholesky needs a positive definite matrix"));
    if (ok)
        deliver(lower, matrix, n * n);
    return finish(&arena, ok);
}

static void change_signs(double *cells, size_t rows, size_t step, const double *signs, size_t width)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < width; j++)
            cells[i * step + j] = 0 + signs[j] * cells[i * step + j]; /* so that no 0 is negative */
}

/* Makes the largest entry of each column of `v` positive, and changes `u` to match. */
static void settle_signs(double *v, size_t v_rows, double *u, size_t u_rows, size_t columns)
{
    enum { STRIP = 64 };
    const double tie = 1 + 1e-12; /* so that rounding does not choose among equal entries */
    for (size_t first = 0; first < columns; first += STRIP) {
        size_t width = least_of(columns - first, STRIP);
        double largest[STRIP] = {0}, signs[STRIP];
        for (size_t i = 0; i < v_rows; i++)
            for (size_t j = 0; j < width; j++)
                if (fabs(v[i * columns + first + j]) > tie * fabs(largest[j]))
                    largest[j] = v[i * columns + first + j];
        for (size_t j = 0; j < width; j++)
            signs[j] = largest[j] < 0 ? -1 : 1;
        change_signs(v + first, v_rows, columns, signs, width);
        if (u)
            change_signs(u + first, u_rows, columns, signs, width);
    }
}

/* Brings the largest entry near 1 by a power of two, so that squares cannot overflow. */
static int normalize(double *cells, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fabs(cells[i]) > largest ? fabs(cells[i]) : largest;
    int exponent = largest > 1e50 || (largest > 0 && largest < 1e-50) ? ilogb(largest) : 0;
    for (size_t i = 0; exponent && i < count; i++)
        cells[i] = ldexp(cells[i], -exponent);
    return exponent;
}

static void deliver_scaled(const Tensor *result, const double *cells, size_t count, int exponent)
{
    for (size_t i = 0; i < count; i++)
        tensor_set(result, i, ldexp(cells[i], exponent));
}

bool linalg_eigen(Context *cx, const Tensor *a, const Tensor *values, const Tensor *vectors)
{
    return linalg_leading(cx, a, a->shape.dims[0], values, vectors);
}

bool linalg_leading(Context *cx, const Tensor *a, size_t count, const Tensor *values,
                    const Tensor *vectors)
{
    Arena arena = {0};
    size_t n = a->shape.dims[0];
    double *matrix = symmetric_copy(cx, &arena, "eigen", a);
    double *columns = matrix ? ARENA_NEW(cx, &arena, double, (n + 1) * count) : NULL;
    if (!columns)
        return finish(&arena, false);
    int exponent = normalize(matrix, n * n);
    if (!factor_eigen(cx, matrix, n, count, columns + n * count, columns))
        return finish(&arena, false);
    settle_signs(columns, n, NULL, 0, count);
    deliver_scaled(values, columns + n * count, count, exponent);
    deliver(vectors, columns, n * count);
    return finish(&arena, true);
}

bool linalg_svd(Context *cx, const Tensor *a, const Tensor *u, const Tensor *values,
                const Tensor *v)
{
    if (a->shape.rank != 2)
        return fail(cx, "svd needs a matrix, not %s", shape_text(&a->shape).chars);
    Arena arena = {0};
    size_t m = a->shape.dims[0];
    size_t n = a->shape.dims[1];
    size_t k = least_of(m, n);
    double *matrix = working_copy(cx, &arena, "svd", a);
    double *tall = matrix && m < n ? ARENA_NEW(cx, &arena, double, m *n) : matrix;
    double *square = tall ? ARENA_NEW(cx, &arena, double, k *k + k) : NULL;
    if (!square)
        return finish(&arena, false);
    if (m < n)
        kernels_for(cx, DOUBLE)->transpose(tall, m, matrix, n, m, n);
    int exponent = normalize(tall, m * n);
    if (!factor_svd(cx, tall, most_of(m, n), k, square + k * k, square))
        return finish(&arena, false);
    double *left = m < n ? square : tall;
    double *right = m < n ? tall : square;
    settle_signs(right, n, left, m, k);
    deliver(u, left, m * k);
    deliver_scaled(values, square + k * k, k, exponent);
    deliver(v, right, n * k);
    return finish(&arena, true);
}
