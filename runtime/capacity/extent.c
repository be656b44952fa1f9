/* runtime/capacity/extent.c: see extent.h. */
#include "runtime/capacity/extent.h"

#include <float.h>

static const Extent anything = {-INFINITY, INFINITY, false};

Extent extent_hull(Extent a, Extent b)
{
    return (Extent){fmin(a.low, b.low), fmax(a.high, b.high), a.defined && b.defined};
}

/* An end that came out as inf - inf is not known. */
static Extent between(double low, double high, bool defined)
{
    return (Extent){isnan(low) ? -INFINITY : low, isnan(high) ? INFINITY : high, defined};
}

static Extent widened(Extent a, double floor, double ceiling)
{
    const double error = 8 * DBL_EPSILON;
    Extent wide = between(a.low - error * fabs(a.low) - DBL_MIN,
                          a.high + error * fabs(a.high) + DBL_MIN, a.defined);
    return (Extent){fmax(wide.low, floor), fmin(wide.high, ceiling), a.defined};
}

/* For a function that rises with each operand. */
static Extent rising(Prim prim, Extent a, Extent b)
{
    return between(prim_on_numbers(prim, a.low, b.low, 0), prim_on_numbers(prim, a.high, b.high, 0),
                   a.defined && b.defined);
}

static Extent corners(Prim prim, Extent a, Extent b, bool defined)
{
    Extent all = {INFINITY, -INFINITY, defined && a.defined && b.defined};
    for (int i = 0; i < 4; i++) {
        double x = prim_on_numbers(prim, i & 1 ? a.low : a.high, i & 2 ? b.low : b.high, 0);
        all = extent_hull(all, between(x, x, true));
    }
    return all;
}

static Extent magnitude(Extent a)
{
    return (Extent){fmax(0, fmax(a.low, -a.high)), extent_size(a), a.defined};
}

static bool holds_zero(Extent a)
{
    return a.low <= 0 && a.high >= 0;
}

static Extent truth(bool surely, bool surely_not)
{
    return (Extent){surely, !surely_not, true};
}

static bool is_zero(Extent a)
{
    return extent_is_point(a) && a.low == 0;
}

static Extent from_edge(Prim prim, Extent a, double edge)
{
    bool defined = a.defined && (a.low > edge || (prim == PRIM_SQRT && a.low == edge));
    Extent inside = {fmax(a.low, edge), fmax(a.high, edge), defined};
    return rising(prim, inside, inside);
}

static Extent power(Extent a, Extent b)
{
    bool whole = extent_is_point(b) && b.low == floor(b.low);
    bool even = whole && fmod(b.low, 2) == 0, pole = b.low < 0 && holds_zero(a);
    if (pole || (!whole && a.low < 0))
        return anything;
    return widened(corners(PRIM_POW, even ? magnitude(a) : a, b, true),
                   even || a.low >= 0 ? 0 : -INFINITY, INFINITY);
}

static Extent logic(Prim prim, Extent a, Extent b)
{
    bool defined = a.defined && b.defined;
    switch (prim) {
    case PRIM_LT:
        return truth(defined && a.high < b.low, defined && a.low >= b.high);
    case PRIM_LE:
        return truth(defined && a.high <= b.low, a.low > b.high);
    case PRIM_EQ:
        return truth(false, a.low > b.high || b.low > a.high);
    case PRIM_NE:
        return truth(a.low > b.high || b.low > a.high, false);
    case PRIM_NOT:
        return truth(is_zero(a), !holds_zero(a));
    case PRIM_AND:
        return truth(!holds_zero(a) && !holds_zero(b), is_zero(a) || is_zero(b));
    default:
        return truth(!holds_zero(a) || !holds_zero(b), is_zero(a) && is_zero(b));
    }
}

Extent extent_apply(Prim prim, Extent a, Extent b, Extent c)
{
    if (prim == PRIM_SELECT)
        return is_zero(a) ? c : holds_zero(a) ? extent_hull(b, c) : b;
    if (prim_arity(prim) == 1)
        b = a;
    if (extent_is_point(a) && extent_is_point(b))
        return extent_of(prim_on_numbers(prim, a.low, b.low, 0));
    switch (prim) {
    case PRIM_NEG:
        return (Extent){-a.high, -a.low, a.defined};
    case PRIM_ABS:
        return magnitude(a);
    case PRIM_SUB:
        return between(a.low - b.high, a.high - b.low, a.defined && b.defined);
    case PRIM_MUL:
    case PRIM_SCALE:
        return corners(PRIM_SCALE, a, b, true);
    case PRIM_DIV:
        return holds_zero(b) ? anything : corners(prim, a, b, true);
    case PRIM_MOD:
        return (Extent){fmin(b.low, 0), fmax(b.high, 0), a.defined && b.defined && !holds_zero(b)};
    case PRIM_POW:
        return power(a, b);
    case PRIM_COPY:
    case PRIM_SIGN:
    case PRIM_FLOOR:
    case PRIM_CEIL:
    case PRIM_ROUND:
    case PRIM_RELU:
    case PRIM_ADD:
    case PRIM_MIN:
    case PRIM_MAX:
        return rising(prim, a, b);
    case PRIM_SQRT:
        return from_edge(prim, a, 0);
    case PRIM_LOG:
    case PRIM_LOG2:
    case PRIM_LOG1P:
        return widened(from_edge(prim, a, prim == PRIM_LOG1P ? -1 : 0), -INFINITY, INFINITY);
    case PRIM_EXP:
    case PRIM_SOFTPLUS:
    case PRIM_SIGMOID:
        return widened(rising(prim, a, a), 0, prim == PRIM_SIGMOID ? 1 : INFINITY);
    case PRIM_TANH:
    case PRIM_ERF:
        return widened(rising(prim, a, a), -1, 1);
    case PRIM_ATAN:
        return widened(rising(prim, a, a), -2, 2);
    case PRIM_SIN:
    case PRIM_COS:
        return (Extent){-1, 1, a.defined};
    default:
        return prim == PRIM_NOT || (prim >= PRIM_LT && prim <= PRIM_OR) ? logic(prim, a, b)
                                                                        : anything;
    }
}
