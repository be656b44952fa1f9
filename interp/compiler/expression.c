/* interp/compiler/expression.c: expressions, each compiled into a given register. */
#include "interp/compiler/compiler.h"
#include "interp/library.h"

/* A longer list is gathered an item at a time, so that it needs no more registers. */
enum { LISTED_IN_REGISTERS = 64 };

/* The opcode with two registers. Its form with a constant on the right is the next, and that with
 * one on the left the one after, as far as `forms` goes. */
static const struct {
    Opcode opcode;
    int forms;
} opcodes[] = {
    [OPERATOR_ADD] = {OP_ADD, 3},       [OPERATOR_SUB] = {OP_SUB, 3},
    [OPERATOR_MUL] = {OP_MUL, 3},       [OPERATOR_DIV] = {OP_DIV, 3},
    [OPERATOR_MOD] = {OP_MOD, 2},       [OPERATOR_POW] = {OP_POW, 2},
    [OPERATOR_MATMUL] = {OP_MATMUL, 1}, [OPERATOR_LT] = {OP_LT, 2},
    [OPERATOR_LE] = {OP_LE, 2},         [OPERATOR_GT] = {OP_GT, 2},
    [OPERATOR_GE] = {OP_GE, 2},         [OPERATOR_EQ] = {OP_EQ, 2},
    [OPERATOR_NE] = {OP_NE, 2},         [OPERATOR_IN] = {OP_IN, 1},
    [OPERATOR_RANGE] = {OP_RANGE, 1},   [OPERATOR_AND] = {OP_AND, 1},
    [OPERATOR_OR] = {OP_OR, 1},         [OPERATOR_NOT] = {OP_NOT, 1},
    [OPERATOR_NEG] = {OP_NEG, 1},
};

static void flagged_expression(Compiler *c, const Ast *ast, int target, int flags);

size_t count_nodes(const Ast *ast, AstKind kind)
{
    if (!ast)
        return 0;
    size_t count = ast->kind == kind;
    count +=
        count_nodes(ast->left, kind) + count_nodes(ast->right, kind) + count_nodes(ast->body, kind);
    for (const Ast *item = ast->items; item; item = item->next)
        count += count_nodes(item, kind);
    return count;
}

static bool is_literal_number(const Ast *ast, Value *k)
{
    bool negated = ast->kind == AST_UNARY && ast->op == OPERATOR_NEG;
    const Ast *digits = negated ? ast->left : ast;
    *k = number(negated ? -digits->number : digits->number);
    return digits->kind == AST_NUMBER;
}

/* What an instruction may hold as its right operand. */
static bool is_constant_operand(Operator op, const Ast *ast, Value *k)
{
    if (ast->kind != AST_NIL || (op != OPERATOR_EQ && op != OPERATOR_NE))
        return is_literal_number(ast, k);
    *k = NIL;
    return true;
}

static bool is_arithmetic(Operator op)
{
    return (op >= OPERATOR_ADD && op <= OPERATOR_POW) || op == OPERATOR_NEG;
}

static bool is_comparison(Operator op)
{
    return op >= OPERATOR_LT && op <= OPERATOR_NE;
}

/* A register to work in: the target itself if nothing else needs it. */
static int scratch(Compiler *c, Span span, int target)
{
    bool usable = target == c->function->free - 1 && target != c->function->guarded;
    return usable ? target : take_registers(c, span, 1);
}

/* `later` is evaluated before the operand is used, and might assign the variable that it names. */
static Operand operand_in(Compiler *c, const Ast *ast, int target, int flags, const Ast *later)
{
    Place place = ast->kind == AST_NAME ? find_name(c, ast->span, ast->text) : (Place){0};
    if (place.kind == LOCAL && !(place.variable && count_nodes(later, AST_ASSIGN)))
        return (Operand){place.index, false};
    int reg = target == DISCARD ? take_registers(c, ast->span, 1) : scratch(c, ast->span, target);
    flagged_expression(c, ast, reg, flags);
    return (Operand){reg, true};
}

Operand operand(Compiler *c, const Ast *ast)
{
    return operand_in(c, ast, DISCARD, 0, NULL);
}

int operands_in_a_row(Compiler *c, const Ast *first)
{
    int start = c->function->free;
    for (const Ast *item = first; item; item = item->next)
        expression(c, item->kind == AST_NAMED ? item->right : item,
                   take_registers(c, item->span, 1));
    return start;
}

