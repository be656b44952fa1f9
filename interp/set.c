/* interp/set.c: making sets, and what is known of each when it is made. */
#include "interp/set.h"

#include <string.h>

#include "interp/operate.h"
#include "interp/point.h"
#include "interp/print.h"
#include "interp/trace.h"

enum { SCANNED_MEMBERS = 8, MAX_SET_DEPTH = 64 };
#define MAX_CELLS 4e9
#define MAX_COUNTED 0x1p53

static void set_children(Object *object, Visitor *visitor)
{
    Set *set = (Set *)object;
    visit_object(visitor, set->name);
    visit_object(visitor, set->keys);
    visit_values(visitor, set->items, set->item_count);
}

static void set_destroy(Object *object)
{
    mem_free(((Set *)object)->table);
}

static bool set_length(Vm *vm, Value self, size_t *length)
{
    const Set *set = as_object(self);
    if (!set_is_finite(set))
        return fail(vm->cx, "%s is infinite, so its members cannot be listed",
                    value_phrase(vm, self).chars);
    if (set->size > MAX_COUNTED)
        return fail(vm->cx, "%s has too many members to list: the limit is 2^53",
                    value_phrase(vm, self).chars);
    *length = (size_t)set->size;
    return true;
}

static Value set_item(Vm *vm, Value self, size_t position)
{
    Set *set = as_object(self);
    if (set->kind == SET_LISTED)
        return retain(set->items[position]);
    if (set->kind == SET_RANGE)
        return number(set->low + (double)position);
    Array *cells = array_new(vm, VECTOR_OF(set->cells), DOUBLE);
    if (cells)
        set_cells_at(set, position, cells->tensor.data);
    Value point = point_decode(vm, set, boxed(cells));
    drop(cells);
    return point;
}

static Value set_index(Vm *vm, Value self, Value key)
{
    return as_symbol(key) ? point_at(vm, as_object(self), key) : ABSENT;
}

static Value set_field(Vm *vm, Value self, Text *name)
{
    (void)vm;
    const Set *set = as_object(self);
    size_t position = set->keys ? set_find(set->keys, boxed(name)) : NOT_FOUND;
    return position == NOT_FOUND ? ABSENT : retain(set->items[position]);
}

const Type set_type = {
    .name = "a set",
    .children = set_children,
    .destroy = set_destroy,
    .print = print_set,
    .length = set_length,
    .item = set_item,
    .index = set_index,
    .field = set_field,
};

static Set *set_new(Vm *vm, SetKind kind, size_t item_count)
{
    Set *set = object_new(vm, &set_type, sizeof(Set) + item_count * sizeof(Value));
    if (set) {
        set->room = item_count;
        set->kind = kind;
        set->numeric = set->plain = true;
        set->size = set->log_size = INFINITY;
        set->cells = set->dim = 1;
    }
    return set;
}

static void give_size(Set *set, double size)
{
    set->size = size;
    set->log_size = log(size);
}

static Set *set_of_numbers(Vm *vm, SetKind kind, double low, double high, double size)
{
    if (isnan(low) || isnan(high) || (low > high && kind != SET_RANGE)) {
        vm_error(vm, "there are no numbers from %s to %s", number_text(low).chars,
                 number_text(high).chars);
        return NULL;
    }
    Set *set = set_new(vm, kind, 0);
    if (set) {
        set->low = low;
        set->high = high;
        set->count = (size_t)fmin(size, MAX_COUNTED);
        give_size(set, size);
    }
    return set;
}

Set *set_interval(Vm *vm, double low, double high)
{
    return low == high && isfinite(low) ? set_grid(vm, low, high, 1)
                                        : set_of_numbers(vm, SET_INTERVAL, low, high, INFINITY);
}

Set *set_real(Vm *vm)
{
    return set_interval(vm, -INFINITY, INFINITY);
}

Set *set_positive(Vm *vm)
{
    return set_of_numbers(vm, SET_POSITIVE, 0, INFINITY, INFINITY);
}

Set *set_range(Vm *vm, double low, double high)
{
    low = ceil(low) + 0.0;
    high = floor(high);
    return set_of_numbers(vm, SET_RANGE, low, high, fmax(high - low + 1, 0));
}

Set *set_grid(Vm *vm, double low, double high, size_t count)
{
    if (isfinite(high - low) && count > 0 && (count == 1) == (low == high))
        return set_of_numbers(vm, SET_GRID, low, high, (double)count);
    vm_error(vm, "a grid from %s to %s cannot have %zu evenly spaced points",
             number_text(low).chars, number_text(high).chars, count);
    return NULL;
}

/* The slot that holds the member's position plus 1, or the empty one where that belongs. */
static uint32_t *slot_of(const Set *set, Value member)
{
    for (size_t i = value_hash(member);; i++) {
        uint32_t *slot = &set->table[i & (set->table_size - 1)];
        if (*slot == 0 || values_same(set->items[*slot - 1], member) == SAME)
            return slot;
    }
}

