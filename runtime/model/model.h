/* runtime/model/model.h: a hypothesis frozen for prediction. Its parameters have become constants,
 * and all that does not depend on the example has been worked out.
 *
 * A model owns all that it refers to and is charged to no interpreter, so it may outlive one. It
 * does not change once made, and threads may share it. */
#ifndef HYPO_MODEL_H
#define HYPO_MODEL_H

#include "runtime/formula/plan.h"
#include "runtime/model/nodes.h"

/* One number of an input or of an output. */
typedef struct {
    const char *name;
    const char *const *texts; /* what the positions from 1 stand for; NULL for a number */
    size_t text_count;
    double low, high; /* finite */
    bool whole, boolean;
} ModelColumn;

typedef struct {
    ModelColumn *columns;
    size_t width;
} ModelRow;

typedef struct {
    atomic_size_t owners;
    Runtime runtime;
    Context cx; /* for its allocations */
    Arena arena;
    const char *name;
    ModelRow input, output;
    bool takes_missing;
    Precision precision;
    Rooted roots; /* each node is a constant or varies; an empty one is a constant */
    Plan *plan;
} Model;

/* The caller fills in the name and the columns, from the model's arena. */
Model *model_new(Context *cx, const Rooted *formula, const Tensor *parameters);
void model_release(Model *model);

/* Whether a node's value is a stretch of its operand's, and from where. */
bool node_is_view(const Graph *graph, const Node *node, size_t *offset);

/* predictor.c: the memory with which one thread runs a model, which it keeps alive. */
typedef struct Predictor Predictor;
/* NULL if memory runs out. */
Predictor *predictor_new(Model *model);
void predictor_free(Predictor *predictor);
Model *predictor_model(const Predictor *predictor);
/* From rows of inputs to rows of outputs, on the calling thread. */
bool predictor_run(Predictor *predictor, const double *xs, size_t count, double *out);
const Fault *predictor_fault(const Predictor *predictor);

/* export.c: the model as a file of C99. */
bool model_export(Context *cx, const Model *model, const char *path);

#endif
