/* runtime/integrate/integral.c: see integral.h. The continuous variables become the example's x,
 * and the finite ones its y. */
#include "runtime/integrate/integral.h"

#include <math.h>

#include "runtime/formula/build.h"
#include "runtime/formula/plan.h"
#include "runtime/integrate/quadrature.h"

enum {
    MOST_VARIABLES = 64,
    MOST_TERMS = 1 << 24,
    MOST_QUADRATURES = 1 << 16,
    MOST_TAPES = 256,
    CELLS_AT_ONCE = 1 << 17,
};

struct Integral {
    size_t width, finite_count;
    size_t counts[MOST_VARIABLES];
    double combinations;
    Region region;
    Plan *terms;          /* of a sum: each weighted entry of the output, and then the weight */
    VECTOR(Tape *) tapes; /* of a quadrature: one for each entry */
};

void integral_free(Integral *integral)
{
    if (!integral)
        return;
    plan_free(integral->terms);
    for (size_t i = 0; i < integral->tapes.count; i++)
        tape_free(integral->tapes.items[i]);
    mem_free(integral->tapes.items);
    mem_free(integral);
}

static bool reaches(Context *cx, const Graph *graph, NodeId from, NodeId to, bool *reached)
{
    bool *ancestors = from == NO_NODE ? NULL : graph_ancestors(cx, graph, from);
    *reached = ancestors && to <= from && ancestors[to];
    mem_free(ancestors);
    return ancestors != NULL;
}

/* The product of the weights of the variables that matter. Any other integrates to 1. */
static NodeId joint_weight(Context *cx, Graph *graph, const Integrand *integrand, NodeId used,
                           bool *matters)
{
    NodeId weight = graph_number(cx, graph, 1);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < integrand->variable_count; i++) {
            const Variable *variable = &integrand->variables[i];
            NodeId all = graph_binary(cx, graph, PRIM_SCALE, weight, used);
            if (matters[i])
                continue;
            if (!reaches(cx, graph, all, variable->node, &matters[i]))
                return NO_NODE;
            if ((matters[i] |= variable->count == 1)) {
                weight = graph_binary(cx, graph, PRIM_SCALE, weight, variable->weight);
                grew = true;
            }
        }
    }
    return weight;
}

static NodeId entry_of(Context *cx, Graph *graph, NodeId vector, size_t i)
{
    return graph_reshape(cx, graph, graph_slice(cx, graph, vector, 0, i, 1), SCALAR);
}

/* Counts the variables that matter, and makes them inputs of each of `nodes`. */
static bool bind_inputs(Context *cx, Graph *graph, const Integrand *integrand, const bool *matters,
                        Integral *integral, NodeId nodes[static 3])
{
    NodeId from[MOST_VARIABLES], to[MOST_VARIABLES];
    size_t widths[2] = {0}, count = 0;
    for (size_t i = 0; i < integrand->variable_count; i++)
        widths[integrand->variables[i].count ? INPUT_Y : INPUT_X] += matters[i];
    Region *region = &integral->region;
    for (size_t i = 0; i < integrand->variable_count; i++) {
        const Variable *variable = &integrand->variables[i];
        if (!matters[i])
            continue;
        int input = variable->count ? INPUT_Y : INPUT_X;
        size_t place = variable->count ? integral->finite_count++ : (size_t)region->axes++;
        if (variable->count)
            integral->combinations *= (double)(integral->counts[place] = variable->count);
        else if (place < MOST_AXES)
            region->open[place] = variable->open;
        from[count] = variable->node;
        to[count++] =
            entry_of(cx, graph, graph_example(cx, graph, input, VECTOR_OF(widths[input])), place);
    }
    for (int i = 0; i < 3; i++)
        if ((nodes[i] = graph_substitute(cx, graph, nodes[i], from, to, count)) == NO_NODE)
            return false;
    return true;
}

static bool plan_terms(Context *cx, Graph *graph, Integral *integral, NodeId terms, NodeId weight,
                       NodeId fault)
{
    NodeId parts[] = {terms, graph_reshape(cx, graph, weight, VECTOR_OF(1))};
    NodeId both = graph_concat(cx, graph, parts, 2, 0);
    if (both != NO_NODE && !graph_node(graph, both)->varying)
        integral->combinations = 1;
    return both != NO_NODE && (integral->terms = plan_new(cx, graph, &both, 1, fault, DOUBLE));
}

/* It leaves no tapes unless it can make them all. */
static bool make_tapes(Context *cx, Graph *graph, Integral *integral, NodeId terms, NodeId fault)
{
    if (!RESERVE(cx, &integral->tapes, integral->width))
        return false;
    for (size_t i = 0; i < integral->width; i++) {
        NodeId term = graph_select(cx, graph, fault, graph_number(cx, graph, NAN),
                                   entry_of(cx, graph, terms, i));
        Tape *tape = NULL;
        if (term == NO_NODE || !tape_new(cx, graph, term, &tape))
            return false;
        if (!tape)
            break;
        integral->tapes.items[integral->tapes.count++] = tape;
    }
    return true;
}

