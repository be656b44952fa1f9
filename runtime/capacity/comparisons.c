/* runtime/capacity/comparisons.c: bounds for an output that is logic on comparisons of sums of
 * terms (terms.h). These are the arguments that are tight for the classes of the textbooks. */
#include "runtime/capacity/terms.h"

typedef struct {
    Wire wire;
    Sum gap; /* the left side minus the right */
} Test;

typedef struct {
    const View *view;
    Context *cx;
    Expansion expansion;
    VECTOR(Test) tests;
    int32_t *places;   /* by wire: its position among the tests, from 1; -1 for the logic above */
    bool logic_varies; /* the example is read outside the tests too */
} Logic;

static bool is_test(const View *view, const bool *stepped, Wire wire)
{
    const Scalar *scalar = scalar_at(view->scalars, wire);
    return is_comparison(scalar->prim) && !(stepped[scalar->args[0]] && stepped[scalar->args[1]]);
}

/* Clears `found` if the parameters reach the output other than through tests of sums. */
static bool find_tests(Logic *logic, bool *found)
{
    const View *view = logic->view;
    Wire output = view->unrolled->output;
    bool *stepped = ARENA_NEW(logic->cx, &logic->expansion.arena, bool, (size_t)output + 1);
    logic->places = ARENA_NEW(logic->cx, &logic->expansion.arena, int32_t, (size_t)output + 1);
    if (logic->expansion.arena.failed)
        return false;
    for (Wire wire = 0; wire <= output; wire++) {
        const Scalar *scalar = scalar_at(view->scalars, wire);
        const Wire *args = scalar->args;
        stepped[wire] = !view_moves(view, wire) || is_comparison(scalar->prim) ||
                        (scalar->arity && stepped[args[0]] && stepped[args[1]] && stepped[args[2]]);
    }
    *found = stepped[output];
    logic->places[output] = -1;
    for (Wire wire = output; *found && wire >= 0; wire--) {
        if (!logic->places[wire])
            continue;
        if (!view_moves(view, wire)) {
            logic->logic_varies |= view_varies(view, wire);
        } else if (is_test(view, stepped, wire)) {
            Test test = {wire, expansion_gap(&logic->expansion, wire)};
            *found = test.gap.found;
            if (!PUSH(logic->cx, &logic->tests, test))
                return false;
            logic->places[wire] = (int32_t)logic->tests.count;
        } else {
            for (int i = 0; i < scalar_at(view->scalars, wire)->arity; i++)
                logic->places[scalar_at(view->scalars, wire)->args[i]] = -1;
        }
    }
    return true;
}

static double sides_of(const Logic *logic, const Test *test)
{
    return scalar_at(logic->view->scalars, test->wire)->prim == PRIM_EQ ? 2 : 1;
}

static bool add_proof(const Logic *logic, const char *reason, double log_cases, Count count)
{
    return proof_begin(logic->cx, logic->view->ceiling, reason, log_cases) &&
           proof_add(logic->cx, logic->view->ceiling, count);
}

/* The signs of a fixed function plus a space of dimension r shatter r points (Dudley 1978). */
static bool prove_by_spans(Logic *logic)
{
    bool ok = proof_begin(logic->cx, logic->view->ceiling,
                          "each comparison is linear in a few features of the point (Dudley)",
                          logic->view->log_cases);
    for (const Test *test = logic->tests.items;
         ok && test < logic->tests.items + logic->tests.count; test++) {
        size_t rank = expansion_rank(&logic->expansion, &test->gap, 1);
        ok = keep_going(logic->cx) &&
             proof_add(logic->cx, logic->view->ceiling,
                       (Count){COUNT_SAUER, sides_of(logic, test), (double)rank, 1, 1});
    }
    return ok;
}

/* Whether it compares a fixed feature with a threshold, so that the sets it accepts are nested. */
static bool is_chain(const Logic *logic, const Test *test)
{
    bool chain = sides_of(logic, test) == 1;
    for (const Term *term = test->gap.terms; term < test->gap.terms + test->gap.count; term++)
        chain &= !monomial_moves(logic->view, &term->monomial) ||
                 !monomial_part(logic->view, &term->monomial, true).atoms[0];
    return chain;
}

static bool prove_by_chains(const Logic *logic)
{
    double cases = round(exp(logic->view->log_cases));
    if (logic->tests.count != 1 || logic->logic_varies || !is_chain(logic, logic->tests.items) ||
        cases > 1e9)
        return true;
    return add_proof(logic, "the class is a union of families of nested sets", 0,
                     (Count){COUNT_CHAINS, 1, cases, 1, 1});
}

/* The chains in the AND that the output is, or with `negated` its negation; infinity if it is none.
 * Each chain singles out one point at most, so no more points than chains are shattered. */
static double conjoined_chains(const Logic *logic, bool negated, uint8_t *senses)
{
    Wire output = logic->view->unrolled->output;
    double chains = 0;
    senses[output] = negated ? 2 : 1;
    for (Wire wire = output; wire >= 0; wire--) {
        const Scalar *scalar = scalar_at(logic->view->scalars, wire);
        int sense = senses[wire];
        senses[wire] = 0;
        if (!sense || !view_moves(logic->view, wire))
            continue;
        if (logic->places[wire] > 0)
            chains += is_chain(logic, &logic->tests.items[logic->places[wire] - 1])
                          ? 1 + (sense == 3)
                          : INFINITY;
        else if (scalar->prim == PRIM_NOT)
            senses[scalar->args[0]] |= (uint8_t)(sense == 3 ? 3 : 3 - sense);
        else if ((scalar->prim == PRIM_AND && sense == 1) ||
                 (scalar->prim == PRIM_OR && sense == 2))
            for (int i = 0; i < 2; i++)
                senses[scalar->args[i]] |= (uint8_t)sense;
        else
            chains = INFINITY;
    }
    return chains;
}

