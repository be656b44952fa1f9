/* runtime/formula/formula.c: a formula's cache, and the plans for its values, mean and slopes. */
#include "runtime/formula/formula.h"

#include <string.h>

#include "runtime/formula/build.h"
#include "runtime/formula/steps.h"

typedef struct Derived {
    const Derive *derive;
    int variant;
    void *made;
    struct Derived *next;
} Derived;

Formula *formula_new(Context *cx, Graph *graph, NodeId output, NodeId fault, size_t parameter_count)
{
    Formula *formula = graph && output != NO_NODE ? NEW(cx, Formula, 1) : NULL;
    if (!formula) {
        graph_free(graph);
        return NULL;
    }
    formula->graph = graph;
    formula->output = output;
    formula->fault = fault;
    formula->parameter_count = parameter_count;
    for (NodeId id = 0; (size_t)id < graph->nodes.count; id++)
        formula->draws |= graph_prim(graph, id) == PRIM_UNIFORM;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&formula->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return formula;
}

void formula_free(Formula *formula)
{
    if (!formula)
        return;
    for (Derived *derived = formula->derived, *next; derived; derived = next) {
        next = derived->next;
        derived->derive->free(derived->made);
        mem_free(derived);
    }
    pthread_mutex_destroy(&formula->lock);
    graph_free(formula->graph);
    mem_free(formula);
}

static void *find_derived(const Formula *formula, const Derive *derive, int variant)
{
    for (const Derived *derived = formula->derived; derived; derived = derived->next)
        if (derived->derive == derive && derived->variant == variant)
            return derived->made;
    return NULL;
}

static void *add_derived(Context *cx, Formula *formula, const Derive *derive, int variant)
{
    Derived *derived = NEW(cx, Derived, 1);
    void *made = derived ? derive->make(cx, formula, variant) : NULL;
    if (!made) {
        mem_free(derived);
        return NULL;
    }
    *derived = (Derived){derive, variant, made, formula->derived};
    formula->derived = derived;
    return made;
}

const void *formula_derive(Context *cx, Formula *formula, const Derive *derive, int variant)
{
    void *made = find_derived(formula, derive, variant);
    if (made)
        return made;
    pthread_mutex_lock(&formula->lock);
    made = find_derived(formula, derive, variant);
    if (!made)
        made = add_derived(cx, formula, derive, variant);
    pthread_mutex_unlock(&formula->lock);
    return made;
}

typedef enum { FOR_VALUES, FOR_MEAN, FOR_GRADIENT, FOR_CURVATURE } Purpose;

typedef struct {
    Plan *plan;
    bool varying; /* the formula's output */
    size_t width;
} Compiled;

enum { MOST_ROWS = 16, MOST_CURVATURE_NODES = 1 << 16 };

/* How many rows of the Hessian share one pass, and with it the work of the loss and its gradient.
 */
static size_t rows_at_once(const Formula *formula)
{
    size_t count = formula->parameter_count, nodes = (size_t)formula->output + 1;
    size_t rows = MOST_ROWS;
    while (rows > 1 && rows * nodes > MOST_CURVATURE_NODES)
        rows--;
    size_t passes = pieces_of(count, rows);
    return passes ? pieces_of(count, passes) : 0;
}

/* The Hessian times each of some directions, which follow the parameters in the flat vector. Where
 * one pass gives all rows, each is the gradient of one slope, which needs less. It is built in a
 * graph of its own, so that the formula's has no parameters but the real ones. */
static Plan *curvature_plan(Context *cx, const Formula *formula, Precision precision)
{
    Graph *graph = graph_new(cx);
    if (!graph)
        return NULL;
    size_t count = formula->parameter_count, rows = rows_at_once(formula);
    NodeId loss = graph_import(cx, graph, formula->graph, formula->output);
    NodeId gradient = graph_gradient(cx, graph, graph_unary(cx, graph, PRIM_TOTAL, loss), count);
    NodeId outputs[MOST_ROWS];
    for (size_t i = 0; i < rows; i++) {
        NodeId slope =
            rows == count
                ? graph_slice(cx, graph, gradient, 0, i, 1)
                : graph_binary(cx, graph, PRIM_MATMUL, gradient,
                               graph_parameter(cx, graph, (i + 1) * count, VECTOR_OF(count)));
        outputs[i] = graph_gradient(cx, graph, slope, count);
    }
    Plan *plan = plan_new(cx, graph, outputs, rows, NO_NODE, precision);
    graph_free(graph);
    return plan;
}

