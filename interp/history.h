/* interp/history.h: the rows that a value was made from. A row is the hash of its source and its
 * number there, so it stays the same row through slicing and through reading a file again. */
#ifndef HYPO_HISTORY_H
#define HYPO_HISTORY_H

#include "interp/value.h"

typedef struct {
    uint64_t source;
    size_t words;
    uint64_t *bits; /* one for each row */
} SourceRows;

typedef struct {
    Object object;
    VECTOR(SourceRows) sources;
} History;

extern const Type history_type;

/* The rows of every sample, class and hypothesis that the values hold or refer to, also through
 * the functions among them. The caller drops it. */
History *history_of(Vm *vm, const Value *values, size_t count);

#endif
