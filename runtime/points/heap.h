/* runtime/points/heap.h: a binary heap of numbered keys, with the least on top. */
#ifndef HYPO_HEAP_H
#define HYPO_HEAP_H

#include <stddef.h>

typedef struct {
    double key;
    size_t item;
} Keyed;

/* Adds an entry to a heap of `count`, which has room for it. */
static inline void heap_push(Keyed *heap, size_t count, Keyed entry)
{
    size_t at = count;
    for (; at > 0 && entry.key < heap[(at - 1) / 2].key; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

/* Puts an entry in the place of the top one. */
static inline void heap_replace(Keyed *heap, size_t count, Keyed entry)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += heap[child + (child + 1 < count)].key < heap[child].key;
        if (!(heap[child].key < entry.key))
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
