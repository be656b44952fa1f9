/* runtime/solve/smooth/newton_step.c: curvature from all rows or some, and damping where it
 * misleads. */
#include "runtime/solve/smooth/newton_step.h"

#include <float.h>
#include <math.h>

#include "runtime/solve/structure/design.h"

#define FAR_DECREMENT 0.01 /* of the objective */
#define LEAST_REWEIGHTING 1e-5
#define ABSURD_PROMISE 1e6

enum { SPREAD_ROWS = 8192 };

static bool measure_curvature(Context *cx, Newton *newton)
{
    Objective *objective = &newton->objective;
    const Batch *all = &objective->problem->batch;
    cx->random = objective->draws;
    if (!is_linear(newton)) {
        Tensor w = doubles(newton->here.w, objective->count);
        return formula_hessian(cx, objective->problem->loss, &w, all, newton->hessian);
    }
    if (!newton->fused) {
        uint32_t *picks = mem_alloc(cx, is_partial(newton) ? newton->rows : 0, sizeof *picks);
        if (!picks)
            return false;
        Batch part = batch_spread(all, newton->rows, picks);
        Point unused = {newton->here.w, 0, newton->next.gradient};
        bool ok =
            curvature_at(cx, objective, &newton->centring, &part, &newton->curvature, &unused);
        mem_free(picks);
        if (!ok)
            return false;
    }
    blocks_unpack(objective->structure, newton->curvature.blocks, newton->hessian);
    return true;
}

static bool update_hessian(Context *cx, Newton *newton)
{
    const Objective *objective = &newton->objective;
    size_t n = objective->count;
    if (!measure_curvature(cx, newton))
        return false;
    if (!dense_is_finite(newton->hessian, n * n))
        dense_clear(newton->hessian, n * n); /* the damping then makes it a gradient step */
    for (size_t j = 0; j < n; j++) {
        newton->hessian[j * n + j] += 2 * objective->problem->l2 * objective->penalized[j];
        if (is_partial(newton) && newton->hessian[j * n + j] == 0 &&
            newton->here.gradient[j] != 0) {
            newton->rows = SIZE_MAX; /* the part has missed a rare feature */
            return update_hessian(cx, newton);
        }
    }
    if (is_linear(newton) && objective->structure->score_count > 1 &&
        space_is_free(&objective->problem->space))
        pin_common_shifts(objective, newton->hessian);
    return true;
}

static bool need_spreads(Context *cx, Newton *newton)
{
    if (newton->spreads)
        return true;
    newton->spreads = objective_numbers(cx, &newton->objective, newton->objective.count);
    if (!newton->spreads ||
        !find_spreads(cx, &newton->objective, &newton->centring, SPREAD_ROWS, newton->spreads))
        return false;
    for (size_t j = 0; j < newton->objective.count; j++)
        if (newton->spreads[j] == 0)
            newton->spreads[j] = 1;
    return true;
}

/* Variables without curvature get that at which their step would use up the objective. */
static bool find_added_diagonal(Context *cx, Newton *newton)
{
    size_t n = newton->objective.count, straight = 0;
    for (size_t j = 0; j < n; j++)
        straight += newton->hessian[j * n + j] == 0;
    newton->blank = straight == n;
    dense_clear(newton->added, n);
    if (straight == 0 && newton->damping == 0)
        return true;
    if (!need_spreads(cx, newton))
        return false;
    double steepness = 0, usual = 0;
    for (size_t j = 0; j < n; j++) {
        usual = fmax(usual, fabs(newton->hessian[j * n + j]) / newton->spreads[j]);
        if (newton->hessian[j * n + j] == 0)
            steepness += newton->gradient[j] * newton->gradient[j] / newton->spreads[j];
    }
    double stand_in = fmax(steepness / fabs(newton->here.value), 1e-6 * usual);
    if (!isnormal(stand_in))
        stand_in = 1;
    for (size_t j = 0; j < n; j++)
        newton->added[j] = newton->spreads[j] *
                           (newton->damping + (newton->hessian[j * n + j] == 0 ? stand_in : 0));
    return true;
}

