/* tests/unit/smooth.c: the structure analysis, and every gradient solver on the same problems. */
#include <criterion/criterion.h>
#include <math.h>

#include "runtime/solve/smooth/descent.h"
#include "runtime/solve/structure/design.h"

enum { ROWS = 40, WIDTH = 3, COUNT = WIDTH + 1 };

static Runtime runtime;
static Context context, *const cx = &context;
static Graph *graph;
static double xs[ROWS][WIDTH], ys[ROWS];

/* Walsh functions: orthogonal, of mean 0 and mean square 1, so least squares goes by columns. */
static void set_up(void)
{
    runtime_init(&runtime, 2);
    context_init(cx, &runtime);
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < WIDTH; j++)
            xs[i][j] = i >> j & 1 ? 1 : -1;
        ys[i] = 3 * xs[i][0] - 4 * xs[i][1] + 0.25 * xs[i][2] + 7 + xs[i][0] * xs[i][1];
    }
}

static void tear_down(void)
{
    runtime_destroy(&runtime);
}

TestSuite(smooth, .init = set_up, .fini = tear_down);

#define ONE(prim, a) graph_unary(cx, graph, PRIM_##prim, a)
#define TWO(prim, a, b) graph_binary(cx, graph, PRIM_##prim, a, b)
#define NUMBER(x) graph_number(cx, graph, x)
#define LABEL graph_example(cx, graph, INPUT_Y, SCALAR)

/* Starts a graph with w @ x + b. */
static NodeId new_score(void)
{
    graph = graph_new(cx);
    NodeId w = graph_parameter(cx, graph, 0, VECTOR_OF(WIDTH));
    NodeId x = graph_example(cx, graph, INPUT_X, VECTOR_OF(WIDTH));
    return TWO(ADD, TWO(MATMUL, w, x), graph_parameter(cx, graph, WIDTH, SCALAR));
}

static NodeId new_residual(void)
{
    NodeId score = new_score();
    return TWO(SUB, score, LABEL);
}

static Formula *formula_of(NodeId output)
{
    cr_assert_neq(output, NO_NODE, "%s", cx->fault.message);
    return formula_new(cx, graph, output, NO_NODE, COUNT);
}

static Batch sample(void)
{
    return (Batch){{{xs, .width = WIDTH}, {ys, .width = 1}}, .count = ROWS};
}

enum { SQUARES = 1, LINEAR_SQUARES = 2, SMOOTH = 4, CONVEX = 8, PIECEWISE = 16, FLAT = 32 };

static int traits_of(NodeId output)
{
    Formula *formula = formula_of(output);
    const Structure *s = structure_of(cx, formula);
    cr_assert(s && s->score_count == 1);
    int traits = (s->residuals != NO_NODE) * (s->affine_residuals ? LINEAR_SQUARES : SQUARES) +
                 s->smooth * SMOOTH + s->convex * CONVEX + s->piecewise_linear * PIECEWISE +
                 s->flat * FLAT;
    formula_free(formula);
    return traits;
}

Test(smooth, squares_are_found_however_spelled)
{
    NodeId r = new_residual();
    cr_assert_eq(traits_of(TWO(POW, r, NUMBER(2))), LINEAR_SQUARES | SMOOTH | CONVEX);
    r = new_residual();
    cr_assert(traits_of(TWO(MUL, TWO(MUL, NUMBER(0.5), r), r)) & LINEAR_SQUARES);
    r = new_residual();
    cr_assert(traits_of(TWO(ADD, TWO(DIV, TWO(MUL, r, r), ONE(EXP, LABEL)), LABEL)) &
              LINEAR_SQUARES);
    r = new_residual();
    cr_assert(traits_of(TWO(POW, ONE(ABS, r), NUMBER(2))) & LINEAR_SQUARES);
    r = new_residual();
    cr_assert_eq(traits_of(TWO(POW, ONE(SIN, r), NUMBER(2))), SQUARES | SMOOTH);
    r = new_residual();
    cr_assert_eq(traits_of(ONE(NEG, TWO(MUL, r, r))), SMOOTH);
    r = new_residual();
    cr_assert_eq(traits_of(TWO(ADD, TWO(MUL, r, r), r)), SMOOTH | CONVEX);
}

