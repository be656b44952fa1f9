/* interp/instructions.c: see instructions.h, and bytecode.h for what each does. */
#include "interp/instructions.h"

#include "interp/algorithm.h"
#include "interp/call.h"
#include "interp/class.h"
#include "interp/fuse.h"
#include "interp/layers.h"
#include "interp/library.h"
#include "interp/loss.h"
#include "interp/reuse.h"
#include "interp/trace.h"

static bool c_dies(const Vm *vm, const Instruction *in)
{
    return in->flags & C_DIES || (in->flags & C_LAST && !vm->hook);
}

/* The value of a register, to own. Moving it saves two atomic counts. */
static inline Value take(Value *reg, bool dies)
{
    Value v = *reg;
    if (!dies || !is_object(v))
        return retain(v);
    *reg = ABSENT;
    return v;
}

/* Empties the registers that this instruction is the last to use. */
static inline void let_die(const Vm *vm, const Instruction *in, Value *r)
{
    if (b_dies(vm, in))
        clear_registers(&r[in->b], 1);
    if (c_dies(vm, in))
        clear_registers(&r[in->c], 1);
}

/* A hook may look at each result, so none is then left pending. */
static bool may_wait(const Vm *vm, const Instruction *in)
{
    return in->flags & FEEDS && !vm->hook;
}

static Value operate(Vm *vm, const Instruction *in, Operator op, Value a, Value b)
{
    if (op == OPERATOR_ADD && as_text(a) && as_text(b))
        return text_join(vm, as_text(a), as_text(b), may_reuse(vm, in, a));
    if (op == OPERATOR_MUL && in->flags & EXTENDS && as_set(a) && (as_set(b) || as_record(b)))
        return sets_multiply(vm, a, b, true);
    return value_operate(vm, op, a, b);
}

Operator opcode_operator(Opcode opcode)
{
#define AS_OPERATOR(name, operator) OPERATOR_##operator,
    static const Operator operators[] = {OPERATOR_OPCODES(AS_OPERATOR)};
    return operators[opcode];
}

bool run_operator(Vm *vm, const Instruction *in, Value *r)
{
    Operator op = opcode_operator(in->op);
    size_t count = op == OPERATOR_NEG || op == OPERATOR_NOT ? 1 : 2;
    bool swapped;
    Prim prim = operator_prim(op, &swapped);
    Value operands[2] = {NIL, NIL};
    bool twice = count == 2 && !(in->flags & (B_IS_K | C_IS_K)) && in->b == in->c;
    operands[swapped] =
        in->flags & B_IS_K ? retain(in->k) : take(&r[in->b], b_dies(vm, in) && !twice);
    if (count == 2)
        operands[!swapped] = in->flags & C_IS_K ? retain(in->k) : take(&r[in->c], c_dies(vm, in));
    let_die(vm, in, r);
    Value result = fuse(vm, prim, operands, count, may_wait(vm, in));
    if (is_absent(result))
        result = operate(vm, in, op, operands[swapped], operands[!swapped]);
    release_values(operands, 2);
    return replace(&r[in->a], result);
}

bool run_equality(Vm *vm, const Instruction *in, Value *r)
{
    Value a = r[in->b], b = in->flags & C_IS_K ? in->k : r[in->c];
    bool texts = as_text(a) && as_text(b);
    if (!texts && ((!is_nil(a) && !is_nil(b)) || (vm->trace && vm->trace->has_gaps)))
        return run_operator(vm, in, r);
    bool same = texts ? texts_same(as_object(a), as_object(b)) : identical(a, b);
    let_die(vm, in, r);
    return replace(&r[in->a], boolean(same == (in->op == OP_EQ || in->op == OP_EQ_K)));
}

bool run_membership(Vm *vm, const Instruction *in, Value *r)
{
    const Set *set = as_set(r[in->c]);
    if (!set || set->kind != SET_LISTED || vm->trace)
        return run_operator(vm, in, r);
    bool inside = set_find(set, r[in->b]) != NOT_FOUND;
    let_die(vm, in, r);
    return replace(&r[in->a], boolean(inside));
}

bool run_math(Vm *vm, const Instruction *in, Value *r)
{
    Value operand = take(&r[in->b], b_dies(vm, in));
    Value result = fuse(vm, in->c, &operand, 1, may_wait(vm, in));
    if (is_absent(result))
        result = value_unary(vm, in->c, operand);
    release(operand);
    return replace(&r[in->a], result);
}

