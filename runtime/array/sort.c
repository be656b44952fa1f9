/* runtime/array/sort.c: a radix sort, most significant digit first, of integer keys that order as
 * the numbers do.
 *
 * A digit is cut from the range that the keys at hand really span, so any spread of values takes
 * about two passes: one into parts that fit the cache, and one into runs that insertion finishes.
 */
#include "runtime/array/sort.h"

#include <math.h>
#include <string.h>

#include "runtime/base/memory.h"
#include "runtime/base/pool.h"

/* Keys lie in the memory of the result, which is read as numbers afterwards. */
typedef uint64_t __attribute__((may_alias)) Key;

enum {
    SHORT_RUN = 20,
    DIGIT_BITS = 13,
    WIDE_BITS = 16,
    CHUNKS = 4,
    PART = 2048,
    SPLIT_FROM = 1 << 16
};

#define SIGN ((Key)1 << 63)

static Key key_of(double x, bool descending)
{
    Key bits;
    memcpy(&bits, &x, sizeof bits);
    bits ^= descending ? SIGN : 0;
    return isnan(x) ? (SIGN | 0x7ff8000000000000) : bits ^ (-(bits >> 63) | SIGN);
}

static double number_of(Key key, bool descending)
{
    double x;
    key ^= (((key >> 63) - 1) | SIGN) ^ (descending ? SIGN : 0);
    memcpy(&x, &key, sizeof x);
    return x;
}

static int bit_width(Key x)
{
    return x ? 64 - __builtin_clzll(x) : 0;
}

static Key lesser(Key a, Key b)
{
    return a < b ? a : b;
}

static Key greater(Key a, Key b)
{
    return a < b ? b : a;
}

/* The leading bits of a key's distance from the lowest. */
typedef struct {
    Key low;
    int shift;
    size_t values;
} Digit;

static void find_extremes(const Key *keys, size_t count, Key extremes[2])
{
    Key low = keys[count - 1], high = low;
    for (size_t i = 0; i + 1 < count; i += 2) {
        low = lesser(low, lesser(keys[i], keys[i + 1]));
        high = greater(high, greater(keys[i], keys[i + 1]));
    }
    extremes[0] = low;
    extremes[1] = high;
}

static Digit leading_digit(const Key *keys, size_t count, int bits)
{
    Key extremes[2];
    find_extremes(keys, count, extremes);
    Key span = extremes[1] - extremes[0];
    int shift = bit_width(span) > bits ? bit_width(span) - bits : 0;
    return (Digit){extremes[0], shift, (span >> shift) + 1};
}

static size_t digit_of(Digit digit, Key key)
{
    return (key - digit.low) >> digit.shift;
}

/* The three largest keys so far stay in registers, where most keys find their place unbranched. */
static void insertion_sort(Key *keys, size_t count)
{
    Key a = 0, b = 0, c = 0;
    for (size_t i = 0; i < count + 3; i++) {
        Key key = i < count ? keys[i] : ~(Key)0, least = lesser(a, key);
        a = greater(a, lesser(b, key));
        b = greater(b, lesser(c, key));
        c = greater(c, key);
        if (i < 3)
            continue;
        size_t at = i - 3;
        for (; at > 0 && keys[at - 1] > least; at--)
            keys[at] = keys[at - 1];
        keys[at] = least;
    }
}

/* Orders keys by one digit, and gives the length of the longest run. It is not inlined, so that
 * its table is off the stack before its caller recurses. */
