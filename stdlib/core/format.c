/* stdlib/core/format.c: format(), which fills the fields of a template.
 *
 * A field is {} or {:[[fill]align][+][0][width][,][.digits][kind]}. */
#include <string.h>

#include "interp/aligned.h"
#include "interp/native.h"

enum { MAX_WIDTH = 1 << 20, MAX_DIGITS = 100 };

typedef struct {
    char fill, align, kind; /* 0 where the field does not say */
    bool plus, zeros, grouped;
    long width, digits; /* digits is -1 where it does not say */
} Style;

static bool skip(const char **at, char c)
{
    bool found = **at == c;
    *at += found;
    return found;
}

static char one_of(const char **at, const char *choices)
{
    for (; *choices; choices++)
        if (skip(at, *choices))
            break;
    return *choices;
}

/* One that is too long stops above every limit. */
static long read_count(const char **at, long otherwise)
{
    const char *start = *at;
    long count = 0;
    for (; **at >= '0' && **at <= '9' && count <= MAX_WIDTH; ++*at)
        count = 10 * count + **at - '0';
    return *at == start ? otherwise : count;
}

/* Reads from after a '{' to after its '}'. */
static bool read_style(const char **at, Style *style)
{
    *style = (Style){.fill = ' ', .digits = -1};
    if (!skip(at, ':'))
        return skip(at, '}');
    if (**at && **at != '}' && one_of(&(const char *){*at + 1}, "<^>"))
        style->fill = *(*at)++;
    style->align = one_of(at, "<^>");
    style->plus = skip(at, '+');
    style->zeros = skip(at, '0');
    style->width = read_count(at, 0);
    style->grouped = skip(at, ',');
    if (skip(at, '.') && (style->digits = read_count(at, -1)) < 0)
        return false;
    style->kind = one_of(at, "fegd%");
    return skip(at, '}') && style->width <= MAX_WIDTH && style->digits <= MAX_DIGITS;
}

static bool wants_number(const Style *style)
{
    return style->kind || style->digits >= 0 || style->plus || style->zeros || style->grouped;
}

static void repeat_char(Buffer *out, char c, long count)
{
    for (long i = 0; i < count; i++)
        buffer_add(out, &c, 1);
}

static void add_padded(Buffer *out, const char *chars, const Style *style, char align)
{
    long spare = style->width ? style->width - text_columns(chars, strlen(chars)) : 0;
    if (style->align)
        align = style->align;
    long before = align == '>' ? spare : align == '^' ? spare / 2 : 0;
    repeat_char(out, style->fill, before);
    buffer_puts(out, chars);
    repeat_char(out, style->fill, spare - before);
}

static void add_digits(Buffer *out, double size, const Style *style)
{
    int digits = style->digits < 0 ? 6 : (int)style->digits;
    if (!isfinite(size) || (!style->kind && style->digits < 0))
        buffer_puts(out, number_text(size).chars);
    else if (style->kind == 'f' || style->kind == 'd')
        buffer_add_decimals(out, size, style->kind == 'd' ? 0 : digits);
    else if (style->kind == '%')
        buffer_printf(out, "%.*f%%", digits, 100 * size);
    else
        buffer_printf(out, style->kind == 'e' ? "%.*e" : "%.*g", digits, size);
}

static void add_signed(Buffer *out, double x, const Style *style)
{
    size_t start = out->length;
    if (x < 0 || style->plus)
        buffer_add(out, x < 0 ? "-" : "+", 1);
    add_digits(out, fabs(x), style);
    if (x >= 0 || !isfinite(x) || out->failed || strpbrk(out->chars + start, "123456789"))
        return;
    out->length = start; /* what rounds to zero is not negative */
    add_signed(out, 0, style);
}

/* Puts in the zeros and commas that the style asks for. */
static void add_grouped(Buffer *out, const char *chars, const Style *style)
{
    size_t length = strlen(chars), sign = strspn(chars, "+-");
    buffer_add(out, chars, sign);
    chars += sign;
    size_t leading = strspn(chars, "0123456789"), done = 0;
    size_t commas = style->grouped && leading ? (leading - 1) / 3 : 0;
    if (style->zeros && leading)
        repeat_char(out, '0', style->width - (long)(length + commas));
    for (size_t end = leading - 3 * commas; end < leading; done = end, end += 3) {
        buffer_add(out, chars + done, end - done);
        buffer_puts(out, ",");
    }
    buffer_puts(out, chars + done);
}

static bool add_number(Vm *vm, Buffer *out, double x, const Style *style)
{
    if (style->kind == 'd' && isfinite(x) && x != floor(x))
        return fail(vm->cx, "format: {:d} takes a whole number, not %s", number_text(x).chars);
    if (!style->width && !style->grouped) {
        add_signed(out, x, style);
        return !out->failed;
    }
    Buffer plain = {.cx = vm->cx}, whole = {.cx = vm->cx};
    add_signed(&plain, x, style);
    add_grouped(&whole, buffer_text(&plain), style);
    add_padded(out, buffer_text(&whole), style, '>');
    bool ok = !plain.failed && !whole.failed;
    buffer_free(&plain);
    buffer_free(&whole);
    return ok;
}

