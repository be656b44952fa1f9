/* runtime/solve/piecewise/dual_coordinate.c: convex piecewise linear losses with very many or
 * sparse features, in time and memory that follow the number of entries that are not 0.
 *
 * Each term (pieces.h) shares its example's mass among its pieces, and the parameters are the
 * penalty's answer to the pull of those shares. A step moves mass from a term's lowest piece to its
 * highest, as in Hsieh and others (2008). A parameter that has no l2 penalty is held by a spring,
 * whose anchor follows it after each pass: the proximal point method. */
#include <math.h>
#include <string.h>

#include "runtime/solve/piecewise/interior.h"
#include "runtime/solve/smooth/scaling.h"
#include "runtime/solve/structure/design.h"
#include "runtime/solve/structure/entries.h"

#define TOLERANCE 1e-8    /* of the duality gap, relative to the objective */
#define SPRING_SHARE 0.03 /* of a step's curvature that comes from springs, beside l2 */
#define NO_LOSS 1e-12     /* a share of the first */
#define DWARFING 3
#define FEWEST_ENTRIES 2e9 /* that may be visited before it gives up */

enum { MANY_PARAMETERS = 200, PASSES = 1000, INNER_PASSES = 30, MOST_HEAVY = 16 };
enum { AHEAD = 2, FETCHED_ENTRIES = 96 };

/* One parameter, at score * width + feature. */
typedef struct {
    double w, force;
    double give; /* 1 over the stiffness of its l2 penalty and its spring */
} Weight;

typedef struct {
    double l1, low, high;
    double spring, anchor;
    double reach; /* a move that would matter to the loss */
    double ridge; /* the stiffness of its l2 penalty */
} Limits;

typedef struct {
    const Problem *problem;
    const Structure *structure;
    Pieces pieces;
    Entries entries;
    Objective objective; /* for its centring alone */
    Centring centring;
    Weight *weights;
    Limits *limits;
    bool limited;                  /* by l1 or by bounds */
    double *offsets, *curvatures;  /* by example and score */
    double *shares;                /* by piece */
    uint32_t *active;              /* the examples whose shares may still move */
    double scale, loss, gap, work; /* the last three add up over visits */
} Dual;

static double answer(const Weight *weight, const Limits *limits)
{
    double excess = fabs(weight->force) - limits->l1;
    double w = excess > 0 ? copysign(excess, weight->force) * weight->give : 0;
    return w < limits->low ? limits->low : w > limits->high ? limits->high : w;
}

static void push_row(Dual *dual, size_t example, size_t score, double force)
{
    size_t first = score * dual->structure->width, end = dual->entries.starts[example + 1];
    for (size_t at = dual->entries.starts[example]; force != 0 && at < end; at++) {
        size_t j = first + dual->entries.features.items[at];
        Weight *weight = &dual->weights[j];
        weight->force += force * dual->entries.values.items[at];
        weight->w = dual->limited ? answer(weight, &dual->limits[j]) : weight->force * weight->give;
    }
}

static double score_of(const Dual *dual, size_t example, size_t score)
{
    const Weight *weights = dual->weights + score * dual->structure->width;
    double sums[2] = {dual->offsets[example * dual->pieces.k + score], 0};
    size_t at = dual->entries.starts[example], end = dual->entries.starts[example + 1];
    for (; at + 1 < end; at += 2)
        for (size_t lane = 0; lane < 2; lane++)
            sums[lane] += weights[dual->entries.features.items[at + lane]].w *
                          dual->entries.values.items[at + lane];
    return sums[0] + sums[1] +
           (at < end ? weights[dual->entries.features.items[at]].w * dual->entries.values.items[at]
                     : 0);
}

/* Adds the term's loss and gap to the sums, and with `move` takes a step. Tells whether any mass
 * was not on the highest piece, or lay on several. */
