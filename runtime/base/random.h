/* runtime/base/random.h: xoshiro256++ streams (Blackman and Vigna 2019), keyed by two numbers so
 * that parallel work can give each task a stream of its own. */
#ifndef HYPO_RANDOM_H
#define HYPO_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state[4];
} Random;

/* Scrambles the bits of x, one to one: the output function of SplitMix64. */
static inline uint64_t mix_bits(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

static inline Random random_stream(uint64_t key, uint64_t repetition)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t counter = mix_bits(key + golden) ^ mix_bits(repetition * golden + 1);
    return (Random){{mix_bits(counter + golden), mix_bits(counter + 2 * golden),
                     mix_bits(counter + 3 * golden), mix_bits(counter + 4 * golden)}};
}

static inline uint64_t rotate_bits(uint64_t x, int by)
{
    return x << by | x >> (64 - by);
}

static inline uint64_t random_bits(Random *random)
{
    uint64_t *s = random->state;
    uint64_t bits = rotate_bits(s[0] + s[3], 23) + s[0];
    uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = rotate_bits(s[3], 45);
    return bits;
}

/* Strictly between 0 and 1. */
static inline double random_uniform(Random *random)
{
    return ((double)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* One of 0 .. count - 1. The bias is below count / 2^64. */
static inline uint64_t random_below(Random *random, uint64_t count)
{
    return (uint64_t)(((unsigned __int128)random_bits(random) * count) >> 64);
}

double random_normal(Random *random);

#endif
