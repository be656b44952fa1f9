/* runtime/data/libsvm.c: lines of the form "label index:value index:value ... # comment". */
#include <math.h>
#include <stdlib.h>

#include "runtime/base/pool.h"
#include "runtime/data/cells.h"
#include "runtime/data/reader.h"

/* What a chunk gave. Indices are as in the file, where they may start from 0 or from 1. */
typedef struct {
    VECTOR(double) labels;
    VECTOR(double) values;
    VECTOR(uint32_t) indices;
    VECTOR(uint32_t) row_ends;
    LineMarks lines;
    bool has_zero;
    size_t top, top_line; /* the largest index, and where it first stands */
    size_t first_row, first_entry;
} Yield;

typedef struct {
    const Context *caller;
    const DataFile *file;
    Cutting cutting;
    FileView *views; /* by seat */
    Yield *yields;
    uint32_t base; /* the index of the first feature */
    DataTable *table;
} Parse;

static bool ends_word(char c)
{
    return c == ' ' || c == '\t' || c == '#' || is_line_end(c);
}

/* Moves to the next word of the line, or else past the line's end and gives false. */
static bool find_word(Cursor *cursor)
{
    while (*cursor->at == ' ' || *cursor->at == '\t')
        cursor->at++;
    if (!ends_word(*cursor->at))
        return true;
    while (!is_line_end(*cursor->at))
        cursor->at++;
    cursor_end_line(cursor);
    return false;
}

static Slice word_at(const char *start)
{
    const char *end = start;
    while (!ends_word(*end))
        end++;
    return (Slice){start, (size_t)(end - start)};
}

static bool take_number(Cursor *cursor, double *number)
{
    unsigned shown;
    const char *stop = numeral_scan(cursor->at, '.', number, &shown);
    if (stop && ends_word(*stop)) {
        cursor->at += stop - cursor->at;
        return true;
    }
    Slice word = word_at(cursor->at);
    cursor->at += word.length;
    return !memchr(word.chars, ',', word.length) &&
           numeral_read(word, &(Notation){.decimal = '.'}, number) && isfinite(*number);
}

/* Takes "index:". An index past the limit comes out as some other that is past it. */
static bool take_index(Cursor *cursor, size_t *index)
{
    const char *start = cursor->at;
    for (*index = 0; is_digit(*cursor->at); cursor->at++)
        if (*index <= MAX_SPARSE_FEATURES)
            *index = *index * 10 + (size_t)(*cursor->at - '0');
    return cursor->at > start && *cursor->at == ':' && cursor->at++;
}

static bool skip_query_id(Cursor *cursor)
{
    if (memcmp(cursor->at, "qid:", 4) != 0)
        return false;
    cursor->at += word_at(cursor->at).length;
    return true;
}

/* Such as 7:05 or 12:30:10. */
static bool is_time_of_day(Slice word)
{
    size_t hours = strspn(word.chars, "0123456789");
    return hours <= 2 && strspn(word.chars + hours + 1, "0123456789") == 2 &&
           (word.length == hours + 3 || word.chars[hours + 3] == ':');
}

/* The rest of a line. A word that meets the end of the view may go on, and is passed over. */
typedef struct {
    size_t entries, times, others;
} Words;

static Words count_words(Cursor *cursor, bool whole)
{
    Words words = {0};
    while (find_word(cursor)) {
        Slice word = word_at(cursor->at);
        Cursor ahead = *cursor;
        size_t index;
        cursor->at += word.length;
        if (!whole && cursor->at == cursor->end)
            continue;
        if (!skip_query_id(&ahead) && !take_index(&ahead, &index))
            words.others++;
        else if (is_digit(*word.chars) && is_time_of_day(word))
            words.times++;
        else
            words.entries++;
    }
    return words;
}

