/* runtime/data/table.c: reads a table whole or in pieces, and checks the guesses made on the way.
 */
#include <math.h>

#include "runtime/data/margins.h"
#include "runtime/data/reader.h"

enum { PIECE_BYTES = 16 * CHUNK_BYTES, SLIPS_ONE_IN = 20, FEWEST_NUMBERS_BY_A_SLIP = 3 };
enum { MOST_PLACEHOLDERS = 3, FEWEST_MEASURES = 30, MOST_TURNS = 6, MOST_CATEGORIES = 256 };

bool fail_no_rows(Context *cx, const char *name)
{
    return fail(cx, "%s has no rows of data", name);
}

bool check_row_count(Context *cx, const char *name, size_t rows)
{
    return rows <= MAX_ROWS || fail(cx, "%s has more than %zu rows", name, MAX_ROWS);
}

void table_free(DataTable *table)
{
    mem_free(table->parts[ROLE_FEATURE].cells);
    mem_free(table->parts[ROLE_LABEL].cells);
    mem_free(table->row_starts);
    mem_free(table->sparse_columns);
    mem_free(table->kept_chars);
    mem_free(table->kept_starts);
    mem_free(table->lines.items);
    arena_free(&table->arena);
    *table = (DataTable){0};
}

static void reader_free(TableReader *reader)
{
    for (size_t i = 0; i < reader->matcher_count; i++)
        matcher_free(&reader->matchers[i]);
    arena_free(&reader->arena);
}

/* Whether a column of texts has many different numbers and a word or two, such as "unknown". */
static bool has_placeholders(const TableReader *reader, const Column *column,
                             const DataTable *table)
{
    const TableColumn *found = &table->parts[column->role].columns[column->slot];
    size_t words = 0;
    for (size_t i = found->text_count; i > 0 && words <= MOST_PLACEHOLDERS; i--)
        words += tally_text(column, found->texts[i - 1], reader->notation).texts;
    return words <= MOST_PLACEHOLDERS && found->text_count - words >= FEWEST_MEASURES;
}

static ColumnKind true_kind(const TableReader *reader, const Column *column, const DataTable *table)
{
    const Tally *tally = &column->tally;
    size_t cells = table->rows - tally->missing, numbers = cells - tally->texts;
    if (!tally->texts)
        return numbers ? KIND_GUESSED_NUMBERS : column->kind;
    bool few = tally->texts == 1 ? numbers >= FEWEST_NUMBERS_BY_A_SLIP
                                 : tally->texts * SLIPS_ONE_IN <= cells;
    bool slips = few || (numbers && tally->disguised == tally->texts) ||
                 has_placeholders(reader, column, table);
    return slips ? KIND_SLIPPED : KIND_GUESSED_TEXTS;
}

/* Corrects the kinds of the guessed columns, and says whether any was wrong. `*more_numbers` is
 * set if one that was read as text is not. */
static bool revise_kinds(TableReader *reader, const DataTable *table, bool *more_numbers)
{
    bool revised = false;
    for (Column *column = reader->columns; column < reader->columns + reader->width; column++) {
        if (column->kind != KIND_GUESSED_NUMBERS && column->kind != KIND_GUESSED_TEXTS)
            continue;
        ColumnKind kind = true_kind(reader, column, table);
        revised |= kind != column->kind;
        *more_numbers |= kind != column->kind && column->kind == KIND_GUESSED_TEXTS;
        column->kind = kind;
    }
    return revised;
}

/* Corrects the decimal mark, and says whether that changes how any cell was read. */
static bool revise_decimal(TableReader *reader)
{
    Notation *notation = &reader->notation;
    char decimal = choose_decimal(reader, notation->shown);
    bool matters = !notation->both || notation->shown & (SAW_OPEN_POINT | SAW_OPEN_COMMA);
    bool revised = matters && decimal != notation->decimal;
    notation->decimal = decimal;
    return revised;
}

/* The first parse finds the decimal mark, and a parse with that mark finds the kinds. Numbers that
 * were taken for texts may correct the mark once more. A fault that only the whole file shows is
 * reported by a last parse, which stops at its first cell. */
static bool parse_until_settled(Context *cx, TableReader *reader, const DataFile *file,
                                const Cutting *cutting, DataTable *table)
{
    bool more_numbers = true;
    for (int turn = 0, judgements = 0;; turn++) {
        reader->notation.shown = 0;
        if (!parse_rows(cx, reader, file, cutting->chunks.items, cutting->chunks.count, table))
            return false;
        bool revised = more_numbers && judgements++ < 2 && revise_decimal(reader);
        more_numbers = false;
        if (!revised && !revise_kinds(reader, table, &more_numbers))
            return table->rows || fail_no_rows(cx, file->name);
        if (turn == MOST_TURNS)
            return fail_file_changed(cx, file);
        table_free(table);
    }
}

