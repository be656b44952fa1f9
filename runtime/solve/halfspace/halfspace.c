/* runtime/solve/halfspace/halfspace.c: the zero-one loss on halfspaces, and its like (decision.h).
 *
 * If every example can have its cheapest outcome, linear programming finds how, and the formula
 * itself confirms it. Otherwise the problem is NP-hard: convex surrogates are fitted, a sigmoid is
 * sharpened from the best of them, and exact searches along lines finish. */
#include <math.h>
#include <string.h>

#include "runtime/solve/halfspace/decision.h"

#define LINE_BUDGET 2e6 /* examples times line searches, past the first few */

enum {
    MOST_FOR_SIMPLEX = 128, /* parameters; beyond, the hinge fit is the linear program */
    SHARPENINGS = 5,
    SHARPENING_STEPS = 30,
    FEWEST_LINES = 4,
    MOST_LINES = 400,
    HALVINGS = 60
};

typedef struct {
    Contest contest;
    double floor; /* the objective if every example had its cheapest outcome */
    double *w, *candidate, *direction;
    Fit *fit;
} Halfspace;

static size_t parameter_bytes(const Halfspace *search)
{
    return search->contest.problem->space.count * sizeof(double);
}

static bool at_floor(const Halfspace *search)
{
    return !clearly_less(search->floor, search->fit->objective);
}

/* Keeps the candidate, moved into the space, if it is no worse than the best so far. */
static bool offer(Context *cx, Halfspace *search)
{
    const Problem *problem = search->contest.problem;
    Tensor candidate = doubles(search->candidate, problem->space.count);
    double objective;
    for (size_t j = 0; j < problem->space.count; j++)
        if (!isfinite(search->candidate[j]))
            return true;
    if (!space_project(cx, &problem->space, &candidate))
        return false;
    if (problem_objective(cx, problem, search->candidate, &objective) &&
        objective <= search->fit->objective) {
        search->fit->objective = objective;
        memcpy(search->w, search->candidate, parameter_bytes(search));
    }
    return recover(cx);
}

static void scale(const Halfspace *search, const double *from, double factor)
{
    for (size_t j = 0; j < search->contest.problem->space.count; j++)
        search->candidate[j] = factor * from[j];
}

/* A halfspace is often the same at any length, and a shorter one may fit a ball or a penalty. */
static bool offer_shorter(Context *cx, Halfspace *search, const double *from)
{
    const Problem *problem = search->contest.problem;
    bool length_matters =
        problem->l1 > 0 || problem->l2 > 0 || space_has(&problem->space, BLOCK_BALL);
    memcpy(search->direction, from, parameter_bytes(search));
    for (int halving = 0; halving < (length_matters ? HALVINGS : 1); halving++) {
        scale(search, search->direction, ldexp(1, -halving));
        if (!offer(cx, search))
            return false;
        if (at_floor(search))
            break;
    }
    return true;
}

/* Scales the best so far, if that does no harm, so that its leads are about 1. */
static bool offer_unit_leads(Context *cx, Halfspace *search)
{
    const Contest *contest = &search->contest;
    size_t count = contest->problem->batch.count * contest->decision->lead_count;
    if (!contest_leads(cx, contest, &contest->problem->batch, search->w, contest->leads))
        return false;
    double mean = 0;
    for (size_t lead = 0; lead < count; lead++)
        mean += fabs(contest->leads[lead]) / (double)count;
    scale(search, search->w, exp2(-round(log2(mean))));
    return offer(cx, search);
}

/* Goes from the candidate. A surrogate that fails is only one candidate less. */
static bool fit_surrogate(Context *cx, Halfspace *search, Surrogate kind, size_t iterations)
{
    const Problem *problem = search->contest.problem;
    Problem surrogate = {.loss = search->contest.decision->surrogates[kind],
                         .batch = problem->batch,
                         .space = problem->space,
                         .start_given = true,
                         .iterations = iterations,
                         .restarts = 1};
    Tensor start = doubles(search->candidate, problem->space.count);
    Fit fit = {0};
    if (!space_project(cx, &problem->space, &start) ||
        !erm_solve(cx, &surrogate, search->candidate, &fit))
        return recover(cx);
    search->fit->iterations += fit.iterations;
    return offer(cx, search);
}

