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

/* The use of `name` that is sure to be evaluated, and just once. */
static const Ast *sure_use(const Ast *ast, const char *name)
{
    if (!ast || ast->kind == AST_NAME)
        return ast && strcmp(ast->text, name) == 0 ? ast : NULL;
    bool plain = ast->kind == AST_CALL || ast->kind == AST_NAMED || ast->kind == AST_UNARY ||
                 (ast->kind == AST_BINARY && ast->op != OPERATOR_AND && ast->op != OPERATOR_OR);
    if (!plain)
        return NULL;
    const Ast *use = sure_use(ast->left, name);
    use = use ? use : sure_use(ast->right, name);
    for (const Ast *item = ast->items; item && !use; item = item->next)
        use = sure_use(item, name);
    return use;
}

/* The only use of a variable in its own new value may take the old one, and update it in place. */
static void assign_local(Compiler *c, const Ast *ast, int reg)
{
    Function *function = c->function;
    const char *name = ast->left->text;
    int guarded = function->guarded;
    const Ast *moved = function->moved;
    bool simple = count_nodes(ast->right, AST_BLOCK, NULL) == 0;
    function->guarded = reg;
    if (ast->op == OPERATOR_NONE && simple && count_nodes(ast->right, AST_NAME, name) == 1)
        function->moved = sure_use(ast->right, name);
    Ast whole = *ast;
    whole.kind = AST_BINARY;
    expression(c, ast->op == OPERATOR_NONE ? ast->right : &whole, reg);
    function->guarded = guarded;
    function->moved = moved;
}

static void assign_global(Compiler *c, const Ast *ast, Cell *cell)
{
    int reg = take_registers(c, ast->span, 1);
    Ast whole = *ast;
    whole.kind = AST_BINARY;
    expression(c, ast->op == OPERATOR_NONE ? ast->right : &whole, reg);
    set_global(c, ast->span, cell, reg);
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

/* In `xs = push(xs, v)` this is v: the list then grows in place, wherever it is kept. */
static const Ast *pushed_value(Compiler *c, const Ast *ast)
{
    const Ast *call = ast->right, *target = ast->left;
    if (ast->op != OPERATOR_NONE || call->kind != AST_CALL || count_items(call->items) != 2 ||
        call->items->next->kind == AST_NAMED || count_nodes(target, AST_CALL, NULL) > 0)
        return NULL;
    const char *text = c->script->source->text;
    Span span = call->items->span;
    size_t length = span.end - span.start;
    bool same_target = length == target->span.end - target->span.start &&
                       memcmp(text + span.start, text + target->span.start, length) == 0;
    return same_target && library_native(c, call->left) && strcmp(call->left->text, "push") == 0
               ? call->items->next
               : NULL;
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
    emit(c, ast->span,
         (Instruction){OP_STORE, flags, place.index, keys, reg - keys, .cell = place.cell});
}

void compile_assignment(Compiler *c, const Ast *ast)
{
    int free = c->function->free;
    const Ast *root = ast->left;
    while (root->kind != AST_NAME)
        root = root->left;
    Place place = assignable(c, root);
    const Ast *pushed = pushed_value(c, ast);
    if (pushed || root != ast->left)
        store(c, ast, root, place, pushed);
    else if (place.kind == LOCAL)
        assign_local(c, ast, place.index);
    else
        assign_global(c, ast, place.cell);
    c->function->free = free;
}
