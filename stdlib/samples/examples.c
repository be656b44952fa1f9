/* stdlib/samples/examples.c: samples from lists and arrays, and the sets that their values suggest.
 */
#include <stdlib.h>

#include "interp/point.h"
#include "runtime/base/pool.h"
#include "stdlib/samples/samples.h"

enum { CELLS_PER_TASK = 1 << 15, DEEPEST_POINT = 32 };

typedef struct {
    const Cells *cells;
    size_t rows_per_task;
    uint64_t *hashes; /* by task, or NULL */
    atomic_bool has_missing;
} Check;

static bool takes_all_reals(const Set *set)
{
    if (set->kind == SET_POWER)
        return takes_all_reals(set_part(set, 0));
    return set_is_real(set);
}

/* An infinity or a NaN is the only number whose exponent overflows when one is added to it. */
static bool all_finite(const void *items, size_t count, bool single)
{
    uint64_t one = single ? 0x0080000000800000 : 0x0010000000000000, word, carries = 0;
    uint64_t exponent = single ? 0x7f8000007f800000 : 0x7ff0000000000000;
    size_t words = single ? count / 2 : count;
    for (size_t i = 0; i < words; i++) {
        memcpy(&word, (const char *)items + i * sizeof word, sizeof word);
        carries |= (word & exponent) + one;
    }
    return !(carries & ~exponent) &&
           (!single || !count || isfinite(((const float *)items)[count - 1]));
}

/* In a row with missing cells: the first other cell that is outside its part of the set. */
static size_t find_stray_cell(const Set *set, const double *cells)
{
    for (size_t i = 0; i < set->cells; i++) {
        const Set *leaf = set_leaf(set, i, NULL);
        if (!isnan(cells[i]) &&
            (leaf->cells == 1 ? !set_holds_cells(leaf, &cells[i]) : isinf(cells[i])))
            return i;
    }
    return NOT_FOUND;
}

static bool row_fits(const Set *set, const double *cells, atomic_bool *has_missing)
{
    if (set_holds_cells(set, cells))
        return true;
    for (size_t i = 0; i < set->cells; i++)
        if (isnan(cells[i])) {
            atomic_store_explicit(has_missing, true, memory_order_relaxed);
            return set_admits_cells(set, cells, true);
        }
    return false;
}

static bool check_rows(Context *cx, size_t number, void *data)
{
    Check *check = data;
    const Rows *rows = &check->cells->rows;
    size_t first = number * check->rows_per_task, left = check->cells->count - first;
    size_t count = left < check->rows_per_task ? left : check->rows_per_task;
    if (rows->storage != STORED_SPARSE) {
        bool single = rows->storage == STORED_SINGLE;
        size_t bytes = rows->width * (single ? sizeof(float) : sizeof(double));
        const char *start = (const char *)rows->data + first * bytes;
        if (check->hashes)
            check->hashes[number] = hash_bytes(start, count * bytes, number);
        if (takes_all_reals(check->cells->set) && all_finite(start, count * rows->width, single))
            return keep_going(cx);
    }
    double *cells = mem_alloc(cx, rows->width, sizeof *cells);
    size_t row = first;
    for (; cells && row < first + count; row++) {
        rows_read(rows, row, cells);
        if (!row_fits(check->cells->set, cells, &check->has_missing)) {
            fail(cx, "a row is outside its set");
            cx->fault.row = row;
            break;
        }
    }
    mem_free(cells);
    return cells && row == first + count && keep_going(cx);
}

/* Puts the cause into words, which takes the interpreter and so cannot be done in a task. */
static void explain_stray_row(Vm *vm, const Cells *cells)
{
    size_t row = vm->cx->fault.row;
    double *numbers =
        recover(vm->cx) ? mem_alloc(vm->cx, cells->rows.width, sizeof *numbers) : NULL;
    if (!numbers)
        return;
    rows_read(&cells->rows, row, numbers);
    size_t stray = find_stray_cell(cells->set, numbers);
    const Set *leaf = stray == NOT_FOUND ? NULL : set_leaf(cells->set, stray, NULL);
    bool whole = true;
    for (size_t i = 0; i < cells->rows.width; i++)
        whole &= !isnan(numbers[i]);
    if (whole || !leaf || leaf->cells != 1)
        fail_outside(vm, cells->set, numbers);
    else
        fail_outside(vm, leaf, numbers + stray);
    vm->cx->fault.row = row;
    mem_free(numbers);
}

