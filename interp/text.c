/* interp/text.c: texts, whose positions count characters while their memory counts bytes. */
#include "interp/operate.h"
#include "interp/print.h"
#include "interp/trace.h"

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

/* A count of 0 has yet to be made. Threads that make it at once all store the same. */
static size_t characters_of(Text *text)
{
    size_t count = atomic_load_explicit(&text->characters, memory_order_relaxed);
    if (count > 0)
        return count;
    for (size_t i = 0; i < text->length; i++)
        count += starts_character(text->chars[i]);
    atomic_store_explicit(&text->characters, count, memory_order_relaxed);
    return count;
}

static bool text_length(Vm *vm, Value self, size_t *length)
{
    (void)vm;
    *length = characters_of(as_object(self));
    return true;
}

/* Where a character starts. The search begins at the bookmark, which has the position of the last
 * one that was asked for in its high half, and that one's byte in the low half. */
static size_t byte_of(Text *text, size_t position)
{
    if (characters_of(text) == text->length)
        return position;
    uint64_t bookmark = atomic_load_explicit(&text->bookmark, memory_order_relaxed);
    size_t at = (uint32_t)bookmark, reached = bookmark >> 32;
    if (position < reached / 2)
        at = reached = 0;
    while (reached < position)
        reached += starts_character(text->chars[++at]);
    while (reached > position && at > 0)
        reached -= starts_character(text->chars[--at]);
    if (at <= UINT32_MAX)
        atomic_store_explicit(&text->bookmark, position << 32 | at, memory_order_relaxed);
    return at;
}

/* t[i] and t[a..b] give a text. */
static Value text_index(Vm *vm, Value self, Value key)
{
    Text *text = as_object(self);
    size_t length = characters_of(text), start = 0, count = 1;
    if (as_symbol(key))
        return trace_refuse(vm, "a part of a text that depends on the example");
    if (as_set(key) && !key_is_span(key, length, &start, &count))
        return vm_error(vm, "%s is not a range within 1..%zu", value_phrase(vm, key).chars, length);
    if (!as_set(key) && !value_position(vm, self, key, length, &start))
        return FAILED;
    size_t from = byte_of(text, start);
    return text_piece(vm, text->chars + from, byte_of(text, start + count) - from);
}

const Type text_type = {
    .name = "a text", .print = print_text, .length = text_length, .index = text_index};

static Text *text_with_room(Vm *vm, const char *chars, size_t length, size_t capacity)
{
    Text *text = object_new(vm, &text_type, sizeof(Text) + (capacity | 7) + 1);
    if (text) {
        text->length = length;
        text->capacity = capacity | 7;
        memcpy(text->chars, chars, length);
    }
    return text;
}

Value text_new(Vm *vm, const char *chars, size_t length)
{
    return boxed(text_with_room(vm, chars, length, length));
}

Value text_piece(Vm *vm, const char *chars, size_t length)
{
    if (length != 1 || *chars & 0x80)
        return text_new(vm, chars, length);
    Text **letter = &vm->letters[(unsigned char)*chars];
    if (!*letter)
        *letter = text_with_room(vm, chars, 1, 1);
    return retain(boxed(*letter));
}

Value text_of(Vm *vm, const char *chars)
{
    return text_new(vm, chars, strlen(chars));
}

Value text_from_buffer(Vm *vm, Buffer *buffer)
{
    Value text = buffer->failed ? FAILED : text_new(vm, buffer_text(buffer), buffer->length);
    buffer_free(buffer);
    return text;
}

Value value_text(Vm *vm, Value v)
{
    Buffer text = {.cx = vm->cx};
    value_print(vm, &text, v, false);
    return text_from_buffer(vm, &text);
}

Value text_join(Vm *vm, Text *a, Text *b, bool reuse)
{
    size_t added = b->length, length = a->length + added;
    size_t known = atomic_load_explicit(&a->characters, memory_order_relaxed);
    size_t characters = known ? known + characters_of(b) : 0;
    Text *joined = reuse && length <= a->capacity
                       ? hold(a)
                       : text_with_room(vm, a->chars, a->length, reuse ? 2 * length : length);
    if (joined) {
        memcpy(joined->chars + joined->length, b->chars, added);
        joined->length = length;
        atomic_store_explicit(&joined->characters, characters, memory_order_relaxed);
    }
    return boxed(joined);
}

/* A short text is copied as one word, with the zeros that follow it. */
static char *copy_text(char *to, const Text *text)
{
    if (text->length <= 8)
        memcpy(to, text->chars, 8);
    else
        memcpy(to, text->chars, text->length);
    return to + text->length;
}

Value texts_join(Vm *vm, const Value *texts, size_t count, const Text *separator)
{
    size_t length = count ? (count - 1) * separator->length : 0;
    for (size_t i = 0; i < count; i++)
        length += ((Text *)as_object(texts[i]))->length;
    Text *joined = text_with_room(vm, "", 0, length + 8);
    if (!joined)
        return FAILED;
    char *end = joined->chars;
    for (size_t i = 0; i < count; i++)
        end = copy_text(i ? copy_text(end, separator) : end, as_object(texts[i]));
    joined->length = length;
    return boxed(joined);
}

bool text_is(const Text *text, const char *chars)
{
    return strcmp(text->chars, chars) == 0;
}
