/* runtime/points/points.c: see points.h. */
#include "runtime/points/points.h"

#include <math.h>
#include <string.h>

#include "runtime/base/memory.h"
#include "runtime/base/pool.h"
#include "runtime/points/kernels.h"

enum {
    TASK_WORK = 1 << 19, /* multiplications that are worth a task */
    PANEL_CELLS = 1 << 12,
    MIDDLE_POINTS = 256,
    MOST_CHUNKS = 64,
    CHUNK_CELLS = 1 << 23, /* in the results of all chunks together */
    CHECK_BLOCK = 64,
    MIRRORED_FROM = 48, /* coordinates; with fewer, computing an entry costs less than copying it */
    MIRRORED_BLOCK = 64,
};

void points_to_columns(const Context *cx, const Points *points, size_t first, size_t count,
                       double *out, size_t out_step)
{
    kernels_for(cx, DOUBLE)
        ->transpose(out, out_step, point_at(points, first), points->dim, count, points->dim);
}

typedef struct {
    const Points *a, *b;
    bool squared;
    bool mirrored; /* a is b, and blocks above the diagonal are copies of those below */
    double *out;
    size_t panel;         /* columns that are turned at a time */
    size_t height, width; /* of a task's block */
} Distances;

static bool distances_task(Context *cx, size_t number, void *data)
{
    const Distances *job = data;
    size_t dim = job->a->dim, all = job->b->count, across = pieces_of(all, job->width);
    size_t row = number / across * job->height, first = number % across * job->width;
    size_t height = least_of(job->height, job->a->count - row);
    size_t end = least_of(first + job->width, all);
    if (job->mirrored && first > row)
        return true;
    double *panel = mem_alloc(cx, job->panel * dim, sizeof *panel);
    for (size_t j = first; panel && j < end; j += job->panel) {
        Columns columns = {panel, dim, least_of(job->panel, end - j), job->panel};
        points_to_columns(cx, job->b, j, columns.count, panel, job->panel);
        BUILD_FOR(cx, exact)->squares(job->out + row * all + j, all, point_at(job->a, row), height,
                                      &columns, !job->squared);
    }
    if (panel && job->mirrored && first < row)
        kernels_for(cx, DOUBLE)
            ->transpose(job->out + first * all + row, all, job->out + row * all + first, all,
                        height, end - first);
    bool ok = panel && keep_going(cx);
    mem_free(panel);
    return ok;
}

bool points_distances(Context *cx, const Points *a, const Points *b, bool squared, double *out)
{
    if (a->count == 0 || b->count == 0)
        return true;
    size_t cost = a->dim + 8; /* of an entry */
    Distances job = {a, b, squared, .out = out,
                     .panel = 32 * pieces_of(PANEL_CELLS / cost + 1, 32)};
    job.height = least_of(a->count, most_of(128, TASK_WORK / cost / b->count));
    job.width = job.panel * pieces_of(TASK_WORK, job.height * job.panel * cost);
    job.mirrored = a->data == b->data && a->count == b->count && a->dim >= MIRRORED_FROM;
    if (job.mirrored)
        job.height = job.width = MIRRORED_BLOCK;
    return parallel_for(cx, pieces_of(a->count, job.height) * pieces_of(b->count, job.width),
                        distances_task, &job);
}

void points_middle(const Points *points, const double *weights, double *middle)
{
    size_t stride = pieces_of(points->count, MIDDLE_POINTS);
    double total = 0;
    memcpy(middle, points->data, points->dim * sizeof *middle);
    for (size_t first = 0; first < points->count; first += stride) {
        /* The heaviest point of a run stands for all of it. */
        size_t chosen = first;
        double weight = weights ? 0 : 1;
        for (size_t i = first; weights && i < least_of(first + stride, points->count); i++) {
            weight += weights[i];
            chosen = weights[i] > weights[chosen] ? i : chosen;
        }
        const double *x = point_at(points, chosen);
        for (size_t i = 0; i < points->dim; i++)
            middle[i] =
                total > 0 ? middle[i] + (x[i] - middle[i]) * (weight / (total + weight)) : x[i];
        total += weight;
    }
}

size_t points_chunks(size_t count, size_t work, size_t result)
{
    size_t chunks = 1;
    while (chunks < MOST_CHUNKS && count / (2 * chunks) * work >= most_of(TASK_WORK, 8 * result) &&
           count / (2 * chunks) >= 512 && 2 * chunks * result <= CHUNK_CELLS)
        chunks *= 2;
    return chunks;
}

void add_chunks(double *results, size_t chunks, size_t size)
{
    for (size_t chunk = 1; chunk < chunks; chunk++)
        for (size_t i = 0; i < size; i++)
            results[i] += results[chunk * size + i];
}

static bool check_entry(Context *cx, const Points *matrix, size_t i, size_t j)
{
    double below = point_at(matrix, i)[j], above = point_at(matrix, j)[i];
    if (!(below >= 0 && below < INFINITY))
        return fail(cx, "the dissimilarity [%zu, %zu] is %g, but must be finite and not negative",
                    i + 1, j + 1, below);
    if (!(fabs(below - above) <= 1e-6 * below))
        return fail(
            cx, "the dissimilarities must be symmetric, but [%zu, %zu] is %g and [%zu, %zu] is %g",
            i + 1, j + 1, below, j + 1, i + 1, above);
    return true;
}

static bool check_task(Context *cx, size_t number, void *data)
{
    const Points *matrix = data;
    size_t top = number * CHECK_BLOCK, bottom = least_of(top + CHECK_BLOCK, matrix->count);
    for (size_t left = 0; left < bottom; left += CHECK_BLOCK)
        for (size_t i = top; i < bottom; i++)
            for (size_t j = left; j < least_of(left + CHECK_BLOCK, i); j++)
                if (!check_entry(cx, matrix, i, j))
                    return false;
    for (size_t i = top; i < bottom; i++) {
        const double *row = point_at(matrix, i);
        double largest = 0;
        for (size_t j = 0; row[i] != 0 && j < matrix->count; j++)
            largest = j == i ? largest : fmax(largest, row[j]);
        if (!(fabs(row[i]) <= 1e-6 * largest))
            return fail(cx, "the dissimilarity [%zu, %zu] of an item to itself is %g, not 0", i + 1,
                        i + 1, row[i]);
    }
    return keep_going(cx);
}

bool check_dissimilarities(Context *cx, const Points *matrix)
{
    Points shared = *matrix;
    return parallel_for(cx, pieces_of(matrix->count, CHECK_BLOCK), check_task, &shared);
}
