/* interp/compiler/declaration.c: functions, and the declarations that are made of them. */
#include <string.h>

#include "interp/compiler/compiler.h"

/* A method's first parameter is the hypothesis, which has no name. */
static void parameters(Compiler *c, Span span, const Ast *first)
{
    Function *function = c->function;
    Proto *proto = function->proto;
    size_t hidden = function->setting.role == ROLE_METHOD, count = hidden + count_items(first);
    if (count > MAX_PARAMETERS)
        compile_error(c, span, "a function has at most %d parameters", MAX_PARAMETERS);
    Formal *formals = c->failed ? NULL : ARENA_NEW(c->vm->cx, &proto->names, Formal, count);
    if (!checked(c, span, formals != NULL) || !formals)
        return;
    proto->signature =
        (Signature){keep_name(c, span, function->setting.name), formals, count, false, false};
    proto->direct_count =
        proto->role == ROLE_ALGORITHM || proto->role == ROLE_LAYER ? SIZE_MAX : count;
    take_registers(c, span, count);
    if (hidden) {
        formals[0].name = "";
        declare_local(c, span, "~self", 0, false);
    }
    int reg = (int)hidden;
    for (const Ast *ast = first; ast; ast = ast->next, reg++) {
        formals[reg] = (Formal){keep_name(c, span, ast->text), strlen(ast->text),
                                .optional = ast->right != NULL};
        if (ast->right) {
            formals[reg].fallback = ast->right->span;
            int given = emit(c, ast->span, (Instruction){OP_DEFAULT, .a = reg});
            int value = take_registers(c, ast->span, 1);
            expression(c, ast->right, value);
            emit(c, ast->span, (Instruction){OP_MOVE, B_DIES, reg, .b = value});
            function->free = value;
            land(c, given);
        }
        declare_local(c, ast->span, ast->text, reg, false);
    }
}

bool open_function(Compiler *c, Function *function, Setting setting, Span span, const Ast *first)
{
    Proto *proto = c->failed ? NULL : object_new(c->vm, &proto_type, sizeof(Proto));
    if (!checked(c, span, proto != NULL) || !proto)
        return false;
    proto->role = setting.role;
    proto->source = hold(c->script->source);
    proto->declaration = span;
    proto->register_count = 1;
    *function = (Function){.outer = c->function, .setting = setting, .proto = proto, .guarded = -1};
    c->function = function;
    parameters(c, span, first);
    return true;
}

Proto *close_function(Compiler *c, Span span)
{
    Function *function = c->function;
    int last = emit(c, span, (Instruction){OP_RETURN, .a = 0});
    for (size_t i = 0; i < function->escaping.count; i++)
        set_join(c, function->escaping.items[i], last, 1);
    if (!c->failed && (!function->setting.class || function->setting.role == ROLE_METHOD))
        checked(c, span, mark_last_uses(c->vm->cx, function->proto));
    const Captures *captures = function->setting.captures;
    for (size_t i = 0; captures && i < captures->count && !c->failed; i++)
        checked(
            c, span,
            PUSH(c->vm->cx, &function->proto->captured, keep_name(c, span, captures->items[i])));
    mem_free(function->escaping.items);
    mem_free(function->locals.items);
    c->function = function->outer;
    if (!c->failed)
        return function->proto;
    drop(function->proto);
    return NULL;
}

static void class_body(Compiler *c, const Ast *ast);
static void network_body(Compiler *c, const Ast *ast);

/* What an error in the function's result points at. */
static Span result_span(const Ast *body)
{
    const Ast *last = body->kind == AST_BLOCK ? body->items : body;
    while (body->kind == AST_BLOCK && last && last->next)
        last = last->next;
    return last ? last->span : body->span;
}

static Value function_code(Compiler *c, const Ast *ast, Setting setting)
{
    Function function;
    if (!open_function(c, &function, setting, ast->span, ast->items))
        return FAILED;
    if (ast->kind == AST_HYPOTHESIS) {
        class_body(c, ast);
    } else if (ast->kind == AST_NETWORK) {
        network_body(c, ast);
    } else if (ast->kind == AST_DISTRIBUTION) {
        emit(c, ast->mark, (Instruction){OP_RETURN, .a = compile_distribution(c, ast)});
    } else {
        start_statement(c, ast->body->span);
        deliver(c, ast->body, RETURN_IT);
    }
    return boxed(close_function(c, result_span(ast->body)));
}

/* Frees the list, and gives a new register that holds the captured values. */
static int emit_captures(Compiler *c, Span span, Captures *captures)
{
    Span unwritten = {span.start, span.start}; /* these names are no subexpressions */
    int tuple = take_registers(c, span, 1);
    for (size_t i = 0; i < captures->count; i++)
        load_name(c, unwritten, captures->items[i], take_registers(c, span, 1));
    emit(c, span, (Instruction){OP_TUPLE, 0, tuple, tuple + 1, captures->count, .k = NIL});
    mem_free(captures->items);
    c->function->free = tuple + 1;
    return tuple;
}

