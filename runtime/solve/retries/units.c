/* runtime/solve/retries/units.c: other units for parameters whose columns cannot be squared.
 *
 * The solvers scale raw columns themselves, but from sums of squares, which underflow or overflow
 * beyond 1e-150 and 1e150. The units are powers of two, so they change no digit. Only free
 * parameters without a penalty get one, since a set or a penalty would change with it. */
#include <math.h>

#include "runtime/solve/retries/retries.h"
#include "runtime/solve/structure/rewrite.h"

enum { USUAL_EXPONENT = 300, MOST_EXPONENT = 1000 };

static NodeId leaf_in_units(Context *cx, Graph *graph, const Node *old, const void *data)
{
    NodeId leaf = same_leaf(cx, graph, old);
    if (old->op.prim != PRIM_PARAMETER)
        return leaf;
    Tensor units = {(double *)data + old->op.start, DOUBLE, old->shape};
    return graph_binary(cx, graph, PRIM_MUL, leaf, graph_constant(cx, graph, &units));
}

/* A random mean of each column has about its size, and takes no square. */
static bool find_sizes(Context *cx, const Problem *problem, size_t scores, double *sizes)
{
    size_t count = problem->batch.count * scores;
    double *shares = NEW(cx, double, count);
    Random random = random_stream(0, 0);
    for (size_t i = 0; shares && i < count; i++)
        shares[i] = random_uniform(&random) / (double)count;
    bool ok = shares && design_transposed(cx, problem->loss, &problem->batch, shares, sizes);
    mem_free(shares);
    return ok;
}

/* Turns the sizes into units, and tells whether any is not 1. */
static bool choose_units(const Problem *problem, double *sizes)
{
    const Space *space = &problem->space;
    bool any = false;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++) {
        bool free = block_is_free(block) && !(block->penalized && problem->l1 + problem->l2 > 0);
        for (size_t j = block->start; j < block->start + block->count; j++) {
            double exponent = isnormal(sizes[j]) ? fmax(logb(sizes[j]), -MOST_EXPONENT) : 0;
            bool extreme = free && fabs(exponent) > USUAL_EXPONENT;
            sizes[j] = extreme ? exp2(-exponent) : 1;
            any |= extreme;
        }
    }
    return any;
}

bool solve_in_units(Context *cx, const Problem *problem, const double *units, double *w, Fit *fit)
{
    Formula *loss = problem->loss;
    size_t count = problem->space.count;
    Problem scaled = *problem;
    scaled.loss = formula_rewrite(
        cx, loss, &(Rewrite){loss->output, loss->fault, count, leaf_in_units, units});
    if (!scaled.loss)
        return false;
    for (size_t j = 0; j < count; j++)
        w[j] = units[j] == 1 ? w[j] : 0;
    bool ok = erm_solve(cx, &scaled, w, fit);
    for (size_t j = 0; j < count; j++)
        w[j] *= units[j];
    formula_free(scaled.loss);
    return ok;
}

bool retry_in_units(Context *cx, const Problem *problem, const Structure *structure,
                    const Solver *solver, double *w, Fit *fit)
{
    (void)solver;
    if (fit->exact || structure->features == NO_NODE || structure->draws ||
        problem->precision == SINGLE)
        return true;
    double *units = NEW(cx, double, problem->space.count);
    bool ok = units && find_sizes(cx, problem, structure->score_count, units) &&
              (!choose_units(problem, units) || solve_in_units(cx, problem, units, w, fit));
    mem_free(units);
    return ok;
}
