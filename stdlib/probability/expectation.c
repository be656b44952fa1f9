/* stdlib/probability/expectation.c: expectations and true risks, by the best method that can be
 * vouched for: a sum or a quadrature of the compiled formula, a sum in the VM, or else Monte Carlo.
 */
#include "interp/class.h"
#include "interp/loss.h"
#include "runtime/formula/formula.h"
#include "runtime/integrate/tally.h"
#include "stdlib/probability/draws.h"

enum { COMPILED_DRAWS = 1 << 20, INTERPRETED_DRAWS = 1 << 18, CELLS_AT_ONCE = 1 << 18 };

/* The mean of f(z) over the outcomes z of a distribution; or with a loss, of that of f on z. */
typedef struct {
    Value distribution, f;
    const Loss *loss;
    Class *class; /* of f, whose parameters are then inputs of the formula; or NULL */
    Tensor parameters;
} Query;

typedef struct {
    Value value;
    double error;
    const char *method;
} Estimate;

/* A query compiled as an integral, or for Monte Carlo. Neither is there if it could not be. */
typedef struct {
    Object object;
    Integral *integral;
    Formula *formula;
    Shape shape;
    List *borrowed;
} Traced;

static void traced_children(Object *object, Visitor *visitor)
{
    visit_object(visitor, ((Traced *)object)->borrowed);
}

static void traced_destroy(Object *object)
{
    integral_free(((Traced *)object)->integral);
    formula_free(((Traced *)object)->formula);
}

static const Type traced_type = {
    .name = "an expectation", .children = traced_children, .destroy = traced_destroy};

/* The function of an outcome whose mean is wanted, with `f` in place of the query's. */
static Value summand(Vm *vm, const Query *query, Value f)
{
    Value args[] = {f, boxed_or_nil(query->loss), boolean(query->loss && query->loss->labelled)};
    return failed(f) ? FAILED : call_library(vm, "_summand", args, COUNT_OF(args));
}

static NodeId trace_term(Vm *vm, const Query *query)
{
    Value f = query->class ? hypothesis_new(vm, query->class, NIL) : retain(query->f);
    Value args[] = {query->distribution, summand(vm, query, f)};
    Value term = failed(args[1]) ? FAILED : call_library(vm, "_at_a_draw", args, 2);
    NodeId node = failed(term) ? NO_NODE : trace_node(vm, term);
    release_values((Value[]){f, args[1], term}, 3);
    return node;
}

static bool trace_query(Vm *vm, const Query *query, bool sweeps, Traced *traced)
{
    Trace trace;
    Sweep sweep = {.trace = &trace, .guard = NO_NODE};
    vm->sweep = sweeps ? &sweep : NULL;
    NodeId output = trace_begin(vm, &trace) ? trace_term(vm, query) : NO_NODE;
    vm->sweep = NULL;
    if (output != NO_NODE) {
        traced->shape = graph_node(trace.graph, output)->shape;
        traced->borrowed = hold(trace.borrowed);
    }
    if (output != NO_NODE && sweeps) {
        Integrand integrand = {output, trace.fault, sweep.variables.items, sweep.variables.count};
        traced->integral = integral_new(vm->cx, trace.graph, &integrand);
    } else if (output != NO_NODE) {
        traced->formula = formula_new(vm->cx, trace.graph, output, trace.fault,
                                      shape_count(&query->parameters.shape));
        trace.graph = NULL;
    }
    trace_end(vm, &trace);
    mem_free(sweep.variables.items);
    return traced->integral || traced->formula;
}

static Traced *compile_query(Vm *vm, const Query *query, bool sweeps)
{
    Distribution *distribution = as_distribution(query->distribution);
    CachedTrace entry = {0};
    if (query->class)
        entry = (CachedTrace){query->class->serial, 2 * query->loss->serial + sweeps, NULL};
    Traced *traced =
        query->class ? distribution_recall(vm, distribution, entry.class, entry.loss) : NULL;
    if (traced || !(traced = object_new(vm, &traced_type, sizeof(Traced))))
        return traced;
    if (!trace_query(vm, query, sweeps, traced) && !vm_recover(vm)) {
        drop(traced);
        return NULL;
    }
    entry.made = &traced->object;
    if (query->class)
        distribution_remember(vm, distribution, entry);
    return traced;
}

static bool fail_diverging(Vm *vm, const Query *query)
{
    return fail(vm->cx,
                "the %s under %s does not settle\n"
                "note: rare outcomes outweigh the rest, so it may be infinite or not exist",
                query->loss ? "risk" : "expectation", value_phrase(vm, query->distribution).chars);
}

/* Each method leaves `estimate` without one if it does not apply. */
static bool by_integral(Vm *vm, const Query *query, const Traced *traced, Estimate *estimate)
{
    double one;
    Array *many = traced->shape.rank ? array_new(vm, traced->shape, DOUBLE) : NULL;
    if (traced->shape.rank && !many)
        return false;
    Integration result = integral_value(vm->cx, traced->integral, &query->parameters,
                                        many ? many->tensor.data : &one, &estimate->error);
    if (result == INTEGRAL_SUMMED || result == INTEGRAL_BY_QUADRATURE) {
        estimate->value = many ? retain(boxed(many)) : number(one);
        estimate->method = result == INTEGRAL_SUMMED ? "exact" : "quadrature";
    }
    drop(many);
    return result == INTEGRAL_DIVERGES ? fail_diverging(vm, query) : result != INTEGRAL_FAILED;
}

