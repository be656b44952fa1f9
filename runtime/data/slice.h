/* runtime/data/slice.h: borrowed pieces of UTF-8 text, and tables that number them. */
#ifndef HYPO_SLICE_H
#define HYPO_SLICE_H

#include <locale.h>
#include <string.h>

#include "runtime/base/memory.h"

typedef struct {
    const char *chars;
    size_t length;
} Slice;

static inline Slice slice_of(const char *text)
{
    return (Slice){text, strlen(text)};
}

static inline bool slice_equal(Slice a, Slice b)
{
    return a.length == b.length && memcmp(a.chars, b.chars, a.length) == 0;
}

static inline bool slice_starts(Slice text, Slice prefix)
{
    return text.length >= prefix.length && memcmp(text.chars, prefix.chars, prefix.length) == 0;
}

/* Byte by byte, which for UTF-8 is the order of the code points. */
int slice_compare(Slice a, Slice b);
/* Without outer spaces, tabs, and no-break, wide or invisible spaces. */
Slice slice_trim(Slice text);
/* Valid UTF-8 with no zero byte. */
bool slice_is_text(Slice text);
/* A copy that ends with a zero; its chars are NULL on failure. */
Slice slice_copy(Context *cx, Arena *arena, Slice text);

/* For messages: in quotes, on one line, and cut short if long. */
typedef struct {
    char chars[256];
} SliceText;
SliceText slice_text(Slice text);

#define NOT_FOUND SIZE_MAX

typedef struct {
    Slice text;
    uint32_t group, hash;
} DictionaryEntry;

/* Numbers distinct (group, text) pairs from 0, in the order of their arrival. It starts zeroed. */
typedef struct {
    VECTOR(DictionaryEntry) entries;
    uint32_t *slots; /* an entry's number + 1; 0: free */
    size_t slot_count;
    Arena texts;
} Dictionary;

size_t dictionary_find(const Dictionary *dictionary, uint32_t group, Slice text);
/* The pair's number, new or not; NOT_FOUND on failure. */
size_t dictionary_add(Context *cx, Dictionary *dictionary, uint32_t group, Slice text);
void dictionary_free(Dictionary *dictionary);

/* Finds a text in a list as people mean it: exactly, or else without regard to letter case, outer
 * spaces, and whether words are joined by spaces or underscores. Threads may share one. */
typedef struct {
    Dictionary spellings;
    VECTOR(size_t) positions; /* by the number of a spelling */
    locale_t unicode;         /* loaded only if the list needs it */
    size_t twins[2];          /* the first two texts that match each other; else both 0 */
} Matcher;

#define AMBIGUOUS (SIZE_MAX - 1)

/* `matcher` starts zeroed, and is to be freed whatever the outcome. */
bool matcher_init(Context *cx, Matcher *matcher, const Slice *texts, size_t count);
/* Each gives a position from 0, NOT_FOUND or AMBIGUOUS. */
size_t matcher_find_exact(const Matcher *matcher, Slice text);
size_t matcher_find(const Matcher *matcher, Slice text);
void matcher_free(Matcher *matcher);

#endif
