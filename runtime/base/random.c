/* runtime/base/random.c: seeding, and the normal draw. */
#include "runtime/base/random.h"

#include <math.h>

Random random_stream(uint64_t key, uint64_t repetition)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t counter = mix_bits(key + golden) ^ mix_bits(repetition * golden + 1);
    Random random;
    for (int i = 0; i < 4; i++)
        random.state[i] = mix_bits(counter += golden);
    return random;
}

/* Box and Muller 1958. */
double random_normal(Random *random)
{
    double radius = sqrt(-2 * log(random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}
