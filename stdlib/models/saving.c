/* stdlib/models/saving.c: describes a hypothesis as docs/models.md states it. `predict` and `score`
 * must compile; any other member is kept if it can be. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "interp/library.h"
#include "stdlib/models/saved.h"

/* A class's claims about itself are taken on trust, which a file has not earned. */
bool member_is_unsaved(const char *name)
{
    return strcmp(name, "minimize") == 0 || strcmp(name, "vc_dimension") == 0 ||
           strcmp(name, "log_growth") == 0;
}

/* As archive_put, for a part that is left out if describing it was an ordinary error. */
static json_t *put_optional(Saved *saved, json_t *json, const char *key, json_t *part)
{
    bool excused = !part && saved->vm->cx->fault.status == STATUS_ERROR && vm_recover(saved->vm);
    return excused ? json : archive_put(&saved->archive, json, key, part);
}

static json_t *describe_parameter(Saved *saved, const Hypothesis *h, const Parameter *parameter)
{
    Archive *archive = &saved->archive;
    const Tensor *flat = &as_array(h->flat)->tensor;
    Tensor part = {(char *)flat->data + parameter->offset * precision_size(flat->precision),
                   flat->precision, parameter_shape(parameter->set)};
    const char *name = parameter->name->chars;
    json_t *json = json_pack("{ss sb}", "name", name, "penalized", parameter->penalized);
    json = archive_put(archive, json, "tensor", archive_add(archive, name, &part, false));
    return archive_put(archive, json, "in", describe_set(saved, parameter->set));
}

static json_t *describe_parameters(Saved *saved, const Hypothesis *h)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < h->class->parameters.count; i++)
        list = archive_append(&saved->archive, list,
                              describe_parameter(saved, h, &h->class->parameters.items[i]));
    return list;
}

static json_t *describe_layers(Archive *archive, const Class *class)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < class->layers.count; i++) {
        const LayerCall *call = &class->layers.items[i];
        json_t *positions = json_array();
        for (size_t j = 0; j < call->parameters.count; j++)
            positions = archive_append(archive, positions,
                                       json_integer((json_int_t)call->parameters.items[j]));
        list = archive_append(
            archive, list,
            json_pack("{ss si so so}", "name", call->layer->signature.name, "depth", call->depth,
                      "output", archive_shape(archive, &call->output), "parameters", positions));
    }
    return list;
}

/* Takes the recording, which may be NULL. */
static json_t *describe_recording(Saved *saved, const Class *class, Recording *recording)
{
    Archive *archive = &saved->archive;
    if (!list_add(saved->vm, as_list(saved->owner), boxed(recording)))
        return NULL;
    Rooted roots = recording_roots(recording);
    json_t *json = nodes_describe(archive, &roots);
    if (json && recording->input != class->domain)
        json = archive_put(archive, json, "from", describe_set(saved, recording->input));
    if (json && recording->output != class->labels)
        json = archive_put(archive, json, "to", describe_set(saved, recording->output));
    if (json && recording->in_training)
        json = archive_put(archive, json, "in_training",
                           describe_recording(saved, class, hold(recording->in_training)));
    return json;
}

static const Closure *method_of(const Member *member)
{
    const Closure *closure = as_closure(member->value);
    return closure && closure->proto->role == ROLE_METHOD ? closure : NULL;
}

static bool is_current(const Class *class, const Member *member)
{
    return identical(class_member(class, member->name->chars), member->value) &&
           !member_is_unsaved(member->name->chars);
}

static bool add_input(Vm *vm, List *inputs, Set *set)
{
    for (size_t i = 0; i < inputs->values.count; i++) {
        const Set *known = as_set(inputs->values.items[i]);
        if (sets_same(known, set) ||
            (known->numeric && set->numeric && shape_equal(&known->shape, &set->shape)))
            return true;
    }
    return list_add(vm, inputs, retain(boxed(set)));
}

