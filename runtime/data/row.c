/* runtime/data/row.c: turns the cells of a row into numbers. Runs of plain numerals take a fast
 * path, which leaves any cell that it is unsure of to the general one. */
#include "runtime/data/row.h"

#include <math.h>
#include <strings.h>

/* One cell on its way through the slow path. */
typedef struct {
    Context *cx;
    const TableReader *reader;
    Seat *seat;
    const Cursor *cursor;
    size_t position;
    Cell cell;
} Visit;

static bool fail_cell(const Visit *visit, const char *problem, const char *detail)
{
    return cell_check_text(visit->cx, visit->cursor, &visit->cell) &&
           fail_at(visit->cx, visit->cursor, visit->cell.start, "%s in column %s %s%s",
                   slice_text(visit->cell.raw).chars,
                   slice_text(visit->reader->names[visit->position]).chars, problem, detail);
}

static bool is_word(Slice text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.chars, word, text.length) == 0;
}

/* What stands for a number without saying which: a dash, a bound, an accountant's negative, or a
 * spreadsheet's error. */
static bool is_disguised_number(Slice text, Notation *notation)
{
    double number;
    char first = text.chars[0], last = text.chars[text.length - 1];
    if (is_word(text, "-") || is_word(text, "--") || is_word(text, "–") || is_word(text, "—"))
        return true;
    if (first == '(' && last == ')')
        return numeral_read((Slice){text.chars + 1, text.length - 2}, notation, &number);
    if (first == '<' || first == '>')
        return numeral_read(slice_trim((Slice){text.chars + 1, text.length - 1}), notation,
                            &number);
    if (last == '-')
        return numeral_read((Slice){text.chars, text.length - 1}, notation, &number);
    return first == '#' && (last == '!' || last == '?');
}

Tally tally_text(const Column *column, Slice text, Notation notation)
{
    double number;
    text = slice_trim(text);
    if (is_missing_number(text))
        return (Tally){.missing = 1};
    if (numeral_read(text, &notation, &number))
        return (Tally){0};
    const char *sign = amount_read(text, &notation, &number);
    if (sign && sign == column->sign)
        return (Tally){0};
    return (Tally){.texts = 1, .disguised = sign || is_disguised_number(text, &notation)};
}

static bool has_digit(Slice text)
{
    if (memmem(text.chars, text.length, "\xef\xbc", 2)) /* the wide forms of ASCII */
        return true;
    for (size_t i = 0; i < text.length; i++)
        if (is_digit(text.chars[i]))
            return true;
    return false;
}

/* A text where a number is wanted. One with a digit may be a slip of the hand, and so is never
 * taken for a missing cell. */
static bool read_stranger(const Visit *visit, const Column *column, Slice text, double *number)
{
    Notation notation = visit->seat->notation;
    const char *sign = amount_read(text, &notation, number);
    *number = NAN;
    if (sign)
        return fail_cell(visit, "has another sign than the numbers above it: ", sign);
    if (speaks_of_totals(text) && visit->position == 0)
        return fail_cell(visit, "is not a number",
                         "\nnote: a row of totals is no example, so take it out of the file");
    if (has_digit(text))
        return fail_cell(
            visit, "is not a number",
            column->kind == KIND_NUMBERS
                ? ""
                : ", unlike the cells around it\nnote: mend or empty the cell; or keep "
                  "the column, drop it, or declare it as a set of texts");
    return visit->reader->request->unknown_is_missing ||
           fail_cell(visit, "is not a number",
                     "\nnote: mend or empty the cell; unknown = \"missing\" reads such words as "
                     "missing cells");
}

static bool check_number(const Visit *visit, const Column *column, double number)
{
    const ColumnSet *set = column->set;
    if (!set)
        return isfinite(number) || fail_cell(visit, "is not a finite number", "");
    return (set->holds ? set->holds(set->set, number) : isfinite(number)) ||
           fail_cell(visit, "is not in ", set->name);
}

