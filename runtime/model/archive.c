/* runtime/model/archive.c: the bytes of an archive: a length, a header in JSON, then the tensors.
 */
#include "runtime/model/archive.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "runtime/base/pool.h"
#include "runtime/data/file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are written as they lie");

enum {
    WORD = sizeof(uint64_t),
    MAX_HEADER = 100000000, /* as other readers of the layout have it */
    JSON_GROWTH = 32,       /* from a text to Jansson's tree, at worst about */
    CHECKSUM_DIGITS = 8,
    CHECKSUM_PIECE = 512 << 10,
    CHECKSUM_STEP = 32 * CHECKSUM_PIECE,
};

static const char checksum_key[] = "\"checksum\":\"";
static const char blank_checksum[] = "00000000";

static const char *type_name(const ArchiveEntry *entry)
{
    return entry->bits ? "U64" : entry->tensor.precision == SINGLE ? "F32" : "F64";
}

static size_t entry_bytes(const ArchiveEntry *entry)
{
    return shape_count(&entry->tensor.shape) * precision_size(entry->tensor.precision);
}

static char *find_checksum(char *header, size_t length)
{
    char *key = length > CHECKSUM_DIGITS
                    ? memmem(header, length - CHECKSUM_DIGITS, checksum_key, strlen(checksum_key))
                    : NULL;
    return key ? key + strlen(checksum_key) : NULL;
}

typedef struct {
    const Bytef *bytes;
    size_t length; /* at most CHECKSUM_STEP */
    uLong checksums[CHECKSUM_STEP / CHECKSUM_PIECE];
} Pieces;

static size_t piece_length(const Pieces *pieces, size_t number)
{
    size_t left = pieces->length - number * CHECKSUM_PIECE;
    return left < CHECKSUM_PIECE ? left : CHECKSUM_PIECE;
}

static bool checksum_task(Context *cx, size_t number, void *data)
{
    Pieces *pieces = data;
    pieces->checksums[number] =
        crc32_z(0, pieces->bytes + number * CHECKSUM_PIECE, piece_length(pieces, number));
    return keep_going(cx);
}

static bool add_to_checksum(Context *cx, uLong *checksum, const void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += CHECKSUM_STEP) {
        Pieces pieces = {.bytes = (const Bytef *)bytes + at,
                         .length = length - at < CHECKSUM_STEP ? length - at : CHECKSUM_STEP};
        size_t count = (pieces.length - 1) / CHECKSUM_PIECE + 1;
        if (!parallel_for(cx, count, checksum_task, &pieces))
            return false;
        for (size_t i = 0; i < count; i++)
            *checksum =
                crc32_combine(*checksum, pieces.checksums[i], (z_off_t)piece_length(&pieces, i));
    }
    return true;
}

static NumberText checksum_text(uLong checksum)
{
    NumberText text;
    snprintf(text.chars, sizeof text.chars, "%08lx", checksum);
    return text;
}

/* Writing. */

/* The 64-bit tensors come first, so that every tensor is aligned with no gaps. */
static const ArchiveEntry **file_order(const Archive *archive)
{
    const ArchiveEntry **order = NEW(archive->cx, const ArchiveEntry *, archive->entries.count);
    size_t placed = 0;
    for (Precision precision = DOUBLE; order && precision <= SINGLE; precision++)
        for (size_t i = 0; i < archive->entries.count; i++)
            if (archive->entries.items[i].tensor.precision == precision)
                order[placed++] = &archive->entries.items[i];
    return order;
}

static int add_to_buffer(const char *chars, size_t length, void *data)
{
    Buffer *buffer = data;
    buffer_add(buffer, chars, length);
    return buffer->failed ? -1 : 0;
}

static bool dump(const json_t *json, Buffer *text)
{
    return json && (json_dump_callback(json, add_to_buffer, text, JSON_COMPACT) == 0 ||
                    (!text->failed && fail_no_memory(text->cx, text->length)));
}