__attribute__((noinline)) static size_t scatter(const Key *from, Key *to, size_t count, Digit digit)
{
    uint32_t next[1 << DIGIT_BITS], longest = 0;
    memset(next, 0, digit.values * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[digit_of(digit, from[i])]++;
    for (uint32_t value = 0, start = 0; value < digit.values; value++) {
        uint32_t length = next[value];
        longest = length > longest ? length : longest;
        next[value] = start;
        start += length;
    }
    for (size_t i = 0; i < count; i++)
        to[next[digit_of(digit, from[i])]++] = from[i];
    return longest;
}

/* Sorts `from` into `to` but for short runs, and leaves `from` spoilt. */
static void sort_roughly(Key *from, Key *to, size_t count)
{
    int bits = bit_width(count) < DIGIT_BITS ? bit_width(count) + 1 : DIGIT_BITS;
    Digit digit = count > SHORT_RUN ? leading_digit(from, count, bits) : (Digit){.values = 1};
    if (digit.values == 1) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
    if (scatter(from, to, count, digit) <= SHORT_RUN || digit.shift == 0)
        return;
    for (size_t start = 0, end; start + SHORT_RUN < count; start = end) {
        size_t value = digit_of(digit, to[start]);
        end = start + 1;
        if (digit_of(digit, to[start + SHORT_RUN]) != value)
            continue;
        while (end < count && digit_of(digit, to[end]) == value)
            end++;
        memcpy(from + start, to + start, (end - start) * sizeof *to);
        sort_roughly(from + start, to + start, end - start);
    }
}

/* The first pass over many keys. Neighbouring values of a wide digit are joined into parts of about
 * equal size, since the exponents of numbers are far from evenly used. */
typedef struct {
    Key *keys, *spare;
    size_t count, parts;
    Key extremes[2 * CHUNKS];
    Digit digit;
    uint32_t *tally;   /* by chunk and value */
    uint16_t *part_of; /* by value */
    uint32_t *next;    /* by chunk and part: where its next key goes */
} Split;

static bool range_chunk(Context *cx, size_t chunk, void *data)
{
    Split *split = data;
    size_t start = split->count * chunk / CHUNKS, end = split->count * (chunk + 1) / CHUNKS;
    find_extremes(split->keys + start, end - start, split->extremes + 2 * chunk);
    return keep_going(cx);
}

static bool tally_chunk(Context *cx, size_t chunk, void *data)
{
    const Split split = *(Split *)data;
    uint32_t *tally = split.tally + chunk * split.digit.values;
    for (size_t i = split.count * chunk / CHUNKS; i < split.count * (chunk + 1) / CHUNKS; i++)
        tally[digit_of(split.digit, split.keys[i])]++;
    return keep_going(cx);
}

static void choose_parts(Split *split)
{
    size_t values = split->digit.values, start = 0;
    for (size_t value = 0; value < values; split->parts++) {
        size_t sizes[CHUNKS] = {0};
        for (size_t size = 0; value < values && size < greater(PART, split->count / PART);
             value++) {
            split->part_of[value] = (uint16_t)split->parts;
            for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
                sizes[chunk] += split->tally[chunk * values + value];
                size += split->tally[chunk * values + value];
            }
        }
        for (size_t chunk = 0; chunk < CHUNKS; start += sizes[chunk++])
            split->next[chunk * 2 * PART + split->parts] = (uint32_t)start;
    }
}

static bool scatter_chunk(Context *cx, size_t chunk, void *data)
{
    const Split split = *(Split *)data;
    uint32_t *next = split.next + chunk * 2 * PART;
    for (size_t i = split.count * chunk / CHUNKS; i < split.count * (chunk + 1) / CHUNKS; i++)
        split.spare[next[split.part_of[digit_of(split.digit, split.keys[i])]]++] = split.keys[i];
    return keep_going(cx);
}

static bool sort_part(Context *cx, size_t part, void *data)
{
    const Split *split = data;
    const uint32_t *ends = split->next + (CHUNKS - 1) * 2 * PART;
    size_t start = part ? ends[part - 1] : 0, count = ends[part] - start;
    sort_roughly(split->spare + start, split->keys + start, count);
    insertion_sort(split->keys + start, count);
    return keep_going(cx);
}

static bool sort_keys(Context *cx, Key *keys, Key *spare, size_t count)
{
    if (count < SPLIT_FROM) {
        if (count > SHORT_RUN)
            sort_roughly(memcpy(spare, keys, count * sizeof *keys), keys, count);
        insertion_sort(keys, count);
        return true;
    }
    Arena arena = {0};
    Split split = {.keys = keys, .spare = spare, .count = count};
    if (!parallel_for(cx, CHUNKS, range_chunk, &split))
        return false;
    split.digit = leading_digit(split.extremes, COUNT_OF(split.extremes), WIDE_BITS);
    split.tally = ARENA_NEW(cx, &arena, uint32_t, CHUNKS * split.digit.values);
    split.part_of = ARENA_NEW(cx, &arena, uint16_t, split.digit.values);
    split.next = ARENA_NEW(cx, &arena, uint32_t, CHUNKS * 2 * PART);
    bool ok = !arena.failed && parallel_for(cx, CHUNKS, tally_chunk, &split);
    if (ok)
        choose_parts(&split);
    ok = ok && parallel_for(cx, CHUNKS, scatter_chunk, &split) &&
         parallel_for(cx, split.parts, sort_part, &split);
    arena_free(&arena);
    return ok;
}

