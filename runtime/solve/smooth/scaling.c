/* runtime/solve/smooth/scaling.c: centring, column scales and whitening. */
#include "runtime/solve/smooth/scaling.h"

#include <math.h>

#include "runtime/solve/structure/design.h"

enum {
    CENTRE_ROWS = 8,
    PROBES = 12,
    PROBED_NUMBERS = 1 << 22, /* the most scores that a probe holds */
    WHITENED_WIDTH = 1100,
    WHITENING_ROWS = 12, /* for each feature */
};

#define WHITENING_FLOOR 1e-6

typedef enum { JOB_SIZES, JOB_GRAM, JOB_COUNT } Job;

NodeId less_shift(Context *cx, Graph *graph, NodeId features, size_t pivot, NodeId shift)
{
    NodeId level = graph_slice(cx, graph, features, 0, pivot, 1);
    return graph_binary(cx, graph, PRIM_SUB, features,
                        graph_binary(cx, graph, PRIM_MUL, shift, level));
}

NodeId centred_features(Context *cx, Formula *formula, const Structure *structure, int variant)
{
    if (variant == 0)
        return structure->features;
    NodeId shift =
        graph_parameter(cx, formula->graph, formula->parameter_count, VECTOR_OF(structure->width));
    return less_shift(cx, formula->graph, structure->features, (size_t)variant - 1, shift);
}

static void *make_plan(Context *cx, Formula *formula, int variant)
{
    const Structure *structure = structure_of(cx, formula);
    if (!structure)
        return NULL;
    Graph *graph = formula->graph;
    NodeId features = centred_features(cx, formula, structure, variant / JOB_COUNT);
    NodeId output =
        variant % JOB_COUNT == JOB_GRAM
            ? total_outer(cx, graph, features, features)
            : graph_unary(cx, graph, PRIM_TOTAL, graph_unary(cx, graph, PRIM_ABS, features));
    return derived_plan(cx, formula, &output, 1, NO_NODE);
}

/* `room` is for the formula's parameters and the shift. */
static bool run_job(Context *cx, const Objective *objective, const Centring *centring, Job job,
                    double *room, const Batch *batch, const Tensor *result)
{
    static const Derive derive = {make_plan, derived_plan_free};
    size_t width = objective->structure->width;
    int variant = (int)job + JOB_COUNT * centring_variant(centring);
    const Plan *plan = formula_derive(cx, objective->problem->loss, &derive, variant);
    if (centring->shift)
        dense_copy(room + objective->count, centring->shift, width);
    Tensor given = doubles(room, objective->count + width);
    return plan && plan_run(cx, plan, &given, batch, random_bits(&cx->random), result);
}

static bool may_be_intercept(const Objective *objective, size_t feature)
{
    const Structure *structure = objective->structure;
    const Problem *problem = objective->problem;
    for (size_t j = 0; j < structure->score_count; j++) {
        const Block *block =
            space_block(&problem->space, structure->places[j * structure->width + feature]);
        if (!block_is_free(block) || (block->penalized && problem->l1 + problem->l2 > 0))
            return false;
    }
    return true;
}

/* The mean of one column of a few rows. That of equal numbers is exact. */
static double column_mean(const double *column, size_t rows, size_t width, bool *constant)
{
    double sum = 0;
    *constant = true;
    for (size_t i = 1; i < rows; i++) {
        sum += column[i * width] - column[0];
        *constant &= column[i * width] == column[0];
    }
    return column[0] + sum / (double)rows;
}

static bool starts_at_zero(const Objective *objective, size_t feature)
{
    const Structure *structure = objective->structure;
    bool zero = structure->convex && !objective->problem->start_given;
    for (size_t j = 0; zero && j < structure->score_count; j++) {
        const Block *block = space_block(&objective->problem->space,
                                         structure->places[j * structure->width + feature]);
        zero = block->kind == BLOCK_INTERVAL && block->low <= 0 && block->high >= 0;
    }
    return zero;
}

/* `constant` is what a few examples suggest. */
static bool find_idle(Context *cx, Objective *objective, Centring *centring, bool *constant)
{
    size_t width = objective->structure->width;
    const Batch *batch = &objective->problem->batch;
    bool any = false;
    for (size_t f = 0; f < width; f++)
        any |= constant[f] = constant[f] && centring->shift[f] != 0 && starts_at_zero(objective, f);
    if (!any || batch_is_sparse(batch))
        return true;
    double *sizes = objective_numbers(cx, objective, objective->count + 2 * width);
    Tensor result = doubles(sizes, width);
    if (!sizes || !run_job(cx, objective, centring, JOB_SIZES, sizes + width, batch, &result))
        return false;
    for (size_t f = 0; f < width; f++)
        constant[f] &= sizes[f] == 0;
    centring->idle = constant;
    return true;
}

