/* tests/unit/piecewise.c: convex piecewise linear losses against the whole linear program, solved
 * by the simplex method; and halfspaces. */
#include "runtime/solve/halfspace/linear_program.h"
#include "tests/unit/fitting.h"

TestSuite(piecewise, .init = set_up, .fini = tear_down);

enum { WIDTH = 3, P = WIDTH + 1, ROWS = 30, UNKNOWNS = 2 * P + ROWS };

static void fill_sample(size_t rows, size_t width, bool whole)
{
    for (size_t i = 0; i < rows; i++) {
        for (size_t f = 0; f < width; f++)
            xs[i * width + f] = whole ? roll(3) : random_normal(&dice);
        ys[i] = xs[i * width] - 2 * xs[i * width + 1] + (whole ? roll(3) : random_normal(&dice));
    }
}

/* Each spelling of a loss of the residual r, and the lines that it is the greatest of. */
static const double lines[][3][2] = {
    {{1, 0}, {-1, 0}, {0, 0}},     {{0.3, 0}, {-0.7, 0}, {0, 0}},   {{0.3, 0}, {-0.7, 0}, {0, 0}},
    {{0.3, 0}, {-0.7, 0}, {0, 0}}, {{1, -0.5}, {-1, -0.5}, {0, 0}}, {{1, -0.5}, {-1, -0.5}, {0, 0}},
    {{3, -2}, {1, 0}, {-1, 0}},
};

static NodeId spelling(size_t which, NodeId r)
{
    NodeId zero = NUMBER(0), half = NUMBER(0.5), up = TWO(MUL, NUMBER(0.3), r),
           down = TWO(MUL, r, NUMBER(-0.7));
    NodeId below = SELECT(TWO(LT, r, NUMBER(-0.5)), TWO(SUB, ONE(NEG, r), half), zero);
    return (NodeId[]){
        ONE(ABS, r),
        TWO(MAX, up, down),
        SELECT(TWO(LT, zero, r), up, down),
        TWO(MUL, r, TWO(SUB, NUMBER(0.3), TWO(LT, r, zero))),
        ONE(RELU, TWO(SUB, ONE(ABS, r), half)),
        SELECT(TWO(LT, half, r), TWO(SUB, r, half), below),
        TWO(ADD, ONE(ABS, r), TWO(DIV, ONE(RELU, TWO(SUB, r, NUMBER(1))), half))}[which];
}

/* The unknowns are w, a bound on each |w|, and a bound on each loss. */
static double simplex_optimum(const Problem *problem, size_t which)
{
    const Block *block = problem->space.blocks;
    double gains[UNKNOWNS] = {0}, x[UNKNOWNS], optimum = 0;
    Range ranges[UNKNOWNS];
    for (size_t j = 0; j < UNKNOWNS; j++) {
        ranges[j] = j < WIDTH ? block_range(block) : (Range){-INFINITY, INFINITY};
        if (j >= (size_t)2 * P)
            gains[j] =
                -example_weight(&problem->batch, j - (size_t)2 * P) / batch_weight(&problem->batch);
        else if (j >= P && j < P + WIDTH)
            gains[j] = -problem->l1;
    }
    LinearProgram *program = program_new(cx, UNKNOWNS, gains, ranges);
    for (size_t n = 0; n < (size_t)2 * WIDTH; n++) {
        double row[UNKNOWNS] = {0};
        row[n / 2] = n % 2 ? 1 : -1, row[P + n / 2] = 1;
        cr_assert(program_add_row(cx, program, row, (Range){0, INFINITY}));
    }
    for (size_t n = 0; n < (size_t)3 * ROWS; n++) {
        const double *line = lines[which][n % 3];
        double row[UNKNOWNS] = {[WIDTH] = -line[0]};
        for (size_t f = 0; f < WIDTH; f++)
            row[f] = -line[0] * xs[n / 3 * WIDTH + f];
        row[(size_t)2 * P + n / 3] = 1;
        cr_assert(
            program_add_row(cx, program, row, (Range){line[1] - line[0] * ys[n / 3], INFINITY}));
    }
    if (block->kind == BLOCK_SIMPLEX)
        cr_assert(program_add_row(cx, program, (double[UNKNOWNS]){1, 1, 1}, (Range){1, 1}));
    Verdict verdict;
    cr_assert(program_solve(cx, program, false, x, &verdict) && verdict == PROGRAM_SOLVED);
    program_free(program);
    for (size_t j = 0; j < UNKNOWNS; j++)
        optimum -= gains[j] * x[j];
    return optimum;
}

