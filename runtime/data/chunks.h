/* runtime/data/chunks.h: cuts a text into runs of whole rows, for threads to parse. */
#ifndef HYPO_CHUNKS_H
#define HYPO_CHUNKS_H

#include "runtime/data/file.h"

enum { CHUNK_BYTES = 256 << 10, MAX_ROW_BYTES = 256 << 20 };

typedef struct {
    size_t start, end;
    size_t line;  /* of its first row */
    size_t lines; /* it has no more rows than this */
} Chunk;

typedef struct {
    VECTOR(Chunk) chunks;
    uint64_t hash; /* of all the bytes, however they are then read */
} Cutting;

/* A place where a row starts. */
typedef struct {
    size_t offset, line;
} RowStart;

/* Cuts the file from `from` on; `separator` is 0 for a format with no quotes. The cuts depend on
 * the bytes alone. The caller frees cutting->chunks.items, which starts zeroed. */
bool cut_into_chunks(Context *cx, const DataFile *file, RowStart from, char separator,
                     Cutting *cutting);

bool fail_long_row(Context *cx, const char *name, size_t line);

#endif
