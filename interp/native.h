/* interp/native.h: library functions written in C. It brings in all that most of them need. */
#ifndef HYPO_NATIVE_H
#define HYPO_NATIVE_H

#include "interp/operate.h"
#include "interp/print.h"
#include "interp/vm.h"

/* What a native does when a formula is being compiled. */
typedef enum {
    NATIVE_PURE,    /* runs on values at hand; given a Symbol, the formula cannot be compiled */
    NATIVE_TRACES,  /* takes Symbols too */
    NATIVE_REDUCES, /* likewise, and a lone argument may be a Pending of fuse.h */
    NATIVE_EFFECT,  /* reads or changes something outside its arguments, so is never compiled */
} NativeKind;

/* A table of these ends with {0}, and is listed in stdlib/natives.def. A name that starts with `_`
 * is seen only by the library. */
typedef struct Native {
    /* "sum(a, axis = nil)". Defaults are only shown: an argument left out is NIL. `values...`
     * gathers further arguments in a tuple, and `name = value...` named ones in a record. */
    const char *signature;
    /* One borrowed argument for each parameter. An argument with one owner dies with the call. */
    Value (*run)(Vm *vm, const Value *args);
    NativeKind kind;
    /* As in a `##` comment, the lines that start with four spaces are an example that runs. */
    const char *help;
    Prim prim; /* for natives that share one function: see native_prim() */
} Native;

/* The `prim` of the native that is running. */
Prim native_prim(const Vm *vm);
/* Whether it may change an argument in place; see reuse.h. */
bool native_may_reuse(const Vm *vm, Value argument);
/* Whether its result serves only as the right side of `in`. */
bool native_is_searched(const Vm *vm);
/* The `run` of a native that is the elementwise `prim` of its one argument. */
Value native_elementwise(Vm *vm, const Value *args);

/* "sum: axis must be <wanted>, not a text". */
Value arg_error(Vm *vm, const Value *args, size_t i, const char *wanted);

/* Each checks argument i and reports it as arg_error does. Pointers are borrowed. */
bool arg_number(Vm *vm, const Value *args, size_t i, double *x);
bool arg_count(Vm *vm, const Value *args, size_t i, size_t *count); /* whole, and 0 or more */
bool arg_boolean(Vm *vm, const Value *args, size_t i, bool *truth);
bool arg_shape(Vm *vm, const Value *args, size_t i, Shape *shape); /* a count, or a list of them */
void *arg_object(Vm *vm, const Value *args, size_t i, const Type *type);
/* The caller drops this one, since a record of sets counts too. */
Set *arg_set(Vm *vm, const Value *args, size_t i);

#endif