Test(smooth, convexity_is_claimed_only_where_proved)
{
    NodeId s = new_score();
    cr_assert_eq(traits_of(ONE(LOG, TWO(ADD, NUMBER(1), ONE(EXP, TWO(MUL, LABEL, s))))),
                 SMOOTH | CONVEX);
    s = new_score();
    cr_assert_eq(traits_of(ONE(NEG, ONE(LOG, ONE(SIGMOID, s)))), SMOOTH | CONVEX);
    s = new_score();
    cr_assert_eq(traits_of(TWO(SUB, ONE(EXP, s), TWO(MUL, LABEL, s))), SMOOTH | CONVEX);
    s = new_score(); /* a label may be negative */
    cr_assert_eq(traits_of(TWO(MUL, LABEL, ONE(SOFTPLUS, s))), SMOOTH);
    s = new_residual();
    cr_assert_eq(traits_of(ONE(LOG1P, TWO(MUL, s, s))), SMOOTH);
    s = new_residual();
    cr_assert_eq(traits_of(TWO(MAX, s, TWO(MUL, NUMBER(-3), s))), PIECEWISE | CONVEX);
    s = new_residual();
    cr_assert_eq(traits_of(TWO(MIN, ONE(ABS, s), NUMBER(1))), PIECEWISE);
    s = new_score();
    cr_assert_eq(traits_of(TWO(NE, TWO(LT, NUMBER(0), s), LABEL)), PIECEWISE | FLAT);
}

/* r^2 up to |r| = 1, and a line beyond. */
static int traits_of_spline(double slope, double offset)
{
    NodeId r = new_residual(), size = ONE(ABS, r);
    NodeId line = TWO(ADD, TWO(MUL, NUMBER(slope), size), NUMBER(offset));
    return traits_of(graph_select(cx, graph, TWO(LE, size, NUMBER(1)), TWO(MUL, r, r), line));
}

Test(smooth, a_spline_is_convex_if_it_neither_jumps_nor_flattens)
{
    cr_assert_eq(traits_of_spline(2, -1), CONVEX);
    cr_assert_eq(traits_of_spline(3, -2), CONVEX);
    cr_assert_eq(traits_of_spline(2, 0), 0);
    cr_assert_eq(traits_of_spline(1, 0), 0);
}

Test(smooth, the_score_is_found_under_a_sign)
{
    NodeId s = new_score();
    Formula *formula = formula_of(ONE(SOFTPLUS, graph_select(cx, graph, LABEL, ONE(NEG, s), s)));
    const Structure *structure = structure_of(cx, formula);
    cr_assert(structure->score_node_count == 1 && structure->score_nodes[0] == s);
    formula_free(formula);
}

Test(smooth, the_design_multiplies_by_position)
{
    NodeId r = new_residual();
    Formula *formula = formula_of(ONE(ABS, r));
    const uint32_t picks[] = {5, 2, 5};
    Batch batch = sample();
    batch.picks = picks, batch.count = COUNT_OF(picks);
    const double u[] = {1, 10, 100}, v[COUNT] = {1, 2, 4, 8};
    double products[3], sum[COUNT], gram[COUNT][COUNT];
    cr_assert(design_times(cx, formula, &batch, v, products) &&
              design_transposed(cx, formula, &batch, u, sum) &&
              design_gram(cx, formula, &batch, u, *gram));
    double rows[3][COUNT], offsets[3];
    cr_assert(design_rows(cx, formula, &batch, *rows, offsets));
    cr_assert(rows[1][0] == -1 && rows[2][2] == 1 && rows[2][3] == 1 && offsets[1] == 0);
    /* The rows are (1, -1, 1, 1), (-1, 1, -1, 1) and the first again. */
    cr_assert(products[0] == 11 && products[1] == 5 && products[2] == 11);
    cr_assert(sum[0] == 91 && sum[1] == -91 && sum[3] == 111);
    cr_assert(gram[0][0] == 111 && gram[0][1] == -111 && gram[3][2] == 91);
    formula_free(formula);
}

typedef struct {
    Block weights;
    double l2, l1, answer[WIDTH];
} Case;

#define ANY BLOCK_INTERVAL, .low = -INFINITY, .high = INFINITY

/* The loss is 1 + |w - (3, -4, 0.25)|^2 + (b - 7)^2, so each answer is a projection or shrinkage.
 */
