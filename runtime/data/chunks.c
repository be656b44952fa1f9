/* runtime/data/chunks.c: finds where rows end, on all cores.
 *
 * Whether a line end is inside quotes depends on all that came before. So each block of the file
 * is run through a four-state automaton from every state at once, and a short walk over the blocks
 * then picks the run that is the true one. */
#include "runtime/data/chunks.h"

#include "runtime/base/pool.h"
#include "runtime/data/cells.h"

/* A state is a shift: bits s .. s + 7 of a byte's step hold the state that follows s. */
enum { AT_CELL = 0, IN_PLAIN = 8, IN_QUOTES = 16, AFTER_QUOTE = 24, STATE_COUNT = 4 };
#define STEP(at_cell, in_plain, in_quotes, after_quote)                                            \
    ((at_cell) << AT_CELL | (in_plain) << IN_PLAIN | (in_quotes) << IN_QUOTES |                    \
     (after_quote) << AFTER_QUOTE)

typedef struct {
    uint8_t exit;
    uint32_t cut;   /* bytes up to the end of the first row that ends here; 0: none does */
    uint32_t lines; /* line ends among them */
} Run;

typedef struct {
    uint64_t hash;
    size_t lines;
    Run runs[STATE_COUNT];
} Block;

typedef struct {
    const Context *caller;
    const DataFile *file;
    size_t from;
    bool quotes;
    uint32_t steps[256];
    Block *blocks;
    FileView *views; /* by seat */
} Survey;

static void make_steps(Survey *survey, char separator)
{
    for (int c = 0; c < 256; c++)
        survey->steps[c] = STEP(IN_PLAIN, IN_PLAIN, IN_QUOTES, IN_PLAIN);
    survey->steps[' '] = survey->steps['\t'] = STEP(AT_CELL, IN_PLAIN, IN_QUOTES, IN_PLAIN);
    survey->steps['\n'] = survey->steps['\r'] = STEP(AT_CELL, AT_CELL, IN_QUOTES, AT_CELL);
    if (!separator)
        return;
    survey->steps['"'] = STEP(IN_QUOTES, IN_PLAIN, AFTER_QUOTE, IN_QUOTES);
    survey->steps[(unsigned char)separator] = survey->steps['\n'];
    if (separator == ' ')
        survey->steps['\t'] = survey->steps['\n'];
}

static unsigned advance(const Survey *survey, unsigned state, char c)
{
    return survey->steps[(unsigned char)c] >> (state & 31);
}

static size_t count_lines(const char *at, size_t length)
{
    typedef signed char Bytes __attribute__((vector_size(16)));
    size_t count = 0, i = 0;
    while (i + sizeof(Bytes) <= length) {
        Bytes sums = {0}, these, next;
        for (int turn = 0; turn < 127 && i + sizeof these <= length; turn++, i += sizeof these) {
            memcpy(&these, at + i, sizeof these);
            memcpy(&next, at + i + 1, sizeof next);
            sums -= (these == '\n') | ((these == '\r') & (next != '\n'));
        }
        for (size_t lane = 0; lane < sizeof sums; lane++)
            count += (size_t)sums[lane];
    }
    for (; i < length; i++)
        count += ends_line(at + i);
    return count;
}

static void find_cut(const Survey *survey, Slice text, unsigned state, Run *run)
{
    for (uint32_t i = 0; i < text.length; i++) {
        state = advance(survey, state, text.chars[i]) & 31;
        if (!ends_line(text.chars + i))
            continue;
        run->lines++;
        if (state != IN_QUOTES) {
            run->cut = i + 1;
            return;
        }
    }
}

