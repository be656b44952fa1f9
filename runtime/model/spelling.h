/* runtime/model/spelling.h: the nodes of a frozen graph as statements of C99. */
#ifndef HYPO_SPELLING_H
#define HYPO_SPELLING_H

#include "runtime/base/buffer.h"
#include "runtime/model/nodes.h"

/* Node n is the array vn. Start with the graph, {.cx = cx} for the code, and a zeroed `named`. */
typedef struct {
    const Graph *graph;
    Buffer code;
    const char *storage;    /* goes ahead of each array's declaration */
    bool *named;            /* for each node: the code refers to its array */
    bool spelt[PRIM_COUNT]; /* the code uses the primitive */
    int depth;              /* of the loops that are open */
} Speller;

/* Whether a primitive that can depend on the example has a spelling. */
bool prim_can_be_spelt(Prim prim);

/* Adds the statements that declare and compute a node that is no constant. */
bool spell_node(Speller *speller, NodeId id);
/* Adds `target[i] = node[i];` for all its entries, and the expression for its first entry. */
void spell_copy(Speller *speller, const char *target, NodeId id);
void spell_first(Speller *speller, NodeId id);
/* The functions that the statements so far call. */
void spell_routines(const Speller *speller, Buffer *out);
void spell_number(Buffer *out, double x);

#endif
