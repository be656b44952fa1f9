/* runtime/formula/shelf.c: see shelf.h. */
#include "runtime/formula/shelf.h"

static Cell **free_list(Shelf *shelf, size_t size)
{
    return &shelf->free_cells[SIZE_CLASSES - 1 - __builtin_clzll(size | 1)];
}

Cell *shelf_take(Context *cx, Arena *arena, Shelf *shelf, size_t size)
{
    Cell **list = free_list(shelf, size);
    Cell *cell = *list;
    if (cell && cell->size >= size) {
        *list = cell->next_free;
        return cell;
    }
    cell = ARENA_NEW(cx, arena, Cell, 1);
    if (cell)
        *cell = (Cell){.offset = shelf->size, .size = size};
    shelf->size += size;
    return cell;
}

void shelf_give_back(Shelf *shelf, Cell *cell)
{
    Cell **list = free_list(shelf, cell->size);
    cell->last_use = NO_NODE;
    cell->next_free = *list;
    *list = cell;
}
