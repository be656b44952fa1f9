/* The interpreter as a host sees it through hypo.h: bindings, statuses, limits and faults. */
#include <criterion/criterion.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "interp/library.h"

static double evaluate(Hypo *hypo, const char *source)
{
    HypoValue *value;
    double x;
    cr_assert_eq(hypo_eval(hypo, "test", source, &value), HYPO_OK, "%s", hypo_error(hypo));
    cr_assert_eq(hypo_to_number(hypo, value, &x), HYPO_OK);
    hypo_release(hypo, value);
    return x;
}

Test(api, bindings_last_and_survive_errors)
{
    Hypo *hypo = hypo_open(NULL);
    cr_assert_eq(evaluate(hypo, "let a = 2; var v = [1, 2]; fn f() = a; a"), 2);
    cr_assert_eq(hypo_eval(hypo, "bad", "let b = 5; v[3] = 0; let a = 9", NULL), HYPO_ERROR);
    cr_assert_eq(evaluate(hypo, "a + b + v[2]"), 9);
    cr_assert_eq(hypo_eval(hypo, "typo", "let a = 7; print(sum(zs))", NULL), HYPO_ERROR);
    cr_assert_not_null(strstr(hypo_error(hypo), "typo:1:22: error: unknown name `zs`"));
    cr_assert_eq(evaluate(hypo, "let a = a + 1; 10 * a + f()"), 32);
    HypoValue *none;
    cr_assert_eq(hypo_get(hypo, "zs", &none), HYPO_ERROR);
    cr_assert_eq(hypo_kind(none), HYPO_NIL);
    cr_assert_eq(hypo_to_number(hypo, none, &(double){0}), HYPO_ERROR);
    cr_assert_eq(hypo_call(hypo, none, &none, 1, NULL), HYPO_ERROR);
    cr_assert_eq(hypo_save(hypo, none, "never"), HYPO_ERROR);
    cr_assert_eq(hypo_eval(hypo, NULL, "zs", NULL), HYPO_ERROR);
    cr_assert_not_null(strstr(hypo_error(hypo), "<code>:1:1: error"));
    cr_assert_eq(hypo_set_array(hypo, "my data", &(double){1}, 0, NULL), HYPO_ERROR);
    cr_assert_eq(hypo_set_array(hypo, "2x", &(double){1}, 0, NULL), HYPO_ERROR);
    cr_assert_eq(hypo_eval(hypo, "open", "fn g(x) {", NULL), HYPO_INCOMPLETE);
    hypo_close(hypo);
}

Test(api, arrays_arguments_and_texts)
{
    Hypo *hypo = hypo_open(NULL);
    const double xs[] = {1, 2, 3, 4, 5, 6};
    cr_assert_eq(hypo_set_array(hypo, "A", xs, 2, (size_t[]){2, 3}), HYPO_OK);
    cr_assert_eq(evaluate(hypo, "A[2, 1] + len(args)"), 4);
    cr_assert_eq(hypo_set_args(hypo, 2, (const char *[]){"a", "b"}), HYPO_OK);
    HypoValue *value;
    const char *text;
    cr_assert_eq(hypo_eval(hypo, "test", "args[2] + args[1]", &value), HYPO_OK);
    cr_assert_eq(hypo_to_number(hypo, value, &(double){0}), HYPO_ERROR);
    cr_assert_eq(hypo_to_text(hypo, value, &text), HYPO_OK);
    cr_assert_str_eq(text, "ba");
    hypo_release(hypo, value);
    hypo_close(hypo);
}

/* Only what never ends runs under the limit, so a slow machine changes nothing. */
Test(api, the_time_limit_cannot_be_caught_and_is_for_each_call)
{
    Hypo *hypo = hypo_open(&(HypoOptions){.time_limit = 0.05});
    const char *endless[] = {"while true { attempt(fn() { while true {} }) }", "for i in 1..inf {}",
                             "fn f(n) = if n == 0 { 0 } else { f(n - 1) + f(n - 1) }; f(99)"};
    for (size_t i = 0; i < COUNT_OF(endless); i++)
        cr_assert_eq(hypo_eval(hypo, "spin", endless[i], NULL), HYPO_INTERRUPTED);
    cr_assert_not_null(strstr(hypo_error(hypo), "the time limit has passed"));
    hypo->options.time_limit = 1000;
    cr_assert_eq(evaluate(hypo, "sum([i for i in 1..10000])"), 50005000);
    hypo_close(hypo);
}

