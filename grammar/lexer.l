/* grammar/lexer.l: cuts source text into tokens, and refuses what can be no token.
 *
 * It scans a private copy of the range, in which numbers and texts are decoded in place. */
%top{
#include "grammar/syntax.h"
}

%option reentrant prefix="hypo_yy" extra-type="Parser *" 8bit batch never-interactive
%option nodefault noyywrap noinput nounput noyyalloc noyyrealloc noyyfree warn

%{
#include <locale.h>
#include <math.h>

#include "grammar/parser.h"

/* Scanning a buffer in memory, Flex fails only for want of memory, while it is set up. */
#define YY_FATAL_ERROR(message) longjmp(yyget_extra(yyscanner)->scanner_failed, 1)
#define YY_DECL static int scan(Parser *p, yyscan_t yyscanner)
#define YY_USER_ACTION \
    p->scanned.span = (Span){p->scanned.span.end, p->scanned.span.end + (uint32_t)yyleng};
#define REFUSE(...) return syntax_error(p, p->scanned.span, __VA_ARGS__), TOKEN_YYerror
#define INSTEAD(advice) REFUSE("`%s` is not part of Hypo\nnote: %s", yytext, advice)

static void yy_fatal_error(const char *message, yyscan_t yyscanner) __attribute__((unused));
static int word(Parser *p, int kind);
static int number(Parser *p, char *digits);
static int text(Parser *p, char *quoted);
%}

DIGITS   [0-9]+(_[0-9]+)*
NUMBER   {DIGITS}(\.{DIGITS})?([eE][-+]?[0-9]+)?

/* Well-formed UTF-8 beyond ASCII. */
C        [\x80-\xBF]
WIDE3    \xE0[\xA0-\xBF]{C}|[\xE1-\xEC\xEE\xEF]{C}{C}|\xED[\x80-\x9F]{C}
WIDE4    \xF0[\x90-\xBF]{C}{C}|[\xF1-\xF3]{C}{C}{C}|\xF4[\x80-\x8F]{C}{C}
WIDE     [\xC2-\xDF]{C}|{WIDE3}|{WIDE4}

/* The same without the blocks of spaces, punctuation, superscripts, operators and pictures. */
LETTER2  \xC2[\xAA\xB5\xBA]|\xC3[\x80-\x96\x98-\xB6\xB8-\xBF]|[\xC4-\xDF]{C}
MATHS    \xE2(\x82[\x80-\x9F]|\x84{C}|\x85[\x80-\x8F]|[\xB0-\xB7]{C})
LETTER3  (\xE0[\xA0-\xBF]|[\xE1\xE4-\xEC]{C}|\xE3[\x81-\xBF]|\xED[\x80-\x9F]){C}
LETTER   [A-Za-z_]|{LETTER2}|{MATHS}|{LETTER3}|\xF0[\x90-\x9E\xA0-\xBF]{C}{C}
NAME     {LETTER}({LETTER}|[0-9])*

