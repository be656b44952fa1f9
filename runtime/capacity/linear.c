/* runtime/capacity/linear.c: halfspaces shatter the points whose features are independent.
 *
 * Rows are eliminated twice over. In floating point that shows how to reach a labelling. Modulo a
 * prime it is exact, and rows that are independent there are independent over the reals. */
#include <string.h>

#include "runtime/capacity/search.h"

#define PRIME (((uint64_t)1 << 61) - 1)
enum { MOST_ENTRIES = 1 << 22 };

typedef struct {
    Search *search;
    size_t width, room, count;
    Arena arena;
    double *rows;    /* eliminated; each ends with its offset, which is not */
    double *factors; /* of the earlier rows that were taken from each */
    double *sizes, *targets;
    uint64_t *residues;
    size_t *pivots, *residue_pivots;
} Basis;

static bool basis_open(Basis *basis, Search *search, size_t room)
{
    Context *cx = search->cx;
    size_t width = search->subject->parameters.count;
    *basis = (Basis){search, width, room, .count = 0};
    basis->rows = ARENA_NEW(cx, &basis->arena, double, (room + 1) * (width + 1));
    basis->factors = ARENA_NEW(cx, &basis->arena, double, (room + 1) * (room + 1));
    basis->sizes = ARENA_NEW(cx, &basis->arena, double, width);
    basis->targets = ARENA_NEW(cx, &basis->arena, double, room + 1);
    basis->residues = ARENA_NEW(cx, &basis->arena, uint64_t, (room + 1) * width);
    basis->pivots = ARENA_NEW(cx, &basis->arena, size_t, room + 1);
    basis->residue_pivots = ARENA_NEW(cx, &basis->arena, size_t, room + 1);
    return !basis->arena.failed;
}

static double *basis_row(const Basis *basis, size_t k)
{
    return basis->rows + k * (basis->width + 1);
}

static uint64_t times(uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)a * b;
    return (((uint64_t)product & PRIME) + (uint64_t)(product >> 61)) % PRIME;
}

/* A double is a whole number times a power of 2, and 2^61 is 1. */
static uint64_t residue_of(double x)
{
    int exponent;
    uint64_t whole = (uint64_t)ldexp(frexp(fabs(x), &exponent), 53);
    uint64_t residue = times(whole, (uint64_t)1 << (exponent - 53 + 61 * 20) % 61);
    return x < 0 ? (PRIME - residue) % PRIME : residue;
}

static bool eliminate_exactly(const Basis *basis)
{
    size_t width = basis->width;
    uint64_t *row = basis->residues + basis->count * width;
    for (size_t j = 0; j < width; j++)
        row[j] = residue_of(basis_row(basis, basis->count)[j]);
    for (size_t k = 0; k < basis->count; k++) {
        const uint64_t *earlier = basis->residues + k * width;
        uint64_t lead = earlier[basis->residue_pivots[k]], own = row[basis->residue_pivots[k]];
        for (size_t j = 0; own && j < width; j++)
            row[j] = (times(row[j], lead) + times(earlier[j], PRIME - own)) % PRIME;
        basis->search->spent += own ? 8 * (double)width : 1;
    }
    size_t pivot = 0;
    while (pivot < width && !row[pivot])
        pivot++;
    basis->residue_pivots[basis->count] = pivot;
    return pivot < width;
}

/* A pivot must stand well clear of the rounding errors of its own entry. */
static bool eliminate_roughly(const Basis *basis)
{
    size_t width = basis->width, pivot = width;
    double *row = basis_row(basis, basis->count);
    for (size_t j = 0; j < width; j++)
        basis->sizes[j] = fabs(row[j]);
    for (size_t k = 0; k < basis->count; k++) {
        const double *earlier = basis_row(basis, k);
        double factor = row[basis->pivots[k]] / earlier[basis->pivots[k]];
        basis->factors[basis->count * basis->room + k] = factor;
        for (size_t j = 0; factor != 0 && j < width; j++) {
            row[j] -= factor * earlier[j];
            basis->sizes[j] += fabs(factor * earlier[j]);
        }
    }
    for (size_t j = 0; j < width; j++)
        if (fabs(row[j]) > 1e-11 * basis->sizes[j] &&
            (pivot == width || fabs(row[j]) > fabs(row[pivot])))
            pivot = j;
    basis->pivots[basis->count] = pivot;
    return pivot < width;
}

/* Takes the row after the last, if it is independent. */
static bool basis_take(Basis *basis)
{
    bool independent = eliminate_exactly(basis);
    independent &= eliminate_roughly(basis);
    basis->count += independent;
    return independent;
}

/* Within bounded sets a member must be scaled down, which an offset would not follow. */
static bool basis_add(Basis *basis, const double *point)
{
    Search *search = basis->search;
    double *row = basis_row(basis, basis->count);
    return affine_row(search, search->tests.items[0], point, row) &&
           (isinf(search->room) || row[basis->width] == 0) && basis_take(basis);
}

void linear_shrink(const Search *search)
{
    size_t count = search->subject->parameters.count;
    double length = 0;
    for (size_t j = 0; j < count; j++)
        length += fabs(search->w[j]);
    for (size_t j = 0; length > search->room && j < count; j++)
        search->w[j] = ldexp(search->w[j], ilogb(search->room / length) - 1);
}

