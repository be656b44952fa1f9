/* interp/operate.c: what each operator means for each kind of value. */
#include "interp/operate.h"

#include <string.h>

#include "interp/point.h"
#include "interp/print.h"
#include "interp/trace.h"

static const struct {
    const char *spelling;
    Prim prim;
    bool swapped;
} operators[] = {
    [OPERATOR_ADD] = {"+", PRIM_ADD, false},       [OPERATOR_SUB] = {"-", PRIM_SUB, false},
    [OPERATOR_MUL] = {"*", PRIM_MUL, false},       [OPERATOR_DIV] = {"/", PRIM_DIV, false},
    [OPERATOR_MOD] = {"%", PRIM_MOD, false},       [OPERATOR_POW] = {"^", PRIM_POW, false},
    [OPERATOR_MATMUL] = {"@", PRIM_MATMUL, false}, [OPERATOR_LT] = {"<", PRIM_LT, false},
    [OPERATOR_LE] = {"<=", PRIM_LE, false},        [OPERATOR_GT] = {">", PRIM_LT, true},
    [OPERATOR_GE] = {">=", PRIM_LE, true},         [OPERATOR_EQ] = {"==", PRIM_EQ, false},
    [OPERATOR_NE] = {"!=", PRIM_NE, false},        [OPERATOR_IN] = {"in", PRIM_COUNT, false},
    [OPERATOR_RANGE] = {"..", PRIM_COUNT, false},  [OPERATOR_AND] = {"and", PRIM_AND, false},
    [OPERATOR_OR] = {"or", PRIM_OR, false},        [OPERATOR_NOT] = {"not", PRIM_NOT, false},
    [OPERATOR_NEG] = {"-", PRIM_NEG, false},
};

Prim operator_prim(Operator op, bool *swapped)
{
    *swapped = operators[op].swapped;
    return op == OPERATOR_MATMUL ? PRIM_COUNT : operators[op].prim;
}

static bool has_numbers(Value v)
{
    Shape shape;
    return value_shape(v, &shape);
}

static bool is_textual(Value v)
{
    return as_text(v) || (as_symbol(v) && as_symbol(v)->coding);
}

static bool acts_as_numbers(Value v)
{
    return has_numbers(v) || as_tuple(v) || as_record(v);
}

static Value fail_operands(Vm *vm, Operator op, Value a, Value b)
{
    if (op == OPERATOR_NEG)
        return vm_error(vm, "cannot negate %s", value_kind(a).chars);
    vm_error(vm, "`%s` does not apply to %s and %s", operators[op].spelling, value_kind(a).chars,
             value_kind(b).chars);
    if (op == OPERATOR_ADD && (as_text(a) || as_text(b)))
        vm_note(vm, "text(v) turns a value into a text, and number(t) a text into a number");
    else if (op == OPERATOR_SUB && as_text(a) && as_text(b))
        vm_note(vm, "labels that are texts take a loss such as cross_entropy, hinge or zero_one");
    else if ((as_set(a) && as_set(a)->kind == SET_RANGE) ||
             (as_set(b) && as_set(b)->kind == SET_RANGE))
        vm_note(vm, "a..b is a set; vector(a..b) is the list of its members");
    return FAILED;
}

static Value parts_same(Vm *vm, Value a, Value b)
{
    const Tuple *left = as_object(a), *right = as_object(b);
    size_t count = as_list(a) ? as_list(a)->values.count : left->count;
    if (count != (as_list(b) ? as_list(b)->values.count : right->count))
        return FALSE;
    if (!vm_descend(vm))
        return FAILED;
    Value same = TRUE;
    for (size_t i = 0; i < count; i++) {
        Value x = as_list(a) ? as_list(a)->values.items[i] : left->items[i];
        Value y = as_list(b)     ? as_list(b)->values.items[i]
                  : as_record(b) ? record_get(right, as_text(left->keys->items[i]))
                                 : right->items[i];
        same = combine(vm, PRIM_AND, same, value_same(vm, x, y));
    }
    vm->nesting--;
    return same;
}

static Value text_is_same(Vm *vm, const Symbol *symbol, Value other)
{
    if (!is_textual(other))
        return is_nil(other) ? trace_is_missing(vm, boxed(symbol)) : FALSE;
    Set *both = as_symbol(other) ? set_union(vm, symbol->coding, as_symbol(other)->coding) : NULL;
    Value position = as_text(other) ? number((double)(set_find(symbol->coding, other) + 1))
                     : both         ? point_position(vm, both, other)
                                    : FAILED;
    drop(both);
    Value same = combine(vm, PRIM_EQ, trace_value(vm, symbol->node, false), position);
    if (!as_symbol(other) || !vm->trace->has_gaps)
        return same;
    return combine(
        vm, PRIM_OR, same,
        combine(vm, PRIM_AND, trace_is_missing(vm, boxed(symbol)), trace_is_missing(vm, other)));
}

