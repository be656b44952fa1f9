/* interp/compiler/distribution.c: `distribution` and `~`, which become calls of the library.
 *
 * The body is a function of one optional argument: a value of x, which then takes the place of the
 * draws that x is made of. That is how `conditional` and `bayes_risk` see y at a given x. */
#include <string.h>

#include "interp/compiler/compiler.h"

static const char observation[] = "~observation";

/* The x of a body that ends in (x, y), or NULL. */
static const Ast *input_of(const Ast *body)
{
    const Ast *last = body->items;
    while (last && last->next)
        last = last->next;
    bool pair = last && last->kind == AST_TUPLE && count_items(last->items) == 2;
    return pair && count_nodes(body, AST_RETURN) == 0 ? last->items : NULL;
}

static bool binds(const Ast *pattern, const char *name)
{
    for (const Ast *item = pattern->items; item; item = item->next)
        if (binds(item, name))
            return true;
    return pattern->kind == AST_NAME && strcmp(pattern->text, name) == 0;
}

/* The `~` that an expression at the end of the body is just the name of, or NULL. */
static const Ast *draw_named(const Ast *body, const Ast *name)
{
    const Ast *draw = NULL;
    for (const Ast *ast = body->items; name->kind == AST_NAME && ast; ast = ast->next) {
        if ((ast->kind == AST_DRAW || is_declaration(ast)) && strcmp(ast->text, name->text) == 0)
            draw = ast->kind == AST_DRAW ? ast : NULL;
        if ((ast->kind == AST_LET || ast->kind == AST_VAR) && binds(ast->left, name->text))
            draw = NULL;
    }
    return draw;
}

static bool has_parts(const Ast *x)
{
    return x->kind == AST_LIST || x->kind == AST_TUPLE || x->kind == AST_RECORD;
}

enum { NOT_OF_INPUT = -1, WHOLE_INPUT };

/* Which part of x a statement draws, counting from 1; or one of the above. */
static int part_drawn(const Ast *body, const Ast *statement)
{
    const Ast *x = input_of(body);
    if (!x || !has_parts(x))
        return x && draw_named(body, x) == statement ? WHOLE_INPUT : NOT_OF_INPUT;
    int position = 1;
    for (const Ast *part = x->items; part; part = part->next, position++)
        if (draw_named(body, x->kind == AST_RECORD ? part->right : part) == statement)
            return position;
    return NOT_OF_INPUT;
}

/* "first" or "later", as nothing else or something may be drawn before x; or "never". */
static const char *when_input_is_drawn(const Ast *body)
{
    const Ast *x = input_of(body);
    size_t missing = x && has_parts(x) ? count_items(x->items) : 1;
    bool first = true;
    for (const Ast *ast = body->items; ast && missing > 0; ast = ast->next) {
        if (part_drawn(body, ast) != NOT_OF_INPUT)
            missing--;
        else if (count_nodes(ast, AST_CALL) + count_nodes(ast, AST_DRAW) > 0)
            first = false;
    }
    return missing > 0 ? "never" : first ? "first" : "later";
}

/* The `~` that draws y just ahead of the closing (x, y), so that nothing else uses y; or NULL. */
static const Ast *label_drawn_last(const Ast *body)
{
    const Ast *x = input_of(body), *draw = x ? draw_named(body, x->next) : NULL;
    return draw && !draw->next->next && part_drawn(body, draw) == NOT_OF_INPUT ? draw : NULL;
}

void compile_draw(Compiler *c, const Ast *ast)
{
    const Ast *body = c->function->setting.distribution;
    if (!body) {
        compile_error(c, ast->span,
                      "`~` draws only inside a `distribution`\nnote: elsewhere, write let %s = "
                      "draw(...)",
                      ast->text);
        return;
    }
    int part = part_drawn(body, ast), call = take_registers(c, ast->span, 4);
    static const char *const drawers[] = {"~_draw", "~_draw_label", "~_draw_input"};
    int count = part != NOT_OF_INPUT ? 3 : ast == label_drawn_last(body) ? 2 : 1;
    load_name(c, ast->span, drawers[count - 1], call);
    expression(c, ast->right, call + 1);
    if (count >= 2)
        load_name(c, ast->span, observation, call + 2);
    if (count == 3)
        emit_constant(c, ast->span, call + 3, number(part));
    emit(c, ast->span, (Instruction){OP_CALL, .a = call, .b = count, .k = NIL});
    c->function->free = call + 1;
    declare_local(c, ast->span, ast->text, call, false);
}

int compile_distribution(Compiler *c, const Ast *ast)
{
    Span span = ast->mark;
    int call = take_registers(c, span, 6);
    load_name(c, span, "~_declared", call);
    emit_constant(c, span, call + 1, text_of(c->vm, ast->text));
    for (const Ast *each = ast->items; each; each = each->next)
        load_name(c, span, each->text, take_registers(c, span, 1));
    emit(c, span,
         (Instruction){OP_TUPLE, 0, call + 2, call + 6, count_items(ast->items), .k = NIL});
    c->function->free = call + 6;
    Ast given = {.kind = AST_NAMED,
                 .span = span,
                 .text = observation,
                 .right = &(Ast){.kind = AST_NIL, .span = span}};
    Ast body = {.kind = AST_FUNCTION, .span = ast->span, .items = &given, .body = ast->body};
    Setting setting = {ROLE_FUNCTION, ast->text, .freezes = true, .distribution = ast->body};
    emit_function(c, &body, setting, call + 3);
    emit_constant(c, span, call + 4, text_of(c->vm, when_input_is_drawn(ast->body)));
    emit_constant(c, span, call + 5, boolean(label_drawn_last(ast->body) != NULL));
    emit(c, span, (Instruction){OP_CALL, .a = call, .b = 5, .k = NIL});
    c->function->free = call + 1;
    return call;
}

const Ast *implied_prediction(const Ast *class, Ast nodes[static PREDICTION_NODES])
{
    const Ast *source = NULL;
    for (const Ast *ast = class->body->items; ast; ast = ast->next) {
        if (ast->kind == AST_FN && strcmp(ast->text, "distribution") == 0 && ast->items)
            source = ast;
        if (ast->kind == AST_FN && (!strcmp(ast->text, "predict") || !strcmp(ast->text, "score")))
            return NULL;
    }
    if (!source || !class->right)
        return NULL;
    const char *x = source->items->text;
    nodes[0] = (Ast){.kind = AST_FN, .text = "predict", .items = &nodes[1], .body = &nodes[2]};
    nodes[1] = (Ast){.kind = AST_NAMED, .text = x};
    nodes[2] = (Ast){.kind = AST_CALL, .left = &nodes[3], .items = &nodes[4]};
    nodes[3] = (Ast){.kind = AST_NAME, .text = "~_prediction"};
    nodes[4] = (Ast){.kind = AST_NAME, .text = "~self", .next = &nodes[5]};
    nodes[5] = (Ast){.kind = AST_NAME, .text = x};
    for (size_t i = 0; i < PREDICTION_NODES; i++)
        nodes[i].span = nodes[i].mark = source->mark;
    return nodes;
}
