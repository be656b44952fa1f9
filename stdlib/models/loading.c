/* stdlib/models/loading.c: builds a class and its member from a description, by the steps that a
 * declaration takes. The methods are closures from models.ml that run recorded formulas. */
#include <stdio.h>
#include <stdlib.h>

#include "interp/library.h"
#include "runtime/data/slice.h"
#include "runtime/formula/build.h"
#include "stdlib/models/saved.h"

static Text *restore_name(Saved *saved, const json_t *json, const char *key)
{
    const char *name = archive_get_text(&saved->archive, json, key);
    return name ? as_text(text_of(saved->vm, name)) : NULL;
}

/* Leaves `*tuple` NULL if the description has none. */
static bool restore_shown(Saved *saved, const json_t *json, const Type *type, Tuple **tuple)
{
    Value v = json ? restore_value(saved, json) : NIL;
    if (!json || failed(v) || (*tuple = as_type(v, type)))
        return !failed(v);
    release(v);
    return archive_damaged(&saved->archive, "%s is missing", type->name);
}

static Class *begin_class(Saved *saved, const json_t *json)
{
    const json_t *labels = json_object_get(json, "labels");
    Tuple *arguments = NULL;
    Value parts[] = {boxed(restore_name(saved, json, "class")), NIL, NIL};
    bool ok = !failed(parts[0]) &&
              replace(&parts[1], boxed(restore_set(saved, json_object_get(json, "domain")))) &&
              (!labels || replace(&parts[2], boxed(restore_set(saved, labels)))) &&
              restore_shown(saved, json_object_get(json, "arguments"), &tuple_type, &arguments);
    Value class =
        ok ? class_begin(saved->vm, as_text(parts[0]), arguments, parts[1], parts[2]) : FAILED;
    release_values(parts, COUNT_OF(parts));
    drop(arguments);
    return as_class(class);
}

static bool add_parameter(Saved *saved, Class *class, const json_t *json, Tensor *tensor)
{
    Archive *archive = &saved->archive;
    Text *name = restore_name(saved, json, "name");
    Set *set = name ? restore_set(saved, json_object_get(json, "in")) : NULL;
    bool ok = set && archive_get_tensor(archive, json_object_get(json, "tensor"), false, tensor);
    Shape shape = ok ? parameter_shape(set) : SCALAR;
    ok = ok && (shape_equal(&shape, &tensor->shape) ||
                archive_damaged(archive, "a parameter does not have the shape of its set"));
    ok = ok && class_add_parameter(saved->vm, class, name, boxed(set), NIL,
                                   json_is_true(json_object_get(json, "penalized")));
    drop(set);
    drop(name);
    return ok;
}

/* Adds the parameters to the class, and gives their flat vector. */
static Array *restore_parameters(Saved *saved, Class *class, const json_t *json)
{
    const json_t *list = archive_get_list(&saved->archive, json, "parameters");
    Tensor *tensors = list ? NEW(saved->vm->cx, Tensor, json_array_size(list)) : NULL;
    bool ok = tensors != NULL;
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = add_parameter(saved, class, json_array_get(list, i), &tensors[i]);
    class->precision = json_integer_value(json_object_get(json, "bits")) == 32 ? SINGLE : DOUBLE;
    Array *flat = ok ? array_new(saved->vm, VECTOR_OF(class->space.count), class->precision) : NULL;
    for (size_t i = 0; flat && i < class->parameters.count; i++) {
        size_t start = class->parameters.items[i].offset * precision_size(class->precision);
        tensor_copy(
            &(Tensor){(char *)flat->tensor.data + start, class->precision, tensors[i].shape},
            &tensors[i]);
    }
    mem_free(tensors);
    return flat;
}

