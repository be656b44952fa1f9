/* runtime/solve/piecewise/heights.c: Newton's equations for the terms of a piecewise linear loss.
 *
 * With stiffness d = share / slack, a term's curvature is the d-weighted scatter of its slopes.
 * Near the end one d dwarfs the others, so slopes are measured from that piece's, the anchor, and
 * its multiplier takes up the others' steps; nothing large is then subtracted. */
#include "runtime/solve/piecewise/heights.h"

#include <math.h>
#include <string.h>

#include "runtime/base/pool.h"

#define INLINED static inline __attribute__((always_inline))

enum { TASK_EXAMPLES = 2048 };

typedef struct {
    const double *lines;
    Pair *pairs;
    size_t count, k;
} Term;

INLINED Term term_at(const Heights *heights, size_t t, bool plain)
{
    const Pieces *pieces = heights->pieces;
    size_t first = plain ? 2 * t : pieces->first_pieces.items[t], k = plain ? 1 : pieces->k;
    return (Term){pieces->lines.items + first * (k + 1), heights->pairs + first,
                  plain ? 2 : pieces->first_pieces.items[t + 1] - first, k};
}

#define EACH_TERM(heights, i, t)                                                                   \
    for (size_t i = 0; i < (heights)->pieces->examples; i++)                                       \
        for (size_t t = (heights)->pieces->first_terms.items[i];                                   \
             t < (heights)->pieces->first_terms.items[(i) + 1]; t++)

INLINED const double *line_of(Term term, size_t j)
{
    return term.lines + j * (term.k + 1);
}

INLINED size_t anchor_of(Term term)
{
    size_t anchor = 0;
    for (size_t j = 1; j < term.count; j++)
        anchor = term.pairs[j].slack < term.pairs[anchor].slack ? j : anchor;
    return anchor;
}

/* The n-th piece that is not the anchor. */
INLINED size_t other(size_t n, size_t anchor)
{
    return n + (n >= anchor);
}

INLINED void add_curvature(Term term, double *middle)
{
    size_t anchor = anchor_of(term), k = term.k;
    const double *base = line_of(term, anchor);
    double mean[MOST_SCORES], total = term.pairs[anchor].share / term.pairs[anchor].slack;
    for (size_t c = 0; c < k; c++)
        mean[c] = 0;
    for (size_t n = 0; n + 1 < term.count; n++) {
        const Pair *pair = &term.pairs[other(n, anchor)];
        const double *line = line_of(term, other(n, anchor));
        double stiffness = pair->share / pair->slack;
        total += stiffness;
        for (size_t r = 0; r < k; r++) {
            double weighted = stiffness * (line[r] - base[r]);
            mean[r] += weighted;
            for (size_t c = 0; weighted != 0 && c < k; c++)
                middle[r * k + c] += weighted * (line[c] - base[c]);
        }
    }
    for (size_t r = 0; r < k; r++) {
        double part = mean[r] / total;
        for (size_t c = 0; part != 0 && c < k; c++)
            middle[r * k + c] -= part * mean[c];
    }
}

/* How far piece j gains on the anchor when the scores move. */
INLINED double gain(Term term, size_t j, size_t anchor, const double *move)
{
    double sum = 0;
    for (size_t c = 0; move && c < term.k; c++)
        sum += (line_of(term, j)[c] - line_of(term, anchor)[c]) * move[c];
    return sum;
}

/* The step of the anchor's slack under which the multipliers keep their sum. */
INLINED double anchor_step(Term term, size_t anchor, Aim aim, const double *move)
{
    const Pair *own = &term.pairs[anchor];
    double push = pair_wish(own, aim), total = own->share;
    for (size_t n = 0; n + 1 < term.count; n++) {
        const Pair *pair = &term.pairs[other(n, anchor)];
        double ratio = own->slack / pair->slack;
        push += ratio *
                (pair_wish(pair, aim) + pair->share * gain(term, other(n, anchor), anchor, move));
        total += ratio * pair->share;
    }
    return push / total;
}

INLINED void add_pull(Term term, double mass, Aim aim, double *pull)
{
    size_t anchor = anchor_of(term);
    const double *base = line_of(term, anchor);
    double step = anchor_step(term, anchor, aim, NULL);
    for (size_t c = 0; c < term.k; c++)
        pull[c] -= mass * base[c];
    for (size_t n = 0; n + 1 < term.count; n++) {
        const Pair *pair = &term.pairs[other(n, anchor)];
        double share = pair->share + (pair_wish(pair, aim) - pair->share * step) / pair->slack;
        for (size_t c = 0; c < term.k; c++)
            pull[c] -= share * (line_of(term, other(n, anchor))[c] - base[c]);
    }
}

