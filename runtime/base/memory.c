/* runtime/base/memory.c: malloc with a header that records the size and the payer. */
#include "runtime/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, ALIGNED_FROM = 512, PAGE = 4096, HUGE_FROM = 4 << 20, ARENA_STEP = 4000 };
#define LARGEST_BLOCK ((size_t)1 << 47)

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define SANITIZED true
#else
#define SANITIZED false
#endif

typedef struct {
    Runtime *payer; /* NULL where there is no limit and there are no spares */
    uint64_t bytes : 56;
    uint64_t padding : 8; /* from what malloc gave to the block */
} Header;

static Header *header_of(void *block)
{
    return (Header *)block - 1;
}

static void give_to_system(void *block)
{
    free((char *)block - header_of(block)->padding);
}

enum {
    GRAIN = 16,
    SMALL = 1024,
    SMALL_SPARES = 1 << 20, /* bytes */
    LARGE_SPARES = 24 << 20,
    LARGE_SLOTS = 32,
};

/* Only one thread touches these, so they need no lock. A small block is listed by its size in
 * grains, and holds the link to the next. Others are used again at exactly their size. */
typedef struct Spares {
    void *keeper;
    char apart[2 * CACHE_LINE]; /* other threads read `keeper` at each allocation */
    void *small[SMALL / GRAIN + 1];
    void *large[LARGE_SLOTS]; /* the oldest first */
    size_t small_bytes, large_bytes, large_count;
} Spares;

static size_t room_for(size_t bytes)
{
    return bytes > SMALL ? bytes : bytes ? (bytes + GRAIN - 1) / GRAIN * GRAIN : GRAIN;
}

static Spares *spares_of(const Runtime *runtime)
{
    Spares *spares = runtime ? runtime->spares : NULL;
    return spares && spares->keeper == __builtin_thread_pointer() ? spares : NULL;
}

static void *take_large(Spares *spares, size_t slot)
{
    void *block = spares->large[slot];
    spares->large_bytes -= header_of(block)->bytes;
    for (spares->large_count--; slot < spares->large_count; slot++)
        spares->large[slot] = spares->large[slot + 1];
    return block;
}

static inline void *take_spare(Spares *spares, size_t room)
{
    if (room > SMALL) {
        for (size_t slot = spares->large_count; slot-- > 0;)
            if (header_of(spares->large[slot])->bytes == room)
                return take_large(spares, slot);
        return NULL;
    }
    void **block = spares->small[room / GRAIN];
    if (block) {
        spares->small[room / GRAIN] = *block;
        spares->small_bytes -= room;
    }
    return block;
}

static inline bool keep_small(Spares *spares, void *block)
{
    size_t room = room_for(header_of(block)->bytes);
    if (room > SMALL || spares->small_bytes >= SMALL_SPARES)
        return false;
    *(void **)block = spares->small[room / GRAIN];
    spares->small[room / GRAIN] = block;
    spares->small_bytes += room;
    return true;
}

__attribute__((noinline)) static void free_or_keep_large(Spares *spares, void *block)
{
    size_t room = header_of(block)->bytes;
    if (room <= SMALL || room > LARGE_SPARES / 3) {
        give_to_system(block);
        return;
    }
    while (spares->large_count == LARGE_SLOTS ||
           (spares->large_count > 0 && spares->large_bytes + room > LARGE_SPARES))
        give_to_system(take_large(spares, 0));
    spares->large[spares->large_count++] = block;
    spares->large_bytes += room;
}

/* Spares would hide a use after free from the sanitizer, and would not count against a limit. */
void mem_keep_spares(Runtime *runtime)
{
    if (!SANITIZED && !runtime->memory_limit && (runtime->spares = calloc(1, sizeof(Spares))))
        runtime->spares->keeper = __builtin_thread_pointer();
}

void mem_drop_spares(Runtime *runtime)
{
    Spares *spares = runtime->spares;
    while (spares && spares->large_count > 0)
        give_to_system(take_large(spares, 0));
    for (size_t room = GRAIN; spares && room <= SMALL; room += GRAIN)
        for (void *block; (block = take_spare(spares, room));)
            give_to_system(block);
    free(spares);
    runtime->spares = NULL;
}