static bool fail_variable_in_formula(Vm *vm, const Cell *cell)
{
    vm_error(vm, "a formula cannot use the top-level variable `%s`", cell->name->chars);
    vm_note(vm, "declare it with `let`, or pass its value as an argument");
    return false;
}

static bool check_defined(Vm *vm, const Cell *cell)
{
    if (is_absent(cell->value) && vm->trace) /* it may well be there when the formula is used */
        vm->trace->refused = true;
    return !is_absent(cell->value) ||
           fail(vm->cx, "`%s` is used before its declaration has run", cell->name->chars);
}

bool check_assignable(Vm *vm, const Cell *cell)
{
    if (vm->formula_depth)
        return fail_variable_in_formula(vm, cell);
    if (vm->shares_globals)
        return fail(vm->cx, "a function that runs on several threads cannot assign `%s`",
                    cell->name->chars);
    return true;
}

bool run_global(Vm *vm, const Instruction *in, Value *r)
{
    Cell *cell = in->cell;
    if (cell->variable && vm->formula_depth)
        return fail_variable_in_formula(vm, cell);
    if (is_absent(cell_value(cell)) &&
        !(cell->entry ? library_force(vm, cell) : check_defined(vm, cell)))
        return false;
    return replace(&r[in->a], retain(cell->value));
}

/* `xs = xs[a..b]` cuts the list down in place, so that it can serve as a stack or a queue. */
static bool narrows(Vm *vm, const Instruction *in, const Value *r)
{
    Value list = r[in->b];
    size_t length, start, count;
    return as_set(r[in->c]) && (as_array(list) || as_list(list)) && b_dies(vm, in) && !vm->hook &&
           may_reuse(vm, in, list) && value_count(vm, list, &length) &&
           key_is_span(r[in->c], length, &start, &count) && list_narrow(list, start, count);
}

static Value index_by_one(Vm *vm, const Instruction *in, const Value *r)
{
    if (narrows(vm, in, r))
        return retain(r[in->b]);
    if (as_text(r[in->b]))
        return text_type.index(vm, r[in->b], r[in->c]);
    Value row = in->flags & FEEDS ? array_glimpse(vm, r[in->b], r[in->c]) : ABSENT;
    return is_absent(row) ? value_index(vm, r[in->b], &r[in->c], 1) : row;
}

bool run_index(Vm *vm, const Instruction *in, Value *r)
{
    Value result = in->op == OP_INDEX_1 ? index_by_one(vm, in, r)
                   : in->op == OP_INDEX
                       ? value_index(vm, r[in->b], &r[in->c], in->second)
                       : value_index(vm, r[in->b], (Value[]){r[in->c], r[in->second]}, 2);
    let_die(vm, in, r);
    return replace(&r[in->a], result);
}

bool run_field(Vm *vm, const Instruction *in, Value *r)
{
    Value result = value_field(vm, r[in->b], as_text(in->k));
    let_die(vm, in, r);
    return replace(&r[in->a], result);
}

bool run_store(Vm *vm, const Instruction *in, Value *r)
{
    bool in_cell = in->flags & IN_CELL;
    if (in_cell && !(check_assignable(vm, in->cell) && check_defined(vm, in->cell)))
        return false;
    int how = (in->flags & PUSHES ? STORE_PUSH : 0) | (in->flags & CHAINED ? STORE_CHAINED : 0);
    if (may_stay_unpacked(vm, in))
        how |= STORE_UNPACKED;
    Value *target = in_cell ? &in->cell->value : &r[in->a];
    bool ok = detach_rows(vm, *target) &&
              value_store(vm, target, &r[in->b], in->c, r[in->b + in->c], how);
    clear_registers(&r[in->b], in->c + 1U);
    return ok;
}

bool run_branch(Vm *vm, const Instruction *in, Value *r)
{
    Value condition = r[in->a];
    if (value_is_boolean(condition) && !is_sequence(condition))
        return trace_branch(vm, in);
    vm_error(vm, "a condition must be one boolean, not %s", value_kind(condition).chars);
    if (value_is_boolean(condition))
        vm_note(vm, "any(c) and all(c) make one boolean of many; where(c, a, b) chooses for each");
    else if (is_number(condition) || as_symbol(condition))
        vm_note(vm, "compare the value, as in x != 0");
    return false;
}

