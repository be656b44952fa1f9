/* runtime/array/kernels/functions.h: the functions of analysis, on each lane of a vector. */
#ifndef HYPO_FUNCTIONS_H
#define HYPO_FUNCTIONS_H

#include <float.h>

#include "runtime/array/kernels/lanes.h"

INLINE Vec truth(Mask mask)
{
    return (Vec)(mask & (Mask)splat(1));
}

INLINE Vec magnitude(Vec a)
{
    return (Vec)((Mask)a & ~(Mask)splat((Real)-0.0));
}

INLINE Vec with_sign_of(Vec a, Vec size)
{
    return (Vec)((Mask)size | ((Mask)a ^ (Mask)magnitude(a)));
}

INLINE Vec rounded_down(Vec a)
{
    const Real whole_from = BY_PRECISION(0x1p52, 0x1p23F);
    Vec nearest = with_sign_of(a, magnitude(a) + whole_from - whole_from);
    return pick(magnitude(a) < whole_from, nearest - truth(nearest > a), a);
}

INLINE Vec root(Vec a)
{
#ifdef X86
    return X86(sqrt)(a);
#else
    return MATH(sqrt, , a);
#endif
}

/* The processor's own gives its second operand where they are equal, or either is NaN. */
INLINE Vec lesser(Vec a, Vec b)
{
#ifdef X86
    return pick(not_a_number(b), b, X86(min)(b, a));
#else
    return pick((a <= b) | not_a_number(a), a, b);
#endif
}

INLINE Vec greater(Vec a, Vec b)
{
#ifdef X86
    return pick(not_a_number(b), b, X86(max)(b, a));
#else
    return pick((a >= b) | not_a_number(a), a, b);
#endif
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
    /* SLEEF's fmod is undefined from a quotient of 1e300 on, and in 32 bits from 1e38 on. */
    if (any(magnitude(a) > magnitude(b) * (Real)1e30))
        return each_lane(PRIM_MOD, a, b);
    Vec rest = MATH2(fmod, , a, b);
    return rest + unless((rest == 0) | ((a < 0) == (b < 0)), b);
}

/* c[0] + c[1] x + c[2] x^2 and so on, as two interleaved sums, which do not wait for each other.
 * The coefficients are `step` apart, and there are at least two. */
INLINE Vec polynomial(Vec x, const double *c, int count, int step)
{
    Vec square = x * x;
    Vec high = splat((Real)c[(count - 1) * step]);
    Vec low = splat((Real)c[(count - 2) * step]);
    UNROLLED
    for (int k = count - 3; k >= 0; k--) {
        Vec next = fused(high, square, splat((Real)c[k * step]));
        high = low;
        low = next;
    }
    return fused(high, x, low);
}

/* 1 / first! + x / (first + step)! + x^2 / (first + 2 step)! and so on, to 1 / last!. */
INLINE Vec taylor(Vec x, int first, int step, int last)
{
    // clang-format off
    static const double inverse_factorials[] = {
        1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880,
        1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800, 1. / 87178291200,
        1. / 1307674368000, 1. / 20922789888000};
    // clang-format on
    return polynomial(x, inverse_factorials + first, (last - first) / step + 1, step);
}

/* (atanh(s) - s) / s^3, from s^2. */
INLINE Vec atanh_series(Vec square, int terms)
{
    static const double odd[] = {1. / 3,  1. / 5,  1. / 7,  1. / 9,  1. / 11, 1. / 13,
                                 1. / 15, 1. / 17, 1. / 19, 1. / 21, 1. / 23, 1. / 25,
                                 1. / 27, 1. / 29, 1. / 31, 1. / 33};
    return polynomial(square, odd, terms, 1);
}

/* A whole number times the high part of log 2 is exact. */
#define LOG_2_HIGH ((Real)BY_PRECISION(0x1.62e42fefa38p-1, 0x1.62e4p-1))
#define LOG_2_LOW ((Real)BY_PRECISION(0x1.ef35793c7673p-45, M_LN2 - 0x1.62e4p-1))
#define FRACTION_BITS BY_PRECISION(52, 23)
#define EXP_RANGE BY_PRECISION(700, 80)

/* The whole number nearest to a / log 2, and 2 to that power, which must be a normal number. */
INLINE Vec doublings(Vec a, Vec *whole)
{
    /* Adding this rounds to a whole number, and leaves its exponent field in the lowest bits. */
    const Real shift = BY_PRECISION(0x1.8p52 + 1023, 0x1.8p23F + 127);
    Vec shifted = fused(a, splat((Real)M_LOG2E), splat(shift));
    *whole = (Vec)((Bits)shifted << FRACTION_BITS);
    return shifted - shift;
}

