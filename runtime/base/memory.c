/* runtime/base/memory.c: malloc with a header that records the size and the payer. */
#include "runtime/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, ALIGNED_FROM = 512, PAGE = 4096, HUGE_FROM = 4 << 20, ARENA_STEP = 4000 };
#define LARGEST_BLOCK ((size_t)1 << 47)

typedef struct {
    Runtime *payer; /* NULL where there is no limit to keep */
    uint64_t bytes : 56;
    uint64_t padding : 8; /* from what malloc gave to the block */
} Header;

static Header *header_of(void *block)
{
    return (Header *)block - 1;
}

bool mem_charge(Context *cx, size_t bytes)
{
    Runtime *runtime = cx->runtime;
    if (atomic_load_explicit(&runtime->doomed_in, memory_order_relaxed) > 0 &&
        atomic_fetch_sub(&runtime->doomed_in, 1) == 1)
        return fail_no_memory(cx, bytes);
    if (!runtime->memory_limit ||
        atomic_fetch_add(&runtime->memory_used, bytes) + bytes <= runtime->memory_limit)
        return true;
    mem_refund(runtime, bytes);
    return fail_no_memory(cx, bytes);
}

void mem_refund(Runtime *runtime, size_t bytes)
{
    if (runtime && runtime->memory_limit)
        atomic_fetch_sub(&runtime->memory_used, bytes);
}

/* Touching a large block in 4 KB pages costs more than most of what is then done with it. */
static void ask_for_huge_pages(char *block, size_t bytes)
{
    size_t into_page = (uintptr_t)block % PAGE;
    madvise(block - into_page, bytes + into_page, MADV_HUGEPAGE);
}

static void *allocate(Context *cx, size_t count, size_t size, bool zeroed)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > LARGEST_BLOCK) {
        fail_no_memory(cx, LARGEST_BLOCK);
        return NULL;
    }
    if (!mem_charge(cx, bytes))
        return NULL;
    size_t room = bytes >= ALIGNED_FROM ? CACHE_LINE : sizeof(Header);
    /* calloc knows when fresh pages are zero already, but has no cache of small blocks. */
    bool by_calloc = zeroed && bytes >= PAGE;
    char *raw = by_calloc ? calloc(1, bytes + room) : malloc(bytes + room);
    if (!raw) {
        mem_refund(cx->runtime, bytes);
        fail_no_memory(cx, bytes);
        return NULL;
    }
    size_t padding = room - ((uintptr_t)raw & (room - 1));
    char *block = raw + padding;
    if (bytes >= HUGE_FROM)
        ask_for_huge_pages(block, bytes);
    *header_of(block) = (Header){cx->runtime->memory_limit ? cx->runtime : NULL, bytes, padding};
    return zeroed && !by_calloc ? memset(block, 0, bytes) : block;
}

void *mem_alloc(Context *cx, size_t count, size_t size)
{
    return allocate(cx, count, size, false);
}

void *mem_zeroed(Context *cx, size_t count, size_t size)
{
    return allocate(cx, count, size, true);
}

void *mem_copy(Context *cx, const void *items, size_t count, size_t size)
{
    void *block = mem_alloc(cx, count, size);
    return block && count ? memcpy(block, items, count * size) : block;
}

void *mem_resize(Context *cx, void *block, size_t count, size_t size)
{
    void *moved = mem_alloc(cx, count, size);
    if (moved && block) {
        size_t old = header_of(block)->bytes;
        memcpy(moved, block, old < count * size ? old : count * size);
        mem_free(block);
    }
    return moved;
}

void mem_free(void *block)
{
    if (!block)
        return;
    Header *header = header_of(block);
    mem_refund(header->payer, header->bytes);
    free((char *)block - header->padding);
}

bool mem_grow(Context *cx, void *items, size_t *capacity, size_t total, size_t size)
{
    size_t wanted = total > 2 * *capacity + 8 ? total : 2 * *capacity + 8;
    void *block;
    memcpy(&block, items, sizeof block);
    block = mem_resize(cx, block, wanted, size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = wanted;
    return true;
}

struct ArenaBlock {
    struct ArenaBlock *previous;
};

void *arena_zeroed(Context *cx, Arena *arena, size_t count, size_t size)
{
    const size_t unit = sizeof(Header);
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > LARGEST_BLOCK)
        bytes = LARGEST_BLOCK;
    bytes = bytes ? (bytes + unit - 1) / unit * unit : unit;
    if (bytes > arena->left) {
        size_t room = bytes > ARENA_STEP ? bytes : ARENA_STEP;
        struct ArenaBlock *block = mem_zeroed(cx, 1, CACHE_LINE + room);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        block->previous = arena->blocks;
        *arena = (Arena){block, (char *)block + CACHE_LINE, room, arena->failed};
    }
    arena->next += bytes;
    arena->left -= bytes;
    return arena->next - bytes;
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        struct ArenaBlock *previous = arena->blocks->previous;
        mem_free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (Arena){0};
}
