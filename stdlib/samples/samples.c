/* stdlib/samples/samples.c: the parts of samples.ml that must see how rows are stored. */
#include "stdlib/samples/samples.h"

static Value native_permutation(Vm *vm, const Value *args)
{
    size_t count;
    Array *array = arg_count(vm, args, 0, &count) ? array_new(vm, VECTOR_OF(count), DOUBLE) : NULL;
    double *order = array ? array->tensor.data : NULL;
    for (size_t i = 0; order && i < count; i++) { /* Fisher and Yates, inside out */
        size_t j = random_below(&vm->cx->random, i + 1);
        order[i] = j < i ? order[j] : 0;
        order[j] = (double)i + 1;
        if (!keep_going_at(vm->cx, i)) {
            drop(array);
            return FAILED;
        }
    }
    return boxed(array);
}

static Value native_is_sample(Vm *vm, const Value *args)
{
    (void)vm;
    return boolean(as_sample(args[0]));
}

static bool has_missing_cell(const Cells *cells, size_t row, double *room)
{
    if (!cells || cells->complete)
        return false;
    rows_read(&cells->rows, row, room);
    for (size_t i = 0; i < cells->rows.width; i++)
        if (isnan(room[i]))
            return true;
    return false;
}

static Value native_complete(Vm *vm, const Value *args)
{
    const Sample *sample = arg_object(vm, args, 0, &sample_type);
    if (!sample)
        return FAILED;
    const Store *store = sample->store;
    if (store->x->complete && (!store->y || store->y->complete))
        return retain(args[0]);
    double *room = mem_alloc(vm->cx, sample_column_count(sample), sizeof *room);
    uint32_t *rows = room ? mem_alloc(vm->cx, sample->count, sizeof *rows) : NULL;
    size_t count = 0;
    for (size_t i = 0; rows && i < sample->count; i++) {
        size_t row = sample_row(sample, i);
        if (!has_missing_cell(store->x, row, room) && !has_missing_cell(store->y, row, room))
            rows[count++] = (uint32_t)row;
    }
    mem_free(room);
    return rows ? boxed(sample_of_rows(vm, sample, rows, count)) : FAILED;
}

static const Tensor *arg_weights(Vm *vm, const Value *args, size_t count)
{
    const Array *array = as_array(args[1]);
    if (!array || !shape_equal(&array->tensor.shape, &VECTOR_OF(count))) {
        vm_error(vm, "weighted: the sample needs a vector of %zu weights, not %s", count,
                 value_kind(args[1]).chars);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        double weight = tensor_get(&array->tensor, i);
        if (!(weight >= 0 && isfinite(weight))) {
            vm_error(vm, "weighted: weight %zu is %s, but a weight is finite and 0 or more", i + 1,
                     number_text(weight).chars);
            return NULL;
        }
    }
    return &array->tensor;
}

/* Weights belong to stored rows. The copies of a row that is picked several times get the mean of
 * theirs, which gives every risk the same value. Gives how many examples have any weight. */
static size_t spread_weights(const Sample *sample, const Tensor *given, double *weights,
                             uint32_t *copies, uint32_t *rows)
{
    const double *old = sample->weights ? sample->weights->tensor.data : NULL;
    size_t count = 0;
    for (size_t row = 0; row < sample->store->x->count; row++)
        weights[row] = 1;
    for (size_t i = 0; i < sample->count; i++) {
        size_t row = sample_row(sample, i);
        double weight = tensor_get(given, i) * (old ? old[row] : 1);
        if (weight == 0)
            continue;
        rows[count++] = (uint32_t)row;
        weights[row] =
            copies[row]++ ? weights[row] + (weight - weights[row]) / copies[row] : weight;
    }
    return count;
}

static Value native_weighted(Vm *vm, const Value *args)
{
    const Sample *sample = arg_object(vm, args, 0, &sample_type);
    const Tensor *given = sample ? arg_weights(vm, args, sample->count) : NULL;
    if (!given)
        return FAILED;
    size_t stored = sample->store->x->count;
    Array *weights = array_new(vm, VECTOR_OF(stored), DOUBLE);
    uint32_t *copies = weights ? NEW(vm->cx, uint32_t, stored) : NULL;
    uint32_t *rows = copies ? mem_alloc(vm->cx, sample->count, sizeof *rows) : NULL;
    Sample *result = NULL;
    if (rows) {
        size_t count = spread_weights(sample, given, weights->tensor.data, copies, rows);
        if (count < sample->count) {
            result = sample_of_rows(vm, sample, rows, count);
        } else {
            mem_free(rows);
            result = sample_slice(vm, sample, 0, count);
        }
    }
    if (result) {
        drop(result->weights);
        result->weights = hold(weights);
    }
    mem_free(copies);
    drop(weights);
    return boxed(result);
}

