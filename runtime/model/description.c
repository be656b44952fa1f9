/* runtime/model/description.c: the pieces of an archive's description, written and read. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "runtime/data/slice.h"
#include "runtime/model/archive.h"

/* For each example a formula may work on this many numbers, and on more for each in the file. */
#define FREE_ALLOWANCE 0x1p28
#define ALLOWANCE_PER_NUMBER 256.0

/* Jansson does not say why it fails, so where no cause is on record it is memory. */
static json_t *unless_failed(Archive *archive, json_t *container, int outcome)
{
    if (outcome == 0)
        return container;
    json_decref(container);
    if (archive->cx->fault.status == STATUS_OK)
        fail_no_memory(archive->cx, sizeof(json_t));
    return NULL;
}

json_t *archive_put(Archive *archive, json_t *object, const char *key, json_t *value)
{
    return unless_failed(archive, object, json_object_set_new(object, key, value));
}

json_t *archive_append(Archive *archive, json_t *array, json_t *value)
{
    return unless_failed(archive, array, json_array_append_new(array, value));
}

json_t *archive_number(double x)
{
    if (!isfinite(x))
        return json_pack("{ss}", "number", isnan(x) ? "nan" : x > 0 ? "inf" : "-inf");
    bool whole = fabs(x) < 0x1p53 && x == floor(x) && (x != 0 || !signbit(x));
    return whole ? json_integer((json_int_t)x) : json_real(x);
}

json_t *archive_shape(Archive *archive, const Shape *shape)
{
    json_t *dims = json_array();
    for (int axis = 0; axis < shape->rank; axis++)
        dims = archive_append(archive, dims, json_integer((json_int_t)shape->dims[axis]));
    return dims;
}

json_t *archive_add(Archive *archive, const char *name, const Tensor *tensor, bool bits)
{
    if (!archive->positions)
        archive->positions = json_pack("{sn}", "__metadata__");
    size_t position = archive->entries.count;
    json_t *unique = json_string(name);
    for (size_t n = position;
         unique && json_object_get(archive->positions, json_string_value(unique)); n++) {
        json_decref(unique);
        unique = json_sprintf("%s#%zu", name, n);
    }
    const char *kept =
        unique ? slice_copy(archive->cx, &archive->names, slice_of(json_string_value(unique))).chars
               : NULL;
    bool ok =
        kept && PUSH(archive->cx, &archive->entries, (ArchiveEntry){kept, *tensor, bits}) &&
        json_object_set_new(archive->positions, kept, json_integer((json_int_t)position)) == 0;
    archive->numbers += shape_count(&tensor->shape);
    return unless_failed(archive, unique, !ok);
}

json_t *archive_share(Archive *archive, const char *name, const Tensor *tensor)
{
    enum { WORTH_SHARING = 256 };
    for (size_t i = 0; shape_count(&tensor->shape) > WORTH_SHARING && i < archive->entries.count;
         i++) {
        const ArchiveEntry *entry = &archive->entries.items[i];
        if (entry->tensor.data == tensor->data && shape_equal(&entry->tensor.shape, &tensor->shape))
            return json_string(entry->name);
    }
    return archive_add(archive, name, tensor, false);
}

bool archive_damaged(Archive *archive, const char *format, ...)
{
    char cause[MESSAGE_SIZE / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    return fail(archive->cx, "%s is damaged: %s", archive->name, cause);
}

bool archive_unknown(Archive *archive, const char *what, const char *name)
{
    return fail(archive->cx,
                "%s uses the %s %s, which this version of Hypo does not know\n"
                "note: it was saved by a newer one",
                archive->name, what, slice_text(slice_of(name)).chars);
}

bool archive_spend(Archive *archive, double numbers)
{
    double allowance = FREE_ALLOWANCE + ALLOWANCE_PER_NUMBER * (double)archive->numbers;
    archive->spent += numbers;
    return archive->spent <= allowance
               ? keep_going(archive->cx)
               : fail(archive->cx,
                      "%s works on more than %.3g numbers for one example, which is "
                      "the limit for a model of its size",
                      archive->name, allowance);
}

bool archive_get_number(Archive *archive, const json_t *json, double *x)
{
    const char *word = json_string_value(json_object_get(json, "number"));
    *x = !word                       ? json_number_value(json)
         : strcmp(word, "inf") == 0  ? INFINITY
         : strcmp(word, "-inf") == 0 ? -INFINITY
                                     : NAN;
    return word || json_is_number(json) || archive_damaged(archive, "a number is missing");
}

bool archive_get_count(Archive *archive, const json_t *json, size_t *count)
{
    *count = (size_t)json_integer_value(json);
    return (json_is_integer(json) && *count <= (size_t)1 << 53) ||
           archive_damaged(archive, "a count is missing");
}

bool archive_get_shape(Archive *archive, const json_t *json, Shape *shape)
{
    *shape = SCALAR;
    if (!json_is_array(json) || json_array_size(json) > MAX_RANK)
        return archive_damaged(archive, "a shape is not a list of at most %d counts", MAX_RANK);
    for (; (size_t)shape->rank < json_array_size(json); shape->rank++) {
        size_t *dim = &shape->dims[shape->rank];
        if (!archive_get_count(archive, json_array_get(json, (size_t)shape->rank), dim))
            return false;
    }
    return shape_extent(shape) <= 0x1p40 ||
           archive_damaged(archive, "%s is too large", shape_text(shape).chars);
}

bool archive_get_tensor(Archive *archive, const json_t *name, bool bits, Tensor *tensor)
{
    const json_t *position = json_object_get(archive->positions, json_string_value(name));
    const ArchiveEntry *entry =
        json_is_integer(position) ? &archive->entries.items[json_integer_value(position)] : NULL;
    if (!entry || entry->bits != bits)
        return archive_damaged(archive, "a tensor is missing");
    *tensor = entry->tensor;
    return archive_spend(archive, shape_extent(&tensor->shape));
}

const char *archive_get_text(Archive *archive, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    if (!text)
        archive_damaged(archive, "the text `%s` is missing", key);
    return text;
}

const json_t *archive_get_list(Archive *archive, const json_t *object, const char *key)
{
    const json_t *list = json_object_get(object, key);
    if (json_is_array(list))
        return list;
    archive_damaged(archive, "the list `%s` is missing", key);
    return NULL;
}