size_t set_find(const Set *set, Value member)
{
    if (set->table)
        return (size_t)*slot_of(set, member) - 1;
    for (size_t i = 0; i < set->count; i++)
        if (values_same(set->items[i], member) == SAME)
            return i;
    return NOT_FOUND;
}

static void describe_members(Set *set)
{
    Shape shape;
    set->numeric = true;
    set->boolean = set->count > 0;
    set->low = INFINITY;
    set->high = -INFINITY;
    for (size_t i = 0; i < set->count && set->numeric; i++) {
        Value member = set->items[i];
        set->numeric = value_shape(member, &shape) && (i == 0 || shape_equal(&shape, &set->shape));
        set->boolean = set->boolean && value_is_boolean(member);
        set->shape = set->numeric ? shape : SCALAR;
        if (is_scalar(member)) {
            set->low = fmin(set->low, as_scalar(member));
            set->high = fmax(set->high, as_scalar(member));
        }
    }
    set->plain = set->numeric;
    set->coded = !set->numeric;
    set->cells = shape_count(&set->shape);
    set->dim = set->coded ? set->count : set->cells;
    give_size(set, (double)set->count);
}

static void admit(Set *set, Value member)
{
    uint32_t *slot = set->table ? slot_of(set, member) : NULL;
    if (slot ? *slot != 0 : set_find(set, member) != NOT_FOUND)
        return;
    set->items[set->count++] = retain(member);
    set->item_count = set->count;
    if (slot)
        *slot = (uint32_t)set->count;
}

static Set *listed_with_room(Vm *vm, const Value *members, size_t count, size_t room)
{
    for (size_t i = 0; vm->trace && i < count; i++) {
        if (holds_symbol(members[i])) {
            trace_refuse(vm, "a set that depends on the example or the parameters");
            return NULL;
        }
    }
    Set *set = set_new(vm, SET_LISTED, room);
    if (set && room > SCANNED_MEMBERS) {
        set->table_size = (size_t)4 << (63 - __builtin_clzll(room));
        set->table = NEW(vm->cx, uint32_t, set->table_size);
        if (!set->table) {
            drop(set);
            return NULL;
        }
    }
    for (size_t i = 0; set && i < count; i++) {
        if (!keep_going_at(vm->cx, i)) {
            drop(set);
            return NULL;
        }
        admit(set, members[i]);
    }
    if (set)
        describe_members(set);
    return set;
}

Set *set_listed(Vm *vm, const Value *members, size_t count)
{
    return listed_with_room(vm, members, count, count);
}

bool set_add(Vm *vm, Set **slot, Value member)
{
    Set *set = *slot;
    if (!has_one_owner(set) || set->count == set->room) {
        if (!(set = listed_with_room(vm, set->items, set->count, 2 * set->count + 1)))
            return false;
        drop(*slot);
        *slot = set;
    }
    admit(set, member);
    describe_members(set);
    return true;
}

Set *set_of_items(Vm *vm, Value list)
{
    List *items = list_items(vm, list);
    Set *set = items ? set_listed(vm, items->values.items, items->values.count) : NULL;
    drop(items);
    return set;
}

Set *set_union(Vm *vm, Set *a, const Set *b)
{
    size_t known = a == b ? b->count : 0;
    while (known < b->count && set_find(a, b->items[known]) != NOT_FOUND)
        known++;
    if (known == b->count)
        return hold(a);
    List *members = list_unpack(vm, boxed(a));
    bool ok = members != NULL;
    for (size_t i = known; ok && i < b->count; i++)
        ok = list_add(vm, members, retain(b->items[i]));
    Set *set = ok ? set_of_items(vm, boxed(members)) : NULL;
    drop(members);
    return set;
}

/* Finishes a set that is made of others, unless it is past the limits. */
static Set *within_limits(Vm *vm, Set *set, double cells, double dim)
{
    if (set->depth > MAX_SET_DEPTH) {
        vm_error(vm, "sets nest at most %d deep", MAX_SET_DEPTH);
    } else if (fmax(cells, dim) > MAX_CELLS) {
        vm_error(vm, "a point of this set has %.3g numbers: the limit is %.3g", fmax(cells, dim),
                 MAX_CELLS);
    } else {
        set->cells = (size_t)cells;
        set->dim = (size_t)dim;
        if (set->size == 0 || isnan(set->size))
            give_size(set, 0);
        return set;
    }
    drop(set);
    return NULL;
}

Set *set_product(Vm *vm, Set *keys, const Value *factors, size_t count)
{
    Set *set = set_new(vm, keys ? SET_RECORD : SET_PRODUCT, count);
    if (!set)
        return NULL;
    double cells = 0, dim = 0;
    set->keys = hold(keys);
    set->numeric = false;
    set->count = set->item_count = count;
    give_size(set, 1);
    for (size_t i = 0; i < count; i++) {
        const Set *part = as_object(set->items[i] = retain(factors[i]));
        set->plain = set->plain && part->plain;
        set->depth = part->depth >= set->depth ? part->depth + 1 : set->depth;
        set->size *= part->size;
        set->log_size += part->log_size;
        cells += (double)part->cells;
        dim += (double)part->dim;
    }
    return within_limits(vm, set, cells, dim);
}