/* "Yes" beside "yes" is a slip in one table and "Aa" beside "aa" is meant in another, so neither is
 * guessed. A column of very many texts holds names or prose, where it does not matter. */
static bool check_spellings(Context *cx, const char *file, const DataTable *table, ColumnRole role,
                            size_t slot)
{
    const TablePart *part = &table->parts[role];
    const TableColumn *column = &part->columns[slot];
    if (column->text_count < 2 || column->text_count > MOST_CATEGORIES)
        return true;
    Matcher matcher = {0};
    bool ok = matcher_init(cx, &matcher, column->texts, column->text_count);
    size_t one = matcher.twins[0], other = matcher.twins[1], row = 0;
    matcher_free(&matcher);
    if (!ok || !other)
        return ok;
    for (bool seen_one = false, seen_other = false; row < table->rows && !(seen_one && seen_other);
         row++) {
        seen_one |= part->cells[row * part->width + slot] == (double)one + 1;
        seen_other |= part->cells[row * part->width + slot] == (double)other + 1;
    }
    return fail(cx,
                "%s:%zu: column %s has both %s and %s\nnote: declare its set, in `%s`, with one "
                "of them if they are the same, or with both if they are not",
                file, line_of_row(&table->lines, row - 1), slice_text(column->name).chars,
                slice_text(column->texts[one]).chars, slice_text(column->texts[other]).chars,
                role == ROLE_LABEL ? "labels" : "domain");
}

static bool check_all_spellings(Context *cx, const char *file, const DataTable *table)
{
    for (ColumnRole role = ROLE_FEATURE; role <= ROLE_LABEL; role++)
        for (size_t slot = 0; slot < table->parts[role].width; slot++)
            if (!check_spellings(cx, file, table, role, slot))
                return false;
    return true;
}

/* Shortens a borrowed copy of a file by the notes that follow its table. */
static bool cut_footer(Context *cx, const TableReader *reader, DataFile *file)
{
    size_t from = file->size > HEAD_BYTES ? file->size - HEAD_BYTES : 0;
    FileView view = {0};
    bool ok = file_view(cx, file, from, file->size, &view);
    if (ok) {
        size_t end = from + (size_t)(find_footer(cursor_over(file, &view, reader->separator, 1)) -
                                     view.items);
        if (reader->width > 1 && end >= reader->body.offset)
            file->size = end;
    }
    mem_free(view.items);
    return ok;
}

static bool judge_start(Context *cx, const DataFile *file, const TableRequest *request,
                        size_t *start, bool *sparse)
{
    return file_check_text(cx, file, start) &&
           (request->separator || looks_like_libsvm(cx, file, *start, sparse));
}

bool table_read(Context *cx, const DataFile *file, const TableRequest *request, DataTable *table)
{
    size_t start;
    bool sparse = false, enough;
    *table = (DataTable){0};
    if (!judge_start(cx, file, request, &start, &sparse))
        return false;
    if (sparse)
        return libsvm_read(cx, file, start, request, table);
    TableReader reader = {.request = request};
    Cutting cutting = {0};
    DataFile rows = *file;
    bool ok = find_layout(cx, &reader, file, start, true, &enough) &&
              assign_columns(cx, &reader, file->name) && cut_footer(cx, &reader, &rows) &&
              cut_into_chunks(cx, &rows, reader.body, reader.separator, &cutting) &&
              parse_until_settled(cx, &reader, file, &cutting, table) &&
              check_no_totals(cx, &reader, file, table, NULL) &&
              check_all_spellings(cx, file->name, table);
    table->hash = cutting.hash;
    mem_free(cutting.chunks.items);
    reader_free(&reader);
    return ok;
}

struct TableStream {
    Feed *feed;
    TableReader reader;
    Buffer window; /* reader.body is the place in it of the first row not yet given */
    bool sparse;   /* a LIBSVM file, which is one piece */
    size_t start;  /* past a byte-order mark */
    double *sums;  /* of each feature over the pieces given; NULL before the first */
};

static DataFile window_file(const TableStream *stream)
{
    return file_in_memory(stream->feed->name, (Slice){stream->window.chars, stream->window.length});
}

static bool widen_window(Context *cx, TableStream *stream)
{
    size_t length = stream->window.length;
    return feed_fill(cx, stream->feed, &stream->window,
                     length < PIECE_BYTES / 2 ? PIECE_BYTES : 2 * length);
}

