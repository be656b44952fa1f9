/* runtime/array/product.c: MATMUL and OUTER as calls of the matrix kernel, and large products on
 * all cores. They are cut by the sizes alone, so the threads change no bit. */
#include <string.h>

#include "runtime/array/primitive.h"
#include "runtime/base/pool.h"

enum {
    SMALL_WORK = 1 << 20, /* multiplications that are not worth sharing */
    LONG_INNER = 4096,    /* longer sums are added in pieces, for accuracy and for interrupts */
    LARGEST_BLOCK = 256,
    SMALLEST_BLOCK = 64,
    ROW_GRAIN = 8,
    ENOUGH_BLOCKS = 4,
    MOST_STRETCHES = 32,
    PARTIAL_SUMS = 4096,
};

typedef struct {
    const Kernels *kernels;
    Product product;
    size_t height, width; /* of a block */
    size_t stretch;       /* of the inner axis, where that is what is shared out */
} Job;

static Factor part_of(const Factor *factor, size_t start, size_t count, size_t inner, size_t size)
{
    return (Factor){
        element_at(factor->data, start * factor->step + inner * factor->inner_step, size),
        least_of(factor->count - start, count), factor->step, factor->inner_step};
}

static bool block_task(Context *cx, size_t number, void *data)
{
    const Job *job = data;
    const Product *whole = &job->product;
    size_t size = job->kernels->size;
    size_t across = pieces_of(whole->right.count, job->width);
    size_t row = number / across * job->height;
    size_t column = number % across * job->width;
    if (whole->lower && column >= row + job->height)
        return true;
    Product block = *whole;
    block.out = element_at(whole->out, row * whole->out_step + column, size);
    block.lower = whole->lower && row == column;
    if (block.ahead.bytes)
        block.ahead.start += number * block.ahead.bytes;
    for (size_t k = 0; k < whole->inner; k += LONG_INNER, block.add = true) {
        block.left = part_of(&whole->left, row, job->height, k, size);
        block.right = part_of(&whole->right, column, job->width, k, size);
        block.inner = least_of(whole->inner - k, LONG_INNER);
        bool last = k + block.inner == whole->inner;
        block.offsets = last && whole->offsets ? element_at(whole->offsets, row, size) : NULL;
        job->kernels->multiply(&block);
        block.ahead.bytes = 0;
        if (!keep_going(cx))
            return false;
    }
    return true;
}

static size_t block_count(const Job *job)
{
    return pieces_of(job->product.left.count, job->height) *
           pieces_of(job->product.right.count, job->width);
}

/* The product over one stretch of the inner axis, into a result of its own. */
static bool stretch_task(Context *cx, size_t number, void *data)
{
    Job job = *(const Job *)data;
    Product *p = &job.product;
    size_t size = job.kernels->size, start = number * job.stretch;
    p->left = part_of(&p->left, 0, p->left.count, start, size);
    p->right = part_of(&p->right, 0, p->right.count, start, size);
    p->inner = least_of(p->inner - start, job.stretch);
    p->out = element_at(p->out, number * p->left.count * p->right.count, size);
    return block_task(cx, 0, &job);
}

/* For a result that is too small to cut, and lies without gaps. */
static bool run_in_stretches(Context *cx, Job job, size_t most)
{
    _Alignas(CACHE_LINE_BYTES) double partial[PARTIAL_SUMS];
    const Product whole = job.product;
    job.stretch = pieces_of(whole.inner, most * LONG_INNER) * LONG_INNER;
    job.product.out = partial;
    job.product.ahead.bytes = 0;
    size_t count = pieces_of(whole.inner, job.stretch);
    if (!parallel_for(cx, count, stretch_task, &job))
        return false;
    job.kernels->fold[PRIM_SUM](
        &(Fold){whole.out, partial, 1, count, whole.left.count * whole.right.count});
    return true;
}

