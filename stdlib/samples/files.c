/* stdlib/samples/files.c: arrays and baskets from files, and values to files. */
#include "stdlib/samples/files.h"

#include <stdio.h>

#include "runtime/data/array.h"
#include "runtime/data/table.h"
#include "runtime/data/writer.h"
#include "stdlib/samples/samples.h"

const char *arg_path(Vm *vm, const Value *args, size_t i)
{
    const Text *path = arg_object(vm, args, i, &text_type);
    if (path && (!path->length || strlen(path->chars) != path->length)) {
        vm_error(vm, "%s is not a name that a file can have",
                 slice_text(slice_of_text(path)).chars);
        return NULL;
    }
    return path ? path->chars : NULL;
}

bool arg_open_file(Vm *vm, const Value *args, size_t encoding, DataFile *file)
{
    const Text *name = NULL;
    *file = file_in_memory("", slice_of(""));
    if (encoding && !is_nil(args[encoding]) && !(name = arg_object(vm, args, encoding, &text_type)))
        return false;
    const char *path = arg_path(vm, args, 0);
    return path && (encoding ? file_open_text(vm->cx, file, path, name ? name->chars : NULL)
                             : file_open(vm->cx, file, path, NULL));
}

bool arg_character(Vm *vm, const Value *args, size_t i, const char *allowed, const char *wanted,
                   char *character)
{
    const Text *text = as_text(args[i]);
    *character = 0;
    if (text && text->length == 1 && strchr(allowed, text->chars[0]))
        *character = text->chars[0];
    return *character || is_nil(args[i]) || !failed(arg_error(vm, args, i, wanted));
}

bool arg_separator(Vm *vm, const Value *args, size_t i, char *separator)
{
    return arg_character(vm, args, i, SEPARATORS,
                         "one mark such as \",\", \";\", \"\\t\", \"|\" or \" \"", separator);
}

static Value array_of_file(Vm *vm, const DataFile *file, const ArrayHeader *header)
{
    double x;
    if (header->shape.rank == 0) {
        if (!array_read_items(vm->cx, file, header, STORED_DOUBLE, &x))
            return FAILED;
        return header->kind == 'b' ? boolean(x != 0) : number(x);
    }
    Storage storage = header->storage == STORED_SINGLE ? STORED_SINGLE : STORED_DOUBLE;
    Array *array = array_new(vm, header->shape, storage == STORED_SINGLE ? SINGLE : DOUBLE);
    if (!array || !array_read_items(vm->cx, file, header, storage, array->tensor.data)) {
        drop(array);
        return FAILED;
    }
    array->boolean = header->kind == 'b';
    return boxed(array);
}

static Value native_read_array(Vm *vm, const Value *args)
{
    DataFile file;
    ArrayHeader header;
    bool ok = arg_open_file(vm, args, 0, &file) && array_read_header(vm->cx, &file, &header);
    Value array = ok ? array_of_file(vm, &file, &header) : FAILED;
    file_close(&file);
    return array;
}

/* The elements of a file of bytes, and their shape. */
static uint8_t *read_bytes(Vm *vm, const Value *path, Shape *shape)
{
    DataFile file;
    ArrayHeader header;
    uint8_t *bytes = NULL;
    bool ok = arg_open_file(vm, path, 0, &file) && array_read_header(vm->cx, &file, &header) &&
              ((header.storage == STORED_BYTE && header.shape.rank > 1) ||
               fail(vm->cx, "%s does not hold images of bytes", file.name));
    if (ok && file.owned && !header.column_major) { /* a copy would double the memory needed */
        bytes = memmove(file.owned, file.owned + header.offset, shape_count(&header.shape));
        file.owned = NULL;
    } else {
        ok = ok && (bytes = mem_alloc(vm->cx, shape_count(&header.shape), 1)) &&
             array_read_items(vm->cx, &file, &header, STORED_BYTE, bytes);
    }
    file_close(&file);
    if (ok) {
        *shape = header.shape;
        return bytes;
    }
    mem_free(bytes);
    return NULL;
}

