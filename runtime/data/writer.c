/* runtime/data/writer.c: rows of CSV. How a text is quoted is in cells.c, beside how it is read. */
#include "runtime/data/writer.h"

#include <math.h>
#include <strings.h>

#include "runtime/base/pool.h"
#include "runtime/data/cells.h"

enum { BLOCK_CELLS = 64 << 10 };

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
        buffer_add_number(&writer->text, number);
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

typedef struct {
    CsvSheet *sheet;
    size_t first, count;
} Block;

static bool format_share(Context *cx, size_t share, void *data)
{
    const Block *block = data;
    CsvSheet *sheet = block->sheet;
    CsvWriter writer = {.text = sheet->shares[share], .separator = sheet->separator};
    writer.text.cx = cx;
    writer.text.length = 0;
    bool ok = true;
    for (size_t i = share * block->count / CSV_SHARES;
         ok && i < (share + 1) * block->count / CSV_SHARES; i++) {
        ok = sheet->add_row(cx, &writer, block->first + i, sheet->data);
        csv_end_row(&writer);
    }
    sheet->shares[share] = writer.text;
    return ok && !writer.text.failed && keep_going(cx);
}

static bool run_tasks(Context *cx, const CsvSheet *sheet, size_t count, Task *task, void *data)
{
    if (sheet->any_thread)
        return parallel_for(cx, count, task, data);
    for (size_t number = 0; number < count; number++)
        if (!task(cx, number, data))
            return false;
    return true;
}

bool csv_format(Context *cx, CsvSheet *sheet, size_t first, size_t count)
{
    return run_tasks(cx, sheet, CSV_SHARES, format_share, &(Block){sheet, first, count});
}

void csv_sheet_free(CsvSheet *sheet)
{
    for (size_t share = 0; share < CSV_SHARES; share++)
        buffer_free(&sheet->shares[share]);
}

/* One block is written while the next is formatted. */
typedef struct {
    OutputFile *output;
    const CsvSheet *formatted;
    Block next;
} Relay;

static bool write_shares(Context *cx, OutputFile *output, const CsvSheet *sheet)
{
    for (const Buffer *text = sheet->shares; text < sheet->shares + CSV_SHARES; text++)
        if (!output_write(cx, output, text->chars, text->length))
            return false;
    return true;
}

static bool relay_task(Context *cx, size_t number, void *data)
{
    Relay *relay = data;
    return number ? format_share(cx, number - 1, &relay->next)
                  : write_shares(cx, relay->output, relay->formatted);
}

bool csv_write(Context *cx, const char *path, CsvSheet sheet, size_t count, size_t width)
{
    OutputFile output;
    size_t step = BLOCK_CELLS / (width + 1) + CSV_SHARES;
    sheet.separator = path_has_suffix(path, ".tsv") ? '\t' : ',';
    CsvSheet sheets[2] = {sheet, sheet};
    bool ok = output_open(cx, &output, path), turn = false;
    for (size_t first = 0; ok && first < count; first += step, turn = !turn) {
        Block next = {&sheets[!turn], first, count - first < step ? count - first : step};
        ok = run_tasks(cx, &sheet, 1 + CSV_SHARES, relay_task,
                       &(Relay){&output, &sheets[turn], next});
    }
    ok = ok && write_shares(cx, &output, &sheets[turn]);
    csv_sheet_free(&sheets[0]);
    csv_sheet_free(&sheets[1]);
    return output_close(cx, &output, ok);
}
