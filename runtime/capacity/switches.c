/* runtime/capacity/switches.c: shattered sets with a parameter of its own for each point.
 *
 * From one member, each point gets a switch: a change of one parameter that turns its label alone.
 * Interval arithmetic then shows that a point's label follows its switch wherever the others stand,
 * which proves all 2^n labellings with 2n evaluations. Boxes and tables are shattered so. */
#include <gsl/gsl_sort_double.h>
#include <string.h>

#include "runtime/capacity/search.h"

enum { MOST_CHOICES = 8, MOST_VARIED_BLOCKS = 3, PATIENCE = 4 };

typedef struct {
    size_t entry;
    double value;
    bool found, label; /* `label` is the point's before the change */
} Switch;

typedef struct {
    Search *search;
    Points *points;
    double *base;
    double *cuts; /* around and between the distinct cells of the points */
    size_t cut_count;
    Switch *switches;
    uint64_t *labels; /* of the base */
    size_t *kept, kept_count;
} Board;

static void find_cuts(Board *b)
{
    size_t cells = b->points->count * b->search->subject->domain.count;
    double *sorted = memcpy(b->cuts + 1, b->points->cells, cells * sizeof(double));
    gsl_sort(sorted, 1, cells);
    double last = sorted[0], reach = 1 + fabs(sorted[0]) + fabs(sorted[cells - 1]);
    b->cuts[b->cut_count++] = last - reach;
    for (size_t i = 1; i < cells; i++) {
        double next = sorted[i];
        if (next > last)
            b->cuts[b->cut_count++] = last / 2 + next / 2;
        last = next;
    }
    b->cuts[b->cut_count++] = last + reach;
}

/* Start 0 lays the parameters out in pairs, each around two points. The others put each block low,
 * in the middle or high, by the digits of the number. */
static bool set_base(Board *b, size_t start)
{
    const Space *space = &b->search->subject->parameters;
    for (size_t k = 0, digits = start - 1; k < space->block_count; k++, digits /= 3) {
        const Block *block = &space->blocks[k];
        for (size_t i = 0; i < block->count; i++) {
            size_t turn = i * space->block_count + k;
            size_t cut = start ? digits % 3 * (b->cut_count - 1) / 2 : turn + turn % 2;
            b->base[block->start + i] =
                block_is_finite(block)
                    ? block_across(block, start ? (double)(digits % 3) - 1 : 0, 1)
                    : b->cuts[cut < b->cut_count ? cut : b->cut_count - 1];
        }
    }
    return space_settle(b->search->cx, space, b->base);
}

/* Value i for an entry that can move by itself; NaN where there is none. */
static double value_for(const Board *b, const Block *block, size_t i)
{
    Extent set = block_extent(block);
    if (block->kind == BLOCK_LISTED)
        return block->width == 1 && i < block->choices ? block->values[i] : NAN;
    if (block->kind == BLOCK_GRID)
        return i < block->choices ? grid_point(set.low, set.high, block->choices, i) : NAN;
    return block->kind <= BLOCK_POSITIVE && i < b->cut_count
               ? fmin(fmax(b->cuts[i], set.low), set.high)
               : NAN;
}

/* The one point that the last member labelled otherwise than the base, or else their count. */
static size_t only_change(const Board *b)
{
    size_t changes = 0, point = 0;
    for (size_t word = 0; word < words_for(b->points->count); word++) {
        uint64_t changed = b->labels[word] ^ b->points->labels[word];
        changes += (size_t)__builtin_popcountll(changed);
        point = changed ? 64 * word + (size_t)__builtin_ctzll(changed) : point;
    }
    return changes == 1 ? point : b->points->count;
}

static bool find_switch(Board *b, size_t entry, double limit)
{
    Search *search = b->search;
    const Block *block = space_block(&search->subject->parameters, entry);
    size_t tries = block_is_finite(block) ? MOST_CHOICES : b->cut_count, before = b->kept_count;
    bool ok = true, accepted;
    for (size_t i = 0; ok && i < tries && b->kept_count == before && search->spent < limit; i++) {
        search->w[entry] = value_for(b, block, i);
        if (!isfinite(search->w[entry]))
            break;
        ok = search_label(search, b->points, &accepted);
        size_t point = only_change(b);
        if (ok && accepted && point < b->points->count && !b->switches[point].found) {
            b->switches[point] = (Switch){entry, search->w[entry], true, bit_at(b->labels, point)};
            b->kept[b->kept_count++] = point;
        }
    }
    search->w[entry] = b->base[entry];
    return ok;
}

