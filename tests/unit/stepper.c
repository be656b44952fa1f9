/* The stepper's hooks as a host uses them, and memory over a long session. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "interp/vm.h"

typedef struct {
    Hypo *hypo;
    HypoPace pace;
    const char *probe; /* evaluated at each pause */
    size_t pauses;
    char lines[256];
} Host;

static HypoPace note_pause(void *data, const HypoPause *pause)
{
    Host *host = data;
    HypoPlace place;
    cr_assert(hypo_place(host->hypo, 0, &place));
    size_t used = strlen(host->lines);
    snprintf(host->lines + used, sizeof host->lines - used, "%s%zu ",
             pause->reason == HYPO_AT_RETURN ? "r" : "", place.line);
    host->pauses++;
    if (host->probe)
        hypo_eval(host->hypo, "probe", host->probe, NULL);
    return host->pace;
}

static void open_host(Host *host, HypoPace pace)
{
    *host = (Host){hypo_open(&(HypoOptions){.host = host, .memory_limit = 1 << 30}), .pace = pace};
    cr_assert_eq(hypo_on_pause(host->hypo, note_pause), HYPO_OK);
}

static double evaluate(Hypo *hypo, const char *source)
{
    HypoValue *value;
    double x;
    cr_assert_eq(hypo_eval(hypo, "test.ml", source, &value), HYPO_OK, "%s", hypo_error(hypo));
    cr_assert_eq(hypo_to_number(hypo, value, &x), HYPO_OK);
    hypo_release(hypo, value);
    return x;
}

static const char countdown[] = "var left = 2\n"
                                "fn drain() {\n"
                                "  while left > 0 {\n"
                                "    left -= 1\n"
                                "  }\n"
                                "  7\n"
                                "}\n";

static void check_pauses(HypoPace first, HypoPace later, const char *where, const char *lines)
{
    Host host;
    open_host(&host, later);
    cr_assert_eq(hypo_eval(host.hypo, "lib/test.ml", countdown, NULL), HYPO_OK);
    cr_assert(!where || hypo_break(host.hypo, where, &(size_t){0}) == HYPO_OK);
    cr_assert_eq(hypo_pace(host.hypo, first), HYPO_OK);
    cr_expect_eq(evaluate(host.hypo, "let a = drain()\na + 1"), 8);
    cr_expect_str_eq(host.lines, lines);
    hypo_close(host.hypo);
}

Test(stepper, each_pace_pauses_where_it_says)
{
    check_pauses(HYPO_CONTINUE, HYPO_STEP, NULL, "");
    check_pauses(HYPO_STEP, HYPO_STEP, NULL, "1 3 4 3 4 3 6 2 ");
    check_pauses(HYPO_STEP, HYPO_NEXT, NULL, "1 2 ");
    check_pauses(HYPO_CONTINUE, HYPO_CONTINUE, "drain", "3 ");
    check_pauses(HYPO_CONTINUE, HYPO_CONTINUE, "test.ml:4", "4 4 ");
    check_pauses(HYPO_CONTINUE, HYPO_FINISH, "test.ml:4", "4 ");
    check_pauses(HYPO_CONTINUE, HYPO_OUT, "drain", "3 r1 ");
    check_pauses(HYPO_CONTINUE, HYPO_NEXT, "test.ml:6", "6 r1 2 ");
}

Test(stepper, attempt_cannot_catch_an_abort)
{
    Host host;
    open_host(&host, HYPO_ABORT);
    cr_assert_eq(hypo_break(host.hypo, "f", &(size_t){0}), HYPO_OK);
    cr_expect_eq(hypo_eval(host.hypo, "a", "let a = 3; fn f() = 1; attempt(f)", NULL),
                 HYPO_INTERRUPTED);
    cr_expect_eq(evaluate(host.hypo, "a"), 3);
    hypo_close(host.hypo);
}

