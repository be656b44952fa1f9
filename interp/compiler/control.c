/* interp/compiler/control.c: statements, blocks, branches and loops.
 *
 * Each branch is told where its arms meet again, for the tracer. That is the end of the `if`,
 * unless an arm can leave it: then it is the nearest place that every way out of the loop or the
 * function must pass. */
#include "interp/compiler/compiler.h"

size_t count_escapes(const Compiler *c)
{
    const Loop *loop = c->function->loop;
    return c->function->returns + (loop ? loop->breaks.count + loop->continues.count : 0);
}

void close_branch(Compiler *c, Span span, int branch, int live, size_t escapes_before)
{
    Function *function = c->function;
    if (count_escapes(c) == escapes_before)
        set_join(c, branch, next_instruction(c), live);
    else
        add_jump(c, span, function->loop ? &function->loop->escaping : &function->escaping, branch);
}

static void emit_return(Compiler *c, Span span, const Ast *value)
{
    int free = c->function->free;
    int reg = value ? operand(c, value).reg : take_registers(c, span, 1);
    if (!value)
        emit_constant(c, span, reg, NIL);
    emit(c, span, (Instruction){OP_RETURN, .a = reg});
    c->function->returns++;
    c->function->free = free;
}

static void deliver_nil(Compiler *c, Span span, int target)
{
    if (target == RETURN_IT)
        emit_return(c, span, NULL);
    else if (target != DISCARD)
        emit_constant(c, span, target, NIL);
}

static void branch(Compiler *c, const Ast *ast, int target)
{
    int test = condition(c, ast->left);
    size_t escapes = count_escapes(c);
    deliver(c, ast->body, target);
    bool jumps_over = target != RETURN_IT && (ast->right || target != DISCARD);
    int over = jumps_over ? emit(c, ast->span, (Instruction){.op = OP_JUMP}) : 0;
    land(c, test);
    if (ast->right)
        deliver(c, ast->right, target);
    else
        deliver_nil(c, ast->span, target);
    if (jumps_over)
        land(c, over);
    close_branch(c, ast->span, test, c->function->free, escapes);
}

static void open_loop(Compiler *c, Loop *loop, const Ast *repeated)
{
    *loop = (Loop){
        .outer = c->function->loop, .repeated = repeated, .returns_before = c->function->returns};
    c->function->loop = loop;
}

/* `step` is where the next turn starts, with `step_live` registers in use. */
static void close_loop(Compiler *c, Span span, int step, int step_live)
{
    Function *function = c->function;
    Loop *loop = function->loop;
    function->loop = loop->outer;
    for (size_t i = 0; i < loop->breaks.count; i++)
        land(c, loop->breaks.items[i]);
    for (size_t i = 0; i < loop->continues.count; i++)
        aim(c, loop->continues.items[i], step);
    for (size_t i = 0; i < loop->escaping.count; i++) {
        int escaping = loop->escaping.items[i];
        if (function->returns > loop->returns_before)
            add_jump(c, span, &function->escaping, escaping);
        else if (loop->breaks.count > 0)
            set_join(c, escaping, next_instruction(c), function->free);
        else
            set_join(c, escaping, step, step_live);
    }
    for (size_t i = 0; i < loop->last.count; i++)
        emit(c, span, loop->last.items[i]);
    mem_free(loop->last.items);
    mem_free(loop->breaks.items);
    mem_free(loop->continues.items);
    mem_free(loop->escaping.items);
}

static void while_loop(Compiler *c, const Ast *ast)
{
    Loop loop;
    int start = next_instruction(c), test = condition(c, ast->left);
    open_loop(c, &loop, ast);
    deliver(c, ast->body, DISCARD);
    int step = emit(c, ast->span, (Instruction){.op = OP_LOOP});
    aim(c, step, start);
    land(c, test);
    close_loop(c, ast->span, step, c->function->free);
}

static bool is_short_count(const Ast *ast)
{
    return ast->kind == AST_NUMBER && is_count(number(ast->number)) && ast->number <= UINT16_MAX;
}

/* Readies a loop in the registers from `first`, and gives the instruction that enters it. */
static int enter_loop(Compiler *c, const Ast *ast, bool counts, int first)
{
    const Ast *items = ast->right, *low = items->left, *high = items->right;
    if (counts && is_short_count(low) && is_short_count(high) && low->number <= high->number) {
        take_registers(c, ast->span, 1);
        return emit(c, items->span,
                    (Instruction){OP_RANGE_FIXED, .a = first, .b = (uint16_t)low->number,
                                  .c = (uint16_t)high->number});
    }
    expression(c, counts ? low : items, first);
    take_registers(c, ast->span, counts ? 1 : 3);
    if (counts)
        expression(c, high, first + 1);
    else
        emit(c, items->span, (Instruction){OP_EACH_START, .a = first});
    if (ast->body->kind == AST_KEEP)
        emit(c, items->span,
             (Instruction){OP_EXPECT, counts ? COUNTS : 0, c->function->gathering, .b = first});
    return emit(c, items->span, (Instruction){counts ? OP_RANGE_START : OP_JUMP, .a = first});
}

static void for_loop(Compiler *c, const Ast *ast)
{
    Function *function = c->function;
    const Ast *items = ast->right;
    bool counts = items->kind == AST_BINARY && items->op == OPERATOR_RANGE;
    size_t locals = function->locals.count;
    int free = function->free, first = take_registers(c, ast->span, 1);
    int entry = enter_loop(c, ast, counts, first);

    Loop loop;
    open_loop(c, &loop, ast->body);
    function->block_depth++;
    bind_pattern(c, ast->left, counts ? first : first + 3, false);
    deliver(c, ast->body, DISCARD);
    function->block_depth--;
    int step =
        emit(c, items->span, (Instruction){counts ? OP_RANGE_STEP : OP_EACH_STEP, .a = first});
    aim(c, step, entry + 1);
    aim(c, entry, counts ? step + 1 : step);
    forget_locals(c, locals);
    function->free = free;
    close_loop(c, ast->span, step, first + (counts ? 2 : 3));
    if (!counts) /* so that the list has one owner again */
        emit_constant(c, ast->span, first, NIL);
}