/* exp(a) is `whole`, a power of two, times 1 plus the result. */
INLINE Vec exp_parts(Vec a, Vec *whole)
{
    Vec n = doublings(a, whole);
    Vec r = fused(n, splat(-LOG_2_LOW), fused(n, splat(-LOG_2_HIGH), a));
    return fused(r * r, taylor(r, 2, 1, BY_PRECISION(13, 7)), r);
}

/* SLEEF's is called only near the ends of the range, as a call costs as much as the work. */
INLINE Vec exponential(Vec a)
{
    Vec whole;
    Vec rest = exp_parts(a, &whole);
    Vec result = fused(whole, rest, whole);
    Mask far = magnitude(a) > EXP_RANGE;
    return __builtin_expect(any(far), false) ? pick(far, MATH(exp, u10, a), result) : result;
}

/* Above 0, finite and with all its bits. */
INLINE Mask is_ordinary(Vec a)
{
    return (a >= BY_PRECISION(DBL_MIN, FLT_MIN)) & (a < INFINITY);
}

/* An ordinary number is 2^n (1 + f), where 1 + f is within a factor of root 2 from 1. Gives f. */
INLINE Vec log_parts(Vec a, Vec *n)
{
    const Real whole_from = BY_PRECISION(0x1p52, 0x1p23F);
    Bits one = (Bits)splat(1);
    Bits exponent = ((Bits)a + (one - (Bits)splat((Real)M_SQRT1_2))) >> FRACTION_BITS;
    *n = (Vec)(exponent | (Bits)splat(whole_from)) - (whole_from + BY_PRECISION(1023, 127));
    return (Vec)((Bits)a - (exponent << FRACTION_BITS) + one) - 1;
}

/* log(1 + f) is 2 atanh(s) with s = f / (2 + f), and 2 s is f - s f, whose first term is exact. */
INLINE Vec logarithm(Vec a)
{
    Vec n;
    Vec f = log_parts(a, &n);
    Vec s = f / (2 + f);
    Vec square = s * s;
    Vec rest = fused(square + square, atanh_series(square, BY_PRECISION(10, 4)), -f);
    Vec result = fused(n, splat(LOG_2_HIGH), f + fused(s, rest, n * splat(LOG_2_LOW)));
    Mask far = ~is_ordinary(a);
    return __builtin_expect(any(far), false) ? pick(far, MATH(log, u10, a), result) : result;
}

