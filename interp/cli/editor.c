/* interp/cli/editor.c: editing, history and completion, through libedit. */
#include <glob.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "interp/cli/repl.h"

typedef struct Editor {
    Repl *repl;
    EditLine *line;
    History *history;
    String history_path;
    const char *prompt;
    const String *earlier; /* the lines of the statement so far */
} Editor;

static volatile sig_atomic_t continued, resized;

/* libedit's handlers each serve once in a line, since only its own reader installs them again. */
static void on_signal(int signal_number)
{
    *(signal_number == SIGCONT ? &continued : &resized) = true;
}

static Editor *editor_of(EditLine *line)
{
    void *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *give_prompt(EditLine *line)
{
    return editor_of(line)->prompt;
}

/* A byte that is no part of a character is dropped. */
static int give_character(EditLine *line, wchar_t *character)
{
    Input *input = &editor_of(line)->repl->input;
    mbstate_t state = {0};
    Reading reading;
    while ((reading = input_await(input)) == GOT_LINE) {
        size_t used = mbrtowc(character, input->queue.chars + input->taken++, 1, &state);
        if (used <= 1)
            return 1;
        if (used == (size_t)-1)
            state = (mbstate_t){0};
    }
    *character = L'\0';
    return reading == CANCELLED ? -1 : 0;
}

void print_columns(const char *lines)
{
    int widest = 0, column = 0, screen = screen_width(STDOUT_FILENO);
    for (const char *at = lines, *end; (end = strchr(at, '\n')); at = end + 1)
        widest = end - at > widest ? (int)(end - at) : widest;
    for (const char *at = lines, *end; (end = strchr(at, '\n')); at = end + 1) {
        bool last = !end[1] || (++column + 1) * (widest + 2) > screen;
        int padding = last ? 0 : widest + 2;
        for (const char *byte = at; !last && byte < end; byte++)
            padding -= !continues_character(*byte);
        printf("%.*s%*s%s", (int)(end - at), at, padding, "", last ? "\n" : "");
        column = last ? 0 : column;
    }
}

/* Gives the start of the last part of the path, which is what the lines finish. */
static const char *list_paths(const char *typed, String *lines)
{
    String pattern = {0};
    for (const char *at = typed; *at; at++) {
        string_puts(&pattern, strchr("*?[\\", *at) ? "\\" : "");
        string_add(&pattern, at, 1);
    }
    string_puts(&pattern, "*");
    const char *slash = strrchr(typed, '/'), *name = slash ? slash + 1 : typed;
    glob_t found = {0};
    glob(pattern.chars, GLOB_MARK, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        string_puts(lines, found.gl_pathv[i] + (name - typed));
        string_puts(lines, "\n");
    }
    globfree(&found);
    string_free(&pattern);
    return name;
}

/* Where the text that is open at the end of the line starts, or NULL. */
static const char *open_text(const char *line)
{
    const char *start = NULL;
    for (const char *at = line; *at; at++) {
        if (*at == '"')
            start = start ? NULL : at + 1;
        at += *at == '\\' && at[1];
    }
    return start;
}

/* `line` is the last of `text`. Gives the start of the word that the lines finish. */
static const char *list_completions(Hypo *hypo, const char *text, const char *line, String *lines)
{
    if (*line == ':' && !strchr(line, ' ')) {
        list_commands(line + 1, lines);
        return line + 1;
    }
    if (strncmp(line, ":load ", 6) == 0 || strncmp(line, ":save ", 6) == 0)
        return list_paths(line + 5 + strspn(line + 5, " \""), lines);
    if (open_text(line))
        return list_paths(open_text(line), lines);
    HypoValue *words;
    const char *chars;
    size_t start = 0;
    if (hypo_complete(hypo, text, &start, &words) == HYPO_OK &&
        hypo_to_text(hypo, words, &chars) == HYPO_OK)
        string_puts(lines, chars);
    hypo_release(hypo, words);
    return text + start;
}

static size_t common_length(const char *lines)
{
    size_t length = strcspn(lines, "\n");
    for (const char *other = lines; *other; other = strchr(other, '\n') + 1)
        while (strncmp(lines, other, length) != 0 || continues_character(lines[length]))
            length--;
    return length;
}

/* At the start of a line, or between words of a paste, a tab is only space. */
static bool is_spacing(Input *input, const char *line)
{
    const char *waiting = string_text(&input->queue) + input->taken;
    return !line[strspn(line, " \t")] ||
           (*waiting && (strchr("\t#=", *waiting) || strchr(" \t,=", line[strlen(line) - 1])));
}

static unsigned char insert_completion(EditLine *line, const char *typed, String *words)
{
    size_t common = common_length(string_text(words));
    if (words->length == 0)
        return CC_REFRESH_BEEP;
    if (common > strlen(typed)) {
        words->chars[common] = '\0';
        el_insertstr(line, words->chars + strlen(typed));
        return CC_REFRESH;
    }
    if (common + 1 == words->length)
        return CC_REFRESH;
    putchar('\n');
    print_columns(words->chars);
    return CC_REDISPLAY;
}

static unsigned char complete(EditLine *line, int key)
{
    (void)key;
    Editor *editor = editor_of(line);
    const LineInfo *info = el_line(line);
    String text = {0}, words = {0};
    string_puts(&text, string_text(editor->earlier));
    string_add(&text, info->buffer, (size_t)(info->cursor - info->buffer));
    const char *own = text.chars + editor->earlier->length;
    unsigned char outcome = CC_REFRESH;
    if (is_spacing(&editor->repl->input, own))
        el_insertstr(line, open_text(own) ? "\t" : "  ");
    else
        outcome = insert_completion(
            line, list_completions(editor->repl->hypo, text.chars, own, &words), &words);
    string_free(&text);
    string_free(&words);
    return outcome;
}

static void open_history(Editor *editor)
{
    HistEvent event;
    String lines = {0};
    editor->history = allocated(history_init());
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    history_file_open(editor->repl->hypo, &editor->history_path, &lines);
    for (char *rest = lines.chars, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            history(editor->history, &event, H_ENTER, line);
    string_free(&lines);
    el_set(editor->line, EL_HIST, history, editor->history);
}

/* It is written at once, so that a session that is killed loses nothing. */
static void remember(Editor *editor, const char *line)
{
    char *entry = allocated(strndup(line, strcspn(line, "\n")));
    HistEvent event;
    if (entry[strspn(entry, " ")] && history(editor->history, &event, H_ENTER, entry) > 0)
        history_file_add(&editor->history_path, entry);
    free(entry);
}

Editor *editor_open(Repl *repl)
{
    static const char *const keys[][2] = {
        {"^I", "complete"},
        {"^R", "em-inc-search-prev"},
        {"^W", "ed-delete-prev-word"},
        {"\\e[1~", "ed-move-to-beg"},
        {"\\e[4~", "ed-move-to-end"},
        {"\\e[3~", "ed-delete-next-char"},
        {"\\e[1;5C", "em-next-word"},
        {"\\e[1;5D", "ed-prev-word"},
    };
    setlocale(LC_CTYPE, "C.UTF-8"); /* as scripts are, whatever the environment says */
    Editor *editor = allocated(calloc(1, sizeof(Editor)));
    editor->repl = repl;
    EditLine *line = editor->line = allocated(el_init("hypo", stdin, stdout, stderr));
    el_set(line, EL_CLIENTDATA, editor);
    el_set(line, EL_PROMPT, give_prompt);
    el_set(line, EL_GETCFN, give_character);
    el_set(line, EL_SIGNAL, 1);
    el_set(line, EL_EDITOR, "emacs");
    el_wset(line, EL_ADDFN, L"complete", L"Complete the word", complete); /* el_set would leak */
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        el_set(line, EL_BIND, keys[i][0], keys[i][1], NULL);
    const struct sigaction noting = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGCONT, &noting, NULL);
    sigaction(SIGWINCH, &noting, NULL);
    el_source(line, NULL);
    open_history(editor);
    return editor;
}

void editor_close(Editor *editor)
{
    if (!editor)
        return;
    el_end(editor->line);
    history_end(editor->history);
    string_free(&editor->history_path);
    free(editor);
}

void editor_resume(Editor *editor)
{
    if (resized) {
        resized = false;
        el_resize(editor->line);
    }
    if (!continued)
        return;
    continued = false;
    el_set(editor->line, EL_PREP_TERM, 0);
    el_set(editor->line, EL_PREP_TERM, 1);
    el_set(editor->line, EL_REFRESH);
}

Reading editor_line(Editor *editor, const char *prompt, String *text)
{
    int count;
    continued = resized = false;
    editor->prompt = prompt;
    editor->earlier = text;
    el_set(editor->line, EL_PREP_TERM, 1); /* before the prompt invites any key */
    input_take_typed_ahead(&editor->repl->input);
    const char *line = el_gets(editor->line, &count);
    if (was_interrupted())
        return CANCELLED;
    if (!line)
        return NO_MORE;
    string_puts(text, line);
    remember(editor, line);
    return GOT_LINE;
}
