/* interp/aligned.c: the width of text on a screen, and records laid out as a table. */
#include "interp/aligned.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "interp/set.h"
#include "interp/vm.h"

enum { GAP = 2, ROWS_AT_EACH_END = 10 };

int text_columns(const char *chars, size_t length)
{
    size_t at = 0;
    while (at < length && !(chars[at] & 0x80))
        at++;
    locale_t unicode = at < length ? newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0) : (locale_t)0;
    if (!unicode)
        return (int)length;
    locale_t before = uselocale(unicode);
    int columns = (int)at;
    while (at < length) {
        wchar_t character = 0;
        size_t size = mbrtowc(&character, chars + at, length - at, &(mbstate_t){0});
        bool valid = size > 0 && size <= length - at;
        columns += valid && wcwidth(character) >= 0 ? wcwidth(character) : 1;
        at += valid ? size : 1;
    }
    freelocale(uselocale(before));
    return columns;
}

int last_line_columns(const Buffer *out)
{
    const char *text = buffer_text(out), *end = memrchr(text, '\n', out->length);
    const char *line = end ? end + 1 : text;
    return text_columns(line, out->length - (size_t)(line - text));
}

typedef struct {
    int width;
    bool has_words; /* and so lines up on the left */
} Column;

typedef struct {
    Printer *printer;
    Set *names;
    Column *columns;
    Buffer cell;
    bool measuring; /* the first of the two passes */
} Table;

/* Leaves the text of a value in table->cell, on one line, and gives its width. */
static int fill_cell(Table *table, Value v)
{
    Printer inner = *table->printer;
    inner.out = &table->cell;
    inner.depth = as_text(v) || (as_set(v) && !inner.brief) ? 0 : 1;
    table->cell.length = 0;
    buffer_puts(&table->cell, "");
    if (!is_absent(v))
        print_inner(&inner, v);
    for (size_t i = 0; i < table->cell.length; i++)
        if ((unsigned char)table->cell.chars[i] < ' ')
            table->cell.chars[i] = ' ';
    return text_columns(table->cell.chars, table->cell.length);
}

/* The heading, if `record` is NULL. No line ends in spaces. */
static void add_row(Table *table, const Tuple *record)
{
    Buffer *out = table->printer->out;
    int owed = 0;
    for (size_t i = 0; i < table->names->count; i++) {
        Value name = table->names->items[i], v = record ? record_get(record, as_text(name)) : name;
        Column *column = &table->columns[i];
        int width = fill_cell(table, v), spare = column->width - width;
        if (table->measuring) {
            column->width = spare < 0 ? width : column->width;
            column->has_words |= record && width > 0 && !is_number(v) && !is_nil(v);
            continue;
        }
        owed += column->has_words ? 0 : spare;
        if (table->cell.length > 0) {
            buffer_printf(out, "%*s%s", owed, "", buffer_text(&table->cell));
            owed = 0;
        }
        owed += GAP + (column->has_words ? spare : 0);
    }
}

static void add_rows(Table *table, const Value *records, size_t count)
{
    Buffer *out = table->printer->out;
    bool cut = table->printer->brief && count > WHOLE_UP_TO;
    add_row(table, NULL);
    for (size_t i = 0; i < count && !out->failed; i++) {
        bool skips = cut && i == ROWS_AT_EACH_END;
        if (!table->measuring)
            buffer_puts(out, skips ? "\n...\n" : "\n");
        i = skips ? count - ROWS_AT_EACH_END : i;
        add_row(table, as_record(records[i]));
        out->failed |= table->cell.failed || !keep_going(out->cx);
    }
    if (cut && !table->measuring)
        buffer_printf(out, "\n(%zu in all)", count);
}

static Set *names_of_fields(Vm *vm, const Value *records, size_t count)
{
    Set *names = set_listed(vm, NULL, 0);
    for (size_t i = 0; names && i < count; i++) {
        const Set *own = as_record(records[i])->keys;
        if (sets_same(names, own))
            continue;
        Set *both = set_union(vm, names, own);
        drop(names);
        names = both;
    }
    return names;
}

void print_table(Printer *printer, const Value *records, size_t count)
{
    Vm *vm = printer->vm;
    Table table = {printer, names_of_fields(vm, records, count), .cell = {.cx = vm->cx}};
    table.columns = table.names ? NEW(vm->cx, Column, table.names->count + 1) : NULL;
    printer->out->failed |= !table.columns;
    for (int pass = 0; table.columns && table.names->count > 0 && pass < 2; pass++) {
        table.measuring = pass == 0;
        add_rows(&table, records, count);
    }
    mem_free(table.columns);
    buffer_free(&table.cell);
    drop(table.names);
}
