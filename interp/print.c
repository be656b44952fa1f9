/* interp/print.c: values as text. What is printed whole reads back as the same value. */
#include "interp/print.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "interp/trace.h"

enum {
    WHOLE_UP_TO = 100, /* items that a brief list shows in full */
    ENDS_SHOWN = 3,    /* and how many a longer one shows at each end */
    ONE_LINE_UP_TO = 12,
    BRIEF_DEPTH = 20,
    PHRASE_LENGTH = 80,
};

void print_inner(Printer *printer, Value v)
{
    Buffer *out = printer->out;
    if (out->failed)
        return;
    if (is_number(v)) {
        buffer_puts(out, number_text(v.number).chars);
    } else if (!is_object(v)) {
        buffer_puts(out, identical(v, TRUE) ? "true" : identical(v, FALSE) ? "false" : "nil");
    } else if (printer->depth >= (printer->brief ? BRIEF_DEPTH : MAX_VALUE_NESTING)) {
        buffer_puts(out, "...");
    } else if (!type_of(v)->print) {
        buffer_printf(out, "<%s>", type_of(v)->name);
    } else {
        printer->depth++;
        type_of(v)->print(printer, v);
        printer->depth--;
    }
}

void value_print(Vm *vm, Buffer *out, Value v, bool brief)
{
    print_inner(&(Printer){vm, out, brief, 0}, v);
}

Phrase value_phrase(Vm *vm, Value v)
{
    if (holds_symbol(v))
        return value_kind(v);
    Phrase phrase;
    Buffer text = {.cx = vm->cx};
    print_inner(&(Printer){vm, &text, true, 1}, v);
    size_t length = text.length > PHRASE_LENGTH ? PHRASE_LENGTH : text.length;
    while (length > 0 && (text.chars[length] & 0xc0) == 0x80)
        length--;
    snprintf(phrase.chars, sizeof phrase.chars, "%.*s%s", (int)length, buffer_text(&text),
             length < text.length ? "..." : "");
    buffer_free(&text);
    return phrase;
}

static void print_quoted(Buffer *out, const Text *text)
{
    static const char special[] = "\"\\\n\t\r", escapes[] = "\"\\ntr";
    buffer_puts(out, "\"");
    for (const char *at = text->chars; *at;) {
        size_t ordinary = strcspn(at, special);
        buffer_add(out, at, ordinary);
        at += ordinary;
        if (*at)
            buffer_printf(out, "\\%c", escapes[strchr(special, *at++) - special]);
    }
    buffer_puts(out, "\"");
}

void print_text(Printer *printer, Value self)
{
    if (printer->depth == 1)
        buffer_add(printer->out, as_text(self)->chars, as_text(self)->length);
    else
        print_quoted(printer->out, as_text(self));
}

void print_field_name(Printer *printer, const Text *name)
{
    bool bare = name->length > 0 && !isdigit((unsigned char)name->chars[0]);
    for (const unsigned char *at = (const unsigned char *)name->chars; bare && *at; at++)
        bare = isalnum(*at) || *at == '_' || *at >= 0x80;
    if (bare)
        buffer_puts(printer->out, name->chars);
    else
        print_quoted(printer->out, name);
}

/* Writes what stands before item `*i` of `count`, and skips the middle of a list that is `cut`. */
static void separate(Printer *printer, size_t *i, size_t count, bool cut, const char *separator)
{
    if (*i > 0)
        buffer_puts(printer->out, separator);
    if (cut && *i == ENDS_SHOWN && count > 2 * ENDS_SHOWN + 1) {
        buffer_printf(printer->out, "...%s", separator);
        *i = count - ENDS_SHOWN;
    }
}

static void print_axis(Printer *printer, const Array *array, int axis, size_t row)
{
    const Tensor *tensor = &array->tensor;
    if (axis == tensor->shape.rank) {
        if (tensor->precision == SINGLE && !array->boolean)
            buffer_puts(printer->out, single_text((float)tensor_get(tensor, row)).chars);
        else
            print_inner(printer, array_element(array, row));
        return;
    }
    size_t total = shape_count(&tensor->shape), count = tensor->shape.dims[axis];
    bool stacked = printer->brief && printer->depth == 1 && total > ONE_LINE_UP_TO &&
                   axis + 1 < tensor->shape.rank;
    char separator[MAX_RANK + 3];
    snprintf(separator, sizeof separator, stacked ? ",\n%*s" : ", ", axis + 1, "");
    buffer_puts(printer->out, "[");
    for (size_t i = 0; i < count && !printer->out->failed; i++) {
        bool cut = printer->brief && (total > WHOLE_UP_TO || count > WHOLE_UP_TO);
        separate(printer, &i, count, cut, separator);
        print_axis(printer, array, axis + 1, row * count + i);
    }
    buffer_puts(printer->out, "]");
}

