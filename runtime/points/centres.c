/* runtime/points/centres.c: the seeding and the two steps of Lloyd's iteration. */
#include "runtime/base/memory.h"
#include "runtime/base/pool.h"
#include "runtime/points/clusters.h"
#include "runtime/points/screen.h"

enum { DRAW_RUN = 256, BYTES_AHEAD = 8192 };

/* The first entry at which the running sum passes `*mark`, which becomes what is left of it there.
 * If rounding leaves none, the last that is above 0. */
static size_t entry_at(const double *weights, size_t count, double *mark)
{
    size_t last = 0;
    for (size_t i = 0; i < count; i++) {
        if (*mark < weights[i])
            return i;
        *mark -= weights[i];
        last = weights[i] > 0 ? i : last;
    }
    return last;
}

bool weighted_draws(Context *cx, const double *weights, size_t count, size_t draws,
                    double *positions)
{
    size_t runs = pieces_of(count, DRAW_RUN);
    double *sums = NEW(cx, double, runs), total = 0;
    if (!sums)
        return false;
    for (size_t run = 0; run < runs; run++) {
        size_t length = least_of(DRAW_RUN, count - run * DRAW_RUN);
        kernels_for(cx, DOUBLE)
            ->fold[PRIM_SUM](&(Fold){sums + run, weights + run * DRAW_RUN, 1, length, 1});
        total += sums[run];
    }
    for (size_t i = 0; i < draws; i++) {
        double mark = random_uniform(&cx->random) * total;
        size_t first = DRAW_RUN * entry_at(sums, runs, &mark);
        positions[i] =
            (double)(first + 1 +
                     entry_at(weights + first, least_of(DRAW_RUN, count - first), &mark));
    }
    mem_free(sums);
    return true;
}

/* A pass over the points, in chunks of whole tiles. Each kind fills the fields that it needs. */
typedef struct {
    const Points *points, *centres;
    const double *weights, *clusters, *before;
    const float *tiles, *targets;
    double *out;
    size_t run; /* points in a chunk */
} Pass;

static bool run_pass(Context *cx, Pass *pass, size_t chunks, Task *task)
{
    pass->run = SCREEN_TILE * pieces_of(pass->points->count, chunks * SCREEN_TILE);
    return parallel_for(cx, chunks, task, pass);
}

static size_t chunk_end(const Pass *pass, size_t chunk)
{
    return least_of((chunk + 1) * pass->run, pass->points->count);
}

static size_t nearest_exactly(const ExactKernels *kernels, const Points *centres, const double *x)
{
    size_t nearest = 0;
    double least = kernels->square(x, centres->data, centres->dim);
    for (size_t c = 1; c < centres->count; c++) {
        double square = kernels->square(x, point_at(centres, c), centres->dim);
        if (square < least) {
            least = square;
            nearest = c;
        }
    }
    return nearest;
}

static bool nearest_task(Context *cx, size_t chunk, void *data)
{
    const Pass *pass = data;
    size_t dim = pass->points->dim, end = chunk_end(pass, chunk);
    /* Two scores may err in opposite ways. The last entry of a target is (1/2 - slack) |c|^2. */
    double by_point = 2 * screen_slack(dim), by_centre = by_point / (0.5 - screen_slack(dim));
    for (size_t first = chunk * pass->run; first < end; first += SCREEN_TILE) {
        const float *tile = pass->tiles + first * (dim + 1);
        Ranking ranking;
        BUILD_FOR(cx, rough)->rank(&ranking, tile, dim, pass->targets, pass->centres->count);
        for (size_t j = 0; j < least_of(SCREEN_TILE, end - first); j++) {
            size_t c = (size_t)ranking.target[j];
            double doubt = by_point * tile[dim * SCREEN_TILE + j] +
                           by_centre * pass->targets[c * (dim + 1) + dim] + SCREEN_DUST;
            if (!(by_centre > 0 && ranking.second[j] - ranking.least[j] > doubt))
                c = nearest_exactly(BUILD_FOR(cx, exact), pass->centres,
                                    point_at(pass->points, first + j));
            pass->out[first + j] = (double)(ptrdiff_t)(c + 1);
        }
        if (first % (16 * SCREEN_TILE) == 0 && !keep_going(cx))
            return false;
    }
    return true;
}

