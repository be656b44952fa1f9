/* runtime/solve/search/derivative_free.c: the last resort, which needs only values of the
 * objective.
 *
 * A climb is a random walk that takes any step that is no worse, so it drifts over plateaus, with
 * steps of all sizes, so it needs no scale; GSL's Nelder-Mead simplex then finishes the continuous
 * parameters. Climbs run in rounds, from fresh points and from near the best so far. */
#include <float.h>
#include <gsl/gsl_multimin.h>
#include <math.h>
#include <string.h>

#include "runtime/base/pool.h"
#include "runtime/solve/search/dials.h"

#define BUDGET 4e9         /* losses computed in all, unless `restarts` is given */
#define BUDGET_BY_CALL 3e7 /* where the loss is not compiled */
#define TOLERANCE 1e-10

enum {
    ROUND = 4,
    RESTARTS = 24,
    STEPS_PER_UNKNOWN = 300,
    FEWEST_STEPS = 200,
    MOST_FOR_SIMPLEX = 100,
    SIMPLEX_RUNS = 8
};

typedef struct {
    double *w;
    double objective;
    size_t evaluations;
    bool settled; /* it stopped for want of progress, not of steps */
} Point;

typedef struct {
    const Problem *problem;
    Dials dials;
    size_t *entries, entry_count; /* the continuous parameters */
    const Block **blocks;         /* of each of those */
    const double *start;
    bool floored;
    size_t steps, done; /* of one walk; climbs so far */
    uint64_t key;
    Point best, results[ROUND];
} Search;

typedef struct {
    Context *cx;
    const Search *search;
    Point *point;
    double *trial, *cells;
    bool failed;
} Climb;

/* Moves the trial into the space and takes it if it is no worse. Gives its objective, which is
 * DBL_MAX if an example is rejected or a loss is not finite. */
static double try_trial(Climb *climb)
{
    const Problem *problem = climb->search->problem;
    Tensor trial = doubles(climb->trial, problem->space.count);
    double objective, size = 0;
    climb->point->evaluations++;
    for (size_t j = 0; j < problem->space.count; j++)
        size += fabs(climb->trial[j]);
    if (climb->failed || !isfinite(size))
        return DBL_MAX;
    if (!keep_going(climb->cx) || !space_project(climb->cx, &problem->space, &trial) ||
        !problem_objective(climb->cx, problem, climb->trial, &objective)) {
        climb->failed = !recover(climb->cx);
        return DBL_MAX;
    }
    if (!isfinite(objective))
        return DBL_MAX;
    if (objective <= climb->point->objective) {
        climb->point->objective = objective;
        memcpy(climb->point->w, climb->trial, problem->space.count * sizeof(double));
    }
    return objective;
}

static bool is_over(const Climb *climb)
{
    return climb->failed || (climb->search->floored && climb->point->objective == 0);
}

/* Between 10^low and 10^high, with every power of ten as likely. */
static double any_size(Random *random, double low, double high)
{
    return pow(10, low + (high - low) * random_uniform(random));
}

/* A parameter is often a place among the data, however far from 0 those lie. */
static double any_cell(Climb *climb)
{
    const Batch *batch = &climb->search->problem->batch;
    Random *random = &climb->cx->random;
    const Rows *rows = &batch->inputs[batch->inputs[INPUT_Y].data && random_below(random, 4) == 0];
    if (!rows->data || rows->width == 0)
        return 0;
    rows_read(rows, batch_row(batch, random_below(random, batch->count)), climb->cells);
    return climb->cells[random_below(random, rows->width)];
}

static void move_dial(Climb *climb, const Dial *dial, bool anywhere)
{
    Random *random = &climb->cx->random;
    size_t choices = dial->block->choices, choice = random_below(random, choices);
    if (!anywhere && dial->block->kind == BLOCK_GRID) {
        size_t stride = (size_t)any_size(random, 0, log10((double)choices)) % choices;
        size_t from = block_nearest(dial->block, climb->trial + dial->start);
        choice = (from + (random_below(random, 2) ? stride : choices - stride)) % choices;
    }
    dial_turn(dial, choice, climb->trial);
}

/* Moves a dial or a continuous parameter: by about `size` times its own, or anywhere if that is 0.
 */
