/* interp/cli/repl.h: what the parts of the REPL share. */
#ifndef HYPO_REPL_H
#define HYPO_REPL_H

#include "interp/cli/cli.h"

/* Text that grows. It starts zeroed, and running out of memory ends the program. */
typedef struct {
    char *chars;
    size_t length, capacity;
} String;

/* Standard input is read into a queue, so that one can look at what a paste has yet to bring. */
typedef struct {
    String queue;
    size_t taken;
    bool is_terminal, ended;
    struct Editor *editor; /* NULL unless output goes to the terminal too */
} Input;

/* What was on the screen at the last pause, so that the next shows only what is new. */
typedef struct {
    size_t depth;
    const char *text; /* only compared; NULL at the start of a run */
    String function, locals;
} LastPause;

typedef struct Repl {
    Console *console;
    Hypo *hypo;
    Input input;
    size_t inputs; /* which number them in messages */
    FILE *journal; /* made for the first entry */
    size_t entries;
    bool quitting;
    int exit_status;

    const HypoPause *pause; /* or NULL */
    bool has_paused;
    bool resuming;  /* a command has ended the pause */
    HypoPace pace;  /* the latest that was asked for */
    bool iterating; /* the run began with :iterate */
    size_t iterates, traced_lines;
    LastPause last;
} Repl;

typedef enum { GOT_LINE, CANCELLED, NO_MORE } Reading;

/* input.c */
void string_add(String *string, const char *chars, size_t length);
void string_puts(String *string, const char *text);
const char *string_text(const String *string);
void string_free(String *string);
/* Just after the terminal has left line mode, in which it keeps Ctrl-D as a zero byte. */
void input_take_typed_ahead(Input *input);
/* Waits until the queue holds a byte. */
Reading input_await(Input *input);
/* Adds the next line to `text`, with its line end. */
Reading input_line(Input *input, const char *prompt, String *text);
/* What has arrived already, or does within a moment. Valid until more is read. */
const char *input_waiting(Input *input);
/* Past blank lines and comments. */
const char *first_code(const char *text);

/* editor.c */
struct Editor *editor_open(Repl *repl);
void editor_close(struct Editor *editor);
Reading editor_line(struct Editor *editor, const char *prompt, String *text);
/* Follows a change of the window's size. After Ctrl-Z and `fg`, takes the terminal back and draws
 * the line again. */
void editor_resume(struct Editor *editor);
void print_columns(const char *lines);

/* history_file.c */
enum { HISTORY_LINES = 1000 };
/* Finds the path, which stays empty if there is to be no file, and reads the latest lines. */
void history_file_open(Hypo *hypo, String *path, String *lines);
/* If that fails it says so, and empties the path. */
void history_file_add(String *path, const char *line);

/* repl.c */
/* Shows the error, if there is one. False if there is. */
bool report(Repl *repl, HypoStatus status);
void complain(Repl *repl, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Reads on until the text is whole. False if that was cancelled. */
bool finish_statement(Repl *repl, String *text);
/* Runs the text, shows its value and binds that to `_` unless `_` is an iterate. Gives how long it
 * ran, or -1 on failure. */
double evaluate(Repl *repl, const char *text);
void load_file(Repl *repl, const char *path);
/* Takes statements and commands until the pause or the REPL ends. */
void converse(Repl *repl);

/* journal.c */
/* The two bound the expression whose value was shown, and are 0 if none was. */
void journal_add(Repl *repl, const char *text, size_t shown_start, size_t shown_end);
void journal_add_file(Repl *repl, const char *path);
void journal_save(Repl *repl, const char *path);

/* commands.c */
/* `line` starts after the colon. */
void run_command(Repl *repl, char *line);
void list_commands(const char *prefix, String *lines);

/* views.c */
void print_value(Repl *repl, const HypoValue *value);
HypoEach print_binding;
void print_place(const char *before, const HypoPlace *place);
/* Its line, and `reach` more on either side. */
void print_source(const HypoPlace *place, size_t reach);
void print_point(Repl *repl, const HypoPoint *point);
HypoPace on_pause(void *host, const HypoPause *pause);
int on_working(void *host, const HypoWorking *working);

#endif
