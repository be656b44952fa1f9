/* Several interpreters, each with workers of its own, learn at once, while one more is interrupted
 * from outside. It is meant for ThreadSanitizer. */
#include <hypo.h>
#include <pthread.h>
#include <stdio.h>

enum { LEARNERS = 3 };

static const char script[] =
    "let S = dataset(\"iris\")\n"
    "let A = pipeline(standardize, erm(Linear, cross_entropy, l2 = 0.01))\n"
    "assert(mean(cross_validate(A, zero_one, S)) < 0.1)\n"
    "let T = examples(draw(normal(0, 1), [20000, 3]), draw(normal(0, 1), 20000))\n"
    "repeat(6, fn() = erm(Linear, absolute, T[1..200]))\n"
    "distribution Step { x ~ uniform(0, 1); (x, x > 0.5) }\n"
    "pac_experiment(erm(Thresholds, zero_one), zero_one, Step, m = 20, epsilon = 0.1, trials = "
    "50)\n"
    "network Net : real^3 -> real { input |> dense(200, relu) |> dense(200, relu) |> dense(1) }\n"
    "adam(Net, squared, T[1..512], epochs = 1, batch = 128)\n"
    "assert(erm(Linear, squared, T).fit.exact)";

static void *learn(void *status)
{
    Hypo *hypo = hypo_open(&(HypoOptions){.threads = 3, .memory_limit = 1 << 30});
    *(HypoStatus *)status = hypo_eval(hypo, "learn", script, NULL);
    fputs(*(HypoStatus *)status ? hypo_error(hypo) : "", stderr);
    hypo_close(hypo);
    return NULL;
}

static void *interrupt(void *hypo)
{
    hypo_interrupt(hypo);
    return NULL;
}

static HypoStatus start_interrupter(Hypo *hypo, void *thread, HypoValue *const *args, size_t count,
                                    HypoValue **result)
{
    (void)args;
    (void)count;
    (void)result;
    return pthread_create(thread, NULL, interrupt, hypo) ? HYPO_ERROR : HYPO_OK;
}

int main(void)
{
    pthread_t learners[LEARNERS], interrupter;
    HypoStatus statuses[LEARNERS];
    for (int i = 0; i < LEARNERS; i++)
        if (pthread_create(&learners[i], NULL, learn, &statuses[i]))
            return 1;
    Hypo *hypo = hypo_open(NULL);
    hypo_register(hypo, "start", 0, start_interrupter, &interrupter);
    if (hypo_eval(hypo, "spin", "start(); repeat(4, fn() { while true {} })", NULL) !=
        HYPO_INTERRUPTED)
        return 1;
    pthread_join(interrupter, NULL);
    hypo_close(hypo);
    int failures = 0;
    for (int i = 0; i < LEARNERS; i++) {
        pthread_join(learners[i], NULL);
        failures += statuses[i] != HYPO_OK;
    }
    return failures;
}
