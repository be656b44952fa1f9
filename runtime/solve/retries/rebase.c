/* runtime/solve/retries/rebase.c: a second fit, in the features of rotation.h, where a solver
 * cannot tell a linear class's own apart.
 *
 * The features are multiplied by T before they meet v, so that what cancels in the score is the
 * same at every step. The result is judged by the formula as it was written: parameters that cancel
 * so far that doubles lose the minimum are neither exact nor converged. */
#include <math.h>

#include "runtime/formula/build.h"
#include "runtime/solve/dense.h"
#include "runtime/solve/retries/retries.h"
#include "runtime/solve/retries/rotation.h"
#include "runtime/solve/structure/columns.h"
#include "runtime/solve/structure/rewrite.h"

#define WEAK_COLUMN 1e-4 /* the share that the others leave of it */

#define LAST_DIGITS 4e-16

enum { FEW_FEATURES = 32, MOST_APART = 48 /* parameters, without features */ };

/* The parameters of the new problem lie score by score, as `places` lists the old. */
static Space reordered_space(const Space *space, const size_t *places, Block *blocks)
{
    size_t count = 0;
    for (size_t i = 0; i < space->count; i++) {
        const Block *block = space_block(space, places[i]);
        if (i == 0 || places[i] != places[i - 1] + 1 || places[i] == block->start) {
            blocks[count] = *block;
            blocks[count].start = i;
            blocks[count++].count = 0;
        }
        blocks[count - 1].count++;
    }
    return (Space){blocks, count, space->count};
}

static NodeId turned_scores(Context *cx, Formula *copy, const Structure *structure,
                            const void *data)
{
    const Rotation *rotation = data;
    size_t k = structure->score_count, n = rotation->width;
    Graph *graph = copy->graph;
    if (!rotation->directions) {
        NodeId shift =
            graph_constant(cx, graph, &(Tensor){rotation->centring.shift, DOUBLE, VECTOR_OF(n)});
        return scores_of(
            cx, graph, structure, 0,
            less_shift(cx, graph, structure->features, rotation->centring.pivot, shift));
    }
    NodeId matrix =
        graph_constant(cx, graph, &(Tensor){rotation->directions, DOUBLE, MATRIX_OF(n, n)});
    if (rotation->depth == 1)
        return scores_of(cx, graph, structure, 0,
                         graph_binary(cx, graph, PRIM_MATMUL, matrix, structure->features));
    NodeId v = graph_parameter(cx, graph, 0, VECTOR_OF(n)), scores[MOST_APART];
    for (size_t j = 0; j < k; j++) {
        NodeId row = entry_gradient(cx, copy, structure->scores, j);
        row = graph_binary(cx, graph, PRIM_MATMUL, matrix, row);
        scores[j] = flattened(cx, graph, graph_binary(cx, graph, PRIM_MATMUL, v, row));
    }
    return graph_binary(cx, graph, PRIM_ADD, joined(cx, graph, scores, k),
                        offset_part(cx, graph, structure->scores));
}

/* Also gives the objective at the start, against which one near 0 is measured. */
static bool solve_turned(Context *cx, Problem *turned, const Solver *solver,
                         const Rotation *rotation, double *v, Fit *fit, double *first)
{
    Rescored rescored;
    rescore(cx, turned->loss, turned->space.count, turned_scores, rotation, &rescored);
    turned->loss = rescored.loss;
    const Structure *structure = turned->loss ? structure_of(cx, turned->loss) : NULL;
    const char *obstacle;
    bool ok = structure && solver_obstacle(cx, solver, turned, structure, &obstacle) &&
              (obstacle ||
               (problem_objective(cx, turned, v, first) && space_start(cx, &turned->space, v) &&
                solver->run(cx, turned, structure, v, fit)));
    rescored_free(&rescored);
    return ok;
}

/* w = T v. A parameter that is kept has its value even if its feature was dropped. */
static bool turn_back(Context *cx, const Problem *problem, const Rotation *rotation,
                      const double *v, double *w)
{
    size_t n = rotation->width;
    for (size_t i = 0; i < problem->space.count; i++)
        w[rotation->places[i]] = v[i];
    uncentre_step(&rotation->centring, w);
    for (size_t at = 0; rotation->directions && at < problem->space.count; at += n)
        for (size_t f = 0; f < n; f++) {
            const double *directions = rotation->directions;
            double sum = 0;
            for (size_t g = 0; g < n; g++)
                sum += directions[g * n + f] * v[at + g];
            if (rotation->roles[f] != ROLE_KEPT)
                w[rotation->places[at + f]] = sum;
        }
    Tensor all = doubles(w, problem->space.count);
    return space_project(cx, &problem->space, &all);
}

static bool is_blurred(const Structure *structure, const Rotation *rotation)
{
    return !rotation->extreme && rotation->spanned && rotation->faintest < faint_column(structure);
}

/* Under l1 or in a set they cannot be turned, and the second fit may lose them as the first did. */
static bool keeps_weak_columns(const Rotation *rotation)
{
    for (size_t f = 0; rotation->roles && f < rotation->width; f++)
        if (rotation->roles[f] == ROLE_KEPT)
            return rotation->faintest < WEAK_COLUMN;
    return false;
}

