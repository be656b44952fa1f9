/* stdlib/models/scoring.c: streams a table through a hypothesis, and prints CSV predictions. */
#include "interp/point.h"
#include "runtime/base/pool.h"
#include "runtime/data/writer.h"
#include "stdlib/models/saved.h"
#include "stdlib/samples/files.h"
#include "stdlib/samples/reading.h"

typedef struct {
    Vm *vm;
    const Hypothesis *h;
    Recording *recording;
    Model *model;    /* for the names and texts of the outputs */
    Reading reading; /* its table is the piece at hand */
    VECTOR(double) outputs;
    CsvSheet sheet;
    VECTOR(Slice) labels; /* the cells for the texts of the first output, quoted once and for all */
} Scoring;

static bool fail_at_row(Scoring *scoring, size_t row)
{
    Context *cx = scoring->vm->cx;
    return cx->fault.status == STATUS_ERROR &&
           fail(cx, "%s:%zu: %s", scoring->reading.name,
                line_of_row(&scoring->reading.table.lines, row), cx->fault.message);
}

/* The reader has checked each cell that is there, but not that all are, nor parts of several. */
static bool check_piece(Scoring *scoring)
{
    const Class *class = scoring->h->class;
    const TablePart *features = &scoring->reading.table.parts[ROLE_FEATURE];
    if ((!features->has_missing || class->takes_missing) && is_checked_by_cell(class->domain))
        return true;
    for (size_t row = 0; row < scoring->reading.table.rows; row++) {
        const double *cells = features->cells + row * features->width;
        if (!set_admits_cells(class->domain, cells, class->takes_missing))
            return fail_outside(scoring->vm, class->domain, cells) || fail_at_row(scoring, row);
    }
    return true;
}

static bool predict_rows(Scoring *scoring, Rows rows)
{
    Context *cx = scoring->vm->cx;
    Batch batch = {.inputs = {rows}, .count = scoring->reading.table.rows};
    if (RESERVE(cx, &scoring->outputs, batch.count * scoring->model->output.width) &&
        formula_values(cx, scoring->recording->formula, &as_array(scoring->h->flat)->tensor, &batch,
                       &(Tensor){scoring->outputs.items, DOUBLE, SCALAR}))
        return true;
    size_t row = cx->fault.row;
    return row != NO_ROW && cx->fault.status == STATUS_ERROR &&
           (fail(cx, "the formula rejects this row") || fail_at_row(scoring, row));
}

static bool predict_piece(Scoring *scoring)
{
    const TablePart *features = &scoring->reading.table.parts[ROLE_FEATURE];
    if (features->columns)
        return check_piece(scoring) &&
               predict_rows(scoring, (Rows){.data = features->cells, .width = features->width});
    Cells *libsvm = take_cells(&scoring->reading, ROLE_FEATURE);
    bool ok = libsvm && predict_rows(scoring, libsvm->rows);
    drop(libsvm);
    return ok;
}

static bool quote_labels(Scoring *scoring)
{
    Context *cx = scoring->vm->cx;
    const ModelRow *output = &scoring->model->output;
    bool ok = true;
    for (size_t i = 0; ok && output->width > 0 && i < output->columns->text_count; i++) {
        CsvWriter cell = {.text = {.cx = cx}};
        csv_add_text(&cell, slice_of(output->columns->texts[i]));
        Slice kept = slice_copy(cx, &scoring->reading.arena, slice_of(buffer_text(&cell.text)));
        ok = !cell.text.failed && kept.chars && PUSH(cx, &scoring->labels, kept);
        buffer_free(&cell.text);
    }
    return ok;
}

static void add_output(CsvWriter *writer, const Scoring *scoring, size_t i, double x)
{
    const Model *model = scoring->model;
    const ModelColumn *column = &model->output.columns[i];
    bool is_text = column->texts && x >= 1 && x <= column->high;
    if (is_text && i == 0)
        csv_add_cell(writer, scoring->labels.items[(size_t)x - 1]);
    else if (is_text)
        csv_add_text(writer, slice_of(column->texts[(size_t)x - 1]));
    else if (column->boolean && !isnan(x))
        csv_add_cell(writer, slice_of(x != 0 ? "true" : "false"));
    else if (model->precision == SINGLE && !column->whole && !isnan(x))
        csv_add_cell(writer, slice_of(single_text((float)x).chars));
    else
        csv_add_number(writer, x);
}

static bool add_row(Context *cx, CsvWriter *writer, size_t row, void *data)
{
    (void)cx;
    const Scoring *scoring = data;
    const DataTable *piece = &scoring->reading.table;
    size_t width = scoring->model->output.width;
    for (size_t i = 0; i < piece->parts[ROLE_KEPT].width; i++)
        csv_add_text(writer, table_kept(piece, row, i));
    for (size_t i = 0; i < width; i++)
        add_output(writer, scoring, i, scoring->outputs.items[row * width + i]);
    return true;
}

