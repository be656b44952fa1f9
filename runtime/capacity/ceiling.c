/* runtime/capacity/ceiling.c: gathers the proofs, and works out their counts. */
#include "runtime/capacity/ceiling.h"

#include <gsl/gsl_sf_gamma.h>

static double log_choose(double n, double k)
{
    return k == 0 ? 0 : -log(n + 1) - gsl_sf_lnbeta(n - k + 1, k + 1);
}

double log_sauer(double n, double dimension)
{
    if (dimension >= n || isinf(n))
        return n * M_LN2;
    if (2 * dimension > n)
        return n * M_LN2 + log1p(-exp(log_sauer(n, n - dimension - 1) - n * M_LN2));
    double sum = 1, term = 1; /* as multiples of the last and largest term */
    for (size_t k = (size_t)dimension; k > 0 && term > 1e-20; k--)
        sum += term *= (double)k / (n - (double)k + 1);
    return log_choose(n, dimension) + log(sum);
}

static double log_count(const Count *count, double m)
{
    double n = count->tests * m, p = count->dimension;
    switch (count->kind) {
    case COUNT_SAUER:
        return log_sauer(n, p);
    case COUNT_COVER:
        return M_LN2 + log_sauer(n - 1, p - 1);
    case COUNT_CHAINS:
        return log(p * (n - 1) + 2);
    default: /* Warren 1968, as Anthony and Bartlett 1999 state it for n >= p */
        return fmin(n * M_LN2, n < p ? INFINITY : M_LN2 + p * log(2 * M_E * n * count->degree / p));
    }
}

static double log_product(const Ceiling *ceiling, const Proof *proof, double m)
{
    double total = proof->log_cases;
    for (size_t i = proof->first; i < proof->first + proof->count; i++)
        total += ceiling->counts.items[i].times * log_count(&ceiling->counts.items[i], m);
    return isnan(total) ? INFINITY : ROUNDED_UP(total);
}

static bool is_short_of_all(const Ceiling *ceiling, const Proof *proof, double m)
{
    return ROUNDED_UP(log_product(ceiling, proof, m)) < m * M_LN2;
}

/* A chain holds one subset of each size, and half of v points can be chosen in many ways. */
static double vc_of_chains(double chains)
{
    int v = 1;
    while (log_choose(v + 1, floor((v + 1) / 2.0)) <= log(chains) + 1e-9)
        v++;
    return v;
}

static double vc_of(const Ceiling *ceiling, const Proof *proof)
{
    Count only = proof->count == 1 ? ceiling->counts.items[proof->first] : (Count){0};
    if (only.tests == 1 && only.times == 1 && only.kind != COUNT_WARREN && proof->log_cases == 0)
        return only.kind == COUNT_CHAINS ? vc_of_chains(only.dimension) : only.dimension;
    double low = 0, high = 1; /* no set of `high` points is shattered */
    while (!is_short_of_all(ceiling, proof, high)) {
        low = high;
        if ((high *= 2) > 0x1p52)
            return INFINITY;
    }
    while (high - low > 1) {
        double middle = floor((low + high) / 2);
        *(is_short_of_all(ceiling, proof, middle) ? &high : &low) = middle;
    }
    return high - 1;
}

bool proof_begin(Context *cx, Ceiling *ceiling, const char *reason, double log_cases)
{
    return PUSH(cx, &ceiling->proofs, (Proof){reason, log_cases, ceiling->counts.count, 0});
}

bool proof_add(Context *cx, Ceiling *ceiling, Count count)
{
    Proof *proof = &ceiling->proofs.items[ceiling->proofs.count - 1];
    if (proof->count > 0) {
        Count *last = &ceiling->counts.items[ceiling->counts.count - 1];
        if (last->kind == count.kind && last->tests == count.tests &&
            last->dimension == count.dimension && last->degree == count.degree) {
            last->times += count.times;
            return true;
        }
    }
    proof->count++;
    return PUSH(cx, &ceiling->counts, count);
}

static bool prove_from_formula(Context *cx, const Subject *subject, Ceiling *ceiling)
{
    Unrolled unrolled;
    bool ok = subject_unroll(cx, subject, &unrolled);
    uint32_t *uses = NULL;
    if (ok && unrolled.usable) {
        uses = scalars_uses(&unrolled.scalars, unrolled.output);
        View view = {&unrolled, &unrolled.scalars, uses, ON_PARAMETERS, 0, ceiling};
        ok = uses && prove_by_comparisons(&view) && prove_by_layers(&view);
        view.moving = ON_CONTINUOUS;
        view.log_cases = space_log_cases(&subject->parameters);
        if (view.log_cases > 0 && !space_is_finite(&subject->parameters))
            ok = ok && prove_by_comparisons(&view) && prove_by_layers(&view);
    }
    ceiling->two_valued = unrolled.two_valued;
    ceiling->vc_reason =
        !subject->formula ? "the formula cannot be compiled"
        : !unrolled.usable
            ? "the formula is too large to analyse, or solves linear equations"
            : "parameters and inputs meet in a step other than arithmetic and comparison";
    mem_free(uses);
    unrolled_free(&unrolled);
    return ok;
}

bool ceiling_find(Context *cx, const Subject *subject, Ceiling *ceiling)
{
    *ceiling = (Ceiling){.points = INFINITY, .vc = INFINITY};
    if (subject->formula && subject->formula->draws) {
        ceiling->vc_reason = "the formula draws random numbers";
        return true;
    }
    if (space_is_finite(&subject->parameters) &&
        !proof_begin(cx, ceiling, "the class is finite", space_log_cases(&subject->parameters)))
        return false;
    if (!prove_from_formula(cx, subject, ceiling))
        return false;
    if (subject->reading != YES_IF_MISTAKE && space_is_finite(&subject->domain)) {
        ceiling->points = ceil(exp(space_log_cases(&subject->domain)) * (1 + 1e-13) - 0.5);
        if (isfinite(ceiling->points) &&
            (!proof_begin(cx, ceiling, "the domain is finite", 0) ||
             !proof_add(cx, ceiling, (Count){COUNT_SAUER, 1, ceiling->points, 1, 1})))
            return false;
    }
    for (size_t i = 0; i < ceiling->proofs.count; i++) {
        double vc = vc_of(ceiling, &ceiling->proofs.items[i]);
        if (vc < ceiling->vc) {
            ceiling->vc = vc;
            ceiling->vc_reason = ceiling->proofs.items[i].reason;
        }
    }
    return true;
}

void ceiling_free(Ceiling *ceiling)
{
    mem_free(ceiling->proofs.items);
    mem_free(ceiling->counts.items);
}

double ceiling_log_growth(const Ceiling *ceiling, double m, const char **reason)
{
    *reason = ceiling->vc_reason;
    if (isinf(ceiling->vc) || m == 0)
        return m == 0 ? 0 : INFINITY;
    m = fmin(m, ceiling->points);
    double least = ROUNDED_UP(log_sauer(m, ceiling->vc));
    for (const Proof *proof = ceiling->proofs.items;
         proof < ceiling->proofs.items + ceiling->proofs.count; proof++) {
        double value = log_product(ceiling, proof, m);
        if (value < least) {
            least = value;
            *reason = proof->reason;
        }
    }
    return least;
}
