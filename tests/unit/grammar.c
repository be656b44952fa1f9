/* tests/unit/grammar.c: the trees that the parser builds, and how it fails. The wording of its
 * messages is tested by tests/scripts/syntax. */
#include <criterion/criterion.h>
#include <string.h>

#include "grammar/ast.h"
#include "runtime/base/buffer.h"

static Runtime runtime;
static Context cx;
static Arena arena;
static Buffer source, drawing;
static size_t bytes_used, allocations_left;
static Ast *script;
static ParseError error;

static void set_up(void)
{
    runtime_init(&runtime, 1);
    context_init(&cx, &runtime);
    source = drawing = (Buffer){.cx = &cx};
    allocations_left = SIZE_MAX;
}

static void tear_down(void)
{
    buffer_free(&source);
    buffer_free(&drawing);
    arena_free(&arena);
    runtime_destroy(&runtime);
}

TestSuite(grammar, .init = set_up, .fini = tear_down);

static void *allocate(void *owner, size_t bytes)
{
    if (allocations_left-- == 0)
        return NULL;
    bytes_used += bytes;
    return arena_zeroed(&cx, owner, 1, bytes);
}

static ParseStatus parse_range(const char *text, size_t start, size_t end)
{
    arena_free(&arena);
    bytes_used = 0;
    error.message[0] = '\0';
    return parse(&(ParseInput){allocate, &arena, text, {start, end}}, &script, &error);
}

static ParseStatus parse_text(const char *text)
{
    return parse_range(text, 0, strlen(text));
}

/* Draws nodes as (kind operator text left right items body). */
static void draw(const Ast *node)
{
    static const char *const kinds[] = {
        "nil",   "true",   "false",        "",           "text",   "",      "list",     "tuple",
        "set",   "record", "named",        "collect",    "keep",   "",      "",         "chain",
        "call",  "index",  "all",          "field",      "if",     "block", "function", "let",
        "var",   "assign", "draw",         "for",        "while",  "break", "continue", "return",
        "yield", "import", "domain",       "labels",     "param",  "bias",  "fn",       "algorithm",
        "layer", "loss",   "distribution", "hypothesis", "network"};
    static const char *const operators[] = {"",   "+",  "-",   "*",  "/",   "%",  "^",
                                            "@",  "<",  "<=",  ">",  ">=",  "==", "!=",
                                            "in", "..", "and", "or", "not", "neg"};
    for (; node; node = node->next) {
        if (node->kind == AST_NUMBER || node->kind == AST_NAME) {
            buffer_printf(&drawing, " %s",
                          node->text ? node->text : number_text(node->number).chars);
            continue;
        }
        buffer_printf(&drawing, " (%s%s", kinds[node->kind], operators[node->op]);
        if (node->text)
            buffer_printf(&drawing, " %s", node->text);
        draw(node->left);
        draw(node->right);
        draw(node->items);
        draw(node->body);
        buffer_puts(&drawing, ")");
    }
}

static void parses_as(const char *text, const char *tree)
{
    cr_assert_eq(parse_text(text), PARSE_OK, "%s: %s", text, error.message);
    drawing.length = 0;
    buffer_puts(&drawing, ">");
    draw(script->items);
    cr_expect_str_eq(buffer_text(&drawing) + 2, tree, "%s gave %s", text, buffer_text(&drawing));
}

static void fails_at(const char *text, const char *culprit)
{
    cr_assert_eq(parse_text(text), PARSE_ERROR, "%s", text);
    cr_expect_null(script);
    size_t length = error.span.end - error.span.start;
    cr_expect(length == strlen(culprit) && memcmp(text + error.span.start, culprit, length) == 0,
              "%s: blamed '%.*s'", text, (int)length, text + error.span.start);
}

static const char *repeated(const char *before, const char *middle, const char *after, size_t count)
{
    source.length = 0;
    for (size_t i = 0; i < count; i++)
        buffer_puts(&source, before);
    buffer_puts(&source, middle);
    for (size_t i = 0; i < count; i++)
        buffer_puts(&source, after);
    return buffer_text(&source);
}

