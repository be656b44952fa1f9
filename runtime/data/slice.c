/* runtime/data/slice.c: UTF-8 checks, and hash tables of texts with open addressing. */
#include "runtime/data/slice.h"

#include <stdio.h>
#include <wctype.h>

#include "runtime/base/buffer.h"

enum { SHOWN_CHARACTERS = 60, LONGEST_FOLDED = 256 };
enum { SPELT_EXACTLY, SPELT_FOLDED };

int slice_compare(Slice a, Slice b)
{
    int order = memcmp(a.chars, b.chars, a.length < b.length ? a.length : b.length);
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* `size` if that many bytes are a blank, or else 0. */
static size_t wide_blank(const char *at, size_t size)
{
    static const char *const blanks[] = {"\u00a0", "\u202f", "\u200b", "\u3000", "\ufeff"};
    for (size_t i = 0; *at & 0x80 && i < COUNT_OF(blanks); i++)
        if (strlen(blanks[i]) == size && memcmp(at, blanks[i], size) == 0)
            return size;
    return 0;
}

Slice slice_trim(Slice text)
{
    const char *start = text.chars, *end = start + text.length;
    for (size_t before = 0; before != (size_t)(end - start);) {
        while (start < end && (*start == ' ' || *start == '\t'))
            start++;
        while (start < end && (end[-1] == ' ' || end[-1] == '\t'))
            end--;
        before = (size_t)(end - start);
        if (!before || !((*start | end[-1]) & 0x80))
            break;
        for (size_t size = 2; size <= 3; size++) {
            if ((size_t)(end - start) >= size)
                start += wide_blank(start, size);
            if ((size_t)(end - start) >= size)
                end -= wide_blank(end - size, size);
        }
    }
    return (Slice){start, (size_t)(end - start)};
}

/* Takes the first character off `text`. Gives 0, and takes one byte, where that is not UTF-8. */
static uint32_t take_character(Slice *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text->chars++;
    text->length--;
    if (bytes[0] < 0x80)
        return bytes[0];
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size - 1 > text->length)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < least[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    *text = (Slice){text->chars + size - 1, text->length - (size - 1)};
    return code;
}

bool slice_is_text(Slice text)
{
    while (text.length)
        if (!take_character(&text))
            return false;
    return true;
}

Slice slice_copy(Context *cx, Arena *arena, Slice text)
{
    char *chars = ARENA_NEW(cx, arena, char, text.length + 1);
    return (Slice){chars ? memcpy(chars, text.chars, text.length) : NULL, text.length};
}

SliceText slice_text(Slice text)
{
    SliceText shown = {"\""};
    char *to = shown.chars + 1;
    for (int i = 0; i < SHOWN_CHARACTERS && text.length; i++) {
        const char *from = text.chars;
        uint32_t code = take_character(&text);
        if (code == '\n')
            to = stpcpy(to, "\\n");
        else if (code == '\t')
            to = stpcpy(to, "\\t");
        else if (code < ' ' || code == 0x7f)
            to += snprintf(to, 5, "\\x%02x", (unsigned char)*from);
        else
            to = mempcpy(to, from, (size_t)(text.chars - from));
    }
    stpcpy(to, text.length ? "...\"" : "\"");
    return shown;
}

/* The slot that holds the pair, or else the free one where it belongs. */
static uint32_t *find_slot(const Dictionary *dictionary, const DictionaryEntry *key)
{
    for (size_t i = key->hash;; i++) {
        uint32_t *slot = &dictionary->slots[i & (dictionary->slot_count - 1)];
        if (!*slot)
            return slot;
        const DictionaryEntry *entry = &dictionary->entries.items[*slot - 1];
        if (entry->hash == key->hash && entry->group == key->group &&
            slice_equal(entry->text, key->text))
            return slot;
    }
}

static DictionaryEntry make_key(uint32_t group, Slice text)
{
    uint64_t hash = hash_bytes(text.chars, text.length, (uint64_t)group << 32);
    return (DictionaryEntry){text, group, (uint32_t)hash};
}

size_t dictionary_find(const Dictionary *dictionary, uint32_t group, Slice text)
{
    DictionaryEntry key = make_key(group, text);
    uint32_t found = dictionary->slots ? *find_slot(dictionary, &key) : 0;
    return found ? found - 1 : NOT_FOUND;
}

static bool add_slots(Context *cx, Dictionary *dictionary)
{
    if (dictionary->slot_count > UINT32_MAX / 2)
        return fail(cx, "there are more than %zu different texts", dictionary->entries.count);
    size_t count = dictionary->slot_count ? 2 * dictionary->slot_count : 32;
    uint32_t *slots = NEW(cx, uint32_t, count);
    if (!slots)
        return false;
    mem_free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->slot_count = count;
    for (size_t number = 0; number < dictionary->entries.count; number++) {
        size_t i = dictionary->entries.items[number].hash;
        while (slots[i & (count - 1)])
            i++;
        slots[i & (count - 1)] = (uint32_t)number + 1;
    }
    return true;
}

size_t dictionary_add(Context *cx, Dictionary *dictionary, uint32_t group, Slice text)
{
    if (2 * dictionary->entries.count >= dictionary->slot_count && !add_slots(cx, dictionary))
        return NOT_FOUND;
    DictionaryEntry key = make_key(group, text);
    uint32_t *slot = find_slot(dictionary, &key);
    if (!*slot) {
        key.text = slice_copy(cx, &dictionary->texts, text);
        if (!key.text.chars || !PUSH(cx, &dictionary->entries, key))
            return NOT_FOUND;
        *slot = (uint32_t)dictionary->entries.count;
    }
    return *slot - 1;
}

void dictionary_free(Dictionary *dictionary)
{
    mem_free(dictionary->entries.items);
    mem_free(dictionary->slots);
    arena_free(&dictionary->texts);
    *dictionary = (Dictionary){0};
}

/* The spelling that a text shares with its variants: code points in `room`, or, for a text too
 * long for that, its own bytes. */
static Slice fold(const Matcher *matcher, Slice text, uint32_t room[LONGEST_FOLDED])
{
    if (slice_starts(text, slice_of("# "))) /* as NumPy starts a header */
        text = (Slice){text.chars + 2, text.length - 2};
    text = slice_trim(text);
    if (text.length > LONGEST_FOLDED)
        return text;
    size_t count = 0;
    while (text.length) {
        uint32_t code = take_character(&text);
        if (code == '_' || code == 0xa0 || code == '\n' || code == '\r')
            code = ' ';
        else if (code >= 'A' && code <= 'Z')
            code += 'a' - 'A';
        else if (code >= 0x80 && matcher->unicode)
            code = towlower_l(towupper_l(code, matcher->unicode), matcher->unicode);
        if (code != ' ' || !count || room[count - 1] != ' ')
            room[count++] = code;
    }
    return (Slice){(const char *)room, count * sizeof *room};
}

static bool add_spelling(Context *cx, Matcher *matcher, uint32_t group, Slice text, size_t position)
{
    size_t number = dictionary_add(cx, &matcher->spellings, group, text);
    if (number == NOT_FOUND)
        return false;
    if (number == matcher->positions.count)
        return PUSH(cx, &matcher->positions, position);
    if (!matcher->twins[1]) {
        matcher->twins[0] = matcher->positions.items[number];
        matcher->twins[1] = position;
    }
    matcher->positions.items[number] = AMBIGUOUS;
    return true;
}

static bool is_ascii(const Slice *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < texts[i].length; j++)
            if (texts[i].chars[j] & 0x80)
                return false;
    return true;
}

