/* tests/unit/plans.c: plans against one example at a time, in every build, storage and number of
 * threads; rewrites; and what happens when a run cannot go on. */
#include "tests/unit/engine.h"

TestSuite(plans, .init = start, .fini = stop);

enum { STORED = 7, MOST_TERMS = 40 }; /* a batch repeats a few stored rows */

/* A node, and its value for each stored row, worked out with no graph. */
typedef struct {
    NodeId id;
    Tensor values[STORED];
} Term;

typedef struct {
    Graph *graph;
    Term terms[MOST_TERMS];
    size_t count, width;
    Tensor parameters;
    uint8_t bytes[STORED][40]; /* the examples, times 64 */
} Draw;

static void add_leaf(Draw *d, NodeId id, Tensor value)
{
    Term *term = &d->terms[d->count++];
    term->id = id;
    for (size_t row = 0; row < STORED; row++)
        term->values[row] = value;
}

static void add_leaves(Draw *d)
{
    Graph *graph = d->graph;
    size_t n = d->width;
    Shape shapes[] = {SCALAR, VECTOR_OF(n), MATRIX_OF(3, n), MATRIX_OF(n, 2)};
    d->parameters = uniform(VECTOR_OF(1 + 6 * n), SINGLE, -0.5, 0.5);
    Tensor wide = zeros(d->parameters.shape, DOUBLE);
    tensor_copy(&wide, &d->parameters);
    d->parameters = wide;
    for (size_t i = 0, at = 0; i < COUNT_OF(shapes); at += shape_count(&shapes[i++]))
        add_leaf(d, graph_parameter(cx, graph, at, shapes[i]),
                 (Tensor){(double *)wide.data + at, DOUBLE, shapes[i]});
    for (int x = 0; x <= 2; x++)
        add_leaf(d, N(x), uniform(SCALAR, DOUBLE, x, x));
    Term *x = &d->terms[d->count++];
    x->id = graph_example(cx, graph, INPUT_X, VECTOR_OF(n));
    for (size_t row = 0; row < STORED; row++) {
        x->values[row] = zeros(VECTOR_OF(n), DOUBLE);
        for (size_t j = 0; j < n; j++) {
            d->bytes[row][j] = below(3) ? below(64) : 0;
            tensor_set(&x->values[row], j, d->bytes[row][j] / 64.0);
        }
    }
}

/* All are continuous, so that rounding cannot change a result by much. */
static Operation random_operation(const Shape *first)
{
    static const Prim prims[] = {
        PRIM_NEG,    PRIM_ABS,       PRIM_SIN,     PRIM_COS,      PRIM_TANH,      PRIM_SIGMOID,
        PRIM_RELU,   PRIM_SOFTPLUS,  PRIM_ADD,     PRIM_ADD,      PRIM_SUB,       PRIM_MUL,
        PRIM_MUL,    PRIM_MAX,       PRIM_SUM,     PRIM_GREATEST, PRIM_LOGSUMEXP, PRIM_CUMSUM,
        PRIM_SLICE,  PRIM_SLICE,     PRIM_CONCAT,  PRIM_CONCAT,   PRIM_MATMUL,    PRIM_MATMUL,
        PRIM_MATMUL, PRIM_TRANSPOSE, PRIM_OUTER,   PRIM_RESHAPE,  PRIM_BROADCAST, PRIM_TAKE,
        PRIM_TAKE,   PRIM_TAKE,      PRIM_SCATTER, PRIM_SUM};
    Operation op = {.prim = prims[below(COUNT_OF(prims))]};
    if (op.prim == PRIM_TRANSPOSE)
        op.shape = MATRIX_OF(1, 0);
    else if (op.prim == PRIM_RESHAPE)
        op.shape = VECTOR_OF(shape_count(first));
    else if (op.prim == PRIM_BROADCAST)
        op.shape = MATRIX_OF(2, shape_count(first));
    else if (!prim_is_elementwise(op.prim) && op.prim != PRIM_MATMUL && op.prim != PRIM_OUTER)
        op.axis = (int)below(3) - 1;
    if (op.prim == PRIM_SCATTER)
        op.length = 1 + below(5);
    if (op.prim == PRIM_SLICE) {
        op.start = below(3);
        op.length = 1 + below(3);
    }
    return op;
}

