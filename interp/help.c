/* interp/help.c: help texts, from `##` comments and from the tables of natives. */
#include <stdlib.h>
#include <string.h>

#include "interp/library.h"

/* The declaration up to its body: `fn f(a, b = 2)`, `hypothesis H : X -> Y`. */
static void add_heading(Buffer *out, const char *declaration)
{
    const char *at = declaration;
    for (int depth = 0; depth > 0 || (*at != '\n' && *at != '=' && strncmp(at, "{\n", 2) != 0);
         at++)
        depth += (*at == '(') - (*at == ')');
    const char *start = strncmp(declaration, "fn ", 3) == 0    ? declaration + 3
                        : strncmp(declaration, "let ", 4) == 0 ? declaration + 4
                                                               : declaration;
    buffer_printf(out, "%.*s\n", (int)(at - start - (at[-1] == ' ')), start);
}

static void add_comment(Buffer *out, const char *text, const char *declaration)
{
    const char *first = declaration;
    while (first > text) {
        const char *above = first - 1;
        while (above > text && above[-1] != '\n')
            above--;
        if (strncmp(above, "##", 2) != 0)
            break;
        first = above;
    }
    for (const char *line = first, *end; line < declaration; line = end + 1) {
        end = strchr(line, '\n');
        line += line[2] == ' ' ? 3 : 2;
        buffer_add(out, line, (size_t)(end + 1 - line));
    }
}

static int by_name(const void *a, const void *b)
{
    const NameSlot *left = a, *right = b;
    int order = strncmp(left->chars, right->chars,
                        left->length < right->length ? left->length : right->length);
    return order ? order : left->length < right->length ? -1 : 1;
}

static void add_all_names(Buffer *out, const Names *entries)
{
    NameSlot *sorted = NEW(out->cx, NameSlot, entries->count);
    size_t count = 0;
    for (size_t i = 0; sorted && i < entries->size; i++)
        if (entries->slots[i].chars && entries->slots[i].chars[0] != '_')
            sorted[count++] = entries->slots[i];
    if (sorted)
        qsort(sorted, count, sizeof *sorted, by_name);
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%.*s\n", (int)sorted[i].length, sorted[i].chars);
    out->failed |= !sorted;
    mem_free(sorted);
}

Value library_help(Vm *vm, const char *name)
{
    const Library *library = vm->hypo->library;
    const LibraryEntry *entry = name && *name != '_' ? library_find(library, name) : NULL;
    Buffer help = {.cx = vm->cx};
    if (!name) {
        add_all_names(&help, &library->entries);
    } else if (!entry) {
        Suggestion suggestion = {.wanted = name};
        library_suggest(library, &suggestion);
        vm_error(vm, "the library has no `%s`", name);
        return suggestion.best[0] ? vm_note(vm, "did you mean `%s`?", suggestion.best) : FAILED;
    } else if (entry->native) {
        buffer_printf(&help, "%s\n%s\n", entry->native->signature, entry->native->help);
    } else {
        add_heading(&help, entry->source->text + entry->range.start);
        add_comment(&help, entry->source->text, entry->source->text + entry->range.start);
    }
    return text_from_buffer(vm, &help);
}
