/* runtime/data/cells.c: one cell at a time. */
#include "runtime/data/cells.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "runtime/data/numeral.h"

enum { LONGEST_MISSING = 4 };
static const Slice missing_words[] = {{"NA", 2},   {"N/A", 3}, {"n/a", 3}, {"#N/A", 4},
                                      {"<NA>", 4}, {"NaN", 3}, {"nan", 3}, {"null", 4},
                                      {"NULL", 4}, {"\\N", 2}, {"?", 1}};
/* Python's, SAS's and Stata's, and the World Bank's, which among texts may be meant as they stand.
 */
static const Slice missing_numbers[] = {{"None", 4}, {"n.a.", 4}, {".", 1}, {"..", 2}};

Cursor cursor_over(const DataFile *file, const FileView *view, char separator, size_t line)
{
    return (Cursor){file->name,  view->items, view->items + view->count, separator, line,
                    view->items, line};
}

static char *skip_blanks(char *at, char separator)
{
    while (*at == ' ' || (*at == '\t' && separator != '\t'))
        at++;
    return at;
}

static char *find_cell_end(char *at, char separator)
{
    char other = separator == ' ' ? '\t' : separator;
    while (*at != separator && *at != other && !is_line_end(*at))
        at++;
    return at;
}

static char *take_quoted(Cursor *cursor, Cell *cell)
{
    char *at = cell->start + 1;
    for (; at < cursor->end && (at[0] != '"' || at[1] == '"'); at++) {
        if (*at == '"') {
            cell->doubled_quotes = true;
            at++;
        } else if (*at <= '\r') {
            cursor->line += ends_line(at);
        }
    }
    cell->raw = (Slice){cell->start + 1, (size_t)(at - cell->start - 1)};
    if (at == cursor->end) {
        cell->flaw = CELL_UNCLOSED;
        return at;
    }
    char *stop = find_cell_end(++at, cursor->separator);
    if (stop > at && slice_trim((Slice){at, (size_t)(stop - at)}).length)
        cell->flaw = CELL_TRAILED;
    return stop;
}

Cell cursor_take_cell(Cursor *cursor)
{
    Cell cell = {.start = skip_blanks(cursor->at, cursor->separator)};
    char *stop;
    cell.quoted = *cell.start == '"';
    if (cell.quoted) {
        stop = take_quoted(cursor, &cell);
    } else {
        stop = find_cell_end(cell.start, cursor->separator);
        cell.raw = slice_trim((Slice){cell.start, (size_t)(stop - cell.start)});
    }
    cursor->at = cursor->separator == ' ' ? skip_blanks(stop, ' ') : stop;
    cell.last = is_line_end(*cursor->at);
    if (cell.last)
        cursor_end_line(cursor);
    else if (cursor->separator != ' ')
        cursor->at++;
    return cell;
}

bool fail_at(Context *cx, const Cursor *cursor, const char *place, const char *format, ...)
{
    size_t line = cursor->row_line, column = 1;
    for (const char *at = cursor->row_start; at < place; at++) {
        line += ends_line(at);
        column = ends_line(at) ? 1 : column + ((*at & 0xc0) != 0x80);
    }
    char cause[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    return fail(cx, "%s:%zu:%zu: %s", cursor->name, line, column, cause);
}

bool cell_check_quotes(Context *cx, const Cursor *cursor, const Cell *cell)
{
    if (cell->flaw == CELL_UNCLOSED)
        return fail_at(cx, cursor, cell->start, "the quote that opens this cell is never closed");
    if (cell->flaw == CELL_TRAILED)
        return fail_at(cx, cursor, cell->start,
                       "the cell %s goes on after its closing quote\n"
                       "note: inside quotes, a quote is written twice, and not with a backslash",
                       slice_text(cell->raw).chars);
    return true;
}

bool cell_check_text(Context *cx, const Cursor *cursor, const Cell *cell)
{
    if (slice_is_text(cell->raw))
        return true;
    if (memchr(cell->raw.chars, 0, cell->raw.length))
        return fail_at(cx, cursor, cell->start, "the cell %s holds a zero byte, so it is not text",
                       slice_text(cell->raw).chars);
    return fail_at(cx, cursor, cell->start,
                   "the cell %s is not UTF-8 text\nnote: save the file as UTF-8, or name its "
                   "encoding, as in encoding = \"windows-1252\"",
                   slice_text(cell->raw).chars);
}

/* Whether a spreadsheet could run the text, once any apostrophes ahead of it are gone. */
static bool hides_formula(Slice text)
{
    size_t i = 0;
    while (i < text.length && (text.chars[i] == '\'' || text.chars[i] == ' '))
        i++;
    return i < text.length && text.chars[i] && strchr("=+-@\t\r\n", text.chars[i]);
}

Slice cell_text(Cell *cell)
{
    Slice text = cell->raw;
    if (cell->doubled_quotes) {
        char *chars = cell->start + 1;
        text.length = 0;
        for (size_t i = 0; i < cell->raw.length; i += 1 + (chars[text.length - 1] == '"'))
            chars[text.length++] = chars[i];
        memset(chars + text.length, '"', cell->raw.length - text.length); /* keeps fail_at() true */
        cell->raw = text;
    }
    if (cell->quoted && text.length && text.chars[0] == '\'' && hides_formula(text))
        return (Slice){text.chars + 1, text.length - 1};
    return text;
}

bool cell_is_missing(const Cell *cell)
{
    Slice text = cell->raw;
    if (!text.length || text.length > LONGEST_MISSING || cell->quoted)
        return !text.length;
#pragma GCC unroll 16 /* so that each is a comparison with a constant */
    for (size_t i = 0; i < COUNT_OF(missing_words); i++)
        if (slice_equal(missing_words[i], text))
            return true;
    return false;
}

static bool is_among(Slice text, const Slice *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text.length == words[i].length && (*text.chars | 0x20) == (*words[i].chars | 0x20) &&
            strncasecmp(text.chars, words[i].chars, text.length) == 0)
            return true;
    return false;
}

bool is_missing_number(Slice text)
{
    return text.length <= LONGEST_MISSING &&
           (text.length == 0 || is_among(text, missing_words, COUNT_OF(missing_words)) ||
            is_among(text, missing_numbers, COUNT_OF(missing_numbers)));
}

static bool needs_quotes(Slice text)
{
    if (is_missing_number(text) || slice_trim(text).length != text.length)
        return true;
    for (size_t i = 0; i < text.length; i++)
        if (strchr(",;:\t|\"=\r\n", text.chars[i]))
            return true;
    char first = (char)(text.chars[0] | 0x20);
    return first < 'a' || first > 'z';
}

void cell_write(Buffer *to, Slice text)
{
    if (!needs_quotes(text)) {
        buffer_add(to, text.chars, text.length);
        return;
    }
    double number;
    bool guard =
        hides_formula(text) &&
        !(numeral_read(text, &(Notation){.decimal = '.'}, &number) && is_digit(text.chars[1]));
    buffer_puts(to, guard ? "\"'" : "\"");
    for (const char *quote; (quote = memchr(text.chars, '"', text.length));) {
        size_t length = (size_t)(quote + 1 - text.chars);
        buffer_add(to, text.chars, length);
        buffer_puts(to, "\"");
        text = (Slice){quote + 1, text.length - length};
    }
    buffer_add(to, text.chars, text.length);
    buffer_puts(to, "\"");
}
