/* runtime/data/reader.h: the stages of reading a table; private to this folder.
 *
 * layout.c judges the first rows, columns.c decides what becomes of each column, parse.c turns
 * chunks into the matrices, and table.c has it parse again if the whole file belies a guess. */
#ifndef HYPO_READER_H
#define HYPO_READER_H

#include "runtime/data/chunks.h"
#include "runtime/data/numeral.h"
#include "runtime/data/table.h"

enum { HEAD_BYTES = 16 << 10 };

typedef enum {
    KIND_SKIPPED,
    KIND_EMPTY,           /* it has no name, and so far no content */
    KIND_NUMBERS,         /* declared */
    KIND_MEMBERS,         /* of a declared set of texts */
    KIND_GUESSED_NUMBERS, /* texts are counted, and left as NaN */
    KIND_GUESSED_TEXTS,
    KIND_SLIPPED, /* numbers but for a few texts, the first of which is to be reported */
} ColumnKind;

/* Counts of a column's cells. */
typedef struct {
    size_t missing, texts;
    size_t disguised; /* texts that stand for numbers, such as (2.5) or #DIV/0! */
} Tally;

static inline void tally_add(Tally *total, Tally more)
{
    *total = (Tally){total->missing + more.missing, total->texts + more.texts,
                     total->disguised + more.disguised};
}

typedef struct {
    bool quick; /* the fast path may store any finite number here */
    ColumnKind kind;
    ColumnRole role;
    uint32_t slot;      /* in the matrix of its role */
    uint32_t kept_slot; /* from 1; 0: not kept. A feature may be kept too. */
    const char *sign;   /* that its numbers carry, as amount_read() gives it */
    const ColumnSet *set;
    const Matcher *members;
    Tally tally; /* of a guessed column, counted by the last parse */
} Column;

typedef struct {
    const TableRequest *request;
    char separator;
    Notation notation;
    bool has_header, quotes_everything;
    Slice header_line;       /* empty if a row of data could be the same */
    RowStart body, last_row; /* the latter as the last parse found it */
    size_t width;
    Slice *names;
    Column *columns;
    size_t widths[ROLE_KEPT + 1];
    Matcher *matchers;
    size_t matcher_count;
    Arena arena;
} TableReader;

/* Fills in all up to `columns`, with a guess at each one's kind. `start` is past any byte-order
 * mark. Unless `whole`, the file is the start of a longer text, and `*enough` says if it will do.
 */
bool find_layout(Context *cx, TableReader *reader, const DataFile *file, size_t start, bool whole,
                 bool *enough);
/* The decimal mark that numerals have shown, or 0 if they leave it in doubt. */
char choose_decimal(const TableReader *reader, unsigned shown);
bool assign_columns(Context *cx, TableReader *reader, const char *name);
/* Fills a zeroed table, and the counts in the reader's columns and notation. */
bool parse_rows(Context *cx, TableReader *reader, const DataFile *file, const Chunk *chunks,
                size_t count, DataTable *table);

/* Counts a cell of the column that is not empty. Texts say nothing of the decimal mark, so
 * `notation` is a copy. */
Tally tally_text(const Column *column, Slice text, Notation notation);

bool speaks_of_totals(Slice text);
/* Fails if the last row of `table` holds totals. `before` has the sums of the features in earlier
 * pieces, if there were any. */
bool check_no_totals(Context *cx, const TableReader *reader, const DataFile *file,
                     const DataTable *table, const double *before);

bool looks_like_libsvm(Context *cx, const DataFile *file, size_t start, bool *answer);
bool libsvm_read(Context *cx, const DataFile *file, size_t start, const TableRequest *request,
                 DataTable *table);

bool fail_no_rows(Context *cx, const char *name);
bool check_row_count(Context *cx, const char *name, size_t rows);

#endif
