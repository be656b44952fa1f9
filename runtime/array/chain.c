/* runtime/array/chain.c: several elementwise primitives, a strip at a time, so that the values
 * between them never leave the cache. */
#include "runtime/array/primitive.h"
#include "runtime/base/pool.h"

enum { STRIP_BYTES = 2048, TASK_ELEMENTS = PARALLEL_FROM / 8 };

typedef struct {
    const Kernels *kernels;
    const ChainLink *links;
    size_t link_count, operand_count, count;
    const void *operands[MAX_CHAIN_OPERANDS];
    bool single_number[MAX_CHAIN_OPERANDS];
    void *result;
} Chain;

static void run_range(const Chain *chain, size_t start, size_t end)
{
    _Alignas(64) char strips[MAX_CHAIN_LINKS][STRIP_BYTES];
    size_t size = chain->kernels->size;
    size_t strip = chain->kernels->precision == SINGLE ? STRIP_BYTES / sizeof(float)
                                                       : STRIP_BYTES / sizeof(double);
    for (; start < end; start += strip)
        for (size_t n = 0; n < chain->link_count; n++) {
            const ChainLink *link = &chain->links[n];
            Sweep sweep = {.rows = 1, .length = least_of(end - start, strip), .out = strips[n]};
            if (n + 1 == chain->link_count)
                sweep.out = element_at(chain->result, start, size);
            for (int i = prim_arity(link->prim) - 1; i >= 0; i--) {
                size_t slot = (size_t)link->slots[i];
                if (slot >= chain->operand_count) {
                    sweep.in[i] = strips[slot - chain->operand_count];
                    continue;
                }
                sweep.spread[i] = chain->single_number[slot];
                sweep.in[i] = element_at(chain->operands[slot], sweep.spread[i] ? 0 : start, size);
            }
            chain->kernels->map[link->prim](&sweep);
        }
}

static bool run_task(Context *cx, size_t number, void *data)
{
    const Chain *chain = data;
    size_t start = number * TASK_ELEMENTS;
    run_range(chain, start, least_of(start + TASK_ELEMENTS, chain->count));
    return keep_going(cx);
}

bool chain_run(Context *cx, const ChainLink *links, size_t link_count, const Tensor *operands,
               size_t operand_count, const Tensor *result)
{
    double wide[MAX_CHAIN_OPERANDS];
    float narrow[MAX_CHAIN_OPERANDS];
    Chain chain; /* not cleared, which would be much of the time that a short vector takes */
    chain.kernels = kernels_for(cx, result->precision);
    chain.links = links;
    chain.link_count = link_count;
    chain.operand_count = operand_count;
    chain.count = shape_count(&result->shape);
    chain.result = result->data;
    for (size_t i = 0; i < operand_count; i++) {
        chain.operands[i] = operands[i].data;
        chain.single_number[i] = shape_count(&operands[i].shape) == 1;
        if (chain.single_number[i]) {
            wide[i] = tensor_get(&operands[i], 0);
            narrow[i] = (float)wide[i];
            chain.operands[i] = result->precision == SINGLE ? (void *)&narrow[i] : &wide[i];
        }
    }
    if (chain.count * link_count >= PARALLEL_FROM)
        return parallel_for(cx, pieces_of(chain.count, TASK_ELEMENTS), run_task, &chain);
    run_range(&chain, 0, chain.count);
    return true;
}