static const Case cases[] = {
    {{ANY}, .answer = {3, -4, 0.25}},
    {{ANY}, .l2 = 1, .answer = {1.5, -2, 0.125}},
    {{ANY}, .l1 = 1, .answer = {2.5, -3.5, 0}},
    {{ANY}, .l2 = 1, .l1 = 7, .answer = {0, -0.25, 0}},
    {{BLOCK_INTERVAL, .low = -0.1, .high = 2}, .answer = {2, -0.1, 0.25}},
    {{BLOCK_POSITIVE, .low = 0}, .answer = {3, 0, 0.25}},
    {{BLOCK_SIMPLEX, .width = WIDTH}, .answer = {1, 0, 0}},
    {{BLOCK_SIMPLEX, .width = WIDTH}, .l2 = 4, .answer = {0.775, 0, 0.225}},
    {{BLOCK_BALL, .high = 9, .width = WIDTH}, .answer = {3, -4, 0.25}},
    {{BLOCK_BALL, .high = 1, .width = 1}, .answer = {1, -1, 0.25}},
    {{BLOCK_BALL, .high = 0.5, .width = WIDTH}, .l1 = 6.5, .answer = {0, -0.5, 0}},
    {{BLOCK_DEFINITE, .width = 1}, .answer = {3, 0, 0.25}},
};

static bool solve_case(const Solver *solver, Formula *formula, const Case *c, double *w, Fit *fit)
{
    Block blocks[] = {c->weights, {ANY, .start = WIDTH, .count = 1}};
    blocks[0].count = WIDTH, blocks[0].penalized = true;
    Problem problem = {formula, .batch = sample(), .space = {blocks, 2, COUNT}, c->l2, c->l1};
    const Structure *structure = structure_of(cx, formula);
    *fit = (Fit){.solver = solver->name};
    return structure && space_start(cx, &problem.space, w) &&
           solver->run(cx, &problem, structure, w, fit);
}

static bool is_plain(const Case *c)
{
    return c->l1 == 0 && c->weights.low == -INFINITY;
}

static const Solver *const solvers[] = {&least_squares_solver, &gauss_newton_solver, &newton_solver,
                                        &lbfgs_solver};

Test(smooth, all_solvers_keep_all_sets)
{
    NodeId r = new_residual();
    Formula *formula = formula_of(TWO(MUL, r, r));
    for (size_t s = 0; s < COUNT_OF(solvers); s++)
        for (const Case *c = cases; c < cases + COUNT_OF(cases); c++) {
            double w[COUNT];
            Fit fit;
            if (solvers[s] == &gauss_newton_solver ||
                (solvers[s] == &least_squares_solver && !is_plain(c)))
                continue;
            cr_assert(solve_case(solvers[s], formula, c, w, &fit), "%s", cx->fault.message);
            cr_expect(fit.converged, "%s, case %td", solvers[s]->name, c - cases);
            for (int j = 0; j < COUNT; j++) {
                double answer = j < WIDTH ? c->answer[j] : 7;
                bool true_zero = answer == 0 && c->l1 > 0;
                cr_expect(fabs(w[j] - answer) <= (true_zero ? 0 : 1e-6), "%s, case %td: w[%d] = %g",
                          solvers[s]->name, c - cases, j, w[j]);
            }
        }
    formula_free(formula);
}

/* max(r, r - 1) hides that the residual is affine, as Gauss-Newton needs, and changes no answer. */
static Formula *disguised_squares(void)
{
    NodeId r = new_residual();
    return formula_of(TWO(POW, TWO(MAX, r, TWO(SUB, r, NUMBER(1))), NUMBER(2)));
}

Test(smooth, gauss_newton_keeps_all_sets)
{
    Formula *formula = disguised_squares();
    for (const Case *c = cases; c < cases + COUNT_OF(cases); c++) {
        double w[COUNT];
        Fit fit;
        cr_assert(solve_case(&gauss_newton_solver, formula, c, w, &fit) && !fit.exact);
        for (int j = 0; j < WIDTH; j++)
            cr_expect(fabs(w[j] - c->answer[j]) <= 1e-6, "case %td: w[%d] = %g", c - cases, j,
                      w[j]);
    }
    formula_free(formula);
}

Test(smooth, each_allocation_may_fail)
{
    for (size_t s = 0; s < COUNT_OF(solvers); s++)
        for (long doomed = 1, left = 0; left == 0; doomed++) {
            NodeId r = new_residual();
            Formula *formula = formula_of(TWO(MUL, r, r));
            if (solvers[s] == &gauss_newton_solver) {
                formula_free(formula);
                formula = disguised_squares();
            }
            double w[COUNT];
            Fit fit;
            runtime.doomed_in = doomed < 300 ? doomed : 1L << 40;
            bool ok = solve_case(solvers[s], formula, &cases[1], w, &fit);
            left = runtime.doomed_in;
            runtime.doomed_in = 0;
            cr_assert(ok ? fabs(w[0] - 1.5) < 1e-6 : cx->fault.status == STATUS_NO_MEMORY && !left);
            cx->fault.status = STATUS_OK;
            formula_free(formula);
        }
}
