/* runtime/solve/piecewise/working_set.c: runs the interior-point method on the examples that
 * matter.
 *
 * Near the optimum most examples stay on one piece, and together they are a linear term (Portnoy
 * and Koenker 1997). A fit to a quarter of the sample tells which. That term is never above their
 * true loss, so the smaller problem's bound holds for the whole, and the formula says whether it is
 * met. If not, examples that changed their piece join the set. */
#include <math.h>
#include <string.h>

#include "runtime/array/sort.h"
#include "runtime/solve/piecewise/interior.h"
#include "runtime/solve/smooth/descent.h"
#include "runtime/solve/structure/design.h"

#define BAND 6.0             /* times sqrt(p m): the examples that a pilot leaves in doubt */
#define PILOT_TOLERANCE 1e-6 /* a pilot's error is that of its sample */

enum { PILOT_SHARE = 4, FEWEST_EXAMPLES = 2000 };

typedef struct {
    const Piecewise *whole;
    double *pilot, *slope;
    double *pilot_scores, *scores; /* by example */
    double *distances, *order;     /* from a kink, at the pilot; and the examples by that, from 1 */
    bool *chosen;
    size_t chosen_count, banded;
    uint32_t *positions;
} WorkingSet;

static bool minimize(Context *cx, const Piecewise *task, double *w, Outcome *outcome);

/* Minimises over some examples of `task`: as a sample of their own, or as a part of the whole. */
static bool on_examples(Context *cx, Piecewise task, const uint32_t *positions, size_t count,
                        bool pilot, double *w, Outcome *outcome)
{
    Problem problem = *task.problem;
    Pieces pieces;
    bool ok = pieces_select(cx, task.pieces, positions, count, &pieces);
    uint32_t *picks = ok ? NEW(cx, uint32_t, count) : NULL;
    for (size_t n = 0; picks && n < count; n++)
        picks[n] = (uint32_t)batch_row(&problem.batch, positions[n]);
    problem.batch.picks = picks;
    problem.batch.count = count;
    task.problem = &problem;
    task.pieces = &pieces;
    if (picks && pilot) {
        problem.tolerance = fmax(problem.tolerance, PILOT_TOLERANCE);
        task.weight = batch_weight(&problem.batch);
    }
    ok = picks && (pilot ? minimize : interior_minimize)(cx, &task, w, outcome);
    pieces_free(&pieces);
    mem_free(picks);
    return ok;
}

static const double *highest_line(const Pieces *pieces, size_t term, const double *scores)
{
    const double *highest = pieces_line(pieces, pieces->first_pieces.items[term]);
    const double *end = pieces_line(pieces, pieces->first_pieces.items[term + 1]);
    for (const double *line = highest + pieces->k + 1; line < end; line += pieces->k + 1)
        if (line_at(line, scores, pieces->k) > line_at(highest, scores, pieces->k))
            highest = line;
    return highest;
}

/* How far the example's scores may move before one of its terms changes its piece. */
static double distance_to_kink(const Pieces *pieces, size_t example, const double *scores)
{
    size_t k = pieces->k;
    double least = INFINITY;
    for (size_t t = pieces->first_terms.items[example]; t < pieces->first_terms.items[example + 1];
         t++) {
        const double *highest = highest_line(pieces, t, scores);
        for (size_t j = pieces->first_pieces.items[t]; j < pieces->first_pieces.items[t + 1]; j++) {
            const double *line = pieces_line(pieces, j);
            double closing = 0;
            for (size_t c = 0; c < k; c++)
                closing += fabs(line[c] - highest[c]);
            double lead = line_at(highest, scores, k) - line_at(line, scores, k);
            least = lead < least * closing ? lead / closing : least;
        }
    }
    return least;
}

static void widen_band(WorkingSet *set, size_t banded)
{
    for (; set->banded < banded && set->banded < set->whole->pieces->examples; set->banded++) {
        size_t example = (size_t)set->order[set->banded] - 1;
        set->chosen_count += !set->chosen[example];
        set->chosen[example] = true;
    }
}

