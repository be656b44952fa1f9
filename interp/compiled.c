/* interp/compiled.c: see compiled.h. */
#include "interp/compiled.h"

#include <string.h>

#include "interp/library.h"
#include "interp/operate.h"
#include "interp/point.h"
#include "interp/print.h"

static void compiled_children(Object *object, Visitor *visitor)
{
    visit_object(visitor, ((Compiled *)object)->output);
    visit_object(visitor, ((Compiled *)object)->borrowed);
}

static void compiled_destroy(Object *object)
{
    if (((Compiled *)object)->formula)
        formula_free(((Compiled *)object)->formula);
}

static const Type compiled_type = {
    .name = "a formula", .children = compiled_children, .destroy = compiled_destroy};

Value answer(Vm *vm, const Question *question, Value h, Value x, Value y)
{
    Value args[] = {h, point_for_formula(vm, question->domain, x),
                    question->labels ? point_decode(vm, question->labels, y) : NIL};
    Value result = FAILED;
    bool training = vm->training;
    vm->training = question->training;
    vm->formula_depth++;
    if (!failed(h) && !failed(args[1]) && !failed(args[2]))
        result = question->loss ? vm_call(vm, boxed(question->loss), args, question->labels ? 3 : 2)
                                : vm_call(vm, h, args + 1, 1);
    vm->formula_depth--;
    vm->training = training;
    release_values(args + 1, 2);
    return result;
}

static Value example_cells(Vm *vm, int input, const Set *set)
{
    return set ? trace_value(vm,
                             graph_example(vm->cx, vm->trace->graph, input, VECTOR_OF(set->cells)),
                             false)
               : NIL;
}

/* `method` stands in for the hypothesis itself, if it is not NULL. */
static Value trace_answer(Vm *vm, const Question *question, const Closure *method)
{
    vm->trace->has_gaps = question->class && question->class->takes_missing;
    Value h =
        question->class ? hypothesis_new(vm, question->class, NIL) : retain(question->function);
    Value parts[] = {method && !failed(h) ? hypothesis_method(vm, h, method) : retain(h),
                     example_cells(vm, INPUT_X, question->domain),
                     example_cells(vm, INPUT_Y, question->labels)};
    Value result = answer(vm, question, parts[0], parts[1], parts[2]);
    release_values(parts, COUNT_OF(parts));
    release(h);
    return result;
}

static Set *set_of_fields(Vm *vm, const Tuple *record)
{
    if (!vm_descend(vm))
        return NULL;
    Tuple *parts = tuple_blank(vm, NULL, record->count);
    bool ok = parts != NULL;
    for (size_t i = 0; ok && i < record->count; i++)
        ok = replace(&parts->items[i], boxed(set_of_result(vm, &(Question){0}, record->items[i])));
    Set *set = ok ? set_product(vm, record->keys, parts->items, parts->count) : NULL;
    drop(parts);
    vm->nesting--;
    return set;
}

Set *set_of_result(Vm *vm, const Question *question, Value result)
{
    Shape shape;
    if (!question->loss && question->class && question->class->labels)
        return hold(question->class->labels);
    if (as_symbol(result) && as_symbol(result)->coding)
        return hold(as_symbol(result)->coding);
    if (as_record(result) && as_record(result)->count > 0 && !question->loss)
        return set_of_fields(vm, as_record(result));
    if (!value_shape(result, &shape)) {
        trace_refuse(vm, "a function that gives %s", value_kind(result).chars);
        return NULL;
    }
    Set *entries =
        value_is_boolean(result) ? set_listed(vm, (Value[]){FALSE, TRUE}, 2) : set_real(vm);
    Set *set = entries ? set_power(vm, entries, shape) : NULL;
    drop(entries);
    return set;
}

/* On failure, `refused` says that the formula cannot be compiled rather than that it is wrong. */
static bool trace_into(Vm *vm, const Question *question, Compiled *compiled, bool *refused)
{
    Trace trace;
    Value result = trace_begin(vm, &trace) ? trace_answer(vm, question, NULL) : FAILED;
    compiled->output = failed(result) ? NULL : set_of_result(vm, question, result);
    bool ok = compiled->output &&
              (question->loss || replace(&result, point_encode(vm, compiled->output, result)));
    NodeId output = ok ? trace_node(vm, result) : NO_NODE;
    release(result);
    if (output != NO_NODE) {
        compiled->formula = formula_new(vm->cx, trace.graph, output, trace.fault,
                                        question->class ? question->class->space.count : 0);
        compiled->borrowed = hold(trace.borrowed);
        trace.graph = NULL;
    }
    trace_end(vm, &trace);
    compiled->trains_otherwise = trace.asked_training;
    compiled->too_large = trace.too_large;
    *refused = trace.refused;
    return compiled->formula != NULL;
}

