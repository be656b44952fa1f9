/* stdlib/samples/examples.c: samples from lists and arrays. */
#include "interp/point.h"
#include "stdlib/samples/samples.h"

static Rows rows_of_array(const Array *array)
{
    Shape row = shape_of_item(&array->tensor.shape);
    Storage storage = array->tensor.precision == SINGLE ? STORED_SINGLE : STORED_DOUBLE;
    return (Rows){.data = array->tensor.data, .storage = storage, .width = shape_count(&row)};
}

/* Whether the rows of the array are already the cells of points of the set. */
static bool lies_as_cells(const Array *array, const Set *set)
{
    Shape row = shape_of_item(&array->tensor.shape);
    if (set->numeric)
        return shape_equal(&row, &set->shape);
    return set->plain && row.rank == 1 && row.dims[0] == set->cells;
}

static Cells *encode_points(Vm *vm, const List *points, Set *set)
{
    size_t count = points->values.count;
    Array *array = array_new(vm, MATRIX_OF(count, set->cells), DOUBLE);
    bool ok = array;
    for (size_t i = 0; ok && i < count; i++) {
        ok = point_to_cells(vm, set, points->values.items[i],
                            (double *)array->tensor.data + i * set->cells);
        if (!ok)
            vm->cx->fault.row = i;
    }
    Cells *cells = ok ? cells_new(vm, set, rows_of_array(array), count, true, boxed(array)) : NULL;
    drop(array);
    return cells;
}

/* An array of the right form is shared, not copied. `declared` may be NULL. */
static Cells *cells_of_points(Vm *vm, Value points, Set *declared)
{
    const Array *array = as_array(points);
    Set *set = declared || !array
                   ? hold(declared)
                   : numeric_set(vm, shape_of_item(&array->tensor.shape), array->boolean);
    Cells *cells = NULL;
    if (array && set && lies_as_cells(array, set)) {
        cells = cells_new(vm, set, rows_of_array(array), array->tensor.shape.dims[0], true, points);
    } else if (set || !array) {
        List *list = list_unpack(vm, points);
        if (list && (set || (set = infer_point_set(vm, list))))
            cells = encode_points(vm, list, set);
        drop(list);
    }
    drop(set);
    return cells;
}

/* Argument i, in the set that argument i + 2 declares, if it does. */
static Cells *cells_of_argument(Vm *vm, const Value *args, size_t i, uint64_t *hash)
{
    if (!is_sequence(args[i]) && !as_set(args[i]) && !as_tuple(args[i])) {
        arg_error(vm, args, i, "a list");
        return NULL;
    }
    Set *declared = is_nil(args[i + 2]) ? NULL : arg_set(vm, args, i + 2);
    if (!declared && !is_nil(args[i + 2]))
        return NULL;
    Cells *cells = cells_of_points(vm, args[i], declared);
    drop(declared);
    if (cells && cells_check(vm, cells, hash))
        return cells;
    drop(cells);
    Fault fault = vm->cx->fault;
    if (fault.row != NO_ROW && recover(vm->cx))
        vm_error(vm, "%s %zu: %s", i ? "label" : "example", fault.row + 1, fault.message);
    return NULL;
}

static bool narrow_labels(Vm *vm, Cells *y)
{
    Set *set = infer_label_set(vm, &y->rows, y->count);
    if (set) {
        drop(y->set);
        y->set = set;
    }
    return set;
}

static Value native_examples(Vm *vm, const Value *args)
{
    uint64_t source = 0;
    bool labelled = !is_nil(args[1]);
    if (!labelled && !is_nil(args[3]))
        return vm_error(vm, "examples: a set of labels is given, but no ys");
    Cells *x = cells_of_argument(vm, args, 0, &source);
    Cells *y = x && labelled ? cells_of_argument(vm, args, 1, &source) : NULL;
    bool ok = x && (y || !labelled);
    if (ok && y && y->count != x->count)
        ok = fail(vm->cx, "examples: xs has %zu items, but ys has %zu", x->count, y->count);
    if (ok && x->count > MAX_ROWS)
        ok = fail(vm->cx, "examples: a sample has at most %zu rows", MAX_ROWS);
    if (ok && y && is_nil(args[3]) && set_is_real(y->set))
        ok = narrow_labels(vm, y);
    Value sample = ok ? boxed(sample_new(vm, x, y, source)) : FAILED;
    if (!failed(sample) && !inherit_rows(vm, sample, args[0], args[1])) {
        release(sample);
        sample = FAILED;
    }
    drop(x);
    drop(y);
    return sample;
}

const Native examples_natives[] = {
    {"examples(xs, ys = nil, domain = nil, labels = nil)", native_examples, NATIVE_PURE,
     "A sample with one example for each item of xs, labelled by ys. Sets that are not given are\n"
     "inferred: numbers are real, texts are their sorted values, and so are labels with exactly\n"
     "two values. nil and nan are missing cells.\n"
     "    examples([[0, 1], [2, 3]], [\"no\", \"yes\"])",
     0},
    {0},
};
