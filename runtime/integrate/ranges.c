/* runtime/integrate/ranges.c: see ranges.h. */
#include "runtime/integrate/ranges.h"

static double times(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

Range range_multiply(Range a, Range b)
{
    return range_hull(range_between(times(a.low, b.low), times(a.high, b.high)),
                      range_between(times(a.low, b.high), times(a.high, b.low)));
}

static Range scaled(double factor, Range a)
{
    return range_multiply(range_at(factor), a);
}

static Range shifted(double offset, Range a)
{
    return range_add(range_at(offset), a);
}

static Range monotone(Prim prim, Range a)
{
    return range_between(prim_on_numbers(prim, a.low, 0, 0), prim_on_numbers(prim, a.high, 0, 0));
}

static Range above(double least, Range a)
{
    return (Range){a.low > least ? a.low : least, a.high > least ? a.high : least};
}

static Range reciprocal(Range a)
{
    if (range_straddles(a, 0))
        return WHOLE_LINE;
    return a.high > 0 ? range_between(1 / a.high, 1 / fabs(a.low))
                      : range_between(-1 / fabs(a.high), 1 / a.low);
}

Range range_power(Range a, double exponent)
{
    if (exponent < 0)
        return reciprocal(range_power(a, -exponent));
    a = exponent == floor(exponent) ? a : above(0, a);
    Range ends = exponent == 2 ? range_between(a.low * a.low, a.high * a.high)
                               : range_between(pow(a.low, exponent), pow(a.high, exponent));
    return exponent > 0 && range_straddles(a, 0) ? range_hull(ends, range_at(0)) : ends;
}

static bool holds_phase(Range a, double phase, double period)
{
    return ceil((a.low - phase) / period) <= floor((a.high - phase) / period);
}

static Range wave(Prim prim, Range a)
{
    double peak = prim == PRIM_SIN ? M_PI_2 : 0;
    Range ends = monotone(prim, a);
    return (Range){holds_phase(a, peak + M_PI, 2 * M_PI) ? -1 : ends.low,
                   holds_phase(a, peak, 2 * M_PI) ? 1 : ends.high};
}

static Range log_gamma(Range a, Range *slope)
{
    const double lowest_at = 1.4616321449683623, lowest = -0.1214862905358496;
    if (a.low <= 0)
        return *slope = WHOLE_LINE;
    *slope = monotone(PRIM_POLYGAMMA, a);
    Range ends = monotone(PRIM_LGAMMA, a);
    return range_straddles(a, lowest_at) ? range_hull(ends, range_at(lowest)) : ends;
}

static Range power(Range a, Range b, Range slopes[static 2])
{
    if (b.low == b.high) {
        slopes[0] = scaled(b.low, range_power(a, b.low - 1));
        return range_power(a, b.low);
    }
    if (a.low < 0)
        return slopes[0] = slopes[1] = WHOLE_LINE;
    Range logarithm = monotone(PRIM_LOG, a), y = monotone(PRIM_EXP, range_multiply(b, logarithm));
    slopes[0] = range_multiply(range_multiply(b, y), reciprocal(a));
    slopes[1] = range_multiply(y, logarithm);
    return y;
}

static Range function_of_one(Prim prim, Range a, Range *slope)
{
    Range y;
    switch (prim) {
    case PRIM_SQRT:
        y = monotone(prim, above(0, a));
        *slope = scaled(0.5, reciprocal(y));
        return y;
    case PRIM_EXP:
        return *slope = monotone(prim, a);
    case PRIM_LOG:
    case PRIM_LOG2:
        *slope = scaled(prim == PRIM_LOG ? 1 : M_LOG2E, reciprocal(above(0, a)));
        return monotone(prim, above(0, a));
    case PRIM_LOG1P:
        *slope = reciprocal(shifted(1, above(-1, a)));
        return monotone(prim, above(-1, a));
    case PRIM_SIN:
    case PRIM_COS:
        *slope = prim == PRIM_SIN ? wave(PRIM_COS, a) : range_negate(wave(PRIM_SIN, a));
        return wave(prim, a);
    case PRIM_TAN:
        if (holds_phase(a, M_PI_2, M_PI))
            return *slope = WHOLE_LINE;
        y = monotone(prim, a);
        *slope = shifted(1, range_power(y, 2));
        return y;
    case PRIM_ATAN:
        *slope = reciprocal(shifted(1, range_power(a, 2)));
        return monotone(prim, a);
    case PRIM_TANH:
        y = monotone(prim, a);
        *slope = shifted(1, range_negate(range_power(y, 2)));
        return y;
    case PRIM_ERF:
        *slope = scaled(M_2_SQRTPI, monotone(PRIM_EXP, range_negate(range_power(a, 2))));
        return monotone(prim, a);
    case PRIM_SIGMOID:
        y = monotone(prim, a);
        *slope = shifted(0.25, range_negate(range_power(shifted(-0.5, y), 2)));
        return y;
    case PRIM_SOFTPLUS:
        *slope = monotone(PRIM_SIGMOID, a);
        return monotone(prim, a);
    case PRIM_LGAMMA:
        return log_gamma(a, slope);
    default:
        return *slope = WHOLE_LINE;
    }
}

Range range_apply(Prim prim, Range a, Range b, Range slopes[static 2])
{
    slopes[0] = range_at(prim == PRIM_NEG ? -1 : 1);
    slopes[1] = range_at(prim == PRIM_ADD ? 1 : prim == PRIM_SUB ? -1 : 0);
    switch (prim) {
    case PRIM_COPY:
        return a;
    case PRIM_NEG:
        return range_negate(a);
    case PRIM_ADD:
        return range_add(a, b);
    case PRIM_SUB:
        return range_add(a, range_negate(b));
    case PRIM_MUL:
    case PRIM_SCALE:
        slopes[0] = b;
        slopes[1] = a;
        return range_multiply(a, b);
    case PRIM_DIV:
        slopes[0] = reciprocal(b);
        slopes[1] = range_negate(range_multiply(a, range_power(b, -2)));
        return range_multiply(a, slopes[0]);
    case PRIM_POW:
        return power(a, b, slopes);
    default:
        return function_of_one(prim, a, slopes);
    }
}
