/* runtime/formula/recipe.h: how a plan computes a node, and which nodes it reads to do so. */
#ifndef HYPO_RECIPE_H
#define HYPO_RECIPE_H

#include "runtime/formula/build.h"
#include "runtime/formula/steps.h"

typedef struct {
    StepKind kind;
    NodeId lead; /* the node whose operation the step has */
    Prim prim;   /* which this may stand in for */
    int arity;
    const NodeId *args;
    NodeId own_args[4];     /* what `args` points to, if they are not the node's */
    int positions, offsets; /* as in a Step */
    size_t terms, window;   /* likewise; the length of a window */
    bool by_rows[2]; /* that operand is an EXAMPLE, and is read without turning it into lanes */
    bool alias;      /* the value is a stretch of its operand, from `offset`; there is no step */
    size_t offset;
    bool symmetric, absorbing;
} Recipe;

/* A STEP_TOTAL with fewer than two operands has the weights for the missing first ones. `readers`
 * counts the uses of each node; one that has several is not made part of another's step. */
void recipe_for(const Graph *graph, const int *readers, NodeId id, Recipe *recipe);

static inline bool reads_lanes(const Recipe *recipe, int i)
{
    return i >= 2 || !recipe->by_rows[i];
}

/* Whether it is the total of an OUTER that is much larger than its two vectors. */
bool recipe_is_large_total(const Graph *graph, const Recipe *recipe);

/* The node that shares most of its work with this one, or NO_NODE. */
NodeId recipe_twin(const Graph *graph, NodeId id, Twins *twins, bool *is_first);

/* A guess at the time of a step for one example, in additions. */
size_t step_cost(const Step *step);

#endif
