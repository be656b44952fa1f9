/* stdlib/samples/reading.c: samples from tables. It turns the arguments of `read` into a request
 * for runtime/data, and the matrices that come back into a sample without copying them. */
#include "stdlib/samples/reading.h"

#include "stdlib/embedded.h"
#include "stdlib/samples/files.h"
#include "stdlib/samples/samples.h"

enum { PATH, LABEL, DOMAIN, LABELS, DROP, KEEP, UNKNOWN, ENCODING, SEPARATOR, DECIMAL, HEADER };

static Slice printed(Reading *reading, Value v)
{
    Buffer text = {.cx = reading->vm->cx};
    value_print(reading->vm, &text, v, false);
    Slice copy = slice_copy(text.cx, &reading->arena, slice_of(buffer_text(&text)));
    reading->arena.failed |= text.failed;
    buffer_free(&text);
    return copy;
}

static bool holds_number(const void *set, double x)
{
    return set_holds_cells(set, &x);
}

/* A part of several cells, such as a ball, is checked once its rows are whole. */
static const ColumnSet *describe_leaf(Reading *reading, const Set *leaf)
{
    Context *cx = reading->vm->cx;
    ColumnSet *set = ARENA_NEW(cx, &reading->arena, ColumnSet, 1);
    Slice *texts = leaf->coded ? ARENA_NEW(cx, &reading->arena, Slice, leaf->item_count) : NULL;
    for (size_t i = 0; texts && i < leaf->item_count; i++) {
        const Text *text = as_text(leaf->items[i]);
        texts[i] = text ? slice_of_text(text) : printed(reading, leaf->items[i]);
    }
    bool tested = !leaf->coded && leaf->cells == 1 && !set_is_real(leaf);
    Slice name =
        slice_copy(cx, &reading->arena, slice_of(value_phrase(reading->vm, boxed(leaf)).chars));
    if (reading->arena.failed)
        return NULL;
    *set = (ColumnSet){name.chars, texts, leaf->item_count, tested ? holds_number : NULL, leaf};
    return set;
}

/* Gives the last `count` requests the parts of a set, and a record's names if they have none. */
static bool declare_columns(Reading *reading, const Set *set, size_t count)
{
    ColumnRequest *columns = reading->columns.items + reading->columns.count - count;
    Buffer name = {.cx = reading->vm->cx};
    const ColumnSet *described = NULL;
    for (size_t i = 0; i < count && !reading->arena.failed; i++) {
        bool unnamed = set->kind == SET_RECORD && columns[i].role == ROLE_FEATURE;
        name.length = 0;
        const Set *leaf = set_leaf(set, i, unnamed ? &name : NULL);
        if (!described || described->set != leaf)
            described = describe_leaf(reading, leaf);
        columns[i].set = described;
        if (unnamed)
            columns[i].name = slice_copy(name.cx, &reading->arena, slice_of(buffer_text(&name)));
    }
    bool ok = !reading->arena.failed && !name.failed;
    buffer_free(&name);
    return ok;
}

bool request_domain(Reading *reading, const Set *domain)
{
    /* Only a LIBSVM file can be wider, and that has no use for the requests. */
    size_t count = domain->cells <= MAX_COLUMNS ? domain->cells : MAX_COLUMNS + 1;
    reading->request.sparse_width = domain->cells;
    for (size_t i = 0; i < count; i++)
        if (!PUSH(reading->vm->cx, &reading->columns, (ColumnRequest){.role = ROLE_FEATURE}))
            return false;
    return declare_columns(reading, domain, count);
}

static bool request_column(Reading *reading, size_t i, Value v, ColumnRole role)
{
    ColumnRequest request = {.role = role};
    if (as_text(v))
        request.name = slice_of_text(as_text(v));
    else if (is_number(v) && v.number >= 1 && v.number <= UINT32_MAX && v.number == floor(v.number))
        request.position = (size_t)v.number;
    else
        return fail(reading->vm->cx, "read: %s takes columns by name or by position from 1, not %s",
                    i == LABEL  ? "label"
                    : i == DROP ? "drop"
                                : "keep",
                    value_phrase(reading->vm, v).chars);
    return PUSH(reading->vm->cx, &reading->columns, request);
}

