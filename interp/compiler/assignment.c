/* interp/compiler/assignment.c: `let`, `var` and assignment. */
#include <string.h>

#include "interp/compiler/compiler.h"

void set_global(Compiler *c, Span span, Cell *cell, int reg)
{
    constant(c, span, retain(boxed_or_nil(cell)));
    emit(c, span, (Instruction){OP_SET_GLOBAL, B_DIES, .b = reg, .cell = cell});
}

void bind_name(Compiler *c, Span span, const char *name, int reg, bool variable)
{
    if (!at_top_level(c)) {
        declare_local(c, span, name, reg, variable);
        return;
    }
    set_global(c, span, declare_global(c, span, name), reg);
}

void bind_pattern(Compiler *c, const Ast *pattern, int reg, bool variable)
{
    if (pattern->kind == AST_NAME) {
        bind_name(c, pattern->span, pattern->text, reg, variable);
        return;
    }
    size_t count = count_items(pattern->items);
    int part = take_registers(c, pattern->span, count);
    emit(c, pattern->span, (Instruction){OP_UNPACK, B_DIES, part, reg, .c = count});
    for (const Ast *item = pattern->items; item; item = item->next)
        bind_pattern(c, item, part++, variable);
}

void compile_binding(Compiler *c, const Ast *ast)
{
    int reg = take_registers(c, ast->span, 1);
    expression(c, ast->right, reg);
    bind_pattern(c, ast->left, reg, ast->kind == AST_VAR);
    if (at_top_level(c))
        c->function->free = reg;
}

static Place assignable(Compiler *c, const Ast *name)
{
    Place place = find_name(c, name->span, name->text);
    bool known = place.kind != UNKNOWN && !(place.kind == GLOBAL && place.cell->entry);
    if (!known)
        compile_error(c, name->span,
                      "`%s` has not been declared\nnote: write let %s = ..., or "
                      "var %s = ... if it is to change",
                      name->text, name->text, name->text);
    else if (place.kind == CAPTURED)
        compile_error(c, name->span, "a function cannot assign `%s`, which it takes from outside",
                      name->text);
    else if (!place.variable)
        compile_error(c, name->span,
                      "`%s` cannot be assigned\nnote: only a name that is declared "
                      "with `var` can",
                      name->text);
    return resolve(c, name->span, name->text);
}

static void assign_whole(Compiler *c, const Ast *ast, Place place)
{
    int guarded = c->function->guarded;
    int reg =
        place.kind == LOCAL ? c->function->guarded = place.index : take_registers(c, ast->span, 1);
    Ast operation = *ast;
    operation.kind = AST_BINARY;
    expression(c, ast->op == OPERATOR_NONE ? ast->right : &operation, reg);
    c->function->guarded = guarded;
    if (place.kind != LOCAL)
        set_global(c, ast->span, place.cell, reg);
}

/* Puts the keys of a target in a row of registers, and counts its brackets. */
static size_t path_keys(Compiler *c, const Ast *target)
{
    if (target->kind == AST_NAME)
        return 0;
    size_t brackets = path_keys(c, target->left);
    if (target->kind == AST_INDEX)
        operands_in_a_row(c, target->items);
    else
        emit(c, target->span,
             (Instruction){OP_CONSTANT, .a = take_registers(c, target->span, 1),
                           .k = name_constant(c, target->span, target->text)});
    return brackets + (target->kind == AST_INDEX);
}

static void read_path(Compiler *c, const Ast *target, const Ast *root, int keys, int count, int reg)
{
    Operand whole = operand(c, root);
    Opcode op = count == 1 ? OP_INDEX_1 : count == 2 ? OP_INDEX_2 : OP_INDEX;
    emit(c, target->span,
         (Instruction){op, whole.dies ? B_DIES : 0, reg, whole.reg, keys,
                       .second = (uint32_t)(count == 2 ? keys + 1 : count)});
    c->function->free = reg + 1;
}

/* Whether the expression reads just the place that the assignment writes. */
static bool is_target(const Compiler *c, const Ast *assignment, const Ast *ast)
{
    const char *text = c->script->source->text;
    Span target = assignment->left->span;
    size_t length = ast->span.end - ast->span.start;
    return assignment->op == OPERATOR_NONE && length == target.end - target.start &&
           memcmp(text + ast->span.start, text + target.start, length) == 0 &&
           count_nodes(assignment->left, AST_CALL) == 0;
}

