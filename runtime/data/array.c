/* runtime/data/array.c: .npy (versions 1 to 3 of numpy.lib.format) and IDX. */
#include "runtime/data/array.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/base/pool.h"
#include "runtime/data/numeral.h"

enum { BLOCK_BYTES = 256 << 10, LONGEST_HEADER = 1 << 20, NPY_ALIGNMENT = 64 };
#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static const char npy_magic[] = "\x93NUMPY";

static uint64_t load_unsigned(const void *bytes, size_t size, bool big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | ((const uint8_t *)bytes)[big_endian ? i : size - 1 - i];
    return bits;
}

static bool fail_damaged(Context *cx, const DataFile *file)
{
    return fail(cx, "%s: the header of this array is damaged", file->name);
}

static bool add_axis(Context *cx, const DataFile *file, Shape *shape, size_t length)
{
    if (shape->rank == MAX_RANK)
        return fail(cx, "%s: the array has more than %d axes", file->name, MAX_RANK);
    shape->dims[shape->rank++] = length;
    return true;
}

/* What follows 'key': in a Python dictionary, or "" if the key is not there. */
static const char *find_entry(const char *dictionary, const char *key)
{
    const char *at = strstr(dictionary, key);
    if (!at)
        return "";
    at += strlen(key);
    at += strspn(at, "'\"");
    return at + strspn(at, ": \n");
}

static bool parse_type(Context *cx, const DataFile *file, const char *text, ArrayHeader *header)
{
    static const char *const known[] = {"f2", "f4", "f8", "i1", "i2", "i4",
                                        "i8", "u1", "u2", "u4", "u8", "b1"};
    if (!*text)
        return fail_damaged(cx, file);
    Slice type = *text == '[' ? slice_of("record") : (Slice){text + 1, strcspn(text + 1, "'\"")};
    size_t ordered = type.length && strchr("<>|=", *type.chars);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (type.length != ordered + 2 || memcmp(type.chars + ordered, known[i], 2) != 0)
            continue;
        header->kind = known[i][0];
        header->item_size = (size_t)(known[i][1] - '0');
        header->big_endian = *type.chars == '>' || (*type.chars != '<' && HOST_IS_BIG_ENDIAN);
        return true;
    }
    return fail(cx,
                "%s: the array's type is %s, not one of real numbers\nnote: in NumPy, save "
                "a.astype(float)",
                file->name, slice_text(type).chars);
}

static bool parse_shape(Context *cx, const DataFile *file, const char *at, Shape *shape)
{
    if (*at++ != '(')
        return fail_damaged(cx, file);
    for (char *end; at += strspn(at, " \n,L"), is_digit(*at); at = end)
        if (!add_axis(cx, file, shape, strtoull(at, &end, 10)))
            return false;
    return *at == ')' || fail_damaged(cx, file);
}

static bool read_npy_header(Context *cx, const DataFile *file, const uint8_t *start,
                            ArrayHeader *header)
{
    if (start[6] < 1 || start[6] > 3)
        return fail(cx, "%s is in version %d of the .npy format; Hypo reads 1 to 3", file->name,
                    start[6]);
    size_t prefix = start[6] == 1 ? 10 : 12;
    header->offset = prefix + load_unsigned(start + 8, prefix - 8, false);
    if (header->offset > file->size || header->offset > LONGEST_HEADER)
        return fail_damaged(cx, file);
    FileView view = {0};
    bool ok = file_view(cx, file, prefix, header->offset, &view) &&
              parse_type(cx, file, find_entry(view.items, "descr"), header) &&
              parse_shape(cx, file, find_entry(view.items, "shape"), &header->shape);
    if (ok) {
        const char *order = find_entry(view.items, "fortran_order");
        header->column_major = strncmp(order, "True", 4) == 0;
        ok = header->column_major || strncmp(order, "False", 5) == 0 || fail_damaged(cx, file);
    }
    mem_free(view.items);
    return ok;
}

/* Two zeros, a type, the number of axes, then each one's length; all big-endian. */
static bool read_idx_header(Context *cx, const DataFile *file, const uint8_t *start,
                            ArrayHeader *header)
{
    static const char *const types[] = {
        [0x08] = "u1", [0x09] = "i1", [0x0b] = "i2", [0x0c] = "i4", [0x0d] = "f4", [0x0e] = "f8"};
    if (start[0] || start[1] || start[2] >= COUNT_OF(types) || !types[start[2]])
        return fail(cx, "%s is neither a .npy nor an IDX file\nnote: %s", file->name,
                    memcmp(start, "PK", 2) == 0
                        ? "unzip an .npz archive, and read its arrays one by one"
                        : "a table is read with read");
    header->kind = types[start[2]][0];
    header->item_size = (size_t)(types[start[2]][1] - '0');
    header->big_endian = true;
    header->offset = 4 + 4 * (size_t)start[3];
    for (size_t at = 4; at < header->offset; at += 4)
        if (!add_axis(cx, file, &header->shape, load_unsigned(start + at, 4, true)))
            return false;
    return header->offset <= file->size || fail_damaged(cx, file);
}

static bool check_length(Context *cx, const DataFile *file, const ArrayHeader *header)
{
    size_t bytes = header->item_size, present = file->size - header->offset;
    bool empty = false;
    for (int axis = 0; axis < header->shape.rank; axis++) {
        size_t length = header->shape.dims[axis];
        empty |= !length;
        if (__builtin_mul_overflow(bytes, length ? length : 1, &bytes) || bytes >> 48)
            return fail_damaged(cx, file);
    }
    if (empty)
        bytes = 0;
    return bytes == present ||
           fail(cx, "%s %s: %s takes %zu bytes, and the file has %zu", file->name,
                bytes > present ? "is cut short" : "goes on after its array",
                shape_text(&header->shape).chars, bytes, present);
}

