/* interp/cells.c: the life of top-level names.
 *
 * A binding that a later one hides lives on while older functions use it. Recursive functions hold
 * their own cells, so counts alone would never free those: a search finds what only such cycles
 * hold, by taking the references from inside them away from each object's count. */
#include <string.h>

#include "interp/script.h"

Cell *global_new(Vm *vm, const char *name)
{
    Cell *cell = cell_new(vm, name, strlen(name));
    if (!cell || PUSH(vm->cx, &vm->hypo->cells, cell))
        return cell;
    drop(cell);
    return NULL;
}

bool is_published(const Hypo *hypo, const Cell *cell)
{
    return names_get(&hypo->globals, cell->name->chars, cell->name->length) == cell;
}

bool publish(Hypo *hypo, Cell *cell)
{
    const Text *name = cell->name;
    Cell *hidden = names_get(&hypo->globals, name->chars, name->length);
    if (!names_put(&hypo->cx, &hypo->globals, name->chars, name->length, cell))
        return false;
    hold(cell);
    drop(hidden);
    return true;
}

bool publish_script(Hypo *hypo, const Script *script)
{
    bool ok = true;
    for (size_t i = 0; i < script->bound.count; i++)
        if (!is_absent(script->bound.items[i]->value))
            ok &= publish(hypo, script->bound.items[i]);
    return ok;
}

typedef struct Reached {
    Object *object;
    size_t inner_owners;
    bool in_use;
    struct Reached *next_waiting;
} Reached;

typedef struct {
    Visitor visitor;
    Hypo *hypo;
    Context cx; /* its own, since the call may have an error to report */
    Arena arena;
    Names reached; /* from the bytes of an address */
    Reached *waiting;
    bool failed;
} Search;

static Reached *find_reached(const Search *search, const void *object)
{
    return names_get(&search->reached, (const char *)&object, sizeof object);
}

static void await_visit(Search *search, Reached *reached)
{
    reached->next_waiting = search->waiting;
    search->waiting = reached;
}

static void count_owner(Visitor *visitor, Value child)
{
    Search *search = (Search *)visitor;
    const Cell *cell = as_type(child, &cell_type);
    if (!is_object(child) || !type_of(child)->children ||
        (cell && (cell->entry || is_published(search->hypo, cell))))
        return;
    Reached *reached = find_reached(search, as_object(child));
    if (!reached) {
        if ((reached = ARENA_NEW(&search->cx, &search->arena, Reached, 1)))
            reached->object = as_object(child);
        search->failed |=
            !reached || !names_put(&search->cx, &search->reached, (const char *)&reached->object,
                                   sizeof(Object *), reached);
        if (search->failed || !reached)
            return;
        await_visit(search, reached);
    }
    reached->inner_owners++;
}

static void mark_in_use(Visitor *visitor, Value child)
{
    Search *search = (Search *)visitor;
    Reached *reached = is_object(child) ? find_reached(search, as_object(child)) : NULL;
    if (reached && !reached->in_use) {
        reached->in_use = true;
        await_visit(search, reached);
    }
}

static void visit_waiting(Search *search)
{
    while (search->waiting && !search->failed) {
        Object *object = search->waiting->object;
        search->waiting = search->waiting->next_waiting;
        object->type->children(object, &search->visitor);
    }
}

static void break_cycles(Hypo *hypo)
{
    Search search = {.visitor = {count_owner}, .hypo = hypo};
    context_init(&search.cx, &hypo->runtime);
    for (size_t i = 0; i < hypo->cells.count; i++)
        visit_object(&search.visitor, hypo->cells.items[i]);
    visit_waiting(&search);
    search.visitor.visit = mark_in_use;
    for (size_t i = 0; i < search.reached.size; i++) {
        const Reached *reached = search.reached.slots[i].value;
        if (reached && reached->object->owners > reached->inner_owners)
            visit_object(&search.visitor, reached->object);
    }
    visit_waiting(&search);
    for (size_t i = 0; i < hypo->cells.count && !search.failed; i++) {
        const Reached *reached = find_reached(&search, hypo->cells.items[i]);
        if (reached && !reached->in_use)
            replace(&hypo->cells.items[i]->value, NIL);
    }
    names_free(&search.reached);
    arena_free(&search.arena);
}

/* Newest first, since freeing a function lets go of the older names that it used. Gives the number
 * of hidden cells that remain. */
static size_t drop_unused(Hypo *hypo)
{
    Cell **cells = hypo->cells.items;
    size_t kept = 0;
    for (size_t i = hypo->cells.count; i-- > 0;) {
        if (has_one_owner(cells[i])) {
            drop(cells[i]);
            cells[i] = NULL;
        }
    }
    for (size_t i = 0; i < hypo->cells.count; i++)
        if (cells[i])
            cells[kept++] = cells[i];
    hypo->cells.count = kept;
    return kept - hypo->globals.count;
}

void sweep_cells(Hypo *hypo)
{
    if (hypo->vm.frame != &hypo->vm.root) /* the script below only borrows its cells */
        return;
    size_t hidden = drop_unused(hypo);
    if (hidden > hypo->hidden_cells) {
        break_cycles(hypo);
        hidden = drop_unused(hypo);
    }
    hypo->hidden_cells = hidden;
}