static bool is_idle(const Centring *centring, size_t feature)
{
    return centring->idle && centring->idle[feature];
}

bool centring_find(Context *cx, Objective *objective, Centring *centring)
{
    const Structure *structure = objective->structure;
    *centring = (Centring){.structure = structure};
    if (structure->features == NO_NODE || structure->draws)
        return true;
    uint32_t picks[CENTRE_ROWS];
    Batch few = batch_spread(&objective->problem->batch, CENTRE_ROWS, picks);
    size_t width = structure->width, pivot = width;
    double *rows = objective_numbers(cx, objective, few.count * width);
    bool *constant = ARENA_NEW(cx, &objective->arena, bool, width);
    if (objective->arena.failed || !design_features(cx, objective->problem->loss, &few, rows))
        return false;
    for (size_t f = width; f-- > 0;) { /* offsets are declared last, as a rule */
        rows[f] = column_mean(rows + f, few.count, width, &constant[f]);
        if (pivot == width && constant[f] && rows[f] != 0 && may_be_intercept(objective, f))
            pivot = f;
    }
    if (pivot == width || !dense_is_finite(rows, width))
        return true;
    *centring = (Centring){structure, pivot, rows, NULL};
    double level = rows[pivot];
    for (size_t f = 0; f < width; f++)
        rows[f] = f == pivot ? 0 : rows[f] / level;
    return find_idle(cx, objective, centring, constant);
}

void centre_gradient(const Centring *centring, double *gradient)
{
    const Structure *structure = centring->structure;
    for (size_t j = 0; centring->shift && j < structure->score_count; j++) {
        const size_t *places = structure->places + j * structure->width;
        double by_intercept = gradient[places[centring->pivot]];
        for (size_t f = 0; f < structure->width; f++)
            gradient[places[f]] =
                is_idle(centring, f) ? 0 : gradient[places[f]] - centring->shift[f] * by_intercept;
    }
}

void uncentre_step(const Centring *centring, double *step)
{
    const Structure *structure = centring->structure;
    for (size_t j = 0; centring->shift && j < structure->score_count; j++) {
        const size_t *places = structure->places + j * structure->width;
        double moved = 0;
        for (size_t f = 0; f < structure->width; f++)
            moved += centring->shift[f] * step[places[f]];
        step[places[centring->pivot]] -= moved;
    }
}

/* With u of mean 0 and variance 1, the square of an entry of A' u has the column's sum of squares
 * as its mean (Hutchinson 1989). That needs no dense row, so it suits sparse samples. */
static bool probe_spreads(Context *cx, Objective *objective, const Centring *centring,
                          const Batch *batch, double *u, double *spreads)
{
    size_t count = objective->count, numbers = batch->count * objective->structure->score_count;
    double *raw = u + numbers, *centred = raw + count;
    Random random = random_stream(0, 0);
    dense_clear(spreads, count);
    for (int probe = 0; probe < PROBES; probe++) {
        for (size_t i = 0; i < numbers; i++)
            u[i] = (random_uniform(&random) - 0.5) * sqrt(12); /* unlike +-1, never cancel */
        if (!design_transposed(cx, objective->problem->loss, batch, u, raw))
            return false;
        dense_copy(centred, raw, count);
        centre_gradient(centring, centred);
        for (size_t j = 0; j < count; j++)
            if (fabs(centred[j]) > 1e-13 * fabs(raw[j]) && isfinite(centred[j] * centred[j]))
                spreads[j] += centred[j] * centred[j] / (PROBES * (double)batch->count);
    }
    return true;
}

bool find_spreads(Context *cx, Objective *objective, const Centring *centring, size_t rows,
                  double *spreads)
{
    const Batch *all = &objective->problem->batch;
    size_t k = objective->structure->score_count;
    rows = (size_t)fmin(fmin((double)rows, (double)all->count), 1 + PROBED_NUMBERS / (double)k);
    uint32_t *picks = mem_alloc(cx, rows, sizeof *picks);
    double *u = picks ? mem_alloc(cx, rows * k + 2 * objective->count, sizeof *u) : NULL;
    Batch batch = u ? batch_spread(all, rows, picks) : *all;
    bool ok = u && probe_spreads(cx, objective, centring, &batch, u, spreads);
    mem_free(picks);
    mem_free(u);
    return ok;
}