static void move_unknown(Climb *climb, size_t unknown, double size)
{
    const Search *search = climb->search;
    Random *random = &climb->cx->random;
    if (unknown >= search->entry_count) {
        move_dial(climb, &search->dials.items[unknown - search->entry_count], size == 0);
        return;
    }
    double *x = &climb->trial[search->entries[unknown]];
    Range range = block_range(search->blocks[unknown]);
    double width = range.high - range.low;
    if (size > 0)
        *x += size * random_normal(random) *
              (random_below(random, 2) && *x != 0 ? fabs(*x)
               : isfinite(width)                  ? width
                                                  : 1);
    else if (isfinite(width))
        *x = range.low + width * random_uniform(random);
    else if (random_below(random, 3) == 0)
        *x = any_cell(climb);
    else
        *x = any_size(random, -1, 1.5) * random_normal(random);
    *x = *x < range.low && range.high == INFINITY ? 2 * range.low - *x : *x;
}

static void walk(Climb *climb)
{
    const Search *search = climb->search;
    Random *random = &climb->cx->random;
    size_t unknowns = search->entry_count + search->dials.count, last_gain = 0;
    for (size_t step = 0; step < search->steps && !is_over(climb); step++) {
        double before = climb->point->objective;
        memcpy(climb->trial, climb->point->w, search->problem->space.count * sizeof(double));
        uint64_t kind = random_below(random, 8);
        double size = kind == 0 || before == INFINITY ? 0 : any_size(random, -3.5, 0.5);
        for (size_t u = 0; kind >= 6 && u < search->entry_count; u++)
            move_unknown(climb, u, size);
        for (bool more = kind < 6 || !search->entry_count; more; more = !random_below(random, 2))
            move_unknown(climb, random_below(random, unknowns), size);
        last_gain = try_trial(climb) < before ? step : last_gain;
    }
    climb->point->settled = 4 * last_gain < 3 * search->steps;
}

static double simplex_value(const gsl_vector *x, void *data)
{
    Climb *climb = data;
    for (size_t u = 0; u < x->size; u++)
        climb->trial[climb->search->entries[u]] = gsl_vector_get(x, u);
    return try_trial(climb);
}

/* A simplex may collapse short of a minimum, so it starts afresh, at changing sizes, until two runs
 * in a row gain nothing. */
static void run_simplex(Climb *climb, gsl_multimin_fminimizer *simplex, double *room)
{
    const Search *search = climb->search;
    Point *point = climb->point;
    size_t n = search->entry_count, idle_runs = 0;
    double tolerance = search->problem->tolerance > 0 ? search->problem->tolerance : TOLERANCE;
    gsl_multimin_function function = {simplex_value, n, climb};
    gsl_vector_view x = gsl_vector_view_array(room, n), sizes = gsl_vector_view_array(room + n, n);
    memcpy(climb->trial, point->w, search->problem->space.count * sizeof(double));
    for (int run = 0; run < SIMPLEX_RUNS && idle_runs < 2 && !is_over(climb); run++) {
        double before = point->objective, mark = before;
        for (size_t u = 0; u < n; u++) {
            room[u] = point->w[search->entries[u]];
            room[n + u] = (run % 2 ? -1e-3 : 0.1) * (room[u] != 0 ? room[u] : 1);
        }
        int status = gsl_multimin_fminimizer_set(simplex, &function, &x.vector, &sizes.vector);
        for (size_t step = 0, idle = 0;
             !status && step < search->steps && idle < 30 + 10 * n && !is_over(climb); step++) {
            status = gsl_multimin_fminimizer_iterate(simplex);
            idle = mark - point->objective > tolerance / 100 * fabs(mark) ? 0 : idle + 1;
            mark = idle ? mark : point->objective;
        }
        idle_runs = before - point->objective > tolerance * fabs(before) ? 0 : idle_runs + 1;
    }
    point->settled = idle_runs >= 2;
}

static bool finish_by_simplex(Climb *climb, double *room)
{
    size_t n = climb->search->entry_count, bytes = (n + 8) * n * sizeof(double);
    if (n == 0 || n > MOST_FOR_SIMPLEX || climb->point->objective == INFINITY)
        return true;
    if (!mem_charge(climb->cx, bytes))
        return false;
    gsl_multimin_fminimizer *simplex =
        gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, n);
    bool ok = simplex || fail_no_memory(climb->cx, bytes);
    if (simplex) {
        run_simplex(climb, simplex, room);
        gsl_multimin_fminimizer_free(simplex);
    }
    mem_refund(climb->cx->runtime, bytes);
    return ok;
}

/* The first climb starts from the given point, odd ones later on from the best with a third of its
 * unknowns thrown anywhere, and the others with all of them so. */
static void choose_start(Climb *climb, size_t number)
{
    const Search *search = climb->search;
    size_t bytes = search->problem->space.count * sizeof(double);
    bool near_best = number >= ROUND && number % 2;
    memcpy(climb->trial, near_best ? search->best.w : search->start, bytes);
    memcpy(climb->point->w, climb->trial, bytes);
    for (size_t u = 0; number > 0 && u < search->entry_count + search->dials.count; u++)
        if (!near_best || random_below(&climb->cx->random, 3) == 0)
            move_unknown(climb, u, 0);
    try_trial(climb);
}

