/* runtime/points/trees.h: growing a decision tree, as in CART (Breiman and others 1984). */
#ifndef HYPO_TREES_H
#define HYPO_TREES_H

#include "runtime/base/memory.h"
#include "runtime/points/points.h"

typedef struct {
    Points rows;
    const double *weights; /* above 0 */
    Points targets;        /* for each row the position of its label, or the numbers to predict */
    size_t labels;         /* how many there are, or 0 for numbers */
    double depth;          /* the most forks on a path */
    double leaf;           /* the least weight of a leaf */
} TreeTask;

/* A point goes on to fork `child`, or to the next if its feature is above the threshold. Children
 * come after their parent. A leaf is all zeros. */
typedef struct {
    double feature, threshold, child;
} Fork;

typedef struct {
    VECTOR(Fork) forks;
    double *leaves; /* for each row, the position of its leaf */
} DecisionTree;

/* Each fork makes the Gini impurity or the squared error least; of equal ones the first feature and
 * the lowest threshold win. `tree` starts zeroed, and the caller frees its parts in any case. */
bool grow_tree(Context *cx, const TreeTask *task, DecisionTree *tree);

#endif
