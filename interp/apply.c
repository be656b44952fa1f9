/* interp/apply.c: the engine's primitives on values: computed at once, or recorded in a formula. */
#include "interp/operate.h"
#include "interp/point.h"
#include "interp/trace.h"

enum { FEW_OPERANDS = 4 };

bool value_shape(Value v, Shape *shape)
{
    if (is_scalar(v))
        *shape = SCALAR;
    else if (as_array(v))
        *shape = as_array(v)->tensor.shape;
    else if (as_symbol(v) && !as_symbol(v)->coding)
        *shape = as_symbol(v)->shape;
    else
        return false;
    return true;
}

bool value_is_boolean(Value v)
{
    return is_boolean(v) || (as_array(v) && as_array(v)->boolean) ||
           (as_symbol(v) && as_symbol(v)->boolean);
}

static Value fail_not_numeric(Vm *vm, Value v)
{
    vm_error(vm, "expected numbers, not %s", value_kind(v).chars);
    if (as_set(v) && set_is_finite(as_set(v)))
        vm_note(vm, "vector(a..b) is the list of a set's members");
    return FAILED;
}

/* A list of points acts as a matrix, and a tuple of numbers as a vector. */
static Value stack_numeric(Vm *vm, Value v, const Value *items, size_t count)
{
    if (!vm_descend(vm))
        return FAILED;
    List *rows = list_new(vm, count);
    bool ok = rows != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = list_add(vm, rows, value_numeric(vm, items[i]));
    vm->nesting--;
    Value stacked = ok ? list_of(vm, rows->values.items, count) : FAILED;
    drop(rows);
    if (!as_list(stacked))
        return stacked;
    release(stacked);
    return vm_error(vm, "expected numbers, not %s whose items differ in shape",
                    value_kind(v).chars);
}

Value value_numeric(Vm *vm, Value v)
{
    Shape shape;
    if (failed(v) || value_shape(v, &shape))
        return retain(v);
    if (as_list(v))
        return stack_numeric(vm, v, as_list(v)->values.items, as_list(v)->values.count);
    if (!as_tuple(v) && !as_record(v))
        return fail_not_numeric(vm, v);
    const Tuple *tuple = as_object(v);
    return tuple->domain ? point_features(vm, tuple->domain, v)
                         : stack_numeric(vm, v, tuple->items, tuple->count);
}

bool prim_gives_booleans(Prim prim)
{
    return prim == PRIM_NOT || prim == PRIM_LT || prim == PRIM_LE || prim == PRIM_EQ ||
           prim == PRIM_NE || prim == PRIM_AND || prim == PRIM_OR;
}

static bool result_is_boolean(Prim prim, const Value *operands, size_t count)
{
    switch (prim) {
    case PRIM_SELECT:
        return value_is_boolean(operands[1]) && value_is_boolean(operands[2]);
    case PRIM_TAKE:
        return value_is_boolean(operands[0]);
    case PRIM_MIN:
    case PRIM_MAX:
    case PRIM_LEAST:
    case PRIM_GREATEST:
    case PRIM_RESHAPE:
    case PRIM_BROADCAST:
    case PRIM_TRANSPOSE:
    case PRIM_SLICE:
    case PRIM_CONCAT:
        for (size_t i = 0; i < count; i++)
            if (!value_is_boolean(operands[i]))
                return false;
        return true;
    default:
        return prim_gives_booleans(prim);
    }
}

/* Numbers, booleans and positions never widen an array. */
static Precision result_precision(Prim prim, const Value *operands, size_t count)
{
    Precision precision = DOUBLE;
    for (size_t i = 0; i < (prim == PRIM_TAKE ? 1 : count); i++) {
        const Array *array = as_array(operands[i]);
        if (array && array->tensor.precision == SINGLE && (!array->boolean || count == 1))
            precision = SINGLE;
        else if (array && !array->boolean)
            return DOUBLE;
    }
    return precision;
}

/* An operand's tensor, its node, and the number that the tensor may point to. */
typedef struct {
    Value *values;
    Tensor *tensors;
    NodeId *nodes;
    double *numbers;
} Operands;

static Value record(Vm *vm, const Operation *op, const Operands *operands, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((operands->nodes[i] = trace_node(vm, operands->values[i])) == NO_NODE)
            return FAILED;
    NodeId node = graph_apply(vm->cx, vm->trace->graph, op, operands->nodes, count);
    return trace_value(vm, node, result_is_boolean(op->prim, operands->values, count));
}

static Value compute(Vm *vm, const Operation *op, const Operands *operands, size_t count)
{
    const Value *values = operands->values;
    for (size_t i = 0; i < count; i++) {
        operands->numbers[i] = as_scalar(values[i]);
        operands->tensors[i] = as_array(values[i])
                                   ? as_array(values[i])->tensor
                                   : (Tensor){&operands->numbers[i], DOUBLE, SCALAR};
    }
    Shape shape;
    if (!operation_shape(vm->cx, op, operands->tensors, count, &shape))
        return FAILED;
    bool booleans = result_is_boolean(op->prim, values, count);
    if (as_array(values[0]) &&
        (op->prim == PRIM_RESHAPE || (op->prim == PRIM_SLICE && op->axis == 0))) {
        Shape row = shape_of_item(&operands->tensors[0].shape);
        return array_part(vm, values[0], op->start * shape_count(&row), shape);
    }
    Precision precision = result_precision(op->prim, values, count);
    if (shape.rank == 0) {
        Tensor result = {&(double){0}, precision, SCALAR};
        return operation_run(vm->cx, op, operands->tensors, count, &result)
                   ? array_copy(vm, &result, booleans)
                   : FAILED;
    }
    Array *array = array_new(vm, shape, precision);
    if (array && operation_run(vm->cx, op, operands->tensors, count, &array->tensor)) {
        array->boolean = booleans;
        return boxed(array);
    }
    drop(array);
    return FAILED;
}