static bool visit_term(Dual *dual, size_t example, size_t term, double *scores, bool move)
{
    size_t k = dual->pieces.k, first = dual->pieces.first_pieces.items[term], top = first,
           low = first;
    const double *lines = dual->pieces.lines.items;
    double highest = -INFINITY, lowest = INFINITY, mass = 0, held = 0;
    for (size_t j = first; j < dual->pieces.first_pieces.items[term + 1]; j++) {
        double value = line_at(lines + j * (k + 1), scores, k);
        if (value > highest)
            highest = value, top = j;
        if (value < lowest && dual->shares[j] > 0)
            lowest = value, low = j;
        mass += dual->shares[j];
        held += dual->shares[j] * value;
    }
    dual->loss += mass * highest;
    dual->gap += mass * highest - held;
    if (!move || !(lowest < highest))
        return dual->shares[top] < mass;
    const double *to = lines + top * (k + 1), *from = lines + low * (k + 1);
    const double *curvatures = dual->curvatures + example * k;
    double curvature = 0;
    for (size_t c = 0; c < k; c++)
        curvature += (to[c] - from[c]) * (to[c] - from[c]) * curvatures[c];
    double moved = fmin(dual->shares[low], (highest - lowest) / curvature);
    dual->shares[low] -= moved;
    dual->shares[top] += moved;
    for (size_t c = 0; c < k; c++) {
        push_row(dual, example, c, moved * (from[c] - to[c]));
        scores[c] += moved * (from[c] - to[c]) * curvatures[c];
    }
    return true;
}

/* In a random order every row comes from memory, and waiting for that is most of a visit. */
static inline __attribute__((always_inline)) void fetch_early(const Dual *dual, size_t soon,
                                                              size_t later)
{
    size_t start = dual->entries.starts[soon], end = dual->entries.starts[soon + 1];
    for (size_t at = start; at < end && at < start + FETCHED_ENTRIES; at += 8) {
        __builtin_prefetch(&dual->entries.values.items[at]);
        __builtin_prefetch(&dual->entries.features.items[at]);
    }
    size_t piece = dual->pieces.first_pieces.items[dual->pieces.first_terms.items[soon]];
    __builtin_prefetch(pieces_line(&dual->pieces, piece));
    __builtin_prefetch(&dual->shares[piece]);
    __builtin_prefetch(&dual->entries.starts[later]);
}

/* Visits the first `count` active examples in a new order, and counts those that stay active. */
static size_t visit_active(Dual *dual, Random *random, size_t count, bool move, bool shrink)
{
    size_t kept = 0, k = dual->pieces.k;
    double scores[MOST_SCORES];
    dual->loss = dual->gap = 0;
    for (size_t n = count; move && n > 1; n--) {
        size_t pick = random_below(random, n);
        uint32_t picked = dual->active[pick];
        dual->active[pick] = dual->active[n - 1];
        dual->active[n - 1] = picked;
    }
    for (size_t n = 0; n < count; n++) {
        size_t i = dual->active[n];
        if (n + AHEAD + AHEAD < count)
            fetch_early(dual, dual->active[n + AHEAD], dual->active[n + AHEAD + AHEAD]);
        bool unsettled = !shrink;
        for (size_t c = 0; c < k; c++)
            scores[c] = score_of(dual, i, c);
        for (size_t t = dual->pieces.first_terms.items[i];
             t < dual->pieces.first_terms.items[i + 1]; t++)
            unsettled |= visit_term(dual, i, t, scores, move);
        dual->work += (double)(k * (dual->entries.starts[i + 1] - dual->entries.starts[i] + 8));
        dual->active[n] = dual->active[kept];
        dual->active[kept] = (uint32_t)i;
        kept += unsettled;
    }
    return kept;
}

/* Moves the anchors to the parameters. Gives what the springs' forces may have hidden of the gap.
 */
static double follow_with_anchors(Dual *dual, const size_t *sprung, size_t count)
{
    double hidden = 0;
    for (size_t n = 0; n < count; n++) {
        Weight *weight = &dual->weights[sprung[n]];
        Limits *limits = &dual->limits[sprung[n]];
        double force = limits->spring * (weight->w - limits->anchor);
        hidden +=
            fabs(force) * (fmax(fabs(weight->w), limits->reach) + fabs(weight->w - limits->anchor));
        limits->anchor = weight->w;
        weight->force += force;
        weight->w = answer(weight, limits);
    }
    return hidden;
}

