/* runtime/solve/solver.h: the rows of erm's table of solvers, and what they share.
 *
 * Includes point one way: planner.c, retries/, the folders of solvers, smooth/, this file,
 * structure/, and last the other headers here. */
#ifndef HYPO_SOLVER_H
#define HYPO_SOLVER_H

#include "runtime/solve/batch.h"
#include "runtime/solve/space.h"
#include "runtime/solve/structure/structure.h"

/* When a solver's result stands without a look at the columns: see retry_in_basis. */
typedef enum {
    TRUST_ALWAYS,
    TRUST_EXACT,
    TRUST_EXACT_ON_DATA, /* if it is exact, and the features are not computed ones */
} Trust;

/* `structure` is that of problem->loss, and NULL where that is. */
typedef struct {
    const char *name;   /* for h.fit.solver */
    const char *method; /* for explain: what it does, as a clause */
    /* NULL if it applies; else why not, as a clause: "the loss is not a sum of squares". The batch
     * may be empty. */
    const char *(*obstacle)(const Problem *problem, const Structure *structure);
    /* As erm_solve, which zeroes `fit` and names the solver in it beforehand. A solver that finds
     * that the sample does not suit it sets that name to NULL, and the next one is tried. */
    bool (*run)(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit);
    /* May be NULL. Where `obstacle` finds none, it looks closer at the formula, and may set one. */
    bool (*inspect)(Context *cx, const Problem *problem, const char **obstacle);
    Trust trust;
    bool descends; /* from the start that it is given, so that it can be resumed */
} Solver;

/* planner.c tries them in this order. */
extern const Solver finite_solver;
extern const Solver mixed_solver;
extern const Solver gap_solver;
extern const Solver least_squares_solver;
extern const Solver gauss_newton_solver;
extern const Solver dual_coordinate_solver;
extern const Solver interior_point_solver;
extern const Solver newton_solver;
extern const Solver lbfgs_solver;
extern const Solver halfspace_solver;
extern const Solver level_solver;
extern const Solver derivative_free_solver;

/* Solves a piecewise linear loss on a short, wide sample as a smaller problem. Otherwise it leaves
 * fit->solver NULL. */
bool solve_in_row_space(Context *cx, const Problem *problem, const Structure *structure, double *w,
                        Fit *fit);

/* Both of a solver's tests. */
static inline bool solver_obstacle(Context *cx, const Solver *solver, const Problem *problem,
                                   const Structure *structure, const char **obstacle)
{
    *obstacle = solver->obstacle(problem, structure);
    return *obstacle || !solver->inspect || solver->inspect(cx, problem, obstacle);
}

#define NOT_COMPILED "the loss is not compiled"

/* If so, an objective of 0 is a proved minimum. */
static inline bool loss_is_nonnegative(const Problem *problem, const Structure *structure)
{
    return structure && structure->facts[problem->loss->output].nonnegative;
}

/* How far the rounding of the scores may move the objective of a fit that is exact or converged,
 * and the size of which these are shares. `first` is the objective of a poor fit. */
#define EXACT_GAP 1e-6
#define CONVERGED_GAP 1e-4
double gap_scale(double objective, double first);

/* Whether a is below b by more than the rounding of a sum. NaN is below nothing. */
static inline bool clearly_less(double a, double b)
{
    return a < b && a + 1e-13 * (a < 0 ? -a : a) < b;
}

/* The part of its usual budget that a search may spend. */
static inline double problem_share(const Problem *problem)
{
    return problem->siblings ? 1 / (double)problem->siblings : 1;
}

/* On fewer or lighter examples, each of which weighs against the penalties as it did. */
Problem problem_on_part(const Problem *problem, const Batch *part);

/* l2 * sum w^2 + l1 * sum |w| over the penalised blocks. */
double problem_penalty(const Problem *problem, const double *w);

/* The mean loss plus the penalty, in 64 bits, whether or not the loss is compiled. It may be NaN or
 * infinite; an example that the formula rejects is an error. */
bool problem_objective(Context *cx, const Problem *problem, const double *w, double *objective);

/* The same, but infinite for either. */
bool objective_or_infinity(Context *cx, const Problem *problem, const double *w, double *value);

/* Always false: names the first example that is rejected at `w`, or whose loss is not finite. */
bool problem_blame(Context *cx, const Problem *problem, const double *w);

/* Puts records in the order of the double that each starts with. Equals keep their order. */
bool sort_records(Context *cx, void *records, size_t count, size_t size);

#endif
