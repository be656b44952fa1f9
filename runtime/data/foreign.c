/* runtime/data/foreign.c: names the formats that people mistake for a table of text. */
#include <strings.h>

#include "runtime/data/file.h"

typedef struct {
    const char *magic, *format, *remedy;
} Foreign;

static const char as_csv[] = "export the table as CSV";
static const char unpack[] = "unpack it first, or compress it with gzip";
static const char utf16[] = "read it with encoding = \"utf-16\"";
static const char download[] = "download the raw file";

static const Foreign foreign[] = {
    {"PK\3\4", "a workbook or a zip archive", "save the table as CSV, or unpack the archive"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook", "save the sheet as CSV"},
    {"PAR1\x15", "a Parquet file", as_csv},
    {"\x89HDF", "an HDF5 file", as_csv},
    {"SQLite format 3", "an SQLite database", as_csv},
    {"MATLAB 5.0 MAT", "a MATLAB file", as_csv},
    {"RDX3\n", "a workspace of R", as_csv},
    {"\x80\x04\x95", "a Python pickle", as_csv},
    {"\x80\x05\x95", "a Python pickle", as_csv},
    {"%PDF-", "a PDF document", as_csv},
    {"{\\rtf", "rich text", "save it as plain text"},
    {"\x93NUMPY", "a NumPy array", "read it with read_array"},
    {"\xff\xfe", "UTF-16, not UTF-8", utf16},
    {"\xfe\xff", "UTF-16, not UTF-8", utf16},
    {"BZh91AY", "compressed with bzip2", unpack},
    {"\xfd\x37zXZ", "compressed with xz", unpack},
    {"\x28\xb5\x2f\xfd", "compressed with zstd", unpack},
    {"version https://git-lfs", "a pointer of Git LFS", "fetch the file with `git lfs pull`"},
    {"<!doctype", "a web page", download},
    {"<html", "a web page", download},
    {"<table", "a web page", as_csv},
    {"<?xml", "XML", as_csv},
    {"@relation ", "an ARFF file", as_csv},
};

/* Past blank lines and, as in ARFF, comments that start with "% ". */
static const char *skip_preamble(const char *at)
{
    for (at += strspn(at, " \t\r\n"); at[0] == '%' && at[1] && strchr(" \r\n", at[1]);) {
        at += strcspn(at, "\r\n");
        at += strspn(at, " \t\r\n");
    }
    return at;
}

static bool is_json(const char *at)
{
    const char *inner = at + 1 + strspn(at + 1, " \t\r\n");
    return (*at == '{' && *inner == '"') || (*at == '[' && (*inner == '{' || *inner == '['));
}

bool file_check_text(Context *cx, const DataFile *file, size_t *start)
{
    enum { LOOKED_AT = 8 << 10, FIRST_BYTES = 64 };
    char head[LOOKED_AT + 2] = {0};
    size_t length = file->size < LOOKED_AT ? file->size : LOOKED_AT;
    if (!file_read(cx, file, 0, length, head))
        return false;
    *start = strncmp(head, "\ufeff", 3) == 0 ? 3 : 0;
    const char *text = skip_preamble(head + *start);
    for (const Foreign *kind = foreign; kind < foreign + COUNT_OF(foreign); kind++)
        if (strncasecmp(text, kind->magic, strlen(kind->magic)) == 0)
            return fail(cx, "%s is %s\nnote: %s", file->name, kind->format, kind->remedy);
    if (is_json(text))
        return fail(cx, "%s is JSON\nnote: %s", file->name, as_csv);
    if (length > 262 && memcmp(head + 257, "ustar", 5) == 0 && strlen(head) < 257)
        return fail(cx, "%s is a tar archive\nnote: unpack it first", file->name);
    if (memchr(head, 0, length < FIRST_BYTES ? length : FIRST_BYTES))
        return fail(cx,
                    "%s is not UTF-8 text: it holds zero bytes\nnote: read an array with "
                    "read_array, and UTF-16 with encoding = \"utf-16le\"",
                    file->name);
    return true;
}