Test(piecewise, the_interior_point_method_agrees_with_the_simplex_method)
{
    for (size_t trial = 0; trial < 168; trial++) {
        fill_sample(ROWS, WIDTH, trial % 3 == 0);
        const Block sets[] = {reals(0, WIDTH, true),
                              {BLOCK_INTERVAL, 0, WIDTH, true, .low = -1, .high = 0.5},
                              {BLOCK_POSITIVE, 0, WIDTH, .penalized = true},
                              {BLOCK_SIMPLEX, 0, WIDTH, true, .width = WIDTH}};
        Block blocks[] = {sets[trial % 4], reals(WIDTH, 1, false)};
        NodeId loss = spelling(trial % 7, TWO(SUB, linear_score(WIDTH), LABEL));
        Problem problem = problem_of(loss, blocks, 2, ROWS, WIDTH);
        problem.l1 = trial % 5 < 2 ? 0.1 : 0;
        if (trial % 11 < 4)
            weigh_at_random(&problem);
        double w[P];
        Fit fit = solved_by("interior-point", &problem, w);
        cr_assert(fit.exact && fit.converged, "trial %zu", trial);
        cr_assert_float_eq(fit.objective, simplex_optimum(&problem, trial % 7), 1e-9, "trial %zu",
                           trial);
        for (size_t j = 0; problem.l1 > 0 && trial % 4 < 2 && j < WIDTH; j++)
            cr_assert(w[j] == 0 || fabs(w[j]) > 1e-6, "trial %zu: %g is no true zero", trial, w[j]);
        formula_free(problem.loss);
    }
}

static Problem least_deviations(void)
{
    static Block blocks[2];
    blocks[0] = reals(0, WIDTH, true), blocks[1] = reals(WIDTH, 1, false);
    return problem_of(ONE(ABS, TWO(SUB, linear_score(WIDTH), LABEL)), blocks, 2, ROWS, WIDTH);
}

Test(piecewise, offsets_scales_and_repeats_of_columns_change_no_optimum)
{
    for (int trial = 0; trial < 20; trial++) {
        fill_sample(ROWS, WIDTH, trial % 2);
        for (size_t i = 0; i < ROWS; i++)
            xs[i * WIDTH] = round(8 * xs[i * WIDTH]),
                   xs[i * WIDTH + 2] = trial % 4 < 2 ? xs[i * WIDTH + 2] : xs[i * WIDTH];
        Problem problem = least_deviations();
        double w[P], optimum = simplex_optimum(&problem, 0);
        for (size_t i = 0; i < ROWS; i++)
            xs[i * WIDTH] += 1.7e9, xs[i * WIDTH + 1] *= 1e-12, xs[i * WIDTH + 2] *= 1e12;
        Fit fit = solved_by("interior-point", &problem, w);
        cr_assert(fit.converged, "trial %d", trial);
        cr_assert_float_eq(fit.objective, optimum, 1e-7, "trial %d", trial);
        formula_free(problem.loss);
    }
}

static NodeId hinge(NodeId score)
{
    NodeId margin = SELECT(TWO(EQ, LABEL, NUMBER(1)), score, ONE(NEG, score));
    return TWO(MAX, NUMBER(0), TWO(SUB, NUMBER(1), margin));
}

/* A limit on the steps makes the method take the whole sample at once. The last feature is so rare
 * that a pilot fit may miss it. */
