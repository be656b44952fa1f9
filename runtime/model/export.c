/* runtime/model/export.c: a model as one file of C99, around the statements of spelling.c.
 *
 * A user's text reaches the file only through add_string, and never in a comment. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "runtime/data/file.h"
#include "runtime/formula/build.h"
#include "runtime/model/model.h"
#include "runtime/model/spelling.h"

enum {
    LINE_WIDTH = 100,
    LONGEST_STRING = 4095, /* that C99 promises */
    LONGEST_PREFIX = 48,
    STACK_NUMBERS = 1 << 15 /* past this the arrays are static */
};

typedef struct {
    const Model *model;
    char prefix[LONGEST_PREFIX + 1];
    Buffer out;
    size_t line_start; /* within a list */
    Speller speller;
    bool *used;
} Export;

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* The name of the file, up to its first dot, as an identifier. */
static void choose_prefix(char *prefix, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    size_t length = is_letter(*name) ? 0 : (size_t)sprintf(prefix, "model_");
    for (; *name && *name != '.' && length < LONGEST_PREFIX; name++)
        prefix[length++] = (char)(is_letter(*name) || (*name >= '0' && *name <= '9') ? *name : '_');
    prefix[length] = '\0';
}

/* Octal escapes leave no quote, trigraph or byte that a compiler may read in its own way. */
static void add_string(Buffer *out, const char *text)
{
    bool literal = strlen(text) <= LONGEST_STRING;
    buffer_puts(out, literal ? "\"" : "(const char[]){");
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;
        if (!literal)
            buffer_printf(out, "'\\%03o', ", c);
        else if (c >= ' ' && c <= '~' && !strchr("\"\\?", c))
            buffer_add(out, text, 1);
        else
            buffer_printf(out, "\\%03o", c);
    }
    buffer_puts(out, literal ? "\"" : "0}");
}

/* Starts item i of a list in braces, on a new line if this one is nearly full. */
static void begin_item(Export *export, size_t i)
{
    enum { LONGEST_NUMBER = 26 };
    Buffer *out = &export->out;
    if (i == 0)
        export->line_start = out->length - LINE_WIDTH / 2;
    bool full = out->length - export->line_start + LONGEST_NUMBER > LINE_WIDTH;
    buffer_puts(out, i == 0 ? "{" : full ? ",\n    " : ", ");
    if (full && i > 0)
        export->line_start = out->length - strlen("    ");
}

static void add_texts(Export *export, const char *const *texts, size_t count)
{
    for (size_t i = 0; i <= count; i++) {
        begin_item(export, i);
        if (i < count)
            add_string(&export->out, texts[i]);
    }
    buffer_puts(&export->out, "NULL};\n");
}

static void add_columns(Export *export, const char *side, const ModelRow *row)
{
    Buffer *out = &export->out;
    buffer_printf(out, "const size_t %s_%s_width = %zu;\nconst char *const %s_%s_names[] = ",
                  export->prefix, side, row->width, export->prefix, side);
    for (size_t i = 0; i <= row->width; i++) {
        begin_item(export, i);
        if (i < row->width)
            add_string(out, row->columns[i].name);
    }
    buffer_puts(out, "NULL};\n");
    for (size_t i = 0; i < row->width; i++) {
        if (!row->columns[i].texts)
            continue;
        buffer_printf(out, "const char *const %s_%s_%zu_texts[] = ", export->prefix, side, i);
        add_texts(export, row->columns[i].texts, row->columns[i].text_count);
    }
    buffer_puts(out, "\n");
}

static void add_head(Export *export)
{
    const Model *model = export->model;
    Buffer *out = &export->out;
    const char *prefix = export->prefix;
    buffer_printf(out,
                  "/* A hypothesis that Hypo exported. This file is yours, to use under any terms. "
                  "It is C99,\n"
                  " * needs only libm, and allocates nothing.\n"
                  " *\n"
                  " *     int %s_predict(const double *x, double *y);\n"
                  " *\n"
                  " * reads %zu number%s from x and writes %zu to y, which the lists below name. "
                  "Where entry i\n"
                  " * has a list of texts, it is a position in that list, counted from 1.%s\n"
                  " * The result is 0, or 1 if x is out of range or the formula rejects it.%s */\n"
                  "#include <float.h>\n#include <math.h>\n#include <stdlib.h>\n\n"
                  "int %s_predict(const double *x, double *y);\n\nconst char *const %s_class = ",
                  prefix, model->input.width, model->input.width == 1 ? "" : "s",
                  model->output.width, model->takes_missing ? " A missing entry is NAN." : "",
                  *export->speller.storage ? "\n * Its work space is too large for a stack, so "
                                             "only one thread may call it at a time."
                                           : "",
                  prefix, prefix);
    add_string(out, model->name);
    buffer_puts(out, ";\n\n");
    add_columns(export, "input", &model->input);
    add_columns(export, "output", &model->output);
}

