/* runtime/array/kernels/functions.h: the functions of analysis, on each lane of a vector. */
#ifndef HYPO_FUNCTIONS_H
#define HYPO_FUNCTIONS_H

#include "runtime/array/kernels/lanes.h"

INLINE Vec truth(Mask mask)
{
    return (Vec)(mask & (Mask)splat(1));
}

INLINE Vec magnitude(Vec a)
{
    return (Vec)((Mask)a & ~(Mask)splat((Real)-0.0));
}

INLINE Vec root(Vec a)
{
#ifdef X86
    return X86(sqrt)(a);
#else
    return MATH(sqrt, , a);
#endif
}

INLINE Vec lesser(Vec a, Vec b)
{
    return pick(a <= b, a, pick(not_a_number(a), a, b));
}

INLINE Vec greater(Vec a, Vec b)
{
    return pick(a >= b, a, pick(not_a_number(a), a, b));
}

INLINE Vec scale(Vec a, Vec b)
{
#if VECTOR_BYTES == 64
#define NONZERO(a) JOIN(X86(cmp), _mask, , , , )(a, splat(0), _CMP_NEQ_UQ)
    return X86(maskz_mul)(NONZERO(a) & NONZERO(b), a, b);
#else
    return unless((a == 0) | (b == 0), a * b);
#endif
}

/* For functions too rare to need a vector form. */
static inline Vec each_lane(Prim prim, Vec a, Vec b)
{
    for (int i = 0; i < WIDTH; i++)
        a[i] = (Real)prim_on_numbers(prim, a[i], b[i], 0);
    return a;
}

static inline Vec modulo(Vec a, Vec b)
{
    if (any(magnitude(a) > magnitude(b) * (Real)1e30)) /* SLEEF's fmod needs a finite quotient */
        return each_lane(PRIM_MOD, a, b);
    Vec rest = MATH2(fmod, , a, b);
    return rest + unless((rest == 0) | ((a < 0) == (b < 0)), b);
}

#ifdef X86
enum { LARGEST_WHOLE_POWER = 64 };

/* By repeated squaring, with the rounding errors carried along and added at the end. */
INLINE Vec whole_power(Vec a, unsigned exponent)
{
    Vec high = a;
    Vec low = splat(0);
    for (int bit = 30 - __builtin_clz(exponent); bit >= 0; bit--) {
        Vec square = high * high;
        low = fused(high + high, low, fused(high, high, -square));
        high = square;
        if (exponent >> bit & 1) {
            high = square * a;
            low = fused(low, a, fused(square, a, -high));
        }
    }
    return pick(magnitude(low) < magnitude(high), high + low, high);
}
#endif

INLINE Vec power(Vec a, Vec b)
{
    Real exponent = b[0];
    if (any(b != exponent))
        return MATH2(pow, u10, a, b);
    if (exponent == 2)
        return a * a;
    if (exponent == (Real)0.5)
        return pick(a == -INFINITY, -a, root(a) + 0);
#ifdef X86
    Real size = exponent < 0 ? -exponent : exponent;
    if (size >= 1 && size <= LARGEST_WHOLE_POWER && size == (Real)(int)size) {
        Vec whole = whole_power(a, (unsigned)size);
        return exponent > 0 ? whole : 1 / whole;
    }
#endif
    return MATH2(pow, u10, a, b);
}

/* 1 / first! + x / (first + step)! + x^2 / (first + 2 step)! and so on, to 1 / last!. */
INLINE Vec taylor(Vec x, int first, int step, int last)
{
    static const double factorials[] = {1,
                                        1,
                                        2,
                                        6,
                                        24,
                                        120,
                                        720,
                                        5040,
                                        40320,
                                        362880,
                                        3628800,
                                        39916800,
                                        479001600,
                                        6227020800,
                                        87178291200,
                                        1307674368000,
                                        20922789888000};
    Vec square = x * x;
    Vec high = splat((Real)(1 / factorials[last])); /* two sums, which do not wait for each other */
    Vec low = splat((Real)(1 / factorials[last - step]));
    UNROLLED
    for (int k = last - 2 * step; k >= first; k -= step) {
        Vec next = fused(high, square, splat((Real)(1 / factorials[k])));
        high = low;
        low = next;
    }
    return fused(high, x, low);
}