static bool climb_once(Context *cx, size_t number, void *data)
{
    Search *search = data;
    const Rows *inputs = search->problem->batch.inputs;
    size_t p = search->problem->space.count;
    double *room = NEW(cx, double, 3 * p + inputs[INPUT_X].width + inputs[INPUT_Y].width);
    if (!room)
        return false;
    Point point = {search->results[number].w, INFINITY, 0, false};
    Climb climb = {cx, search, &point, room, room + 3 * p, false};
    Random outer = cx->random;
    cx->random = random_stream(search->key, search->done + number);
    choose_start(&climb, search->done + number);
    walk(&climb);
    bool ok = finish_by_simplex(&climb, room + p) && !climb.failed;
    cx->random = outer;
    search->results[number] = point;
    mem_free(room);
    return ok;
}

static bool run_round(Context *cx, Search *search, size_t climbs)
{
    if (search->problem->loss && !parallel_for(cx, climbs, climb_once, search))
        return false;
    for (size_t c = 0; !search->problem->loss && c < climbs; c++) /* the caller's thread only */
        if (!climb_once(cx, c, search))
            return false;
    Point *best = &search->best;
    for (const Point *result = search->results; result < search->results + climbs; result++) {
        best->evaluations += result->evaluations;
        if (clearly_less(result->objective, best->objective)) {
            memcpy(best->w, result->w, search->problem->space.count * sizeof(double));
            best->objective = result->objective;
            best->settled = result->settled;
        }
    }
    search->done += climbs;
    return true;
}

static bool search_all(Context *cx, Search *search, Fit *fit)
{
    const Problem *problem = search->problem;
    double affordable = (problem->loss ? BUDGET : BUDGET_BY_CALL) * problem_share(problem) /
                        (((double)problem->batch.count + 100) * sqrt((double)problem->space.count));
    double wanted = STEPS_PER_UNKNOWN * (double)(search->entry_count + search->dials.count);
    search->steps = problem->iterations
                        ? problem->iterations
                        : (size_t)fmax(FEWEST_STEPS, fmin(wanted, affordable / (4 * ROUND)));
    size_t climbs = problem->restarts ? problem->restarts : RESTARTS;
    do {
        if (!run_round(cx, search, climbs - search->done < ROUND ? climbs - search->done : ROUND) ||
            !report_progress(cx, (Progress){"erm", search->done, climbs, search->best.objective}))
            return false;
        fit->exact = search->floored && search->best.objective == 0;
    } while (search->done < climbs && !fit->exact &&
             (problem->restarts || (double)search->best.evaluations < affordable));
    fit->converged = search->best.settled || fit->exact;
    fit->iterations = search->best.evaluations;
    fit->objective = search->best.objective;
    return fit->objective < INFINITY ||
           problem_objective(cx, problem, search->best.w, &fit->objective);
}

static bool run(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit)
{
    const Space *space = &problem->space;
    Arena arena = {0};
    double *start = ARENA_NEW(cx, &arena, double, space->count);
    Search search = {.problem = problem,
                     .entries = ARENA_NEW(cx, &arena, size_t, space->count),
                     .blocks = ARENA_NEW(cx, &arena, const Block *, space->count),
                     .start = start,
                     .floored = loss_is_nonnegative(problem, structure),
                     .key = random_bits(&cx->random),
                     .best = {w, INFINITY, 0, false}};
    for (size_t c = 0; c < ROUND; c++)
        search.results[c].w = ARENA_NEW(cx, &arena, double, space->count);
    bool ok = !arena.failed && dials_find(cx, &arena, space, &search.dials);
    for (const Block *block = space->blocks; ok && block < space->blocks + space->block_count;
         block++)
        for (size_t i = 0; !block_is_finite(block) && i < block->count; i++) {
            search.blocks[search.entry_count] = block;
            search.entries[search.entry_count++] = block->start + i;
        }
    if (ok) {
        memcpy(start, w, space->count * sizeof *w);
        ok = search_all(cx, &search, fit);
    }
    arena_free(&arena);
    return ok;
}

static const char *obstacle(const Problem *problem, const Structure *structure)
{
    (void)problem, (void)structure;
    return NULL;
}

const Solver derivative_free_solver = {
    .name = "derivative-free",
    .method = "it searches by random walks and the Nelder-Mead simplex from several starts, with "
              "no proof",
    .obstacle = obstacle,
    .run = run,
};