/* One column, or a list of them. The names stay borrowed from the argument. */
static bool request_columns(Reading *reading, const Value *args, size_t i, ColumnRole role)
{
    if (is_nil(args[i]))
        return true;
    if (!is_sequence(args[i]) && !as_set(args[i]) && !as_tuple(args[i]))
        return request_column(reading, i, args[i], role);
    List *list = list_unpack(reading->vm, args[i]);
    bool ok = list;
    for (size_t j = 0; ok && j < list->values.count; j++)
        ok = request_column(reading, i, list->values.items[j], role);
    drop(list);
    return ok;
}

static bool request_settings(Vm *vm, const Value *args, TableRequest *request)
{
    const Text *unknown = as_text(args[UNKNOWN]);
    bool header = false;
    request->unknown_is_missing = unknown && text_is(unknown, "missing");
    if (!is_nil(args[UNKNOWN]) && !request->unknown_is_missing &&
        !(unknown && text_is(unknown, "error")))
        return fail(vm->cx, "read: unknown must be \"error\" or \"missing\", not %s",
                    value_phrase(vm, args[UNKNOWN]).chars);
    if (!is_nil(args[HEADER])) {
        if (!arg_boolean(vm, args, HEADER, &header))
            return false;
        request->header = header ? HEADER_PRESENT : HEADER_ABSENT;
    }
    return arg_separator(vm, args, SEPARATOR, &request->separator) &&
           arg_character(vm, args, DECIMAL, ".,", "\".\" or \",\"", &request->decimal);
}

static bool make_request(Reading *reading, const Value *args)
{
    Vm *vm = reading->vm;
    for (ColumnRole role = ROLE_FEATURE; role <= ROLE_LABEL; role++)
        if (!is_nil(args[DOMAIN + role]) &&
            !(reading->sets[role] = arg_set(vm, args, DOMAIN + role)))
            return false;
    const Set *domain = reading->sets[ROLE_FEATURE], *labels = reading->sets[ROLE_LABEL];
    if (!request_settings(vm, args, &reading->request) ||
        !request_columns(reading, args, LABEL, ROLE_LABEL))
        return false;
    size_t count = reading->columns.count;
    if (labels && count && count != labels->cells)
        return fail(vm->cx, "read: a member of labels takes %zu columns, but label names %zu",
                    labels->cells, count);
    bool ok = (!labels || !count || declare_columns(reading, labels, count)) &&
              (!domain || request_domain(reading, domain)) &&
              request_columns(reading, args, DROP, ROLE_DROPPED) &&
              request_columns(reading, args, KEEP, ROLE_KEPT);
    reading->request.columns = reading->columns.items;
    reading->request.column_count = reading->columns.count;
    return ok;
}

static Set *set_of_texts(Vm *vm, const Slice *texts, size_t count, size_t stride)
{
    List *list = list_new(vm, count);
    bool ok = list;
    for (size_t i = 0; ok && i < count; i++) {
        const Slice *text = (const Slice *)((const char *)texts + i * stride);
        ok = list_add(vm, list, text_new(vm, text->chars, text->length));
    }
    Set *set = ok ? set_listed(vm, list->values.items, count) : NULL;
    drop(list);
    return set;
}

static Set *set_of_names(Vm *vm, const TablePart *part)
{
    Set *keys = set_of_texts(vm, &part->columns->name, part->width, sizeof *part->columns);
    if (!keys || keys->item_count == part->width)
        return keys;
    drop(keys);
    vm_error(vm, "read: two of the columns that are asked for have the same name");
    return NULL;
}

static Set *set_of_column(Vm *vm, const TableColumn *column, Set *real)
{
    return column->texts ? set_of_texts(vm, column->texts, column->text_count, sizeof(Slice))
                         : hold(real);
}

static Set *record_of_columns(Vm *vm, const TablePart *part, Set *real)
{
    Set *keys = set_of_names(vm, part);
    List *factors = keys ? list_new(vm, part->width) : NULL;
    bool ok = factors;
    for (size_t i = 0; ok && i < part->width; i++)
        ok = list_add(vm, factors, boxed(set_of_column(vm, &part->columns[i], real)));
    Set *set = ok ? set_product(vm, keys, factors->values.items, part->width) : NULL;
    drop(factors);
    drop(keys);
    return set;
}

static bool has_texts(const TablePart *part)
{
    for (size_t i = 0; part->columns && i < part->width; i++)
        if (part->columns[i].texts)
            return true;
    return false;
}