Test(grammar, precedence)
{
    parses_as("a or b and not c == d", "(or a (and b (not (== c d))))");
    parses_as("x in 1..n + 1", "(in x (.. 1 (+ n 1)))");
    parses_as("a - b - c * d @ e % f", "(- (- a b) (% (@ (* c d) e) f))");
    parses_as("-x^2 * 2^-1 / 2^3^2", "(/ (* (neg (^ x 2)) (^ 2 (neg 1))) (^ 2 (^ 3 2)))");
    parses_as("-f(x)[1].y", "(neg (field y (index (call f x) 1)))");
    parses_as("a < x <= b > c", "(chain a (< x) (<= b) (> c))");
    parses_as("(a < x) <= b", "(<= (< a x) b)");
    parses_as("x |> f(a) |> g(k = 1)", "(call g (call f x a) (named k 1))");
    parses_as("fn(x) = x |> f()", "(function (named x) (call f x))");
}

Test(grammar, literals)
{
    parses_as("1_000.5; 1e-4; 2E+2; 1..2; {-1, +1}", "1000.5 0.0001 200 (.. 1 2) (set (neg 1) 1)");
    parses_as("\"a\\n\\\"\\\\é#\"; \"\"", "(text a\n\"\\é#) (text )");
    parses_as("(a); (a,); (a, b,); []; {}", "a (tuple a) (tuple a b) (list) (record)");
    parses_as("{a: 1, \"b c\": nil, yield: true,}.yield",
              "(field yield (record (named a 1) (named b c (nil)) (named yield (true))))");
    parses_as("A[:, j]", "(index A (all) j)");
    parses_as("[x for (i, (j,)) in p if i for x in j]",
              "(collect (for (tuple i (tuple j)) p (if i (for x j (keep x)))))");
}

Test(grammar, line_ends)
{
    parses_as("let a =\n 1 +\n\n 2\n-a", "(let a (+ 1 2)) (neg a)");
    parses_as("f(a\n, b\n)\n[1]\n(2)", "(call f a b) (list 1) 2");
    parses_as("x\n  # why\n  |> f()", "(call f x)");
    parses_as("if a { b }\nelse if c { d }\nelse { }", "(if a (if c (block) (block d)) (block b))");
    parses_as("f(fn() {\na\nb\n})", "(call f (function (block a b)))");
    parses_as("while a { return\nb; break\ncontinue }",
              "(while a (block (return) b (break) (continue)))");
    parses_as("if x in {1} { return {a: 1} }",
              "(if (in x (set 1)) (block (return (record (named a 1)))))");
    parses_as("\xEF\xBB\xBF#!/bin/hypo\r\nlet ε = 1\r\nε\r\n", "(let ε 1) ε");
    parses_as("let a = 1 # old Mac\ra\r", "(let a 1) a");
}

Test(grammar, declarations)
{
    parses_as("domain X = (1..5)^3\nlabels Y = 1..(2^k)",
              "(domain X (^ (.. 1 5) 3)) (labels Y (.. 1 (^ 2 k)))");
    parses_as("hypothesis H(d) : X -> {0, 1} { param w in X = 1; bias b in real }",
              "(hypothesis H X (set 0 1) (named d) (block (param w X 1) (bias b real)))");
    parses_as("hypothesis H : X { }", "(hypothesis H X (block))");
    cr_expect_not(script->items->has_parameters);
    parses_as("network N() : X -> Y { input }", "(network N X Y (block input))");
    cr_expect(script->items->has_parameters);
    parses_as("loss L(h, q = 2) in Y = h", "(loss L Y (named h) (named q 2) h)");
    parses_as("algorithm A(S) { yield S }", "(algorithm A (named S) (block (yield S)))");
    parses_as("layer d(x) { x }", "(layer d (named x) (block x))");
    parses_as("distribution D { x ~ U }", "(distribution D (block (draw x U)))");
    parses_as("import \"a.ml\"; a.b[1] += 2", "(import a.ml) (assign+ (index (field b a) 1) 2)");
    parses_as("var loss = f(domain = 1)\nloss\nlayer\nbias in x",
              "(var loss (call f (named domain 1))) loss layer (in bias x)");
}

Test(grammar, mistakes_are_placed)
{
    fails_at("x + x |> f()", "x + x");
    fails_at("x |> f() + 1", "f() + 1");
    fails_at("let a = 1\n  - b", "-");
    fails_at("let a = 1\n+ 2", "+");
    fails_at("map(fn(x) = { x }, v)", "{ x }");
    fails_at("hypothesis H : {a: 1..5^3} -> Y { }", "1..5^3");
    fails_at("a == b == c", "a == b == c");
    fails_at("1..2..3", "1..2..3");
    fails_at("f(x).y = 1", "f(x).y");
    fails_at("f(a = 1, 2)", "2");
    fails_at("f(a = 1, a = 2)", "a");
    fails_at("fn f(a, b, a) = 1", "a");
    fails_at("{a: 1, \"a\": 2}", "\"a\"");
    fails_at("1e999", "1e999");
    fails_at("\"a\\q\"", "\\");
}

