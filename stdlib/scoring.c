/* stdlib/scoring.c: streams a table through a hypothesis, and prints the predictions as CSV. */
#include "interp/point.h"
#include "runtime/base/pool.h"
#include "runtime/data/writer.h"
#include "stdlib/files.h"
#include "stdlib/reading.h"
#include "stdlib/saved.h"

enum { WRITERS = 8 }; /* each turns its share of a piece into text */

typedef struct {
    Vm *vm;
    const Hypothesis *h;
    Recording *recording;
    Model *model; /* for the names and texts of the outputs */
    Reading reading;
    const char *file;
    DataTable piece;
    VECTOR(double) outputs;
    CsvWriter writers[WRITERS];
    VECTOR(Slice) labels; /* the cells for the texts of the first output, quoted once and for all */
} Scoring;

static bool fail_at_row(Scoring *scoring, size_t row)
{
    Context *cx = scoring->vm->cx;
    return cx->fault.status == STATUS_ERROR &&
           fail(cx, "%s:%zu: %s", scoring->file, line_of_row(&scoring->piece.lines, row),
                cx->fault.message);
}

/* The reader has checked each cell that is there, but not that all are, nor parts of several. */
static bool check_piece(Scoring *scoring)
{
    const Class *class = scoring->h->class;
    const TablePart *features = &scoring->piece.parts[ROLE_FEATURE];
    if ((!features->has_missing || class->takes_missing) && is_checked_by_cell(class->domain))
        return true;
    for (size_t row = 0; row < scoring->piece.rows; row++) {
        const double *cells = features->cells + row * features->width;
        if (!set_admits_cells(class->domain, cells, class->takes_missing))
            return fail_outside(scoring->vm, class->domain, cells) || fail_at_row(scoring, row);
    }
    return true;
}

static bool predict_piece(Scoring *scoring)
{
    Context *cx = scoring->vm->cx;
    const TablePart *features = &scoring->piece.parts[ROLE_FEATURE];
    Batch batch = {.inputs = {{.data = features->cells, .width = features->width}},
                   .count = scoring->piece.rows};
    if (RESERVE(cx, &scoring->outputs, batch.count * scoring->model->output.width) &&
        formula_values(cx, scoring->recording->formula, &as_array(scoring->h->flat)->tensor, &batch,
                       &(Tensor){scoring->outputs.items, DOUBLE, SCALAR}))
        return true;
    size_t row = cx->fault.row;
    return row != NO_ROW && cx->fault.status == STATUS_ERROR &&
           (fail(cx, "the formula rejects this row") || fail_at_row(scoring, row));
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

static bool write_share(Context *cx, size_t share, void *data)
{
    Scoring *scoring = data;
    const DataTable *piece = &scoring->piece;
    const ModelRow *output = &scoring->model->output;
    CsvWriter writer = scoring->writers[share]; /* a copy, which shares no cache line */
    writer.text.cx = cx;
    for (size_t row = share * piece->rows / WRITERS; row < (share + 1) * piece->rows / WRITERS;
         row++) {
        for (size_t i = 0; i < piece->parts[ROLE_KEPT].width; i++)
            csv_add_text(&writer, table_kept(piece, row, i));
        for (size_t i = 0; i < output->width; i++)
            add_output(&writer, scoring, i, scoring->outputs.items[row * output->width + i]);
        csv_end_row(&writer);
    }
    scoring->writers[share] = writer;
    return !writer.text.failed && keep_going(cx);
}

static bool print_piece(Scoring *scoring)
{
    bool ok = parallel_for(scoring->vm->cx, WRITERS, write_share, scoring);
    for (size_t i = 0; ok && i < WRITERS; i++) {
        Buffer *text = &scoring->writers[i].text;
        ok = vm_write(scoring->vm, buffer_text(text), text->length);
        text->length = 0;
    }
    return ok;
}

/* It goes out with the first rows, so a table that is refused at once prints nothing. */
static void add_header(Scoring *scoring, const char *const *keep, size_t keep_count)
{
    CsvWriter *writer = scoring->writers;
    const TablePart *kept = &scoring->piece.parts[ROLE_KEPT];
    for (size_t i = 0; i < keep_count; i++)
        csv_add_text(writer, kept->columns ? kept->columns[i].name : slice_of(keep[i]));
    for (size_t i = 0; i < scoring->model->output.width; i++)
        csv_add_text(writer, slice_of(scoring->model->output.columns[i].name));
    csv_end_row(writer);
}

static bool score_pieces(Scoring *scoring, Feed *feed, const HypoTable *table)
{
    Context *cx = scoring->vm->cx;
    TableStream *stream = table_stream_open(cx, feed, &scoring->reading.request);
    bool ok = stream != NULL;
    scoring->file = feed->name;
    for (size_t done = 0, rows = 1; ok && rows > 0; done += rows) {
        ok = table_stream_next(cx, stream, &scoring->piece);
        rows = scoring->piece.rows;
        if (ok && done == 0)
            add_header(scoring, table->keep, table->keep_count);
        ok = ok && (rows == 0 || (check_piece(scoring) && predict_piece(scoring))) &&
             print_piece(scoring);
        table_free(&scoring->piece);
    }
    table_stream_close(stream);
    return ok;
}

static bool make_request(Scoring *scoring, const HypoTable *table)
{
    Reading *reading = &scoring->reading;
    bool ok = request_domain(reading, scoring->h->class->domain);
    for (size_t i = 0; ok && i < table->keep_count + table->drop_count; i++) {
        bool kept = i < table->keep_count;
        const char *name = kept ? table->keep[i] : table->drop[i - table->keep_count];
        ok = PUSH(scoring->vm->cx, &reading->columns,
                  (ColumnRequest){.role = kept ? ROLE_KEPT : ROLE_DROPPED, .name = slice_of(name)});
    }
    reading->request = (TableRequest){.columns = reading->columns.items,
                                      .column_count = reading->columns.count,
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
    for (size_t i = 0; i < WRITERS; i++)
        scoring.writers[i] = (CsvWriter){.text = {.cx = vm->cx}, .separator = ','};
    bool ok = check_marks(vm->cx, table) && (scoring.recording = record_prediction(vm, h->class)) &&
              (scoring.model = freeze_hypothesis(vm, h)) && quote_labels(&scoring) &&
              make_request(&scoring, table);
    if (ok) {
        Feed feed;
        ok = feed_open(vm->cx, &feed, table->path, table->encoding) &&
             score_pieces(&scoring, &feed, table);
        feed_close(&feed);
    }
    for (size_t i = 0; i < WRITERS; i++)
        buffer_free(&scoring.writers[i].text);
    mem_free(scoring.outputs.items);
    mem_free(scoring.labels.items);
    reading_free(&scoring.reading);
    model_release(scoring.model);
    drop(scoring.recording);
    return ok;
}
