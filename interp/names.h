/* interp/names.h: a hash table from names to pointers, and the search for a misspelt name. */
#ifndef HYPO_NAMES_H
#define HYPO_NAMES_H

#include "runtime/base/memory.h"

typedef struct {
    const char *chars; /* borrowed; NULL in an empty slot */
    size_t length;
    void *value;
} NameSlot;

/* It starts zeroed. */
typedef struct {
    NameSlot *slots;
    size_t count, size;
} Names;

void *names_get(const Names *names, const char *chars, size_t length);
/* Replacing a name's value replaces its borrowed text too, and cannot fail. */
bool names_put(Context *cx, Names *names, const char *chars, size_t length, void *value);
void names_free(Names *names);

/* Start with {.wanted = name} and offer candidates; `best` stays empty unless one is near. */
typedef struct {
    const char *wanted;
    size_t distance;
    char best[64];
} Suggestion;

void suggest(Suggestion *suggestion, const char *chars, size_t length);
void suggest_from(Suggestion *suggestion, const Names *names);

#endif
