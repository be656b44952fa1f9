/* interp/fitting.c: where a sample meets a class, the class's sets govern.
 *
 * The sample's cells are matched to the class's, by name between records and else by position, and
 * are copied only if they must be picked or renumbered. A cell that does not fit is no error until
 * an example that holds it is used. */
#include <strings.h>

#include "interp/point.h"
#include "interp/print.h"
#include "interp/sample.h"
#include "interp/vm.h"

/* How each cell of `to` comes from one of `from`. */
typedef struct {
    Arena arena;
    const Set **from_leaves, **to_leaves;
    size_t *source;
    double **codes; /* for a coded cell: the new position of each old one, or 0 */
    bool moves;     /* whether any number differs from the stored one */
} Recoding;

/* The member itself, or else the only text that differs from it just in letter case. */
static size_t find_loosely(const Set *set, Value member)
{
    size_t found = set_find(set, member), matches = 0;
    if (found != NOT_FOUND || !as_text(member))
        return found;
    for (size_t i = 0; i < set->count; i++) {
        const Text *text = as_text(set->items[i]);
        if (text && strcasecmp(text->chars, as_text(member)->chars) == 0 && matches++ == 0)
            found = i;
    }
    return matches == 1 ? found : NOT_FOUND;
}

static bool match_by_name(Vm *vm, const Set *from, const Set *to, Recoding *recoding)
{
    size_t *starts = ARENA_NEW(vm->cx, &recoding->arena, size_t, from->count + 1);
    for (size_t i = 0; starts && i < from->count; i++)
        starts[i + 1] = starts[i] + set_part(from, i)->cells;
    for (size_t i = 0, cell = 0; starts && i < to->count; i++) {
        size_t field = find_loosely(from->keys, to->keys->items[i]);
        if (field == NOT_FOUND || set_part(from, field)->cells != set_part(to, i)->cells)
            return fail(vm->cx, "the sample has no column `%s` for %s\nnote: its columns are %s",
                        as_text(to->keys->items[i])->chars, value_phrase(vm, boxed(to)).chars,
                        value_phrase(vm, boxed(from->keys)).chars);
        for (size_t at = starts[field]; at < starts[field + 1]; at++)
            recoding->source[cell++] = at;
    }
    return starts != NULL;
}

static bool match_cell(Vm *vm, const Set *from, const Set *to, size_t cell, Recoding *recoding)
{
    const Set *old = recoding->from_leaves[recoding->source[cell]],
              *new = recoding->to_leaves[cell];
    recoding->moves |= recoding->source[cell] != cell;
    if (old->coded != new->coded) {
        Buffer name = {.cx = vm->cx};
        set_leaf(from, recoding->source[cell], &name);
        fail(vm->cx, "the sample does not fit %s: %s %s in %s", value_phrase(vm, boxed(to)).chars,
             name.length ? buffer_text(&name) : "its values", name.length ? "lies" : "lie",
             value_phrase(vm, boxed(old)).chars);
        buffer_free(&name);
        return false;
    }
    if (!old->coded || sets_same(old, new))
        return true;
    double *codes = recoding->codes[cell] = ARENA_NEW(vm->cx, &recoding->arena, double, old->count);
    for (size_t i = 0; codes && i < old->count; i++)
        codes[i] = (double)(find_loosely(new, old->items[i]) + 1);
    recoding->moves = true;
    return codes != NULL;
}

static bool plan_recoding(Vm *vm, const Set *from, const Set *to, Recoding *recoding)
{
    Arena *arena = &recoding->arena;
    bool by_name = from->keys && to->keys;
    if (!by_name && from->cells != to->cells)
        return fail(vm->cx,
                    "the sample does not fit %s: a point there has %zu value%s, and one of the "
                    "sample has %zu",
                    value_phrase(vm, boxed(to)).chars, to->cells, to->cells == 1 ? "" : "s",
                    from->cells);
    recoding->from_leaves = ARENA_NEW(vm->cx, arena, const Set *, from->cells);
    recoding->to_leaves = ARENA_NEW(vm->cx, arena, const Set *, to->cells);
    recoding->source = ARENA_NEW(vm->cx, arena, size_t, to->cells);
    recoding->codes = ARENA_NEW(vm->cx, arena, double *, to->cells);
    recoding->moves = from->cells != to->cells;
    bool ok = !arena->failed && (!by_name || match_by_name(vm, from, to, recoding));
    if (ok) {
        set_leaves(from, recoding->from_leaves);
        set_leaves(to, recoding->to_leaves);
    }
    for (size_t cell = 0; ok && cell < to->cells; cell++) {
        recoding->source[cell] = by_name ? recoding->source[cell] : cell;
        ok = match_cell(vm, from, to, cell, recoding);
    }
    return ok;
}

static void recode_row(const Recoding *recoding, const double *old, double *new, size_t width)
{
    for (size_t cell = 0; cell < width; cell++) {
        double x = old[recoding->source[cell]];
        new[cell] = recoding->codes[cell] && !isnan(x) ? recoding->codes[cell][(size_t)x - 1] : x;
    }
}

