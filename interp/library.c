/* interp/library.c: see library.h. */
#include "interp/library.h"

#include <string.h>

#include "interp/call.h"
#include "interp/script.h"

static LibraryEntry *add_entry(Vm *vm, Library *library, const char *name)
{
    size_t length = strcspn(name, " (:=");
    bool repeated = names_get(&library->entries, name, length) != NULL;
    LibraryEntry *entry = ARENA_NEW(vm->cx, &library->arena, LibraryEntry, 1);
    if (!entry || !names_put(vm->cx, &library->entries, name, length, entry))
        return NULL;
    entry->name = name;
    entry->length = length;
    entry->repeated = repeated;
    return entry;
}

bool library_add_natives(Vm *vm, Library *library, const Native *natives)
{
    for (; natives->signature; natives++) {
        LibraryEntry *entry = add_entry(vm, library, natives->signature);
        if (!entry)
            return false;
        entry->native = natives;
    }
    return true;
}

bool library_add_source(Vm *vm, Library *library, const char *name, const char *text, size_t length)
{
    Source *source = source_new(vm, name, text, length, true);
    if (!source || !PUSH(vm->cx, &library->sources, source)) {
        drop(source);
        return false;
    }
    LibraryEntry *open = NULL;
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        bool defines = *line >= 'a' && *line <= 'z';
        if (defines && !(open = add_entry(vm, library, strchr(line, ' ') + 1)))
            return false;
        if (defines) {
            open->source = source;
            open->range.start = (uint32_t)(line - text);
        }
        open = *line == '#' ? NULL : open;
        if (open)
            open->range.end = (uint32_t)(end - text);
    }
    return true;
}

void library_free(Library *library)
{
    /* Functions that call each other hold each other's cells. */
    for (size_t i = 0; i < library->entries.size; i++) {
        LibraryEntry *entry = library->entries.slots[i].value;
        if (entry && entry->cell) {
            replace(&entry->cell->value, NIL);
            drop(entry->cell);
        }
    }
    for (size_t i = 0; i < library->sources.count; i++)
        drop(library->sources.items[i]);
    mem_free(library->sources.items);
    names_free(&library->entries);
    arena_free(&library->arena);
    mem_free(library);
}

LibraryEntry *library_find(const Library *library, const char *name)
{
    return names_get(&library->entries, name, strlen(name));
}

void library_suggest(const Library *library, Suggestion *suggestion)
{
    suggest_from(suggestion, &library->entries);
}

Cell *library_cell(Vm *vm, LibraryEntry *entry)
{
    pthread_mutex_lock(&vm->hypo->lock);
    if (!entry->cell && (entry->cell = cell_new(vm, entry->name, entry->length)))
        entry->cell->entry = entry;
    Cell *cell = entry->cell;
    pthread_mutex_unlock(&vm->hypo->lock);
    return cell;
}

/* The first use may come in the middle of a formula or a watched run, which must not see it. */
static Value evaluate_definition(Vm *vm, const LibraryEntry *entry)
{
    struct Trace *trace = vm->trace;
    int formula_depth = vm->formula_depth;
    bool (*hook)(Vm *) = vm->hook;
    vm->trace = NULL;
    vm->formula_depth = 0;
    vm->hook = NULL;
    Value main = definition_compile(vm, entry->source, entry->range);
    Value value = vm_call(vm, main, NULL, 0);
    release(main);
    vm->trace = trace;
    vm->formula_depth = formula_depth;
    vm->hook = hook;
    return value;
}

bool library_force(Vm *vm, Cell *cell)
{
    LibraryEntry *entry = cell->entry;
    pthread_mutex_lock(&vm->hypo->lock);
    Value value = cell->value;
    if (entry->repeated) {
        value = vm_error(vm, "the library defines `%s` twice", cell->name->chars);
    } else if (entry->forcing) {
        value = vm_error(vm, "the library's `%s` is defined by itself", cell->name->chars);
    } else if (is_absent(value)) {
        entry->forcing = true;
        value = entry->native ? native_new(vm, entry->native) : evaluate_definition(vm, entry);
        entry->forcing = false;
        if (!failed(value))
            __atomic_store_n(&cell->value.bits, value.bits, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&vm->hypo->lock);
    return !failed(value);
}

Value library_value(Vm *vm, const char *name)
{
    Cell *cell = library_cell(vm, library_find(vm->hypo->library, name));
    return cell && library_force(vm, cell) ? cell->value : FAILED;
}
