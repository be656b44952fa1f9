/* interp/cli/views.c: how values, pauses and a formula's working look. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "interp/cli/repl.h"

enum { MOST_TRACED_LINES = 300, DEEPEST_INDENT = 20, LONGEST_EXCERPT = 60, UNSCREENED_WIDTH = 160 };

/* Adds the value's text. If that cannot be made, the error is shown instead. */
static void add_value(Repl *repl, String *out, const HypoValue *value, bool one_line)
{
    HypoValue *text;
    const char *chars;
    HypoStatus status = hypo_show(repl->hypo, value, one_line, &text);
    if (status == HYPO_OK && hypo_to_text(repl->hypo, text, &chars) == HYPO_OK)
        string_puts(out, chars);
    else
        console_error(repl->console, hypo_error(repl->hypo));
    hypo_release(repl->hypo, text);
}

void print_value(Repl *repl, const HypoValue *value)
{
    String text = {0};
    add_value(repl, &text, value, false);
    puts(string_text(&text));
    string_free(&text);
}

/* Adds the first line of some text, cut to that many characters. */
static void add_cut(String *out, const char *text, size_t length, int width)
{
    size_t kept = 0;
    while (kept < length && text[kept] != '\n' && (continues_character(text[kept]) || width-- > 0))
        kept++;
    string_add(out, text, kept);
    string_puts(out, kept < length ? "..." : "");
}

/* Prints a line that fits the screen, and frees it. */
static void put_line(Repl *repl, Style style, String *line)
{
    String cut = {0};
    int width = repl->input.editor ? screen_width(STDOUT_FILENO) : UNSCREENED_WIDTH;
    add_cut(&cut, string_text(line), line->length, width - 4);
    print_styled(stdout, style, string_text(&cut), cut.length);
    putchar('\n');
    string_free(&cut);
    string_free(line);
}

static String binding_line(Repl *repl, const char *before, const char *name, const HypoValue *value)
{
    String line = {0};
    string_puts(&line, before);
    string_puts(&line, name);
    if (value) {
        string_puts(&line, " = ");
        add_value(repl, &line, value, true);
    }
    return line;
}

void print_binding(void *data, const char *name, const HypoValue *value)
{
    String line = binding_line(data, "", name, value);
    put_line(data, PLAIN, &line);
}

void print_point(Repl *repl, const HypoPoint *point)
{
    char label[48];
    snprintf(label, sizeof label, "%s %zu: ", point->is_watch ? "watch" : "breakpoint",
             point->number);
    String line = binding_line(repl, label, point->text, point->value);
    string_puts(&line, point->is_watch && !point->value ? ", which has no value yet" : "");
    put_line(repl, PLAIN, &line);
}

void print_place(const char *before, const HypoPlace *place)
{
    printf("%s%s:%zu%s%s\n", before, place->file, place->line, place->function ? ", in " : "",
           place->function ? place->function : "");
}

