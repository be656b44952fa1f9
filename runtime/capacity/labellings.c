/* runtime/capacity/labellings.c: a hash set of rows of bits, and a search for shattered columns.
 *
 * The chosen points split the rows into cells, and a point extends the set if it splits every cell.
 * One pass over the rows finds all such points. Rows are moved only within their cell, so the cells
 * of shallower levels stay as they were. */
#include "runtime/capacity/labellings.h"

#include <string.h>

static uint32_t *slot_of(const Labellings *all, const uint64_t *bits)
{
    size_t bytes = words_for(all->points) * sizeof *bits;
    size_t at = hash_bytes(bits, bytes, 0) & (all->table_size - 1);
    while (all->table[at] && memcmp(labelling_at(all, all->table[at] - 1), bits, bytes) != 0)
        at = (at + 1) & (all->table_size - 1);
    return &all->table[at];
}

static bool grow_table(Context *cx, Labellings *all)
{
    size_t size = all->table_size ? 2 * all->table_size : 64;
    uint32_t *table = NEW(cx, uint32_t, size);
    if (!table)
        return false;
    mem_free(all->table);
    all->table = table;
    all->table_size = size;
    for (size_t i = 0; i < all->count; i++)
        *slot_of(all, labelling_at(all, i)) = (uint32_t)i + 1;
    return true;
}

bool labellings_add(Context *cx, Labellings *all, const uint64_t *bits, const double *member)
{
    size_t words = words_for(all->points);
    if (2 * all->count >= all->table_size && !grow_table(cx, all))
        return false;
    uint32_t *slot = slot_of(all, bits);
    if (*slot)
        return true;
    if (!RESERVE(cx, &all->bits, (all->count + 1) * words) ||
        !RESERVE(cx, &all->members, (all->count + 1) * all->width))
        return false;
    memcpy(labelling_at(all, all->count), bits, words * sizeof *bits);
    if (all->width)
        memcpy(all->members.items + all->count * all->width, member, all->width * sizeof *member);
    *slot = (uint32_t)++all->count;
    return true;
}

void labellings_free(Labellings *all)
{
    mem_free(all->bits.items);
    mem_free(all->members.items);
    mem_free(all->table);
    *all = (Labellings){.points = all->points, .width = all->width};
}

typedef struct {
    Context *cx;
    size_t count, words;
    uint64_t *rows;
    uint64_t *open; /* for each depth, the points that are still to be tried */
    uint32_t *ends; /* the 2^d cells of depth d end at ends[2^d] onwards */
    size_t chosen[MOST_SHATTERED];
    Shattered *best;
    double goal, steps, spent, reported;
    bool failed;
} Descent;

/* Of points that all rows label alike, or all oppositely, only the first is opened. */
static bool open_distinct_points(Context *cx, const Labellings *all, uint64_t *open)
{
    Labellings columns = {.points = all->count};
    uint64_t *column = NEW(cx, uint64_t, words_for(all->count));
    bool ok = column != NULL;
    for (size_t point = 0; ok && point < all->points; point++) {
        size_t before = columns.count;
        bool first = bit_at(labelling_at(all, 0), point);
        memset(column, 0, words_for(all->count) * sizeof *column);
        for (size_t i = 0; i < all->count; i++)
            column[i / 64] |= (uint64_t)(bit_at(labelling_at(all, i), point) != first) << i % 64;
        ok = labellings_add(cx, &columns, column, NULL) && keep_going(cx);
        if (columns.count > before)
            flip_bit(open, point);
    }
    mem_free(column);
    labellings_free(&columns);
    return ok;
}

