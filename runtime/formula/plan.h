/* runtime/formula/plan.h: chosen nodes of a graph, made ready to run over a batch in tiles.
 *
 * A plan does not change once made and does not refer to its graph, so several threads may run it
 * at once. Its results have the same bits for any number of threads. */
#ifndef HYPO_PLAN_H
#define HYPO_PLAN_H

#include "runtime/array/batch.h"
#include "runtime/formula/graph.h"

typedef struct Plan Plan;

/* `fault` is NO_NODE, or one number that is not 0 for an example that the formula rejects. */
Plan *plan_new(Context *cx, const Graph *graph, const NodeId *outputs, size_t count, NodeId fault,
               Precision precision);
void plan_free(Plan *plan);

/* Fills one result for each output; only their data and precision are read, and precisions may
 * differ from the plan's. A result with room for the batch, row by row, is needed where the node
 * varies. `parameters` may be NULL if none is used. Draws are a function of `key` and the position
 * in the batch. A rejected example is an error with the first such position in cx->fault.row. */
bool plan_run(Context *cx, const Plan *plan, const Tensor *parameters, const Batch *batch,
              uint64_t key, const Tensor *results);

#endif
