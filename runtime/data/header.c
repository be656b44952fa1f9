/* runtime/data/header.c: tells a table's titles, header and units from its first rows of data. */
#include <stdlib.h>

#include "runtime/data/head.h"

enum { FIRST_YEAR = 1800, LAST_YEAR = 2200, FEWEST_WITNESSES = 6 };

typedef enum { SEEMS_UNCLEAR, SEEMS_DATA, SEEMS_HEADER } Semblance;

/* Judges a record by the columns that hold numbers in the records from `below` on. */
static Semblance semblance(const Head *head, size_t record, size_t below)
{
    Semblance seems = SEEMS_UNCLEAR;
    size_t quoted = 0, numbers = 0;
    for (size_t column = 0; column < head->records[record].span; column++) {
        const HeadCell *own = cell_at(head, record, column);
        bool numeric = is_numeric(head, below, column);
        bool lone_sign = own->sign == percent_sign && numeric &&
                         content_at(head, below, column) == HOLDS_NUMBER &&
                         !cell_at(head, below, column)->sign;
        if ((own->content == HOLDS_TEXT && numeric) || lone_sign)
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
    /* A comment may be as wide as the table. The last one is the header if no other follows. */
    size_t plain = first;
    while (plain < head->count && *head->records[plain].before.at == '#')
        plain++;
    if (plain < head->count && semblance(head, plain, plain + 1) == SEEMS_HEADER)
        first = plain;
    else if (plain > first && plain < head->count && head->records[plain - 1].span >= span &&
             head->records[plain - 1].before.at[1] == ' ' && !count_numbers(head, plain - 1))
        first = plain - 1;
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

/* The value of a cell that has nothing but a few digits, or else -1. */
static long whole_number_at(const Head *head, size_t record, size_t column)
{
    if (content_at(head, record, column) != HOLDS_NUMBER)
        return -1;
    Slice text = cell_at(head, record, column)->cell.raw;
    bool digits = text.length < 10 && strspn(text.chars, "0123456789") == text.length;
    return digits ? strtol(text.chars, NULL, 10) : -1;
}

/* pandas writes 0,1,2 above a matrix, with an empty cell ahead if it numbers the rows too. */
static bool counts_from_zero(const Head *head, size_t record)
{
    size_t from = content_at(head, record, 0) == HOLDS_NOTHING, to = from;
    while (whole_number_at(head, record, to) == (long)(to - from))
        to++;
    if (to - from != count_numbers(head, record))
        return false;
    if (from)
        return to == head->records[record].count;
    for (size_t i = record + 1; i < head->count; i++)
        for (size_t column = 0; column < to; column++)
            if (whole_number_at(head, i, column) >= 0)
                return false;
    return to > 1 && to * (head->count - record - 1) >= FEWEST_WITNESSES;
}

static bool is_year(long number)
{
    return number >= FIRST_YEAR && number <= LAST_YEAR;
}

/* As in country,2020,2021: all its numbers are rising years, and those just below are not. */
static bool names_years(const Head *head, size_t record)
{
    size_t years = 0, years_below = 0;
    long last = 0;
    for (size_t column = 0; column < head->records[record].span; column++) {
        long year = whole_number_at(head, record, column);
        if (!is_year(year) || year <= last || (last && year > last + 10))
            continue;
        last = year;
        years++;
        for (size_t i = record + 1; i < head->count; i++)
            years_below += is_year(whole_number_at(head, i, column));
    }
    return years > 1 && years == count_numbers(head, record) && record + 1 < head->count &&
           4 * years_below < years * (head->count - record - 1);
}

static bool same_cell(const Head *head, size_t a, size_t b, size_t column)
{
    return content_at(head, b, column) != HOLDS_NOTHING &&
           slice_equal(cell_at(head, a, column)->cell.raw, cell_at(head, b, column)->cell.raw);
}

/* In a table of texts, a name is not among the values of its column. */
static bool recurs_below(const Head *head, size_t record)
{
    size_t recurring = 0, span = head->records[record].span, repeats = 0;
    for (size_t column = 0; column < span; column++) {
        size_t count = 0;
        for (size_t i = record + 1; i < head->count; i++)
            count += same_cell(head, record, i, column);
        recurring += count > 0;
        repeats += count > 1 ? count : 0;
    }
    return 2 * recurring > span && repeats >= FEWEST_WITNESSES;
}

static bool is_header(const TableRequest *request, const Head *head, size_t record)
{
    if (request->header != HEADER_GUESSED)
        return request->header == HEADER_PRESENT;
    if (record + 1 == head->count && count_content(head, record, 0, HOLDS_TEXT))
        return true;
    Semblance seems = semblance(head, record, record + 1);
    if (seems == SEEMS_HEADER || names_a_request(request, head, record))
        return true;
    return seems == SEEMS_UNCLEAR ? !recurs_below(head, record)
                                  : counts_from_zero(head, record) || names_years(head, record);
}

/* R's write.table() gives each row a name in quotes, for which the header has no cell. R and
 * pandas print a table likewise, with blanks above the rows' numbers. */
static bool has_row_names(const Head *head, size_t header)
{
    bool printed = head->separator == ' ' && *head->records[header].before.at == ' ';
    for (size_t i = header + 1; i < head->count; i++)
        if (head->records[i].count != head->records[header].count + 1 ||
            !(cell_at(head, i, 0)->cell.quoted || (printed && whole_number_at(head, i, 0) >= 0)))
            return false;
    size_t last = head->records[header].count;
    return count_content(head, header + 1, last, HOLDS_NOTHING) < head->count - header - 1;
}

static bool is_unit(Slice text)
{
    static const char units[] =
        " - % ‰ $ € £ ¥ EUR USD GBP CHF mg g kg t lb lbs oz nm µm mm cm m km in ft mi m2 m² m3 m³ "
        "ha ml mL l L ms s sec min h d days years yr ° °C °F deg degC K Hz kHz V mV A mA W kW kWh "
        "J kJ kcal N Pa hPa kPa MPa bar psi mmHg m/s km/h mph rpm ppm dB mol mg/L mg/dL g/L ";
    char word[16] = " ";
    char first = text.chars[0], last = text.chars[text.length - 1];
    if ((first == '(' && last == ')') || (first == '[' && last == ']'))
        return !is_digit(text.chars[1]); /* not an accountant's (2.5) */
    if (text.length > sizeof word - 3 || memchr(text.chars, ' ', text.length))
        return false;
    *(char *)mempcpy(word + 1, text.chars, text.length) = ' ';
    return !memchr(text.chars, 0, text.length) && strstr(units, word);
}

/* A row of nothing but dashes and units, one of which, if there are any, is above numbers. */
static bool holds_units(const Head *head, size_t record)
{
    bool measures = false, dashes = true;
    for (size_t column = 0; column < head->records[record].span; column++) {
        const HeadCell *own = cell_at(head, record, column);
        Slice text = slice_trim(own->cell.raw);
        if (own->content == HOLDS_NOTHING)
            continue;
        if (own->content != HOLDS_TEXT || own->cell.flaw || !is_unit(text))
            return false;
        dashes &= *text.chars == '-';
        measures |= *text.chars != '-' && is_numeric(head, record + 1, column);
    }
    return measures || dashes;
}

/* A record with no numbers, and with texts above two or more columns of nothing else. */
static bool is_second_header(const Head *head, size_t record)
{
    size_t names = 0;
    for (size_t column = 0; column < head->records[record].span; column++)
        names += content_at(head, record, column) == HOLDS_TEXT &&
                 is_numeric(head, record + 1, column) &&
                 !count_content(head, record + 1, column, HOLDS_TEXT);
    return names > 1 && !count_numbers(head, record);
}

/* Of several rows that could each be the header, the last is if it has a name that is asked for. */
static bool pass_extra_headers(Context *cx, const TableRequest *request, const Head *head,
                               Heading *heading)
{
    size_t last = heading->body;
    if (last < head->count && holds_units(head, last)) {
        heading->body++;
        return true;
    }
    if (request->header == HEADER_PRESENT)
        return true;
    while (last < head->count && !is_second_header(head, last) && count_numbers(head, last) < 2 &&
           semblance(head, last, last + 1) == SEEMS_HEADER)
        last++;
    if (last == head->count || !is_second_header(head, last))
        return true;
    const Cursor *cursor = &head->records[last].before;
    if (!names_a_request(request, head, last))
        return fail_at(cx, cursor, cursor->at,
                       "this row has texts where those below have numbers, so the table seems to "
                       "have a second header or a row of units\nnote: leave one row of names, and "
                       "put a blank line below any titles; "
                       "if this row is data, add header = true");
    *heading = (Heading){.first = last, .body = last + 1};
    return true;
}

/* NumPy starts a header with "# ", which between spaces is a cell too many. */
static void drop_comment_mark(Head *head)
{
    for (Record *record = head->records; record < head->records + head->count; record++) {
        if (strncmp(record->before.at, "# ", 2) != 0)
            return;
        if (record + 1 < head->records + head->count && record->count == record[1].count + 1 &&
            record->span == record->count && record->filled > 1 && *record[1].before.at != '#') {
            record->first++;
            record->count--;
            record->filled--;
            record->span--;
            head->usual = usual_count(head);
        }
    }
}

bool find_heading(Context *cx, const TableRequest *request, Head *head, Heading *heading)
{
    if (head->separator == ' ' && request->header != HEADER_ABSENT)
        drop_comment_mark(head);
    size_t first = find_first_record(head);
    *heading = (Heading){.first = first, .body = first};
    if (!is_header(request, head, first))
        return true;
    heading->body++;
    heading->row_names = has_row_names(head, first);
    return heading->row_names || pass_extra_headers(cx, request, head, heading);
}
