/* runtime/data/file.c: opening, unzipping and converting input; replacing output safely. */
#include "runtime/data/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { STEP = 64 << 10, VIEW_PADDING = 32, WRITE_STEP = 4 << 20 };

static bool fail_system(Context *cx, const char *verb, const char *name)
{
    char room[128];
    int cause = errno;
    return keep_going(cx) &&
           fail(cx, "cannot %s %s: %s", verb, name, strerror_r(cause, room, sizeof room));
}

static bool check_permitted(Context *cx, const char *path)
{
    return !cx->runtime->no_files ||
           fail(cx, "cannot open %s: the host program allows no access to files", path);
}

static const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static bool open_input(Context *cx, const char *path, int *descriptor)
{
    if (!check_permitted(cx, path))
        return false;
    *descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : open(path, O_RDONLY | O_CLOEXEC);
    return *descriptor >= 0 || fail_system(cx, "open", input_name(path));
}

/* Takes over the descriptor. zlib passes on unchanged what is not gzipped. */
static bool feed_start(Context *cx, Feed *feed, int descriptor)
{
    feed->stream = gzdopen(descriptor, "rb");
    if (!feed->stream) {
        close(descriptor);
        return fail_no_memory(cx, STEP);
    }
    gzbuffer(feed->stream, STEP / 2);
    if (!feed->encoding)
        return true;
    iconv_t converter = iconv_open("UTF-8", feed->encoding);
    if ((intptr_t)converter == -1)
        return fail(cx,
                    "there is no encoding %s\nnote: `iconv -l` lists them; \"windows-1252\" "
                    "and \"utf-16\" are common",
                    slice_text(slice_of(feed->encoding)).chars);
    feed->converter = converter;
    return true;
}

bool feed_open(Context *cx, Feed *feed, const char *path, const char *encoding)
{
    int descriptor;
    *feed = (Feed){.name = input_name(path), .encoding = encoding, .unconverted = {.cx = cx}};
    return open_input(cx, path, &descriptor) && feed_start(cx, feed, descriptor);
}

static bool unpack_step(Context *cx, Feed *feed, Buffer *to)
{
    if (to->length + STEP >= to->capacity &&
        !mem_grow(cx, &to->chars, &to->capacity, to->length + STEP + 1, 1))
        return false;
    int problem, got = gzread(feed->stream, to->chars + to->length, STEP);
    gzerror(feed->stream, &problem);
    if (problem == Z_ERRNO)
        return fail_system(cx, "read", feed->name);
    if (problem == Z_MEM_ERROR)
        return fail_no_memory(cx, STEP);
    if (problem != Z_OK)
        return fail(cx, "%s: this gzip file is %s", feed->name,
                    problem == Z_BUF_ERROR ? "cut short" : "damaged");
    to->length += (size_t)got;
    feed->ended = got < STEP;
    return true;
}

/* A character that the step has cut in two waits for the next. */
static bool convert_step(Context *cx, Feed *feed, Buffer *to)
{
    Buffer *from = &feed->unconverted;
    char *next = from->chars;
    int problem = E2BIG;
    while (problem == E2BIG) {
        char room[4096], *end = room;
        size_t left = sizeof room;
        problem = iconv(feed->converter, &next, &from->length, &end, &left) == SIZE_MAX ? errno : 0;
        buffer_add(to, room, (size_t)(end - room));
    }
    memmove(from->chars, next, from->length);
    if (problem == EILSEQ || (problem && feed->ended))
        return fail(cx, "%s is not text in the encoding \"%s\"", feed->name, feed->encoding);
    return !to->failed;
}

bool feed_fill(Context *cx, Feed *feed, Buffer *bytes, size_t length)
{
    while (!feed->ended && bytes->length < length) {
        bool ok = feed->converter
                      ? unpack_step(cx, feed, &feed->unconverted) && convert_step(cx, feed, bytes)
                      : unpack_step(cx, feed, bytes);
        if (!ok || !keep_going(cx))
            return false;
    }
    return true;
}

void feed_close(Feed *feed)
{
    if (feed->stream)
        gzclose(feed->stream);
    if (feed->converter)
        iconv_close(feed->converter);
    buffer_free(&feed->unconverted);
}

