/* runtime/data/writer.c: rows of CSV. How a text is quoted is in cells.c, beside how it is read. */
#include "runtime/data/writer.h"

#include <math.h>
#include <strings.h>

#include "runtime/data/cells.h"

enum { FLUSH_BYTES = 64 << 10 };

static void start_cell(CsvWriter *writer, bool filled)
{
    if (writer->cells++)
        buffer_add(&writer->text, &writer->separator, 1);
    writer->filled |= filled;
}

void csv_add_text(CsvWriter *writer, Slice text)
{
    start_cell(writer, true);
    cell_write(&writer->text, text);
}

void csv_add_number(CsvWriter *writer, double number)
{
    start_cell(writer, !isnan(number));
    if (!isnan(number))
        buffer_puts(&writer->text, number_text(number).chars);
}

void csv_add_cell(CsvWriter *writer, Slice cell)
{
    start_cell(writer, true);
    buffer_add(&writer->text, cell.chars, cell.length);
}

void csv_end_row(CsvWriter *writer)
{
    /* A row of empty cells would be skipped by whoever reads it. */
    if (!writer->filled)
        buffer_puts(&writer->text, "NA");
    buffer_add(&writer->text, "\n", 1);
    writer->cells = 0;
    writer->filled = false;
}

bool path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), wanted = strlen(suffix);
    if (length >= 3 && strcmp(path + length - 3, ".gz") == 0)
        length -= 3;
    return length >= wanted && strncasecmp(path + length - wanted, suffix, wanted) == 0;
}

bool csv_write(Context *cx, const char *path, size_t count, CsvRowAdder *add_row, void *data)
{
    CsvWriter writer = {.text = {.cx = cx},
                        .separator = path_has_suffix(path, ".tsv") ? '\t' : ','};
    OutputFile output;
    bool ok = output_open(cx, &output, path);
    for (size_t row = 0; ok && row < count; row++) {
        ok = add_row(cx, &writer, row, data);
        csv_end_row(&writer);
        ok = ok && !writer.text.failed;
        if (ok && (writer.text.length >= FLUSH_BYTES || row + 1 == count)) {
            ok = output_write(cx, &output, writer.text.chars, writer.text.length);
            writer.text.length = 0;
        }
    }
    buffer_free(&writer.text);
    return output_close(cx, &output, ok);
}