/* A variable that is about to be overwritten has its last use too. */
static int dying(Operand operand, int target, int flag)
{
    return operand.dies || operand.reg == target ? flag : 0;
}

static int feeds(Operator op)
{
    bool logical = op == OPERATOR_AND || op == OPERATOR_OR || op == OPERATOR_NOT;
    return is_arithmetic(op) || is_comparison(op) || logical ? FEEDS : 0;
}

void emit_operator(Compiler *c, Span span, Operator op, int target, Operand left, const Ast *right,
                   int flags)
{
    Instruction in = {opcodes[op].opcode, flags | dying(left, target, B_DIES), target,
                      .b = left.reg};
    if (right && opcodes[op].forms > 1 && is_constant_operand(op, right, &in.k)) {
        in.op++;
        in.flags |= C_IS_K;
    } else if (right) {
        Operand other = operand_in(c, right, DISCARD, feeds(op), NULL);
        in.c = other.reg;
        in.flags |= dying(other, target, C_DIES);
    }
    emit(c, span, in);
}

static void operation(Compiler *c, const Ast *ast, int target, int flags)
{
    const Ast *left = ast->left;
    Value k;
    if (ast->op == OPERATOR_MUL && left->kind == AST_BINARY && left->op == OPERATOR_MUL &&
        !left->parenthesized)
        flags |= EXTENDS;
    if (opcodes[ast->op].forms == 3 && is_literal_number(left, &k)) {
        Operand right = operand_in(c, ast->right, target, FEEDS, NULL);
        emit(c, ast->span,
             (Instruction){opcodes[ast->op].opcode + 2,
                           flags | B_IS_K | dying(right, target, C_DIES), target, .c = right.reg,
                           .k = k});
        return;
    }
    Operand first = operand_in(c, left, target, feeds(ast->op), ast->right);
    emit_operator(c, ast->span, ast->op, target, first, ast->right, flags);
}

int condition(Compiler *c, const Ast *ast)
{
    int free = c->function->free;
    bool tested = ast->kind == AST_BINARY && is_comparison(ast->op);
    Operand value = operand_in(c, ast, DISCARD, tested ? TESTED : 0, NULL);
    c->function->free = free;
    return emit(c, ast->span, (Instruction){OP_BRANCH, .a = value.reg, .join = NEVER_JOINS});
}

static void logic(Compiler *c, const Ast *ast, int target, int flags)
{
    int live = c->function->free;
    flagged_expression(c, ast->left, target, FEEDS);
    size_t escapes = count_escapes(c);
    int skip = emit(c, ast->left->span,
                    (Instruction){OP_SKIP, ast->op == OPERATOR_OR ? ON_TRUE : 0, .a = target});
    emit_operator(c, ast->span, ast->op, target, (Operand){target, true}, ast->right,
                  flags & FEEDS);
    land(c, skip);
    close_branch(c, ast->span, skip, live, escapes);
}

/* a < x <= b is a < x and x <= b, with x worked out once. */
static void chain(Compiler *c, const Ast *ast, int target)
{
    int live = c->function->free;
    int previous = take_registers(c, ast->span, 3), next = previous + 1, holds = previous + 2;
    expression(c, ast->left, previous);
    uint32_t start = ast->span.start;
    for (const Ast *link = ast->items; link; link = link->next) {
        bool first = link == ast->items;
        size_t escapes = count_escapes(c);
        int skip = first ? 0 : emit(c, ast->span, (Instruction){OP_SKIP, .a = target});
        expression(c, link->left, next);
        emit(c, (Span){start, link->span.end},
             (Instruction){opcodes[link->op].opcode, B_DIES, first ? target : holds, previous,
                           .c = next});
        emit(c, ast->span, (Instruction){OP_MOVE, B_DIES, previous, .b = next});
        start = link->left->span.start;
        if (first)
            continue;
        emit(c, ast->span, (Instruction){OP_AND, B_DIES | C_DIES, target, target, .c = holds});
        land(c, skip);
        close_branch(c, ast->span, skip, link->next ? previous + 1 : live, escapes);
    }
}

