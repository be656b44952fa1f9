/* runtime/capacity/terms.c: see terms.h. */
#include "runtime/capacity/terms.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TERMS = 1 << 20, MOST_POWER = 1000, MOST_ELIMINATED = 128 };
/* A longer function of the example alone, or of the parameters alone, stays one atom. */
enum { LONGEST_PURE = 64 };

double exact_sum(double a, double b)
{
    double sum = a + b;
    return sum - a == b && sum - b == a ? sum : NAN;
}

double exact_product(double a, double b)
{
    if (a == 0 || b == 0)
        return 0;
    return fabs(a * b) > 1e-200 && fma(a, b, -(a * b)) == 0 ? a * b : NAN;
}

static int by_monomial(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Monomial));
}

static Sum room_for(Expansion *e, size_t count)
{
    if (count > MOST_TERMS - e->terms)
        return (Sum){0};
    e->terms += count;
    Term *terms = ARENA_NEW(e->view->scalars->cx, &e->arena, Term, count + 1);
    return (Sum){terms, count, terms != NULL};
}

static Sum collected(Sum sum)
{
    qsort(sum.terms, sum.count, sizeof(Term), by_monomial);
    size_t kept = 0;
    for (size_t i = 0; i < sum.count;) {
        Term term = sum.terms[i++];
        while (i < sum.count && by_monomial(&term, &sum.terms[i]) == 0)
            term.coefficient = exact_sum(term.coefficient, sum.terms[i++].coefficient);
        if (term.coefficient != 0)
            sum.terms[kept++] = term;
    }
    return (Sum){sum.terms, kept, true};
}

static Sum one_term(Expansion *e, Wire atom, double coefficient)
{
    Sum sum = room_for(e, coefficient != 0);
    if (sum.found)
        sum.terms[0] = (Term){{{atom}, {atom != 0}}, coefficient};
    return sum;
}

static Sum added(Expansion *e, Sum a, double sign, Sum b)
{
    Sum sum = a.found && b.found ? room_for(e, a.count + b.count) : (Sum){0};
    for (size_t i = 0; i < sum.count; i++) {
        sum.terms[i] = i < a.count ? a.terms[i] : b.terms[i - a.count];
        sum.terms[i].coefficient *= i < a.count ? 1 : sign;
    }
    return sum.found ? collected(sum) : sum;
}

/* The block of a cell of the point that runs through whole numbers, or NULL. */
static const Block *counting_cell(const Scalars *s, Wire wire)
{
    const Scalar *cell = scalar_at(s, wire);
    if (cell->prim != PRIM_EXAMPLE || cell->args[1] != INPUT_X)
        return NULL;
    const Block *block = space_block(s->inputs[INPUT_X], (size_t)cell->args[0]);
    bool counts = block->kind == BLOCK_GRID && block->low == floor(block->low) &&
                  block->high - block->low + 1 == (double)block->choices;
    return counts ? block : NULL;
}

static bool multiply_monomials(const Scalars *s, const Monomial *a, const Monomial *b,
                               Monomial *product)
{
    *product = *a;
    for (int j = 0; j < MOST_ATOMS && b->atoms[j]; j++) {
        int i = 0;
        while (i < MOST_ATOMS && product->atoms[i] > b->atoms[j] && product->atoms[i])
            i++;
        if (i == MOST_ATOMS || (product->atoms[i] != b->atoms[j] && product->atoms[MOST_ATOMS - 1]))
            return false;
        if (product->atoms[i] != b->atoms[j]) {
            size_t after = (size_t)(MOST_ATOMS - 1 - i);
            memmove(product->atoms + i + 1, product->atoms + i, after * sizeof *product->atoms);
            memmove(product->powers + i + 1, product->powers + i, after * sizeof *product->powers);
            product->atoms[i] = b->atoms[j];
            product->powers[i] = 0;
        }
        bool truth = b->atoms[j] > 0 && scalar_at(s, b->atoms[j])->tally == 1;
        product->powers[i] = truth ? 1 : product->powers[i] + b->powers[j];
        if (product->powers[i] > MOST_POWER)
            return false;
    }
    return true;
}

