/* tests/unit/derivatives.c: every row of the table of primitives against finite differences, to
 * second order, and what is promised at kinks and in arms not taken. */
#include "runtime/array/special.h"
#include "tests/unit/engine.h"

TestSuite(derivatives, .init = start, .fini = stop);

typedef enum { ANY, POSITIVE, CHANCE, DOMINANT, POSITIONS, ORDER, TRUTH } Kind;

typedef struct {
    Operation op;
    size_t arity;
    Shape shapes[3];
    Kind kinds[3];
} Case;

#define V(n)                                                                                       \
    {                                                                                              \
        1,                                                                                         \
        {                                                                                          \
            n                                                                                      \
        }                                                                                          \
    }
#define M(rows, columns)                                                                           \
    {                                                                                              \
        2,                                                                                         \
        {                                                                                          \
            rows, columns                                                                          \
        }                                                                                          \
    }
#define CUBE                                                                                       \
    {                                                                                              \
        3,                                                                                         \
        {                                                                                          \
            2, 3, 2                                                                                \
        }                                                                                          \
    }
#define REDUCTIONS(name)                                                                           \
    {{.prim = (name), .axis = ALL_AXES}, 1, {M(2, 3)}, {ANY}},                                     \
        {{.prim = (name), .axis = 0}, 1, {M(5, 2)}, {ANY}},                                        \
    {                                                                                              \
        {.prim = (name), .axis = 1}, 1, {CUBE},                                                    \
        {                                                                                          \
            ANY                                                                                    \
        }                                                                                          \
    }

// clang-format off
static const Case array_cases[] = {
    REDUCTIONS(PRIM_SUM), REDUCTIONS(PRIM_PROD), REDUCTIONS(PRIM_LEAST), REDUCTIONS(PRIM_GREATEST),
    REDUCTIONS(PRIM_ARGMIN), REDUCTIONS(PRIM_ARGMAX), REDUCTIONS(PRIM_LOGSUMEXP),
    REDUCTIONS(PRIM_CUMSUM),
    {{.prim = PRIM_RESHAPE, .shape = M(3, 2)}, 1, {M(2, 3)}, {ANY}},
    {{.prim = PRIM_BROADCAST, .shape = CUBE}, 1, {M(3, 1)}, {ANY}},
    {{.prim = PRIM_TRANSPOSE, .shape = {3, {1, 2, 0}}}, 1, {CUBE}, {ANY}},
    {{.prim = PRIM_SLICE, .axis = 1, .start = 1, .length = 1}, 1, {CUBE}, {ANY}},
    {{.prim = PRIM_SLICE, .start = 2, .length = 2}, 1, {V(5)}, {ANY}},
    {{.prim = PRIM_CONCAT, .axis = 1}, 3, {M(2, 1), M(2, 3), M(2, 2)}, {ANY}},
    {{.prim = PRIM_TAKE, .axis = 1}, 2, {CUBE, V(4)}, {ANY, POSITIONS}},
    {{.prim = PRIM_TAKE}, 2, {V(3), {0}}, {ANY, POSITIONS}},
    {{.prim = PRIM_SCATTER, .length = 3}, 2, {M(4, 2), V(4)}, {ANY, POSITIONS}},
    {{.prim = PRIM_MATMUL}, 2, {V(3), V(3)}, {ANY}},
    {{.prim = PRIM_MATMUL}, 2, {M(2, 3), V(3)}, {ANY}},
    {{.prim = PRIM_MATMUL}, 2, {V(3), M(3, 2)}, {ANY}},
    {{.prim = PRIM_MATMUL}, 2, {M(2, 3), M(3, 4)}, {ANY}},
    {{.prim = PRIM_OUTER}, 2, {V(2), V(3)}, {ANY}},
    {{.prim = PRIM_CHOLESKY}, 1, {M(3, 3)}, {DOMINANT}},
    {{.prim = PRIM_DET}, 1, {M(3, 3)}, {DOMINANT}},
    {{.prim = PRIM_SOLVE}, 2, {M(3, 3), V(3)}, {DOMINANT, ANY}},
    {{.prim = PRIM_SOLVE}, 2, {M(3, 3), M(3, 2)}, {DOMINANT, ANY}},
    {{.prim = PRIM_SQUARES}, 2, {M(4, 3), V(3)}, {ANY}},
    {{.prim = PRIM_NEAREST, .length = 2}, 3, {M(4, 3), V(3), V(1)}, {ANY}},
    {{.prim = PRIM_DESCEND}, 2, {M(3, 3), V(2)}, {POSITIONS, ANY}},
    {{.prim = PRIM_TOTAL}, 1, {V(3)}, {ANY}},
};
// clang-format on

static Case elementwise_case(Prim prim)
{
    Case c = {{.prim = prim}, (size_t)prim_arity(prim), {M(2, 3), V(3), M(2, 1)}, {ANY}};
    if (prim == PRIM_SQRT || prim == PRIM_LOG || prim == PRIM_LOG2 || prim == PRIM_LOG1P ||
        prim == PRIM_LGAMMA || prim == PRIM_POW || prim == PRIM_POLYGAMMA)
        c.kinds[0] = POSITIVE;
    if (prim == PRIM_DIV || prim == PRIM_MOD)
        c.kinds[1] = POSITIVE;
    if (prim == PRIM_POLYGAMMA)
        c.kinds[1] = ORDER;
    if (prim == PRIM_SELECT)
        c.kinds[0] = TRUTH;
    return c;
}