const Native *library_native(Compiler *c, const Ast *callee)
{
    Place place = callee->kind == AST_NAME ? find_name(c, callee->span, callee->text) : (Place){0};
    return place.kind == GLOBAL && place.cell->entry ? place.cell->entry->native : NULL;
}

/* The names of a record's fields or a call's named arguments, or nil if there are none. */
static Value names_of(Compiler *c, const Ast *ast, bool as_keys)
{
    const Ast *first = ast->items;
    while (first && first->kind != AST_NAMED)
        first = first->next;
    if (c->failed || (!first && !as_keys))
        return NIL;
    Tuple *names = tuple_blank(c->vm, NULL, count_items(first));
    bool ok = names != NULL;
    for (size_t i = 0; ok && first; first = first->next)
        ok = replace(&names->items[i++], text_of(c->vm, first->text));
    Set *keys = ok ? set_listed(c->vm, names->items, names->count) : NULL;
    Value made = !keys     ? FAILED
                 : as_keys ? retain(boxed(keys))
                           : tuple_new(c->vm, keys, names->items, names->count);
    drop(keys);
    drop(names);
    return constant(c, ast->span, made);
}

static void move_to(Compiler *c, Span span, int target, int reg)
{
    if (target != reg)
        emit(c, span, (Instruction){OP_MOVE, B_DIES, target, .b = reg});
}

static void call(Compiler *c, const Ast *ast, int target, int flags)
{
    const Ast *callee = ast->left;
    const Native *native = library_native(c, callee);
    size_t count = count_items(ast->items);
    Value names = names_of(c, ast, false);
    bool elementwise = native && (native->run == native_elementwise || native->prim == PRIM_ROUND);
    if (elementwise && count == 1 && is_nil(names)) {
        Operand x = operand_in(c, ast->items, target, FEEDS, NULL);
        emit(c, ast->span,
             (Instruction){OP_MATH, flags | dying(x, target, B_DIES), target, x.reg,
                           .c = native->prim});
        return;
    }
    Instruction in = {OP_CALL, .a = scratch(c, ast->span, target), .b = count, .k = names};
    Place place = callee->kind == AST_NAME ? resolve(c, callee->span, callee->text) : (Place){0};
    if (place.kind == GLOBAL && !place.variable && is_nil(names)) {
        in.op = OP_CALL_GLOBAL;
        in.cell = place.cell;
    } else {
        expression(c, callee, in.a);
    }
    if (native && native->kind == NATIVE_REDUCES && count == 1 && is_nil(names))
        flagged_expression(c, ast->items, take_registers(c, ast->span, 1), FEEDS);
    else
        operands_in_a_row(c, ast->items);
    emit(c, ast->span, in);
    move_to(c, ast->span, target, in.a);
}

static void item(Compiler *c, const Ast *ast, int target, int flags)
{
    size_t count = count_items(ast->items);
    Operand whole = operand_in(c, ast->left, target, ast->left->kind == AST_INDEX ? FEEDS : 0, ast);
    Instruction in = {OP_INDEX, (flags & FEEDS) | (whole.dies ? B_DIES : 0), target, whole.reg,
                      .second = count};
    if (count > 2) {
        in.c = operands_in_a_row(c, ast->items);
    } else {
        Operand key = operand_in(c, ast->items, DISCARD, 0, ast->items->next);
        in.op = count == 1 ? OP_INDEX_1 : OP_INDEX_2;
        in.c = key.reg;
        in.flags |= key.dies ? C_DIES : 0;
        in.second = count == 2 ? (uint32_t)operand(c, ast->items->next).reg : 0;
    }
    emit(c, ast->span, in);
}

/* A list of plain numbers is made once, here. */
static bool constant_list(Compiler *c, const Ast *ast, int target)
{
    Value k;
    size_t count = 0;
    for (const Ast *each = ast->items; each; each = each->next, count++)
        if (!is_literal_number(each, &k))
            return false;
    Array *array = c->failed ? NULL : array_new(c->vm, VECTOR_OF(count), DOUBLE);
    count = 0;
    for (const Ast *each = ast->items; array && each && is_literal_number(each, &k);
         each = each->next)
        tensor_set(&array->tensor, count++, k.number);
    emit_constant(c, ast->span, target, boxed(array));
    return true;
}