static Key *new_spare(Context *cx, size_t count)
{
    if (count <= UINT32_MAX)
        return mem_alloc(cx, count, sizeof(Key));
    fail(cx, "at most %u numbers can be sorted, not %zu", UINT32_MAX, count);
    return NULL;
}

/* Numbers become keys, and keys numbers again, SPLIT_FROM to a task. */
typedef struct {
    Tensor numbers;
    bool descending;
    double *sorted;
    size_t count, row_length;
} Coding;

static bool encode(Context *cx, size_t task, void *data)
{
    const Coding coding = *(Coding *)data;
    for (size_t i = task * SPLIT_FROM, end = lesser(i + SPLIT_FROM, coding.count); i < end; i++)
        ((Key *)coding.sorted)[i] = key_of(tensor_get(&coding.numbers, i), coding.descending);
    return keep_going(cx);
}

static bool decode(Context *cx, size_t task, void *data)
{
    const Coding coding = *(Coding *)data;
    for (size_t i = task * SPLIT_FROM, end = lesser(i + SPLIT_FROM, coding.count); i < end; i++)
        coding.sorted[i] = number_of(((Key *)coding.sorted)[i], coding.descending);
    return keep_going(cx);
}

static size_t rows_per_task(size_t length)
{
    return SPLIT_FROM / length + 1;
}

static bool sort_rows(Context *cx, size_t task, void *data)
{
    const Coding *coding = data;
    size_t length = coding->row_length, step = rows_per_task(length) * length;
    Key *spare = new_spare(cx, length);
    bool ok = spare != NULL;
    for (size_t at = task * step; ok && at < lesser((task + 1) * step, coding->count); at += length)
        ok = sort_keys(cx, (Key *)coding->sorted + at, spare, length);
    mem_free(spare);
    return ok && keep_going(cx);
}

bool sort_numbers(Context *cx, const Tensor *numbers, bool descending, double *sorted)
{
    size_t count = shape_count(&numbers->shape),
           length = numbers->shape.dims[numbers->shape.rank - 1];
    if (count == 0)
        return true;
    Coding coding = {*numbers, descending, sorted, count, length};
    size_t pieces = (count - 1) / SPLIT_FROM + 1;
    return parallel_for(cx, pieces, encode, &coding) &&
           parallel_for(cx, (count / length - 1) / rows_per_task(length) + 1, sort_rows, &coding) &&
           parallel_for(cx, pieces, decode, &coding);
}

typedef struct {
    Tensor numbers;
    bool descending;
    int position_bits;
} Ranking;

/* Sorts positions by their numbers. Each rides in the low bits of a key, below as many leading bits
 * of its number as fit; the runs that those leave tied are sorted again by the rest. */
static bool rank(Context *cx, Ranking by, Key *positions, Key *spare, size_t count)
{
    for (size_t i = 0; i < count; i++) { /* adding 0 turns -0 into 0 */
        spare[i] = key_of(tensor_get(&by.numbers, positions[i]) + 0.0, by.descending);
        if (!keep_going_at(cx, i))
            return false;
    }
    Digit digit = leading_digit(spare, count, 64 - by.position_bits);
    if (digit.values == 1)
        return true;
    for (size_t i = 0; i < count; i++)
        positions[i] |= digit_of(digit, spare[i]) << by.position_bits;
    bool ok = sort_keys(cx, positions, spare, count);
    Key mask = ((Key)1 << by.position_bits) - 1;
    for (size_t start = 0, end = 0; ok && start < count; start = end) {
        for (Key last = positions[start] | mask; end < count && positions[end] <= last; end++)
            positions[end] &= mask;
        if (end - start > 1 && digit.shift > 0)
            ok = rank(cx, by, positions + start, spare, end - start);
    }
    return ok;
}

bool sort_positions(Context *cx, const Tensor *numbers, bool descending, double *positions)
{
    size_t count = shape_count(&numbers->shape);
    Key *keys = (Key *)positions, *spare = new_spare(cx, count);
    bool ok = spare != NULL;
    for (size_t i = 0; i < count && (ok = ok && keep_going_at(cx, i)); i++)
        keys[i] = i;
    Ranking by = {*numbers, descending, bit_width(count)};
    ok = ok && (count == 0 || rank(cx, by, keys, spare, count));
    for (size_t i = 0; ok && i < count; i++)
        positions[i] = (double)(int64_t)(keys[i] + 1);
    mem_free(spare);
    return ok;
}
