/* runtime/solve/halfspace/separate.c: a linear program for parameters under which every example
 * wins.
 *
 * The unknowns are coordinates v (columns.h) in [-1, 1], a divisor d in [0, 1] that stands for the
 * leads' offsets, and the margin t, which is maximised; the parameters are T v / d. Only a few
 * rows decide the answer, so it starts with none and keeps adding those that fall shortest. */
#include <math.h>
#include <string.h>

#include "runtime/solve/halfspace/decision.h"
#include "runtime/solve/halfspace/linear_program.h"
#include "runtime/solve/structure/columns.h"

#define LEAST_MARGIN 1e-12

typedef struct {
    double shortfall;
    size_t lead;
} Shortfall;

typedef struct {
    const Contest *contest;
    Columns columns;
    LinearProgram *program;
    bool allow_ties; /* leads that may be 0 get no margin */
    size_t p, most_new;
    double *x, *direction, *rows, *leads, *offsets;
    bool *added; /* by lead */
    Shortfall *worst;
    uint32_t *picks;
} Separator;

static Demand demand_of(const Contest *contest, size_t lead)
{
    size_t n = contest->decision->lead_count;
    return (Demand)contest_terms(contest, lead / n)[TERM_DEMANDS + lead % n];
}

static double margin_share(const Separator *separator, size_t lead)
{
    return !separator->allow_ties || demand_of(separator->contest, lead) == LEAD_POSITIVE;
}

/* Turns coordinates into parameters, in place. Each moves the leads by about 1. */
static void to_parameters(const Separator *separator, double *v, double divisor)
{
    double rows = (double)separator->contest->problem->batch.count;
    for (size_t j = 0; j < separator->p; j++)
        v[j] *= (separator->columns.norms[j] > 0 ? sqrt(rows) / separator->columns.norms[j] : 1) /
                divisor;
    columns_expand(&separator->columns, v);
}

static void set_direction(const Separator *separator, size_t j)
{
    memset(separator->direction, 0, separator->p * sizeof(double));
    separator->direction[j] = 1;
    to_parameters(separator, separator->direction, 1);
}

/* side * (w[entry] - bound) >= 0, times the divisor. */
static bool add_bound(Context *cx, Separator *separator, size_t entry, double side, double bound,
                      bool strict)
{
    size_t p = separator->p;
    double *row = separator->rows, size = fabs(bound);
    for (size_t j = 0; j < p; j++) {
        set_direction(separator, j);
        row[j] = side * separator->direction[entry];
        size = fmax(size, fabs(row[j]));
    }
    row[p] = -side * bound;
    for (size_t j = 0; j <= p; j++)
        row[j] /= size;
    row[p + 1] = strict ? -1 : 0;
    return program_add_row(cx, separator->program, row, (Range){0, INFINITY});
}

static bool open_program(Context *cx, Separator *separator, Range *ranges)
{
    const Space *space = &separator->contest->problem->space;
    size_t p = separator->p;
    double *row = memset(separator->rows, 0, (p + 2) * sizeof *row);
    for (size_t j = 0; j < p + 2; j++)
        ranges[j] = (Range){j < p ? -1 : 0, 1};
    row[p + 1] = 1;
    program_free(separator->program);
    separator->program = program_new(cx, p + 2, row, ranges);
    row[p] = -1; /* t <= d */
    bool ok =
        separator->program && program_add_row(cx, separator->program, row, (Range){-INFINITY, 0});
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++) {
        Range range = block_range(block);
        for (size_t j = block->start; ok && j < block->start + block->count; j++)
            ok = (range.low == -INFINITY ||
                  add_bound(cx, separator, j, 1, range.low, block->kind == BLOCK_POSITIVE)) &&
                 (range.high == INFINITY || add_bound(cx, separator, j, -1, range.high, false));
    }
    return ok;
}

/* Keeps the leads that fall shortest of the margin in `worst`, the shortest first, and counts them.
 */
static size_t find_shortfalls(const Separator *separator, double margin)
{
    const Contest *contest = separator->contest;
    size_t count = 0, leads = contest->problem->batch.count * contest->decision->lead_count;
    for (size_t lead = 0; lead < leads; lead++) {
        double shortfall = margin * margin_share(separator, lead) - contest->leads[lead];
        if (shortfall <= margin / 16 * margin_share(separator, lead) ||
            demand_of(contest, lead) == LEAD_IGNORED)
            continue;
        if (separator->added[lead] || isnan(shortfall) ||
            (count == separator->most_new && shortfall <= separator->worst[count - 1].shortfall))
            continue;
        size_t at = count < separator->most_new ? count++ : count - 1;
        for (; at > 0 && separator->worst[at - 1].shortfall < shortfall; at--)
            separator->worst[at] = separator->worst[at - 1];
        separator->worst[at] = (Shortfall){shortfall, lead};
    }
    return count;
}