static void run_automaton(const Survey *survey, Slice text, Block *block)
{
    bool quotes = survey->quotes && memchr(text.chars, '"', text.length);
    size_t i = 0;
    /* With no quotes, only the last byte that is not a blank decides the exit. */
    if (!quotes && text.length)
        for (i = text.length - 1; i > 0 && (text.chars[i] == ' ' || text.chars[i] == '\t');)
            i--;
    unsigned a = AT_CELL, b = IN_PLAIN, c = IN_QUOTES, d = AFTER_QUOTE;
    for (; i < text.length; i++) {
        a = advance(survey, a, text.chars[i]);
        b = advance(survey, b, text.chars[i]);
        c = advance(survey, c, text.chars[i]);
        d = advance(survey, d, text.chars[i]);
    }
    const unsigned exits[STATE_COUNT] = {a, b, c, d};
    for (unsigned s = 0; s < STATE_COUNT; s++) {
        block->runs[s].exit = exits[s] & 31;
        if (block->lines && (quotes || 8 * s != IN_QUOTES))
            find_cut(survey, text, 8 * s, &block->runs[s]);
    }
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool survey_block(Context *cx, size_t number, void *data)
{
    const Survey *survey = data;
    FileView *view = &survey->views[parallel_seat(survey->caller, cx)];
    Block *block = &survey->blocks[number];
    size_t start = number * CHUNK_BYTES, size = survey->file->size;
    size_t length = smaller(CHUNK_BYTES, size - start);
    /* One byte more tells a lone CR from the first half of a CRLF. */
    if (!file_view(cx, survey->file, start, smaller(start + length + 1, size), view))
        return false;
    block->hash = hash_bytes(view->items, length, number);
    size_t skipped = survey->from > start ? smaller(survey->from - start, length) : 0;
    Slice text = {view->items + skipped, length - skipped};
    block->lines = count_lines(text.chars, text.length);
    if (size > CHUNK_BYTES)
        run_automaton(survey, text, block);
    return keep_going(cx);
}

bool fail_long_row(Context *cx, const char *name, size_t line)
{
    return fail(cx, "%s:%zu: a row near here is longer than %d MiB\nnote: is a quote left open?",
                name, line, MAX_ROW_BYTES >> 20);
}

static bool add_chunk(Context *cx, const DataFile *file, RowStart *from, RowStart to,
                      Cutting *cutting)
{
    Chunk chunk = {from->offset, to.offset, from->line, to.line - from->line};
    *from = to;
    if (chunk.end - chunk.start > MAX_ROW_BYTES)
        return fail_long_row(cx, file->name, chunk.line);
    return PUSH(cx, &cutting->chunks, chunk);
}

static bool join_blocks(Context *cx, const Survey *survey, size_t count, RowStart from,
                        Cutting *cutting)
{
    unsigned state = AT_CELL;
    size_t line = from.line;
    cutting->hash = mix_bits(survey->file->size + 1);
    for (size_t number = 0; number < count; number++) {
        const Block *block = &survey->blocks[number];
        const Run *run = &block->runs[state / 8];
        size_t start = number * CHUNK_BYTES;
        RowStart cut = {start + run->cut, line + run->lines};
        if (start > survey->from && run->cut && !add_chunk(cx, survey->file, &from, cut, cutting))
            return false;
        state = run->exit;
        line += block->lines;
        cutting->hash = mix_bits(cutting->hash ^ block->hash);
    }
    return add_chunk(cx, survey->file, &from, (RowStart){survey->file->size, line + 1}, cutting);
}

bool cut_into_chunks(Context *cx, const DataFile *file, RowStart from, char separator,
                     Cutting *cutting)
{
    size_t count = (file->size + CHUNK_BYTES - 1) / CHUNK_BYTES;
    size_t seats = (size_t)parallel_width(cx);
    Survey survey = {.caller = cx, .file = file, .from = from.offset, .quotes = separator};
    make_steps(&survey, separator);
    survey.blocks = NEW(cx, Block, count);
    survey.views = survey.blocks ? NEW(cx, FileView, seats) : NULL;
    bool ok = survey.views && parallel_for(cx, count, survey_block, &survey) &&
              join_blocks(cx, &survey, count, from, cutting);
    for (size_t seat = 0; survey.views && seat < seats; seat++)
        mem_free(survey.views[seat].items);
    mem_free(survey.views);
    mem_free(survey.blocks);
    return ok;
}
