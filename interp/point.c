/* interp/point.c: between points and their cells. */
#include "interp/point.h"

#include <stdio.h>
#include <string.h>

#include "interp/operate.h"
#include "interp/print.h"
#include "interp/trace.h"

/* The cells from `start`, as one number or array. */
static Value read_cells(Vm *vm, Value cells, size_t start, Shape shape, bool booleans)
{
    const Array *array = as_array(cells);
    if (array) {
        size_t size = precision_size(array->tensor.precision);
        Tensor part = {(char *)array->tensor.data + start * size, array->tensor.precision, shape};
        bool missing = shape.rank == 0 && isnan(tensor_get(&part, 0));
        return array_view(vm, cells, &part, booleans && !missing);
    }
    Graph *graph = vm->trace->graph;
    NodeId part = graph_slice(vm->cx, graph, trace_node(vm, cells), 0, start, shape_count(&shape));
    return trace_value(vm, graph_reshape(vm->cx, graph, part, shape), booleans);
}

Value point_decode_at(Vm *vm, Set *set, Value cells, size_t start)
{
    if (set->numeric)
        return read_cells(vm, cells, start, set->shape, set->boolean);
    if (set->coded) {
        Value position = read_cells(vm, cells, start, SCALAR, false);
        Value member = failed(position) ? FAILED : trace_member(vm, set, position);
        release(position);
        return member;
    }
    Tuple *parts = tuple_blank(vm, set->keys, set->count);
    bool ok = parts != NULL;
    for (size_t i = 0; ok && i < set->count; start += set_part(set, i++)->cells)
        ok = replace(&parts->items[i], point_decode_at(vm, set_part(set, i), cells, start));
    if (ok && set->kind != SET_POWER) {
        parts->domain = hold(set);
        return boxed(parts);
    }
    Value list = ok ? list_of(vm, parts->items, parts->count) : FAILED;
    drop(parts);
    return list;
}

Value point_decode(Vm *vm, Set *set, Value cells)
{
    return failed(cells) ? FAILED : point_decode_at(vm, set, cells, 0);
}

Value point_from_cells(Vm *vm, Set *set, const double *cells)
{
    if (set->numeric && !(set->cells == 1 && isnan(*cells)))
        return array_copy(vm, &(Tensor){(double *)cells, DOUBLE, set->shape}, set->boolean);
    if (set->coded)
        return trace_member(vm, set, number(*cells));
    Value vector = vector_of(vm, cells, set->cells);
    Value point = point_decode(vm, set, vector);
    release(vector);
    return point;
}

/* Where cells go: into memory, or in a formula into a list of vectors. */
typedef struct {
    double *cells;
    List *pieces;
} Sink;

static bool write_cells(Vm *vm, Sink *sink, Value numbers, size_t count)
{
    if (sink->pieces)
        return list_add(vm, sink->pieces, value_reshape(vm, numbers, VECTOR_OF(count)));
    if (is_scalar(numbers))
        *sink->cells = as_scalar(numbers);
    else if (as_array(numbers))
        tensor_copy(&(Tensor){sink->cells, DOUBLE, VECTOR_OF(count)}, &as_array(numbers)->tensor);
    else
        return !failed(trace_refuse(vm, "storing a point that depends on the example"));
    sink->cells += count;
    return true;
}

static bool fail_form(Vm *vm, const Set *set, Value point)
{
    Phrase shown = as_text(point) ? value_phrase(vm, point) : value_kind(point);
    fail(vm->cx, "%s is not in %s", shown.chars, value_phrase(vm, boxed(set)).chars);
    if (set->numeric && set->shape.rank > 0)
        vm_note(vm, "a point of that set is %s", shape_text(&set->shape).chars);
    else if (!set->numeric && !set->coded)
        vm_note(vm, "a point of that set has %zu part%s", set->count, set->count == 1 ? "" : "s");
    const Array *rows = as_array(point);
    if (rows && rows->tensor.shape.rank == (set->numeric ? set->shape.rank : 1) + 1)
        vm_note(vm, "a hypothesis takes one point, and predict(h, xs) many");
    return false;
}

static bool encode(Vm *vm, const Set *set, Value point, Sink *sink);

