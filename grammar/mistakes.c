/* grammar/mistakes.c: says what is wrong with a token that the grammar refuses, and guesses from
 * its surroundings what the writer meant. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "grammar/parser.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MAX_QUOTED = 40 };

/* Cuts off the start of a character whose other bytes did not fit. */
static void end_at_character(char *text, size_t size)
{
    size_t end = strlen(text);
    if (end + 1 < size)
        return;
    while (end > 0 && (text[end - 1] & 0xC0) == 0x80)
        end--;
    if (end > 0 && (text[end - 1] & 0x80))
        text[end - 1] = '\0';
}

void syntax_error(Parser *p, Span span, const char *format, ...)
{
    if (p->status != PARSE_OK)
        return;
    p->status = PARSE_ERROR;
    p->error->span = span;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->error->message, sizeof p->error->message, format, arguments);
    va_end(arguments);
    end_at_character(p->error->message, sizeof p->error->message);
}

void too_deep(Parser *p, Span span)
{
    syntax_error(
        p, span,
        "this is nested more than %d levels deep\n"
        "note: each bracket, operator and `else if` is a level; name some parts with `let`",
        MAX_NESTING);
}

__attribute__((format(printf, 2, 3))) static void say(Parser *p, const char *format, ...)
{
    size_t used = strlen(p->error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->error->message + used, sizeof p->error->message - used, format, arguments);
    va_end(arguments);
}

static const char *word_hint(const Token *token)
{
    static const struct {
        const char *word, *hint;
    } habits[] = {
        {"def", "a function is written fn f(x) = x + 1, or fn f(x) { ... }"},
        {"function", "a function is written fn f(x) = x + 1, or fn f(x) { ... }"},
        {"lambda", "a function without a name is written fn(x) = x + 1"},
        {"elif", "write `else if`"},
        {"elseif", "write `else if`"},
        {"then", "a choice is written if c { a } else { b }"},
        {"do", "a loop's body stands in braces: while c { ... }"},
        {"is", "compare with `==`, or whole values with same(a, b)"},
        {"const", "write `let`"},
        {"class", "a class is declared by hypothesis Name : X -> Y { ... }"},
        {"from", "the library needs no import; a file of your own is import \"file.ml\""},
        {"try", "attempt(fn() = ...) catches an error"},
        {"raise", "error(\"message\") stops with an error"},
        {"print", "a call needs parentheses: print(x)"},
        {"assert", "a call needs parentheses: assert(c)"},
    };
    for (size_t i = 0; token->kind == TOKEN_NAME && i < COUNT_OF(habits); i++)
        if (strcmp(token->text, habits[i].word) == 0)
            return habits[i].hint;
    return NULL;
}

/* Whether the statement holds `part` on the line of the token at fault, and ahead of it. */
static bool line_has(const Parser *p, const char *part)
{
    const char *start = p->input->source + p->bracket->statement.span.start;
    const char *end = p->input->source + p->current.span.start;
    const char *line = memrchr(start, '\n', (size_t)(end - start));
    start = line ? line : start;
    return memmem(start, (size_t)(end - start), part, strlen(part)) != NULL;
}

static const char *colon_hint(const Parser *p, unsigned expected)
{
    uint32_t after = p->current.span.end;
    bool spaced = after == p->input->range.end || strchr(" \t\r\n", p->input->source[after]);
    if ((expected & EXPECT_BLOCK) && spaced)
        return "a block stands in braces, with no colon: if x > 0 { ... }";
    if (!(expected & EXPECT_OPERATOR))
        return "names are declared without types";
    if (p->bracket->opener.kind == '(' && p->previous.kind == TOKEN_NAME && spaced)
        return "an argument is named with `=`, as in f(rate = 0.1)";
    return "a range is written 1..3 and includes both ends, as in v[1..3]";
}

static const char *equals_hint(const Parser *p, unsigned expected)
{
    if (p->bracket->opener.kind == '{')
        return "a record is written {name: value}, and a comparison with `==`";
    if (p->bracket->statement.kind == TOKEN_PARAM || p->bracket->statement.kind == TOKEN_BIAS)
        return "a parameter names its set first: param w in real = 1";
    return expected & EXPECT_OPERATOR ? "to compare two values, write `==`" : NULL;
}

