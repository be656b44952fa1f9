/* interp/cli/main.c: the command. It is a client of hypo.h and of nothing else. */
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interp/hypo.h"

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

static const char usage[] =
    "usage: hypo [OPTION...] FILE.ml [ARG...]   run a script\n"
    "       hypo [OPTION...] -e CODE [ARG...]   run some code\n"
    "       hypo check FILE.ml...               check syntax and names, without running\n"
    "       hypo doc [NAME]                     show the help of a library name, or list them all\n"
    "\n"
    "  --seed N      start the random numbers from N (default 0)\n"
    "  --threads N   use N threads (default: HYPO_THREADS, or else every core)\n"
    "  --quiet       show no progress\n"
    "  --help, --version\n";

typedef struct {
    HypoOptions options;
    const char *code;
    bool quiet;
    int count;
    char **words; /* what follows the options */
} Command;

static Hypo *volatile interruptible;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    if (interruptible)
        hypo_interrupt(interruptible); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

static int write_output(void *host, const char *text, size_t length)
{
    (void)host;
    return fwrite(text, 1, length, stdout) == length ? 0 : errno;
}

static _Noreturn void refuse(const char *complaint, const char *word)
{
    fprintf(stderr, "hypo: %s%s\nTry 'hypo --help'.\n", complaint, word);
    exit(EXIT_USAGE);
}

static unsigned long long whole_number(const char *word, unsigned long long least,
                                       unsigned long long most, const char *complaint)
{
    char *end;
    errno = 0;
    unsigned long long n = strtoull(word, &end, 10);
    if (*word < '0' || *word > '9' || *end || errno || n < least || n > most)
        refuse(complaint, word);
    return n;
}

static Command read_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"seed", required_argument, NULL, 's'}, {"threads", required_argument, NULL, 't'},
        {"quiet", no_argument, NULL, 'q'},      {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},    {0},
    };
    Command command = {.options.write = write_output};
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "+:e:h", options, NULL)) != -1;) {
        switch (option) {
        case 'e':
            command.code = optarg;
            break;
        case 's':
            command.options.seed =
                whole_number(optarg, 0, ~0ULL, "the seed must be a whole number, not ");
            break;
        case 't':
            command.options.threads =
                (int)whole_number(optarg, 1, 256, "there can be 1 to 256 threads, not ");
            break;
        case 'q':
            command.quiet = true;
            break;
        case 'h':
        case 'v':
            fputs(option == 'h' ? usage : "Hypo " HYPO_VERSION "\n", stdout);
            exit(EXIT_SUCCESS);
        default:
            refuse(option == ':' ? "a value must follow " : "unknown option ", argv[optind - 1]);
        }
    }
    command.count = argc - optind;
    command.words = argv + optind;
    return command;
}

static HypoStatus show_help(Hypo *hypo, const char *name)
{
    HypoValue *help;
    const char *text;
    HypoStatus status = hypo_help(hypo, name, &help);
    if (status == HYPO_OK && (status = hypo_to_text(hypo, help, &text)) == HYPO_OK)
        fputs(text, stdout);
    hypo_release(hypo, help);
    return status;
}

static HypoStatus run(Hypo *hypo, const Command *command)
{
    char **words = command->words;
    HypoStatus status = HYPO_OK;
    if (!command->code && strcmp(words[0], "doc") == 0)
        return show_help(hypo, words[1]);
    if (!command->code && strcmp(words[0], "check") == 0) {
        while (status == HYPO_OK && *++words)
            status = hypo_check_file(hypo, *words);
        return status;
    }
    int skipped = command->code ? 0 : 1;
    status = hypo_set_args(hypo, (size_t)(command->count - skipped),
                           (const char *const *)words + skipped);
    if (status != HYPO_OK)
        return status;
    return command->code ? hypo_eval(hypo, "-e", command->code, NULL)
                         : hypo_eval_file(hypo, words[0], NULL);
}

static void check_words(const Command *command)
{
    if (command->code)
        return;
    if (command->count == 0)
        refuse("name a script to run", "");
    if (strcmp(command->words[0], "check") == 0 && command->count == 1)
        refuse("name a script to check", "");
    if (strcmp(command->words[0], "doc") == 0 && command->count > 2)
        refuse("doc takes one name; unexpected ", command->words[2]);
}

int main(int argc, char **argv)
{
    Command command = read_command(argc, argv);
    check_words(&command);
    setenv("OPENBLAS_NUM_THREADS", "1", 1); /* its idle workers would spin against ours */
    Hypo *hypo = interruptible = hypo_open(&command.options);
    if (!hypo) {
        fputs("hypo: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    /* Without SA_RESTART, so that Ctrl-C also ends a wait for input. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);

    HypoStatus status = run(hypo, &command);
    int exit_status = status == HYPO_OK            ? EXIT_SUCCESS
                      : status == HYPO_INTERRUPTED ? EXIT_INTERRUPTED
                                                   : EXIT_FAILURE;
    bool unwritten = fflush(stdout) != 0;
    if (status != HYPO_OK && !hypo_exited(hypo, &exit_status)) {
        fputs(hypo_error(hypo), stderr);
    } else if (unwritten) {
        perror("hypo: cannot print");
        exit_status = EXIT_FAILURE;
    }
    interruptible = NULL;
    hypo_close(hypo);
    return exit_status;
}
