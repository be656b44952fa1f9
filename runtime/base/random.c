/* runtime/base/random.c: seeding, and the normal draw. */
#include "runtime/base/random.h"

#include <math.h>

#include "runtime/base/streams.h"

static inline Random seeded(uint64_t key, uint64_t repetition)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t counter = mix_bits(key + golden) ^ mix_bits(repetition * golden + 1);
    return (Random){{mix_bits(counter + golden), mix_bits(counter + 2 * golden),
                     mix_bits(counter + 3 * golden), mix_bits(counter + 4 * golden)}};
}

Random random_stream(uint64_t key, uint64_t repetition)
{
    return seeded(key, repetition);
}

/* A first draw reads half of the state, and the compiler leaves out the rest. */
void first_uniforms(uint64_t key, uint64_t first, size_t count, double *uniforms)
{
    for (size_t i = 0; i < count; i++) {
        Random random = seeded(key, first + i);
        uniforms[i] = random_uniform(&random);
    }
}

/* Box and Muller 1958. */
double random_normal(Random *random)
{
    double radius = sqrt(-2 * log(random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}