bool run_skip(Vm *vm, const Instruction *in, Value *r)
{
    Value *left = &r[in->a];
    if (is_sequence(*left) || pending_form(*left))
        return true;
    if (!replace(left, value_truth(vm, *left)))
        return false;
    if (as_symbol(*left))
        return trace_branch(vm, in);
    if (identical(*left, boolean(in->flags & ON_TRUE)))
        vm->frame->pc = jumped(in + 1, in);
    return true;
}

bool run_range_start(Vm *vm, const Instruction *in, Value *r)
{
    Set *range = as_set(value_operate(vm, OPERATOR_RANGE, r[in->a], r[in->a + 1]));
    if (!range)
        return false;
    r[in->a] = number(range->low);
    r[in->a + 1] = number(range->high);
    if (range->size == 0)
        vm->frame->pc = jumped(in + 1, in);
    bool countable = range->size == 0 || fabs(range->low) < 0x1p53;
    drop(range);
    return countable ||
           fail(vm->cx, "a loop cannot count from %s", number_text(r[in->a].number).chars);
}

bool run_each_start(Vm *vm, const Instruction *in, Value *r)
{
    size_t count;
    if (is_number(r[in->a]))
        return fail(vm->cx, "cannot loop over a number\nnote: to count, write for i in 1..n");
    if (!value_count(vm, r[in->a], &count))
        return false;
    if (as_set(r[in->a]) && count > (size_t)1 << 32)
        return fail(vm->cx, "%s has too many members to go through: the limit is 2^32",
                    value_phrase(vm, r[in->a]).chars);
    return replace(&r[in->a + 1], number(0)) && replace(&r[in->a + 2], number((double)count));
}

bool run_each_step(Vm *vm, const Instruction *in, Value *r)
{
    Value *loop = &r[in->a];
    return replace(&loop[3], value_item(vm, loop[0], (size_t)loop[1].number - 1)) &&
           keep_going(vm->cx);
}

bool run_call(Vm *vm, const Instruction *in, Value *r)
{
    const NativeFunction *native =
        in->op == OP_CALL_GLOBAL ? as_type(cell_value(in->cell), &native_type) : NULL;
    if (native && in->b >= native->fewest && in->b <= native->signature.count && !vm->trace) {
        Value result = native_run(vm, native, &r[in->a + 1], in->b);
        clear_registers(&r[in->a + 1], in->b);
        return replace(&r[in->a], result);
    }
    if (!keep_going(vm->cx) || (in->op == OP_CALL_GLOBAL && !run_global(vm, in, r)))
        return false;
    Call call = {&r[in->a], in->b, in->op == OP_CALL ? as_record(in->k) : NULL};
    Value result = call_value(vm, &call);
    return identical(result, ENTERED) || replace(call.slot, result);
}

static bool put_made(const Instruction *in, Value *r, Value made)
{
    clear_registers(&r[in->b], in->c);
    return replace(&r[in->a], made);
}

bool run_list(Vm *vm, const Instruction *in, Value *r)
{
    return put_made(in, r, list_of(vm, &r[in->b], in->c));
}

bool run_tuple(Vm *vm, const Instruction *in, Value *r)
{
    return put_made(in, r, tuple_new(vm, as_set(in->k), &r[in->b], in->c));
}

bool run_set(Vm *vm, const Instruction *in, Value *r)
{
    return replace(&r[in->a], boxed(set_of_items(vm, r[in->b])));
}

bool run_gather(Vm *vm, const Instruction *in, Value *r)
{
    return replace(&r[in->a], boxed(list_new(vm, 0)));
}

bool run_keep(Vm *vm, const Instruction *in, Value *r)
{
    return list_make_writable(vm, &r[in->a]) &&
           list_add(vm, as_list(r[in->a]), take(&r[in->b], b_dies(vm, in)));
}

