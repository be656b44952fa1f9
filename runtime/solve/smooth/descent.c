/* runtime/solve/smooth/descent.c: the objective with its gradient, and the search along a step. */
#include "runtime/solve/smooth/descent.h"

#include <float.h>
#include <math.h>

#include "runtime/array/kernels.h"
#include "runtime/base/pool.h"

#define SUFFICIENT_DECREASE 1e-4
#define FLATTENED 0.9
enum { MOST_TRIALS = 80, PASSES_BEFORE_NARROWING = 3, NARROWED_AT_ONCE = 1 << 20 };

typedef struct {
    const Batch *batch;
    float *rows;
    size_t piece;
} Narrowing;

static bool narrow_some(Context *cx, size_t number, void *data)
{
    const Narrowing *job = data;
    const Rows *rows = &job->batch->inputs[INPUT_X];
    size_t first = number * job->piece;
    kernels_for(cx, SINGLE)
        ->widen(job->rows + first * rows->width, rows, job->batch, first,
                least_of(job->piece, job->batch->count - first));
    return keep_going(cx);
}

/* A pass over many inputs waits for memory, so a long descent in 32 bits keeps a copy that is half
 * the size, unless memory is limited. The numbers are those that each pass would have rounded to.
 */
static bool narrow_inputs(Context *cx, Objective *objective)
{
    const Batch *batch = &objective->problem->batch;
    const Rows *rows = &batch->inputs[INPUT_X];
    if (!rows->data || rows->storage != STORED_DOUBLE || rows->width == 0 ||
        cx->runtime->memory_limit)
        return true;
    Narrowing job = {batch, ARENA_NEW(cx, &objective->arena, float, batch->count * rows->width),
                     pieces_of(NARROWED_AT_ONCE, rows->width)};
    if (!job.rows)
        return false;
    if (!parallel_for(cx, pieces_of(batch->count, job.piece), narrow_some, &job))
        return false;
    objective->inputs = (Rows){job.rows, STORED_SINGLE, rows->width, .by_position = true};
    return true;
}

static bool measure_by_formula(Context *cx, Objective *objective, Point *point)
{
    size_t count = objective->count;
    Tensor w = doubles(point->w, count), gradient = doubles(point->gradient, count);
    Tensor parameters = w, slopes = gradient;
    if (objective->narrow) {
        parameters = (Tensor){objective->narrow, SINGLE, w.shape};
        slopes = (Tensor){objective->narrow + count, SINGLE, w.shape};
        tensor_copy(&parameters, &w);
        if (objective->passes++ == PASSES_BEFORE_NARROWING && !narrow_inputs(cx, objective))
            return false;
    }
    Batch batch = objective->problem->batch;
    if (objective->inputs.data)
        batch.inputs[INPUT_X] = objective->inputs;
    if (!formula_mean(cx, objective->problem->loss, &parameters, &batch, &point->value,
                      point->gradient ? &slopes : NULL))
        return false;
    if (objective->narrow && point->gradient)
        tensor_copy(&gradient, &slopes);
    return true;
}

double *objective_numbers(Context *cx, Objective *objective, size_t count)
{
    return ARENA_NEW(cx, &objective->arena, double, count);
}

Point objective_point(Context *cx, Objective *objective)
{
    double *w = objective_numbers(cx, objective, objective->count);
    return (Point){w, INFINITY, objective_numbers(cx, objective, objective->count)};
}

bool objective_init(Context *cx, Objective *objective, const Problem *problem,
                    const Structure *structure, Precision precision)
{
    const Space *space = &problem->space;
    *objective = (Objective){problem,
                             structure,
                             space->count,
                             .unconstrained = problem->l1 == 0 && space_is_free(space),
                             .draws = cx->random,
                             .measure = measure_by_formula};
    objective->penalized = objective_numbers(cx, objective, space->count);
    objective->low = objective_numbers(cx, objective, space->count);
    objective->high = objective_numbers(cx, objective, space->count);
    if (precision == SINGLE)
        objective->narrow = ARENA_NEW(cx, &objective->arena, float, 2 * space->count);
    if (objective->arena.failed)
        return false;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++) {
        Range range = block_range(block);
        for (size_t j = block->start; j < block->start + block->count; j++) {
            objective->penalized[j] = block->penalized;
            objective->low[j] = range.low;
            objective->high[j] = range.high;
        }
    }
    return true;
}

