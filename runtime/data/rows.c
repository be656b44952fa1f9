/* runtime/data/rows.c: parses chunks of a table, on all cores, straight into its matrices.
 *
 * A chunk has room for a row on each of its lines; gaps are closed afterwards. Each thread numbers
 * the texts that it meets in its own way, and these numbers are then replaced by sorted positions,
 * so nothing of which thread did what remains. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/base/pool.h"
#include "runtime/data/cells.h"
#include "runtime/data/reader.h"

typedef struct {
    size_t missing, texts;
} Tally;

/* What a thread keeps from chunk to chunk. */
typedef struct {
    FileView view;
    Notation notation;
    bool has_missing[ROLE_LABEL + 1];
    Tally *tallies;          /* by column */
    Slice *kept;             /* of the row at hand */
    Dictionary texts;        /* grouped by column */
    VECTOR(Tally) counts_as; /* by the number of a text */
    uint32_t *ranks;         /* by the number of a text, its position from 1 in its column's set */
    char padding[128];       /* keeps threads off each other's cache lines */
} Seat;

/* What a chunk gave. */
typedef struct {
    size_t first, room, rows;
    const Seat *seat;
    LineMarks lines;
    Buffer kept;
} Yield;

typedef struct {
    const Context *caller;
    TableReader *reader;
    const DataFile *file;
    const Chunk *chunks;
    size_t chunk_count, seat_count;
    Yield *yields;
    Seat *seats;
    DataTable *table;
} Parse;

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

static bool read_declared_number(const Visit *visit, const ColumnSet *set, bool numeral,
                                 double *number)
{
    Slice text = slice_trim(visit->cell.raw);
    if (is_word(text, "true") || is_word(text, "false"))
        *number = is_word(text, "true");
    else if (!numeral)
        return fail_cell(visit, "is not a number", "");
    return (set->holds ? set->holds(set->set, *number) : isfinite(*number)) ||
           fail_cell(visit, "is not in ", set->name);
}

static bool read_number(const Visit *visit, const Column *column, double *number)
{
    Notation *notation = &visit->seat->notation;
    Tally *tally = &visit->seat->tallies[visit->position];
    Slice text = slice_trim(visit->cell.raw);
    bool numeral = numeral_read(text, notation, number);
    if (!numeral && is_missing_number(text)) {
        tally->missing++;
        *number = NAN;
        return true;
    }
    if (!numeral && !notation->decimal && notation->shown & (SAW_OPEN_POINT | SAW_OPEN_COMMA))
        return fail_cell(
            visit, "can be read in two ways, since its mark may set thousands apart",
            "\nnote: say which the decimal mark is: decimal = \".\" or decimal = \",\"");
    if (column->kind == KIND_NUMBERS)
        return read_declared_number(visit, column->set, numeral, number);
    if (numeral)
        return isfinite(*number) || fail_cell(visit, "is not a finite number", "");
    tally->texts++;
    *number = NAN;
    return column->kind != KIND_SLIPPED ||
           fail_cell(visit, "is not a number, as nearly all of the column is",
                     "\nnote: mend or empty the cell; or keep the column, drop it, or declare it "
                     "as a set of texts");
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
    if (position != NOT_FOUND || missing)
        return true;
    if (visit->reader->request->unknown_is_missing)
        return cell_check_text(visit->cx, visit->cursor, &visit->cell);
    return fail_cell(visit, "is not in ", column->set->name);
}

/* Texts say nothing of the decimal mark, so `notation` is a copy. */
static Tally tally_text(Slice text, Notation notation)
{
    double number;
    text = slice_trim(text);
    bool missing = is_missing_number(text);
    return (Tally){missing, !missing && !numeral_read(text, &notation, &number)};
}