static void set_limits(Dual *dual, Limits *by_place)
{
    const Problem *problem = dual->problem;
    const Space *space = &problem->space;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        for (size_t j = block->start; j < block->start + block->count; j++)
            by_place[j] =
                (Limits){block->penalized ? problem->l1 : 0, block_range(block).low,
                         block_range(block).high, .ridge = block->penalized ? 2 * problem->l2 : 0};
    for (size_t j = 0; j < space->count; j++)
        dual->limits[j] = by_place[dual->structure->places[j]];
    dual->limited = problem->l1 > 0 || !space_is_free(space);
}

/* A few features that dwarf all the rest, as raw numbers do beside a text's, would make every step
 * tiny, so they get springs too. Gives the mean square from which a feature is one of those. */
static double heavy_square(const double *squares, size_t width)
{
    double heavy = INFINITY, above = INFINITY;
    for (size_t count = 0; count < MOST_HEAVY && above > 0;) {
        double next = 0, rest = 0;
        for (size_t f = 0; f < width; f++)
            next = squares[f] < above && squares[f] > next ? squares[f] : next;
        for (size_t f = 0; f < width; f++) {
            rest += squares[f] < next ? squares[f] : 0;
            count += squares[f] == next;
        }
        heavy = count <= MOST_HEAVY && rest > 0 && next > DWARFING * rest ? next : heavy;
        above = next;
    }
    return heavy;
}

/* Springs are as stiff as their features are large. Without an l2 penalty to match, a step that
 * moves a term's whole mass should close a typical distance between its pieces. Beside a
 * strong penalty they must still let a pass move the scores that far. */
static size_t set_stiffness(Dual *dual, double *squares, size_t *sprung)
{
    size_t p = dual->problem->space.count, width = dual->structure->width, count = 0, used = 0;
    double m = (double)dual->pieces.examples, curvature = 0;
    for (size_t at = 0; at < dual->entries.values.count; at++)
        squares[dual->entries.features.items[at]] +=
            dual->entries.values.items[at] * dual->entries.values.items[at] / m;
    double heavy = heavy_square(squares, width);
    for (size_t j = 0; j < p; j++) {
        dual->limits[j].spring = dual->limits[j].ridge == 0 || squares[j % width] >= heavy;
        if (dual->limits[j].spring)
            sprung[count++] = j, used += squares[j % width] > 0;
        else
            curvature += squares[j % width] / dual->limits[j].ridge;
    }
    double steepest = pieces_steepest(&dual->pieces);
    steepest = steepest > 0 ? steepest : 1;
    double closing = dual->scale / (steepest * steepest);
    double wanted = curvature > 0 ? fmax(SPRING_SHARE * curvature, closing * sqrt(m)) : closing * m;
    for (size_t j = 0; j < p; j++) {
        double spring = squares[j % width] > 0 ? squares[j % width] * (double)used / wanted : 1;
        dual->limits[j].spring *= spring;
        dual->limits[j].reach =
            squares[j % width] > 0
                ? dual->scale / (steepest * sqrt(squares[j % width] * (double)used))
                : 0;
        dual->weights[j].give = 1 / (dual->limits[j].spring + dual->limits[j].ridge);
        dual->weights[j].w = answer(&dual->weights[j], &dual->limits[j]);
    }
    for (size_t row = 0, k = dual->pieces.k; row < dual->pieces.examples * k; row++)
        for (size_t at = dual->entries.starts[row / k]; at < dual->entries.starts[row / k + 1];
             at++)
            dual->curvatures[row] +=
                dual->entries.values.items[at] * dual->entries.values.items[at] *
                dual->weights[row % k * width + dual->entries.features.items[at]].give;
    return count;
}

