/* runtime/solve/gaps.c: search over the cells (cuts.h) of parameters that are only compared.
 *
 * The one step is a sweep, which finds the best cells of two parameters while the rest stay put.
 * Each example's loss is tabulated over its own few cuts; the first parameter then moves through
 * its cells, while a tree of prefix sums over the second's gives the best of those: O(m log m).
 * Sweeps from every setting of the other parameters are exact. Past the budget, pairs take turns
 * from several starts. */
#include <math.h>
#include <string.h>

#include "runtime/base/pool.h"
#include "runtime/solve/cuts.h"

#define BUDGET 4e9         /* steps of about a nanosecond, for the exact search */
#define DESCENT_BUDGET 1e9 /* likewise, after which no further start is made */
#define MOST_TABLE 5e7     /* losses that a sweep of two parameters may tabulate */
#define ROUNDING 1e-13     /* of a sweep's running sums, relative to the losses in them */

enum { RESTARTS = 40, WAVE = 16, SWEEPS_PER_TASK = 16, PARTNERS = 7 };

typedef struct {
    double sum, least; /* of a stretch of differences, and of its prefixes */
} Span;

/* One thread's work space. */
typedef struct {
    const Problem *problem;
    const Comparisons *comparisons;
    const Axis *axes;
    double weight;
    size_t *cells;        /* the current one of each parameter */
    double *parameters;   /* for the probe */
    double *given;        /* likewise: two values for each example */
    double *table;        /* by passed cuts of the first axis, of the second, then example */
    uint32_t *entered[2]; /* by passed cuts, then example: the cell where that stretch begins */
    uint32_t *passed;
    Span *tree;
    size_t leaves;
    double slack;
} Sweep;

static const Axis *stand_in(const Sweep *sweep)
{
    return &sweep->axes[sweep->problem->space.count];
}

static double table_size(const Sweep *sweep, const Axis *a, const Axis *b)
{
    return (double)(a->most_cuts + 1) * (double)(b->most_cuts + 1) *
           (double)sweep->problem->batch.count;
}

static double sweep_cost(const Sweep *sweep, const Axis *a, const Axis *b)
{
    double updates = (double)a->cut_count * (double)(b->most_cuts + 1);
    return 1000 + table_size(sweep, a, b) * (4 + (double)sweep->comparisons->kinds.count) +
           2 * updates * log2((double)b->cell_count + 1);
}

static bool sweep_open(Context *cx, Arena *arena, Sweep *sweep)
{
    size_t p = sweep->problem->space.count, m = sweep->problem->batch.count, most = 0, leaves = 1;
    for (size_t j = 0; j < p; j++) {
        most = sweep->axes[j].most_cuts > most ? sweep->axes[j].most_cuts : most;
        while (leaves < sweep->axes[j].cell_count)
            leaves *= 2;
    }
    size_t single = (most + 1) * m, pair = p > 1 ? (most + 1) * single : 0;
    size_t table = (size_t)fmax((double)single, fmin((double)pair, MOST_TABLE));
    sweep->cells = ARENA_NEW(cx, arena, size_t, p + 1);
    sweep->parameters = ARENA_NEW(cx, arena, double, p + 2);
    sweep->given = ARENA_NEW(cx, arena, double, 2 * m);
    sweep->table = ARENA_NEW(cx, arena, double, table);
    sweep->entered[0] = ARENA_NEW(cx, arena, uint32_t, single);
    sweep->entered[1] = ARENA_NEW(cx, arena, uint32_t, single);
    sweep->passed = ARENA_NEW(cx, arena, uint32_t, m);
    sweep->tree = ARENA_NEW(cx, arena, Span, 2 * leaves);
    return !arena->failed;
}

/* An example with fewer cuts than others has cell 0 in its spare places. */
static void list_stretches(const Sweep *sweep, const Axis *axis, uint32_t *entered)
{
    size_t m = sweep->problem->batch.count;
    memset(entered, 0, (axis->most_cuts + 1) * m * sizeof *entered);
    memset(sweep->passed, 0, m * sizeof *sweep->passed);
    for (const Cut *cut = axis->cuts; cut < axis->cuts + axis->cut_count; cut++)
        entered[++sweep->passed[cut->example] * m + cut->example] = cut->cell;
}

