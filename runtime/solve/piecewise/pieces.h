/* runtime/solve/piecewise/pieces.h: a convex piecewise linear loss, written out for each example.
 *
 * An example's loss is a sum of terms, a term is the greatest of its pieces, and a piece is affine
 * in the example's k scores. */
#ifndef HYPO_PIECES_H
#define HYPO_PIECES_H

#include "runtime/solve/solver.h"

enum { MOST_SCORES = 256, MOST_DENSE_PARAMETERS = 3000 /* for a method that factors p x p */ };

typedef struct {
    size_t examples, k;
    VECTOR(size_t) first_terms;  /* of each example, and one past the end */
    VECTOR(size_t) first_pieces; /* of each term, likewise */
    VECTOR(double) lines;        /* k slopes and a level for each piece */
} Pieces;

/* A solver's `obstacle` and `inspect`, as far as the loss goes. */
const char *pieces_obstacle(const Structure *structure);
bool pieces_inspect(Context *cx, const Problem *problem, const char **obstacle);

/* Sets `convex` to whether every example's loss proved to be of that form; only then are the
 * pieces complete. The caller frees them in any case. */
bool pieces_find(Context *cx, const Problem *problem, size_t k, Pieces *pieces, bool *convex);
void pieces_free(Pieces *pieces);

/* The pieces of some examples. The caller frees them in any case. */
bool pieces_select(Context *cx, const Pieces *all, const uint32_t *positions, size_t count,
                   Pieces *some);
double pieces_steepest(const Pieces *pieces);

static inline size_t pieces_count(const Pieces *pieces)
{
    return pieces->lines.count / (pieces->k + 1);
}

static inline const double *pieces_line(const Pieces *pieces, size_t piece)
{
    return pieces->lines.items + piece * (pieces->k + 1);
}

static inline double line_at(const double *line, const double *scores, size_t k)
{
    double value = line[k];
    for (size_t c = 0; c < k; c++)
        value += line[c] * scores[c];
    return value;
}

#endif
