/* Times hypo_predict: predict HYPOTHESIS ROWS_IN_A_CALL prints the least seconds for a row, and the
 * mean output. The rows are those of workloads/models.py. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "interp/hypo.h"

enum { ROWS = 1024, WIDTH = 10, ROUNDS = 2000 };

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    static double xs[ROWS * WIDTH], ys[ROWS];
    Hypo *hypo = argc == 3 ? hypo_open(NULL) : NULL;
    HypoValue *h;
    HypoModel *model;
    if (!hypo || hypo_eval(hypo, "model", argv[1], &h) || hypo_model(hypo, h, &model)) {
        fputs(hypo ? hypo_error(hypo) : "usage: predict HYPOTHESIS ROWS_IN_A_CALL\n", stderr);
        return EXIT_FAILURE;
    }
    hypo_release(hypo, h);
    hypo_close(hypo);
    size_t step = strtoul(argv[2], NULL, 10);
    for (size_t i = 0; i < (size_t)ROWS * WIDTH; i++)
        xs[i] = sin((double)(i * i));
    double least = INFINITY, total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = seconds_now();
        for (size_t row = 0; row + step <= ROWS; row += step)
            if (hypo_predict(model, xs + row * WIDTH, step, ys + row) != HYPO_OK)
                return EXIT_FAILURE;
        least = fmin(least, seconds_now() - start);
    }
    for (size_t row = 0; row < ROWS; row++)
        total += ys[row];
    printf("%g %.17g\n", least / ROWS, total / ROWS);
    hypo_model_free(model);
    return EXIT_SUCCESS;
}
