/* stdlib/probability/sampling.c: many draws from a distribution, by the engine where it can be
 * compiled. */
#include <string.h>

#include "interp/point.h"
#include "runtime/formula/plan.h"
#include "stdlib/probability/draws.h"
#include "stdlib/samples/samples.h"

enum { SEARCHED_DRAWS = 1 << 20, PILOT_DRAWS = 1 << 10, PILOT_CELLS = 1 << 22 };

typedef struct {
    Object object;
    Plan *plan;   /* NULL: it runs one draw at a time */
    Set *sets[2]; /* of x and of y; the second is NULL unless an outcome is a pair */
    List *borrowed;
    History *history; /* the rows that the distribution was made from */
} Sampler;

static void sampler_children(Object *object, Visitor *visitor)
{
    Sampler *sampler = (Sampler *)object;
    visit_object(visitor, sampler->sets[0]);
    visit_object(visitor, sampler->sets[1]);
    visit_object(visitor, sampler->borrowed);
    visit_object(visitor, sampler->history);
}

static void sampler_destroy(Object *object)
{
    plan_free(((Sampler *)object)->plan);
}

static const Type sampler_type = {
    .name = "a sampler", .children = sampler_children, .destroy = sampler_destroy};

static Set *set_of_outcome(Vm *vm, Value outcome);

static Set *set_of_parts(Vm *vm, const Tuple *tuple)
{
    if (tuple->domain)
        return hold(tuple->domain);
    if (!vm_descend(vm))
        return NULL;
    List *factors = list_new(vm, tuple->count);
    bool ok = factors != NULL;
    for (size_t i = 0; ok && i < tuple->count; i++)
        ok = list_add(vm, factors, boxed(set_of_outcome(vm, tuple->items[i])));
    Set *set = ok ? set_product(vm, tuple->keys, factors->values.items, tuple->count) : NULL;
    drop(factors);
    vm->nesting--;
    return set;
}

/* Texts are sorted, as in any sample whose sets are inferred. */
static Set *set_of_texts(Vm *vm, const Set *coding)
{
    Value texts = boxed(coding), sorted = call_library(vm, "sort", &texts, 1);
    Set *set = failed(sorted) ? NULL : set_of_items(vm, sorted);
    release(sorted);
    return set;
}

static Set *set_of_outcome(Vm *vm, Value outcome)
{
    Shape shape;
    if (as_tuple(outcome) || as_record(outcome))
        return set_of_parts(vm, as_object(outcome));
    if (as_text(outcome))
        return set_listed(vm, &outcome, 1);
    if (as_symbol(outcome) && as_symbol(outcome)->coding)
        return set_of_texts(vm, as_symbol(outcome)->coding);
    if (value_shape(outcome, &shape))
        return numeric_set(vm, shape, value_is_boolean(outcome));
    trace_refuse(vm, "an outcome that is %s", value_kind(outcome).chars);
    return NULL;
}

/* The cells of a point, with a row for each draw even where they are all alike. */
static NodeId trace_cells(Vm *vm, const Set *set, Value point)
{
    Graph *graph = vm->trace->graph;
    Value cells = point_encode(vm, set, point);
    NodeId node = failed(cells) ? NO_NODE : trace_node(vm, cells);
    release(cells);
    if (node == NO_NODE || graph_node(graph, node)->varying)
        return node;
    NodeId noise = graph_apply(vm->cx, graph, &(Operation){.prim = PRIM_UNIFORM}, NULL, 0);
    return graph_binary(vm->cx, graph, PRIM_ADD, node,
                        graph_unary(vm->cx, graph, PRIM_FLOOR, noise));
}

static bool trace_sampler(Vm *vm, Value distribution, Sampler *sampler)
{
    Trace trace;
    Value outcome = trace_begin(vm, &trace) ? call_library(vm, "_draw", &distribution, 1) : FAILED;
    size_t parts = as_tuple(outcome) && as_tuple(outcome)->count == 2 ? 2 : 1;
    NodeId outputs[2];
    bool ok = !failed(outcome);
    for (size_t i = 0; ok && i < parts; i++) {
        Value part = parts == 2 ? as_tuple(outcome)->items[i] : outcome;
        ok = (sampler->sets[i] = set_of_outcome(vm, part)) &&
             (outputs[i] = trace_cells(vm, sampler->sets[i], part)) != NO_NODE;
    }
    release(outcome);
    if (ok)
        sampler->plan = plan_new(vm->cx, trace.graph, outputs, parts, trace.fault, DOUBLE);
    sampler->borrowed = hold(trace.borrowed);
    trace_end(vm, &trace);
    return sampler->plan != NULL;
}