void print_array(Printer *printer, Value self)
{
    const Shape *shape = &as_array(self)->tensor.shape;
    print_axis(printer, as_array(self), 0, 0);
    if (printer->brief && shape_count(shape) > WHOLE_UP_TO)
        buffer_printf(printer->out, " (%s)", shape_text(shape).chars);
}

static void print_items(Printer *printer, const Value *items, size_t count, const Set *keys,
                        const char brackets[2])
{
    bool cut = printer->brief && count > WHOLE_UP_TO;
    buffer_add(printer->out, brackets, 1);
    for (size_t i = 0; i < count; i++) {
        separate(printer, &i, count, cut, ", ");
        if (keys) {
            print_field_name(printer, as_text(keys->items[i]));
            buffer_puts(printer->out, ": ");
        }
        print_inner(printer, items[i]);
    }
    buffer_add(printer->out, brackets + 1, 1);
    if (cut)
        buffer_printf(printer->out, " (%zu in all)", count);
}

void print_list(Printer *printer, Value self)
{
    print_items(printer, as_list(self)->values.items, as_list(self)->values.count, NULL, "[]");
}

void print_tuple(Printer *printer, Value self)
{
    const Tuple *tuple = as_object(self);
    print_items(printer, tuple->items, tuple->count, tuple->keys, tuple->keys ? "{}" : "()");
}

static void print_factor(Printer *printer, const Set *set, bool is_base)
{
    bool loose = !set->name && (set->kind == SET_RANGE || set->kind == SET_PRODUCT ||
                                (is_base && set->kind == SET_POWER));
    buffer_puts(printer->out, loose ? "(" : "");
    print_inner(printer, boxed(set));
    buffer_puts(printer->out, loose ? ")" : "");
}

static void print_power(Printer *printer, const Set *set)
{
    const Set *base = set_part(set, 0);
    while (base->kind == SET_POWER && !base->name)
        base = set_part(base, 0);
    bool several = base != set_part(set, 0);
    print_factor(printer, base, true);
    buffer_puts(printer->out, several ? "^(" : "^");
    for (; set != base; set = set_part(set, 0))
        buffer_printf(printer->out, "%zu%s", set->count, set_part(set, 0) == base ? "" : ", ");
    buffer_puts(printer->out, several ? ")" : "");
}

void print_set(Printer *printer, Value self)
{
    const Set *set = as_object(self);
    Buffer *out = printer->out;
    if (set->name) {
        buffer_puts(out, set->name->chars);
        if (printer->depth > 1 || !printer->brief)
            return;
        buffer_puts(out, " = ");
    }
    NumberText low = number_text(set->low), high = number_text(set->high);
    switch (set->kind) {
    case SET_INTERVAL:
        if (isinf(set->low) && isinf(set->high))
            buffer_puts(out, "real");
        else
            buffer_printf(out, "interval(%s, %s)", low.chars, high.chars);
        break;
    case SET_POSITIVE:
        buffer_puts(out, "positive");
        break;
    case SET_RANGE:
        buffer_printf(out, "%s..%s", low.chars, high.chars);
        break;
    case SET_GRID:
        buffer_printf(out, "grid(%s, %s, %zu)", low.chars, high.chars, set->count);
        break;
    case SET_LISTED:
    case SET_RECORD:
        print_items(printer, set->items, set->count, set->keys, "{}");
        break;
    case SET_PRODUCT:
        for (size_t i = 0; i < set->count; i++) {
            buffer_puts(out, i ? " * " : "");
            print_factor(printer, set_part(set, i), false);
        }
        break;
    case SET_POWER:
        print_power(printer, set);
        break;
    case SET_BALL:
        buffer_printf(out, "ball(%zu, %s)", set->count, high.chars);
        break;
    case SET_SIMPLEX:
        buffer_printf(out, "simplex(%zu)", set->count);
        break;
    case SET_DEFINITE:
        buffer_printf(out, "positive_definite(%zu)", set->count);
        break;
    }
}