static bool run_in_blocks(Context *cx, const Kernels *kernels, const Product *product)
{
    Job job = {kernels, *product, LARGEST_BLOCK, LARGEST_BLOCK, 0};
    while (block_count(&job) < ENOUGH_BLOCKS && job.height > SMALLEST_BLOCK)
        *(job.width > SMALLEST_BLOCK ? &job.width : &job.height) /= 2;
    if (!product->lower) /* rows are dealt evenly, so that no core waits for a larger share */
        job.height = ROW_GRAIN * pieces_of(product->left.count,
                                           ROW_GRAIN * pieces_of(product->left.count, job.height));
    size_t entries = product->left.count * product->right.count;
    size_t stretches = least_of(least_of(MOST_STRETCHES, PARTIAL_SUMS / most_of(entries, 1)),
                                product->inner * entries / PARALLEL_FROM);
    bool plain = !product->add && !product->offsets && !product->lower &&
                 (product->left.count == 1 || product->out_step == product->right.count);
    if (plain && block_count(&job) == 1 && stretches > 1 && product->inner > LONG_INNER)
        return run_in_stretches(cx, job, stretches);
    job.product.ahead.bytes /= block_count(&job);
    return parallel_for(cx, block_count(&job), block_task, &job);
}

bool product_run(Context *cx, const Kernels *kernels, const Product *p)
{
    if (p->right.count == 1 && p->out_step == 1 && p->left.count > 1) {
        Product as_row = *p; /* which fills the vectors better than a column does */
        as_row.left = p->right;
        as_row.right = p->left;
        as_row.offsets = NULL;
        bool ok = product_run(cx, kernels, &as_row);
        if (p->offsets)
            kernels->map[PRIM_ADD](&(Sweep){
                .rows = 1, .length = p->left.count, .out = p->out, .in = {p->out, p->offsets}});
        return ok;
    }
    /* A thin product is bound by reading its factors, so it counts as a few rows thick. */
    size_t work = most_of(p->left.count, 4) * p->right.count * p->inner;
    if (work >= SMALL_WORK || p->inner > LONG_INNER)
        return run_in_blocks(cx, kernels, p);
    if (work > 0)
        kernels->multiply(p);
    for (size_t i = 0; work == 0 && i < p->left.count && !p->add; i++)
        memset(element_at(p->out, i * p->out_step, kernels->size), 0,
               p->right.count * kernels->size);
    return true;
}

Factor matmul_factor(const Operand *operand, bool on_left)
{
    const size_t *dims = operand->shape->dims;
    if (operand->shape->rank == 1)
        return (Factor){operand->data, 1, 1, 1};
    return on_left ? (Factor){operand->data, dims[0], dims[1], 1}
                   : (Factor){operand->data, dims[1], 1, dims[1]};
}

/* Where only one side varies, its lanes are further columns of an ordinary product. */
bool run_matmul(const Call *call)
{
    const Operand *a = &call->in[0];
    const Operand *b = &call->in[1];
    size_t lanes = call->out.lanes;
    Product p = {.left = matmul_factor(a, true),
                 .right = matmul_factor(b, false),
                 .inner = b->shape->dims[0],
                 .out = call->out.data,
                 .absorbing = call->op->absorbing};
    p.out_step = p.right.count;
    if (p.inner == 0 || a->lanes == 1) {
        p.out_step = p.right.count = p.right.inner_step = p.right.count * lanes;
        return product_run(call->cx, call->kernels, &p);
    }
    if (b->lanes > 1) {
        call->kernels->multiply_lanes(&p, lanes);
        return true;
    }
    size_t rows = p.left.count;
    size_t size = call->kernels->size;
    p.left = p.right;
    p.out_step = lanes;
    for (size_t i = 0; i < rows; i++) {
        p.right = (Factor){element_at(a->data, i * p.inner * lanes, size), lanes, 1, lanes};
        p.out = element_at(call->out.data, i * p.left.count * lanes, size);
        if (!product_run(call->cx, call->kernels, &p))
            return false;
    }
    return true;
}

bool run_outer(const Call *call)
{
    Operation times = {.prim = call->op->absorbing ? PRIM_SCALE : PRIM_MUL};
    Shape column = MATRIX_OF(call->in[0].count, 1);
    Operand in[] = {call->in[0], call->in[1]};
    in[0].shape = &column;
    return run_map(&(Call){call->cx, call->kernels, &times, in, 2, call->out});
}