static bool find_switches(Board *b, double limit)
{
    size_t count = b->search->subject->parameters.count;
    bool accepted;
    b->kept_count = 0;
    memset(b->switches, 0, b->points->count * sizeof *b->switches);
    memcpy(b->search->w, b->base, count * sizeof *b->base);
    bool ok = search_label(b->search, b->points, &accepted);
    memcpy(b->labels, b->points->labels, words_for(b->points->count) * sizeof *b->labels);
    for (size_t entry = 0; ok && accepted && entry < count && entry < 2 * b->kept_count + PATIENCE;
         entry++)
        ok = find_switch(b, entry, limit);
    return ok;
}

static bool follows(const Board *b, size_t point, bool turned)
{
    Search *search = b->search;
    const Switch *own = &b->switches[point];
    Extent either = search->parameters[own->entry];
    Wire output = search->unrolled.output;
    search->parameters[own->entry] = extent_of(turned ? own->value : b->base[own->entry]);
    scalars_evaluate(&search->unrolled.scalars, output, search->parameters,
                     point_cells(b->points, point), search->values);
    search->parameters[own->entry] = either;
    return extent_is_point(search->values[output]) &&
           search->values[output].low == (own->label != turned);
}

static bool prove_switches(const Board *b, bool *proved)
{
    Search *search = b->search;
    for (size_t j = 0; j < search->subject->parameters.count; j++)
        search->parameters[j] = extent_of(b->base[j]);
    for (size_t i = 0; i < b->kept_count; i++) {
        const Switch *own = &b->switches[b->kept[i]];
        search->parameters[own->entry] =
            extent_hull(search->parameters[own->entry], extent_of(own->value));
    }
    bool ok = *proved = true;
    for (size_t i = 0; ok && *proved && i < b->kept_count; i++) {
        *proved = follows(b, b->kept[i], false) && follows(b, b->kept[i], true);
        ok = search_spend(search, 40.0 * search->unrolled.output);
    }
    return ok;
}

static void throw_switches(Search *search, void *data, const uint64_t *bits)
{
    const Board *b = data;
    memcpy(search->w, b->base, search->subject->parameters.count * sizeof *b->base);
    for (size_t i = 0; i < b->kept_count; i++) {
        const Switch *own = &b->switches[b->kept[i]];
        if (bit_at(bits, i) != own->label)
            search->w[own->entry] = own->value;
    }
}

/* Replaces `best` by the points that have switches, if those are more and are proved to work. */
static bool keep_if_better(Board *b, Points *trial, Points *best)
{
    size_t width = b->search->subject->domain.count * sizeof(double);
    bool proved = false;
    if (b->kept_count <= best->count)
        return true;
    trial->count = b->kept_count;
    for (size_t i = 0; i < b->kept_count; i++)
        memcpy(point_cells(trial, i), point_cells(b->points, b->kept[i]), width);
    bool ok = prove_switches(b, &proved) &&
              (!proved || search_confirm(b->search, trial, throw_switches, b, &proved));
    if (ok && proved)
        memcpy(best->cells, trial->cells, (best->count = trial->count) * width);
    return ok;
}

bool switches_keep(Search *search, Points *points, double limit)
{
    Context *cx = search->cx;
    const Subject *subject = search->subject;
    size_t n = points->count, cells = n * subject->domain.count, starts = 1;
    Arena arena = {0};
    Board b = {search,
               points,
               ARENA_NEW(cx, &arena, double, subject->parameters.count + 1),
               ARENA_NEW(cx, &arena, double, cells + 2),
               .switches = ARENA_NEW(cx, &arena, Switch, n + 1),
               .labels = ARENA_NEW(cx, &arena, uint64_t, words_for(n)),
               .kept = ARENA_NEW(cx, &arena, size_t, n + 1)};
    Points trial = {0}, best = {0};
    bool ok =
        !arena.failed && points_new(cx, subject, n, &trial) && points_new(cx, subject, n, &best);
    best.count = 0;
    for (size_t k = 0; k < subject->parameters.block_count && k < MOST_VARIED_BLOCKS; k++)
        starts *= 3;
    if (ok && cells > 0)
        find_cuts(&b);
    for (size_t start = 0;
         ok && cells && start <= starts && best.count < n && search->spent < limit; start++)
        ok = set_base(&b, start) && find_switches(&b, limit) && keep_if_better(&b, &trial, &best);
    if (ok)
        points_swap(points, &best);
    points_free(&trial);
    points_free(&best);
    arena_free(&arena);
    return ok;
}
