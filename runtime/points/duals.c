/* runtime/points/duals.c: see duals.h. The pairs of sequential minimal optimisation are chosen by
 * second-order gain (Fan, Chen and Lin 2005). */
#include "runtime/points/duals.h"

#include <gsl/gsl_cblas.h>
#include <math.h>

#include "runtime/array/factor.h"
#include "runtime/base/memory.h"

enum { STEPS_FOR_EACH = 100, SHRINK_EVERY = 64 };

/* A coefficient that takes part. A bar is 0 where it may move that way, and else infinite. */
typedef struct {
    double slope, diagonal, rise_bar, fall_bar;
    size_t index;
} Player;

typedef struct {
    const Dual *dual;
    double *coefficients;
    Player *players;
    size_t count;
    Player *riser;  /* of those that may rise, the steepest */
    double highest; /* its slope */
    double lowest;  /* the least slope of those that may fall */
} Game;

static void set_bars(const Game *game, Player *player)
{
    size_t i = player->index;
    player->rise_bar = game->coefficients[i] < game->dual->highs[i] ? 0 : INFINITY;
    player->fall_bar = game->coefficients[i] > game->dual->lows[i] ? 0 : INFINITY;
}

/* Takes step * (up - down) from the slopes, and finds the riser. */
static void shift_slopes(Game *game, double step, const double *up, const double *down)
{
    double highest = -INFINITY;
    Player *riser = game->players, *end = game->players + game->count;
    for (Player *p = game->players; p < end; p++) {
        p->slope -= step * (up[p->index] - down[p->index]);
        if (__builtin_expect_with_probability(p->slope - p->rise_bar > highest, 0, 0.999)) {
            highest = p->slope;
            riser = p;
        }
    }
    game->riser = riser;
    game->highest = highest;
}

/* It is kept above 0, so that along a flat or convex line the step goes to a bound. */
static inline double curvature(double diagonal, const Player *other, const double *row)
{
    double bend = diagonal + other->diagonal - 2 * row[other->index];
    return bend > 1e-100 ? bend : 1e-100;
}

static Player *best_faller(Game *game)
{
    const double *row = point_at(&game->dual->gram, game->riser->index);
    double diagonal = game->riser->diagonal, highest = game->highest, widest = 0, best = 0;
    Player *faller = NULL, *end = game->players + game->count;
    for (Player *p = game->players; p < end; p++) {
        double gap = highest - p->slope - p->fall_bar, bend = curvature(diagonal, p, row);
        widest = gap > widest ? gap : widest;
        if (__builtin_expect_with_probability(gap * fabs(gap) > best * bend, 0, 0.999)) {
            best = gap * gap / bend;
            faller = p;
        }
    }
    game->lowest = highest - widest;
    return faller;
}

static void trade(Game *game, Player *riser, Player *faller)
{
    const Dual *dual = game->dual;
    size_t i = riser->index, j = faller->index;
    double *x = game->coefficients;
    double above = dual->highs[i] - x[i], below = x[j] - dual->lows[j];
    double step = (riser->slope - faller->slope) /
                  curvature(riser->diagonal, faller, point_at(&dual->gram, i));
    step = fmin(step, fmin(above, below));
    /* What rounding alone keeps off a bound would count as free, and so fix the offset. */
    x[i] = step < above * (1 - 1e-12) ? x[i] + step : dual->highs[i];
    x[j] = step < below * (1 - 1e-12) ? x[j] - step : dual->lows[j];
    set_bars(game, riser);
    set_bars(game, faller);
    shift_slopes(game, step, point_at(&dual->gram, i), point_at(&dual->gram, j));
}

/* Those that no partner could now move leave for good. The caller looks at all of them again. */
static void shrink(Game *game)
{
    size_t kept = 0;
    for (const Player *p = game->players; p < game->players + game->count; p++)
        if (p->slope - p->rise_bar >= game->lowest || p->slope + p->fall_bar <= game->highest)
            game->players[kept++] = *p;
    game->count = kept;
    shift_slopes(game, 0, game->dual->gram.data, game->dual->gram.data);
}

bool improve_dual(Context *cx, const Dual *dual, double tolerance, double *coefficients)
{
    size_t count = dual->gram.count;
    Game game = {dual, coefficients, NEW(cx, Player, count), .count = count};
    bool ok = game.players != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        game.players[i] = (Player){dual->slopes[i], point_at(&dual->gram, i)[i], .index = i};
        set_bars(&game, &game.players[i]);
    }
    if (ok)
        shift_slopes(&game, 0, dual->gram.data, dual->gram.data);
    for (size_t step = 1; ok && step <= STEPS_FOR_EACH * count; step++) {
        Player *faller = best_faller(&game);
        if (!faller || game.highest - game.lowest <= tolerance)
            break;
        trade(&game, game.riser, faller);
        if (step % SHRINK_EVERY == 0) {
            shrink(&game);
            ok = keep_going(cx);
        }
    }
    mem_free(game.players);
    return ok;
}

bool solve_ridge(Context *cx, double *gram, const double *ridge, size_t count, double *targets,
                 size_t columns, bool *sound)
{
    for (size_t i = 0; i < count; i++)
        gram[i * count + i] += ridge[i];
    if (!factor_cholesky(cx, gram, count, sound))
        return false;
    int side = (int)count, step = (int)columns;
    for (size_t k = 0; *sound && k < columns; k++) {
        cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, side, gram, side,
                    targets + k, step);
        cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, side, gram, side,
                    targets + k, step);
    }
    return true;
}
