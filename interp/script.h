/* interp/script.h: from a text to a function that runs it. */
#ifndef HYPO_SCRIPT_H
#define HYPO_SCRIPT_H

#include "interp/native.h"

enum { MAX_IMPORT_DEPTH = 64 };

/* Fill in the first four fields and zero the rest. */
typedef struct Script {
    Source *source;
    const Names *outer; /* the bindings of earlier calls, or NULL */
    bool gives_value;   /* its last expression is wanted */
    int import_depth;

    bool incomplete;      /* it failed because the text stops mid-statement */
    Names names;          /* what each top-level name means at the end */
    VECTOR(Cell *) bound; /* every top-level binding in order; borrowed from the interpreter */
} Script;

/* A file that has been imported. */
typedef struct Module {
    Script script;
    Text *path;
    Value main;
    Cell *waiting; /* true until it has run; NULL while it is being compiled */
} Module;

Source *source_read(Vm *vm, const char *path);
/* `path` as seen from the folder of the file `beside`. */
Value path_beside(Vm *vm, const char *beside, const char *path);

/* A function of no arguments. Errors have their place. */
Value script_compile(Vm *vm, Script *script);
/* The same for one definition of the library; the function gives the value that it defines. */
Value definition_compile(Vm *vm, Source *source, Span range);
void script_free(Script *script);
void module_free(Module *module);

/* A new top-level name, which the interpreter owns for as long as anything else does. */
Cell *global_new(Vm *vm, const char *name);

#endif
