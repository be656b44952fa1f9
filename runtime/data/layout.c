/* runtime/data/layout.c: works out from a table's first rows where its data start, its decimal
 * mark, and what its columns are called and seem to hold. */
#include <stdio.h>

#include "runtime/data/head.h"
#include "runtime/data/margins.h"

enum { FEWEST_RECORDS = 16, LARGE_HEAD = 1 << 20 };

/* A percent sign changes the value, so a column has it only if most of its numbers do. */
static const char *guess_sign(const Head *head, size_t body, size_t column)
{
    const char *sign = NULL;
    size_t signed_count = 0;
    for (size_t i = body; i < head->count; i++) {
        if (content_at(head, i, column) != HOLDS_NUMBER)
            continue;
        if (!sign)
            sign = cell_at(head, i, column)->sign;
        signed_count += cell_at(head, i, column)->sign == percent_sign;
    }
    bool rare = 2 * signed_count < count_content(head, body, column, HOLDS_NUMBER);
    return sign == percent_sign && rare ? NULL : sign;
}

static ColumnKind guess_kind(const Head *head, size_t body, size_t column, Notation *notation)
{
    size_t texts = 0, numbers = 0, words = 0;
    Notation own = *notation;
    for (size_t i = body; i < head->count; i++) {
        Content content = content_at(head, i, column);
        if (content == HOLDS_NUMBER)
            judge_cell(cell_at(head, i, column)->cell, &own);
        numbers += content == HOLDS_NUMBER;
        texts += content == HOLDS_TEXT;
        words +=
            column < head->records[i].count && !cell_is_missing(&cell_at(head, i, column)->cell);
    }
    if (texts || (words && !numbers))
        return KIND_GUESSED_TEXTS;
    *notation = own;
    return KIND_GUESSED_NUMBERS;
}

static bool name_column(Context *cx, TableReader *reader, const Head *head, Heading heading,
                        size_t column)
{
    Slice name = {"", 0};
    char invented[24];
    if (reader->has_header && column >= heading.row_names) {
        Cell *cell = &cell_at(head, heading.first, column - heading.row_names)->cell;
        const Cursor *cursor = &head->records[heading.first].before;
        if (!cell_check_quotes(cx, cursor, cell) || !cell_check_text(cx, cursor, cell))
            return false;
        name = cell_text(cell);
    }
    bool unnamed = !slice_trim(name).length;
    /* The latter is what pandas calls row numbers that it has read and written again. */
    if (reader->has_header &&
        ((unnamed && column == 0) || slice_equal(name, slice_of("Unnamed: 0"))))
        reader->columns[column].kind = KIND_SKIPPED;
    else if (reader->has_header && unnamed &&
             count_content(head, heading.body, column, HOLDS_NOTHING) == head->count - heading.body)
        reader->columns[column].kind = KIND_EMPTY;
    if (unnamed)
        name = (Slice){invented, (size_t)snprintf(invented, sizeof invented, "x%zu", column + 1)};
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
    if (reader->separator == ';')
        return shown == SAW_OPEN_COMMA ? ',' : 0;
    return shown == SAW_OPEN_POINT ? '.' : 0;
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

/* Files that were joined repeat their header, which can be no data if it stands above numbers. */
static bool remember_header(Context *cx, TableReader *reader, const Head *head, Heading heading)
{
    const Record *header = &head->records[heading.first];
    for (size_t column = 0; reader->has_header && column < header->span; column++) {
        if (content_at(head, heading.first, column) != HOLDS_TEXT ||
            !is_numeric(head, heading.body, column))
            continue;
        Slice line = {header->before.at, (size_t)(header->after.at - header->before.at)};
        while (is_line_end(line.chars[line.length - 1]))
            line.length--;
        reader->header_line = slice_copy(cx, &reader->arena, line);
        return reader->header_line.chars;
    }
    return true;
}

/* Leaves the records from `body` on that are data. */
static void drop_asides(const TableReader *reader, Head *head, size_t body)
{
    size_t kept = body;
    for (size_t i = body; i < head->count; i++) {
        Cursor cursor = head->records[i].before;
        if (!skip_aside(&cursor, reader->header_line, reader->width))
            head->records[kept++] = head->records[i];
    }
    head->count = kept;
}

/* Where even the numbers are in quotes, quotes do not make a text of NA. */
static bool quotes_everything(const Head *head, size_t first)
{
    bool numbers = false;
    for (size_t i = first; i < head->count; i++) {
        for (size_t column = 0; column < head->records[i].span; column++) {
            const HeadCell *own = cell_at(head, i, column);
            if (!own->cell.quoted && own->content != HOLDS_NOTHING)
                return false;
            numbers |= own->content == HOLDS_NUMBER;
        }
    }
    return numbers;
}

/* A spreadsheet that has opened a table with the wrong separator saves each row as one cell. */
static bool check_divided(Context *cx, const TableReader *reader, const Head *head, size_t first)
{
    if (reader->width > 1 || reader->request->separator || head->count - first < 3)
        return true;
    for (const char *separator = ",;"; *separator; separator++) {
        size_t i = first;
        for (; i < head->count; i++) {
            const HeadCell *own = cell_at(head, i, 0);
            if (!own->cell.quoted || !memchr(own->cell.raw.chars, *separator, own->cell.raw.length))
                break;
        }
        const Cursor *cursor = &head->records[first].before;
        if (i == head->count && count_content(head, first + 1, 0, HOLDS_NUMBER) == 0)
            return fail_at(
                cx, cursor, cursor->at,
                "each row is one cell in quotes, with the separator inside\nnote: take "
                "the outer quotes off; or, if one column is meant, add separator = \",\"");
    }
    return true;
}

static bool describe(Context *cx, TableReader *reader, Head *head, const char *origin)
{
    Heading heading;
    if (!find_heading(cx, reader->request, head, &heading))
        return false;
    const Record *first = &head->records[heading.first];
    reader->separator = head->separator;
    reader->has_header = heading.body > heading.first;
    Cursor body = reader->has_header ? head->records[heading.body - 1].after : first->before;
    reader->body =
        (RowStart){(size_t)((body.at < body.end ? body.at : body.end) - origin), body.line};
    if (!remember_header(cx, reader, head, heading))
        return false;
    reader->width = heading.row_names ? first->count + 1 : find_width(head, heading.first);
    drop_asides(reader, head, heading.body + !reader->has_header);
    reader->quotes_everything = quotes_everything(head, heading.first);
    reader->names = ARENA_NEW(cx, &reader->arena, Slice, reader->width);
    reader->columns = ARENA_NEW(cx, &reader->arena, Column, reader->width);
    if (reader->arena.failed || !check_divided(cx, reader, head, heading.first))
        return false;
    Notation any = {.decimal = '.', .both = true};
    for (size_t column = 0; column < reader->width; column++) {
        reader->columns[column].kind = guess_kind(head, heading.body, column, &any);
        reader->columns[column].sign = guess_sign(head, heading.body, column);
        if (!name_column(cx, reader, head, heading, column))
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
    skip_long_comment(&cursor, MOST_RECORDS / 2);
    if (!split_head(cx, head, cursor, request->separator ? request->separator : separator, whole))
        return false;
    cursor.separator = head->separator;
    const char *footer = whole ? find_footer(cursor) : cursor.end;
    while (head->count && head->records[head->count - 1].before.at >= footer)
        head->count--;
    head->usual = usual_count(head);
    return true;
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
