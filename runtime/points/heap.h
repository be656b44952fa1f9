/* runtime/points/heap.h: a binary heap of numbered keys, with the least on top. */
#ifndef HYPO_HEAP_H
#define HYPO_HEAP_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double key;
    size_t item;
} Keyed;

/* Of equal keys, that of the later item comes first. */
static inline bool keyed_before(Keyed a, Keyed b)
{
    return (a.key < b.key) | ((a.key == b.key) & (a.item > b.item));
}

/* Adds an entry to a heap of `count`, which has room for it. */
static inline void heap_push(Keyed *heap, size_t count, Keyed entry)
{
    size_t at = count;
    for (; at > 0 && keyed_before(entry, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

/* Puts an entry in the place of the top one. */
static inline void heap_replace(Keyed *heap, size_t count, Keyed entry)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += keyed_before(heap[child + (child + 1 < count)], heap[child]);
        if (!keyed_before(heap[child], entry))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

/* Takes the top entry from a heap of `count`. */
static inline Keyed heap_pop(Keyed *heap, size_t count)
{
    Keyed top = heap[0];
    heap_replace(heap, count - 1, heap[count - 1]);
    return top;
}

#endif
