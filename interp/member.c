/* interp/member.c: membership and position in a set, for points at hand and in formulas. */
#include "interp/operate.h"
#include "interp/point.h"
#include "interp/print.h"
#include "interp/trace.h"

enum { LARGEST_TABLE = 1 << 20 };

/* A range, or a set that lists one. */
static bool counts_up(const Set *set)
{
    if (set->kind != SET_LISTED || !set_is_of_numbers(set) || set->low != floor(set->low))
        return set->kind == SET_RANGE;
    for (size_t i = 0; i < set->count; i++)
        if (as_scalar(set->items[i]) != set->low + (double)i)
            return false;
    return true;
}

static Value is_between(Vm *vm, Value x, double low, double high)
{
    return combine(vm, PRIM_AND, value_binary(vm, isinf(low) ? PRIM_LT : PRIM_LE, number(low), x),
                   value_binary(vm, isinf(high) ? PRIM_LT : PRIM_LE, x, number(high)));
}

/* How many steps of a grid `x` lies above its start. */
static Value grid_steps(Vm *vm, const Set *grid, Value x)
{
    double per_unit = grid->count == 1 ? 1 : (grid->size - 1) / (grid->high - grid->low);
    return combine(vm, PRIM_MUL, value_binary(vm, PRIM_SUB, x, number(grid->low)),
                   number(per_unit));
}

static Value is_on_grid(Vm *vm, const Set *grid, Value x)
{
    Value steps = grid_steps(vm, grid, x), nearest = value_unary(vm, PRIM_ROUND, steps);
    Value inside = is_between(vm, nearest, 0, grid->size - 1);
    Value gap = combine(vm, PRIM_SUB, steps, nearest);
    Value on = combine(vm, PRIM_AND, inside, is_between(vm, gap, -1e-9, 1e-9));
    release(gap);
    return on;
}

/* The position from 1 in a listed set, or 0; for a missing text, NaN. */
static Value listed_position(Vm *vm, const Set *set, Value point)
{
    const Symbol *symbol = as_symbol(point);
    if (symbol && symbol->coding) {
        Value code = trace_value(vm, symbol->node, false);
        if (sets_same(symbol->coding, set))
            return code;
        Array *table = array_new(vm, VECTOR_OF(symbol->coding->count), DOUBLE);
        for (size_t i = 0; table && i < symbol->coding->count; i++)
            tensor_set(&table->tensor, i, (double)(set_find(set, symbol->coding->items[i]) + 1));
        Value absent = trace_is_missing(vm, point),
              taken = combine(vm, PRIM_TAKE, boxed(table), code);
        Value position = value_choose(vm, absent, number(NAN), taken);
        release(absent);
        release(taken);
        return position;
    }
    Value position = number(0);
    for (size_t i = 0; i < set->count; i++) {
        Value here =
            combine(vm, PRIM_MUL, value_same(vm, point, set->items[i]), number((double)i + 1));
        position = combine(vm, PRIM_ADD, position, here);
    }
    return position;
}

/* Takes the value so far, and gives it with one more part of a point folded in. */
typedef Value PartFold(Vm *vm, Value so_far, Set *part_set, Value part);

static Value fold_parts(Vm *vm, Set *set, Value point, Value so_far, PartFold *fold)
{
    Value cells = point_encode(vm, set, point);
    for (size_t i = 0, at = 0; i < set->count; at += set_part(set, i++)->cells) {
        Set *part_set = set_part(set, i);
        Value own = value_slice(vm, cells, 0, at, part_set->cells);
        Value part = point_decode(vm, part_set, own);
        so_far = fold(vm, so_far, part_set, part);
        release(own);
        release(part);
    }
    release(cells);
    return so_far;
}

static Value fold_inside(Vm *vm, Value so_far, Set *part_set, Value part)
{
    return combine(vm, PRIM_AND, so_far, point_in_set(vm, part_set, part));
}

static Value symbol_in_set(Vm *vm, Set *set, Value x)
{
    Shape shape;
    if (set->numeric && as_symbol(x) &&
        !(value_shape(x, &shape) && shape_equal(&shape, &set->shape)))
        return FALSE;
    if (value_is_boolean(x) && set_is_of_numbers(set) && set_holds_cells(set, &(double){0}) &&
        set_holds_cells(set, &(double){1}))
        return TRUE;
    if (counts_up(set))
        return combine(vm, PRIM_AND, is_between(vm, x, set->low, set->high),
                       combine(vm, PRIM_EQ, value_unary(vm, PRIM_FLOOR, x), retain(x)));
    switch (set->kind) {
    case SET_INTERVAL:
        return is_between(vm, x, set->low, set->high);
    case SET_POSITIVE:
        return is_between(vm, x, nextafter(0, 1), INFINITY);
    case SET_GRID:
        return is_on_grid(vm, set, x);
    case SET_LISTED:
        if (as_symbol(x) && as_symbol(x)->coding && sets_same(as_symbol(x)->coding, set))
            return combine(vm, PRIM_EQ, trace_is_missing(vm, x), FALSE);
        return combine(vm, PRIM_LT, number(0), listed_position(vm, set, x));
    case SET_PRODUCT:
    case SET_RECORD:
    case SET_POWER:
        return fold_parts(vm, set, x, TRUE, fold_inside);
    default:
        return trace_refuse(vm, "a test for membership in %s", value_phrase(vm, boxed(set)).chars);
    }
}