Test(grammar, only_utf8_is_read)
{
    fails_at("x # \xE9t\xE9", "\xE9");
    fails_at("\"\xC0\xAF\"", "\xC0");     /* too long a form */
    fails_at("\"\xED\xA0\x80\"", "\xED"); /* a surrogate */
    fails_at("a\xF4\x90\x80\x80", "\xF4");
    cr_expect_eq(parse_range("\"a\0b\"", 0, 5), PARSE_ERROR);
    cr_expect_eq(error.span.start, 2);
}

static const char sample[] = "hypothesis H(d) : real^d -> {0, 1} {\n"
                             "  param w in real^d\n"
                             "  fn score(x) = if 0 < x[1] <= 1 {\n w @ x } else { -1 }\n"
                             "}\n"
                             "let r = {a: [i for i in 1..3],\n b: \"t\"} |>\n f(k = 2,\n j = 1)\n";

Test(grammar, unfinished_text_is_told_from_wrong_text)
{
    for (size_t end = 0; sample[end]; end++)
        if (strchr("\n({[,", sample[end]))
            cr_expect_neq(parse_range(sample, 0, end + 1), PARSE_ERROR, "%zu", end);
    cr_expect_eq(parse_text("1 +\n"), PARSE_INCOMPLETE);
    cr_expect_eq(parse_text("if a { b } else\n"), PARSE_INCOMPLETE);
    cr_expect_eq(parse_text("f([1, 2]\n"), PARSE_INCOMPLETE);
    cr_expect_eq(error.span.start, 1);
    cr_expect_eq(parse_text("let x\n"), PARSE_ERROR);
    cr_expect_eq(parse_text("f(1 2\n"), PARSE_ERROR);
}

Test(grammar, each_allocation_may_fail)
{
    const char *text =
        repeated("if a {\n", sample, "}", 60); /* deep enough for the stacks to grow */
    size_t allowed = 0;
    ParseStatus status = PARSE_NO_MEMORY;
    while (status == PARSE_NO_MEMORY) {
        allocations_left = allowed++;
        status = parse_text(text);
    }
    cr_expect_eq(status, PARSE_OK);
    cr_expect_gt(allowed, 100);
}

Test(grammar, damaged_text_gives_a_tree_or_a_placed_error)
{
    char text[sizeof sample];
    for (size_t at = 0; at + 1 < sizeof sample; at++)
        for (const char *c = "(){}[]\n,:=.\"-x\xFF"; *c; c++) {
            memcpy(text, sample, sizeof sample);
            text[at] = *c;
            if (parse_text(text) != PARSE_OK &&
                (!error.message[0] || error.span.start > error.span.end ||
                 error.span.end >= sizeof sample))
                cr_assert_fail("%s", text);
        }
}

Test(grammar, nesting_is_limited)
{
    const char *const forms[][3] = {
        {"(", "1", ")"},   {"[", "1", "]"},      {"-", "1", ""},
        {"1 + ", "1", ""}, {"2^", "1", ""},      {"1 < ", "1", ""},
        {"", "f", "()"},   {"fn() = ", "1", ""}, {"if a { } else ", "{ }", ""},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *const *form = forms[i];
        cr_expect_eq(parse_text(repeated(form[0], form[1], form[2], MAX_NESTING - 2)), PARSE_OK);
        cr_expect_eq(parse_text(repeated(form[0], form[1], form[2], 70000)), PARSE_ERROR);
        cr_expect(strstr(error.message, "nested"), "%s", error.message);
    }
}

Test(grammar, a_range_costs_only_itself)
{
    const char *line = "let x = [1, 2]\n", *text = repeated(line, "", "", 20000);
    cr_assert_eq(parse_text(text), PARSE_OK);
    size_t start = 10000 * strlen(line);
    cr_assert_eq(parse_range(text, start, start + strlen(line)), PARSE_OK);
    cr_expect_lt(bytes_used, 2000);
    cr_expect_eq(script->items->right->span.start, start + strlen("let x = "));
    cr_expect_null(script->items->next);
}
