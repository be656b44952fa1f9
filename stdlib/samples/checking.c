/* stdlib/samples/checking.c: whether each row of some cells is a member of their set. */
#include "interp/point.h"
#include "runtime/array/kernels.h"
#include "runtime/base/pool.h"
#include "stdlib/samples/samples.h"

enum { CELLS_PER_TASK = 1 << 15 };

typedef struct {
    const Cells *cells;
    size_t rows_per_task;
    uint64_t *hashes; /* by task, or NULL */
    atomic_bool has_missing;
} Check;

static bool takes_all_reals(const Set *set)
{
    if (set->kind == SET_POWER)
        return takes_all_reals(set_part(set, 0));
    return set_is_real(set);
}

/* In a row with missing cells: the first other cell that is outside its part of the set. */
static size_t find_stray_cell(const Set *set, const double *cells)
{
    for (size_t i = 0; i < set->cells; i++) {
        const Set *leaf = set_leaf(set, i, NULL);
        if (!isnan(cells[i]) &&
            (leaf->cells == 1 ? !set_holds_cells(leaf, &cells[i]) : isinf(cells[i])))
            return i;
    }
    return NOT_FOUND;
}

static bool row_fits(const Set *set, const double *cells, atomic_bool *has_missing)
{
    if (set_holds_cells(set, cells))
        return true;
    for (size_t i = 0; i < set->cells; i++)
        if (isnan(cells[i])) {
            atomic_store_explicit(has_missing, true, memory_order_relaxed);
            return set_admits_cells(set, cells, true);
        }
    return false;
}

static bool check_rows(Context *cx, size_t number, void *data)
{
    Check *check = data;
    const Rows *rows = &check->cells->rows;
    size_t first = number * check->rows_per_task, left = check->cells->count - first;
    size_t count = left < check->rows_per_task ? left : check->rows_per_task;
    if (rows->storage != STORED_SPARSE) {
        const Kernels *kernels = kernels_for(cx, rows->storage == STORED_SINGLE ? SINGLE : DOUBLE);
        size_t bytes = rows->width * kernels->size;
        const char *start = (const char *)rows->data + first * bytes;
        if (check->hashes)
            check->hashes[number] = hash_bytes(start, count * bytes, number);
        if (takes_all_reals(check->cells->set) && kernels->finite(start, count * rows->width))
            return keep_going(cx);
    }
    double *cells = mem_alloc(cx, rows->width, sizeof *cells);
    size_t row = first;
    for (; cells && row < first + count; row++) {
        rows_read(rows, row, cells);
        if (!row_fits(check->cells->set, cells, &check->has_missing)) {
            fail(cx, "a row is outside its set");
            cx->fault.row = row;
            break;
        }
    }
    mem_free(cells);
    return cells && row == first + count && keep_going(cx);
}

/* Puts the cause into words, which takes the interpreter and so cannot be done in a task. */
static void explain_stray_row(Vm *vm, const Cells *cells)
{
    size_t row = vm->cx->fault.row;
    double *numbers =
        recover(vm->cx) ? mem_alloc(vm->cx, cells->rows.width, sizeof *numbers) : NULL;
    if (!numbers)
        return;
    rows_read(&cells->rows, row, numbers);
    size_t stray = find_stray_cell(cells->set, numbers);
    const Set *leaf = stray == NOT_FOUND ? NULL : set_leaf(cells->set, stray, NULL);
    bool whole = true;
    for (size_t i = 0; i < cells->rows.width; i++)
        whole &= !isnan(numbers[i]);
    if (whole || !leaf || leaf->cells != 1)
        fail_outside(vm, cells->set, numbers);
    else
        fail_outside(vm, leaf, numbers + stray);
    vm->cx->fault.row = row;
    mem_free(numbers);
}

/* Spares a sparse matrix the widening of its rows, where all its columns have one set. */
static bool entries_fit(const Cells *cells)
{
    const Set *part = cells->set;
    while (part->kind == SET_POWER)
        part = set_part(part, 0);
    bool fit = part->cells == 1 && set_holds_cells(part, &(double){0});
    for (size_t i = 0; fit && i < cells->rows.row_starts[cells->count]; i++)
        fit = set_holds_cells(part, (const double *)cells->rows.data + i);
    return fit;
}

bool cells_check(Vm *vm, Cells *cells, uint64_t *hash)
{
    cells->complete = true;
    if (cells->rows.storage == STORED_SPARSE && entries_fit(cells))
        return true;
    Check check = {.cells = cells, .rows_per_task = CELLS_PER_TASK / (cells->rows.width + 1) + 1};
    size_t tasks = (cells->count + check.rows_per_task - 1) / check.rows_per_task;
    if (hash && !(check.hashes = NEW(vm->cx, uint64_t, tasks)))
        return false;
    bool ok = parallel_for(vm->cx, tasks, check_rows, &check);
    if (ok && hash)
        *hash = hash_bytes(check.hashes, tasks * sizeof *check.hashes, *hash + cells->rows.width);
    if (!ok)
        explain_stray_row(vm, cells);
    cells->complete = !check.has_missing;
    mem_free(check.hashes);
    return ok;
}
