/* runtime/capacity/growth.c: how many labellings a class gives to given points.
 *
 * A parameter that is only compared with features matters only by its place among them. So such a
 * class, like a finite one, has a finite list of members that gives all its labellings. */
#include <gsl/gsl_sort_double.h>
#include <string.h>

#include "runtime/capacity/search.h"

#define LISTING_STEPS 1e10
enum { MOST_TABLE_WORDS = 1 << 24 };

/* The values that one continuous parameter is to take. */
typedef struct {
    VECTOR(double) values;
    bool rises, falls; /* some test turns true just above a value; just below */
    size_t at;
} Stops;

static bool add_cuts(Search *search, const Points *points, Stops *stops, double *row, bool *exact)
{
    size_t count = search->subject->parameters.count;
    bool ok = true;
    for (size_t i = 0; ok && *exact && i < points->count * search->tests.count; i++) {
        Wire test = search->tests.items[i % search->tests.count];
        bool strict = scalar_at(&search->unrolled.scalars, test)->prim == PRIM_LT;
        *exact = affine_row(search, test, point_cells(points, i / search->tests.count), row);
        for (size_t j = 0; ok && j < count; j++) {
            if (row[j] == 0)
                continue;
            *exact &= fabs(row[j]) == 1; /* any other slope would round the cut */
            stops[j].rises |= !strict || row[j] < 0;
            stops[j].falls |= !strict || row[j] > 0;
            ok = PUSH(search->cx, &stops[j].values, -row[count] * row[j]);
        }
        ok = ok && search_spend(search, 0);
    }
    return ok;
}

/* A cut stands for the gap on one side of it too, unless tests turn both ways. */
static bool finish_stops(Context *cx, Stops *stops, Extent set)
{
    double far = 1;
    for (size_t i = 0; i < stops->values.count; i++) {
        far = fmax(far, 2 * fabs(stops->values.items[i]));
        stops->values.items[i] = fmin(fmax(stops->values.items[i], set.low), set.high);
    }
    if (!PUSH(cx, &stops->values, isinf(set.low) ? fmin(-far, set.high) : set.low) ||
        !PUSH(cx, &stops->values, isinf(set.high) ? fmax(far, set.low) : set.high) ||
        !RESERVE(cx, &stops->values, 2 * stops->values.count))
        return false;
    double *values = stops->values.items;
    size_t kept = 1;
    gsl_sort(values, 1, stops->rises || stops->falls ? stops->values.count : 1);
    for (size_t i = 1; (stops->rises || stops->falls) && i < stops->values.count; i++)
        if (values[i] != values[kept - 1])
            values[kept++] = values[i];
    stops->values.count = kept;
    for (size_t i = 1; stops->rises && stops->falls && i < kept; i++)
        values[stops->values.count++] = values[i - 1] / 2 + values[i] / 2;
    return true;
}

/* Moves `w` to the next choice of stops; false after the last. */
static bool advance(Search *search, Stops *stops)
{
    for (size_t j = 0; j < search->subject->parameters.count; j++) {
        if (stops[j].values.count == 0)
            continue;
        stops[j].at = (stops[j].at + 1) % stops[j].values.count;
        search->w[j] = stops[j].values.items[stops[j].at];
        if (stops[j].at > 0)
            return true;
    }
    return false;
}

typedef struct {
    Search *search;
    Points *points;
    Labellings *found;
    double most;
    double allowance; /* of members, for each choice of the finite parameters */
    Stops *stops;
    double *row;
} Listing;

static bool find_stops(const Listing *l, bool *exact)
{
    const Space *space = &l->search->subject->parameters;
    for (size_t j = 0; j < space->count; j++) {
        l->stops[j].values.count = l->stops[j].at = 0;
        l->stops[j].rises = l->stops[j].falls = false;
    }
    bool ok = add_cuts(l->search, l->points, l->stops, l->row, exact);
    for (size_t j = 0; ok && *exact && j < space->count; j++) {
        const Block *block = space_block(space, j);
        if (!block_is_finite(block))
            ok = finish_stops(l->search->cx, &l->stops[j], block_extent(block));
    }
    return ok;
}