static Sum multiplied(Expansion *e, Sum a, Sum b)
{
    Sum sum = a.found && b.found ? room_for(e, a.count * b.count) : (Sum){0};
    for (size_t i = 0; i < sum.count; i++) {
        const Term *x = &a.terms[i / b.count], *y = &b.terms[i % b.count];
        sum.terms[i].coefficient = exact_product(x->coefficient, y->coefficient);
        if (!multiply_monomials(e->view->scalars, &x->monomial, &y->monomial,
                                &sum.terms[i].monomial))
            return (Sum){0};
    }
    return sum.found ? collected(sum) : sum;
}

static bool is_mixed(const View *view, Wire wire)
{
    return view_moves(view, wire) && view_varies(view, wire);
}

static Sum raised(Expansion *e, Wire base, Extent power)
{
    if (!extent_is_point(power) || power.low != floor(power.low) || power.low < 0 ||
        power.low > MOST_POWER)
        return (Sum){0};
    Sum sum = one_term(e, 0, 1);
    for (int i = 0; sum.found && i < (int)power.low; i++)
        sum = sum.count > LONGEST_PURE && !is_mixed(e->view, base)
                  ? (Sum){0}
                  : multiplied(e, sum, e->sums[base]);
    return sum;
}

/* The last of a cell's one-hot features is 1 minus the others, which were made just before it. */
static Sum last_of_one_hot(Expansion *e, Wire wire)
{
    const Scalars *s = e->view->scalars;
    Wire cell = scalar_at(s, wire)->args[0];
    const Block *block = counting_cell(s, cell);
    Sum sum = block && block->choices < (size_t)wire ? room_for(e, block->choices) : (Sum){0};
    for (size_t i = 0; i < sum.count; i++) {
        const Scalar *test = scalar_at(s, wire - (Wire)i);
        Extent value = scalar_at(s, test->prim == PRIM_EQ ? test->args[1] : cell)->extent;
        if (!extent_is_point(value) || test->args[0] != cell ||
            value.low != block->high - (double)i)
            return (Sum){0};
        sum.terms[i] = i ? (Term){{{wire - (Wire)i}, {1}}, -1} : (Term){.coefficient = 1};
    }
    return sum;
}

static Sum multiplied_out(Expansion *e, Wire wire)
{
    const Scalar *scalar = scalar_at(e->view->scalars, wire);
    const Wire *args = scalar->args;
    if (scalar->arity == 0)
        return extent_is_point(scalar->extent) ? one_term(e, 0, scalar->extent.low) : (Sum){0};
    Sum a = e->sums[args[0]], b = e->sums[args[1]], c = e->sums[args[2]];
    switch (scalar->prim) {
    case PRIM_NEG:
        return added(e, b, -1, a);
    case PRIM_ADD:
    case PRIM_SUB:
        return added(e, a, scalar->prim == PRIM_ADD ? 1 : -1, b);
    case PRIM_MUL:
        return multiplied(e, a, b);
    case PRIM_DIV:
        return is_mixed(e->view, args[1]) || args[1] == 0
                   ? (Sum){0}
                   : multiplied(e, a, one_term(e, -args[1], 1));
    case PRIM_POW:
        return raised(e, args[0], scalar_at(e->view->scalars, args[1])->extent);
    case PRIM_SELECT:
        return is_mixed(e->view, wire) ? added(e, c, 1, multiplied(e, a, added(e, b, -1, c)))
                                       : (Sum){0};
    case PRIM_EQ:
        return last_of_one_hot(e, wire);
    default:
        return (Sum){0};
    }
}

bool expansion_open(Expansion *e, const View *view)
{
    Wire last = view->unrolled->output;
    *e = (Expansion){.view = view};
    e->sums = ARENA_NEW(view->scalars->cx, &e->arena, Sum, (size_t)last + 1);
    for (Wire wire = 0; !e->arena.failed && wire <= last; wire++) {
        if (wire > 0 && !view->uses[wire])
            continue;
        Sum sum = multiplied_out(e, wire);
        bool atom = !is_mixed(view, wire) && (!sum.found || sum.count > LONGEST_PURE);
        e->sums[wire] = atom ? one_term(e, wire, 1) : sum;
    }
    return !e->arena.failed;
}

