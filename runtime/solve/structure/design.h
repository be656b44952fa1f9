/* runtime/solve/structure/design.h: the scores of a formula (structure.h) as a matrix that is never
 * stored.
 *
 * Example i has the k scores A_i w + c_i, where A_i is k x p. Arrays here go row by row and by
 * position in the batch. The batch's weights play no part, and no example is rejected. All is
 * computed in 64 bits by the engine, on all cores. The formula must have scores. */
#ifndef HYPO_DESIGN_H
#define HYPO_DESIGN_H

#include "runtime/solve/structure/structure.h"

/* Every A_i (m x k x p) and c_i (m x k). For a few examples at a time, if there are many. */
bool design_rows(Context *cx, Formula *formula, const Batch *batch, double *rows, double *offsets);

/* The structure's features, m x width, likewise. */
bool design_features(Context *cx, Formula *formula, const Batch *batch, double *features);

/* A_i w + c_i, m x k. With w = 0 these are the offsets. */
bool design_scores(Context *cx, Formula *formula, const Batch *batch, const double *w,
                   double *scores);

/* A_i v, m x k, with no offset added or taken away. */
bool design_times(Context *cx, Formula *formula, const Batch *batch, const double *v,
                  double *products);

/* The sum of A_i' u_i, p numbers; u is m x k. */
bool design_transposed(Context *cx, Formula *formula, const Batch *batch, const double *u,
                       double *sum);

/* The sum of A_i' C_i A_i, p x p; `middles` holds the symmetric C_i, m x k x k. */
bool design_gram(Context *cx, Formula *formula, const Batch *batch, const double *middles,
                 double *gram);

/* Where the structure has features, such a sum is made of blocks: a width x width matrix for each
 * pair of scores j <= l. These count their numbers, and lay them out as the p x p matrix. */
size_t block_numbers(const Structure *structure);
void blocks_unpack(const Structure *structure, const double *blocks, double *matrix);

/* For Derive functions. */

/* The blocks, from a vector with one factor for each pair of scores. */
NodeId blocks_node(Context *cx, Graph *graph, NodeId pairs, NodeId features);
/* An affine node without its offset; and its offset alone. */
NodeId linear_part(Context *cx, Graph *graph, NodeId affine);
NodeId offset_part(Context *cx, Graph *graph, NodeId affine);
/* The scores from other features, and the parameters from `start`, which lie score by score. */
NodeId scores_of(Context *cx, Graph *graph, const Structure *structure, size_t start,
                 NodeId features);
/* The gradient of one entry of a vector. */
NodeId entry_gradient(Context *cx, Formula *formula, NodeId vector, size_t entry);
/* Vectors end to end; a NO_NODE among them gives NO_NODE. */
NodeId joined(Context *cx, Graph *graph, const NodeId *vectors, size_t count);
NodeId flattened(Context *cx, Graph *graph, NodeId node);
NodeId total_outer(Context *cx, Graph *graph, NodeId a, NodeId b);
/* The same values in a node that varies, since a plan fills rows only for those. */
NodeId for_each_example(Context *cx, Graph *graph, NodeId node);
/* A 64-bit plan, or NULL if an output is NO_NODE; and the `free` of a Derive that makes one. */
Plan *derived_plan(Context *cx, Formula *formula, const NodeId *outputs, size_t count,
                   NodeId fault);
void derived_plan_free(void *plan);

#endif
