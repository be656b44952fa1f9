/* runtime/solve/dense.c: small dense linear algebra. */
#include "runtime/solve/dense.h"

#include <math.h>
#include <string.h>

#include "runtime/array/kernels.h"
#include "runtime/base/pool.h"

typedef double Pair __attribute__((vector_size(16), aligned(8), may_alias));
enum { STRIDE = 8, UNBLOCKED = 160, PANEL = 32 };

double dense_dot(const double *a, const double *b, size_t n)
{
    size_t i = 0;
    Pair s0 = {0}, s1 = {0}, s2 = {0}, s3 = {0};
    for (; i + STRIDE <= n; i += STRIDE) {
        const Pair *x = (const Pair *)(a + i), *y = (const Pair *)(b + i);
        s0 += x[0] * y[0], s1 += x[1] * y[1], s2 += x[2] * y[2], s3 += x[3] * y[3];
    }
    Pair pair = (s0 + s1) + (s2 + s3);
    double sum = pair[0] + pair[1];
    for (; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

void dense_add(double *y, double factor, const double *x, size_t n)
{
    size_t i = 0;
    for (; i + 4 <= n; i += 4) {
        Pair *to = (Pair *)(y + i);
        const Pair *from = (const Pair *)(x + i);
        to[0] += factor * from[0], to[1] += factor * from[1];
    }
    for (; i < n; i++)
        y[i] += factor * x[i];
}

double long_dot(const Context *cx, const double *a, const double *b, size_t n)
{
    double sum = 0;
    kernels_for(cx, DOUBLE)
        ->multiply(&(Product){
            .left = {a, 1, n, 1}, .right = {b, 1, n, 1}, .inner = n, .out = &sum, .out_step = 1});
    return sum;
}

void long_add(const Context *cx, double *y, double factor, const double *x, size_t n)
{
    kernels_for(cx, DOUBLE)
        ->map[PRIM_MUL_ADD](
            &(Sweep){.rows = 1, .length = n, .out = y, .in = {&factor, x, y}, .spread = {true}});
}

void dense_copy(double *to, const double *from, size_t n)
{
    memcpy(to, from, n * sizeof *to);
}

void dense_clear(double *x, size_t n)
{
    memset(x, 0, n * sizeof *x);
}

bool dense_is_finite(const double *x, size_t n)
{
    bool finite = true;
    for (size_t i = 0; i < n; i++)
        finite &= isfinite(x[i]) != 0;
    return finite;
}

double dense_form(const double *a, const double *x, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * dense_dot(a + i * n, x, n);
    return sum;
}

static void negate(double *corner, size_t n, size_t rows, size_t columns)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            corner[i * n + j] = -corner[i * n + j];
}

/* Takes the finished columns before `first` out of the next ones, in one matrix product. */
static void subtract_finished(const Context *cx, double *a, size_t n, size_t first, size_t columns)
{
    double *rows = a + first * n, *corner = rows + first;
    negate(corner, n, n - first, columns);
    kernels_for(cx, DOUBLE)
        ->multiply(&(Product){
            {rows, n - first, n, 1}, {rows, columns, n, 1}, first, corner, n, .add = true});
    negate(corner, n, n - first, columns);
}

bool dense_factor(const Context *cx, double *a, size_t n, double least)
{
    double diagonal[UNBLOCKED];
    for (size_t first = 0, end; first < n; first = end) {
        end = n <= UNBLOCKED ? n : least_of(first + PANEL, n);
        for (size_t i = first; i < end; i++)
            diagonal[i - first] = fabs(a[i * n + i]);
        if (first > 0)
            subtract_finished(cx, a, n, first, end - first);
        for (size_t i = first; i < n; i++) {
            double *row = a + i * n;
            for (size_t j = first; j < least_of(i, end); j++)
                row[j] =
                    (row[j] - dense_dot(row + first, a + j * n + first, j - first)) / a[j * n + j];
            if (i >= end)
                continue;
            double pivot = row[i] - dense_dot(row + first, row + first, i - first);
            if (!(pivot > least * diagonal[i - first]))
                return false;
            row[i] = sqrt(pivot);
        }
    }
    return true;
}

/* The entries before `first` are 0 at the start, and are not wanted at the end. */
static void solve_from(const double *factor, size_t n, size_t first, double *x)
{
    for (size_t i = first; i < n; i++)
        x[i] = (x[i] - dense_dot(factor + i * n + first, x + first, i - first)) / factor[i * n + i];
    for (size_t i = n; i-- > first;) {
        x[i] /= factor[i * n + i];
        dense_add(x + first, -x[i], factor + i * n + first, i - first);
    }
}

void dense_solve(const double *factor, size_t n, double *x)
{
    solve_from(factor, n, 0, x);
}

/* Without that row, each later one sticks out by an entry, which a Givens rotation takes in. */
void dense_drop(double *factor, size_t n, size_t dropped, double *room)
{
    double *cosines = room, *sines = room + n;
    for (size_t i = 0; i + 1 < n; i++) {
        double *row = factor + (i < dropped ? i : i + 1) * n;
        for (size_t j = dropped; j <= i; j++) {
            double a = row[j], b = row[j + 1];
            if (j == i)
                cosines[j] = a / hypot(a, b), sines[j] = b / hypot(a, b);
            row[j] = cosines[j] * a + sines[j] * b;
            row[j + 1] = cosines[j] * b - sines[j] * a;
        }
        memmove(factor + i * (n - 1), row, (i + 1) * sizeof *row);
    }
}

typedef struct {
    const double *factor;
    size_t n;
    double *inverse;
} Inversion;

/* Rows are dealt out in turn, since the first take longest. */
static bool invert_rows(Context *cx, size_t first, void *data)
{
    (void)cx;
    const Inversion *job = data;
    size_t n = job->n;
    for (size_t i = first; i < n; i += pieces_of(n, PANEL)) {
        double *row = job->inverse + i * n;
        dense_clear(row, n);
        row[i] = 1;
        solve_from(job->factor, n, i, row);
    }
    return true;
}

bool dense_invert(Context *cx, const double *factor, size_t n, double *inverse)
{
    if (!parallel_for(cx, pieces_of(n, PANEL), invert_rows, &(Inversion){factor, n, inverse}))
        return false;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            inverse[i * n + j] = inverse[j * n + i];
    return true;
}