static bool fit_surrogates(Context *cx, Halfspace *search)
{
    memset(search->candidate, 0, parameter_bytes(search));
    if (!fit_surrogate(cx, search, SURROGATE_HINGE, 0))
        return false;
    memset(search->candidate, 0, parameter_bytes(search));
    if (!at_floor(search) && !fit_surrogate(cx, search, SURROGATE_LOGISTIC, 0))
        return false;
    for (int round = 0; round < SHARPENINGS && !at_floor(search); round++) {
        scale(search, search->candidate, 2);
        if (!fit_surrogate(cx, search, SURROGATE_SIGMOID, SHARPENING_STEPS))
            return false;
    }
    return true;
}

/* Where an example starts or stops winning along a line. */
typedef struct {
    double at, gain;
} Event;

static size_t list_events(const Contest *contest, Event *events)
{
    const Batch *batch = &contest->problem->batch;
    size_t n = contest->decision->lead_count, count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const double *terms = contest_terms(contest, i);
        double from = -INFINITY, to = INFINITY;
        for (size_t c = 0; c < n; c++) {
            double lead = contest->leads[i * n + c], rate = contest->rates[i * n + c] - lead;
            if (terms[TERM_DEMANDS + c] == LEAD_IGNORED || (rate == 0 && lead > 0))
                continue;
            if (rate > 0)
                from = fmax(from, -lead / rate);
            else
                to = rate < 0 ? fmin(to, -lead / rate) : -INFINITY;
        }
        double stake = terms[TERM_STAKE] * example_weight(batch, i);
        if (from < to && from > -INFINITY)
            events[count++] = (Event){from, stake};
        if (from < to && to < INFINITY)
            events[count++] = (Event){to, -stake};
    }
    return count;
}

/* The middle of the stretch of the line in which most is won. */
static double best_step(const Event *events, size_t count)
{
    if (count == 0)
        return 0;
    double won = 0, most = 0, step = events[0].at - fmax(1, fabs(events[0].at));
    for (size_t e = 0; e < count; e++) {
        double at = events[e].at,
               next = e + 1 < count ? events[e + 1].at : at + 2 * fmax(1, fabs(at));
        won += events[e].gain;
        if (next > at && won > most)
            most = won, step = at / 2 + next / 2;
    }
    return step;
}

/* Lines along one parameter alternate with lines that change all in proportion to their sizes. */
static bool search_line(Context *cx, Halfspace *search, size_t turn, Event *events)
{
    const Contest *contest = &search->contest;
    size_t p = contest->problem->space.count;
    for (size_t j = 0; j < p; j++) {
        double size = search->w[j] != 0 ? search->w[j] : 1;
        search->direction[j] =
            size * (turn % 2 ? random_normal(&cx->random) : j == p - 1 - turn / 2 % p);
        search->candidate[j] = search->w[j] + search->direction[j];
    }
    if (!contest_leads(cx, contest, &contest->problem->batch, search->w, contest->leads) ||
        !contest_leads(cx, contest, &contest->problem->batch, search->candidate, contest->rates))
        return false;
    size_t count = list_events(contest, events);
    if (!sort_records(cx, events, count, sizeof *events))
        return false;
    double step = best_step(events, count);
    for (size_t j = 0; j < p; j++)
        search->candidate[j] = search->w[j] + step * search->direction[j];
    search->fit->iterations++;
    return offer(cx, search) &&
           report_progress(cx, (Progress){"erm", turn, 0, search->fit->objective});
}

