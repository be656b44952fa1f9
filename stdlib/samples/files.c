/* stdlib/samples/files.c: arrays and baskets from files. */
#include "stdlib/samples/files.h"

#include "runtime/data/array.h"
#include "runtime/data/table.h"
#include "stdlib/samples/samples.h"

const char *arg_path(Vm *vm, const Value *args, size_t i)
{
    const Text *path = arg_object(vm, args, i, &text_type);
    if (path && (!path->length || strlen(path->chars) != path->length)) {
        vm_error(vm, "%s is not a name that a file can have",
                 slice_text(slice_of_text(path)).chars);
        return NULL;
    }
    return path ? path->chars : NULL;
}

bool arg_open_file(Vm *vm, const Value *args, size_t encoding, DataFile *file)
{
    const Text *name = NULL;
    *file = file_in_memory("", slice_of(""));
    if (encoding && !is_nil(args[encoding]) && !(name = arg_object(vm, args, encoding, &text_type)))
        return false;
    const char *path = arg_path(vm, args, 0);
    return path && (encoding ? file_open_text(vm->cx, file, path, name ? name->chars : NULL)
                             : file_open(vm->cx, file, path, NULL));
}

bool arg_character(Vm *vm, const Value *args, size_t i, const char *allowed, const char *wanted,
                   char *character)
{
    const Text *text = as_text(args[i]);
    *character = 0;
    if (text && text->length == 1 && strchr(allowed, text->chars[0]))
        *character = text->chars[0];
    return *character || is_nil(args[i]) || !failed(arg_error(vm, args, i, wanted));
}

bool arg_separator(Vm *vm, const Value *args, size_t i, char *separator)
{
    return arg_character(vm, args, i, SEPARATORS,
                         "one mark such as \",\", \";\", \"\\t\", \"|\" or \" \"", separator);
}

static Value array_of_file(Vm *vm, const DataFile *file, const ArrayHeader *header)
{
    double x;
    if (header->shape.rank == 0) {
        if (!array_read_items(vm->cx, file, header, STORED_DOUBLE, &x))
            return FAILED;
        return header->kind == 'b' ? boolean(x != 0) : number(x);
    }
    Storage storage = header->storage == STORED_SINGLE ? STORED_SINGLE : STORED_DOUBLE;
    Array *array = array_new(vm, header->shape, storage == STORED_SINGLE ? SINGLE : DOUBLE);
    if (!array || !array_read_items(vm->cx, file, header, storage, array->tensor.data)) {
        drop(array);
        return FAILED;
    }
    array->boolean = header->kind == 'b';
    return boxed(array);
}

static Value native_read_array(Vm *vm, const Value *args)
{
    DataFile file;
    ArrayHeader header;
    bool ok = arg_open_file(vm, args, 0, &file) && array_read_header(vm->cx, &file, &header);
    Value array = ok ? array_of_file(vm, &file, &header) : FAILED;
    file_close(&file);
    return array;
}

/* The elements of a file of bytes, and their shape. */
static uint8_t *read_bytes(Vm *vm, const Value *path, Shape *shape)
{
    DataFile file;
    ArrayHeader header;
    uint8_t *bytes = NULL;
    bool ok = arg_open_file(vm, path, 0, &file) && array_read_header(vm->cx, &file, &header) &&
              ((header.storage == STORED_BYTE && header.shape.rank > 1) ||
               fail(vm->cx, "%s does not hold images of bytes", file.name));
    if (ok && file.owned && !header.column_major) { /* a copy would double the memory needed */
        bytes = memmove(file.owned, file.owned + header.offset, shape_count(&header.shape));
        file.owned = NULL;
    } else {
        ok = ok && (bytes = mem_alloc(vm->cx, shape_count(&header.shape), 1)) &&
             array_read_items(vm->cx, &file, &header, STORED_BYTE, bytes);
    }
    file_close(&file);
    if (ok) {
        *shape = header.shape;
        return bytes;
    }
    mem_free(bytes);
    return NULL;
}

/* The second argument is a sample that has the labels as its inputs. */
static Value native_read_images(Vm *vm, const Value *args)
{
    const Store *labels = as_sample(args[1])->store;
    Set *domain = as_set(args[2]);
    Shape shape = SCALAR;
    uint8_t *bytes = read_bytes(vm, args, &shape);
    Value owner = bytes ? block_owner(vm, bytes) : FAILED;
    if (failed(owner))
        return FAILED;
    size_t count = labels->x->count;
    Shape wanted = shape_of_list(count, &domain->shape);
    Rows rows = {
        .data = bytes, .storage = STORED_BYTE, .width = domain->cells, .divisor = UINT8_MAX};
    bool ok =
        shape_equal(&shape, &wanted) || fail(vm->cx, "%s holds %s, not %s", as_text(args[0])->chars,
                                             shape_text(&shape).chars, shape_text(&wanted).chars);
    Cells *x = ok ? cells_new(vm, domain, rows, count, true, owner) : NULL;
    Sample *sample =
        x ? sample_new(vm, x, labels->x, hash_bytes(bytes, count * rows.width, labels->source))
          : NULL;
    drop(x);
    release(owner);
    return boxed(sample);
}

typedef struct {
    Vm *vm;
    List *baskets;
} Shop;

static bool add_basket(Context *cx, const Slice *items, size_t count, void *data)
{
    (void)cx;
    const Shop *shop = data;
    List *basket = list_new(shop->vm, count);
    for (size_t i = 0; basket && i < count; i++)
        if (!list_add(shop->vm, basket, text_new(shop->vm, items[i].chars, items[i].length))) {
            drop(basket);
            return false;
        }
    return basket && list_add(shop->vm, shop->baskets, list_finish(shop->vm, basket));
}

static Value native_read_baskets(Vm *vm, const Value *args)
{
    DataFile file;
    Shop shop = {.vm = vm};
    char separator;
    bool ok = arg_open_file(vm, args, 1, &file) && arg_separator(vm, args, 2, &separator) &&
              (shop.baskets = list_new(vm, 0)) &&
              baskets_read(vm->cx, &file, separator, add_basket, &shop);
    file_close(&file);
    if (ok)
        return list_finish(vm, shop.baskets);
    drop(shop.baskets);
    return FAILED;
}

const Native files_natives[] = {
    {"read_array(path)", native_read_array, NATIVE_EFFECT,
     "The array in a .npy or IDX file, gzipped or not. An array of 32-bit floats stays so.\n"
     "    write(\"eye.npy\", eye(3))\n"
     "    read_array(\"eye.npy\")",
     0},
    {"read_baskets(path, encoding = nil, separator = nil)", native_read_baskets, NATIVE_EFFECT,
     "A list of texts for each line of a file whose lines have any number of items.\n"
     "    write(\"pairs.csv\", [{bread: \"tea\", milk: \"jam\"}])\n"
     "    read_baskets(\"pairs.csv\")",
     0},
    {"_read_images(path, ys, domain)", native_read_images, NATIVE_EFFECT,
     "A sample of grey levels from 0 to 1, which stay bytes.", 0},
    {0},
};
