/* interp/list.c: arrays and other lists, and the packing that turns one into the other. */
#include "interp/list.h"

#include <string.h>

#include "interp/operate.h"
#include "interp/print.h"
#include "interp/trace.h"

/* Elements up to this size lie in the array's own block. */
enum { INLINE_BYTES = 320 };

static void array_children(Object *object, Visitor *visitor)
{
    visit_values(visitor, &((Array *)object)->owner, 1);
}

static void array_destroy(Object *object)
{
    Array *array = (Array *)object;
    char *block = array->tensor.data;
    if (array->skipped)
        block -= array->skipped * precision_size(array->tensor.precision);
    if (is_nil(array->owner) && block != (char *)(array + 1))
        mem_free(block);
}

static bool array_length(Vm *vm, Value self, size_t *length)
{
    (void)vm;
    *length = as_array(self)->tensor.shape.dims[0];
    return true;
}

Shape shape_of_item(const Shape *shape)
{
    Shape item = {.rank = shape->rank - 1};
    memcpy(item.dims, shape->dims + 1, (size_t)item.rank * sizeof(size_t));
    return item;
}

Shape shape_of_list(size_t length, const Shape *item)
{
    Shape shape = {item->rank + 1, {length}};
    memcpy(shape.dims + 1, item->dims, (size_t)item->rank * sizeof(size_t));
    return shape;
}

Value array_glimpse(Vm *vm, Value v, Value key)
{
    const Array *array = as_array(v);
    size_t position = key_position(key.number);
    if (!array || position >= array->tensor.shape.dims[0])
        return ABSENT;
    Tensor row = {NULL, array->tensor.precision, shape_of_item(&array->tensor.shape)};
    if (shape_count(&row.shape) * precision_size(row.precision) <= INLINE_BYTES)
        return ABSENT;
    row.data = tensor_at(&array->tensor, position * shape_count(&row.shape));
    return array_view(vm, v, &row, array->boolean);
}

static Value array_item(Vm *vm, Value self, size_t position)
{
    const Array *array = as_object(self);
    if (array->tensor.shape.rank == 1)
        return array_element(array, position);
    Shape shape = shape_of_item(&array->tensor.shape);
    return array_part(vm, self, position * shape_count(&shape), shape);
}

const Type array_type = {
    .name = "a list of numbers",
    .children = array_children,
    .destroy = array_destroy,
    .print = print_array,
    .length = array_length,
    .item = array_item,
};

static Array *array_with_room(Vm *vm, Shape shape, Precision precision, size_t capacity)
{
    size_t bytes = capacity * precision_size(precision);
    bool inside = bytes <= INLINE_BYTES;
    Array *array = object_new(vm, &array_type, sizeof(Array) + (inside ? bytes + 1 : 0));
    if (!array)
        return NULL;
    array->owner = NIL;
    array->capacity = capacity;
    array->tensor = (Tensor){inside ? array + 1 : mem_alloc(vm->cx, 1, bytes), precision, shape};
    if (array->tensor.data)
        return array;
    drop(array);
    return NULL;
}

Array *array_new(Vm *vm, Shape shape, Precision precision)
{
    double count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= shape.dims[axis] ? (double)shape.dims[axis] : 1;
    if (count <= (double)MAX_ELEMENTS)
        return array_with_room(vm, shape, precision, shape_count(&shape));
    vm_error(vm, "%s is too large: the limit is %zu elements", shape_text(&shape).chars,
             MAX_ELEMENTS);
    return NULL;
}

Value array_copy(Vm *vm, const Tensor *tensor, bool booleans)
{
    if (tensor->shape.rank == 0)
        return booleans ? boolean(tensor_get(tensor, 0) != 0) : number(tensor_get(tensor, 0));
    Array *array = array_new(vm, tensor->shape, tensor->precision);
    if (array) {
        array->boolean = booleans;
        tensor_copy(&array->tensor, tensor);
    }
    return boxed(array);
}

Value array_view(Vm *vm, Value owner, const Tensor *tensor, bool booleans)
{
    if (tensor->shape.rank == 0)
        return array_copy(vm, tensor, booleans);
    Array *array = object_new(vm, &array_type, sizeof(Array));
    if (array) {
        bool through_view = as_array(owner) && !is_nil(as_array(owner)->owner);
        array->owner = retain(through_view ? as_array(owner)->owner : owner);
        array->tensor = *tensor;
        array->boolean = booleans;
    }
    return boxed(array);
}

