/* interp/cli/cli.h: what the parts of the command share. They are clients of hypo.h alone. */
#ifndef HYPO_CLI_H
#define HYPO_CLI_H

#include <stdbool.h>

#include "interp/hypo.h"

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

/* The interpreter, and the state of the screen that it writes to. */
typedef struct {
    Hypo *hypo;
    double work_started;
    _Atomic bool shows_progress; /* the progress line is on the screen */
} Console;

/* A row of the table in main.c. It gets the words after its name, and gives the exit status. */
typedef int Subcommand(Console *console, int count, char **words);

/* Ends the program over a wrong command line. */
_Noreturn void refuse(const char *complaint, const char *word);

/* console.c */
/* Makes Ctrl-C interrupt the interpreter, and shows its progress unless `quiet`. */
void console_open(Console *console, Hypo *hypo, bool quiet);
/* False if output was lost. */
bool console_close(Console *console);
/* Removes the progress line, as one must before writing by other means than these. */
void console_clear(Console *console);
/* The hook for what scripts print. */
int console_write(void *host, const char *text, size_t length);
/* The hook that describes standard output. */
HypoScreen console_screen(void *host);
/* Writes a text that the interpreter has given, and releases it. */
void console_put(Console *console, HypoValue *text);
/* Shows the error, if there is one, and gives the exit status. */
int conclude(Console *console, HypoStatus status);
double seconds_now(void);
int screen_width(int descriptor);

#endif
