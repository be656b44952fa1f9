/* runtime/capacity/witness.c: looks for a large shattered set, by each way in turn, until one meets
 * the upper bound. */
#include <string.h>

#include "runtime/capacity/search.h"

enum { MOST_CELLS = 1 << 22, MOST_POINTS = 4096, POOL = 64, MOST_CLIMBED = 14 };

typedef struct {
    Search *search;
    Points *best;
    double upper;
} Hunt;

static bool is_over(const Hunt *hunt)
{
    return (double)hunt->best->count >= hunt->upper;
}

/* As many points as are wanted, and there is room for. */
static bool points_wanted(const Hunt *hunt, double most, Points *points)
{
    const Subject *subject = hunt->search->subject;
    most = fmin(fmin(most, hunt->upper), MOST_CELLS / ((double)subject->domain.count + 1));
    return points_new(hunt->search->cx, subject, (size_t)most, points);
}

/* Takes the points, which are shattered unless `ok` is false. */
static bool offer(Hunt *hunt, Points *points, bool ok)
{
    if (ok && points->count > hunt->best->count)
        points_swap(points, hunt->best);
    points_free(points);
    return ok;
}

static bool hunt_by_rank(Hunt *hunt)
{
    if (!hunt->search->halfspace)
        return true;
    Points points;
    bool ok = points_wanted(hunt, MOST_POINTS, &points) && linear_witness(hunt->search, &points);
    return offer(hunt, &points, ok);
}

typedef enum { ON_A_LINE, BOTH_WAYS, ONE_UP, ONE_DOWN, ARRANGEMENT_COUNT } Arrangement;

static double place_in(Arrangement arrangement, size_t point, size_t count, size_t cell)
{
    switch (arrangement) {
    case ON_A_LINE:
        return count > 1 ? 2 * (double)point / (double)(count - 1) - 1 : 0;
    case BOTH_WAYS:
        return point / 2 != cell ? 0 : point % 2 ? 1 : -1;
    default:
        return (point == cell) == (arrangement == ONE_UP) ? 1 : -1;
    }
}

static bool arrange(Search *search, Points *points, Arrangement arrangement)
{
    const Space *domain = &search->subject->domain;
    bool ok = true,
         whole = arrangement == ON_A_LINE && (double)points->count == search->ceiling->points;
    for (size_t i = 0; ok && i < points->count; i++) {
        double *point = point_cells(points, i);
        for (size_t j = 0; j < domain->count; j++)
            point[j] =
                block_across(space_block(domain, j), place_in(arrangement, i, points->count, j), 1);
        if (whole)
            space_case(domain, i, point);
        ok = space_settle(search->cx, domain, point);
    }
    return ok;
}

static bool hunt_by_switches(Hunt *hunt)
{
    Search *search = hunt->search;
    double most = fmin(MOST_POINTS, (double)search->subject->parameters.count);
    bool ok = true;
    for (int i = 0; ok && search->unrolled.usable && !is_over(hunt) && i < ARRANGEMENT_COUNT; i++) {
        Points points;
        ok = points_wanted(hunt, most, &points) && arrange(search, &points, (Arrangement)i) &&
             switches_keep(search, &points, search_limit(search, search->cuts ? 3e9 : 1e8));
        ok = offer(hunt, &points, ok);
    }
    return ok;
}

static bool shatter_table(Hunt *hunt, Points *points, const Labellings *found, double steps,
                          Shattered *shattered)
{
    Search *search = hunt->search;
    if (!labellings_shatter(search->cx, found, hunt->upper, search->effort * steps, shattered))
        return false;
    points->count = shattered->count;
    for (size_t i = 0; i < shattered->count; i++) /* the positions rise */
        memmove(point_cells(points, i), point_cells(points, shattered->points[i]),
                search->subject->domain.count * sizeof(double));
    return true;
}

/* Every labelling of a finite domain. */
static bool hunt_exhaustively(Hunt *hunt, bool *complete)
{
    Search *search = hunt->search;
    const Space *domain = &search->subject->domain;
    double size = search->ceiling->points;
    if (size * (double)domain->count > MOST_CELLS || (search->halfspace && size > POOL))
        return true;
    Points points;
    Labellings found = {.points = (size_t)size};
    Shattered shattered = {0};
    bool ok = points_new(search->cx, search->subject, found.points, &points);
    for (size_t i = 0; ok && i < points.count; i++)
        space_case(domain, i, point_cells(&points, i));
    ok = ok && search_list(search, &points, &found, exp2(size), complete) &&
         shatter_table(hunt, &points, &found, 6e9, &shattered);
    if (ok && *complete)
        hunt->upper = fmin(hunt->upper, shattered.largest ? (double)shattered.count
                                                          : ilogb((double)found.count));
    labellings_free(&found);
    return offer(hunt, &points, ok);
}