static void add_applied(Draw *d, Operation op, const Term *a, const Term *b)
{
    const Term *args[] = {a, b};
    size_t arity = prim_arity(op.prim) == 1 ? 1 : 2;
    Shape shape;
    if (!operation_shape(cx, &op, (Tensor[]){*args[0]->values, *args[1]->values}, arity, &shape) ||
        shape_count(&shape) > 120)
        return;
    Term term = {.id = graph_apply(cx, d->graph, &op, (NodeId[]){args[0]->id, args[1]->id}, arity)};
    MUST(term.id != NO_NODE);
    for (size_t row = 0; row < STORED; row++) {
        term.values[row] = apply(op, (Tensor[]){args[0]->values[row], args[1]->values[row]}, arity);
        for (size_t i = 0; i < shape_count(&shape); i++)
            if (fabs(tensor_get(&term.values[row], i)) > 8)
                return;
    }
    d->terms[d->count++] = term;
}

enum { EXAMPLE_TERM = 7, POSITION_TERMS = 3 }; /* which follow it */

/* These are exact in either precision, and some are out of range. */
static void add_positions(Draw *d)
{
    double fixed[] = {2, 1, 2, 7};
    Tensor shared = zeros(VECTOR_OF(4), DOUBLE);
    memcpy(shared.data, fixed, sizeof fixed);
    Term *x = &d->terms[EXAMPLE_TERM];
    add_leaf(d, graph_constant(cx, d->graph, &shared), shared);
    Term five = {.id = graph_number(cx, d->graph, 5)};
    for (size_t row = 0; row < STORED; row++)
        five.values[row] = uniform(SCALAR, DOUBLE, 5, 5);
    add_applied(d, (Operation){.prim = PRIM_MUL}, x, &five);
    add_applied(d, (Operation){.prim = PRIM_GREATEST}, &d->terms[d->count - 1], x);
}

static void try_a_term(Draw *d)
{
    const Term *a = &d->terms[d->count - 1 - below(below(2) ? 3 : d->count)];
    Operation op = random_operation(&a->values->shape);
    size_t b = below(4) ? below(d->count) : EXAMPLE_TERM;
    if (op.prim == PRIM_TAKE || op.prim == PRIM_SCATTER)
        b = EXAMPLE_TERM + 1 + below(POSITION_TERMS);
    add_applied(d, op, a, &d->terms[b]);
}

/* Row r holds stored row r % STORED. */
static Rows store(const Draw *d, Storage storage, size_t count)
{
    Tensor cells = zeros(MATRIX_OF(count, d->width), storage == STORED_SINGLE ? SINGLE : DOUBLE);
    size_t *starts = ARENA_NEW(cx, &arena, size_t, count + 1);
    uint32_t *columns = ARENA_NEW(cx, &arena, uint32_t, count * d->width);
    for (size_t row = 0, at = 0; row < count; starts[++row] = at)
        for (size_t j = 0; j < d->width; j++) {
            uint8_t byte = d->bytes[row % STORED][j];
            columns[at] = (uint32_t)j;
            if (storage == STORED_BYTE)
                ((uint8_t *)cells.data)[at++] = byte;
            else if (byte || storage != STORED_SPARSE)
                tensor_set(&cells, at++, byte / 64.0);
        }
    return (Rows){.data = cells.data,
                  .storage = storage,
                  .width = d->width,
                  .divisor = 64,
                  .row_starts = starts,
                  .columns = columns};
}

static Batch random_batch(const Draw *d, size_t count)
{
    Batch batch = {.inputs = {store(d, below(4), count + 3)}, .count = count, .first = 3};
    if (below(2))
        batch.weights = uniform(VECTOR_OF(count + 3), DOUBLE, 0.5, 2).data;
    uint32_t *picks = below(2) ? ARENA_NEW(cx, &arena, uint32_t, count) : NULL;
    for (size_t i = 0; picks && i < count; i++)
        picks[i] = (uint32_t)below(count + 3);
    batch.picks = picks;
    return batch;
}