/* Moves the shift to the weighted means of the whole sample. */
static bool centre_exactly(Context *cx, Objective *objective, Scaling *scaling)
{
    const Structure *structure = objective->structure;
    const Batch *batch = &objective->problem->batch;
    Centring *centring = &scaling->centring;
    size_t k = structure->score_count;
    double *weights = NEW(cx, double, (batch->count * k)), *sums = scaling->room;
    for (size_t i = 0; weights && i < batch->count; i++)
        weights[i * k] = batch->weights ? batch->weights[batch_row(batch, i)] : 1;
    bool ok = weights && design_transposed(cx, objective->problem->loss, batch, weights, sums);
    mem_free(weights);
    double intercept = sums[structure->places[centring->pivot]];
    for (size_t f = 0; ok && intercept != 0 && f < structure->width; f++)
        if (f != centring->pivot && !is_idle(centring, f))
            centring->shift[f] = sums[structure->places[f]] / intercept;
    return ok;
}

/* Leaves `inverse` NULL if the features' Gram matrix overflows. */
static bool whiten(Context *cx, Objective *objective, double curvature, Scaling *scaling)
{
    const Structure *structure = objective->structure;
    size_t width = structure->width, rows = WHITENING_ROWS * width + 1024;
    uint32_t *picks = ARENA_NEW(cx, &objective->arena, uint32_t, rows);
    double *gram = objective_numbers(cx, objective, width * width);
    double *inverse = objective_numbers(cx, objective, width * width);
    if (objective->arena.failed)
        return false;
    Batch batch = batch_spread(&objective->problem->batch, rows, picks);
    Tensor result = doubles(gram, width * width);
    if (!run_job(cx, objective, &scaling->centring, JOB_GRAM, scaling->room, &batch, &result))
        return false;
    double factor = curvature / batch_weight(&batch);
    for (size_t i = 0; i < width * width; i++)
        gram[i] *= factor;
    for (size_t f = 0; f < width; f++) {
        double *entry = &gram[f * width + f];
        double ridge = 2 * objective->problem->l2 * objective->penalized[structure->places[f]];
        *entry = ridge + (*entry > 0 ? *entry * (1 + WHITENING_FLOOR) : curvature);
    }
    if (!dense_factor(cx, gram, width, 0))
        return true;
    scaling->inverse = inverse;
    return dense_invert(cx, gram, width, inverse);
}

bool scaling_find(Context *cx, Objective *objective, ScalingKind kind, double curvature,
                  Scaling *scaling)
{
    const Structure *structure = objective->structure;
    const Problem *problem = objective->problem;
    size_t count = objective->count;
    bool linear = structure->features != NO_NODE;
    *scaling = (Scaling){.diagonal = objective_numbers(cx, objective, count)};
    scaling->room = objective_numbers(cx, objective, 2 * count);
    if (objective->arena.failed || !centring_find(cx, objective, &scaling->centring) ||
        (scaling->centring.shift && !centre_exactly(cx, objective, scaling)))
        return false;
    if (kind == SCALE_BEST && linear && objective->unconstrained &&
        structure->width <= WHITENED_WIDTH && !whiten(cx, objective, curvature, scaling))
        return false;
    if (scaling->inverse)
        return true;
    if (!find_spreads(cx, objective, &scaling->centring, linear ? SIZE_MAX : 1024,
                      scaling->diagonal))
        return false;
    double mean = 0;
    for (size_t j = 0; j < count; j++)
        mean += scaling->diagonal[j] / (double)count;
    for (size_t j = 0; j < count; j++) {
        double spread = scaling->diagonal[j], penalized = objective->penalized[j];
        if (spread == 0 || (kind == SCALE_NONE && penalized != 0))
            spread = mean > 0 ? mean : 1;
        scaling->diagonal[j] = curvature * spread + 2 * problem->l2 * penalized;
    }
    return true;
}

static bool apply_inverse(Context *cx, const Objective *objective, const Scaling *scaling,
                          double *v)
{
    const Structure *structure = objective->structure;
    size_t width = structure->width, count = objective->count;
    Shape shape = MATRIX_OF(structure->score_count, width);
    Tensor operands[] = {{scaling->room, DOUBLE, shape},
                         {scaling->inverse, DOUBLE, MATRIX_OF(width, width)}};
    Tensor result = {scaling->room + count, DOUBLE, shape};
    for (size_t i = 0; i < count; i++)
        scaling->room[i] = v[structure->places[i]];
    if (!operation_run(cx, &(Operation){.prim = PRIM_MATMUL}, operands, 2, &result))
        return false;
    for (size_t i = 0; i < count; i++)
        v[structure->places[i]] = scaling->room[count + i];
    return true;
}

bool scaling_apply(Context *cx, const Objective *objective, const Scaling *scaling,
                   const double *movable, double *v)
{
    centre_gradient(&scaling->centring, v);
    if (scaling->inverse && !apply_inverse(cx, objective, scaling, v))
        return false;
    for (size_t j = 0; !scaling->inverse && j < objective->count; j++)
        v[j] *= (movable ? movable[j] : 1) / scaling->diagonal[j];
    uncentre_step(&scaling->centring, v);
    return true;
}