IN_LINE  [^\0\r\n\x80-\xFF]|{WIDE}
IN_TEXT  [^\0\r\n\x80-\xFF"\\]|{WIDE}|\\{IN_LINE}

%%

[ \t]+          { if (p->scanned.starts_line) p->scanned.indent = (uint32_t)yyleng; }
#{IN_LINE}*     { }
\r\n?|\n        {
                    if (!p->scanned.starts_line)
                        p->line_end = p->scanned.span.start;
                    p->scanned.starts_line = true;
                    p->scanned.indent = 0;
                }
\xEF\xBB\xBF    { if (p->scanned.span.start > 0) REFUSE("a byte-order mark can only start a file"); }

"let"           return word(p, TOKEN_LET);
"var"           return word(p, TOKEN_VAR);
"fn"            return word(p, TOKEN_FN);
"if"            return word(p, TOKEN_IF);
"else"          return word(p, TOKEN_ELSE);
"for"           return word(p, TOKEN_FOR);
"in"            return word(p, TOKEN_IN);
"while"         return word(p, TOKEN_WHILE);
"break"         return word(p, TOKEN_BREAK);
"continue"      return word(p, TOKEN_CONTINUE);
"return"        return word(p, TOKEN_RETURN);
"yield"         return word(p, TOKEN_YIELD);
"import"        return word(p, TOKEN_IMPORT);
"and"           return word(p, TOKEN_AND);
"or"            return word(p, TOKEN_OR);
"not"           return word(p, TOKEN_NOT);
"true"          return word(p, TOKEN_TRUE);
"false"         return word(p, TOKEN_FALSE);
"nil"           return word(p, TOKEN_NIL);
{NAME}          return word(p, TOKEN_NAME);
{NUMBER}        return number(p, yytext);
\"{IN_TEXT}*\"  return text(p, yytext);

"|>"            return TOKEN_PIPE;
"->"            return TOKEN_ARROW;
".."            return TOKEN_RANGE;
"=="            return TOKEN_EQ;
"!="            return TOKEN_NE;
"<="            return TOKEN_LE;
">="            return TOKEN_GE;
"+="            return TOKEN_ADD_TO;
"-="            return TOKEN_SUB_FROM;
"*="            return TOKEN_MUL_BY;
"/="            return TOKEN_DIV_BY;
[-+*/%@^<>=~.,:;()[\]{}]  return yytext[0];

 /* All that follows is a mistake. */

\.{DIGITS}          REFUSE("a decimal point needs a digit on both sides\nnote: write 0%.40s", yytext);
{DIGITS}\./[^.0-9]  REFUSE("a decimal point needs a digit on both sides\nnote: write %.40s0", yytext);
{NUMBER}{NAME}      { REFUSE("this is neither a number nor a name\n"
                             "note: a number is written as 12, 1_000.5 or 1e-3, and a product as 2 * x"); }
\"{IN_TEXT}*\\?/[\0\x80-\xFF]  { /* The next rule to match refuses the byte that cut the text short. */ }
\"{IN_TEXT}*\\?     { REFUSE("this text has no closing quote on its line\n"
                             "note: a line break inside a text is written \\n"); }
"'"|"`"             REFUSE("a text is written in double quotes, \"like this\"");
"“"|"”"|"„"|"‘"|"’" { REFUSE("a text is written in straight double quotes, \"like this\"\n"
                             "note: word processors put in curly quotes such as this one"); }

"**"                INSTEAD("a power is written x^2");
"²"|"³"             INSTEAD("a power is written x^2");
"&&"|"&"|"∧"        INSTEAD("write `and`");
"||"|"|"|"∨"        INSTEAD("write `or`; an absolute value is abs(x), and a length norm(x)");
"!"|"¬"             INSTEAD("write `not`");
"//"                INSTEAD("a comment starts with #, and division that rounds down is floor(a / b)");
"/*"                INSTEAD("a comment starts with # and runs to the end of its line");
"++"                INSTEAD("write n += 1 to count, and concat(a, b) to join lists");
"%*%"               INSTEAD("the matrix product is written A @ B");
"%>%"               INSTEAD("write x |> f()");
"%in%"|"∈"          INSTEAD("write `in`");
"%%"                INSTEAD("the remainder is written a % b");
":="|"<<-"|"←"      INSTEAD("write `let x = 1` to make a name, and `x = 1` to change a var");
"^="|"%="|"@="      INSTEAD("write it out, as in x = x^2");
"==="               INSTEAD("write `==`, or same(a, b) to compare two values whole");
"!=="|"<>"|"~="|"≠" INSTEAD("write `!=`");
"=<"|"≤"            INSTEAD("write `<=`");
"≥"                 INSTEAD("write `>=`");
"=>"|"↦"            INSTEAD("a function is written fn(x) = x + 1, and `at least` is `>=`");
"→"                 INSTEAD("write `->`");
"×"|"·"|"⋅"         INSTEAD("write `*`");
"÷"                 INSTEAD("write `/`");
"−"|"–"|"—"         INSTEAD("write the plain minus sign, `-`");
"∞"                 INSTEAD("write `inf`");
"$"                 INSTEAD("a field is written r.name");
"?"                 INSTEAD("a choice is written if c { a } else { b }");
"\\"                INSTEAD("a statement goes on by itself after an operator, and inside brackets");