bool run_expect(Vm *vm, const Instruction *in, Value *r)
{
    const Value *loop = r + in->b;
    double turns = in->flags & COUNTS ? loop[1].number - loop[0].number + 1 : loop[2].number;
    if (!(turns >= 1)) /* the loop itself refuses what is no range */
        return true;
    if (turns > (double)MAX_ELEMENTS)
        return fail(vm->cx, "a list of %s items is too large: the limit is %zu",
                    number_text(floor(turns)).chars, MAX_ELEMENTS);
    return list_make_writable(vm, &r[in->a]) &&
           list_reserve(vm, as_list(r[in->a]), as_list(r[in->a])->values.count + (size_t)turns);
}

bool run_pack(Vm *vm, const Instruction *in, Value *r)
{
    List *list = as_list(r[in->b]);
    r[in->b] = NIL;
    return replace(&r[in->a], list_finish(vm, list));
}

bool run_repack(Vm *vm, const Instruction *in, Value *r)
{
    return in->flags & IN_CELL ? repack_variables(vm) : repack(vm, &r[in->a]);
}

bool run_unpack(Vm *vm, const Instruction *in, Value *r)
{
    Value whole = r[in->b];
    const Tuple *tuple = as_tuple(whole);
    size_t count = tuple ? tuple->count : 0;
    if (is_sequence(whole) && !value_count(vm, whole, &count))
        return false;
    if (count != in->c)
        return fail(vm->cx, "cannot take %s apart into %d", value_kind(whole).chars, in->c);
    for (size_t i = 0; i < count; i++)
        if (!replace(&r[in->a + i], tuple ? retain(tuple->items[i]) : value_item(vm, whole, i)))
            return false;
    let_die(vm, in, r);
    return true;
}

bool run_closure(Vm *vm, const Instruction *in, Value *r)
{
    Tuple *group = as_tuple(in->k);
    Proto *proto = as_object(group ? group->items[in->c] : in->k);
    Value closure = closure_new(vm, proto, as_tuple(r[in->b]), group);
    let_die(vm, in, r);
    return replace(&r[in->a], closure);
}

bool run_sibling(Vm *vm, const Instruction *in, Value *r)
{
    const Closure *own = vm->frame->closure;
    Proto *proto = as_object(own->group->items[in->b]);
    return replace(&r[in->a], proto == own->proto
                                  ? retain(boxed(own))
                                  : closure_new(vm, proto, own->captured, own->group));
}

bool run_name_set(Vm *vm, const Instruction *in, Value *r)
{
    Set *set = set_from_value(vm, r[in->b], as_text(in->k)->chars);
    bool ok = set && replace(&r[in->a], boxed(set_named(vm, set, as_text(in->k))));
    drop(set);
    return ok;
}

bool run_class(Vm *vm, const Instruction *in, Value *r)
{
    const Proto *proto = vm->frame->closure->proto;
    Value arguments =
        proto->role == ROLE_FAMILY ? tuple_new(vm, NULL, r, proto->signature.count) : NIL;
    bool ok = !failed(arguments) &&
              replace(&r[in->a],
                      class_begin(vm, as_text(in->k), as_tuple(arguments), r[in->b], r[in->c]));
    if (ok && proto->role == ROLE_FAMILY)
        as_class(r[in->a])->family = hold(proto);
    release(arguments);
    return ok;
}

bool run_param(Vm *vm, const Instruction *in, Value *r)
{
    return class_add_parameter(vm, as_class(r[in->a]), as_text(in->k), r[in->b], r[in->c],
                               !(in->flags & IS_BIAS));
}

bool run_layer_param(Vm *vm, const Instruction *in, Value *r)
{
    return replace(&r[in->a],
                   layer_parameter(vm, as_text(in->k), r[in->b], r[in->c], !(in->flags & IS_BIAS)));
}

bool run_member(Vm *vm, const Instruction *in, Value *r)
{
    return class_add_member(vm, as_class(r[in->a]), as_text(in->k), r[in->b]);
}

bool run_seal(Vm *vm, const Instruction *in, Value *r)
{
    as_class(r[in->a])->precision = in->flags & IS_NETWORK ? SINGLE : DOUBLE;
    return class_seal(vm, as_class(r[in->a]));
}

bool run_loss(Vm *vm, const Instruction *in, Value *r)
{
    return replace(&r[in->a], loss_new(vm, as_closure(r[in->b]), r[in->c]));
}

bool run_yield(Vm *vm, const Instruction *in, Value *r)
{
    bool ok = algorithm_yield(vm, r[in->b]);
    let_die(vm, in, r);
    return ok;
}