/* A style for numbers applies to each one in a list. */
static bool add_numbers(Vm *vm, Buffer *out, Value v, const Style *style)
{
    size_t length;
    if (is_scalar(v))
        return add_number(vm, out, as_scalar(v), style);
    if (!as_array(v))
        return fail(vm->cx, "format: this field takes numbers, not %s", value_kind(v).chars);
    bool ok = value_count(vm, v, &length);
    buffer_puts(out, "[");
    for (size_t i = 0; ok && i < length; i++) {
        Value item = value_item(vm, v, i);
        buffer_puts(out, i ? ", " : "");
        ok = !failed(item) && keep_going(vm->cx) && add_numbers(vm, out, item, style);
        release(item);
    }
    buffer_puts(out, "]");
    return ok;
}

static bool add_value(Vm *vm, Buffer *out, Value v, const Style *style)
{
    if (wants_number(style))
        return add_numbers(vm, out, v, style);
    if (!style->width) {
        value_print(vm, out, v, false);
        return !out->failed;
    }
    Buffer plain = {.cx = vm->cx};
    value_print(vm, &plain, v, false);
    add_padded(out, buffer_text(&plain), style, is_number(v) ? '>' : '<');
    bool ok = !plain.failed;
    buffer_free(&plain);
    return ok;
}

static bool fill_template(Vm *vm, Buffer *out, const char *at, const Tuple *values)
{
    size_t fields = 0;
    while (*at) {
        size_t plain = strcspn(at, "{}");
        bool doubled = at[plain] && at[plain] == at[plain + 1];
        buffer_add(out, at, plain + doubled);
        at += plain + (doubled ? 2 : 0);
        if (doubled || !*at)
            continue;
        Style style;
        if (!skip(&at, '{') || !read_style(&at, &style))
            return fail(vm->cx,
                        "format: field %zu of the template cannot be read\n"
                        "note: fields look like {}, {:.3f} or {:>8}; a brace itself is doubled",
                        fields + 1);
        if (fields++ < values->count && !add_value(vm, out, values->items[fields - 1], &style))
            return false;
    }
    return fields == values->count ||
           fail(vm->cx, "format: the template has %zu field%s, but is given %zu value%s", fields,
                fields == 1 ? "" : "s", values->count, values->count == 1 ? "" : "s");
}

static Value native_format(Vm *vm, const Value *args)
{
    const Text *template = arg_object(vm, args, 0, &text_type);
    Buffer out = {.cx = vm->cx};
    if (template && fill_template(vm, &out, template->chars, as_tuple(args[1])))
        return text_from_buffer(vm, &out);
    buffer_free(&out);
    return FAILED;
}

static Value native_table(Vm *vm, const Value *args)
{
    size_t digits = READABLE_DIGITS;
    if (!is_nil(args[1]) && !arg_count(vm, args, 1, &digits))
        return FAILED;
    if (digits < 1 || digits > MAX_DIGITS)
        return arg_error(vm, args, 1, "a count of significant digits");
    List *rows = list_unpack(vm, args[0]);
    bool ok = rows != NULL;
    for (size_t i = 0; ok && i < rows->values.count; i++)
        ok = as_record(rows->values.items[i]) ||
             fail(vm->cx, "table: row %zu must be a record, not %s", i + 1,
                  value_kind(rows->values.items[i]).chars);
    Buffer out = {.cx = vm->cx};
    if (ok)
        print_table(&(Printer){vm, &out, .digits = (int)digits}, rows->values.items,
                    rows->values.count);
    drop(rows);
    return ok ? text_from_buffer(vm, &out) : FAILED;
}

const Native format_natives[] = {
    {"table(rows, digits = 6)", native_table, NATIVE_PURE,
     .help = "A text that shows all the records as aligned rows under the names of their fields.\n"
             "Numbers that are not whole keep `digits` significant digits.\n"
             "    print(table([{degree: 1, risk: 0.25}, {degree: 10, risk: 1 / 300}]))"},
    {"format(template, values...)", native_format, NATIVE_PURE,
     .help =
         "The template with each {} replaced by the next value; {{ and }} are plain braces.\n"
         "After a colon, a field may give, in this order: an alignment (<, ^ or >, with any fill\n"
         "character ahead of it), + for a sign, 0 to pad with zeros, a width, a comma for\n"
         "thousands, a point and a number of digits, and a kind: f for decimals, e for an\n"
         "exponent, g for significant digits, d for a whole number or % for a percentage.\n"
         "    format(\"{:<8} {:.3f} {:.1%}\", \"risk\", 1 / 3, 0.25)"},
    {0},
};
