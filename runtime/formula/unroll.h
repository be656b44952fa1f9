/* runtime/formula/unroll.h: the nodes of a graph as operations on single numbers.
 *
 * Shapes, axes and broadcasting end here. What a single number is, the client decides: its
 * functions make one from earlier ones, and name it by a wire. They cannot fail; a client that is
 * in trouble gives wire 0 and sets *stopped. */
#ifndef HYPO_UNROLL_H
#define HYPO_UNROLL_H

#include "runtime/formula/graph.h"

typedef int32_t Wire;
typedef struct Unroller Unroller;

typedef struct {
    Wire (*leaf)(Unroller *u, const Node *node, size_t entry);
    Wire (*number)(Unroller *u, double x); /* only ARGMIN, ARGMAX and SCATTER need it */
    /* An elementwise primitive. */
    Wire (*apply)(Unroller *u, Prim prim, const Wire *operands);
    /* SUM, PROD, LEAST, GREATEST or LOGSUMEXP. Only for the last may it overwrite `line`. */
    Wire (*reduce)(Unroller *u, Prim prim, Wire *line, size_t count);
    /* The candidate at a position from 1. */
    Wire (*take)(Unroller *u, Wire position, const Wire *candidates, size_t count);
    /* The sum of the products by MUL or SCALE. It may overwrite `a`. */
    Wire (*inner_product)(Unroller *u, Prim times, Wire *a, const Wire *b, size_t count);
} Wiring;

/* A client puts it first in a struct of its own. In any case arena_free(&u->arena) ends it. */
struct Unroller {
    Context *cx;
    const Graph *graph;
    const Wiring *wiring;
    const bool *stopped;
    Arena arena;
    Tensor *wires; /* by node; no data until it is unrolled */
};

/* Fill in the first four fields and zero the rest. */
bool unroller_begin(Unroller *u);
bool prim_can_unroll(Prim prim);
/* Its operands come first. */
bool unroll_node(Unroller *u, NodeId id);
/* An elementwise node as some other primitive of one operand of its size. */
bool unroll_as(Unroller *u, NodeId id, Prim prim, NodeId operand);
/* Any node, by the client's `leaf`. */
bool unroll_leaf(Unroller *u, NodeId id);

/* The primitive of two operands by which a reduction joins its entries. */
static inline Prim joining_prim(Prim reduction)
{
    return reduction == PRIM_PROD       ? PRIM_MUL
           : reduction == PRIM_LEAST    ? PRIM_MIN
           : reduction == PRIM_GREATEST ? PRIM_MAX
                                        : PRIM_ADD;
}

static inline Wire unrolled_wire(const Unroller *u, NodeId id, size_t entry)
{
    return (Wire)tensor_get(&u->wires[id], entry);
}

#endif
