/* Prints the least seconds that hypo_open and hypo_close take together, and how many opened. */
#include <stdio.h>

#include "interp/hypo.h"
#include "runtime/base/context.h"

enum { ROUNDS = 1000 };

int main(void)
{
    double least = 1;
    int opened = 0;
    for (int i = 0; i < ROUNDS; i++) {
        double start = clock_seconds();
        Hypo *hypo = hypo_open(NULL);
        opened += hypo != NULL;
        hypo_close(hypo);
        double seconds = clock_seconds() - start;
        least = seconds < least ? seconds : least;
    }
    printf("%g %d\n", least, opened);
    return opened < ROUNDS;
}
