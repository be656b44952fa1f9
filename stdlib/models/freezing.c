/* stdlib/models/freezing.c: a hypothesis as a Model, with its sets as plain columns. */
#include <float.h>

#include "runtime/data/slice.h"
#include "stdlib/models/saved.h"

/* Empties the buffer. NULL after a failure, which the model's arena then remembers. */
static const char *keep_text(Model *model, Buffer *text)
{
    model->arena.failed |= text->failed;
    const char *kept = slice_copy(&model->cx, &model->arena, slice_of(buffer_text(text))).chars;
    buffer_free(text);
    return kept;
}

static const char *const *texts_of(Vm *vm, Model *model, const Set *set)
{
    const char **texts = ARENA_NEW(&model->cx, &model->arena, const char *, set->count + 1);
    for (size_t i = 0; texts && i < set->count; i++) {
        Buffer text = {.cx = vm->cx};
        value_print(vm, &text, set->items[i], false);
        texts[i] = keep_text(model, &text);
    }
    return texts;
}

static ModelColumn column_of(Vm *vm, Model *model, const Set *leaf)
{
    if (leaf->coded)
        return (ModelColumn){NULL, texts_of(vm, model, leaf), leaf->count, 1, leaf->size, true,
                             false};
    ModelColumn column = {.low = -DBL_MAX, .high = DBL_MAX, .boolean = leaf->boolean};
    if (leaf->shape.rank > 0)
        return column;
    column.low = leaf->kind == SET_POSITIVE ? DBL_TRUE_MIN : fmax(leaf->low, -DBL_MAX);
    column.high = fmin(leaf->high, DBL_MAX);
    column.whole = leaf->kind == SET_RANGE || leaf->kind == SET_LISTED;
    for (size_t i = 0; leaf->kind == SET_LISTED && i < leaf->count; i++)
        column.whole &= as_scalar(leaf->items[i]) == floor(as_scalar(leaf->items[i]));
    return column;
}

static const Set *name_cell(const Set *set, size_t cell, bool of_output, Buffer *name)
{
    bool single = set->cells == 1 && !set->keys;
    if (of_output || !set->keys)
        buffer_puts(name, !of_output ? "x" : set->keys ? "prediction." : "prediction");
    const Set *leaf = set_leaf(set, cell, single ? NULL : name);
    if (leaf == set && !single)
        buffer_printf(name, "[%zu]", cell + 1);
    return leaf;
}

static bool describe_row(Vm *vm, Model *model, const Set *set, ModelRow *row)
{
    *row = (ModelRow){ARENA_NEW(&model->cx, &model->arena, ModelColumn, set->cells), set->cells};
    const Set *last = NULL;
    for (size_t i = 0; i < set->cells && !model->arena.failed; i++) {
        Buffer name = {.cx = vm->cx};
        const Set *leaf = name_cell(set, i, row == &model->output, &name);
        row->columns[i] = leaf == last ? row->columns[i - 1] : column_of(vm, model, leaf);
        row->columns[i].name = keep_text(model, &name);
        last = leaf;
        if (i % 4096 == 0 && !keep_going(vm->cx))
            return false;
    }
    return !model->arena.failed || fail_no_memory(vm->cx, set->cells * sizeof(ModelColumn));
}

static const char *keep_name(Vm *vm, Model *model, const char *name)
{
    Buffer text = {.cx = vm->cx};
    buffer_puts(&text, name);
    return keep_text(model, &text);
}

/* A class may name the numbers of its output, in a list `output_names`. */
static bool name_outputs(Vm *vm, Model *model, const Class *class)
{
    ModelRow *row = &model->output;
    Value given = class_member(class, "output_names");
    const List *names = as_list(given);
    bool fit = is_absent(given) || (names && names->values.count == row->width);
    for (size_t i = 0; fit && names && i < row->width; i++)
        if ((fit = as_text(names->values.items[i]) != NULL))
            row->columns[i].name = keep_name(vm, model, as_text(names->values.items[i])->chars);
    if (!fit)
        return fail(vm->cx, "the output_names of %s must be a list of %zu text%s",
                    class->name->chars, row->width, row->width == 1 ? "" : "s");
    if (is_density(class))
        row->columns[0].name = "log_density";
    return !model->arena.failed || fail_no_memory(vm->cx, row->width);
}

Model *freeze_hypothesis(Vm *vm, const Hypothesis *h)
{
    Recording *recording = record_prediction(vm, h->class);
    if (!recording)
        return NULL;
    Rooted roots = recording_roots(recording);
    Model *model = model_new(vm->cx, &roots, &as_array(h->flat)->tensor);
    if (model) {
        model->name = keep_name(vm, model, h->class->name->chars);
        model->takes_missing = h->class->takes_missing;
    }
    bool ok = model && describe_row(vm, model, recording->input, &model->input) &&
              describe_row(vm, model, recording->output, &model->output) &&
              name_outputs(vm, model, h->class);
    drop(recording);
    if (ok)
        return model;
    model_release(model);
    return NULL;
}

bool export_hypothesis(Vm *vm, const Hypothesis *h, const char *path)
{
    Model *model = freeze_hypothesis(vm, h);
    bool ok = model && model_export(vm->cx, model, path);
    model_release(model);
    return ok;
}