/* Adds the formula of a method on one set of inputs, unless it is optional and has none there. */
static bool add_formula(Saved *saved, Class *class, const Member *member, List *inputs, size_t i,
                        json_t *methods)
{
    Vm *vm = saved->vm;
    const Closure *method = method_of(member);
    bool required = method == class->predict || method == class->score;
    if (!method || !is_current(class, member) || (required && i > 0) ||
        (!required && method->proto->signature.count < 2))
        return true;
    Recording *recording = record_method(vm, class, method, as_set(inputs->values.items[i]));
    if (!recording)
        return !required && vm_recover(vm);
    json_t *formula = describe_recording(saved, class, recording);
    json_t *known = json_object_get(methods, member->name->chars);
    json_t *list =
        archive_append(&saved->archive, known ? json_incref(known) : json_array(), formula);
    bool ok = archive_put(&saved->archive, json_incref(methods), member->name->chars, list);
    if (ok)
        json_decref(methods);
    return ok && (i > 0 || add_input(vm, inputs, recording->output));
}

/* Nothing says what a method takes. So each is tried on the domain, on whatever a method gives
 * there, as `decode` takes what `encode` gives, and on one number. */
static json_t *describe_methods(Saved *saved, Class *class)
{
    Vm *vm = saved->vm;
    json_t *methods = json_object();
    List *inputs = list_new(vm, 2);
    Set *real = set_real(vm);
    bool ok = methods && inputs && real && add_input(vm, inputs, class->domain) &&
              add_input(vm, inputs, real);
    for (size_t i = 0; ok && i < inputs->values.count; i++)
        for (size_t j = 0; ok && j < class->members.count; j++)
            ok = add_formula(saved, class, &class->members.items[j], inputs, i, methods);
    drop(real);
    drop(inputs);
    if (ok)
        return methods;
    json_decref(methods);
    return NULL;
}

/* A function of h and a point, named by a field of the library's `_of_distribution`. */
static Recording *record_aspect(Vm *vm, Class *class, const Tuple *aspects, size_t i)
{
    Value function = aspects->items[i];
    Set *outcomes = class->labels ? class->labels : class->domain;
    Value sets[] = {boxed(class->domain), boxed(outcomes)};
    bool of_outcome = text_is(as_text(aspects->keys->items[i]), "log_density");
    Set *input = of_outcome && class->labels   ? set_product(vm, NULL, sets, COUNT_OF(sets))
                 : of_outcome || class->labels ? hold(class->domain)
                                               : set_real(vm);
    Recording *recording = input ? record_function(vm, class, function, input, NULL) : NULL;
    if (!recording && input && !of_outcome && vm_recover(vm)) /* it may give tuples or records */
        recording = record_function(vm, class, function, input, outcomes);
    drop(input);
    return recording;
}

/* Only the first two aspects must compile. */
static json_t *describe_distribution(Saved *saved, Class *class)
{
    const Tuple *aspects = as_record(library_value(saved->vm, "_of_distribution"));
    json_t *json = aspects ? json_object() : NULL;
    for (size_t i = 0; json && i < aspects->count; i++) {
        const char *name = as_text(aspects->keys->items[i])->chars;
        json_t *formula =
            describe_recording(saved, class, record_aspect(saved->vm, class, aspects, i));
        json = i < 2 ? archive_put(&saved->archive, json, name, formula)
                     : put_optional(saved, json, name, formula);
    }
    return json;
}

static json_t *describe_constants(Saved *saved, const Class *class)
{
    json_t *json = json_object();
    for (size_t i = 0; json && i < class->members.count; i++) {
        const Member *member = &class->members.items[i];
        if (is_current(class, member))
            json = put_optional(saved, json, member->name->chars,
                                describe_value(saved, member->value));
    }
    return json;
}