/* A view of a small part would keep the whole alive, and make its next update a full copy. */
Value array_part(Vm *vm, Value array, size_t start, Shape shape)
{
    const Array *whole = as_object(array);
    if (start == 0 && shape_equal(&shape, &whole->tensor.shape))
        return retain(array);
    size_t size = precision_size(whole->tensor.precision), count = shape_count(&shape);
    Tensor part = {tensor_at(&whole->tensor, start), whole->tensor.precision, shape};
    if (count * size <= INLINE_BYTES || 8 * count < shape_count(&whole->tensor.shape))
        return array_copy(vm, &part, whole->boolean);
    return array_view(vm, array, &part, whole->boolean);
}

Value vector_of(Vm *vm, const double *numbers, size_t count)
{
    return array_copy(vm, &(Tensor){(double *)numbers, DOUBLE, VECTOR_OF(count)}, false);
}

static void list_children(Object *object, Visitor *visitor)
{
    List *list = (List *)object;
    visit_values(visitor, list->values.items, list->values.count);
}

static void list_destroy(Object *object)
{
    const List *list = (List *)object;
    mem_free(list->skipped ? list->values.items - list->skipped : list->values.items);
}

bool list_reserve(Vm *vm, List *list, size_t total)
{
    if (total <= list->values.capacity)
        return true;
    size_t count = list->values.count, capacity = total > 2 * count + 8 ? total : 2 * count + 8;
    Value *items = mem_alloc(vm->cx, capacity, sizeof *items);
    if (!items)
        return false;
    if (count > 0)
        memcpy(items, list->values.items, count * sizeof *items);
    list_destroy(&list->object);
    list->values.items = items;
    list->values.capacity = capacity;
    list->skipped = 0;
    return true;
}

static bool list_length(Vm *vm, Value self, size_t *length)
{
    (void)vm;
    *length = as_list(self)->values.count;
    return true;
}

static Value list_item(Vm *vm, Value self, size_t position)
{
    (void)vm;
    return retain(as_list(self)->values.items[position]);
}

const Type list_type = {
    .name = "a list",
    .children = list_children,
    .destroy = list_destroy,
    .print = print_list,
    .length = list_length,
    .item = list_item,
};

List *list_new(Vm *vm, size_t room)
{
    List *list = object_new(vm, &list_type, sizeof(List));
    if (!list || list_reserve(vm, list, room))
        return list;
    drop(list);
    return NULL;
}

bool list_add(Vm *vm, List *list, Value item)
{
    if (failed(item) || !list_reserve(vm, list, list->values.count + 1)) {
        release(item);
        return false;
    }
    list->values.items[list->values.count++] = item;
    return true;
}

/* Writes a number, or all of an array, from element `start`. */
static void array_put(const Array *array, size_t start, Value v)
{
    const Tensor *to = &array->tensor;
    if (is_scalar(v)) {
        tensor_set(to, start, as_scalar(v));
        return;
    }
    const Tensor *from = &as_array(v)->tensor;
    tensor_copy(&(Tensor){tensor_at(to, start), to->precision, from->shape}, from);
}

static bool is_single(Value v)
{
    return as_array(v) && as_array(v)->tensor.precision == SINGLE;
}

/* The first item that keeps them from being the rows of one array; or else `count`, and the shape
 * that they all have. */
static size_t find_misfit(const Value *items, size_t count, Shape *shape)
{
    Shape other;
    *shape = SCALAR;
    if (count > 0 && (!value_shape(items[0], shape) || shape->rank == MAX_RANK))
        return 0;
    for (size_t i = 1; i < count; i++)
        if (is_scalar(items[i]) ? shape->rank > 0
                                : !value_shape(items[i], &other) || !shape_equal(shape, &other))
            return i;
    return count;
}

static Value stack_symbols(Vm *vm, const Value *items, size_t count, const Shape *shape)
{
    List *rows = list_new(vm, count);
    bool ok = rows != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = list_add(vm, rows, value_reshape(vm, items[i], shape_of_list(1, shape)));
    Value stack =
        ok ? value_apply(vm, &(Operation){.prim = PRIM_CONCAT}, rows->values.items, count) : FAILED;
    drop(rows);
    return stack;
}

static Value stack(Vm *vm, const Value *items, size_t count, const Shape *shape)
{
    bool booleans = count > 0, singles = count > 0;
    for (size_t i = 0; i < count; i++) {
        if (as_symbol(items[i]))
            return stack_symbols(vm, items, count, shape);
        booleans = booleans && (is_boolean(items[i]) || value_is_boolean(items[i]));
        singles = singles && is_single(items[i]);
    }
    Array *array = array_new(vm, shape_of_list(count, shape), singles ? SINGLE : DOUBLE);
    if (!array)
        return FAILED;
    array->boolean = booleans;
    for (size_t i = 0, width = shape_count(shape); i < count; i++)
        if (shape->rank == 0)
            ((double *)array->tensor.data)[i] = as_scalar(items[i]);
        else
            array_put(array, i * width, items[i]);
    return boxed(array);
}