/* In `xs = push(xs, v)` this is v: the list then grows in place, wherever it is kept. */
static const Ast *pushed_value(Compiler *c, const Ast *ast)
{
    const Ast *call = ast->right;
    bool pushes = call->kind == AST_CALL && count_items(call->items) == 2 &&
                  call->items->next->kind != AST_NAMED && is_target(c, ast, call->items) &&
                  library_native(c, call->left) && strcmp(call->left->text, "push") == 0;
    return pushes ? call->items->next : NULL;
}

enum { MOST_SUMMANDS = 16 };

/* `t = t + a + ","` joins texts, so it is `t += a + ","`, which grows t in place. That is built in
 * `nodes`; any other assignment stays as it is. */
static const Ast *as_appending(const Compiler *c, const Ast *ast, Ast nodes[static MOST_SUMMANDS])
{
    size_t count = 0;
    bool has_text = false;
    const Ast *first = ast->right;
    for (; first->kind == AST_BINARY && first->op == OPERATOR_ADD && count < MOST_SUMMANDS;
         first = first->left) {
        has_text |= first->right->kind == AST_TEXT;
        nodes[count++] = *first;
    }
    if (!has_text || count < 2 || !is_target(c, ast, first))
        return ast;
    Ast *second = nodes[--count].right, *appending = &nodes[count];
    for (size_t i = 0; i < count; i++) {
        nodes[i].left = i + 1 < count ? &nodes[i + 1] : second;
        nodes[i].span.start = second->span.start;
    }
    *appending = *ast;
    appending->op = OPERATOR_ADD;
    appending->right = nodes;
    return appending;
}

static size_t count_mentions(const Ast *ast, const char *name)
{
    if (!ast)
        return 0;
    size_t count = ast->kind == AST_NAME && strcmp(ast->text, name) == 0;
    count += count_mentions(ast->left, name) + count_mentions(ast->right, name) +
             count_mentions(ast->body, name);
    for (const Ast *item = ast->items; item; item = item->next)
        count += count_mentions(item, name);
    return count;
}

/* For `groups[k] = push(groups[k], x)`: has the outermost loop that uses `groups` nowhere else pack
 * it afterwards, if there is one. */
static bool repack_later(Compiler *c, const Ast *target, Place place)
{
    if (target->kind != AST_INDEX || target->left->kind != AST_NAME || target->items->next)
        return false;
    Loop *blind = NULL;
    for (Loop *loop = c->function->loop;
         loop && count_mentions(loop->repeated, target->left->text) == 2; loop = loop->outer)
        blind = loop;
    Instruction repack = {OP_REPACK, place.kind == GLOBAL ? IN_CELL : 0, .a = place.index};
    return blind && checked(c, target->span, PUSH(c->vm->cx, &blind->last, repack));
}

static void store(Compiler *c, const Ast *ast, const Ast *root, Place place, const Ast *pushed)
{
    int keys = c->function->free;
    bool chained = path_keys(c, ast->left) > 1;
    int reg = take_registers(c, ast->span, 1);
    if (ast->op == OPERATOR_NONE) {
        expression(c, pushed ? pushed : ast->right, reg);
    } else {
        read_path(c, ast->left, root, keys, reg - keys, reg);
        emit_operator(c, ast->span, ast->op, reg, (Operand){reg, true}, ast->right, 0);
    }
    int flags =
        (place.kind == GLOBAL ? IN_CELL : 0) | (pushed ? PUSHES : 0) | (chained ? CHAINED : 0);
    if (pushed && repack_later(c, ast->left, place))
        flags |= REPACKED_LATER;
    emit(c, ast->span,
         (Instruction){OP_STORE, flags, place.index, keys, reg - keys, .cell = place.cell});
}

void compile_assignment(Compiler *c, const Ast *ast)
{
    int free = c->function->free;
    Ast nodes[MOST_SUMMANDS];
    ast = as_appending(c, ast, nodes);
    const Ast *root = ast->left;
    while (root->kind != AST_NAME)
        root = root->left;
    Place place = assignable(c, root);
    const Ast *pushed = pushed_value(c, ast);
    if (pushed || root != ast->left)
        store(c, ast, root, place, pushed);
    else
        assign_whole(c, ast, place);
    c->function->free = free;
}
