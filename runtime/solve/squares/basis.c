/* runtime/solve/squares/basis.c: symmetric elimination with pivoting, applied to the directions as
 * well. */
#include "runtime/solve/squares/basis.h"

#include <float.h>
#include <math.h>

#define FAIR_SHARE 1e-9   /* of a squared length; well above the Gram matrix's rounding */
#define GRAM_ERROR 1e-12  /* a generous bound on that rounding */
#define NULL_LENGTH 4e-15 /* against the length that a direction would have without cancelling */
enum { MOST_ROUNDS = 5 };

bool basis_init(Context *cx, Objective *objective, size_t width, Basis *basis)
{
    *basis = (Basis){width, .directions = objective_numbers(cx, objective, width * width)};
    basis->norms = objective_numbers(cx, objective, width);
    basis->lengths = objective_numbers(cx, objective, width);
    basis->column = objective_numbers(cx, objective, width);
    for (size_t i = 0; !objective->arena.failed && i < width; i++)
        basis->directions[i * width + i] = 1;
    return !objective->arena.failed;
}

static double *direction(const Basis *basis, size_t i)
{
    return basis->directions + i * basis->width;
}

static void swap(double *a, double *b)
{
    double kept = *a;
    *a = *b;
    *b = kept;
}

/* Only the lower triangle is kept up. */
static double *entry(double *gram, size_t n, size_t i, size_t j)
{
    return i > j ? &gram[i * n + j] : &gram[j * n + i];
}

static void exchange(Basis *basis, double *gram, size_t a, size_t b)
{
    size_t n = basis->width;
    for (size_t j = 0; a != b && j < n; j++) {
        swap(&direction(basis, a)[j], &direction(basis, b)[j]);
        if (j != a && j != b)
            swap(entry(gram, n, a, j), entry(gram, n, b, j));
    }
    swap(&gram[a * n + a], &gram[b * n + b]);
    swap(&basis->lengths[a], &basis->lengths[b]);
}

static double uncancelled_length(const Basis *basis, size_t i)
{
    double length = 0;
    for (size_t j = 0; j < basis->width; j++)
        length += fabs(direction(basis, i)[j]) * basis->norms[j];
    return length;
}

static bool is_null(const Basis *basis, const double *gram, size_t i)
{
    double most = fmax(0, gram[i * basis->width + i]) + GRAM_ERROR * basis->lengths[i];
    return sqrt(most) <= NULL_LENGTH * uncancelled_length(basis, i);
}

static void set_aside(Basis *basis, double *gram, size_t i)
{
    exchange(basis, gram, i, basis->width - ++basis->nullity);
}

/* Takes the next direction out of all that follow it, null ones too. */
static void eliminate(Basis *basis, double *gram)
{
    size_t n = basis->width, pivot = basis->rank++;
    double length = sqrt(gram[pivot * n + pivot]), *column = basis->column;
    for (size_t j = 0; j < n; j++)
        direction(basis, pivot)[j] /= length;
    for (size_t i = pivot + 1; i < n; i++) {
        column[i] = gram[i * n + pivot] / length;
        dense_add(gram + i * n + pivot + 1, -column[i], column + pivot + 1, i - pivot);
        dense_add(direction(basis, i), -column[i], direction(basis, pivot), n);
    }
}

static double share_left(const Basis *basis, const double *gram, size_t i)
{
    return basis->lengths[i] > 0 ? gram[i * basis->width + i] / basis->lengths[i] : 0;
}

bool basis_improve(Context *cx, Basis *basis, double *gram)
{
    size_t n = basis->width, settled = basis->rank;
    for (size_t i = 0; i < n; i++) {
        basis->lengths[i] = gram[i * n + i];
        if (basis->rounds == 0)
            basis->norms[i] = sqrt(gram[i * n + i]);
    }
    for (basis->rank = 0; !basis_is_settled(basis);) {
        size_t best = basis->rank;
        for (size_t i = best; basis->rank >= settled && i < n - basis->nullity; i++)
            best = share_left(basis, gram, i) > share_left(basis, gram, best) ? i : best;
        if (!(share_left(basis, gram, best) >= FAIR_SHARE))
            break;
        if (is_null(basis, gram, best)) {
            set_aside(basis, gram, best);
        } else {
            exchange(basis, gram, basis->rank, best);
            eliminate(basis, gram);
        }
        if (n > 256 && !keep_going(cx))
            return false;
    }
    basis->rounds++;
    for (size_t i = n - basis->nullity; i-- > basis->rank;)
        if (basis->rounds == MOST_ROUNDS || is_null(basis, gram, i))
            set_aside(basis, gram, i);
    return true;
}

double basis_condition(const Basis *basis)
{
    double largest = 1;
    dense_clear(basis->column, basis->width);
    for (size_t i = 0; i < basis->rank; i++)
        for (size_t j = 0; j < basis->width; j++) {
            double scaled = direction(basis, i)[j] * basis->norms[j];
            basis->column[j] += scaled * scaled;
        }
    for (size_t j = 0; j < basis->width; j++)
        largest = fmax(largest, basis->column[j]);
    return largest;
}

/* Takes the null directions before `last` out of x. Each is of length 1 in the penalised entries,
 * or has none; its `lengths` is then 0, and it is of length 1 in all. */
static void take_out_nulls(const Basis *basis, const double *penalized, size_t last, double *x)
{
    size_t n = basis->width;
    for (int by_penalty = 1; by_penalty >= 0; by_penalty--)
        for (size_t i = basis->rank; i < last; i++) {
            if ((basis->lengths[i] > 0) != by_penalty)
                continue;
            const double *null = direction(basis, i);
            double share = dense_dot(null, x, n);
            for (size_t j = 0; by_penalty && j < n; j++)
                if (penalized[j] == 0)
                    share -= null[j] * x[j];
            dense_add(x, -share, null, n);
        }
}

/* Clears the entries of a null direction that are rounding errors. Those of a column with tiny
 * values would look large, and the search for the least norm would lean on them. */
static void clean(Basis *basis, size_t i, double noise)
{
    double floor = noise * uncancelled_length(basis, i);
    for (size_t j = 0; j < basis->width; j++)
        if (basis->norms[j] > 0 && fabs(direction(basis, i)[j]) * basis->norms[j] <= floor)
            direction(basis, i)[j] = 0;
}

void basis_finish(Basis *basis, const double *penalized)
{
    size_t n = basis->width;
    double noise = fmin(1e-9, 100 * DBL_EPSILON * sqrt(basis_condition(basis)));
    for (size_t i = basis->rank; i < n; i++) {
        double *null = direction(basis, i), length = 0;
        clean(basis, i, noise);
        take_out_nulls(basis, penalized, i, null);
        take_out_nulls(basis, penalized, i, null); /* twice is enough, as Kahan showed */
        clean(basis, i, 100 * DBL_EPSILON);
        for (size_t j = 0; j < n; j++)
            length += penalized[j] * null[j] * null[j];
        basis->lengths[i] = length;
        length = sqrt(length > 0 ? length : dense_dot(null, null, n));
        for (size_t j = 0; length > 0 && j < n; j++)
            null[j] /= length;
    }
}

void basis_solve(const Basis *basis, const double *penalized, const double *b, double *x)
{
    size_t n = basis->width;
    dense_clear(x, n);
    for (size_t i = 0; i < basis->rank; i++)
        dense_add(x, dense_dot(direction(basis, i), b, n), direction(basis, i), n);
    take_out_nulls(basis, penalized, n, x);
}
