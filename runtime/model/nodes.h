/* runtime/model/nodes.h: a formula's nodes, as they are saved, loaded and copied. */
#ifndef HYPO_NODES_H
#define HYPO_NODES_H

#include "runtime/formula/graph.h"
#include "runtime/model/archive.h"

/* What matters of a graph. `fault` may be NO_NODE. */
typedef struct {
    Graph *graph;
    NodeId output, fault;
} Rooted;

/* The primitive's name in files and in exported code. It never changes once released. */
typedef struct {
    char chars[32];
} PrimKey;
PrimKey prim_key(Prim prim);

/* For each node of the graph, whether the roots are computed from it. The caller frees it. */
bool *nodes_in_use(Context *cx, const Rooted *rooted);

/* {"nodes", "output", "fault"}. The archive borrows the constants. */
json_t *nodes_describe(Archive *archive, const Rooted *rooted);
/* Adds the nodes to rooted->graph, which borrows the archive's tensors, and sets the roots. Whether
 * parameters and examples are the right ones is left to the caller. */
bool nodes_read(Archive *archive, const json_t *json, Rooted *rooted);

/* Makes in `target` what stands for a node, given what stands for its operands. */
typedef NodeId NodeCopier(Context *cx, Graph *target, const Node *node, const NodeId *args,
                          void *data);
/* The copier that changes nothing. */
NodeId node_copy(Context *cx, Graph *target, const Node *node, const NodeId *args);
/* Copies the nodes in use into to->graph, and sets its roots. */
bool nodes_copy(Context *cx, const Rooted *from, Rooted *to, NodeCopier *copier, void *data);

#endif
