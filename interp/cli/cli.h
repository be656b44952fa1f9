/* interp/cli/cli.h: what the parts of the command share. They are clients of hypo.h alone. */
#ifndef HYPO_CLI_H
#define HYPO_CLI_H

#include <stdbool.h>
#include <stdio.h>

#include "interp/hypo.h"

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130, EXIT_NO_READER = 141 };

/* The interpreter, and the state of the screen that it writes to. */
typedef struct {
    Hypo *hypo;
    double work_started;
    _Atomic bool shows_progress; /* the progress line is on the screen */
    struct Repl *repl;           /* or NULL */
} Console;

/* A row of the table in main.c. It gets the words after its name, and gives the exit status. */
typedef int Subcommand(Console *console, int count, char **words);

/* Ends the program over a wrong command line. */
_Noreturn void refuse(const char *complaint, const char *word);

/* models.c */
Subcommand predict_command, export_command;

/* console.c */
/* Makes Ctrl-C interrupt the interpreter, and shows its progress unless `quiet`. */
void console_open(Console *console, Hypo *hypo, bool quiet);
void console_close(Console *console);
/* False once any output has been lost. */
bool flush_output(void);
/* Gives the status to exit with, having reported any output that was lost. */
int finish_output(int exit_status);
/* Removes the progress line, as one must before writing by other means than these. */
void console_clear(Console *console);
/* The hook for what scripts print. */
int console_write(void *host, const char *text, size_t length);
/* The hook that describes standard output. */
HypoScreen console_screen(void *host);
/* Writes a text of help, whose first line is its heading. */
void console_help(Console *console, const HypoValue *help);
void console_error(Console *console, const char *message);
/* Shows the error of a call that failed, unless a closed pipe is what stopped it. */
void console_failure(Console *console, HypoStatus status);
/* Shows the error, if there is one, and gives the exit status. */
int conclude(Console *console, HypoStatus status);
double seconds_now(void);
int screen_width(int descriptor);
/* Whether Ctrl-C has been pressed since it was last forgotten. */
bool was_interrupted(void);
void forget_interrupt(void);
/* For a call that another follows, which would not hear of a Ctrl-C between the two. */
HypoStatus unless_interrupted(HypoStatus status);
/* Ends the program if the block is NULL. */
void *allocated(void *block);

typedef enum { PLAIN, STRONG, FAINT, ALARMING } Style;
/* Plain unless the stream is a screen and NO_COLOR is empty. */
void print_styled(FILE *stream, Style style, const char *text, size_t length);

static inline bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* repl.c */
/* What runs before the first prompt, if anything. */
typedef struct {
    const char *code, *path;
    bool steps;
} Opening;

int run_repl(Console *console, const Opening *opening);

#endif
