/* runtime/capacity/subject.h: a class whose capacity is asked for, and its one yes-or-no output. */
#ifndef HYPO_SUBJECT_H
#define HYPO_SUBJECT_H

#include "runtime/capacity/scalars.h"

/* What counts as a yes. */
typedef enum {
    YES_IF_SECOND,   /* the prediction is the second of two labels */
    YES_IF_POSITIVE, /* the prediction, one number from an infinite set, is above 0 */
    YES_IF_MISTAKE,  /* the prediction is not the example's label */
} Reading;

typedef struct {
    Formula *formula; /* of the prediction; NULL if it could not be compiled */
    /* The predictions of member `w`, for a class with no formula or after the formula's fault. */
    bool (*predict)(void *caller, const double *w, const double *points, size_t count, double *out);
    void *caller;
    Space parameters, domain;
    Reading reading;
    double second; /* YES_IF_SECOND: that label's cell */
} Subject;

typedef struct {
    Scalars scalars;
    bool usable; /* if not, nothing is known of the formula */
    Wire output;
    bool two_valued; /* the prediction itself has at most two values */
    Wire *scores;    /* where a mistake means that the label's score does not lead; else NULL */
    size_t score_count;
} Unrolled;

/* Free it after a failure too. The subject must outlive it. */
bool subject_unroll(Context *cx, const Subject *subject, Unrolled *unrolled);
void unrolled_free(Unrolled *unrolled);

static inline size_t words_for(size_t bits)
{
    return bits / 64 + (bits % 64 > 0 || bits == 0);
}

static inline bool bit_at(const uint64_t *bits, size_t i)
{
    return bits[i / 64] >> i % 64 & 1;
}

static inline void flip_bit(uint64_t *bits, size_t i)
{
    bits[i / 64] ^= (uint64_t)1 << i % 64;
}

/* Points as rows of cells, with room to label them. */
typedef struct {
    const Subject *subject;
    size_t count;
    double *cells, *outputs;
    uint64_t *labels;
} Points;

/* The caller fills the cells, and may lower the count. Free them after a failure too. */
bool points_new(Context *cx, const Subject *subject, size_t count, Points *points);
void points_free(Points *points);

static inline void points_swap(Points *a, Points *b)
{
    Points kept = *a;
    *a = *b;
    *b = kept;
}

static inline double *point_cells(const Points *points, size_t i)
{
    return points->cells + i * points->subject->domain.count;
}

/* Sets `labels` to what member `w` says of each point, by the class's own formula. With `accepted`,
 * a member that the formula rejects clears that, and is no error. */
bool points_label(Context *cx, Points *points, const double *w, bool *accepted);

#endif