void keep(Compiler *c, const Ast *ast, int list)
{
    int free = c->function->free;
    Operand kept = operand(c, ast);
    emit(c, ast->span, (Instruction){OP_KEEP, kept.dies ? B_DIES : 0, list, .b = kept.reg});
    c->function->free = free;
}

static void gathered_list(Compiler *c, const Ast *ast, int target)
{
    Function *function = c->function;
    int outer = function->gathering, list = function->gathering = scratch(c, ast->span, target);
    emit(c, ast->span, (Instruction){OP_GATHER, .a = list});
    if (ast->kind == AST_COLLECT)
        statement(c, ast->body);
    for (const Ast *each = ast->items; each; each = each->next)
        keep(c, each, list);
    emit(c, ast->span, (Instruction){OP_PACK, .a = target, .b = list});
    function->gathering = outer;
}

static void collection(Compiler *c, const Ast *ast, int target)
{
    size_t count = count_items(ast->items);
    bool listed = ast->kind == AST_LIST || ast->kind == AST_SET;
    if (listed && constant_list(c, ast, target))
        return;
    if (listed && count > LISTED_IN_REGISTERS) {
        gathered_list(c, ast, target);
        return;
    }
    Value keys = ast->kind == AST_RECORD ? names_of(c, ast, true) : NIL;
    int first = operands_in_a_row(c, ast->items);
    emit(c, ast->span,
         (Instruction){listed ? OP_LIST : OP_TUPLE, 0, target, first, count, .k = keys});
}

static void literal(Compiler *c, const Ast *ast, int target)
{
    Value v = ast->kind == AST_TEXT    ? (c->failed ? NIL : text_of(c->vm, ast->text))
              : ast->kind == AST_TRUE  ? TRUE
              : ast->kind == AST_FALSE ? FALSE
              : ast->kind == AST_ALL   ? ALL
                                       : NIL;
    emit_constant(c, ast->span, target, v);
}

static void field(Compiler *c, const Ast *ast, int target)
{
    Operand whole = operand_in(c, ast->left, target, 0, NULL);
    emit(c, ast->span,
         (Instruction){OP_FIELD, whole.dies ? B_DIES : 0, target, whole.reg,
                       .k = name_constant(c, ast->span, ast->text)});
}

/* These write their target before they have read all that they use. */
static void staged(Compiler *c, const Ast *ast, int target, int flags)
{
    int reg = target == c->function->guarded ? take_registers(c, ast->span, 1) : target;
    if (ast->kind == AST_BINARY)
        logic(c, ast, reg, flags);
    else if (ast->kind == AST_CHAIN)
        chain(c, ast, reg);
    else
        deliver(c, ast, reg);
    move_to(c, ast->span, target, reg);
}

/* FEEDS and TESTED go to the instruction that gives the value, where it can use them. */
static void flagged_expression(Compiler *c, const Ast *ast, int target, int flags)
{
    int free = c->function->free;
    Value k;
    if (is_literal_number(ast, &k)) {
        emit_constant(c, ast->span, target, k);
        return;
    }
    switch (ast->kind) {
    case AST_NAME:
        load_name(c, ast->span, ast->text, target);
        break;
    case AST_UNARY:
    case AST_BINARY:
        if (ast->op == OPERATOR_AND || ast->op == OPERATOR_OR)
            staged(c, ast, target, flags);
        else
            operation(c, ast, target, flags);
        break;
    case AST_CALL:
        call(c, ast, target, flags);
        break;
    case AST_INDEX:
        item(c, ast, target, flags);
        break;
    case AST_FIELD:
        field(c, ast, target);
        break;
    case AST_LIST:
    case AST_TUPLE:
    case AST_RECORD:
        collection(c, ast, target);
        break;
    case AST_SET:
        collection(c, ast, target);
        emit(c, ast->span, (Instruction){OP_SET, .a = target, .b = target});
        break;
    case AST_COLLECT:
        gathered_list(c, ast, target);
        break;
    case AST_FUNCTION:
        compile_lambda(c, ast, target);
        break;
    case AST_CHAIN:
    case AST_IF:
    case AST_BLOCK:
        staged(c, ast, target, flags);
        break;
    default:
        literal(c, ast, target);
    }
    c->function->free = free;
}

void expression(Compiler *c, const Ast *ast, int target)
{
    flagged_expression(c, ast, target, 0);
}
