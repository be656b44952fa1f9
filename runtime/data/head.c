/* runtime/data/head.c: divides a table's first rows into cells, and so finds its separator. */
#include "runtime/data/head.h"

#include "runtime/data/margins.h"

HeadCell judge_cell(Cell cell, Notation *notation)
{
    double number;
    unsigned shown;
    Slice text = slice_trim(cell.raw);
    if (cell.flaw)
        return (HeadCell){cell, HOLDS_TEXT, NULL};
    if (!text.length)
        return (HeadCell){cell, HOLDS_NOTHING, NULL};
    if (numeral_scan(text.chars, '.', &number, &shown) == text.chars + text.length) {
        notation->shown |= shown;
        return (HeadCell){cell, HOLDS_NUMBER, NULL};
    }
    if (is_missing_number(text))
        return (HeadCell){cell, HOLDS_MISSING, NULL};
    if (numeral_read(text, notation, &number))
        return (HeadCell){cell, HOLDS_NUMBER, NULL};
    const char *sign = amount_read(text, notation, &number);
    return (HeadCell){cell, sign ? HOLDS_NUMBER : HOLDS_TEXT, sign};
}

static bool take_record(Context *cx, Head *head, Cursor *cursor, Record *record)
{
    Notation any = {.decimal = head->separator == ';' ? ',' : '.', .both = true};
    cursor_start_row(cursor);
    *record = (Record){.first = head->cells.count, .before = *cursor};
    for (Cell cell = {0}; !cell.last;) {
        cell = cursor_take_cell(cursor);
        HeadCell judged = judge_cell(cell, &any);
        Content content = judged.content;
        if (record->count++ > MAX_COLUMNS)
            return fail_at(cx, cursor, cursor->row_start, "this row has more than %d cells",
                           MAX_COLUMNS);
        if (content != HOLDS_NOTHING) {
            record->filled++;
            record->span = record->count;
        }
        record->stray_quote |= cell.flaw || (content == HOLDS_TEXT && !cell.quoted &&
                                             memchr(cell.raw.chars, '"', cell.raw.length));
        if (!PUSH(cx, &head->cells, judged))
            return false;
    }
    record->after = *cursor;
    return true;
}

size_t usual_count(const Head *head)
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

static bool split_by(Context *cx, Head *head, Cursor cursor, char separator, bool whole)
{
    head->separator = cursor.separator = separator;
    head->count = head->cells.count = 0;
    for (bool blank = false; cursor.at < cursor.end && head->count < MOST_RECORDS;) {
        if (skip_ruling(&cursor))
            continue;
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

size_t count_content(const Head *head, size_t from, size_t column, Content content)
{
    size_t count = 0;
    for (size_t i = from; i < head->count; i++)
        count += content_at(head, i, column) == content;
    return count;
}

bool is_numeric(const Head *head, size_t from, size_t column)
{
    return count_content(head, from, column, HOLDS_NUMBER) >
           count_content(head, from, column, HOLDS_TEXT);
}

/* Spaces are as likely to stand between the words of a single column, unless they set numbers or
 * quoted texts apart. */
static bool spaces_divide_columns(const Head *head, size_t first, size_t numbers)
{
    size_t bare_texts = 0;
    for (size_t i = 0; i < head->cells.count; i++)
        bare_texts +=
            head->cells.items[i].content == HOLDS_TEXT && !head->cells.items[i].cell.quoted;
    if (3 * numbers >= head->cells.count || !bare_texts)
        return true;
    for (const Record *record = head->records; record < head->records + head->count; record++)
        if (*record->before.at != '#' && record->count != head->usual &&
            (record >= head->records + first || record->count == 1))
            return false;
    for (size_t column = 0; column < head->usual; column++)
        if (is_numeric(head, first + 1, column))
            return true;
    return false;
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
    if (head->separator == ' ' && (undivided || !spaces_divide_columns(head, first, numbers)))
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
        if (!split_by(cx, head, cursor, *separator, whole))
            return false;
        double score = score_separator(head);
        if (score > best_score) {
            best_score = score;
            best = *separator;
        }
    }
    return head->separator == best || split_by(cx, head, cursor, best, whole);
}

bool split_head(Context *cx, Head *head, Cursor cursor, char separator, bool whole)
{
    return separator ? split_by(cx, head, cursor, separator, whole)
                     : split_by_best_separator(cx, head, cursor, whole);
}
