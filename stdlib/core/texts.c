/* stdlib/core/texts.c: cutting, joining, searching and reading texts. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "interp/native.h"

#define SPACES " \t\n\r\f\v"

static Value native_contains(Vm *vm, const Value *args)
{
    const Text *text = arg_object(vm, args, 0, &text_type);
    if (!text)
        return is_sequence(args[0]) ? vm_note(vm, "to look in a list, write x in list") : FAILED;
    const Text *part = arg_object(vm, args, 1, &text_type);
    return part ? boolean(strstr(text->chars, part->chars)) : FAILED;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool cut_at_spaces(Vm *vm, const Text *text, List *words)
{
    for (size_t start = 0, end; start < text->length; start = end + 1) {
        for (end = start; end < text->length && !is_space(text->chars[end]);)
            end++;
        if (end > start && !list_add(vm, words, text_new(vm, text->chars + start, end - start)))
            return false;
    }
    return true;
}

static bool cut_at(Vm *vm, const Text *text, const Text *separator, List *words)
{
    const char *at = text->chars, *end = at + text->length, *cut;
    for (; (cut = memmem(at, (size_t)(end - at), separator->chars, separator->length));
         at = cut + separator->length)
        if (!list_add(vm, words, text_new(vm, at, (size_t)(cut - at))))
            return false;
    return list_add(vm, words, text_new(vm, at, (size_t)(end - at)));
}

static bool cut_into_characters(Vm *vm, const Text *text, List *words)
{
    for (size_t start = 0, end = 1; start < text->length; start = end++) {
        while ((text->chars[end] & 0xC0) == 0x80)
            end++;
        if (!list_add(vm, words, text_piece(vm, text->chars + start, end - start)))
            return false;
    }
    return true;
}

static Value native_words(Vm *vm, const Value *args)
{
    const Text *text = arg_object(vm, args, 0, &text_type), *separator = NULL;
    if (!text || (!is_nil(args[1]) && !(separator = arg_object(vm, args, 1, &text_type))))
        return FAILED;
    List *words = list_new(vm, 0);
    return list_finish_if(vm, words,
                          words && (!separator          ? cut_at_spaces(vm, text, words)
                                    : separator->length ? cut_at(vm, text, separator, words)
                                                        : cut_into_characters(vm, text, words)));
}

/* The items of a list, each as a text, only to be read. */
static List *items_as_texts(Vm *vm, Value list)
{
    List *items = list_items(vm, list);
    size_t i = 0, count = items ? items->values.count : 0;
    while (i < count && as_text(items->values.items[i]))
        i++;
    Value texts = boxed(items);
    bool ok = i == count || list_make_writable(vm, &texts);
    for (; ok && i < count; i++) {
        Value *item = &((List *)as_object(texts))->values.items[i];
        ok = as_text(*item) || (keep_going_at(vm->cx, i) && replace(item, value_text(vm, *item)));
    }
    if (ok)
        return as_list(texts);
    release(texts);
    return NULL;
}

static Value native_join(Vm *vm, const Value *args)
{
    if (as_text(args[0]))
        return arg_error(vm, args, 0, "a list");
    if (!is_nil(args[1]) && !arg_object(vm, args, 1, &text_type))
        return FAILED;
    Text *separator = as_text(is_nil(args[1]) ? text_piece(vm, " ", 1) : retain(args[1]));
    List *texts = separator ? items_as_texts(vm, args[0]) : NULL;
    Value joined =
        texts ? texts_join(vm, texts->values.items, texts->values.count, separator) : FAILED;
    drop(separator);
    drop(texts);
    return joined;
}

static void add_in_lower_case(Buffer *out, const Text *text)
{
    mbstate_t reading = {0}, writing = {0};
    for (size_t at = 0, length; at < text->length; at += length) {
        wchar_t character;
        char bytes[16];
        length = mbrtowc(&character, text->chars + at, text->length - at, &reading);
        if (length == 0 || length > text->length - at) {
            out->failed = !fail(out->cx, "lower: the text is not UTF-8");
            return;
        }
        buffer_add(out, bytes, wcrtomb(bytes, (wchar_t)towlower((wint_t)character), &writing));
    }
}

/* Spares loading the tables of all alphabets. Gives nil for a text that needs them. */
static Value ascii_in_lower_case(Vm *vm, const Text *text)
{
    typedef signed char Bytes __attribute__((vector_size(8), may_alias));
    Value lower = text_new(vm, text->chars, text->length);
    Bytes seen = {0};
    for (size_t at = 0; !failed(lower) && at < text->length; at += sizeof(Bytes)) {
        Bytes *bytes = (Bytes *)(((Text *)as_object(lower))->chars + at);
        seen |= *bytes;
        *bytes += (*bytes >= 'A') & (*bytes <= 'Z') & ('a' - 'A');
    }
    if ((uint64_t)(seen < 0))
        replace(&lower, NIL);
    return lower;
}

static Value native_lower(Vm *vm, const Value *args)
{
    const Text *text = arg_object(vm, args, 0, &text_type);
    if (!text)
        return FAILED;
    Value lower = ascii_in_lower_case(vm, text);
    if (!is_nil(lower))
        return lower;
    locale_t alphabet = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!alphabet)
        return vm_error(vm, "lower: the system's C.UTF-8 locale cannot be loaded");
    Buffer out = {.cx = vm->cx};
    locale_t before = uselocale(alphabet);
    add_in_lower_case(&out, text);
    freelocale(uselocale(before));
    return text_from_buffer(vm, &out);
}

static Value native_number(Vm *vm, const Value *args)
{
    if (is_scalar(args[0]))
        return number(as_scalar(args[0]));
    const Text *text = arg_object(vm, args, 0, &text_type);
    if (!text)
        return FAILED;
    char *end;
    double x = strtod_l(text->chars, &end, vm->hypo->c_locale);
    bool whole = end > text->chars && end + strspn(end, SPACES) == text->chars + text->length;
    if (!whole || strpbrk(text->chars, "xX(")) /* strtod also reads 0x1F and nan(1) */
        return vm_error(vm, "%s is not a number", value_phrase(vm, args[0]).chars);
    if (isinf(x) && !strpbrk(text->chars, "iI"))
        return vm_error(vm, "%s is too large a number", value_phrase(vm, args[0]).chars);
    return number(x);
}

const Native texts_natives[] = {
    {"contains(text, part)", native_contains, NATIVE_PURE,
     .help = "Whether `part` occurs in the text.\n    contains(\"overfitting\", \"fit\")"},
    {"words(text, separator = nil)", native_words, NATIVE_PURE,
     .help =
         "The pieces between separators, or else between runs of white space. The separator \"\"\n"
         "gives the single characters.\n    words(\"a,b,,c\", \",\")"},
    {"join(list, separator = \" \")", native_join, NATIVE_PURE,
     .help =
         "The items as one text, with the separator between them.\n    join([2024, 3, 1], \"-\")"},
    {"lower(text)", native_lower, NATIVE_PURE,
     .help = "The text in lower case, in any alphabet.\n    lower(\"ÅNGSTRÖM\")"},
    {"number(text)", native_number, NATIVE_PURE,
     .help = "The number that a text spells, with a decimal point; any other text is an error.\n"
             "    number(\"-1.5e3\")"},
    {0},
};
