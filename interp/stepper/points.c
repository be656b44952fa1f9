/* interp/stepper/points.c: breakpoints and watches. */
#include <stdlib.h>
#include <string.h>

#include "interp/library.h"
#include "interp/stepper/stepper.h"

void point_free(Point *point)
{
    drop(point->text);
    drop(point->file);
    drop(point->function);
    release(point->seen.value);
}

/* The file may be named by the end of its path. */
static bool names_file(const Point *point, const Source *source)
{
    size_t length = source ? strlen(source->name) : 0;
    if (!source || length < point->file_length)
        return false;
    const char *tail = source->name + length - point->file_length;
    return memcmp(tail, point->text->text, point->file_length) == 0 &&
           (tail == source->name || tail[-1] == '/');
}

/* Empty past the last line. */
static Span line_span(const Source *source, size_t line)
{
    const char *at = source->text, *end = at + source->length;
    for (; line > 1 && at < end; line--)
        at = strchrnul(at, '\n') + 1;
    at = at < end ? at : end;
    return (Span){(uint32_t)(at - source->text), (uint32_t)(strchrnul(at, '\n') - source->text)};
}

static bool is_on_line(const Point *point, const StatementStart *statement)
{
    return point->in_file.start <= statement->span.start &&
           statement->span.start < point->in_file.end;
}

static bool breaks_at_line(Point *point, const Proto *proto, const StatementStart *statement)
{
    if (point->file != proto->source) {
        if (!names_file(point, proto->source))
            return false;
        drop(point->file);
        point->file = hold(proto->source);
        point->in_file = line_span(point->file, point->line);
    }
    return is_on_line(point, statement) &&
           (statement == proto->statements.items || !is_on_line(point, statement - 1));
}

size_t breakpoint_at(Stepper *stepper, const Proto *proto, const StatementStart *statement)
{
    bool enters =
        statement == proto->statements.items && !stepper->looped && proto->role != ROLE_SCRIPT;
    for (size_t i = 0; i < stepper->points.count; i++) {
        Point *point = &stepper->points.items[i];
        if (point->is_watch)
            continue;
        if (point->line ? breaks_at_line(point, proto, statement)
                        : enters && strcmp(proto->signature.name, point->text->text) == 0)
            return point->number;
    }
    return 0;
}

/* Hypotheses, samples and the like are the same only as themselves, so their texts decide. */
static bool look_alike(Vm *vm, Value a, Value b)
{
    Sameness sameness = values_same(a, b);
    if (sameness == SAME || !is_object(a) || type_of(a) != type_of(b) || as_array(a))
        return sameness == SAME;
    Buffer left = {.cx = vm->cx}, right = {.cx = vm->cx};
    value_print(vm, &left, a, false);
    value_print(vm, &right, b, false);
    bool alike = strcmp(buffer_text(&left), buffer_text(&right)) == 0;
    buffer_free(&left);
    buffer_free(&right);
    return alike;
}

/* A watch that has no value here, as when its names are out of scope, keeps its last. */
static bool look_at(Vm *vm, Scope *scope, Point *watch, bool *changed)
{
    Script script = {.source = hold(watch->text),
                     .outer = &vm->hypo->globals,
                     .gives_value = true,
                     .tentative = true};
    Value main = scope_compile(vm, scope, &script), value = vm_call(vm, main, NULL, 0);
    release(main);
    script_free(&script);
    *changed = !failed(value) && !look_alike(vm, watch->seen.value, value);
    return replace(&watch->seen.value, value) || vm_recover(vm);
}

static bool is_watched_in(const Point *point, const Proto *proto)
{
    return point->is_watch && (!point->function || point->function == proto);
}

bool check_watches(Vm *vm, Stepper *stepper, size_t *number)
{
    const Proto *proto = vm->frame->closure->proto;
    bool ok = true;
    *number = 0;
    for (size_t i = 0; ok && i < stepper->points.count; i++) {
        Point *watch = &stepper->points.items[i];
        if (!is_watched_in(watch, proto))
            continue;
        SetAside aside = set_aside(vm);
        Scope scope;
        bool changed = false;
        ok = scope_open(vm, &scope) &&
             (proto->role != ROLE_SCRIPT || publish_script(vm->hypo, stepper->script)) &&
             look_at(vm, &scope, watch, &changed);
        scope_close(vm, &scope);
        take_up(vm, &aside);
        *number = changed && !*number ? watch->number : *number;
    }
    return ok;
}

/* Held. A source that is known already, or else the file itself. */
static Source *find_file(Hypo *hypo, const Point *point)
{
    const Script *running = hypo->stepper->script;
    if (running && names_file(point, running->source))
        return hold(running->source);
    for (size_t i = hypo->cells.count; i-- > 0;)
        if (names_file(point, hypo->cells.items[i]->source))
            return hold(hypo->cells.items[i]->source);
    Text *path = as_text(text_new(hypo->serving, point->text->text, point->file_length));
    Source *source = path ? source_read(hypo->serving, path->chars) : NULL;
    drop(path);
    for (size_t i = 0; !source && i < hypo->library->sources.count; i++)
        if (names_file(point, hypo->library->sources.items[i]) && vm_recover(hypo->serving))
            source = hold(hypo->library->sources.items[i]);
    return source;
}