INLINED void follow_term(Term term, Aim aim, const double *move, Tally *tally)
{
    size_t anchor = anchor_of(term);
    double step = anchor_step(term, anchor, aim, move), given = 0;
    for (size_t n = 0; n + 1 < term.count; n++) {
        Pair *pair = &term.pairs[other(n, anchor)];
        double wish = pair_wish(pair, aim);
        pair->slack_step = step - gain(term, other(n, anchor), anchor, move);
        pair->share_step = (wish - pair->share * pair->slack_step) / pair->slack;
        given += pair->share_step;
        pair_tally(pair, tally);
    }
    term.pairs[anchor].slack_step = step;
    term.pairs[anchor].share_step = -given;
    pair_tally(&term.pairs[anchor], tally);
}

typedef struct {
    Heights *heights;
    enum { ADVANCE, PULL, FOLLOW } kind;
    Aim aim;
    double primal, dual;
} Pass;

INLINED void visit(const Pass *pass, size_t i, bool plain, Tally *tally)
{
    const Heights *heights = pass->heights;
    const size_t *first_terms = heights->pieces->first_terms.items;
    size_t k = plain ? 1 : heights->pieces->k,
           terms = plain ? 1 : first_terms[i + 1] - first_terms[i];
    double *scores = heights->scores + i * k, *middle = heights->middles + i * k * k;
    for (size_t c = 0; pass->kind == ADVANCE && c < k; c++)
        scores[c] += pass->primal * heights->moves[i * k + c];
    if (pass->kind == ADVANCE)
        memset(middle, 0, k * k * sizeof *middle);
    if (pass->kind == PULL)
        memset(heights->pulls + i * k, 0, k * sizeof *heights->pulls);
    for (size_t t = 0; t < terms; t++) {
        Term term = term_at(heights, plain ? i : first_terms[i] + t, plain);
        if (pass->kind == PULL) {
            add_pull(term, heights->masses[i], pass->aim, heights->pulls + i * k);
        } else if (pass->kind == FOLLOW) {
            follow_term(term, pass->aim, heights->moves + i * k, tally);
        } else {
            for (size_t j = 0; j < term.count; j++)
                pair_advance(&term.pairs[j], pass->primal, pass->dual, tally);
            add_curvature(term, middle);
            tally->objective +=
                heights->masses[i] * line_at(line_of(term, anchor_of(term)), scores, k);
        }
    }
}

static bool visit_some(Context *cx, size_t number, void *data)
{
    const Pass pass = *(const Pass *)data;
    size_t start = number * TASK_EXAMPLES, end = pass.heights->pieces->examples;
    end = end - start < TASK_EXAMPLES ? end : start + TASK_EXAMPLES;
    Tally tally = {0};
    if (pass.heights->plain) /* the same code, with its loops unrolled */
        for (size_t i = start; i < end; i++)
            visit(&pass, i, true, &tally);
    else
        for (size_t i = start; i < end; i++)
            visit(&pass, i, false, &tally);
    pass.heights->tallies[number] = tally;
    return keep_going(cx);
}

static size_t task_count(const Pieces *pieces)
{
    return (pieces->examples + TASK_EXAMPLES - 1) / TASK_EXAMPLES;
}

static bool run_pass(Context *cx, Pass pass, Tally *sum)
{
    const Heights *heights = pass.heights;
    size_t tasks = task_count(heights->pieces);
    pass.aim.product *= heights->emphasis;
    if (!parallel_for(cx, tasks, visit_some, &pass))
        return false;
    for (const Tally *tally = heights->tallies; tally < heights->tallies + tasks; tally++) {
        sum->objective += tally->objective;
        sum->gap += tally->gap;
        sum->slack_fall = fmax(sum->slack_fall, tally->slack_fall);
        sum->share_fall = fmax(sum->share_fall, tally->share_fall);
        sum->by_slack += tally->by_slack;
        sum->by_share += tally->by_share;
        sum->both += tally->both;
    }
    return true;
}

bool heights_advance(Context *cx, Heights *heights, double primal, double dual, Tally *tally)
{
    return run_pass(cx, (Pass){heights, ADVANCE, .primal = primal, .dual = dual}, tally);
}

