/* runtime/capacity/lifted.c: rules out labellings for one comparison that is not linear.
 *
 * Multiplied out, the comparison is a fixed function plus some features, each with a weight that
 * depends on the parameters: for a disc, |x|^2 plus multiples of 1 and of each coordinate. What no
 * weights at all can do, no member can. */
#include <float.h>
#include <string.h>

#include "runtime/capacity/programs.h"
#include "runtime/capacity/terms.h"

/* At the point that was evaluated last. With `exactly`, it is NaN if it would be rounded. */
static double value_of(const Search *search, const Monomial *monomial, bool exactly)
{
    double product = 1;
    for (int i = 0; i < MOST_ATOMS && monomial->atoms[i]; i++) {
        Extent atom = search->values[atom_wire(monomial->atoms[i])];
        double x = !extent_is_point(atom) ? NAN : atom.low;
        if (monomial->atoms[i] < 0)
            x = !exactly || exact_product(x, 1 / x) == 1 ? 1 / x : NAN;
        for (int k = 0; k < monomial->powers[i]; k++)
            product = exactly ? exact_product(product, x) : product * x;
    }
    return product;
}

static bool lift_point(const Programs *p, const View *view, Sum gap, Sum features, size_t i)
{
    Search *search = p->search;
    double *row = p->rows + i * p->length, offset = 0, exact = 0, size = 0;
    bool finite = true;
    scalars_evaluate(view->scalars, view->unrolled->output, search->parameters,
                     point_cells(p->points, i), search->values);
    for (size_t j = 0; j < features.count; j++)
        finite &= isfinite(row[j] = value_of(search, &features.terms[j].monomial, true)) != 0;
    for (const Term *term = gap.terms; term < gap.terms + gap.count; term++) {
        if (monomial_moves(view, &term->monomial))
            continue;
        double value = term->coefficient * value_of(search, &term->monomial, false);
        offset += value;
        size += fabs(value);
        exact = exact_sum(
            exact, exact_product(term->coefficient, value_of(search, &term->monomial, true)));
    }
    row[features.count] = offset;
    p->doubts[i] = isnan(exact) ? 0x1p-36 * size + DBL_MIN : 0;
    return finite && isfinite(size);
}

/* The first `length` labels, closed by a bit that marks their end. */
static void cut_short(const Programs *p, const uint64_t *bits, size_t length)
{
    memset(p->wanted, 0, words_for(p->points->count + 1) * sizeof *p->wanted);
    for (size_t i = 0; i <= length; i++)
        if (i == length || bit_at(bits, i))
            flip_bit(p->wanted, i);
}

/* Any other labelling leaves all the found ones at some first point, so those beginnings are all
 * that there is to rule out. */
static bool rule_out_others(const Programs *p, const Labellings *found, bool *missed,
                            bool *complete)
{
    Search *search = p->search;
    size_t n = p->points->count;
    double limit = search_limit(search, 5e9), *x = NEW(search->cx, double, p->length);
    Labellings seen = {.points = n + 1};
    bool ok = x != NULL;
    for (size_t i = 0; ok && i < 2 * found->count * n && (*complete &= search->spent < limit);
         i++) {
        size_t before = seen.count, length = i % n + 1;
        bool other = i >= found->count * n;
        cut_short(p, labelling_at(found, i / n % found->count), length);
        if (other)
            flip_bit(p->wanted, length - 1);
        ok = labellings_add(search->cx, &seen, p->wanted, NULL) &&
             search_spend(search, 1000 + 8 * (double)n);
        if (ok && other && seen.count > before) {
            Verdict verdict;
            ok = programs_run(p, length, true, x, &verdict);
            *missed |= verdict == PROGRAM_INFEASIBLE;
            *complete &= verdict == PROGRAM_INFEASIBLE;
        }
    }
    labellings_free(&seen);
    mem_free(x);
    return ok;
}

static bool rule_out_by(Search *search, Expansion *expansion, Wire test, Points *points,
                        const Labellings *found, Growth *growth)
{
    Sum gap = expansion_gap(expansion, test), features = distinct_parts(expansion, &gap, 1, true);
    if (!gap.found || expansion->arena.failed)
        return !expansion->arena.failed;
    Programs p;
    bool ok = programs_open(&p, search, points, features.count + 1), complete = ok;
    for (size_t i = 0; complete && i < points->count; i++)
        complete = lift_point(&p, expansion->view, gap, features, i);
    ok = ok && (!complete || rule_out_others(&p, found, &growth->not_all, &complete));
    growth->most = complete ? (double)found->count : growth->most;
    arena_free(&p.arena);
    return ok;
}

bool lifted_rule_out(Search *search, Points *points, const Labellings *found, Growth *growth)
{
    const Unrolled *unrolled = &search->unrolled;
    double n = (double)points->count;
    if (!unrolled->usable || found->count == 0 ||
        (double)found->count * n * n > search->effort * 1e8)
        return true;
    Wire test = search->negated ? scalar_at(&unrolled->scalars, unrolled->output)->args[0]
                                : unrolled->output;
    if (scalar_at(&unrolled->scalars, test)->prim != PRIM_LT)
        return true;
    uint32_t *uses = scalars_uses(&unrolled->scalars, unrolled->output);
    View view = {unrolled, &unrolled->scalars, uses, .moving = ON_PARAMETERS};
    Expansion expansion = {0};
    bool ok = uses && expansion_open(&expansion, &view) &&
              rule_out_by(search, &expansion, test, points, found, growth);
    arena_free(&expansion.arena);
    mem_free(uses);
    return ok;
}
