/* runtime/solve/search/sweep.c: see sweep.h. */
#include "runtime/solve/search/sweep.h"

#include <math.h>
#include <string.h>

#define ROUNDING 1e-13 /* of a sweep's running sums, relative to the losses in them */

const Axis *sweep_stand_in(const Sweep *sweep)
{
    return &sweep->axes[sweep->problem->space.count];
}

double sweep_table_size(const Sweep *sweep, const Axis *a, const Axis *b)
{
    return (double)(a->most_cuts + 1) * (double)(b->most_cuts + 1) *
           (double)sweep->problem->batch.count;
}

double sweep_cost(const Sweep *sweep, const Axis *a, const Axis *b)
{
    double updates = (double)a->cut_count * (double)(b->most_cuts + 1);
    return 1000 + sweep_table_size(sweep, a, b) * (4 + (double)sweep->comparisons->kinds.count) +
           2 * updates * log2((double)b->cell_count + 1);
}

bool sweep_open(Context *cx, Arena *arena, Sweep *sweep)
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
    weigh_table(sweep, (size_t)sweep_table_size(sweep, a, b));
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

bool sweep_pair(Context *cx, Sweep *sweep, const Axis *a, const Axis *b, double *total)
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
    for (const Axis *axis = sweep->axes; axis < sweep_stand_in(sweep); axis++)
        if (axis != a && axis != b)
            *total += sweep->weight * axis->penalties[sweep->cells[axis - sweep->axes]];
    return true;
}

bool sweep_prefer_gap(Context *cx, Sweep *sweep, const Axis *axis)
{
    size_t *cell = &sweep->cells[axis - sweep->axes];
    if (!axis->thin[*cell])
        return true;
    if (!tabulate(cx, sweep, sweep_stand_in(sweep), axis))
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
