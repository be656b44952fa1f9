/* runtime/points/duals.c: see duals.h. The pairs of sequential minimal optimisation are chosen by
 * second-order gain (Fan, Chen and Lin 2005). */
#include "runtime/points/duals.h"

#include <gsl/gsl_cblas.h>
#include <math.h>

#include "runtime/array/factor.h"
#include "runtime/base/memory.h"
#include "runtime/points/kernels.h"

enum { STEPS_FOR_EACH = 200, LOOK_EVERY = 64, FEW_PLAYERS = 32 };

/* The players are those of the coefficients that still take part. */
typedef struct {
    const Dual *dual;
    double *coefficients;
    Players players;
    size_t *indices;    /* of each player's coefficient */
    const double *gram; /* of the players */
    double *room;       /* for that, once some have left */
} Game;

static const double *row_of(const Game *game, size_t player)
{
    return game->gram + player * game->players.count;
}

static void set_bars(const Game *game, size_t player)
{
    size_t i = game->indices[player];
    game->players.rise_bars[player] = game->coefficients[i] < game->dual->highs[i] ? 0 : INFINITY;
    game->players.fall_bars[player] = game->coefficients[i] > game->dual->lows[i] ? 0 : INFINITY;
}

/* Gives the length of the step. */
static double trade(const Game *game, size_t riser, size_t faller)
{
    const Players *p = &game->players;
    size_t i = game->indices[riser], j = game->indices[faller];
    double *x = game->coefficients, high = game->dual->highs[i], low = game->dual->lows[j];
    double bend = p->diagonal[riser] + p->diagonal[faller] - 2 * row_of(game, riser)[faller];
    double step = (p->slopes[riser] - p->slopes[faller]) / fmax(bend, LEAST_BEND);
    step = fmin(step, fmin(high - x[i], x[j] - low));
    /* What rounding alone keeps off a bound would count as free, and so fix the offset. */
    x[i] = step < (high - x[i]) * (1 - 1e-12) ? x[i] + step : high;
    x[j] = step < (x[j] - low) * (1 - 1e-12) ? x[j] - step : low;
    set_bars(game, riser);
    set_bars(game, faller);
    return step;
}

/* Once half of the players have no partner that could move them, they leave for good. The caller of
 * improve_dual looks at all of them again. `kept` is room for a list of players. */
static bool shrink(Context *cx, Game *game, double lowest, double highest, size_t *kept)
{
    Players *p = &game->players;
    size_t count = 0;
    for (size_t i = 0; i < p->count; i++)
        if (p->slopes[i] - p->rise_bars[i] >= lowest || p->slopes[i] + p->fall_bars[i] <= highest)
            kept[count++] = i;
    if (p->count <= FEW_PLAYERS || count == 0 || 2 * count > p->count)
        return true;
    if (!game->room && !(game->room = mem_alloc(cx, count * count, sizeof(double))))
        return false;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++)
            game->room[i * count + j] = row_of(game, kept[i])[kept[j]];
        p->slopes[i] = p->slopes[kept[i]];
        p->diagonal[i] = p->diagonal[kept[i]];
        game->indices[i] = game->indices[kept[i]];
        set_bars(game, i);
    }
    game->gram = game->room;
    p->count = count;
    return true;
}

static bool play(Context *cx, Game *game, double tolerance, size_t *kept)
{
    const ExactKernels *exact = BUILD_FOR(cx, exact);
    const Players *p = &game->players;
    for (size_t look = 0; look * LOOK_EVERY < STEPS_FOR_EACH * game->dual->gram.count; look++) {
        size_t riser = exact->shift_slopes(p, 0, game->gram, game->gram);
        double widest = 0, highest = 0;
        for (size_t turn = 0; turn < LOOK_EVERY; turn++) {
            size_t faller = exact->best_faller(p, riser, row_of(game, riser), &widest);
            if (p->rise_bars[riser] > 0 || !(widest > tolerance))
                return true;
            highest = p->slopes[riser];
            riser = exact->shift_slopes(p, trade(game, riser, faller), row_of(game, riser),
                                        row_of(game, faller));
        }
        if (!keep_going(cx) || !shrink(cx, game, highest - widest, highest, kept))
            return false;
    }
    return true;
}

bool improve_dual(Context *cx, const Dual *dual, double tolerance, double *coefficients)
{
    size_t count = dual->gram.count;
    Arena arena = {0};
    Game game = {dual, coefficients, .players.count = count, .gram = dual->gram.data};
    Players *p = &game.players;
    p->slopes = ARENA_NEW(cx, &arena, double, count);
    p->diagonal = ARENA_NEW(cx, &arena, double, count);
    p->rise_bars = ARENA_NEW(cx, &arena, double, count);
    p->fall_bars = ARENA_NEW(cx, &arena, double, count);
    game.indices = ARENA_NEW(cx, &arena, size_t, 2 * count);
    for (size_t i = 0; !arena.failed && i < count; i++) {
        p->slopes[i] = dual->slopes[i];
        p->diagonal[i] = row_of(&game, i)[i];
        game.indices[i] = i;
        set_bars(&game, i);
    }
    bool ok = !arena.failed && play(cx, &game, tolerance, game.indices + count);
    mem_free(game.room);
    arena_free(&arena);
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
