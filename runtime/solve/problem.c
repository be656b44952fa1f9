/* runtime/solve/problem.c: the objective as every solver reports it, and the example to blame when
 * it is not a number. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "runtime/array/sort.h"
#include "runtime/solve/solver.h"

double problem_penalty(const Problem *problem, const double *w)
{
    double penalty = 0;
    if (problem->l2 == 0 && problem->l1 == 0)
        return 0;
    for (size_t b = 0; b < problem->space.block_count; b++) {
        const Block *block = &problem->space.blocks[b];
        for (size_t j = block->start; block->penalized && j < block->start + block->count; j++)
            penalty += (problem->l2 * fabs(w[j]) + problem->l1) * fabs(w[j]);
    }
    return penalty;
}

Problem problem_on_part(const Problem *problem, const Batch *part)
{
    double factor = batch_weight(&problem->batch) / batch_weight(part);
    Problem smaller = *problem;
    smaller.batch = *part;
    smaller.l2 *= factor;
    smaller.l1 *= factor;
    return smaller;
}

double gap_scale(double objective, double first)
{
    return fmax(fabs(objective) + 0.01 * fabs(first), DBL_MIN);
}

bool problem_objective(Context *cx, const Problem *problem, const double *w, double *objective)
{
    Tensor parameters = doubles(w, problem->space.count);
    double mean;
    if (problem->loss ? !formula_mean(cx, problem->loss, &parameters, &problem->batch, &mean, NULL)
                      : !problem->risk(cx, problem->caller, w, &mean))
        return false;
    *objective = mean + problem_penalty(problem, w);
    return true;
}

bool objective_or_infinity(Context *cx, const Problem *problem, const double *w, double *value)
{
    bool found = problem_objective(cx, problem, w, value);
    if (!found || !isfinite(*value))
        *value = INFINITY;
    return found || recover(cx);
}

bool problem_blame(Context *cx, const Problem *problem, const double *w)
{
    size_t count = problem->batch.count, row = 0;
    if (!problem->loss) {
        fail(cx, "the mean loss is not finite at any parameters that were tried");
        cx->fault.row = count;
        return false;
    }
    double *losses = mem_alloc(cx, count, sizeof *losses);
    Tensor parameters = doubles(w, problem->space.count), values = doubles(losses, count);
    if (losses && formula_values(cx, problem->loss, &parameters, &problem->batch, &values)) {
        while (row < count && isfinite(losses[row]))
            row++;
        if (row == count)
            fail(cx, "the objective or its derivatives are not finite, though each loss is");
        else
            fail(cx, "the loss is %s", number_text(losses[row]).chars);
        cx->fault.row = row;
    }
    mem_free(losses);
    return false;
}

bool sort_records(Context *cx, void *records, size_t count, size_t size)
{
    char *copy = mem_copy(cx, records, count, size);
    double *keys = mem_alloc(cx, 2 * count, sizeof *keys);
    bool ok = copy && keys;
    for (size_t i = 0; ok && i < count; i++)
        memcpy(&keys[i], copy + i * size, sizeof *keys);
    Tensor numbers = doubles(keys, count);
    ok = ok && sort_positions(cx, &numbers, false, keys + count);
    for (size_t i = 0; i < count && (ok = ok && keep_going_at(cx, i)); i++)
        memcpy((char *)records + i * size, copy + ((size_t)keys[count + i] - 1) * size, size);
    mem_free(keys);
    mem_free(copy);
    return ok;
}
