/* runtime/data/parse.c: parses chunks of a table, on all cores, straight into its matrices.
 *
 * A chunk has room for a row on each of its lines; gaps are closed afterwards. Each thread numbers
 * the texts that it meets in its own way, and these numbers are then replaced by sorted positions,
 * so nothing of which thread did what remains. */
#include <math.h>
#include <stdlib.h>

#include "runtime/base/pool.h"
#include "runtime/data/margins.h"
#include "runtime/data/row.h"

/* What a chunk gave. */
typedef struct {
    size_t first, room, rows;
    RowStart last_row;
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
        if (skip_aside(&cursor, reader->header_line, reader->width))
            continue;
        cursor_start_row(&cursor);
        yield.last_row =
            (RowStart){chunk->start + (size_t)(cursor.at - seat->view.items), cursor.line};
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
        for (size_t i = 0; seat->tallies && i < reader->width; i++)
            tally_add(&reader->columns[i].tally, seat->tallies[i]);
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
        if (yield->rows)
            parse->reader->last_row = yield->last_row;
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
        column->tally = (Tally){0};
        column->quick = plain && !column->kept_slot && column->sign != percent_sign &&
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
