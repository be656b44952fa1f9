/* runtime/solve/search/finite.c: exhaustive search of a finite class.
 *
 * The engine runs along whichever is longer: a chunk of members on one example, by a formula in
 * which parameters and example have changed places, or the examples for one member. Where no loss
 * is negative, a member is dropped once its partial sum cannot win. Chunks run in waves and learn
 * of each other's results only between waves, so the work does not depend on the threads. */
#include <math.h>
#include <string.h>

#include "runtime/base/pool.h"
#include "runtime/solve/search/dials.h"
#include "runtime/solve/structure/rewrite.h"

#define MOST_MEMBERS 1e10
#define MOST_LOSSES 1e11        /* members times examples */
#define MOST_LOSSES_BY_CALL 1e9 /* where the loss is not compiled */
#define LOSSES_WORTH_A_SWEEP 1e7

enum {
    CHUNK_MEMBERS = 2048,
    CHUNK_LOSSES = 1 << 20,
    WAVE_CHUNKS = 64,
    FIRST_ROWS = 256,     /* that one member sees before it may be dropped */
    SHARED_ROWS = 1 << 17 /* from here on, all cores work on the same member */
};

/* The loss with the member as its input, and the example's x and then y as its parameters. */
typedef struct {
    Formula *formula;
    size_t member_width, widths[INPUT_EXTRA];
} Swapped;

static NodeId swap_leaf(Context *cx, Graph *graph, const Node *old, const void *data)
{
    const Swapped *swapped = data;
    if (old->op.prim == PRIM_PARAMETER) {
        NodeId member = graph_example(cx, graph, INPUT_X, VECTOR_OF(swapped->member_width));
        return parameter_from(cx, graph, member, old);
    }
    size_t start = old->op.start == INPUT_X ? 0 : swapped->widths[INPUT_X];
    NodeId cells = graph_parameter(cx, graph, start, VECTOR_OF(swapped->widths[old->op.start]));
    return graph_reshape(cx, graph, cells, old->shape);
}

static void free_swapped(void *made)
{
    Swapped *swapped = made;
    if (swapped && swapped->formula)
        formula_free(swapped->formula);
    mem_free(swapped);
}

static void *make_swapped(Context *cx, Formula *loss, int variant)
{
    (void)variant;
    Swapped *swapped = NEW(cx, Swapped, 1);
    if (!swapped)
        return NULL;
    swapped->member_width = loss->parameter_count;
    for (size_t id = 0; id < loss->graph->nodes.count; id++) {
        const Node *node = graph_node(loss->graph, (NodeId)id);
        if (node->op.prim == PRIM_EXAMPLE && node->op.start < INPUT_EXTRA)
            swapped->widths[node->op.start] = shape_count(&node->shape);
    }
    size_t cells = swapped->widths[INPUT_X] + swapped->widths[INPUT_Y];
    swapped->formula =
        formula_rewrite(cx, loss, &(Rewrite){loss->output, loss->fault, cells, swap_leaf, swapped});
    if (swapped->formula)
        return swapped;
    free_swapped(swapped);
    return NULL;
}

typedef struct {
    double total; /* the objective times the sample's weight */
    uint64_t member;
} Leader;

typedef struct {
    const Problem *problem;
    const Swapped *swapped; /* NULL where it would not pay */
    Dials dials;
    double weight;
    bool rising; /* no loss is negative */
    uint64_t key, members, wave_start;
    size_t chunk_members;
    Leader leader, leaders[WAVE_CHUNKS];
    uint64_t suspects[WAVE_CHUNKS]; /* the member at hand in each chunk, or NO_MEMBER when done */
} Search;

#define NO_MEMBER UINT64_MAX

/* The members of one task that can still win. All have been run on the first `rows` examples. */
typedef struct {
    size_t count, rows;
    double *members, *totals, *losses, *cells;
    uint64_t *numbers;
    uint64_t *suspect;
} Chunk;

static bool fill_chunk(Context *cx, Arena *arena, const Search *search, uint64_t first,
                       Chunk *chunk)
{
    const Problem *problem = search->problem;
    size_t width = problem->space.count, count = search->chunk_members;
    chunk->count = count = search->members - first < count ? search->members - first : count;
    chunk->members = ARENA_NEW(cx, arena, double, (count * width));
    chunk->totals = ARENA_NEW(cx, arena, double, count);
    chunk->losses = ARENA_NEW(cx, arena, double, count);
    chunk->numbers = ARENA_NEW(cx, arena, uint64_t, count);
    if (search->swapped)
        chunk->cells = ARENA_NEW(cx, arena, double, search->swapped->formula->parameter_count);
    size_t *choices = ARENA_NEW(cx, arena, size_t, search->dials.count);
    if (arena->failed)
        return false;
    dials_set(&search->dials, first, choices, chunk->members);
    for (size_t i = 0; i < count; i++) {
        double *member = chunk->members + i * width;
        if (i > 0)
            dials_advance(&search->dials, choices,
                          memcpy(member, member - width, width * sizeof *member));
        chunk->numbers[i] = first + i;
        chunk->totals[i] = search->weight * problem_penalty(problem, member);
    }
    return true;
}

