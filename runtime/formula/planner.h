/* runtime/formula/planner.h: what plan.c and stage.c know while they make a plan. */
#ifndef HYPO_PLANNER_H
#define HYPO_PLANNER_H

#include "runtime/formula/recipe.h"
#include "runtime/formula/shelf.h"

typedef struct {
    bool needed;
    size_t stage; /* the first in which it can be known */
    Recipe recipe;
    Place place;
    bool large;  /* a total that may be put off */
    size_t step; /* the number of a total's step in its pass */
    /* For the pass at hand: */
    bool in_pass, done;
    NodeId last_use;
    Cell *cell;
} Value;

typedef struct {
    Context *cx;
    const Graph *graph;
    Plan *plan;
    const NodeId *outputs;
    size_t output_count;
    NodeId fault, end;
    Arena arena;
    Value *values;
    int *readers;
    Stage *stage;
    Shelf shelf;
} Planner;

static inline bool is_total(const Planner *p, NodeId id)
{
    return graph_prim(p->graph, id) == PRIM_TOTAL;
}

static inline bool varies(const Planner *p, NodeId id)
{
    return graph_node(p->graph, id)->varying;
}

/* Makes the steps of a stage, once those before it have theirs. */
bool plan_stage(Planner *p, size_t stage);

#endif
