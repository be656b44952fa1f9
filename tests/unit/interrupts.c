/* Ctrl-C, or the end of memory, at moments spread over the work of each subsystem. A moment is
 * named by the number of allocations before it, so no clock is involved. MOMENTS in the
 * environment asks for more of them. */
#include <glob.h>

#include "interp/vm.h"
#include "tests/unit/command.h"

TestSuite(interrupts, .init = enter_scratch, .fini = leave_scratch);

static const char setting[] =
    "let S = dataset(\"iris\")[[5 * i for i in 1..30]]\n"
    "let T = examples(vector(1..12), [i % 5 for i in 1..12])\n"
    "let line = member(Polynomial(1), w = [1, 2])\n"
    "hypothesis Wave : real -> real { param w in real^2; fn predict(x) = w[1] * sin(w[2] * x) }\n"
    "network Net : real^4 -> S.labels { dense(dense(input, 3, tanh), 3) }\n"
    "distribution D { x ~ normal(0, 1); y ~ bernoulli(sigmoid(x)); (x, y) }\n";

/* What a piece of work gives must be the same after any interrupt as with none. */
static const struct {
    const char *source, *file;
} works[] = {
    {"fn f(n) = if n < 2 { [n] } else { concat(f(n - 1), [text(n)]) }; [f(i) for i in 1..9]", NULL},
    {"erm(Linear, cross_entropy, S, l2 = 0.1)", NULL},
    {"erm(Polynomial(1), absolute, T)", NULL},
    {"erm(Wave, squared, T, restarts = 2)", NULL},
    {"adam(Net, cross_entropy, S, epochs = 2).layers", NULL},
    {"(risk(line, squared, D), sample(D, 5).x)", NULL},
    {"vc_dim(Linear(real^2, {0, 1}))", NULL},
    {"(kmeans(2, S).centres, tree(S, depth = 2).forks, risk(knn(3, S), zero_one, S))", NULL},
    {"repeat(1..4, fn(i) = risk(erm(Polynomial(i % 2), squared, T), squared, T))", NULL},
    {"write(\"table.csv\", S); read(\"table.csv\", label = \"species\").x", "table.csv"},
    {"save(line, \"model\"); load(\"model\")(3)", "model"},
    {"export_c(line, \"line.c\")", "line.c"},
};

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static Hypo *open_with_setting(int threads)
{
    Hypo *hypo = hypo_open(&(HypoOptions){.threads = threads, .memory_limit = 1 << 30});
    cr_assert_eq(hypo_eval(hypo, "setting", setting, NULL), HYPO_OK, "%s", hypo_error(hypo));
    return hypo;
}

/* Gives the allocations that were left before the fault, or 0 if it came. */
static long run_doomed(Hypo *hypo, const char *source, long moment, HypoStatus *status,
                       HypoValue **value)
{
    hypo->cx.random = random_stream(0, 0);
    hypo->runtime.doomed_in = moment;
    *status = hypo_eval(hypo, "work", source, value);
    return atomic_exchange(&hypo->runtime.doomed_in, 0);
}

/* What the work shows, for the caller to free, and how many allocations it took. */
static char *finish(Hypo *hypo, const char *source, long *allocations)
{
    HypoStatus status;
    HypoValue *value, *shown;
    const char *text;
    *allocations = LONG_MAX - run_doomed(hypo, source, LONG_MAX, &status, &value);
    cr_assert_eq(status, HYPO_OK, "%s", hypo_error(hypo));
    cr_assert_eq(hypo_show(hypo, value, false, &shown), HYPO_OK);
    cr_assert_eq(hypo_to_text(hypo, shown, &text), HYPO_OK);
    char *copy = strdup(text);
    hypo_release(hypo, shown);
    hypo_release(hypo, value);
    return copy;
}

static void sweep(const char *source, const char *file, int threads, HypoStatus fault)
{
    const char *asked = getenv("MOMENTS");
    long moments = asked ? strtol(asked, NULL, 10) : 24, allocations, stopped = 0;
    Hypo *hypo = open_with_setting(threads);
    char *wanted = finish(hypo, source, &allocations), *whole = strdup(file ? read_file(file) : "");
    hypo_close(hypo);
    size_t descriptors = count_files("/proc/self/fd/*");
    for (long i = 0; i < moments && i < allocations; i++) {
        long moment = 1 + (moments < allocations ? i * allocations / moments : i);
        HypoStatus status;
        hypo = open_with_setting(threads);
        hypo->runtime.doom_interrupts = fault == HYPO_INTERRUPTED;
        run_doomed(hypo, source, moment, &status, NULL);
        cr_assert(status == fault || status == HYPO_OK, "%s, at %ld: %s", source, moment,
                  hypo_error(hypo));
        stopped += status == fault;
        cr_assert_str_eq(file ? read_file(file) : "", whole);
        cr_assert(count_files(".hypo-*") == 0 && count_files("/proc/self/fd/*") == descriptors);
        char *again = finish(hypo, source, &(long){0});
        cr_assert_str_eq(again, wanted, "%s, after a fault at %ld", source, moment);
        free(again);
        hypo_close(hypo);
    }
    cr_assert_gt(stopped, 0, "%s never stopped", source);
    free(wanted);
    free(whole);
}

static char printed[4096];

static int keep_printed(void *host, const char *text, size_t length)
{
    (void)host;
    snprintf(printed, sizeof printed, "%.*s", (int)length, text);
    return 0;
}

Test(interrupts, the_end_of_memory_shortens_no_text)
{
    const char *sources[] = {
        "print(S)", "print(member(Linear(real, S.labels), w = [[1], [2], [3]], b = [0, 0, 0]))",
        "print(attempt(fn() = index(S.labels, \"rose\")).error)"};
    Hypo *hypo = open_with_setting(1);
    hypo->options.write = keep_printed;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        long allocations;
        free(finish(hypo, sources[i], &allocations));
        char *whole = strdup(printed);
        for (long moment = 1; moment <= allocations; moment++) {
            HypoStatus status;
            run_doomed(hypo, sources[i], moment, &status, NULL);
            cr_assert(status == HYPO_OK || status == HYPO_NO_MEMORY, "%s", hypo_error(hypo));
            cr_assert_str_eq(printed, whole);
        }
        free(whole);
    }
    hypo_close(hypo);
}

/* The leak checker sees what is not freed on the way out. */
Test(interrupts, leave_the_interpreter_and_the_files_sound)
{
    for (size_t i = 0; i < COUNT_OF(works); i++)
        sweep(works[i].source, works[i].file, 3, HYPO_INTERRUPTED);
}

Test(interrupts, so_does_the_end_of_memory)
{
    for (size_t i = 0; i < COUNT_OF(works); i++)
        sweep(works[i].source, works[i].file, 1, HYPO_NO_MEMORY);
}
