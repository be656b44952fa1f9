/* runtime/formula/shelf.h: hands out stretches of a tile, and takes them back to be used again. */
#ifndef HYPO_SHELF_H
#define HYPO_SHELF_H

#include "runtime/formula/graph.h"

typedef struct Cell {
    size_t offset, size;
    NodeId last_use;
    struct Cell *next_free;
} Cell;

enum { SIZE_CLASSES = 64 };

typedef struct {
    size_t size; /* of the tile so far */
    Cell *free_cells[SIZE_CLASSES];
} Shelf;

/* The cell may be larger than `size`. It lives in the arena. */
Cell *shelf_take(Context *cx, Arena *arena, Shelf *shelf, size_t size);
void shelf_give_back(Shelf *shelf, Cell *cell);

#endif