bool objective_at(Context *cx, Objective *objective, Point *point)
{
    const Problem *problem = objective->problem;
    cx->random = objective->draws;
    if (!objective->measure(cx, objective, point)) {
        point->value = INFINITY;
        return recover(cx);
    }
    point->value += problem_penalty(problem, point->w);
    for (size_t j = 0; point->gradient && problem->l2 > 0 && j < objective->count; j++)
        point->gradient[j] += 2 * problem->l2 * objective->penalized[j] * point->w[j];
    if (!isfinite(point->value) ||
        (point->gradient && !dense_is_finite(point->gradient, objective->count)))
        point->value = INFINITY;
    return true;
}

double objective_slope(const Objective *objective, const double *w, const double *gradient,
                       const double *step)
{
    double l1 = objective->problem->l1, slope = 0;
    if (l1 == 0)
        return dense_dot(gradient, step, objective->count);
    for (size_t j = 0; j < objective->count; j++) {
        double growth = w[j] * (w[j] + step[j]) > 0 ? (w[j] > 0 ? step[j] : -step[j])
                                                    : fabs(w[j] + step[j]) - fabs(w[j]);
        slope += gradient[j] * step[j] + l1 * objective->penalized[j] * growth;
    }
    return slope;
}

double shrunk(double x, double by)
{
    return fabs(x) > by ? x - copysign(by, x) : 0;
}

double least_slope(const Objective *objective, const Point *point, size_t j)
{
    double w = point->w[j], l1 = objective->problem->l1 * objective->penalized[j];
    double slope = w == 0 ? shrunk(point->gradient[j], l1) : point->gradient[j] + copysign(l1, w);
    return (slope > 0 ? w <= objective->low[j] : w >= objective->high[j]) ? 0 : slope;
}

bool objective_along(Context *cx, Objective *objective, const Point *from, const double *step,
                     double length, Point *to)
{
    for (size_t j = 0; j < objective->count; j++) {
        double w = from->w[j], low = objective->low[j], high = objective->high[j];
        double move = length * step[j]; /* w + (low - w) may round to just beside the bound */
        to->w[j] = move == low - w ? low : move == high - w ? high : w + move;
    }
    Tensor w = doubles(to->w, objective->count);
    return (objective->unconstrained || space_project(cx, &objective->problem->space, &w)) &&
           objective_at(cx, objective, to);
}

double objective_scale(double value, double first_value)
{
    return fmax(fabs(value), fmin(fabs(first_value), 1));
}

/* The least of the parabola through what is known, kept well inside (0, length). */
static double shortened(double length, double slope, double rise, int trial)
{
    double least = trial < 2 ? 0.1 : 1e-3;
    double share = -slope * length / (2 * (rise - slope * length));
    return length * fmin(0.5, fmax(least, share));
}

bool line_search(Context *cx, Objective *objective, const Point *from, const double *step,
                 Point *to, double *length)
{
    double slope = objective_slope(objective, from->w, from->gradient, step);
    double rounding = objective->rounding +
                      fabs(from->value) * (objective->narrow ? FLT_EPSILON : 64 * DBL_EPSILON);
    double t = 1, low = 0, high = INFINITY;
    for (int trial = 0; trial < MOST_TRIALS && slope < 0 && high - low > 1e-6 * low; trial++) {
        if (!objective_along(cx, objective, from, step, t, to) || !keep_going(cx))
            return false;
        double rise = to->value - from->value;
        double slope_there =
            isfinite(rise) ? objective_slope(objective, from->w, to->gradient, step) : INFINITY;
        /* Where rounding hides the decrease, the slopes still tell (Hager and Zhang 2005). */
        bool hidden = -slope * t <= rounding;
        bool fell = rise <= SUFFICIENT_DECREASE * t * slope ||
                    (hidden && rise <= rounding && fabs(slope_there) <= -FLATTENED * slope);
        if (fell && (slope_there >= FLATTENED * slope || !objective->unconstrained)) {
            *length = t;
            return true;
        }
        if (!fell && hidden)
            break;
        *(fell ? &low : &high) = t;
        t = low == 0 ? shortened(t, slope, rise, trial) : isinf(high) ? 4 * t : (low + high) / 2;
    }
    *length = low;
    return low == 0 || objective_along(cx, objective, from, step, low, to);
}

const char *gradient_obstacle(const Problem *problem, const Structure *structure)
{
    if (!structure)
        return "the loss could not be compiled";
    if (!space_is_continuous(&problem->space))
        return "some parameters range over a finite set";
    if (structure->flat)
        return "the gradient is zero by construction";
    if (!structure->differentiable)
        return "some parameters are only compared or rounded, which no gradient sees";
    return NULL;
}