static bool read_text(const Visit *visit, Slice text, double *number)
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
         !PUSH(visit->cx, &seat->counts_as, tally_text(text, seat->notation))))
        return false;
    tally->missing += seat->counts_as.items[entry].missing;
    tally->texts += seat->counts_as.items[entry].texts;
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
    double *number = &cells[column->role][column->slot];
    bool ok = column->kind == KIND_MEMBERS         ? read_member(visit, column, text, number)
              : column->kind == KIND_GUESSED_TEXTS ? read_text(visit, text, number)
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
                       "this row has %zu cell%s, but %s has %zu: it ends before column %s", count,
                       count == 1 ? "" : "s", model, reader->width,
                       slice_text(reader->names[count]).chars);
    return fail_at(cx, cursor, place,
                   "this row has %zu cells, but %s has %zu\nnote: a cell that holds the separator "
                   "needs quotes; if the separator is not %s, name it, as in separator = \";\"",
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
    for (double number; column <= last && column->quick; column++) {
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
        at = stop + (column != last);
    }
    seat->notation.shown |= decimal == ',' ? all_shown << 1 : all_shown;
    cursor->at += at - cursor->at;
    return (size_t)(column - reader->columns);
}

static bool read_row(Context *cx, const TableReader *reader, Seat *seat, Cursor *cursor,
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

static bool skip_blank_row(Cursor *cursor)
{
    if ((signed char)*cursor->at > '"' && *cursor->at != cursor->separator)
        return false;
    Cursor ahead = *cursor;
    for (Cell cell = {0}; !cell.last;) {
        cell = cursor_take_cell(&ahead);
        if (cell.raw.length || cell.flaw)
            return false;
    }
    *cursor = ahead;
    return true;
}

static double *row_of(const DataTable *table, ColumnRole role, size_t row)
{
    return table->parts[role].cells + row * table->parts[role].width;
}

static bool take_seat(Context *cx, const TableReader *reader, Seat *seat)
{
    if (seat->tallies)
        return true;
    seat->notation = reader->notation;
    seat->kept = NEW(cx, Slice, reader->widths[ROLE_KEPT]);
    seat->tallies = seat->kept ? NEW(cx, Tally, reader->width) : NULL;
    return seat->tallies;
}

static bool parse_chunk(Context *cx, size_t number, void *data)
{
    const Parse *parse = data;
    const TableReader *reader = parse->reader;
    const Chunk *chunk = &parse->chunks[number];
    Seat *seat = &parse->seats[parallel_seat(parse->caller, cx)];
    if (!take_seat(cx, reader, seat) ||
        !file_view(cx, parse->file, chunk->start, chunk->end, &seat->view))
        return false;
    Yield yield = parse->yields[number];
    yield.seat = seat;
    yield.kept.cx = cx;
    Cursor cursor = cursor_over(parse->file, &seat->view, reader->separator, chunk->line);
    bool ok = true;
    while (ok && cursor.at < cursor.end) {
        if (skip_blank_row(&cursor))
            continue;
        cursor_start_row(&cursor);
        size_t row = yield.first + yield.rows;
        double *const cells[] = {row_of(parse->table, ROLE_FEATURE, row),
                                 row_of(parse->table, ROLE_LABEL, row)};
        ok = (yield.rows < yield.room || fail_file_changed(cx, parse->file)) &&
             mark_line(cx, &yield.lines, yield.rows++, cursor.line) &&
             read_row(cx, reader, seat, &cursor, cells);
        for (size_t i = 0; ok && i < reader->widths[ROLE_KEPT]; i++) {
            buffer_add(&yield.kept, seat->kept[i].chars, seat->kept[i].length);
            buffer_add(&yield.kept, "", 1);
        }
    }
    parse->yields[number] = yield;
    return ok && !yield.kept.failed && keep_going(cx);
}

static void add_up_tallies(const Parse *parse)
{
    TableReader *reader = parse->reader;
    for (const Seat *seat = parse->seats; seat < parse->seats + parse->seat_count; seat++) {
        reader->notation.shown |= seat->notation.shown;
        for (ColumnRole role = ROLE_FEATURE; role <= ROLE_LABEL; role++)
            parse->table->parts[role].has_missing |= seat->has_missing[role];
        for (size_t i = 0; seat->tallies && i < reader->width; i++) {
            reader->columns[i].missing += seat->tallies[i].missing;
            reader->columns[i].texts += seat->tallies[i].texts;
        }
    }
}

/* A text of one thread's. Most comparisons are settled without following the pointer. */
typedef struct {
    uint32_t column;
    uint64_t prefix[2];
    const Slice *text;
    uint32_t *rank;
} Candidate;

static int compare_candidates(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    for (size_t i = 0; i < COUNT_OF(a->prefix); i++)
        if (a->prefix[i] != b->prefix[i])
            return a->prefix[i] < b->prefix[i] ? -1 : 1;
    return slice_compare(*a->text, *b->text);
}

static bool list_candidates(Context *cx, const Parse *parse, Candidate *next)
{
    for (Seat *seat = parse->seats; seat < parse->seats + parse->seat_count; seat++) {
        seat->ranks = mem_alloc(cx, seat->texts.entries.count, sizeof *seat->ranks);
        if (!seat->ranks)
            return false;
        for (size_t i = 0; i < seat->texts.entries.count; i++) {
            const DictionaryEntry *entry = &seat->texts.entries.items[i];
            *next = (Candidate){entry->group, {0}, &entry->text, &seat->ranks[i]};
            for (size_t j = 0; j < sizeof next->prefix && j < entry->text.length; j++)
                next->prefix[j / 8] |= (uint64_t)(uint8_t)entry->text.chars[j] << (56 - j % 8 * 8);
            next++;
        }
    }
    return true;
}

static bool rank_candidates(Context *cx, const Parse *parse, Candidate *candidates, size_t count)
{
    Arena *arena = &parse->table->arena;
    Slice *next = ARENA_NEW(cx, arena, Slice, count);
    qsort(candidates, count, sizeof *candidates, compare_candidates);
    for (size_t i = 0; i < count && !arena->failed; i++) {
        const Column *column = &parse->reader->columns[candidates[i].column];
        TableColumn *result = &parse->table->parts[column->role].columns[column->slot];
        if (!result->texts)
            result->texts = next;
        if (i == 0 || compare_candidates(&candidates[i - 1], &candidates[i]) != 0) {
            *next++ = slice_copy(cx, arena, *candidates[i].text);
            result->text_count++;
        }
        *candidates[i].rank = (uint32_t)result->text_count;
    }
    return !arena->failed;
}

static bool renumber_chunk(Context *cx, size_t number, void *data)
{
    const Parse *parse = data;
    const Yield *yield = &parse->yields[number];
    for (size_t i = 0; i < parse->reader->width; i++) {
        const Column *column = &parse->reader->columns[i];
        for (size_t row = 0; column->kind == KIND_GUESSED_TEXTS && row < yield->rows; row++) {
            double *cell = row_of(parse->table, column->role, yield->first + row) + column->slot;
            if (!isnan(*cell))
                *cell = yield->seat->ranks[(size_t)*cell];
        }
    }
    return keep_going(cx);
}

static bool sort_texts(Context *cx, Parse *parse)
{
    size_t count = 0;
    for (size_t seat = 0; seat < parse->seat_count; seat++)
        count += parse->seats[seat].texts.entries.count;
    if (!count)
        return true;
    Candidate *candidates = mem_alloc(cx, count, sizeof *candidates);
    bool ok = candidates && list_candidates(cx, parse, candidates) &&
              rank_candidates(cx, parse, candidates, count) &&
              parallel_for(cx, parse->chunk_count, renumber_chunk, parse);
    mem_free(candidates);
    return ok;
}

static bool close_gaps(Context *cx, const Parse *parse)
{
    DataTable *table = parse->table;
    for (const Yield *yield = parse->yields; yield < parse->yields + parse->chunk_count; yield++) {
        for (ColumnRole role = ROLE_FEATURE; role <= ROLE_LABEL; role++)
            if (yield->first != table->rows)
                memmove(row_of(table, role, table->rows), row_of(table, role, yield->first),
                        yield->rows * table->parts[role].width * sizeof(double));
        if (!append_marks(cx, &table->lines, &yield->lines, table->rows))
            return false;
        table->rows += yield->rows;
    }
    return check_row_count(cx, parse->file->name, table->rows);
}

static bool join_kept(Context *cx, const Parse *parse)
{
    DataTable *table = parse->table;
    size_t length = 0, count = table->rows * table->parts[ROLE_KEPT].width;
    for (size_t i = 0; i < parse->chunk_count; i++)
        length += parse->yields[i].kept.length;
    table->kept_chars = mem_alloc(cx, length, 1);
    table->kept_starts = table->kept_chars ? NEW(cx, size_t, count + 1) : NULL;
    if (!table->kept_starts)
        return false;
    char *end = table->kept_chars;
    for (size_t i = 0; i < parse->chunk_count; i++)
        end = mempcpy(end, buffer_text(&parse->yields[i].kept), parse->yields[i].kept.length);
    for (size_t i = 0, *starts = table->kept_starts; i < count; i++)
        starts[i + 1] = starts[i] + strlen(table->kept_chars + starts[i]) + 1;
    return true;
}

static bool make_room(Context *cx, const Parse *parse)
{
    const TableReader *reader = parse->reader;
    size_t rows = 0;
    for (size_t i = 0; i < parse->chunk_count; i++) {
        const Chunk *chunk = &parse->chunks[i];
        size_t by_size =
            (chunk->end - chunk->start) / reader->width + 1; /* a byte or more a cell */
        parse->yields[i].first = rows;
        rows += parse->yields[i].room = chunk->lines < by_size ? chunk->lines : by_size;
    }
    for (ColumnRole role = ROLE_FEATURE; role <= ROLE_KEPT; role++) {
        TablePart *part = &parse->table->parts[role];
        part->width = reader->widths[role];
        part->columns = ARENA_NEW(cx, &parse->table->arena, TableColumn, part->width);
        if (!part->columns)
            return false;
        if (role != ROLE_KEPT && !(part->cells = mem_alloc(cx, rows, part->width * sizeof(double))))
            return false;
    }
    return true;
}

static bool prepare_columns(Context *cx, TableReader *reader, DataTable *table)
{
    /* The fast path knows one decimal mark, which cannot be the separator, nor be in doubt. */
    char decimal = reader->notation.decimal;
    bool plain = decimal && decimal != reader->separator && reader->separator != ' ';
    for (size_t i = 0; i < reader->width; i++) {
        Column *column = &reader->columns[i];
        column->missing = column->texts = 0;
        column->quick = plain && !column->kept_slot &&
                        (column->kind == KIND_NUMBERS || column->kind == KIND_GUESSED_NUMBERS);
        Slice name = slice_copy(cx, &table->arena, reader->names[i]);
        if (column->role != ROLE_DROPPED)
            table->parts[column->role].columns[column->slot].name = name;
        if (column->kept_slot)
            table->parts[ROLE_KEPT].columns[column->kept_slot - 1].name = name;
    }
    return !table->arena.failed;
}

static void parse_free(Parse *parse)
{
    for (size_t i = 0; parse->yields && i < parse->chunk_count; i++) {
        mem_free(parse->yields[i].lines.items);
        buffer_free(&parse->yields[i].kept);
    }
    for (size_t i = 0; parse->seats && i < parse->seat_count; i++) {
        Seat *seat = &parse->seats[i];
        mem_free(seat->view.items);
        mem_free(seat->tallies);
        mem_free(seat->kept);
        mem_free(seat->ranks);
        mem_free(seat->counts_as.items);
        dictionary_free(&seat->texts);
    }
    mem_free(parse->yields);
    mem_free(parse->seats);
}

bool parse_rows(Context *cx, TableReader *reader, const DataFile *file, const Chunk *chunks,
                size_t count, DataTable *table)
{
    Parse parse = {.caller = cx,
                   .reader = reader,
                   .file = file,
                   .chunks = chunks,
                   .chunk_count = count,
                   .seat_count = count > 1 ? (size_t)parallel_width(cx) : 1,
                   .table = table};
    parse.yields = NEW(cx, Yield, count);
    parse.seats = parse.yields ? NEW(cx, Seat, parse.seat_count) : NULL;
    bool ok = parse.seats && make_room(cx, &parse) && prepare_columns(cx, reader, table) &&
              parallel_for(cx, count, parse_chunk, &parse) && sort_texts(cx, &parse) &&
              close_gaps(cx, &parse) && join_kept(cx, &parse);
    if (ok)
        add_up_tallies(&parse);
    parse_free(&parse);
    return ok;
}
