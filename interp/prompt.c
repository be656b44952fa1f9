/* interp/prompt.c: what a prompt asks about values, bindings and unfinished text, and its files. */
#include <string.h>

#include "interp/stepper/stepper.h"
#include "runtime/data/file.h"

HypoStatus hypo_show(Hypo *hypo, const HypoValue *value, int one_line, HypoValue **text)
{
    locale_t hosts = api_enter(hypo);
    Buffer out = {.cx = hypo->serving->cx};
    if (one_line)
        print_inner(&(Printer){.vm = hypo->serving, .out = &out, .brief = true, .depth = 1},
                    held(value));
    else
        value_print(hypo->serving, &out, held(value), true);
    return api_leave(hypo, hosts, hand_over(hypo, text_from_buffer(hypo->serving, &out), text));
}

HypoStatus hypo_outline(Hypo *hypo, const char *source, HypoOutline *outline)
{
    locale_t hosts = api_enter(hypo);
    Script script = {.source = source_new(hypo->serving, "", source, strlen(source), false),
                     .outer = &hypo->globals,
                     .gives_value = true};
    Value main = script.source ? scope_compile(hypo->serving, paused_scope(hypo), &script) : FAILED;
    *outline = (HypoOutline){script.last.start, script.last.end, script.lacks_name};
    bool incomplete = script.incomplete;
    release(main);
    script_free(&script);
    sweep_cells(hypo);
    HypoStatus status = api_leave(hypo, hosts, !failed(main));
    return incomplete ? HYPO_INCOMPLETE : status;
}

HypoStatus hypo_write_file(Hypo *hypo, const char *path, const char *bytes, size_t length)
{
    locale_t hosts = api_enter(hypo);
    Context *cx = hypo->serving->cx;
    OutputFile file;
    bool ok = output_open(cx, &file, path) && output_write(cx, &file, bytes, length);
    return api_leave(hypo, hosts, output_close(cx, &file, ok));
}

void hypo_bindings(Hypo *hypo, HypoEach *each, void *data)
{
    for (size_t i = 0; i < hypo->cells.count; i++) {
        const Cell *cell = hypo->cells.items[i];
        if (is_published(hypo, cell))
            each(data, cell->name->chars, &(HypoValue){.value = cell->value});
    }
}
