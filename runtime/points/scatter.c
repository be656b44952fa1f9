/* runtime/points/scatter.c: see scatter.h. Sums are taken about a place near the mean, so that
 * moving them to the mean itself cancels few digits. */
#include "runtime/points/scatter.h"

#include <math.h>
#include <string.h>

#include "runtime/base/memory.h"
#include "runtime/base/pool.h"
#include "runtime/points/kernels.h"

/* A chunk of wide points has a result of megabytes, which is worth clearing only for many rows. */
enum { WIDE_FROM = 256, ROWS_A_COLUMN = 16 };

/* A task takes one chunk of the points and every `bands`th group of strips. A chunk's result has
 * `side` rows of products, of which the lower half is filled, a row of sums, and the weight. */
typedef struct {
    const Points *points;
    const double *weights, *origin;
    size_t side, size, run, bands;
    double *results;
} Scatter;

static void cross_strips(const ExactKernels *kernels, const Scatter *job, size_t band,
                         const double *strips, size_t depth, double *products, Lookahead ahead)
{
    size_t group = STRIPS_AT_ONCE * kernels->strip, dim = job->points->dim;
    for (size_t j = band * group; j < dim; j += job->bands * group)
        for (size_t i = j; i < dim; i += kernels->strip)
            kernels->cross(products + i * job->side + j, job->side, strips + i * (STRIP_DEPTH + 1),
                           strips + j * (STRIP_DEPTH + 1), depth, &ahead);
}

static bool scatter_task(Context *cx, size_t number, void *data)
{
    const Scatter *job = data;
    const ExactKernels *kernels = BUILD_FOR(cx, exact);
    size_t chunk = number / job->bands, band = number % job->bands, dim = job->points->dim;
    size_t end = least_of((chunk + 1) * job->run, job->points->count);
    double *result = job->results + chunk * job->size;
    double *strips = NEW(cx, double, job->side *(STRIP_DEPTH + 2)), mass = 0;
    if (!strips)
        return false;
    double *sums = strips + job->side * (STRIP_DEPTH + 1);
    bool ok = true;
    for (size_t first = chunk * job->run; ok && first < end; first += STRIP_DEPTH) {
        size_t depth = least_of(STRIP_DEPTH, end - first), next = first + depth;
        for (size_t i = first; i < next; i++) {
            mass += job->weights[i];
            kernels->pack(strips, i - first, sums, sqrt(job->weights[i]), point_at(job->points, i),
                          job->origin, dim);
        }
        Lookahead ahead = {(const char *)point_at(job->points, next),
                           least_of(STRIP_DEPTH, end - next) * dim * sizeof(double)};
        cross_strips(kernels, job, band, strips, depth, result, ahead);
        ok = keep_going(cx);
    }
    if (band == 0) {
        memcpy(result + job->side * job->side, sums, dim * sizeof *sums);
        result[job->side * (job->side + 1)] = mass;
    }
    mem_free(strips);
    return ok;
}

static double total_at(const Scatter *job, size_t chunks, size_t at)
{
    double total = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++)
        total += job->results[chunk * job->size + at];
    return total;
}

bool points_covariance(Context *cx, const Points *points, const double *weights, double *mean,
                       double *covariance)
{
    size_t dim = points->dim, group = STRIPS_AT_ONCE * BUILD_FOR(cx, exact)->strip;
    Scatter job = {points, weights, mean, .side = group * pieces_of(dim, group)};
    job.size = job.side * (job.side + 1) + group;
    size_t chunks = points_chunks(points->count, job.size / 2, job.size);
    while (dim >= WIDE_FROM && chunks > 1 && points->count / chunks < ROWS_A_COLUMN * dim)
        chunks /= 2;
    job.run = pieces_of(points->count, chunks);
    /* Bands share no sum, so their number may depend on the threads. */
    job.bands = dim < WIDE_FROM ? 1 : pieces_of((size_t)parallel_width(cx), chunks);
    job.results = NEW(cx, double, chunks *job.size);
    points_middle(points, weights, mean);
    bool ok = job.results && parallel_for(cx, chunks * job.bands, scatter_task, &job);
    double mass = ok ? total_at(&job, chunks, job.side * (job.side + 1)) : 0;
    for (size_t i = 0; ok && i < dim; i++) {
        double *shift = job.results + job.side * job.side;
        shift[i] = total_at(&job, chunks, job.side * job.side + i) / mass;
        mean[i] += shift[i];
        for (size_t j = 0; j <= i; j++)
            covariance[i * dim + j] = covariance[j * dim + i] =
                total_at(&job, chunks, i * job.side + j) / mass - shift[i] * shift[j];
        ok = isfinite(covariance[i * dim + i]) ||
             fail(cx, "feature %zu is so widely spread that its variance overflows", i + 1);
    }
    mem_free(job.results);
    return ok;
}

