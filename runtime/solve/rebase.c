/* runtime/solve/rebase.c: a second descent, for columns that Newton's equations cannot tell apart.
 *
 * The parameters become T v, with the T of columns.h. The features are multiplied by T before they
 * meet v, so that what cancels in the score is the same at every step. */
#include <math.h>

#include "runtime/solve/columns.h"
#include "runtime/solve/descent.h"
#include "runtime/solve/rewrite.h"

#define KEPT_DIGITS 1e-8 /* of the objective, for T v to be as exact as v */

enum { MOST_PARAMETERS = 128 };

/* `copy` is the caller's alone, so its graph may grow here. It must outlive the result, as must
 * `basis`, which has room for T. */
static Formula *loss_in_basis(Context *cx, Formula *copy, const Columns *columns, double *basis)
{
    const Structure *structure = structure_of(cx, copy);
    if (!structure)
        return NULL;
    size_t p = columns->p;
    for (size_t j = 0; j < p; j++) {
        dense_clear(columns->spare, p);
        columns->spare[j] = 1;
        columns_expand(columns, columns->spare);
        for (size_t f = 0; f < p; f++)
            basis[f * p + j] = columns->spare[structure->places[f]];
    }
    Graph *graph = copy->graph;
    NodeId matrix = graph_constant(cx, graph, &(Tensor){basis, DOUBLE, MATRIX_OF(p, p)});
    NodeId features = graph_binary(cx, graph, PRIM_MATMUL, structure->features, matrix);
    NodeId score =
        graph_binary(cx, graph, PRIM_MATMUL, features, graph_parameter(cx, graph, 0, VECTOR_OF(p)));
    score = graph_binary(cx, graph, PRIM_ADD, score, offset_part(cx, graph, structure->scores));
    if (score == NO_NODE)
        return NULL;
    NodeId output =
        graph_substitute(cx, graph, structure->of_scores, &structure->given_scores, &score, 1);
    return formula_rewrite(cx, copy, &(Rewrite){output, NO_NODE, p, NULL, NULL});
}

static bool descend_in_basis(Context *cx, Arena *arena, const Problem *problem,
                             const Columns *columns, Descent *descend, double *v, Fit *fit)
{
    size_t p = columns->p;
    double *basis = ARENA_NEW(cx, arena, double, (p * p));
    Rewrite same = {problem->loss->output, NO_NODE, p, NULL, NULL};
    Formula *copy = basis ? formula_rewrite(cx, problem->loss, &same) : NULL;
    Problem rebased = *problem;
    rebased.loss = copy ? loss_in_basis(cx, copy, columns, basis) : NULL;
    const Structure *structure = rebased.loss ? structure_of(cx, rebased.loss) : NULL;
    bool ok = structure && descend(cx, &rebased, structure, v, fit);
    formula_free(rebased.loss);
    formula_free(copy);
    return ok;
}

static bool retry(Context *cx, Arena *arena, const Problem *problem, Descent *descend, double *w,
                  Fit *fit)
{
    Columns columns;
    double *v = ARENA_NEW(cx, arena, double, problem->space.count), objective;
    if (!v || !columns_find(cx, arena, problem->loss, problem, NULL, &columns))
        return false;
    if (columns.replaced_count == 0)
        return true;
    Fit second = {fit->solver, .objective = INFINITY};
    if (!descend_in_basis(cx, arena, problem, &columns, descend, v, &second))
        return false;
    second.exact &= !columns_are_blurred(&columns);
    columns_expand(&columns, v);
    if (!problem_objective(cx, problem, v, &objective))
        return recover(cx);
    double slack = KEPT_DIGITS * fabs(objective);
    if (objective < fit->objective + (second.exact ? slack : 0)) {
        dense_copy(w, v, columns.p);
        *fit = (Fit){fit->solver, objective, second.exact && objective <= second.objective + slack,
                     second.converged, fit->iterations + second.iterations};
    }
    return true;
}

bool retry_in_basis(Context *cx, const Problem *problem, const Structure *structure,
                    Descent *descend, double *w, Fit *fit)
{
    size_t p = problem->space.count;
    if (!structure->convex || structure->draws || structure->features == NO_NODE ||
        structure->score_count > 1 || p > MOST_PARAMETERS || problem->iterations ||
        problem->l1 + problem->l2 > 0 || !space_is_free(&problem->space))
        return true;
    Arena arena = {0};
    bool ok = retry(cx, &arena, problem, descend, w, fit);
    arena_free(&arena);
    return ok;
}
