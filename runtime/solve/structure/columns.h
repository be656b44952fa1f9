/* runtime/solve/structure/columns.h: coordinates in which the columns of a design are well apart.
 *
 * Normal equations lose a column that nearly lies among the others, as timestamps do beside a
 * bias. Each such column is replaced by what is left of it, and only those are stored. Parameters
 * are w = T v, where T is the identity but for the replaced columns. */
#ifndef HYPO_COLUMNS_H
#define HYPO_COLUMNS_H

#include "runtime/solve/batch.h"
#include "runtime/solve/space.h"
#include "runtime/solve/structure/design.h"

#define NULL_COLUMN 1.4e-14 /* the share that rounding leaves of a column that the others span */
#define FAINT_COLUMN 1e-11

/* Where a design keeps a column of which the others leave less than this share, one that counts as
 * their combination may just be fainter still. Nothing is exact or converged then. The square of a
 * timestamp is as much fainter than the timestamp as that is than 1. */
static inline double faint_column(const Structure *structure)
{
    return structure->computes_features ? 1e-6 : FAINT_COLUMN;
}

enum { MOST_REPLACED = 256 };

typedef struct {
    size_t index;
    double *direction; /* its column of T */
    double *column;    /* of the design times T */
} Replaced;

typedef struct {
    Formula *formula;
    const Batch *batch;
    const Space *space;
    size_t p, k;
    const double *holds;       /* see columns_find */
    double *norms, *raw_norms; /* in the new coordinates, with holds; and as they came */
    Replaced *replaced;
    size_t replaced_count;
    size_t faint; /* how many of them: see FAINT_COLUMN */
    bool spanned; /* some column counts as a combination of the others */
    bool unseen;  /* there were too many weak ones to look at them all */
    double *spare, *spare_column;
} Columns;

/* What is left of a column beside a faint one may be no more than the rounding of that. */
static inline bool columns_are_blurred(const Columns *columns)
{
    return columns->faint + columns->spanned > 1 || columns->unseen;
}

/* A symmetric matrix, factored with a unit diagonal and the least ridge that lets it. */
typedef struct {
    size_t p;
    double *lower, *scales;
} Normal;

/* `matrix` is spoilt. Where it is not finite, neither are the solutions. */
void normal_factor(const Context *cx, double *matrix, Normal *factor);
void normal_solve(const Normal *factor, double *vector);

/* `holds` may be NULL. It is what each parameter adds to the diagonal of the Gram matrix, for the
 * penalty or the set that holds it back: such a column cannot stand in for another. */
bool columns_find(Context *cx, Arena *arena, Formula *formula, const Problem *problem,
                  const double *holds, Columns *columns);

/* In place: T v, T' g, and T' M T. */
void columns_expand(const Columns *columns, double *v);
void columns_contract(const Columns *columns, double *g);
void columns_contract_matrix(const Columns *columns, double *matrix);

/* As design_times, design_transposed and design_gram, in the new coordinates. */
bool columns_times(Context *cx, const Columns *columns, const double *v, double *products);
bool columns_transposed(Context *cx, const Columns *columns, const double *u, double *sum);
bool columns_gram(Context *cx, const Columns *columns, const double *middles, double *gram);

#endif
