/* interp/layers.h: layers, whose calls add parameters to the class that makes them.
 *
 * When a class is made its formulas are traced once, and each layer call and each `param` met on
 * the way is noted under the `fn` that it serves. From then on a run of that `fn` meets the same
 * ones in the same order, and only has to count them. */
#ifndef HYPO_LAYERS_H
#define HYPO_LAYERS_H

#include <string.h>

#include "interp/class.h"

Value layer_call(Vm *vm, const Call *call, const Closure *layer, const Value *bound);
/* The value of a `param` or `bias` in a layer. `start` is a function, or NIL. */
Value layer_parameter(Vm *vm, Text *name, Value set, Value start, bool penalized);

static inline bool is_of_layer(const Parameter *parameter)
{
    return strchr(parameter->name->chars, '.');
}

/* h.layers: for each call, the record of its parameters. */
Value layers_of(Vm *vm, const Hypothesis *h);
/* A table of the calls, with their shapes and sizes. */
void print_layers(Printer *printer, const Class *class);

#endif
