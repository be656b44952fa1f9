/* interp/cli/models.c: `hypo predict` and `hypo export`. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "interp/cli/cli.h"

static char one_character(const char *word)
{
    if (strcmp(word, "tab") == 0)
        return '\t';
    if (strlen(word) != 1)
        refuse("expected one character, not ", word);
    return *word;
}

static int is_second(const char *word, const char *first, const char *second, const char *complaint)
{
    if (strcmp(word, first) != 0 && strcmp(word, second) != 0)
        refuse(complaint, word);
    return strcmp(word, second) == 0;
}

/* `keep` and `drop` have room for every word. It gives the path of the model. */
static const char *read_options(int count, char **words, HypoTable *table, const char **keep,
                                const char **drop)
{
    static const struct option options[] = {
        {"keep", required_argument, NULL, 'k'},      {"drop", required_argument, NULL, 'd'},
        {"unknown", required_argument, NULL, 'u'},   {"encoding", required_argument, NULL, 'e'},
        {"separator", required_argument, NULL, 's'}, {"decimal", required_argument, NULL, 'm'},
        {"header", required_argument, NULL, 'h'},    {0},
    };
    *table = (HypoTable){.keep = keep, .drop = drop};
    optind = 0;
    for (int option; (option = getopt_long(count, words, ":", options, NULL)) != -1;) {
        if (option == 'k')
            keep[table->keep_count++] = optarg;
        else if (option == 'd')
            drop[table->drop_count++] = optarg;
        else if (option == 'u')
            table->unknown_is_missing =
                is_second(optarg, "error", "missing", "--unknown is error or missing, not ");
        else if (option == 'e')
            table->encoding = optarg;
        else if (option == 's' || option == 'm')
            *(option == 's' ? &table->separator : &table->decimal) = one_character(optarg);
        else if (option == 'h')
            table->header =
                is_second(optarg, "false", "true", "--header is true or false, not ") ? 1 : -1;
        else
            refuse(option == ':' ? "a value must follow " : "unknown option ", words[optind - 1]);
    }
    if (count - optind != 2)
        refuse("expected ", "MODEL DATA");
    table->path = words[optind + 1];
    return words[optind];
}

int predict_command(Console *console, int count, char **words)
{
    const char *keep[count], *drop[count];
    HypoTable table;
    HypoValue *h;
    /* getopt skips the first word, which is the name of the subcommand. */
    const char *path = read_options(count + 1, words - 1, &table, keep, drop);
    HypoStatus status = unless_interrupted(hypo_load(console->hypo, path, &h));
    if (status == HYPO_OK)
        status = hypo_predict_table(console->hypo, h, &table);
    hypo_release(console->hypo, h);
    return conclude(console, status);
}

int export_command(Console *console, int count, char **words)
{
    (void)count;
    HypoValue *h;
    HypoStatus status = unless_interrupted(hypo_load(console->hypo, words[0], &h));
    if (status == HYPO_OK)
        status = hypo_export(console->hypo, h, words[1]);
    hypo_release(console->hypo, h);
    return conclude(console, status);
}