bool nearest_centres(Context *cx, const Points *points, const double *frame, const float *tiles,
                     const Points *centres, double *clusters)
{
    float *targets = screen_targets(cx, centres, frame, NULL);
    Pass pass = {points, centres, .tiles = tiles, .targets = targets, .out = clusters};
    size_t chunks = points_chunks(points->count, (points->dim + 8) * (centres->count + 8) / 2, 0);
    bool ok = targets && run_pass(cx, &pass, chunks, nearest_task);
    mem_free(targets);
    return ok;
}

static size_t cluster_of(const double *clusters, size_t i)
{
    return (size_t)((ptrdiff_t)clusters[i] - 1);
}

static bool gaps_task(Context *cx, size_t chunk, void *data)
{
    const Pass *pass = data;
    const ExactKernels *kernels = BUILD_FOR(cx, exact);
    for (size_t i = chunk * pass->run; i < chunk_end(pass, chunk); i++)
        pass->out[i] = kernels->square(point_at(pass->points, i),
                                       point_at(pass->centres, cluster_of(pass->clusters, i)),
                                       pass->points->dim);
    return keep_going(cx);
}

bool centre_gaps(Context *cx, const Points *points, const Points *centres, const double *clusters,
                 double *gaps)
{
    Pass pass = {points, centres, .clusters = clusters, .out = gaps};
    return run_pass(cx, &pass, points_chunks(points->count, 8 * points->dim, 0), gaps_task);
}

static bool has_moved(const Pass *pass, size_t i)
{
    return !pass->before || pass->before[i] != pass->clusters[i];
}

/* A chunk's result is the weight of each cluster, then its points' weighted gaps to its centre. */
static bool means_task(Context *cx, size_t chunk, void *data)
{
    const Pass *pass = data;
    const ExactKernels *kernels = BUILD_FOR(cx, exact);
    size_t dim = pass->points->dim, k = pass->centres->count, end = chunk_end(pass, chunk);
    double *masses = pass->out + chunk * k * (dim + 1), *sums = masses + k;
    size_t bytes = dim * sizeof(double),
           lead = BYTES_AHEAD / (bytes + 1) * (pass->before ? 4 : 1) + 1;
    for (size_t i = chunk * pass->run; i < end; i++) {
        if (bytes >= CACHE_LINE_BYTES && i + lead < end && has_moved(pass, i + lead))
            look_ahead(&(Lookahead){(const char *)point_at(pass->points, i + lead), bytes}, 1024);
        size_t now = cluster_of(pass->clusters, i);
        masses[now] += pass->weights[i];
        if (!has_moved(pass, i))
            continue;
        const double *x = point_at(pass->points, i);
        kernels->add_gap(sums + now * dim, pass->weights[i], x, point_at(pass->centres, now), dim);
        if (pass->before) {
            size_t was = cluster_of(pass->before, i);
            kernels->add_gap(sums + was * dim, -pass->weights[i], x, point_at(pass->centres, was),
                             dim);
        }
    }
    return keep_going(cx);
}

bool cluster_means(Context *cx, const Points *points, const double *weights, const Points *centres,
                   const double *clusters, const double *before, double *means, double *masses)
{
    size_t dim = points->dim, k = centres->count, size = k * (dim + 1);
    size_t chunks = points_chunks(points->count, dim + 16, size);
    Pass pass = {points, centres, weights, clusters, before, .out = NEW(cx, double, chunks *size)};
    bool ok = pass.out && run_pass(cx, &pass, chunks, means_task);
    if (ok)
        add_chunks(pass.out, chunks, size);
    for (size_t c = 0; ok && c < k; c++) {
        masses[c] = pass.out[c];
        for (size_t i = c * dim; i < (c + 1) * dim; i++)
            means[i] = centres->data[i] + (masses[c] > 0 ? pass.out[k + i] / masses[c] : 0);
    }
    mem_free(pass.out);
    return ok;
}