/* exp(a) is `whole`, a power of two, times 1 plus the result. It must be a normal number. */
INLINE Vec exp_parts(Vec a, Vec *whole)
{
    /* Adding this rounds to a whole number, and leaves its exponent field in the lowest bits. */
    const Real shift = BY_PRECISION(0x1.8p52 + 1023, 0x1.8p23F + 127);
    const double log_2_high =
        BY_PRECISION(0x1.62e42fefa38p-1, 0x1.62e4p-1); /* n times it is exact */
    const double log_2_low = BY_PRECISION(0x1.ef35793c7673p-45, M_LN2 - 0x1.62e4p-1);
    Vec shifted = fused(a, splat((Real)M_LOG2E), splat(shift));
    Vec n = shifted - shift;
    Vec r = fused(n, splat((Real)-log_2_low), fused(n, splat((Real)-log_2_high), a));
    *whole = (Vec)((Bits)shifted << BY_PRECISION(52, 23));
    return fused(r * r, taylor(r, 2, 1, BY_PRECISION(13, 7)), r);
}

/* SLEEF's is called only near the ends of the range, as a call costs as much as the work. */
INLINE Vec exponential(Vec a)
{
    Vec whole;
    Vec rest = exp_parts(a, &whole);
    Vec result = fused(whole, rest, whole);
    Mask far = magnitude(a) > BY_PRECISION(700, 80);
    return __builtin_expect(any(far), false) ? pick(far, MATH(exp, u10, a), result) : result;
}

/* Takes out whole quarter turns, which needs a fused multiplication. SLEEF has the large angles. */
INLINE void sin_and_cos(Vec a, Vec *sine, Vec *cosine)
{
#ifdef X86
    static const Real quarter[] = {BY_PRECISION(0x1.921fb54442d18p0, 0x1.921fb6p0F),
                                   BY_PRECISION(0x1.1a62633145c07p-54, -0x1.777a5cp-25F),
                                   BY_PRECISION(-0x1.f1976b7ed8fbcp-110, -0x1.ee59dap-50F)};
    const Real shift = BY_PRECISION(0x1.8p52, 0x1.8p23F);
    Vec shifted = fused(a, splat((Real)M_2_PI), splat(shift));
    Vec r = a;
    UNROLLED
    for (int i = 0; i < 3; i++)
        r = fused(shift - shifted, splat(quarter[i]), r);
    Vec z = -r * r;
    Vec s = pick(a == 0, a, fused(r * z, taylor(z, 3, 2, BY_PRECISION(15, 9)), r));
    Vec c = fused(z, taylor(z, 2, 2, BY_PRECISION(16, 10)), splat(1));
    Bits turns = (Bits)shifted << (8 * REAL_BYTES - 2);
    Bits sign = (Bits)splat((Real)-0.0);
    Mask odd = (Mask)(turns << 1) < 0;
    *sine = (Vec)((Bits)pick(odd, c, s) ^ (turns & sign));
    *cosine = (Vec)((Bits)pick(odd, s, c) ^ ((turns ^ turns << 1) & sign));
    Mask far = magnitude(a) > BY_PRECISION(1e6, 1e3F);
    if (__builtin_expect(any(far), false)) {
        *sine = pick(far, MATH(sin, u35, a), *sine);
        *cosine = pick(far, MATH(cos, u35, a), *cosine);
    }
#else
    *sine = MATH(sin, u35, a);
    *cosine = MATH(cos, u35, a);
#endif
}

/* exp(-|a|), from which sigmoid and softplus follow without overflow. */
INLINE Vec decay(Vec a)
{
    return exponential(-magnitude(a));
}

INLINE Vec sigmoid(Vec a, Vec decayed)
{
    return pick(a >= 0, splat(1), decayed) / (1 + decayed);
}

/* log(1 + e) is 2 atanh(s) with s = e / (2 + e). Here s is at most 1/3, so the series is short. It
 * is summed as two interleaved halves, which do not wait for each other. */
INLINE Vec softplus(Vec a, Vec decayed)
{
    Vec twice = decayed / fused(decayed, splat((Real)0.5), splat(1));
    Vec square = twice * twice * (Real)0.25;
    Vec fourth = square * square;
    Vec even = splat(0);
    Vec odd = splat(0);
    UNROLLED
    for (int k = BY_PRECISION(8, 4) - 1; k >= 0; k--) {
        even = fused(even, fourth, splat((Real)1 / (Real)(4 * k + 3)));
        odd = fused(odd, fourth, splat((Real)1 / (Real)(4 * k + 5)));
    }
    return unless(a <= 0, a) + fused(twice * square, fused(odd, square, even), twice);
}

/* e / (e + 2) with e = exp(2 |a|) - 1, in a third of the time of SLEEF's. */
INLINE Vec hyperbolic_tangent(Vec a)
{
    Vec x = magnitude(a);
    Vec whole;
    Vec rest = exp_parts(pick(x > 20, splat(40), x + x), &whole);
    Vec e = fused(whole, rest, whole - 1);
    return (Vec)((Mask)(e / (e + 2)) | ((Mask)a ^ (Mask)x));
}

#endif
