/* interp/execute.c: the dispatch loop.
 *
 * Every value that is not a number is a NaN, so arithmetic just computes, and looks at its operands
 * only when the result is NaN. Hooks and stops cost nothing while they are off: they swap the table
 * of handlers for one that sends every opcode to the same place first. */
#ifndef __clang__ /* GCC would merge the handlers' ends, whose jumps are then harder to predict */
#pragma GCC optimize("no-crossjumping", "no-gcse")
#endif

#include "interp/call.h"
#include "interp/instructions.h"
#include "interp/report.h"

/* Backward jumps and calls between two looks for an interrupt. */
enum { FUEL = 4096 };

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* is_object(*slot), from the half that has the tag: that is one comparison with a short constant.
 */
static inline bool has_object(const Value *slot)
{
    uint32_t high;
    memcpy(&high, (const char *)slot + (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 4 : 0), 4);
    return high >= OBJECT_BITS >> 32;
}

static inline void overwrite(Value *slot, Value v)
{
    Object *old = as_object(*slot);
    *slot = v;
    object_release(old);
}

static inline void put(Value *slot, Value v)
{
    if (UNLIKELY(has_object(slot)))
        overwrite(slot, v);
    else
        *slot = v;
}

static inline void put_number(Value *slot, double x)
{
    if (UNLIKELY(has_object(slot)))
        overwrite(slot, (Value){.number = x});
    else
        slot->number = x;
}

static inline Value fetch(Value *slot, bool dies)
{
    Value v = *slot;
    if (!is_object(v))
        return v;
    if (!dies)
        return retain(v);
    *slot = ABSENT;
    return v;
}

/* NaN sends the other cases to the general code. */
static inline double modulo(double x, double y)
{
    uint64_t whole_x = whole_number(x), whole_y = whole_number(y);
    return (whole_x | whole_y) >> 52 || !whole_y ? NAN : (double)(int64_t)(whole_x % whole_y);
}

static inline double power(double x, double y)
{
    return y == 2 ? x * x : isunordered(x, y) ? NAN : prim_on_numbers(PRIM_POW, x, y, 0);
}

static inline bool is_of_doubles(const Array *array, int rank)
{
    return LIKELY(array) && LIKELY(array->tensor.shape.rank == rank) &&
           LIKELY(array->tensor.precision == DOUBLE) && LIKELY(!array->boolean);
}

/* These find the element that numbers pick in an array of doubles. */
static inline bool vector_element(Value v, double key, double **place)
{
    const Array *array = as_array(v);
    size_t position;
    if (!is_of_doubles(array, 1) || !is_position(key, array->tensor.shape.dims[0], &position))
        return false;
    *place = (double *)array->tensor.data + position;
    return true;
}

static inline bool matrix_element(Value v, double first, double second, double **place)
{
    const Array *array = as_array(v);
    size_t row, column;
    if (!is_of_doubles(array, 2) ||
        UNLIKELY(!is_position(first, array->tensor.shape.dims[0], &row)) ||
        UNLIKELY(!is_position(second, array->tensor.shape.dims[1], &column)))
        return false;
    *place = (double *)array->tensor.data + row * array->tensor.shape.dims[1] + column;
    return true;
}

static inline bool store_number(Value target, const Value *keys, size_t count)
{
    double *place;
    bool found = count == 1
                     ? vector_element(target, keys[0].number, &place)
                     : count == 2 && matrix_element(target, keys[0].number, keys[1].number, &place);
    if (!found || !is_number(keys[count]) || !array_is_writable(as_object(target)))
        return false;
    *place = keys[count].number;
    return true;
}

/* Takes the value that follows the key. Numbers put in a List may turn it into an Array, so those
 * are left to the general code. */
static inline bool store_part(Value target, Value *key)
{
    Value *place = as_list(target) && !is_scalar(key[1]) && !as_array(key[1])
                       ? item_place(target, key->number)
                       : field_place(target, *key);
    if (!place || !has_one_owner(as_object(target)) ||
        (as_record(target) && !is_nil(as_record(target)->features)))
        return false;
    put(place, fetch(key + 1, true));
    put(key, ABSENT);
    return true;
}