static Set *set_of_lists(Vm *vm, Set *base, size_t count)
{
    Set *set = set_new(vm, SET_POWER, 1);
    if (!set)
        return NULL;
    set->items[set->item_count++] = retain(boxed(base));
    set->count = count;
    set->depth = base->depth + 1;
    set->plain = base->plain;
    set->numeric = base->numeric && base->shape.rank < MAX_RANK;
    set->boolean = base->boolean;
    set->shape = set->numeric ? shape_of_list(count, &base->shape) : SCALAR;
    set->size = pow(base->size, (double)count);
    set->log_size = count ? (double)count * base->log_size : 0;
    return within_limits(vm, set, (double)count * (double)base->cells,
                         (double)count * (double)base->dim);
}

Set *set_power(Vm *vm, Set *base, Shape shape)
{
    Set *set = hold(base);
    for (int axis = shape.rank - 1; set && axis >= 0; axis--) {
        Set *inner = set;
        set = set_of_lists(vm, inner, shape.dims[axis]);
        drop(inner);
    }
    return set;
}

static Set *set_of_arrays(Vm *vm, SetKind kind, Shape shape, double high)
{
    if (shape.dims[0] == 0) {
        vm_error(vm, "the dimension must be 1 or more");
        return NULL;
    }
    Set *set = set_new(vm, kind, 0);
    if (!set)
        return NULL;
    set->shape = shape;
    set->count = shape.dims[0];
    set->low = kind == SET_SIMPLEX ? 0 : -high;
    set->high = high;
    double cells = pow((double)set->count, shape.rank);
    return within_limits(vm, set, cells, cells);
}

Set *set_ball(Vm *vm, size_t dimension, double radius)
{
    if (radius > 0)
        return set_of_arrays(vm, SET_BALL, VECTOR_OF(dimension), radius);
    vm_error(vm, "the radius must be above 0, not %s", number_text(radius).chars);
    return NULL;
}

Set *set_simplex(Vm *vm, size_t count)
{
    return set_of_arrays(vm, SET_SIMPLEX, VECTOR_OF(count), 1);
}

Set *set_definite(Vm *vm, size_t side)
{
    return set_of_arrays(vm, SET_DEFINITE, MATRIX_OF(side, side), INFINITY);
}

Set *set_named(Vm *vm, const Set *set, Text *name)
{
    Set *named = set_new(vm, set->kind, set->item_count);
    if (!named)
        return NULL;
    memcpy(&named->kind, &set->kind, sizeof(Set) - offsetof(Set, kind));
    named->name = hold(name);
    hold(named->keys);
    copy_values(named->items, set->items, set->item_count);
    if (set->table &&
        !(named->table = mem_copy(vm->cx, set->table, set->table_size, sizeof(uint32_t)))) {
        drop(named);
        return NULL;
    }
    return named;
}

static Set *set_from_record(Vm *vm, const Tuple *record)
{
    if (!vm_descend(vm))
        return NULL;
    Tuple *parts = tuple_blank(vm, NULL, record->count);
    bool ok = parts != NULL;
    for (size_t i = 0; ok && i < record->count; i++) {
        const char *name = as_text(record->keys->items[i])->chars;
        ok = replace(&parts->items[i], boxed(set_from_value(vm, record->items[i], name)));
    }
    Set *set = ok ? set_product(vm, record->keys, parts->items, parts->count) : NULL;
    drop(parts);
    vm->nesting--;
    return set;
}

Set *set_from_value(Vm *vm, Value v, const char *what)
{
    if (as_set(v))
        return hold(as_set(v));
    if (as_record(v) && as_record(v)->count > 0)
        return set_from_record(vm, as_record(v));
    if (!failed(v))
        vm_error(vm, "%s must be a set, not %s", what, value_kind(v).chars);
    if (is_sequence(v))
        vm_note(vm, "a set is written in braces, as {0, 1}; set(list) makes one of a list");
    return NULL;
}

/* {0, 1} is the same set as 0..1. */
static bool numbers_same(const Set *a, const Set *b)
{
    bool same = true;
    for (size_t i = 0; same && i < a->count; i++) {
        double x, y;
        set_cells_at(a, i, &x);
        set_cells_at(b, i, &y);
        same = x == y;
    }
    return same;
}

bool sets_same(const Set *a, const Set *b)
{
    if (a == b)
        return true;
    if (a->size != b->size || a->count != b->count || !shape_equal(&a->shape, &b->shape))
        return false;
    if (a->kind != b->kind)
        return set_is_finite(a) && set_is_of_numbers(a) && set_is_of_numbers(b) &&
               numbers_same(a, b);
    if (a->numeric && a->size > 0 && (a->low != b->low || a->high != b->high))
        return false;
    if (a->keys && !sets_same(a->keys, b->keys))
        return false;
    for (size_t i = 0; i < a->item_count; i++)
        if (values_same(a->items[i], b->items[i]) != SAME)
            return false;
    return true;
}
