/* runtime/solve/search/gaps.c: search over the cells (cuts.h) of parameters that are only compared.
 *
 * Sweeps (sweep.h) from every setting of the other parameters are exact. Past the budget, pairs
 * take turns from several starts. */
#include <math.h>
#include <string.h>

#include "runtime/base/pool.h"
#include "runtime/solve/search/sweep.h"

#define BUDGET 4e9         /* steps of about a nanosecond, for the exact search */
#define DESCENT_BUDGET 1e9 /* likewise, after which no further start is made */

enum { RESTARTS = 40, WAVE = 16, SWEEPS_PER_TASK = 16, PARTNERS = 7 };

typedef struct {
    double objective;
    size_t *cells;
    size_t sweeps;
} Result;

typedef struct {
    Sweep model;   /* with no work space */
    Sweep *sweeps; /* by seat, each opened on first use */
    Arena *arenas;
    const Context *caller;
    const Axis *first, *second; /* the exact search sweeps these, and counts through the others */
    uint64_t key, wave_start, settings;
    Result best, results[WAVE];
} Search;

static Sweep *own_sweep(Context *cx, Search *search)
{
    int seat = parallel_seat(search->caller, cx);
    Sweep *sweep = &search->sweeps[seat];
    if (sweep->problem)
        return search->arenas[seat].failed ? (fail_no_memory(cx, 0), NULL) : sweep;
    *sweep = search->model;
    return sweep_open(cx, &search->arenas[seat], sweep) ? sweep : NULL;
}

/* Keeps the sweep's cells if the formula itself finds them better than the result so far. */
static bool offer(Context *cx, Sweep *sweep, Result *result)
{
    size_t p = sweep->problem->space.count;
    for (size_t j = 0; j < p; j++)
        sweep->parameters[j] = sweep->axes[j].values[sweep->cells[j]];
    double objective;
    if (!problem_objective(cx, sweep->problem, sweep->parameters, &objective))
        objective = INFINITY; /* a rejected example is reported if nothing better turns up */
    if (clearly_less(objective, result->objective) || result->objective == INFINITY) {
        result->objective = isnan(objective) ? INFINITY : objective;
        memcpy(result->cells, sweep->cells, p * sizeof *sweep->cells);
    }
    return recover(cx);
}

static bool count_through(Context *cx, size_t number, void *data)
{
    Search *search = data;
    Sweep *sweep = own_sweep(cx, search);
    Result *result = &search->results[number];
    uint64_t setting = (search->wave_start + number) * SWEEPS_PER_TASK;
    for (; sweep && setting < search->settings && result->sweeps < SWEEPS_PER_TASK; setting++) {
        uint64_t rest = setting;
        for (const Axis *axis = sweep_stand_in(sweep); axis-- > sweep->axes;)
            if (axis != search->first && axis != search->second) {
                sweep->cells[axis - sweep->axes] = rest % axis->cell_count;
                rest /= axis->cell_count;
            }
        double total, bar = fmin(result->objective, search->best.objective) * sweep->weight;
        if (!sweep_pair(cx, sweep, search->first, search->second, &total) ||
            (total < bar - sweep->slack && !offer(cx, sweep, result)))
            return false;
        result->sweeps++;
    }
    return sweep != NULL;
}

/* The first two starts make the comparisons all true and all false, which opens a box wide. Later
 * ones open or scatter some parameters of the best so far, or scatter all. */
static void choose_start(const Search *search, uint64_t start, Random *random, size_t *cells)
{
    size_t p = search->model.problem->space.count;
    for (size_t j = 0; j < p; j++) {
        const Axis *axis = &search->model.axes[j];
        bool afresh = search->wave_start == 0 || start % 4 == 3;
        if (!afresh && random_below(random, 2))
            cells[j] = search->best.cells[j];
        else if (start < 2 || (!afresh && start % 4 == 0))
            cells[j] = axis->holds_low == (start != 1) ? 0 : axis->cell_count - 1;
        else
            cells[j] = random_below(random, axis->cell_count);
    }
}

static bool descend(Context *cx, size_t number, void *data)
{
    Search *search = data;
    Sweep *sweep = own_sweep(cx, search);
    if (!sweep)
        return false;
    Result *result = &search->results[number];
    size_t p = sweep->problem->space.count, patience = p * (p - 1 < PARTNERS ? p - 1 : PARTNERS);
    Random random = random_stream(search->key, search->wave_start + number);
    choose_start(search, search->wave_start + number, &random, sweep->cells);
    size_t turn = random_below(&random, p * p);
    double least = INFINITY, total;
    for (size_t idle = 0; 2 * idle < patience; turn++, result->sweeps++) {
        const Axis *a = &sweep->axes[turn % p];
        const Axis *b = &sweep->axes[(turn % p + 1 + turn / p % (p - 1)) % p];
        if (!sweep_pair(cx, sweep,
                        sweep_table_size(sweep, a, b) > MOST_TABLE ? sweep_stand_in(sweep) : a, b,
                        &total))
            return false;
        idle = total < least - sweep->slack ? 0 : idle + 1;
        least = fmin(least, total);
    }
    return offer(cx, sweep, result);
}

static bool run_wave(Context *cx, Search *search, size_t tasks, Task *task, size_t all)
{
    size_t p = search->model.problem->space.count;
    for (size_t t = 0; t < tasks; t++)
        search->results[t] = (Result){INFINITY, search->results[t].cells, 0};
    if (!parallel_for(cx, tasks, task, search))
        return false;
    for (const Result *result = search->results; result < search->results + tasks; result++) {
        search->best.sweeps += result->sweeps;
        if (clearly_less(result->objective, search->best.objective)) {
            search->best.objective = result->objective;
            memcpy(search->best.cells, result->cells, p * sizeof *result->cells);
        }
    }
    search->wave_start += tasks;
    return report_progress(cx, (Progress){"erm", search->wave_start, all, search->best.objective});
}