static Array *column_cells(Vm *vm, const SampleColumn *column)
{
    Array *array = array_new(vm, VECTOR_OF(column->sample->count), DOUBLE);
    for (size_t i = 0; array && i < column->sample->count; i++)
        tensor_set(&array->tensor, i, column_cell(column, i));
    return array;
}

static Value column_values(Vm *vm, const SampleColumn *column)
{
    size_t count = column->sample->count;
    if (column->set && !column->set->coded) {
        Array *array = column_cells(vm, column);
        if (array)
            array->boolean = column->set->boolean && !column_missing(column);
        return boxed(array);
    }
    List *list = list_new(vm, count);
    for (size_t i = 0; list && i < count; i++)
        if (!list_add(vm, list, retain(column_value(column, i)))) {
            drop(list);
            return FAILED;
        }
    return list ? list_finish(vm, list) : FAILED;
}

static size_t fail_no_column(Vm *vm, const Slice *names, size_t count, Slice wanted)
{
    enum { LISTED = 12 };
    Buffer list = {.cx = vm->cx};
    for (size_t i = 0; i < count && i <= LISTED; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "",
                      i < LISTED ? slice_text(names[i]).chars : "...");
    if (!list.failed)
        vm_error(vm, "the sample has no column %s\nnote: its columns are %s",
                 slice_text(wanted).chars, buffer_text(&list));
    buffer_free(&list);
    return NOT_FOUND;
}

/* A feature that is also kept is found as the feature. */
static size_t match_column(Vm *vm, const Slice *names, size_t count, Slice wanted)
{
    for (size_t i = count; i-- > 0;)
        if (slice_equal(names[i], wanted))
            return i;
    Matcher matcher = {0};
    size_t position = NOT_FOUND;
    if (matcher_init(vm->cx, &matcher, names, count) &&
        (position = matcher_find(&matcher, wanted)) >= AMBIGUOUS)
        position = fail_no_column(vm, names, count, wanted);
    matcher_free(&matcher);
    return position;
}

static size_t find_column(Vm *vm, const Sample *sample, Slice wanted)
{
    size_t count = sample_column_count(sample);
    Arena arena = {0};
    Buffer name = {.cx = vm->cx};
    Slice *names = ARENA_NEW(vm->cx, &arena, Slice, count);
    for (size_t i = 0; i < count && !arena.failed; i++) {
        name.length = 0;
        sample_column(sample, i, &name);
        names[i] = slice_copy(vm->cx, &arena, slice_of(buffer_text(&name)));
    }
    size_t position =
        arena.failed || name.failed ? NOT_FOUND : match_column(vm, names, count, wanted);
    buffer_free(&name);
    arena_free(&arena);
    return position;
}

static Value native_column(Vm *vm, const Value *args)
{
    const Sample *sample = arg_object(vm, args, 0, &sample_type);
    size_t position, kept = sample ? sample_kept_count(sample) : 0;
    if (!sample)
        return FAILED;
    if (as_text(args[1])) {
        position = find_column(vm, sample, slice_of_text(as_text(args[1])));
        if (position == NOT_FOUND)
            return FAILED;
    } else if (!is_number(args[1])) {
        return arg_error(vm, args, 1, "a column's name or position");
    } else if (!arg_count(vm, args, 1, &position)) {
        return FAILED;
    } else if (position >= 1 && position <= sample_column_count(sample) - kept) {
        position += kept - 1;
    } else {
        return vm_error(vm, "the sample has no column %zu, only 1 to %zu", position,
                        sample_column_count(sample) - kept);
    }
    SampleColumn column = sample_column(sample, position, NULL);
    return with_origin(vm, column_values(vm, &column), args[0]);
}

static Value native_column_count(Vm *vm, const Value *args)
{
    const Sample *sample = arg_object(vm, args, 0, &sample_type);
    return sample ? number((double)sample_column_count(sample)) : FAILED;
}