enum { CHECKED = 3, OUTPUTS = 2 * CHECKED + 2 }; /* terms, their totals, and two gradients */

static void run_into(const Draw *d, const Plan *plan, const NodeId *outputs, const Batch *batch,
                     Precision precision, Tensor *results)
{
    for (size_t i = 0; i < OUTPUTS; i++) {
        const Node *node = graph_node(d->graph, outputs[i]);
        results[i] = zeros(MATRIX_OF(node->varying ? batch->count : 1, shape_count(&node->shape)),
                           precision);
    }
    MUST(plan_run(cx, plan, &d->parameters, batch, 0, results));
}

static void check_results(const Draw *d, const Batch *batch, const Tensor *results,
                          double tolerance)
{
    double weight = batch_weight(batch);
    for (size_t n = 0; n <= CHECKED; n++) {
        const Tensor *each = &results[2 * n];
        size_t width = each->shape.dims[1];
        for (size_t j = 0; j < width; j++) {
            double total = 0;
            for (size_t i = 0; i < batch->count; i++) {
                size_t row = batch_row(batch, i);
                double got = tensor_get(each, i % each->shape.dims[0] * width + j);
                if (n < CHECKED)
                    EXPECT_NEAR(got,
                                tensor_get(&d->terms[d->count - 1 - n].values[row % STORED], j),
                                tolerance, "a value");
                total += got * (batch->weights ? batch->weights[row] : 1);
            }
            EXPECT_NEAR(tensor_get(each + 1, j) / weight, total / weight, tolerance, "a total");
        }
    }
}

static void check_random_formula(Precision precision, size_t count)
{
    Draw d = {.graph = graph_new(cx), .width = 1 + below(below(2) ? 5 : 40)};
    Graph *graph = d.graph;
    add_leaves(&d);
    add_positions(&d);
    for (size_t size = d.count + 3 + below(25); d.count < size;)
        try_a_term(&d);
    NodeId outputs[OUTPUTS];
    NodeId loss = N(0);
    for (size_t n = 0; n < CHECKED; n++) {
        outputs[2 * n] = d.terms[d.count - 1 - n].id;
        outputs[2 * n + 1] = F(TOTAL, outputs[2 * n]);
        loss = G(ADD, loss, SUM_OF(F(SIN, outputs[2 * n])));
    }
    outputs[OUTPUTS - 2] = graph_gradient(cx, graph, loss, d.parameters.shape.dims[0]);
    outputs[OUTPUTS - 1] = graph_gradient(cx, graph, F(TOTAL, loss), d.parameters.shape.dims[0]);
    Plan *plan = plan_new(cx, graph, outputs, OUTPUTS, NO_NODE, precision);
    MUST(plan);
    Batch batch = random_batch(&d, count);
    Precision wanted = below(4) ? precision : !precision;
    Tensor results[OUTPUTS], again[OUTPUTS];
    use_threads(1);
    run_into(&d, plan, outputs, &batch, wanted, results);
    check_results(&d, &batch, results, 5 * tolerance_of(precision | wanted));
    for (int threads = 2; threads <= 3 && count > 500; threads++) {
        use_threads(threads);
        run_into(&d, plan, outputs, &batch, wanted, again);
        for (size_t i = 0; i < OUTPUTS; i++)
            MUST(!memcmp(again[i].data, results[i].data,
                         shape_count(&again[i].shape) * precision_size(wanted)));
    }
    plan_free(plan);
    graph_free(graph);
    arena_free(&arena);
}

Test(plans, random_formulas)
{
    FOR_EACH_BUILD(precision)
    for (int trial = 0; trial < 120; trial++)
        check_random_formula(precision,
                             trial % 12 ? 1 + below(trial % 2 ? 4 : 70) : 1100 + below(999));
}