/* Takes the value if it dies. */
static inline bool push_in_place(Value list, Value *reg, bool dies)
{
    if (!list_push_in_place(list, *reg))
        return false;
    if (dies && is_object(*reg))
        put(reg, ABSENT);
    return true;
}

/* How many registers there are up to the last that holds an object. A loop with no call in it keeps
 * its variables in the processor's registers. */
static inline size_t count_to_clear(const Value *registers, size_t count)
{
    while (count > 0 && !has_object(registers + count - 1))
        count--;
    return count;
}

typedef enum { RESUME, RETURNED, THROWN } Unwound;

/* Pops frames until one turns the error into a value, or `floor` is reached. */
static Unwound unwind(Vm *vm, const Frame *floor, bool keeps_floor)
{
    backtrace_take(vm);
    for (;;) {
        bool last = vm->frame == floor;
        if (last && keeps_floor)
            return THROWN;
        if (leave(vm, FAILED))
            return last ? RETURNED : RESUME;
        if (last)
            return THROWN;
    }
}

/* An arm that returns ends at the function's last RETURN, with its value in register 0. */
static bool reaches_stop(const Instruction *in, const Instruction *stop, Value *r)
{
    if (in != stop && in->op == OP_RETURN)
        put(r, retain(r[in->a]));
    return in == stop || in->op == OP_RETURN;
}

// clang-format off
#define RUN() goto *table[in->op]
#define NEXT() do { in++; RUN(); } while (0)
#define JUMP_BACK() do { in = jumped(in + 1, in); if (UNLIKELY(--fuel < 0)) goto poll; RUN(); } while (0)
#define SLOWLY(function) do { routine = function; goto slowly; } while (0)
#define B r[in->b].number
#define C r[in->c].number
#define K in->k.number

#define ARITHMETIC(name, expression)                                                               \
    do_##name: {                                                                                   \
        double x = expression;                                                                     \
        if (UNLIKELY(isnan(x)))                                                                    \
            SLOWLY(run_operator);                                                                  \
        put_number(&r[in->a], x);                                                                  \
        NEXT();                                                                                    \
    }

#define COMPARISON_WITH(name, holds, right, general)                                               \
    do_##name:                                                                                     \
        if (UNLIKELY(!(in->flags & TESTED))) {                                                     \
            if (UNLIKELY(isunordered(B, right)))                                                   \
                goto general;                                                                      \
            put(&r[in->a], boolean(holds(B, right)));                                              \
            NEXT();                                                                                \
        }                                                                                          \
        if (UNLIKELY(isunordered(B, right)))                                                       \
            goto general;                                                                          \
        if (holds(B, right)) {                                                                     \
            in++;                                                                                  \
            NEXT();                                                                                \
        }                                                                                          \
        in = jumped(in + 1, in + 1);                                                                     \
        NEXT();