/* The first line decides that has more than a label and what could be a few times of day. */
bool looks_like_libsvm(Context *cx, const DataFile *file, size_t start, bool *answer)
{
    enum { MOST_TIMES = 2 };
    FileView view = {0};
    bool ok = file_view(cx, file, start, file->size < HEAD_BYTES ? file->size : HEAD_BYTES, &view);
    *answer = false;
    for (Cursor cursor = ok ? cursor_over(file, &view, ' ', 1) : (Cursor){0};
         cursor.at != NULL && cursor.at < cursor.end;) {
        if (!find_word(&cursor))
            continue;
        Slice label = word_at(cursor.at);
        bool numeric = strspn(label.chars, "0123456789+-.,eE") == label.length;
        cursor.at += label.length;
        Words words = count_words(&cursor, file->size <= HEAD_BYTES);
        if (numeric && !words.others && !words.entries && words.times <= MOST_TIMES)
            continue;
        /* A line with a word for a label is claimed too, so as to be refused as what it is. */
        *answer = !words.others && (numeric || words.entries > 1);
        break;
    }
    mem_free(view.items);
    return ok;
}

static bool read_entries(Context *cx, Cursor *cursor, Yield *yield)
{
    for (size_t least = 0, index; find_word(cursor); least = index + 1) {
        const char *word = cursor->at;
        double value;
        if (!least && skip_query_id(cursor)) {
            index = SIZE_MAX;
            continue;
        }
        if (!take_index(cursor, &index) || !take_number(cursor, &value))
            return fail_at(cx, cursor, word, "%s is not of the form index:number",
                           slice_text(word_at(word)).chars);
        if (index > MAX_SPARSE_FEATURES)
            return fail_at(cx, cursor, word, "the index of %s is above the limit of %d",
                           slice_text(word_at(word)).chars, MAX_SPARSE_FEATURES);
        if (index < least)
            return fail_at(cx, cursor, word,
                           "index %zu follows %zu, but a line's indices must rise", index,
                           least - 1);
        yield->has_zero |= index == 0;
        if (index > yield->top) {
            yield->top = index;
            yield->top_line = cursor->line;
        }
        if (value != 0 &&
            !(PUSH(cx, &yield->indices, (uint32_t)index) && PUSH(cx, &yield->values, value)))
            return false;
    }
    return PUSH(cx, &yield->row_ends, (uint32_t)yield->values.count);
}

static bool read_line(Context *cx, Cursor *cursor, Yield *yield)
{
    double label;
    cursor_start_row(cursor);
    if (!find_word(cursor))
        return true;
    const char *word = cursor->at;
    if (!take_number(cursor, &label))
        return fail_at(cx, cursor, word, "a LIBSVM line starts with one number, its label, not %s",
                       slice_text(word_at(word)).chars);
    return mark_line(cx, &yield->lines, yield->labels.count, cursor->line) &&
           PUSH(cx, &yield->labels, label) && read_entries(cx, cursor, yield);
}

static bool parse_chunk(Context *cx, size_t number, void *data)
{
    const Parse *parse = data;
    const Chunk *chunk = &parse->cutting.chunks.items[number];
    FileView *view = &parse->views[parallel_seat(parse->caller, cx)];
    if (!file_view(cx, parse->file, chunk->start, chunk->end, view))
        return false;
    Cursor cursor = cursor_over(parse->file, view, ' ', chunk->line);
    Yield yield = {0};
    bool ok = true;
    while (ok && cursor.at < cursor.end)
        ok = read_line(cx, &cursor, &yield);
    parse->yields[number] = yield;
    return ok && keep_going(cx);
}

static void yield_free(Yield *yield)
{
    mem_free(yield->labels.items);
    mem_free(yield->values.items);
    mem_free(yield->indices.items);
    mem_free(yield->row_ends.items);
    mem_free(yield->lines.items);
    *yield = (Yield){0};
}

