/* grammar/layout.c: settles, between scanner and parser, what a token's surroundings decide:
 * whether a line end counts, whether a brace opens a block, and whether a word is a keyword.
 *
 * It looks at the open brackets and one token either way, and never at the parser's state. */
#include <string.h>

#include "grammar/parser.h"

static const struct {
    const char *word;
    int kind;
} declaring_words[] = {
    {"domain", TOKEN_DOMAIN},
    {"labels", TOKEN_LABELS},
    {"distribution", TOKEN_DISTRIBUTION},
    {"hypothesis", TOKEN_HYPOTHESIS},
    {"network", TOKEN_NETWORK},
    {"layer", TOKEN_LAYER},
    {"loss", TOKEN_LOSS},
    {"algorithm", TOKEN_ALGORITHM},
    {"param", TOKEN_PARAM},
    {"bias", TOKEN_BIAS},
};

static bool is_opener(int kind)
{
    return kind == '(' || kind == '[' || kind == '{' || kind == TOKEN_BLOCK;
}

static bool is_closer(int kind)
{
    return kind == ')' || kind == ']' || kind == '}';
}

static bool ends_operand(int kind)
{
    return is_closer(kind) || kind == TOKEN_NAME || kind == TOKEN_NUMBER || kind == TOKEN_TEXT ||
           kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == TOKEN_NIL;
}

static bool ends_statement(int kind)
{
    return ends_operand(kind) || kind == TOKEN_BREAK || kind == TOKEN_CONTINUE ||
           kind == TOKEN_RETURN;
}

static bool in_block(const Parser *p)
{
    return p->bracket->depth == 0 || p->bracket->opener.kind == TOKEN_BLOCK;
}

static const Token *peek(Parser *p)
{
    if (!p->has_ahead)
        p->ahead = scanner_next(p);
    p->has_ahead = true;
    return &p->ahead;
}

static void open_bracket(Parser *p)
{
    Bracket *outer = p->bracket;
    if (outer->depth == MAX_NESTING) {
        too_deep(p, p->current.span);
        return;
    }
    if (!outer->inner && !(outer->inner = parser_allocate(p, sizeof(Bracket))))
        return;
    p->bracket = outer->inner;
    p->bracket->outer = outer;
    p->bracket->opener = p->current;
    p->bracket->before = p->previous.kind;
    p->bracket->depth = outer->depth + 1;
    p->bracket->statement = outer->statement;
}

static bool line_end_counts(const Parser *p, const Token *next)
{
    return next->starts_line && in_block(p) && ends_statement(p->previous.kind) &&
           next->kind != TOKEN_PIPE && next->kind != TOKEN_ELSE;
}

/* A sign that starts a line would begin a new statement, where the writer meant to go on. */
static void check_leading_sign(Parser *p)
{
    const Token *sign = &p->current;
    if (sign->kind == '+' || (sign->kind == '-' && sign->indent > p->bracket->statement.indent))
        syntax_error(p, sign->span,
                     "a line that starts with `%c` does not continue the line before\n"
                     "note: move the `%c` to the end of that line, or put the whole expression "
                     "in parentheses",
                     sign->kind, sign->kind);
}

static void start_statement(Parser *p)
{
    Token *token = &p->current;
    if (p->previous.kind == TOKEN_NEWLINE)
        check_leading_sign(p);
    if (token->kind == TOKEN_NAME && peek(p)->kind == TOKEN_NAME && !peek(p)->starts_line)
        for (size_t i = 0; i < sizeof declaring_words / sizeof *declaring_words; i++)
            if (strcmp(token->text, declaring_words[i].word) == 0)
                token->kind = declaring_words[i].kind;
    p->bracket->statement = *token;
}

/* Columns are called `yield` and `in` too, so a field's name may be a reserved word. */
static bool names_field(Parser *p)
{
    if (!p->current.text || p->current.kind == TOKEN_TEXT)
        return false;
    if (p->previous.kind == '.')
        return !p->current.starts_line;
    return p->bracket->opener.kind == '{' && peek(p)->kind == ':';
}

void next_token(Parser *p)
{
    /* A bracket takes effect only now that the parser has accepted it. */
    if (is_opener(p->current.kind))
        open_bracket(p);
    else if (is_closer(p->current.kind))
        p->bracket = p->bracket->outer;
    p->previous = p->current;
    int before = p->previous.kind;

    if (line_end_counts(p, peek(p))) {
        p->current = (Token){.kind = TOKEN_NEWLINE, .span = {p->line_end, p->line_end}};
        return;
    }
    p->current = p->ahead;
    p->has_ahead = false;

    if (p->current.kind == '{' && (ends_operand(before) || before == TOKEN_ELSE))
        p->current.kind = TOKEN_BLOCK;
    else if (names_field(p))
        p->current.kind = TOKEN_NAME;
    else if (before == ';' || before == TOKEN_NEWLINE || before == TOKEN_BLOCK)
        start_statement(p);
}
