/* runtime/solve/retries/heavy_weights.c: a few examples that weigh far more than the rest.
 *
 * A descent meets those and stops, since all that is left to gain is below its tolerance. With the
 * weights capped the rest are seen, and that minimum lies close to the true one. Where no loss is
 * negative it also bounds the true one from below. */
#include <math.h>

#include "runtime/solve/dense.h"
#include "runtime/solve/retries/retries.h"

#define CAP 1e7 /* times the geometric mean of the weights */

/* Infinite if no weight is above it. */
static double cap_of(const Batch *batch)
{
    double least = INFINITY, greatest = 0, logs = 0;
    for (size_t i = 0; i < batch->count; i++) {
        least = fmin(least, example_weight(batch, i));
        greatest = fmax(greatest, example_weight(batch, i));
    }
    if (greatest <= CAP * least)
        return INFINITY;
    for (size_t i = 0; i < batch->count; i++)
        logs += log(example_weight(batch, i));
    double cap = CAP * exp(logs / (double)batch->count);
    return greatest > cap ? cap : INFINITY;
}

static double *capped_weights(Context *cx, const Batch *batch, double cap)
{
    double *weights = NEW(cx, double, batch_stored_rows(batch));
    for (size_t i = 0; weights && i < batch->count; i++)
        weights[batch_row(batch, i)] = fmin(cap, example_weight(batch, i));
    return weights;
}

bool retry_with_capped_weights(Context *cx, const Problem *problem, const Structure *structure,
                               const Solver *solver, double *w, Fit *fit)
{
    if (!problem->batch.weights || !can_resume(problem, structure, solver))
        return true;
    double cap = cap_of(&problem->batch);
    if (isinf(cap))
        return true;
    double *weights = capped_weights(cx, &problem->batch, cap);
    double *found = mem_copy(cx, w, problem->space.count, sizeof *w), bound = 0;
    Fit second = *fit;
    bool ok = weights && found;
    if (ok) {
        Batch batch = problem->batch;
        batch.weights = weights;
        Problem capped = problem_on_part(problem, &batch);
        ok = resume(cx, &capped, structure, solver, found, &second);
        bound = second.objective * batch_weight(&batch) / batch_weight(&problem->batch);
    }
    ok = ok && resume(cx, problem, structure, solver, found, &second);
    if (ok && fit->objective - second.objective > EXACT_GAP * fabs(second.objective)) {
        double gap = fabs(second.objective - bound);
        second.exact &= structure->smooth || gap <= EXACT_GAP * bound;
        second.converged &= second.exact || gap <= CONVERGED_GAP * bound;
        *fit = second;
    }
    if (ok && second.objective <= fit->objective) {
        dense_copy(w, found, problem->space.count);
        fit->objective = second.objective;
    }
    mem_free(weights);
    mem_free(found);
    return ok;
}
