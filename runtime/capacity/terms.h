/* runtime/capacity/terms.h: scalars multiplied out, as sums of products of atoms.
 *
 * An atom is a scalar that is not taken apart. None depends on both the example and the moving
 * parameters, so each term is a function of the parameters times a feature of the example. */
#ifndef HYPO_TERMS_H
#define HYPO_TERMS_H

#include "runtime/capacity/ceiling.h"

enum { MOST_ATOMS = 6 };

/* The atoms fall, and end with zeros. A negative one is the reciprocal of its opposite. */
typedef struct {
    Wire atoms[MOST_ATOMS];
    uint16_t powers[MOST_ATOMS];
} Monomial;

typedef struct {
    Monomial monomial;
    double coefficient; /* exact; or NaN, for one that would have been rounded */
} Term;

typedef struct {
    Term *terms;
    size_t count;
    bool found;
} Sum;

typedef struct {
    const View *view;
    Arena arena; /* its `failed` is the only sign of an error */
    Sum *sums;   /* by wire */
    size_t terms;
} Expansion;

/* Multiplies out all that the output needs, as far as the limit on terms allows. */
bool expansion_open(Expansion *expansion, const View *view);
/* The left side of a comparison minus the right. */
Sum expansion_gap(Expansion *expansion, Wire comparison);

static inline Wire atom_wire(Wire atom)
{
    return atom < 0 ? -atom : atom;
}

/* The atoms that vary with the example, or else the others. */
Monomial monomial_part(const View *view, const Monomial *monomial, bool varying);
bool monomial_moves(const View *view, const Monomial *monomial);

/* The distinct parts of one kind among the moving terms. */
Sum distinct_parts(Expansion *expansion, const Sum *sums, size_t count, bool varying);

/* NaN where the result would be rounded. */
double exact_sum(double a, double b);
double exact_product(double a, double b);

/* A bound on the dimension of the space in which the moving terms of all the sums lie, as functions
 * of the example. */
size_t expansion_rank(Expansion *expansion, const Sum *sums, size_t count);

#endif