Value list_finish(Vm *vm, List *list)
{
    Shape shape;
    if (!list)
        return FAILED;
    list->misfit = find_misfit(list->values.items, list->values.count, &shape);
    if (list->misfit < list->values.count)
        return boxed(list);
    Value array = stack(vm, list->values.items, list->values.count, &shape);
    drop(list);
    return array;
}

Value list_of(Vm *vm, const Value *items, size_t count)
{
    Shape shape;
    if (find_misfit(items, count, &shape) == count)
        return stack(vm, items, count, &shape);
    List *list = list_new(vm, count);
    if (list)
        copy_values(list->values.items, items, list->values.count = count);
    return boxed(list);
}

Value list_finish_if(Vm *vm, List *list, bool ok)
{
    if (ok)
        return list_finish(vm, list);
    drop(list);
    return FAILED;
}

bool list_extend(Vm *vm, List *list, Value v, size_t start, size_t count)
{
    if (!list_reserve(vm, list, list->values.count + count))
        return false;
    if (as_list(v) && count > 0) {
        copy_values(list->values.items + list->values.count, as_list(v)->values.items + start,
                    count);
        list->values.count += count;
        return true;
    }
    for (size_t i = 0; i < count; i++)
        if (!keep_going_at(vm->cx, i) || !list_add(vm, list, value_item(vm, v, start + i)))
            return false;
    return true;
}

List *list_unpack(Vm *vm, Value v)
{
    size_t length;
    List *list = value_count(vm, v, &length) ? list_new(vm, length) : NULL;
    if (!list || list_extend(vm, list, v, 0, length))
        return list;
    drop(list);
    return NULL;
}

List *list_items(Vm *vm, Value v)
{
    return as_list(v) ? hold(as_list(v)) : list_unpack(vm, v);
}

bool list_make_writable(Vm *vm, Value *slot)
{
    return (as_list(*slot) && has_one_owner(as_list(*slot))) ||
           replace(slot, boxed(list_unpack(vm, *slot)));
}

/* A copy that has room to grow, if `capacity` is more than it holds. */
static Array *array_roomier(Vm *vm, const Array *array, Precision precision, size_t capacity)
{
    size_t count = shape_count(&array->tensor.shape);
    Array *copy = array_with_room(vm, array->tensor.shape, precision,
                                  capacity > count ? capacity + capacity / 2 + 8 : count);
    if (copy) {
        tensor_copy(&copy->tensor, &array->tensor);
        copy->boolean = array->boolean;
    }
    return copy;
}

bool array_make_writable(Vm *vm, Value *slot, Value item, size_t capacity)
{
    const Array *array = as_object(*slot);
    bool widens = as_array(item) && !is_single(item) && !value_is_boolean(item);
    Precision precision = widens ? DOUBLE : array->tensor.precision;
    bool booleans = array->boolean && value_is_boolean(item);
    bool fits = capacity <= array->capacity && precision == array->tensor.precision;
    if (!(fits && array_is_writable(array)) &&
        !replace(slot, boxed(array_roomier(vm, array, precision, capacity))))
        return false;
    as_array(*slot)->boolean = booleans;
    return true;
}

static bool push_row(Vm *vm, Value *slot, Value row, const Shape *shape)
{
    size_t count = shape_count(&as_array(*slot)->tensor.shape);
    if (!array_make_writable(vm, slot, row, count + shape_count(shape)))
        return false;
    array_put(as_array(*slot), count, row);
    as_array(*slot)->tensor.shape.dims[0]++;
    return true;
}

static bool push_symbolic_row(Vm *vm, Value *slot, Value row, const Shape *shape)
{
    Value parts[] = {*slot, value_reshape(vm, row, shape_of_list(1, shape))};
    Value longer = value_apply(vm, &(Operation){.prim = PRIM_CONCAT}, parts, 2);
    release(parts[1]);
    return replace(slot, longer);
}

bool list_push(Vm *vm, Value *slot, Value item)
{
    Shape shape, given;
    if (!is_sequence(*slot))
        return fail(vm->cx, "push: list must be a list, not %s", value_kind(*slot).chars);
    if (value_shape(*slot, &shape)) {
        if (shape.dims[0] == 0)
            return replace(slot, list_of(vm, &item, 1));
        Shape row = shape_of_item(&shape);
        if (value_shape(item, &given) && shape_equal(&row, &given))
            return as_symbol(*slot) || as_symbol(item) ? push_symbolic_row(vm, slot, item, &row)
                                                       : push_row(vm, slot, item, &row);
    }
    return list_make_writable(vm, slot) && list_add(vm, as_list(*slot), retain(item));
}

