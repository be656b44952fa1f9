/* runtime/data/layout.c: works out from a table's first rows its separator, its decimal mark,
 * where its header is, and what its columns seem to hold. */
#include <stdio.h>

#include "runtime/data/cells.h"
#include "runtime/data/reader.h"

enum { MOST_RECORDS = 64, FEWEST_RECORDS = 16, LARGE_HEAD = 1 << 20 };

typedef enum { HOLDS_NOTHING, HOLDS_MISSING, HOLDS_NUMBER, HOLDS_TEXT } Content;

typedef struct {
    Cell cell;
    Content content;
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

static Content content_of(const Cell *cell, Notation *notation)
{
    double number;
    unsigned shown;
    Slice text = slice_trim(cell->raw);
    if (!text.length)
        return HOLDS_NOTHING;
    if (numeral_scan(text.chars, '.', &number, &shown) == text.chars + text.length) {
        notation->shown |= shown;
        return HOLDS_NUMBER;
    }
    if (is_missing_number(text))
        return HOLDS_MISSING;
    return numeral_read(text, notation, &number) ? HOLDS_NUMBER : HOLDS_TEXT;
}

static bool take_record(Context *cx, Head *head, Cursor *cursor, Record *record)
{
    Notation any = {.decimal = head->separator == ';' ? ',' : '.', .both = true};
    cursor_start_row(cursor);
    *record = (Record){.first = head->cells.count, .before = *cursor};
    for (Cell cell = {0}; !cell.last;) {
        cell = cursor_take_cell(cursor);
        Content content = content_of(&cell, &any);
        if (record->count++ > MAX_COLUMNS)
            return fail_at(cx, cursor, cursor->row_start, "this row has more than %d cells",
                           MAX_COLUMNS);
        if (content != HOLDS_NOTHING || cell.flaw) {
            record->filled++;
            record->span = record->count;
        }
        record->stray_quote |= cell.flaw || (content == HOLDS_TEXT && !cell.quoted &&
                                             memchr(cell.raw.chars, '"', cell.raw.length));
        if (!PUSH(cx, &head->cells, (HeadCell){cell, content}))
            return false;
    }
    record->after = *cursor;
    return true;
}

static size_t usual_count(const Head *head)
{
    size_t usual = 1, most = 0;
    for (size_t i = 0; i < head->count; i++) {
        size_t count = head->records[i].count, alike = 0;
        for (size_t j = i; j < head->count && count > 1 && count != usual; j++)
            alike += head->records[j].count == count;
        if (alike > most || (alike && alike == most && count > usual)) {
            most = alike;
            usual = count;
        }
    }
    return usual;
}

/* Unless `whole`, the row that meets the end of the view may go on, and is left out. */
static bool split_head(Context *cx, Head *head, Cursor cursor, char separator, bool whole)
{
    head->separator = cursor.separator = separator;
    head->count = head->cells.count = 0;
    for (bool blank = false; cursor.at < cursor.end && head->count < MOST_RECORDS;) {
        Record *record = &head->records[head->count];
        if (!take_record(cx, head, &cursor, record))
            return false;
        record->after_blank = blank;
        blank = !record->filled;
        if (blank)
            head->cells.count = record->first;
        else if (whole || cursor.at < cursor.end)
            head->count++;
    }
    head->usual = usual_count(head);
    return true;
}

static HeadCell *cell_at(const Head *head, size_t record, size_t column)
{
    return &head->cells.items[head->records[record].first + column];
}

static Content content_at(const Head *head, size_t record, size_t column)
{
    return column < head->records[record].count ? cell_at(head, record, column)->content
                                                : HOLDS_NOTHING;
}

/* How many records from `from` on have such content in the column. */
static size_t count_content(const Head *head, size_t from, size_t column, Content content)
{
    size_t count = 0;
    for (size_t i = from; i < head->count; i++)
        count += content_at(head, i, column) == content;
    return count;
}

/* 0 if the separator does not make a table. The rows that it divides cleanly count most, and the
 * share of numbers among the cells settles a tie. */
static double score_separator(const Head *head)
{
    size_t first = 0, divided = 0, clean = 0, numbers = 0;
    if (head->usual == 1)
        return 0;
    while (head->records[first].count != head->usual)
        first++;
    for (size_t i = first; i < head->count; i++) {
        divided += head->records[i].count > 1;
        clean += head->records[i].count > 1 && !head->records[i].stray_quote;
    }
    for (size_t i = 0; i < head->cells.count; i++)
        numbers += head->cells.items[i].content == HOLDS_NUMBER;
    size_t undivided = head->count - first - divided;
    double share = (double)numbers / (double)(head->cells.count + 1);
    if (divided <= undivided || (divided == 1 && first > 0) || !clean)
        return 0;
    /* Spaces are as likely to stand between the words of a single column. */
    if (head->separator == ' ' && (undivided || 3 * numbers < head->cells.count))
        return 0;
    return (double)(2 * (MOST_RECORDS - undivided) + clean) + share;
}

static bool holds_one_number_a_line(const Head *head)
{
    return head->count > 1 && count_content(head, 1, 0, HOLDS_TEXT) == 0;
}

static bool split_by_best_separator(Context *cx, Head *head, Cursor cursor, bool whole)
{
    char best = ',';
    double best_score = 0;
    head->separator = 0;
    for (const char *separator = "\t;|, "; *separator; separator++) {
        if (*separator == ' ' && (best_score > 0 || holds_one_number_a_line(head)))
            break;
        if (*separator != ',' && !memchr(cursor.at, *separator, (size_t)(cursor.end - cursor.at)))
            continue;
        if (!split_head(cx, head, cursor, *separator, whole))
            return false;
        double score = score_separator(head);
        if (score > best_score) {
            best_score = score;
            best = *separator;
        }
    }
    return head->separator == best || split_head(cx, head, cursor, best, whole);
}

/* Excel reads and writes a first line such as "sep=;". */
static char take_separator_line(Cursor *cursor)
{
    char *at = cursor->at;
    if (strncmp(at, "sep=", 4) != 0 || !at[4] || !strchr("\t;|,", at[4]) || !is_line_end(at[5]))
        return 0;
    cursor->at += 5;
    cursor_end_line(cursor);
    if (cursor->at > cursor->end)
        cursor->at = cursor->end;
    return at[4];
}

typedef enum { SEEMS_UNCLEAR, SEEMS_DATA, SEEMS_HEADER } Semblance;

/* Judges a record by the columns that hold numbers in the records from `below` on. */
static Semblance semblance(const Head *head, size_t record, size_t below)
{
    Semblance seems = SEEMS_UNCLEAR;
    size_t quoted = 0, numbers = 0;
    for (size_t column = 0; column < head->records[record].span; column++) {
        const HeadCell *own = cell_at(head, record, column);
        bool numeric = count_content(head, below, column, HOLDS_NUMBER) >
                       count_content(head, below, column, HOLDS_TEXT);
        if (own->content == HOLDS_TEXT && numeric)
            return SEEMS_HEADER;
        if (own->content == HOLDS_NUMBER && (numeric || below >= head->count)) {
            seems = SEEMS_DATA;
            numbers++;
            quoted += own->cell.quoted && numeric &&
                      !memchr(own->cell.raw.chars, ',', own->cell.raw.length) &&
                      content_at(head, below, column) == HOLDS_NUMBER &&
                      !cell_at(head, below, column)->cell.quoted;
        } else if (own->content == HOLDS_MISSING && numeric) {
            seems = SEEMS_DATA;
        }
    }
    return quoted && quoted == numbers ? SEEMS_HEADER : seems;
}

/* Whether the record above one that is no clear header belongs to the table: it is then a header
 * or a row with cells to spare or to seek, which must not be passed over in silence. */
static bool joins_table(const Head *head, size_t record, Semblance next_seems)
{
    const Record *above = &head->records[record];
    if (*above->before.at == '#')
        return false;
    if (above->count >= head->usual && above->filled > 1)
        return true;
    if (head->records[record + 1].after_blank)
        return false;
    return next_seems == SEEMS_DATA || (above->filled > 1 && above->count + 1 == head->usual);
}

static size_t count_numbers(const Head *head, size_t record)
{
    size_t count = 0;
    for (size_t column = 0; column < head->records[record].span; column++)
        count += content_at(head, record, column) == HOLDS_NUMBER;
    return count;
}

/* Two rows that both hold numbers are data, even with a text in a column of ticket numbers. */
static bool continues_data(const Head *head, size_t record)
{
    size_t numbers = count_numbers(head, record);
    return record > 0 && numbers > 1 && 2 * count_numbers(head, record - 1) > numbers;
}

/* The record that follows the titles. */
static size_t find_first_record(const Head *head)
{
    size_t span = 0, first = 0;
    for (size_t i = 0; i < head->count; i++)
        if (head->records[i].count == head->usual && head->records[i].span > span)
            span = head->records[i].span;
    while (head->records[first].span < span)
        first++;
    /* A comment may be as wide as the table. It is the header only if no other follows. */
    size_t plain = first;
    while (plain < head->count && *head->records[plain].before.at == '#')
        plain++;
    if (plain < head->count && semblance(head, plain, plain + 1) == SEEMS_HEADER)
        first = plain;
    Semblance seems = semblance(head, first, first + 1);
    if (seems != SEEMS_HEADER) {
        while (first > 0 && joins_table(head, first - 1, seems))
            first--;
    }
    /* Titles as wide as the table are told by the blank line between them and its header. */
    for (size_t i = first; i < head->count && seems != SEEMS_DATA; i++) {
        seems = continues_data(head, i) ? SEEMS_DATA : semblance(head, i, i + 1);
        if (seems == SEEMS_HEADER && head->records[i].after_blank && head->records[i].span >= span)
            first = i;
    }
    return first;
}

static bool names_a_request(const TableRequest *request, const Head *head, size_t record)
{
    for (size_t i = 0; i < request->column_count; i++) {
        Slice name = request->columns[i].name;
        for (size_t column = 0; name.length && column < head->records[record].span; column++)
            if (slice_equal(cell_at(head, record, column)->cell.raw, name))
                return true;
        if (name.length)
            return false;
    }
    return false;
}

/* pandas writes ",0,1,2" above a matrix. */
static bool counts_from_zero(const Head *head, size_t record)
{
    for (size_t column = 1; column < head->records[record].count; column++)
        if (!slice_equal(cell_at(head, record, column)->cell.raw,
                         slice_of(number_text((double)column - 1).chars)))
            return false;
    return content_at(head, record, 0) == HOLDS_NOTHING;
}

static bool is_header(const TableRequest *request, const Head *head, size_t record)
{
    if (request->header != HEADER_GUESSED)
        return request->header == HEADER_PRESENT;
    if (record + 1 == head->count && count_content(head, record, 0, HOLDS_TEXT))
        return true;
    return semblance(head, record, record + 1) != SEEMS_DATA || counts_from_zero(head, record) ||
           names_a_request(request, head, record);
}

/* R's write.table() gives each row a name in quotes, for which the header has no cell. */
static bool has_row_names(const Head *head, size_t header)
{
    for (size_t i = header + 1; i < head->count; i++)
        if (head->records[i].count != head->records[header].count + 1 ||
            !cell_at(head, i, 0)->cell.quoted)
            return false;
    size_t last = head->records[header].count;
    return count_content(head, header + 1, last, HOLDS_NOTHING) < head->count - header - 1;
}

static ColumnKind guess_kind(const Head *head, size_t body, size_t column, Notation *notation)
{
    size_t texts = 0, numbers = 0, words = 0;
    Notation own = *notation;
    for (size_t i = body; i < head->count; i++) {
        Content content = content_at(head, i, column);
        if (content == HOLDS_NUMBER)
            content_of(&cell_at(head, i, column)->cell, &own);
        numbers += content == HOLDS_NUMBER;
        texts += content == HOLDS_TEXT;
        words += content == HOLDS_MISSING && !cell_is_missing(&cell_at(head, i, column)->cell);
    }
    if (texts || (words && !numbers))
        return KIND_GUESSED_TEXTS;
    *notation = own;
    return KIND_GUESSED_NUMBERS;
}

static bool name_column(Context *cx, TableReader *reader, const Head *head, size_t first,
                        size_t column, size_t shift)
{
    Slice name = {"", 0};
    char invented[24];
    if (reader->has_header && column >= shift) {
        Cell *cell = &cell_at(head, first, column - shift)->cell;
        const Cursor *cursor = &head->records[first].before;
        if (!cell_check_quotes(cx, cursor, cell) || !cell_check_text(cx, cursor, cell))
            return false;
        name = cell_text(cell);
    }
    if (!slice_trim(name).length) {
        size_t body = first + reader->has_header;
        if (reader->has_header && column == 0)
            reader->columns[column].kind = KIND_SKIPPED;
        else if (reader->has_header &&
                 count_content(head, body, column, HOLDS_NOTHING) == head->count - body)
            reader->columns[column].kind = KIND_EMPTY;
        name = (Slice){invented, (size_t)snprintf(invented, sizeof invented, "x%zu", column + 1)};
    }
    reader->names[column] = slice_copy(cx, &reader->arena, name);
    return reader->names[column].chars;
}

char choose_decimal(const TableReader *reader, unsigned shown)
{
    bool point = shown & SAW_POINT, comma = shown & SAW_COMMA;
    if (reader->request->decimal)
        return reader->request->decimal;
    if (point != comma)
        return point ? '.' : ',';
    if (reader->separator == ',')
        return '.';
    if (!(shown & (SAW_OPEN_POINT | SAW_OPEN_COMMA)))
        return reader->separator == ';' ? ',' : '.';
    if (shown == SAW_OPEN_POINT)
        return '.';
    return shown == SAW_OPEN_COMMA && reader->separator == ';' ? ',' : 0;
}

/* Empty cells at the end of every row come from a trailing separator, and are no column. */
static size_t find_width(const Head *head, size_t first)
{
    size_t width = 0, most = head->records[first].count;
    for (size_t i = first; i < head->count; i++)
        if (head->records[i].span > width)
            width = head->records[i].span;
    return width < most ? width : most;
}

static bool describe(Context *cx, TableReader *reader, const Head *head, const char *origin)
{
    size_t first = find_first_record(head);
    const Record *record = &head->records[first];
    reader->separator = head->separator;
    reader->has_header = is_header(reader->request, head, first);
    const Cursor *body = reader->has_header ? &record->after : &record->before;
    reader->body =
        (RowStart){(size_t)((body->at < body->end ? body->at : body->end) - origin), body->line};
    size_t shift = reader->has_header && has_row_names(head, first);
    reader->width = shift ? record->count + 1 : find_width(head, first);
    reader->names = ARENA_NEW(cx, &reader->arena, Slice, reader->width);
    reader->columns = ARENA_NEW(cx, &reader->arena, Column, reader->width);
    if (reader->arena.failed)
        return false;
    Notation any = {.decimal = '.', .both = true};
    for (size_t column = 0; column < reader->width; column++) {
        reader->columns[column].kind = guess_kind(head, first + reader->has_header, column, &any);
        if (!name_column(cx, reader, head, first, column, shift))
            return false;
    }
    char decimal = choose_decimal(reader, any.shown);
    reader->notation = (Notation){.decimal = decimal ? decimal : '.',
                                  .both = head->separator != ',' && !reader->request->decimal};
    return true;
}

static bool split_view(Context *cx, const TableRequest *request, Head *head, Cursor cursor,
                       bool whole)
{
    char separator = take_separator_line(&cursor);
    if (request->separator)
        separator = request->separator;
    return separator ? split_head(cx, head, cursor, separator, whole)
                     : split_by_best_separator(cx, head, cursor, whole);
}

bool find_layout(Context *cx, TableReader *reader, const DataFile *file, size_t start, bool whole,
                 bool *enough)
{
    Head *head = NEW(cx, Head, 1);
    FileView view = {0};
    bool ok = head;
    *enough = false;
    for (size_t size = HEAD_BYTES; ok && !*enough && view.count < file->size; size *= 4) {
        ok = file_view(cx, file, 0, size < file->size ? size : file->size, &view) && keep_going(cx);
        if (!ok)
            break;
        Cursor cursor = cursor_over(file, &view, 0, 1);
        cursor.at += start;
        bool all = whole && view.count == file->size;
        ok = split_view(cx, reader->request, head, cursor, all);
        *enough = all || head->count >= (view.count < LARGE_HEAD ? FEWEST_RECORDS : 3);
        if (ok && !*enough && size >= MAX_ROW_BYTES)
            ok = fail_long_row(cx, file->name,
                               head->count ? head->records[head->count - 1].after.line : 1);
    }
    if (ok && (*enough || whole))
        ok = head->count ? describe(cx, reader, head, view.items) : fail_no_rows(cx, file->name);
    if (head)
        mem_free(head->cells.items);
    mem_free(head);
    mem_free(view.items);
    return ok;
}
