/* grammar/ast.c: builds the nodes of the syntax tree, and refuses the forms that fit the grammar
 * but would quietly mean something other than their writer thought. */
#include <stdlib.h>
#include <string.h>

#include "grammar/syntax.h"

void *parser_allocate(Parser *p, size_t bytes)
{
    if (p->status != PARSE_OK)
        return NULL;
    void *block = p->input->allocate(p->input->owner, bytes);
    if (!block)
        p->status = PARSE_NO_MEMORY;
    return block;
}

/* Makes `node` higher than `children` and those that follow them. */
static void rise_above(Parser *p, Ast *node, const Ast *children)
{
    for (const Ast *child = children; child; child = child->next)
        if (child->height >= node->height)
            node->height = child->height + 1;
    if (node->height > MAX_NESTING)
        too_deep(p, (Span){node->span.start, node->span.start + 1});
}

Ast *ast_node(Parser *p, Span span, const Ast *fields)
{
    Ast *node = parser_allocate(p, sizeof *node);
    if (!node)
        return NULL;
    *node = *fields;
    node->span = span;
    rise_above(p, node, node->left);
    rise_above(p, node, node->right);
    rise_above(p, node, node->body);
    rise_above(p, node, node->items);
    return node;
}

AstList ast_single(Ast *item)
{
    return (AstList){item, item};
}

AstList ast_append(AstList list, Ast *item)
{
    if (!list.last)
        return ast_single(item);
    list.last->next = item;
    return (AstList){list.first, item};
}

Ast *ast_group(Parser *p, Span span, Ast *items)
{
    if (items->next)
        return ast_node(p, span, &(Ast){.kind = AST_TUPLE, .items = items});
    items->parenthesized = true;
    return items;
}

Ast *ast_binary(Parser *p, Span span, Operator op, Ast *left, Ast *right)
{
    return ast_node(p, span, &(Ast){.kind = AST_BINARY, .op = op, .left = left, .right = right});
}

static bool is_bare(const Ast *node, AstKind kind)
{
    return node->kind == kind && !node->parenthesized;
}

static bool is_bare_operator(const Ast *node, Operator op)
{
    return is_bare(node, AST_BINARY) && node->op == op;
}

static bool is_order(Operator op)
{
    return op == OPERATOR_LT || op == OPERATOR_LE || op == OPERATOR_GT || op == OPERATOR_GE;
}

static bool is_comparison(Operator op)
{
    return is_order(op) || op == OPERATOR_EQ || op == OPERATOR_NE || op == OPERATOR_IN;
}

static Ast *chain_link(Parser *p, Operator op, Ast *operand)
{
    return ast_node(p, operand->span, &(Ast){.kind = AST_UNARY, .op = op, .left = operand});
}

/* Each link counts as a level, which bounds the walk to the last one. */
static Ast *extend_chain(Parser *p, Span span, Ast *chain, Ast *link)
{
    if (chain->kind == AST_BINARY) {
        Ast *first = chain_link(p, chain->op, chain->right);
        chain = ast_node(p, span, &(Ast){.kind = AST_CHAIN, .left = chain->left, .items = first});
    }
    if (!chain || !link)
        return NULL;
    Ast **end = &chain->items;
    while (*end)
        end = &(*end)->next;
    *end = link;
    chain->span = span;
    chain->height++;
    rise_above(p, chain, link);
    return chain;
}

Ast *ast_compare(Parser *p, Span span, Operator op, Ast *left, Ast *right)
{
    if (!is_bare(left, AST_CHAIN) && !(is_bare(left, AST_BINARY) && is_comparison(left->op)))
        return ast_binary(p, span, op, left, right);
    if (is_order(op) && (left->kind == AST_CHAIN || is_order(left->op)))
        return extend_chain(p, span, left, chain_link(p, op, right));
    syntax_error(p, span,
                 "`==`, `!=` and `in` do not chain with other comparisons\n"
                 "note: join the two with `and`, or put one of them in parentheses");
    return NULL;
}

Ast *ast_range(Parser *p, Span span, Ast *left, Ast *right)
{
    if (is_bare_operator(left, OPERATOR_RANGE))
        syntax_error(p, span,
                     "a range has two ends, and no step\n"
                     "note: a product of ranges is (1..2) * (1..3); for even steps, see linspace");
    return ast_binary(p, span, OPERATOR_RANGE, left, right);
}

