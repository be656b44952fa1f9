/* interp/cli/commands.c: the REPL's commands, which start with a colon. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interp/cli/repl.h"

enum { LISTED_LINES = 7 };

/* A command may have a row for each. */
typedef enum { ALWAYS, AT_TOP, IN_PAUSE } When;

typedef struct {
    const char *name, *argument; /* an argument in brackets may be left out */
    When when;
    void (*run)(Repl *repl, const char *argument); /* NULL: ends the pause at this pace */
    HypoPace pace;
    const char *summary;
} ReplCommand;

static void help(Repl *repl, const char *name);

static void list(Repl *repl, const char *argument)
{
    (void)argument;
    HypoPlace place;
    if (hypo_place(repl->hypo, 0, &place))
        print_source(&place, LISTED_LINES);
    else
        hypo_bindings(repl->hypo, print_binding, repl);
}

static void quit(Repl *repl, const char *argument)
{
    (void)argument;
    repl->quitting = true;
}

static void time_it(Repl *repl, const char *code)
{
    double seconds = evaluate(repl, code);
    if (seconds >= 1)
        printf("took %.2f s\n", seconds);
    else if (seconds >= 0)
        printf("took %.3g ms\n", 1000 * seconds);
}

static void step(Repl *repl, const char *code)
{
    if (report(repl, hypo_pace(repl->hypo, HYPO_STEP)))
        evaluate(repl, code);
}

static void iterate(Repl *repl, const char *code)
{
    repl->iterating = true;
    repl->iterates = 0;
    if (report(repl, hypo_pace(repl->hypo, HYPO_ITERATE)) && evaluate(repl, code) >= 0 &&
        repl->iterates == 0)
        puts("note: no algorithm yielded an iterate");
    repl->iterating = false;
}

static void trace(Repl *repl, const char *code)
{
    repl->traced_lines = 0;
    if (report(repl, hypo_trace(repl->hypo, on_working)))
        evaluate(repl, code);
}

/* Shows the points of this kind from that number on. */
static void show_points(Repl *repl, bool watches, size_t first)
{
    HypoPoint point;
    bool any = false;
    for (size_t i = 0; hypo_point(repl->hypo, i, &point); i++) {
        if (point.is_watch == watches && point.number >= first) {
            print_point(repl, &point);
            any = true;
        }
    }
    if (!any)
        printf("there are no %s\n", watches ? "watches" : "breakpoints");
}

static void set_break(Repl *repl, const char *where)
{
    size_t number = 0;
    if (*where && !report(repl, hypo_break(repl->hypo, where, &number)))
        return;
    show_points(repl, false, number);
    HypoValue *function = NULL;
    if (*where && !strchr(where, ':') && hypo_get(repl->hypo, where, &function) != HYPO_OK)
        puts("note: that is no top-level name yet; a method or a local function may have it");
    hypo_release(repl->hypo, function);
}

static void set_watch(Repl *repl, const char *expression)
{
    size_t number = 0;
    if (!*expression || report(repl, hypo_watch(repl->hypo, expression, &number)))
        show_points(repl, true, number);
}

/* By its number, or by the text that set it. */
static void delete_point(Repl *repl, const char *which)
{
    char *end;
    HypoPoint point;
    size_t number = strtoul(which, &end, 10);
    for (size_t i = 0; *end && hypo_point(repl->hypo, i, &point); i++)
        if (strcmp(point.text, which) == 0)
            number = point.number;
    if (*which && number == 0)
        complain(repl, "there is no breakpoint or watch `%s`", which);
    else
        report(repl, hypo_delete(repl->hypo, number));
}

static void where(Repl *repl, const char *argument)
{
    enum { MOST_LEVELS = 20 };
    (void)argument;
    HypoPlace place;
    for (size_t level = 0; hypo_place(repl->hypo, level, &place); level++) {
        if (level == MOST_LEVELS) {
            puts("and further calls");
            return;
        }
        print_place(level ? "called from " : "", &place);
        print_source(&place, 0);
    }
}

static void locals(Repl *repl, const char *argument)
{
    (void)argument;
    HypoPlace place;
    if (hypo_place(repl->hypo, 0, &place) && !place.function)
        hypo_bindings(repl->hypo, print_binding, repl);
    hypo_locals(repl->hypo, print_binding, repl);
}

#define RUNS(function) function, HYPO_CONTINUE
#define RESUMES(pace) IN_PAUSE, NULL, pace

static const ReplCommand commands[] = {
    {"help", "[NAME]", ALWAYS, RUNS(help), "show the help of a name; `:help library` lists them"},
    {"list", "", ALWAYS, RUNS(list), "show your names, or in a pause the source around it"},
    {"load", "FILE", ALWAYS, RUNS(load_file), "run a script, and keep its names"},
    {"save", "FILE", ALWAYS, RUNS(journal_save), "write the statements that succeeded as a script"},
    {"time", "EXPR", ALWAYS, RUNS(time_it), "say how long it takes"},
    {"step", "EXPR", AT_TOP, RUNS(step), "run it one statement at a time"},
    {"iterate", "EXPR", AT_TOP, RUNS(iterate),
     "pause at each iterate of an algorithm, which is `_`"},
    {"trace", "EXPR", ALWAYS, RUNS(trace), "show each subexpression with its value"},
    {"break", "[PLACE]", ALWAYS, RUNS(set_break), "pause at FILE:LINE, or in the function NAME"},
    {"watch", "[EXPR]", ALWAYS, RUNS(set_watch), "pause when its value changes"},
    {"delete", "[NUMBER]", ALWAYS, RUNS(delete_point), "delete a breakpoint or a watch, or all"},
    {"quit", "", ALWAYS, RUNS(quit), "leave, as Ctrl-D does"},
    {"step", "", RESUMES(HYPO_STEP), "go to the next statement, into any call"},
    {"next", "", RESUMES(HYPO_NEXT), "go to the next statement of this function"},
    {"out", "", RESUMES(HYPO_OUT), "go on until this function returns"},
    {"iterate", "", RESUMES(HYPO_ITERATE), "go on to the next iterate"},
    {"continue", "", RESUMES(HYPO_CONTINUE), "go on until something pauses it"},
    {"finish", "", RESUMES(HYPO_FINISH), "go on to the end without a pause"},
    {"abort", "", RESUMES(HYPO_ABORT), "give the run up"},
    {"where", "", IN_PAUSE, RUNS(where), "show the calls that led here"},
    {"locals", "", IN_PAUSE, RUNS(locals), "show this function's names"},
    {0},
};