/* Shares each mass so that it pulls little: all on a flat piece, or else against the slopes. */
static void set_shares(Dual *dual)
{
    const Pieces *pieces = &dual->pieces;
    size_t k = pieces->k;
    double weight = batch_weight(&dual->problem->batch);
    for (size_t i = 0; i < pieces->examples; i++)
        for (size_t t = pieces->first_terms.items[i]; t < pieces->first_terms.items[i + 1]; t++) {
            size_t first = pieces->first_pieces.items[t], end = pieces->first_pieces.items[t + 1];
            double mass = example_weight(&dual->problem->batch, i) / weight, sum = 0, flat = 0;
            for (size_t j = first; j < end; j++) {
                const double *line = pieces->lines.items + j * (k + 1);
                sum += dual->shares[j] = 1 / sqrt(dense_dot(line, line, k));
                flat += isinf(dual->shares[j]) != 0;
            }
            for (size_t j = first; j < end; j++)
                dual->shares[j] =
                    mass * (flat ? (isinf(dual->shares[j]) != 0) / flat : dual->shares[j] / sum);
        }
}

static void apply_shares(Dual *dual)
{
    const Pieces *pieces = &dual->pieces;
    for (size_t row = 0, k = pieces->k; row < pieces->examples * k; row++) {
        const size_t *terms = pieces->first_terms.items + row / k;
        double force = 0;
        for (size_t j = pieces->first_pieces.items[terms[0]];
             j < pieces->first_pieces.items[terms[1]]; j++)
            force -= dual->shares[j] * pieces->lines.items[j * (k + 1) + row % k];
        push_row(dual, row / k, row % k, force);
    }
}

static void read_parameters(const Dual *dual, double *w)
{
    for (size_t j = 0; j < dual->problem->space.count; j++)
        w[dual->structure->places[j]] = dual->weights[j].w;
}

/* Where the interior-point method can take over, this one gets a part of the time that would take
 */
static double affordable_work(const Dual *dual)
{
    double p = (double)dual->problem->space.count, m = (double)dual->pieces.examples;
    if (p <= MOST_DENSE_PARAMETERS)
        return (m / 20 + p / 3) * p * p / 2;
    return fmax(FEWEST_ENTRIES, PASSES * (double)(dual->pieces.k * dual->entries.values.count));
}

static bool descend(Context *cx, Dual *dual, const size_t *sprung, size_t springs, double *w,
                    Fit *fit)
{
    const Problem *problem = dual->problem;
    double tolerance = problem->tolerance > 0 ? problem->tolerance : TOLERANCE;
    Random random = random_stream(0, 0);
    size_t m = dual->pieces.examples;
    while (problem->iterations ? fit->iterations < problem->iterations
                               : dual->work < affordable_work(dual)) {
        size_t active = visit_active(dual, &random, m, true, true);
        fit->iterations++;
        read_parameters(dual, w);
        double objective = dual->loss + problem_penalty(problem, w), gap = dual->gap;
        double unit = fabs(objective) + 1e-7 * dual->scale;
        double nothing = NO_LOSS * dual->scale;
        bool lossless = objective <= nothing && loss_is_nonnegative(problem, dual->structure);
        if (gap <= tolerance * unit || lossless)
            visit_active(dual, &random, m, false, false); /* measured at one w this time */
        if (lossless && dual->loss <= nothing) {
            fit->exact = fit->converged = true;
            break;
        }
        double full_gap = dual->gap + follow_with_anchors(dual, sprung, springs);
        fit->converged = full_gap <= tolerance * unit && gap <= tolerance * unit;
        fit->exact = fit->converged && full_gap <= TOLERANCE * unit;
        if (fit->converged || !isfinite(full_gap))
            break;
        /* An example that is left out goes on dragging its anchors away, so that must pay. */
        int passes = 8 * active > 7 * m ? 0 : INNER_PASSES;
        while (passes-- > 0 && dual->gap > gap / 30 && keep_going(cx)) {
            active = visit_active(dual, &random, active, true, true);
            follow_with_anchors(dual, sprung, springs);
        }
        if (!report_progress(cx, (Progress){"erm", fit->iterations, 0, objective}))
            return false;
    }
    return true;
}

