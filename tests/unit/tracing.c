/* Seeded random formulas, written as a user would, give the same values compiled as they do one
 * example at a time in the VM, and the same bits on any number of threads. */
#include <criterion/criterion.h>
#include <string.h>

#include "interp/hypo.h"
#include "runtime/base/buffer.h"

/* In a pattern N stands for a number, C for a condition and V for a vector of 3. All stay finite.
 */
static const char *const numbers[] = {
    "x.a",
    "x.k",
    "w[2]",
    "b",
    "0.75",
    "x[4]",
    "M[1, 3]",
    "(x.c == \"q\")",
    "(N + N)",
    "(N - N)",
    "(N * N)",
    "(N / (1 + N^2))",
    "(-N)",
    "tanh(N)",
    "sin(N)",
    "cos(N)",
    "exp(-abs(N))",
    "log(1 + N^2)",
    "sqrt(1 + abs(N))",
    "sigmoid(N)",
    "softplus(N)",
    "relu(N)",
    "min(N, N)",
    "max(N, N)",
    "atan(N)^3",
    "(if C { N } else { N })",
    "sum(V)",
    "max(V)",
    "(V @ V)",
    "logsumexp(V)",
    "norm(V)",
    "V[x.k]",
    "V[2]",
    "mean(V)",
    "{p: N, q: N, r: N}[x.c]",
    "(if x.a > 0 { log(x.a) * N } else { N })",
    "first_above(V, N)",
    "sum_until(V, N)",
};
static const char *const conditions[] = {
    "(x.a > b)",
    "(x.c != \"p\")",
    "(x.k == 2)",
    "(x.a < w[1])",
    "(C and C)",
    "(C or C)",
    "(not C)",
    "(-0.4 < x.a * 1.37 <= w[3])",
    "(x.k in {1, 3} and C)",
};
static const char *const vectors[] = {
    "w",
    "x[1..3]",
    "M[x.k]",
    "M[:, 2]",
    "[N, N, N]",
    "(V + V)",
    "(N * V)",
    "(M @ V)",
    "(V @ M)",
    "tanh(V)",
    "softmax(V)",
    "(if C { V } else { V })",
    "where(w > 0, V, N)",
    "[N * i for i in 1..3]",
    "changed(V, x.k, N)",
    "cumsum(V)",
    "V[[3, 1, 1]]",
};

static const char prelude[] =
    "domain X = {a: real, k: 1..3, c: {\"p\", \"q\", \"r\"}}\n"
    "let S = examples([(2 * sin(i), i % 3 + 1, X.c[floor(i / 7) % 3 + 1]) for i in 1..3001],\n"
    "  [cos(i) for i in 1..3001], domain = X)\n"
    "let start = [sin(3 * i) for i in 1..13]\n"
    "fn first_above(v, t) { for u in v { if u > t + 0.123 { return u } }; t }\n"
    "fn sum_until(v, t) { var s = 0; for u in v { if s > t + 0.123 { break }; s += u }; s }\n"
    "fn changed(v, i, t) { var u = v; u[i] += t; u }\n";

static const char checks[] =
    "\n}\n"
    "let h = H[start]\n"
    "assert(contains(explain(H, squared), \"is compiled\"), explain(H, squared))\n"
    "assert_close(losses(h, squared, S)[1..60], [squared(h, x, y) for (x, y) in S[1..60]], 1e-11)\n"
    "text(risk_and_gradient(h, squared, S))";

static void expand(Buffer *out, Random *random, char symbol, int depth)
{
    const char *const *patterns = symbol == 'N' ? numbers : symbol == 'C' ? conditions : vectors;
    size_t leaves = symbol == 'N' ? 8 : 4;
    size_t count = symbol == 'N'   ? COUNT_OF(numbers)
                   : symbol == 'C' ? COUNT_OF(conditions)
                                   : COUNT_OF(vectors);
    size_t choice =
        depth == 0 ? random_below(random, leaves) : leaves + random_below(random, count - leaves);
    for (const char *at = patterns[choice]; *at; at++) {
        if (strchr("NCV", *at))
            expand(out, random, *at, (int)random_below(random, 2) ? depth - 1 : depth / 2);
        else
            buffer_add(out, at, 1);
    }
}

Test(tracing, random_formulas_agree_with_the_vm_and_across_threads)
{
    Runtime runtime;
    Context cx;
    runtime_init(&runtime, 1);
    context_init(&cx, &runtime);
    Hypo *hypos[3];
    for (int i = 0; i < 3; i++) {
        hypos[i] = hypo_open(&(HypoOptions){.threads = i + 1});
        cr_assert_eq(hypo_eval(hypos[i], "prelude", prelude, NULL), HYPO_OK, "%s",
                     hypo_error(hypos[i]));
    }
    for (uint64_t seed = 0; seed < 150; seed++) {
        Random random = random_stream(seed, 0);
        Buffer script = {.cx = &cx};
        buffer_puts(&script, "hypothesis H : X -> real {\n"
                             "  param w in real^3; param M in real^(3, 3); bias b in real\n"
                             "  fn predict(x) = b + ");
        expand(&script, &random, 'N', 4);
        buffer_puts(&script, checks);
        HypoValue *results[3];
        const char *texts[3];
        for (int i = 0; i < 3; i++) {
            cr_assert_eq(hypo_eval(hypos[i], "random", script.chars, &results[i]), HYPO_OK,
                         "%s\n%s", script.chars, hypo_error(hypos[i]));
            cr_assert_eq(hypo_to_text(hypos[i], results[i], &texts[i]), HYPO_OK);
            cr_assert_str_eq(texts[i], texts[0], "%s", script.chars);
        }
        for (int i = 0; i < 3; i++)
            hypo_release(hypos[i], results[i]);
        buffer_free(&script);
    }
    for (int i = 0; i < 3; i++)
        hypo_close(hypos[i]);
}
