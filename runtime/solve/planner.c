/* runtime/solve/planner.c: erm takes the first solver of the table that the problem's
 * structure and parameter sets allow, and vouches for what it returns. */
#include <math.h>

#include "runtime/solve/retries/retries.h"

/* How far rounding the parameters to 32 bits may raise an objective that stays `exact`. */
#define SINGLE_SLACK 1e-6

static const char *constant_obstacle(const Problem *problem, const Structure *structure)
{
    if (!structure)
        return NOT_COMPILED;
    return structure->scores == NO_NODE && space_is_continuous(&problem->space)
               ? NULL
               : "the loss depends on the parameters";
}

static bool run_constant(Context *cx, const Problem *problem, const Structure *structure, double *w,
                         Fit *fit)
{
    (void)structure;
    const Space *space = &problem->space;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        for (size_t i = 0; block->penalized && problem->l1 + problem->l2 > 0 && i < block->count;
             i++)
            w[block->start + i] = 0;
    Tensor all = doubles(w, space->count);
    fit->exact = fit->converged = true;
    return space_project(cx, space, &all) && problem_objective(cx, problem, w, &fit->objective);
}

static const Solver constant_solver = {
    .name = "constant",
    .method = "the loss ignores the parameters, so only a penalty moves them",
    .obstacle = constant_obstacle,
    .run = run_constant,
};

static const Solver *const solvers[] = {
    &finite_solver,          &mixed_solver,        &constant_solver,        &gap_solver,
    &least_squares_solver,   &gauss_newton_solver, &dual_coordinate_solver, &interior_point_solver,
    &newton_solver,          &lbfgs_solver,        &halfspace_solver,       &level_solver,
    &derivative_free_solver,
};

static Retry *const retries[] = {
    retry_in_basis,
    retry_along_weak_columns,
    retry_with_capped_weights,
    retry_without_far_examples,
    retry_as_ridges,
    retry_in_units,
};

static bool find_structure(Context *cx, const Problem *problem, const Structure **structure)
{
    *structure = problem->loss ? structure_of(cx, problem->loss) : NULL;
    return *structure || !problem->loss;
}

static bool round_to_single(Context *cx, const Problem *problem, double *w, Fit *fit)
{
    size_t count = problem->space.count;
    Tensor wide = doubles(w, count);
    Tensor narrow = {mem_alloc(cx, count, sizeof(float)), SINGLE, VECTOR_OF(count)};
    if (!narrow.data)
        return false;
    tensor_copy(&narrow, &wide);
    bool ok = space_project(cx, &problem->space, &narrow), moved = false;
    for (size_t j = 0; j < count; j++)
        moved |= tensor_get(&narrow, j) != w[j];
    tensor_copy(&wide, &narrow);
    mem_free(narrow.data);
    double before = fit->objective;
    if (!ok || (moved && !problem_objective(cx, problem, w, &fit->objective)))
        return false;
    fit->exact &= fit->objective <= before + SINGLE_SLACK * fmax(1, fabs(before));
    return true;
}

static bool vouch(Context *cx, const Problem *problem, double *w, Fit *fit)
{
    if (problem->precision == SINGLE && !round_to_single(cx, problem, w, fit))
        return false;
    for (size_t j = 0; j < problem->space.count; j++)
        if (!isfinite(w[j]))
            return fail(cx, "the parameters grew without bound: the loss has no minimum here");
    return isfinite(fit->objective) || problem_blame(cx, problem, w);
}

bool erm_solve(Context *cx, const Problem *problem, double *w, Fit *fit)
{
    const Structure *structure;
    if (!find_structure(cx, problem, &structure))
        return false;
    *fit = (Fit){0};
    if (structure && !solve_in_row_space(cx, problem, structure, w, fit))
        return false;
    for (const Solver *const *solver = solvers; !fit->solver; solver++) { /* the last takes all */
        const char *obstacle;
        if (!solver_obstacle(cx, *solver, problem, structure, &obstacle))
            return false;
        if (obstacle)
            continue;
        *fit = (Fit){.solver = (*solver)->name};
        if (!(*solver)->run(cx, problem, structure, w, fit))
            return false;
        for (size_t r = 0; fit->solver && structure && r < COUNT_OF(retries); r++)
            if (!retries[r](cx, problem, structure, *solver, w, fit))
                return false;
    }
    fit->exact &= !(structure && structure->draws);
    return vouch(cx, problem, w, fit);
}

static const char *shape_of_loss(const Structure *structure)
{
    if (structure->residuals != NO_NODE)
        return structure->affine_residuals ? "a sum of squares of terms that are linear in them"
                                           : "a sum of squares";
    if (structure->flat)
        return "constant between jumps";
    if (structure->piecewise_linear)
        return structure->convex ? "piecewise linear and convex" : "piecewise linear";
    if (structure->smooth)
        return structure->convex ? "smooth and convex" : "smooth";
    return structure->convex ? "convex, and not known to be smooth" : "not known to be smooth";
}

static void describe(const Problem *problem, const Structure *structure, Buffer *text)
{
    size_t count = problem->space.count;
    if (structure && structure->scores != NO_NODE) {
        size_t k = structure->score_count;
        buffer_printf(text, "As a function of the parameters, the loss is %s.\n",
                      shape_of_loss(structure));
        if (k < count)
            buffer_printf(text, "It sees them only through %zu linear score%s.\n", k,
                          k == 1 ? "" : "s");
    }
    if (structure && structure->draws)
        buffer_puts(text, "The loss takes random draws, so no result is exact.\n");
}

bool erm_explain(Context *cx, const Problem *problem, Buffer *text)
{
    const Structure *structure;
    const char *obstacles[COUNT_OF(solvers)];
    if (!find_structure(cx, problem, &structure))
        return false;
    size_t taken = 0;
    for (;; taken++) {
        if (!solver_obstacle(cx, solvers[taken], problem, structure, &obstacles[taken]))
            return false;
        if (!obstacles[taken])
            break;
    }
    describe(problem, structure, text);
    buffer_printf(text, "erm takes the solver \"%s\": %s.\n", solvers[taken]->name,
                  solvers[taken]->method);
    for (size_t s = 0; s < taken; s++)
        buffer_printf(text, "  not \"%s\": %s\n", solvers[s]->name, obstacles[s]);
    return !text->failed;
}
