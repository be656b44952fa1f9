/* tests/unit/command.h: runs the real command, through a shell or on a pseudo-terminal, in a
 * scratch folder. Nothing here sleeps: each wait is for output. */
#ifndef HYPO_TESTS_COMMAND_H
#define HYPO_TESTS_COMMAND_H

#include <criterion/criterion.h>
#include <limits.h>
#include <poll.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 120000, SCREEN_BYTES = 1 << 20 };

static char scratch[] = "/tmp/hypo-test-XXXXXX", repository[PATH_MAX];

/* The command lies two folders above the test program. */
static inline void enter_scratch(void)
{
    char *build = realpath("/proc/self/exe", NULL), *path;
    cr_assert(build && getcwd(repository, sizeof repository));
    *strstr(build, "/tests/unit/") = '\0';
    cr_assert(asprintf(&path, "%s:%s", build, getenv("PATH")) > 0);
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    setenv("PATH", path, 1);
    setenv("HOME", scratch, 1);
    setenv("TERM", "xterm", 1);
    setenv("NO_COLOR", "1", 1);
    setenv("LC_ALL", "C", 1);
    unsetenv("HYPO_HISTORY");
    unsetenv("EDITRC");
    free(path);
    free(build);
}

static inline void leave_scratch(void)
{
    char command[64];
    snprintf(command, sizeof command, "rm -r %s", scratch);
    cr_expect_eq(system(command), 0);
}

static inline void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Valid until the next call. */
static inline const char *read_file(const char *path)
{
    static char text[SCREEN_BYTES];
    FILE *file = fopen(path, "r");
    cr_assert_not_null(file, "%s", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

/* Standard output must be all of `out`, and standard error hold `error`, or be empty if that is. */
static inline void check_run(const char *line, int status, const char *out, const char *error)
{
    char command[1024];
    snprintf(command, sizeof command, "{ %s; } </dev/null >.out 2>.error", line);
    int ended = system(command);
    cr_expect_str_eq(read_file(".out"), out, "%s wrote:\n%s", line, read_file(".out"));
    const char *complaint = read_file(".error");
    cr_expect(*error ? strstr(complaint, error) != NULL : !*complaint, "%s said:\n%s", line,
              complaint);
    cr_expect(WIFEXITED(ended) && WEXITSTATUS(ended) == status, "%s ended with %#x", line, ended);
}

static struct {
    int descriptor;
    pid_t child;
    char text[SCREEN_BYTES]; /* all that it has shown, without carriage returns */
    size_t length, seen;
} terminal;

static inline void start_terminal(const char *line)
{
    char command[256];
    snprintf(command, sizeof command, "exec %s", line);
    terminal.length = terminal.seen = 0;
    terminal.text[0] = '\0';
    terminal.child =
        forkpty(&terminal.descriptor, NULL, NULL, &(struct winsize){.ws_row = 40, .ws_col = 100});
    cr_assert_geq(terminal.child, 0);
    if (terminal.child == 0) {
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
}

/* False once the command has ended. */
static inline bool read_terminal(void)
{
    char piece[4096];
    cr_assert_eq(poll(&(struct pollfd){terminal.descriptor, POLLIN, 0}, 1, PATIENCE_MS), 1,
                 "nothing follows:\n%s", terminal.text);
    ssize_t got = read(terminal.descriptor, piece, sizeof piece);
    cr_assert_lt(terminal.length + sizeof piece, SCREEN_BYTES);
    for (ssize_t i = 0; i < got; i++)
        if (piece[i] != '\r')
            terminal.text[terminal.length++] = piece[i];
    terminal.text[terminal.length] = '\0';
    return got > 0;
}

static inline void await(const char *wanted)
{
    const char *found;
    while (!(found = strstr(terminal.text + terminal.seen, wanted)))
        cr_assert(read_terminal(), "it ended without `%s`:\n%s", wanted, terminal.text);
    terminal.seen = (size_t)(found - terminal.text) + strlen(wanted);
}

static inline void press(const char *keys)
{
    cr_assert_eq(write(terminal.descriptor, keys, strlen(keys)), (ssize_t)strlen(keys));
}

static inline void say(const char *keys, const char *answer)
{
    press(keys);
    await(answer);
}

static inline int await_exit(void)
{
    int status;
    while (read_terminal())
        continue;
    close(terminal.descriptor);
    cr_assert_eq(waitpid(terminal.child, &status, 0), terminal.child);
    cr_assert(WIFEXITED(status), "it died of signal %d:\n%s", WTERMSIG(status), terminal.text);
    return WEXITSTATUS(status);
}

#endif
