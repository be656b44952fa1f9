/* runtime/points/screen.c: see screen.h. */
#include "runtime/points/screen.h"

#include <math.h>

#include "runtime/base/memory.h"
#include "runtime/base/pool.h"

enum { FRAME_POINTS = 64, TILES_PER_TASK = 64 };

void screen_frame(const Points *points, double *frame)
{
    double reach = 0;
    points_middle(points, NULL, frame);
    for (size_t j = 0; j < points->count; j += pieces_of(points->count, FRAME_POINTS))
        for (size_t i = 0; i < points->dim; i++)
            reach = fmax(reach, fabs(point_at(points, j)[i] - frame[i]));
    frame[points->dim] = isnormal(reach) ? ldexp(1, -ilogb(reach)) : 1;
}

/* Writes the coordinates `step` apart, and gives the squared length. */
static double copy_point(float *out, size_t step, const double *x, const double *frame, size_t dim,
                         double sign)
{
    double length = 0, scale = sign * frame[dim];
    for (size_t i = 0; i < dim; i++) {
        double coordinate = (x[i] - frame[i]) * scale;
        out[i * step] = (float)coordinate;
        length += coordinate * coordinate;
    }
    return length;
}

void screen_tile(const Points *points, const double *frame, size_t number, float *tile)
{
    for (size_t j = 0; j < SCREEN_TILE; j++) {
        const double *x = point_at(points, least_of(number * SCREEN_TILE + j, points->count - 1));
        double length = copy_point(tile + j, SCREEN_TILE, x, frame, points->dim, 1);
        tile[points->dim * SCREEN_TILE + j] = length < 1 / SCREEN_DUST ? (float)length : INFINITY;
    }
}

typedef struct {
    const Points *points;
    const double *frame;
    float *tiles;
    size_t count;
} Tiling;

static bool tiles_task(Context *cx, size_t number, void *data)
{
    const Tiling *job = data;
    size_t first = number * TILES_PER_TASK, size = screen_tile_size(job->points->dim);
    for (size_t t = first; t < least_of(first + TILES_PER_TASK, job->count); t++)
        screen_tile(job->points, job->frame, t, job->tiles + t * size);
    return keep_going(cx);
}

bool screen_tiles(Context *cx, const Points *points, const double *frame, float *tiles)
{
    Tiling job = {points, frame, tiles, pieces_of(points->count, SCREEN_TILE)};
    return parallel_for(cx, pieces_of(job.count, TILES_PER_TASK), tiles_task, &job);
}

float *screen_targets(Context *cx, const Points *points, const double *frame, const uint32_t *order)
{
    size_t dim = points->dim, padded = TARGET_GROUP * pieces_of(points->count, TARGET_GROUP);
    float *targets = mem_zeroed(cx, padded, (dim + 1) * sizeof *targets);
    for (size_t t = 0; targets && t < padded; t++) {
        float *target = targets + t * (dim + 1);
        double length =
            t < points->count
                ? copy_point(target, 1, point_at(points, order ? order[t] : t), frame, dim, -1)
                : INFINITY;
        target[dim] = (float)((0.5 - screen_slack(dim)) * length);
    }
    return targets;
}
