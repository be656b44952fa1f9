/* runtime/picture/gnuplot.c: starts gnuplot and collects its picture.
 *
 * All that it reads is in memory files before it starts. We only ever read from the one pipe, so
 * its death raises no SIGPIPE here, and neither side can wait for the other. */
#include "runtime/picture/gnuplot.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/signals.h"

/* The first four are gnuplot's descriptors of the same numbers. */
enum { COMMANDS, PICTURE, LOG, DATA, READING_END, CHANNELS };
enum { POLL_MILLISECONDS = 20, LOG_TAIL = 400, LONGEST_LINE = 500 };

/* Its last words show that it got through: a host that reaps children may take the exit status. */
#define FINISHED "finished\n"
static const char closing[] = "\nunset output\nprint 'finished'\n";

static bool fail_to_run(Context *cx, int error)
{
    return fail(cx, "cannot run gnuplot: %s", strerror(error));
}

/* Moves a descriptor clear of gnuplot's four, which a host that has closed its own leaves free. */
static int raised(int descriptor)
{
    if (descriptor < 0 || descriptor > DATA)
        return descriptor;
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, DATA + 1);
    close(descriptor);
    return copy;
}

static bool write_all(int descriptor, const void *bytes, size_t size)
{
    HeldSignals held = hold_write_signals(); /* RLIMIT_FSIZE holds for memory files too */
    ssize_t written = 0;
    for (size_t done = 0; written >= 0 && done < size; done += (size_t)written)
        written = write(descriptor, (const char *)bytes + done, size - done);
    drop_write_signals(&held);
    return written >= 0;
}

/* gnuplot 6.0.5 cuts a line of a file after 1023 bytes, and reads the rest as another command. A
 * backslash at the end continues a line in any version, even inside a text. */
static bool write_folded(int descriptor, const char *commands)
{
    bool ok = true;
    for (size_t length; ok && *commands; commands += length) {
        length = strcspn(commands, "\n");
        bool folds = length > LONGEST_LINE;
        length = folds ? LONGEST_LINE : length + (commands[length] == '\n');
        ok =
            write_all(descriptor, commands, length) && (!folds || write_all(descriptor, "\\\n", 2));
    }
    return ok;
}

static bool open_channels(int *channels, const char *commands, const void *data, size_t size)
{
    int ends[2] = {-1, -1};
    bool ok = pipe2(ends, O_CLOEXEC) == 0;
    for (int i = 0; i < CHANNELS; i++) {
        channels[i] = raised(i == READING_END ? ends[0]
                             : i == PICTURE   ? ends[1]
                                              : memfd_create("gnuplot", MFD_CLOEXEC));
        ok = ok && channels[i] >= 0;
    }
    return ok && write_all(channels[DATA], data, size) &&
           write_folded(channels[COMMANDS], commands) &&
           write_all(channels[COMMANDS], closing, strlen(closing)) &&
           lseek(channels[COMMANDS], 0, SEEK_SET) == 0;
}

/* The commands are named as a file, since on its standard input gnuplot goes on after an error. It
 * must not inherit the mask of a worker, which blocks every signal. */
static int spawn(pid_t *child, const posix_spawn_file_actions_t *actions)
{
    char *words[] = {"gnuplot", "--default-settings", "/dev/fd/0", NULL};
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, words[0], actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static bool start(Context *cx, const int *channels, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return fail_to_run(cx, error);
    for (int i = 0; i <= DATA && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, channels[i], i);
    if (!error)
        error = spawn(child, &actions);
    posix_spawn_file_actions_destroy(&actions);
    if (error == ENOENT)
        return fail(cx, "plot needs the program gnuplot, which is not on the PATH\n"
                        "note: on Debian, `apt install gnuplot-nox` installs it");
    return !error || fail_to_run(cx, error);
}

static bool collect(Context *cx, int descriptor, Buffer *picture)
{
    char block[1 << 14];
    while (keep_going(cx) && !picture->failed) {
        if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t length = read(descriptor, block, sizeof block);
        if (length == 0)
            return true;
        if (length > 0)
            buffer_add(picture, block, (size_t)length);
        else if (errno != EINTR)
            return fail_to_run(cx, errno);
    }
    return false;
}

/* It may hang after closing its output, so this wait too can be interrupted. */
static bool await_end(Context *cx, pid_t child, int *status)
{
    enum { NAP_MICROSECONDS = 200 };
    while (keep_going(cx)) {
        if (waitpid(child, status, WNOHANG) != 0)
            return true;
        usleep(NAP_MICROSECONDS);
    }
    return false;
}

static void put_down(pid_t child)
{
    kill(child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static bool check_finished(Context *cx, int log, int status)
{
    char tail[LOG_TAIL + 1] = "";
    off_t size = lseek(log, 0, SEEK_END);
    ssize_t length = pread(log, tail, LOG_TAIL, size > LOG_TAIL ? size - LOG_TAIL : 0);
    ssize_t mark = length - (ssize_t)strlen(FINISHED);
    if (mark >= 0 && strcmp(tail + mark, FINISHED) == 0)
        return true;
    if (WIFSIGNALED(status))
        return fail(cx, "gnuplot died: %s", strsignal(WTERMSIG(status)));
    while (length > 0 && tail[length - 1] == '\n')
        tail[--length] = '\0';
    const char *line = strrchr(tail, '\n');
    line = line ? line + 1 : tail;
    return fail(cx, "gnuplot stopped before the picture was done%s%s",
                *line ? "\nnote: it said: " : "", line + strspn(line, " "));
}

bool gnuplot_run(Context *cx, const char *commands, const void *data, size_t size, Buffer *picture)
{
    if (cx->runtime->no_files)
        return fail(cx, "cannot start gnuplot: the host program allows no other programs");
    int channels[CHANNELS], status = 0;
    pid_t child = 0;
    bool ok = (open_channels(channels, commands, data, size) || fail_to_run(cx, errno)) &&
              start(cx, channels, &child);
    if (ok) {
        close(channels[PICTURE]);
        channels[PICTURE] = -1;
        ok = collect(cx, channels[READING_END], picture) && await_end(cx, child, &status);
        if (!ok)
            put_down(child);
        /* Ctrl-C reaches gnuplot too, and may be what ended it. */
        ok = ok && keep_going(cx) && check_finished(cx, channels[LOG], status);
    }
    for (int i = 0; i < CHANNELS; i++)
        if (channels[i] >= 0)
            close(channels[i]);
    return ok;
}

void gnuplot_quote(Buffer *out, const char *text)
{
    buffer_puts(out, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        buffer_printf(out, "\\%03o", *at);
        /* gnuplot copies "&#x" into an SVG file as markup, so an unseen word joiner breaks it. */
        if (at[0] == '&' && at[1] == '#')
            buffer_puts(out, "\\342\\201\\240");
    }
    buffer_puts(out, "\"");
}
