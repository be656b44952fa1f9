/* runtime/formula/recipe.h: how a plan computes a node, and which nodes it reads to do so. */
#ifndef HYPO_RECIPE_H
#define HYPO_RECIPE_H

#include "runtime/formula/build.h"
#include "runtime/formula/steps.h"

typedef struct {
    StepKind kind;
    int arity;
    const NodeId *args;
    NodeId own_args[2]; /* what `args` points to, if they are not the node's */
    bool by_rows[2];    /* that operand is an EXAMPLE, and is read without turning it into lanes */
    bool alias;         /* the value is a stretch of its operand, from `offset`; there is no step */
    size_t offset;
    bool symmetric, absorbing;
} Recipe;

/* A STEP_TOTAL with fewer than two operands has the weights for the missing first ones. */
void recipe_for(const Graph *graph, NodeId id, Recipe *recipe);

static inline bool reads_lanes(const Recipe *recipe, int i)
{
    return i >= 2 || !recipe->by_rows[i];
}

/* The node that shares most of its work with this one, or NO_NODE. */
NodeId recipe_twin(const Graph *graph, NodeId id, Twins *twins, bool *is_first);

/* A guess at the time of a step for one example, in additions. */
size_t step_cost(const Step *step);

#endif