static Set *infer_part_set(Reading *reading, ColumnRole role, const Rows *rows)
{
    Vm *vm = reading->vm;
    const TablePart *part = &reading->table.parts[role];
    bool one_label = role == ROLE_LABEL && part->width == 1;
    if (one_label && !has_texts(part))
        return infer_label_set(vm, rows, reading->table.rows);
    Set *real = set_real(vm), *set;
    if (!real)
        return NULL;
    if (one_label)
        set = set_of_column(vm, part->columns, real);
    else if (!part->columns || (role == ROLE_LABEL && !has_texts(part)))
        set = set_power(vm, real, VECTOR_OF(part->width));
    else
        set = record_of_columns(vm, part, real);
    drop(real);
    return set;
}

/* Takes the arrays of a part out of the table, and gives what owns them now. */
static Value take_arrays(Vm *vm, DataTable *table, ColumnRole role, Rows *rows)
{
    TablePart *part = &table->parts[role];
    *rows = (Rows){.data = part->cells, .storage = STORED_DOUBLE, .width = part->width};
    Value owner = block_owner(vm, part->cells);
    part->cells = NULL;
    if (role != ROLE_FEATURE || !table->row_starts)
        return owner;
    rows->storage = STORED_SPARSE;
    rows->row_starts = table->row_starts;
    rows->columns = table->sparse_columns;
    Value index =
        pair_of(vm, block_owner(vm, table->row_starts), block_owner(vm, table->sparse_columns));
    table->row_starts = NULL;
    table->sparse_columns = NULL;
    return pair_of(vm, owner, index);
}

bool is_checked_by_cell(const Set *set)
{
    if (set->kind != SET_POWER && set->kind != SET_PRODUCT && set->kind != SET_RECORD)
        return set->cells == 1;
    for (size_t i = 0; i < (set->kind == SET_POWER ? 1 : set->item_count); i++)
        if (!is_checked_by_cell(set_part(set, i)))
            return false;
    return true;
}

/* What the reader could not check against a declared set, one cell at a time. */
static bool check_whole_rows(Reading *reading, Cells *cells, bool libsvm)
{
    Vm *vm = reading->vm;
    if (libsvm && (!cells->set->plain || cells->set->cells != cells->rows.width))
        return fail(vm->cx, "%s is a LIBSVM file, whose numbers are not members of %s",
                    reading->name, value_phrase(vm, boxed(cells->set)).chars);
    if ((!libsvm && is_checked_by_cell(cells->set)) || cells_check(vm, cells, NULL))
        return true;
    Fault fault = vm->cx->fault;
    return recover(vm->cx) && fail(vm->cx, "%s:%zu: %s", reading->name,
                                   line_of_row(&reading->table.lines, fault.row), fault.message);
}

Cells *take_cells(Reading *reading, ColumnRole role)
{
    const TablePart *part = &reading->table.parts[role];
    Rows rows;
    Value owner = take_arrays(reading->vm, &reading->table, role, &rows);
    if (failed(owner))
        return NULL;
    Set *declared = reading->sets[role];
    Set *set = declared ? hold(declared) : infer_part_set(reading, role, &rows);
    Cells *cells =
        set ? cells_new(reading->vm, set, rows, reading->table.rows, !part->has_missing, owner)
            : NULL;
    drop(set);
    release(owner);
    if (!cells || !declared || check_whole_rows(reading, cells, !part->columns))
        return cells;
    drop(cells);
    return NULL;
}

static Value kept_column(Vm *vm, const DataTable *table, size_t column)
{
    List *list = list_new(vm, table->rows);
    for (size_t row = 0; list && row < table->rows; row++) {
        Slice text = table_kept(table, row, column);
        if (!list_add(vm, list, text_new(vm, text.chars, text.length))) {
            drop(list);
            return FAILED;
        }
    }
    return boxed(list);
}

static bool add_kept(Vm *vm, const DataTable *table, Store *store)
{
    const TablePart *part = &table->parts[ROLE_KEPT];
    if (!part->width)
        return true;
    Set *keys = set_of_names(vm, part);
    store->kept = keys ? tuple_blank(vm, keys, part->width) : NULL;
    drop(keys);
    for (size_t i = 0; store->kept && i < part->width; i++)
        if (!replace(&store->kept->items[i], kept_column(vm, table, i)))
            return false;
    return store->kept;
}

