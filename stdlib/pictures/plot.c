/* stdlib/pictures/plot.c: what plot.ml needs of C: gnuplot, the screen and cells. */
#include <string.h>

#include "interp/library.h"
#include "interp/sample.h"
#include "runtime/data/file.h"
#include "runtime/picture/gnuplot.h"

/* Looking at a picture must not change the random numbers that follow it. */
static Value native_plot(Vm *vm, const Value *args)
{
    Random random = vm->cx->random;
    Value plot = library_value(vm, "_plot");
    Value result = failed(plot) ? FAILED : vm_call(vm, plot, args, 2);
    vm->cx->random = random;
    return result;
}

static bool save_picture(Context *cx, const char *path, const Buffer *picture)
{
    OutputFile file;
    bool ok =
        output_open(cx, &file, path) && output_write(cx, &file, picture->chars, picture->length);
    return output_close(cx, &file, ok);
}

/* gnuplot never sees the path, which it might take for a command. */
static Value native_gnuplot(Vm *vm, const Value *args)
{
    const Tensor *numbers = &as_array(args[1])->tensor;
    Buffer picture = {.cx = vm->cx};
    bool ok = gnuplot_run(vm->cx, as_text(args[0])->chars, numbers->data,
                          shape_count(&numbers->shape) * sizeof(double), &picture);
    if (ok && is_nil(args[2]))
        return text_from_buffer(vm, &picture);
    ok = ok && save_picture(vm->cx, as_text(args[2])->chars, &picture);
    buffer_free(&picture);
    return ok ? NIL : FAILED;
}

static Value native_gnuplot_text(Vm *vm, const Value *args)
{
    Buffer quoted = {.cx = vm->cx};
    gnuplot_quote(&quoted, as_text(args[0])->chars);
    return text_from_buffer(vm, &quoted);
}

static Value native_brief_text(Vm *vm, const Value *args)
{
    return text_of(vm, value_phrase(vm, args[0]).chars);
}

static Value native_screen(Vm *vm, const Value *args)
{
    (void)args;
    const HypoOptions *options = &vm->hypo->options;
    HypoScreen screen = options->screen ? options->screen(options->host) : (HypoScreen){0};
    Field fields[] = {
        {"columns", number(screen.columns > 0 ? screen.columns : 80)},
        {"rows", number(screen.rows > 0 ? screen.rows : 24)},
        {"colour", boolean(screen.colour != 0)},
        {"escape", text_of(vm, "\033")},
    };
    return record_of(vm, fields, COUNT_OF(fields));
}

static Value native_cell_count(Vm *vm, const Value *args)
{
    (void)vm;
    return number((double)as_set(args[0])->cells);
}

static Value native_cell_of(Vm *vm, const Value *args)
{
    Buffer name = {.cx = vm->cx};
    const Set *set = set_leaf(as_set(args[0]), (size_t)args[1].number - 1, &name);
    buffer_puts(&name, !name.length && set->name ? set->name->chars : "");
    Field fields[] = {
        {"name", text_from_buffer(vm, &name)}, {"set", retain(boxed(set))},
        {"coded", boolean(set->coded)},        {"low", number(set->low)},
        {"high", number(set->high)},
    };
    return record_of(vm, fields, COUNT_OF(fields));
}

static Value native_members_among(Vm *vm, const Value *args)
{
    Set *set = as_set(args[0]);
    const Tensor *given = &as_array(args[1])->tensor;
    size_t count = given->shape.dims[0], kept = 0;
    Array *inside = array_new(vm, VECTOR_OF(count), DOUBLE);
    uint32_t *rows = inside ? mem_alloc(vm->cx, count, sizeof *rows) : NULL;
    for (size_t i = 0; rows && i < count; i++) {
        bool holds = set_holds_cells(set, (const double *)given->data + i * set->cells);
        tensor_set(&inside->tensor, i, holds);
        if (holds)
            rows[kept++] = (uint32_t)i;
    }
    Rows all = {.data = given->data, .width = set->cells};
    Cells *cells = rows ? cells_new(vm, set, all, count, false, args[1]) : NULL;
    Sample *whole = cells ? sample_new(vm, cells, NULL, 0) : NULL;
    Sample *members = whole ? sample_of_rows(vm, whole, rows, kept) : NULL;
    if (whole)
        inside->boolean = true;
    else
        mem_free(rows);
    drop(cells);
    drop(whole);
    return pair_of(vm, boxed(members), boxed(inside));
}

const Native plot_natives[] = {
    {"plot(what..., option = value...)", native_plot, NATIVE_EFFECT,
     .help =
         "Draws samples, hypotheses, functions, distributions, lists of numbers, pairs or "
         "records,\n"
         "matrices and cluster trees, one over the other. It needs gnuplot. The options are:\n"
         "to, a .png, .svg or .pdf file in place of the terminal; title; names, for the legend;\n"
         "x and y, the columns or fields to show, or else the names of the axes;\n"
         "log, which is \"x\", \"y\" or \"xy\"; x_range and y_range, each [low, high];\n"
         "to_scale = true, for units of one length on both axes.\n"
         "    let S = dataset(\"iris\")\n"
         "    plot(S, erm(Linear, cross_entropy, S, l2 = 0.01), x = \"petal_length\", y = "
         "\"petal_width\")\n"
         "    plot(sin, cos, x_range = [0, 2 * pi], title = \"Waves\")"},
    {"_gnuplot(commands, doubles, path)", native_gnuplot, NATIVE_EFFECT,
     .help = "Writes the picture to the path, or without one gives it as a text."},
    {"_gnuplot_text(text)", native_gnuplot_text, NATIVE_PURE, .help = "As a string constant."},
    {"_brief_text(v)", native_brief_text, NATIVE_PURE, .help = "As a message would show it."},
    {"_screen()", native_screen, NATIVE_EFFECT,
     .help = "{columns, rows, colour, escape} of the output."},
    {"_cell_count(X)", native_cell_count, NATIVE_PURE, .help = "The numbers that store a point."},
    {"_cell_of(X, i)", native_cell_of, NATIVE_PURE,
     .help = "{name, set, coded, low, high}, for i in 1.._cell_count(X)."},
    {"_members_among(X, cells)", native_members_among, NATIVE_PURE,
     .help = "The sample of those rows of a matrix of doubles that are in X, and which they are."},
    {0},
};