static bool encode_member(Vm *vm, const Set *set, Value point, Sink *sink)
{
    if (is_nil(point) && set_find(set, NIL) == NOT_FOUND)
        return write_cells(vm, sink, number(NAN), 1);
    if (!holds_symbol(point) && set_find(set, point) == NOT_FOUND)
        return fail_form(vm, set, point);
    Value position = point_position(vm, (Set *)set, point);
    bool ok = !failed(position) && write_cells(vm, sink, position, 1);
    release(position);
    return ok;
}

/* Part i of a point: by name from a record, and else by position. */
static Value part_of(Vm *vm, const Set *set, Value point, size_t i)
{
    const Tuple *tuple = as_tuple(point) ? as_tuple(point) : as_record(point);
    if (!tuple)
        return value_item(vm, point, i);
    if (!set->keys || !tuple->keys || set->keys == tuple->keys)
        return retain(tuple->items[i]);
    return value_field(vm, point, as_text(set->keys->items[i]));
}

static bool encode_parts(Vm *vm, const Set *set, Value point, Sink *sink)
{
    size_t count = 0;
    if (as_tuple(point) || as_record(point))
        count = set->keys && as_record(point) ? set->count : ((Tuple *)as_object(point))->count;
    else if (is_sequence(point) && !value_count(vm, point, &count))
        return false;
    else if (!is_sequence(point) && set->count == 1)
        return encode(vm, set_part(set, 0), point, sink);
    bool ok = count == set->count || fail_form(vm, set, point);
    for (size_t i = 0; ok && i < count; i++) {
        Value part = part_of(vm, set, point, i);
        ok = !failed(part) && encode(vm, set_part(set, i), part, sink);
        release(part);
    }
    return ok;
}

static bool encode(Vm *vm, const Set *set, Value point, Sink *sink)
{
    Shape shape;
    if (set->coded)
        return encode_member(vm, set, point, sink);
    if (set->plain && value_shape(point, &shape) && shape_count(&shape) == set->cells &&
        (shape.rank <= 1 || shape_equal(&shape, &set->shape) || set->shape.rank == 1))
        return write_cells(vm, sink, point, set->cells);
    if (set_is_of_numbers(set) && is_nil(point))
        return write_cells(vm, sink, number(NAN), 1);
    if (!set->numeric || (set->kind == SET_POWER && !value_shape(point, &shape)))
        return encode_parts(vm, set, point, sink);
    if (!as_tuple(point) && !as_record(point))
        return fail_form(vm, set, point);
    Value vector = value_numeric(vm, point);
    bool ok = !failed(vector) && encode(vm, set, vector, sink);
    release(vector);
    return ok;
}

bool point_to_cells(Vm *vm, const Set *set, Value point, double *cells)
{
    return !failed(point) && encode(vm, set, point, &(Sink){.cells = cells});
}

static Value join_pieces(Vm *vm, List *pieces, bool ok)
{
    Value joined = ok ? value_apply(vm, &(Operation){.prim = PRIM_CONCAT}, pieces->values.items,
                                    pieces->values.count)
                      : FAILED;
    drop(pieces);
    return joined;
}

Value point_encode(Vm *vm, const Set *set, Value point)
{
    if (vm->trace && holds_symbol(point)) {
        List *pieces = list_new(vm, 1);
        return join_pieces(vm, pieces, pieces && encode(vm, set, point, &(Sink){.pieces = pieces}));
    }
    Array *cells = array_new(vm, VECTOR_OF(set->cells), DOUBLE);
    if (cells && point_to_cells(vm, set, point, cells->tensor.data))
        return boxed(cells);
    drop(cells);
    return FAILED;
}

bool fail_outside(Vm *vm, const Set *set, const double *cells)
{
    const Set **leaves = NEW(vm->cx, const Set *, set->cells);
    if (!leaves)
        return false;
    set_leaves(set, leaves);
    size_t at = 0;
    while (at + leaves[at]->cells < set->cells && set_holds_cells(leaves[at], cells + at))
        at += leaves[at]->cells;
    Buffer name = {.cx = vm->cx};
    Set *leaf = (Set *)set_leaf(set, at, &name);
    Value shown = leaf->coded ? number(cells[at]) : point_from_cells(vm, leaf, cells + at);
    if (leaf->cells == 1 && isnan(cells[at]))
        fail(vm->cx, "%s is missing", name.length ? buffer_text(&name) : "the value");
    else if (!failed(shown))
        fail(vm->cx, "%s%s%s%s is not in %s", buffer_text(&name), name.length ? " is " : "",
             value_phrase(vm, leaf->boolean ? number(cells[at]) : shown).chars,
             name.length ? ", which" : "", value_phrase(vm, boxed(leaf)).chars);
    release(shown);
    buffer_free(&name);
    mem_free(leaves);
    return false;
}