Test(api, other_limits_cannot_be_caught_and_leave_it_usable)
{
    Hypo *hypo = hypo_open(&(HypoOptions){.memory_limit = 32 << 20, .no_files = 1});
    cr_assert_eq(hypo_eval(hypo, "huge", "attempt(fn() = ones(1e8))", NULL), HYPO_NO_MEMORY);
    cr_assert_eq(hypo_eval(hypo, "files", "import \"/dev/null\"", NULL), HYPO_ERROR);
    int status = 0;
    cr_assert_eq(hypo_eval(hypo, "exit", "attempt(fn() = exit(3))", NULL), HYPO_INTERRUPTED);
    cr_assert(hypo_exited(hypo, &status) && status == 3);
    cr_assert_eq(evaluate(hypo, "sum(ones(1000))"), 1000);
    hypo_close(hypo);
}

static int interrupt_on_output(void *host, const char *text, size_t length)
{
    (void)text;
    (void)length;
    hypo_interrupt(*(Hypo **)host);
    return 0;
}

Test(api, an_interrupt_stops_a_solver)
{
    Hypo *hypo;
    hypo = hypo_open(&(HypoOptions){.write = interrupt_on_output, .host = &hypo});
    cr_assert_eq(
        hypo_eval(hypo, "stop", "let S = dataset(\"iris\"); print(1); erm(Linear, hinge, S)", NULL),
        HYPO_INTERRUPTED);
    cr_assert_eq(evaluate(hypo, "len(S)"), 150);
    hypo_close(hypo);
}

static int refuse_output(void *host, const char *text, size_t length)
{
    (void)host;
    (void)text;
    (void)length;
    return ENOSPC;
}

Test(api, output_that_fails_is_an_error)
{
    Hypo *hypo = hypo_open(&(HypoOptions){.write = refuse_output});
    cr_assert_eq(hypo_eval(hypo, "full", "print(1)", NULL), HYPO_ERROR);
    cr_assert_not_null(strstr(hypo_error(hypo), strerror(ENOSPC)));
    hypo_close(hypo);
}

Test(api, hidden_bindings_are_freed)
{
    Hypo *hypo = hypo_open(&(HypoOptions){.memory_limit = 4 << 20});
    for (int i = 0; i < 100; i++)
        cr_assert_eq(evaluate(hypo, "let big = ones(100000); fn f() = big[1]; f()"), 1);
    hypo_close(hypo);
}

Test(api, every_definition_of_the_library_compiles)
{
    Hypo *hypo = hypo_open(NULL);
    const Names *entries = &hypo->library->entries;
    for (size_t i = 0; i < entries->size; i++) {
        LibraryEntry *entry = entries->slots[i].value;
        if (entry)
            cr_expect(library_force(&hypo->vm, library_cell(&hypo->vm, entry)), "%.*s: %s",
                      (int)entry->length, entry->name, hypo->cx.fault.message);
    }
    hypo_close(hypo);
}

static const char typical_script[] =
    "domain X = {a: real, c: {\"p\", \"q\"}}\n"
    "hypothesis H(k) : X -> {\"no\", \"yes\"} {\n"
    "  param w in real^3 = zeros(3)\n"
    "  bias b in real\n"
    "  fn score(x) = if x.a > k { w @ x + b } else { b }\n"
    "}\n"
    "let S = examples([(i, X.c[i % 2 + 1]) for i in 1..9], [[\"no\", \"yes\"][1 + (i % 3 == 0)] "
    "for i in 1..9],\n"
    "  domain = X)\n"
    "let A = erm(H(2), cross_entropy, l2 = 0.1)\n"
    "var r = {h: A(S), log: []}\n"
    "r.log = push(r.log, text(predict(r.h, S[1..2])) + \"!\")\n"
    "fn f(v) { fn g(n) = if n == 0 { v } else { g(n - 1) * 2 }; g(2) }\n"
    "assert(not attempt(fn() = f([1, 2])[3]).ok)\n"
    "sum(gradient(r.h, hinge, S)) + grad(fn(t) = t^2)(1)";

/* The leak checker sees what is not freed on the way out. */
Test(api, each_allocation_may_fail)
{
    for (long doomed = 1;; doomed++) {
        Hypo *hypo = hypo_open(&(HypoOptions){.threads = 1});
        hypo->runtime.doomed_in = doomed;
        HypoStatus status = hypo_eval(hypo, "typical", typical_script, NULL);
        bool reached = hypo->runtime.doomed_in == 0;
        hypo->runtime.doomed_in = 0;
        cr_assert(status == HYPO_OK || (reached && status == HYPO_NO_MEMORY), "allocation %ld: %s",
                  doomed, hypo_error(hypo));
        cr_assert_eq(evaluate(hypo, "sum([1, 2])"), 3);
        hypo_close(hypo);
        if (!reached)
            break;
    }
}