static bool add_constants(Export *export)
{
    const Graph *graph = export->speller.graph;
    Buffer *out = &export->out;
    for (NodeId id = 0; (size_t)id < graph->nodes.count; id++) {
        const Node *node = graph_node(graph, id);
        if (node->op.prim != PRIM_CONSTANT || !export->speller.named[id])
            continue;
        size_t count = shape_count(&node->shape);
        buffer_printf(out,
                      "/* %s */\nstatic const double v%d[%zu] = ", shape_text(&node->shape).chars,
                      id, count);
        for (size_t i = 0; i < count; i++) {
            begin_item(export, i);
            spell_number(out, tensor_get(&node->constant, i));
            if (i % 65536 == 0 && !keep_going(out->cx))
                return false;
        }
        buffer_puts(out, "};\n\n");
    }
    return true;
}

static void add_bound(Buffer *out, double bound)
{
    if (fabs(bound) == DBL_MAX)
        buffer_puts(out, bound > 0 ? ", DBL_MAX" : ", -DBL_MAX");
    else
        buffer_printf(out, ", %s", number_text(bound).chars);
}

/* One call for each run of columns with the same range. */
static void add_checks(Export *export)
{
    const ModelRow *input = &export->model->input;
    Buffer *code = &export->speller.code;
    for (size_t start = 0, end = 0; start < input->width; start = end) {
        const ModelColumn *first = &input->columns[start];
        while (end < input->width && input->columns[end].low == first->low &&
               input->columns[end].high == first->high && input->columns[end].whole == first->whole)
            end++;
        buffer_printf(code, "    if (!in_range(&x[%zu], %zu", start, end - start);
        add_bound(code, first->low);
        add_bound(code, first->high);
        buffer_printf(code, ", %d))\n        return 1;\n", first->whole);
    }
    buffer_puts(code, input->width ? "" : "    (void)x;\n");
}

static bool spell_body(Export *export)
{
    const Rooted *roots = &export->model->roots;
    Speller *speller = &export->speller;
    size_t numbers = 0, offset;
    for (NodeId id = 0; (size_t)id < roots->graph->nodes.count; id++) {
        const Node *node = graph_node(roots->graph, id);
        export->used[id] &= node->op.prim != PRIM_CONSTANT;
        if (export->used[id] && node->op.prim != PRIM_EXAMPLE &&
            !node_is_view(roots->graph, node, &offset))
            numbers += shape_count(&node->shape);
    }
    speller->storage = numbers > STACK_NUMBERS ? "static " : "";
    add_checks(export);
    for (NodeId id = 0; (size_t)id < roots->graph->nodes.count; id++)
        if (export->used[id] && !spell_node(speller, id))
            return false;
    buffer_puts(&speller->code, "\n");
    double fault;
    if (roots->fault != NO_NODE &&
        (!graph_is_number(roots->graph, roots->fault, &fault) || fault != 0)) {
        buffer_puts(&speller->code, "    if (");
        spell_first(speller, roots->fault);
        buffer_puts(&speller->code, " != 0)\n        return 1;\n");
    }
    spell_copy(speller, "y", roots->output);
    return !speller->code.failed;
}

static bool compose(Export *export)
{
    Buffer *out = &export->out;
    if (!spell_body(export))
        return false;
    add_head(export);
    if (!add_constants(export))
        return false;
    if (export->model->input.width > 0)
        buffer_printf(
            out,
            "static int in_range(const double *x, size_t n, double low, double high, int whole)\n"
            "{\n"
            "    for (size_t i = 0; i < n; i++)\n"
            "        if (%s!(x[i] >= low && x[i] <= high && (!whole || x[i] == floor(x[i]))))\n"
            "            return 0;\n"
            "    return 1;\n"
            "}\n\n",
            export->model->takes_missing ? "!isnan(x[i]) && " : "");
    spell_routines(&export->speller, out);
    buffer_printf(out, "int %s_predict(const double *x, double *y)\n{\n", export->prefix);
    buffer_add(out, export->speller.code.chars, export->speller.code.length);
    buffer_puts(out, "    return 0;\n}\n");
    return !out->failed;
}

bool model_export(Context *cx, const Model *model, const char *path)
{
    const Graph *graph = model->roots.graph;
    Export export = {.model = model,
                     .out = {.cx = cx},
                     .speller = {graph, {.cx = cx}, .named = NEW(cx, bool, graph->nodes.count)},
                     .used = nodes_in_use(cx, &model->roots)};
    choose_prefix(export.prefix, path);
    bool ok = export.speller.named && export.used && compose(&export);
    if (ok) {
        OutputFile output;
        ok = output_open(cx, &output, path) &&
             output_write(cx, &output, export.out.chars, export.out.length);
        ok = output_close(cx, &output, ok);
    }
    buffer_free(&export.out);
    buffer_free(&export.speller.code);
    mem_free(export.speller.named);
    mem_free(export.used);
    return ok;
}