static bool solve_chosen(Context *cx, WorkingSet *set, double *w, Outcome *outcome)
{
    Piecewise task = *set->whole;
    const Pieces *pieces = task.pieces;
    const Batch *batch = &task.problem->batch;
    size_t k = pieces->k, count = 0;
    double *pulls = memset(set->scores, 0, batch->count * k * sizeof *pulls);
    for (size_t i = 0; i < batch->count; i++) {
        if (set->chosen[i]) {
            set->positions[count++] = (uint32_t)i;
            continue;
        }
        double mass = example_weight(batch, i) / task.weight;
        for (size_t t = pieces->first_terms.items[i]; t < pieces->first_terms.items[i + 1]; t++) {
            const double *line = highest_line(pieces, t, set->pilot_scores + i * k);
            task.level += mass * line_at(line, set->pilot_scores + i * k, k);
            for (size_t c = 0; c < k; c++)
                pulls[i * k + c] += mass * line[c];
        }
    }
    task.from = set->pilot;
    task.slope = set->slope;
    return design_transposed(cx, task.problem->loss, batch, pulls, set->slope) &&
           on_examples(cx, task, set->positions, count, false, w, outcome);
}

/* Lists in `positions` the examples outside the set that are on another piece at `scores`. */
static size_t list_strays(const WorkingSet *set)
{
    const Pieces *pieces = set->whole->pieces;
    size_t count = 0;
    for (size_t i = 0; i < pieces->examples; i++) {
        bool strays = false;
        for (size_t t = pieces->first_terms.items[i];
             !set->chosen[i] && t < pieces->first_terms.items[i + 1]; t++)
            strays |= highest_line(pieces, t, set->scores + i * pieces->k) !=
                      highest_line(pieces, t, set->pilot_scores + i * pieces->k);
        if (strays)
            set->positions[count++] = (uint32_t)i;
    }
    return count;
}

static double tolerance_of(const Problem *problem)
{
    return problem->tolerance > 0 ? problem->tolerance : INTERIOR_TOLERANCE;
}

static bool grow_set(Context *cx, WorkingSet *set, double *w, Outcome *outcome)
{
    const Problem *problem = set->whole->problem;
    for (size_t iterations = 0;;) {
        bool whole = set->chosen_count > problem->batch.count / 2;
        if (!(whole ? interior_minimize(cx, set->whole, w, outcome)
                    : solve_chosen(cx, set, w, outcome)))
            return false;
        outcome->iterations = iterations += outcome->iterations;
        if (whole)
            return true;
        if (!outcome->fell && !problem_objective(cx, problem, w, &outcome->objective)) {
            outcome->objective = INFINITY;
            return recover(cx);
        }
        if (outcome->objective - outcome->bound <= 10 * tolerance_of(problem) * outcome->unit)
            return true;
        if (!design_scores(cx, problem->loss, &problem->batch, w, set->scores))
            return false;
        size_t strays = list_strays(set);
        if (strays == 0 && outcome->bound > -INFINITY)
            return true;
        for (size_t n = 0; strays < set->banded && n < strays; n++, set->chosen_count++)
            set->chosen[set->positions[n]] = true;
        widen_band(set, set->banded + set->banded / (strays < set->banded / 8 ? 4 : 1));
    }
}

static bool start_set(Context *cx, WorkingSet *set, size_t band)
{
    const Piecewise *whole = set->whole;
    const Batch *batch = &whole->problem->batch;
    size_t m = batch->count;
    Batch spread = batch_spread(&(Batch){.count = m}, m / PILOT_SHARE, set->positions);
    Outcome outcome = {0};
    if (whole->pilot)
        dense_copy(set->pilot, whole->pilot, whole->problem->space.count);
    if ((!whole->pilot &&
         !on_examples(cx, *whole, spread.picks, spread.count, true, set->pilot, &outcome)) ||
        !design_scores(cx, whole->problem->loss, batch, set->pilot, set->pilot_scores))
        return false;
    for (size_t i = 0; i < m; i++)
        set->distances[i] =
            distance_to_kink(whole->pieces, i, set->pilot_scores + i * whole->pieces->k);
    Tensor distances = doubles(set->distances, m);
    if (!sort_positions(cx, &distances, false, set->order))
        return false;
    widen_band(set, outcome.fell || !isfinite(outcome.objective) ? m : band);
    return true;
}

