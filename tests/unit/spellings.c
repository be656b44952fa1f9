/* Each primitive computes the same after saving, in a predictor and in exported C. */
#include "runtime/array/special.h"
#include "runtime/formula/build.h"
#include "runtime/model/model.h"
#include "runtime/model/spelling.h"
#include "tests/unit/engine.h"
#include "tests/unit/exported.h"

enum { WIDTH = 24, ROWS = 40, MOST_OUTPUTS = 1024 };

TestSuite(spellings, .init = start, .fini = stop);

static Graph *graph;
static VECTOR(NodeId) pieces;

static NodeId part(size_t first, Shape shape)
{
    NodeId x = graph_example(cx, graph, INPUT_X, VECTOR_OF(WIDTH));
    return graph_reshape(cx, graph, graph_slice(cx, graph, x, 0, first, shape_count(&shape)),
                         shape);
}

static NodeId with(Prim prim, NodeId a, double b)
{
    return graph_binary(cx, graph, prim, a, graph_number(cx, graph, b));
}

static void add(Operation op, size_t count, const NodeId *args)
{
    NodeId id = graph_apply(cx, graph, &op, args, count);
    MUST(id != NO_NODE);
    MUST(PUSH(cx, &pieces, graph_reshape(cx, graph, id, VECTOR_OF(graph_count(graph, id)))));
}

static void add_special(void)
{
    NodeId size = with(PRIM_ADD, graph_unary(cx, graph, PRIM_ABS, part(3, VECTOR_OF(3))), 0.3);
    NodeId x = graph_unary(cx, graph, PRIM_SIGMOID, part(0, VECTOR_OF(3)));
    for (size_t i = 0; special_name(i); i++) {
        bool wide = strstr(special_name(i), "gamma") || strstr(special_name(i), "student");
        NodeId at = wide ? with(PRIM_SUB, with(PRIM_MUL, x, 8), 1) : x;
        if (!strstr(special_name(i), "_draw"))
            add((Operation){.prim = PRIM_SPECIAL, .start = i}, 3,
                (NodeId[]){at, size, graph_number(cx, graph, 2.5)});
    }
}

/* Small matrices of whole numbers would often be singular, where rounding decides. */
static NodeId square(void)
{
    const double heavy[] = {9.5, 0, 0, 0, 1.25, 20.5, 0, 30.25, 0};
    return graph_binary(
        cx, graph, PRIM_ADD, part(0, MATRIX_OF(3, 3)),
        graph_constant(cx, graph, &(Tensor){(double *)heavy, DOUBLE, MATRIX_OF(3, 3)}));
}

static void add_cases(Prim prim)
{
    Operation op = {.prim = prim};
    NodeId cube = part(0, (Shape){3, {2, 3, 4}}), matrix = part(2, MATRIX_OF(2, 3));
    NodeId row = part(10, VECTOR_OF(3)), column = part(15, MATRIX_OF(2, 1));
    if (prim == PRIM_POLYGAMMA) {
        for (int order = 0; order < 3; order++)
            add(op, 2,
                (NodeId[]){with(PRIM_ADD, graph_unary(cx, graph, PRIM_ABS, row), 0.1),
                           graph_number(cx, graph, order)});
        return;
    }
    if (prim_is_elementwise(prim)) {
        add(op, (size_t)prim_arity(prim), (NodeId[]){matrix, row, column});
        return;
    }
    switch (prim) {
    case PRIM_SUM ... PRIM_CUMSUM:
        for (op.axis = ALL_AXES; op.axis < 3; op.axis++) {
            op.backwards = prim == PRIM_CUMSUM && op.axis == 1;
            add(op, 1, &cube);
        }
        return;
    case PRIM_RESHAPE:
        add((Operation){prim, .shape = MATRIX_OF(3, 2)}, 1, &matrix);
        return;
    case PRIM_BROADCAST:
        add((Operation){prim, .shape = {3, {3, 2, 4}}}, 1, &column);
        return;
    case PRIM_TRANSPOSE:
        add((Operation){prim, .shape = {3, {2, 0, 1}}}, 1, &cube);
        return;
    case PRIM_SLICE:
        add((Operation){prim, .axis = 1, .start = 1, .length = 2}, 1, &cube);
        return;
    case PRIM_CONCAT:
        add((Operation){prim, .axis = 1}, 3, (NodeId[]){column, matrix, column});
        return;
    case PRIM_TAKE:
        for (op.axis = 0; op.axis < 3; op.axis++)
            add(op, 2, (NodeId[]){cube, with(PRIM_ADD, matrix, 2)});
        return;
    case PRIM_SCATTER:
        add((Operation){prim, .axis = 1, .length = 4}, 2, (NodeId[]){cube, with(PRIM_ADD, row, 2)});
        return;
    case PRIM_MATMUL:
        add(op, 2, (NodeId[]){matrix, part(9, MATRIX_OF(3, 4))});
        add(op, 2, (NodeId[]){row, square()});
        add((Operation){prim, .absorbing = true}, 2,
            (NodeId[]){graph_unary(cx, graph, PRIM_LOG, matrix),
                       graph_unary(cx, graph, PRIM_RELU, row)});
        return;
    case PRIM_OUTER:
        add(op, 2, (NodeId[]){row, part(0, VECTOR_OF(2))});
        return;
    case PRIM_CHOLESKY:
        add(op, 1, (NodeId[]){with(PRIM_ADD, part(0, MATRIX_OF(2, 2)), 1.0625)});
        return;
    case PRIM_SOLVE:
        add(op, 2, (NodeId[]){square(), part(12, MATRIX_OF(3, 2))});
        return;
    case PRIM_DET:
        add(op, 1, (NodeId[]){square()});
        return;
    case PRIM_SQUARES:
        add(op, 2, (NodeId[]){part(0, MATRIX_OF(5, 3)), part(20, VECTOR_OF(3))});
        return;
    case PRIM_NEAREST:
        add((Operation){prim, .length = 3}, 3,
            (NodeId[]){part(0, MATRIX_OF(6, 3)), part(20, VECTOR_OF(3)),
                       graph_number(cx, graph, 0)});
        return;
    case PRIM_DESCEND: {
        double forks[][3] = {{2, 0, 2}, {0, 0, 0}, {1, 1, 4}, {0, 0, 0}, {0, 0, 0}};
        add(op, 2,
            (NodeId[]){graph_constant(cx, graph, &(Tensor){forks, DOUBLE, MATRIX_OF(5, 3)}), row});
        return;
    }
    case PRIM_SPECIAL:
        add_special();
        return;
    case PRIM_CONSTANT ... PRIM_TOTAL: /* leaves, which the other cases and models.c reach */
        return;
    default:
        cr_assert_fail("%s needs a case here", prim_key(prim).chars);
    }
}

