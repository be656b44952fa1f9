/* interp/column.c: the columns of a sample, and how a sample prints. */
#include "interp/column.h"
#include "interp/aligned.h"

#include <string.h>

enum { SHOWN_ROWS = 5, LINE_WIDTH = 100, WIDEST_CELL = 20, MOST_SHOWN_COLUMNS = 16 };
enum { NAME_LINE, KIND_LINE, FIRST_ROW_LINE, MOST_LINES = FIRST_ROW_LINE + SHOWN_ROWS + 1 };

size_t sample_kept_count(const Sample *sample)
{
    return sample->store->kept ? sample->store->kept->count : 0;
}

size_t sample_column_count(const Sample *sample)
{
    const Store *store = sample->store;
    return sample_kept_count(sample) + store->x->set->cells + (store->y ? store->y->set->cells : 0);
}

/* The cells of a record have its fields' names. Others are numbered after `stem`, unless alone. */
static SampleColumn cell_column(const Sample *sample, const Cells *cells, size_t place,
                                const char *stem, Buffer *name)
{
    bool named = cells->set->kind == SET_RECORD;
    if (name && !named)
        buffer_printf(name, cells->set->cells == 1 ? "%s" : "%s%zu", stem, place + 1);
    return (SampleColumn){sample, cells, place, set_leaf(cells->set, place, named ? name : NULL)};
}

/* Labels that came with no name are "y", unless the inputs have such a field. */
static const char *label_name(const Store *store)
{
    const Set *keys = store->x->set->keys;
    if (store->label)
        return store->label->chars;
    for (size_t i = 0; keys && i < keys->item_count; i++)
        if (text_is(as_text(keys->items[i]), "y"))
            return "label";
    return "y";
}

SampleColumn sample_column(const Sample *sample, size_t position, Buffer *name)
{
    const Store *store = sample->store;
    size_t kept = sample_kept_count(sample), inputs = store->x->set->cells;
    if (position >= kept + inputs)
        return cell_column(sample, store->y, position - kept - inputs, label_name(store), name);
    if (position >= kept)
        return cell_column(sample, store->x, position - kept, "x", name);
    if (name)
        buffer_puts(name, as_text(store->kept->keys->items[position])->chars);
    return (SampleColumn){.sample = sample, .place = position};
}

