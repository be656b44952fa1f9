/* runtime/data/table.h: reads CSV, TSV and LIBSVM files into the matrices of a sample.
 *
 * A matrix has one number for each column: a text is its position from 1 among the column's texts,
 * and a missing cell is NaN. docs/data.md states the rules. */
#ifndef HYPO_TABLE_H
#define HYPO_TABLE_H

#include "runtime/data/file.h"
#include "runtime/data/lines.h"

enum { MAX_COLUMNS = 1000000, MAX_SPARSE_FEATURES = 100000000 };
#define MAX_ROWS ((size_t)UINT32_MAX)

typedef enum { ROLE_FEATURE, ROLE_LABEL, ROLE_KEPT, ROLE_DROPPED } ColumnRole;

/* What a column is declared to hold. */
typedef struct {
    const char *name;   /* for messages */
    const Slice *texts; /* NULL for a set of numbers */
    size_t text_count;
    /* For numbers, and called from any thread. NULL: all that are finite. */
    bool (*holds)(const void *set, double number);
    const void *set;
} ColumnSet;

/* A column by its name, or by its position from 1. Features with neither take the columns that
 * are left, in file order, and so do named features in a file with no header. */
typedef struct {
    ColumnRole role;
    Slice name;
    size_t position;
    const ColumnSet *set; /* NULL: inferred */
} ColumnRequest;

typedef enum { HEADER_GUESSED, HEADER_PRESENT, HEADER_ABSENT } HeaderChoice;

/* Zeroed, it asks for every column as a feature. */
typedef struct {
    const ColumnRequest *columns; /* with no feature among them, the columns left are features */
    size_t column_count;
    bool unknown_is_missing; /* of a text outside its declared set */
    char separator, decimal; /* 0: found from the file */
    HeaderChoice header;
    size_t sparse_width; /* the features of a LIBSVM file; 0: up to its largest index */
} TableRequest;

typedef struct {
    Slice name;         /* as in the file; x1, x2, ... by position where it has none */
    const Slice *texts; /* of a column inferred to be text, sorted; else NULL */
    size_t text_count;
} TableColumn;

typedef struct {
    size_t width;
    TableColumn *columns; /* in the order of the request; NULL for LIBSVM */
    double *cells;
    bool has_missing;
} TablePart;

/* The caller may take over any array but the arena's, leaving NULL in its place. */
typedef struct {
    size_t rows;
    TablePart parts[ROLE_KEPT + 1]; /* by role; the kept part has no cells */
    size_t *row_starts;             /* these two make the features sparse, as in Rows */
    uint32_t *sparse_columns;
    char *kept_chars; /* the kept cells row by row, each ended by a zero */
    size_t *kept_starts;
    LineMarks lines;
    uint64_t hash; /* of the unpacked bytes, whatever was asked of them */
    Arena arena;   /* columns, names and texts */
} DataTable;

/* Reads a table or a LIBSVM file, which has at least one row. The table is to be freed whatever
 * the outcome. The sets of a request are not checked against a LIBSVM file. */
bool table_read(Context *cx, const DataFile *file, const TableRequest *request, DataTable *table);
void table_free(DataTable *table);

static inline Slice table_kept(const DataTable *table, size_t row, size_t column)
{
    const size_t *start = &table->kept_starts[row * table->parts[ROLE_KEPT].width + column];
    return (Slice){table->kept_chars + start[0], start[1] - start[0] - 1};
}

/* Reads a table of any length a piece at a time, in constant memory, or a LIBSVM file as one
 * piece. Every feature and label of the request needs a set. The feed and the request are borrowed
 * until the stream is closed. */
typedef struct TableStream TableStream;
TableStream *table_stream_open(Context *cx, Feed *feed, const TableRequest *request);
/* A piece of no rows is the end. It is to be freed whatever the outcome, and has no hash. */
bool table_stream_next(Context *cx, TableStream *stream, DataTable *piece);
void table_stream_close(TableStream *stream);

/* Calls `visit` with the items of each line that has any, as in a file of shopping baskets. */
typedef bool BasketVisitor(Context *cx, const Slice *items, size_t count, void *data);
bool baskets_read(Context *cx, const DataFile *file, char separator, BasketVisitor *visit,
                  void *data);

#endif
