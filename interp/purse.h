/* interp/purse.h: references that a thread has done with, and keeps for its next need.
 *
 * The workers of `repeat` all use the same functions, classes and sets, and would pass the counts
 * of those from core to core at every call. With a purse, a worker seldom writes to one. An
 * object's `owners` includes the spare references, so ask has_one_owner rather than reading it. */
#ifndef HYPO_PURSE_H
#define HYPO_PURSE_H

#include "interp/value.h"

enum { PURSE_BITS = 10 };

typedef struct {
    Object *object;
    size_t count; /* 0 where the place is free */
} Spare;

typedef struct {
    Spare spares[1 << PURSE_BITS];
} Purse;

/* Threads may share objects from the first of these calls to the second, which releases all that
 * the purses hold and frees them. It takes NULL. */
Purse *purses_open(Context *cx, size_t count);
void purses_close(Purse *purses, size_t count);

/* Sets the purse of this thread, which may be NULL, and gives the one before. */
Purse *purse_use(Purse *purse);

#endif