static double sparse_cell(const Rows *rows, size_t row, size_t place)
{
    size_t low = rows->row_starts[row], end = rows->row_starts[row + 1];
    for (size_t high = end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (rows->columns[middle] < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && rows->columns[low] == place ? ((const double *)rows->data)[low] : 0;
}

double column_cell(const SampleColumn *column, size_t example)
{
    const Rows *rows = &column->cells->rows;
    size_t row = sample_row(column->sample, example), at = row * rows->width + column->place;
    switch (rows->storage) {
    case STORED_DOUBLE:
        return ((const double *)rows->data)[at];
    case STORED_SINGLE:
        return ((const float *)rows->data)[at];
    case STORED_BYTE:
        return ((const uint8_t *)rows->data)[at] / rows->divisor;
    default:
        return sparse_cell(rows, row, column->place);
    }
}

Value column_value(const SampleColumn *column, size_t example)
{
    if (!column->set) {
        const List *texts = as_list(column->sample->store->kept->items[column->place]);
        return texts->values.items[sample_row(column->sample, example)];
    }
    double cell = column_cell(column, example);
    if (column->set->coded)
        return isnan(cell) ? NIL : column->set->items[(size_t)cell - 1];
    return column->set->boolean && !isnan(cell) ? boolean(cell != 0) : number(cell);
}

size_t column_missing(const SampleColumn *column)
{
    size_t missing = 0;
    for (size_t i = 0; column->cells && !column->cells->complete && i < column->sample->count; i++)
        missing += isnan(column_cell(column, i)) != 0;
    return missing;
}

/* One column of the printed table. */
typedef struct {
    char lines[MOST_LINES][4 * WIDEST_CELL + 1];
    int widths[MOST_LINES], width;
    bool to_the_right, has_missing;
} Strip;

/* Moves the buffer's text into a line of the strip, cut short if need be. */
static void set_line(Strip *strip, size_t line, Buffer *text)
{
    const char *from = buffer_text(text);
    char *to = strip->lines[line], *cut = to, *end = to + sizeof strip->lines[line] - 1;
    int width = 0;
    for (; *from; from++) {
        bool starts_character = (*from & 0xc0) != 0x80;
        size_t size = 1;
        while (starts_character && (from[size] & 0xc0) == 0x80)
            size++;
        if (starts_character && width <= WIDEST_CELL - 3 && to + 3 <= end)
            cut = to;
        width += starts_character ? text_columns(from, size) : 0;
        if (width > WIDEST_CELL || to == end) {
            to = stpcpy(cut, "...");
            width = text_columns(strip->lines[line], (size_t)(to - strip->lines[line]));
            break;
        }
        *to++ = (char)((unsigned char)*from < ' ' ? ' ' : *from);
    }
    *to = '\0';
    strip->widths[line] = width;
    strip->width = width > strip->width ? width : strip->width;
    text->length = 0;
}

static void add_kind(Vm *vm, Buffer *text, const SampleColumn *column)
{
    const Set *set = column->set;
    if (!set)
        buffer_puts(text, "kept");
    else if (set->kind == SET_LISTED && !set->name && (set->coded || set->item_count > 2))
        buffer_printf(text, "%zu %s%s", set->item_count, as_text(set->items[0]) ? "text" : "value",
                      set->item_count == 1 ? "" : "s");
    else
        buffer_puts(text, set->name ? set->name->chars : value_phrase(vm, boxed(set)).chars);
}

static void add_value(Vm *vm, Buffer *text, Value v)
{
    if (is_nil(v) || (is_number(v) && isnan(v.number)))
        buffer_puts(text, "?");
    else if (is_number(v) && v.number != floor(v.number))
        buffer_printf(text, "%.6g", v.number);
    else
        value_print(vm, text, v, true);
}

static void fill_strip(Printer *printer, const Sample *sample, size_t position, size_t rows,
                       Strip *strip)
{
    Buffer text = {.cx = printer->out->cx};
    SampleColumn column = sample_column(sample, position, &text);
    size_t missing = column_missing(&column);
    *strip = (Strip){.to_the_right = column.set && !column.set->coded, .has_missing = missing};
    set_line(strip, NAME_LINE, &text);
    add_kind(printer->vm, &text, &column);
    set_line(strip, KIND_LINE, &text);
    for (size_t row = 0; row < rows; row++) {
        add_value(printer->vm, &text, column_value(&column, row));
        set_line(strip, FIRST_ROW_LINE + row, &text);
    }
    if (missing)
        buffer_printf(&text, "%zu missing", missing);
    set_line(strip, FIRST_ROW_LINE + rows, &text);
    printer->out->failed |= text.failed;
    buffer_free(&text);
}

/* The first columns that fit on a line, and always the last. Gives how many that is. */
static size_t choose_strips(Printer *printer, const Sample *sample, size_t rows, Strip *strips)
{
    size_t total = sample_column_count(sample), count = 0;
    Strip last;
    fill_strip(printer, sample, total - 1, rows, &last);
    for (int width = last.width + 7; count + 1 < total && count + 1 < MOST_SHOWN_COLUMNS; count++) {
        fill_strip(printer, sample, count, rows, &strips[count]);
        width += strips[count].width + 2;
        if (width > LINE_WIDTH)
            break;
    }
    strips[count] = last;
    return count + 1;
}

static void print_line(Buffer *out, const Strip *strips, size_t count, size_t line, bool elided)
{
    int owed = 2; /* spaces, which are written only if something follows them */
    buffer_puts(out, "\n");
    for (const Strip *strip = strips; strip < strips + count; strip++) {
        int padding = strip->width - strip->widths[line];
        if (elided && strip == strips + count - 1) {
            buffer_printf(out, "%*s...", owed, "");
            owed = 2;
        }
        if (strip->widths[line]) {
            buffer_printf(out, "%*s%s", owed + (strip->to_the_right ? padding : 0), "",
                          strip->lines[line]);
            owed = strip->to_the_right ? 2 : padding + 2;
        } else {
            owed += padding + 2;
        }
    }
}

static void print_heading(Buffer *out, const Sample *sample)
{
    const Store *store = sample->store;
    size_t inputs = store->x->set->cells;
    buffer_printf(out, "sample of %zu%s example%s, %zu input%s", sample->count,
                  sample->weights ? " weighted" : "", sample->count == 1 ? "" : "s", inputs,
                  inputs == 1 ? "" : "s");
    if (store->y && store->label)
        buffer_printf(out, ", labelled by %s", store->label->chars);
    else
        buffer_puts(out, store->y ? ", labelled" : ", no labels");
}

void print_sample(Printer *printer, Value self)
{
    const Sample *sample = as_sample(self);
    print_heading(printer->out, sample);
    if (printer->depth > 1 || !sample_column_count(sample))
        return;
    Strip strips[MOST_SHOWN_COLUMNS];
    size_t rows = sample->count < SHOWN_ROWS ? sample->count : SHOWN_ROWS;
    size_t count = choose_strips(printer, sample, rows, strips);
    bool elided = count < sample_column_count(sample), has_missing = false;
    for (size_t i = 0; i < count; i++)
        has_missing |= strips[i].has_missing;
    for (size_t line = 0; line < FIRST_ROW_LINE + rows; line++)
        print_line(printer->out, strips, count, line, elided);
    if (rows < sample->count)
        buffer_printf(printer->out, "\n  ... %zu more", sample->count - rows);
    if (has_missing)
        print_line(printer->out, strips, count, FIRST_ROW_LINE + rows, elided);
}
