/* runtime/solve/piecewise/walls.c: intervals, simplices and balls in Newton's equations. */
#include "runtime/solve/piecewise/walls.h"

#include <math.h>

/* An equation becomes two walls this far apart, so that there is an interior. */
#define LEEWAY 1e-11
/* Unless they gave a little, their stiffness would drown all else in the equations. */
#define GIVE 1e-10

static void add_between(Walls *walls, size_t start, size_t width, Range range)
{
    double leeway = range.low == range.high ? LEEWAY * fmax(1, fabs(range.low)) : 0;
    if (range.low > -INFINITY)
        walls->items[walls->count++] =
            (Wall){start, width, -1, .bound = range.low - leeway, .paired = leeway > 0};
    if (range.high < INFINITY)
        walls->items[walls->count++] =
            (Wall){start, width, 1, .bound = range.high + leeway, .paired = leeway > 0};
}

bool walls_find(Context *cx, Arena *arena, const Space *space, Walls *walls)
{
    *walls = (Walls){ARENA_NEW(cx, arena, Wall, space_is_free(space) ? 0 : 3 * space->count), 0, 1};
    for (size_t b = 0; walls->items && b < space->block_count; b++) {
        const Block *block = &space->blocks[b];
        for (size_t j = block->start; j < block->start + block->count; j++) {
            add_between(walls, j, 1, block_range(block));
            if ((j - block->start) % block_run(block) != 0)
                continue;
            if (block->kind == BLOCK_SIMPLEX)
                add_between(walls, j, block->width, (Range){1, 1});
            if (block->kind == BLOCK_BALL && block->high < INFINITY)
                walls->items[walls->count++] =
                    (Wall){j, block->width, 0, .bound = block->high * block->high};
        }
    }
    return walls->items != NULL;
}

#define EACH_WALL(walls, wall)                                                                     \
    for (Wall *wall = (walls)->items; wall < (walls)->items + (walls)->count; wall++)
#define EACH_ENTRY(wall, j) for (size_t j = (wall)->start; j < (wall)->start + (wall)->width; j++)

static double excess(const Wall *wall, const double *w)
{
    double sum = 0;
    EACH_ENTRY (wall, j)
        sum += wall->side ? w[j] : w[j] * w[j];
    return (wall->side ? wall->side : 0.5) * (sum - wall->bound);
}

static double slope(const Wall *wall, const double *w, size_t j)
{
    return wall->side ? wall->side : w[j];
}

static double yielding_slack(const Wall *wall)
{
    return wall->pair.slack + wall->give * wall->pair.share;
}

void walls_start(Walls *walls, const double *w, const double *units, double scale, double product)
{
    EACH_WALL (walls, wall) {
        double room = -excess(wall, w), unit = 0, finest = INFINITY;
        EACH_ENTRY (wall, j)
            unit = fmax(unit, units[j]), finest = fmin(finest, units[j]);
        wall->pair.slack = fmax(room, wall->side || wall->bound == 0
                                          ? unit
                                          : fmin(unit * sqrt(wall->bound), wall->bound / 2));
        wall->give = wall->paired ? GIVE * finest * finest / scale : 0;
        wall->pair.share = walls->emphasis * product / wall->pair.slack;
    }
}

void walls_advance(Walls *walls, double primal, double dual, Tally *tally)
{
    EACH_WALL (walls, wall)
        pair_advance(&wall->pair, primal, dual, tally);
}

void walls_curve(const Walls *walls, const double *w, size_t p, double *matrix)
{
    EACH_WALL (walls, wall)
        EACH_ENTRY (wall, r) {
            double weighted = wall->pair.share / yielding_slack(wall) * slope(wall, w, r);
            EACH_ENTRY (wall, c)
                matrix[r * p + c] += weighted * slope(wall, w, c);
            matrix[r * p + r] += wall->side ? 0 : wall->pair.share;
        }
}

void walls_pull(const Walls *walls, const double *w, Aim aim, double *pulls)
{
    aim.product *= walls->emphasis;
    EACH_WALL (walls, wall) {
        const Pair *pair = &wall->pair;
        double owed = excess(wall, w) + pair->slack;
        double share =
            pair->share + (pair_wish(pair, aim) + pair->share * owed) / yielding_slack(wall);
        EACH_ENTRY (wall, j)
            pulls[j] -= share * slope(wall, w, j);
    }
}

void walls_follow(Walls *walls, const double *w, const double *step, Aim aim, Tally *tally)
{
    aim.product *= walls->emphasis;
    EACH_WALL (walls, wall) {
        Pair *pair = &wall->pair;
        double wish = pair_wish(pair, aim);
        pair->slack_step = -(excess(wall, w) + pair->slack);
        EACH_ENTRY (wall, j)
            pair->slack_step -= slope(wall, w, j) * step[j];
        pair->share_step = (wish - pair->share * pair->slack_step) / yielding_slack(wall);
        pair->slack_step += wall->give * pair->share_step;
        pair_tally(pair, tally);
    }
}

void walls_slopes(const Walls *walls, const double *w, double *pulls)
{
    EACH_WALL (walls, wall)
        EACH_ENTRY (wall, j)
            pulls[j] -= wall->pair.share * slope(wall, w, j);
}

double walls_debt(const Walls *walls, const double *w, const double *forces)
{
    double debt = 0;
    EACH_WALL (walls, wall) {
        debt += wall->pair.share * fabs(excess(wall, w) + wall->pair.slack);
        if (wall->side && wall->width == 1)
            debt += fmax(0, excess(wall, w)) * forces[wall->start];
    }
    return debt;
}

void walls_snap(const Walls *walls, double *w)
{
    EACH_WALL (walls, wall)
        if (wall->width == 1 && wall->side && pair_is_tight(&wall->pair))
            w[wall->start] = wall->bound;
}
