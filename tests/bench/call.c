/* Times hypo_call: prints the least seconds for one call of a function of a number, with the making
 * and reading of its values, and the sum of the results. The peer is in workloads/library.py. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "interp/hypo.h"
#include "runtime/base/context.h"

enum { CALLS = 10000, ROUNDS = 100 };

static bool add_result(Hypo *hypo, const HypoValue *function, double x, double *total)
{
    HypoValue *argument = NULL, *result = NULL;
    double y = NAN;
    bool ok = !hypo_new_number(hypo, x, &argument) &&
              !hypo_call(hypo, function, &argument, 1, &result) &&
              !hypo_to_number(hypo, result, &y);
    hypo_release(hypo, argument);
    hypo_release(hypo, result);
    *total += y;
    return ok;
}

int main(void)
{
    Hypo *hypo = hypo_open(NULL);
    HypoValue *function;
    if (!hypo || hypo_eval(hypo, "function", "fn(x) = x * x + 1", &function))
        return EXIT_FAILURE;
    double least = INFINITY, total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = clock_seconds();
        total = 0;
        for (int i = 0; i < CALLS; i++)
            if (!add_result(hypo, function, i, &total))
                return EXIT_FAILURE;
        least = fmin(least, clock_seconds() - start);
    }
    printf("%g %.17g\n", least / CALLS, total);
    hypo_release(hypo, function);
    hypo_close(hypo);
    return EXIT_SUCCESS;
}
