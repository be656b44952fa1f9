/* runtime/array/kernels/lanes.h: the vector of one build, and all that depends on the processor. */
#ifndef HYPO_LANES_H
#define HYPO_LANES_H

#include <math.h>
#include <sleef.h>
#include <string.h>

#include "runtime/array/kernels.h"

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif
#ifndef REAL_BYTES
#define REAL_BYTES 8
#endif
#define WIDTH (VECTOR_BYTES / REAL_BYTES)

#if REAL_BYTES == 8
typedef double Real;
#define BY_PRECISION(wide, narrow) wide
#else
typedef float Real;
#define BY_PRECISION(wide, narrow) narrow
#endif

typedef Real Vec __attribute__((vector_size(VECTOR_BYTES)));
typedef BY_PRECISION(int64_t, int32_t) Mask __attribute__((vector_size(VECTOR_BYTES)));
typedef BY_PRECISION(uint64_t, uint32_t) Bits __attribute__((vector_size(VECTOR_BYTES)));

#define INLINE static inline __attribute__((always_inline))
#ifdef __SANITIZE_ADDRESS__ /* unrolled checks are slow to compile */
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif
#define PASTE(a, b, c, d, e, f) a##b##c##d##e##f
#define JOIN(a, b, c, d, e, f) PASTE(a, b, c, d, e, f)

#if VECTOR_BYTES == 64
#define X86(name) JOIN(_mm512_, name, _, BY_PRECISION(pd, ps), , )
#define SLEEF(name, ulps) JOIN(Sleef_, name, BY_PRECISION(d8, f16), _, ulps, avx512f)
#elif VECTOR_BYTES == 32
#define X86(name) JOIN(_mm256_, name, _, BY_PRECISION(pd, ps), , )
#define SLEEF(name, ulps) JOIN(Sleef_, name, BY_PRECISION(d4, f8), _, ulps, avx2)
#elif defined(__SSE2__)
#define SLEEF(name, ulps) JOIN(Sleef_, name, BY_PRECISION(d2, f4), _, ulps, sse2)
#elif defined(__aarch64__)
#define SLEEF(name, ulps) JOIN(Sleef_, name, BY_PRECISION(d2, f4), _, ulps, advsimd)
#endif

#if WIDTH == 2
#define LANES(f) f(0), f(1)
#elif WIDTH == 4
#define LANES(f) f(0), f(1), f(2), f(3)
#elif WIDTH == 8
#define LANES(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define LANES(f)                                                                                   \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#endif
#define SAME(i) (i)
#define EVEN(i) (2 * (i))
#define ODD(i) (2 * (i) + 1)

/* A function of libm's on every lane. SLEEF's u10 and u35 err by at most 1 and 3.5 units in the
 * last place; those with no such mark are exact. For large angles that holds from SLEEF 3.3 on. */
#ifdef SLEEF
#define MATH(name, ulps, a) SLEEF(name, ulps)(a)
#define MATH2(name, ulps, a, b) SLEEF(name, ulps)(a, b)
#else
#define MATH(name, ulps, a) lanewise(name, NULL, a, a)
#define MATH2(name, ulps, a, b) lanewise(NULL, name, a, b)
INLINE Vec lanewise(double (*unary)(double), double (*binary)(double, double), Vec a, Vec b)
{
    for (int i = 0; i < WIDTH; i++)
        a[i] = (Real)(unary ? unary(a[i]) : binary(a[i], b[i]));
    return a;
}
#endif

INLINE Vec splat(Real x)
{
    return x - (Vec){0};
}

INLINE Mask first_lanes(size_t count)
{
    return (Mask){LANES(SAME)} < (int)count;
}

INLINE Vec pick(Mask mask, Vec then, Vec otherwise)
{
    return (Vec)((mask & (Mask)then) | (~mask & (Mask)otherwise));
}

INLINE Vec unless(Mask mask, Vec a)
{
    return (Vec)(~mask & (Mask)a);
}

INLINE Mask not_a_number(Vec a)
{
    return a != a; // NOLINT(misc-redundant-expression)
}

INLINE bool any(Mask mask)
{
#if VECTOR_BYTES == 64
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
#elif VECTOR_BYTES == 32
    return X86(movemask)((Vec)mask) != 0;
#else
    uint64_t halves[2];
    memcpy(halves, &mask, sizeof halves);
    return (halves[0] | halves[1]) != 0;
#endif
}

/* Lists the lanes that are set, counted from `first`, and gives how many. It may write WIDTH. */
INLINE size_t list_lanes(uint8_t *list, size_t first, Mask mask)
{
#if WIDTH == 16
    __mmask16 bits = _mm512_movepi32_mask((__m512i)mask);
    __m512i set = _mm512_maskz_compress_epi32(bits, (__m512i)((Mask){LANES(SAME)} + (int)first));
    _mm_storeu_si128((__m128i *)list, _mm512_cvtepi32_epi8(set));
    return (size_t)__builtin_popcount(bits);
#else
    size_t count = 0;
    UNROLLED
    for (size_t i = 0; i < WIDTH; count += mask[i++] & 1)
        list[count] = (uint8_t)(first + i);
    return count;
#endif
}

/* a * b + c, rounded once in the builds that define X86. */
INLINE Vec fused(Vec a, Vec b, Vec c)
{
#ifdef X86
    return X86(fmadd)(a, b, c);
#else
    return a * b + c;
#endif
}

/* Of the lanes of a followed by those of b, every second one. */
INLINE Vec evens(Vec a, Vec b)
{
    return __builtin_shufflevector(a, b, LANES(EVEN));
}

INLINE Vec odds(Vec a, Vec b)
{
    return __builtin_shufflevector(a, b, LANES(ODD));
}

typedef Real LooseVec __attribute__((vector_size(VECTOR_BYTES), aligned(REAL_BYTES)));

INLINE Vec load(const Real *from)
{
    return *(const LooseVec *)from;
}

INLINE void store(Real *to, Vec a)
{
    *(LooseVec *)to = a;
}

/* The first `count` lanes, at most WIDTH; the others are zero. */
INLINE Vec load_part(const Real *from, size_t count)
{
#if VECTOR_BYTES == 64
    return X86(maskz_loadu)((1U << count) - 1, from);
#else
    if (count == WIDTH)
        return load(from);
#if VECTOR_BYTES == 32
    return X86(maskload)(from, (__m256i)first_lanes(count));
#else
#define IF_THERE(i) ((i) + 1 <= count ? from[i] : 0)
    return (Vec){LANES(IF_THERE)};
#endif
#endif
}

INLINE void store_part(Real *to, Vec a, size_t count)
{
#if VECTOR_BYTES == 64
    X86(mask_storeu)(to, (1U << count) - 1, a);
#else
    if (count == WIDTH)
        store(to, a);
    else
        for (size_t i = 0; i < count; i++)
            to[i] = a[i];
#endif
}

#endif
