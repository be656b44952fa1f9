/* runtime/data/array.h: arrays in NumPy's .npy format, and in the IDX format of MNIST. */
#ifndef HYPO_DATA_ARRAY_H
#define HYPO_DATA_ARRAY_H

#include "runtime/array/batch.h"
#include "runtime/array/tensor.h"
#include "runtime/data/file.h"

typedef struct {
    Shape shape;
    Storage storage; /* the smallest that holds every element: bytes, singles or doubles */
    char kind;       /* as NumPy's: 'f', 'i', 'u' or 'b' */
    size_t item_size, offset;
    bool big_endian, column_major;
} ArrayHeader;

/* Also checks that the file is as long as the header says, so that its shape is safe to allocate.
 */
bool array_read_header(Context *cx, const DataFile *file, ArrayHeader *header);

/* Fills `to`, row by row, with elements stored as `storage`, which is the header's or a wider one.
 */
bool array_read_items(Context *cx, const DataFile *file, const ArrayHeader *header, Storage storage,
                      void *to);

bool array_write(Context *cx, const char *path, const Tensor *tensor);

#endif