/* Runs all members on the next example. */
static bool add_row(Context *cx, const Search *search, Chunk *chunk)
{
    const Batch *sample = &search->problem->batch;
    const Swapped *swapped = search->swapped;
    size_t row = batch_row(sample, chunk->rows++), filled = 0;
    for (int input = INPUT_X; input < INPUT_EXTRA; filled += swapped->widths[input++])
        if (swapped->widths[input])
            rows_read(&sample->inputs[input], row, chunk->cells + filled);
    Batch members = {.inputs = {{.data = chunk->members, .width = swapped->member_width}},
                     .count = chunk->count};
    Tensor example = doubles(chunk->cells, filled), losses = doubles(chunk->losses, chunk->count);
    if (!formula_values(cx, swapped->formula, &example, &members, &losses)) {
        if (cx->fault.row != NO_ROW)
            *chunk->suspect = chunk->numbers[cx->fault.row];
        return false;
    }
    double weight = sample->weights ? sample->weights[row] : 1;
    for (size_t i = 0; i < chunk->count; i++)
        chunk->totals[i] += weight * chunk->losses[i];
    return true;
}

static void drop_losers(const Search *search, Chunk *chunk)
{
    size_t width = search->problem->space.count, kept = 0;
    for (size_t i = 0; i < chunk->count; i++) {
        if (!(chunk->totals[i] < search->leader.total))
            continue;
        memmove(chunk->members + kept * width, chunk->members + i * width, width * sizeof(double));
        chunk->numbers[kept] = chunk->numbers[i];
        chunk->totals[kept++] = chunk->totals[i];
    }
    chunk->count = kept;
}

/* Runs one member on the examples from `done` on, and stops early if it cannot get below `bar`. */
static bool finish_member(Context *cx, const Search *search, const double *member, size_t done,
                          double bar, double *total)
{
    const Problem *problem = search->problem;
    double mean;
    if (!problem->loss) {
        if (!problem->risk(cx, problem->caller, member, &mean))
            return false;
        *total += mean * search->weight;
        return keep_going(cx);
    }
    Tensor parameters = doubles(member, problem->space.count);
    bool may_stop = search->rising && bar < INFINITY;
    while (done < problem->batch.count && !(may_stop && *total >= bar)) {
        size_t left = problem->batch.count - done, rows = done > FIRST_ROWS ? done : FIRST_ROWS;
        Batch part = batch_part(&problem->batch, done, may_stop && rows < left ? rows : left);
        if (!formula_mean(cx, problem->loss, &parameters, &part, &mean, NULL))
            return false;
        *total += mean * batch_weight(&part);
        done += part.count;
    }
    return true;
}

static bool judge_chunk(Context *cx, const Search *search, Chunk *chunk, Leader *leader)
{
    size_t rows = search->problem->batch.count, width = search->problem->space.count;
    size_t next_drop = 2;
    while (search->swapped && chunk->rows < rows && chunk->count > rows - chunk->rows) {
        if (!add_row(cx, search, chunk))
            return false;
        if (search->rising && chunk->rows == next_drop) {
            drop_losers(search, chunk);
            next_drop += 2 + next_drop / 2;
        }
    }
    for (size_t i = 0; i < chunk->count; i++) {
        *chunk->suspect = chunk->numbers[i];
        if (!finish_member(cx, search, chunk->members + i * width, chunk->rows, leader->total,
                           &chunk->totals[i]))
            return false;
        if (clearly_less(chunk->totals[i], leader->total))
            *leader = (Leader){chunk->totals[i], chunk->numbers[i]};
    }
    *chunk->suspect = NO_MEMBER;
    return keep_going(cx);
}