Test(plans, gram_matrices)
{
    FOR_EACH_BUILD(precision)
    for (int trial = 0; trial < 16; trial++) {
        Draw d = {.graph = graph_new(cx), .width = 2 + below(38)};
        Graph *graph = d.graph;
        add_leaves(&d);
        NodeId x = d.terms[d.count - 1].id;
        NodeId a = trial % 2 ? x : F(COPY, x);
        NodeId gram = F(TOTAL, G(OUTER, a, trial % 4 < 2 ? a : G(MUL, ENTRY(x, 0), a)));
        Plan *plan = plan_new(cx, graph, &gram, 1, NO_NODE, precision);
        Batch batch = random_batch(&d, 1 + below(trial < 8 ? 50 : 1200));
        Tensor got = zeros(MATRIX_OF(d.width, d.width), DOUBLE);
        MUST(plan_run(cx, plan, NULL, &batch, 0, &got));
        double mass[STORED] = {0};
        for (size_t i = 0; i < batch.count; i++)
            mass[batch_row(&batch, i) % STORED] +=
                batch.weights ? batch.weights[batch_row(&batch, i)] : 1;
        for (size_t i = 0; i < d.width * d.width; i++) {
            size_t row = i / d.width;
            double want = 0;
            for (size_t r = 0; r < STORED; r++)
                want += mass[r] * d.bytes[r][row] * d.bytes[r][i % d.width] / 4096 *
                        (trial % 4 < 2 ? 1 : d.bytes[r][0] / 64.0);
            EXPECT_NEAR(tensor_get(&got, i), want, tolerance_of(precision), "a Gram matrix");
        }
        plan_free(plan);
        graph_free(graph);
    }
}

static double value_at(Graph *graph, NodeId output, double x)
{
    double y;
    Plan *plan = plan_new(cx, graph, &output, 1, NO_NODE, DOUBLE);
    MUST(plan_run(cx, plan, &(Tensor){&x, DOUBLE, SCALAR}, NULL, 0, &(Tensor){&y, DOUBLE, SCALAR}));
    plan_free(plan);
    return y;
}

Test(plans, rewrites_are_stable_and_hide_nothing)
{
    Graph *graph = graph_new(cx);
    double signs[] = {1, -1};
    NodeId x = graph_parameter(cx, graph, 0, SCALAR);
    NodeId v = G(MUL, x, graph_constant(cx, graph, &(Tensor){signs, DOUBLE, VECTOR_OF(2)}));
    NodeId softmax = G(DIV, F(EXP, v), SUM_OF(F(EXP, v)));
    NodeId logistic = G(DIV, N(1), G(ADD, N(1), F(EXP, F(NEG, x))));
    cr_assert_eq(value_at(graph, F(LOG, SUM_OF(F(EXP, v))), 1000), 1000);
    cr_assert_eq(value_at(graph, F(LOG, ENTRY(softmax, 1)), 1000), -2000);
    cr_assert_eq(value_at(graph, F(LOG, G(ADD, N(1), F(EXP, x))), 1000), 1000);
    cr_assert_eq(value_at(graph, F(LOG, logistic), -1000), -1000);
    cr_assert_eq(value_at(graph, F(LOG, G(SUB, N(1), logistic)), 1000), -1000);
    cr_assert_eq(G(ADD, N(0), G(MUL, G(POW, x, N(1)), N(1))), x);
    cr_assert(isnan(value_at(graph, G(MUL, x, N(0)), NAN)));
    cr_assert(isnan(value_at(graph, G(SUB, x, x), INFINITY)));
    NodeId twice = G(ADD, x, x);
    cr_assert_eq(value_at(graph, graph_substitute(cx, graph, G(MUL, twice, x), &twice, &x, 1), 3),
                 9);
    graph_free(graph);
}

