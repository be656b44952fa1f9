/* Prints what all cores can do in a second: operations in 64 bits, and bytes read from memory.
 *
 * It is compiled for the processor at hand, with multiplications and additions fused. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/base/context.h"

#if defined __AVX512F__
enum { WIDTH = 64 };
#elif defined __AVX__
enum { WIDTH = 32 };
#else
enum { WIDTH = 16 };
#endif

typedef double Lanes __attribute__((vector_size(WIDTH)));

enum { CHAINS = 12, TURNS = 20000000, STREAMS = 4, SHARE = 256 << 20, PAGE = 2 << 20, ROUNDS = 7 };

typedef struct {
    pthread_t thread;
    Lanes *memory;
    Lanes result; /* read and written, so that the compiler keeps the work */
} Core;

static void *multiply(void *data)
{
    Core *core = data;
    Lanes chains[CHAINS], factor = core->result * 0 + 0.5;
    for (int i = 0; i < CHAINS; i++)
        chains[i] = factor + (double)i;
    for (int turn = 0; turn < TURNS; turn++)
#pragma GCC unroll CHAINS
        for (int i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * factor + factor;
    for (int i = 0; i < CHAINS; i++)
        core->result += chains[i];
    return NULL;
}

static void *read_memory(void *data)
{
    Core *core = data;
    const size_t length = SHARE / sizeof(Lanes) / STREAMS;
    Lanes sums[STREAMS] = {0};
    for (size_t at = 0; at < length; at++)
#pragma GCC unroll STREAMS
        for (size_t i = 0; i < STREAMS; i++)
            sums[i] += core->memory[i * length + at];
    for (int i = 0; i < STREAMS; i++)
        core->result += sums[i];
    return NULL;
}

static double least_seconds(Core *cores, int count, void *(*work)(void *))
{
    double least = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double start = clock_seconds();
        for (int i = 0; i < count; i++)
            if (pthread_create(&cores[i].thread, NULL, work, &cores[i]) != 0)
                abort();
        for (int i = 0; i < count; i++)
            pthread_join(cores[i].thread, NULL);
        double seconds = clock_seconds() - start;
        least = seconds < least ? seconds : least;
    }
    return least;
}

int main(void)
{
    int count = (int)sysconf(_SC_NPROCESSORS_ONLN);
    Core cores[count];
    for (int i = 0; i < count; i++) {
        cores[i] = (Core){.memory = aligned_alloc(PAGE, SHARE)};
        if (!cores[i].memory)
            abort();
        madvise(cores[i].memory, SHARE, MADV_HUGEPAGE);
        memset(cores[i].memory, 0, SHARE);
    }
    double operations = 2.0 * CHAINS * TURNS * WIDTH / sizeof(double);
    printf("%g %g\n", count * operations / least_seconds(cores, count, multiply),
           count * (double)SHARE / least_seconds(cores, count, read_memory));
    for (int i = 0; i < count; i++)
        free(cores[i].memory);
    return 0;
}
