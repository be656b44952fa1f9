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
static double symmetrize(double *a, size_t n, size_t lanes)
{
    if (lanes == 1 && is_symmetric(a, n))
        return 0;
    double largest = 0;
    double change = 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            double *below = a + (i * n + j) * lanes, *above = a + (j * n + i) * lanes;
            for (size_t l = 0; l < lanes; l++) {
                double step = above[l] / 2 - below[l] / 2;
                above[l] = below[l] += step;
                change = fabs(step) > change ? fabs(step) : change;
                largest = fabs(below[l]) > largest ? fabs(below[l]) : largest;
            }
        }
    return change > 0 ? change / largest : 0;
}

/* Copies `width` lanes from `first` on. Any beyond the operand's last repeat that. */
static void take_lanes(double *to, Operand from, size_t first, size_t width)
{
    for (size_t l = 0; l < width; l++) {
        size_t lane = least_of(first + l, from.lanes - 1);
        for (size_t i = 0; i < from.count; i++)
            to[i * width + l] = operand_get(&from, i, lane);
    }
}

/* Tells which of the matrices are finite, and fills the others with zeros. */
static void clear_unless_finite(const Context *cx, const Systems *s, bool *finite)
{
    size_t count = s->n * s->n;
    bool all = all_finite(cx, s->a, count * s->lanes);
    for (size_t lane = 0; lane < s->lanes; lane++) {
        finite[lane] = true;
        for (size_t i = 0; !all && i < count; i++)
            finite[lane] &= isfinite(s->a[i * s->lanes + lane]) != 0;
        for (size_t i = 0; !finite[lane] && i < count; i++)
            s->a[i * s->lanes + lane] = 0;
    }
}

/* The matrices of some examples, from `first` on. If all examples share one, a single factorisation
 * serves all their columns. `width` is how many examples that makes. */
static bool square_lanes(const Call *call, const Systems *s, size_t first, size_t width)
{
    Prim prim = call->op->prim;
    bool finite[MOST_SYSTEMS], sound[MOST_SYSTEMS];
    double dets[MOST_SYSTEMS];
    take_lanes(s->a, call->in[0], first, s->lanes);
    clear_unless_finite(call->cx, s, finite);
    if (prim == PRIM_SOLVE)
        take_lanes(s->b, call->in[1], first, width);
    if (prim == PRIM_CHOLESKY)
        symmetrize(s->a, s->n, s->lanes);
    if (!(prim == PRIM_DET     ? factor_det(call->cx, s, dets)
          : prim == PRIM_SOLVE ? factor_solve(call->cx, s, sound)
                               : factor_cholesky(call->cx, s, sound)))
        return false;
    const Operand out = call->out;
    const double *result = prim == PRIM_DET ? dets : prim == PRIM_SOLVE ? s->b : s->a;
    for (size_t l = 0; l < least_of(width, out.lanes - first); l++) {
        size_t lane = least_of(l, s->lanes - 1);
        bool answered = finite[lane] && (prim == PRIM_DET || sound[lane]);
        for (size_t i = 0; i < out.count; i++)
            operand_set(&out, i, first + l, answered ? result[i * width + l] : NAN);
    }
    return true;
}

bool run_square(const Call *call)
{
    const Operand *matrix = &call->in[0];
    Systems s = {.n = matrix->shape->dims[0]};
    s.lanes = matrix->lanes > 1 ? factor_lanes(call->cx, s.n) : 1;
    size_t width = matrix->lanes > 1 ? s.lanes : call->out.lanes;
    size_t sides = call->op->prim == PRIM_SOLVE ? call->out.count * width : 0;
    s.columns = sides ? sides / (s.n * s.lanes) : 0;
    if (!(s.a = NEW(call->cx, double, matrix->count *s.lanes + sides)))
        return false;
    s.b = s.a + matrix->count * s.lanes;
    bool ok = true;
    for (size_t first = 0; ok && first < call->out.lanes; first += width)
        ok = square_lanes(call, &s, first, width);
    mem_free(s.a);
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
    if (!cells || symmetrize(cells, a->shape.dims[0], 1) <= (a->precision == SINGLE ? 1e-4 : 1e-8))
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
    bool sound;
    if (!factor_solve(cx, &(Systems){a, b, n, columns, 1}, &sound))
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
    Systems s = {.a = square_copy(cx, &arena, "det", a), .n = a->shape.dims[0], .lanes = 1};
    return finish(&arena, s.a && factor_det(cx, &s, det));
}

bool linalg_cholesky(Context *cx, const Tensor *a, const Tensor *lower)
{
    Arena arena = {0};
    bool sound;
    size_t n = a->shape.dims[0];
    double *matrix = symmetric_copy(cx, &arena, "cholesky", a);
    bool ok = matrix && factor_cholesky(cx, &(Systems){.a = matrix, .n = n, .lanes = 1}, &sound) &&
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
static int normalize(const Context *cx, double *cells, size_t count)
{
    double low, high;
    kernels_for(cx, DOUBLE)->fold[PRIM_LEAST](&(Fold){&low, cells, 1, count, 1});
    kernels_for(cx, DOUBLE)->fold[PRIM_GREATEST](&(Fold){&high, cells, 1, count, 1});
    double largest = fmax(-low, high);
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
    int exponent = normalize(cx, matrix, n * n);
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
    int exponent = normalize(cx, tall, m * n);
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
