/* runtime/data/file.c: opening, unzipping and converting input. */
#include "runtime/data/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { STEP = 64 << 10, VIEW_PADDING = 32, GZIP_FRAMING = 16 };

static const char gzip_magic[] = "\x1f\x8b";

bool fail_file_access(Context *cx, const char *verb, const char *name)
{
    char room[128];
    int cause = errno;
    return keep_going(cx) &&
           fail(cx, "cannot %s %s: %s", verb, name, strerror_r(cause, room, sizeof room));
}

bool check_files_allowed(Context *cx, const char *path)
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
    if (!check_files_allowed(cx, path))
        return false;
    *descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : open(path, O_RDONLY | O_CLOEXEC);
    return *descriptor >= 0 || fail_file_access(cx, "open", input_name(path));
}

/* Reads until there are `size` bytes or no more. */
static bool read_raw(Context *cx, const Feed *feed, void *to, size_t size, size_t *count)
{
    *count = 0;
    for (ssize_t got = 1; got && *count < size;) {
        got = read(feed->descriptor, (char *)to + *count, size - *count);
        if (got < 0 && errno != EINTR)
            return fail_file_access(cx, "read", feed->name);
        if (!keep_going(cx))
            return false;
        *count += got > 0 ? (size_t)got : 0;
    }
    return true;
}

/* gzread() is not used, since it drops in silence whatever follows a damaged member's start. */
struct Unpacker {
    z_stream stream;
    bool gzipped, between_members;
    Bytef input[STEP];
};

static bool refill(Context *cx, const Feed *feed)
{
    Unpacker *unpacker = feed->unpacker;
    size_t count;
    bool ok = read_raw(cx, feed, unpacker->input, STEP, &count);
    unpacker->stream.next_in = unpacker->input;
    unpacker->stream.avail_in = (uInt)count;
    return ok;
}

