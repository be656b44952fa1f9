/* runtime/array/chain.c: several elementwise primitives, a strip at a time, so that the values
 * between them never leave the cache. */
#include "runtime/array/primitive.h"
#include "runtime/base/memory.h"
#include "runtime/base/pool.h"

enum { STRIP_BYTES = 2048, STRIPS_AHEAD = 3, TASK_ELEMENTS = PARALLEL_FROM / 8 };

typedef struct {
    const Kernels *kernels;
    const ChainLink *links;
    size_t link_count, operand_count, count;
    const void *operands[MAX_CHAIN_OPERANDS];
    bool single_number[MAX_CHAIN_OPERANDS];
    void *result;
    size_t share; /* of a strip for each link to fetch, in bytes; 0 if the arrays are small */
} Chain;

/* Asks for link n's share of a coming strip, so that memory is busy while the later links work. */
static void fetch_ahead(const Chain *chain, size_t n, size_t start)
{
    size_t size = chain->kernels->size;
    size_t share = chain->share;
    size_t from = start * size + (size_t)STRIPS_AHEAD * STRIP_BYTES + n * share;
    if (from + share > chain->count * size)
        return;
    claim_lines(element_at(chain->result, from, 1), share);
    for (size_t i = 0; i < chain->operand_count; i++)
        if (!chain->single_number[i] && chain->operands[i] != chain->result)
            look_ahead(&(Lookahead){element_at(chain->operands[i], from, 1), share}, share);
}

static void run_range(const Chain *chain, size_t start, size_t end)
{
    _Alignas(CACHE_LINE_BYTES) char strips[MAX_CHAIN_LINKS * STRIP_BYTES];
    size_t size = chain->kernels->size;
    size_t whole = pieces_of(chain->count * size, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    bool brief = whole * chain->link_count <= sizeof strips / 2; /* all in one strip */
    size_t strip_bytes = brief ? whole : STRIP_BYTES;
    size_t strip = strip_bytes / sizeof(double) * (size == sizeof(float) ? 2 : 1);
    for (; start < end; start += strip)
        for (size_t n = 0; n < chain->link_count; n++) {
            const ChainLink *link = &chain->links[n];
            Sweep sweep = {
                .rows = 1, .length = least_of(end - start, strip), .out = strips + n * strip_bytes};
            if (n + 1 == chain->link_count)
                sweep.out = element_at(chain->result, start, size);
            for (int i = prim_arity(link->prim) - 1; i >= 0; i--) {
                size_t slot = (size_t)link->slots[i];
                if (slot >= chain->operand_count) {
                    sweep.in[i] = strips + (slot - chain->operand_count) * strip_bytes;
                    continue;
                }
                sweep.spread[i] = chain->single_number[slot];
                sweep.in[i] = element_at(chain->operands[slot], sweep.spread[i] ? 0 : start, size);
            }
            if (chain->share)
                fetch_ahead(chain, n, start);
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
    chain.share = chain.count < PARALLEL_FROM / 4
                      ? 0
                      : pieces_of(STRIP_BYTES / CACHE_LINE_BYTES, link_count) * CACHE_LINE_BYTES;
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

/* The pieces are those of reduce.c, so the answer has the same bits as if the result were held. */
typedef struct {
    const Context *caller;
    const ChainLink *links;
    const Tensor *operands;
    size_t link_count, operand_count, count, piece;
    const Kernels *kernels;
    Prim prim;
    void *scratch, *partial; /* a piece for each thread, and a number for each piece */
} Reduction;

static bool reduce_task(Context *cx, size_t number, void *data)
{
    const Reduction *r = data;
    size_t size = r->kernels->size, start = number * r->piece;
    size_t length = least_of(r->count - start, r->piece);
    Tensor parts[MAX_CHAIN_OPERANDS];
    Tensor values = {element_at(r->scratch, (size_t)parallel_seat(r->caller, cx) * r->piece, size),
                     r->kernels->precision, VECTOR_OF(length)};
    for (size_t i = 0; i < r->operand_count; i++) {
        parts[i] = r->operands[i];
        if (shape_count(&parts[i].shape) > 1)
            parts[i] =
                (Tensor){element_at(parts[i].data, start, size), values.precision, values.shape};
    }
    if (!chain_run(cx, r->links, r->link_count, parts, r->operand_count, &values))
        return false;
    r->kernels->fold[r->prim](
        &(Fold){element_at(r->partial, number, size), values.data, 1, length, 1});
    return keep_going(cx);
}

bool chain_reduce(Context *cx, const ChainLink *links, size_t link_count, const Tensor *operands,
                  size_t operand_count, const Tensor *form, Prim prim, double *answer)
{
    size_t count = shape_count(&form->shape);
    Reduction r = {.caller = cx,
                   .links = links,
                   .operands = operands,
                   .link_count = link_count,
                   .operand_count = operand_count,
                   .count = count,
                   .piece = count < PARALLEL_FROM ? count : PARALLEL_FROM / 2,
                   .kernels = kernels_for(cx, form->precision),
                   .prim = prim};
    size_t pieces = pieces_of(count, r.piece);
    size_t room = (pieces > 1 ? (size_t)parallel_width(cx) : 1) * r.piece;
    if (!(r.scratch = mem_alloc(cx, room + pieces, r.kernels->size)))
        return false;
    r.partial = element_at(r.scratch, room, r.kernels->size);
    bool ok = parallel_for(cx, pieces, reduce_task, &r);
    if (ok) {
        r.kernels->fold[prim](&(Fold){r.scratch, r.partial, 1, pieces, 1});
        *answer = tensor_get(&(Tensor){r.scratch, form->precision, SCALAR}, 0);
    }
    mem_free(r.scratch);
    return ok;
}