/* The second argument is a sample that has the labels as its inputs. */
static Value native_read_images(Vm *vm, const Value *args)
{
    const Store *labels = as_sample(args[1])->store;
    Set *domain = as_set(args[2]);
    Shape shape = SCALAR;
    uint8_t *bytes = read_bytes(vm, args, &shape);
    Value owner = bytes ? block_owner(vm, bytes) : FAILED;
    if (failed(owner))
        return FAILED;
    size_t count = labels->x->count;
    Shape wanted = shape_of_list(count, &domain->shape);
    Rows rows = {
        .data = bytes, .storage = STORED_BYTE, .width = domain->cells, .divisor = UINT8_MAX};
    bool ok =
        shape_equal(&shape, &wanted) || fail(vm->cx, "%s holds %s, not %s", as_text(args[0])->chars,
                                             shape_text(&shape).chars, shape_text(&wanted).chars);
    Cells *x = ok ? cells_new(vm, domain, rows, count, true, owner) : NULL;
    Sample *sample =
        x ? sample_new(vm, x, labels->x, hash_bytes(bytes, count * rows.width, labels->source))
          : NULL;
    drop(x);
    release(owner);
    return boxed(sample);
}

typedef struct {
    Vm *vm;
    List *baskets;
} Shop;

static bool add_basket(Context *cx, const Slice *items, size_t count, void *data)
{
    (void)cx;
    const Shop *shop = data;
    List *basket = list_new(shop->vm, count);
    for (size_t i = 0; basket && i < count; i++)
        if (!list_add(shop->vm, basket, text_new(shop->vm, items[i].chars, items[i].length))) {
            drop(basket);
            return false;
        }
    return basket && list_add(shop->vm, shop->baskets, list_finish(shop->vm, basket));
}

static Value native_read_baskets(Vm *vm, const Value *args)
{
    DataFile file;
    Shop shop = {.vm = vm};
    char separator;
    bool ok = arg_open_file(vm, args, 1, &file) && arg_separator(vm, args, 2, &separator) &&
              (shop.baskets = list_new(vm, 0)) &&
              baskets_read(vm->cx, &file, separator, add_basket, &shop);
    file_close(&file);
    if (ok)
        return list_finish(vm, shop.baskets);
    drop(shop.baskets);
    return FAILED;
}

/* What is being written as CSV. Row 0 is the header. */
typedef struct {
    Vm *vm;
    Value value;
    size_t width;
    SampleColumn *columns; /* of a sample */
    Set *keys;             /* of a list of records */
    const Tensor *matrix;  /* or a vector */
} Sheet;

/* Booleans go as 1 and 0, which read back the same as they do. */
static bool add_cell(Context *cx, CsvWriter *writer, Value v)
{
    if (is_scalar(v) || is_nil(v)) {
        csv_add_number(writer, is_nil(v) ? NAN : as_scalar(v));
    } else if (as_text(v)) {
        csv_add_text(writer, slice_of_text(as_text(v)));
    } else {
        return fail(cx, "write: a cell holds a number, a boolean, a text or nil, not %s",
                    value_kind(v).chars);
    }
    return true;
}

static bool add_sample_header(Context *cx, CsvWriter *writer, const Sheet *sheet)
{
    Buffer name = {.cx = cx};
    for (size_t i = 0; i < sheet->width; i++) {
        name.length = 0;
        sample_column(as_sample(sheet->value), i, &name);
        csv_add_text(writer, slice_of(buffer_text(&name)));
    }
    bool ok = !name.failed;
    buffer_free(&name);
    return ok;
}

static bool add_sample_row(Context *cx, CsvWriter *writer, size_t row, void *data)
{
    const Sheet *sheet = data;
    if (row == 0)
        return add_sample_header(cx, writer, sheet);
    for (const SampleColumn *column = sheet->columns; column < sheet->columns + sheet->width;
         column++)
        if (!add_cell(cx, writer, column_value(column, row - 1)))
            return false;
    return true;
}

