/* runtime/array/kernels/draws.h: one draw from each of many random streams. */
#ifndef HYPO_DRAWS_H
#define HYPO_DRAWS_H

#include "runtime/array/kernels/lanes.h"
#include "runtime/base/random.h"

/* A first draw reads half of the state, and the compiler leaves out the rest. */
INLINE double first_uniform(uint64_t key, uint64_t repetition)
{
    Random random = random_stream(key, repetition);
    return random_uniform(&random);
}

/* The compiler turns a loop of fixed length into vectors. */
static void first_uniforms(uint64_t key, uint64_t first, size_t count, double *uniforms)
{
    enum { AT_ONCE = 8 };
    size_t i = 0;
    for (; i + AT_ONCE <= count; i += AT_ONCE)
        for (size_t j = 0; j < AT_ONCE; j++)
            uniforms[i + j] = first_uniform(key, first + i + j);
    for (; i < count; i++)
        uniforms[i] = first_uniform(key, first + i);
}

#endif