/* Spares a sparse matrix the widening of its rows, where all its columns have one set. */
static bool entries_fit(const Cells *cells)
{
    const Set *part = cells->set;
    while (part->kind == SET_POWER)
        part = set_part(part, 0);
    bool fit = part->cells == 1 && set_holds_cells(part, &(double){0});
    for (size_t i = 0; fit && i < cells->rows.row_starts[cells->count]; i++)
        fit = set_holds_cells(part, (const double *)cells->rows.data + i);
    return fit;
}

bool cells_check(Vm *vm, Cells *cells, uint64_t *hash)
{
    cells->complete = true;
    if (cells->rows.storage == STORED_SPARSE && entries_fit(cells))
        return true;
    Check check = {.cells = cells, .rows_per_task = CELLS_PER_TASK / (cells->rows.width + 1) + 1};
    size_t tasks = (cells->count + check.rows_per_task - 1) / check.rows_per_task;
    if (hash && !(check.hashes = NEW(vm->cx, uint64_t, tasks)))
        return false;
    bool ok = parallel_for(vm->cx, tasks, check_rows, &check);
    if (ok && hash)
        *hash = hash_bytes(check.hashes, tasks * sizeof *check.hashes, *hash + cells->rows.width);
    if (!ok)
        explain_stray_row(vm, cells);
    cells->complete = !check.has_missing;
    mem_free(check.hashes);
    return ok;
}

Set *infer_label_set(Vm *vm, const Rows *rows, size_t count)
{
    double low = INFINITY, high = -INFINITY, y;
    for (size_t row = 0; row < count; row++) {
        rows_read(rows, row, &y);
        if (isnan(y) || y == low || y == high)
            continue;
        if (low < high || isinf(y))
            return set_real(vm);
        low = fmin(low, y);
        high = fmax(high, y);
    }
    return low < high ? set_listed(vm, (Value[]){number(low), number(high)}, 2) : set_real(vm);
}

Set *numeric_set(Vm *vm, Shape shape, bool boolean)
{
    Set *base = boolean ? set_listed(vm, (Value[]){FALSE, TRUE}, 2) : set_real(vm);
    if (!base || shape.rank == 0)
        return base;
    Set *set = set_power(vm, base, shape);
    drop(base);
    return set;
}

static int compare_texts(const void *a, const void *b)
{
    return slice_compare(slice_of_text(as_text(*(const Value *)a)),
                         slice_of_text(as_text(*(const Value *)b)));
}

static bool is_missing(Value v)
{
    return is_nil(v) || (is_number(v) && isnan(v.number));
}

static Set *fail_unlike(Vm *vm, const List *values, size_t position, Value model)
{
    vm_error(vm, "example %zu has %s where another has %s", position + 1,
             value_kind(values->values.items[position]).chars, value_kind(model).chars);
    return NULL;
}

static Set *infer_texts(Vm *vm, const List *values, Value model)
{
    VECTOR(Value) texts = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < values->values.count; i++) {
        Value v = values->values.items[i];
        if (!is_missing(v))
            ok = as_text(v) ? PUSH(vm->cx, &texts, v) : fail_unlike(vm, values, i, model) != NULL;
    }
    Set *distinct = ok ? set_listed(vm, texts.items, texts.count) : NULL, *sorted = NULL;
    if (distinct && texts.items) {
        memcpy(texts.items, distinct->items, distinct->item_count * sizeof(Value));
        qsort(texts.items, distinct->item_count, sizeof(Value), compare_texts);
        sorted = set_listed(vm, texts.items, distinct->item_count);
    }
    drop(distinct);
    mem_free(texts.items);
    return sorted;
}

static Set *infer_set(Vm *vm, const List *values, int depth);

/* One part of a point, or ABSENT if the point is not made as the model is. */
static Value part_of(Vm *vm, Value point, Value model, size_t part, size_t parts)
{
    size_t length;
    if (as_record(model))
        return as_record(point) && as_record(point)->count == parts
                   ? retain(
                         record_get(as_record(point), as_text(as_record(model)->keys->items[part])))
                   : ABSENT;
    if (!as_tuple(point) && !is_sequence(point))
        return ABSENT;
    if (!value_length(vm, point, &length))
        return FAILED;
    return length == parts ? value_item(vm, point, part) : ABSENT;
}