Test(plans, an_unrolled_loop_stays_linear)
{
    enum { LENGTH = 20000 };
    Graph *graph = graph_new(cx);
    NodeId w = graph_parameter(cx, graph, 0, VECTOR_OF(LENGTH));
    NodeId x = graph_example(cx, graph, INPUT_X, VECTOR_OF(LENGTH));
    NodeId sum = N(0);
    for (size_t j = 0; j < LENGTH; j++)
        sum = G(ADD, sum, G(MUL, ENTRY(w, j), ENTRY(x, j)));
    Formula *formula = formula_new(cx, graph, sum, NO_NODE, LENGTH);
    Tensor xs = uniform(MATRIX_OF(2, LENGTH), DOUBLE, 0, 1);
    Tensor gradient = zeros(VECTOR_OF(LENGTH), DOUBLE);
    MUST(formula_mean(cx, formula, &gradient, &(Batch){.inputs = {rows_of(&xs)}, .count = 2}, NULL,
                      &gradient));
    for (size_t j = 0; j < LENGTH; j++)
        EXPECT_NEAR(tensor_get(&gradient, j),
                    (tensor_get(&xs, j) + tensor_get(&xs, LENGTH + j)) / 2, 1e-15, "a slope");
    cr_assert_lt(graph->nodes.count, 12 * LENGTH);
    formula_free(formula);
}

/* The total moves into the parts of such a list, but only so far. */
Test(plans, the_total_of_a_list_grown_an_entry_at_a_time)
{
    enum { LENGTH = 100 };
    double xs[] = {1, 2, 3}, got[LENGTH];
    Graph *graph = graph_new(cx);
    NodeId list = graph_example(cx, graph, INPUT_X, VECTOR_OF(1));
    for (int i = 1; i < LENGTH; i++) {
        NodeId parts[] = {list, graph_reshape(cx, graph, N(i), VECTOR_OF(1))};
        list = graph_apply(cx, graph, &(Operation){.prim = PRIM_CONCAT}, parts, 2);
    }
    NodeId total = F(TOTAL, list);
    Plan *plan = plan_new(cx, graph, &total, 1, NO_NODE, DOUBLE);
    MUST(plan_run(cx, plan, NULL, &(Batch){.inputs = {{.data = xs, .width = 1}}, .count = 3}, 0,
                  &(Tensor){got, DOUBLE, VECTOR_OF(LENGTH)}));
    for (int i = 0; i < LENGTH; i++)
        EXPECT_NEAR(got[i], i ? 3 * i : 6, 0, "a total");
    plan_free(plan);
    graph_free(graph);
}

/* Widening one tile of these rows would pass the limit. */
Test(plans, sparse_rows_stay_sparse)
{
    enum { WIDTH = 1000000, COUNT = 300 };
    size_t starts[COUNT + 1] = {0};
    uint32_t columns[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        starts[i + 1] = i + 1;
        columns[i] = (uint32_t)(i * 3000);
    }
    Tensor cells = uniform(VECTOR_OF(COUNT), DOUBLE, 1, 2);
    Tensor w = zeros(VECTOR_OF(WIDTH), DOUBLE);
    Tensor gradient = zeros(w.shape, DOUBLE);
    runtime.memory_limit = 4 * sizeof(double) * WIDTH;
    Graph *graph = graph_new(cx);
    NodeId terms =
        G(MUL, graph_parameter(cx, graph, 0, w.shape), graph_example(cx, graph, 0, w.shape));
    Formula *formula = formula_new(cx, graph, F(SOFTPLUS, SUM_OF(terms)), NO_NODE, WIDTH);
    Batch batch = {.inputs = {{.data = cells.data,
                               .storage = STORED_SPARSE,
                               .width = WIDTH,
                               .row_starts = starts,
                               .columns = columns}},
                   .count = COUNT};
    MUST(formula_mean(cx, formula, &w, &batch, NULL, &gradient));
    EXPECT_NEAR(tensor_get(&gradient, 6000), tensor_get(&cells, 2) / 2 / COUNT, 1e-15, "a slope");
    formula_free(formula);
}

