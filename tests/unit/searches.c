/* tests/unit/searches.c: the solvers that search, against plain enumeration. */
#include "tests/unit/fitting.h"

TestSuite(searches, .init = set_up, .fini = tear_down);

/* Whole numbers, so that ties are many. */
static void fill_sample(size_t rows, size_t width, uint64_t values, uint64_t labels)
{
    for (size_t at = 0; at < rows * width; at++)
        xs[at] = roll(values);
    for (size_t i = 0; i < rows; i++)
        ys[i] = roll(labels);
}

/* The first best of all w with entries low, low + step, ..., the last entry varying fastest. */
static double enumerate(const Problem *problem, double low, double step, size_t choices,
                        double *best)
{
    size_t p = problem->space.count;
    double least = INFINITY, w[8];
    for (size_t number = 0; (double)number < pow((double)choices, (double)p); number++) {
        for (size_t j = p, rest = number; j-- > 0; rest /= choices)
            w[j] = low + step * (double)(rest % choices);
        double objective = objective_of(problem, w);
        if (objective < least - 1e-12) {
            least = objective;
            memcpy(best, w, p * sizeof *w);
        }
    }
    return least;
}

Test(searches, the_first_minimiser_of_a_finite_class_wins)
{
    for (int trial = 0; trial < 24; trial++) {
        size_t rows = (size_t[]){3, 40, 900}[trial % 3];
        fill_sample(rows, 2, 4, 6);
        NodeId miss = TWO(SUB, linear_score(2), LABEL);
        NodeId losses[] = {TWO(NE, miss, NUMBER(0)), ONE(ABS, miss), ONE(SIN, miss),
                           ONE(LOG, miss)};
        Block block = whole_numbers(0, 3, -6, 7);
        Problem problem = problem_of(losses[trial % 4], &block, 1, rows, 2);
        problem.l1 = trial % 5 == 0 ? 0.01 : 0;
        if (trial % 2)
            weigh_at_random(&problem);
        double w[3], first[3];
        if (trial % 4 == 3) /* the logarithm is NaN for most members, but never -inf */
            for (size_t i = 0; i < rows; i++)
                ys[i] += 0.5;
        Fit fit = solved_by("exhaustive", &problem, w);
        cr_assert(fit.exact);
        cr_assert_eq(fit.objective, enumerate(&problem, -6, 1, 14, first), "trial %d", trial);
        cr_assert_arr_eq(w, first, sizeof w, "trial %d", trial);
        formula_free(problem.loss);
    }
}

Test(searches, a_class_may_have_no_parameters_and_a_bad_loss_names_its_example)
{
    memcpy(ys, (double[]){1, 4, -1, 9}, 4 * sizeof *ys);
    Problem problem = problem_of(ONE(SQRT, LABEL), NULL, 0, 2, 1);
    double w[1];
    cr_assert_eq(solved_by("exhaustive", &problem, w).objective, 1.5);
    problem.batch.count = 4;
    cr_assert_not(erm_solve(cx, &problem, w, &(Fit){0}));
    cr_assert_eq(cx->fault.row, 2);
    formula_free(problem.loss);
}

Test(searches, a_rejected_example_is_named_with_the_member_that_rejects_it)
{
    fill_sample(5, 1, 4, 4);
    ys[3] = 77;
    Block block = whole_numbers(0, 1, 50, 500);
    NodeId fault = TWO(EQ, PARAMETER(0), LABEL);
    Problem problem = problem_of(TWO(SUB, PARAMETER(0), LABEL), &block, 1, 5, 1);
    problem.loss->fault = fault;
    double w = 50;
    cr_assert_not(erm_solve(cx, &problem, &w, &(Fit){0}));
    cr_assert(cx->fault.row == 3 && w == 77);
    formula_free(problem.loss);
}

static NodeId compared(int how, NodeId a, NodeId b)
{
    if (how < 2)
        return how ? TWO(LT, a, b) : TWO(LE, a, b);
    return TWO(LT, NUMBER(0), TWO(SUB, b, a));
}

/* Windows, corners, boxes and votes of p parameters, with every spelling of a comparison. */
static NodeId random_rule(size_t p)
{
    NodeId rule = NO_NODE;
    for (size_t n = 0; n < p + 1; n++) {
        NodeId t = PARAMETER(n % p), x = FEATURE(2, roll(2));
        NodeId test = roll(2) ? compared((int)roll(3), t, x) : compared((int)roll(3), x, t);
        Prim join = (Prim[]){PRIM_AND, PRIM_OR, PRIM_ADD}[(int)roll(3)];
        rule = n ? graph_binary(cx, graph, join, rule, test) : test;
    }
    return rule;
}