Sum expansion_gap(Expansion *e, Wire comparison)
{
    const Wire *args = scalar_at(e->view->scalars, comparison)->args;
    return added(e, e->sums[args[0]], -1, e->sums[args[1]]);
}

Monomial monomial_part(const View *view, const Monomial *monomial, bool varying)
{
    Monomial part = {{0}, {0}};
    for (int i = 0, kept = 0; i < MOST_ATOMS && monomial->atoms[i]; i++)
        if (view_varies(view, atom_wire(monomial->atoms[i])) == varying) {
            part.atoms[kept] = monomial->atoms[i];
            part.powers[kept++] = monomial->powers[i];
        }
    return part;
}

bool monomial_moves(const View *view, const Monomial *monomial)
{
    bool moves = false;
    for (int i = 0; i < MOST_ATOMS; i++)
        moves |= view_moves(view, atom_wire(monomial->atoms[i]));
    return moves;
}

Sum distinct_parts(Expansion *e, const Sum *sums, size_t count, bool varying)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += sums[i].count;
    Sum parts = {ARENA_NEW(e->view->scalars->cx, &e->arena, Term, total + 1), 0, false};
    for (size_t i = 0; parts.terms && i < count; i++)
        for (const Term *term = sums[i].terms; term < sums[i].terms + sums[i].count; term++)
            if (monomial_moves(e->view, &term->monomial))
                parts.terms[parts.count++] =
                    (Term){monomial_part(e->view, &term->monomial, varying), 1};
    return parts.terms ? collected(parts) : parts;
}

static size_t place_in(const View *view, Sum parts, const Term *term, bool varying)
{
    Monomial part = monomial_part(view, &term->monomial, varying);
    return (
        size_t)((const Term *)bsearch(&part, parts.terms, parts.count, sizeof(Term), by_monomial) -
                parts.terms);
}

/* Eliminates without dividing. A row counts unless it is shown to be exactly 0. */
static size_t rows_left(double *matrix, size_t rows, size_t columns)
{
    size_t left = 0;
    for (double *row = matrix; row < matrix + rows * columns; row += columns) {
        size_t pivot = columns;
        bool zero = true;
        for (size_t j = 0; j < columns; j++) {
            zero &= row[j] == 0;
            pivot = fabs(row[j]) > 0 ? j : pivot;
        }
        left += !zero;
        for (double *later = row + columns; pivot < columns && later < matrix + rows * columns;
             later += columns) {
            double factor = later[pivot];
            for (size_t j = 0; fabs(factor) > 0 && j < columns; j++)
                later[j] =
                    exact_sum(exact_product(later[j], row[pivot]), -exact_product(row[j], factor));
        }
    }
    return left;
}

size_t expansion_rank(Expansion *e, const Sum *sums, size_t count)
{
    Sum rows = distinct_parts(e, sums, count, false),
        columns = distinct_parts(e, sums, count, true);
    if (count > 1)
        return columns.count;
    size_t rank = rows.count < columns.count ? rows.count : columns.count;
    if (rows.count > MOST_ELIMINATED || columns.count > MOST_ELIMINATED || e->arena.failed)
        return rank;
    double *matrix = NEW(e->view->scalars->cx, double, rows.count *columns.count);
    e->arena.failed |= !matrix;
    for (const Term *term = sums->terms; matrix && term < sums->terms + sums->count; term++)
        if (monomial_moves(e->view, &term->monomial))
            matrix[place_in(e->view, rows, term, false) * columns.count +
                   place_in(e->view, columns, term, true)] = term->coefficient;
    size_t left = matrix ? rows_left(matrix, rows.count, columns.count) : rank;
    mem_free(matrix);
    return left < rank ? left : rank;
}
