/* runtime/model/archive.h: the file of a saved model: a description in JSON and named tensors, in
 * the safetensors layout. docs/models.md states the format.
 *
 * Nothing that is read is trusted. Whoever builds something from a description first spends its
 * size from an allowance that follows the size of the file. */
#ifndef HYPO_ARCHIVE_H
#define HYPO_ARCHIVE_H

#include <jansson.h>

#include "runtime/array/tensor.h"
#include "runtime/base/memory.h"

enum { FORMAT_VERSION = 1 };

typedef struct {
    const char *name;
    Tensor tensor;
    bool bits; /* its 64-bit elements are words, not numbers */
} ArchiveEntry;

/* Start with {.cx = cx, .name = path}, and free it whatever the outcome. */
typedef struct {
    Context *cx;
    const char *name;
    json_t *description;
    json_t *positions; /* of the entries, by name */
    VECTOR(ArchiveEntry) entries;
    Arena names;
    char *bytes; /* of a file that was read; the caller may take them and leave NULL */
    size_t numbers, charged;
    double spent;
} Archive;

/* The count of a shape with its empty axes taken as 1, which bounds any loop over it. */
static inline double shape_extent(const Shape *shape)
{
    double extent = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        extent *= shape->dims[axis] ? (double)shape->dims[axis] : 1;
    return extent;
}

bool archive_read(Archive *archive);
bool archive_write(Archive *archive);
void archive_free(Archive *archive);

/* Describing. A NULL stands for a failure that is recorded, and is passed on. These take `value`,
 * and drop the container too if they fail. */
json_t *archive_put(Archive *archive, json_t *object, const char *key, json_t *value);
json_t *archive_append(Archive *archive, json_t *array, json_t *value);
/* Infinities and NaN, which JSON lacks, become {"number": "inf"} and the like. */
json_t *archive_number(double x);
json_t *archive_shape(Archive *archive, const Shape *shape);
/* Adds a tensor, whose numbers stay borrowed, and gives its name: `name`, numbered if need be. */
json_t *archive_add(Archive *archive, const char *name, const Tensor *tensor, bool bits);
/* As archive_add, unless these very numbers are there already. */
json_t *archive_share(Archive *archive, const char *name, const Tensor *tensor);

/* Reading. Each fails as archive_damaged does if `json` is NULL or of another kind. */
bool archive_damaged(Archive *archive, const char *format, ...) PRINTF_LIKE(2);
/* For a name that a later version may have given a meaning. */
bool archive_unknown(Archive *archive, const char *what, const char *name);
bool archive_spend(Archive *archive, double numbers);
bool archive_get_number(Archive *archive, const json_t *json, double *x);
bool archive_get_count(Archive *archive, const json_t *json, size_t *count);
bool archive_get_shape(Archive *archive, const json_t *json, Shape *shape);
bool archive_get_tensor(Archive *archive, const json_t *name, bool bits, Tensor *tensor);
const char *archive_get_text(Archive *archive, const json_t *object, const char *key);
const json_t *archive_get_list(Archive *archive, const json_t *object, const char *key);

#endif
