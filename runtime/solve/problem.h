/* runtime/solve/problem.h: empirical risk minimisation, as the solvers see it.
 *
 * The objective is the weighted mean of the loss, plus l2 * sum w^2 + l1 * sum |w| over the
 * penalised blocks. */
#ifndef HYPO_PROBLEM_H
#define HYPO_PROBLEM_H

#include "runtime/base/buffer.h"
#include "runtime/formula/formula.h"

typedef enum {
    BLOCK_INTERVAL, /* each entry in [low, high]; either end may be infinite */
    BLOCK_POSITIVE, /* each entry above 0 */
    BLOCK_GRID,     /* each entry one of `choices` evenly spaced numbers: see grid_point() */
    BLOCK_LISTED,   /* each run of `width` entries one of the `choices` rows of `values` */
    BLOCK_BALL,     /* each run of `width` entries has a norm of at most `high` */
    BLOCK_SIMPLEX,  /* each run of `width` entries is a probability vector */
    BLOCK_DEFINITE, /* each run of width * width entries is symmetric and positive definite */
} BlockKind;

/* A stretch of the flat parameters, and the set that it must stay in. */
typedef struct {
    BlockKind kind;
    size_t start, count;
    bool penalized;
    double low, high;
    size_t width, choices;
    const double *values;
} Block;

/* Point i, from 0, of a grid. Exact for whole steps, and at both ends. */
static inline double grid_point(double low, double high, size_t choices, size_t i)
{
    double steps = (double)choices - 1;
    if (i + 1 == choices || high - low == steps)
        return i + 1 == choices && i > 0 ? high : low + (double)i;
    return low + (high - low) * (double)i / steps;
}

/* The blocks lie in order and cover all `count` parameters. */
typedef struct {
    const Block *blocks;
    size_t block_count, count;
} Space;

/* Moves `w` to the nearest point of the space. */
bool space_project(Context *cx, const Space *space, const Tensor *w);
/* A default start, drawn from cx->random: small where the set allows, near 1 where positive, and 0
 * or the nearest member in a block that is not penalised. */
bool space_start(Context *cx, const Space *space, double *w);

typedef struct {
    Formula *loss; /* NULL if it could not be compiled; then `risk` gives the mean loss */
    bool (*risk)(Context *cx, void *caller, const double *w, double *risk);
    void *caller;
    Batch batch; /* not empty, and every cell finite */
    Space space;
    double l2, l1;
    Precision precision;
    bool start_given; /* by the user, in the call or the class; else it is space_start()'s */
    double tolerance; /* 0 for the solver's default, as for the next two */
    size_t iterations, restarts;
    size_t siblings; /* if not 0, it is one of so many problems that share a search's budget */
} Problem;

typedef struct {
    const char *solver;
    double objective;
    bool exact; /* a global minimum is proved */
    bool converged;
    size_t iterations;
} Fit;

/* Picks a solver from the structure of the problem and runs it from `w`, which lies in the space.
 * On success `w` is finite and in the space, and `fit` describes it. An example that the formula
 * rejects, or whose loss is not finite wherever the solver looked, is named by cx->fault.row, with
 * `w` left at the parameters for which that is so. The row is the size of the batch if only a sum
 * or a derivative is not finite, or the loss is not compiled. */
bool erm_solve(Context *cx, const Problem *problem, double *w, Fit *fit);

/* Adds sentences that say what structure was found, which solver erm_solve takes, and why. The
 * batch may be empty here. */
bool erm_explain(Context *cx, const Problem *problem, Buffer *text);

#endif
