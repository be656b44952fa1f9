/* runtime/data/writer.h: CSV that reads back the same, a cell at a time. */
#ifndef HYPO_WRITER_H
#define HYPO_WRITER_H

#include "runtime/data/file.h"

/* Start with {.text = {.cx = cx}, .separator = ','}. The caller empties `text` between rows. */
typedef struct {
    Buffer text;
    char separator;
    size_t cells; /* in the row so far */
    bool filled;  /* some of them are not empty */
} CsvWriter;

void csv_add_text(CsvWriter *writer, Slice text);
/* NaN is a missing cell. */
void csv_add_number(CsvWriter *writer, double number);
/* A cell that has its quotes already, or needs none. */
void csv_add_cell(CsvWriter *writer, Slice cell);
void csv_end_row(CsvWriter *writer);

typedef bool CsvRowAdder(Context *cx, CsvWriter *writer, size_t row, void *data);

enum { CSV_SHARES = 8 };

/* Where rows come from, and the text of the last block of them. */
typedef struct {
    CsvRowAdder *add_row;
    void *data;
    bool any_thread; /* may call add_row */
    char separator;
    Buffer shares[CSV_SHARES]; /* they start zeroed */
} CsvSheet;

/* Leaves the text of `count` rows from `first` on in the shares, in order. */
bool csv_format(Context *cx, CsvSheet *sheet, size_t first, size_t count);
void csv_sheet_free(CsvSheet *sheet);

/* Writes a file of `count` rows, the header among them, of about `width` cells each. A path that
 * ends in .tsv or .tsv.gz has tabs between its cells. */
bool csv_write(Context *cx, const char *path, CsvSheet sheet, size_t count, size_t width);

/* Whether the path ends in `suffix`, in any letter case and with or without .gz after it. */
bool path_has_suffix(const char *path, const char *suffix);

#endif
