/* interp/help.c: help texts, from `##` comments and from the tables of natives. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "interp/api.h"
#include "interp/help.h"
#include "interp/library.h"
#include "interp/script.h"

enum { MOST_SIMILAR = 8 };

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Value sorted_lines(Vm *vm, Buffer *lines)
{
    VECTOR(const char *) starts = {0};
    Buffer sorted = {.cx = vm->cx, .failed = lines->failed};
    for (char *at = lines->chars, *end; at && !sorted.failed && (end = strchr(at, '\n'));
         at = end + 1) {
        *end = '\0';
        sorted.failed = !PUSH(vm->cx, &starts, at);
    }
    if (starts.count > 0)
        qsort(starts.items, starts.count, sizeof *starts.items, by_text);
    for (size_t i = 0; i < starts.count; i++)
        if (i == 0 || strcmp(starts.items[i - 1], starts.items[i]) != 0)
            buffer_printf(&sorted, "%s\n", starts.items[i]);
    mem_free(starts.items);
    buffer_free(lines);
    return text_from_buffer(vm, &sorted);
}

/* The library's definitions are not parsed for their help, and are laid out so that this works. */
static const char *library_heading_end(const char *at)
{
    for (int depth = 0; depth > 0 || (*at != '\n' && *at != '=' && strncmp(at, "{\n", 2) != 0);
         at++)
        depth += (*at == '(') - (*at == ')');
    return at;
}

/* The declaration up to its body: `f(a, b = 2)`, `hypothesis H : X -> Y`. */
static void add_heading(Buffer *out, const char *start, const char *end)
{
    start += strncmp(start, "fn ", 3) == 0 ? 3 : strncmp(start, "let ", 4) == 0 ? 4 : 0;
    while (end > start && strchr(" \t\r\n=", end[-1]))
        end--;
    buffer_printf(out, "%.*s\n", (int)(end - start), start);
}