static bool add_leads(Context *cx, Separator *separator, size_t count)
{
    const Contest *contest = separator->contest;
    size_t p = separator->p, n = contest->decision->lead_count;
    Batch chosen = contest->problem->batch;
    for (size_t r = 0; r < count; r++)
        separator->picks[r] = (uint32_t)batch_row(&chosen, separator->worst[r].lead / n);
    chosen.picks = separator->picks;
    chosen.count = count;
    memset(separator->direction, 0, p * sizeof(double));
    if (!contest_leads(cx, contest, &chosen, separator->direction, separator->offsets))
        return false;
    for (size_t j = 0; j < p; j++) {
        set_direction(separator, j);
        if (!contest_leads(cx, contest, &chosen, separator->direction, separator->leads))
            return false;
        for (size_t r = 0; r < count; r++) {
            size_t at = r * n + separator->worst[r].lead % n;
            separator->rows[r * (p + 2) + j] = separator->leads[at] - separator->offsets[at];
        }
    }
    for (size_t r = 0; r < count; r++) {
        size_t lead = separator->worst[r].lead;
        double *row = separator->rows + r * (p + 2), size = 0;
        row[p] = separator->offsets[r * n + lead % n];
        row[p + 1] = -margin_share(separator, lead);
        for (size_t j = 0; j <= p; j++)
            size += fabs(row[j]);
        separator->added[lead] = true;
        if (isfinite(size) && !program_add_row(cx, separator->program, row, (Range){0, INFINITY}))
            return false;
    }
    return true;
}

/* Ends when the margin vanishes, or no row is left to add; then `w` holds the last solution. */
static bool generate_rows(Context *cx, Separator *separator, double *w, bool *found, size_t *rounds)
{
    const Contest *contest = separator->contest;
    const Batch *batch = &contest->problem->batch;
    size_t p = separator->p;
    memset(separator->added, 0, batch->count * contest->decision->lead_count);
    for (;; ++*rounds) {
        Verdict verdict;
        if (!program_solve(cx, separator->program, false, separator->x, &verdict))
            return false;
        *found = verdict == PROGRAM_SOLVED && separator->x[p + 1] > LEAST_MARGIN;
        if (!*found)
            return true;
        to_parameters(separator, memcpy(w, separator->x, p * sizeof *w), separator->x[p]);
        if (!contest_leads(cx, contest, batch, w, contest->leads))
            return false;
        size_t count = find_shortfalls(separator, separator->x[p + 1] / separator->x[p]);
        if (count == 0)
            return true;
        if (!add_leads(cx, separator, count))
            return false;
    }
}

bool contest_separate(Context *cx, const Contest *contest, double *w, bool *found, size_t *rounds)
{
    const Problem *problem = contest->problem;
    size_t p = problem->space.count, n = contest->decision->lead_count, most = p + 8;
    Arena arena = {0};
    Separator separator = {.contest = contest,
                           .p = p,
                           .most_new = most,
                           .x = ARENA_NEW(cx, &arena, double, p + 2),
                           .direction = ARENA_NEW(cx, &arena, double, p),
                           .rows = ARENA_NEW(cx, &arena, double, (most * (p + 2))),
                           .leads = ARENA_NEW(cx, &arena, double, (most * n)),
                           .offsets = ARENA_NEW(cx, &arena, double, (most * n)),
                           .added = ARENA_NEW(cx, &arena, bool, (problem->batch.count * n)),
                           .worst = ARENA_NEW(cx, &arena, Shortfall, most),
                           .picks = ARENA_NEW(cx, &arena, uint32_t, most)};
    Range *ranges = ARENA_NEW(cx, &arena, Range, p + 2);
    bool ok =
        !arena.failed && columns_find(cx, &arena, contest->decision->surrogates[SURROGATE_LOGISTIC],
                                      problem, NULL, &separator.columns);
    *found = false;
    for (int pass = 0; ok && !*found && pass < 2; pass++) {
        separator.allow_ties = pass;
        ok =
            open_program(cx, &separator, ranges) && generate_rows(cx, &separator, w, found, rounds);
    }
    program_free(separator.program);
    arena_free(&arena);
    return ok;
}
