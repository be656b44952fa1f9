/* interp/cli/repl.c: reading whole statements, and running them. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interp/cli/repl.h"

/* How far a paste is searched for a function that an earlier one calls. */
enum { LINES_AHEAD = 500 };

static void note_failure(Repl *repl)
{
    if (!repl->input.is_terminal && !repl->quitting)
        repl->exit_status = EXIT_FAILURE;
}

void complain(Repl *repl, const char *format, ...)
{
    char *message;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&message, format, args);
    va_end(args);
    String line = {0};
    string_puts(&line, "error: ");
    string_puts(&line, allocated(length < 0 ? NULL : message));
    string_puts(&line, "\n");
    console_error(repl->console, line.chars);
    string_free(&line);
    free(message);
    note_failure(repl);
}

/* At a terminal Ctrl-C drops the rest of a paste; elsewhere it ends the program. */
static void accept_interrupt(Repl *repl)
{
    if (!was_interrupted())
        return;
    flush_output(); /* while it is still known why a write was cut short */
    forget_interrupt();
    repl->input.taken = repl->input.queue.length;
    if (repl->input.is_terminal) {
        putchar('\n');
    } else {
        repl->quitting = true;
        repl->exit_status = EXIT_INTERRUPTED;
    }
}

bool report(Repl *repl, HypoStatus status)
{
    console_clear(repl->console);
    accept_interrupt(repl);
    if (status == HYPO_OK)
        return true;
    bool aborted = status == HYPO_INTERRUPTED && repl->pace == HYPO_ABORT;
    if (hypo_exited(repl->hypo, &repl->exit_status)) {
        repl->quitting = true;
    } else if (!aborted) {
        console_failure(repl->console, status);
        if (status != HYPO_INTERRUPTED)
            note_failure(repl);
    }
    return false;
}

static bool continues_statement(const char *waiting)
{
    const char *code = first_code(waiting);
    return strncmp(code, "|>", 2) == 0 ||
           (strncmp(code, "else", 4) == 0 && strchr(" \t\r\n{", code[4]));
}

/* A file's functions may call those further down, so a paste's may too. Gives how many of the
 * waiting lines make the text's names known, or 0. */
static size_t lines_that_declare(Repl *repl, const char *text)
{
    String trial = {0};
    HypoOutline outline = {.lacks_name = true};
    HypoStatus status = HYPO_ERROR;
    size_t lines = 0;
    string_puts(&trial, text);
    const char *at = input_waiting(&repl->input);
    while (*at && *at != ':' && lines < LINES_AHEAD &&
           (status == HYPO_INCOMPLETE || outline.lacks_name)) {
        size_t length = strcspn(at, "\n");
        length += at[length] == '\n';
        string_add(&trial, at, length);
        at += length;
        lines++;
        status = hypo_outline(repl->hypo, trial.chars, &outline);
    }
    string_free(&trial);
    return status == HYPO_OK ? lines : 0;
}

/* An indented line is taken without asking the parser, so that a long block is parsed once, and a
 * mistake in it is one error. */
static size_t lines_wanted(Repl *repl, const String *text, bool was_unfinished)
{
    const char *waiting = input_waiting(&repl->input);
    if (continues_statement(waiting) || (was_unfinished && (*waiting == ' ' || *waiting == '\t')))
        return 1;
    HypoOutline outline;
    HypoStatus status = hypo_outline(repl->hypo, text->chars, &outline);
    if (was_unfinished && status != HYPO_OK && *waiting == '}')
        return 1;
    return status == HYPO_INCOMPLETE ? 1
           : outline.lacks_name      ? lines_that_declare(repl, text->chars)
                                     : 0;
}

bool finish_statement(Repl *repl, String *text)
{
    Reading reading = GOT_LINE;
    for (size_t wanted = 0; reading == GOT_LINE && (wanted = lines_wanted(repl, text, wanted > 0));)
        for (size_t i = 0; i < wanted && reading == GOT_LINE; i++)
            reading = input_line(&repl->input, "  ... ", text);
    bool cancelled = was_interrupted();
    accept_interrupt(repl);
    if (reading == NO_MORE && repl->input.is_terminal)
        putchar('\n');
    return !cancelled;
}

static void begin_run(Repl *repl)
{
    repl->console->work_started = seconds_now();
    if (!repl->pause) {
        repl->pace = HYPO_CONTINUE;
        repl->last.text = NULL;
        repl->last.depth = 0;
    }
}

