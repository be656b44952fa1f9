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

typedef struct {
    const char *model, *file;
    bool probabilities;
    HypoTable table;
} Request;

static const struct option all_options[] = {
    {"keep", required_argument, NULL, 'k'},
    {"drop", required_argument, NULL, 'd'},
    {"unknown", required_argument, NULL, 'u'},
    {"encoding", required_argument, NULL, 'e'},
    {"separator", required_argument, NULL, 's'},
    {"decimal", required_argument, NULL, 'm'},
    {"header", required_argument, NULL, 'h'},
    {"probabilities", no_argument, NULL, 'p'},
    {0},
};

/* `keep` and `drop` have room for every word; they are NULL where no table is read. */
static Request read_request(int count, char **words, const char **keep, const char **drop)
{
    const struct option *options = all_options;
    while (!keep && options->val != 'p')
        options++;
    Request request = {.table = {.keep = keep, .drop = drop}};
    HypoTable *table = &request.table;
    count++, words--; /* getopt skips the first word, which is the name of the subcommand */
    optind = 0;
    for (int option; (option = getopt_long(count, words, ":", options, NULL)) != -1;) {
        if (option == 'p')
            request.probabilities = true;
        else if (option == 'k' && keep)
            keep[table->keep_count++] = optarg;
        else if (option == 'd' && drop)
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
        refuse("expected ", keep ? "MODEL DATA" : "MODEL OUT.c");
    request.model = words[optind];
    request.file = table->path = words[optind + 1];
    return request;
}

static HypoStatus load_model(Hypo *hypo, const Request *request, HypoValue **h)
{
    HypoStatus status = unless_interrupted(hypo_load(hypo, request->model, h));
    if (status != HYPO_OK || !request->probabilities)
        return status;
    HypoValue *loaded = *h, *probabilities;
    *h = NULL;
    status = hypo_get(hypo, "probabilities", &probabilities);
    if (status == HYPO_OK)
        status = unless_interrupted(hypo_call(hypo, probabilities, &loaded, 1, h));
    hypo_release(hypo, probabilities);
    hypo_release(hypo, loaded);
    return status;
}

int predict_command(Console *console, int count, char **words)
{
    const char *keep[count], *drop[count];
    Request request = read_request(count, words, keep, drop);
    HypoValue *h;
    HypoStatus status = load_model(console->hypo, &request, &h);
    if (status == HYPO_OK)
        status = hypo_predict_table(console->hypo, h, &request.table);
    hypo_release(console->hypo, h);
    return conclude(console, status);
}

int export_command(Console *console, int count, char **words)
{
    Request request = read_request(count, words, NULL, NULL);
    HypoValue *h;
    HypoStatus status = load_model(console->hypo, &request, &h);
    if (status == HYPO_OK)
        status = hypo_export(console->hypo, h, request.file);
    hypo_release(console->hypo, h);
    return conclude(console, status);
}