static bool store_chunk(Context *cx, size_t number, void *data)
{
    const Parse *parse = data;
    DataTable *table = parse->table;
    const TablePart *features = &table->parts[ROLE_FEATURE];
    Yield *yield = &parse->yields[number];
    for (size_t i = 0, entry = 0; i < yield->labels.count; i++) {
        size_t row = yield->first_row + i;
        table->parts[ROLE_LABEL].cells[row] = yield->labels.items[i];
        for (; entry < yield->row_ends.items[i]; entry++) {
            uint32_t column = yield->indices.items[entry] - parse->base;
            size_t at =
                table->row_starts ? yield->first_entry + entry : row * features->width + column;
            features->cells[at] = yield->values.items[entry];
            if (table->row_starts)
                table->sparse_columns[at] = column;
        }
        if (table->row_starts)
            table->row_starts[row + 1] = yield->first_entry + entry;
    }
    yield_free(yield);
    return keep_going(cx);
}

static bool settle_width(Context *cx, Parse *parse, size_t declared)
{
    const Yield *widest = parse->yields;
    parse->base = 1;
    for (size_t i = 0; i < parse->cutting.chunks.count; i++) {
        if (parse->yields[i].has_zero)
            parse->base = 0;
        if (parse->yields[i].top > widest->top)
            widest = &parse->yields[i];
    }
    size_t width = widest->top + 1 - parse->base;
    if (declared && width > declared)
        return fail(cx, "%s:%zu: there is an index %zu here, but the domain has %zu features",
                    parse->file->name, widest->top_line, widest->top, declared);
    parse->table->parts[ROLE_FEATURE].width = declared ? declared : width;
    parse->table->parts[ROLE_LABEL].width = 1;
    return true;
}

/* A matrix that is a third full or more is faster dense, and at most twice the size. */
static bool make_room(Context *cx, Parse *parse)
{
    DataTable *table = parse->table;
    TablePart *features = &table->parts[ROLE_FEATURE];
    size_t entries = 0;
    for (Yield *yield = parse->yields; yield < parse->yields + parse->cutting.chunks.count;
         yield++) {
        if (!append_marks(cx, &table->lines, &yield->lines, table->rows))
            return false;
        yield->first_row = table->rows;
        yield->first_entry = entries;
        table->rows += yield->labels.count;
        entries += yield->values.count;
    }
    if (!check_row_count(cx, parse->file->name, table->rows) ||
        !(table->parts[ROLE_LABEL].cells = mem_alloc(cx, table->rows, sizeof(double))))
        return false;
    if (table->rows * features->width <= 3 * entries)
        return (features->cells = NEW(cx, double, table->rows * features->width));
    return (features->cells = mem_alloc(cx, entries, sizeof(double))) &&
           (table->sparse_columns = mem_alloc(cx, entries, sizeof(uint32_t))) &&
           (table->row_starts = NEW(cx, size_t, table->rows + 1));
}

bool libsvm_read(Context *cx, const DataFile *file, size_t start, const TableRequest *request,
                 DataTable *table)
{
    for (size_t i = 0; i < request->column_count; i++)
        if (request->columns[i].role != ROLE_FEATURE && request->columns[i].position != 1)
            return fail(cx,
                        "%s is a LIBSVM file, whose columns have no names\nnote: its label is "
                        "always the first number of a line",
                        file->name);
    Parse parse = {.caller = cx, .file = file, .table = table};
    size_t seats = (size_t)parallel_width(cx);
    bool ok = cut_into_chunks(cx, file, (RowStart){start, 1}, 0, &parse.cutting);
    size_t count = parse.cutting.chunks.count;
    ok = ok && (parse.views = NEW(cx, FileView, seats)) && (parse.yields = NEW(cx, Yield, count)) &&
         parallel_for(cx, count, parse_chunk, &parse) &&
         settle_width(cx, &parse, request->sparse_width) && make_room(cx, &parse) &&
         parallel_for(cx, count, store_chunk, &parse);
    table->hash = parse.cutting.hash;
    for (size_t i = 0; parse.yields && i < count; i++)
        yield_free(&parse.yields[i]);
    for (size_t i = 0; parse.views && i < seats; i++)
        mem_free(parse.views[i].items);
    mem_free(parse.yields);
    mem_free(parse.views);
    mem_free(parse.cutting.chunks.items);
    return ok;
}
