/* interp/library.h: the names that every script has.
 *
 * Opening an interpreter only notes where each definition stands in the library's text. One is
 * parsed, compiled and run when a script first needs its value. */
#ifndef HYPO_LIBRARY_H
#define HYPO_LIBRARY_H

#include "interp/native.h"

/* A definition starts with its keyword at the start of a line, and ends before the next definition
 * or comment that does. */
typedef struct LibraryEntry {
    const Native *native; /* or else: */
    Source *source;
    Span range;
    Cell *cell;
    const char *name;
    size_t length;
    bool forcing, repeated;
} LibraryEntry;

typedef struct Library {
    Names entries;
    Arena arena;
    VECTOR(Source *) sources;
} Library;

/* The texts and tables must outlive the interpreter. Using a name that is defined twice is an
 * error. */
bool library_add_source(Vm *vm, Library *library, const char *name, const char *text,
                        size_t length);
bool library_add_natives(Vm *vm, Library *library, const Native *natives);
void library_free(Library *library);

LibraryEntry *library_find(const Library *library, const char *name);
void library_suggest(const Library *library, Suggestion *suggestion);
/* Borrowed. Its value is ABSENT until library_force. */
Cell *library_cell(Vm *vm, LibraryEntry *entry);
bool library_force(Vm *vm, Cell *cell);
/* The value of a name of the library, borrowed. */
Value library_value(Vm *vm, const char *name);

#endif