static void leave_loop(Compiler *c, const Ast *ast)
{
    Loop *loop = c->function->loop;
    if (loop)
        add_jump(c, ast->span, ast->kind == AST_BREAK ? &loop->breaks : &loop->continues,
                 emit(c, ast->span, (Instruction){.op = OP_JUMP}));
    else
        compile_error(c, ast->span, "`%s` is outside a loop",
                      ast->kind == AST_BREAK ? "break" : "continue");
}

static void return_statement(Compiler *c, const Ast *ast)
{
    const Function *function = c->function;
    if (!function->outer || (function->setting.class && function->setting.role != ROLE_METHOD))
        compile_error(c, ast->span, "`return` is outside a function");
    emit_return(c, ast->span, ast->left);
}

static void yield_statement(Compiler *c, const Ast *ast)
{
    const Function *function = c->function;
    while (function && function->setting.role != ROLE_ALGORITHM)
        function = function->outer;
    if (!function)
        compile_error(c, ast->span, "`yield` is outside an algorithm");
    int free = c->function->free;
    Operand iterate = operand(c, ast->left);
    emit(c, ast->span, (Instruction){OP_YIELD, iterate.dies ? B_DIES : 0, .b = iterate.reg});
    c->function->free = free;
}

static bool is_arrow(const Ast *ast)
{
    if (ast->kind != AST_BINARY || ast->op != OPERATOR_LT || ast->parenthesized)
        return false;
    const Ast *first = ast->right;
    while (first->kind == AST_BINARY)
        first = first->left;
    return first->op == OPERATOR_NEG && ast->left->kind == AST_NAME;
}

static void refuse_arrow(Compiler *c, const Ast *ast)
{
    if (is_arrow(ast) && c->script->source->text[ast->right->span.start - 1] == '<')
        compile_error(c, ast->span,
                      "`<-` does not assign; this compares `%s` with a negative number\n"
                      "note: write let %s = ...",
                      ast->left->text, ast->left->text);
}

static void drop_value(Compiler *c, const Ast *ast)
{
    bool acts = (ast->op == OPERATOR_AND || ast->op == OPERATOR_OR) && ast->right->kind == AST_CALL;
    if ((ast->kind == AST_UNARY || ast->kind == AST_BINARY || ast->kind == AST_CHAIN) && !acts)
        compile_error(c, ast->span, "the value of this expression is not used\nnote: %s",
                      c->script->source->text[ast->span.start] == '-'
                          ? "to go on with the line before, end that line with the operator"
                      : ast->op == OPERATOR_EQ ? "`==` compares; `=` assigns"
                                               : "bind it with `let`, or show it with print(...)");
    int reg = take_registers(c, ast->span, 1);
    expression(c, ast, reg);
    emit_constant(c, ast->span, reg, NIL);
    c->function->free = reg;
}

static bool is_expression(const Ast *ast)
{
    return ast->kind < AST_LET && ast->kind != AST_KEEP;
}

void statement(Compiler *c, const Ast *ast)
{
    switch (ast->kind) {
    case AST_LET:
    case AST_VAR:
        compile_binding(c, ast);
        break;
    case AST_ASSIGN:
        compile_assignment(c, ast);
        break;
    case AST_KEEP:
        keep(c, ast->left, c->function->gathering);
        break;
    case AST_FOR:
        for_loop(c, ast);
        break;
    case AST_WHILE:
        while_loop(c, ast);
        break;
    case AST_BREAK:
    case AST_CONTINUE:
        leave_loop(c, ast);
        break;
    case AST_RETURN:
        return_statement(c, ast);
        break;
    case AST_YIELD:
        yield_statement(c, ast);
        break;
    case AST_IMPORT:
        compile_import(c, ast);
        break;
    case AST_DRAW:
        compile_draw(c, ast);
        break;
    case AST_PARAM:
    case AST_BIAS:
        compile_layer_parameter(c, ast);
        break;
    default:
        deliver(c, ast, DISCARD);
    }
}

void statements(Compiler *c, const Ast *block, int target)
{
    for (const Ast *ast = block->items; ast; ast = ast->next) {
        refuse_arrow(c, ast);
        if (!is_function(ast) || !at_top_level(c))
            start_statement(c, ast->span);
        if (!ast->next && is_expression(ast)) {
            deliver(c, ast, target);
            return;
        }
        if (is_declaration(ast))
            ast = compile_declaration(c, ast);
        else
            statement(c, ast);
    }
    deliver_nil(c, block->span, target);
}

void deliver(Compiler *c, const Ast *ast, int target)
{
    Function *function = c->function;
    if (ast->kind == AST_BLOCK) {
        size_t locals = function->locals.count;
        int free = function->free;
        function->block_depth++;
        statements(c, ast, target);
        function->block_depth--;
        forget_locals(c, locals);
        function->free = free;
    } else if (ast->kind == AST_IF) {
        branch(c, ast, target);
    } else if (!is_expression(ast)) {
        statement(c, ast);
    } else if (target == RETURN_IT) {
        emit_return(c, ast->span, ast);
    } else if (target == DISCARD) {
        drop_value(c, ast);
    } else {
        expression(c, ast, target);
    }
}
