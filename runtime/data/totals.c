/* runtime/data/totals.c: finds a spreadsheet's last row of totals, which would be learned from as
 * one enormous example. */
#include <math.h>

#include "runtime/data/reader.h"

enum { START_BYTES = 48 };

static bool ends_with_its_sum(const DataTable *table, const Column *column, const double *before)
{
    if (column->kind != KIND_NUMBERS && column->kind != KIND_GUESSED_NUMBERS &&
        column->kind != KIND_SLIPPED)
        return false;
    const TablePart *part = &table->parts[column->role];
    const double *cell = part->cells + column->slot;
    double sum = before && column->role == ROLE_FEATURE ? before[column->slot] : 0;
    size_t terms = before ? 2 : 0;
    for (size_t row = 1; row < table->rows; row++, cell += part->width) {
        sum += isnan(*cell) ? 0 : *cell;
        terms += fabs(*cell) > 0;
    }
    /* The cells may be shown rounded. */
    return terms > 1 && sum != 0 && fabs(*cell - sum) <= 1e-4 * fabs(sum);
}

/* "Total" may stand anywhere, as in "Grand Total"; the others open the row, or its quotes. */
bool speaks_of_totals(Slice text)
{
    char start[START_BYTES + 1] = {0};
    memcpy(start, text.chars, text.length < START_BYTES ? text.length : START_BYTES);
    static const char *const words[] = {"total",  "totaal",    "sum",   "somm",   "soma",
                                        "gesamt", "insgesamt", "razem", "toplam", "Итого",
                                        "Всего",  "合计",      "总计",  "合計",   "합계"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *found = strcasestr(start, words[i]);
        if (found && (i == 0 || found <= start + 1))
            return true;
    }
    return false;
}

bool check_no_totals(Context *cx, const TableReader *reader, const DataFile *file,
                     const DataTable *table, const double *before)
{
    char start[START_BYTES + 1] = {0};
    size_t left = file->size - reader->last_row.offset;
    if (!file_read(cx, file, reader->last_row.offset, left < START_BYTES ? left : START_BYTES,
                   start))
        return false;
    start[strcspn(start, "\r\n")] = 0;
    /* A row with nothing in its first cell takes two sums to tell it from a coincidence. */
    size_t wanted = speaks_of_totals(slice_of(start)) ? 1 : *start == reader->separator ? 2 : 0;
    for (size_t i = 0; wanted && i < reader->width; i++)
        if (ends_with_its_sum(table, &reader->columns[i], before) && --wanted == 0)
            return fail(cx,
                        "%s:%zu:1: the last row holds totals, such as that of column %s\nnote: it "
                        "is no example, so take it out of the file",
                        file->name, reader->last_row.line, slice_text(reader->names[i]).chars);
    return true;
}