Test(searches, gaps_are_as_good_as_every_point_and_half_point)
{
    for (int trial = 0; trial < 120; trial++) {
        size_t p = 1 + (size_t)trial % 4, rows = 1 + (size_t)roll(25);
        bool bounded = trial % 3 == 0;
        fill_sample(rows, 2, 4, 2);
        Block block =
            bounded ? (Block){BLOCK_INTERVAL, 0, p, .low = 0, .high = 2} : reals(0, p, true);
        NodeId miss = TWO(SUB, random_rule(p), LABEL);
        Problem problem =
            problem_of(trial % 5 ? ONE(ABS, miss) : ONE(SIN, miss), &block, 1, rows, 2);
        if (trial % 7 < 3)
            weigh_at_random(&problem);
        double w[4], best[4];
        Fit fit = solved_by("gaps", &problem, w);
        cr_assert(fit.exact);
        cr_assert_float_eq(fit.objective,
                           enumerate(&problem, bounded ? 0 : -0.5, 0.5, bounded ? 5 : 9, best),
                           1e-12, "trial %d", trial);
        formula_free(problem.loss);
    }
}

static Problem window_on(size_t rows, const Block *block)
{
    NodeId x = FEATURE(1, 0), inside = TWO(AND, TWO(LT, PARAMETER(0), x), TWO(LT, x, PARAMETER(1)));
    return problem_of(TWO(NE, inside, LABEL), block, 1, rows, 1);
}

Test(searches, a_window_ends_in_the_middle_of_its_gaps)
{
    memcpy(xs, (double[]){8, 1, 4, 2, 16}, 5 * sizeof *xs);
    memcpy(ys, (double[]){1, 0, 1, 0, 0}, 5 * sizeof *ys);
    Block block = reals(0, 2, true);
    Problem problem = window_on(5, &block);
    double w[2];
    solved_by("gaps", &problem, w);
    cr_assert(w[0] == 3 && w[1] == 12);
    problem.l2 = 1e-9; /* then as near to 0 as the same predictions allow */
    solved_by("gaps", &problem, w);
    cr_assert(w[0] == 2 && w[1] == nextafter(8, 9));
    formula_free(problem.loss);
}

Test(searches, a_sweep_of_a_large_grid_finds_the_first_minimiser_too)
{
    enum { ROWS = 3000 };
    fill_sample(ROWS, 1, 40, 2);
    for (size_t i = 0; i < ROWS; i++)
        xs[i] *= 1.5;
    Block block = whole_numbers(0, 2, 0, 59);
    Problem problem = window_on(ROWS, &block);
    double w[2], first[2];
    cr_assert(solved_by("gaps", &problem, w).exact);
    enumerate(&problem, 0, 1, 60, first);
    cr_assert_arr_eq(w, first, sizeof w);
    formula_free(problem.loss);
}

Test(searches, a_box_past_the_budget_is_exact_only_if_it_makes_no_mistake)
{
    enum { ROWS = 300, D = 3 };
    for (size_t i = 0; i < ROWS; i++) {
        ys[i] = 1;
        for (size_t f = 0; f < D; f++) {
            xs[i * D + f] = random_uniform(&dice);
            ys[i] *= fabs(xs[i * D + f] - 0.5) < 0.35;
        }
    }
    NodeId low = graph_parameter(cx, graph, 0, VECTOR_OF(D)),
           high = graph_parameter(cx, graph, D, VECTOR_OF(D));
    NodeId inside = ALL(LEAST, TWO(AND, TWO(LE, low, POINT(D)), TWO(LE, POINT(D), high)));
    Block block = reals(0, (size_t)2 * D, true);
    Problem problem = problem_of(TWO(NE, inside, LABEL), &block, 1, ROWS, D);
    double w[2 * D];
    Fit fit = solved_by("gaps", &problem, w);
    cr_assert(fit.exact && fit.objective == 0);
    memcpy(xs, xs + D, D * sizeof *xs);
    ys[0] = 1 - ys[1];
    fit = solved_by("gaps", &problem, w);
    cr_assert(!fit.exact && fit.objective == 1.0 / ROWS);
    formula_free(problem.loss);
}