static const char learning[] =
    "seed(3)\n"
    "hypothesis Line : real -> real { param a in real; fn predict(x) = a * x }\n"
    "let S = examples([1, 2, 3, 4], [2, 5, 5, 9])\n"
    "let hs = iterates(sgd(Line, squared, rate = 0.01, epochs = 2, batch = 2), S)\n"
    "hs[2].a + len(hs) + squared(hs[1], 1, 2) + sum(repeat(3, fn() = shuffle(1..9)[1]))";

Test(stepper, looking_at_a_run_does_not_change_it)
{
    static const char *const probes[] = {"shuffle(1..9)", "error(\"in a pause\")", "exit(1)",
                                         "let kept = fn() = w; w = w",
                                         "perceptron(Linear, examples([0, 1], [0, 1]))"};
    Host host;
    open_host(&host, HYPO_STEP);
    double undisturbed = evaluate(host.hypo, learning);
    cr_assert_eq(hypo_watch(host.hypo, "shuffle(1..9)", &(size_t){0}), HYPO_OK);
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        host.probe = probes[i];
        host.pauses = 0;
        cr_assert_eq(hypo_pace(host.hypo, HYPO_STEP), HYPO_OK);
        cr_expect_eq(evaluate(host.hypo, learning), undisturbed, "%s", probes[i]);
        cr_expect_gt(host.pauses, 40);
    }
    hypo_close(host.hypo);
}

/* The leak checker does the rest. */
Test(stepper, any_allocation_may_fail_in_a_stepped_run)
{
    size_t failures = 0;
    for (long doomed = 1, left = 0; left <= 0; doomed++) {
        Host host;
        open_host(&host, HYPO_STEP);
        host.probe = "let kept = fn() = v";
        host.hypo->runtime.doomed_in = doomed;
        hypo_watch(host.hypo, "v", &(size_t){0});
        hypo_pace(host.hypo, HYPO_STEP);
        HypoStatus status = hypo_eval(
            host.hypo, "a", "fn f(n) { var v = [n]; v[1] += 1; f }; f(1); fn f() = 2", NULL);
        cr_assert(status == HYPO_OK || status == HYPO_NO_MEMORY, "%s", hypo_error(host.hypo));
        failures += status == HYPO_NO_MEMORY;
        left = atomic_exchange(&host.hypo->runtime.doomed_in, 0);
        cr_assert_eq(evaluate(host.hypo, "1 + 1"), 2);
        hypo_close(host.hypo);
    }
    cr_expect_gt(failures, 20);
}

Test(stepper, declaring_names_again_leaves_memory_flat)
{
    static const char *const session[] = {
        "let data = ones(1000)",
        "fn total(n) = if n == 0 { sum(data) } else { total(n - 1) }",
        "fn even(n) = n == 0 or odd(n - 1); fn odd(n) = n != 0 and even(n - 1)",
        "var chain = []; chain = [fn() = chain]",
        "hypothesis H : real -> real { param a in real; fn predict(x) = a * x; fn twin() = H }",
        "let h = erm(H, squared, examples([1, 2], [2, 4]))",
        "let keeper = {f: total}",
    };
    Hypo *hypo = hypo_open(&(HypoOptions){.memory_limit = 1 << 30});
    evaluate(hypo,
             "fn total(n) = if n == 0 { 0 } else { n + total(n - 1) }; let first = [total]; 0");
    size_t early = 0;
    for (int round = 0; round < 300; round++) {
        for (size_t i = 0; i < COUNT_OF(session); i++)
            cr_assert_eq(hypo_eval(hypo, "line", session[i], NULL), HYPO_OK, "%s",
                         hypo_error(hypo));
        early = round < 10 && hypo->runtime.memory_used > early ? hypo->runtime.memory_used : early;
    }
    cr_expect_leq(hypo->runtime.memory_used, early);
    cr_expect_eq(evaluate(hypo, "first[1](4) + keeper.f(2) + even(6)"), 10 + 1000 + 1);
    hypo_close(hypo);
}