static Value one_hot(Vm *vm, const Set *set, Value position)
{
    Array *positions = array_new(vm, VECTOR_OF(set->count), DOUBLE);
    for (size_t i = 0; positions && i < set->count; i++)
        tensor_set(&positions->tensor, i, (double)i + 1);
    Value hot = value_binary(vm, PRIM_EQ, position, boxed(positions));
    drop(positions);
    if (as_symbol(hot))
        as_symbol(hot)->boolean = false;
    return hot;
}

static bool add_features(Vm *vm, const Set *set, Value cells, size_t start, List *pieces)
{
    if (set->plain)
        return list_add(vm, pieces, read_cells(vm, cells, start, VECTOR_OF(set->cells), false));
    if (set->coded) {
        Value position = read_cells(vm, cells, start, SCALAR, false);
        bool ok = list_add(vm, pieces, one_hot(vm, set, position));
        release(position);
        return ok;
    }
    for (size_t i = 0; i < set->count; start += set_part(set, i++)->cells)
        if (!add_features(vm, set_part(set, i), cells, start, pieces))
            return false;
    return true;
}

static Value features_of_cells(Vm *vm, const Set *set, Value cells)
{
    if (set->plain || failed(cells))
        return retain(cells);
    if (as_symbol(cells)) {
        List *pieces = list_new(vm, 1);
        return join_pieces(vm, pieces, pieces && add_features(vm, set, cells, 0, pieces));
    }
    Array *features = array_new(vm, VECTOR_OF(set->dim), DOUBLE);
    if (features)
        set_features_of_cells(set, as_array(cells)->tensor.data, features->tensor.data);
    return boxed(features);
}

static bool is_adopted(const Set *set, Value x)
{
    const Tuple *tuple = as_tuple(x) ? as_tuple(x) : as_record(x);
    return tuple && tuple->domain == set && !is_nil(tuple->features);
}

Value point_features(Vm *vm, Set *set, Value point)
{
    Shape shape;
    if (is_adopted(set, point))
        return retain(((Tuple *)as_object(point))->features);
    if (set->numeric && value_shape(point, &shape) && shape_equal(&shape, &set->shape))
        return value_reshape(vm, point, VECTOR_OF(set->dim));
    Value cells = point_encode(vm, set, point);
    Value features = features_of_cells(vm, set, cells);
    release(cells);
    return features;
}

Value point_for_formula(Vm *vm, Set *set, Value cells)
{
    Value point = point_decode(vm, set, cells);
    if (failed(point) || (set->kind != SET_PRODUCT && set->kind != SET_RECORD) ||
        replace(&((Tuple *)as_object(point))->features, features_of_cells(vm, set, cells)))
        return point;
    release(point);
    return FAILED;
}

/* Inside a formula nothing is checked: compiled or not, it must give the same values. */
Value point_adopt(Vm *vm, Set *set, Value x, bool gaps)
{
    Shape shape;
    bool checked = vm->formula_depth == 0 && !(vm->trace && holds_symbol(x));
    if (is_adopted(set, x))
        return retain(x);
    if (set->numeric && value_shape(x, &shape) && shape_equal(&shape, &set->shape)) {
        const Array *array = as_array(x);
        if (!checked || (is_number(x) && set_holds_cells(set, &x.number)) ||
            (array && array->tensor.precision == DOUBLE &&
             set_holds_cells(set, array->tensor.data)))
            return retain(x);
    }
    Value cells = point_encode(vm, set, x);
    Value point = FAILED;
    if (checked && !failed(cells) && !set_admits_cells(set, as_array(cells)->tensor.data, gaps))
        fail_outside(vm, set, as_array(cells)->tensor.data);
    else
        point = point_for_formula(vm, set, cells);
    release(cells);
    return point;
}
