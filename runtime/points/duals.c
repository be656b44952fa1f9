/* runtime/points/duals.c: see duals.h. The pairs of sequential minimal optimisation are chosen by
 * second-order gain (Fan, Chen and Lin 2005). Pairs alone crawl where the Gram matrix is nearly
 * singular, so about as much work again goes to Newton steps on the coefficients between bounds. */
#include "runtime/points/duals.h"

#include <float.h>
#include <gsl/gsl_cblas.h>
#include <math.h>

#include "runtime/array/factor.h"
#include "runtime/base/memory.h"
#include "runtime/points/kernels.h"

enum { STEPS_FOR_EACH = 200, LOOK_EVERY = 64, FEW_PLAYERS = 32, STEPS_SAVED_FOR = 8 };

/* The players are those of the coefficients that still take part. */
typedef struct {
    const Dual *dual;
    double *coefficients;
    Players players;
    size_t *indices;    /* of each player's coefficient */
    const double *gram; /* of the players */
    double *room;       /* for that, once some have left */
    size_t *list;       /* room for a list of players */
    double credit;      /* the work of pairs less that of Newton steps, roughly in nanoseconds */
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

static void set_all_bars(const Game *game)
{
    const Players *p = &game->players;
    for (size_t i = 0; i < p->count; i++)
        set_bars(game, i);
    for (size_t i = p->count; i < p->count + SPARE_BARS; i++)
        p->rise_bars[i] = p->fall_bars[i] = INFINITY;
}

static double room_to_move(const Game *game, size_t player, double direction)
{
    size_t i = game->indices[player];
    return fabs((direction > 0 ? game->dual->highs : game->dual->lows)[i] - game->coefficients[i]);
}

/* What rounding alone keeps off a bound would count as free, and so fix the offset. */
static void move(const Game *game, size_t player, double change)
{
    size_t i = game->indices[player];
    if (fabs(change) < room_to_move(game, player, change) * (1 - 1e-12))
        game->coefficients[i] += change;
    else
        game->coefficients[i] = (change > 0 ? game->dual->highs : game->dual->lows)[i];
    set_bars(game, player);
}

/* Gives the length of the step. */
static double trade(const Game *game, size_t riser, size_t faller)
{
    const Players *p = &game->players;
    double bend = p->diagonal[riser] + p->diagonal[faller] - 2 * row_of(game, riser)[faller];
    double step = (p->slopes[riser] - p->slopes[faller]) / fmax(bend, LEAST_BEND);
    step = fmin(step, fmin(room_to_move(game, riser, 1), room_to_move(game, faller, -1)));
    move(game, riser, step);
    move(game, faller, -step);
    return step;
}

static size_t list_free(const Game *game)
{
    size_t count = 0;
    for (size_t i = 0; i < game->players.count; i++)
        if (game->players.rise_bars[i] == 0 && game->players.fall_bars[i] == 0)
            game->list[count++] = i;
    return count;
}

/* The change in the first n listed players; the next makes up the sum. The small ridge turns a flat
 * direction into a long step, which a bound then cuts short. `room` is n + 1 rows of n. */
static bool newton_direction(Context *cx, const Game *game, size_t n, double *changes, double *room,
                             bool *sound)
{
    const Players *p = &game->players;
    const size_t *list = game->list;
    const double *last = row_of(game, list[n]);
    changes[n] = 0;
    for (size_t a = 0; a < n; a++) {
        const double *row = row_of(game, list[a]);
        for (size_t b = 0; b < n; b++)
            room[a * n + b] = (row[list[b]] - row[list[n]]) - (last[list[b]] - last[list[n]]);
        room[n * n + a] = 4 * DBL_EPSILON * (double)(n + 4) * (row[list[a]] + last[list[n]]);
        changes[a] = p->slopes[list[a]] - p->slopes[list[n]];
    }
    if (!solve_ridge(cx, room, room + n * n, n, changes, 1, sound))
        return false;
    for (size_t a = 0; a < n; a++)
        changes[n] -= changes[a];
    *sound = *sound && isfinite(changes[n]);
    return true;
}

/* Goes along the changes until a bound is met, and tells whether one was. */
static bool follow(const ExactKernels *exact, const Game *game, size_t n, const double *changes)
{
    const size_t *list = game->list;
    double share = 1;
    for (size_t a = 0; a <= n; a++)
        share = fmin(share, room_to_move(game, list[a], changes[a]) / fabs(changes[a]));
    for (size_t a = 0; a <= n; a++) {
        move(game, list[a], share * changes[a]);
        exact->shift_slopes(&game->players, share * changes[a], row_of(game, list[a]),
                            row_of(game, list[n]));
    }
    return share < 1;
}

static double newton_cost(const Game *game, size_t count)
{
    double n = (double)count;
    return n * (n * (fmin(n, 64) / 3 + n / 50) + (double)game->players.count / 4 + 50);
}

static bool take_newton_steps(Context *cx, Game *game)
{
    size_t count = list_free(game);
    if (count < 3 || game->credit < STEPS_SAVED_FOR * newton_cost(game, count))
        return true;
    double *changes = mem_alloc(cx, count + 1, count * sizeof *changes), debt = -game->credit;
    bool ok = changes != NULL, blocked = true;
    for (; ok && blocked && count >= 2 && game->credit > debt; count = list_free(game)) {
        bool sound;
        game->credit -= newton_cost(game, count);
        ok = newton_direction(cx, game, count - 1, changes, changes + count, &sound);
        blocked = ok && sound && follow(BUILD_FOR(cx, exact), game, count - 1, changes);
    }
    mem_free(changes);
    return ok;
}

/* Once half of the players have no partner that could move them, they leave for good. The caller of
 * improve_dual looks at all of them again. */
static bool shrink(Context *cx, Game *game, double lowest, double highest)
{
    Players *p = &game->players;
    size_t count = 0, *kept = game->list;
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
    }
    game->gram = game->room;
    p->count = count;
    set_all_bars(game);
    return true;
}

static bool play(Context *cx, Game *game, double tolerance)
{
    const ExactKernels *exact = BUILD_FOR(cx, exact);
    const Players *p = &game->players;
    set_all_bars(game);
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
        game->credit += LOOK_EVERY * (0.7 * (double)p->count + 80);
        if (!keep_going(cx) || !shrink(cx, game, highest - widest, highest) ||
            !take_newton_steps(cx, game))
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
    p->rise_bars = ARENA_NEW(cx, &arena, double, count + SPARE_BARS);
    p->fall_bars = ARENA_NEW(cx, &arena, double, count + SPARE_BARS);
    game.indices = ARENA_NEW(cx, &arena, size_t, count);
    game.list = ARENA_NEW(cx, &arena, size_t, count);
    for (size_t i = 0; !arena.failed && i < count; i++) {
        p->slopes[i] = dual->slopes[i];
        p->diagonal[i] = row_of(&game, i)[i];
        game.indices[i] = i;
    }
    bool ok = !arena.failed && play(cx, &game, tolerance);
    mem_free(game.room);
    arena_free(&arena);
    return ok;
}

bool solve_ridge(Context *cx, double *gram, const double *ridge, size_t count, double *targets,
                 size_t columns, bool *sound)
{
    for (size_t i = 0; i < count; i++)
        gram[i * count + i] += ridge[i];
    if (!factor_cholesky(cx, &(Systems){.a = gram, .n = count, .lanes = 1}, sound))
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