static bool search_lines(Context *cx, Arena *arena, Halfspace *search)
{
    const Problem *problem = search->contest.problem;
    size_t m = problem->batch.count;
    double lines =
        fmin(MOST_LINES, FEWEST_LINES + LINE_BUDGET / (double)m) * problem_share(problem);
    lines = problem->iterations ? (double)problem->iterations : lines;
    Event *events = ARENA_NEW(cx, arena, Event, 2 * m);
    search->contest.rates = ARENA_NEW(cx, arena, double, m * search->contest.decision->lead_count);
    bool ok = !arena->failed;
    for (size_t turn = 0; ok && (double)turn < lines && !at_floor(search); turn++)
        ok = search_line(cx, search, turn, events);
    return ok;
}

static bool read_terms(Context *cx, Halfspace *search)
{
    const Contest *contest = &search->contest;
    const Batch *batch = &contest->problem->batch;
    Tensor parameters = doubles(search->w, contest->problem->space.count);
    Tensor terms =
        doubles(contest->terms, batch->count * (TERM_DEMANDS + contest->decision->lead_count));
    if (!formula_values(cx, contest->decision->terms, &parameters, batch, &terms))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        search->floor += contest_terms(contest, i)[TERM_LEAST] * example_weight(batch, i);
    search->floor /= batch_weight(batch);
    return true;
}

static bool minimize_loss(Context *cx, Arena *arena, Halfspace *search)
{
    bool found = false;
    search->fit->objective = INFINITY;
    scale(search, search->w, 1);
    if (!read_terms(cx, search) || !offer(cx, search))
        return false;
    if (search->contest.problem->space.count <= MOST_FOR_SIMPLEX &&
        !contest_separate(cx, &search->contest, search->candidate, &found,
                          &search->fit->iterations))
        return false;
    if (found && !offer_shorter(cx, search, search->candidate))
        return false;
    return at_floor(search) || (fit_surrogates(cx, search) && search_lines(cx, arena, search) &&
                                offer_unit_leads(cx, search));
}

/* A penalty comes last, since shortening mostly takes it away. */
static bool solve(Context *cx, Arena *arena, Halfspace *search)
{
    const Problem *problem = search->contest.problem;
    Problem unpenalized = *problem;
    unpenalized.l1 = unpenalized.l2 = 0;
    search->contest.problem = &unpenalized;
    bool ok = minimize_loss(cx, arena, search);
    search->contest.problem = problem;
    search->fit->objective = INFINITY;
    ok = ok && offer_shorter(cx, search, search->w);
    search->fit->exact = at_floor(search);
    search->fit->converged = true;
    return ok;
}

static bool run(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit)
{
    (void)structure;
    const Decision *decision = decision_of(cx, problem->loss);
    if (!decision)
        return false;
    size_t m = problem->batch.count, n = decision->lead_count, p = problem->space.count;
    Arena arena = {0};
    Halfspace search = {.contest = {problem, decision,
                                    ARENA_NEW(cx, &arena, double, (m * (TERM_DEMANDS + n))),
                                    ARENA_NEW(cx, &arena, double, (m * n)), NULL},
                        .w = w,
                        .candidate = ARENA_NEW(cx, &arena, double, p),
                        .direction = ARENA_NEW(cx, &arena, double, p),
                        .fit = fit};
    bool ok = !arena.failed && solve(cx, &arena, &search);
    arena_free(&arena);
    return ok;
}

#define NO_DECISION "the loss does not rest on one comparison of linear scores"

static const char *obstacle(const Problem *problem, const Structure *structure)
{
    if (!structure)
        return NOT_COMPILED;
    if (!space_is_continuous(&problem->space))
        return "some parameters are finite";
    return structure->draws ? NO_DECISION : NULL;
}

static bool inspect(Context *cx, const Problem *problem, const char **found)
{
    const Decision *decision = decision_of(cx, problem->loss);
    if (decision && !decision->found)
        *found = NO_DECISION;
    return decision != NULL;
}

const Solver halfspace_solver = {
    .name = "halfspace",
    .method = "it finds a halfspace that gets every example right if there is one, and otherwise "
              "improves on "
              "hinge and logistic fits, with no proof",
    .obstacle = obstacle,
    .run = run,
    .inspect = inspect,
};
