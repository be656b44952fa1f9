/* interp/cli/journal.c: the statements that have succeeded, and the script that :save makes of
 * them.
 *
 * A script shows no value by itself and has no `_`, so the saved one prints and binds them. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interp/cli/repl.h"

void journal_add(Repl *repl, const char *text, size_t shown_start, size_t shown_end)
{
    size_t count = repl->entries++;
    if ((count & (count - 1)) == 0)
        repl->journal = allocated(reallocarray(repl->journal, 2 * count + 1, sizeof(Entry)));
    repl->journal[count] = (Entry){allocated(strdup(text)), shown_start, shown_end};
}

/* By its whole path, since the script may be saved in any folder. */
void journal_add_file(Repl *repl, const char *path)
{
    char *whole = realpath(path, NULL);
    String statement = {0};
    string_puts(&statement, "import \"");
    for (const char *at = whole ? whole : path; *at; at++) {
        string_puts(&statement, *at == '"' || *at == '\\' ? "\\" : "");
        string_add(&statement, at, 1);
    }
    string_puts(&statement, "\"");
    journal_add(repl, statement.chars, 0, 0);
    string_free(&statement);
    free(whole);
}

void journal_free(Repl *repl)
{
    for (size_t i = 0; i < repl->entries; i++)
        free(repl->journal[i].text);
    free(repl->journal);
}

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

static bool mentions_last_value(const char *text)
{
    for (const char *at = text; (at = strchr(at, '_')); at++)
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[1]))
            return true;
    return false;
}

static bool is_used_later(const Entry *entry, const Entry *end)
{
    while (++entry < end) {
        if (mentions_last_value(entry->text))
            return true;
        if (entry->shown_end)
            return false;
    }
    return false;
}

/* The expression's bytes leave out any parentheses around it. */
static size_t statement_start(const Entry *entry)
{
    size_t start = entry->shown_start;
    for (size_t at = start; at > 0 && strchr(" \t\n(", entry->text[at - 1]); at--)
        start = entry->text[at - 1] == '(' ? at - 1 : start;
    return start;
}

static void write_entry(FILE *file, const Entry *entry, const Entry *end)
{
    const char *text = entry->text;
    const char *line_end = *text && text[strlen(text) - 1] == '\n' ? "" : "\n";
    if (!entry->shown_end) {
        fprintf(file, "%s%s", text, line_end);
    } else if (is_used_later(entry, end)) {
        size_t start = statement_start(entry);
        fprintf(file, "%.*slet _ = %s%sprint(_)\n", (int)start, text, text + start, line_end);
    } else {
        fprintf(file, "%.*sprint(%.*s)%s%s", (int)entry->shown_start, text,
                (int)(entry->shown_end - entry->shown_start), text + entry->shown_start,
                text + entry->shown_end, line_end);
    }
}

void journal_save(Repl *repl, const char *path)
{
    FILE *file = fopen(path, "w");
    for (size_t i = 0; file && i < repl->entries; i++)
        write_entry(file, repl->journal + i, repl->journal + repl->entries);
    bool lost = file && ferror(file);
    if (!file || fclose(file) != 0 || lost)
        complain(repl, "cannot write %s: %s", path, strerror(errno));
    else
        printf("saved %zu statement%s to %s\n", repl->entries, repl->entries == 1 ? "" : "s", path);
}