/* One pass over the entries, where looking each cell up would take rows times columns. */
static Value native_stored_by_column(Vm *vm, const Value *args)
{
    const Sample *sample = as_sample(args[0]);
    const Rows *rows = &sample->store->x->rows;
    if (rows->storage != STORED_SPARSE)
        return NIL;
    size_t *counts = NEW(vm->cx, size_t, rows->width);
    List *list = counts ? list_new(vm, rows->width) : NULL;
    bool ok = list;
    for (size_t i = 0; ok && i < sample->count; i++) {
        const size_t *starts = &rows->row_starts[sample_row(sample, i)];
        for (size_t at = starts[0]; at < starts[1]; at++)
            counts[rows->columns[at]]++;
    }
    for (size_t column = 0; ok && column < rows->width; column++)
        ok = list_add(vm, list, boxed(array_new(vm, VECTOR_OF(counts[column]), DOUBLE)));
    for (size_t i = 0; ok && i < sample->count; i++) {
        const size_t *starts = &rows->row_starts[sample_row(sample, i)];
        for (size_t at = starts[0]; at < starts[1]; at++)
            tensor_set(&as_array(list->values.items[rows->columns[at]])->tensor,
                       --counts[rows->columns[at]], ((const double *)rows->data)[at]);
    }
    mem_free(counts);
    if (ok)
        return boxed(list);
    drop(list);
    return FAILED;
}

static Value native_describe_column(Vm *vm, const Value *args)
{
    const Sample *sample = as_sample(args[0]);
    Buffer name = {.cx = vm->cx};
    SampleColumn column = sample_column(sample, (size_t)args[1].number - 1, &name);
    const char *role = !column.cells                      ? "kept"
                       : column.cells == sample->store->x ? "input"
                                                          : "label";
    const List *stored = column.cells == sample->store->x ? as_list(args[2]) : NULL;
    Field fields[] = {
        {"name", text_from_buffer(vm, &name)},
        {"role", text_of(vm, role)},
        {"texts", column.set && column.set->coded ? retain(boxed(column.set)) : NIL},
        {"cells", stored         ? retain(stored->values.items[column.place])
                  : column.cells ? boxed(column_cells(vm, &column))
                                 : column_values(vm, &column)},
    };
    return record_of(vm, fields, COUNT_OF(fields));
}

/* The stored numbers of the labels, which sort as the labels do in their set. */
static Value native_label_cells(Vm *vm, const Value *args)
{
    const Sample *sample = as_sample(args[0]);
    if (!sample || !sample->store->y || sample->store->y->rows.width != 1)
        return vm_error(vm, "stratify needs a sample with one label for each example");
    SampleColumn column = sample_column(sample, sample_column_count(sample) - 1, NULL);
    Array *array = column_cells(vm, &column);
    for (size_t i = 0; array && i < sample->count; i++)
        if (isnan(tensor_get(&array->tensor, i)))
            tensor_set(&array->tensor, i, INFINITY); /* missing labels go last */
    return boxed(array);
}

const Native samples_natives[] = {
    {"column(S, name)", native_column, NATIVE_PURE,
     "The values in one column of a sample: an input, the label, or a kept column. A position\n"
     "counts the inputs and then the label. A missing number is nan, and a missing text nil.\n"
     "    mean(column(dataset(\"iris\"), \"petal_length\"))",
     0},
    {"complete(S)", native_complete, NATIVE_PURE,
     "The examples of S that have no missing cell.\n"
     "    len(complete(examples([1, nan, 3])))",
     0},
    {"weighted(S, weights)", native_weighted, NATIVE_PURE,
     "S with a weight for each example: risks and learners count one of weight 2 twice. Those of\n"
     "weight 0 are left out, and weights that S has already are multiplied.\n"
     "    weighted(examples([1, 2, 3], [1, 4, 2]), [1, 2, 1])",
     0},
    {"_permutation(n)", native_permutation, NATIVE_EFFECT, "The numbers 1..n in random order.", 0},
    {"_is_sample(v)", native_is_sample, NATIVE_PURE, "Whether v is a sample.", 0},
    {"_column_count(S)", native_column_count, NATIVE_PURE, "With the kept columns.", 0},
    {"_stored_by_column(S)", native_stored_by_column, NATIVE_PURE,
     "For each sparse input, its cells that are not 0; nil if the inputs are dense.", 0},
    {"_describe_column(S, i, stored = nil)", native_describe_column, NATIVE_PURE,
     "{name, role, texts, cells}, for i in 1.._column_count(S). An input's cells are those in "
     "stored.",
     0},
    {"_label_cells(S)", native_label_cells, NATIVE_PURE, "The labels as they are stored.", 0},
    {0},
};
