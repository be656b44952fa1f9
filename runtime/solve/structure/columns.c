/* runtime/solve/structure/columns.c: finds nearly dependent columns by their pivots, and
 * orthogonalises them against the rest with products that do not square the condition number. */
#include "runtime/solve/structure/columns.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "runtime/solve/dense.h"

#define WEAK_PIVOT 2e-3 /* the sine of a column's angle to those before it */

void normal_factor(const Context *cx, double *matrix, Normal *factor)
{
    size_t p = factor->p;
    for (size_t j = 0; j < p; j++)
        factor->scales[j] = matrix[j * p + j] > 0 ? 1 / sqrt(matrix[j * p + j]) : 0;
    for (size_t r = 0; r < p; r++)
        for (size_t c = 0; c < r; c++)
            matrix[r * p + c] = matrix[r * p + c] * factor->scales[r] * factor->scales[c];
    for (double ridge = 8 * DBL_EPSILON; ridge < 1; ridge *= 30) {
        for (size_t j = 0; j < p; j++) {
            dense_copy(factor->lower + j * p, matrix + j * p, j);
            factor->lower[j * p + j] = 1 + ridge;
        }
        if (dense_factor(cx, factor->lower, p, ridge / 8))
            return;
    }
    factor->scales[0] = NAN;
}

void normal_solve(const Normal *factor, double *vector)
{
    for (size_t j = 0; j < factor->p; j++)
        vector[j] *= factor->scales[j];
    dense_solve(factor->lower, factor->p, vector);
    for (size_t j = 0; j < factor->p; j++)
        vector[j] *= factor->scales[j];
}

static size_t column_length(const Columns *columns)
{
    return columns->batch->count * columns->k;
}

static double inner_product(const Columns *columns, const Replaced *a, const Replaced *b)
{
    double sum = dense_dot(a->column, b->column, column_length(columns));
    for (size_t j = 0; j < columns->p; j++)
        sum += columns->holds[j] * a->direction[j] * b->direction[j];
    return sum;
}

/* Takes from column j what the strong and the replaced columns span. Gives the norm of the rest,
 * or 0 if that is only rounding. */
static bool reduce_column(Context *cx, Columns *columns, const Normal *strong, const Replaced *own,
                          double *norm)
{
    size_t p = columns->p;
    memset(own->direction, 0, p * sizeof(double));
    own->direction[own->index] = 1;
    for (int round = 0;; round++) {
        if (!design_times(cx, columns->formula, columns->batch, own->direction, own->column))
            return false;
        double size = 0;
        for (size_t j = 0; j < p; j++)
            size += fabs(own->direction[j]) * columns->raw_norms[j];
        *norm = sqrt(inner_product(columns, own, own));
        *norm = *norm > NULL_COLUMN * size ? *norm : 0;
        columns->faint += round == 3 && *norm > 0 && *norm < FAINT_COLUMN * size;
        columns->spanned |= *norm == 0;
        if (round == 3 || *norm == 0)
            return true;
        if (!design_transposed(cx, columns->formula, columns->batch, own->column, columns->spare))
            return false;
        for (size_t j = 0; j < p; j++)
            columns->spare[j] += columns->holds[j] * own->direction[j];
        normal_solve(strong, columns->spare);
        dense_add(own->direction, -1, columns->spare, p);
        for (const Replaced *done = columns->replaced; done < own; done++) {
            double length = columns->norms[done->index];
            dense_add(own->direction, -inner_product(columns, done, own) / length / length,
                      done->direction, p);
        }
    }
}

/* A column that the others span exactly stays as it is: the ridge of a factor copes with it. */
static bool replace_weak(Context *cx, Arena *arena, Columns *columns, const Normal *strong)
{
    size_t rank = 0, most_rank = column_length(columns), tries = 0;
    for (size_t j = 0; j < columns->p; j++) {
        rank += strong->scales[j] > 0;
        most_rank += columns->holds[j] > 0;
    }
    for (size_t j = 0; j < columns->p && rank < most_rank && tries < MOST_REPLACED; j++) {
        if (strong->scales[j] > 0 || columns->raw_norms[j] == 0)
            continue;
        Replaced *own = &columns->replaced[columns->replaced_count];
        if (!own->column)
            *own = (Replaced){0, ARENA_NEW(cx, arena, double, columns->p),
                              ARENA_NEW(cx, arena, double, column_length(columns))};
        own->index = j;
        double norm;
        if (arena->failed || !reduce_column(cx, columns, strong, own, &norm))
            return false;
        columns->norms[j] = norm > 0 ? norm : columns->norms[j];
        columns->replaced_count += norm > 0;
        rank += norm > 0;
        tries++;
    }
    columns->unseen = tries == MOST_REPLACED && columns->replaced_count > 0 && rank < most_rank;
    return true;
}

/* Zeroes the diagonal of `gram` at the weak columns, and counts them. Columns that nothing holds
 * come first, so that a timestamp is measured from the bias, and not the bias from a timestamp. */
static size_t drop_weak(const Context *cx, const Columns *columns, double *gram, double *reordered,
                        size_t *order, Normal *factor)
{
    size_t p = columns->p, placed = 0, weak = 0;
    for (int held = 0; held < 2; held++)
        for (size_t b = 0; b < columns->space->block_count; b++) {
            const Block *block = &columns->space->blocks[b];
            bool bounded = !block_is_free(block);
            for (size_t j = block->start; j < block->start + block->count; j++)
                if ((bounded || columns->holds[j] > 0) == held)
                    order[placed++] = j;
        }
    for (size_t r = 0; r < p; r++)
        for (size_t c = 0; c <= r; c++)
            reordered[r * p + c] = gram[order[r] * p + order[c]];
    normal_factor(cx, reordered, factor);
    for (size_t r = 0; r < p; r++)
        if (!(factor->lower[r * p + r] > WEAK_PIVOT))
            gram[order[r] * (p + 1)] = 0, weak++;
    return weak;
}

