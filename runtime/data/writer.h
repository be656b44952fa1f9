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

/* Writes a file by calling `add_row` for rows 0 .. count - 1, the header among them, on the calling
 * thread. A path that ends in .tsv or .tsv.gz has tabs between its cells. */
typedef bool CsvRowAdder(Context *cx, CsvWriter *writer, size_t row, void *data);
bool csv_write(Context *cx, const char *path, size_t count, CsvRowAdder *add_row, void *data);

/* Whether the path ends in `suffix`, in any letter case and with or without .gz after it. */
bool path_has_suffix(const char *path, const char *suffix);

#endif
