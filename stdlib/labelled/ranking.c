/* stdlib/labelled/ranking.c: counting the pairs that are out of order. */
#include "interp/native.h"

/* The ranks are whole numbers from 1 to their count. A Fenwick tree counts those seen so far. */
static Value native_inversions(Vm *vm, const Value *args)
{
    const Tensor *ranks = &as_array(args[0])->tensor;
    size_t count = ranks->shape.dims[0], inversions = 0;
    uint32_t *tree = NEW(vm->cx, uint32_t, count + 1);
    if (!tree)
        return FAILED;
    for (size_t i = 0; i < count; i++) {
        size_t rank = (size_t)tensor_get(ranks, i);
        inversions += i;
        for (size_t at = rank; at > 0; at &= at - 1)
            inversions -= tree[at];
        for (size_t at = rank; at <= count; at += at & -at)
            tree[at]++;
    }
    mem_free(tree);
    return number((double)inversions);
}

const Native ranking_natives[] = {
    {"_inversions(ranks)", native_inversions, .kind = NATIVE_PURE},
    {0},
};