bool heights_pull(Context *cx, Heights *heights, Aim aim)
{
    return run_pass(cx, (Pass){heights, PULL, .aim = aim}, &(Tally){0});
}

bool heights_follow(Context *cx, Heights *heights, Aim aim, Tally *tally)
{
    return run_pass(cx, (Pass){heights, FOLLOW, .aim = aim}, tally);
}

bool heights_open(Context *cx, Arena *arena, const Pieces *pieces, Heights *heights)
{
    size_t m = pieces->examples, k = pieces->k;
    *heights = (Heights){.pieces = pieces,
                         .emphasis = 1,
                         .masses = ARENA_NEW(cx, arena, double, m),
                         .pairs = ARENA_NEW(cx, arena, Pair, pieces_count(pieces)),
                         .scores = ARENA_NEW(cx, arena, double, (m * k)),
                         .moves = ARENA_NEW(cx, arena, double, (m * k)),
                         .pulls = ARENA_NEW(cx, arena, double, (m * k)),
                         .middles = ARENA_NEW(cx, arena, double, (m * k * k)),
                         .tallies = ARENA_NEW(cx, arena, Tally, task_count(pieces)),
                         .plain = k == 1 && pieces->first_pieces.count == m + 1};
    for (size_t t = 0; heights->plain && t <= m; t++)
        heights->plain = pieces->first_pieces.items[t] == 2 * t;
    return !arena->failed;
}

static double height_of(Term term, const double *scores)
{
    double height = -INFINITY;
    for (size_t j = 0; j < term.count; j++) {
        double value = line_at(line_of(term, j), scores, term.k);
        height = value > height ? value : height;
    }
    return height;
}

double heights_spread(const Heights *heights)
{
    double spread = 0;
    EACH_TERM (heights, i, t) {
        Term term = term_at(heights, t, false);
        const double *scores = heights->scores + i * term.k;
        double height = height_of(term, scores), mass = heights->masses[i] / (double)term.count;
        for (size_t j = 0; j < term.count; j++)
            spread += mass * (height - line_at(line_of(term, j), scores, term.k));
    }
    return spread;
}

void heights_start(Heights *heights, double product)
{
    EACH_TERM (heights, i, t) {
        Term term = term_at(heights, t, false);
        const double *scores = heights->scores + i * term.k;
        double room = heights->emphasis * product * (double)term.count / heights->masses[i];
        double height = height_of(term, scores), sum = 0;
        for (size_t j = 0; j < term.count; j++) {
            term.pairs[j].slack = (height - line_at(line_of(term, j), scores, term.k)) + room;
            sum += 1 / term.pairs[j].slack;
        }
        for (size_t j = 0; j < term.count; j++)
            term.pairs[j].share = heights->masses[i] / (sum * term.pairs[j].slack);
    }
}

static void clear_pulls(Heights *heights)
{
    memset(heights->pulls, 0, heights->pieces->examples * heights->pieces->k * sizeof(double));
}

void heights_slopes(Heights *heights)
{
    clear_pulls(heights);
    EACH_TERM (heights, i, t) {
        Term term = term_at(heights, t, false);
        for (size_t j = 0; j < term.count; j++)
            for (size_t c = 0; c < term.k; c++)
                heights->pulls[i * term.k + c] -= term.pairs[j].share * line_of(term, j)[c];
    }
}

void heights_pull_level(Heights *heights)
{
    clear_pulls(heights);
    EACH_TERM (heights, i, t) {
        Term term = term_at(heights, t, false);
        const double *scores = heights->scores + i * term.k, *base = line_of(term, anchor_of(term));
        double height = line_at(base, scores, term.k), mean = 0, total = 0;
        for (size_t j = 0; j < term.count; j++) {
            double stiffness = term.pairs[j].share / term.pairs[j].slack;
            total += stiffness;
            if (pair_is_tight(&term.pairs[j]))
                mean += stiffness * (line_at(line_of(term, j), scores, term.k) - height);
        }
        for (size_t j = 0; j < term.count; j++) {
            const Pair *pair = &term.pairs[j];
            double excess = line_at(line_of(term, j), scores, term.k) - height - mean / total;
            for (size_t c = 0; pair_is_tight(pair) && c < term.k; c++)
                heights->pulls[i * term.k + c] -=
                    pair->share / pair->slack * excess * (line_of(term, j)[c] - base[c]);
        }
    }
}