Test(api, values_go_both_ways)
{
    Hypo *hypo = hypo_open(NULL);
    HypoValue *parts[4], *list, *pair, *record, *back, *item;
    cr_assert_eq(hypo_new_number(hypo, 2.5, &parts[0]), HYPO_OK);
    cr_assert_eq(hypo_new_text(hypo, "é", &parts[1]), HYPO_OK);
    cr_assert_eq(hypo_new_boolean(hypo, 1, &parts[2]), HYPO_OK);
    cr_assert_eq(hypo_new_array(hypo, (double[]){1, 2, 3, 4}, 2, (size_t[]){2, 2}, &parts[3]),
                 HYPO_OK);
    cr_assert_eq(hypo_new_list(hypo, parts, 4, &list), HYPO_OK);
    cr_assert_eq(hypo_new_tuple(hypo, parts, 2, &pair), HYPO_OK);
    cr_assert_eq(hypo_new_record(hypo, (const char *[]){"a", "a"}, parts, 2, &record), HYPO_ERROR);
    cr_assert_eq(hypo_new_text(hypo, "\xff", &item), HYPO_ERROR);
    cr_assert(!record && !item);
    cr_assert_eq(
        hypo_new_record(hypo, (const char *[]){"xs", "p"}, (HypoValue *[]){list, pair}, 2, &record),
        HYPO_OK);
    cr_assert_eq(hypo_set(hypo, "r", record), HYPO_OK);
    cr_assert_eq(evaluate(hypo,
                          "let A = transpose(r.xs[4])\n"
                          "same(r, {xs: [2.5, \"é\", true, [[1, 2], [3, 4]]], p: (2.5, \"é\")})"),
                 1);

    size_t rank, shape[HYPO_MAX_RANK], length;
    double numbers[4];
    cr_assert_eq(hypo_get(hypo, "A", &back), HYPO_OK);
    cr_assert(hypo_shape(hypo, back, &rank, shape) == HYPO_OK && rank == 2 && shape[1] == 2);
    cr_assert_eq(hypo_to_array(hypo, back, numbers, 3), HYPO_ERROR);
    cr_assert(hypo_to_array(hypo, back, numbers, 4) == HYPO_OK && numbers[1] == 3);
    hypo_release(hypo, back);
    cr_assert_eq(hypo_field(hypo, record, "ys", &back), HYPO_ERROR);
    cr_assert_eq(hypo_field(hypo, record, "xs", &back), HYPO_OK);
    cr_assert(hypo_length(hypo, back, &length) == HYPO_OK && length == 4);
    cr_assert_eq(hypo_item(hypo, back, 4, &item), HYPO_ERROR);
    cr_assert(hypo_item(hypo, back, 2, &item) == HYPO_OK && hypo_kind(item) == HYPO_BOOLEAN);
    HypoValue *all[] = {parts[0], parts[1], parts[2], parts[3], list, pair, record, back, item};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        hypo_release(hypo, all[i]);
    hypo_close(hypo);
}

Test(api, handles_are_kept_and_wrong_kinds_refused)
{
    Hypo *hypo = hypo_open(NULL);
    HypoValue *nil, *text, *kept;
    const char *chars;
    size_t rank, shape[HYPO_MAX_RANK + 1] = {0};
    cr_assert(hypo_new_nil(hypo, &nil) == HYPO_OK && hypo_kind(nil) == HYPO_NIL);
    cr_assert(hypo_new_text(hypo, "a", &text) == HYPO_OK &&
              hypo_keep(hypo, text, &kept) == HYPO_OK);
    hypo_release(hypo, text);
    cr_assert(hypo_to_text(hypo, kept, &chars) == HYPO_OK && strcmp(chars, "a") == 0);
    cr_assert_eq(hypo_to_text(hypo, nil, &chars), HYPO_ERROR);
    cr_assert_eq(hypo_shape(hypo, kept, &rank, shape), HYPO_ERROR);
    cr_assert_eq(hypo_set_array(hypo, "A", NULL, HYPO_MAX_RANK + 1, shape), HYPO_ERROR);
    cr_assert_eq(hypo_pace(hypo, HYPO_STEP), HYPO_ERROR);
    hypo_release(hypo, kept);
    hypo_release(hypo, nil);
    hypo_close(hypo);
}