static bool by_replay(Vm *vm, const Query *query, Value f, Estimate *estimate)
{
    Value mean = call_library(vm, "_summed", (Value[]){query->distribution, f}, 2);
    if (!is_nil(mean))
        *estimate = (Estimate){mean, 0, "exact"};
    return !failed(mean);
}

/* The terms for `count` fresh outcomes, row by row. The VM takes over to explain a rejected one. */
static Array *random_terms(Vm *vm, const Query *query, const Traced *traced, Value f, size_t count)
{
    if (traced->formula) {
        Array *terms = array_new(vm, shape_of_list(count, &traced->shape), DOUBLE);
        if (terms && formula_values(vm->cx, traced->formula, &query->parameters,
                                    &(Batch){.count = count}, &terms->tensor))
            return terms;
        drop(terms);
        if (!vm_recover(vm))
            return NULL;
    }
    Value args[] = {query->distribution, f, number((double)count)};
    Value terms = call_library(vm, "_at_many_draws", args, COUNT_OF(args));
    if (traced->formula && !failed(terms)) {
        release(terms);
        fail(vm->cx, "a rare outcome of %s breaks a check", value_phrase(vm, args[0]).chars);
        return NULL;
    }
    return as_array(terms);
}

static bool tally_terms(Vm *vm, const Query *query, const Traced *traced, Value f, Tally *tally,
                        Shape *shape)
{
    size_t wanted = traced->formula ? COMPILED_DRAWS : INTERPRETED_DRAWS, step = 1024;
    bool ok = true;
    while (ok && tally->count < wanted) {
        step = step < wanted - tally->count ? step : wanted - tally->count;
        Array *terms = keep_going(vm->cx) ? random_terms(vm, query, traced, f, step) : NULL;
        if (!terms)
            return false;
        *shape = shape_of_item(&terms->tensor.shape);
        ok = tally_add(vm->cx, tally, &terms->tensor);
        step = CELLS_AT_ONCE / (tally->width + 1) + 1;
        drop(terms);
    }
    return ok;
}

static bool by_chance(Vm *vm, const Query *query, Value f, Estimate *estimate)
{
    Traced *traced = compile_query(vm, query, false);
    Tally tally = {0};
    Shape shape = SCALAR;
    bool ok = traced && tally_terms(vm, query, traced, f, &tally, &shape);
    if (ok && !tally_finish(&tally, &estimate->error))
        ok = fail_diverging(vm, query);
    ok = ok &&
         replace(&estimate->value, array_copy(vm, &(Tensor){tally.means, DOUBLE, shape}, false));
    estimate->method = "monte-carlo";
    tally_free(&tally);
    drop(traced);
    return ok;
}

static bool check_defined(Vm *vm, const Query *query, Value value)
{
    Tensor all =
        as_array(value) ? as_array(value)->tensor : (Tensor){&value.number, DOUBLE, SCALAR};
    for (size_t i = 0; i < shape_count(&all.shape); i++)
        if (isnan(tensor_get(&all, i)))
            return fail(vm->cx, "the %s is nan for some outcomes of %s",
                        query->loss ? "loss" : "function",
                        value_phrase(vm, query->distribution).chars);
    return true;
}

static bool run_methods(Vm *vm, const Query *query, Estimate *estimate)
{
    Traced *traced = compile_query(vm, query, true);
    bool ok = traced && (!traced->integral || by_integral(vm, query, traced, estimate));
    drop(traced);
    if (ok && !estimate->method) {
        Value f = summand(vm, query, query->f);
        ok = !failed(f) && by_replay(vm, query, f, estimate) &&
             (estimate->method || by_chance(vm, query, f, estimate));
        release(f);
    }
    return ok && check_defined(vm, query, estimate->value);
}

/* The caller releases estimate->value, after a failure too. */
static bool estimate_mean(Vm *vm, Value distribution, Value f, const Loss *loss, Estimate *estimate)
{
    const Hypothesis *h = loss ? as_hypothesis(f) : NULL;
    Query query = {
        distribution, f, loss, h ? h->class : NULL, {&(double){0}, DOUBLE, VECTOR_OF(0)}};
    Value flat = !h ? NIL
                 : as_array(h->flat)->tensor.precision == DOUBLE
                     ? retain(h->flat)
                     : call_library(vm, "double", &h->flat, 1);
    if (as_array(flat))
        query.parameters = as_array(flat)->tensor;
    Sweep *outer = vm->sweep;
    vm->sweep = NULL;
    *estimate = (Estimate){NIL, 0, NULL};
    bool ok = !failed(flat) && run_methods(vm, &query, estimate);
    vm->sweep = outer;
    release(flat);
    return ok;
}

Value true_risk(Vm *vm, const Value *args)
{
    const Loss *loss = arg_object(vm, args, 1, &loss_type);
    Estimate estimate = {NIL, 0, NULL};
    if (loss && estimate_mean(vm, args[2], args[0], loss, &estimate))
        return estimate.value;
    release(estimate.value);
    return FAILED;
}

static Value native_estimate(Vm *vm, const Value *args)
{
    Estimate estimate;
    if (!estimate_mean(vm, args[0], args[1], as_loss(args[2]), &estimate)) {
        release(estimate.value);
        return FAILED;
    }
    Field fields[] = {{"value", estimate.value},
                      {"error", number(estimate.error)},
                      {"method", text_of(vm, estimate.method)}};
    return record_of(vm, fields, COUNT_OF(fields));
}

const Native expectation_natives[] = {
    {"_estimate(D, f, L = nil)", native_estimate, .kind = NATIVE_EFFECT},
    {0},
};