static bool search_chunk(Context *cx, size_t number, void *data)
{
    Search *search = data;
    uint64_t first = search->wave_start + number * search->chunk_members;
    Arena arena = {0};
    uint64_t suspect = NO_MEMBER;
    Chunk chunk = {.suspect = &suspect};
    Leader leader = search->leader;
    Random outer = cx->random;
    cx->random = random_stream(search->key, first);
    bool ok =
        fill_chunk(cx, &arena, search, first, &chunk) && judge_chunk(cx, search, &chunk, &leader);
    cx->random = outer;
    search->leaders[number] = leader;
    search->suspects[number] = suspect;
    arena_free(&arena);
    return ok;
}

/* Runs the member that a wave failed on again, by itself, so that the error names its example. */
static bool blame_member(Context *cx, const Search *search, size_t chunks, double *w)
{
    for (size_t c = 0; c < chunks && cx->fault.status == STATUS_ERROR; c++)
        if (search->suspects[c] != NO_MEMBER) {
            dials_set(&search->dials, search->suspects[c], NULL, w);
            return search->problem->loss && recover(cx) && problem_blame(cx, search->problem, w);
        }
    return false;
}

static bool search_all(Context *cx, Search *search, double *w)
{
    const Problem *problem = search->problem;
    size_t widest = problem->loss && problem->batch.count < SHARED_ROWS ? WAVE_CHUNKS : 1;
    for (size_t chunks = 1; search->wave_start < search->members;) {
        uint64_t left = (search->members - search->wave_start - 1) / search->chunk_members + 1;
        chunks = chunks < left ? chunks : left;
        if (!parallel_for(cx, chunks, search_chunk, search))
            return blame_member(cx, search, chunks, w);
        for (size_t c = 0; c < chunks; c++)
            if (clearly_less(search->leaders[c].total, search->leader.total))
                search->leader = search->leaders[c];
        search->wave_start += chunks * search->chunk_members;
        if (search->wave_start >= search->members || (search->rising && search->leader.total == 0))
            break;
        if (!report_progress(cx, (Progress){"erm", search->wave_start, search->members,
                                            search->leader.total / search->weight}))
            return false;
        chunks = 2 * chunks < widest ? 2 * chunks : widest;
    }
    dials_set(&search->dials, search->leader.member, NULL, w);
    return true;
}

static bool run(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit)
{
    static const Derive swapping = {make_swapped, free_swapped};
    size_t rows = problem->batch.count, fitting = CHUNK_LOSSES / (rows + problem->space.count) + 1;
    Search search = {.problem = problem,
                     .weight = batch_weight(&problem->batch),
                     .rising = loss_is_nonnegative(problem, structure),
                     .key = structure && !structure->draws ? 0 : random_bits(&cx->random),
                     .members = (uint64_t)space_settings(&problem->space),
                     .chunk_members = fitting < CHUNK_MEMBERS ? fitting : CHUNK_MEMBERS,
                     .leader = {INFINITY, 0}};
    if (problem->loss && search.members > rows && search.chunk_members > rows &&
        !(search.swapped = formula_derive(cx, problem->loss, &swapping, 0)))
        return false;
    Arena arena = {0};
    bool ok = dials_find(cx, &arena, &problem->space, &search.dials) &&
              search_all(cx, &search, w) && problem_objective(cx, problem, w, &fit->objective);
    arena_free(&arena);
    fit->exact = fit->converged = true;
    fit->iterations = search.wave_start < search.members ? search.wave_start : search.members;
    return ok;
}

static const char *obstacle(const Problem *problem, const Structure *structure)
{
    const Space *space = &problem->space;
    for (size_t b = 0; b < space->block_count; b++)
        if (space->blocks[b].count && !block_is_finite(&space->blocks[b]))
            return "the class is not finite";
    double members = space_settings(space), losses = members * (double)problem->batch.count;
    if (members > MOST_MEMBERS || losses > (structure ? MOST_LOSSES : MOST_LOSSES_BY_CALL))
        return "the class has too many members to try each on every example";
    return NULL;
}

/* With one or two parameters the gap solver finds the same member, and with a sort. */
static bool inspect(Context *cx, const Problem *problem, const char **found)
{
    const char *against_gaps = NULL;
    if (!problem->loss || problem->space.count > 2 ||
        space_settings(&problem->space) * (double)problem->batch.count < LOSSES_WORTH_A_SWEEP)
        return true;
    const Structure *structure = structure_of(cx, problem->loss);
    if (!structure || !solver_obstacle(cx, &gap_solver, problem, structure, &against_gaps))
        return false;
    if (!against_gaps)
        *found = "sorting the examples is quicker than trying every member";
    return true;
}

const Solver finite_solver = {
    .name = "exhaustive",
    .method = "it tries every member of the class, and the first minimiser wins",
    .obstacle = obstacle,
    .run = run,
    .inspect = inspect,
};