/* The starts that the class declared were code. It starts from the saved member instead. */
static bool start_from(Vm *vm, const Hypothesis *h)
{
    Class *class = h->class;
    bool ok = true;
    for (size_t i = 0; ok && i < class->parameters.count; i++) {
        Parameter *parameter = &class->parameters.items[i];
        Value value = hypothesis_parameter(vm, h, parameter);
        ok = !failed(value) &&
             replace(&parameter->start, vm_call(vm, library_value(vm, "_always"), &value, 1));
        release(value);
    }
    return ok;
}

/* h.layers makes a record of these, by what follows "layers[i]." in their names. */
static bool restore_layer_parameters(Saved *saved, const Class *class, const json_t *list,
                                     LayerCall *call)
{
    Context *cx = saved->vm->cx;
    Dictionary seen = {0};
    bool ok = list != NULL;
    for (size_t i = 0, position; ok && i < json_array_size(list); i++) {
        ok = archive_get_count(&saved->archive, json_array_get(list, i), &position);
        const char *dot = ok && position < class->parameters.count
                              ? strchr(class->parameters.items[position].name->chars, '.')
                              : NULL;
        ok =
            ok && ((dot && dictionary_find(&seen, 0, slice_of(dot)) == NOT_FOUND) ||
                   archive_damaged(&saved->archive, "a layer has a parameter that is not its own"));
        ok = ok && dot && dictionary_add(cx, &seen, 0, slice_of(dot)) != NOT_FOUND &&
             PUSH(cx, &call->parameters, position);
    }
    dictionary_free(&seen);
    return ok;
}

/* The layer's code is gone, and only its name is needed. */
static bool restore_layer(Saved *saved, Class *class, const json_t *json)
{
    Archive *archive = &saved->archive;
    const char *name = archive_get_text(archive, json, "name");
    size_t depth;
    if (!name || !archive_get_count(archive, json_object_get(json, "depth"), &depth) ||
        !PUSH(archive->cx, &class->layers,
              (LayerCall){.depth = depth < MAX_SAVED_NESTING ? (int)depth : MAX_SAVED_NESTING}))
        return false;
    LayerCall *call = &class->layers.items[class->layers.count - 1];
    Proto *layer = call->layer = object_new(saved->vm, &proto_type, sizeof(Proto));
    return layer &&
           (layer->signature.name = slice_copy(archive->cx, &layer->names, slice_of(name)).chars) &&
           archive_get_shape(archive, json_object_get(json, "output"), &call->output) &&
           restore_layer_parameters(saved, class, archive_get_list(archive, json, "parameters"),
                                    call);
}

static bool is_parameter(const Class *class, const Node *node)
{
    size_t low = 0, high = class->parameters.count;
    while (low < high) { /* to the first that ends after the node's start */
        size_t middle = low + (high - low) / 2;
        const Parameter *parameter = &class->parameters.items[middle];
        if (parameter->offset + parameter->set->cells > node->op.start)
            high = middle;
        else
            low = middle + 1;
    }
    if (shape_count(&node->shape) == 0 || low == class->parameters.count)
        return shape_count(&node->shape) == 0 && node->op.start <= class->space.count;
    Shape shape = parameter_shape(class->parameters.items[low].set);
    return class->parameters.items[low].offset == node->op.start &&
           shape_equal(&shape, &node->shape);
}

static bool check_ends(Saved *saved, const Class *class, const Rooted *roots, const Set *input,
                       const Set *output)
{
    bool ok =
        shape_equal(&graph_node(roots->graph, roots->output)->shape, &VECTOR_OF(output->cells));
    for (size_t id = 0; ok && id < roots->graph->nodes.count; id++) {
        const Node *node = graph_node(roots->graph, (NodeId)id);
        if (node->op.prim == PRIM_EXAMPLE)
            ok = node->op.start == INPUT_X && shape_count(&node->shape) == input->cells;
        else if (node->op.prim == PRIM_PARAMETER)
            ok = is_parameter(class, node);
    }
    return ok || archive_damaged(&saved->archive, "a formula does not fit its sets or parameters");
}

