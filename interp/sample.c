/* interp/sample.c: samples as values: their items, their fields and choices of their rows. */
#include "interp/sample.h"

#include <stdio.h>
#include <string.h>

#include "interp/column.h"
#include "interp/operate.h"
#include "interp/point.h"
#include "interp/print.h"
#include "interp/vm.h"

static void cells_children(Object *object, Visitor *visitor)
{
    Cells *cells = (Cells *)object;
    visit_object(visitor, cells->set);
    visit_object(visitor, cells->recoded);
    visit_values(visitor, &cells->owner, 1);
}

static const Type cells_type = {.name = "the cells of a sample", .children = cells_children};

Cells *cells_new(Vm *vm, Set *set, Rows rows, size_t count, bool complete, Value owner)
{
    Cells *cells = object_new(vm, &cells_type, sizeof(Cells));
    if (cells) {
        cells->set = hold(set);
        cells->rows = rows;
        cells->count = count;
        cells->complete = complete;
        cells->owner = retain(owner);
    }
    return cells;
}

/* 32-bit data stay so; all other storage is seen as doubles. */
static Precision precision_of(const Cells *cells)
{
    return cells->rows.storage == STORED_SINGLE ? SINGLE : DOUBLE;
}

static bool is_dense(const Cells *cells)
{
    return cells->rows.storage == STORED_DOUBLE || cells->rows.storage == STORED_SINGLE;
}

static Tensor dense_rows(const Cells *cells, size_t row, Shape shape)
{
    size_t offset = row * cells->rows.width * precision_size(precision_of(cells));
    return (Tensor){(char *)cells->rows.data + offset, precision_of(cells), shape};
}

Value cells_row(Vm *vm, const Cells *cells, size_t row)
{
    Shape shape = VECTOR_OF(cells->rows.width);
    if (is_dense(cells)) {
        Tensor stored = dense_rows(cells, row, shape);
        return array_copy(vm, &stored, false);
    }
    Array *vector = array_new(vm, shape, DOUBLE);
    if (vector)
        rows_read(&cells->rows, row, vector->tensor.data);
    return boxed(vector);
}

static Value cells_point(Vm *vm, const Cells *cells, size_t row)
{
    if (cells->rows.storage == STORED_DOUBLE)
        return point_from_cells(vm, cells->set, dense_rows(cells, row, SCALAR).data);
    Value vector = cells_row(vm, cells, row);
    Value point = point_decode(vm, cells->set, vector);
    release(vector);
    return point;
}

/* The examples' cells, row by row, seen as `shape`. It copies only if it must. */
static Value gather(Vm *vm, const Sample *sample, const Cells *cells, Shape shape)
{
    size_t width = cells->rows.width;
    if (!sample->picks && is_dense(cells)) {
        Tensor stored = dense_rows(cells, sample->first, shape);
        return array_view(vm, cells->owner, &stored, false);
    }
    Array *array = array_new(vm, shape, precision_of(cells));
    if (!array)
        return FAILED;
    for (size_t i = 0; i < sample->count; i++) {
        size_t row = sample_row(sample, i);
        if (array->tensor.precision == DOUBLE)
            rows_read(&cells->rows, row, (double *)array->tensor.data + i * width);
        else
            memcpy((float *)array->tensor.data + i * width, dense_rows(cells, row, SCALAR).data,
                   width * sizeof(float));
    }
    return boxed(array);
}

Value sample_features(Vm *vm, const Sample *sample, const Cells *cells)
{
    const Set *set = cells->set;
    Shape shape =
        set_is_of_numbers(set) ? VECTOR_OF(sample->count) : MATRIX_OF(sample->count, set->dim);
    if (set->plain)
        return gather(vm, sample, cells, shape);
    double *row = NEW(vm->cx, double, set->cells);
    Array *features = row ? array_new(vm, shape, DOUBLE) : NULL;
    for (size_t i = 0; features && i < sample->count; i++) {
        rows_read(&cells->rows, sample_row(sample, i), row);
        set_features_of_cells(set, row, (double *)features->tensor.data + i * set->dim);
    }
    mem_free(row);
    return boxed(features);
}

Value points_of_cells(Vm *vm, Set *set, Array *cells, size_t count)
{
    if (!cells)
        return FAILED;
    if (set->numeric && set->shape.rank < MAX_RANK) {
        cells->tensor.shape = shape_of_list(count, &set->shape);
        cells->boolean = set->boolean;
        return boxed(cells);
    }
    List *points = list_new(vm, count);
    bool ok = points != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        Value row = set->coded ? array_element(cells, i) : value_item(vm, boxed(cells), i);
        ok = list_add(vm, points,
                      set->coded ? point_from_cells(vm, set, &row.number)
                                 : point_decode(vm, set, row));
        release(row);
    }
    drop(cells);
    return list_finish_if(vm, points, ok);
}

static Value sample_points(Vm *vm, const Sample *sample, const Cells *cells)
{
    Value matrix = gather(vm, sample, cells, MATRIX_OF(sample->count, cells->rows.width));
    Value points = points_of_cells(vm, cells->set, as_array(matrix), sample->count);
    if (as_array(points) && !cells->complete) /* NaN is neither true nor false */
        as_array(points)->boolean = false;
    return points;
}

static void store_children(Object *object, Visitor *visitor)
{
    Store *store = (Store *)object;
    const void *parts[] = {store->x,    store->y,    store->numbers, store->history,
                           store->kept, store->file, store->label};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        visit_object(visitor, parts[i]);
}

static void store_destroy(Object *object)
{
    mem_free(((Store *)object)->lines.items);
}

