/* interp/cli/main.c: the command line. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interp/cli/cli.h"

static int check_command(Console *console, int count, char **words)
{
    HypoStatus status = HYPO_OK;
    for (int i = 0; i < count && status == HYPO_OK; i++)
        status = unless_interrupted(hypo_check_file(console->hypo, words[i]));
    return conclude(console, status);
}

static int doc_command(Console *console, int count, char **words)
{
    bool of_file = count == 2 || (count == 1 && strpbrk(words[0], "./"));
    HypoValue *help;
    const char *names;
    HypoStatus status = of_file ? hypo_help_file(console->hypo, words[0], words[1], &help)
                                : hypo_help(console->hypo, words[0], &help);
    if (status == HYPO_OK && count > 0)
        console_help(console, help);
    else if (status == HYPO_OK && hypo_to_text(console->hypo, help, &names) == HYPO_OK)
        fputs(names, stdout);
    hypo_release(console->hypo, help);
    return conclude(console, status);
}

typedef struct {
    const char *name, *arguments, *summary;
    int least, most; /* words after the name */
    Subcommand *run;
} SubcommandRow;

static const SubcommandRow subcommands[] = {
    {"check", "FILE.ml...", "check syntax and names, without running", 1, INT_MAX, check_command},
    {"doc", "[FILE.ml] [NAME]", "show the help of a name, or list them all", 0, 2, doc_command},
    {"predict", "MODEL DATA [OPTION...]", "print a saved model's predictions as CSV", 2, INT_MAX,
     predict_command},
    {"export", "MODEL OUT.c [--probabilities]", "write a saved model as C", 2, 3, export_command},
    {0},
};

typedef struct {
    HypoOptions options;
    const char *code;
    bool quiet, stays, steps;
    const SubcommandRow *subcommand;
    int count;
    char **words; /* what follows the options */
} Command;

static void print_usage(void)
{
    puts("usage: hypo [OPTION...]                    start the REPL\n"
         "       hypo [OPTION...] FILE.ml [ARG...]   run a script\n"
         "       hypo [OPTION...] -e CODE [ARG...]   run some code");
    for (const SubcommandRow *row = subcommands; row->name; row++) {
        enum { SUMMARY_COLUMN = 43 };
        int used = printf("       hypo %s %s", row->name, row->arguments);
        bool fits = used < SUMMARY_COLUMN;
        printf("%s%*s%s\n", fits ? "" : "\n", SUMMARY_COLUMN - (fits ? used : 0), "", row->summary);
    }
    puts("\n"
         "  -i            stay in the REPL after the script or the code\n"
         "  --step        likewise, and pause before its first statement\n"
         "  --seed N      start the random numbers from N (default 0)\n"
         "  --threads N   use N threads (default: HYPO_THREADS, or else every core)\n"
         "  --quiet       show no progress\n"
         "  --help, --version\n"
         "\n"
         "Options of predict:\n"
         "  --probabilities      give the probability of each label, in place of a prediction\n"
         "  --keep COLUMN        copy a column, such as an id, to the output\n"
         "  --drop COLUMN        leave a column out of the inputs\n"
         "  --unknown missing    read a text that the model has not seen as a missing cell\n"
         "  --encoding NAME, --separator MARK, --decimal MARK, --header true|false");
}

static Console the_console;

static _Noreturn void leave(int exit_status)
{
    console_close(&the_console);
    exit_status = finish_output(exit_status);
    hypo_close(the_console.hypo);
    exit(exit_status);
}

_Noreturn void refuse(const char *complaint, const char *word)
{
    fprintf(stderr, "hypo: %s%s\nTry 'hypo --help'.\n", complaint, word);
    leave(EXIT_USAGE);
}

static const SubcommandRow *find_subcommand(int count, char **words)
{
    for (const SubcommandRow *row = subcommands; count > 0 && row->name; row++) {
        if (strcmp(words[0], row->name) != 0)
            continue;
        if (count == 2 && strcmp(words[1], "--help") == 0) {
            print_usage();
            leave(EXIT_SUCCESS);
        }
        if (count - 1 < row->least)
            refuse("expected ", row->arguments);
        if (count - 1 > row->most)
            refuse("unexpected ", words[1 + row->most]);
        return row;
    }
    return NULL;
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
        {"seed", required_argument, NULL, 's'},
        {"threads", required_argument, NULL, 't'},
        {"quiet", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {"step", no_argument, NULL, 'p'},
        {0},
    };
    Command command = {
        .options = {.write = console_write, .host = &the_console, .screen = console_screen}};
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "+:e:hi", options, NULL)) != -1;) {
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
        case 'i':
        case 'p':
            command.stays = true;
            command.steps |= option == 'p';
            break;
        case 'q':
            command.quiet = true;
            break;
        case 'h':
            print_usage();
            leave(EXIT_SUCCESS);
        case 'v':
            puts("Hypo " HYPO_VERSION);
            leave(EXIT_SUCCESS);
        default:
            refuse(option == ':' ? "a value must follow " : "unknown option ", argv[optind - 1]);
        }
    }
    command.count = argc - optind;
    command.words = argv + optind;
    command.subcommand = command.code ? NULL : find_subcommand(command.count, command.words);
    if (command.steps && !command.code && command.count == 0)
        refuse("name a script to step through", "");
    if (command.stays && command.subcommand)
        refuse("-i and --step go with a script, not with ", command.subcommand->name);
    return command;
}

static int run(Console *console, const Command *command)
{
    if (command->subcommand)
        return command->subcommand->run(console, command->count - 1, command->words + 1);
    Hypo *hypo = console->hypo;
    const char *path = command->code ? NULL : command->words[0];
    int skipped = path ? 1 : 0;
    HypoStatus status = hypo_set_args(hypo, (size_t)(command->count - skipped),
                                      (const char *const *)command->words + skipped);
    status = unless_interrupted(status);
    if (status == HYPO_OK && (command->stays || (!command->code && !path)))
        return run_repl(console, &(Opening){command->code, path, command->steps});
    if (status == HYPO_OK)
        status = command->code ? hypo_eval(hypo, "-e", command->code, NULL)
                               : hypo_eval_file(hypo, path, NULL);
    return conclude(console, status);
}

/* A standard stream that is closed would lend its number to the next file, and print into that. Its
 * stand-in can be neither read nor written. */
static void occupy_closed_streams(void)
{
    int descriptor;
    while ((descriptor = open("/", O_PATH)) >= 0 && descriptor <= STDERR_FILENO)
        continue;
    close(descriptor);
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    Command command = read_command(argc, argv);
    setenv("OPENBLAS_NUM_THREADS", "1", 1); /* its idle workers would spin against ours */
    console_open(&the_console, allocated(hypo_open(&command.options)), command.quiet);
    leave(run(&the_console, &command));
}