static Plan *plan_for(Context *cx, Formula *formula, Purpose purpose, Precision precision)
{
    Graph *graph = formula->graph;
    Shape shape = graph_shape(graph, formula->output);
    if (purpose == FOR_VALUES)
        return plan_new(cx, graph, &formula->output, 1, formula->fault, precision);
    if (shape_count(&shape) != 1) {
        fail(cx, "a loss must be one number, not %s", shape_text(&shape).chars);
        return NULL;
    }
    if (purpose == FOR_CURVATURE)
        return curvature_plan(cx, formula, precision);
    NodeId outputs[2] = {graph_unary(cx, graph, PRIM_TOTAL, formula->output)};
    if (purpose == FOR_GRADIENT)
        outputs[1] = graph_gradient(cx, graph, outputs[0], formula->parameter_count);
    return plan_new(cx, graph, outputs, purpose == FOR_GRADIENT ? 2 : 1, formula->fault, precision);
}

static void *compile(Context *cx, Formula *formula, int variant)
{
    Compiled compiled = {plan_for(cx, formula, variant / 2, variant % 2),
                         graph_node(formula->graph, formula->output)->varying,
                         graph_count(formula->graph, formula->output)};
    void *made = compiled.plan ? mem_copy(cx, &compiled, 1, sizeof compiled) : NULL;
    if (!made)
        plan_free(compiled.plan);
    return made;
}

static void free_compiled(void *made)
{
    plan_free(((Compiled *)made)->plan);
    mem_free(made);
}

static const Compiled *compiled_for(Context *cx, Formula *formula, Purpose purpose,
                                    const Tensor *parameters)
{
    static const Derive derive = {compile, free_compiled};
    Precision precision = parameters ? parameters->precision : DOUBLE;
    return formula_derive(cx, formula, &derive, 2 * (int)purpose + (int)precision);
}

static uint64_t fresh_key(Context *cx, const Formula *formula)
{
    return formula->draws ? random_bits(&cx->random) : 0;
}

bool formula_values(Context *cx, Formula *formula, const Tensor *parameters, const Batch *batch,
                    const Tensor *values)
{
    const Compiled *compiled = compiled_for(cx, formula, FOR_VALUES, parameters);
    if (!compiled || batch->count == 0)
        return compiled != NULL;
    if (!plan_run(cx, compiled->plan, parameters, batch, fresh_key(cx, formula), values))
        return false;
    size_t bytes = compiled->width * precision_size(values->precision);
    for (size_t i = 1; !compiled->varying && bytes > 0 && i < batch->count; i++)
        memcpy(element_at(values->data, i, bytes), values->data, bytes);
    return true;
}

bool formula_mean(Context *cx, Formula *formula, const Tensor *parameters, const Batch *batch,
                  double *mean, const Tensor *gradient)
{
    double unwanted;
    Tensor results[2] = {{mean ? mean : &unwanted, DOUBLE, SCALAR}};
    if (gradient)
        results[1] = *gradient;
    if (batch->count == 0)
        return fail(cx, "there are no examples to take a mean over");
    const Compiled *compiled =
        compiled_for(cx, formula, gradient ? FOR_GRADIENT : FOR_MEAN, parameters);
    return compiled && plan_run_divided(cx, compiled->plan, parameters, batch,
                                        fresh_key(cx, formula), batch_weight(batch), results);
}

bool formula_hessian(Context *cx, Formula *formula, const Tensor *parameters, const Batch *batch,
                     double *hessian)
{
    size_t count = formula->parameter_count;
    if (!formula_mean(cx, formula, parameters, batch, NULL, NULL)) /* it finds rejected examples */
        return false;
    if (count == 0)
        return true;
    const Compiled *compiled = compiled_for(cx, formula, FOR_CURVATURE, parameters);
    size_t rows = rows_at_once(formula);
    Tensor both = {NULL, parameters->precision, VECTOR_OF((rows + 1) * count)};
    both.data =
        compiled ? mem_zeroed(cx, (rows + 1) * count, precision_size(both.precision)) : NULL;
    bool ok = both.data != NULL;
    for (size_t i = 0; ok && i < count; i++)
        tensor_set(&both, i, tensor_get(parameters, i));
    uint64_t key = fresh_key(cx, formula);
    double weight = batch_weight(batch);
    for (size_t done = 0; ok && done < count; done += rows) {
        size_t first = least_of(done, count - rows);
        Tensor results[MOST_ROWS];
        for (size_t i = 0; i < rows; i++) {
            tensor_set(&both, (i + 1) * count + first + i, 1);
            results[i] = (Tensor){hessian + (first + i) * count, DOUBLE, VECTOR_OF(count)};
        }
        ok = plan_run_divided(cx, compiled->plan, &both, batch, key, weight, results);
        for (size_t i = 0; i < rows; i++)
            tensor_set(&both, (i + 1) * count + first + i, 0);
    }
    for (size_t i = 0; ok && i < count; i++)
        for (size_t j = 0; j < i; j++)
            hessian[j * count + i] = hessian[i * count + j];
    mem_free(both.data);
    return ok;
}