static Recording *restore_recording(Saved *saved, const Class *class, const json_t *json)
{
    const json_t *from = json_object_get(json, "from"), *to = json_object_get(json, "to");
    Set *input = from ? restore_set(saved, from) : hold(class->domain);
    Set *output = !input                 ? NULL
                  : to || !class->labels ? restore_set(saved, to)
                                         : hold(class->labels);
    Rooted roots = {.graph = output ? graph_new(saved->vm->cx) : NULL};
    Recording *recording = NULL;
    if (roots.graph && nodes_read(&saved->archive, json, &roots) &&
        check_ends(saved, class, &roots, input, output))
        recording = recording_new(saved->vm, class, roots, input, output, saved->owner);
    else
        graph_free(roots.graph);
    drop(input);
    drop(output);
    const json_t *training = json_object_get(json, "in_training");
    if (recording && training &&
        !(recording->in_training = restore_recording(saved, class, training))) {
        drop(recording);
        return NULL;
    }
    return recording;
}

/* The method `name` of the class that the library's function `maker` makes. It takes `argument`. */
static Value borrowed_method(Vm *vm, const char *maker, Value argument, const char *name)
{
    Value lender = failed(argument) ? FAILED : vm_call(vm, library_value(vm, maker), &argument, 1);
    Value method = failed(lender) ? FAILED : retain(class_member(as_class(lender), name));
    release(lender);
    release(argument);
    return method;
}

static Value restore_method(Saved *saved, const Class *class, const json_t *json)
{
    Vm *vm = saved->vm;
    if (json_array_size(json) == 0) {
        archive_damaged(&saved->archive, "a method has no formula");
        return FAILED;
    }
    Tuple *formulas = tuple_blank(vm, NULL, json_array_size(json));
    for (size_t i = 0; formulas && i < formulas->count; i++) {
        if (!replace(&formulas->items[i],
                     boxed(restore_recording(saved, class, json_array_get(json, i))))) {
            drop(formulas);
            return FAILED;
        }
    }
    return borrowed_method(vm, "_loaded_method", boxed(formulas), "method");
}

/* The record of the formulas that stand for a distribution, each alone in a tuple or else nil. */
static Value restore_aspects(Saved *saved, const Class *class, const json_t *json)
{
    Vm *vm = saved->vm;
    const Set *outcomes = class->labels ? class->labels : class->domain;
    Field fields[] = {
        {"log_density", NIL},
        {"continuous", NIL},
        {"draw", NIL},
        {"mean", NIL},
        {"rank", number(outcomes->numeric ? outcomes->shape.rank : !outcomes->coded)}};
    for (size_t i = 0; i + 1 < COUNT_OF(fields) && (i == 0 || !failed(fields[i - 1].value)); i++) {
        const json_t *part = json_object_get(json, fields[i].name);
        if (!part && i >= 2)
            continue;
        Value formula = boxed(restore_recording(saved, class, part));
        fields[i].value = failed(formula) ? FAILED : tuple_new(vm, NULL, &formula, 1);
        release(formula);
    }
    return record_of(vm, fields, COUNT_OF(fields));
}

/* Takes `v`. */
static bool add_member(Vm *vm, Class *class, const char *name, Value v)
{
    Text *text = failed(v) ? NULL : as_text(text_of(vm, name));
    bool ok = text && class_add_member(vm, class, text, v);
    drop(text);
    release(v);
    return ok;
}

static bool restore_members(Saved *saved, Class *class, const json_t *json)
{
    const char *name;
    json_t *part;
    bool ok = true;
    json_object_foreach(json_object_get(json, "constants"), name, part)
    {
        ok = ok && (member_is_unsaved(name) ||
                    add_member(saved->vm, class, name, restore_value(saved, part)));
    }
    json_object_foreach(json_object_get(json, "methods"), name, part)
    {
        ok = ok && (member_is_unsaved(name) ||
                    add_member(saved->vm, class, name, restore_method(saved, class, part)));
    }
    const json_t *distribution = json_object_get(json, "distribution");
    if (ok && distribution)
        ok = add_member(saved->vm, class, "distribution",
                        borrowed_method(saved->vm, "_loaded_distribution",
                                        restore_aspects(saved, class, distribution),
                                        class->labels ? "conditional" : "density"));
    const json_t *layers = json_object_get(json, "layers");
    for (size_t i = 0; ok && i < json_array_size(layers); i++)
        ok = restore_layer(saved, class, json_array_get(layers, i));
    return ok;
}

