/* interp/distribution.h: distributions as values. What one can do is written in Hypo, as the record
 * of functions that is its law; see stdlib/probability/distributions.ml. */
#ifndef HYPO_DISTRIBUTION_H
#define HYPO_DISTRIBUTION_H

#include "interp/vm.h"

enum { CACHED_TRACES = 8 };

typedef struct {
    uint64_t class, loss; /* their serials, or 0 */
    Object *made;
} CachedTrace;

typedef struct {
    Object object;
    Tuple *law, *parameters; /* records; the parameters are its fields, and may be Symbols */
    Text *name;
    Tuple *arguments; /* those that are printed after the name, or NULL */
    /* What has been compiled of it, the latest first; under the interpreter's lock. */
    CachedTrace cache[CACHED_TRACES];
} Distribution;

extern const Type distribution_type;

static inline Distribution *as_distribution(Value v)
{
    return as_type(v, &distribution_type);
}

Value distribution_new(Vm *vm, Tuple *law, Tuple *parameters, Text *name, Tuple *arguments);

/* value_choose for two distributions. */
Value distribution_choose(Vm *vm, Value condition, const Distribution *then,
                          const Distribution *otherwise);

/* What was remembered under the two serials, which the caller drops; or NULL. What is remembered
 * must not hold the distribution. */
void *distribution_recall(Vm *vm, Distribution *distribution, uint64_t class, uint64_t loss);
void distribution_remember(Vm *vm, Distribution *distribution, CachedTrace entry);

#endif