static bool add_record_row(Context *cx, CsvWriter *writer, size_t row, void *data)
{
    const Sheet *sheet = data;
    const Tuple *record = row ? as_record(as_list(sheet->value)->values.items[row - 1]) : NULL;
    for (size_t i = 0; i < sheet->width; i++) {
        Value key = sheet->keys->items[i];
        Value v = !row                                      ? key
                  : record && record->count == sheet->width ? record_get(record, as_text(key))
                                                            : ABSENT;
        if (is_absent(v))
            return fail(cx, "write: item %zu is not a record with the same fields as the first",
                        row);
        if (!add_cell(cx, writer, v))
            return false;
    }
    return true;
}

static bool is_row(Value v)
{
    return is_sequence(v) || as_tuple(v);
}

static bool add_items(Context *cx, const Sheet *sheet, CsvWriter *writer, Value item, size_t row)
{
    size_t width = 1;
    if (is_row(item) && !value_length(sheet->vm, item, &width))
        return false;
    if (width != sheet->width)
        return fail(cx, "write: row %zu has %zu cells, but the first has %zu", row, width,
                    sheet->width);
    bool ok = true;
    for (size_t i = 0; ok && i < width; i++) {
        Value v = is_row(item) ? value_item(sheet->vm, item, i) : retain(item);
        ok = !failed(v) && add_cell(cx, writer, v);
        release(v);
    }
    return ok;
}

/* The columns of a matrix get the names that `read` gives to those of a file with no header. */
static bool add_list_row(Context *cx, CsvWriter *writer, size_t row, void *data)
{
    const Sheet *sheet = data;
    for (size_t i = 1; row == 0 && i <= sheet->width; i++) {
        char name[24];
        csv_add_text(writer, (Slice){name, (size_t)snprintf(name, sizeof name, "x%zu", i)});
    }
    if (row == 0)
        return true;
    if (sheet->matrix) {
        for (size_t i = 0; i < sheet->width; i++)
            csv_add_number(writer, tensor_get(sheet->matrix, (row - 1) * sheet->width + i));
        return true;
    }
    Value item = value_item(sheet->vm, sheet->value, row - 1);
    bool ok = !failed(item) && add_items(cx, sheet, writer, item, row);
    release(item);
    return ok;
}

static bool add_columns_row(Context *cx, CsvWriter *writer, size_t row, void *data)
{
    const Sheet *sheet = data;
    const Tuple *columns = as_record(sheet->value);
    bool ok = true;
    for (size_t i = 0; ok && i < sheet->width; i++) {
        Value v = row ? value_item(sheet->vm, columns->items[i], row - 1)
                      : retain(columns->keys->items[i]);
        ok = !failed(v) && add_cell(cx, writer, v);
        release(v);
    }
    return ok;
}

static bool write_columns(Vm *vm, const char *path, Value value)
{
    const Tuple *columns = as_record(value);
    size_t count = 0, own;
    for (size_t i = 0; i < columns->count; i++, count = own) {
        const char *name = as_text(columns->keys->items[i])->chars;
        Value column = columns->items[i];
        if (!is_sequence(column) && !as_set(column))
            return fail(vm->cx,
                        "write: the column `%s` must be a list, not %s\n"
                        "note: for one row, put the record in a list",
                        name, value_kind(column).chars);
        if (!value_count(vm, column, &own))
            return false;
        if (i > 0 && own != count)
            return fail(vm->cx, "write: the column `%s` has %zu items, but the first has %zu", name,
                        own, count);
    }
    Sheet sheet = {.vm = vm, .value = value, .width = columns->count};
    return csv_write(vm->cx, path, (CsvSheet){.add_row = add_columns_row, .data = &sheet},
                     count + 1, sheet.width);
}