static Set *infer_part(Vm *vm, const List *values, Value model, size_t part, size_t parts,
                       int depth)
{
    List *column = list_new(vm, values->values.count);
    bool ok = column;
    for (size_t i = 0; ok && i < values->values.count; i++) {
        Value v = part_of(vm, values->values.items[i], model, part, parts);
        ok = is_absent(v) ? fail_unlike(vm, values, i, model) != NULL : list_add(vm, column, v);
    }
    Set *set = ok ? infer_set(vm, column, depth + 1) : NULL;
    drop(column);
    return set;
}

static Set *infer_product(Vm *vm, const List *values, Value model, int depth)
{
    size_t parts =
        as_list(model) ? as_list(model)->values.count : ((Tuple *)as_object(model))->count;
    List *factors = list_new(vm, parts);
    bool ok = factors;
    for (size_t part = 0; ok && part < parts; part++)
        ok = list_add(vm, factors, boxed(infer_part(vm, values, model, part, parts, depth)));
    Set *keys = as_record(model) ? as_record(model)->keys : NULL;
    Set *set = ok ? set_product(vm, keys, factors->values.items, parts) : NULL;
    drop(factors);
    return set;
}

static Set *infer_set(Vm *vm, const List *values, int depth)
{
    Value model = number(0);
    bool booleans = values->values.count;
    for (size_t i = values->values.count; i-- > 0;) {
        Value v = values->values.items[i];
        model = is_missing(v) ? model : v;
        booleans &= is_boolean(v) || is_missing(v);
    }
    if (is_scalar(model)) {
        for (size_t i = 0; i < values->values.count; i++)
            if (!is_scalar(values->values.items[i]) && !is_nil(values->values.items[i]))
                return fail_unlike(vm, values, i, model);
        return numeric_set(vm, SCALAR, booleans && is_boolean(model));
    }
    if (as_text(model))
        return infer_texts(vm, values, model);
    if (as_array(model))
        return numeric_set(vm, as_array(model)->tensor.shape, false);
    if (depth < DEEPEST_POINT && (as_tuple(model) || as_record(model) || as_list(model)))
        return infer_product(vm, values, model, depth);
    vm_error(vm, "an example is made of numbers and texts, not of %s", value_kind(model).chars);
    return NULL;
}

static Shape shape_of_row(const Array *array)
{
    Shape shape = {array->tensor.shape.rank - 1, {0}};
    memcpy(shape.dims, array->tensor.shape.dims + 1, (size_t)shape.rank * sizeof *shape.dims);
    return shape;
}

static Rows rows_of_array(const Array *array)
{
    Shape row = shape_of_row(array);
    Storage storage = array->tensor.precision == SINGLE ? STORED_SINGLE : STORED_DOUBLE;
    return (Rows){.data = array->tensor.data, .storage = storage, .width = shape_count(&row)};
}

/* Whether the rows of the array are already the cells of points of the set. */
static bool lies_as_cells(const Array *array, const Set *set)
{
    Shape row = shape_of_row(array);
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
    Set *set =
        declared || !array ? hold(declared) : numeric_set(vm, shape_of_row(array), array->boolean);
    Cells *cells = NULL;
    if (array && set && lies_as_cells(array, set)) {
        cells = cells_new(vm, set, rows_of_array(array), array->tensor.shape.dims[0], true, points);
    } else if (set || !array) {
        List *list = list_unpack(vm, points);
        if (list && (set || (set = infer_set(vm, list, 0))))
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

const Native example_natives[] = {
    {"examples(xs, ys = nil, domain = nil, labels = nil)", native_examples, NATIVE_PURE,
     "A sample with one example for each item of xs, labelled by ys. Sets that are not given are\n"
     "inferred: numbers are real, texts are their sorted values, and so are labels with exactly\n"
     "two values. nil and nan are missing cells.\n"
     "    examples([[0, 1], [2, 3]], [\"no\", \"yes\"])",
     0},
    {0},
};
