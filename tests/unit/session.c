/* A long session at the prompt. session.txt is one round of it, in which ROUND stands for a number
 * that differs each time, so that no cache can know what it is asked. */
#include "tests/unit/command.h"

#include "interp/vm.h"

enum { FIRST_ROUND = 10, WARM_ROUNDS = 1, ROUNDS = 2 };

TestSuite(session, .init = enter_scratch, .fini = leave_scratch);

static HypoPace look_around(void *host, const HypoPause *pause)
{
    (void)pause;
    cr_assert_eq(hypo_eval(*(Hypo **)host, "pause", "fn peek() = peek; len(S)", NULL), HYPO_OK);
    return HYPO_FINISH;
}

static int watch_working(void *host, const HypoWorking *working)
{
    (void)host;
    (void)working;
    return true;
}

/* Does what the REPL does for the command, and gives the code that is left to run. */
static const char *obey(Hypo *hypo, const char *line)
{
    if (strstr(line, ":step") == line || strstr(line, ":iterate") == line)
        cr_assert_eq(hypo_pace(hypo, line[1] == 's' ? HYPO_STEP : HYPO_ITERATE), HYPO_OK);
    if (strstr(line, ":trace") == line)
        cr_assert_eq(hypo_trace(hypo, watch_working), HYPO_OK);
    return *line == ':' ? strchrnul(line, ' ') : line;
}

static void replay(Hypo *hypo, int round)
{
    char *command, line[256];
    cr_assert(asprintf(&command, "sed s/ROUND/%d/g '%s/tests/unit/session.txt' >round", round,
                       repository) > 0);
    check_run(command, 0, "", "");
    free(command);
    FILE *lines = fopen("round", "r");
    while (fgets(line, sizeof line, lines)) {
        HypoValue *value;
        HypoStatus status = hypo_eval(hypo, "input", obey(hypo, line), &value);
        cr_assert_eq(status, strstr(line, "# fails") ? HYPO_ERROR : HYPO_OK, "%s%s", line,
                     hypo_error(hypo));
        cr_assert(!value || hypo_set(hypo, "_", value) == HYPO_OK);
        hypo_release(hypo, value);
    }
    fclose(lines);
}

/* Under a limit the interpreter counts each byte that it holds. */
Test(session, memory_stays_flat)
{
    Hypo *hypo;
    hypo = hypo_open(&(HypoOptions){.threads = 1, .memory_limit = 1 << 30, .host = &hypo});
    cr_assert_eq(hypo_on_pause(hypo, look_around), HYPO_OK);
    /* A text of one letter is made once and kept, and each round spells another number. */
    cr_assert_eq(hypo_eval(hypo, "digits", "[\"0123456789\"[i] for i in 1..10]", NULL), HYPO_OK);
    size_t warm = 0;
    for (int i = 0; i < WARM_ROUNDS + ROUNDS; i++) {
        replay(hypo, FIRST_ROUND + i);
        warm = i < WARM_ROUNDS ? hypo->runtime.memory_used : warm;
    }
    cr_expect_leq(hypo->runtime.memory_used, warm, "it grew by %zu bytes",
                  hypo->runtime.memory_used - warm);
    hypo_close(hypo);
}