Value point_in_set(Vm *vm, const Set *set, Value point)
{
    if (failed(point))
        return FAILED;
    if (vm->trace && holds_symbol(point))
        return symbol_in_set(vm, (Set *)set, point);
    if (set->kind == SET_LISTED)
        return boolean(set_find(set, point) != NOT_FOUND);
    if (set_is_of_numbers(set))
        return boolean(is_scalar(point) && set_holds_cells(set, &(double){as_scalar(point)}));
    Shape shape;
    if (set->numeric && value_shape(point, &shape) && !shape_equal(&shape, &set->shape))
        return FALSE;
    if (set->keys && as_record(point) && as_record(point)->count != set->count)
        return FALSE;
    Value cells = point_encode(vm, set, point);
    if (failed(cells))
        return vm_recover(vm) ? FALSE : FAILED;
    bool inside = set_holds_cells(set, as_array(cells)->tensor.data);
    release(cells);
    return boolean(inside);
}

static Value fold_position(Vm *vm, Value so_far, Set *part_set, Value part)
{
    Value before =
        combine(vm, PRIM_MUL, combine(vm, PRIM_SUB, so_far, number(1)), number(part_set->size));
    return combine(vm, PRIM_ADD, before, point_position(vm, part_set, part));
}

static Value symbol_position(Vm *vm, Set *set, Value x)
{
    Value inside = symbol_in_set(vm, set, x), absent = trace_is_missing(vm, x);
    if (!trace_require(vm,
                       identical(absent, FALSE) ? inside : combine(vm, PRIM_OR, inside, absent)))
        return FAILED;
    if (counts_up(set))
        return value_binary(vm, PRIM_ADD, x, number(1 - set->low));
    if (set->kind == SET_LISTED)
        return listed_position(vm, set, x);
    if (set->kind != SET_GRID)
        return fold_parts(vm, set, x, number(1), fold_position);
    Value steps = grid_steps(vm, set, x);
    Value position = combine(vm, PRIM_ADD, value_unary(vm, PRIM_ROUND, steps), number(1));
    release(steps);
    return position;
}

Value point_position(Vm *vm, Set *set, Value point)
{
    size_t size;
    if (failed(point) || !value_count(vm, boxed(set), &size))
        return FAILED;
    if (vm->trace && holds_symbol(point))
        return symbol_position(vm, set, point);
    size_t listed = set->kind == SET_LISTED ? set_find(set, point) : NOT_FOUND;
    if (listed != NOT_FOUND)
        return number((double)listed + 1);
    Value cells = point_encode(vm, set, point), position = FAILED;
    if (failed(cells))
        return FAILED;
    const double *numbers = as_array(cells)->tensor.data;
    if (set_holds_cells(set, numbers) || fail_outside(vm, set, numbers))
        position = number(set_position_of_cells(set, numbers) + 1);
    release(cells);
    return position;
}

Value point_at(Vm *vm, Set *set, Value position)
{
    size_t size, at;
    if (failed(position) || !value_count(vm, boxed(set), &size))
        return FAILED;
    if (!as_symbol(position))
        return value_position(vm, boxed(set), position, size, &at) ? value_item(vm, boxed(set), at)
                                                                   : FAILED;
    if (as_symbol(position)->shape.rank > 0 || set->size * (double)set->cells > LARGEST_TABLE)
        return trace_refuse(vm, "this choice from %s", value_phrase(vm, boxed(set)).chars);
    if (!require_positions(vm, position, size))
        return FAILED;
    if (set->coded)
        return trace_member(vm, set, position);
    if (counts_up(set) && !set->boolean)
        return value_binary(vm, PRIM_ADD, position, number(set->low - 1));
    Array *table = array_new(vm, MATRIX_OF(size, set->cells), DOUBLE);
    for (size_t i = 0; table && i < size; i++)
        set_cells_at(set, i, (double *)table->tensor.data + i * set->cells);
    Value cells = combine(vm, PRIM_TAKE, boxed(table), retain(position));
    Value point = point_decode(vm, set, cells);
    release(cells);
    return point;
}