/* A chunk's result has for each component its mass, first and second sums, then the likelihood. */
typedef struct {
    const Points *points;
    const double *weights, *origins;
    const Normals *normals;
    size_t part, size, run;
    double *results;
} Mixture;

/* `room` has two tiles, a row for the weights, and one for each component. */
static void mixture_tile(const Context *cx, const Mixture *job, size_t first, size_t count,
                         double *room, double *result)
{
    const ExactKernels *kernels = BUILD_FOR(cx, exact);
    const Normals *normals = job->normals;
    size_t dim = job->points->dim, cells = dim * MIXTURE_TILE;
    double *tile = room, *gaps = tile + cells, *weights = gaps + cells;
    double *shares = weights + MIXTURE_TILE;
    points_to_columns(cx, job->points, first, count, tile, MIXTURE_TILE);
    memcpy(weights, job->weights + first, count * sizeof *weights);
    for (size_t j = count; j < MIXTURE_TILE; j++) {
        points_to_columns(cx, job->points, first, 1, tile + j, MIXTURE_TILE);
        weights[j] = 0;
    }
    size_t coming =
        least_of(MIXTURE_TILE, job->points->count - first - count) * dim * sizeof(double);
    Lookahead ahead = {(const char *)point_at(job->points, first + count), coming};
    size_t portion = pieces_of(coming, 2 * normals->count);
    for (size_t c = 0; c < normals->count; c++) {
        look_ahead(&ahead, portion);
        kernels->log_normal(shares + c * MIXTURE_TILE, tile, dim, normals->means + c * dim,
                            normals->whiteners + c * dim * dim, normals->levels[c], gaps);
    }
    result[normals->count * job->part] += kernels->share_out(shares, normals->count, weights);
    for (size_t c = 0; c < normals->count; c++, result += job->part) {
        look_ahead(&ahead, portion);
        kernels->weigh(result, gaps, tile, dim, job->origins + c * dim, shares + c * MIXTURE_TILE);
        kernels_for(cx, DOUBLE)
            ->multiply(&(Product){.left = {gaps, dim, MIXTURE_TILE, 1},
                                  .right = {gaps, dim, MIXTURE_TILE, 1},
                                  .inner = MIXTURE_TILE,
                                  .out = result + 1 + dim,
                                  .out_step = dim,
                                  .add = true,
                                  .lower = true});
    }
}

static bool mixture_task(Context *cx, size_t chunk, void *data)
{
    const Mixture *job = data;
    size_t end = least_of((chunk + 1) * job->run, job->points->count);
    size_t rows = 2 * job->points->dim + 1 + job->normals->count;
    double *room = mem_alloc(cx, rows * MIXTURE_TILE, sizeof *room);
    bool ok = room != NULL;
    for (size_t first = chunk * job->run; ok && first < end; first += MIXTURE_TILE) {
        mixture_tile(cx, job, first, least_of(MIXTURE_TILE, end - first), room,
                     job->results + chunk * job->size);
        ok = keep_going(cx);
    }
    mem_free(room);
    return ok;
}

bool mixture_moments(Context *cx, const Points *points, const double *weights,
                     const Normals *normals, const double *origins, double *masses, double *firsts,
                     double *seconds, double *likelihood)
{
    size_t dim = points->dim, k = normals->count;
    Mixture job = {points, weights, origins, normals, .part = 1 + dim + dim * dim};
    job.size = k * job.part + CACHE_LINE_BYTES / sizeof(double);
    size_t chunks = points_chunks(points->count, k * (job.part + 64), job.size);
    job.run = MIXTURE_TILE * pieces_of(points->count, chunks * MIXTURE_TILE);
    job.results = NEW(cx, double, chunks *job.size);
    bool ok = job.results && parallel_for(cx, chunks, mixture_task, &job);
    if (ok) {
        add_chunks(job.results, chunks, job.size);
        *likelihood = job.results[k * job.part];
    }
    for (size_t c = 0; ok && c < k; c++, seconds += dim * dim) {
        const double *sums = job.results + c * job.part, *products = sums + 1 + dim;
        masses[c] = sums[0];
        memcpy(firsts + c * dim, sums + 1, dim * sizeof *sums);
        for (size_t i = 0; i < dim; i++)
            for (size_t j = 0; j <= i; j++)
                seconds[i * dim + j] = seconds[j * dim + i] = products[i * dim + j];
    }
    mem_free(job.results);
    return ok;
}
