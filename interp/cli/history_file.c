/* interp/cli/history_file.c: the lines that have been typed, kept from one session to the next.
 *
 * libedit would empty the file and write it anew for each line, so a full disk would lose it all,
 * and two sessions each other's lines. Here lines are only added, and a long file is cut safely. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "interp/cli/repl.h"

static const char *last_lines(const String *text, size_t count)
{
    const char *first = string_text(text), *at = first + text->length;
    while (at > first && (at[-1] != '\n' || count-- > 0))
        at--;
    return at;
}

static void read_lines(Hypo *hypo, const char *path, String *lines)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    String all = {0};
    char piece[BUFSIZ];
    for (size_t got; (got = fread(piece, 1, sizeof piece, file)) > 0;)
        string_add(&all, piece, got);
    string_puts(lines, last_lines(&all, HISTORY_LINES));
    if (!ferror(file) && last_lines(&all, (size_t)2 * HISTORY_LINES) > string_text(&all))
        hypo_write_file(hypo, path, lines->chars, lines->length);
    fclose(file);
    string_free(&all);
}

void history_file_open(Hypo *hypo, String *path, String *lines)
{
    const char *named = getenv("HYPO_HISTORY"), *home = getenv("HOME");
    struct stat status;
    if (named || home) {
        string_puts(path, named ? named : home);
        string_puts(path, named ? "" : "/.hypo_history");
    }
    if (stat(string_text(path), &status) == 0 && !S_ISREG(status.st_mode))
        path->length = 0;
    read_lines(hypo, string_text(path), lines);
}

void history_file_add(String *path, const char *line)
{
    if (path->length == 0)
        return;
    int file = open(path->chars, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || dprintf(file, "%s\n", line) < 0) {
        fprintf(stderr, "note: the history is not kept: cannot write %s: %s\n", path->chars,
                strerror(errno));
        path->length = 0;
    }
    if (file >= 0)
        close(file);
}