/* These are only ever shown, so a value that is not data is kept as it prints. */
static json_t *describe_shown(Saved *saved, const Tuple *tuple)
{
    Vm *vm = saved->vm;
    json_t *items = json_array();
    for (size_t i = 0; items && i < tuple->count; i++) {
        json_t *item = describe_value(saved, tuple->items[i]);
        if (!item && vm->cx->fault.status == STATUS_ERROR && vm_recover(vm))
            item = json_string(value_kind(tuple->items[i]).chars);
        items = archive_append(&saved->archive, items, item);
    }
    return describe_keys(saved, archive_put(&saved->archive, json_object(), "tuple", items),
                         tuple->keys);
}

static json_t *describe_history(Saved *saved, const Hypothesis *h)
{
    Archive *archive = &saved->archive;
    History *history = history_of(saved->vm, (Value[]){boxed(h)}, 1);
    if (!list_add(saved->vm, as_list(saved->owner), boxed(history)))
        return NULL;
    json_t *sources = json_object();
    for (size_t i = 0; sources && i < history->sources.count; i++) {
        const SourceRows *rows = &history->sources.items[i];
        char name[sizeof "rows." + 16];
        snprintf(name, sizeof name, "rows.%016" PRIx64, rows->source);
        Tensor bits = {rows->bits, DOUBLE, VECTOR_OF(rows->words)};
        sources = archive_put(archive, sources, name + strlen("rows."),
                              archive_add(archive, name, &bits, true));
    }
    json_t *json =
        archive_put(archive, json_pack("{so}", "choices", archive_number(history->choices)),
                    "sources", sources);
    Tensor hashes = {history->prints, DOUBLE, VECTOR_OF(HISTORY_PRINTS)};
    return json && history->prints
               ? archive_put(archive, json, "hashes",
                             archive_add(archive, "rows.hashes", &hashes, false))
               : json;
}

/* Each step is skipped once one has failed, so that the first error stands. */
json_t *describe_hypothesis(Saved *saved, const Hypothesis *h)
{
    Archive *archive = &saved->archive;
    Class *class = h->class;
    bool single = as_array(h->flat)->tensor.precision == SINGLE;
    json_t *json = json_pack("{ss si}", "class", class->name->chars, "bits", single ? 32 : 64);
    json = archive_put(archive, json, "parameters", describe_parameters(saved, h));
    if (json)
        json = archive_put(archive, json, "domain", describe_set(saved, class->domain));
    if (json && class->labels)
        json = archive_put(archive, json, "labels", describe_set(saved, class->labels));
    if (json)
        json = archive_put(archive, json, "layers", describe_layers(archive, class));
    if (json)
        json = archive_put(archive, json, "methods", describe_methods(saved, class));
    if (json && class->distribution)
        json = archive_put(archive, json, "distribution", describe_distribution(saved, class));
    if (json)
        json = archive_put(archive, json, "constants", describe_constants(saved, class));
    if (json && class->arguments)
        json = archive_put(archive, json, "arguments", describe_shown(saved, class->arguments));
    if (json && h->fit)
        json = archive_put(archive, json, "fit", describe_shown(saved, h->fit));
    return json ? archive_put(archive, json, "history", describe_history(saved, h)) : NULL;
}

/* No file is written that `load` would refuse. */
static bool check_loads(Saved *saved)
{
    saved->archive.spent = 0;
    Value h = restore_hypothesis(saved, saved->archive.description);
    release(h);
    return !failed(h) || !failed(vm_note(saved->vm, "it could not be loaded, so it is not saved"));
}

bool save_hypothesis(Vm *vm, const Hypothesis *h, const char *path)
{
    Saved saved = {vm, {.cx = vm->cx, .name = path}, boxed(list_new(vm, 0)), 0};
    saved.archive.description = failed(saved.owner) ? NULL : describe_hypothesis(&saved, h);
    bool ok = saved.archive.description && check_loads(&saved) && archive_write(&saved.archive);
    archive_free(&saved.archive);
    release(saved.owner);
    return ok;
}
