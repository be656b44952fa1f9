/* interp/set_cells.c: what a set says of the numbers that store its points. No values are made
 * here, so these are quick enough for every row of a sample. */
#include <string.h>

#include "interp/set.h"
#include "runtime/solve/problem.h"

/* A curved set holds few 32-bit points exactly, and a step for a finite difference leaves it. */
#define SLACK 1e-5

static bool has_parts(const Set *set)
{
    return set->kind == SET_PRODUCT || set->kind == SET_RECORD || set->kind == SET_POWER;
}

static size_t find_cells(const Set *set, const double *cells)
{
    if (set->coded)
        return *cells >= 1 && *cells <= set->size && *cells == floor(*cells) ? (size_t)*cells - 1
                                                                             : NOT_FOUND;
    if (set->shape.rank == 0)
        return isnan(*cells) ? NOT_FOUND : set_find(set, number(*cells));
    Array point = {.object.type = &array_type, .tensor = {(double *)cells, DOUBLE, set->shape}};
    return set_find(set, boxed(&point));
}

static double grid_position(const Set *set, double x)
{
    return set->count == 1 ? x - set->low
                           : (x - set->low) / (set->high - set->low) * (set->size - 1);
}

/* By Cholesky's method. A matrix too large for the stack is tested on its 2 x 2 minors alone. */
enum { LARGEST_FACTORED = 64 };
static bool is_definite(const double *a, size_t n)
{
    double factor[LARGEST_FACTORED][LARGEST_FACTORED];
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            double rest = a[i * n + j], scale = sqrt(a[i * n + i]) * sqrt(a[j * n + j]);
            if (!(fabs(rest - a[j * n + i]) <= SLACK * scale && fabs(rest) <= (1 + SLACK) * scale))
                return false;
            if (n > LARGEST_FACTORED)
                continue;
            for (size_t k = 0; k < j; k++)
                rest -= factor[i][k] * factor[j][k];
            if (i == j && !(rest > 0))
                return false;
            factor[i][j] = i == j ? sqrt(rest) : rest / factor[j][j];
        }
    }
    return true;
}

static bool all_between(const double *cells, size_t count, double low, double high)
{
    bool inside = true;
    for (size_t i = 0; i < count; i++)
        inside &= (cells[i] >= low) & (cells[i] <= high) & (fabs(cells[i]) < INFINITY);
    return inside;
}

static bool parts_hold_cells(const Set *set, const double *cells)
{
    if (set->kind == SET_POWER && set_part(set, 0)->kind == SET_INTERVAL)
        return all_between(cells, set->count, set_part(set, 0)->low, set_part(set, 0)->high);
    for (size_t i = 0; i < set->count; cells += set_part(set, i++)->cells)
        if (!set_holds_cells(set_part(set, i), cells))
            return false;
    return true;
}

bool set_holds_cells(const Set *set, const double *cells)
{
    double total = 0;
    switch (set->kind) {
    case SET_INTERVAL:
        return all_between(cells, 1, set->low, set->high);
    case SET_POSITIVE:
        return *cells > 0 && *cells < INFINITY;
    case SET_RANGE:
        return all_between(cells, 1, set->low, set->high) && *cells == floor(*cells);
    case SET_GRID: {
        double position = grid_position(set, *cells), nearest = round(position);
        return nearest >= 0 && nearest < set->size && fabs(position - nearest) <= 1e-9;
    }
    case SET_LISTED:
        return find_cells(set, cells) != NOT_FOUND;
    case SET_BALL:
        for (size_t i = 0; i < set->count; i++)
            total += cells[i] * cells[i];
        return sqrt(total) <= set->high * (1 + SLACK) && total < INFINITY;
    case SET_SIMPLEX:
        for (size_t i = 0; i < set->count; i++)
            total += cells[i];
        return all_between(cells, set->count, 0, 1 + SLACK) && fabs(total - 1) <= SLACK;
    case SET_DEFINITE:
        return is_definite(cells, set->count);
    default:
        return parts_hold_cells(set, cells);
    }
}

static bool any_missing(const double *cells, size_t count)
{
    bool missing = false;
    for (size_t i = 0; i < count; i++)
        missing |= isnan(cells[i]) != 0;
    return missing;
}

bool set_admits_cells(const Set *set, const double *cells, bool gaps)
{
    if (!gaps || !has_parts(set))
        return (gaps && any_missing(cells, set->cells)) || set_holds_cells(set, cells);
    for (size_t i = 0; i < set->count; cells += set_part(set, i++)->cells)
        if (!set_admits_cells(set_part(set, i), cells, gaps))
            return false;
    return true;
}

