/* runtime/base/memory.h: the allocator, which keeps the interpreter's memory limit.
 *
 * A block remembers whom it was charged to, so freeing needs no context. Sizes are a count and an
 * item size, whose product is checked. A failure is recorded in the context and gives NULL. */
#ifndef HYPO_MEMORY_H
#define HYPO_MEMORY_H

#include "runtime/base/context.h"

/* Blocks of 512 bytes or more start on a cache line. */
void *mem_alloc(Context *cx, size_t count, size_t size);
void *mem_zeroed(Context *cx, size_t count, size_t size);
void *mem_copy(Context *cx, const void *items, size_t count, size_t size);
/* On failure `block`, which may be NULL, is as it was. */
void *mem_resize(Context *cx, void *block, size_t count, size_t size);
void mem_free(void *block);

/* From now on, blocks that this thread frees are kept for it to use again, up to a few megabytes,
 * so that a loop soon asks the system for nothing. Every block must then be freed before the
 * runtime is destroyed, which drops the spares. */
void mem_keep_spares(Runtime *runtime);
void mem_drop_spares(Runtime *runtime);

#define NEW(cx, Type, count) ((Type *)mem_zeroed(cx, count, sizeof(Type)))

/* Charges an estimate of what another library is about to allocate, and takes it back. */
bool mem_charge(Context *cx, size_t bytes);
void mem_refund(Runtime *runtime, size_t bytes);

/* A growing array. It starts zeroed, and mem_free(vector.items) ends it. */
#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define RESERVE(cx, vector, total)                                                                 \
    ((total) <= (vector)->capacity ||                                                              \
     mem_grow(cx, &(vector)->items, &(vector)->capacity, total, sizeof *(vector)->items))
#define PUSH(cx, vector, ...)                                                                      \
    (RESERVE(cx, vector, (vector)->count + 1) &&                                                   \
     ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count))
bool mem_grow(Context *cx, void *items, size_t *capacity, size_t total, size_t size);

/* Blocks that are freed together: a solver's work space, a syntax tree. It starts zeroed. After
 * one failure `failed` stays set, so a run of allocations needs one check. */
typedef struct {
    struct ArenaBlock *blocks;
    char *next;
    size_t left;
    bool failed;
} Arena;

void *arena_zeroed(Context *cx, Arena *arena, size_t count, size_t size);
void arena_free(Arena *arena);

#define ARENA_NEW(cx, arena, Type, count) ((Type *)arena_zeroed(cx, arena, count, sizeof(Type)))

#endif