static void go_to_first_stops(const Listing *l)
{
    for (size_t j = 0; j < l->search->subject->parameters.count; j++)
        if (l->stops[j].values.count)
            l->search->w[j] = l->stops[j].values.items[0];
}

/* From each member that is found, moves one parameter to each of its stops. */
static bool visit_neighbours(const Listing *l)
{
    Search *search = l->search;
    Labellings *found = l->found;
    go_to_first_stops(l);
    bool ok = search_try(search, l->points, found);
    for (size_t k = 0; ok && k < found->count && (double)found->count < l->most; k++) {
        for (size_t j = 0; j < found->width; j++) {
            memcpy(search->w, found->members.items + k * found->width,
                   found->width * sizeof *search->w);
            for (size_t at = 0; ok && at < l->stops[j].values.count; at++) {
                search->w[j] = l->stops[j].values.items[at];
                ok = search_try(search, l->points, found);
            }
        }
    }
    return ok;
}

/* Where the members far outnumber their labellings, as with unions of intervals, neighbours alone
 * may reach as many as there can be, and then no list is needed. */
static bool prepare_stops(const Listing *l, bool *complete)
{
    if (!find_stops(l, complete))
        return false;
    const Space *space = &l->search->subject->parameters;
    double members = 1, neighbours = 0;
    for (size_t j = 0; *complete && j < space->count; j++) {
        members *= fmax(1, (double)l->stops[j].values.count);
        neighbours += (double)l->stops[j].values.count;
    }
    bool worth_it = *complete && l->found->width && space_log_cases(space) == 0 &&
                    neighbours * l->most < fmin(members, l->allowance);
    if (worth_it && !visit_neighbours(l))
        return false;
    *complete &= members <= l->allowance || (double)l->found->count >= l->most;
    if (*complete)
        go_to_first_stops(l);
    return true;
}

static bool list_case(const Listing *l, bool *complete)
{
    bool finite = space_is_finite(&l->search->subject->parameters);
    bool ok = finite || prepare_stops(l, complete);
    for (bool more = true; ok && *complete && more && (double)l->found->count < l->most;
         more = !finite && advance(l->search, l->stops)) {
        ok = search_label(l->search, l->points, NULL) &&
             labellings_add(l->search->cx, l->found, l->points->labels, l->search->w);
        *complete =
            l->found->count * (words_for(l->points->count) + l->found->width) < MOST_TABLE_WORDS;
    }
    return ok;
}

static bool list_members(Search *search, Points *points, Labellings *found, double most,
                         bool *complete)
{
    const Space *space = &search->subject->parameters;
    double cases = round(exp(space_log_cases(space))), steps = search->effort * LISTING_STEPS;
    double cutting = 20.0 * search->unrolled.output * (double)(points->count * search->tests.count);
    Listing l = {search, points, found, most,
                 .allowance = (steps / cases - cutting) / search_price(search, points->count)};
    if (!(*complete = (search->cuts || space_is_finite(space)) && l.allowance >= 1))
        return true;
    l.stops = NEW(search->cx, Stops, space->count);
    l.row = NEW(search->cx, double, space->count + 1);
    bool ok = l.stops && l.row;
    for (size_t i = 0; ok && *complete && (double)i < cases && (double)found->count < most; i++) {
        space_case(space, i, search->w);
        ok = list_case(&l, complete);
    }
    for (size_t j = 0; l.stops && j < space->count; j++)
        mem_free(l.stops[j].values.items);
    mem_free(l.stops);
    mem_free(l.row);
    return ok;
}

