/* runtime/array/special.c: see special.h. */
#include "runtime/array/special.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_log.h>
#include <math.h>
#include <string.h>

#include "runtime/array/primitive.h"

static unsigned long next_bits(void *random)
{
    return random_bits(random) >> 32;
}

static double next_uniform(void *random)
{
    return random_uniform(random);
}

static gsl_rng seeded(double x, Random *random)
{
    static const gsl_rng_type type = {
        .max = UINT32_MAX, .get = next_bits, .get_double = next_uniform};
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    *random = random_stream(bits, 0);
    return (gsl_rng){&type, random};
}

/* The chance that a gamma draw is above x, or with a side of -1 below it. For a large shape GSL is
 * off by up to 0.005 just below the mean, so there it is the expansion of Temme 1979. */
static double gamma_side(double x, double a, double side)
{
    if (a < 2000 || x <= a / 2 || x >= 2 * a)
        return side > 0 ? gsl_cdf_gamma_Q(x, a, 1) : gsl_cdf_gamma_P(x, a, 1);
    double excess = (x - a) / a, eta = copysign(sqrt(-2 * gsl_sf_log_1plusx_mx(excess)), excess);
    double first =
        fabs(eta) < 1e-3 ? -1.0 / 3 + eta / 12 - 2 * eta * eta / 135 : 1 / excess - 1 / eta;
    double second = -1.0 / 540 - eta / 288 + eta * eta / 378;
    double rest = exp(-a * eta * eta / 2) / sqrt(2 * M_PI * a) * (first + second / a);
    return erfc(side * eta * sqrt(a / 2)) / 2 + side * rest;
}

/* GSL's rounding can pass 0 or 1. NaN stays, where it has given up. */
static double beta_cdf(double x, double a, double b)
{
    double p = gsl_cdf_beta_P(x, a, b);
    return p < 0 ? 0 : p > 1 ? 1 : p;
}

/* With very many degrees of freedom GSL's series overflows, and the normal is exact to a double.
 * Above 30 it takes an expansion that keeps only six digits in the tail. It also squares x, so far
 * out the tail is continued as the power of x that it has become. */
static double student_t_cdf(double x, double degrees)
{
    const double far = 1e100;
    if (isinf(x) || degrees > 1e23)
        return gsl_cdf_ugaussian_P(x);
    if (x * x < degrees / 2)
        return gsl_cdf_tdist_P(x, degrees);
    double near = fmin(fabs(x), far);
    double tail = beta_cdf(degrees / (degrees + near * near), degrees / 2, 0.5) / 2 *
                  pow(near / fabs(x), degrees);
    return x < 0 ? tail : 1 - tail;
}

/* The method of Marsaglia and Tsang 2000. GSL's has it too, but from a normal draw of 32 bits, so
 * that a hundred of a million outcomes come twice. */
static double gamma_draw(const gsl_rng *rng, double a)
{
    if (a < 1) {
        double shrink = pow(gsl_rng_uniform_pos(rng), 1 / a);
        return shrink * gamma_draw(rng, a + 1);
    }
    double centre = a - 1.0 / 3, step = 1 / (3 * sqrt(centre));
    for (;;) {
        double z = gsl_ran_ugaussian_ratio_method(rng), root = 1 + step * z;
        double cube = root * root * root, u = gsl_rng_uniform_pos(rng);
        if (root > 0 && (u < 1 - 0.0331 * (z * z) * (z * z) ||
                         log(u) < z * z / 2 + centre * (1 - cube + log(cube))))
            return centre * cube;
    }
}

/* GSL computes with the count as an int, which overflows near its limit, so a large one is first
 * halved: the middle one of n uniform draws is a beta draw, and p falls on one side of it. */
static double binomial_draw(const gsl_rng *rng, double n, double p)
{
    double successes = 0;
    while (n > 1 << 24) {
        double rank = floor(n / 2) + 1, middle = gsl_ran_beta(rng, rank, n + 1 - rank);
        successes += middle < p ? rank : 0;
        n = middle < p ? n - rank : rank - 1;
        p = middle < p ? (p - middle) / (1 - middle) : p / middle;
    }
    return successes + gsl_ran_binomial(rng, p, (unsigned)n);
}

/* X(name, value). The loops do not end on bad parameters, which an arm not taken may have. GSL's
 * counts are unsigned ints, and it leaves it to the caller that they do not overflow. */
#define SAMPLERS(X)                                                                                \
    X(gamma_draw, a > 0 && a < INFINITY ? gamma_draw(&rng, a) : NAN)                               \
    X(poisson_draw, a >= 0 && a <= INT32_MAX ? gsl_ran_poisson(&rng, a) : NAN)                     \
    X(binomial_draw, a >= 0 && a <= INT32_MAX && b >= 0 && b <= 1 ? binomial_draw(&rng, a, b) : NAN)
#define FUNCTIONS(X)                                                                               \
    X(normal_cdf, gsl_cdf_ugaussian_P(x))                                                          \
    X(normal_quantile, gsl_cdf_ugaussian_Pinv(x))                                                  \
    X(gamma_cdf, x == INFINITY ? 1 : gamma_side(x, a, -1))                                         \
    X(gamma_tail, a == INFINITY ? 1 : x == INFINITY ? 0 : gamma_side(x, a, 1))                     \
    X(beta_cdf, beta_cdf(x, a, b))                                                                 \
    X(student_t_cdf, student_t_cdf(x, a))

#define AS_NUMBER(name, value) SPECIAL_##name,
#define AS_NAME(name, value) #name,
#define AS_CASE(name, value)                                                                       \
    case SPECIAL_##name:                                                                           \
        return value;

enum { SAMPLERS(AS_NUMBER) FUNCTIONS(AS_NUMBER) };

static const char *const names[] = {SAMPLERS(AS_NAME) FUNCTIONS(AS_NAME)};

const char *special_name(size_t start)
{
    return start < COUNT_OF(names) ? names[start] : NULL;
}

bool special_named(const char *name, size_t *start)
{
    for (*start = 0; *start < COUNT_OF(names); ++*start)
        if (strcmp(names[*start], name) == 0)
            return true;
    return false;
}

static double sampled(size_t which, double x, double a, double b)
{
    Random random;
    gsl_rng rng = seeded(x, &random);
    switch (which) {
        SAMPLERS(AS_CASE)
    default:
        return NAN;
    }
}

static double special(size_t which, double x, double a, double b)
{
    if (isnan(x) || isnan(a) || isnan(b))
        return NAN;
    switch (which) {
        FUNCTIONS(AS_CASE)
    default:
        return sampled(which, x, a, b);
    }
}

/* Each operand has the result's shape, or is one number. */
bool run_special(const Call *call)
{
    for (size_t i = 0; i < call->out.count; i++) {
        for (size_t lane = 0; lane < call->out.lanes; lane++) {
            double in[3];
            for (int k = 0; k < 3; k++)
                in[k] = operand_get(&call->in[k], call->in[k].count > 1 ? i : 0, lane);
            operand_set(&call->out, i, lane, special(call->op->start, in[0], in[1], in[2]));
        }
        if (i % 4096 == 4095 && !keep_going(call->cx))
            return false;
    }
    return true;
}