bool array_read_header(Context *cx, const DataFile *file, ArrayHeader *header)
{
    uint8_t start[4 * (MAX_RANK + 2)] = {0};
    *header = (ArrayHeader){0};
    if (!file_read(cx, file, 0, file->size < sizeof start ? file->size : sizeof start, start))
        return false;
    bool ok = memcmp(start, npy_magic, 6) == 0 ? read_npy_header(cx, file, start, header)
                                               : read_idx_header(cx, file, start, header);
    if (header->kind == 'f')
        header->storage = header->item_size == 8 ? STORED_DOUBLE : STORED_SINGLE;
    else
        header->storage =
            header->item_size == 1 && header->kind != 'i' ? STORED_BYTE : STORED_DOUBLE;
    return ok && check_length(cx, file, header);
}

static double half_value(uint64_t bits)
{
    int exponent = bits >> 10 & 31;
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                  : exponent     ? ldexp(fraction + 1024, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double item_value(const ArrayHeader *header, const char *item)
{
    uint64_t bits = load_unsigned(item, header->item_size, header->big_endian);
    int unused = 64 - 8 * (int)header->item_size;
    if (header->kind == 'b')
        return bits != 0;
    if (header->kind != 'f')
        return header->kind == 'i' ? (double)((int64_t)(bits << unused) >> unused) : (double)bits;
    union {
        uint64_t bits;
        double number;
    } wide = {bits};
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)bits};
    return header->item_size == 8   ? wide.number
           : header->item_size == 4 ? narrow.number
                                    : half_value(bits);
}

/* Where the item at a position in column-major order stands in row-major order. */
static size_t transposed_position(const Shape *shape, size_t position)
{
    size_t result = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        result = result * shape->dims[axis] + position % shape->dims[axis];
        position /= shape->dims[axis];
    }
    return result;
}

typedef struct {
    const DataFile *file;
    const ArrayHeader *header;
    Storage storage;
    void *to;
} Load;

static void convert_items(const Load *load, const char *items, size_t first, size_t count)
{
    const ArrayHeader *header = load->header;
    for (size_t i = 0; i < count; i++) {
        double number = item_value(header, items + i * header->item_size);
        size_t at =
            header->column_major ? transposed_position(&header->shape, first + i) : first + i;
        if (load->storage == STORED_DOUBLE)
            ((double *)load->to)[at] = number;
        else if (load->storage == STORED_SINGLE)
            ((float *)load->to)[at] = (float)number;
        else
            ((uint8_t *)load->to)[at] = (uint8_t)number;
    }
}

static bool is_stored_as_wanted(const Load *load)
{
    const ArrayHeader *header = load->header;
    if (header->column_major || load->storage != header->storage)
        return false;
    return load->storage == STORED_BYTE || (header->kind == 'f' && header->item_size > 2 &&
                                            header->big_endian == HOST_IS_BIG_ENDIAN);
}

static bool load_block(Context *cx, size_t number, void *data)
{
    const Load *load = data;
    size_t size = load->header->item_size, start = number * BLOCK_BYTES;
    size_t left = load->file->size - load->header->offset - start;
    size_t length = left < BLOCK_BYTES ? left : BLOCK_BYTES;
    bool direct = is_stored_as_wanted(load);
    char *items = direct ? (char *)load->to + start : mem_alloc(cx, length, 1);
    bool ok = items && file_read(cx, load->file, load->header->offset + start, length, items);
    if (ok && !direct)
        convert_items(load, items, start / size, length / size);
    if (!direct)
        mem_free(items);
    return ok && keep_going(cx);
}

bool array_read_items(Context *cx, const DataFile *file, const ArrayHeader *header, Storage storage,
                      void *to)
{
    size_t blocks = (file->size - header->offset + BLOCK_BYTES - 1) / BLOCK_BYTES;
    return parallel_for(cx, blocks, load_block, &(Load){file, header, storage, to});
}

static void write_npy_header(Buffer *to, const Tensor *tensor)
{
    buffer_puts(to, npy_magic);
    buffer_add(to, "\1\0\0\0", 4);
    buffer_printf(to, "{'descr': '%cf%zu', 'fortran_order': False, 'shape': (",
                  HOST_IS_BIG_ENDIAN ? '>' : '<', precision_size(tensor->precision));
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        buffer_printf(to, axis ? ", %zu" : "%zu", tensor->shape.dims[axis]);
    buffer_puts(to, tensor->shape.rank == 1 ? ",), }" : "), }");
    buffer_printf(to, "%*s\n", (int)(NPY_ALIGNMENT - 1 - to->length % NPY_ALIGNMENT), "");
    if (!to->failed) {
        to->chars[8] = (char)((to->length - 10) & 0xff);
        to->chars[9] = (char)((to->length - 10) >> 8);
    }
}

bool array_write(Context *cx, const char *path, const Tensor *tensor)
{
    OutputFile output;
    Buffer header = {.cx = cx};
    write_npy_header(&header, tensor);
    bool ok = output_open(cx, &output, path) && !header.failed &&
              output_write(cx, &output, header.chars, header.length) &&
              output_write(cx, &output, tensor->data,
                           shape_count(&tensor->shape) * precision_size(tensor->precision));
    buffer_free(&header);
    return output_close(cx, &output, ok);
}
