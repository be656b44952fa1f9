/* grammar/parser.y: the grammar of Hypo.
 *
 * An action is one call that builds a node in the caller's arena, so an error leaves nothing to
 * free. NEWLINE, BLOCK and the declaring words are told apart from their twins by layout.c. */
%require "3.6"
%expect 0
%define api.pure full
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%param {Parser *p}

%code requires {
#include "grammar/syntax.h"

#define yyparse hypo_yyparse
}

%code {
#include <string.h>

#define NODE(span, ...) ast_node(p, span, &(Ast){.kind = __VA_ARGS__})
#define DECLARE(span, which, name, name_span, ...) \
    NODE(span, which, .text = name, .mark = name_span, __VA_ARGS__)

/* This runs ahead of every action, so no builder meets the NULL of one that failed. */
#define YYLLOC_DEFAULT(span, parts, count)                                          \
    do {                                                                            \
        if (p->status != PARSE_OK)                                                  \
            YYABORT;                                                                \
        (span).start = (count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end; \
        (span).end = YYRHSLOC(parts, count).end;                                    \
    } while (0)

/* The stacks grow in the arena. That of the lookahead check grows only by a run of empty rules,
 * and never outgrows its first size. */
#define yyoverflow(message, states, state_bytes, values, value_bytes, spans, span_bytes, depth) \
    do {                                                                                        \
        if (*(depth) > MAX_STACK)                                                               \
            too_deep(p, p->current.span);                                                       \
        *(states) = doubled(p, *(states), (size_t)(state_bytes));                               \
        *(values) = doubled(p, *(values), (size_t)(value_bytes));                               \
        *(spans) = doubled(p, *(spans), (size_t)(span_bytes));                                  \
        *(depth) *= 2;                                                                          \
        if (p->status != PARSE_OK)                                                              \
            YYABORT;                                                                            \
    } while (0)
#define YYMALLOC(bytes) NULL
#define YYFREE(block) (void)(block)
#define yyerror(span, p, message) ((p)->status = PARSE_NO_MEMORY)

enum { MAX_STACK = 8 * MAX_NESTING }; /* no rule waits with more symbols on the stack */

static int yylex(YYSTYPE *value, Span *span, Parser *p);
static void *doubled(Parser *p, void *stack, size_t bytes);
}

%initial-action { @$ = (Span){p->input->range.start, p->input->range.start}; (void)yynerrs; }

%token END 0
%token <double> NUMBER
%token <const char *> NAME TEXT
%token NEWLINE BLOCK ARROW "->" PIPE "|>" RANGE ".." EQ "==" NE "!=" LE "<=" GE ">="
%token ADD_TO "+=" SUB_FROM "-=" MUL_BY "*=" DIV_BY "/="
%token LET VAR FN IF ELSE FOR IN WHILE BREAK CONTINUE RETURN YIELD IMPORT AND OR NOT TRUE FALSE NIL
%token DOMAIN LABELS DISTRIBUTION HYPOTHESIS NETWORK LAYER LOSS ALGORITHM PARAM BIAS

%type <Ast *> statement declaration block body expr operand conditional pattern set
%type <Ast *> parameters parameter arguments argument position field loop filter
%type <Ast *> loss_range outputs start
%type <AstList> statements lines exprs patterns parameter_list argument_list positions fields
%type <AstList> clauses
%type <Operator> assignment comparison
%type <AstKind> binder set_word parameter_word function_word
%type <const char *> key

/* Comparisons and ranges group to the left here so that their builders can chain or refuse them. */
%precedence SHORT_BODY
%left "|>"
%left OR
%left AND
%precedence NOT
%left "==" "!=" '<' "<=" '>' ">=" IN
%left ".."
%left '+' '-'
%left '*' '/' '%' '@'
%precedence NEGATION
%right '^'

%%

script
  : statements                      { p->script = NODE(p->input->range, AST_BLOCK, .items = $1.first); }
  ;

block
  : BLOCK statements '}'            { $$ = NODE(@$, AST_BLOCK, .items = $statements.first); }
  ;

statements
  : lines
  | lines statement                 { $$ = ast_append($lines, $statement); }
  ;

lines
  : %empty                          { $$ = ast_single(NULL); }
  | lines end
  | lines[earlier] statement end    { $$ = ast_append($earlier, $statement); }
  ;

end: NEWLINE | ';' ;

statement
  : expr
  | declaration
  | binder pattern '=' expr         { $$ = NODE(@$, $binder, .left = $pattern, .right = $expr); }
  | expr[to] assignment expr[value] { $$ = ast_assign(p, @$, $assignment, $to, $value); }
  | NAME '~' expr                   { $$ = DECLARE(@$, AST_DRAW, $NAME, @NAME, .right = $expr); }
  | FOR pattern IN expr block       { $$ = NODE(@$, AST_FOR, .left = $pattern, .right = $expr, .body = $block); }
  | WHILE expr block                { $$ = NODE(@$, AST_WHILE, .left = $expr, .body = $block); }
  | BREAK                           { $$ = NODE(@$, AST_BREAK); }
  | CONTINUE                        { $$ = NODE(@$, AST_CONTINUE); }
  | RETURN                          { $$ = NODE(@$, AST_RETURN); }
  | RETURN expr                     { $$ = NODE(@$, AST_RETURN, .left = $expr); }
  | YIELD expr                      { $$ = NODE(@$, AST_YIELD, .left = $expr); }
  | IMPORT TEXT                     { $$ = NODE(@$, AST_IMPORT, .text = $TEXT, .mark = @TEXT); }
  ;

binder
  : LET                             { $$ = AST_LET; }
  | VAR                             { $$ = AST_VAR; }
  ;

assignment
  : '='                             { $$ = OPERATOR_NONE; }
  | "+="                            { $$ = OPERATOR_ADD; }
  | "-="                            { $$ = OPERATOR_SUB; }
  | "*="                            { $$ = OPERATOR_MUL; }
  | "/="                            { $$ = OPERATOR_DIV; }
  ;

pattern
  : NAME                            { $$ = NODE(@$, AST_NAME, .text = $NAME); }
  | '(' pattern[inner] ')'          { $$ = $inner; }
  | '(' pattern[only] ',' ')'       { $$ = NODE(@$, AST_TUPLE, .items = $only); }
  | '(' patterns comma ')'          { $$ = NODE(@$, AST_TUPLE, .items = $patterns.first); }
  ;

patterns
  : pattern ',' pattern             { $$ = ast_append(ast_single($1), $3); }
  | patterns ',' pattern            { $$ = ast_append($1, $3); }
  ;

comma: %empty | ',' ;

/* Declarations */

declaration
  : set_word NAME '=' set
      { $$ = DECLARE(@$, $set_word, $NAME, @NAME, .right = $set); }
  | parameter_word NAME IN set start
      { $$ = DECLARE(@$, $parameter_word, $NAME, @NAME, .left = $set, .right = $start); }
  | FN NAME parameters body
      { $$ = DECLARE(@$, AST_FN, $NAME, @NAME, .has_parameters = true, .items = $parameters, .body = $body); }
  | function_word NAME parameters body
      { $$ = DECLARE(@$, $function_word, $NAME, @NAME, .has_parameters = true, .items = $parameters, .body = $body); }
  | LOSS NAME parameters loss_range body
      { $$ = DECLARE(@$, AST_LOSS, $NAME, @NAME, .has_parameters = true, .items = $parameters, .left = $loss_range, .body = $body); }
  | DISTRIBUTION NAME block
      { $$ = DECLARE(@$, AST_DISTRIBUTION, $NAME, @NAME, .body = $block); }
  | DISTRIBUTION NAME parameters block
      { $$ = DECLARE(@$, AST_DISTRIBUTION, $NAME, @NAME, .has_parameters = true, .items = $parameters, .body = $block); }
  | HYPOTHESIS NAME ':' set outputs block
      { $$ = DECLARE(@$, AST_HYPOTHESIS, $NAME, @NAME, .left = $set, .right = $outputs, .body = $block); }
  | HYPOTHESIS NAME parameters ':' set outputs block
      { $$ = DECLARE(@$, AST_HYPOTHESIS, $NAME, @NAME, .has_parameters = true, .items = $parameters, .left = $set, .right = $outputs, .body = $block); }
  | NETWORK NAME ':' set[x] "->" set[y] block
      { $$ = DECLARE(@$, AST_NETWORK, $NAME, @NAME, .left = $x, .right = $y, .body = $block); }
  | NETWORK NAME parameters ':' set[x] "->" set[y] block
      { $$ = DECLARE(@$, AST_NETWORK, $NAME, @NAME, .has_parameters = true, .items = $parameters, .left = $x, .right = $y, .body = $block); }
  ;

set_word
  : DOMAIN                          { $$ = AST_DOMAIN; }
  | LABELS                          { $$ = AST_LABELS; }
  ;

parameter_word
  : PARAM                           { $$ = AST_PARAM; }
  | BIAS                            { $$ = AST_BIAS; }
  ;

function_word
  : ALGORITHM                       { $$ = AST_ALGORITHM; }
  | LAYER                           { $$ = AST_LAYER; }
  ;

set
  : expr                            { $$ = ast_declared_set(p, $expr); }
  ;

start
  : %empty                          { $$ = NULL; }
  | '=' expr                        { $$ = $expr; }
  ;

loss_range
  : %empty                          { $$ = NULL; }
  | IN set                          { $$ = $set; }
  ;

outputs
  : %empty                          { $$ = NULL; }
  | "->" set                        { $$ = $set; }
  ;

body
  : block
  | '=' expr %prec SHORT_BODY       { $$ = ast_short_body(p, $expr); }
  ;

parameters
  : '(' ')'                         { $$ = NULL; }
  | '(' parameter_list comma ')'    { $$ = ast_distinct(p, $parameter_list.first, "parameter"); }
  ;

parameter_list
  : parameter                       { $$ = ast_single($1); }
  | parameter_list ',' parameter    { $$ = ast_append($1, $3); }
  ;

parameter
  : NAME start                      { $$ = DECLARE(@$, AST_NAMED, $NAME, @NAME, .right = $start); }
  ;

/* Expressions */

expr
  : operand
  | FN parameters body              { $$ = NODE(@$, AST_FUNCTION, .has_parameters = true, .items = $parameters, .body = $body); }
  | expr "|>" expr                  { $$ = ast_pipe(p, @$, $1, $3); }
  | expr OR expr                    { $$ = ast_binary(p, @$, OPERATOR_OR, $1, $3); }
  | expr AND expr                   { $$ = ast_binary(p, @$, OPERATOR_AND, $1, $3); }
  | NOT expr                        { $$ = NODE(@$, AST_UNARY, .op = OPERATOR_NOT, .left = $2); }
  | expr comparison expr %prec "==" { $$ = ast_compare(p, @$, $comparison, $1, $3); }
  | expr ".." expr                  { $$ = ast_range(p, @$, $1, $3); }
  | expr '+' expr                   { $$ = ast_binary(p, @$, OPERATOR_ADD, $1, $3); }
  | expr '-' expr                   { $$ = ast_binary(p, @$, OPERATOR_SUB, $1, $3); }
  | expr '*' expr                   { $$ = ast_binary(p, @$, OPERATOR_MUL, $1, $3); }
  | expr '/' expr                   { $$ = ast_binary(p, @$, OPERATOR_DIV, $1, $3); }
  | expr '%' expr                   { $$ = ast_binary(p, @$, OPERATOR_MOD, $1, $3); }
  | expr '@' expr                   { $$ = ast_binary(p, @$, OPERATOR_MATMUL, $1, $3); }
  | '-' expr %prec NEGATION         { $$ = NODE(@$, AST_UNARY, .op = OPERATOR_NEG, .left = $2); }
  | expr '^' expr                   { $$ = ast_binary(p, @$, OPERATOR_POW, $1, $3); }
  ;

comparison
  : "=="                            { $$ = OPERATOR_EQ; }
  | "!="                            { $$ = OPERATOR_NE; }
  | '<'                             { $$ = OPERATOR_LT; }
  | "<="                            { $$ = OPERATOR_LE; }
  | '>'                             { $$ = OPERATOR_GT; }
  | ">="                            { $$ = OPERATOR_GE; }
  | IN                              { $$ = OPERATOR_IN; }
  ;

operand
  : NIL                             { $$ = NODE(@$, AST_NIL); }
  | TRUE                            { $$ = NODE(@$, AST_TRUE); }
  | FALSE                           { $$ = NODE(@$, AST_FALSE); }
  | NUMBER                          { $$ = NODE(@$, AST_NUMBER, .number = $NUMBER); }
  | '+' NUMBER                      { $$ = NODE(@$, AST_NUMBER, .number = $NUMBER); }
  | TEXT                            { $$ = NODE(@$, AST_TEXT, .text = $TEXT); }
  | NAME                            { $$ = NODE(@$, AST_NAME, .text = $NAME); }
  | conditional
  | '(' exprs ')'                   { $$ = ast_group(p, @$, $exprs.first); }
  | '(' exprs ',' ')'               { $$ = NODE(@$, AST_TUPLE, .items = $exprs.first); }
  | '[' ']'                         { $$ = NODE(@$, AST_LIST); }
  | '[' exprs comma ']'             { $$ = NODE(@$, AST_LIST, .items = $exprs.first); }
  | '[' expr clauses ']'            { $$ = ast_collect(p, @$, $expr, $clauses.first); }
  | '{' exprs comma '}'             { $$ = NODE(@$, AST_SET, .items = $exprs.first); }
  | '{' '}'                         { $$ = NODE(@$, AST_RECORD); }
  | '{' fields comma '}'            { $$ = NODE(@$, AST_RECORD, .items = ast_distinct(p, $fields.first, "field")); }
  | operand[f] arguments            { $$ = NODE(@$, AST_CALL, .left = $f, .items = $arguments); }
  | operand[a] '[' positions comma ']' { $$ = NODE(@$, AST_INDEX, .left = $a, .items = $positions.first); }
  | operand[r] '.' NAME             { $$ = DECLARE(@$, AST_FIELD, $NAME, @NAME, .left = $r); }
  ;

conditional
  : IF expr block                   { $$ = NODE(@$, AST_IF, .left = $2, .body = $3); }
  | IF expr block ELSE block        { $$ = NODE(@$, AST_IF, .left = $2, .body = $3, .right = $5); }
  | IF expr block ELSE conditional  { $$ = NODE(@$, AST_IF, .left = $2, .body = $3, .right = $5); }
  ;

exprs
  : expr                            { $$ = ast_single($1); }
  | exprs ',' expr                  { $$ = ast_append($1, $3); }
  ;

clauses
  : loop                            { $$ = ast_single($1); }
  | clauses loop                    { $$ = ast_append($1, $2); }
  | clauses filter                  { $$ = ast_append($1, $2); }
  ;

loop
  : FOR pattern IN expr             { $$ = NODE(@$, AST_FOR, .left = $pattern, .right = $expr); }
  ;

filter
  : IF expr                         { $$ = NODE(@$, AST_IF, .left = $expr); }
  ;

fields
  : field                           { $$ = ast_single($1); }
  | fields ',' field                { $$ = ast_append($1, $3); }
  ;

field
  : key ':' expr                    { $$ = DECLARE(@$, AST_NAMED, $key, @key, .right = $expr); }
  ;

key: NAME | TEXT ;

arguments
  : '(' ')'                         { $$ = NULL; }
  | '(' argument_list comma ')'     { $$ = ast_arguments(p, $argument_list.first); }
  ;

argument_list
  : argument                        { $$ = ast_single($1); }
  | argument_list ',' argument      { $$ = ast_append($1, $3); }
  ;

argument
  : expr
  | NAME '=' expr                   { $$ = DECLARE(@$, AST_NAMED, $NAME, @NAME, .right = $expr); }
  ;

positions
  : position                        { $$ = ast_single($1); }
  | positions ',' position          { $$ = ast_append($1, $3); }
  ;

position
  : expr
  | ':'                             { $$ = NODE(@$, AST_ALL); }
  ;

%%

static int yylex(YYSTYPE *value, Span *span, Parser *p)
{
    if (p->status == PARSE_OK)
        next_token(p);
    *span = p->current.span;
    if (p->current.kind == TOKEN_NUMBER)
        value->TOKEN_NUMBER = p->current.number;
    else
        value->TOKEN_NAME = p->current.text;
    return p->status == PARSE_OK ? p->current.kind : TOKEN_YYerror;
}

static void *doubled(Parser *p, void *stack, size_t bytes)
{
    void *larger = parser_allocate(p, 2 * bytes);
    return larger ? memcpy(larger, stack, bytes) : stack;
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *p)
{
    static const struct {
        int token;
        Expected meaning;
    } meanings[] = {
        {TOKEN_NIL, EXPECT_VALUE},     {'*', EXPECT_OPERATOR},    {TOKEN_NAME, EXPECT_NAME},
        {TOKEN_NUMBER, EXPECT_NUMBER}, {TOKEN_TEXT, EXPECT_TEXT}, {'(', EXPECT_OPEN},
        {TOKEN_IN, EXPECT_IN},         {'=', EXPECT_EQUALS},      {',', EXPECT_COMMA},
        {':', EXPECT_COLON},           {TOKEN_ARROW, EXPECT_ARROW}, {TOKEN_BLOCK, EXPECT_BLOCK},
        {TOKEN_NEWLINE, EXPECT_LINE_END}, {')', EXPECT_CLOSER},   {']', EXPECT_CLOSER},
        {'}', EXPECT_CLOSER},
    };
    yysymbol_kind_t symbols[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    unsigned expected = 0;
    for (int i = 0; i < count; i++)
        for (size_t m = 0; m < sizeof meanings / sizeof *meanings; m++)
            if (symbols[i] == YYTRANSLATE(meanings[m].token))
                expected |= meanings[m].meaning;
    unexpected_token(p, expected);
    (void)yysymbol_name, (void)yypcontext_token, (void)yypcontext_location; /* Bison's, unused */
    return 0;
}

ParseStatus parse(const ParseInput *input, Ast **script, ParseError *error)
{
    Bracket outermost = {0};
    Parser p = {.input = input, .error = error, .bracket = &outermost, .current.kind = ';'};
    Span start = {input->range.start, input->range.start};
    if (input->range.end > MAX_SOURCE_BYTES)
        syntax_error(&p, start, "a script may be at most %d MB long", MAX_SOURCE_BYTES >> 20);
    else if (scanner_open(&p))
        yyparse(&p);
    if (p.status == PARSE_NO_MEMORY)
        *error = (ParseError){start, "out of memory"};
    *script = p.status == PARSE_OK ? p.script : NULL;
    return p.status;
}