static const char *line_start(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

static const char *after_indent(const char *line)
{
    return line + strspn(line, " \t");
}

/* Where the `##` lines above a declaration start, or the declaration itself if it has none. */
static const char *comment_start(const char *text, const char *declaration)
{
    const char *first = declaration, *line = line_start(text, declaration);
    if (after_indent(line) != declaration)
        return declaration;
    while (line > text && strncmp(after_indent(line = line_start(text, line - 1)), "##", 2) == 0)
        first = after_indent(line);
    return first;
}

static void add_comment(Buffer *out, const char *text, const char *declaration)
{
    for (const char *line = comment_start(text, declaration); line < declaration;
         line = after_indent(strchr(line, '\n') + 1)) {
        line += line[2] == ' ' ? 3 : 2;
        buffer_printf(out, "%.*s\n", (int)strcspn(line, "\r\n"), line);
    }
}

static void add_entry_help(Buffer *out, const LibraryEntry *entry)
{
    if (entry->native) {
        buffer_printf(out, "%s\n%s\n", entry->native->signature, entry->native->help);
        return;
    }
    const char *declaration = entry->source->text + entry->range.start;
    add_heading(out, declaration, library_heading_end(declaration));
    add_comment(out, entry->source->text, declaration);
}

/* Of a `let` or a `domain`, the first line stands for all. */
static void add_cell_help(Buffer *out, const Cell *cell)
{
    if (!cell->source) {
        buffer_printf(out, "%s is %s.\n", cell->name->chars, value_kind(cell->value).chars);
        return;
    }
    const char *text = cell->source->text, *start = text + cell->heading.start;
    const char *end = text + cell->heading.end, *line_end = start + strcspn(start, "\r\n");
    add_heading(out, start, !cell->declaration && line_end < end ? line_end : end);
    add_comment(out, text, start);
}

/* The first few of the names that a search finds. */
typedef struct {
    Buffer names;
    size_t count;
} Shortlist;

static void shortlist_add(Shortlist *list, const NameSlot *slot)
{
    if (list->count++ < MOST_SIMILAR)
        buffer_printf(&list->names, "%s`%.*s`", list->names.length ? ", " : "", (int)slot->length,
                      slot->chars);
}

/* Frees the list. */
static void shortlist_note(Vm *vm, Shortlist *list, const char *opening)
{
    if (list->names.length)
        vm_note(vm, "%s %s%s", opening, buffer_text(&list->names),
                list->count > MOST_SIMILAR ? ", ..." : "");
    buffer_free(&list->names);
}

static void note_similar(Vm *vm, const char *name, const Names *own, const Names *library)
{
    Suggestion suggestion = {.wanted = name};
    Shortlist similar = {.names = {.cx = vm->cx}};
    suggest_from(&suggestion, own);
    suggest_from(&suggestion, library);
    size_t length = strlen(name);
    for (const NameSlot *slot = library->slots;
         length >= 3 && slot && slot < library->slots + library->size; slot++)
        if (slot->chars && slot->chars[0] != '_' &&
            memmem(slot->chars, slot->length, name, length) &&
            !(slot->length == strlen(suggestion.best) &&
              memcmp(slot->chars, suggestion.best, slot->length) == 0))
            shortlist_add(&similar, slot);
    if (suggestion.best[0])
        vm_note(vm, "did you mean `%s`?", suggestion.best);
    shortlist_note(vm, &similar, "it is part of");
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strcasestr(at, word)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

/* A student asks for an idea, such as VC, before knowing what the library calls it. */
static void note_mentions(Vm *vm, const char *word, const Names *library)
{
    Shortlist mentions = {.names = {.cx = vm->cx}};
    Buffer help = {.cx = vm->cx};
    for (const NameSlot *slot = library->slots; slot < library->slots + library->size; slot++) {
        if (!slot->chars || slot->chars[0] == '_')
            continue;
        help.length = 0;
        add_entry_help(&help, slot->value);
        if (has_word(buffer_text(&help), word))
            shortlist_add(&mentions, slot);
    }
    shortlist_note(vm, &mentions, "it is in the help of");
    buffer_free(&help);
}

static Value library_names(Vm *vm)
{
    const Names *entries = &vm->hypo->library->entries;
    Buffer names = {.cx = vm->cx};
    for (size_t i = 0; i < entries->size; i++)
        if (entries->slots[i].chars && entries->slots[i].chars[0] != '_')
            buffer_printf(&names, "%.*s\n", (int)entries->slots[i].length, entries->slots[i].chars);
    return sorted_lines(vm, &names);
}

static Value help_of(Vm *vm, const char *name)
{
    const Hypo *hypo = vm->hypo;
    const Cell *cell = names_get(&hypo->globals, name, strlen(name));
    const LibraryEntry *entry = *name != '_' ? library_find(hypo->library, name) : NULL;
    const Keyword *keyword = keywords;
    while (keyword->word && strcmp(keyword->word, name) != 0)
        keyword++;
    Buffer help = {.cx = vm->cx};
    if (cell) {
        add_cell_help(&help, cell);
    } else if (entry) {
        add_entry_help(&help, entry);
    } else if (keyword->word) {
        buffer_printf(&help, "%s\n", keyword->help);
    } else {
        vm_error(vm, "the library has no `%s`", name);
        note_similar(vm, name, &hypo->globals, &hypo->library->entries);
        if (*name)
            note_mentions(vm, name, &hypo->library->entries);
        return FAILED;
    }
    return text_from_buffer(vm, &help);
}

HypoStatus hypo_help(Hypo *hypo, const char *name, HypoValue **help)
{
    locale_t hosts = api_enter(hypo);
    Vm *vm = hypo->serving;
    return api_leave(hypo, hosts,
                     hand_over(hypo, name ? help_of(vm, name) : library_names(vm), help));
}

static Value help_in_script(Vm *vm, const Script *script, const char *name)
{
    Buffer help = {.cx = vm->cx};
    const Cell *named = name ? names_get(&script->names, name, strlen(name)) : NULL;
    if (name && !named) {
        vm_error(vm, "%s has no `%s`", script->source->name, name);
        note_similar(vm, name, &script->names, &(Names){0});
        return FAILED;
    }
    if (named)
        add_cell_help(&help, named);
    const char *text = script->source->text, *shown = NULL;
    for (size_t i = 0; !name && i < script->bound.count; i++) {
        const Cell *cell = script->bound.items[i];
        const char *start = cell->source == script->source ? text + cell->heading.start : shown;
        if (start == shown || comment_start(text, start) == start)
            continue;
        buffer_puts(&help, shown ? "\n" : "");
        add_cell_help(&help, cell);
        shown = start;
    }
    return text_from_buffer(vm, &help);
}

HypoStatus hypo_help_file(Hypo *hypo, const char *path, const char *name, HypoValue **help)
{
    locale_t hosts = api_enter(hypo);
    Vm *vm = hypo->serving;
    Script script = {.source = source_read(vm, path), .outer = &hypo->globals};
    Value main = script.source ? script_compile(vm, &script) : FAILED;
    Value text = script.source && !failed(main) ? help_in_script(vm, &script, name) : FAILED;
    release(main);
    script_free(&script);
    sweep_cells(hypo);
    return api_leave(hypo, hosts, hand_over(hypo, text, help));
}
