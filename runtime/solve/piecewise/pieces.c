/* runtime/solve/piecewise/pieces.c: what is done with pieces once algebra.c has found them. */
#include "runtime/solve/piecewise/pieces.h"

#include <math.h>
#include <string.h>

void pieces_free(Pieces *pieces)
{
    mem_free(pieces->first_terms.items);
    mem_free(pieces->first_pieces.items);
    mem_free(pieces->lines.items);
}

bool pieces_select(Context *cx, const Pieces *all, const uint32_t *positions, size_t count,
                   Pieces *some)
{
    *some = (Pieces){.examples = count, .k = all->k};
    bool ok = PUSH(cx, &some->first_terms, 0) && PUSH(cx, &some->first_pieces, 0);
    for (size_t n = 0; ok && n < count; n++) {
        const size_t *terms = all->first_terms.items + positions[n];
        for (size_t t = terms[0]; ok && t < terms[1]; t++) {
            const double *end = pieces_line(all, all->first_pieces.items[t + 1]);
            for (const double *x = pieces_line(all, all->first_pieces.items[t]); ok && x < end; x++)
                ok = PUSH(cx, &some->lines, *x);
            ok = ok && PUSH(cx, &some->first_pieces, pieces_count(some));
        }
        ok = ok && PUSH(cx, &some->first_terms, some->first_pieces.count - 1);
    }
    return ok;
}

double pieces_steepest(const Pieces *pieces)
{
    double steepest = 0;
    for (const double *line = pieces->lines.items; line < pieces->lines.items + pieces->lines.count;
         line += pieces->k + 1)
        for (size_t c = 0; c < pieces->k; c++)
            steepest = fabs(line[c]) > steepest ? fabs(line[c]) : steepest;
    return steepest;
}