Value value_same(Vm *vm, Value a, Value b)
{
    Shape left, right;
    if (failed(a) || failed(b))
        return FAILED;
    if (!vm->trace || (!holds_symbol(a) && !holds_symbol(b))) {
        Sameness sameness = values_same_unless_stopped(vm->cx, a, b);
        if (sameness == STOPPED)
            return FAILED;
        return sameness == TOO_DEEP ? vm_error(vm, "values nest at most %d deep", MAX_VALUE_NESTING)
                                    : boolean(sameness == SAME);
    }
    if (is_traced_interval(a) || is_traced_interval(b))
        return trace_refuse(vm, "this comparison of sets");
    if (value_shape(a, &left) && value_shape(b, &right))
        return shape_equal(&left, &right)
                   ? reduce_all(vm, PRIM_LEAST, value_binary(vm, PRIM_EQ, a, b))
                   : FALSE;
    if (is_nil(a))
        return trace_is_missing(vm, b);
    if (is_textual(a))
        return as_symbol(a)    ? text_is_same(vm, as_symbol(a), b)
               : is_textual(b) ? text_is_same(vm, as_symbol(b), a)
                               : FALSE;
    return type_of(a) == type_of(b) && !as_symbol(a) ? parts_same(vm, a, b) : FALSE;
}

Value value_truth(Vm *vm, Value v)
{
    if (failed(v) || value_is_boolean(v))
        return retain(v);
    if (!has_numbers(v))
        return vm_error(vm, "expected a boolean, not %s", value_kind(v).chars);
    Value truth = value_binary(vm, PRIM_NE, v, number(0));
    Value odd = reduce_all(vm, PRIM_SUM, value_binary(vm, PRIM_NE, v, truth));
    Value fine = combine(vm, PRIM_EQ, odd, number(0));
    if (as_symbol(fine) ? trace_require(vm, fine) : identical(fine, TRUE))
        return truth;
    release(truth);
    if (identical(fine, FALSE)) {
        vm_error(vm, "expected a boolean, not %s", value_phrase(vm, v).chars);
        vm_note(vm, "compare the number, as in x != 0");
    }
    return FAILED;
}

static Value negated(Vm *vm, Value truth)
{
    Value opposite = value_unary(vm, PRIM_NOT, truth);
    release(truth);
    return opposite;
}

static Value logic(Vm *vm, Operator op, Value a, Value b)
{
    Value left = value_truth(vm, a);
    if (op == OPERATOR_NOT)
        return negated(vm, left);
    Value right = failed(left) ? FAILED : value_truth(vm, b);
    if (!failed(right) && identical(left, boolean(op == OPERATOR_AND)))
        return right;
    return combine(vm, operators[op].prim, left, right);
}

static bool vector_holds(const Tensor vector, double x)
{
    for (size_t i = 0; i < vector.shape.dims[0]; i++)
        if (isnan(x) ? isnan(tensor_get(&vector, i)) : tensor_get(&vector, i) == x)
            return true;
    return false;
}

static Value list_holds(Vm *vm, Value list, Value x)
{
    const Array *array = as_array(list);
    if (array && array->tensor.shape.rank == 1)
        return boolean(is_scalar(x) && vector_holds(array->tensor, as_scalar(x)));
    List *items = list_items(vm, list);
    if (!items)
        return FAILED;
    Value found = FALSE;
    for (size_t i = 0; identical(found, FALSE) && i < items->values.count; i++) {
        Value item = items->values.items[i];
        found = as_text(x) && as_text(item) ? boolean(texts_same(as_object(x), as_object(item)))
                                            : value_same(vm, item, x);
    }
    drop(items);
    return found;
}

static Value membership(Vm *vm, Value x, Value collection)
{
    if (is_traced_interval(collection))
        return trace_in_interval(vm, x, collection);
    if (!vm->trace && is_sequence(collection))
        return list_holds(vm, collection, x);
    Set *set = is_sequence(collection) || as_tuple(collection)
                   ? set_of_items(vm, collection)
                   : set_from_value(vm, collection, "the right side of `in`");
    if (!set && as_text(collection))
        vm_note(vm, "contains(text, part) looks inside a text");
    Value inside = set ? point_in_set(vm, set, x) : FAILED;
    drop(set);
    return inside;
}

static Value range(Vm *vm, Value low, Value high)
{
    if (as_symbol(low) || as_symbol(high))
        return trace_refuse(vm, "a range that depends on the example or the parameters");
    if (!is_scalar(low) || !is_scalar(high))
        return fail_operands(vm, OPERATOR_RANGE, low, high);
    return boxed(set_range(vm, as_scalar(low), as_scalar(high)));
}

static bool is_set_like(Value v)
{
    return as_set(v) || (as_record(v) && as_record(v)->count > 0 && as_set(as_record(v)->items[0]));
}