/* Applies the weights, and makes a loss that is not finite cost more than all others together. */
static void weigh_table(Sweep *sweep, size_t size)
{
    const Batch *batch = &sweep->problem->batch;
    for (size_t at = 0; batch->weights && at < size; at += batch->count)
        for (size_t i = 0; i < batch->count; i++)
            sweep->table[at + i] *= batch->weights[batch_row(batch, i)];
    double bulk = 0;
    for (size_t at = 0; at < size; at++)
        bulk += isfinite(sweep->table[at]) ? fabs(sweep->table[at]) : 0;
    for (size_t at = 0; at < size; at++)
        sweep->table[at] = isfinite(sweep->table[at]) ? sweep->table[at] : 4 * bulk + 1;
    sweep->slack = ROUNDING * bulk;
}

static bool tabulate(Context *cx, Sweep *sweep, const Axis *a, const Axis *b)
{
    size_t p = sweep->problem->space.count, m = sweep->problem->batch.count;
    for (size_t j = 0; j < p; j++)
        sweep->parameters[j] = sweep->axes[j].values[sweep->cells[j]];
    sweep->parameters[p] = (double)(a - sweep->axes);
    sweep->parameters[p + 1] = (double)(b - sweep->axes);
    list_stretches(sweep, a, sweep->entered[0]);
    list_stretches(sweep, b, sweep->entered[1]);
    Batch batch = sweep->problem->batch;
    batch.inputs[INPUT_EXTRA] = (Rows){sweep->given, .width = 2, .by_position = true};
    Tensor parameters = doubles(sweep->parameters, p + 2), losses = doubles(sweep->table, m);
    for (size_t qa = 0; qa <= a->most_cuts; qa++)
        for (size_t qb = 0; qb <= b->most_cuts; qb++) {
            for (size_t i = 0; i < m; i++) {
                sweep->given[2 * i] = a->values[sweep->entered[0][qa * m + i]];
                sweep->given[2 * i + 1] = b->values[sweep->entered[1][qb * m + i]];
            }
            if (!formula_values(cx, sweep->comparisons->probe, &parameters, &batch, &losses))
                return false;
            losses.data = (double *)losses.data + m;
        }
    weigh_table(sweep, (size_t)table_size(sweep, a, b));
    return keep_going(cx);
}

static void join_spans(Span *tree, size_t at)
{
    Span left = tree[2 * at], right = tree[2 * at + 1];
    double across = left.sum + right.least;
    tree[at] = (Span){left.sum + right.sum, left.least < across ? left.least : across};
}

/* The example's loss on entering stretch qb of the second axis, less its loss before. */
static double rise(const Sweep *sweep, const Axis *b, size_t qa, size_t qb, size_t example)
{
    size_t m = sweep->problem->batch.count;
    const double *loss = sweep->table + (qa * (b->most_cuts + 1) + qb) * m + example;
    return qb ? *loss - *(loss - m) : *loss;
}

/* Sets the leaves so that their prefix sums are the totals of b's cells in a's first cell. */
static void plant_tree(Sweep *sweep, const Axis *b)
{
    size_t m = sweep->problem->batch.count;
    for (sweep->leaves = 1; sweep->leaves < b->cell_count;)
        sweep->leaves *= 2;
    Span *leaves = memset(sweep->tree + sweep->leaves, 0, sweep->leaves * sizeof *leaves);
    for (size_t c = 0; c < b->cell_count; c++)
        leaves[c].sum = sweep->weight * (b->penalties[c] - (c ? b->penalties[c - 1] : 0));
    for (size_t qb = 0; qb <= b->most_cuts; qb++)
        for (size_t i = 0; i < m; i++)
            if (qb == 0 || sweep->entered[1][qb * m + i])
                leaves[sweep->entered[1][qb * m + i]].sum += rise(sweep, b, 0, qb, i);
    for (size_t c = 0; c < sweep->leaves; c++)
        leaves[c].least = leaves[c].sum;
    for (size_t at = sweep->leaves - 1; at > 0; at--)
        join_spans(sweep->tree, at);
}

