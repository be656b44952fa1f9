/* interp/report.c: errors. Only the user's own lines are shown, however deep in the library the
 * fault surfaced. */
#include "interp/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Bytes of a long line that are shown on either side of the error's start. */
enum { EXCERPT_REACH = 100 };

Value vm_error(Vm *vm, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fail(vm->cx, "%s", message);
    return FAILED;
}

Value vm_note(Vm *vm, const char *format, ...)
{
    Fault *fault = &vm->cx->fault;
    static const char opening[] = "\nnote: ";
    size_t used = strlen(fault->message);
    if (fault->status != STATUS_ERROR || used + sizeof opening >= MESSAGE_SIZE)
        return FAILED;
    memcpy(fault->message + used, opening, sizeof opening);
    used += sizeof opening - 1;
    va_list args;
    va_start(args, format);
    vsnprintf(fault->message + used, MESSAGE_SIZE - used, format, args);
    va_end(args);
    return FAILED;
}

bool vm_recover(Vm *vm)
{
    if (!recover(vm->cx))
        return false;
    backtrace_clear(&vm->backtrace);
    return true;
}

bool vm_descend(Vm *vm)
{
    if (vm->nesting == MAX_VALUE_NESTING)
        return fail(vm->cx, "values nest at most %d deep", MAX_VALUE_NESTING);
    if (!keep_going(vm->cx))
        return false;
    vm->nesting++;
    return true;
}

void backtrace_clear(Backtrace *backtrace)
{
    while (backtrace->count > 0)
        drop(backtrace->sites[--backtrace->count].source);
    backtrace->taken = false;
}

void backtrace_point(Vm *vm, Source *source, Span span)
{
    if (!vm->backtrace.taken)
        vm->backtrace = (Backtrace){true, 1, {{.source = hold(source), .span = span}}};
}

/* Past the limit, each outer call overwrites the last site, so the outermost is always shown. */
static void add_site(Backtrace *backtrace, Source *source, Span span, const char *callee)
{
    Site *last = backtrace->count ? &backtrace->sites[backtrace->count - 1] : NULL;
    if (backtrace->count > 1 && last->source == source && last->span.start == span.start &&
        last->span.end == span.end) {
        last->repeats += strcmp(last->callee, callee) == 0;
        return;
    }
    if (backtrace->count == MAX_SITES)
        drop(backtrace->sites[--backtrace->count].source);
    Site *site = &backtrace->sites[backtrace->count++];
    *site = (Site){.source = hold(source), .span = span};
    snprintf(site->callee, sizeof site->callee, "%s", callee);
}

void backtrace_take(Vm *vm)
{
    if (vm->backtrace.taken)
        return;
    vm->backtrace.taken = true;
    const char *callee = "";
    for (const Frame *frame = vm->frame; frame != vm->paused; frame = frame->caller) {
        if (!frame->closure)
            continue;
        const Proto *proto = frame->closure->proto;
        size_t next = (size_t)(frame->pc - proto->code.items);
        if (!proto->source->in_library) {
            add_site(&vm->backtrace, proto->source, proto->spans.items[next ? next - 1 : 0],
                     callee);
            callee = proto->role == ROLE_SCRIPT ? "the imported file" : proto->signature.name;
        }
    }
}

const Source *vm_user_source(const Vm *vm)
{
    for (const Frame *frame = vm->frame; frame; frame = frame->caller)
        if (frame->closure && !frame->closure->proto->source->in_library)
            return frame->closure->proto->source;
    return NULL;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

typedef struct {
    size_t line, column;
    const char *line_start;
} Position;

static Position position_of(const Source *source, size_t offset)
{
    const char *text = source->text;
    bool has_mark = offset >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0;
    Position position = {1, 1, text + (has_mark ? 3 : 0)};
    for (const char *at = position.line_start; at < text + offset; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            position = (Position){position.line + 1, 1, at + 1};
        else
            position.column += !continues_character(*at);
    }
    return position;
}

size_t source_line(const Source *source, size_t offset)
{
    return position_of(source, offset).line;
}

void report_place(Buffer *out, const Site *site)
{
    Position position = position_of(site->source, site->span.start);
    buffer_printf(out, "%s:%zu:%zu", site->source->name, position.line, position.column);
}

static void report_excerpt(Buffer *out, const Site *site)
{
    Position position = position_of(site->source, site->span.start);
    const char *start = site->source->text + site->span.start;
    const char *from = position.line_start, *to = start + strcspn(start, "\r\n");
    bool cut_before = start - from > EXCERPT_REACH, cut_after = to - start > EXCERPT_REACH;
    for (from = cut_before ? start - EXCERPT_REACH : from;
         cut_before && continues_character(*from);)
        from++;
    for (to = cut_after ? start + EXCERPT_REACH : to; to > start && continues_character(*to);)
        to--;
    size_t before = out->length;
    buffer_printf(out, "%5zu", position.line);
    int margin = (int)(out->length - before);
    buffer_puts(out, cut_before ? " | ..." : " | ");
    for (const char *at = from; at < to; at++) /* control characters could drive the terminal */
        buffer_add(out, (unsigned char)*at < ' ' && *at != '\t' ? "?" : at, 1);
    buffer_printf(out, "%s\n%*s | %s", cut_after ? "..." : "", margin, "", cut_before ? "   " : "");
    for (const char *at = from; at < start; at++)
        if (!continues_character(*at))
            buffer_puts(out, *at == '\t' ? "\t" : " ");
    buffer_puts(out, "^");
    for (const char *at = start + 1; at < to && at < site->source->text + site->span.end; at++)
        if (!continues_character(*at))
            buffer_puts(out, "~");
    buffer_puts(out, "\n");
}

void report_error(const Vm *vm, Buffer *out)
{
    const Backtrace *backtrace = &vm->backtrace;
    const char *message = vm->cx->fault.message, *notes = strstr(message, "\nnote: ");
    if (backtrace->count > 0) {
        report_place(out, &backtrace->sites[0]);
        buffer_puts(out, ": ");
    }
    buffer_printf(out, "error: %.*s\n", (int)(notes ? (size_t)(notes - message) : strlen(message)),
                  message);
    if (backtrace->count > 0)
        report_excerpt(out, &backtrace->sites[0]);
    if (notes)
        buffer_printf(out, "%s\n", notes + 1);
    for (const Site *site = backtrace->sites + 1; site < backtrace->sites + backtrace->count;
         site++) {
        buffer_printf(out, "note: in %s, reached from ", site->callee);
        report_place(out, site);
        if (site->repeats)
            buffer_printf(out, " (%zu times)", site->repeats + 1);
        buffer_puts(out, "\n");
    }
}
