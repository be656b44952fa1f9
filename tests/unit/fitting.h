/* tests/unit/fitting.h: builds losses, samples and problems for the tests of erm's solvers. */
#ifndef HYPO_TESTS_FITTING_H
#define HYPO_TESTS_FITTING_H

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "runtime/solve/solver.h"
#include "runtime/solve/structure/design.h"

enum { MOST_ROWS = 3000, MOST_CELLS = 30000 };

static Runtime runtime;
static Context context, *const cx = &context;
static Graph *graph;
static Random dice;
static double xs[MOST_CELLS], ys[MOST_ROWS], weights[MOST_ROWS];

static inline void set_up(void)
{
    runtime_init(&runtime, 2);
    context_init(cx, &runtime);
    dice = random_stream(7, 0);
    graph = graph_new(cx);
}

static inline void tear_down(void)
{
    graph_free(graph);
    runtime_destroy(&runtime);
}

#define ONE(prim, a) graph_unary(cx, graph, PRIM_##prim, a)
#define TWO(prim, a, b) graph_binary(cx, graph, PRIM_##prim, a, b)
#define ALL(prim, a) graph_reduce(cx, graph, PRIM_##prim, a, ALL_AXES)
#define SELECT(condition, a, b) graph_select(cx, graph, condition, a, b)
#define TAKE(a, at) graph_apply(cx, graph, &(Operation){.prim = PRIM_TAKE}, (NodeId[]){a, at}, 2)
#define NUMBER(x) graph_number(cx, graph, x)
#define PARAMETER(j) graph_parameter(cx, graph, j, SCALAR)
#define POINT(width) graph_example(cx, graph, INPUT_X, VECTOR_OF(width))
#define FEATURE(width, f) TAKE(POINT(width), NUMBER((f) + 1))
#define LABEL graph_example(cx, graph, INPUT_Y, SCALAR)

static inline double roll(uint64_t sides)
{
    return (double)random_below(&dice, sides);
}

static inline Block reals(size_t start, size_t count, bool penalized)
{
    return (Block){BLOCK_INTERVAL, start, count, penalized, .low = -INFINITY, .high = INFINITY};
}

static inline Block whole_numbers(size_t start, size_t count, double low, double high)
{
    return (Block){BLOCK_GRID, start, count, true,
                   low,        high,  1,     .choices = (size_t)(high - low) + 1};
}

/* w @ x + b, with b last. */
static inline NodeId linear_score(size_t width)
{
    return TWO(ADD, TWO(MATMUL, graph_parameter(cx, graph, 0, VECTOR_OF(width)), POINT(width)),
               PARAMETER(width));
}

/* W @ x + b. */
static inline NodeId linear_scores(size_t k, size_t width)
{
    return TWO(ADD, TWO(MATMUL, graph_parameter(cx, graph, 0, MATRIX_OF(k, width)), POINT(width)),
               graph_parameter(cx, graph, k * width, VECTOR_OF(k)));
}

/* Takes the graph, and starts another. The caller frees the problem's loss. */
static inline Problem problem_of(NodeId loss, const Block *blocks, size_t block_count, size_t rows,
                                 size_t width)
{
    size_t count = block_count ? blocks[block_count - 1].start + blocks[block_count - 1].count : 0;
    cr_assert_neq(loss, NO_NODE, "%s", cx->fault.message);
    Problem problem = {.loss = formula_new(cx, graph, loss, NO_NODE, count),
                       .batch = {{{xs, .width = width}, {ys, .width = 1}}, .count = rows},
                       .space = {blocks, block_count, count}};
    graph = graph_new(cx);
    return problem;
}

static inline void weigh_at_random(Problem *problem)
{
    for (size_t i = 0; i < problem->batch.count; i++)
        weights[i] = 1 + roll(4);
    problem->batch.weights = weights;
}

static inline double objective_of(const Problem *problem, const double *w)
{
    double objective;
    cr_assert(problem_objective(cx, problem, w, &objective), "%s", cx->fault.message);
    return objective;
}

/* Solves from the default start, and checks what every solver promises. */
static inline Fit solved_by(const char *solver, const Problem *problem, double *w)
{
    Fit fit;
    size_t bytes = problem->space.count * sizeof *w;
    cr_assert(space_start(cx, &problem->space, w));
    cr_assert(erm_solve(cx, problem, w, &fit), "%s", cx->fault.message);
    cr_assert_str_eq(fit.solver, solver);
    cr_assert_eq(fit.objective, objective_of(problem, w));
    Tensor member = doubles(mem_copy(cx, w, 1, bytes), problem->space.count);
    cr_assert(space_project(cx, &problem->space, &member));
    cr_assert_eq(memcmp(member.data, w, bytes), 0, "the result is outside the space");
    mem_free(member.data);
    return fit;
}

/* Fails one allocation after another, at growing intervals; the leak checker sees the rest. */
static inline void survives_lack_of_memory(Problem (*make)(void))
{
    for (long doomed = 1;; doomed += 1 + doomed / 16) {
        double w[16];
        Problem problem = make();
        cr_assert(space_start(cx, &problem.space, w));
        runtime.doomed_in = doomed;
        bool ok = erm_solve(cx, &problem, w, &(Fit){0}), spared = runtime.doomed_in > 0;
        runtime.doomed_in = 0;
        formula_free(problem.loss);
        cr_assert(ok || cx->fault.status == STATUS_NO_MEMORY, "%ld: %s", doomed, cx->fault.message);
        cx->fault.status = STATUS_OK;
        if (spared)
            return;
    }
}

#endif