static bool minimize(Context *cx, const Piecewise *task, double *w, Outcome *outcome)
{
    size_t m = task->pieces->examples, k = task->pieces->k, p = task->problem->space.count;
    size_t band = task->pilot ? p + m / 50 : (size_t)(BAND * sqrt((double)p * (double)m));
    if ((task->pilot ? 2 * band > m : m < FEWEST_EXAMPLES || 3 * band > m) ||
        task->problem->iterations)
        return interior_minimize(cx, task, w, outcome);
    Arena arena = {0};
    WorkingSet set = {.whole = task,
                      .pilot = ARENA_NEW(cx, &arena, double, p),
                      .slope = ARENA_NEW(cx, &arena, double, p),
                      .pilot_scores = ARENA_NEW(cx, &arena, double, (m * k)),
                      .scores = ARENA_NEW(cx, &arena, double, (m * k)),
                      .order = ARENA_NEW(cx, &arena, double, m),
                      .chosen = ARENA_NEW(cx, &arena, bool, m),
                      .positions = ARENA_NEW(cx, &arena, uint32_t, m)};
    set.distances = set.scores;
    bool ok = !arena.failed && start_set(cx, &set, band) && grow_set(cx, &set, w, outcome);
    arena_free(&arena);
    return ok;
}

#define BOTTOMLESS "the objective has no minimum: it falls without bound"

/* It starts from the member nearest to 0, whatever the caller's start: the path is found from the
 * middle of the slacks, and a random start on raw columns is far from there. */
bool interior_solve(Context *cx, const Problem *problem, const Structure *structure,
                    const Pieces *pieces, const double *pilot, double *w, Fit *fit)
{
    Tensor origin = doubles(NEW(cx, double, problem->space.count), problem->space.count);
    Outcome outcome;
    Piecewise task = {problem,
                      pieces,
                      batch_weight(&problem->batch),
                      origin.data,
                      .floor = loss_is_nonnegative(problem, structure) ? 0 : -INFINITY,
                      .pilot = pilot};
    bool ok = origin.data && space_project(cx, &problem->space, &origin) &&
              minimize(cx, &task, w, &outcome);
    mem_free(origin.data);
    if (!ok)
        return false;
    if (outcome.fell)
        return fail(cx, BOTTOMLESS);
    double gap = (outcome.objective - fmax(outcome.bound, task.floor)) / outcome.unit;
    fit->objective = outcome.objective;
    fit->iterations = outcome.iterations;
    fit->exact = gap <= INTERIOR_PROVED && !outcome.cancels;
    fit->converged = gap <= fmax(100 * INTERIOR_PROVED, 10 * problem->tolerance);
    return true;
}

static bool run(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit)
{
    Pieces pieces;
    bool convex, ok = pieces_find(cx, problem, structure->score_count, &pieces, &convex);
    if (ok && convex)
        ok = interior_solve(cx, problem, structure, &pieces, NULL, w, fit);
    else
        fit->solver = NULL;
    pieces_free(&pieces);
    /* With no kink, wall or penalty, the multipliers cannot cancel unless the objective is level.
     */
    bool plane = structure->facts[problem->loss->output].form == FORM_AFFINE &&
                 problem->l1 + problem->l2 == 0 && space_is_free(&problem->space);
    return ok && (!plane || !fit->solver || fit->converged || fail(cx, BOTTOMLESS));
}

static const char *obstacle(const Problem *problem, const Structure *structure)
{
    const char *found = pieces_obstacle(structure);
    if (found)
        return found;
    if (!space_is_continuous(&problem->space) || space_has(&problem->space, BLOCK_DEFINITE))
        return "it keeps only intervals, balls and simplices";
    return problem->space.count > MOST_DENSE_PARAMETERS ? "there are too many parameters" : NULL;
}

const Solver interior_point_solver = {
    .name = "interior-point",
    .method = "it checks that each example's loss is convex, solves the linear or quadratic "
              "program with one "
              "Gram matrix a step, and ends on a vertex",
    .obstacle = obstacle,
    .run = run,
    .inspect = pieces_inspect,
    .trust = TRUST_EXACT_ON_DATA,
};