static bool build(Context *cx, Graph *graph, const Integrand *integrand, Integral *integral)
{
    NodeId zero = graph_number(cx, graph, 0);
    NodeId output = graph_reshape(cx, graph, integrand->output, VECTOR_OF(integral->width));
    NodeId fault = integrand->fault == NO_NODE ? zero : integrand->fault;
    bool matters[MOST_VARIABLES] = {0};
    NodeId weight = joint_weight(cx, graph, integrand,
                                 graph_binary(cx, graph, PRIM_ADD, output, fault), matters);
    NodeId nodes[] = {graph_binary(cx, graph, PRIM_SCALE, weight, output), weight, fault};
    if (!bind_inputs(cx, graph, integrand, matters, integral, nodes))
        return false;
    /* An impossible outcome may be rejected. SCALE asks that without adding a comparison. */
    fault = integrand->fault == NO_NODE ? zero
                                        : graph_binary(cx, graph, PRIM_SCALE, nodes[2], nodes[1]);
    if (fault == NO_NODE)
        return false;
    if (integral->region.axes == 0)
        return integral->combinations > MOST_TERMS ||
               plan_terms(cx, graph, integral, nodes[0], nodes[1], fault == zero ? NO_NODE : fault);
    return integral->region.axes > MOST_AXES || integral->combinations > MOST_QUADRATURES ||
           integral->width > MOST_TAPES || make_tapes(cx, graph, integral, nodes[0], fault);
}

Integral *integral_new(Context *cx, Graph *graph, const Integrand *integrand)
{
    Integral *integral = NEW(cx, Integral, 1);
    if (!integral)
        return NULL;
    integral->width = graph_count(graph, integrand->output);
    integral->combinations = 1;
    if (integrand->variable_count > MOST_VARIABLES || build(cx, graph, integrand, integral))
        return integral;
    integral_free(integral);
    return NULL;
}

static void write_combination(const Integral *integral, size_t number, double *choices)
{
    for (size_t i = integral->finite_count; i-- > 0; number /= integral->counts[i])
        choices[i] = (double)(number % integral->counts[i] + 1);
}

/* The sums are divided by the total weight, which is 1 but for the rounding that this takes out. */
static Integration sum_terms(Context *cx, const Integral *integral, const Tensor *parameters,
                             Arena *arena, double *values)
{
    size_t count = (size_t)integral->combinations, width = integral->width + 1;
    size_t step = CELLS_AT_ONCE / (width + integral->finite_count) + 1;
    step = step < count ? step : count;
    double *choices = ARENA_NEW(cx, arena, double, step * integral->finite_count);
    double *terms = ARENA_NEW(cx, arena, double, step *width);
    long double *sums = ARENA_NEW(cx, arena, long double, width);
    if (arena->failed)
        return INTEGRAL_FAILED;
    Batch batch = {.inputs[INPUT_Y] = {.data = choices, .width = integral->finite_count}};
    for (size_t first = 0; first < count; first += step) {
        batch.count = step < count - first ? step : count - first;
        for (size_t i = 0; i < batch.count; i++)
            write_combination(integral, first + i, choices + i * integral->finite_count);
        if (!keep_going(cx))
            return INTEGRAL_FAILED;
        if (!plan_run(cx, integral->terms, parameters, &batch, 0, &(Tensor){.data = terms}))
            return recover(cx) ? INTEGRAL_REJECTS : INTEGRAL_FAILED;
        for (size_t i = 0; i < batch.count; i++)
            for (size_t j = 0; j < width; j++)
                sums[j] += terms[i * width + j];
    }
    for (size_t j = 0; j < integral->width; j++)
        values[j] = (double)(sums[j] / sums[integral->width]);
    return INTEGRAL_SUMMED;
}

static Integration integrate_entry(const Integral *integral, Quadrature *quadrature,
                                   const Tensor *parameters)
{
    double choices[MOST_VARIABLES];
    Rows row = {.data = choices, .width = integral->finite_count};
    for (size_t i = 0; i < (size_t)integral->combinations; i++) {
        write_combination(integral, i, choices);
        if (!tape_load(quadrature->cx, quadrature->tape, parameters, &row, quadrature->values))
            return recover(quadrature->cx) ? INTEGRAL_DECLINED : INTEGRAL_FAILED;
        if (!quadrature_add(quadrature))
            return keep_going(quadrature->cx) ? INTEGRAL_DECLINED : INTEGRAL_FAILED;
    }
    return quadrature_converged(quadrature) ? INTEGRAL_BY_QUADRATURE : INTEGRAL_DIVERGES;
}

Integration integral_value(Context *cx, const Integral *integral, const Tensor *parameters,
                           double *values, double *error)
{
    *error = 0;
    if (integral->terms) {
        Arena arena = {0};
        Integration summed = sum_terms(cx, integral, parameters, &arena, values);
        arena_free(&arena);
        return summed;
    }
    if (integral->tapes.count == 0 || integral->tapes.count < integral->width)
        return INTEGRAL_DECLINED;
    Integration result = INTEGRAL_BY_QUADRATURE;
    size_t work = 0;
    for (size_t i = 0; result == INTEGRAL_BY_QUADRATURE && i < integral->width; i++) {
        Quadrature quadrature;
        if (!quadrature_open(cx, &quadrature, integral->tapes.items[i], integral->region))
            return INTEGRAL_FAILED;
        quadrature.work = work;
        result = integrate_entry(integral, &quadrature, parameters);
        values[i] = quadrature.total.value;
        *error = fmax(*error, quadrature_error(&quadrature));
        work = quadrature.work;
        quadrature_close(&quadrature);
    }
    return result;
}
