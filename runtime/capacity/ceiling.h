/* runtime/capacity/ceiling.h: proved upper bounds on the number of labellings of m points.
 *
 * They hold for the formula over the real numbers, wherever it is defined there. Each argument that
 * applies adds a Proof, a product of counts, and the least product is the bound. */
#ifndef HYPO_CEILING_H
#define HYPO_CEILING_H

#include "runtime/capacity/subject.h"

/* More than the rounding error of the logarithm of a count. */
#define ROUNDED_UP(x) ((x) * (1 + 1e-12))

/* With n = tests * m: */
typedef enum {
    COUNT_SAUER,  /* C(n, 0) + ... + C(n, dimension) (Sauer 1972) */
    COUNT_COVER,  /* twice that for n - 1 and dimension - 1 (Cover 1965) */
    COUNT_WARREN, /* sign patterns of n polynomials of `degree` in `dimension` variables */
    COUNT_CHAINS, /* the union of `dimension` families of nested sets */
} CountKind;

typedef struct {
    CountKind kind;
    double tests, dimension, degree, times; /* the count is raised to the power `times` */
} Count;

typedef struct {
    const char *reason;
    double log_cases;    /* a constant factor */
    size_t first, count; /* among the ceiling's counts */
} Proof;

typedef struct {
    VECTOR(Proof) proofs;
    VECTOR(Count) counts;
    double points; /* more than so many give no more labellings */
    double vc;     /* an upper bound, or infinity */
    const char *vc_reason;
    bool two_valued; /* as in Unrolled */
} Ceiling;

/* Free it after a failure too. */
bool ceiling_find(Context *cx, const Subject *subject, Ceiling *ceiling);
void ceiling_free(Ceiling *ceiling);

/* The logarithm of the bound, rounded up; infinity if the VC dimension has no bound. */
double ceiling_log_growth(const Ceiling *ceiling, double m, const char **reason);
double log_sauer(double n, double dimension);

/* For the arguments. A count joins the latest proof. */
bool proof_begin(Context *cx, Ceiling *ceiling, const char *reason, double log_cases);
bool proof_add(Context *cx, Ceiling *ceiling, Count count);

/* One way to look at a formula: some parameters move freely, and the others are fixed, in each of
 * exp(log_cases) ways. */
typedef struct {
    const Unrolled *unrolled;
    const Scalars *scalars;
    const uint32_t *uses;
    int moving; /* ON_PARAMETERS or ON_CONTINUOUS */
    double log_cases;
    Ceiling *ceiling;
} View;

static inline bool view_moves(const View *view, Wire wire)
{
    return scalar_at(view->scalars, wire)->depends & view->moving;
}

static inline bool view_varies(const View *view, Wire wire)
{
    return scalar_at(view->scalars, wire)->depends & ON_EXAMPLE;
}

bool prove_by_layers(const View *view);      /* layers.c */
bool prove_by_comparisons(const View *view); /* comparisons.c */

#endif