static bool study_columns(Context *cx, Arena *arena, Arena *scratch, Columns *columns)
{
    size_t p = columns->p, k = columns->k, m = columns->batch->count;
    double *ones = ARENA_NEW(cx, scratch, double, (m * k * k));
    double *gram = ARENA_NEW(cx, scratch, double, (p * p)), *norms = columns->norms;
    Normal factor = {p, ARENA_NEW(cx, scratch, double, (p * p)), ARENA_NEW(cx, scratch, double, p)};
    double *reordered = ARENA_NEW(cx, scratch, double, (p * p));
    size_t *order = ARENA_NEW(cx, scratch, size_t, p);
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < m * k; i++)
        ones[i * k + i % k] = 1;
    if (!design_gram(cx, columns->formula, columns->batch, ones, gram))
        return false;
    for (size_t j = 0; j < p; j++) {
        columns->raw_norms[j] = sqrt(gram[j * p + j]);
        norms[j] = sqrt(gram[j * p + j] += columns->holds[j]);
    }
    size_t weak = drop_weak(cx, columns, gram, reordered, order, &factor);
    if (weak == 0 || isnan(factor.scales[0]))
        return true;
    normal_factor(cx, gram, &factor);
    columns->replaced = ARENA_NEW(cx, arena, Replaced, weak + 1);
    columns->spare_column = ARENA_NEW(cx, arena, double, (m * k));
    return !arena->failed && replace_weak(cx, arena, columns, &factor);
}

bool columns_find(Context *cx, Arena *arena, Formula *formula, const Problem *problem,
                  const double *holds, Columns *columns)
{
    const Structure *structure = structure_of(cx, formula);
    if (!structure)
        return false;
    size_t p = formula->parameter_count;
    *columns = (Columns){formula,
                         &problem->batch,
                         &problem->space,
                         p,
                         structure->score_count,
                         holds ? holds : ARENA_NEW(cx, arena, double, p),
                         .norms = ARENA_NEW(cx, arena, double, p),
                         .raw_norms = ARENA_NEW(cx, arena, double, p),
                         .spare = ARENA_NEW(cx, arena, double, p)};
    Arena scratch = {0};
    bool ok = !arena->failed && study_columns(cx, arena, &scratch, columns);
    arena_free(&scratch);
    return ok;
}

/* A direction has no entry at a later replaced column, which lets both of these work in place. */
void columns_expand(const Columns *columns, double *v)
{
    for (size_t r = 0; r < columns->replaced_count; r++) {
        const Replaced *own = &columns->replaced[r];
        double amount = v[own->index];
        v[own->index] = 0;
        dense_add(v, amount, own->direction, columns->p);
    }
}

void columns_contract(const Columns *columns, double *g)
{
    for (size_t r = columns->replaced_count; r-- > 0;)
        g[columns->replaced[r].index] = dense_dot(columns->replaced[r].direction, g, columns->p);
}

void columns_contract_matrix(const Columns *columns, double *matrix)
{
    size_t p = columns->p;
    for (size_t row = 0; row < p; row++)
        columns_contract(columns, matrix + row * p);
    for (size_t r = columns->replaced_count; r-- > 0;) {
        dense_clear(columns->spare, p);
        for (size_t row = 0; row < p; row++)
            dense_add(columns->spare, columns->replaced[r].direction[row], matrix + row * p, p);
        dense_copy(matrix + columns->replaced[r].index * p, columns->spare, p);
    }
}

bool columns_times(Context *cx, const Columns *columns, const double *v, double *products)
{
    memcpy(columns->spare, v, columns->p * sizeof *v);
    for (size_t r = 0; r < columns->replaced_count; r++)
        columns->spare[columns->replaced[r].index] = 0;
    if (!design_times(cx, columns->formula, columns->batch, columns->spare, products))
        return false;
    for (size_t r = 0; r < columns->replaced_count; r++)
        dense_add(products, v[columns->replaced[r].index], columns->replaced[r].column,
                  column_length(columns));
    return true;
}

bool columns_transposed(Context *cx, const Columns *columns, const double *u, double *sum)
{
    if (!design_transposed(cx, columns->formula, columns->batch, u, sum))
        return false;
    for (size_t r = 0; r < columns->replaced_count; r++)
        sum[columns->replaced[r].index] =
            dense_dot(columns->replaced[r].column, u, column_length(columns));
    return true;
}

bool columns_gram(Context *cx, const Columns *columns, const double *middles, double *gram)
{
    size_t p = columns->p, k = columns->k;
    if (!design_gram(cx, columns->formula, columns->batch, middles, gram))
        return false;
    for (size_t r = 0; r < columns->replaced_count; r++) {
        const Replaced *own = &columns->replaced[r];
        for (size_t i = 0; i < columns->batch->count; i++)
            for (size_t row = i * k; row < (i + 1) * k; row++) {
                columns->spare_column[row] = 0;
                for (size_t c = 0; c < k; c++)
                    columns->spare_column[row] += middles[row * k + c] * own->column[i * k + c];
            }
        if (!columns_transposed(cx, columns, columns->spare_column, gram + own->index * p))
            return false;
        for (size_t j = 0; j < p; j++)
            gram[j * p + own->index] = gram[own->index * p + j];
    }
    return true;
}