static uint64_t key_of(const Question *question)
{
    return question->loss ? 2 * question->loss->serial + question->training : 0;
}

static Compiled *compile_anew(Vm *vm, const Question *question)
{
    Compiled *compiled = object_new(vm, &compiled_type, sizeof(Compiled));
    if (compiled && (trace_into(vm, question, compiled, &(bool){false}) || vm_recover(vm))) {
        compiled->key = key_of(question);
        return compiled;
    }
    drop(compiled);
    return NULL;
}

/* Puts `fresh`, or else the entry for the loss, at the front of the class's cache, and holds it. */
static Compiled *use_cache(Vm *vm, Class *class, uint64_t key, Compiled *fresh)
{
    Compiled **cache = class->compiled;
    size_t i = 0;
    pthread_mutex_lock(&vm->hypo->lock);
    while (i < CACHED_FORMULAS - 1 && cache[i] && cache[i]->key != key)
        i++;
    Compiled *found = cache[i] && cache[i]->key == key ? cache[i] : NULL;
    if (!found && fresh) {
        drop(cache[i]);
        found = hold(fresh);
    }
    if (found) {
        memmove(cache + 1, cache, i * sizeof(Compiled *));
        cache[0] = found;
    }
    hold(found);
    pthread_mutex_unlock(&vm->hypo->lock);
    return found;
}

Compiled *compile_question(Vm *vm, const Question *question)
{
    Class *class = question->class;
    if (!class || (question->labels && question->labels != class->labels))
        return compile_anew(vm, question);
    uint64_t key = key_of(question);
    Compiled *compiled = use_cache(vm, class, key, NULL);
    if (compiled)
        return compiled;
    Compiled *fresh = compile_anew(vm, question);
    compiled = fresh ? use_cache(vm, class, key, fresh) : NULL;
    drop(fresh);
    return compiled;
}

bool fail_uncompiled(Vm *vm, const Question *question)
{
    Compiled *compiled = object_new(vm, &compiled_type, sizeof(Compiled));
    bool refused = false;
    if (compiled && trace_into(vm, question, compiled, &refused))
        vm_error(vm, "the formula was first used before all that it calls was declared");
    drop(compiled);
    return refused;
}

static bool check_formula(Vm *vm, Class *class, const Closure *method)
{
    if (!method)
        return true;
    Trace trace;
    Question question = {.class = class, .domain = class->domain};
    Value result = trace_begin(vm, &trace) ? trace_answer(vm, &question, method) : FAILED;
    release(result);
    trace_end(vm, &trace);
    if (!failed(result) || (trace.refused && class->layers.count == 0 && vm_recover(vm)))
        return true;
    if (trace.refused)
        return !failed(
            vm_note(vm, "a class that calls layers must be compiled, to find its parameters"));
    const Signature *signature = &method->proto->signature;
    if (signature->count > 1 && !set_is_of_numbers(class->domain))
        vm_note(vm, "%s is a point of %s, which has %zu feature%s", signature->formals[1].name,
                value_phrase(vm, boxed(class->domain)).chars, class->domain->dim,
                class->domain->dim == 1 ? "" : "s");
    return false;
}

/* The library knows what a distribution must be to fit the class's sets. */
static bool check_distribution(Vm *vm, Class *class)
{
    if (!class->distribution)
        return true;
    size_t wanted = class->labels ? 2 : 1;
    if (class->distribution->proto->signature.count != wanted)
        return fail(vm->cx, "a class %s `-> Y` defines `fn distribution(%s)`",
                    class->labels ? "with" : "without", class->labels ? "x" : "");
    Value check = library_value(vm, "_check_density");
    if (failed(check))
        return false;
    Trace trace;
    Value args[] = {FAILED, FAILED, FAILED}, result = FAILED;
    if (trace_begin(vm, &trace) && replace(&args[0], hypothesis_new(vm, class, NIL))) {
        Value cells[] = {example_cells(vm, INPUT_X, class->domain),
                         example_cells(vm, INPUT_Y, class->labels)};
        if (replace(&args[1], point_for_formula(vm, class->domain, cells[0])) &&
            replace(&args[2], class->labels ? point_decode(vm, class->labels, cells[1]) : NIL))
            result = vm_call(vm, check, args, COUNT_OF(args));
        release_values(cells, COUNT_OF(cells));
    }
    release_values(args, COUNT_OF(args));
    release(result);
    trace_end(vm, &trace);
    return !failed(result) || (trace.refused && class->layers.count == 0 && vm_recover(vm));
}

bool check_formulas(Vm *vm, Class *class)
{
    return check_distribution(vm, class) && check_formula(vm, class, class->score) &&
           check_formula(vm, class, class->predict);
}