Test(piecewise, a_working_set_finds_the_optimum_of_the_whole_sample)
{
    for (size_t trial = 0; trial < 12; trial++) {
        fill_sample(MOST_ROWS, WIDTH, trial % 4 == 3);
        for (size_t i = 0; i < MOST_ROWS; i++) {
            xs[i * WIDTH + 2] = i % 1000 == trial;
            ys[i] = trial % 2 ? ys[i] + 50 * xs[i * WIDTH + 2] : ys[i] > 0;
        }
        Block blocks[] = {reals(0, WIDTH, true), reals(WIDTH, 1, false)};
        if (trial % 3 == 0)
            blocks[0] = (Block){BLOCK_BALL, 0, WIDTH, true, .high = 1, .width = WIDTH};
        NodeId score = linear_score(WIDTH);
        NodeId loss = trial % 2 ? spelling(trial % 7, TWO(SUB, score, LABEL)) : hinge(score);
        Problem problem = problem_of(loss, blocks, 2, MOST_ROWS, WIDTH);
        if (trial % 5 == 0)
            weigh_at_random(&problem);
        double w[P];
        Fit fit = solved_by("interior-point", &problem, w);
        problem.iterations = 200;
        cr_assert(fit.exact, "trial %zu", trial);
        Fit whole = solved_by("interior-point", &problem, w);
        cr_assert(whole.exact, "trial %zu", trial);
        cr_assert_float_eq(fit.objective, whole.objective, 1e-9, "trial %zu", trial);
        formula_free(problem.loss);
    }
}

/* On (3, 4) and its opposite, with w = t (3, 4) / 5, the hinge loss is 1 - 5 t while that is above
 * 0. */
Test(piecewise, a_penalty_or_a_ball_holds_the_hinge_where_the_algebra_says)
{
    memcpy(xs, (double[]){3, 4, -3, -4}, 4 * sizeof *xs);
    ys[0] = 1, ys[1] = 0;
    Block blocks[] = {reals(0, 2, true), reals(2, 1, false)};
    Problem problem = problem_of(hinge(linear_score(2)), blocks, 2, 2, 2);
    const double lengths[] = {0.2, 0.025, 0.1};
    for (int n = 0; n < 3; n++) {
        double w[3];
        problem.l2 = (double[]){1, 100, 0}[n];
        if (n == 2)
            blocks[0] = (Block){BLOCK_BALL, 0, 2, true, .high = 0.1, .width = 2};
        cr_assert(solved_by("interior-point", &problem, w).exact);
        cr_assert(fabs(w[0] - 0.6 * lengths[n]) < 1e-10 && fabs(w[1] - 0.8 * lengths[n]) < 1e-10,
                  "%d", n);
    }
    formula_free(problem.loss);
}

static NodeId multiclass_hinge(size_t k, size_t width)
{
    static const double positions[] = {1, 2, 3};
    Tensor all = doubles(positions, k);
    NodeId s = linear_scores(k, width), own = TWO(EQ, graph_constant(cx, graph, &all), LABEL);
    NodeId margin = TWO(SUB, TAKE(s, LABEL), ALL(GREATEST, SELECT(own, NUMBER(-INFINITY), s)));
    return TWO(MAX, NUMBER(0), TWO(SUB, NUMBER(1), margin));
}

static Rows sparse_copy(size_t rows, size_t width)
{
    static double values[MOST_CELLS];
    static uint32_t columns[MOST_CELLS];
    static size_t starts[MOST_ROWS + 1];
    size_t count = 0;
    for (size_t at = 0; at < rows * width; at++) {
        values[count] = xs[at], columns[count] = (uint32_t)(at % width);
        starts[at / width + 1] = count += xs[at] != 0;
    }
    return (Rows){values, STORED_SPARSE, .width = width, .row_starts = starts, .columns = columns};
}

