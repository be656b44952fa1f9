/* runtime/solve/squares/precise.c: the gradient of a linear least-squares problem in double-double
 * arithmetic (Dekker 1971). Every product and sum here must round by itself: no fused ones. */
#include "runtime/base/pool.h"
#include "runtime/solve/squares/moments.h"

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF /* gcc does not fuse in ISO C */
#endif

enum { CHUNK_CELLS = 1 << 14, MOST_TASKS = 32 };

typedef struct {
    double high, low;
} Wide;

/* Two halves of 26 bits, whose products are exact. */
static Wide halves(double x)
{
    double spread = x * (0x1p27 + 1), high = spread - (spread - x);
    return (Wide){high, x - high};
}

static Wide exact_sum(double a, double b)
{
    double sum = a + b, part = sum - a;
    return (Wide){sum, (a - (sum - part)) + (b - part)};
}

static Wide exact_product(double a, double b)
{
    Wide x = halves(a), y = halves(b);
    double product = a * b;
    return (Wide){product,
                  ((x.high * y.high - product) + x.high * y.low + x.low * y.high) + x.low * y.low};
}

/* The low part gathers the errors, and is not folded back (Ogita, Rump and Oishi 2005). */
static Wide plus(Wide sum, Wide term)
{
    Wide high = exact_sum(sum.high, term.high);
    return (Wide){high.high, sum.low + (high.low + term.low)};
}

static Wide times(Wide a, double b)
{
    Wide product = exact_product(a.high, b);
    return (Wide){product.high, product.low + a.low * b};
}

typedef struct {
    const Problem *problem;
    const Layout *layout;
    const double *x;
    size_t chunk, tasks; /* `chunk` is in examples */
    Wide *sums;          /* a gradient for each task */
} Job;

static void add_row(const Job *job, const double *row, double weight, Wide *sums)
{
    size_t width = job->layout->width;
    for (size_t side = 0; side < job->layout->sides; side++, sums += width) {
        Wide residual = {row[width + side], 0};
        for (size_t f = 0; f < width; f++)
            residual = plus(residual, exact_product(row[f], job->x[side * width + f]));
        residual = times(exact_sum(residual.high, residual.low), weight);
        for (size_t f = 0; f < width; f++)
            sums[f] = plus(sums[f], times(residual, row[f]));
    }
}

static bool add_share(Context *cx, size_t number, void *data)
{
    const Job *job = data;
    const Batch *batch = &job->problem->batch;
    size_t depth = job->layout->depth, length = job->layout->width + job->layout->sides;
    size_t end = (number + 1) * batch->count / job->tasks;
    double *rows = mem_alloc(cx, job->chunk * depth, length * sizeof *rows);
    bool ok = rows;
    for (size_t at = number * batch->count / job->tasks; ok && at < end; at += job->chunk) {
        Batch part = batch_part(batch, at, end - at < job->chunk ? end - at : job->chunk);
        ok = moments_rows(cx, job->problem->loss, &part, rows) && keep_going(cx);
        for (size_t i = 0; ok && i < part.count * depth; i++)
            add_row(job, rows + i * length,
                    part.weights ? part.weights[batch_row(&part, i / depth)] : 1,
                    job->sums + number * job->problem->space.count);
    }
    mem_free(rows);
    return ok;
}

bool precise_gradient(Context *cx, const Problem *problem, const double *x, double *gradient)
{
    const Layout *layout = layout_of(cx, problem->loss);
    if (!layout)
        return false;
    size_t count = problem->space.count, rows = problem->batch.count;
    size_t chunk = 1 + CHUNK_CELLS / (layout->depth * (layout->width + layout->sides));
    size_t tasks = 1 + rows / chunk < MOST_TASKS ? 1 + rows / chunk : MOST_TASKS;
    Job job = {
        problem, layout, x, chunk < rows ? chunk : rows, tasks, NEW(cx, Wide, (tasks * count))};
    bool ok = job.sums && parallel_for(cx, tasks, add_share, &job);
    for (size_t j = 0; ok && j < count; j++) {
        Wide sum = job.sums[j];
        for (size_t task = 1; task < tasks; task++)
            sum = plus(sum, job.sums[task * count + j]);
        gradient[j] = sum.high + sum.low;
    }
    mem_free(job.sums);
    return ok;
}
