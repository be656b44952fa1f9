/* runtime/data/totals.c: finds a spreadsheet's last row of totals or of means, which would be
 * learned from as an example. */
#include <math.h>

#include "runtime/data/reader.h"

enum { START_BYTES = 48 };

static bool holds_numbers(const Column *column)
{
    return column->kind == KIND_NUMBERS || column->kind == KIND_GUESSED_NUMBERS ||
           column->kind == KIND_SLIPPED;
}

static bool ends_with_its_sum(const DataTable *table, const Column *column, const double *before)
{
    if (!holds_numbers(column))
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

static bool ends_with_its_mean(const DataTable *table, const Column *column)
{
    if (!holds_numbers(column))
        return false;
    const TablePart *part = &table->parts[column->role];
    const double *cell = part->cells + column->slot;
    double sum = 0, terms = 0;
    for (size_t row = 1; row < table->rows; row++, cell += part->width) {
        sum += isnan(*cell) ? 0 : *cell;
        terms += !isnan(*cell);
    }
    /* The cell is shown with two significant digits or more. */
    double mean = sum / terms, scale = pow(10, 1 - floor(log10(fabs(mean))));
    for (int digits = 2; terms > 1 && digits < 6; digits++, scale *= 10)
        if (fabs(*cell * scale - round(mean * scale)) < 1e-6)
            return true;
    return terms > 1 && mean != 0 && fabs(*cell - mean) <= 1e-5 * fabs(mean);
}

/* "average" is also a grade, which other rows would have too. */
static bool last_cell_recurs(const DataTable *table, const Column *column)
{
    if (column->role > ROLE_LABEL || holds_numbers(column))
        return false;
    const TablePart *part = &table->parts[column->role];
    const double *cells = part->cells + column->slot;
    for (size_t row = 0; row + 1 < table->rows; row++)
        if (cells[row * part->width] == cells[(table->rows - 1) * part->width])
            return true;
    return false;
}

/* Whether the first cell of a line is just such a word. */
static bool speaks_of_means(const char *line, char separator)
{
    static const char *const words[] = {"average", "mean",  "avg",     "mittelwert",
                                        "moyenne", "média", "promedio"};
    line += *line == '"';
    size_t length = strcspn(line, (char[]){separator, '"', ':', '\0'});
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) == length && strncasecmp(line, words[i], length) == 0)
            return true;
    return false;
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
    bool means = !before && speaks_of_means(start, reader->separator) &&
                 !last_cell_recurs(table, reader->columns);
    /* A row with nothing in its first cell takes two sums to tell it from a coincidence. */
    size_t wanted = means || speaks_of_totals(slice_of(start)) ? 1
                    : *start == reader->separator              ? 2
                                                               : 0;
    for (size_t i = 0; wanted && i < reader->width; i++) {
        const Column *column = &reader->columns[i];
        bool sums_up =
            means ? ends_with_its_mean(table, column) : ends_with_its_sum(table, column, before);
        if (sums_up && --wanted == 0)
            return fail(cx,
                        "%s:%zu:1: the last row holds %s, such as that of column %s\nnote: it "
                        "is no example, so take it out of the file",
                        file->name, reader->last_row.line, means ? "means" : "totals",
                        slice_text(reader->names[i]).chars);
    }
    return true;
}
