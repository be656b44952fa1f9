/* runtime/data/head.h: the first rows of a table, from which its layout is judged; private to this
 * folder. head.c divides them into cells, and header.c finds the header among them. */
#ifndef HYPO_HEAD_H
#define HYPO_HEAD_H

#include "runtime/data/cells.h"
#include "runtime/data/reader.h"

enum { MOST_RECORDS = 64 };

typedef enum { HOLDS_NOTHING, HOLDS_MISSING, HOLDS_NUMBER, HOLDS_TEXT } Content;

typedef struct {
    Cell cell;
    Content content;
    const char *sign; /* of a number, as amount_read() gives it */
} HeadCell;

/* A row that is not blank. */
typedef struct {
    size_t first, count; /* its cells */
    size_t filled, span; /* how many are not empty, and how many reach to the last of those */
    bool after_blank, stray_quote;
    Cursor before, after;
} Record;

/* The first rows, as one separator divides them. */
typedef struct {
    char separator;
    Record records[MOST_RECORDS];
    size_t count;
    VECTOR(HeadCell) cells;
    size_t usual; /* the commonest number of cells above 1, or else 1 */
} Head;

static inline HeadCell *cell_at(const Head *head, size_t record, size_t column)
{
    return &head->cells.items[head->records[record].first + column];
}

static inline Content content_at(const Head *head, size_t record, size_t column)
{
    return column < head->records[record].count ? cell_at(head, record, column)->content
                                                : HOLDS_NOTHING;
}

/* Adds to `notation` what the cell shows of the decimal mark. */
HeadCell judge_cell(Cell cell, Notation *notation);

/* Divides the rows at the cursor by `separator`, or if that is 0 by the one that suits them best.
 * Unless `whole`, the row that meets the end of the view may go on, and is left out. */
bool split_head(Context *cx, Head *head, Cursor cursor, char separator, bool whole);

size_t usual_count(const Head *head);

/* How many records from `from` on have such content in the column. */
size_t count_content(const Head *head, size_t from, size_t column, Content content);
/* Whether the column has more numbers than texts from that record on. */
bool is_numeric(const Head *head, size_t from, size_t column);

/* Where a table starts, in records. Titles are before `first`, and the data from `body` on. */
typedef struct {
    size_t first, body; /* they are equal if there is no header */
    bool row_names;     /* each row starts with a cell for which the header has none */
} Heading;

bool find_heading(Context *cx, const TableRequest *request, Head *head, Heading *heading);

#endif