static json_t *header_of(Archive *archive, const ArchiveEntry **order)
{
    Buffer text = {.cx = archive->cx};
    json_t *metadata = dump(archive->description, &text)
                           ? json_pack("{ss ss ss ss%}", "format", "hypo", "version",
                                       number_text(FORMAT_VERSION).chars, "checksum",
                                       blank_checksum, "hypothesis", text.chars, text.length)
                           : NULL;
    buffer_free(&text);
    json_t *header = archive_put(archive, json_object(), "__metadata__", metadata);
    json_int_t start = 0;
    for (size_t i = 0; header && i < archive->entries.count; i++) {
        json_int_t end = start + (json_int_t)entry_bytes(order[i]);
        header = archive_put(archive, header, order[i]->name,
                             json_pack("{ss so s[II]}", "dtype", type_name(order[i]), "shape",
                                       archive_shape(archive, &order[i]->tensor.shape),
                                       "data_offsets", start, end));
        start = end;
    }
    return header;
}

/* All that goes ahead of the tensors. */
static bool compose_head(Archive *archive, const ArchiveEntry **order, Buffer *head)
{
    json_t *header = header_of(archive, order);
    buffer_add(head, blank_checksum, WORD);
    bool ok = dump(header, head);
    json_decref(header);
    buffer_printf(head, "%*s", (int)(-head->length % WORD), "");
    if (!ok || head->failed)
        return false;
    uint64_t length = head->length - WORD;
    if (length > MAX_HEADER)
        return fail(archive->cx, "cannot write %s: its formulas and sets take more than %d MB",
                    archive->name, MAX_HEADER / 1000000);
    memcpy(head->chars, &length, WORD);
    uLong checksum = 0;
    ok = add_to_checksum(archive->cx, &checksum, head->chars, head->length);
    for (size_t i = 0; ok && i < archive->entries.count; i++)
        ok = add_to_checksum(archive->cx, &checksum, order[i]->tensor.data, entry_bytes(order[i]));
    memcpy(find_checksum(head->chars + WORD, length), checksum_text(checksum).chars,
           CHECKSUM_DIGITS);
    return ok;
}

bool archive_write(Archive *archive)
{
    Context *cx = archive->cx;
    Buffer head = {.cx = cx};
    const ArchiveEntry **order = file_order(archive);
    bool ok = order && compose_head(archive, order, &head);
    if (ok) {
        OutputFile output;
        ok = output_open(cx, &output, archive->name) &&
             output_write(cx, &output, head.chars, head.length);
        for (size_t i = 0; ok && i < archive->entries.count; i++)
            ok = output_write(cx, &output, order[i]->tensor.data, entry_bytes(order[i]));
        ok = output_close(cx, &output, ok);
    }
    mem_free(order);
    buffer_free(&head);
    return ok;
}

/* Reading. */

static json_t *parse(Archive *archive, const char *text, size_t length)
{
    if (!mem_charge(archive->cx, JSON_GROWTH * length))
        return NULL;
    archive->charged += JSON_GROWTH * length;
    json_error_t error;
    json_t *json = json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (!json && json_error_code(&error) == json_error_out_of_memory)
        fail_no_memory(archive->cx, length);
    else if (!json)
        archive_damaged(archive, "its header is not JSON");
    return json;
}

static bool fail_foreign(Archive *archive)
{
    return fail(archive->cx, "%s is not a model that Hypo saved, or it is damaged", archive->name);
}

/* The version comes before the checksum, which a later format may compute in another way. */
static bool check_version(Archive *archive, const json_t *metadata)
{
    const char *format = json_string_value(json_object_get(metadata, "format"));
    const char *version = json_string_value(json_object_get(metadata, "version"));
    long number = version ? strtol(version, NULL, 10) : 0;
    if (!format || strcmp(format, "hypo") != 0 || number < 1)
        return fail_foreign(archive);
    return number <= FORMAT_VERSION ||
           fail(archive->cx,
                "%s is in format %ld, which is newer than this Hypo's format %d\n"
                "note: a newer Hypo can load it",
                archive->name, number, FORMAT_VERSION);
}

