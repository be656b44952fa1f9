/* runtime/formula/windows.c: products with a varying matrix, taken one of its rows at a time.
 *
 * Where that matrix is gathered from a vector, as the patches of a convolution are, it is many
 * times the vector's size. It is never built: each row is gathered when it is needed, and used
 * while it is in the nearest cache. */
#include <string.h>

#include "runtime/formula/steps.h"

/* Row i of a varying matrix whose rows have `length` entries. */
static void *row_of(const Tile *tile, const Operand *matrix, size_t length, size_t i)
{
    return element_at(matrix->data, i * length * tile->lanes, tile->run->kernels->size);
}

static Picks window_at(const Tile *tile, const Step *step, const Operand *vector, size_t i)
{
    size_t length = step->window.count;
    return (Picks){.table = vector->data,
                   .length = vector->count,
                   .items = place_operand(tile, &step->window).data,
                   .positions = element_at(tile->operands[step->positions].data, i * length,
                                           tile->run->kernels->size),
                   .precision = tile->run->kernels->precision,
                   .count = length,
                   .width = tile->lanes,
                   .step = tile->lanes};
}

static const void *gathered(const Tile *tile, const Step *step, size_t i)
{
    Picks window = window_at(tile, step, tile->operands, i);
    tile->run->kernels->gather(&window);
    return window.items;
}

/* The shared operand times one row, but for where that and the result lie. */
static Product row_product(const Tile *tile, const Step *step)
{
    const Operand *shared = &tile->operands[1];
    return (Product){.left = matmul_factor(shared, false),
                     .right = {NULL, tile->lanes, 1, tile->lanes},
                     .inner = shared->shape->dims[0],
                     .out_step = tile->lanes,
                     .offsets = step->offsets ? tile->operands[step->offsets].data : NULL,
                     .absorbing = step->op.absorbing};
}

void windows_product(const Tile *tile, const Step *step, const Call *call)
{
    Product product = row_product(tile, step);
    for (size_t i = 0, rows = call->out.shape->dims[0]; i < rows; i++) {
        product.right.data = gathered(tile, step, i);
        product.out = row_of(tile, &call->out, product.left.count, i);
        call->kernels->multiply(&product);
    }
}

void windows_back(const Tile *tile, const Step *step, const Call *call)
{
    Product product = row_product(tile, step);
    memset(call->out.data, 0, call->out.count * tile->lanes * call->kernels->size);
    for (size_t i = 0, rows = call->in->shape->dims[0]; i < rows; i++) {
        Picks window = window_at(tile, step, &call->out, i);
        product.right.data = row_of(tile, call->in, product.inner, i);
        product.out = window.items;
        call->kernels->multiply(&product);
        call->kernels->scatter(&window);
    }
}

void total_of_rows(const Tile *tile, const Step *step, Product product)
{
    const Operand *in = tile->operands;
    product.left = (Factor){NULL, step->out.shape->dims[0], tile->lanes, 1};
    product.right.step = product.inner = tile->lanes;
    for (size_t i = 0; i < step->terms; i++, product.add = true) {
        product.left.data =
            step->positions ? gathered(tile, step, i) : row_of(tile, in, product.left.count, i);
        product.right.data = row_of(tile, &in[1], product.right.count, i);
        tile->run->kernels->multiply(&product);
    }
}