/* The two methods share only the pieces. With two rows, W is the binary w split in halves. */
Test(piecewise, many_features_and_many_labels_agree_with_the_plain_case)
{
    enum { WIDE = 250, COUNT = 100 };
    static double w[3 * WIDE + 3];
    for (size_t at = 0; at < (size_t)WIDE * COUNT; at++)
        xs[at] = roll(20) ? 0 : random_normal(&dice);
    for (size_t k = 1; k <= 3; k++) {
        for (size_t i = 0; i < COUNT; i++)
            ys[i] = 1 + (double)(i % 7 % (k < 3 ? 2 : 3));
        Block blocks[] = {reals(0, k * WIDE, true), reals(k * WIDE, k, false)};
        Problem problem = problem_of(k == 1 ? hinge(linear_score(WIDE)) : multiclass_hinge(k, WIDE),
                                     blocks, 2, COUNT, WIDE);
        problem.l2 = k == 2 ? 0.2 : 0.1;
        problem.l1 = k == 3 ? 0.005 : 0;
        if (k == 2)
            problem.batch.inputs[INPUT_X] = sparse_copy(COUNT, WIDE);
        static double binary;
        Fit fit = solved_by("dual-coordinate", &problem, w), dense = {.solver = "interior-point"};
        binary = k == 1 ? fit.objective : binary;
        if (k != 2)
            cr_assert(
                interior_point_solver.run(cx, &problem, structure_of(cx, problem.loss), w, &dense));
        cr_assert(fit.exact);
        cr_assert_float_eq(fit.objective, k == 2 ? binary : dense.objective, 2e-8, "k = %zu", k);
        formula_free(problem.loss);
    }
}

Test(piecewise, a_loss_that_jumps_or_bends_back_is_never_called_exact)
{
    fill_sample(ROWS, WIDTH, false);
    for (int n = 0; n < 2; n++) {
        Block blocks[] = {reals(0, P, true)};
        NodeId size = ONE(ABS, TWO(SUB, linear_score(WIDTH), LABEL));
        NodeId loss =
            n ? TWO(MIN, size, NUMBER(1)) : SELECT(TWO(LT, size, NUMBER(0.1)), NUMBER(0), size);
        Problem problem = problem_of(loss, blocks, 1, ROWS, WIDTH);
        double w[P] = {0};
        Fit fit;
        cr_assert(erm_solve(cx, &problem, w, &fit) && !fit.exact);
        cr_assert_str_neq(fit.solver, "interior-point");
        formula_free(problem.loss);
    }
}

Test(piecewise, an_objective_without_a_minimum_is_an_error)
{
    fill_sample(ROWS, WIDTH, false);
    Block block = reals(0, P, true);
    NodeId score = linear_score(WIDTH);
    Problem problem =
        problem_of(TWO(MAX, score, TWO(MUL, score, NUMBER(2))), &block, 1, ROWS, WIDTH);
    double w[P] = {0};
    cr_assert(!erm_solve(cx, &problem, w, &(Fit){0}) && strstr(cx->fault.message, "no minimum"));
    formula_free(problem.loss);
}

static Problem halfspaces_on(size_t rows)
{
    static Block blocks[2];
    blocks[0] = reals(0, WIDTH, true), blocks[1] = reals(WIDTH, 1, false);
    return problem_of(TWO(NE, TWO(LT, NUMBER(0), linear_score(WIDTH)), LABEL), blocks, 2, rows,
                      WIDTH);
}

Test(piecewise, a_separable_sample_is_separated_however_narrow_and_far_off)
{
    for (int trial = 0; trial < 12; trial++) {
        size_t rows = trial % 2 ? MOST_ROWS : 6;
        fill_sample(rows, WIDTH, trial % 3 == 0);
        for (size_t i = 0; i < rows; i++) {
            ys[i] = xs[i * WIDTH] + 2 * xs[i * WIDTH + 1] - xs[i * WIDTH + 2] > 1;
            xs[i * WIDTH] = 1e3 * xs[i * WIDTH] + (trial % 4 < 2 ? 1.7e9 : 0);
            xs[i * WIDTH + 1] *= 1e-9;
        }
        Problem problem = halfspaces_on(rows);
        double w[P];
        Fit fit = solved_by("halfspace", &problem, w);
        cr_assert(fit.exact && fit.objective == 0, "trial %d", trial);
        formula_free(problem.loss);
    }
}