static bool write_sample(Vm *vm, const char *path, Value value)
{
    Sheet sheet = {.vm = vm, .value = value, .width = sample_column_count(as_sample(value))};
    sheet.columns = NEW(vm->cx, SampleColumn, sheet.width);
    for (size_t i = 0; sheet.columns && i < sheet.width; i++)
        sheet.columns[i] = sample_column(as_sample(value), i, NULL);
    CsvSheet rows = {.add_row = add_sample_row, .data = &sheet, .any_thread = true};
    bool ok =
        sheet.columns && csv_write(vm->cx, path, rows, as_sample(value)->count + 1, sheet.width);
    mem_free(sheet.columns);
    return ok;
}

static bool write_list(Vm *vm, const char *path, Value value)
{
    Sheet sheet = {.vm = vm, .value = value, .width = 1};
    size_t count;
    if (!value_length(vm, value, &count))
        return false;
    Value first = count ? value_item(vm, value, 0) : NIL;
    const Tuple *record = as_record(first);
    if (record) {
        sheet.keys = record->keys;
        sheet.width = record->count;
    }
    if (as_array(value) && as_array(value)->tensor.shape.rank <= 2)
        sheet.matrix = &as_array(value)->tensor;
    CsvSheet rows = {.add_row = record ? add_record_row : add_list_row,
                     .data = &sheet,
                     .any_thread = record || sheet.matrix};
    bool ok = !failed(first) && (!is_row(first) || value_length(vm, first, &sheet.width)) &&
              csv_write(vm->cx, path, rows, count ? count + 1 : 0, sheet.width);
    release(first);
    return ok;
}

static Value native_write(Vm *vm, const Value *args)
{
    const char *path = arg_path(vm, args, 0);
    Value value = args[1];
    bool ok;
    if (!path)
        return FAILED;
    if (strcmp(path, "-") == 0)
        return vm_error(vm, "write: \"-\" is no file\nnote: standard output is \"/dev/stdout\"");
    if (!path_has_suffix(path, ".npy")) {
        if (!as_sample(value) && !is_sequence(value) && !as_record(value))
            return arg_error(vm, args, 1,
                             "a sample, a matrix, a list of records or a record of lists");
        ok = as_sample(value)   ? write_sample(vm, path, value)
             : as_record(value) ? write_columns(vm, path, value)
                                : write_list(vm, path, value);
    } else if (as_array(value)) {
        ok = array_write(vm->cx, path, &as_array(value)->tensor);
    } else if (is_scalar(value)) {
        ok = array_write(vm->cx, path, &(Tensor){&(double){as_scalar(value)}, DOUBLE, SCALAR});
    } else {
        return arg_error(vm, args, 1, "an array of numbers, to go in a .npy file");
    }
    return ok ? NIL : FAILED;
}

const Native file_natives[] = {
    {"read_array(path)", native_read_array, NATIVE_EFFECT,
     "The array in a .npy or IDX file, gzipped or not. An array of 32-bit floats stays so.\n"
     "    write(\"eye.npy\", eye(3))\n"
     "    read_array(\"eye.npy\")",
     0},
    {"read_baskets(path, encoding = nil, separator = nil)", native_read_baskets, NATIVE_EFFECT,
     "A list of texts for each line of a file whose lines have any number of items.\n"
     "    write(\"pairs.csv\", [{bread: \"tea\", milk: \"jam\"}])\n"
     "    read_baskets(\"pairs.csv\")",
     0},
    {"write(path, value)", native_write, NATIVE_EFFECT,
     "Writes an array to a .npy file; or a sample, a matrix, a list of records or a record of\n"
     "columns to any other as CSV (with tabs for .tsv, and gzipped for .gz). The old file stays\n"
     "until the new is whole.\n"
     "    write(\"scores.csv\", [{id: \"a\", score: 0.5}, {id: \"b\", score: 0.25}])",
     0},
    {"_read_images(path, ys, domain)", native_read_images, NATIVE_EFFECT,
     "A sample of grey levels from 0 to 1, which stay bytes.", 0},
    {0},
};