static const char *line_start(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

/* A mark shows where the statement is, unless it starts its line. */
static void print_current_line(const HypoPlace *place, const char *line, bool among_others)
{
    const char *start = place->text + place->start, *line_end = start + strcspn(start, "\r\n");
    const char *end = place->text + place->end < line_end ? place->text + place->end : line_end;
    printf("%5zu %s %.*s", place->line, among_others ? ">" : "|", (int)(start - line), line);
    print_styled(stdout, STRONG, start, (size_t)(end - start));
    printf("%.*s\n", (int)(line_end - end), end);
    if (line + strspn(line, " \t") == start)
        return;
    fputs("      | ", stdout);
    for (const char *at = line; at < end; at++)
        if (!continues_character(*at))
            putchar(at > start ? '~' : at == start ? '^' : *at == '\t' ? '\t' : ' ');
    putchar('\n');
}

void print_source(const HypoPlace *place, size_t reach)
{
    const char *line = line_start(place->text, place->text + place->start);
    size_t number = place->line;
    for (; line > place->text && place->line - number < reach; number--)
        line = line_start(place->text, line - 1);
    for (; *line && number <= place->line + reach; number++) {
        if (number == place->line)
            print_current_line(place, line, reach > 0);
        else
            printf("%5zu | %.*s\n", number, (int)strcspn(line, "\r\n"), line);
        line = strchrnul(line, '\n');
        line += *line == '\n';
    }
}

typedef struct {
    Repl *repl;
    String all; /* each between two line ends */
    bool silent;
} Changes;

static void note_local(void *data, const char *name, const HypoValue *value)
{
    Changes *changes = data;
    String line = binding_line(changes->repl, "        ", name, value);
    size_t start = changes->all.length;
    string_puts(&changes->all, "\n");
    string_puts(&changes->all, line.chars);
    string_puts(&changes->all, "\n");
    if (!changes->silent &&
        !strstr(string_text(&changes->repl->last.locals), changes->all.chars + start))
        put_line(changes->repl, FAINT, &line);
    string_free(&line);
}

/* Shows the names that are new or have changed since the last pause. */
static void show_changes(Repl *repl, bool at_top_level, bool silent)
{
    Changes changes = {repl, {0}, silent};
    if (at_top_level)
        hypo_bindings(repl->hypo, note_local, &changes);
    hypo_locals(repl->hypo, note_local, &changes);
    string_free(&repl->last.locals);
    repl->last.locals = changes.all;
}

static void show_statement(Repl *repl, const HypoPause *pause)
{
    HypoPlace place;
    hypo_place(repl->hypo, 0, &place);
    LastPause *last = &repl->last;
    bool moved = pause->depth != last->depth || place.text != last->text ||
                 strcmp(string_text(&last->function), place.function ? place.function : "") != 0;
    bool entered = moved && pause->depth >= last->depth && place.function;
    char label[48] = "";
    if (pause->reason == HYPO_AT_BREAK)
        snprintf(label, sizeof label, "breakpoint %zu: ", pause->number);
    if (pause->reason == HYPO_AT_RETURN) {
        String line = {0};
        string_puts(&line, "returned ");
        add_value(repl, &line, pause->value, true);
        put_line(repl, PLAIN, &line);
    }
    if (moved || *label)
        print_place(label, &place);
    if (moved)
        last->locals.length = 0;
    show_changes(repl, !place.function, moved && !entered);
    print_source(&place, 0);
    last->depth = pause->depth;
    last->text = place.text;
    last->function.length = 0;
    string_puts(&last->function, place.function ? place.function : "");
}

static void show_iterate(Repl *repl, const HypoPause *pause)
{
    char heading[160];
    int length = snprintf(heading, sizeof heading, "iterate %zu", pause->number);
    if (pause->loss)
        snprintf(heading + length, sizeof heading - (size_t)length, ": %s risk %.6g", pause->loss,
                 pause->risk);
    print_styled(stdout, STRONG, heading, strlen(heading));
    putchar('\n');
    print_value(repl, pause->value);
    report(repl, hypo_set(repl->hypo, "_", pause->value));
    repl->iterates++;
    repl->last.text = NULL;
}

HypoPace on_pause(void *host, const HypoPause *pause)
{
    Repl *repl = ((Console *)host)->repl;
    HypoPoint point;
    console_clear(repl->console);
    for (size_t i = 0; hypo_point(repl->hypo, i, &point); i++)
        if (point.value)
            print_point(repl, &point);
    if (pause->reason == HYPO_AT_YIELD)
        show_iterate(repl, pause);
    else
        show_statement(repl, pause);
    if (pause->reason == HYPO_AT_YIELD)
        repl->pace = HYPO_ITERATE;
    else if (pause->reason == HYPO_AT_STEP && repl->pace == HYPO_CONTINUE)
        repl->pace = HYPO_STEP;
    if (repl->input.is_terminal && !repl->has_paused) {
        const char *hint = "Enter goes on, :finish runs to the end, and :help shows more.\n";
        print_styled(stdout, FAINT, hint, strlen(hint));
    }
    repl->has_paused = true;
    repl->pause = pause;
    converse(repl);
    repl->pause = NULL;
    repl->console->work_started = seconds_now();
    repl->pace = repl->quitting ? HYPO_ABORT : repl->pace;
    return repl->pace;
}

int on_working(void *host, const HypoWorking *working)
{
    Repl *repl = ((Console *)host)->repl;
    console_clear(repl->console);
    if (++repl->traced_lines > MOST_TRACED_LINES) {
        printf("the trace ends here, after %d lines\n", MOST_TRACED_LINES);
        return false;
    }
    String line = {0};
    for (size_t i = !working->value; i < working->depth && i < DEEPEST_INDENT; i++)
        string_puts(&line, "| ");
    string_puts(&line, working->value ? "" : "in ");
    add_cut(&line, working->text, working->length, LONGEST_EXCERPT);
    if (working->value) {
        string_puts(&line, " => ");
        add_value(repl, &line, working->value, true);
    }
    put_line(repl, working->value ? PLAIN : FAINT, &line);
    return true;
}