static bool feed_start(Context *cx, Feed *feed)
{
    Unpacker *unpacker = feed->unpacker = NEW(cx, Unpacker, 1);
    if (!unpacker || !refill(cx, feed))
        return false;
    if (memcmp(unpacker->input, gzip_magic, 2) == 0) {
        unpacker->gzipped = inflateInit2(&unpacker->stream, MAX_WBITS + GZIP_FRAMING) == Z_OK;
        if (!unpacker->gzipped)
            return fail_no_memory(cx, STEP);
    }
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

static Feed feed_over(Context *cx, const char *name, const char *encoding, int descriptor)
{
    return (Feed){
        .name = name, .encoding = encoding, .descriptor = descriptor, .unconverted = {.cx = cx}};
}

bool feed_open(Context *cx, Feed *feed, const char *path, const char *encoding)
{
    *feed = feed_over(cx, input_name(path), encoding, -1);
    return open_input(cx, path, &feed->descriptor) && feed_start(cx, feed);
}

/* A gzip file is any number of members, which zeros may pad. */
static bool inflate_input(Context *cx, Feed *feed)
{
    Unpacker *unpacker = feed->unpacker;
    z_stream *stream = &unpacker->stream;
    for (; unpacker->between_members && stream->avail_in && !*stream->next_in; stream->avail_in--)
        stream->next_in++;
    if (unpacker->between_members && !stream->avail_in)
        return true;
    int outcome = inflate(stream, Z_NO_FLUSH);
    unpacker->between_members = outcome == Z_STREAM_END;
    if (outcome == Z_STREAM_END)
        outcome = inflateReset(stream);
    if (outcome == Z_MEM_ERROR)
        return fail_no_memory(cx, STEP);
    return outcome == Z_OK || fail(cx, "%s: this gzip file is %s", feed->name,
                                   outcome == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool unpack_step(Context *cx, Feed *feed, Buffer *to)
{
    Unpacker *unpacker = feed->unpacker;
    z_stream *stream = &unpacker->stream;
    if (to->length + STEP >= to->capacity &&
        !mem_grow(cx, &to->chars, &to->capacity, to->length + STEP + 1, 1))
        return false;
    if (!unpacker->gzipped) {
        size_t count = stream->avail_in;
        memcpy(to->chars + to->length, unpacker->input, count);
        stream->avail_in = 0;
        if (!count && !read_raw(cx, feed, to->chars + to->length, STEP, &count))
            return false;
        to->length += count;
        feed->ended = count < STEP;
        return true;
    }
    if (!stream->avail_in && !refill(cx, feed))
        return false;
    feed->ended = !stream->avail_in && unpacker->between_members;
    stream->next_out = (Bytef *)to->chars + to->length;
    stream->avail_out = STEP;
    bool ok = inflate_input(cx, feed);
    to->length += STEP - stream->avail_out;
    return ok;
}

/* Gives 0, or the errno that stopped it. With NULL for both, it gives up what it has held back. */
static int convert(const Feed *feed, char **next, size_t *length, Buffer *to)
{
    int problem = E2BIG;
    while (problem == E2BIG) {
        char room[4096], *end = room;
        size_t left = sizeof room;
        problem = iconv(feed->converter, next, length, &end, &left) == SIZE_MAX ? errno : 0;
        buffer_add(to, room, (size_t)(end - room));
    }
    return problem;
}

/* A character that the step has cut in two waits for the next. Some encodings also hold a letter
 * back, in case an accent follows. */
static bool convert_step(Context *cx, Feed *feed, Buffer *to)
{
    Buffer *from = &feed->unconverted;
    char *next = from->chars;
    int problem = convert(feed, &next, &from->length, to);
    memmove(from->chars, next, from->length);
    if (!problem && feed->ended)
        problem = convert(feed, NULL, NULL, to);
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
    if (feed->unpacker && feed->unpacker->gzipped)
        inflateEnd(&feed->unpacker->stream);
    mem_free(feed->unpacker);
    if (feed->descriptor >= 0)
        close(feed->descriptor);
    if (feed->converter)
        iconv_close(feed->converter);
    buffer_free(&feed->unconverted);
}

DataFile file_in_memory(const char *name, Slice bytes)
{
    return (DataFile){name, bytes.length, bytes.chars ? bytes.chars : "", -1, NULL};
}

bool feed_drain(Context *cx, Feed *feed, Buffer *bytes)
{
    return feed_fill(cx, feed, bytes, MAX_UNPACKED_BYTES - STEP) &&
           (feed->ended ||
            fail(cx, "%s unpacks to more than %zu GiB\nnote: a plain UTF-8 file has no such limit",
                 feed->name, MAX_UNPACKED_BYTES >> 30));
}

static bool starts_as_text(Context *cx, Feed *feed, Buffer *bytes)
{
    if (!feed_fill(cx, feed, bytes, STEP))
        return false;
    DataFile start = file_in_memory(feed->name, (Slice){bytes->chars, bytes->length});
    return file_check_text(cx, &start, &(size_t){0});
}

static bool unpack_whole(Context *cx, DataFile *file, const char *encoding, bool text)
{
    Feed feed = feed_over(cx, file->name, encoding, file->descriptor);
    Buffer bytes = {.cx = cx};
    bool ok = feed_start(cx, &feed) && (!text || starts_as_text(cx, &feed, &bytes)) &&
              feed_drain(cx, &feed, &bytes);
    feed_close(&feed);
    *file = file_in_memory(file->name, (Slice){bytes.chars, bytes.length});
    file->owned = bytes.chars;
    return ok;
}

static bool open_as(Context *cx, DataFile *file, const char *path, const char *encoding, bool text)
{
    struct stat status;
    char magic[2];
    *file = (DataFile){.name = input_name(path), .descriptor = -1};
    if (!open_input(cx, path, &file->descriptor))
        return false;
    bool plain = !encoding && file->name == path && fstat(file->descriptor, &status) == 0 &&
                 S_ISREG(status.st_mode) && status.st_size > 0 &&
                 pread(file->descriptor, magic, 2, 0) == 2 && memcmp(magic, gzip_magic, 2) != 0;
    if (!plain)
        return unpack_whole(cx, file, encoding, text);
    file->size = (size_t)status.st_size;
    if (file->size <= STEP) {
        file->owned = mem_alloc(cx, file->size, 1);
        if (!file->owned || !file_read(cx, file, 0, file->size, file->owned))
            return false;
        file->bytes = file->owned;
    }
    return true;
}

bool file_open(Context *cx, DataFile *file, const char *path, const char *encoding)
{
    return open_as(cx, file, path, encoding, false);
}

bool file_open_text(Context *cx, DataFile *file, const char *path, const char *encoding)
{
    return open_as(cx, file, path, encoding, true);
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
            return got ? fail_file_access(cx, "read", file->name) : fail_file_changed(cx, file);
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
