/* interp/history.h: the rows that a value was made from. A row is the hash of its source and its
 * number there, so it stays the same row through slicing and through reading a file again. */
#ifndef HYPO_HISTORY_H
#define HYPO_HISTORY_H

#include "interp/value.h"

enum { HISTORY_PRINTS = 128 };

typedef struct {
    uint64_t source;
    size_t words;
    uint64_t *bits; /* one for each row */
} SourceRows;

typedef struct {
    Object object;
    VECTOR(SourceRows) sources;
    double *prints; /* HISTORY_PRINTS slots, with that of a row or 0; or NULL */
    double choices; /* the rows also chose the class, which divides a bound's delta by this; or 0 */
    bool running;   /* it is that of a call of an algorithm, which has not yet returned */
} History;

/* The rows of every sample, class and hypothesis that the values hold or refer to, also through
 * the functions among them. The caller drops it. */
History *history_of(Vm *vm, const Value *values, size_t count);

/* How many rows a history has, and how many of them another has too. */
size_t history_count(const History *history);
size_t history_shared(const History *a, const History *b);
/* The rows of a sample itself, without those that went into its numbers. */
History *history_of_rows(Vm *vm, Value sample);
/* A hash above 0 of what one example holds, by which a copy in another source is known. */
double example_print(Value sample, size_t position);

/* Takes `v`. If it is a hypothesis, it comes back knowing of these rows too. */
Value with_history(Vm *vm, Value v, History *history);

/* The list of the histories of the algorithms that are running, or NIL. A class that is made now
 * may depend on their rows in ways that no walk can see, so once they return it counts as theirs.
 */
Value running_histories(Vm *vm);

/* Takes `v`. If it is an array, it comes back as a view that leads a walk to `origin`: to a
 * history for a vector of parameters, or to a sample for an array with one item for each example.
 */
Value with_origin(Vm *vm, Value v, Value origin);
/* Makes the rows of a new sample known as those that `xs`, or else `ys`, was taken from. */
bool inherit_rows(Vm *vm, Value sample, Value xs, Value ys);

#endif