static bool read_number(const Visit *visit, const Column *column, double *number)
{
    Notation *notation = &visit->seat->notation;
    Tally *tally = &visit->seat->tallies[visit->position];
    Slice text = slice_trim(visit->cell.raw);
    if (numeral_read(text, notation, number)) {
        if (column->sign == percent_sign && *number != 0)
            return fail_cell(visit, "has no percent sign, unlike the cells around it", "");
        return check_number(visit, column, *number);
    }
    if (column->sign && amount_read(text, notation, number) == column->sign)
        return check_number(visit, column, *number);
    if (is_missing_number(text)) {
        tally->missing++;
        *number = NAN;
        return true;
    }
    if (!notation->decimal && notation->shown & (SAW_OPEN_POINT | SAW_OPEN_COMMA))
        return fail_cell(
            visit, "can be read in two ways, since its mark may set thousands apart",
            "\nnote: say which the decimal mark is: decimal = \".\" or decimal = \",\"");
    if (column->kind == KIND_NUMBERS && (is_word(text, "true") || is_word(text, "false"))) {
        *number = is_word(text, "true");
        return check_number(visit, column, *number);
    }
    if (column->kind != KIND_GUESSED_NUMBERS)
        return read_stranger(visit, column, text, number);
    tally_add(tally, tally_text(column, text, *notation));
    *number = NAN;
    return true;
}

static bool fail_outsider(const Visit *visit, const ColumnSet *set, Slice text)
{
    /* U+0300 to U+033F, which look the same in the message. */
    bool accents = memchr(text.chars, '\xcc', text.length) || strchr(set->name, '\xcc');
    if (!cell_check_text(visit->cx, visit->cursor, &visit->cell))
        return false;
    fail_cell(visit, "is not in ", set->name);
    return fail(visit->cx, "%s\nnote: %s", visit->cx->fault.message,
                accents ? "here or in the set, an accent is a character of its own; save both in "
                          "Unicode's composed form, NFC"
                        : "unknown = \"missing\", or --unknown missing, makes it a missing cell");
}

static bool read_member(const Visit *visit, const Column *column, Slice text, double *number)
{
    bool missing = cell_is_missing(&visit->cell);
    size_t position =
        missing ? matcher_find_exact(column->members, text) : matcher_find(column->members, text);
    if (missing && !text.length && !visit->cell.quoted)
        position = NOT_FOUND;
    *number = position < AMBIGUOUS ? (double)position + 1 : NAN;
    if (position == AMBIGUOUS)
        return fail_cell(visit, "could be more than one member of ", column->set->name);
    if (position != NOT_FOUND || cell_is_missing(&(Cell){.raw = text}))
        return true;
    if (visit->reader->request->unknown_is_missing)
        return cell_check_text(visit->cx, visit->cursor, &visit->cell);
    return fail_outsider(visit, column->set, text);
}

static bool read_text(const Visit *visit, const Column *column, Slice text, double *number)
{
    Seat *seat = visit->seat;
    Tally *tally = &seat->tallies[visit->position];
    if (cell_is_missing(&visit->cell)) {
        tally->missing++;
        *number = NAN;
        return true;
    }
    size_t entry = dictionary_add(visit->cx, &seat->texts, (uint32_t)visit->position, text);
    if (entry >= seat->counts_as.count &&
        (entry == NOT_FOUND || !cell_check_text(visit->cx, visit->cursor, &visit->cell) ||
         !PUSH(visit->cx, &seat->counts_as, tally_text(column, text, seat->notation))))
        return false;
    tally_add(tally, seat->counts_as.items[entry]);
    *number = (double)entry;
    return true;
}

static bool read_cell(Visit *visit, double *const cells[])
{
    const Column *column = &visit->reader->columns[visit->position];
    if (visit->cell.flaw)
        return cell_check_quotes(visit->cx, visit->cursor, &visit->cell);
    Slice text = cell_text(&visit->cell);
    if (column->kept_slot) {
        if (!cell_check_text(visit->cx, visit->cursor, &visit->cell))
            return false;
        visit->seat->kept[column->kept_slot - 1] = text;
    }
    if (column->kind == KIND_SKIPPED)
        return true;
    if (column->kind == KIND_EMPTY)
        return !text.length || fail_cell(visit, "stands under no name in the header", "");
    if (column->kind == KIND_GUESSED_TEXTS && visit->reader->quotes_everything)
        visit->cell.quoted = false;
    double *number = &cells[column->role][column->slot];
    bool ok = column->kind == KIND_MEMBERS         ? read_member(visit, column, text, number)
              : column->kind == KIND_GUESSED_TEXTS ? read_text(visit, column, text, number)
                                                   : read_number(visit, column, number);
    if (ok && isnan(*number))
        visit->seat->has_missing[column->role] = true;
    return ok;
}