bool mem_charge(Context *cx, size_t bytes)
{
    Runtime *runtime = cx->runtime;
    if (atomic_load_explicit(&runtime->doomed_in, memory_order_relaxed) > 0 &&
        atomic_fetch_sub(&runtime->doomed_in, 1) == 1) {
        if (!runtime->doom_interrupts)
            return fail_no_memory(cx, bytes);
        runtime->interrupted = true;
    }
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

static void *take_from_system(Context *cx, size_t bytes, bool zeroed)
{
    Runtime *runtime = cx->runtime;
    size_t room = room_for(bytes);
    size_t before = room >= ALIGNED_FROM ? CACHE_LINE : sizeof(Header);
    /* calloc knows when fresh pages are zero already, but has no cache of small blocks. */
    bool by_calloc = zeroed && bytes >= PAGE;
    size_t total = before + (runtime->spares ? room : bytes);
    char *raw = by_calloc ? calloc(1, total) : malloc(total);
    if (!raw) {
        mem_refund(runtime, bytes);
        fail_no_memory(cx, bytes);
        return NULL;
    }
    size_t padding = before - ((uintptr_t)raw & (before - 1));
    char *block = raw + padding;
    if (bytes >= HUGE_FROM)
        ask_for_huge_pages(block, bytes);
    *header_of(block) =
        (Header){runtime->memory_limit || runtime->spares ? runtime : NULL, bytes, padding};
    return zeroed && !by_calloc ? memset(block, 0, bytes) : block;
}

/* Such a block is known by having no padding. */
static void *take_reserved(Runtime *runtime, size_t bytes)
{
    Reserve *reserve = &runtime->reserve;
    size_t room = CACHE_LINE + (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    if (room > reserve->size - reserve->used)
        return NULL;
    char *block = reserve->start + reserve->used + CACHE_LINE;
    *header_of(block) = (Header){runtime, bytes, 0};
    reserve->used += room;
    reserve->blocks++;
    return block;
}

__attribute__((noinline)) static void *allocate_anyhow(Context *cx, size_t count, size_t size,
                                                       bool zeroed)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > LARGEST_BLOCK) {
        fail_no_memory(cx, LARGEST_BLOCK);
        return NULL;
    }
    if (!mem_charge(cx, bytes))
        return NULL;
    Spares *spares = spares_of(cx->runtime);
    void *block = spares ? take_spare(spares, room_for(bytes)) : take_reserved(cx->runtime, bytes);
    if (!block)
        return take_from_system(cx, bytes, zeroed);
    header_of(block)->bytes = bytes;
    return zeroed ? memset(block, 0, bytes) : block;
}

/* A small spare that no limit counts needs none of the above. */
static inline void *allocate(Context *cx, size_t count, size_t size, bool zeroed)
{
    const Runtime *runtime = cx->runtime;
    Spares *spares = spares_of(runtime);
    size_t bytes = count * size;
    bool is_plain = (count | size) < 2 * (size_t)SMALL && bytes <= SMALL && spares &&
                    !runtime->memory_limit &&
                    !atomic_load_explicit(&runtime->doomed_in, memory_order_relaxed);
    void *block = is_plain ? take_spare(spares, room_for(bytes)) : NULL;
    if (!block)
        return allocate_anyhow(cx, count, size, zeroed);
    header_of(block)->bytes = bytes;
    return zeroed ? memset(block, 0, bytes) : block;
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
    Spares *spares = spares_of(header->payer);
    if (header->padding == 0) {
        Reserve *reserve = &header->payer->reserve;
        reserve->used = --reserve->blocks ? reserve->used : 0;
    } else if (!spares) {
        give_to_system(block);
    } else if (!keep_small(spares, block)) {
        free_or_keep_large(spares, block);
    }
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
        size_t step = arena->blocks ? ARENA_STEP : ARENA_STEP / 16; /* most hold very little */
        size_t room = bytes > step ? bytes : step;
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