/* Takes the points, and offers those that the labellings of a walk shatter. */
static bool walk_on(Hunt *hunt, Points *points, bool ok, double labellings, double steps)
{
    Search *search = hunt->search;
    Labellings found = {.points = points->count, .width = search->subject->parameters.count};
    ok = ok && search_wander(search, points, &found, labellings, search_limit(search, steps)) &&
         shatter_table(hunt, points, &found, 2e7, &(Shattered){0});
    labellings_free(&found);
    return offer(hunt, points, ok);
}

/* Random points, at each of a few scales. */
static bool hunt_in_pools(Hunt *hunt)
{
    static const double scales[] = {1, 16, 0.0625, 1024};
    Search *search = hunt->search;
    bool ok = true;
    for (size_t k = 0; ok && !is_over(hunt) && k < COUNT_OF(scales); k++) {
        Points points;
        ok = points_new(search->cx, search->subject, POOL, &points);
        for (size_t i = 0; ok && i < POOL; i++)
            ok = space_draw(search->cx, &search->subject->domain, &search->random, scales[k],
                            point_cells(&points, i));
        ok = walk_on(hunt, &points, ok, 4096, 2e7);
    }
    return ok;
}

/* The corners of a simplex, which round classes such as balls shatter. */
static bool hunt_in_simplex(Hunt *hunt)
{
    double corners = (double)hunt->search->subject->domain.count + 1;
    if (is_over(hunt) || hunt->upper > fmin(corners, MOST_CLIMBED))
        return true;
    Points points;
    bool ok = points_wanted(hunt, corners, &points) && arrange(hunt->search, &points, ONE_UP);
    return walk_on(hunt, &points, ok, exp2((double)points.count), 5e8);
}

static bool move_point(Search *search, Points *points, size_t i)
{
    const Space *domain = &search->subject->domain;
    Random *random = &search->random;
    double *point = point_cells(points, i), scale = 0;
    for (size_t j = 0; j < points->count * domain->count; j++)
        scale += 2 * fabs(points->cells[j]) / (double)(points->count * domain->count);
    scale = scale > 0 ? scale : 1;
    if (random_below(random, 4) == 0)
        return space_draw(search->cx, domain, random, scale, point);
    space_redraw(domain, random, scale, random_below(random, domain->count), point);
    return space_settle(search->cx, domain, point);
}

/* Moves one point, and keeps the move unless the labellings that are then found are fewer. */
static bool climb_once(Search *search, Points *points, Labellings *found, double *saved)
{
    size_t i = random_below(&search->random, points->count);
    size_t bytes = search->subject->domain.count * sizeof *saved;
    double all = exp2((double)points->count);
    Labellings moved = {.points = found->points, .width = found->width};
    memcpy(saved, point_cells(points, i), bytes);
    bool ok = move_point(search, points, i);
    for (size_t k = 0; ok && found->width && k < found->count; k++) {
        memcpy(search->w, found->members.items + k * found->width, found->width * sizeof(double));
        ok = search_try(search, points, &moved);
    }
    ok = ok && search_wander(search, points, &moved, all,
                             search->spent + 24 * all * search_price(search, points->count));
    if (moved.count >= found->count) {
        labellings_free(found);
        *found = moved;
    } else {
        labellings_free(&moved);
        memcpy(point_cells(points, i), saved, bytes);
    }
    return ok;
}

/* One point more than the best set has, and one more again, for as long as that succeeds. */
static bool hunt_by_climbing(Hunt *hunt)
{
    Search *search = hunt->search;
    size_t width = search->subject->domain.count;
    double limit = search_limit(search, hunt->upper <= MOST_CLIMBED ? 2e9 : 3e8);
    double *saved = NEW(search->cx, double, width);
    bool ok = saved != NULL;
    while (ok && width && !is_over(hunt) && hunt->best->count < MOST_CLIMBED &&
           search->spent < limit) {
        size_t n = hunt->best->count + 1;
        Points points;
        Labellings found = {.points = n, .width = search->subject->parameters.count};
        ok = points_new(search->cx, search->subject, n, &points) &&
             space_draw(search->cx, &search->subject->domain, &search->random, 1,
                        point_cells(&points, n - 1));
        if (ok)
            memcpy(points.cells, hunt->best->cells, (n - 1) * width * sizeof(double));
        while (ok && found.count >> n == 0 && search->spent < limit)
            ok = climb_once(search, &points, &found, saved);
        points.count = found.count >> n ? n : 0;
        labellings_free(&found);
        ok = offer(hunt, &points, ok);
    }
    mem_free(saved);
    return ok;
}

bool search_witness(Search *search, double goal, Points *witness, double *upper)
{
    Hunt hunt = {search, witness, fmin(goal, search->ceiling->vc)};
    double aim = hunt.upper;
    bool complete = false;
    bool ok =
        points_new(search->cx, search->subject, 0, witness) &&
        (is_over(&hunt) || hunt_by_rank(&hunt)) && hunt_by_switches(&hunt) &&
        (is_over(&hunt) || hunt_exhaustively(&hunt, &complete)) &&
        (complete || (hunt_in_pools(&hunt) && hunt_in_simplex(&hunt) && hunt_by_climbing(&hunt)));
    *upper = hunt.upper < aim ? hunt.upper : search->ceiling->vc;
    return ok;
}