static void print_command(const ReplCommand *command)
{
    printf("  :%s %-*s %s\n", command->name, 16 - (int)strlen(command->name), command->argument,
           command->summary);
}

static void print_overview(void)
{
    puts("Type a statement, or an expression to see its value, which is then `_`.\n"
         "Tab completes names, fields and paths. Ctrl-C stops a computation.");
    for (const ReplCommand *command = commands; command->name; command++) {
        if (command->when == IN_PAUSE && command[-1].when != IN_PAUSE)
            puts("In a pause, expressions see the paused function, and Enter goes on as before.");
        print_command(command);
    }
}

static void help(Repl *repl, const char *name)
{
    if (!*name) {
        print_overview();
        return;
    }
    bool is_command = false, all = strcmp(name, "library") == 0;
    for (const ReplCommand *command = commands; *name == ':' && command->name; command++) {
        if (strcmp(command->name, name + 1) == 0) {
            print_command(command);
            is_command = true;
        }
    }
    HypoValue *value;
    const char *text;
    if (is_command || !report(repl, hypo_help(repl->hypo, all ? NULL : name, &value)))
        return;
    if (all && hypo_to_text(repl->hypo, value, &text) == HYPO_OK)
        print_columns(text);
    else
        console_help(repl->console, value);
    hypo_release(repl->hypo, value);
}

void list_commands(const char *prefix, String *lines)
{
    for (const ReplCommand *command = commands; command->name; command++) {
        const ReplCommand *first = commands;
        while (strcmp(first->name, command->name) != 0)
            first++;
        if (first == command && strncmp(command->name, prefix, strlen(prefix)) == 0) {
            string_puts(lines, command->name);
            string_puts(lines, "\n");
        }
    }
}

static bool applies(const Repl *repl, const ReplCommand *command)
{
    return command->when != (repl->pause ? AT_TOP : IN_PAUSE);
}

/* A name may be cut short. Then those that go on from a pause come first, so `:s` steps. */
static const ReplCommand *find_command(Repl *repl, const char *name)
{
    const ReplCommand *found = NULL, *elsewhere = NULL, *rival = NULL;
    for (const ReplCommand *command = commands; *name && command->name; command++) {
        if (strncmp(command->name, name, strlen(name)) != 0)
            continue;
        if (!applies(repl, command))
            elsewhere = command;
        else if (!command->run)
            return command;
        else
            *(found ? &rival : &found) = command;
    }
    if (found && rival)
        complain(repl, "`:%s` could be :%s or :%s", name, found->name, rival->name);
    else if (!found && elsewhere)
        complain(repl, ":%s needs a pause, which :step EXPR, :iterate EXPR or :break brings",
                 elsewhere->name);
    else if (!found)
        complain(repl, "there is no command `:%s`\nnote: :help lists them", name);
    return rival ? NULL : found;
}

static void resume(Repl *repl, HypoPace pace)
{
    bool at_iterate = repl->pause->reason == HYPO_AT_YIELD;
    bool to_iterate =
        (pace == HYPO_CONTINUE && repl->iterating) || (pace == HYPO_NEXT && at_iterate);
    repl->pace = to_iterate ? HYPO_ITERATE : pace;
    repl->resuming = true;
}

static char *without_quotes(char *path)
{
    size_t length = strlen(path);
    if (length < 2 || path[0] != '"' || path[length - 1] != '"')
        return path;
    path[length - 1] = '\0';
    return path + 1;
}

static void run_on_code(Repl *repl, const ReplCommand *command, const char *first_line)
{
    String code = {0};
    string_puts(&code, first_line);
    string_puts(&code, "\n");
    if (finish_statement(repl, &code))
        command->run(repl, code.chars);
    string_free(&code);
}

void run_command(Repl *repl, char *line)
{
    for (char *end = line + strlen(line); end > line && strchr(" \t\r\n", end[-1]);)
        *--end = '\0';
    size_t length = strcspn(line, " \t");
    char *argument = line + length + strspn(line + length, " \t");
    line[length] = '\0';
    const ReplCommand *command = find_command(repl, line);
    if (!command)
        return;
    if (*argument && !*command->argument)
        complain(repl, ":%s takes nothing after it%s", command->name,
                 command->run ? "" : " in a pause");
    else if (!*argument && *command->argument && *command->argument != '[')
        complain(repl, "write :%s %s", command->name, command->argument);
    else if (!command->run)
        resume(repl, command->pace);
    else if (strcmp(command->argument, "EXPR") == 0)
        run_on_code(repl, command, argument);
    else
        command->run(repl,
                     strcmp(command->argument, "FILE") == 0 ? without_quotes(argument) : argument);
}
