/* interp/cli/journal.c: the statements that have succeeded, and the script that :save makes of
 * them.
 *
 * They wait in a temporary file, so that a long session takes no more memory than a short one.
 * A script shows no value by itself and has no `_`, so the saved one prints and binds them. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interp/cli/repl.h"

typedef struct {
    size_t shown_start, shown_end;
    char *text;
    size_t room;
} Entry;

void journal_add(Repl *repl, const char *text, size_t shown_start, size_t shown_end)
{
    if (repl->entries++ == 0)
        repl->journal = tmpfile();
    if (repl->journal) {
        fwrite((size_t[]){shown_start, shown_end}, sizeof(size_t), 2, repl->journal);
        fwrite(text, 1, strlen(text) + 1, repl->journal);
    }
}

static bool read_entry(FILE *journal, Entry *entry)
{
    return fread(&entry->shown_start, sizeof(size_t), 1, journal) == 1 &&
           fread(&entry->shown_end, sizeof(size_t), 1, journal) == 1 &&
           getdelim(&entry->text, &entry->room, '\0', journal) > 0;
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

/* Whether an entry still to come uses the `_` that is current here. */
static bool is_used_later(FILE *journal)
{
    long here = ftell(journal);
    Entry later = {0};
    bool used = false;
    while (!used && !later.shown_end && read_entry(journal, &later))
        used = mentions_last_value(later.text);
    free(later.text);
    fseek(journal, here, SEEK_SET);
    return used;
}

/* The expression's bytes leave out any parentheses around it. */
static size_t statement_start(const Entry *entry)
{
    size_t start = entry->shown_start;
    for (size_t at = start; at > 0 && strchr(" \t\n(", entry->text[at - 1]); at--)
        start = entry->text[at - 1] == '(' ? at - 1 : start;
    return start;
}

static void write_entry(FILE *file, const Entry *entry, FILE *journal)
{
    const char *text = entry->text;
    const char *line_end = *text && text[strlen(text) - 1] == '\n' ? "" : "\n";
    if (!entry->shown_end) {
        fprintf(file, "%s%s", text, line_end);
    } else if (is_used_later(journal)) {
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
    FILE *journal = repl->journal;
    if (repl->entries > 0 && (!journal || fseek(journal, 0, SEEK_SET) != 0 || ferror(journal))) {
        complain(repl, "cannot save: the statements could not be kept in a temporary file");
        return;
    }
    char *script;
    size_t length;
    FILE *file = allocated(open_memstream(&script, &length));
    Entry entry = {0};
    while (journal && read_entry(journal, &entry))
        write_entry(file, &entry, journal);
    free(entry.text);
    bool whole = !ferror(file);
    allocated(fclose(file) == 0 && whole ? script : NULL);
    if (report(repl, hypo_write_file(repl->hypo, path, script, length)))
        printf("saved %zu statement%s to %s\n", repl->entries, repl->entries == 1 ? "" : "s", path);
    free(script);
    if (journal)
        fseek(journal, 0, SEEK_END);
}
