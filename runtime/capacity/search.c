/* runtime/capacity/search.c: what the searches share, and the walk from labelling to labelling. */
#include "runtime/capacity/search.h"

#include <string.h>

#include "runtime/solve/structure/rewrite.h"

static bool find_price(Search *search)
{
    enum { IN_THE_VM = 400 };
    Formula *formula = search->subject->formula;
    search->price = formula ? 4 : IN_THE_VM;
    if (!formula)
        return true;
    pthread_mutex_lock(&formula->lock);
    bool *needed = graph_needed(search->cx, formula->graph, formula->output, NO_NODE);
    for (NodeId id = 0; needed && id <= formula->output; id++) {
        const Node *node = graph_node(formula->graph, id);
        if (needed[id] && node->op.prim != PRIM_CONSTANT)
            search->price += (double)shape_count(&node->shape) / 4;
    }
    pthread_mutex_unlock(&formula->lock);
    bool ok = needed != NULL;
    mem_free(needed);
    return ok;
}

bool search_open(Search *search, Context *cx, const Subject *subject, const Ceiling *ceiling,
                 double effort)
{
    *search = (Search){cx, subject, ceiling, .effort = effort, .random = random_stream(0, 0)};
    search->w = ARENA_NEW(cx, &search->arena, double, subject->parameters.count + 1);
    return search->w && find_price(search) && subject_unroll(cx, subject, &search->unrolled) &&
           (!search->unrolled.usable || affine_find(search));
}

void search_close(Search *search)
{
    unrolled_free(&search->unrolled);
    mem_free(search->tests.items);
    arena_free(&search->arena);
}

double search_price(const Search *search, size_t points)
{
    return 500 + search->price * ((double)points + 32);
}

bool search_spend(Search *search, double steps)
{
    const double between_reports = 1e7;
    search->spent += steps;
    if (search->spent - search->reported < between_reports)
        return true;
    search->reported = search->spent;
    return report_progress(
        search->cx,
        (Progress){"looking for labellings", (size_t)(search->spent / between_reports), 0, NAN});
}

bool search_label(Search *search, Points *points, bool *accepted)
{
    return points_label(search->cx, points, search->w, accepted) &&
           search_spend(search, search_price(search, points->count));
}

static bool all_finite(const double *numbers, size_t count)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(numbers[i]) != 0;
    return finite;
}

bool search_try(Search *search, Points *points, Labellings *found)
{
    bool accepted;
    return search_label(search, points, &accepted) &&
           (!accepted || !all_finite(search->w, search->subject->parameters.count) ||
            labellings_add(search->cx, found, points->labels, search->w));
}

static double random_scale(Random *random)
{
    return ldexp(1, (int)random_below(random, 14) - 7);
}

static double random_cell(Random *random, const Points *points)
{
    size_t cells = points->count * points->subject->domain.count;
    return cells ? points->cells[random_below(random, cells)] : 0;
}

/* A step, a value among the points' cells, or a fresh draw. */
static void mutate(Search *search, const Points *points)
{
    const Space *space = &search->subject->parameters;
    Random *random = &search->random;
    size_t entry = random_below(random, space->count);
    uint64_t how = block_is_finite(space_block(space, entry)) ? 0 : random_below(random, 4);
    double *w = &search->w[entry], step = random_scale(random) * (2 * random_uniform(random) - 1);
    double cell = random_cell(random, points), span = cell - random_cell(random, points);
    if (how == 0)
        space_redraw(space, random, random_scale(random), entry, search->w);
    else
        *w = how == 1 ? cell + step * span / 16 : *w + step * (how == 2 ? *w : span) / 8;
}

/* Starts from a member that was found before, or now and then from nowhere. */
static bool pick_member(Search *search, const Points *points, const Labellings *found)
{
    const Space *space = &search->subject->parameters;
    Random *random = &search->random;
    if (found->count == 0 || space->count == 0 || random_below(random, 8) == 0)
        return space_draw(search->cx, space, random, random_scale(random), search->w);
    memcpy(search->w, found->members.items + random_below(random, found->count) * space->count,
           space->count * sizeof *search->w);
    do
        mutate(search, points);
    while (random_below(random, 2));
    return !all_finite(search->w, space->count) || space_settle(search->cx, space, search->w);
}

bool search_wander(Search *search, Points *points, Labellings *found, double goal, double limit)
{
    bool ok = true;
    while (ok && (double)found->count < goal && search->spent < limit)
        ok = pick_member(search, points, found) && search_try(search, points, found);
    return ok;
}

bool search_confirm(Search *search, Points *points, Realize *realize, void *data, bool *confirmed)
{
    enum { MOST_LISTED = 12, SAMPLED = 64 };
    size_t n = points->count, words = words_for(n);
    uint64_t *bits = NEW(search->cx, uint64_t, words);
    bool ok = *confirmed = bits != NULL;
    for (size_t i = 0; ok && *confirmed && i < (n > MOST_LISTED ? SAMPLED : (size_t)1 << n); i++) {
        for (size_t word = 0; word < words; word++)
            bits[word] = n > MOST_LISTED ? random_bits(&search->random) : i;
        bits[words - 1] &= n % 64 ? ((uint64_t)1 << n % 64) - 1 : UINT64_MAX;
        realize(search, data, bits);
        ok = search_label(search, points, confirmed);
        *confirmed &= all_finite(search->w, search->subject->parameters.count) &&
                      memcmp(bits, points->labels, words * sizeof *bits) == 0;
    }
    mem_free(bits);
    return ok;
}