static Model *model_of(const Rooted *roots)
{
    Model *model = model_new(cx, roots, &(Tensor){NULL, DOUBLE, VECTOR_OF(0)});
    MUST(model != NULL);
    static ModelColumn columns[MOST_OUTPUTS];
    for (size_t i = 0; i < MOST_OUTPUTS; i++)
        columns[i] = (ModelColumn){.name = "", .low = -100, .high = 100};
    model->name = "";
    model->input = (ModelRow){columns, WIDTH};
    model->output = (ModelRow){columns, graph_count(roots->graph, roots->output)};
    cr_assert_leq(model->output.width, MOST_OUTPUTS);
    return model;
}

static Model *saved_and_loaded(const Rooted *roots)
{
    Archive archive = {.cx = cx, .name = "test"};
    Rooted loaded = {.graph = graph_new(cx)};
    MUST((archive.description = nodes_describe(&archive, roots)) != NULL);
    MUST(nodes_read(&archive, archive.description, &loaded));
    Model *model = model_of(&loaded);
    graph_free(loaded.graph);
    archive_free(&archive);
    return model;
}

static void expect_same(const double *got, const double *wanted, size_t count, const Prim *owners,
                        const char *who)
{
    for (size_t i = 0; i < count; i++)
        if (!(got[i] == wanted[i] || (isnan(got[i]) && isnan(wanted[i])) ||
              fabs(got[i] - wanted[i]) <= 1e-9 * fmax(1, fabs(wanted[i]))))
            cr_assert_fail("%s in %s gives %.17g, not %.17g", prim_key(owners[i]).chars, who,
                           got[i], wanted[i]);
}

Test(spellings, every_primitive_agrees_with_the_engine)
{
    static Prim owners[MOST_OUTPUTS];
    static double xs[ROWS][WIDTH], wanted[ROWS * MOST_OUTPUTS], got[ROWS * MOST_OUTPUTS];
    size_t width = 0;
    graph = graph_new(cx);
    for (Prim prim = 0; prim < PRIM_COUNT; prim++) {
        cr_assert(prim_can_be_spelt(prim) || prim == PRIM_CONSTANT || prim == PRIM_PARAMETER ||
                      prim == PRIM_TOTAL,
                  "%s has no spelling in C", prim_key(prim).chars);
        size_t before = pieces.count;
        add_cases(prim);
        for (size_t i = before; i < pieces.count; i++)
            for (size_t n = graph_count(graph, pieces.items[i]); n > 0 && width < MOST_OUTPUTS; n--)
                owners[width++] = prim;
    }
    Rooted roots = {graph, graph_concat(cx, graph, pieces.items, pieces.count, 0), NO_NODE};
    Model *model = saved_and_loaded(&roots);
    for (size_t row = 0; row < ROWS; row++) /* every other row has ties and zeros */
        for (size_t i = 0; i < WIDTH; i++)
            xs[row][i] = row % 2 ? (double)below(5) - 2 : 1.5 * random_normal(&cx->random);
    Plan *plan = plan_new(cx, graph, &roots.output, 1, NO_NODE, DOUBLE);
    MUST(plan_run(cx, plan, NULL, &(Batch){.inputs = {{.data = xs, .width = WIDTH}}, .count = ROWS},
                  0, &(Tensor){wanted, DOUBLE, SCALAR}));

    make_folder();
    MUST(model_export(cx, model, scratch_file(0, "c").chars));
    Exported *predict = exported(compile_exports(), 0, "predict");
    Predictor *predictor = predictor_new(model);
    cr_assert(predictor_run(predictor, xs[0], ROWS, got));
    for (size_t row = 0; row < ROWS; row++) {
        double one[MOST_OUTPUTS];
        expect_same(got + row * width, wanted + row * width, width, owners, "a batch");
        cr_assert(predictor_run(predictor, xs[row], 1, one));
        expect_same(one, wanted + row * width, width, owners, "one example");
        cr_assert_eq(predict(xs[row], one), 0);
        expect_same(one, wanted + row * width, width, owners, "exported C");
    }
    remove_folder();
    predictor_free(predictor);
    model_release(model);
    plan_free(plan);
    graph_free(graph);
    mem_free(pieces.items);
}