/* Moves one example past its next cut on the first axis. */
static void pass_cut(Sweep *sweep, const Axis *b, size_t example)
{
    size_t m = sweep->problem->batch.count, qa = ++sweep->passed[example];
    for (size_t qb = 0; qb <= b->most_cuts; qb++) {
        size_t cell = sweep->entered[1][qb * m + example], at = sweep->leaves + cell;
        double change = rise(sweep, b, qa, qb, example) - rise(sweep, b, qa - 1, qb, example);
        if (change == 0 || (qb > 0 && cell == 0))
            continue;
        sweep->tree[at].least = sweep->tree[at].sum += change;
        while (at /= 2)
            join_spans(sweep->tree, at);
    }
}

/* The first cell of the second axis with the least total. */
static size_t least_cell(const Sweep *sweep, const Axis *b)
{
    size_t at = 1;
    for (double goal = sweep->tree[1].least + sweep->slack; at < sweep->leaves;) {
        at *= 2;
        if (sweep->tree[at].least > goal)
            goal -= sweep->tree[at++].sum;
    }
    return at - sweep->leaves < b->cell_count ? at - sweep->leaves : b->cell_count - 1;
}

/* Moves a and b to their first best cells, and gives the objective times the sample's weight. */
static bool sweep_pair(Context *cx, Sweep *sweep, const Axis *a, const Axis *b, double *total)
{
    if (!tabulate(cx, sweep, a, b))
        return false;
    plant_tree(sweep, b);
    memset(sweep->passed, 0, sweep->problem->batch.count * sizeof *sweep->passed);
    const Cut *cut = a->cuts;
    *total = INFINITY;
    for (size_t cell = 0; cell < a->cell_count; cell++) {
        for (; cut < a->cuts + a->cut_count && cut->cell == cell; cut++)
            pass_cut(sweep, b, cut->example);
        double here = sweep->tree[1].least + sweep->weight * a->penalties[cell];
        if (here < *total - sweep->slack) {
            *total = here;
            sweep->cells[a - sweep->axes] = cell;
            sweep->cells[b - sweep->axes] = least_cell(sweep, b);
        }
    }
    for (const Axis *axis = sweep->axes; axis < stand_in(sweep); axis++)
        if (axis != a && axis != b)
            *total += sweep->weight * axis->penalties[sweep->cells[axis - sweep->axes]];
    return true;
}

/* Moves a parameter off a value of the sample, if a gap is as good. */
static bool prefer_gap(Context *cx, Sweep *sweep, const Axis *axis)
{
    size_t *cell = &sweep->cells[axis - sweep->axes];
    if (!axis->thin[*cell])
        return true;
    if (!tabulate(cx, sweep, stand_in(sweep), axis))
        return false;
    plant_tree(sweep, axis);
    double total = 0;
    for (size_t c = 0; c < axis->cell_count && axis->thin[*cell]; c++) {
        total += sweep->tree[sweep->leaves + c].sum;
        if (!axis->thin[c] && total <= sweep->tree[1].least + sweep->slack)
            *cell = c;
    }
    return true;
}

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
        for (const Axis *axis = stand_in(sweep); axis-- > sweep->axes;)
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
        if (!sweep_pair(cx, sweep, table_size(sweep, a, b) > MOST_TABLE ? stand_in(sweep) : a, b,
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
    const Axis *axes = search->model.axes, *none = stand_in(&search->model);
    const Axis *largest = axes, *next = none;
    for (const Axis *axis = axes + 1; axis < none; axis++)
        if (axis->cell_count >= largest->cell_count)
            next = largest, largest = axis;
        else if (axis->cell_count >= next->cell_count)
            next = axis;
    if (table_size(&search->model, largest, next) > MOST_TABLE)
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
        if (!prefer_gap(cx, sweep, &sweep->axes[j]))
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