/* What the sum with 1 loses is put back, times the slope there. */
INLINE Vec logarithm_beside_one(Vec a)
{
    Vec sum = 1 + a;
    return pick(sum == 1, a, logarithm(sum) + unless(~is_ordinary(sum), (a - (sum - 1)) / sum));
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

/* a + b, and in `lost` what its rounding drops. `a` is 0 or the larger. */
INLINE Vec exact_sum(Vec a, Vec b, Vec *lost)
{
    Vec sum = a + b;
    *lost = a - sum + b;
    return sum;
}

/* log(a) as the result plus `low`, with some six bits more than a number has. */
INLINE Vec long_logarithm(Vec a, Vec *low)
{
    Vec n, lost;
    Vec f = log_parts(a, &n);
    Vec divisor = exact_sum(splat(2), f, &lost);
    Vec inverse = 1 / divisor;
    Vec s = f * inverse;
    Vec s_low = fused(-s, lost, fused(-s, divisor, f)) * inverse;
    Vec square = s * s;
    Vec tail = fused(square, fused(s, atanh_series(square, BY_PRECISION(11, 5)), s_low), s_low);
    Vec high = exact_sum(n * splat(LOG_2_HIGH), s + s, &lost);
    return exact_sum(high, fused(n, splat(LOG_2_LOW), tail + tail + lost), low);
}

/* exp(b log a). A large exponent would magnify the error of the logarithm, so SLEEF has those. */
INLINE Vec any_power(Vec a, Vec b)
{
    Vec log_low, whole, lost;
    Vec log_high = long_logarithm(a, &log_low);
    Vec t = b * log_high;
    Vec n = doublings(t, &whole);
    Vec r_low = fused(n, splat(-LOG_2_LOW), fused(b, log_low, fused(b, log_high, -t)));
    Vec r = exact_sum(fused(n, splat(-LOG_2_HIGH), t), r_low, &r_low);
    Vec high = exact_sum(splat(1), r, &lost);
    Vec low = fused(r * r, taylor(r, 2, 1, BY_PRECISION(14, 8)), fused(r_low, high, lost));
    Vec result = (high + low) * whole;
    Mask far = ~(is_ordinary(a) & (magnitude(b) <= 16) & (magnitude(t) <= EXP_RANGE));
    return __builtin_expect(any(far), false) ? pick(far, MATH2(pow, u10, a, b), result) : result;
}
#else
#define any_power(a, b) MATH2(pow, u10, a, b)
#endif

INLINE Vec power(Vec a, Vec b)
{
    Real exponent = b[0];
    bool alike = !any(b != exponent);
    if (alike && exponent == 2)
        return a * a;
    if (alike && exponent == (Real)0.5)
        return pick(a == -INFINITY, -a, root(a) + 0);
#ifdef X86
    Real size = exponent < 0 ? -exponent : exponent;
    if (alike && size >= 1 && size <= LARGEST_WHOLE_POWER && size == (Real)(int)size) {
        Vec whole = whole_power(a, (unsigned)size);
        return exponent > 0 ? whole : 1 / whole;
    }
#endif
    return any_power(a, b);
}

enum { STIRLING_FROM = 10 };

/* A small argument is carried by whole steps to 2 + t, where the series has the coefficients
 * 1 - gamma and then (-1)^k (zeta(k) - 1) / k. So the zeros at 1 and 2 cost no accuracy. */
static inline Vec log_gamma(Vec a)
{
    static const double near_two[] = {
        0.42278433509846713,     0.3224670334241132,     -0.0673523010531981,
        0.020580808427784546,    -0.007385551028673986,  0.0028905103307415234,
        -0.001192753911703261,   0.0005096695247430425,  -0.00022315475845357936,
        9.945751278180853e-05,   -4.492623673813314e-05, 2.0507212775670694e-05,
        -9.439488275268395e-06,  4.374866789907487e-06,  -2.039215753801366e-06,
        9.55141213040742e-07,    -4.492469198764566e-07, 2.1207184805554667e-07,
        -1.00432248239681e-07,   4.769810169363981e-08,  -2.2711094608943164e-08,
        1.0838659214896955e-08,  -5.183475041970047e-09, 2.4836745438024785e-09,
        -1.1921401405860912e-09, 5.731367241678862e-10};
    static const double stirling[] = {1. / 12,   -1. / 360,      1. / 1260, -1. / 1680,
                                      1. / 1188, -691. / 360360, 1. / 156};
    Vec whole = rounded_down(a + (Real)0.5);
    Vec t = a - whole;
    Vec steps = pick(whole == 0, fused(a, a, a), pick(whole == 1, a, splat(1)));
    UNROLLED
    for (int k = 2; k < STIRLING_FROM; k++)
        steps = pick(whole > (Real)k, steps * (t + (Real)k), steps);
    Mask large = a >= STIRLING_FROM;
    Vec logged = logarithm(pick(large, a, steps));
    Vec small = fused(t, polynomial(t, near_two, BY_PRECISION(26, 12), 1),
                      pick(whole < 2, 0 - logged, logged));
    Vec inverse = 1 / a;
    Vec rest = fused(inverse, polynomial(inverse * inverse, stirling, BY_PRECISION(7, 3), 1),
                     splat((Real)0.41893853320467274178)); /* log(2 pi) / 2 - 1 / 2 */
    Vec result = pick(large, fused(a - (Real)0.5, logged - 1, rest), small);
    Mask far = ~is_ordinary(a);
    return any(far) ? pick(far, each_lane(PRIM_LGAMMA, a, a), result) : result;
}

/* The first derivative of log_gamma is taken further on, less the reciprocals on the way there. */
static inline Vec log_gamma_slope(Vec a, Vec order)
{
    static const double stirling[] = {1. / 12,  -1. / 120,     1. / 252, -1. / 240,
                                      1. / 132, -691. / 32760, 1. / 12};
    Mask small = a < STIRLING_FROM;
    Vec above = splat(1), below = a;
    UNROLLED
    for (int k = 1; k < STIRLING_FROM; k++) {
        above = fused(above, a + (Real)k, below);
        below *= a + (Real)k;
    }
    Vec x = pick(small, a + STIRLING_FROM, a);
    Vec inverse = 1 / x;
    Vec series = polynomial(inverse * inverse, stirling, BY_PRECISION(7, 3), 1);
    Vec result = logarithm(x) - inverse * fused(inverse, series, splat((Real)0.5)) -
                 unless(~small, above / below);
    Mask far = ~is_ordinary(a) | (order != 0);
    return any(far) ? pick(far, each_lane(PRIM_POLYGAMMA, a, order), result) : result;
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

/* log(1 + e) is 2 atanh(s) with s = e / (2 + e). Here s is at most 1/3, so the series is short. */
INLINE Vec softplus(Vec a, Vec decayed)
{
    Vec twice = decayed / fused(decayed, splat((Real)0.5), splat(1));
    Vec square = twice * twice * (Real)0.25;
    Vec series = atanh_series(square, BY_PRECISION(16, 8));
    return unless(a <= 0, a) + fused(twice * square, series, twice);
}

/* e / (e + 2) with e = exp(2 |a|) - 1, in a third of the time of SLEEF's. */
INLINE Vec hyperbolic_tangent(Vec a)
{
    Vec x = magnitude(a);
    Vec whole;
    Vec rest = exp_parts(pick(x > 20, splat(40), x + x), &whole);
    Vec e = fused(whole, rest, whole - 1);
    return with_sign_of(a, e / (e + 2));
}

#endif
