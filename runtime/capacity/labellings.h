/* runtime/capacity/labellings.h: distinct labellings of some points, and the sets they shatter. */
#ifndef HYPO_LABELLINGS_H
#define HYPO_LABELLINGS_H

#include "runtime/capacity/subject.h"

/* Fill in the first two fields and zero the rest. */
typedef struct {
    size_t points;
    size_t width; /* of the member that is kept with each labelling; 0 to keep none */
    size_t count;
    VECTOR(uint64_t) bits;
    VECTOR(double) members;
    uint32_t *table;
    size_t table_size;
} Labellings;

static inline uint64_t *labelling_at(const Labellings *all, size_t i)
{
    return all->bits.items + i * words_for(all->points);
}

/* Does nothing if it is there already. */
bool labellings_add(Context *cx, Labellings *all, const uint64_t *bits, const double *member);
void labellings_free(Labellings *all);

enum { MOST_SHATTERED = 32 }; /* a table has fewer than 2^32 rows */

typedef struct {
    size_t count, points[MOST_SHATTERED];
    bool largest; /* the search ended, so no larger set is shattered, unless `goal` was reached */
} Shattered;

/* Looks for the largest shattered set, until it has `goal` points or has taken about `steps`. */
bool labellings_shatter(Context *cx, const Labellings *all, double goal, double steps,
                        Shattered *best);

#endif