/* Whether every cell of `set` is a number from low to high. */
static bool lies_between(const Set *set, double low, double high)
{
    if (!has_parts(set))
        return set->numeric && (set->kind != SET_LISTED || set->shape.rank == 0) &&
               set->low >= low && set->high <= high;
    for (size_t i = 0; i < set->item_count; i++)
        if (!lies_between(set_part(set, i), low, high))
            return false;
    return true;
}

bool set_includes(const Set *outer, const Set *inner)
{
    if (sets_same(outer, inner))
        return true;
    if (outer->cells != inner->cells || (outer->keys && inner->keys))
        return false;
    while (outer->kind == SET_POWER)
        outer = set_part(outer, 0);
    if (outer->kind == SET_INTERVAL)
        return lies_between(inner, outer->low, outer->high);
    if (!set_is_of_numbers(outer) || !set_is_of_numbers(inner) || inner->kind != SET_LISTED)
        return false;
    for (size_t i = 0; i < inner->count; i++)
        if (!set_holds_cells(outer, &(double){as_scalar(inner->items[i])}))
            return false;
    return true;
}

double set_position_of_cells(const Set *set, const double *cells)
{
    if (set->kind == SET_RANGE)
        return *cells - set->low;
    if (set->kind == SET_GRID)
        return round(grid_position(set, *cells));
    if (set->kind == SET_LISTED)
        return (double)find_cells(set, cells);
    double position = 0;
    for (size_t i = 0; i < set->count; cells += set_part(set, i++)->cells)
        position =
            position * set_part(set, i)->size + set_position_of_cells(set_part(set, i), cells);
    return position;
}

void set_cells_at(const Set *set, size_t position, double *cells)
{
    if (has_parts(set)) {
        cells += set->cells;
        for (size_t i = set->count; i-- > 0;) {
            const Set *part = set_part(set, i);
            size_t size = (size_t)fmin(part->size, 0x1p63);
            set_cells_at(part, position % size, cells -= part->cells);
            position /= size;
        }
    } else if (set->kind == SET_RANGE) {
        *cells = set->low + (double)position;
    } else if (set->kind == SET_GRID) {
        *cells = grid_point(set->low, set->high, set->count, position);
    } else if (set->coded) {
        *cells = (double)position + 1;
    } else if (set->shape.rank == 0) {
        *cells = as_scalar(set->items[position]);
    } else {
        tensor_copy(&(Tensor){cells, DOUBLE, set->shape}, &as_array(set->items[position])->tensor);
    }
}

void set_features_of_cells(const Set *set, const double *cells, double *features)
{
    if (set->plain) {
        memcpy(features, cells, set->cells * sizeof *cells);
    } else if (set->coded) {
        for (size_t i = 0; i < set->count; i++)
            features[i] = isnan(*cells) ? NAN : (double)(*cells == (double)i + 1);
    } else {
        for (size_t i = 0; i < set->count; i++) {
            const Set *part = set_part(set, i);
            set_features_of_cells(part, cells, features);
            cells += part->cells;
            features += part->dim;
        }
    }
}

const Set *set_leaf(const Set *set, size_t cell, Buffer *name)
{
    for (bool first = true; has_parts(set); first = false) {
        size_t i = 0;
        if (set->kind == SET_POWER) {
            i = cell / set_part(set, 0)->cells;
            cell %= set_part(set, 0)->cells;
        } else if (set->depth == 1 && set->cells == set->count) { /* a wide table's record */
            i = cell;
            cell = 0;
        }
        while (cell >= set_part(set, i)->cells)
            cell -= set_part(set, i++)->cells;
        if (name && set->keys)
            buffer_printf(name, "%s%s", first ? "" : ".", as_text(set->keys->items[i])->chars);
        else if (name)
            buffer_printf(name, "%s[%zu]", first && !name->length ? "x" : "", i + 1);
        set = set_part(set, i);
    }
    return set;
}

void set_leaves(const Set *set, const Set **leaves)
{
    for (size_t i = 0; !has_parts(set) && i < set->cells; i++)
        leaves[i] = set;
    for (size_t i = 0; has_parts(set) && i < set->count; leaves += set_part(set, i++)->cells)
        set_leaves(set_part(set, i), leaves);
}