static Sampler *sampler_of(Vm *vm, Distribution *distribution)
{
    Sampler *sampler = distribution_recall(vm, distribution, 0, 0);
    if (sampler || !(sampler = object_new(vm, &sampler_type, sizeof(Sampler))))
        return sampler;
    Value self = boxed(distribution);
    if (!(sampler->history = history_of(vm, &self, 1)) ||
        (!trace_sampler(vm, self, sampler) && !vm_recover(vm))) {
        drop(sampler);
        return NULL;
    }
    distribution_remember(vm, distribution, (CachedTrace){.made = &sampler->object});
    return sampler;
}

/* The list of `count` draws, or with `keep` false only the error that one of them meets. */
static Value draw_one_by_one(Vm *vm, Value distribution, size_t count, bool keep)
{
    Sweep *outer = vm->sweep;
    List *outcomes = list_new(vm, keep ? count : 0);
    bool ok = outcomes != NULL;
    vm->sweep = NULL;
    for (size_t i = 0; ok && i < count; i++) {
        Value outcome = keep_going(vm->cx) ? call_library(vm, "_draw", &distribution, 1) : FAILED;
        ok = keep ? list_add(vm, outcomes, outcome) : !failed(outcome);
        if (!keep)
            release(outcome);
    }
    vm->sweep = outer;
    if (ok)
        return list_finish(vm, outcomes);
    drop(outcomes);
    return FAILED;
}

/* The engine's draws cannot be made again in the VM, so others are, until one fails likewise. */
static bool blame_draw(Vm *vm, Value distribution)
{
    if (!vm_recover(vm))
        return false;
    Value none = draw_one_by_one(vm, distribution, SEARCHED_DRAWS, false);
    release(none);
    return !failed(none) && fail(vm->cx, "a rare outcome of %s breaks one of its own checks",
                                 value_phrase(vm, distribution).chars);
}

/* Fills `cells` with a matrix for each of the sampler's sets. The caller drops them in any case. */
static bool run_sampler(Vm *vm, Value distribution, const Sampler *sampler, size_t count,
                        uint64_t key, Array *cells[static 2])
{
    Tensor results[2];
    for (size_t i = 0; i < 2 && sampler->sets[i]; i++) {
        if (!(cells[i] = array_new(vm, MATRIX_OF(count, sampler->sets[i]->cells), DOUBLE)))
            return false;
        results[i] = cells[i]->tensor;
    }
    return count == 0 ||
           plan_run(vm->cx, sampler->plan, NULL, &(Batch){.count = count}, key, results) ||
           blame_draw(vm, distribution);
}

static Value outcomes_of_cells(Vm *vm, const Sampler *sampler, Array *cells[static 2], size_t count)
{
    Value lists[] = {points_of_cells(vm, sampler->sets[0], hold(cells[0]), count),
                     cells[1] ? points_of_cells(vm, sampler->sets[1], hold(cells[1]), count) : NIL};
    Value outcomes = failed(lists[0]) || failed(lists[1]) ? FAILED
                     : cells[1]                           ? call_library(vm, "zip", lists, 2)
                                                          : retain(lists[0]);
    release_values(lists, 2);
    return outcomes;
}

/* The labels of some draws that are the same in every run, and take no random numbers from it. */
static Array *pilot_labels(Vm *vm, Value distribution, const Sampler *sampler)
{
    Array *cells[2] = {NULL, distribution_recall(vm, as_distribution(distribution), 0, 1)};
    if (cells[1])
        return cells[1];
    size_t count = (size_t)fmin(PILOT_DRAWS, (double)PILOT_CELLS / (double)sampler->sets[0]->cells);
    bool ok = run_sampler(vm, distribution, sampler, count, 0, cells);
    drop(cells[0]);
    if (ok) {
        CachedTrace entry = {.loss = 1, .made = &cells[1]->object};
        distribution_remember(vm, as_distribution(distribution), entry);
        return cells[1];
    }
    drop(cells[1]);
    return NULL;
}

static Set *labels_among(Vm *vm, const Array *labels)
{
    Rows rows = {.data = labels->tensor.data, .width = 1};
    return infer_label_set(vm, &rows, labels->tensor.shape.dims[0]);
}

/* A small sample may show just one of two labels, or just two of many, so more are looked at. */
static Set *set_of_labels(Vm *vm, Value distribution, const Sampler *sampler, Array *drawn)
{
    if (!set_is_real(sampler->sets[1]))
        return hold(sampler->sets[1]);
    if (drawn->tensor.shape.dims[0] >= PILOT_DRAWS)
        return labels_among(vm, drawn);
    Array *pilot = pilot_labels(vm, distribution, sampler);
    if (!pilot)
        return vm_recover(vm) ? labels_among(vm, drawn) : NULL;
    size_t own = drawn->tensor.shape.dims[0], more = pilot->tensor.shape.dims[0];
    double both[2 * PILOT_DRAWS];
    memcpy(both, drawn->tensor.data, own * sizeof *both);
    memcpy(both + own, pilot->tensor.data, more * sizeof *both);
    drop(pilot);
    return infer_label_set(vm, &(Rows){.data = both, .width = 1}, own + more);
}