DataFile file_in_memory(const char *name, Slice bytes)
{
    return (DataFile){name, bytes.length, bytes.chars ? bytes.chars : "", -1, NULL};
}

static bool unpack_whole(Context *cx, DataFile *file, const char *encoding)
{
    Feed feed = {.name = file->name, .encoding = encoding, .unconverted = {.cx = cx}};
    Buffer bytes = {.cx = cx};
    bool ok = feed_start(cx, &feed, file->descriptor) &&
              feed_fill(cx, &feed, &bytes, MAX_UNPACKED_BYTES - STEP);
    if (ok && !feed.ended)
        ok = fail(cx, "%s unpacks to more than %zu GiB\nnote: a plain UTF-8 file has no such limit",
                  file->name, MAX_UNPACKED_BYTES >> 30);
    feed_close(&feed);
    *file = file_in_memory(file->name, (Slice){bytes.chars, bytes.length});
    file->owned = bytes.chars;
    return ok;
}

bool file_open(Context *cx, DataFile *file, const char *path, const char *encoding)
{
    struct stat status;
    char magic[2];
    *file = (DataFile){.name = input_name(path), .descriptor = -1};
    if (!open_input(cx, path, &file->descriptor))
        return false;
    bool plain = !encoding && file->name == path && fstat(file->descriptor, &status) == 0 &&
                 S_ISREG(status.st_mode) && status.st_size > 0 &&
                 pread(file->descriptor, magic, 2, 0) == 2 && memcmp(magic, "\x1f\x8b", 2) != 0;
    if (!plain)
        return unpack_whole(cx, file, encoding);
    file->size = (size_t)status.st_size;
    if (file->size <= STEP) {
        file->owned = mem_alloc(cx, file->size, 1);
        if (!file->owned || !file_read(cx, file, 0, file->size, file->owned))
            return false;
        file->bytes = file->owned;
    }
    return true;
}

bool fail_file_changed(Context *cx, const DataFile *file)
{
    return fail(cx, "%s changed while it was being read", file->name);
}

bool file_read(Context *cx, const DataFile *file, size_t offset, size_t length, void *to)
{
    if (file->bytes) {
        memcpy(to, file->bytes + offset, length);
        return true;
    }
    for (size_t done = 0; done < length;) {
        ssize_t got =
            pread(file->descriptor, (char *)to + done, length - done, (off_t)(offset + done));
        if (got <= 0)
            return got ? fail_system(cx, "read", file->name) : fail_file_changed(cx, file);
        done += (size_t)got;
    }
    return true;
}

void file_close(DataFile *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    mem_free(file->owned);
}

bool file_view(Context *cx, const DataFile *file, size_t start, size_t end, FileView *view)
{
    view->count = 0;
    if (!RESERVE(cx, view, end - start + VIEW_PADDING) ||
        !file_read(cx, file, start, end - start, view->items))
        return false;
    view->count = end - start;
    memset(view->items + view->count, 0, VIEW_PADDING);
    view->items[view->count] = '\n';
    return true;
}

bool file_check_text(Context *cx, const DataFile *file, size_t *start)
{
    static const char save_as_csv[] = "save the table as CSV, or unpack the archive";
    static const char unpack[] = "unpack it first, or compress it with gzip";
    static const char utf16[] = "read it with encoding = \"utf-16\"";
    static const struct {
        const char *magic, *format, *remedy;
    } foreign[] = {
        {"PK\3\4", "a workbook or a zip archive", save_as_csv},
        {"\xd0\xcf\x11\xe0", "an Excel workbook", "save the sheet as CSV"},
        {"PAR1\x15", "a Parquet file", "export the table as CSV"},
        {"\x93NUMPY", "a NumPy array", "read it with read_array"},
        {"\xff\xfe", "UTF-16, not UTF-8", utf16},
        {"\xfe\xff", "UTF-16, not UTF-8", utf16},
        {"BZh91AY", "compressed with bzip2", unpack},
        {"\xfd\x37zXZ", "compressed with xz", unpack},
        {"\x28\xb5\x2f\xfd", "compressed with zstd", unpack},
        {"<!DOCTYPE", "a web page", "download the raw file"},
        {"<!doctype", "a web page", "download the raw file"},
        {"<?xml", "XML", "export the table as CSV"},
        {"{\"", "JSON", "export the table as CSV"},
        {"[{\"", "JSON", "export the table as CSV"},
    };
    char room[64];
    Slice head = {room, file->size < sizeof room ? file->size : sizeof room};
    if (!file_read(cx, file, 0, head.length, room))
        return false;
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (slice_starts(head, slice_of(foreign[i].magic)))
            return fail(cx, "%s is %s\nnote: %s", file->name, foreign[i].format, foreign[i].remedy);
    if (memchr(room, 0, head.length))
        return fail(cx,
                    "%s is not UTF-8 text: it holds zero bytes\nnote: read an array with "
                    "read_array, and UTF-16 with encoding = \"utf-16le\"",
                    file->name);
    *start = slice_starts(head, slice_of("\ufeff")) ? 3 : 0;
    return true;
}