static bool print_piece(Scoring *scoring)
{
    CsvSheet *sheet = &scoring->sheet;
    bool ok = csv_format(scoring->vm->cx, sheet, 0, scoring->reading.table.rows);
    for (size_t i = 0; ok && i < CSV_SHARES; i++)
        ok = vm_write(scoring->vm, buffer_text(&sheet->shares[i]), sheet->shares[i].length);
    return ok;
}

static bool print_header(const Scoring *scoring, const HypoTable *table)
{
    CsvWriter writer = {.text = {.cx = scoring->vm->cx}, .separator = ','};
    const TablePart *kept = &scoring->reading.table.parts[ROLE_KEPT];
    for (size_t i = 0; i < table->keep_count; i++)
        csv_add_text(&writer, kept->columns ? kept->columns[i].name : slice_of(table->keep[i]));
    for (size_t i = 0; i < scoring->model->output.width; i++)
        csv_add_text(&writer, slice_of(scoring->model->output.columns[i].name));
    csv_end_row(&writer);
    bool ok = !writer.text.failed && vm_write(scoring->vm, writer.text.chars, writer.text.length);
    buffer_free(&writer.text);
    return ok;
}

/* The header goes out with the first rows, so a table that is refused at once prints nothing. */
static bool score_pieces(Scoring *scoring, Feed *feed, const HypoTable *table)
{
    Context *cx = scoring->vm->cx;
    TableStream *stream = table_stream_open(cx, feed, &scoring->reading.request);
    bool ok = stream != NULL;
    scoring->reading.name = feed->name;
    for (size_t done = 0, rows = 1; ok && rows > 0; done += rows) {
        ok = table_stream_next(cx, stream, &scoring->reading.table);
        rows = scoring->reading.table.rows;
        ok = ok && (rows == 0 || predict_piece(scoring)) &&
             (done > 0 || print_header(scoring, table)) && print_piece(scoring);
        table_free(&scoring->reading.table);
    }
    table_stream_close(stream);
    return ok;
}

static bool make_request(Scoring *scoring, const HypoTable *table)
{
    Reading *reading = &scoring->reading;
    reading->sets[ROLE_FEATURE] = hold(scoring->h->class->domain);
    bool ok = request_domain(reading, reading->sets[ROLE_FEATURE]);
    for (size_t i = 0; ok && i < table->keep_count + table->drop_count; i++) {
        bool kept = i < table->keep_count;
        const char *name = kept ? table->keep[i] : table->drop[i - table->keep_count];
        ok = PUSH(scoring->vm->cx, &reading->columns,
                  (ColumnRequest){.role = kept ? ROLE_KEPT : ROLE_DROPPED, .name = slice_of(name)});
    }
    reading->request = (TableRequest){.columns = reading->columns.items,
                                      .column_count = reading->columns.count,
                                      .sparse_width = reading->request.sparse_width,
                                      .unknown_is_missing = table->unknown_is_missing,
                                      .separator = table->separator,
                                      .decimal = table->decimal,
                                      .header = table->header > 0   ? HEADER_PRESENT
                                                : table->header < 0 ? HEADER_ABSENT
                                                                    : HEADER_GUESSED};
    return ok;
}

static bool check_marks(Context *cx, const HypoTable *table)
{
    if (!strchr(SEPARATORS, table->separator))
        return fail(cx, "the separator must be a mark such as a comma, a semicolon or a tab");
    return strchr(".,", table->decimal) || fail(cx, "the decimal mark must be a point or a comma");
}

bool score_table(Vm *vm, const Hypothesis *h, const HypoTable *table)
{
    Scoring scoring = {.vm = vm, .h = h, .reading = {.vm = vm}};
    scoring.sheet =
        (CsvSheet){.add_row = add_row, .data = &scoring, .any_thread = true, .separator = ','};
    bool ok = check_marks(vm->cx, table) && (scoring.recording = record_prediction(vm, h->class)) &&
              (scoring.model = freeze_hypothesis(vm, h)) && quote_labels(&scoring) &&
              make_request(&scoring, table);
    if (ok) {
        Feed feed;
        ok = feed_open(vm->cx, &feed, table->path, table->encoding) &&
             score_pieces(&scoring, &feed, table);
        feed_close(&feed);
    }
    csv_sheet_free(&scoring.sheet);
    mem_free(scoring.outputs.items);
    mem_free(scoring.labels.items);
    reading_free(&scoring.reading);
    model_release(scoring.model);
    drop(scoring.recording);
    return ok;
}