Value sets_multiply(Vm *vm, Value a, Value b, bool extends)
{
    Set *left = set_from_value(vm, a, "the left factor");
    List *factors = left ? list_new(vm, 2) : NULL;
    bool ok = factors != NULL;
    for (size_t i = 0; ok && i < (extends ? left->count : 1); i++)
        ok = list_add(vm, factors, retain(extends ? left->items[i] : boxed(left)));
    ok = ok && list_add(vm, factors, boxed(set_from_value(vm, b, "the right factor")));
    Set *product = ok ? set_product(vm, NULL, factors->values.items, factors->values.count) : NULL;
    drop(left);
    drop(factors);
    return boxed(product);
}

bool value_to_shape(Vm *vm, Value v, Shape *shape)
{
    const Tuple *tuple = as_tuple(v);
    const Array *array = as_array(v);
    size_t rank = tuple ? tuple->count : array ? array->tensor.shape.dims[0] : 1;
    if (vm->trace && holds_symbol(v))
        return !failed(trace_refuse(vm, "a shape that depends on the example or the parameters"));
    if (rank > MAX_RANK)
        return fail(vm->cx, "an array has at most %d axes, not %zu", MAX_RANK, rank);
    *shape = (Shape){.rank = (int)rank};
    for (size_t i = 0; i < rank; i++) {
        Value size = tuple                                    ? tuple->items[i]
                     : array && array->tensor.shape.rank == 1 ? array_element(array, i)
                                                              : v;
        if (!is_count(size))
            return fail(vm->cx, "a size must be a whole number, 0 or more, not %s",
                        value_phrase(vm, size).chars);
        shape->dims[i] = (size_t)size.number;
    }
    return true;
}

static Value set_to_power(Vm *vm, Value base, Value exponent)
{
    Shape shape = SCALAR;
    Set *set = set_from_value(vm, base, "the base");
    Set *power = set && value_to_shape(vm, exponent, &shape) ? set_power(vm, set, shape) : NULL;
    drop(set);
    return boxed(power);
}

static Value operate_on_texts(Vm *vm, Operator op, Value a, Value b)
{
    bool orders = operators[op].prim == PRIM_LT || operators[op].prim == PRIM_LE;
    if (op != OPERATOR_ADD && !orders)
        return fail_operands(vm, op, a, b);
    if (!as_text(a) || !as_text(b))
        return trace_refuse(vm, "`%s` on a text that depends on the example",
                            operators[op].spelling);
    if (op == OPERATOR_ADD)
        return text_join(vm, as_text(a), as_text(b), false);
    int order = strcmp(as_text(a)->chars, as_text(b)->chars);
    return value_operate(vm, op, number(order), number(0));
}

static Value operate_on_items(Vm *vm, int op, const Value *items, size_t count)
{
    return value_operate(vm, op, items[0], items[count - 1]);
}

Value value_operate(Vm *vm, Operator op, Value a, Value b)
{
    bool unary = op == OPERATOR_NEG || op == OPERATOR_NOT;
    bool equates = op == OPERATOR_EQ || op == OPERATOR_NE;
    if (unary)
        b = a;
    if (failed(a) || failed(b))
        return FAILED;
    if (op == OPERATOR_IN)
        return membership(vm, a, b);
    if (op == OPERATOR_RANGE)
        return range(vm, a, b);
    if (op == OPERATOR_MATMUL && (as_list(a) || as_list(b)))
        return value_binary(vm, PRIM_MATMUL, a, b);
    bool numeric = has_numbers(a) && has_numbers(b);
    /* `xs == nil` asks about the list, and not about its items. */
    if (!numeric && !is_nil(a) && !is_nil(b) &&
        (as_list(a) || as_list(b) || (equates && (is_sequence(a) || is_sequence(b)))))
        return map_items(vm, operate_on_items, (int)op, (Value[]){a, b}, 2);
    if (equates && vm->formula_depth &&
        (is_textual(a) ? has_numbers(b) : has_numbers(a) && is_textual(b))) {
        vm_error(vm, "a formula compares a number with a text, which is never equal to it");
        return vm_note(vm,
                       "x[i] is feature number i; `let (a, b) = x` and x.name give the parts of x");
    }
    if (equates && !numeric)
        return op == OPERATOR_EQ ? value_same(vm, a, b) : negated(vm, value_same(vm, a, b));
    if (op == OPERATOR_AND || op == OPERATOR_OR || op == OPERATOR_NOT)
        return logic(vm, op, a, b);
    if (op == OPERATOR_MUL && is_set_like(a) && is_set_like(b))
        return sets_multiply(vm, a, b, false);
    if (op == OPERATOR_POW && is_set_like(a))
        return set_to_power(vm, a, b);
    if (is_textual(a) && is_textual(b))
        return operate_on_texts(vm, op, a, b);
    if (!acts_as_numbers(a) || !acts_as_numbers(b))
        return fail_operands(vm, op, a, b);
    if (unary)
        return value_unary(vm, operators[op].prim, a);
    return operators[op].swapped ? value_binary(vm, operators[op].prim, b, a)
                                 : value_binary(vm, operators[op].prim, a, b);
}