\xC2\xA0|\xE2\x80[\x80-\x8F\xA8-\xAF]|\xE2\x81[\x9F-\xAF]|\xE3\x80\x80 {
                        REFUSE("there is an invisible character or an unusual space here\n"
                               "note: delete it, and type a plain space");
                    }
{WIDE}              REFUSE("`%s` can only stand in a text or a comment", yytext);
[\x80-\xFF]         { REFUSE("this is not UTF-8 text (byte 0x%02X)\nnote: save the file as UTF-8",
                             (unsigned char)yytext[0]); }
.                   REFUSE("there is a control character here (byte 0x%02X)", yytext[0]);

%%

static int word(Parser *p, int kind)
{
    Span span = p->scanned.span;
    char *copy = parser_allocate(p, span.end - span.start + 1);
    if (!copy)
        return TOKEN_YYerror;
    p->scanned.text = memcpy(copy, p->input->source + span.start, span.end - span.start);
    return kind;
}

static int number(Parser *p, char *digits)
{
    char *out = digits;
    for (const char *in = digits; *in; in++)
        if (*in != '_')
            *out++ = *in;
    *out = '\0';

    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale) {
        p->status = PARSE_NO_MEMORY;
        return TOKEN_YYerror;
    }
    p->scanned.number = strtod_l(digits, NULL, c_locale);
    freelocale(c_locale);
    if (isinf(p->scanned.number))
        REFUSE("this number is too large\nnote: the largest is about 1.8e308; infinity is `inf`");
    return TOKEN_NUMBER;
}

static int text(Parser *p, char *quoted)
{
    static const char escapes[] = "ntr\"\\", meanings[] = "\n\t\r\"\\";
    char *out = quoted;
    for (const char *in = quoted + 1; *in != '"'; in++) {
        if (*in != '\\') {
            *out++ = *in;
            continue;
        }
        const char *escape = strchr(escapes, in[1]);
        if (!escape) {
            uint32_t at = p->scanned.span.start + (uint32_t)(in - quoted);
            p->scanned.span = (Span){at, at + 1};
            REFUSE("a backslash in a text must start \\n, \\t, \\r, \\\" or \\\\\n"
                   "note: the backslash itself is written \\\\");
        }
        *out++ = meanings[escape - escapes];
        in++;
    }
    *out = '\0';
    p->scanned.text = quoted;
    return TOKEN_TEXT;
}

void *yyalloc(yy_size_t bytes, yyscan_t scanner)
{
    return parser_allocate(yyget_extra(scanner), bytes);
}

/* Flex resizes only a stack of buffers or a buffer that it fills, and this scanner has neither. */
void *yyrealloc(void *block, yy_size_t bytes, yyscan_t scanner)
{
    (void)block, (void)bytes, (void)scanner;
    return NULL;
}

void yyfree(void *block, yyscan_t scanner)
{
    (void)block, (void)scanner;
}

bool scanner_open(Parser *p)
{
    Span range = p->input->range;
    size_t length = range.end - range.start;
    char *copy = parser_allocate(p, length + 2); /* Flex wants two zeros at the end */
    if (!copy || yylex_init_extra(p, &p->scanner) != 0)
        return false;
    memcpy(copy, p->input->source + range.start, length);
    p->scanned = (Token){.span = {range.start, range.start}, .starts_line = true};
    if (setjmp(p->scanner_failed))
        return false;
    return yy_scan_buffer(copy, length + 2, p->scanner) != NULL;
}

Token scanner_next(Parser *p)
{
    p->scanned.text = NULL;
    p->scanned.kind = scan(p, p->scanner);
    if (p->scanned.kind == TOKEN_END)
        p->scanned.span.start = p->scanned.span.end;
    Token token = p->scanned;
    p->scanned.starts_line = false;
    return token;
}