static Value apply_numeric(Vm *vm, const Operation *op, const Value *given, size_t count,
                           const Operands *operands)
{
    bool symbolic = false;
    size_t ready = 0;
    while (ready < count && !failed(operands->values[ready] = value_numeric(vm, given[ready])))
        symbolic |= as_symbol(operands->values[ready++]) != NULL;
    Value result = FAILED;
    if (ready == count)
        result = symbolic ? record(vm, op, operands, count) : compute(vm, op, operands, count);
    release_values(operands->values, ready);
    return result;
}

static Value apply_to_many(Vm *vm, const Operation *op, const Value *given, size_t count)
{
    Arena arena = {0};
    Operands operands = {
        ARENA_NEW(vm->cx, &arena, Value, count), ARENA_NEW(vm->cx, &arena, Tensor, count),
        ARENA_NEW(vm->cx, &arena, NodeId, count), ARENA_NEW(vm->cx, &arena, double, count)};
    Value result = arena.failed ? FAILED : apply_numeric(vm, op, given, count, &operands);
    arena_free(&arena);
    return result;
}

Value map_items(Vm *vm, ItemMap *map, int how, const Value *operands, size_t count)
{
    size_t length = 0, own;
    for (size_t i = 0, lists = 0; i < count; i++) {
        if (!is_sequence(operands[i]))
            continue;
        if (!value_count(vm, operands[i], &own))
            return FAILED;
        if (lists++ > 0 && own != length)
            return vm_error(vm, "cannot pair the items of a list of %zu with those of one of %zu",
                            length, own);
        length = own;
    }
    if (!vm_descend(vm))
        return FAILED;
    List *results = list_new(vm, length);
    bool ok = results != NULL;
    for (size_t at = 0; ok && at < length; at++) {
        Value items[3] = {NIL, NIL, NIL};
        for (size_t i = 0; ok && i < count; i++)
            ok = replace(&items[i], is_sequence(operands[i]) ? value_item(vm, operands[i], at)
                                                             : retain(operands[i]));
        ok = ok && list_add(vm, results, map(vm, how, items, count));
        release_values(items, count);
    }
    vm->nesting--;
    return list_finish_if(vm, results, ok);
}

static Value apply_to_items(Vm *vm, int prim, const Value *items, size_t count)
{
    return value_apply(vm, &(Operation){.prim = prim}, items, count);
}

/* Over one number, these give the number. */
static bool keeps_a_number(const Operation *op)
{
    return op->axis == ALL_AXES && (op->prim == PRIM_SUM || op->prim == PRIM_PROD ||
                                    op->prim == PRIM_LEAST || op->prim == PRIM_GREATEST);
}

Value value_apply(Vm *vm, const Operation *op, const Value *operands, size_t count)
{
    bool scalars = true, ragged = false;
    for (size_t i = 0; i < count; i++) {
        if (failed(operands[i]))
            return FAILED;
        scalars = scalars && is_scalar(operands[i]);
        ragged = ragged || as_list(operands[i]);
    }
    if (count == 0)
        return vector_of(vm, &(double){0}, 0);
    if (scalars && prim_is_elementwise(op->prim)) {
        double x = prim_on_numbers(op->prim, as_scalar(operands[0]), as_scalar(operands[count / 2]),
                                   as_scalar(operands[count - 1]));
        return result_is_boolean(op->prim, operands, count) ? boolean(x != 0) : number(x);
    }
    const Symbol *symbol = as_symbol(operands[0]);
    if (symbol && !symbol->coding && symbol->shape.rank == 0 && keeps_a_number(op))
        return trace_value(vm, symbol->node, result_is_boolean(op->prim, operands, count));
    if (ragged && prim_is_elementwise(op->prim))
        return map_items(vm, apply_to_items, (int)op->prim, operands, count);
    if (count > FEW_OPERANDS)
        return apply_to_many(vm, op, operands, count);
    Value values[FEW_OPERANDS];
    Tensor tensors[FEW_OPERANDS];
    NodeId nodes[FEW_OPERANDS];
    double numbers[FEW_OPERANDS];
    return apply_numeric(vm, op, operands, count, &(Operands){values, tensors, nodes, numbers});
}

Value value_unary(Vm *vm, Prim prim, Value a)
{
    return value_apply(vm, &(Operation){.prim = prim}, &a, 1);
}

Value value_binary(Vm *vm, Prim prim, Value a, Value b)
{
    return value_apply(vm, &(Operation){.prim = prim}, (Value[]){a, b}, 2);
}

Value combine(Vm *vm, Prim prim, Value a, Value b)
{
    Value result = value_binary(vm, prim, a, b);
    release(a);
    release(b);
    return result;
}

Value reduce_all(Vm *vm, Prim prim, Value a)
{
    Value result = value_apply(vm, &(Operation){.prim = prim, .axis = ALL_AXES}, &a, 1);
    release(a);
    return result;
}

Value value_reshape(Vm *vm, Value a, Shape shape)
{
    return value_apply(vm, &(Operation){.prim = PRIM_RESHAPE, .shape = shape}, &a, 1);
}

Value value_slice(Vm *vm, Value a, int axis, size_t start, size_t length)
{
    Operation slice = {.prim = PRIM_SLICE, .axis = axis, .start = start, .length = length};
    return value_apply(vm, &slice, &a, 1);
}
