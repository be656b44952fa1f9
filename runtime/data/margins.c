/* runtime/data/margins.c: recognises the lines that hold no data. Whatever could be a damaged row
 * is left to be refused as one. */
#include "runtime/data/margins.h"

#include <strings.h>

#include "runtime/data/numeral.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* Moves to the next line if this one ends at `at`. */
static bool end_line_at(Cursor *cursor, char *at)
{
    if (!is_line_end(*at))
        return false;
    cursor->at = at;
    cursor_end_line(cursor);
    return true;
}

char take_separator_line(Cursor *cursor)
{
    bool quoted = *cursor->at == '"';
    char *at = cursor->at + quoted;
    if (strncasecmp(at, "sep=", 4) != 0 || !at[4] || !strchr("\t;|,", at[4]) ||
        (quoted && at[5] != '"') || !end_line_at(cursor, at + 5 + quoted))
        return 0;
    if (cursor->at > cursor->end)
        cursor->at = cursor->end;
    return at[4];
}

static char *find_line_end(char *at)
{
    while (!is_line_end(*at))
        at++;
    return at;
}

void skip_long_comment(Cursor *cursor, size_t most)
{
    Cursor ahead = *cursor, last = *cursor;
    while (ahead.at < ahead.end && *ahead.at == '#') {
        last = ahead;
        end_line_at(&ahead, find_line_end(ahead.at));
    }
    bool prose = strncmp(last.at, "# ", 2) == 0 || strncmp(cursor->at, "##", 2) == 0;
    if (ahead.at < ahead.end && ahead.line - cursor->line > most && prose)
        *cursor = last;
}

bool skip_ruling(Cursor *cursor)
{
    char *at = cursor->at;
    if (*at == '\x1a') /* with which DOS ends a file */
        return end_line_at(cursor, at + 1);
    if (strncmp(at, "```", 3) == 0)
        return end_line_at(cursor, at + 3 + strspn(at + 3, LETTERS));
    if (*at == '(' && is_digit(at[1])) {
        at += 1 + strspn(at + 1, "0123456789");
        return strncmp(at, " row", 4) == 0 && end_line_at(cursor, at + strspn(at, LETTERS " ()"));
    }
    size_t length = strspn(at, "-=+|:,; \t");
    return (memmem(at, length, "---", 3) || memmem(at, length, "===", 3)) &&
           end_line_at(cursor, at + length);
}

/* How many cells a row has, and how many of them have something in them; `text` is the last such.
 */
typedef struct {
    size_t cells, filled;
    Cell text;
} Extent;

/* Stops early once more than `most` cells are filled. */
static Extent take_row(Cursor *cursor, size_t most)
{
    Extent extent = {0};
    for (Cell cell = {0}; !cell.last && extent.filled <= most; extent.cells++) {
        cell = cursor_take_cell(cursor);
        if (cell.raw.length || cell.flaw) {
            extent.filled++;
            extent.text = cell;
        }
    }
    return extent;
}

static bool repeats_header(const Cursor *cursor, Slice header)
{
    Slice rest = {cursor->at, (size_t)(cursor->end - cursor->at)};
    if (slice_starts(rest, slice_of("\ufeff")))
        rest = (Slice){rest.chars + 3, rest.length - 3};
    return header.length && *rest.chars == *header.chars && slice_starts(rest, header) &&
           is_line_end(rest.chars[header.length]);
}

bool skip_aside(Cursor *cursor, Slice header, size_t width)
{
    const char *at = cursor->at;
    Cursor ahead = *cursor;
    bool aside;
    if (repeats_header(cursor, header))
        aside = !take_row(&ahead, SIZE_MAX).text.flaw;
    else if (is_digit(at[*at == '-']) || (*at >= 'A' && *at <= 'Z') || (*at >= 'a' && *at <= 'z'))
        return false;
    else if (*at == '#')
        aside = at[1] == ' ' && take_row(&ahead, SIZE_MAX).cells < width;
    else
        aside = skip_ruling(&ahead) || take_row(&ahead, 0).filled == 0;
    if (aside)
        *cursor = ahead;
    return aside;
}

/* Prose in one cell, and not just a name in a row of missing cells. Were it the end of a longer
 * cell in quotes, it would have a stray quote. */
static bool is_note(Extent row)
{
    Slice text = row.text.raw;
    if (row.text.flaw || (!row.text.quoted && memchr(text.chars, '"', text.length)) ||
        is_digit(text.chars[*text.chars == '-']))
        return false;
    size_t spaces = 0;
    for (size_t i = 0; i < text.length; i++)
        spaces += text.chars[i] == ' ';
    return memchr(text.chars, ':', text.length) || spaces > (row.cells > 1 ? 2 : 0);
}

/* A row that Hypo wrote would have quotes around such a text, and all its cells. */
static bool calls_itself_note(Extent row)
{
    Slice text = row.text.raw;
    if (row.text.quoted && row.cells > 1)
        return false;
    return slice_starts(text, slice_of("Source:")) || slice_starts(text, slice_of("Note:")) ||
           slice_starts(text, slice_of("Notes:"));
}

const char *find_footer(Cursor cursor)
{
    const char *start = cursor.at, *footer = cursor.end;
    for (char *end = cursor.end; end > start;) {
        end -= is_line_end(end[-1]);
        end -= end > start && end[-1] == '\r' && *end == '\n';
        cursor.at = end;
        while (cursor.at > start && !is_line_end(cursor.at[-1]))
            cursor.at--;
        Cursor line = cursor;
        line.end = end;
        end = cursor.at;
        if (skip_ruling(&line))
            continue;
        Extent row = take_row(&line, 1);
        if (row.filled > 1)
            return footer;
        if (row.filled && !is_note(row))
            break;
        if (!row.filled || calls_itself_note(row))
            footer = end;
    }
    return cursor.end;
}
