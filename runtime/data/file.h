/* runtime/data/file.h: the bytes that come from a path or go to one. Nothing else in the readers
 * and writers opens a file, so Runtime.no_files is kept here. */
#ifndef HYPO_DATA_FILE_H
#define HYPO_DATA_FILE_H

#include <iconv.h>

#include "runtime/base/buffer.h"
#include "runtime/data/slice.h"

/* Of what has to be held in memory: a pipe, or a file that is gzipped or in another encoding. */
#define MAX_UNPACKED_BYTES ((size_t)8 << 30)

bool check_files_allowed(Context *cx, const char *path);
/* Fails with "cannot VERB NAME" and what errno says, or else as an interrupt. */
bool fail_file_access(Context *cx, const char *verb, const char *name);

typedef struct Unpacker Unpacker;

/* Bytes in order, unzipped and turned into UTF-8. The path "-" is standard input. Both strings
 * are borrowed for as long as the feed is open; `encoding` may be NULL. */
typedef struct {
    const char *name, *encoding;
    int descriptor;
    Unpacker *unpacker;
    iconv_t converter;
    Buffer unconverted;
    bool ended;
} Feed;

/* A feed is to be closed whether or not it opened. */
bool feed_open(Context *cx, Feed *feed, const char *path, const char *encoding);
/* Adds to `bytes` until it is `length` long or the feed has ended. */
bool feed_fill(Context *cx, Feed *feed, Buffer *bytes, size_t length);
/* Adds all the rest, up to MAX_UNPACKED_BYTES. */
bool feed_drain(Context *cx, Feed *feed, Buffer *bytes);
void feed_close(Feed *feed);

/* The same bytes at any offset and from any thread. A large plain file stays on disk. It is read
 * and not mapped, so that one which shrinks meanwhile gives an error and not a signal. */
typedef struct {
    const char *name;
    size_t size;
    const char *bytes; /* NULL: read from `descriptor` */
    int descriptor;
    char *owned;
} DataFile;

/* A file is to be closed whether or not it opened. */
bool file_open(Context *cx, DataFile *file, const char *path, const char *encoding);
/* The same, but it refuses what file_check_text() would without unpacking it all. */
bool file_open_text(Context *cx, DataFile *file, const char *path, const char *encoding);
DataFile file_in_memory(const char *name, Slice bytes);
bool file_read(Context *cx, const DataFile *file, size_t offset, size_t length, void *to);
void file_close(DataFile *file);
bool fail_file_changed(Context *cx, const DataFile *file);

/* A private copy of a part of a file. A line end and zeros follow it, so a scanner needs no check
 * for the end within a line, and may load a word at a time. It starts zeroed. */
typedef VECTOR(char) FileView;
bool file_view(Context *cx, const DataFile *file, size_t start, size_t end, FileView *view);

/* Refuses by name the formats that people mistake for text, such as workbooks. `*start` is where
 * the text begins, after any byte-order mark. */
bool file_check_text(Context *cx, const DataFile *file, size_t *start);

/* A new file that appears at `path` only once it is whole, and replaces an old one only once it is
 * on disk. A device or a pipe is written directly. A path that ends in .gz is gzipped. */
typedef struct {
    const char *name;
    char *target; /* where symbolic links lead; from realpath() */
    Buffer temporary;
    struct gzFile_s *stream;
    int descriptor;
} OutputFile;

bool output_open(Context *cx, OutputFile *output, const char *path);
bool output_write(Context *cx, OutputFile *output, const void *bytes, size_t length);
/* Follows every output_open(). Unless `ok`, and on failure, the old file is left as it was. */
bool output_close(Context *cx, OutputFile *output, bool ok);

#endif