Test(piecewise, a_point_that_must_lie_on_the_boundary_does)
{
    memcpy(xs, (double[]){1, 0, -1, 0, 5, 1, 0, 0}, 8 * sizeof *xs);
    memcpy(ys, (double[]){0, 0, 1, 0}, 4 * sizeof *ys);
    Block block = reals(0, 2, true);
    NodeId score = TWO(MATMUL, graph_parameter(cx, graph, 0, VECTOR_OF(2)), POINT(2));
    Problem problem = problem_of(TWO(NE, TWO(LT, NUMBER(0), score), LABEL), &block, 1, 4, 2);
    double w[2];
    cr_assert(solved_by("halfspace", &problem, w).exact && w[0] == 0 && w[1] > 0);
    formula_free(problem.loss);
}

Test(piecewise, with_noise_the_halfspace_is_no_worse_than_the_truth_and_not_exact)
{
    enum { COUNT = 300, FLIPS = 30 };
    fill_sample(COUNT, WIDTH, false);
    for (size_t i = 0; i < COUNT; i++)
        ys[i] = (xs[i * WIDTH] - xs[i * WIDTH + 1] > 0.3) != (i < FLIPS);
    Problem problem = halfspaces_on(COUNT);
    double w[P];
    Fit fit = solved_by("halfspace", &problem, w);
    cr_assert(!fit.exact && fit.objective * COUNT < FLIPS + 0.5, "%g", fit.objective * COUNT);
    formula_free(problem.loss);
}

static Problem nearest_of_three(void)
{
    static Block block;
    block = reals(0, 9, true);
    for (size_t i = 0; i < ROWS; i++)
        ys[i] = xs[2 * i] > fmax(0, xs[2 * i + 1]) ? 1 : xs[2 * i + 1] > 0 ? 2 : 3;
    return problem_of(TWO(NE, ALL(ARGMAX, linear_scores(3, 2)), LABEL), &block, 1, ROWS, 2);
}

Test(piecewise, several_labels_are_separated_too)
{
    fill_sample(ROWS, 2, false);
    Problem problem = nearest_of_three();
    double w[9];
    Fit fit = solved_by("halfspace", &problem, w);
    cr_assert(fit.exact && fit.objective == 0);
    memcpy(xs, xs + 2, 2 * sizeof *xs);
    ys[0] = fmod(ys[1], 3) + 1;
    fit = solved_by("halfspace", &problem, w);
    cr_assert(!fit.exact && fit.objective == 1.0 / ROWS);
    formula_free(problem.loss);
}

Test(piecewise, memory_may_run_out_anywhere)
{
    fill_sample(ROWS, WIDTH, false);
    survives_lack_of_memory(least_deviations);
    survives_lack_of_memory(nearest_of_three);
}

/* 2^53 x - (2^53 - 1) y >= 0 and y >= x >= 1 hold at (1, 1); with the factors swapped, nowhere. */
Test(piecewise, exact_arithmetic_tells_what_rounding_cannot)
{
    for (int swapped = 0; swapped < 2; swapped++) {
        double x[2];
        Verdict verdict;
        LinearProgram *program = program_new(cx, 2, (double[]){0, 0}, (Range[]){{1, 2}, {1, 2}});
        cr_assert(program_add_row(cx, program, (double[]){-1, 1}, (Range){0, INFINITY}));
        cr_assert(program_add_row(cx, program, (double[]){0x1p53 - swapped, 1 - swapped - 0x1p53},
                                  (Range){0, INFINITY}));
        cr_assert(program_solve(cx, program, true, x, &verdict));
        cr_assert_eq(verdict, swapped ? PROGRAM_INFEASIBLE : PROGRAM_SOLVED);
        program_free(program);
    }
}

Test(piecewise, a_fault_inside_glpk_is_an_ordinary_error)
{
    cr_assert_null(program_new(cx, 0, NULL, NULL)); /* GLPK refuses to add no columns */
    cr_assert_eq(cx->fault.status, STATUS_ERROR);
}
