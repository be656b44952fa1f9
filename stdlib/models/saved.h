/* stdlib/models/saved.h: hypotheses as graphs, tensors and sets, with no bytecode: what saving,
 * loading, exporting and the host's models share. */
#ifndef HYPO_SAVED_H
#define HYPO_SAVED_H

#include "interp/class.h"
#include "interp/native.h"
#include "runtime/model/model.h"

enum { MAX_SAVED_NESTING = 200 };

/* A function of a member of some class and of one point, as a formula from cells to cells. */
typedef struct Recording {
    Object object;
    Formula *formula;
    Set *input, *output;
    Value owner;                   /* of what the graph borrows */
    struct Recording *in_training; /* what serves a gradient, if that differs, as with dropout */
} Recording;

static inline Rooted recording_roots(const Recording *recording)
{
    const Formula *formula = recording->formula;
    return (Rooted){formula->graph, formula->output, formula->fault};
}

/* Such a class predicts nothing, so its models give the log-density. */
static inline bool is_density(const Class *class)
{
    return class->distribution && !class->labels && !class->predict && !class->score;
}

/* recording.c. Each gives a Recording that the caller drops, or NULL. */

/* It takes the graph, even on failure. */
Recording *recording_new(Vm *vm, const Class *class, Rooted roots, Set *input, Set *output,
                         Value owner);
/* Of h(x), or of a density its logarithm; of a method; and of function(h, x), whose output is
 * inferred if that is NULL. */
Recording *record_prediction(Vm *vm, Class *class);
Recording *record_method(Vm *vm, Class *class, const Closure *method, Set *input);
Recording *record_function(Vm *vm, Class *class, Value function, Set *input, Set *output);
/* Its value for `h` at `x`, in a formula too. */
Value recording_run(Vm *vm, const Recording *recording, const Hypothesis *h, Value x);

/* The shape that a parameter has in graphs and files. */
static inline Shape parameter_shape(const Set *set)
{
    return set->numeric ? set->shape : VECTOR_OF(set->cells);
}

/* An archive on its way from or to values. */
typedef struct {
    Vm *vm;
    Archive archive;
    Value owner; /* of the tensors: a List that grows while saving */
    int depth;   /* of values within values */
} Saved;

/* saved_values.c. Functions, samples and the like cannot be described: that is an error. */
json_t *describe_value(Saved *saved, Value v);
json_t *describe_set(Saved *saved, const Set *set);
/* Adds the names of a record to its description, if it has keys. */
json_t *describe_keys(Saved *saved, json_t *json, const Set *keys);
Value restore_value(Saved *saved, const json_t *json);
Set *restore_set(Saved *saved, const json_t *json);

/* saving.c */
bool member_is_unsaved(const char *name);
json_t *describe_hypothesis(Saved *saved, const Hypothesis *h);
bool save_hypothesis(Vm *vm, const Hypothesis *h, const char *path);

/* loading.c */
Value restore_hypothesis(Saved *saved, const json_t *json);
Value load_hypothesis(Vm *vm, const char *path);

/* freezing.c. The caller releases the model. */
Model *freeze_hypothesis(Vm *vm, const Hypothesis *h);
bool export_hypothesis(Vm *vm, const Hypothesis *h, const char *path);

/* scoring.c */
bool score_table(Vm *vm, const Hypothesis *h, const HypoTable *table);

#endif
