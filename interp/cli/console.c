/* interp/cli/console.c: output, errors, the progress line and Ctrl-C. */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "interp/cli/cli.h"

static Hypo *volatile interruptible;
static atomic_bool interrupted;
static atomic_int output_error; /* why output was first lost, or 0 */

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = true;
    if (interruptible)
        hypo_interrupt(interruptible); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

bool was_interrupted(void)
{
    return interrupted;
}

void forget_interrupt(void)
{
    interrupted = false;
}

HypoStatus unless_interrupted(HypoStatus status)
{
    return status == HYPO_OK && interrupted ? HYPO_INTERRUPTED : status;
}

void *allocated(void *block)
{
    if (block)
        return block;
    fputs("hypo: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int screen_width(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

static void describe_progress(FILE *line, const HypoProgress *progress)
{
    for (const char *at = progress->task; *at; at++)
        fputc((unsigned char)*at < ' ' ? ' ' : *at, line);
    fprintf(line, ": step %zu", progress->step);
    if (progress->steps)
        fprintf(line, " of %zu", progress->steps);
    if (!isnan(progress->loss))
        fprintf(line, ", loss %.5g", progress->loss);
    if (!(progress->rate > 0))
        return;
    fprintf(line, ", %.*f/s", progress->rate < 10 ? 2 : 0, progress->rate);
    if (progress->steps <= progress->step)
        return;
    double left = ceil((double)(progress->steps - progress->step) / progress->rate);
    if (left < 100)
        fprintf(line, ", %.0f s left", left);
    else if (left < 6000)
        fprintf(line, ", %.0f min left", left / 60);
    else
        fprintf(line, ", %.3g h left", left / 3600);
}

static void show_progress(void *host, const HypoProgress *progress)
{
    Console *console = host;
    char text[200] = "";
    FILE *line =
        seconds_now() - console->work_started < 1 ? NULL : fmemopen(text, sizeof text, "w");
    if (!line)
        return;
    describe_progress(line, progress);
    fclose(line);
    fprintf(stderr, "\r%.*s\033[K", screen_width(STDERR_FILENO) - 1, text);
    console->shows_progress = true;
}

static bool is_screen(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

void console_open(Console *console, Hypo *hypo, bool quiet)
{
    console->hypo = interruptible = hypo;
    console->work_started = seconds_now();
    if (!quiet && is_screen(STDERR_FILENO))
        hypo_on_progress(hypo, show_progress);
    /* Without SA_RESTART, so that Ctrl-C also ends a wait for input. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    /* A write then fails, and files that are half written are removed on the way out. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void console_close(Console *console)
{
    interruptible = NULL;
    console_clear(console);
}

/* Follows a write, and gives the cause if it failed. What Ctrl-C cut short is not missed. When
 * nobody reads any more the script is interrupted, since it could catch an error and go on. */
static int check_output(void)
{
    if (!ferror(stdout))
        return 0;
    int cause = errno ? errno : EIO;
    clearerr(stdout);
    if (!interrupted && !output_error)
        output_error = cause;
    if (cause == EPIPE && interruptible)
        hypo_interrupt(interruptible);
    return cause;
}

bool flush_output(void)
{
    fflush(stdout);
    check_output();
    return !output_error;
}

int finish_output(int exit_status)
{
    if (flush_output())
        return exit_status;
    if (output_error == EPIPE)
        return exit_status && exit_status != EXIT_INTERRUPTED ? exit_status : EXIT_NO_READER;
    fprintf(stderr, "hypo: output was lost: %s\n", strerror(output_error));
    return exit_status ? exit_status : EXIT_FAILURE;
}

void console_clear(Console *console)
{
    if (console->shows_progress && atomic_exchange(&console->shows_progress, false))
        fputs("\r\033[K", stderr);
}

int console_write(void *host, const char *text, size_t length)
{
    console_clear(host);
    fwrite(text, 1, length, stdout);
    return check_output();
}

static bool takes_colour(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && is_screen(descriptor);
}

HypoScreen console_screen(void *host)
{
    (void)host;
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (HypoScreen){size.ws_col, size.ws_row, takes_colour(STDOUT_FILENO)};
}

void print_styled(FILE *stream, Style style, const char *text, size_t length)
{
    static const char *const codes[] = {
        [STRONG] = "\033[1m", [FAINT] = "\033[36m", [ALARMING] = "\033[1;31m"};
    bool styled = style != PLAIN && takes_colour(fileno(stream));
    fprintf(stream, "%s%.*s%s", styled ? codes[style] : "", (int)length, text,
            styled ? "\033[0m" : "");
}

static void print_headed(FILE *stream, Style style, const char *text)
{
    size_t heading = strcspn(text, "\n");
    print_styled(stream, style, text, heading);
    fputs(text + heading, stream);
}

void console_help(Console *console, const HypoValue *help)
{
    const char *text;
    if (hypo_to_text(console->hypo, help, &text) == HYPO_OK)
        print_headed(stdout, STRONG, text);
}

void console_error(Console *console, const char *message)
{
    console_clear(console);
    flush_output();
    print_headed(stderr, ALARMING, message);
}

void console_failure(Console *console, HypoStatus status)
{
    if (status != HYPO_INTERRUPTED || output_error != EPIPE)
        console_error(console, hypo_error(console->hypo));
}

int conclude(Console *console, HypoStatus status)
{
    int exit_status = status == HYPO_INTERRUPTED ? EXIT_INTERRUPTED : EXIT_FAILURE;
    console_clear(console);
    if (status == HYPO_OK)
        return EXIT_SUCCESS;
    if (!hypo_exited(console->hypo, &exit_status))
        console_failure(console, status);
    return exit_status;
}
