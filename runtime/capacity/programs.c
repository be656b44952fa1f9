/* runtime/capacity/programs.c: the labellings that halfspaces give, by linear programs.
 *
 * Points are added one at a time. A member that labels the earlier ones gives one label to the
 * next, and a program asks for the other. A yes is checked through the formula, and a no is
 * confirmed in rational arithmetic. The offsets get a weight of 1 or more, so that "below 0" can be
 * asked as "at most -1". */
#include "runtime/capacity/programs.h"

#include <string.h>

typedef enum { REACHED, IMPOSSIBLE, UNSURE } Outcome;

/* Scales by a power of 2: to whole numbers, which GLPK reads exactly, or else to about 1. */
static bool scale_row(const Programs *p, bool whole)
{
    double *row = p->scaled;
    int finest = 2000, coarsest = -2000;
    for (size_t j = 0; j < p->length; j++) {
        int exponent;
        uint64_t digits = (uint64_t)ldexp(frexp(fabs(row[j]), &exponent), 53);
        if (digits) {
            finest = (int)fmin(finest, exponent - 53 + __builtin_ctzll(digits));
            coarsest = (int)fmax(coarsest, exponent);
        }
    }
    for (size_t j = 0; j < p->length; j++)
        row[j] = ldexp(row[j], whole ? -finest : -coarsest);
    return coarsest - finest < 400;
}

static bool agrees(const Programs *p, size_t count)
{
    size_t i = 0;
    while (i < count && bit_at(p->points->labels, i) == bit_at(p->wanted, i))
        i++;
    return i == count;
}

bool programs_run(const Programs *p, size_t count, bool exactly, double *x, Verdict *verdict)
{
    Search *search = p->search;
    LinearProgram *program = program_new(search->cx, p->length, p->gains, p->ranges);
    bool ok = program != NULL, readable = true;
    for (size_t i = 0; ok && readable && i < count; i++) {
        bool below = bit_at(p->wanted, i) != search->negated;
        memcpy(p->scaled, p->rows + i * p->length, p->length * sizeof *p->scaled);
        p->scaled[p->length - 1] += below ? -p->doubts[i] : p->doubts[i];
        readable = scale_row(p, exactly);
        ok = !readable ||
             program_add_row(search->cx, program, p->scaled,
                             below ? (Range){-INFINITY, -1} : (Range){exactly ? 0 : 1, INFINITY});
    }
    *verdict = PROGRAM_UNDECIDED;
    ok = ok && (!readable || program_solve(search->cx, program, exactly, x, verdict)) &&
         search_spend(search, (double)(count * p->length + 40) * (exactly ? 4000 : 500));
    program_free(program);
    return ok;
}

static bool solve(const Programs *p, size_t count, bool exactly, Outcome *outcome)
{
    Search *search = p->search;
    Verdict verdict;
    bool ok = programs_run(p, count, exactly, search->w, &verdict), accepted = false;
    if (ok && verdict == PROGRAM_SOLVED) {
        for (size_t j = 0; j + 1 < p->length; j++)
            search->w[j] /= search->w[p->length - 1];
        linear_shrink(search);
        ok = search_label(search, p->points, &accepted);
    }
    *outcome = accepted && agrees(p, count)               ? REACHED
               : exactly && verdict == PROGRAM_INFEASIBLE ? IMPOSSIBLE
                                                          : UNSURE;
    return ok;
}

/* Each labelling is asked to differ at each point after those that its own program fixed, the first
 * of which is in `starts`. */
static bool branch(const Programs *p, Labellings *found, bool *missed, bool *complete)
{
    Search *search = p->search;
    size_t n = p->points->count;
    double limit = search_limit(search, 1e10);
    VECTOR(size_t) starts = {0};
    memset(search->w, 0, p->length * sizeof *search->w);
    bool ok = search_try(search, p->points, found) && PUSH(search->cx, &starts, 0);
    *complete = found->count == 1;
    for (size_t k = 0; ok && k < found->count && !(missed && *missed); k++) {
        for (size_t i = starts.items[k]; ok && i < n && (*complete &= search->spent < limit); i++) {
            memcpy(p->wanted, labelling_at(found, k), words_for(n) * sizeof *p->wanted);
            flip_bit(p->wanted, i);
            Outcome outcome;
            ok = solve(p, i + 1, false, &outcome) &&
                 (outcome == REACHED || solve(p, i + 1, true, &outcome));
            if (ok && outcome == REACHED)
                ok = labellings_add(search->cx, found, p->points->labels, search->w) &&
                     PUSH(search->cx, &starts, i + 1);
            *complete &= outcome != UNSURE;
            if (missed)
                *missed |= outcome == IMPOSSIBLE;
        }
    }
    *complete &= !(missed && *missed);
    mem_free(starts.items);
    return ok;
}

bool programs_open(Programs *p, Search *search, Points *points, size_t length)
{
    Context *cx = search->cx;
    *p = (Programs){search, points, .length = length};
    p->rows = ARENA_NEW(cx, &p->arena, double, (points->count + 1) * length);
    p->doubts = ARENA_NEW(cx, &p->arena, double, points->count + 1);
    p->scaled = ARENA_NEW(cx, &p->arena, double, length);
    p->gains = ARENA_NEW(cx, &p->arena, double, length);
    p->ranges = ARENA_NEW(cx, &p->arena, Range, length);
    p->wanted = ARENA_NEW(cx, &p->arena, uint64_t, words_for(points->count + 1));
    for (size_t j = 0; !p->arena.failed && j < length; j++)
        p->ranges[j] = (Range){j + 1 < length ? -INFINITY : 1, INFINITY};
    return !p->arena.failed;
}

static bool fill_rows(const Programs *p)
{
    Search *search = p->search;
    bool usable = true;
    for (size_t i = 0; usable && i < p->points->count; i++) {
        double *row = p->rows + i * p->length;
        usable = affine_row(search, search->tests.items[0], point_cells(p->points, i), row) &&
                 (isinf(search->room) || row[p->length - 1] == 0);
    }
    return usable;
}

bool linear_misses(Search *search, Points *points, const uint64_t *bits, bool *missed)
{
    Programs p;
    bool ok = programs_open(&p, search, points, search->subject->parameters.count + 1);
    bool usable = ok && fill_rows(&p);
    for (int opposite = 0; ok && usable && !*missed && opposite < 2; opposite++) {
        Verdict verdict;
        for (size_t word = 0; word < words_for(points->count); word++)
            p.wanted[word] = opposite ? ~bits[word] : bits[word];
        ok = programs_run(&p, points->count, true, search->w, &verdict);
        *missed = verdict == PROGRAM_INFEASIBLE;
    }
    arena_free(&p.arena);
    return ok;
}

bool linear_labellings(Search *search, Points *points, Labellings *found, bool *missed,
                       bool *complete)
{
    Programs p;
    bool ok = programs_open(&p, search, points, search->subject->parameters.count + 1);
    if ((*complete = ok && fill_rows(&p))) {
        labellings_free(found);
        ok = branch(&p, found, missed, complete);
    }
    arena_free(&p.arena);
    return ok;
}