void emit_function(Compiler *c, const Ast *ast, Setting setting, int target)
{
    Captures captures = {0};
    setting.captures = &captures;
    Value code = constant(c, ast->span, function_code(c, ast, setting));
    if (captures.count == 0) {
        if (!c->failed)
            emit_constant(c, ast->span, target, closure_new(c->vm, as_object(code), NULL, NULL));
        return;
    }
    int tuple = emit_captures(c, ast->span, &captures);
    emit(c, ast->span, (Instruction){OP_CLOSURE, B_DIES, target, tuple, .k = code});
    c->function->free = tuple;
}

void compile_lambda(Compiler *c, const Ast *ast, int target)
{
    emit_function(c, ast, (Setting){.role = ROLE_FUNCTION, .name = "fn"}, target);
}

static void check_member_name(Compiler *c, const Ast *class, const Ast *member)
{
    static const char *const built_in[] = {"class", "domain", "labels", "fit"};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (strcmp(member->text, built_in[i]) == 0)
            compile_error(c, member->mark, "every hypothesis has `%s` already; choose another name",
                          member->text);
    for (const Ast *ast = class->body->items; ast && ast != member; ast = ast->next)
        if (ast->kind >= AST_PARAM && strcmp(ast->text, member->text) == 0)
            compile_error(c, member->mark, "the class declares `%s` twice", member->text);
}

static void optional_expression(Compiler *c, Span span, const Ast *ast, int target)
{
    if (ast)
        expression(c, ast, target);
    else
        emit_constant(c, span, target, NIL);
}

static void parameter(Compiler *c, const Ast *ast, Opcode op, int reg)
{
    int set = take_registers(c, ast->span, 2), start = set + 1;
    expression(c, ast->left, set);
    if (ast->right) /* a function, since each start is worked out anew */
        emit_function(c, &(Ast){.kind = AST_FUNCTION, .span = ast->right->span, .body = ast->right},
                      (Setting){.role = ROLE_FUNCTION, .name = ast->text, .freezes = true}, start);
    else
        emit_constant(c, ast->span, start, NIL);
    emit(c, ast->span,
         (Instruction){op, ast->kind == AST_BIAS ? IS_BIAS : 0, reg, set, start,
                       .k = name_constant(c, ast->span, ast->text)});
    c->function->free = set;
}

void compile_layer_parameter(Compiler *c, const Ast *ast)
{
    if (c->function->setting.role != ROLE_LAYER)
        compile_error(
            c, ast->span,
            "a parameter is declared in a `layer`, or directly in the body of a `hypothesis`");
    int reg = take_registers(c, ast->span, 1);
    parameter(c, ast, OP_LAYER_PARAM, reg);
    declare_local(c, ast->span, ast->text, reg, false);
}

static void emit_member(Compiler *c, Span span, int class, const char *name, int reg)
{
    emit(c, span, (Instruction){OP_MEMBER, 0, class, reg, .k = name_constant(c, span, name)});
}

static void class_statement(Compiler *c, const Ast *declaration, const Ast *ast, int class)
{
    Function *function = c->function;
    if (ast->kind == AST_PARAM || ast->kind == AST_BIAS) {
        check_member_name(c, declaration, ast);
        parameter(c, ast, OP_PARAM, class);
    } else if (ast->kind == AST_FN) {
        check_member_name(c, declaration, ast);
        int reg = take_registers(c, ast->span, 1);
        Setting method = {ROLE_METHOD, ast->text, .class = declaration, .freezes = true};
        emit_function(c, ast, method, reg);
        emit_member(c, ast->span, class, ast->text, reg);
        function->free = reg;
    } else if (is_declaration(ast)) {
        int reg = take_registers(c, ast->span, 1);
        declared_value(c, ast, reg);
        declare_local(c, ast->span, ast->text, reg, false);
    } else {
        size_t known = function->locals.count;
        statement(c, ast);
        for (; ast->kind == AST_LET && known < function->locals.count; known++)
            emit_member(c, ast->span, class, function->locals.items[known].name,
                        function->locals.items[known].reg);
    }
}

static void class_body(Compiler *c, const Ast *ast)
{
    Function *function = c->function;
    int class = take_registers(c, ast->span, 3);
    expression(c, ast->left, class + 1);
    optional_expression(c, ast->span, ast->right, class + 2);
    Span sets = {ast->left->span.start, (ast->right ? ast->right : ast->left)->span.end};
    emit(c, sets,
         (Instruction){OP_CLASS, 0, class, class + 1, class + 2,
                       .k = name_constant(c, ast->span, ast->text)});
    function->free = class + 1;
    function->setting.class = ast;
    for (const Ast *each = ast->body->items; each; each = each->next)
        class_statement(c, ast, each, class);
    Ast nodes[PREDICTION_NODES];
    if (implied_prediction(ast, nodes))
        class_statement(c, ast, nodes, class);
    emit(c, ast->mark,
         (Instruction){OP_SEAL, ast->kind == AST_NETWORK ? IS_NETWORK : 0, .a = class});
    emit(c, ast->mark, (Instruction){OP_RETURN, .a = class});
}