/* Large offsets cancel in the scores, whose rounding then shows in the objective. */
static double cancelled_digits(const Newton *newton)
{
    const Structure *structure = newton->objective.structure;
    const Centring *centring = &newton->centring;
    double rounding = 0;
    for (size_t j = 0; centring->shift && j < structure->score_count; j++) {
        const size_t *places = structure->places + j * structure->width;
        double curvature = newton->hessian[places[centring->pivot] * (newton->objective.count + 1)];
        double slope = sqrt(fabs(curvature * newton->here.value));
        for (size_t f = 0; f < structure->width; f++)
            rounding +=
                4 * DBL_EPSILON * slope * fabs(centring->shift[f] * newton->here.w[places[f]]);
    }
    return rounding;
}

static bool find_step(Context *cx, Newton *newton)
{
    size_t n = newton->objective.count;
    dense_copy(newton->gradient, newton->here.gradient, n);
    centre_gradient(&newton->centring, newton->gradient);
    newton->objective.rounding = cancelled_digits(newton);
    if (!find_added_diagonal(cx, newton) ||
        !quadratic_step(cx, &newton->quadratic, newton->hessian, newton->added, newton->here.w,
                        newton->gradient, newton->centred_step))
        return false;
    newton->decrement = -objective_slope(&newton->objective, newton->here.w, newton->gradient,
                                         newton->centred_step);
    dense_copy(newton->step, newton->centred_step, n);
    uncentre_step(&newton->centring, newton->step);
    return true;
}

/* Saturated scores leave so little curvature that the step is absurd. It is then damped until it
 * promises about as much as the objective holds. */
static bool tame_step(Context *cx, Newton *newton)
{
    double size = fabs(newton->here.value), steepness = 0;
    if (size == 0 || newton->decrement <= ABSURD_PROMISE * size)
        return true;
    if (!need_spreads(cx, newton))
        return false;
    for (size_t j = 0; j < newton->objective.count; j++)
        steepness += newton->gradient[j] * newton->gradient[j] / newton->spreads[j];
    newton->damping = isfinite(steepness / size) ? steepness / size : 0;
    return find_step(cx, newton);
}

bool newton_plan_step(Context *cx, Newton *newton, double last_decrement, double last_length)
{
    if (is_partial(newton) && last_length > 0) {
        if (!find_step(cx, newton))
            return false;
        if (last_length == 1 && newton->decrement <= FAST_CONTRACTION / 2 * last_decrement)
            return true;
        if (last_length < 0.5 || !newton->taken_far)
            newton->rows *= 4;
    }
    bool ok = update_hessian(cx, newton) && find_step(cx, newton) && tame_step(cx, newton);
    newton->taken_far = newton->decrement > FAR_DECREMENT * fabs(newton->here.value);
    return ok;
}

bool newton_adapt_damping(Context *cx, Newton *newton, double length)
{
    double *share = &newton->curvature.reweighting;
    if (is_reweighted(newton->objective.structure) && (*share < 1 || length >= 1)) {
        *share = length < 1 ? fmin(1, fmax(*share, LEAST_REWEIGHTING) * 2 / length)
                            : *share / (4 * length);
        *share = *share < LEAST_REWEIGHTING ? 0 : *share;
        if (newton->damping == 0)
            return true;
    }
    if (length >= 0.2 && newton->damping == 0)
        return true;
    if (!need_spreads(cx, newton))
        return false;
    double size = 0;
    for (size_t j = 0; j < newton->objective.count; j++)
        size += newton->spreads[j] * newton->centred_step[j] * newton->centred_step[j];
    double curvature = newton->decrement / size;
    if (length < 1)
        newton->damping += (1 / length - 1) * curvature;
    else
        newton->damping /= 10 * length;
    if (!isfinite(newton->damping) || newton->damping < 1e-3 * curvature)
        newton->damping = 0;
    return true;
}

bool newton_undamp(Context *cx, Newton *newton)
{
    bool reweighted = newton->curvature.reweighting > 0, damped = reweighted || newton->damping > 0;
    newton->damping = newton->curvature.reweighting = 0;
    return !damped || ((!reweighted || update_hessian(cx, newton)) && find_step(cx, newton));
}