/* Picks the axes that the exact search sweeps: those with most cells, in the order of the
 * parameters. Gives the number of sweeps. */
static double plan_count(Search *search)
{
    const Axis *axes = search->model.axes, *none = sweep_stand_in(&search->model);
    const Axis *largest = axes, *next = none;
    for (const Axis *axis = axes + 1; axis < none; axis++)
        if (axis->cell_count >= largest->cell_count)
            next = largest, largest = axis;
        else if (axis->cell_count >= next->cell_count)
            next = axis;
    if (sweep_table_size(&search->model, largest, next) > MOST_TABLE)
        next = none;
    search->first = next == none || next < largest ? next : largest;
    search->second = search->first == next ? largest : next;
    double settings = 1;
    for (const Axis *axis = axes; axis < none; axis++)
        settings *= axis == largest || axis == next ? 1 : (double)axis->cell_count;
    return settings;
}

static bool search_cells(Context *cx, Search *search, bool floored, Fit *fit)
{
    const Problem *problem = search->model.problem;
    double settings = plan_count(search), share = problem_share(problem);
    double cost = sweep_cost(&search->model, search->first, search->second);
    bool affordable = settings == 1 || settings * cost <= BUDGET * share;
    size_t starts = affordable ? 2 : problem->restarts ? problem->restarts : RESTARTS;
    while (settings > SWEEPS_PER_TASK * 4 || !affordable) {
        if (!run_wave(cx, search, 2, descend, starts))
            return false;
        if (search->wave_start >= starts || (floored && search->best.objective == 0) ||
            (!problem->restarts && (double)search->best.sweeps * cost > DESCENT_BUDGET * share))
            break;
    }
    search->settings = affordable ? (uint64_t)settings : 0;
    uint64_t tasks = (search->settings + SWEEPS_PER_TASK - 1) / SWEEPS_PER_TASK;
    search->wave_start = 0;
    while (search->wave_start < tasks && !(floored && search->best.objective == 0)) {
        uint64_t left = tasks - search->wave_start;
        if (!run_wave(cx, search, left < WAVE ? left : WAVE, count_through, tasks))
            return false;
    }
    fit->exact = affordable || (floored && search->best.objective == 0);
    fit->converged = true;
    fit->iterations = search->best.sweeps;
    return true;
}

static bool settle(Context *cx, Search *search, double *w, Fit *fit)
{
    Sweep *sweep = own_sweep(cx, search);
    if (!sweep)
        return false;
    size_t p = sweep->problem->space.count;
    memcpy(sweep->cells, search->best.cells, p * sizeof *sweep->cells);
    for (size_t j = 0; j < p; j++) {
        if (!sweep_prefer_gap(cx, sweep, &sweep->axes[j]))
            return false;
        w[j] = sweep->axes[j].values[sweep->cells[j]];
    }
    return problem_objective(cx, sweep->problem, w, &fit->objective);
}

static bool run(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit)
{
    size_t p = problem->space.count, seats = (size_t)parallel_width(cx);
    Arena arena = {0};
    const Comparisons *comparisons = comparisons_of(cx, problem->loss);
    const Axis *axes = comparisons ? axes_find(cx, &arena, problem, comparisons, w) : NULL;
    Search search = {.model = {.problem = problem,
                               .comparisons = comparisons,
                               .axes = axes,
                               .weight = batch_weight(&problem->batch)},
                     .sweeps = ARENA_NEW(cx, &arena, Sweep, seats),
                     .arenas = ARENA_NEW(cx, &arena, Arena, seats),
                     .caller = cx,
                     .key = p > 2 ? random_bits(&cx->random) : 0,
                     .best = {INFINITY, ARENA_NEW(cx, &arena, size_t, p), 0}};
    for (size_t t = 0; t < WAVE; t++)
        search.results[t].cells = ARENA_NEW(cx, &arena, size_t, p);
    bool ok = axes && !arena.failed &&
              search_cells(cx, &search, loss_is_nonnegative(problem, structure), fit) &&
              settle(cx, &search, w, fit);
    for (size_t seat = 0; search.arenas && seat < seats; seat++)
        arena_free(&search.arenas[seat]);
    arena_free(&arena);
    return ok;
}

#define NOT_COMPARED "the parameters are not only compared with features"

static const char *obstacle(const Problem *problem, const Structure *structure)
{
    if (!structure)
        return NOT_COMPILED;
    if (structure->draws)
        return "the loss takes random draws";
    for (size_t b = 0; b < problem->space.block_count; b++) {
        const Block *block = &problem->space.blocks[b];
        if (block->kind > BLOCK_GRID ||
            (block->kind == BLOCK_GRID &&
             (block->low > block->high || problem->l1 > 0 || problem->l2 > 0)))
            return "a parameter's set is neither an interval nor a rising grid without a penalty";
    }
    return structure->smooth ? NOT_COMPARED : NULL;
}

static bool inspect(Context *cx, const Problem *problem, const char **found)
{
    const Comparisons *comparisons = comparisons_of(cx, problem->loss);
    if (comparisons && !comparisons->only_compared)
        *found = NOT_COMPARED;
    return comparisons != NULL;
}

const Solver gap_solver = {
    .name = "gaps",
    .method = "the parameters are only compared with features, so it sorts the sample "
              "and searches the gaps, exactly if that is within its budget",
    .obstacle = obstacle,
    .run = run,
    .inspect = inspect,
};