static Cells *recode_all(Vm *vm, const Cells *cells, Set *to, Recoding *recoding)
{
    double *row = ARENA_NEW(vm->cx, &recoding->arena, double, cells->rows.width);
    Array *copy =
        row && recoding->moves ? array_new(vm, MATRIX_OF(cells->count, to->cells), DOUBLE) : NULL;
    bool ok = row && (copy || !recoding->moves), complete = true;
    for (size_t i = 0; ok && i < cells->count && (copy || complete); i++) {
        double *new = copy ? (double *)copy->tensor.data + i * to->cells : row;
        rows_read(&cells->rows, i, row);
        if (copy)
            recode_row(recoding, row, new, to->cells);
        complete = complete && set_holds_cells(to, new);
        ok = i % 1024 || keep_going(vm->cx);
    }
    Rows rows = copy ? (Rows){.data = copy->tensor.data, .width = to->cells} : cells->rows;
    Cells *recoded =
        ok ? cells_new(vm, to, rows, cells->count, complete, copy ? boxed(copy) : cells->owner)
           : NULL;
    drop(copy);
    return recoded;
}

static Cells *cells_in(Vm *vm, Cells *cells, Set *to)
{
    if (set_includes(to, cells->set))
        return hold(cells);
    pthread_mutex_lock(&vm->hypo->lock);
    if (!cells->recoded || !sets_same(cells->recoded->set, to)) {
        Recoding recoding = {0};
        drop(cells->recoded);
        cells->recoded = plan_recoding(vm, cells->set, to, &recoding)
                             ? recode_all(vm, cells, to, &recoding)
                             : NULL;
        arena_free(&recoding.arena);
    }
    Cells *recoded = hold(cells->recoded);
    pthread_mutex_unlock(&vm->hypo->lock);
    return recoded;
}

/* A text that the class does not know has lost its name in `new`, so look for it in the old row. */
static void fail_example(Vm *vm, const Cells *stored, size_t row, const Set *set, const double *new)
{
    Recoding recoding = {0};
    size_t cell = 0;
    double *old = ARENA_NEW(vm->cx, &recoding.arena, double, stored->rows.width);
    bool planned = old && plan_recoding(vm, stored->set, set, &recoding);
    while (planned && cell < set->cells && !(recoding.codes[cell] && new[cell] == 0))
        cell++;
    if (planned && cell < set->cells) {
        rows_read(&stored->rows, row, old);
        size_t source = recoding.source[cell];
        fail(vm->cx, "%s is not in %s",
             value_phrase(vm, recoding.from_leaves[source]->items[(size_t)old[source] - 1]).chars,
             value_phrase(vm, boxed(recoding.to_leaves[cell])).chars);
    } else if (planned) {
        fail_outside(vm, set, new);
    }
    arena_free(&recoding.arena);
}

static bool check_examples(Vm *vm, const Sample *sample, const Cells *stored, const Cells *cells,
                           const Set *set, bool gaps)
{
    if (cells->complete)
        return true;
    double *row = NEW(vm->cx, double, set->cells);
    size_t position = 0;
    for (; row && position < sample->count; position++) {
        rows_read(&cells->rows, sample_row(sample, position), row);
        if (!set_admits_cells(set, row, gaps))
            break;
    }
    bool ok = row && position == sample->count, missing = false;
    if (row && !ok)
        fail_example(vm, stored, sample_row(sample, position), set, row);
    for (size_t cell = 0; row && cell < set->cells; cell++)
        missing |= isnan(row[cell]);
    mem_free(row);
    if (ok || vm->cx->fault.status != STATUS_ERROR)
        return ok;
    const Text *label = sample->store->label;
    bool of_label = stored == sample->store->y;
    fail(vm->cx, "%s%s%s: %s", sample_place(sample, position).chars,
         !of_label ? ""
         : label   ? ", column "
                   : ", label",
         of_label && label ? label->chars : "", vm->cx->fault.message);
    if (missing)
        vm_note(vm, "complete(S) keeps the rows with no missing cell; impute(S) fills such cells");
    return false;
}

bool sample_fit_with_gaps(Vm *vm, const Sample *sample, Set *domain, Set *labels, bool gaps,
                          Fitted *fitted)
{
    const Store *store = sample->store;
    *fitted =
        (Fitted){.batch = {.count = sample->count, .picks = sample->picks, .first = sample->first}};
    if (labels && !store->y)
        return fail(vm->cx, "the sample has no labels\nnote: name their column, as in "
                            "read(path, label = \"y\")");
    if (!(fitted->x = cells_in(vm, store->x, domain)) ||
        !check_examples(vm, sample, store->x, fitted->x, domain, gaps))
        return false;
    fitted->batch.inputs[INPUT_X] = fitted->x->rows;
    fitted->batch.weights = sample->weights ? sample->weights->tensor.data : NULL;
    if (!labels)
        return true;
    if (!(fitted->y = cells_in(vm, store->y, labels)))
        return false;
    fitted->batch.inputs[INPUT_Y] = fitted->y->rows;
    return check_examples(vm, sample, store->y, fitted->y, labels, false);
}

bool sample_fit(Vm *vm, const Sample *sample, Set *domain, Set *labels, Fitted *fitted)
{
    return sample_fit_with_gaps(vm, sample, domain, labels, false, fitted);
}

void fitted_release(Fitted *fitted)
{
    drop(fitted->x);
    drop(fitted->y);
}