#define COMPARISON(name, holds, general)                                                           \
    COMPARISON_WITH(name, holds, C, general) COMPARISON_WITH(name##_K, holds, K, general)

#define AS_HANDLER(name, ...) &&do_##name,
#define AS_LOOP_HANDLER(name) &&do_##name,
#define AS_ROUTINE_CALL(name, function) do_##name: SLOWLY(run_##function);

// NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size)
bool vm_execute(Vm *vm, const Instruction *stop)
{
    static const void *const plain[] = {
        OPERATOR_OPCODES(AS_HANDLER) LOOP_OPCODES(AS_LOOP_HANDLER) ROUTINE_OPCODES(AS_HANDLER)
    };
    static const void *const watched[] = {[0 ... OPCODE_COUNT - 1] = &&watch};
    const void *const *table = stop || vm->hook ? watched : plain;
    const Frame *const floor = vm->frame;
    const Instruction *in;
    Frame *frame;
    Value *r, callee, found;
    const Value *part;
    double *place;
    Routine *routine;
    long fuel = FUEL;

resume:
    frame = vm->frame;
    r = frame->registers;
    in = frame->pc;
    RUN();

slowly:
    frame->pc = in + 1;
    fuel = 0; /* it may take long */
    if (routine(vm, in, r))
        goto resume;
failure:
    switch (unwind(vm, floor, stop != NULL)) {
    case RESUME: goto resume;
    case RETURNED: return true;
    default: return false;
    }

poll:
    fuel = FUEL;
    frame->pc = in + 1;
    if (!keep_going(vm->cx))
        goto failure;
    RUN();

watch:
    frame->pc = in + 1;
    if (stop && frame == floor && reaches_stop(in, stop, r))
        return true;
    if (vm->hook && !vm->hook(vm))
        goto failure;
    goto *plain[in->op];

    ARITHMETIC(ADD, B + C) ARITHMETIC(ADD_K, B + K) ARITHMETIC(K_ADD, K + C)
    ARITHMETIC(SUB, B - C) ARITHMETIC(SUB_K, B - K) ARITHMETIC(K_SUB, K - C)
    ARITHMETIC(MUL, B * C) ARITHMETIC(MUL_K, B * K) ARITHMETIC(K_MUL, K * C)
    ARITHMETIC(DIV, B / C) ARITHMETIC(DIV_K, B / K) ARITHMETIC(K_DIV, K / C)
    ARITHMETIC(MOD, modulo(B, C)) ARITHMETIC(MOD_K, modulo(B, K))
    ARITHMETIC(POW, power(B, C)) ARITHMETIC(POW_K, power(B, K))
    ARITHMETIC(NEG, -B)
    COMPARISON(LT, isless, operate) COMPARISON(LE, islessequal, operate)
    COMPARISON(GT, isgreater, operate) COMPARISON(GE, isgreaterequal, operate)
    COMPARISON(EQ, !islessgreater, equate) COMPARISON(NE, islessgreater, equate)
    ROUTINE_OPCODES(AS_ROUTINE_CALL)

equate:
    if (!(in->flags & C_IS_K) || !is_nil(in->k) || vm->trace)
        SLOWLY(run_equality);
    found = boolean(is_nil(r[in->b]) == (in->op == OP_EQ_K));
    goto give_found;
do_AND:
do_OR:
    if (!is_boolean(r[in->b]) || !is_boolean(r[in->c]))
        SLOWLY(run_operator);
    put(&r[in->a], r[identical(r[in->b], boolean(in->op == OP_AND)) ? in->c : in->b]);
    NEXT();
do_NOT:
    if (!is_boolean(r[in->b]))
        SLOWLY(run_operator);
    put(&r[in->a], boolean(identical(r[in->b], FALSE)));
    NEXT();
do_IN:
    SLOWLY(run_membership);
do_MATMUL:
do_RANGE:
operate:
    SLOWLY(run_operator);
do_MATH:
    if (!is_number(r[in->b]))
        SLOWLY(run_math);
    put(&r[in->a], number(prim_on_numbers(in->c, B, 0, 0)));
    NEXT();

do_MOVE:
    put(&r[in->a], UNLIKELY(is_object(r[in->b])) ? fetch(&r[in->b], b_dies(vm, in)) : r[in->b]);
    NEXT();
do_CONSTANT:
    put(&r[in->a], UNLIKELY(has_object(&in->k)) ? retain(in->k) : in->k);
    NEXT();
do_CAPTURED:
    put(&r[in->a], retain(frame->closure->captured->items[in->b]));
    NEXT();
do_GLOBAL: {
    Value v = cell_value(in->cell);
    if (UNLIKELY(is_absent(v) || (vm->formula_depth && in->cell->variable)))
        SLOWLY(run_global);
    put(&r[in->a], retain(v));
    NEXT();
}
do_SET_GLOBAL:
    frame->pc = in + 1;
    if (UNLIKELY(vm->formula_depth || vm->shares_globals) && !check_assignable(vm, in->cell))
        goto failure;
    put(&in->cell->value, fetch(&r[in->b], in->flags & B_DIES));
    NEXT();

#define INDEX(rank, is_found, otherwise)                                                           \
    do_INDEX_##rank: {                                                                             \
        if (UNLIKELY(!is_found || isnan(*place)))                                                  \
            otherwise;                                                                             \
        double x = *place;                                                                         \
        if (UNLIKELY(in->flags & (B_DIES | B_LAST)) && b_dies(vm, in))                             \
            put(&r[in->b], ABSENT);                                                                \
        put_number(&r[in->a], x);                                                                  \
        NEXT();                                                                                    \
    }
    INDEX(1, vector_element(r[in->b], C, &place), goto index_item)
    INDEX(2, matrix_element(r[in->b], C, r[in->second].number, &place), SLOWLY(run_index))
index_item:
    if (!(part = item_place(r[in->b], C)) && !(part = field_place(r[in->b], r[in->c])))
        SLOWLY(run_index);
    goto take_part;
do_FIELD:
    if (!(part = field_place(r[in->b], in->k)))
        SLOWLY(run_field);
take_part:
    found = retain(*part);
give_found:
    if (b_dies(vm, in))
        put(&r[in->b], ABSENT);
    put(&r[in->a], found);
    NEXT();
do_STORE:
    if (in->flags & IN_CELL && (vm->formula_depth || vm->shares_globals))
        SLOWLY(run_store);
    found = in->flags & IN_CELL ? in->cell->value : r[in->a];
    if (in->flags & PUSHES) {
        if (in->c == 0 && push_in_place(found, r + in->b, true))
            NEXT();
    } else if (store_number(found, r + in->b, in->c) ||
               (in->c == 1 && !vm->trace && store_part(found, r + in->b))) {
        NEXT();
    }
    SLOWLY(run_store);
do_KEEP:
    if (!push_in_place(r[in->a], r + in->b, b_dies(vm, in)))
        SLOWLY(run_keep);
    NEXT();

do_JUMP:
    in = jumped(in, in);
    NEXT();
do_LOOP:
    JUMP_BACK();
do_BRANCH:
    if (identical(r[in->a], TRUE))
        NEXT();
    if (!identical(r[in->a], FALSE))
        SLOWLY(run_branch);
    in = jumped(in, in);
    NEXT();
do_SKIP:
    if (!is_boolean(r[in->a]))
        SLOWLY(run_skip);
    if (!identical(r[in->a], boolean(in->flags & ON_TRUE)))
        NEXT();
    in = jumped(in, in);
    NEXT();
do_DEFAULT:
    in = is_absent(r[in->a]) ? in : jumped(in, in);
    NEXT();
do_RANGE_FIXED:
    put_number(&r[in->a], in->b);
    put_number(&r[in->a + 1], in->c);
    NEXT();
do_RANGE_START:
    if (whole_number(r[in->a].number) >> 52 == 0 && r[in->a].number <= r[in->a + 1].number)
        NEXT();
    SLOWLY(run_range_start);
do_RANGE_STEP:
    if (!((r[in->a].number += 1) <= r[in->a + 1].number))
        NEXT();
    JUMP_BACK();
do_EACH_STEP: {
    Value *loop = r + in->a;
    if (!(loop[1].number < loop[2].number))
        NEXT();
    frame->pc = in + 1;
    if (vector_element(loop[0], loop[1].number += 1, &place))
        put(&loop[3], number(*place));
    else if ((part = item_place(loop[0], loop[1].number)))
        put(&loop[3], retain(*part));
    else if (!run_each_step(vm, in, r))
        goto failure;
    JUMP_BACK();
}

do_CALL:
    callee = is_nil(in->k) ? r[in->a] : NIL;
    goto call;
do_CALL_GLOBAL:
    callee = cell_value(in->cell);
call: {
    Frame *called = push_directly(frame, callee, r + in->a, in->b);
    frame->pc = in + 1;
    if (UNLIKELY(!called))
        SLOWLY(run_call);
    vm->frame = frame = called;
    r = frame->registers;
    in = frame->closure->proto->code.items;
    if (UNLIKELY(--fuel < 0))
        goto poll;
    RUN();
}
do_RETURN: {
    Value result = fetch(&r[in->a], true);
    if (UNLIKELY(frame->finish || frame == floor)) {
        frame->pc = in + 1;
        bool ok = leave(vm, result);
        if (frame == floor)
            return ok;
        if (ok)
            goto resume;
        goto failure;
    }
    size_t held = count_to_clear(r, frame->closure->proto->register_count);
    if (UNLIKELY(held))
        clear_registers(r, held);
    put(frame->result, result);
    vm->frame = frame = frame->caller;
    r = frame->registers;
    in = frame->pc;
    RUN();
}
}
// clang-format on