static bool find_entries(Context *cx, Dual *dual)
{
    const Problem *problem = dual->problem;
    Centring *centring = &dual->centring;
    return entries_find(cx, problem->loss, &problem->batch, &dual->entries) &&
           objective_init(cx, &dual->objective, problem, dual->structure, DOUBLE) &&
           centring_find(cx, &dual->objective, centring) &&
           (!centring->shift ||
            entries_centre(cx, &dual->entries, problem->batch.count, dual->structure->width,
                           centring->pivot, centring->shift));
}

static bool solve(Context *cx, Arena *arena, Dual *dual, double *w, Fit *fit)
{
    const Problem *problem = dual->problem;
    size_t m = problem->batch.count, k = dual->pieces.k, p = problem->space.count;
    double *found = ARENA_NEW(cx, arena, double, p);
    double *squares = ARENA_NEW(cx, arena, double, dual->structure->width);
    size_t *sprung = ARENA_NEW(cx, arena, size_t, p);
    Limits *by_place = ARENA_NEW(cx, arena, Limits, p);

    dual->weights = ARENA_NEW(cx, arena, Weight, p);
    dual->limits = ARENA_NEW(cx, arena, Limits, p);
    dual->offsets = ARENA_NEW(cx, arena, double, (m * k));
    dual->curvatures = ARENA_NEW(cx, arena, double, (m * k));
    dual->shares = ARENA_NEW(cx, arena, double, pieces_count(&dual->pieces));
    dual->active = ARENA_NEW(cx, arena, uint32_t, m);
    if (arena->failed || !find_entries(cx, dual) ||
        !design_scores(cx, problem->loss, &problem->batch, found, dual->offsets))
        return false;
    for (size_t i = 0; i < m; i++)
        dual->active[i] = (uint32_t)i;
    set_shares(dual);
    visit_active(dual, NULL, m, false, false);
    dual->scale = dual->gap > 0 ? dual->gap : 1;
    set_limits(dual, by_place);
    size_t springs = set_stiffness(dual, squares, sprung);
    apply_shares(dual);
    if (!descend(cx, dual, sprung, springs, found, fit))
        return false;
    uncentre_step(&dual->centring, found);
    if (!fit->converged && !problem->iterations && p <= MOST_DENSE_PARAMETERS) {
        *fit = (Fit){.solver = interior_point_solver.name};
        return interior_solve(cx, problem, dual->structure, &dual->pieces,
                              dense_is_finite(found, p) ? found : NULL, w, fit);
    }
    Tensor all = doubles(memcpy(w, found, p * sizeof *w), p);
    return space_project(cx, &problem->space, &all) &&
           problem_objective(cx, problem, w, &fit->objective);
}

static bool run(Context *cx, const Problem *problem, const Structure *structure, double *w,
                Fit *fit)
{
    Arena arena = {0};
    Dual dual = {.problem = problem, .structure = structure};
    bool convex, ok = pieces_find(cx, problem, structure->score_count, &dual.pieces, &convex);
    if (ok && convex)
        ok = solve(cx, &arena, &dual, w, fit);
    else
        fit->solver = NULL;
    pieces_free(&dual.pieces);
    entries_free(&dual.entries);
    arena_free(&dual.objective.arena);
    arena_free(&arena);
    return ok;
}

static const char *obstacle(const Problem *problem, const Structure *structure)
{
    const char *found = pieces_obstacle(structure);
    size_t p = problem->space.count;
    if (found)
        return found;
    if (p <= MANY_PARAMETERS || (p <= MOST_DENSE_PARAMETERS && problem->l2 == 0))
        return "there are few enough parameters for an interior-point method";
    if (structure->features == NO_NODE)
        return "the scores share parameters";
    return space_is_box(&problem->space) ? NULL : "it keeps only intervals";
}

const Solver dual_coordinate_solver = {
    .name = "dual-coordinate",
    .method = "it checks that each example's loss is convex, and improves "
              "the multipliers of one example at a "
              "time until the duality gap closes",
    .obstacle = obstacle,
    .run = run,
    .inspect = pieces_inspect,
    .trust = TRUST_EXACT_ON_DATA,
};
