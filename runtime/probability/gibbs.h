/* runtime/probability/gibbs.h: Gibbs sampling of variables that each have finitely many values. */
#ifndef HYPO_GIBBS_H
#define HYPO_GIBBS_H

#include "runtime/base/memory.h"

/* The energy of each case of some variables, the last varying fastest. Variables count from 1. */
typedef struct {
    size_t arity;
    const double *variables, *energies;
} EnergyTable;

typedef struct {
    size_t variable_count, table_count;
    const double *sizes;
    const EnergyTable *tables;
} GibbsModel;

/* Sweep s updates every variable at the inverse temperature coldness[s]. The last state is kept,
 * and the `kept` - 1 before it that are `apart` sweeps from each other. */
typedef struct {
    size_t sweeps, kept, apart;
    const double *coldness;
} GibbsSchedule;

/* From a random state. Writes each kept state as the values' positions from 1, and fails if one has
 * infinite energy. */
bool gibbs_chain(Context *cx, const GibbsModel *model, const GibbsSchedule *schedule,
                 double *states);

#endif