Test(plans, an_input_may_go_by_position)
{
    double cells[] = {1, 2, 3}, got[2];
    Batch batch = {
        .inputs = {{.data = cells, .width = 1}, {.data = cells, .width = 1, .by_position = true}},
        .count = 2,
        .picks = (uint32_t[]){2, 0}};
    Graph *graph = graph_new(cx);
    NodeId gap = G(SUB, graph_example(cx, graph, 0, SCALAR), graph_example(cx, graph, 1, SCALAR));
    Formula *formula = formula_new(cx, graph, gap, NO_NODE, 0);
    MUST(formula_values(cx, formula, NULL, &batch, &(Tensor){got, DOUBLE, VECTOR_OF(2)}));
    cr_assert(got[0] == 2 && got[1] == -1);
    formula_free(formula);
}

Test(plans, draws_are_fresh_and_independent)
{
    enum { COUNT = 40000 };
    Graph *graph = graph_new(cx);
    NodeId v = graph_apply(cx, graph, &(Operation){.prim = PRIM_UNIFORM}, NULL, 0);
    NodeId u = graph_apply(cx, graph, &(Operation){.prim = PRIM_UNIFORM, .start = 1}, NULL, 0);
    Formula *formula = formula_new(cx, graph, G(MUL, G(MUL, v, v), u), NO_NODE, 0);
    double means[2];
    for (int i = 0; i < 2; i++) {
        MUST(formula_mean(cx, formula, &(Tensor){.shape = VECTOR_OF(0)}, &(Batch){.count = COUNT},
                          &means[i], NULL));
        EXPECT_NEAR(means[i], 1 / 6.0, 0.005, "E v^2 u");
    }
    cr_assert_neq(means[0], means[1]);
    formula_free(formula);
}

/* A small network that rejects examples whose first feature is negative. */
static bool train(const Tensor *w, const Batch *batch)
{
    Graph *graph = graph_new(cx);
    if (!graph)
        return false;
    NodeId x = graph_example(cx, graph, INPUT_X, VECTOR_OF(2));
    NodeId hidden = F(TANH, G(MATMUL, graph_parameter(cx, graph, 0, MATRIX_OF(3, 2)), x));
    NodeId loss = G(MUL, ENTRY(hidden, 0), graph_reduce(cx, graph, PRIM_PROD, hidden, 0));
    NodeId fault = G(LT, ENTRY(x, 0), N(0));
    Formula *formula = formula_new(cx, graph, fault == NO_NODE ? NO_NODE : loss, fault, 6);
    double slopes[36];
    bool ok = formula &&
              formula_mean(cx, formula, w, batch, NULL, &(Tensor){slopes, DOUBLE, w->shape}) &&
              formula_hessian(cx, formula, w, batch, slopes);
    formula_free(formula);
    return ok;
}

Test(plans, runs_that_cannot_go_on)
{
    Tensor w = uniform(VECTOR_OF(6), DOUBLE, -1, 1);
    Tensor xs = uniform(MATRIX_OF(50000, 2), DOUBLE, 0, 1);
    Batch batch = {.inputs = {rows_of(&xs)}, .count = 50000};
    tensor_set(&xs, 2 * 24999, -1);
    tensor_set(&xs, 2 * 25100, -1);
    cr_assert(!train(&w, &batch) && cx->fault.row == 24999);
    batch.inputs[INPUT_X].width = 1;
    cr_assert(!train(&w, &batch) && strstr(cx->fault.message, "needs 2 numbers"));
    batch.inputs[INPUT_X].width = 2;
    runtime.interrupted = true;
    cr_assert(!train(&w, &batch) && cx->fault.status == STATUS_INTERRUPTED);
}

Test(plans, each_allocation_may_fail)
{
    Tensor w = uniform(VECTOR_OF(6), DOUBLE, -1, 1);
    Tensor xs = uniform(MATRIX_OF(20, 2), DOUBLE, 0, 1);
    runtime.memory_limit = 1 << 30;
    for (long doomed = 1;; doomed++) {
        runtime.doomed_in = doomed;
        bool ok = train(&w, &(Batch){.inputs = {rows_of(&xs)}, .count = 20});
        cr_assert_eq(runtime.memory_used, 0, "allocation %ld leaks", doomed);
        if (runtime.doomed_in > 0) {
            cr_assert(ok && doomed > 20);
            break;
        }
        cr_assert(ok || cx->fault.status == STATUS_NO_MEMORY);
    }
}