static bool check_checksum(Archive *archive, size_t header_length, size_t size)
{
    char *digits = find_checksum(archive->bytes + WORD, header_length), stated[CHECKSUM_DIGITS];
    if (!digits)
        return archive_damaged(archive, "it has no checksum");
    memcpy(stated, digits, CHECKSUM_DIGITS);
    memset(digits, '0', CHECKSUM_DIGITS);
    uLong checksum = 0;
    return add_to_checksum(archive->cx, &checksum, archive->bytes, size) &&
           (memcmp(stated, checksum_text(checksum).chars, CHECKSUM_DIGITS) == 0 ||
            archive_damaged(archive, "its checksum is wrong, so it has been changed or cut short"));
}

static bool read_entry(Archive *archive, const char *name, const json_t *json, Slice data)
{
    const char *type = archive_get_text(archive, json, "dtype");
    const json_t *offsets = json_object_get(json, "data_offsets");
    ArchiveEntry entry = {0};
    size_t start, end;
    if (!type || !archive_get_shape(archive, json_object_get(json, "shape"), &entry.tensor.shape) ||
        !archive_get_count(archive, json_array_get(offsets, 0), &start) ||
        !archive_get_count(archive, json_array_get(offsets, 1), &end))
        return false;
    entry.bits = strcmp(type, "U64") == 0;
    entry.tensor.precision = strcmp(type, "F32") == 0 ? SINGLE : DOUBLE;
    if (strcmp(type, type_name(&entry)) != 0)
        return archive_unknown(archive, "type of tensor", type);
    if (end > data.length || start + entry_bytes(&entry) != end ||
        start % precision_size(entry.tensor.precision) != 0 ||
        archive->numbers + shape_count(&entry.tensor.shape) > data.length / sizeof(float))
        return archive_damaged(archive, "the tensor %s is out of place",
                               slice_text(slice_of(name)).chars);
    entry.tensor.data = (char *)data.chars + start;
    json_t *added = archive_add(archive, name, &entry.tensor, entry.bits);
    json_decref(added);
    return added != NULL;
}

static bool read_contents(Archive *archive, size_t length, size_t size)
{
    json_t *header = parse(archive, archive->bytes + WORD, length), *entry;
    const json_t *metadata = json_object_get(header, "__metadata__");
    bool ok = header && check_version(archive, metadata) && check_checksum(archive, length, size) &&
              (length % WORD == 0 || archive_damaged(archive, "its tensors are not aligned"));
    Slice data = {archive->bytes + WORD + length, size - WORD - length};
    const char *name;
    json_object_foreach(header, name, entry)
    {
        ok = ok && (entry == metadata || read_entry(archive, name, entry, data));
    }
    const char *text = ok ? archive_get_text(archive, metadata, "hypothesis") : NULL;
    archive->description = text ? parse(archive, text, strlen(text)) : NULL;
    json_decref(header);
    return archive->description != NULL;
}

/* The first bytes are looked at alone, so that a large file of another kind is refused at once. */
static bool read_file(Archive *archive, const DataFile *file)
{
    char start[WORD + 1];
    uint64_t length;
    if (file->size < sizeof start)
        return fail_foreign(archive);
    if (!file_read(archive->cx, file, 0, sizeof start, start))
        return false;
    memcpy(&length, start, WORD);
    if (start[WORD] != '{' || length > MAX_HEADER)
        return fail_foreign(archive);
    if (length > file->size - WORD)
        return archive_damaged(archive, "it is cut short");
    archive->bytes = mem_alloc(archive->cx, file->size, 1);
    return archive->bytes && file_read(archive->cx, file, 0, file->size, archive->bytes) &&
           read_contents(archive, length, file->size);
}

bool archive_read(Archive *archive)
{
    DataFile file;
    bool ok = file_open(archive->cx, &file, archive->name, NULL) && read_file(archive, &file);
    file_close(&file);
    return ok;
}

void archive_free(Archive *archive)
{
    json_decref(archive->description);
    json_decref(archive->positions);
    mem_refund(archive->cx->runtime, archive->charged);
    mem_free(archive->entries.items);
    mem_free(archive->bytes);
    arena_free(&archive->names);
}
