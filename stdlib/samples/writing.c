/* stdlib/samples/writing.c: values to files, as CSV or .npy. */
#include <stdio.h>

#include "runtime/data/array.h"
#include "runtime/data/writer.h"
#include "stdlib/samples/files.h"
#include "stdlib/samples/samples.h"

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

const Native writing_natives[] = {
    {"write(path, value)", native_write, NATIVE_EFFECT,
     "Writes an array to a .npy file; or a sample, a matrix, a list of records or a record of\n"
     "columns to any other as CSV (with tabs for .tsv, and gzipped for .gz). The old file stays\n"
     "until the new is whole.\n"
     "    write(\"scores.csv\", [{id: \"a\", score: 0.5}, {id: \"b\", score: 0.25}])",
     0},
    {0},
};