static bool check_line(Hypo *hypo, Point *point, const char *colon)
{
    char *end;
    point->file_length = (size_t)(colon - point->text->text);
    point->line = strtoul(colon + 1, &end, 10);
    if (colon[1] < '1' || colon[1] > '9' || *end)
        return fail(hypo->serving->cx, "a breakpoint is FILE:LINE, or the name of a function");
    if (!(point->file = find_file(hypo, point)))
        return false;
    point->in_file = line_span(point->file, point->line);
    const char *line = point->file->text + point->in_file.start;
    return !strchr("#\r\n", line[strspn(line, " \t})]")]) ||
           fail(hypo->serving->cx, "no statement starts on line %zu of %s", point->line,
                point->file->name);
}

/* Any other name may be that of a method, a local function, or one that is yet to be declared. */
static bool check_name(Hypo *hypo, const char *name)
{
    const LibraryEntry *entry = library_find(hypo->library, name);
    if (!*name || strpbrk(name, " (./"))
        return fail(hypo->serving->cx, "a breakpoint is FILE:LINE, or the name of a function");
    return !entry || !entry->native || names_get(&hypo->globals, name, strlen(name)) ||
           fail(hypo->serving->cx, "`%s` is written in C, so it has no statement to pause at",
                name);
}

static bool check_breakpoint(Hypo *hypo, Point *point)
{
    const char *colon = strrchr(point->text->text, ':');
    return colon ? check_line(hypo, point, colon) : check_name(hypo, point->text->text);
}

/* Outside a pause, its names may be those of a function that has yet to run. */
static bool check_watch(Hypo *hypo, Point *watch)
{
    Vm *vm = hypo->serving;
    Scope *scope = paused_scope(hypo);
    Script script = {.source = hold(watch->text), .outer = &hypo->globals, .gives_value = true};
    Value main = scope_compile(vm, scope, &script);
    bool parsed = script.last.end > 0, changed;
    release(main);
    script_free(&script);
    if (failed(main) && !(parsed && vm_recover(vm)))
        return false;
    if (!parsed)
        return fail(vm->cx, "a watch needs an expression");
    if (scope && vm->paused->closure->proto->role != ROLE_SCRIPT)
        watch->function = hold(vm->paused->closure->proto);
    Random random = vm->cx->random;
    bool ok = look_at(vm, scope, watch, &changed);
    vm->cx->random = random;
    return ok;
}

static HypoStatus add_point(Hypo *hypo, const char *text, bool is_watch, size_t *number)
{
    locale_t hosts = api_enter(hypo);
    Stepper *stepper = stepper_of(hypo);
    Point point = {.is_watch = is_watch, .seen.value = ABSENT};
    bool ok = stepper &&
              (point.text = source_new(hypo->serving, "<watch>", text, strlen(text), false)) &&
              (is_watch ? check_watch(hypo, &point) : check_breakpoint(hypo, &point)) &&
              PUSH(hypo->serving->cx, &stepper->points, point);
    if (ok)
        *number = stepper->points.items[stepper->points.count - 1].number = ++stepper->points_made;
    else
        point_free(&point);
    return api_leave(hypo, hosts, ok);
}

HypoStatus hypo_break(Hypo *hypo, const char *where, size_t *number)
{
    return add_point(hypo, where, false, number);
}

HypoStatus hypo_watch(Hypo *hypo, const char *expression, size_t *number)
{
    return add_point(hypo, expression, true, number);
}

HypoStatus hypo_delete(Hypo *hypo, size_t number)
{
    locale_t hosts = api_enter(hypo);
    Stepper *stepper = stepper_of(hypo);
    if (!stepper)
        return api_leave(hypo, hosts, false);
    size_t kept = 0, before = stepper->points.count;
    for (size_t i = 0; i < before; i++) {
        Point *point = &stepper->points.items[i];
        if (number == 0 || point->number == number)
            point_free(point);
        else
            stepper->points.items[kept++] = *point;
    }
    stepper->points.count = kept;
    return api_leave(hypo, hosts,
                     number == 0 || kept < before ||
                         fail(hypo->serving->cx, "there is no breakpoint or watch %zu", number));
}

int hypo_point(Hypo *hypo, size_t position, HypoPoint *point)
{
    if (!hypo->stepper || position >= hypo->stepper->points.count)
        return false;
    const Point *own = &hypo->stepper->points.items[position];
    *point = (HypoPoint){own->number, own->text->text, own->is_watch,
                         is_absent(own->seen.value) ? NULL : &own->seen};
    return true;
}
