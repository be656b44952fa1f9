/* tests/unit/fusions.c: a small network, whose steps are fused and whose large totals are put off,
 * against the same with a COPY between all steps and a gradient for each example. */
#include "tests/unit/engine.h"

TestSuite(fusions, .init = start, .fini = stop);

enum { STORED = 5 }; /* a batch picks from so many rows */

typedef struct {
    Graph *graph;
    size_t width, units, rows, window, filters;
    Tensor positions;
    size_t parameter_count;
    bool plain;
} Net;

static NodeId apart(const Net *net, NodeId id)
{
    return net->plain ? graph_unary(cx, net->graph, PRIM_COPY, id) : id;
}

static NodeId weights(Net *net, Shape shape)
{
    net->parameter_count += shape_count(&shape);
    return graph_parameter(cx, net->graph, net->parameter_count - shape_count(&shape), shape);
}

static NodeId dense(Net *net, NodeId x, size_t inputs, size_t units)
{
    Graph *graph = net->graph;
    NodeId sums = G(MATMUL, weights(net, MATRIX_OF(units, inputs)), apart(net, x));
    return G(ADD, apart(net, sums), weights(net, VECTOR_OF(units)));
}

static NodeId loss_of(Net *net)
{
    Graph *graph = net->graph;
    net->parameter_count = 0;
    NodeId x = graph_example(cx, graph, INPUT_X, VECTOR_OF(net->width));
    NodeId hidden = F(RELU, G(SUB, dense(net, x, net->width, net->units), N(0.125)));
    NodeId patches = apart(net, G(TAKE, hidden, graph_constant(cx, graph, &net->positions)));
    NodeId sums = G(MATMUL, patches, weights(net, MATRIX_OF(net->window, net->filters)));
    NodeId maps = F(TANH, G(ADD, apart(net, sums), weights(net, VECTOR_OF(net->filters))));
    NodeId mixed = G(MATMUL, weights(net, MATRIX_OF(6, net->rows)), maps);
    NodeId flat = graph_reshape(cx, graph, mixed, VECTOR_OF(6 * net->filters));
    return SUM_OF(F(SIN, dense(net, flat, 6 * net->filters, 40)));
}

/* Multiples of 1/16, so that the first layer's sums are exact and its rectifier has no doubt. */
static Tensor coarse(Shape shape, Precision precision, double reach)
{
    Tensor tensor = uniform(shape, precision, -reach, reach);
    for (size_t i = 0; i < shape_count(&shape); i++)
        tensor_set(&tensor, i, round(16 * tensor_get(&tensor, i)) / 16);
    return tensor;
}

static Tensor run_gradient(Net *net, bool plain, const Tensor *w, const Batch *batch,
                           Precision wanted)
{
    Graph *graph = net->graph;
    net->plain = plain;
    NodeId loss = loss_of(net);
    NodeId gradient =
        graph_gradient(cx, graph, plain ? loss : F(TOTAL, loss), net->parameter_count);
    Plan *plan = plan_new(cx, graph, &gradient, 1, NO_NODE, w->precision);
    Tensor result = zeros(MATRIX_OF(plain ? batch->count : 1, net->parameter_count), wanted);
    MUST(plan && plan_run(cx, plan, w, batch, 0, &result));
    plan_free(plan);
    return result;
}

static void check_network(Precision precision, size_t count)
{
    Net net = {graph_new(cx), 250 + below(90), 17 + below(70),
               1 + below(9),  1 + below(9),    .filters = 1 + below(20)};
    net.positions = zeros(MATRIX_OF(net.rows, net.window), DOUBLE);
    for (size_t i = 0; i < net.rows * net.window; i++)
        tensor_set(&net.positions, i, (double)(1 + below(net.units)));
    MUST(loss_of(&net) != NO_NODE);
    Tensor w = coarse(VECTOR_OF(net.parameter_count), precision, 0.25);
    Tensor xs = coarse(MATRIX_OF(STORED, net.width), below(2), 0.5);
    Batch batch = {.inputs = {rows_of(&xs)}, .count = STORED};
    Tensor each = run_gradient(&net, true, &w, &batch, DOUBLE);

    uint32_t *picks = ARENA_NEW(cx, &arena, uint32_t, count);
    double mass[STORED] = {0};
    batch.weights = below(2) ? uniform(VECTOR_OF(STORED), DOUBLE, 0.5, 2).data : NULL;
    for (size_t i = 0; i < count; i++) {
        picks[i] = (uint32_t)below(STORED);
        mass[picks[i]] += batch.weights ? batch.weights[picks[i]] : 1;
    }
    batch.picks = picks;
    batch.count = count;
    Precision wanted = below(3) ? precision : !precision;
    use_threads(1);
    Tensor total = run_gradient(&net, false, &w, &batch, wanted);
    for (size_t j = 0; j < net.parameter_count; j++) {
        double want = 0;
        for (size_t row = 0; row < STORED; row++)
            want += mass[row] * tensor_get(&each, row * net.parameter_count + j);
        EXPECT_NEAR(tensor_get(&total, j) / (double)count, want / (double)count,
                    tolerance_of(precision | wanted), "a slope");
    }
    use_threads(3);
    Tensor again = run_gradient(&net, false, &w, &batch, wanted);
    MUST(!memcmp(again.data, total.data, net.parameter_count * precision_size(wanted)));
    graph_free(net.graph);
    arena_free(&arena);
}

Test(fusions, gradients_agree_on_any_number_of_threads)
{
    static const size_t counts[] = {1, 7, 33, 100, 128, 301};
    FOR_EACH_BUILD(precision)
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        check_network(precision, counts[i]);
}

/* Most of the left factor is zero, so it is skipped; zeros on either side absorb infinity. */
Test(fusions, skipped_zeros_absorb_as_others_do)
{
    enum { ROWS = 40, INNER = 150, COLUMNS = 300 };
    FOR_EACH_BUILD(precision)
    {
        Tensor in[] = {zeros(MATRIX_OF(ROWS, INNER), precision),
                       coarse(MATRIX_OF(INNER, COLUMNS), precision, 0.5)};
        for (size_t i = 0; i < (size_t)ROWS * INNER / 4; i++)
            tensor_set(in, below((size_t)ROWS * INNER), i < 3 ? INFINITY : (double)below(9));
        for (int i = 0; i < 20; i++)
            tensor_set(&in[1], below((size_t)INNER * COLUMNS), INFINITY);
        Tensor got = apply((Operation){.prim = PRIM_MATMUL, .absorbing = true}, in, 2);
        for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) {
            double want = 0;
            for (size_t k = 0; k < INNER; k++)
                want += prim_on_numbers(PRIM_SCALE, tensor_get(in, i / COLUMNS * INNER + k),
                                        tensor_get(&in[1], k * COLUMNS + i % COLUMNS), 0);
            EXPECT_NEAR(tensor_get(&got, i), want, 0, "an entry");
        }
    }
}

Test(fusions, a_scan_finds_one_number_that_is_not_finite)
{
    FOR_EACH_BUILD(precision)
    for (size_t count = 1; count < 300000; count = 3 * count + 1) {
        Tensor x = uniform(VECTOR_OF(count), precision, -1e30, 1e30);
        MUST(tensor_is_finite(cx, &x));
        tensor_set(&x, below(2) ? count - 1 : below(count), below(2) ? NAN : -INFINITY);
        MUST(!tensor_is_finite(cx, &x));
    }
}