/* An operand made from fresh parameters and, if it is to vary, from the example. */
static NodeId operand(Graph *graph, Shape shape, Kind kind, bool varies, size_t *count)
{
    NodeId a = graph_parameter(cx, graph, *count, shape);
    *count += shape_count(&shape);
    if (varies)
        a = G(MUL, a, graph_example(cx, graph, INPUT_X, SCALAR));
    Tensor diagonal = zeros(MATRIX_OF(3, 3), DOUBLE);
    for (size_t i = 0; i < 9; i += 4)
        tensor_set(&diagonal, i, 4);
    switch (kind) {
    case POSITIVE:
        return G(ADD, a, N(2));
    case CHANCE:
        return F(SIGMOID, a);
    case DOMINANT:
        return G(ADD, a, graph_constant(cx, graph, &diagonal));
    case POSITIONS:
        return F(ROUND, G(ADD, G(MUL, a, N(2)), N(2)));
    case ORDER:
    case TRUTH:
        return G(LT, a, N(0));
    default:
        return a;
    }
}

static void check_slopes(Formula *formula, const Batch *batch, const char *name)
{
    const double step = 1e-6;
    size_t count = formula->parameter_count;
    Tensor w = uniform(VECTOR_OF(count), DOUBLE, -1, 1);
    Tensor gradient = zeros(w.shape, DOUBLE);
    Tensor sides[] = {zeros(w.shape, DOUBLE), zeros(w.shape, DOUBLE)};
    double *hessian = zeros(MATRIX_OF(count, count), DOUBLE).data;
    MUST(formula_mean(cx, formula, &w, batch, NULL, &gradient));
    MUST(formula_hessian(cx, formula, &w, batch, hessian));
    for (size_t i = 0; i < count; i++) {
        double at = tensor_get(&w, i);
        double means[2];
        for (int side = 0; side < 2; side++) {
            tensor_set(&w, i, side ? at + step : at - step);
            MUST(formula_mean(cx, formula, &w, batch, &means[side], &sides[side]));
        }
        tensor_set(&w, i, at);
        MUST(isfinite(means[0]));
        EXPECT_NEAR(tensor_get(&gradient, i), (means[1] - means[0]) / (2 * step), 1e-6, name);
        for (size_t j = 0; j < count; j++)
            EXPECT_NEAR(hessian[i * count + j],
                        (tensor_get(&sides[1], j) - tensor_get(&sides[0], j)) / (2 * step), 1e-5,
                        name);
    }
}

/* With each choice of the operands that vary. */
static void check_case(const Case *c)
{
    Tensor xs = uniform(MATRIX_OF(5, 1), DOUBLE, 0.5, 1);
    Batch batch = {.inputs = {rows_of(&xs)}, .count = 5};
    for (unsigned varying = 0; varying < 1U << c->arity; varying++) {
        Graph *graph = graph_new(cx);
        NodeId args[3];
        size_t count = 0;
        for (size_t i = 0; i < c->arity; i++)
            args[i] = operand(graph, c->shapes[i], c->kinds[i], varying >> i & 1, &count);
        NodeId y = graph_apply(cx, graph, &c->op, args, c->arity);
        MUST(y != NO_NODE);
        Tensor mix = uniform(graph_node(graph, y)->shape, DOUBLE, 0.1, 0.5);
        NodeId loss = SUM_OF(F(SIN, G(MUL, y, graph_constant(cx, graph, &mix))));
        Formula *formula = formula_new(cx, graph, loss, NO_NODE, count);
        batch.weights = varying % 2 ? xs.data : NULL;
        check_slopes(formula, &batch, prim_name(c->op.prim));
        formula_free(formula);
    }
}

Test(derivatives, every_primitive)
{
    for (Prim prim = 0; prim < PRIM_COUNT; prim++) {
        cr_assert_not_null(prim_name(prim), "primitive %d has no row in the table", prim);
        bool tested = prim_is_elementwise(prim);
        if (tested)
            check_case((Case[]){elementwise_case(prim)});
        for (size_t i = 0; i < COUNT_OF(array_cases); i++)
            if (array_cases[i].op.prim == prim) {
                check_case(&array_cases[i]);
                tested = true;
            }
        /* The special functions have a test of their own. */
        cr_assert(tested || prim_arity(prim) == 0 || prim == PRIM_SPECIAL, "%s needs a case here",
                  prim_name(prim));
    }
}

Test(derivatives, distribution_functions)
{
    static const char *const names[] = {"normal_cdf", "normal_quantile", "gamma_cdf",
                                        "gamma_tail", "beta_cdf",        "student_t_cdf"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Case c = {{.prim = PRIM_SPECIAL}, 3, {V(2), V(2), {0}}, {CHANCE, POSITIVE, POSITIVE}};
        cr_assert(special_named(names[i], &c.op.start));
        check_case(&c);
    }
}