static bool prove_by_conjunction(Logic *logic)
{
    uint8_t *senses = ARENA_NEW(logic->cx, &logic->expansion.arena, uint8_t,
                                (size_t)logic->view->unrolled->output + 1);
    if (!senses)
        return false;
    double chains = conjoined_chains(logic, false, senses);
    chains = fmin(chains, conjoined_chains(logic, true, senses));
    return isinf(chains) ||
           add_proof(logic, "the class intersects thresholds, and each singles out one point",
                     logic->view->log_cases, (Count){COUNT_SAUER, 1, chains, 1, 1});
}

/* The degree of a test in the one `feature`, which it sets if that is 0, or infinity if it reads
 * another. `start` is its outcome far down the line. */
static double degree_along(const Logic *logic, const Test *test, Wire *feature, Extent *start)
{
    int degree = 0;
    double lead = NAN;
    for (const Term *term = test->gap.terms; term < test->gap.terms + test->gap.count; term++) {
        Monomial part = monomial_part(logic->view, &term->monomial, true);
        *feature = *feature ? *feature : part.atoms[0];
        if (part.atoms[1] || (part.atoms[0] && part.atoms[0] != *feature))
            return INFINITY;
        if (part.powers[0] >= degree)
            lead = part.powers[0] > degree && !term->monomial.atoms[1] ? term->coefficient : NAN;
        degree = part.powers[0] > degree ? part.powers[0] : degree;
    }
    bool below = sides_of(logic, test) == 1 && (degree % 2 ? lead > 0 : lead < 0);
    *start = isnan(lead) ? (Extent){0, 1, true} : extent_of(below);
    return degree;
}

/* Along one feature the label changes no more often than the tests do. */
static bool prove_by_changes(Logic *logic)
{
    Wire output = logic->view->unrolled->output, feature = 0;
    Extent *starts = ARENA_NEW(logic->cx, &logic->expansion.arena, Extent, (size_t)output + 2);
    double changes = logic->logic_varies ? INFINITY : 0;
    for (Wire wire = 0; starts && isfinite(changes) && wire <= output; wire++) {
        const Scalar *scalar = scalar_at(logic->view->scalars, wire);
        const Wire *args = scalar->args;
        if (logic->places[wire] > 0) {
            const Test *test = &logic->tests.items[logic->places[wire] - 1];
            changes += sides_of(logic, test) * degree_along(logic, test, &feature, &starts[wire]);
        } else if (logic->places[wire] && view_moves(logic->view, wire)) {
            starts[wire] =
                extent_apply(scalar->prim, starts[args[0]], starts[args[1]], starts[args[2]]);
        } else {
            starts[wire] = scalar->extent;
        }
    }
    /* Points at which the feature is no number would lie off the line. */
    if (!starts || isinf(changes) || feature < 0 ||
        !scalar_at(logic->view->scalars, feature)->extent.defined)
        return starts != NULL;
    bool fixed = extent_is_point(starts[output]);
    /* Cases that share their line share the labellings that so few changes allow. */
    bool one_line = !(scalar_at(logic->view->scalars, feature)->depends & ON_PARAMETERS);
    return add_proof(logic, "the label changes only a few times along one feature",
                     one_line ? 0 : logic->view->log_cases,
                     (Count){fixed ? COUNT_SAUER : COUNT_COVER, 1, changes + !fixed, 1, 1});
}

/* Only the differences between K scores matter, and a mistake depends on K - 1 of them. */
static bool prove_by_scores(Logic *logic)
{
    const Unrolled *unrolled = logic->view->unrolled;
    Sum *sums = ARENA_NEW(logic->cx, &logic->expansion.arena, Sum, unrolled->score_count);
    for (size_t i = 0; sums && i < unrolled->score_count; i++)
        if (unrolled->scores[i] > unrolled->output ||
            !(sums[i] = logic->expansion.sums[unrolled->scores[i]]).found)
            return true;
    if (!sums)
        return false;
    double rivals = (double)unrolled->score_count - 1;
    double features = (double)expansion_rank(&logic->expansion, sums, unrolled->score_count);
    return add_proof(logic, "a mistake depends on linear comparisons with the other labels' scores",
                     logic->view->log_cases, (Count){COUNT_SAUER, rivals, rivals * features, 1, 1});
}

bool prove_by_comparisons(const View *view)
{
    Logic logic = {.view = view, .cx = view->scalars->cx};
    bool found = false, ok = expansion_open(&logic.expansion, view);
    if (view->unrolled->scores)
        ok = ok && prove_by_scores(&logic);
    else
        ok = ok && find_tests(&logic, &found);
    if (ok && found && logic.tests.count > 0)
        ok = prove_by_spans(&logic) && prove_by_changes(&logic) && prove_by_conjunction(&logic) &&
             prove_by_chains(&logic);
    ok = ok && !logic.expansion.arena.failed;
    mem_free(logic.tests.items);
    arena_free(&logic.expansion.arena);
    return ok;
}
