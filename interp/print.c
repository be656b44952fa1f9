/* interp/print.c: values as text. What is printed whole reads back as the same value. */
#include "interp/print.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "interp/aligned.h"
#include "interp/trace.h"

enum {
    ENDS_SHOWN = 3, /* items at each end of a list that is cut short */
    LINE_WIDTH = 100,
    ONE_LINE_UP_TO = 12,
    MOST_DIGITS = 17,
    BRIEF_DEPTH = 20,
    PHRASE_LENGTH = 80,
};

static NumberText digits_text(double x, int digits, bool single)
{
    if (digits == 0 || !isfinite(x) || x == floor(x))
        return single ? single_text((float)x) : number_text(x);
    NumberText text;
    snprintf(text.chars, sizeof text.chars, "%.*g", digits < MOST_DIGITS ? digits : MOST_DIGITS, x);
    return text;
}

void print_inner(Printer *printer, Value v)
{
    Buffer *out = printer->out;
    if (out->failed)
        return;
    if (is_number(v)) {
        buffer_puts(out, digits_text(v.number, printer->digits, false).chars);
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
        out->failed |= memory_ran_out(out->cx); /* as for a phrase within it */
    }
}

void value_print(Vm *vm, Buffer *out, Value v, bool brief)
{
    print_inner(&(Printer){vm, out, brief, .depth = 0}, v);
}

Phrase value_phrase(Vm *vm, Value v)
{
    if (holds_symbol(v))
        return value_kind(v);
    Phrase phrase;
    Buffer text = {.cx = vm->cx};
    print_inner(&(Printer){vm, &text, true, .depth = 1}, v);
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

static void print_field_name(Printer *printer, const Text *name)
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

/* An array on its way out. A stacked one has a line for each row, and its columns line up at the
 * decimal point, so it is first printed aside to measure them. */
typedef struct {
    Printer printer;
    const Array *array;
    bool cut, stacked;
    int indent;
    int before[WHOLE_UP_TO], after[WHOLE_UP_TO]; /* the point, in each column that is shown */
} Layout;

static NumberText element_text(const Layout *layout, size_t position)
{
    const Tensor *tensor = &layout->array->tensor;
    double x = tensor_get(tensor, position);
    if (layout->array->boolean)
        return x != 0 ? (NumberText){"true"} : (NumberText){"false"};
    return digits_text(x, layout->printer.digits, tensor->precision == SINGLE);
}

static void print_element(Layout *layout, size_t position, size_t column)
{
    NumberText text = element_text(layout, position);
    if (!layout->stacked) {
        buffer_puts(layout->printer.out, text.chars);
        return;
    }
    int length = (int)strlen(text.chars);
    int before = layout->array->boolean ? length : (int)strcspn(text.chars, ".e");
    int *most_before = &layout->before[column], *most_after = &layout->after[column];
    *most_before = before > *most_before ? before : *most_before;
    *most_after = length - before > *most_after ? length - before : *most_after;
    buffer_printf(layout->printer.out, "%*s%-*s", *most_before - before, "", before + *most_after,
                  text.chars);
}

static void print_axis(Layout *layout, int axis, size_t row)
{
    Printer *printer = &layout->printer;
    const Shape *shape = &layout->array->tensor.shape;
    size_t count = shape->dims[axis];
    bool is_last = axis + 1 == shape->rank;
    char separator[LINE_WIDTH + MAX_RANK + 3];
    snprintf(separator, sizeof separator, layout->stacked && !is_last ? ",\n%*s" : ", ",
             layout->indent + axis + 1, "");
    buffer_puts(printer->out, "[");
    for (size_t i = 0, shown = 0; i < count && !printer->out->failed; i++, shown++) {
        printer->out->failed |= !keep_going_at(printer->vm->cx, i);
        separate(printer, &i, count, layout->cut || (printer->brief && count > WHOLE_UP_TO),
                 separator);
        if (is_last)
            print_element(layout, row * count + i, shown);
        else
            print_axis(layout, axis + 1, row * count + i);
    }
    buffer_puts(printer->out, "]");
}

/* Gives the width of a row. */
static int measure(Layout *layout)
{
    Buffer *out = layout->printer.out, aside = {.cx = out->cx};
    memset(layout->before, 0, sizeof layout->before);
    memset(layout->after, 0, sizeof layout->after);
    layout->printer.out = &aside;
    print_axis(layout, 0, 0);
    layout->printer.out = out;
    out->failed |= aside.failed;
    int width = last_line_columns(&aside);
    buffer_free(&aside);
    return width;
}

static void lay_out(Printer *printer, const Array *array, bool stacked)
{
    const Shape *shape = &array->tensor.shape;
    Layout layout = {*printer, array, .cut = printer->brief && shape_count(shape) > WHOLE_UP_TO,
                     .stacked = stacked && shape->rank > 1 && shape_count(shape) > 0};
    if (layout.stacked) {
        int column = last_line_columns(printer->out);
        layout.indent = column < LINE_WIDTH ? column : 0;
        if (measure(&layout) > LINE_WIDTH && !printer->digits) {
            layout.printer.digits = READABLE_DIGITS;
            measure(&layout);
        }
    }
    print_axis(&layout, 0, 0);
    if (layout.cut)
        buffer_printf(printer->out, " (%s)", shape_text(shape).chars);
}

void print_array(Printer *printer, Value self)
{
    const Array *array = as_array(self);
    bool is_large = shape_count(&array->tensor.shape) > ONE_LINE_UP_TO;
    lay_out(printer, array, printer->brief && printer->depth == 1 && is_large);
}

void print_block(Printer *printer, Value v)
{
    const Array *array = as_array(v);
    if (array)
        lay_out(printer, array, printer->brief);
    else
        print_inner(printer, v);
}

static void print_items(Printer *printer, const Value *items, size_t count, const Set *keys,
                        const char brackets[2])
{
    bool cut = printer->brief && count > WHOLE_UP_TO;
    buffer_add(printer->out, brackets, 1);
    for (size_t i = 0; i < count && !printer->out->failed; i++) {
        printer->out->failed |= !keep_going(printer->vm->cx);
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

/* Several records with the same fields. */
static bool is_table(const Value *items, size_t count)
{
    const Tuple *first = count > 1 ? as_record(items[0]) : NULL;
    bool alike = first && first->count > 0 && first->count <= WHOLE_UP_TO;
    for (size_t i = 1; alike && i < count; i++)
        alike = as_record(items[i]) && sets_same(as_record(items[i])->keys, first->keys);
    return alike;
}

void print_list(Printer *printer, Value self)
{
    const Value *items = as_list(self)->values.items;
    size_t count = as_list(self)->values.count;
    if (!printer->brief || printer->depth > 1 || !is_table(items, count)) {
        print_items(printer, items, count, NULL, "[]");
        return;
    }
    Printer rounding = *printer;
    rounding.digits = READABLE_DIGITS;
    buffer_puts(printer->out, last_line_columns(printer->out) > 0 ? "\n" : "");
    print_table(&rounding, items, count);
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