/* For a token that is out of place after a complete value. */
static const char *operator_hint(const Parser *p)
{
    switch (p->current.kind) {
    case TOKEN_IF:
        return "a choice is written if c { a } else { b }";
    case TOKEN_FOR:
        return "a list is built in square brackets: [f(x) for x in xs]";
    case TOKEN_NOT:
        return "write not (x in xs)";
    case TOKEN_ELSE:
        return "`else` must follow the closing brace of an `if`";
    case TOKEN_ARROW:
        return "a function is written fn(x) = x + 1";
    case TOKEN_TEXT:
        return p->previous.kind == TOKEN_NAME && strcmp(p->previous.text, "f") == 0
                   ? "values go into a text by format(\"{} of {}\", a, b)"
                   : NULL;
    case ',':
        return "a tuple stands in parentheses: (a, b)";
    default:
        return NULL;
    }
}

static const char *token_hint(const Parser *p, unsigned expected)
{
    int kind = p->current.kind, before = p->previous.kind;
    if (kind == ':')
        return colon_hint(p, expected);
    if (kind == '=')
        return equals_hint(p, expected);
    if (before == ':' && p->bracket->opener.kind == '[')
        return "a range is written 1..3 and includes both ends, as in v[1..3]";
    if (before == TOKEN_IMPORT)
        return "the library needs no import; a file of your own is import \"file.ml\"";
    if (kind == TOKEN_NEWLINE && (expected & EXPECT_BLOCK) && p->ahead.kind == '{')
        return "a block's `{` must stand on this line, not the next";
    if (kind == TOKEN_IN && p->bracket->before == TOKEN_FOR)
        return "a loop has no parentheses: for i in 1..n { ... }";
    if (kind == ',' && (expected & (EXPECT_EQUALS | EXPECT_IN)) && !(expected & EXPECT_OPERATOR))
        return "several names stand in parentheses: (a, b)";
    if (p->current.text && kind != TOKEN_TEXT && (expected & EXPECT_NAME) &&
        !(expected & EXPECT_VALUE))
        return "this word is reserved, so it cannot be a name";
    if (before == TOKEN_NEWLINE && (kind == '*' || kind == '/' || kind == '@' || kind == '.' ||
                                    kind == TOKEN_AND || kind == TOKEN_OR))
        return "to continue a statement, put the operator at the end of the line before";
    return expected & EXPECT_OPERATOR ? operator_hint(p) : NULL;
}

static const char *hint(const Parser *p, unsigned expected)
{
    const Bracket *bracket = p->bracket;
    const char *found = word_hint(&p->previous);
    if (found || ((expected & EXPECT_OPERATOR) && (found = word_hint(&p->current))))
        return found;
    if (line_has(p, "function("))
        return "a function is written fn(x) = x + 1, or fn(x) { ... }";
    if ((found = token_hint(p, expected)))
        return found;
    if (bracket->opener.kind == '{' && bracket->before == '=' &&
        bracket->statement.kind != TOKEN_DOMAIN && bracket->statement.kind != TOKEN_LABELS &&
        bracket->statement.kind != TOKEN_LET && bracket->statement.kind != TOKEN_VAR)
        return "after `=`, a brace opens a set or a record; for a block, drop the `=`";
    return line_has(p, "<-") ? "write `let x = 1` to make a name, and `x = 1` to change a var"
                             : NULL;
}

static char opener_of(const Bracket *bracket)
{
    return (char)(bracket->opener.kind == TOKEN_BLOCK ? '{' : bracket->opener.kind);
}

static const char *closer_of(const Bracket *bracket)
{
    return opener_of(bracket) == '(' ? "`)`" : opener_of(bracket) == '[' ? "`]`" : "`}`";
}