bool search_list(Search *search, Points *points, Labellings *found, double most, bool *complete)
{
    return list_members(search, points, found, most, complete) &&
           (*complete || !search->halfspace ||
            linear_labellings(search, points, found, NULL, complete));
}

static double cover_count(size_t points, size_t dimension)
{
    double total = 0, term = 1;
    for (size_t i = 0; i < dimension; i++) {
        total += term;
        term = term * (double)(points - 1 - i) / (double)(i + 1);
    }
    return 2 * total;
}

/* Arguments that need no list. They leave `least` at 0 where they do not apply. */
static bool count_by_proof(Search *search, Points *points, Growth *growth)
{
    size_t n = points->count;
    bool general = false;
    if (search->halfspace && (!linear_shatters(search, points, growth) ||
                              !linear_in_general_position(search, points, &general)))
        return false;
    if (!growth->all && !growth->not_all && search->unrolled.usable) {
        Points copy;
        bool ok = points_new(search->cx, search->subject, n, &copy);
        if (ok)
            memcpy(copy.cells, points->cells, n * search->subject->domain.count * sizeof(double));
        ok = ok && switches_keep(search, &copy, search_limit(search, 1e9));
        growth->all = copy.count == n;
        points_free(&copy);
        if (!ok)
            return false;
    }
    if (growth->all || general)
        growth->least = growth->most =
            general ? cover_count(n, search->subject->parameters.count) : growth->most;
    return true;
}

/* Longer and longer walks, until all that they have not found is ruled out, or a long one finds
 * nothing new. */
static bool count_by_walk(Search *search, Points *points, Ask ask, Labellings *found,
                          Growth *growth)
{
    bool ok = true;
    size_t tried = 0;
    bool in_reach = growth->most * search_price(search, points->count) < search->effort * 1e9;
    for (int round = 0; ok && round < (in_reach ? 4 : 1) && (double)found->count < growth->most &&
                        !(ask == ASK_WHETHER_ALL && growth->not_all);
         round++) {
        ok = search_wander(search, points, found, growth->most,
                           search_limit(search, ldexp(5e6, 3 * round)));
        if (round >= 2 && found->count == tried)
            break;
        if (ok && (double)found->count < growth->most && found->count > tried)
            ok = lifted_rule_out(search, points, found, growth);
        tried = found->count;
    }
    return ok;
}

static bool count_by_list(Search *search, Points *points, Ask ask, Labellings *found,
                          Growth *growth)
{
    bool complete = false, ok = true;
    if (ask == ASK_WHETHER_ALL && search->halfspace && !growth->not_all)
        ok = linear_labellings(search, points, found, &growth->not_all, &complete);
    if (!ok || (ask == ASK_WHETHER_ALL && growth->not_all))
        return ok;
    if (!complete && (double)found->count < growth->most &&
        !(ask == ASK_WHETHER_ALL && search->halfspace))
        ok = search_list(search, points, found, growth->most, &complete);
    ok = ok && (complete || count_by_walk(search, points, ask, found, growth));
    growth->least = (double)found->count;
    growth->most = complete ? growth->least : growth->most;
    return ok;
}

bool search_growth(Search *search, Points *points, Ask ask, Labellings *found, Growth *growth)
{
    const char *reason;
    double n = (double)points->count, every = exp2(n);
    *growth = (Growth){.most = every, .not_all = n > search->ceiling->vc};
    if (growth->not_all)
        growth->most =
            fmin(every, floor(exp(ceiling_log_growth(search->ceiling, n, &reason)) + 1e-6));
    *found = (Labellings){.points = points->count, .width = search->subject->parameters.count};
    if (ask == ASK_WHETHER_ALL && growth->not_all)
        return true;
    if ((ask != ASK_LIST && !count_by_proof(search, points, growth)) ||
        (growth->least == 0 && !count_by_list(search, points, ask, found, growth)))
        return false;
    growth->all |= growth->least == every;
    growth->not_all |= growth->most < every;
    return true;
}