static bool starts_with_word(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0 && strchr("( \r\n", text[strlen(word)]);
}

/* After an input has failed that would work at the prompt of another language. */
static void suggest_command(Repl *repl, const char *text)
{
    if (*text == '?' || starts_with_word(text, "help"))
        console_error(repl->console,
                      "note: :help lists the commands, and :help NAME explains a name\n");
    else if (starts_with_word(text, "quit") || starts_with_word(text, "q"))
        console_error(repl->console, "note: :quit or Ctrl-D leaves\n");
}

double evaluate(Repl *repl, const char *text)
{
    char name[32];
    HypoValue *value;
    HypoOutline outline;
    snprintf(name, sizeof name, "<%zu>", ++repl->inputs);
    hypo_outline(repl->hypo, text, &outline);
    begin_run(repl);
    double start = seconds_now();
    HypoStatus status = hypo_eval(repl->hypo, name, text, &value);
    double seconds = seconds_now() - start;
    if (!report(repl, status)) {
        if (status == HYPO_ERROR)
            suggest_command(repl, text);
        return -1;
    }
    bool shown = hypo_kind(value) != HYPO_NIL;
    if (shown)
        print_value(repl, value);
    if (shown && !(repl->pause && repl->pause->reason == HYPO_AT_YIELD))
        report(repl, hypo_set(repl->hypo, "_", value));
    hypo_release(repl->hypo, value);
    if (!repl->pause)
        journal_add(repl, text, shown ? outline.last_start : 0, shown ? outline.last_end : 0);
    return seconds;
}

void load_file(Repl *repl, const char *path)
{
    begin_run(repl);
    if (report(repl, hypo_eval_file(repl->hypo, path, NULL)) && !repl->pause)
        journal_add_file(repl, path);
}

static void end_input(Repl *repl)
{
    if (repl->input.is_terminal)
        putchar('\n');
    repl->quitting = !repl->pause || repl->input.ended;
    repl->pace = HYPO_ABORT;
    repl->resuming = repl->pause != NULL;
}

/* `text` holds any `##` lines that came just before, and keeps one that comes now. */
static void take_line(Repl *repl, String *text)
{
    size_t before = text->length;
    Reading reading = input_line(&repl->input,
                                 before        ? "  ... "
                                 : repl->pause ? "step> "
                                               : "hypo> ",
                                 text);
    const char *line = string_text(text) + before;
    line += strspn(line, " \t\r\n");
    if (reading == CANCELLED)
        accept_interrupt(repl);
    else if (reading == NO_MORE)
        end_input(repl);
    else if (strncmp(line, "##", 2) == 0)
        return;
    else if (*line == ':')
        run_command(repl, text->chars + (line + 1 - text->chars));
    else if (!*line)
        repl->resuming = repl->pause != NULL;
    else if (*line != '#' && finish_statement(repl, text))
        evaluate(repl, text->chars);
    text->length = 0;
}

void converse(Repl *repl)
{
    String text = {0};
    while (!repl->quitting && !repl->resuming) {
        take_line(repl, &text);
        repl->quitting |= !flush_output();
    }
    repl->resuming = false;
    string_free(&text);
}

int run_repl(Console *console, const Opening *opening)
{
    Repl repl = {
        .console = console, .hypo = console->hypo, .input.is_terminal = isatty(STDIN_FILENO)};
    console->repl = &repl;
    if (repl.input.is_terminal && isatty(STDOUT_FILENO))
        repl.input.editor = editor_open(&repl);
    if (repl.input.is_terminal && !opening->code && !opening->path)
        puts("Hypo " HYPO_VERSION ". Type :help for help, and Ctrl-D to leave.");
    report(&repl, hypo_on_pause(repl.hypo, on_pause));
    if (opening->steps)
        report(&repl, hypo_pace(repl.hypo, HYPO_STEP));
    if (opening->code)
        evaluate(&repl, opening->code);
    else if (opening->path)
        load_file(&repl, opening->path);
    converse(&repl);
    console->repl = NULL;
    editor_close(repl.input.editor);
    if (repl.journal)
        fclose(repl.journal);
    string_free(&repl.input.queue);
    string_free(&repl.last.function);
    string_free(&repl.last.locals);
    return repl.exit_status;
}