bool matcher_init(Context *cx, Matcher *matcher, const Slice *texts, size_t count)
{
    uint32_t room[LONGEST_FOLDED];
    if (!is_ascii(texts, count))
        matcher->unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    for (size_t i = 0; i < count; i++)
        if (!add_spelling(cx, matcher, SPELT_EXACTLY, texts[i], i) ||
            !add_spelling(cx, matcher, SPELT_FOLDED, fold(matcher, texts[i], room), i))
            return false;
    return true;
}

static size_t find_spelling(const Matcher *matcher, uint32_t group, Slice text)
{
    size_t number = dictionary_find(&matcher->spellings, group, text);
    return number == NOT_FOUND ? NOT_FOUND : matcher->positions.items[number];
}

size_t matcher_find_exact(const Matcher *matcher, Slice text)
{
    return find_spelling(matcher, SPELT_EXACTLY, text);
}

size_t matcher_find(const Matcher *matcher, Slice text)
{
    uint32_t room[LONGEST_FOLDED];
    size_t position = matcher_find_exact(matcher, text);
    if (position != NOT_FOUND)
        return position;
    return find_spelling(matcher, SPELT_FOLDED, fold(matcher, text, room));
}

void matcher_free(Matcher *matcher)
{
    dictionary_free(&matcher->spellings);
    mem_free(matcher->positions.items);
    if (matcher->unicode)
        freelocale(matcher->unicode);
    *matcher = (Matcher){0};
}
