/* stdlib/samples/transform.c: the rows of a sample, with other inputs or other labels. */
#include <string.h>

#include "interp/evaluation.h"
#include "interp/library.h"
#include "stdlib/samples/samples.h"

/* The cells of the sample's examples, in their order. */
static Cells *gather_cells(Vm *vm, const Sample *sample, const Cells *cells)
{
    size_t width = cells->rows.width;
    Array *copy = array_new(vm, MATRIX_OF(sample->count, width), DOUBLE);
    for (size_t i = 0; copy && i < sample->count; i++)
        rows_read(&cells->rows, sample_row(sample, i), (double *)copy->tensor.data + i * width);
    Cells *gathered =
        copy ? cells_new(vm, cells->set, (Rows){.data = copy->tensor.data, .width = width},
                         sample->count, cells->complete, boxed(copy))
             : NULL;
    drop(copy);
    return gathered;
}

static Array *numbers_of(Vm *vm, const Sample *sample, size_t (*number_of)(const Sample *, size_t),
                         size_t from)
{
    Array *numbers = array_new(vm, VECTOR_OF(sample->count), DOUBLE);
    for (size_t i = 0; numbers && i < sample->count; i++)
        tensor_set(&numbers->tensor, i, (double)(from + number_of(sample, i)));
    return numbers;
}

/* Gives the new sample what the old one knew of each row. */
static bool inherit(Vm *vm, Sample *sample, const Sample *old, Value g)
{
    Store *store = sample->store;
    const Tuple *kept = old->store->kept;
    Value made_from[] = {g, boxed_or_nil(old->store->history)};
    Value rows = boxed(numbers_of(vm, old, sample_row, 1));
    store->file = hold(old->store->file);
    store->label = hold(old->store->label);
    bool ok = !failed(rows) && (store->numbers = numbers_of(vm, old, sample_identity, 0)) &&
              (store->history = history_of(vm, made_from, COUNT_OF(made_from))) &&
              (!old->weights ||
               (sample->weights = as_array(value_index(vm, boxed(old->weights), &rows, 1)))) &&
              (!kept || (store->kept = tuple_blank(vm, kept->keys, kept->count)));
    for (size_t i = 0; ok && kept && i < kept->count; i++)
        ok = replace(&store->kept->items[i], value_index(vm, kept->items[i], &rows, 1));
    release(rows);
    return ok;
}

static Cells *cells_of_array(Vm *vm, Set *set, const Array *outputs)
{
    size_t count = outputs->tensor.shape.dims[0];
    Rows rows = {.data = outputs->tensor.data,
                 .width = set->cells,
                 .storage = outputs->tensor.precision == SINGLE ? STORED_SINGLE : STORED_DOUBLE};
    Cells *cells = cells_new(vm, set, rows, count, false, boxed(outputs));
    /* An output outside its set is an error only once it is used. */
    if (cells && !cells_check(vm, cells, NULL)) {
        cells->complete = false;
        if (!vm_recover(vm)) {
            drop(cells);
            return NULL;
        }
    }
    return cells;
}

static Cells *outputs_of(Vm *vm, const Evaluation *evaluation)
{
    Value outputs = evaluation_cells(vm, evaluation);
    Cells *cells = NULL;
    if (as_array(outputs)) {
        cells = cells_of_array(vm, evaluation->compiled->output, as_array(outputs));
    } else if (is_nil(outputs)) {
        const Class *class = evaluation->question.class;
        Value args[] = {evaluation_each(vm, evaluation), NIL,
                        boxed_or_nil(class ? class->labels : NULL)};
        outputs = failed(args[0])
                      ? FAILED
                      : vm_call(vm, library_value(vm, "examples"), args, COUNT_OF(args));
        cells = as_sample(outputs) ? hold(as_sample(outputs)->store->x) : NULL;
        release(args[0]);
    }
    release(outputs);
    return cells;
}

/* The examples of `old` with other inputs, which `g` made, and with other labels unless `y` is
 * NULL. It takes `x`, which may be NULL. */
static Value remade(Vm *vm, const Sample *old, Cells *x, Cells *y, Value g)
{
    y = y ? hold(y) : x && old->store->y ? gather_cells(vm, old, old->store->y) : NULL;
    Sample *sample = x && (y || !old->store->y) ? sample_new(vm, x, y, old->store->source) : NULL;
    drop(x);
    drop(y);
    if (sample && inherit(vm, sample, old, g))
        return boxed(sample);
    drop(sample);
    return FAILED;
}

static Value native_transform(Vm *vm, const Value *args)
{
    if (!is_object(args[0]) || !type_of(args[0])->call || as_class(args[0]))
        return arg_error(vm, args, 0, "a hypothesis or a function");
    const Sample *old = arg_object(vm, args, 1, &sample_type);
    if (!old)
        return FAILED;
    Value parts[] = {boxed(old->store->x->set), args[0], TRUE};
    Value g = old->store->x->complete || as_hypothesis(args[0])
                  ? retain(args[0])
                  : vm_call(vm, library_value(vm, "_as_hypothesis"), parts, COUNT_OF(parts));
    if (failed(g))
        return FAILED;
    Evaluation evaluation;
    Cells *x = evaluation_open(vm, &evaluation, g, NULL, old) ? outputs_of(vm, &evaluation) : NULL;
    evaluation_close(&evaluation);
    release(g);
    return remade(vm, old, x, NULL, args[0]);
}