Ast *ast_pipe(Parser *p, Span span, Ast *left, Ast *call)
{
    if (is_bare(left, AST_BINARY) || is_bare(left, AST_CHAIN))
        syntax_error(p, left->span,
                     "an expression with an operator needs parentheses left of `|>`\n"
                     "note: write (a + b) |> f() to pass all of it, or a + (b |> f()) to pass b");
    if (!is_bare(call, AST_CALL))
        syntax_error(p, call->span, "the right side of `|>` must be a call\nnote: %s",
                     is_bare(call, AST_BINARY) ? "to use its result, write (x |> f()) + 1"
                                               : "write x |> f(), with the parentheses");
    left->next = call->items;
    return ast_node(
        p, span, &(Ast){.kind = AST_CALL, .mark = call->span, .left = call->left, .items = left});
}

Ast *ast_collect(Parser *p, Span span, Ast *item, Ast *clauses)
{
    Ast *reversed = NULL;
    for (Ast *next; clauses; clauses = next) {
        next = clauses->next;
        clauses->next = reversed;
        reversed = clauses;
    }
    Ast *body = ast_node(p, item->span, &(Ast){.kind = AST_KEEP, .left = item});
    while (reversed && p->status == PARSE_OK) {
        Ast *clause = reversed;
        reversed = clause->next;
        clause->next = NULL;
        clause->body = body;
        rise_above(p, clause, body);
        body = clause;
    }
    return ast_node(p, span, &(Ast){.kind = AST_COLLECT, .body = body});
}

static const char *assignment_hint(const Ast *target)
{
    if (target->kind == AST_CALL)
        return "\nnote: a function is defined by fn f(x) = ..., and an element is v[i]";
    if (target->kind == AST_TUPLE)
        return "\nnote: a tuple is taken apart by let (a, b) = ...";
    return "\nnote: to compare two values, write `==`";
}

Ast *ast_assign(Parser *p, Span span, Operator op, Ast *target, Ast *value)
{
    const Ast *root = target;
    while (root->kind == AST_INDEX || root->kind == AST_FIELD)
        root = root->left;
    if (root->kind != AST_NAME)
        syntax_error(p, target->span,
                     "only a variable, or an element or field of one, can be assigned%s",
                     root == target && op == OPERATOR_NONE ? assignment_hint(target) : "");
    return ast_node(p, span, &(Ast){.kind = AST_ASSIGN, .op = op, .left = target, .right = value});
}

static int by_name_then_place(const void *first, const void *second)
{
    const Ast *a = *(const Ast *const *)first, *b = *(const Ast *const *)second;
    int order = strcmp(a->text, b->text);
    return order ? order : (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

Ast *ast_distinct(Parser *p, Ast *items, const char *noun)
{
    size_t count = 0;
    for (const Ast *item = items; item; item = item->next)
        count++;
    const Ast **sorted = count > 1 ? parser_allocate(p, count * sizeof(Ast *)) : NULL;
    if (!sorted)
        return items;
    count = 0;
    for (const Ast *item = items; item; item = item->next)
        sorted[count++] = item;
    qsort(sorted, count, sizeof(Ast *), by_name_then_place);
    for (size_t i = 1; i < count; i++)
        if (strcmp(sorted[i - 1]->text, sorted[i]->text) == 0)
            syntax_error(p, sorted[i]->mark, "the %s `%s` is given twice", noun, sorted[i]->text);
    return items;
}

Ast *ast_arguments(Parser *p, Ast *items)
{
    Ast *named = items;
    while (named && named->kind != AST_NAMED)
        named = named->next;
    for (const Ast *item = named; item; item = item->next)
        if (item->kind != AST_NAMED) {
            syntax_error(p, item->span,
                         "an argument without a name cannot follow one with a name\n"
                         "note: name this one too, or move it ahead of `%s`",
                         named->text);
            return NULL;
        }
    ast_distinct(p, named, "argument");
    return items;
}

Ast *ast_declared_set(Parser *p, Ast *set)
{
    if (set->kind == AST_RECORD) {
        for (Ast *field = set->items; field; field = field->next)
            ast_declared_set(p, field->right);
    } else if (set->op == OPERATOR_RANGE && is_bare_operator(set->right, OPERATOR_POW)) {
        syntax_error(p, set->span,
                     "a power at the end of a range needs parentheses\n"
                     "note: write (a..b)^n for vectors of n integers, or a..(b^n) for one integer");
    } else if (set->op == OPERATOR_MUL || set->op == OPERATOR_POW) {
        ast_declared_set(p, set->left);
        ast_declared_set(p, set->right);
    }
    return set;
}

Ast *ast_short_body(Parser *p, Ast *body)
{
    if (is_bare(body, AST_SET) && !body->items->next)
        syntax_error(
            p, body->span,
            "after `=`, these braces make a set with one member, not a block\n"
            "note: drop the `=` or the braces; if the set is meant, put it in parentheses");
    return body;
}