static bool restore_source(Saved *saved, History *history, const char *hash, const json_t *name)
{
    Context *cx = saved->vm->cx;
    Tensor bits;
    if (!archive_get_tensor(&saved->archive, name, true, &bits) ||
        !RESERVE(cx, &history->sources, history->sources.count + 1))
        return false;
    SourceRows rows = {strtoull(hash, NULL, 16), shape_count(&bits.shape), NULL};
    if (rows.words == 0)
        return true;
    rows.bits = mem_copy(cx, bits.data, rows.words, sizeof *rows.bits);
    return rows.bits && PUSH(cx, &history->sources, rows);
}

/* They only ever add refusals, so a list of another length is skipped. */
static bool restore_hashes(Saved *saved, History *history, const json_t *name)
{
    Tensor hashes;
    if (!archive_get_tensor(&saved->archive, name, false, &hashes))
        return false;
    if (hashes.precision != DOUBLE || shape_count(&hashes.shape) != HISTORY_PRINTS)
        return true;
    history->prints = mem_copy(saved->vm->cx, hashes.data, HISTORY_PRINTS, sizeof(double));
    return history->prints != NULL;
}

/* Nothing shows any more which rows went into the formula and which into the parameters alone. So
 * the class counts as made from all of them, and `certify` refuses it on those. */
static bool restore_history(Saved *saved, Hypothesis *h, const json_t *json)
{
    History *history = h->history = history_of(saved->vm, NULL, 0);
    bool ok = history && archive_get_number(&saved->archive, json_object_get(json, "choices"),
                                            &history->choices);
    const char *hash;
    json_t *name;
    json_object_foreach(json_object_get(json, "sources"), hash, name)
    {
        ok = ok && restore_source(saved, history, hash, name);
    }
    name = json_object_get(json, "hashes");
    ok = ok && (!name || restore_hashes(saved, history, name));
    drop(h->class->history);
    h->class->history = hold(history);
    return ok;
}

Value restore_hypothesis(Saved *saved, const json_t *json)
{
    Vm *vm = saved->vm;
    Class *class = begin_class(saved, json);
    Array *flat = class ? restore_parameters(saved, class, json) : NULL;
    Hypothesis *h = as_hypothesis(hypothesis_new(vm, class, boxed(flat)));
    bool ok = h && class_check(vm, class, flat) && start_from(vm, h) &&
              restore_members(saved, class, json) && class_seal(vm, class) &&
              restore_shown(saved, json_object_get(json, "fit"), &record_type, &h->fit) &&
              restore_history(saved, h, json_object_get(json, "history"));
    drop(flat);
    drop(class);
    if (ok)
        return boxed(h);
    drop(h);
    return FAILED;
}

Value load_hypothesis(Vm *vm, const char *path)
{
    Saved saved = {vm, {.cx = vm->cx, .name = path}, NIL, 0};
    Value h = FAILED;
    if (archive_read(&saved.archive)) {
        saved.owner = block_owner(vm, saved.archive.bytes);
        saved.archive.bytes = NULL;
        h = failed(saved.owner) ? FAILED : restore_hypothesis(&saved, saved.archive.description);
        /* Sets and classes check themselves, and do not know of the file. */
        const Fault *fault = &vm->cx->fault;
        if (failed(h) && fault->status == STATUS_ERROR &&
            !slice_starts(slice_of(fault->message), slice_of(path)))
            archive_damaged(&saved.archive, "%s", fault->message);
    }
    archive_free(&saved.archive);
    release(saved.owner);
    return h;
}