/* Copies `width` cells of each example, starting at `from`, to the matrix at column `to`. */
static bool copy_columns(Vm *vm, const Sample *sample, size_t from, size_t width, Array *matrix,
                         size_t to)
{
    const Rows *rows = &sample->store->x->rows;
    double *row = mem_alloc(vm->cx, rows->width, sizeof *row);
    bool ok = row != NULL;
    for (size_t i = 0; ok && i < sample->count; i++) {
        rows_read(rows, sample_row(sample, i), row);
        memcpy((double *)matrix->tensor.data + i * matrix->tensor.shape.dims[1] + to, row + from,
               width * sizeof *row);
        ok = keep_going_at(vm->cx, i);
    }
    mem_free(row);
    return ok;
}

/* The fields of a record set, with those of `changes` in their places or else last. Each change is
 * a sample of one column, or nil to leave the field out. */
static Set *changed_domain(Vm *vm, const Set *old, const Tuple *changes)
{
    Set *names = set_union(vm, old->keys, changes->keys);
    VECTOR(Value) keys = {0}, parts = {0};
    bool ok = names != NULL;
    for (size_t i = 0; ok && i < names->count; i++) {
        Value change = record_get(changes, as_text(names->items[i]));
        if (!is_nil(change))
            ok = PUSH(vm->cx, &keys, names->items[i]) &&
                 PUSH(vm->cx, &parts,
                      boxed(as_sample(change) ? as_sample(change)->store->x->set
                                              : set_part(old, i)));
    }
    Set *left = ok ? set_listed(vm, keys.items, keys.count) : NULL;
    Set *set = left ? set_product(vm, left, parts.items, parts.count) : NULL;
    drop(names);
    drop(left);
    mem_free(keys.items);
    mem_free(parts.items);
    return set;
}

/* Old fields that stand together are copied together, so a wide table is read only a few times. */
static bool fill_changed(Vm *vm, const Sample *old, const Tuple *changes, const Set *set,
                         Array *matrix)
{
    const Set *was = old->store->x->set;
    size_t from = 0, to = 0, run = 0;
    bool ok = true;
    for (size_t i = 0; ok && i <= was->count; i++) {
        Value change = i < was->count ? record_get(changes, as_text(was->keys->items[i])) : NIL;
        size_t width = i < was->count ? set_part(was, i)->cells : 0;
        if (is_absent(change)) {
            run += width;
            continue;
        }
        ok = copy_columns(vm, old, from, run, matrix, to);
        from += run + width;
        to += run + (as_sample(change) ? as_sample(change)->store->x->set->cells : 0);
        run = 0;
    }
    to = 0;
    for (size_t i = 0; ok && i < set->count; to += set_part(set, i++)->cells) {
        const Sample *change = as_sample(record_get(changes, as_text(set->keys->items[i])));
        ok = !change || copy_columns(vm, change, 0, set_part(set, i)->cells, matrix, to);
    }
    return ok;
}

static Value native_changed(Vm *vm, const Value *args)
{
    const Sample *old = as_sample(args[0]), *labelled = as_sample(args[2]);
    const Tuple *changes = as_record(args[1]);
    Set *set = changed_domain(vm, old->store->x->set, changes);
    Array *matrix = set ? array_new(vm, MATRIX_OF(old->count, set->cells), DOUBLE) : NULL;
    Cells *x = matrix && fill_changed(vm, old, changes, set, matrix)
                   ? cells_of_array(vm, set, matrix)
                   : NULL;
    drop(set);
    drop(matrix);
    return remade(vm, old, x, labelled ? labelled->store->y : NULL, args[3]);
}

static Value native_relabelled(Vm *vm, const Value *args)
{
    const Sample *old = as_sample(args[0]);
    Cells *stored = old->store->x;
    Cells *x =
        old->picks || old->count < stored->count ? gather_cells(vm, old, stored) : hold(stored);
    Set *real = x ? set_real(vm) : NULL;
    Cells *y = real ? cells_of_array(vm, real, as_array(args[1])) : NULL;
    Sample *sample = y ? sample_new(vm, x, y, old->store->source) : NULL;
    drop(x);
    drop(real);
    drop(y);
    if (sample && (sample->store->numbers = numbers_of(vm, old, sample_identity, 0)))
        return boxed(sample);
    drop(sample);
    return FAILED;
}

const Native transform_natives[] = {
    {"transform(g, S)", native_transform, NATIVE_EFFECT,
     .help =
         "S with g applied to its inputs. Labels, weights and kept columns stay, and so does each "
         "row's\n"
         "identity; whatever learns from the result has also seen the rows that g was fitted on.\n"
         "A function sees a missing cell as nan or nil, and may give such cells.\n"
         "    transform(fn(x) = [x, x^2], examples([1, 2, 3], [2, 4, 9])).x"},
    /* The inputs of S with a vector of real labels, and no weights. */
    {"_relabelled(S, ys)", native_relabelled, .kind = NATIVE_PURE},
    /* S with the fields of its inputs changed, and with the labels of `labelled` unless that is
     * nil. Whatever learns from it has seen the rows that `makers` know. */
    {"_changed(S, changes, labelled, makers)", native_changed, .kind = NATIVE_PURE},
    {0},
};
