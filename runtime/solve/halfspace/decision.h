/* runtime/solve/halfspace/decision.h: a loss that sees the parameters only through one decision on
 * linear scores: a comparison, a sign, or which of several is greatest.
 *
 * Each example has a cheapest outcome, its target. Its leads are the amounts, affine in the
 * parameters, by which the target beats the other outcomes. */
#ifndef HYPO_DECISION_H
#define HYPO_DECISION_H

#include "runtime/solve/solver.h"

/* Losses of the leads that a gradient or a linear program can follow. */
typedef enum { SURROGATE_LOGISTIC, SURROGATE_HINGE, SURROGATE_SIGMOID, SURROGATE_COUNT } Surrogate;

/* How a lead must stand. */
typedef enum { LEAD_IGNORED, LEAD_NOT_NEGATIVE, LEAD_POSITIVE } Demand;

typedef struct {
    bool found; /* if not, the rest is empty */
    size_t lead_count;
    Formula *leads;
    /* Free of parameters: the least loss of any outcome, the stake (what missing the target costs
     * at least), and a Demand for each lead. */
    Formula *terms;
    Formula *surrogates[SURROGATE_COUNT];
} Decision;

enum { TERM_LEAST, TERM_STAKE, TERM_DEMANDS };

const Decision *decision_of(Context *cx, Formula *loss);

/* The leads and terms of a sample. */
typedef struct {
    const Problem *problem;
    const Decision *decision;
    double *terms;         /* by example */
    double *leads, *rates; /* by example: room for the leads, and for their change along a line */
} Contest;

static inline const double *contest_terms(const Contest *contest, size_t example)
{
    return contest->terms + example * (TERM_DEMANDS + contest->decision->lead_count);
}

bool contest_leads(Context *cx, const Contest *contest, const Batch *batch, const double *w,
                   double *leads);

/* Looks for parameters that meet every demand, by linear programming, and sets `found`. Of the
 * parameter sets it keeps only the bounds on single entries. */
bool contest_separate(Context *cx, const Contest *contest, double *w, bool *found, size_t *rounds);

#endif