static bool add_origin(Reading *reading, Store *store)
{
    const TablePart *labels = &reading->table.parts[ROLE_LABEL];
    store->lines = reading->table.lines;
    reading->table.lines = (LineMarks){0};
    store->file = as_text(text_of(reading->vm, reading->name));
    if (!store->file || !labels->columns || labels->width != 1)
        return store->file;
    store->label = as_text(text_of(reading->vm, labels->columns->name.chars));
    return store->label;
}

static Value make_sample(Reading *reading)
{
    Vm *vm = reading->vm;
    const DataTable *table = &reading->table;
    bool labelled = table->parts[ROLE_LABEL].width;
    if (!labelled && reading->sets[ROLE_LABEL])
        return vm_error(vm, "read: a set of labels is given, but not their column\n"
                            "note: name it, as in label = \"species\"");
    Cells *x = take_cells(reading, ROLE_FEATURE);
    Cells *y = x && labelled ? take_cells(reading, ROLE_LABEL) : NULL;
    Sample *sample = x && (y || !labelled) ? sample_new(vm, x, y, table->hash) : NULL;
    drop(x);
    drop(y);
    if (sample && add_kept(vm, table, sample->store) && add_origin(reading, sample->store))
        return boxed(sample);
    drop(sample);
    return FAILED;
}

static Value read_sample(Reading *reading, const DataFile *file)
{
    reading->name = file->name;
    return table_read(reading->vm->cx, file, &reading->request, &reading->table)
               ? make_sample(reading)
               : FAILED;
}

void reading_free(Reading *reading)
{
    table_free(&reading->table);
    arena_free(&reading->arena);
    mem_free(reading->columns.items);
    drop(reading->sets[ROLE_FEATURE]);
    drop(reading->sets[ROLE_LABEL]);
}

static Value native_read(Vm *vm, const Value *args)
{
    Reading reading = {.vm = vm};
    DataFile file = file_in_memory("", slice_of(""));
    bool ok = make_request(&reading, args) && arg_open_file(vm, args, ENCODING, &file);
    Value sample = ok ? read_sample(&reading, &file) : FAILED;
    file_close(&file);
    reading_free(&reading);
    return sample;
}

static Value native_built_in_table(Vm *vm, const Value *args)
{
    static const char folder[] = "stdlib/data/";
    const char *name = arg_path(vm, args, 0);
    if (!name)
        return FAILED;
    const Text *column = as_text(args[1]);
    ColumnRequest label = {.role = ROLE_LABEL, .name = column ? slice_of_text(column) : (Slice){0}};
    for (const EmbeddedFile *at = embedded_files; at < embedded_files + embedded_file_count; at++) {
        if (strncmp(at->name, folder, strlen(folder)) != 0 ||
            strcmp(at->name + strlen(folder), name) != 0)
            continue;
        Reading reading = {.vm = vm,
                           .request = {.columns = &label, .column_count = column != NULL}};
        DataFile file = file_in_memory(name, (Slice){at->text, at->length});
        Value sample = read_sample(&reading, &file);
        reading_free(&reading);
        return sample;
    }
    return vm_error(vm, "%s is not built in", name);
}

const Native reading_natives[] = {
    {"read(path, label = nil, domain = nil, labels = nil, drop = [], keep = [], "
     "unknown = \"error\", encoding = nil, separator = nil, decimal = nil, header = nil)",
     native_read, NATIVE_EFFECT,
     "The sample in a CSV, TSV or LIBSVM file, gzipped or not; \"-\" is standard input. label, "
     "drop\n"
     "and keep take columns by name or position; kept ones stay text and are not inputs. A record\n"
     "domain picks its columns by name, and any other takes those that are left. Sets that are "
     "not\n"
     "given are inferred. With unknown = \"missing\", a text outside its set is a missing cell.\n"
     "separator, decimal and header are found from the file unless given; encoding is UTF-8.\n"
     "    write(\"flowers.csv\", dataset(\"iris\"))\n"
     "    read(\"flowers.csv\", label = \"species\", drop = [\"sepal_width\"])",
     0},
    {"_built_in_table(file, label)", native_built_in_table, NATIVE_PURE,
     "The sample in a file of stdlib/data.", 0},
    {0},
};