Test(api, kinds)
{
    Hypo *hypo = hypo_open(NULL);
    const char *sources[] = {[HYPO_NIL] = "nil",
                             [HYPO_BOOLEAN] = "true",
                             [HYPO_NUMBER] = "1",
                             [HYPO_TEXT] = "\"\"",
                             [HYPO_ARRAY] = "[]",
                             [HYPO_LIST] = "[nil]",
                             [HYPO_TUPLE] = "(1, 2)",
                             [HYPO_RECORD] = "{}",
                             [HYPO_SET] = "real",
                             [HYPO_SAMPLE] = "examples([1])",
                             [HYPO_CLASS] = "Polynomial(1)",
                             [HYPO_HYPOTHESIS] = "Polynomial(0)[[1]]",
                             [HYPO_FUNCTION] = "erm(Linear, squared)"};
    for (size_t kind = 0; kind < COUNT_OF(sources); kind++) {
        HypoValue *value;
        cr_assert_eq(hypo_eval(hypo, "kind", sources[kind], &value), HYPO_OK);
        cr_assert_eq(hypo_kind(value), kind, "%s", sources[kind]);
        hypo_release(hypo, value);
    }
    hypo_close(hypo);
}

/* twice(f, x) is f(f(x)). The count of calls is not atomic: they come one at a time. */
static HypoStatus twice(Hypo *hypo, void *calls, HypoValue *const *args, size_t count,
                        HypoValue **result)
{
    HypoValue *once;
    *(size_t *)calls += count / 2;
    if (hypo_kind(args[0]) != HYPO_FUNCTION)
        return hypo_fail(hypo, "twice needs a function");
    HypoStatus status = hypo_call(hypo, args[0], &args[1], 1, &once);
    if (status == HYPO_OK)
        status = hypo_call(hypo, args[0], &once, 1, result);
    hypo_release(hypo, once);
    return status;
}

static HypoStatus run_text(Hypo *hypo, void *data, HypoValue *const *args, size_t count,
                           HypoValue **result)
{
    (void)data;
    const char *source = "";
    HypoStatus status = count ? hypo_to_text(hypo, args[0], &source) : HYPO_OK;
    return status == HYPO_OK ? hypo_eval(hypo, "inner", source, result) : status;
}

Test(api, calls_go_both_ways)
{
    size_t calls = 0;
    Hypo *hypo = hypo_open(&(HypoOptions){.threads = 3, .time_limit = 1000});
    cr_assert_eq(hypo_register(hypo, "twice", 2, twice, &calls), HYPO_OK);
    cr_assert_eq(hypo_register(hypo, "run", HYPO_ANY_COUNT, run_text, NULL), HYPO_OK);
    cr_assert_eq(evaluate(hypo, "twice(fn(x) = twice(fn(y) = y + 1, x), 0)"), 4);
    cr_assert_eq(
        evaluate(hypo, "sum(repeat(1..500, fn(i) = twice(fn(x) = sum(repeat(2, fn() = x)), i)))"),
        501000);
    cr_assert_eq(calls, 503);
    cr_assert_eq(
        evaluate(hypo, "risk(fn(x) = twice(sqrt, x), absolute, examples([16, 81], [0, 0]))"), 2.5);
    cr_assert_eq(evaluate(hypo, "fn unused() = 1; run(\"let inner = 5\"); run(\"inner + 1\")"), 6);
    cr_assert_eq(evaluate(hypo, "unused() + inner"), 6);

    const char *failures[][2] = {
        {"twice(1, 2)", "bad:1:1: error: twice needs a function"},
        {"twice(sqrt, x = 1)", "no named arguments"},
        {"twice(sqrt)", "twice takes 2 arguments, not 1"},
        {"twice(fn(x) = x[9], [1])", "position 9"},
        {"fn deep(x) = twice(deep, x); deep(1)", "nest more than"},
        {"repeat(2, fn() = run(\"1\"))", "cannot run code"},
        {"grad(fn(x) = twice(sqrt, x))(1)", "cannot be compiled"},
    };
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        cr_assert_eq(hypo_eval(hypo, "bad", failures[i][0], NULL), HYPO_ERROR, "%s",
                     failures[i][0]);
        cr_assert_not_null(strstr(hypo_error(hypo), failures[i][1]), "%s", hypo_error(hypo));
    }
    cr_assert_eq(hypo_eval(hypo, "exit", "twice(exit, 0)", NULL), HYPO_INTERRUPTED);
    hypo_close(hypo);
}
