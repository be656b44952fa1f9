/* grammar/syntax.h: what the scanner, the parser and the node builders share during one parse.
 *
 * Tokens go from lexer.l through layout.c, which settles line ends and braces, to parser.y. The
 * first failure is the one reported, and no token is read and no action runs after it. */
#ifndef HYPO_SYNTAX_H
#define HYPO_SYNTAX_H

#include <setjmp.h>

#include "grammar/ast.h"

typedef struct {
    int kind; /* one of parser.y, or the character itself */
    Span span;
    uint32_t indent; /* of its line */
    bool starts_line;
    double number;
    const char *text; /* of a name, a reserved word or a text */
} Token;

/* The script itself, or a bracket that is open. */
typedef struct Bracket {
    struct Bracket *outer, *inner; /* `inner` is kept for reuse once it is closed */
    Token opener;
    int before; /* the kind of the token ahead of the opener */
    int depth;
    Token statement; /* the first token of the latest statement here, or else further out */
} Bracket;

typedef struct {
    const ParseInput *input;
    ParseStatus status;
    ParseError *error;
    Ast *script;

    void *scanner;
    jmp_buf scanner_failed;
    Token scanned; /* where the scanner stands */
    uint32_t line_end;

    Token previous, current, ahead;
    bool has_ahead;
    Bracket *bracket; /* around `current`; a bracket itself counts as outside */
} Parser;

typedef struct {
    Ast *first, *last;
} AstList;

/* The tokens that would have been right, as far as a message cares. */
typedef enum {
    EXPECT_VALUE = 1 << 0,
    EXPECT_OPERATOR = 1 << 1,
    EXPECT_NAME = 1 << 2,
    EXPECT_NUMBER = 1 << 3,
    EXPECT_TEXT = 1 << 4,
    EXPECT_OPEN = 1 << 5,
    EXPECT_IN = 1 << 6,
    EXPECT_EQUALS = 1 << 7,
    EXPECT_COMMA = 1 << 8,
    EXPECT_COLON = 1 << 9,
    EXPECT_ARROW = 1 << 10,
    EXPECT_BLOCK = 1 << 11,
    EXPECT_LINE_END = 1 << 12,
    EXPECT_CLOSER = 1 << 13,
} Expected;

/* lexer.l */
bool scanner_open(Parser *p);
Token scanner_next(Parser *p);

/* layout.c: moves `current` on to the next token that the grammar sees. */
void next_token(Parser *p);

/* mistakes.c */
void syntax_error(Parser *p, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void too_deep(Parser *p, Span span);
void unexpected_token(Parser *p, unsigned expected);

/* ast.c. A builder that fails records why in the parser, and gives NULL. */
void *parser_allocate(Parser *p, size_t bytes);
Ast *ast_node(Parser *p, Span span, const Ast *fields);
AstList ast_append(AstList list, Ast *item);
AstList ast_single(Ast *item);
Ast *ast_group(Parser *p, Span span, Ast *items);
Ast *ast_binary(Parser *p, Span span, Operator op, Ast *left, Ast *right);
Ast *ast_compare(Parser *p, Span span, Operator op, Ast *left, Ast *right);
Ast *ast_range(Parser *p, Span span, Ast *left, Ast *right);
Ast *ast_pipe(Parser *p, Span span, Ast *left, Ast *call);
Ast *ast_collect(Parser *p, Span span, Ast *item, Ast *clauses);
Ast *ast_assign(Parser *p, Span span, Operator op, Ast *target, Ast *value);

/* Each hands its argument back, having checked it. */
Ast *ast_distinct(Parser *p, Ast *items, const char *noun);
Ast *ast_arguments(Parser *p, Ast *items);

Ast *ast_declared_set(Parser *p, Ast *set);
Ast *ast_short_body(Parser *p, Ast *body);

#endif