/* `set` is that of the outcomes, or a part of it. */
static Cells *cells_of_draws(Vm *vm, Set *set, Array *drawn, size_t count)
{
    if (!drawn || !set)
        return NULL;
    Rows rows = {.data = drawn->tensor.data, .width = set->cells};
    Cells *cells = cells_new(vm, set, rows, count, true, boxed(drawn));
    if (!cells || set_is_finite(set) || cells_check(vm, cells, NULL))
        return cells;
    drop(cells);
    return NULL;
}

/* Rows are known by the key, which fixes them: the same seed gives the same rows again. */
static Value sample_of_cells(Vm *vm, Value distribution, const Sampler *sampler,
                             Array *cells[static 2], size_t count, uint64_t key)
{
    Cells *x = cells_of_draws(vm, sampler->sets[0], cells[0], count);
    Set *labels = x && cells[1] ? set_of_labels(vm, distribution, sampler, cells[1]) : NULL;
    Cells *y = cells_of_draws(vm, labels, cells[1], count);
    Value sample = x && (y || !cells[1]) ? boxed(sample_new(vm, x, y, key)) : FAILED;
    drop(labels);
    drop(x);
    drop(y);
    return sample;
}

static Value sample_one_by_one(Vm *vm, Value distribution, size_t count, uint64_t key)
{
    Value outcomes = draw_one_by_one(vm, distribution, count, true);
    Value sample = failed(outcomes) ? FAILED : call_library(vm, "_examples_of", &outcomes, 1);
    release(outcomes);
    if (as_sample(sample))
        as_sample(sample)->store->source = key;
    return sample;
}

static Value draw_many(Vm *vm, const Value *args, bool as_examples)
{
    size_t count;
    Distribution *distribution = arg_object(vm, args, 0, &distribution_type);
    if (!distribution || !arg_count(vm, args, 1, &count))
        return FAILED;
    if (count > MAX_ROWS)
        return vm_error(vm, "a sample has at most %zu rows", MAX_ROWS);
    Sampler *sampler = sampler_of(vm, distribution);
    uint64_t key = random_bits(&vm->cx->random);
    Array *cells[2] = {NULL, NULL};
    Value result = FAILED;
    if (sampler && !sampler->plan)
        result = as_examples ? sample_one_by_one(vm, args[0], count, key)
                             : draw_one_by_one(vm, args[0], count, true);
    else if (sampler && run_sampler(vm, args[0], sampler, count, key, cells))
        result = as_examples ? sample_of_cells(vm, args[0], sampler, cells, count, key)
                             : outcomes_of_cells(vm, sampler, cells, count);
    if (sampler && as_sample(result) && sampler->history->sources.count > 0)
        as_sample(result)->store->history = hold(sampler->history);
    drop(cells[0]);
    drop(cells[1]);
    drop(sampler);
    return result;
}

static Value native_draws(Vm *vm, const Value *args)
{
    return draw_many(vm, args, false);
}

static Value native_sample(Vm *vm, const Value *args)
{
    return draw_many(vm, args, true);
}

static Value point_of_example(Vm *vm, const Sample *sample, const Cells *cells, Value position)
{
    Array *table = array_new(vm, MATRIX_OF(sample->count, cells->rows.width), DOUBLE);
    for (size_t i = 0; table && i < sample->count; i++)
        rows_read(&cells->rows, sample_row(sample, i),
                  (double *)table->tensor.data + i * cells->rows.width);
    Value row = combine(vm, PRIM_TAKE, boxed(table), retain(position));
    Value point = point_decode(vm, cells->set, row);
    release(row);
    return point;
}

/* S[position], where the position may be a Symbol. */
static Value native_example_at(Vm *vm, const Value *args)
{
    const Sample *sample = as_sample(args[0]);
    if (!as_symbol(args[1]))
        return value_index(vm, args[0], args + 1, 1);
    const Store *store = sample->store;
    Value x = point_of_example(vm, sample, store->x, args[1]);
    return store->y ? pair_of(vm, x, point_of_example(vm, sample, store->y, args[1])) : x;
}

static Value native_unweighted(Vm *vm, const Value *args)
{
    Sample *plain = sample_slice(vm, as_sample(args[0]), 0, as_sample(args[0])->count);
    if (plain) {
        drop(plain->weights);
        plain->weights = NULL;
    }
    return boxed(plain);
}

static Value native_tracing(Vm *vm, const Value *args)
{
    (void)args;
    return boolean(vm->trace);
}

const Native sampling_natives[] = {
    {"_draw_many(D, m)", native_draws, .kind = NATIVE_EFFECT},
    {"_sample(D, m)", native_sample, .kind = NATIVE_EFFECT},
    {"_example_at(S, position)", native_example_at, .kind = NATIVE_TRACES},
    {"_unweighted(S)", native_unweighted, .kind = NATIVE_PURE},
    {"_tracing()", native_tracing, .kind = NATIVE_TRACES},
    {0},
};