static bool solve_again(Context *cx, Arena *arena, const Problem *problem,
                        const Structure *structure, const Solver *solver, Rotation *rotation,
                        double *w, Fit *fit)
{
    size_t p = problem->space.count;
    double *v = ARENA_NEW(cx, arena, double, p), *found = ARENA_NEW(cx, arena, double, p);
    Block *blocks = ARENA_NEW(cx, arena, Block, p);
    if (arena->failed || (rotation->roles && !rotation_find(cx, arena, problem, rotation)))
        return false;
    Problem turned = *problem;
    turned.space = reordered_space(&problem->space, rotation->places, blocks);
    turned.start_given = false;
    Fit second = {fit->solver, .objective = INFINITY};
    double first = 0, objective;
    if (!solve_turned(cx, &turned, solver, rotation, v, &second, &first) ||
        !turn_back(cx, problem, rotation, v, found) ||
        !problem_objective(cx, problem, found, &objective))
        return recover(cx);
    if (!second.solver || !isfinite(second.objective))
        return true;
    double unit = gap_scale(second.objective, isfinite(first) ? first : 0);
    bool met = fabs(objective - second.objective) <= EXACT_GAP * unit;
    if (objective < fit->objective || (second.exact && !is_blurred(structure, rotation) && met)) {
        dense_copy(w, found, p);
        fit->objective = objective;
    } else if (!structure->convex && fit->objective < second.objective) {
        return true;
    }
    double gap = fabs(fit->objective - second.objective) / unit;
    bool sure = second.exact || !structure->convex || !keeps_weak_columns(rotation);
    fit->exact = sure && second.exact && gap <= EXACT_GAP;
    fit->converged = sure && second.converged && gap <= CONVERGED_GAP;
    fit->iterations += second.iterations;
    return true;
}

/* Whether a score is much smaller than its terms. */
static bool cancels(const Rotation *rotation, const double *w)
{
    size_t n = rotation->width;
    double terms = 0, squares = 0;
    for (size_t f = 0; f < n; f++) {
        double coordinate = 0;
        for (size_t g = 0; g < n; g++)
            coordinate += rotation->columns[g * n + f] * w[rotation->places[g]];
        squares += coordinate * coordinate;
        terms += fabs(w[rotation->places[f]]) * rotation->sizes[f];
    }
    return sqrt(squares) < WEAK_COLUMN * terms;
}

/* Features that are plainly combinations of others, as a text's are beside a bias, do no harm as a
 * rule; a second fit then only adds a proof. */
static bool is_worthwhile(const Structure *structure, const Rotation *rotation, const double *w,
                          const Fit *fit)
{
    double weak = structure->convex && !fit->converged ? sqrt(WEAK_COLUMN) : WEAK_COLUMN;
    if (rotation->extreme || rotation->faintest < weak)
        return !rotation->extreme;
    return rotation->spanned && !fit->exact &&
           (!fit->converged || (structure->convex && rotation->width <= FEW_FEATURES) ||
            cancels(rotation, w));
}

static bool is_trusted(const Solver *solver, const Structure *structure, const Fit *fit)
{
    return solver->trust == TRUST_ALWAYS ||
           (fit->exact && (solver->trust == TRUST_EXACT || !structure->computes_features));
}

static bool can_turn(const Problem *problem, const Structure *structure)
{
    size_t p = problem->space.count, k = structure->score_count;
    if (structure->draws || problem->iterations || (problem->start_given && !structure->convex))
        return false;
    if (structure->features == NO_NODE)
        return k > 1 && k < p && p <= MOST_APART;
    /* Centring would fill a sparse row. */
    size_t dense = batch_is_sparse(&problem->batch) ? 0 : problem->batch.inputs[INPUT_X].width;
    return structure->width <= MOST_TURNED + 4 * dense && (k == 1 || space_is_box(&problem->space));
}

bool retry_in_basis(Context *cx, const Problem *problem, const Structure *structure,
                    const Solver *solver, double *w, Fit *fit)
{
    if (is_trusted(solver, structure, fit) || !can_turn(problem, structure))
        return true;
    Arena arena = {0};
    Rotation rotation;
    bool ok = structure->features != NO_NODE && structure->width > MOST_TURNED
                  ? rotation_centre(cx, &arena, problem, structure, &rotation)
                  : rotation_measure(cx, &arena, problem, structure, NULL_COLUMN, &rotation);
    if (ok && is_worthwhile(structure, &rotation, w, fit))
        ok = solve_again(cx, &arena, problem, structure, solver, &rotation, w, fit);
    if (ok && is_blurred(structure, &rotation)) {
        /* A feature that is half rounding may still help, though it proves nothing. */
        ok = rotation_measure(cx, &arena, problem, structure, LAST_DIGITS, &rotation) &&
             solve_again(cx, &arena, problem, structure, solver, &rotation, w, fit);
        fit->exact = fit->converged = false;
    }
    arena_free(&arena);
    return ok;
}