Test(spellings, draws_have_the_right_moments)
{
    enum { DRAWS = 3000, KINDS = 4 };
    static const char *const samplers[] = {"gamma_draw", "poisson_draw", "binomial_draw"};
    static const double means[KINDS] = {0.5, 6, 6, 1.5}, variances[KINDS] = {1 / 12.0, 6, 6, 1.125};
    graph = graph_new(cx);
    add((Operation){.prim = PRIM_UNIFORM, .start = 1, .shape = VECTOR_OF(1)}, 0, NULL);
    for (size_t i = 0; i < COUNT_OF(samplers); i++) {
        Operation op = {.prim = PRIM_SPECIAL};
        cr_assert(special_named(samplers[i], &op.start));
        add(op, 3,
            (NodeId[]){pieces.items[0], graph_number(cx, graph, 6), graph_number(cx, graph, 0.25)});
    }
    Model *model = saved_and_loaded(
        &(Rooted){graph, graph_concat(cx, graph, pieces.items, KINDS, 0), NO_NODE});
    make_folder();
    MUST(model_export(cx, model, scratch_file(0, "c").chars));
    Exported *predict = exported(compile_exports(), 0, "predict");
    Predictor *predictor = predictor_new(model);
    double x[WIDTH] = {0}, y[2 * KINDS], sums[2 * KINDS] = {0}, squares[2 * KINDS] = {0};
    for (int n = 0; n < DRAWS; n++) {
        cr_assert(predict(x, y) == 0 && predictor_run(predictor, x, 1, y + KINDS));
        for (int i = 0; i < 2 * KINDS; i++) {
            double standard = (y[i] - means[i % KINDS]) / sqrt(variances[i % KINDS]);
            sums[i] += standard / DRAWS;
            squares[i] += standard * standard / DRAWS;
        }
    }
    for (int i = 0; i < 2 * KINDS; i++)
        cr_assert(fabs(sums[i]) < 0.08 && fabs(squares[i] - 1) < 0.15, "%d: %g %g", i, sums[i],
                  squares[i]);
    remove_folder();
    predictor_free(predictor);
    model_release(model);
    graph_free(graph);
    mem_free(pieces.items);
}

/* Files of format 1 may hold any of these. Add to the list, and never take from it. */
Test(spellings, saved_names_stay)
{
    char names[] =
        "neg abs sign sqrt exp log log2 log1p sin cos tan atan tanh erf lgamma floor ceil "
        "round sigmoid softplus relu not copy add sub mul scale div mod pow min max lt le "
        "eq ne and or polygamma select sum prod least greatest argmin argmax logsumexp "
        "cumsum reshape broadcast transpose slice concat take scatter matmul outer "
        "cholesky solve det special constant parameter example uniform "
        "normal_cdf normal_quantile gamma_cdf gamma_tail beta_cdf student_t_cdf "
        "gamma_draw poisson_draw binomial_draw tanh_back squares nearest descend";
    for (char *rest = names, *name; (name = strsep(&rest, " "));) {
        bool known = special_named(name, &(size_t){0});
        for (Prim prim = 0; prim < PRIM_COUNT; prim++)
            known |= strcmp(prim_key(prim).chars, name) == 0;
        cr_expect(known, "%s is gone", name);
    }
}

/* A setting that is added to Operation must be added to runtime/model/nodes.c too. */
Test(spellings, every_setting_is_saved)
{
    Operation all = {PRIM_ADD, 0, 0, 0, SCALAR, false, false}; /* a missing field is a warning */
    cr_assert_lt((char *)(&all + 1) - (char *)&all.backwards, (ptrdiff_t)sizeof(size_t));
}