static Problem stumps(void)
{
    static Block blocks[3];
    static const double signs[] = {-1, 1};
    blocks[0] = whole_numbers(0, 1, 1, 3);
    blocks[1] = reals(1, 1, true);
    blocks[2] = (Block){BLOCK_LISTED, 2, 1, .width = 1, .choices = 2, .values = signs};
    NodeId side = TWO(MUL, PARAMETER(2), TWO(SUB, TAKE(POINT(3), PARAMETER(0)), PARAMETER(1)));
    return problem_of(TWO(NE, TWO(LT, NUMBER(0), side), LABEL), blocks, 3, 30, 3);
}

Test(searches, stumps_are_solved_case_by_case)
{
    for (int trial = 0; trial < 10; trial++) {
        fill_sample(30, 3, 6, 2);
        Problem problem = stumps();
        double w[3], least = INFINITY;
        Fit fit = solved_by("case-by-case", &problem, w);
        for (int n = 0; n < 3 * 13 * 2; n++)
            least = fmin(least, objective_of(&problem, (double[]){1 + n % 3, (n % 13 - 1) / 2.0,
                                                                  n % 2 * 2 - 1}));
        cr_assert(fit.exact && fit.objective == least);
        formula_free(problem.loss);
    }
}

static Problem small_grid(void)
{
    static Block block;
    block = whole_numbers(0, 2, 0, 9);
    return window_on(30, &block);
}

Test(searches, memory_may_run_out_anywhere)
{
    fill_sample(30, 3, 6, 2);
    survives_lack_of_memory(stumps);
    survives_lack_of_memory(small_grid);
}

/* A kinked valley whose floor ends at (1, 1); the solver sees only its values. */
static bool valley(Context *own, void *caller, const double *w, double *risk)
{
    cr_assert(own == cx && caller == NULL);
    *risk = 10 * fabs(w[1] - w[0] * w[0]) + (1 - w[0]) * (1 - w[0]);
    return true;
}

Test(searches, a_loss_that_is_not_compiled_is_still_minimised)
{
    Block block = reals(0, 2, true);
    Problem problem = {
        .risk = valley, .batch = {{{xs, .width = 1}}, .count = 1}, .space = {&block, 1, 2}};
    double w[2];
    Fit fit = solved_by("derivative-free", &problem, w);
    cr_assert(!fit.exact && fabs(w[0] - 1) < 1e-3 && fabs(w[1] - 1) < 1e-3, "%g %g", w[0], w[1]);
    block = whole_numbers(0, 2, -3, 3);
    cr_assert(solved_by("exhaustive", &problem, w).exact && w[0] == 1 && w[1] == 1);
}

static Problem band_about_a_time(void)
{
    static Block block;
    block = reals(0, 2, true);
    NodeId near = TWO(LT, ONE(ABS, TWO(SUB, FEATURE(1, 0), PARAMETER(0))), PARAMETER(1));
    return problem_of(TWO(NE, near, LABEL), &block, 1, 60, 1);
}

Test(searches, plateaus_far_from_the_start_are_crossed_alike_on_any_threads)
{
    for (size_t i = 0; i < 60; i++)
        xs[i] = 5000 + 7 * (double)i, ys[i] = i >= 20 && i < 35;
    Problem problem = band_about_a_time();
    double w[2], again[2];
    Fit fit = solved_by("derivative-free", &problem, w);
    cr_assert(fit.objective == 0 && fit.exact);
    runtime_destroy(&runtime);
    runtime_init(&runtime, 1);
    context_init(cx, &runtime);
    solved_by("derivative-free", &problem, again);
    cr_assert_arr_eq(w, again, sizeof w);
    formula_free(problem.loss);
}

Test(searches, a_class_too_large_to_list_is_searched_and_can_be_interrupted)
{
    enum { D = 40 };
    fill_sample(100, D, 2, 1);
    for (size_t i = 0; i < 100; i++)
        ys[i] = xs[i * D + 3] + xs[i * D + 17];
    NodeId sum = TWO(MATMUL, graph_parameter(cx, graph, 0, VECTOR_OF(D)), POINT(D));
    Block block = whole_numbers(0, D, 0, 1);
    Problem problem = problem_of(ONE(ABS, TWO(SUB, sum, LABEL)), &block, 1, 100, D);
    double w[D];
    cr_assert(solved_by("derivative-free", &problem, w).objective == 0 && w[3] == 1 && w[17] == 1);
    runtime.interrupted = true;
    cr_assert(!erm_solve(cx, &problem, w, &(Fit){0}) && cx->fault.status == STATUS_INTERRUPTED);
    formula_free(problem.loss);
}