/* Keeps the open points that split every cell, and counts them. */
static size_t keep_splitters(Descent *d, size_t depth, uint64_t *open)
{
    const uint32_t *ends = d->ends + ((size_t)1 << depth);
    size_t left = 0;
    for (size_t word = 0; word < d->words; word++) {
        for (size_t cell = 0, row = 0; open[word] && cell < (size_t)1 << depth; cell++) {
            uint64_t first = d->rows[row * d->words + word], differing = 0;
            size_t from = row;
            for (; row < ends[cell] && (open[word] & ~differing); row++)
                differing |= d->rows[row * d->words + word] ^ first;
            d->spent += (double)(row - from) + 8;
            open[word] &= differing;
            row = ends[cell];
        }
        left += (size_t)__builtin_popcountll(open[word]);
    }
    return left;
}

/* Moves the rows that say yes to the front, without a branch, and gives the end of those. */
static size_t partition(const Descent *d, size_t from, size_t to, size_t point)
{
    size_t words = d->words, yes = from;
    for (size_t row = from; row < to; row++) {
        uint64_t *a = d->rows + row * words, *b = d->rows + yes * words;
        yes += bit_at(a, point);
        for (size_t word = 0; word < words; word++) {
            uint64_t kept = a[word];
            a[word] = b[word];
            b[word] = kept;
        }
    }
    return yes;
}

/* Makes the cells of the next depth. False once one is too small to lead to a larger set. */
static bool split_cells(Descent *d, size_t depth, size_t point)
{
    size_t cells = (size_t)1 << depth, least = (size_t)1 << (d->best->count - depth);
    const uint32_t *ends = d->ends + cells;
    uint32_t *next = d->ends + 2 * cells;
    for (size_t cell = 0, from = 0; cell < cells; from = ends[cell++]) {
        size_t middle = partition(d, from, ends[cell], point);
        d->spent += (double)((ends[cell] - from) * (d->words + 1)) + 8;
        if (middle - from < least || ends[cell] - middle < least)
            return false;
        next[2 * cell] = (uint32_t)middle;
        next[2 * cell + 1] = ends[cell];
    }
    return true;
}

static bool goes_on(Descent *d)
{
    const double between_reports = 1e7;
    if (d->spent - d->reported > between_reports) {
        d->reported = d->spent;
        Progress progress = {"looking for a shattered set", (size_t)(d->spent / between_reports),
                             (size_t)(d->steps / between_reports), NAN};
        d->failed = !report_progress(d->cx, progress);
    }
    d->best->largest &= d->spent <= d->steps;
    return !d->failed && d->best->largest && (double)d->best->count < d->goal;
}

static void descend(Descent *d, size_t depth)
{
    uint64_t *open = d->open + depth * d->words;
    size_t left = keep_splitters(d, depth, open);
    for (size_t word = 0; word < d->words; word++) {
        for (; open[word] && depth + left > d->best->count && goes_on(d); left--) {
            d->chosen[depth] = 64 * word + (size_t)__builtin_ctzll(open[word]);
            open[word] &= open[word] - 1;
            if (depth == d->best->count)
                memcpy(d->best->points, d->chosen, ++d->best->count * sizeof *d->chosen);
            if (split_cells(d, depth, d->chosen[depth])) {
                memcpy(open + d->words, open, d->words * sizeof *open);
                descend(d, depth + 1);
            }
        }
    }
}

bool labellings_shatter(Context *cx, const Labellings *all, double goal, double steps,
                        Shattered *best)
{
    *best = (Shattered){.largest = true};
    if (all->count == 0)
        return true;
    size_t words = words_for(all->points);
    Descent d = {cx,
                 all->count,
                 words,
                 mem_copy(cx, all->bits.items, all->count * words, sizeof(uint64_t)),
                 NEW(cx, uint64_t, (MOST_SHATTERED + 1) * words),
                 NEW(cx, uint32_t, 4 * all->count),
                 .best = best,
                 .goal = fmin(goal, ilogb((double)all->count)),
                 .steps = steps};
    d.failed = !d.rows || !d.open || !d.ends || !open_distinct_points(cx, all, d.open);
    if (!d.failed) {
        d.ends[1] = (uint32_t)all->count;
        descend(&d, 0);
    }
    mem_free(d.rows);
    mem_free(d.open);
    mem_free(d.ends);
    return !d.failed;
}