static void solve_for(Search *search, void *data, const uint64_t *bits)
{
    const Basis *basis = data;
    for (size_t k = 0; k < basis->count; k++) {
        double offset = basis_row(basis, k)[basis->width], margin = 1 + fabs(offset);
        basis->targets[k] = (bit_at(bits, k) != search->negated ? -margin : margin) - offset;
        for (size_t i = 0; i < k; i++)
            basis->targets[k] -= basis->factors[k * basis->room + i] * basis->targets[i];
    }
    memset(search->w, 0, basis->width * sizeof *search->w);
    for (size_t k = basis->count; k-- > 0;) {
        const double *row = basis_row(basis, k);
        double rest = basis->targets[k];
        for (size_t i = k + 1; i < basis->count; i++)
            rest -= row[basis->pivots[i]] * search->w[basis->pivots[i]];
        search->w[basis->pivots[k]] = rest / row[basis->pivots[k]];
    }
    linear_shrink(search);
}

/* The row after the last is a sum of multiples of the others. The signs of the multiples, with the
 * opposite for the row itself, are the labelling to suspect. */
static bool try_dependence(const Basis *basis, Points *points, bool *missed)
{
    Points first = *points;
    first.count = basis->count + 1;
    double *multiples = basis->factors + basis->count * basis->room;
    memset(first.labels, 0, words_for(first.count) * sizeof *first.labels);
    for (size_t k = basis->count; k-- > 0;) {
        for (size_t i = 0; i < k; i++)
            multiples[i] -= multiples[k] * basis->factors[k * basis->room + i];
        if (multiples[k] > 0)
            flip_bit(first.labels, k);
    }
    return linear_misses(basis->search, &first, first.labels, missed);
}

bool linear_shatters(Search *search, Points *points, Growth *growth)
{
    if (growth->not_all || points->count * search->subject->parameters.count > MOST_ENTRIES)
        return true;
    Basis basis;
    bool ok = basis_open(&basis, search, points->count);
    while (ok && basis.count < points->count && basis_add(&basis, point_cells(points, basis.count)))
        ok = search_spend(search, 0);
    ok = ok && (basis.count < points->count
                    ? try_dependence(&basis, points, &growth->not_all)
                    : search_confirm(search, points, solve_for, &basis, &growth->all));
    arena_free(&basis.arena);
    return ok;
}

/* Clears `general` unless every way to fill the basis from rows `from` onwards is independent. */
static bool check_subsets(Basis *basis, const double *rows, size_t from, size_t count,
                          bool *general)
{
    size_t length = basis->width + 1, depth = basis->count;
    bool ok = search_spend(basis->search, 100);
    for (size_t i = from; ok && *general && depth < basis->room && i < count; i++) {
        memcpy(basis_row(basis, depth), rows + i * length, length * sizeof *rows);
        *general = basis_take(basis);
        ok = check_subsets(basis, rows, i + 1, count, general);
        basis->count = depth;
    }
    return ok;
}

/* Cover's count is exact for rows in general position, if a constant feature lets points be moved
 * off the boundary. */
bool linear_in_general_position(Search *search, const Points *points, bool *general)
{
    size_t width = search->subject->parameters.count, length = width + 1, n = points->count;
    *general =
        n > width && exp(log_sauer((double)n, (double)width)) * 40 * (double)(width * width) <
                         search->effort * 2e10;
    if (!*general)
        return true;
    Basis basis;
    bool ok = basis_open(&basis, search, width), offset = false;
    double *rows = ok ? ARENA_NEW(search->cx, &basis.arena, double, n *length) : NULL;
    for (size_t i = 0; rows && *general && i < n; i++)
        *general =
            affine_row(search, search->tests.items[0], point_cells(points, i), rows + i * length) &&
            rows[i * length + width] == 0;
    for (size_t j = 0; rows && j < width; j++) {
        size_t i = 0;
        while (i < n && rows[i * length + j] == rows[j])
            i++;
        offset |= i == n && rows[j] != 0;
    }
    *general &= offset;
    ok = rows && check_subsets(&basis, rows, 0, n, general);
    arena_free(&basis.arena);
    return ok;
}

/* The centre, a step along each axis, and then in turns points that crowd towards the ends as
 * Chebyshev's do, and random ones at growing scales. */
static bool candidate_point(Search *search, size_t number, double *point)
{
    const Space *domain = &search->subject->domain;
    for (size_t j = 0; j < domain->count; j++) {
        const Block *block = space_block(domain, j);
        double turn = j ? random_uniform(&search->random) : (double)number * 0.3090169943749474;
        point[j] = number > domain->count ? block_across(block, cos(M_PI * turn), 1)
                   : number == j + 1      ? block_across(block, 1, 1)
                                          : 0;
    }
    if (number > domain->count + 64 && number % 2)
        return space_draw(search->cx, domain, &search->random, ldexp(1, (int)(number % 17) - 4),
                          point);
    return space_settle(search->cx, domain, point);
}

bool linear_witness(Search *search, Points *points)
{
    size_t width = search->subject->parameters.count, room = points->count;
    room = room * width > MOST_ENTRIES ? MOST_ENTRIES / width : room;
    double limit = search_limit(search, 5e9);
    Basis basis;
    bool ok = basis_open(&basis, search, room), confirmed = false;
    for (size_t i = 0; ok && basis.count < room && i < 40 * width + 400 && search->spent < limit;
         i++) {
        ok =
            candidate_point(search, i, point_cells(points, basis.count)) && search_spend(search, 0);
        basis_add(&basis, point_cells(points, basis.count));
    }
    for (; ok && !confirmed && basis.count > 0;
         basis.count -= confirmed ? 0 : 1 + basis.count / 32) {
        points->count = basis.count;
        ok = search_confirm(search, points, solve_for, &basis, &confirmed);
    }
    points->count = basis.count;
    arena_free(&basis.arena);
    return ok;
}