static bool fail_width(Context *cx, const TableReader *reader, const Cursor *cursor,
                       const char *place, size_t count)
{
    const char *model = reader->has_header ? "the header" : "the first row";
    if (count < reader->width)
        return fail_at(cx, cursor, place,
                       "this row has %zu cell%s, but %s has %zu: it ends before column %s%s", count,
                       count == 1 ? "" : "s", model, reader->width,
                       slice_text(reader->names[count]).chars,
                       count == 1 && !is_digit(*cursor->row_start)
                           ? "\nnote: notes below a table need a blank line above them"
                           : "");
    return fail_at(cx, cursor, place,
                   "this row has %zu cells, but %s has %zu\nnote: a cell that holds the separator "
                   "needs quotes, and each column a name; if the separator is not %s, name it, as "
                   "in separator = \";\"",
                   count, model, reader->width, slice_text((Slice){&reader->separator, 1}).chars);
}

/* Empty cells may follow the last column. */
static bool finish_row(Context *cx, const TableReader *reader, Cursor *cursor)
{
    const char *excess = NULL;
    size_t count = reader->width;
    for (Cell cell = {0}; !cell.last; count++) {
        cell = cursor_take_cell(cursor);
        if (!excess && (cell.raw.length || cell.flaw))
            excess = cell.start;
    }
    return !excess || fail_width(cx, reader, cursor, excess, count);
}

/* Reads columns from `position` on for as long as they hold plain numbers, and gives the position
 * of the first that does not. If that is the width, the cursor is at the line end. */
static size_t read_plain_numbers(const TableReader *reader, Seat *seat, Cursor *cursor,
                                 size_t position, double *const cells[])
{
    const char separator = reader->separator;
    const char decimal = seat->notation.decimal == ',' && separator != ',' ? ',' : '.';
    const Column *column = reader->columns + position, *last = reader->columns + reader->width - 1;
    const char *at = cursor->at;
    unsigned all_shown = 0, shown;
    for (double number; column->quick;) {
        bool quoted = *at == '"';
        const char *stop = quoted ? numeral_scan(at + 1, decimal, &number, &shown)
                                  : numeral_scan(at, decimal, &number, &shown);
        if (!stop || (quoted && *stop++ != '"'))
            break;
        if (column == last ? !is_line_end(*stop) : *stop != separator)
            break;
        if (column->set && column->set->holds && !column->set->holds(column->set->set, number))
            break;
        cells[column->role][column->slot] = number;
        all_shown |= shown;
        if (column++ == last) {
            at = stop;
            break;
        }
        at = stop + 1;
    }
    seat->notation.shown |= decimal == ',' ? all_shown << 1 : all_shown;
    cursor->at += at - cursor->at;
    return (size_t)(column - reader->columns);
}

bool read_row(Context *cx, const TableReader *reader, Seat *seat, Cursor *cursor,
              double *const cells[])
{
    Visit visit = {.cx = cx, .reader = reader, .seat = seat, .cursor = cursor};
    for (; visit.position < reader->width; visit.position++) {
        if (reader->columns[visit.position].quick)
            visit.position = read_plain_numbers(reader, seat, cursor, visit.position, cells);
        if (visit.position == reader->width) {
            cursor_end_line(cursor);
            return true;
        }
        visit.cell = cursor_take_cell(cursor);
        if (visit.cell.last && !visit.cell.flaw && visit.position + 1 < reader->width)
            return fail_width(cx, reader, cursor, visit.cell.start + visit.cell.raw.length,
                              visit.position + 1);
        if (!read_cell(&visit, cells))
            return false;
    }
    return visit.cell.last || finish_row(cx, reader, cursor);
}