Test(derivatives, overlapping_slices)
{
    Graph *graph = graph_new(cx);
    NodeId w = graph_parameter(cx, graph, 2, MATRIX_OF(5, 3));
    NodeId loss = SUM_OF(F(SIN, graph_slice(cx, graph, w, 1, 1, 2)));
    for (size_t i = 0; i < 4; i++)
        loss = G(MUL, loss, SUM_OF(F(COS, graph_slice(cx, graph, w, 0, i, 2))));
    Formula *formula = formula_new(cx, graph, loss, NO_NODE, 19);
    check_slopes(formula, &(Batch){.count = 1}, "windows");
    formula_free(formula);
}

/* The gradient at (0, 0) of a loss of two parameters. */
static void expect_at_origin(Graph *graph, NodeId loss, double first, double second)
{
    double xs[] = {-1, 1};
    double w[2] = {0};
    double slopes[2];
    double hessian[4];
    Batch batch = {.inputs = {{.data = xs, .width = 1}}, .count = 2};
    Tensor parameters = {w, DOUBLE, VECTOR_OF(2)};
    Formula *formula = formula_new(cx, graph, loss, NO_NODE, 2);
    MUST(formula_mean(cx, formula, &parameters, &batch, NULL,
                      &(Tensor){slopes, DOUBLE, VECTOR_OF(2)}));
    EXPECT_NEAR(slopes[0], first, 1e-15, "the first slope");
    EXPECT_NEAR(slopes[1], second, 1e-15, "the second slope");
    if (first != 0) {
        MUST(formula_hessian(cx, formula, &parameters, &batch, hessian));
        cr_assert(isfinite(hessian[0] + hessian[1] + hessian[3]));
    }
    formula_free(formula);
}

Test(derivatives, kinks_have_slope_zero)
{
    Graph *graph = graph_new(cx);
    NodeId w = graph_parameter(cx, graph, 0, VECTOR_OF(2));
    NodeId norm = F(SQRT, SUM_OF(G(POW, w, N(2))));
    NodeId power = G(POW, N(0), G(ADD, ENTRY(w, 0), N(2)));
    NodeId kinks = SUM_OF(G(ADD, F(ABS, w), F(RELU, w)));
    expect_at_origin(graph, G(ADD, G(ADD, norm, G(POW, norm, N(2))), G(ADD, power, kinks)), 0, 0);
}

Test(derivatives, a_product_with_zeros)
{
    Graph *graph = graph_new(cx);
    double shift[] = {3, 0};
    NodeId factors = G(ADD, graph_parameter(cx, graph, 0, VECTOR_OF(2)),
                       graph_constant(cx, graph, &(Tensor){shift, DOUBLE, VECTOR_OF(2)}));
    expect_at_origin(graph, graph_reduce(cx, graph, PRIM_PROD, factors, 0), 0, 3);
}

/* Where x = 1 the loss is exp(w . (1, 2)); where x = -1 the arm is NaN, and the loss is 0. */
Test(derivatives, an_arm_not_taken_adds_nothing)
{
    for (int as_matrix = 0; as_matrix < 2; as_matrix++) {
        Graph *graph = graph_new(cx);
        double steps[] = {1, 2};
        NodeId x = graph_example(cx, graph, INPUT_X, SCALAR);
        NodeId w = graph_parameter(cx, graph, 0, as_matrix ? MATRIX_OF(1, 2) : VECTOR_OF(2));
        NodeId features =
            G(MUL, F(SQRT, x), graph_constant(cx, graph, &(Tensor){steps, DOUBLE, VECTOR_OF(2)}));
        NodeId arm = SUM_OF(F(EXP, G(MATMUL, w, features)));
        expect_at_origin(graph, graph_select(cx, graph, G(LT, N(0), x), arm, N(0)), 0.5, 1);
    }
}

Test(derivatives, by_an_inner_node_for_each_example)
{
    Graph *graph = graph_new(cx);
    NodeId score =
        G(MUL, graph_parameter(cx, graph, 0, SCALAR), graph_example(cx, graph, 0, SCALAR));
    NodeId by[] = {score, graph_parameter(cx, graph, 1, VECTOR_OF(1000))};
    NodeId slopes[2];
    MUST(graph_derivatives(cx, graph, G(POW, score, N(3)), by, 2, slopes));
    cr_assert_eq(graph_node(graph, slopes[1])->op.prim, PRIM_CONSTANT);
    Formula *formula = formula_new(cx, graph, slopes[0], NO_NODE, 1);
    double w = 2, xs[] = {1, 3}, got[2];
    MUST(formula_values(cx, formula, &(Tensor){&w, DOUBLE, VECTOR_OF(1)},
                        &(Batch){.inputs = {{.data = xs, .width = 1}}, .count = 2},
                        &(Tensor){got, DOUBLE, VECTOR_OF(2)}));
    cr_assert(got[0] == 12 && got[1] == 108);
    formula_free(formula);
}