TableStream *table_stream_open(Context *cx, Feed *feed, const TableRequest *request)
{
    TableStream *stream = NEW(cx, TableStream, 1);
    if (!stream)
        return NULL;
    *stream = (TableStream){.feed = feed, .reader = {.request = request}, .window = {.cx = cx}};
    bool ok = true;
    for (bool enough = false; ok && !enough;) {
        ok = widen_window(cx, stream);
        DataFile file = window_file(stream);
        ok = ok && judge_start(cx, &file, request, &stream->start, &stream->sparse);
        if (ok && stream->sparse)
            return stream;
        ok = ok && find_layout(cx, &stream->reader, &file, stream->start, feed->ended, &enough);
    }
    if (ok && assign_columns(cx, &stream->reader, feed->name))
        return stream;
    table_stream_close(stream);
    return NULL;
}

/* Earlier pieces cannot be read again, so the decimal mark must not change once open numerals
 * have been given out. */
static bool parse_piece(Context *cx, TableReader *reader, const DataFile *file, const Chunk *chunks,
                        size_t count, DataTable *piece)
{
    bool committed = reader->notation.shown & (SAW_OPEN_POINT | SAW_OPEN_COMMA);
    unsigned shown = reader->notation.shown;
    reader->notation.shown = 0;
    if (!parse_rows(cx, reader, file, chunks, count, piece))
        return false;
    shown = reader->notation.shown |= shown;
    if (!revise_decimal(reader))
        return true;
    if (committed)
        return fail(cx,
                    "%s:%zu: from about here the numbers have another decimal mark\nnote: say "
                    "which it is: decimal = \".\" or decimal = \",\"",
                    file->name, chunks->line);
    table_free(piece);
    reader->notation.shown = 0;
    bool ok = parse_rows(cx, reader, file, chunks, count, piece);
    reader->notation.shown = shown;
    return ok;
}

static bool add_to_sums(Context *cx, TableStream *stream, const DataTable *piece)
{
    const TablePart *part = &piece->parts[ROLE_FEATURE];
    if (!stream->sums && !(stream->sums = NEW(cx, double, part->width)))
        return false;
    for (size_t row = 0; row < piece->rows; row++)
        for (size_t i = 0; i < part->width; i++) {
            double x = part->cells[row * part->width + i];
            stream->sums[i] += isnan(x) ? 0 : x;
        }
    return true;
}

/* The last chunk of a window may end within a row, so it waits for the next. */
static bool take_piece(Context *cx, TableStream *stream, DataTable *piece)
{
    TableReader *reader = &stream->reader;
    DataFile file = window_file(stream);
    Cutting cutting = {0};
    bool ended = stream->feed->ended;
    bool ok = (!ended || cut_footer(cx, reader, &file)) &&
              cut_into_chunks(cx, &file, reader->body, reader->separator, &cutting);
    size_t count = ok ? cutting.chunks.count - !ended : 0;
    if (count) {
        const Chunk *last = &cutting.chunks.items[count - 1];
        ok = parse_piece(cx, reader, &file, cutting.chunks.items, count, piece);
        if (ok && piece->rows)
            ok = ended ? check_no_totals(cx, reader, &file, piece, stream->sums)
                       : add_to_sums(cx, stream, piece);
        stream->window.length = ended ? 0 : stream->window.length - last->end;
        memmove(stream->window.chars, stream->window.chars + last->end, stream->window.length);
        reader->body = (RowStart){0, last->line + last->lines};
    }
    mem_free(cutting.chunks.items);
    return ok;
}

/* Only the whole file tells whether its indices count from 0. */
static bool take_sparse(Context *cx, TableStream *stream, DataTable *piece)
{
    if (!feed_drain(cx, stream->feed, &stream->window))
        return false;
    DataFile file = window_file(stream);
    stream->window.length = 0;
    return libsvm_read(cx, &file, stream->start, stream->reader.request, piece);
}

bool table_stream_next(Context *cx, TableStream *stream, DataTable *piece)
{
    *piece = (DataTable){0};
    if (stream->sparse && stream->window.length)
        return take_sparse(cx, stream, piece);
    while (!piece->rows && (stream->window.length || !stream->feed->ended)) {
        table_free(piece);
        if (!take_piece(cx, stream, piece) || !widen_window(cx, stream))
            return false;
    }
    return true;
}

void table_stream_close(TableStream *stream)
{
    if (!stream)
        return;
    reader_free(&stream->reader);
    buffer_free(&stream->window);
    mem_free(stream->sums);
    mem_free(stream);
}
