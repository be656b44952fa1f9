/* interp/names.c: see names.h. */
#include "interp/names.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/buffer.h"

static NameSlot *slot_of(const Names *names, const char *chars, size_t length)
{
    for (size_t i = hash_bytes(chars, length, 0);; i++) {
        NameSlot *slot = &names->slots[i & (names->size - 1)];
        if (!slot->chars || (slot->length == length && memcmp(slot->chars, chars, length) == 0))
            return slot;
    }
}

void *names_get(const Names *names, const char *chars, size_t length)
{
    return names->size ? slot_of(names, chars, length)->value : NULL;
}

static bool grow(Context *cx, Names *names)
{
    Names larger = {.count = names->count, .size = names->size ? 4 * names->size : 16};
    if (!(larger.slots = NEW(cx, NameSlot, larger.size)))
        return false;
    for (size_t i = 0; i < names->size; i++)
        if (names->slots[i].chars)
            *slot_of(&larger, names->slots[i].chars, names->slots[i].length) = names->slots[i];
    mem_free(names->slots);
    *names = larger;
    return true;
}

bool names_put(Context *cx, Names *names, const char *chars, size_t length, void *value)
{
    if (!names->size || !slot_of(names, chars, length)->chars) {
        if (3 * names->count >= 2 * names->size && !grow(cx, names))
            return false;
        names->count++;
    }
    *slot_of(names, chars, length) = (NameSlot){chars, length, value};
    return true;
}

void names_free(Names *names)
{
    mem_free(names->slots);
    *names = (Names){0};
}

enum { LONGEST = sizeof(((Suggestion *)0)->best) - 1 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Damerau's distance in half edits: another letter case is half an edit. */
static size_t distance(const char *a, size_t m, const char *b, size_t n)
{
    size_t rows[3][LONGEST + 1];
    for (size_t i = 0; i <= m; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *before = rows[(i + 1) % 3];
        for (size_t j = 0; j <= n; j++) {
            if (i == 0 || j == 0) {
                row[j] = 2 * (i + j);
                continue;
            }
            bool alike = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            size_t change = a[i - 1] == b[j - 1] ? 0 : alike ? 1 : 2;
            row[j] = least(least(above[j], row[j - 1]) + 2, above[j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], before[j - 2] + 2);
        }
    }
    return rows[m % 3][n];
}

void suggest(Suggestion *suggestion, const char *chars, size_t length)
{
    size_t wanted = strlen(suggestion->wanted);
    if (length == 0 || length > LONGEST || wanted > LONGEST || chars[0] == '_')
        return;
    size_t found = distance(suggestion->wanted, wanted, chars, length);
    size_t allowed = wanted < 3 ? 1 : wanted < 7 ? 2 : 4;
    bool better = !suggestion->best[0] || found < suggestion->distance ||
                  (found == suggestion->distance && strncmp(chars, suggestion->best, length) < 0);
    if (found <= allowed && better) {
        memcpy(suggestion->best, chars, length);
        suggestion->best[length] = '\0';
        suggestion->distance = found;
    }
}

void suggest_from(Suggestion *suggestion, const Names *names)
{
    for (size_t i = 0; i < names->size; i++)
        if (names->slots[i].value)
            suggest(suggestion, names->slots[i].chars, names->slots[i].length);
}