bool items_may_pack(const Value *items, size_t count, size_t changed, size_t misfit)
{
    size_t last = count - 1;
    size_t probes[] = {changed ? changed - 1 : 0, changed < last ? changed + 1 : last, 0, last,
                       misfit < last ? misfit : last};
    Shape first, other;
    bool alike = value_shape(items[changed], &first);
    for (size_t i = 0; alike && i < COUNT_OF(probes); i++)
        alike = value_shape(items[probes[i]], &other) && shape_equal(&first, &other);
    return alike;
}

static bool array_narrow(Array *array, size_t start, size_t length)
{
    Shape row = shape_of_item(&array->tensor.shape);
    size_t width = shape_count(&row);
    if (!is_nil(array->owner) || length * width < (array->skipped + array->capacity) / 4)
        return false;
    array->tensor.data = tensor_at(&array->tensor, start * width);
    array->tensor.shape.dims[0] = length;
    array->skipped += start * width;
    array->capacity -= start * width;
    return true;
}

bool list_narrow(Value v, size_t start, size_t length)
{
    List *list = as_list(v);
    if (!list)
        return as_array(v) && length > 0 && array_narrow(as_array(v), start, length);
    Value *kept = list->values.items + start;
    size_t misfit = list->misfit - start; /* past the end, if it is cut off */
    if (length <= (list->skipped + list->values.capacity) / 4 ||
        items_may_pack(kept, length, 0, misfit))
        return false;
    release_values(list->values.items, start);
    release_values(kept + length, list->values.count - start - length);
    list->values.items = kept;
    list->values.count = length;
    list->values.capacity -= start;
    list->skipped += start;
    list->misfit = misfit;
    return true;
}

static Value array_lengthen(Vm *vm, Array *array, const Array *more)
{
    const Shape *own = &array->tensor.shape, *added = &more->tensor.shape;
    Shape row = shape_of_item(own), new_row = shape_of_item(added);
    if (!shape_equal(&row, &new_row) || array->boolean != more->boolean ||
        array->tensor.precision != more->tensor.precision)
        return ABSENT;
    size_t count = shape_count(own), total = count + shape_count(added);
    Array *longer = is_nil(array->owner) && total <= array->capacity
                        ? hold(array)
                        : array_roomier(vm, array, array->tensor.precision, total);
    if (longer) {
        array_put(longer, count, boxed(more));
        longer->tensor.shape.dims[0] += added->dims[0];
    }
    return boxed(longer);
}

Value list_lengthen(Vm *vm, Value v, Value more)
{
    size_t count, added;
    if (!value_count(vm, v, &count) || !value_count(vm, more, &added))
        return FAILED;
    if (added >= count)
        return ABSENT;
    if (added == 0)
        return retain(v);
    List *list = as_list(v);
    if (!list)
        return as_array(v) && as_array(more) ? array_lengthen(vm, as_array(v), as_array(more))
                                             : ABSENT;
    if (list_extend(vm, list, more, 0, added))
        return retain(v);
    release_values(list->values.items + count, list->values.count - count);
    list->values.count = count;
    return FAILED;
}

bool is_sequence(Value v)
{
    return as_array(v) || as_list(v) || (as_symbol(v) && as_symbol(v)->shape.rank > 0);
}

bool value_length(Vm *vm, Value v, size_t *length)
{
    if (as_symbol(v) && as_symbol(v)->coding)
        trace_refuse(vm, "the length of a text that depends on the example");
    else if (is_object(v) && type_of(v)->length && (!as_symbol(v) || is_sequence(v)))
        return type_of(v)->length(vm, v, length);
    else if (!failed(v))
        vm_error(vm, "%s has no length", value_kind(v).chars);
    return false;
}

bool value_count(Vm *vm, Value v, size_t *count)
{
    if (is_object(v) && type_of(v)->item && (!as_symbol(v) || is_sequence(v)))
        return type_of(v)->length(vm, v, count);
    if (!failed(v))
        vm_error(vm, "%s has no items", value_kind(v).chars);
    if (as_text(v))
        vm_note(vm, "words(text, separator) cuts a text into a list");
    return false;
}

Value value_item(Vm *vm, Value v, size_t position)
{
    if (is_object(v) && type_of(v)->item)
        return type_of(v)->item(vm, v, position);
    return vm_error(vm, "%s has no items", value_kind(v).chars);
}