/* Leaves out what is implied by the rest, or is rarely what was missing. */
static unsigned worth_saying(unsigned expected)
{
    if (expected & EXPECT_VALUE)
        return EXPECT_VALUE;
    if (expected & EXPECT_NAME)
        return EXPECT_NAME;
    if (expected & EXPECT_LINE_END)
        return EXPECT_LINE_END;
    if (expected & EXPECT_COMMA)
        return expected & (EXPECT_COMMA | EXPECT_CLOSER);
    return expected & EXPECT_OPERATOR ? expected & ~(EXPECT_OPERATOR | EXPECT_OPEN | EXPECT_IN)
                                      : expected;
}

static void say_expected(Parser *p, unsigned expected)
{
    const struct {
        Expected what;
        const char *words;
    } names[] = {
        {EXPECT_VALUE, "a value"},
        {EXPECT_NAME, "a name"},
        {EXPECT_NUMBER, "a number"},
        {EXPECT_TEXT, "a text in quotes"},
        {EXPECT_OPEN, "`(`"},
        {EXPECT_IN, "`in`"},
        {EXPECT_EQUALS, "`=`"},
        {EXPECT_COMMA, "`,`"},
        {EXPECT_COLON, "`:`"},
        {EXPECT_ARROW, "`->`"},
        {EXPECT_BLOCK, "`{`"},
        {EXPECT_LINE_END, "the end of the statement"},
        {EXPECT_CLOSER, closer_of(p->bracket)},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!(expected & names[i].what))
            continue;
        expected &= ~(unsigned)names[i].what;
        bool one_left = (expected & (expected - 1)) == 0;
        say(p, "%s%s", names[i].words, !expected ? "" : one_left ? " or " : ", ");
    }
}

static void say_found(Parser *p)
{
    const Token *token = &p->current;
    int length = (int)(token->span.end - token->span.start);
    if (token->kind == TOKEN_END)
        say(p, "the end of the script");
    else if (token->kind == TOKEN_NEWLINE)
        say(p, "the end of the line");
    else if (token->kind == TOKEN_TEXT)
        say(p, "a text");
    else if (length > MAX_QUOTED)
        say(p, token->kind == TOKEN_NUMBER ? "a number" : "a name");
    else
        say(p, "`%.*s`", length, p->input->source + token->span.start);
}

static size_t line_of(const Parser *p, uint32_t offset)
{
    size_t line = 1;
    for (uint32_t i = 0; i < offset; i++)
        line += p->input->source[i] == '\n' ||
                (p->input->source[i] == '\r' && p->input->source[i + 1] != '\n');
    return line;
}

static void say_mismatch(Parser *p, unsigned expected)
{
    const Token *token = &p->current;
    const Bracket *bracket = p->bracket;
    bool closes = token->kind == ')' || token->kind == ']' || token->kind == '}';
    Span after_previous = {p->previous.span.end, p->previous.span.end};
    if (closes && bracket->depth == 0 && (expected & EXPECT_LINE_END)) {
        syntax_error(p, token->span, "this `%c` closes nothing", token->kind);
        return;
    }
    syntax_error(p, token->kind == TOKEN_END ? after_previous : token->span, "expected ");
    say_expected(p, worth_saying(expected));
    say(p, ", but found ");
    say_found(p);

    bool inside_statement = bracket->opener.kind != TOKEN_BLOCK;
    bool left_open =
        bracket->depth > 0 && (expected & EXPECT_CLOSER) &&
        (closes || (token->starts_line && inside_statement && !(expected & EXPECT_VALUE)));
    if (left_open)
        say(p, "\nnote: the `%c` on line %zu is still open", opener_of(bracket),
            line_of(p, bracket->opener.span.start));
    const char *advice = left_open && bracket->opener.kind != '{' ? NULL : hint(p, expected);
    if (advice)
        say(p, "\nnote: %s", advice);
}

void unexpected_token(Parser *p, unsigned expected)
{
    if (p->status != PARSE_OK)
        return;
    if (p->current.kind == TOKEN_END && p->bracket->depth > 0)
        syntax_error(p, p->bracket->opener.span, "this `%c` is never closed",
                     opener_of(p->bracket));
    else
        say_mismatch(p, expected);
    /* The parser took every token and wanted another, so what it has read begins some script. */
    if (p->current.kind == TOKEN_END)
        p->status = PARSE_INCOMPLETE;
}