/* A network is the class whose score is its body. */
static void network_body(Compiler *c, const Ast *ast)
{
    Ast input = {.kind = AST_NAMED, .span = ast->mark, .text = "input"};
    Ast score = {
        .kind = AST_FN, .span = ast->span, .text = "score", .items = &input, .body = ast->body};
    Ast class = *ast;
    class.body = &(Ast){.kind = AST_BLOCK, .items = &score};
    class_body(c, &class);
    c->function->setting.class = ast;
}

static void loss(Compiler *c, const Ast *ast, int target)
{
    size_t required = 0;
    for (const Ast *each = ast->items; each && !each->right; each = each->next)
        required++;
    bool sound = required == 2 || required == 3;
    size_t position = 0;
    for (const Ast *each = ast->items; each; each = each->next)
        sound = sound && (position++ < required || each->right);
    if (!sound)
        compile_error(c, ast->mark,
                      "a loss takes (h, x, y), or (h, x) without labels, and then only "
                      "settings that have defaults");
    int function = take_registers(c, ast->span, 2);
    emit_function(c, ast, (Setting){.role = ROLE_LOSS, .name = ast->text}, function);
    optional_expression(c, ast->span, ast->left, function + 1);
    emit(c, ast->left ? ast->left->span : ast->mark,
         (Instruction){OP_LOSS, 0, target, function, .c = function + 1});
}

static bool is_class(const Ast *ast)
{
    return ast->kind == AST_HYPOTHESIS || ast->kind == AST_NETWORK;
}

bool is_function(const Ast *ast)
{
    return ast && (ast->kind == AST_FN || ast->kind == AST_ALGORITHM || ast->kind == AST_LAYER ||
                   ((is_class(ast) || ast->kind == AST_DISTRIBUTION) && ast->has_parameters));
}

static Setting setting_of(const Ast *ast)
{
    Role role = ast->kind == AST_ALGORITHM             ? ROLE_ALGORITHM
                : ast->kind == AST_LAYER               ? ROLE_LAYER
                : is_class(ast) && ast->has_parameters ? ROLE_FAMILY
                                                       : ROLE_FUNCTION;
    return (Setting){.role = role, .name = ast->text};
}

void declared_value(Compiler *c, const Ast *ast, int target)
{
    int free = c->function->free;
    if (ast->kind == AST_DOMAIN || ast->kind == AST_LABELS) {
        expression(c, ast->right, target);
        emit(c, ast->right->span,
             (Instruction){OP_NAME_SET, 0, target, target,
                           .k = name_constant(c, ast->span, ast->text)});
    } else if (ast->kind == AST_LOSS) {
        loss(c, ast, target);
    } else if (is_function(ast) || is_class(ast)) {
        emit_function(c, ast, setting_of(ast), target);
        if (!is_function(ast))
            emit(c, ast->mark, (Instruction){OP_CALL, .a = target, .k = NIL});
    } else {
        emit(c, ast->mark,
             (Instruction){OP_MOVE, B_DIES, target, .b = compile_distribution(c, ast)});
    }
    c->function->free = free;
}

/* A top-level function captures nothing, so it has its value before the file runs. */
static void top_level_function(Compiler *c, const Ast *ast)
{
    Cell *cell = declare_global(c, ast->span, ast->text);
    Value code = function_code(c, ast, setting_of(ast));
    if (!failed(code))
        checked(c, ast->span,
                replace(&cell->value, closure_new(c->vm, as_object(code), NULL, NULL)));
    release(code);
}

static const Ast *function_group(Compiler *c, const Ast *first)
{
    const Ast *last = first;
    size_t count = 1;
    for (; is_function(last->next); last = last->next)
        count++;
    Captures captures = {0};
    Tuple *group = as_tuple(constant(c, first->span, boxed(tuple_blank(c->vm, NULL, count))));
    const Ast *ast = first;
    for (size_t i = 0; group && i < count; i++, ast = ast->next) {
        Setting setting = setting_of(ast);
        setting.captures = &captures;
        setting.group = first;
        setting.group_size = count;
        replace(&group->items[i], function_code(c, ast, setting));
    }
    int reg = take_registers(c, first->span, count),
        tuple = emit_captures(c, first->span, &captures);
    ast = first;
    for (size_t i = 0; i < count; i++, reg++, ast = ast->next) {
        emit(c, ast->span,
             (Instruction){OP_CLOSURE, ast == last ? B_DIES : 0, reg, tuple, i, .k = boxed(group)});
        declare_local(c, ast->span, ast->text, reg, false);
    }
    c->function->free = tuple;
    return last;
}

const Ast *compile_declaration(Compiler *c, const Ast *ast)
{
    if (is_function(ast) && !at_top_level(c))
        return function_group(c, ast);
    if (is_function(ast)) {
        top_level_function(c, ast);
        return ast;
    }
    int reg = take_registers(c, ast->span, 1);
    /* The formulas of a class may name the class. */
    Cell *cell = at_top_level(c) && is_class(ast) ? declare_global(c, ast->span, ast->text) : NULL;
    declared_value(c, ast, reg);
    if (cell)
        set_global(c, ast->span, cell, reg);
    else
        bind_name(c, ast->span, ast->text, reg, false);
    if (at_top_level(c))
        c->function->free = reg;
    return ast;
}