static const Type store_type = {
    .name = "the rows of a sample", .children = store_children, .destroy = store_destroy};

static void sample_children(Object *object, Visitor *visitor)
{
    Sample *sample = (Sample *)object;
    visit_object(visitor, sample->store);
    visit_object(visitor, sample->weights);
    visit_values(visitor, &sample->picks_owner, 1);
}

static bool sample_length(Vm *vm, Value self, size_t *length)
{
    (void)vm;
    *length = as_sample(self)->count;
    return true;
}

static Value sample_item(Vm *vm, Value self, size_t position)
{
    const Sample *sample = as_object(self);
    size_t row = sample_row(sample, position);
    Value x = cells_point(vm, sample->store->x, row);
    return sample->store->y ? pair_of(vm, x, cells_point(vm, sample->store->y, row)) : x;
}

static Value sample_index(Vm *vm, Value self, Value key)
{
    const Sample *sample = as_object(self);
    size_t start, count;
    if (key_is_span(key, sample->count, &start, &count))
        return boxed(sample_slice(vm, sample, start, count));
    if (!is_object(key))
        return ABSENT;
    Array *positions = value_positions(vm, self, key, sample->count);
    count = positions ? shape_count(&positions->tensor.shape) : 0;
    uint32_t *rows = positions ? mem_alloc(vm->cx, count, sizeof *rows) : NULL;
    for (size_t i = 0; rows && i < count; i++)
        rows[i] = (uint32_t)sample_row(sample, (size_t)tensor_get(&positions->tensor, i) - 1);
    drop(positions);
    return boxed(sample_of_rows(vm, sample, rows, count));
}

static Value sample_weights(Vm *vm, const Sample *sample)
{
    Array *weights = array_new(vm, VECTOR_OF(sample->count), DOUBLE);
    for (size_t i = 0; weights && i < sample->count; i++)
        tensor_set(&weights->tensor, i,
                   sample->weights ? tensor_get(&sample->weights->tensor, sample_row(sample, i))
                                   : 1);
    return boxed(weights);
}

static bool has_column(Vm *vm, const Sample *sample, const Text *wanted)
{
    Buffer name = {.cx = vm->cx};
    bool found = false;
    for (size_t i = 0; !found && i < sample_column_count(sample); i++) {
        name.length = 0;
        sample_column(sample, i, &name);
        found = text_is(wanted, buffer_text(&name));
    }
    buffer_free(&name);
    return found;
}

static Value sample_field(Vm *vm, Value self, Text *name)
{
    const Sample *sample = as_object(self);
    const Store *store = sample->store;
    if (text_is(name, "x"))
        return with_origin(vm, sample_features(vm, sample, store->x), self);
    if (text_is(name, "y"))
        return store->y ? with_origin(vm, sample_points(vm, sample, store->y), self)
                        : vm_error(vm, "the sample has no labels");
    if (text_is(name, "weights"))
        return sample_weights(vm, sample);
    if (text_is(name, "domain"))
        return retain(boxed(store->x->set));
    if (text_is(name, "labels"))
        return store->y ? retain(boxed(store->y->set)) : NIL;
    if (!has_column(vm, sample, name))
        return ABSENT;
    vm_error(vm, "a sample has no field `%s`", name->chars);
    return vm_note(vm, "that column is column(S, \"%s\")", name->chars);
}

static void sample_fields(Value self, Buffer *names)
{
    (void)self;
    buffer_puts(names, "x\ny\nweights\ndomain\nlabels\n");
}

const Type sample_type = {
    .name = "a sample",
    .children = sample_children,
    .print = print_sample,
    .length = sample_length,
    .item = sample_item,
    .index = sample_index,
    .field = sample_field,
    .list_fields = sample_fields,
};

Sample *sample_new(Vm *vm, Cells *x, Cells *y, uint64_t source)
{
    Store *store = object_new(vm, &store_type, sizeof(Store));
    if (!store)
        return NULL;
    store->x = hold(x);
    store->y = hold(y);
    store->source = source;
    Sample *sample = sample_slice(vm, &(Sample){.store = store}, 0, x->count);
    drop(store);
    return sample;
}

Sample *sample_slice(Vm *vm, const Sample *sample, size_t start, size_t count)
{
    Sample *slice = object_new(vm, &sample_type, sizeof(Sample));
    if (slice) {
        slice->store = hold(sample->store);
        slice->count = count;
        slice->first = sample->picks ? 0 : sample->first + start;
        slice->picks = sample->picks ? sample->picks + start : NULL;
        slice->picks_owner = retain(sample->picks_owner);
        slice->weights = hold(sample->weights);
    }
    return slice;
}

Sample *sample_of_rows(Vm *vm, const Sample *sample, uint32_t *rows, size_t count)
{
    Sample whole = {.store = sample->store,
                    .picks = rows,
                    .picks_owner = block_owner(vm, rows),
                    .weights = sample->weights};
    Sample *chosen = failed(whole.picks_owner) ? NULL : sample_slice(vm, &whole, 0, count);
    release(whole.picks_owner);
    return chosen;
}

Phrase sample_place(const Sample *sample, size_t position)
{
    Phrase phrase;
    const Store *store = sample->store;
    size_t row = store->file ? sample_identity(sample, position) : position;
    if (store->file && store->lines.count)
        snprintf(phrase.chars, sizeof phrase.chars, "row %zu of %s (line %zu)", row + 1,
                 store->file->chars, line_of_row(&store->lines, sample_row(sample, position)));
    else
        snprintf(phrase.chars, sizeof phrase.chars, "row %zu of %s", row + 1,
                 store->file ? store->file->chars : "the sample");
    return phrase;
}