/* `old` is the file to be replaced, if there is one. Links to it and its permissions are kept. */
static int open_temporary(OutputFile *output, const struct stat *old)
{
    if (old) {
        output->target = realpath(output->name, NULL);
        if (!output->target || access(output->target, W_OK) != 0)
            return -1;
    }
    const char *target = old ? output->target : output->name;
    const char *slash = strrchr(target, '/');
    uint64_t salt = (uint64_t)(clock_seconds() * 1e9) ^ (uintptr_t)output;
    buffer_add(&output->temporary, target, slash ? (size_t)(slash + 1 - target) : 0);
    buffer_printf(&output->temporary, ".hypo-%d-%08x", getpid(), (unsigned)mix_bits(salt));
    if (output->temporary.failed)
        return -1;
    int descriptor =
        open(output->temporary.chars, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    if (descriptor < 0)
        output->temporary.length = 0;
    else if (old)
        fchmod(descriptor, old->st_mode & 0777);
    return descriptor;
}

bool output_open(Context *cx, OutputFile *output, const char *path)
{
    struct stat old;
    *output = (OutputFile){.name = path, .temporary = {.cx = cx}, .descriptor = -1};
    if (!check_permitted(cx, path))
        return false;
    bool exists = stat(path, &old) == 0;
    bool direct = exists && (!S_ISREG(old.st_mode) || strncmp(path, "/dev/std", 8) == 0 ||
                             strncmp(path, "/dev/fd/", 8) == 0);
    output->descriptor = direct ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                                : open_temporary(output, exists ? &old : NULL);
    if (output->descriptor < 0)
        return !output->temporary.failed && fail_system(cx, "write", path);
    const char *suffix = strrchr(path, '.');
    output->stream = gzdopen(output->descriptor, suffix && !strcmp(suffix, ".gz") ? "wb" : "wbT");
    return output->stream || fail_no_memory(cx, STEP);
}

bool output_write(Context *cx, OutputFile *output, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length; done += WRITE_STEP) {
        size_t step = length - done < WRITE_STEP ? length - done : WRITE_STEP;
        if (gzwrite(output->stream, (const char *)bytes + done, (unsigned)step) <= 0)
            return fail_system(cx, "write", output->name);
        if (!keep_going(cx))
            return false;
    }
    return true;
}

bool output_close(Context *cx, OutputFile *output, bool ok)
{
    bool replaces = output->temporary.length && !output->temporary.failed;
    const char *target = output->target ? output->target : output->name;
    /* zlib closes its descriptor as it writes the last bytes, so another is needed to sync them. */
    int spare = ok && replaces ? fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    bool written = output->stream && gzclose(output->stream) == Z_OK;
    if (!output->stream && output->descriptor >= 0)
        close(output->descriptor);
    if (ok && written && replaces)
        written = spare >= 0 && fsync(spare) == 0 && rename(output->temporary.chars, target) == 0;
    if (ok && !written)
        ok = fail_system(cx, "write", output->name);
    if (spare >= 0)
        close(spare);
    if (!ok && replaces)
        unlink(output->temporary.chars);
    free(output->target);
    buffer_free(&output->temporary);
    return ok;
}
