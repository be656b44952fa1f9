/* interp/script.h: from a text to a function that runs it. */
#ifndef HYPO_SCRIPT_H
#define HYPO_SCRIPT_H

#include "interp/native.h"

enum { MAX_IMPORT_DEPTH = 64 };

/* Fill in the fields above the gap as needed, and zero the rest. */
typedef struct Script {
    Source *source;
    const Names *outer; /* the bindings of earlier calls, or NULL */
    bool gives_value;   /* its last expression is wanted */
    int import_depth;
    const Names *locals; /* those of a paused frame, as Cells, which hide `outer`; or NULL */
    bool inside_library; /* that frame is the library's, so its private names are known */
    bool tentative;      /* no one will read its errors */

    bool incomplete;      /* it failed because the text stops mid-statement */
    bool lacks_name;      /* it failed because a function uses a name that is not known */
    Span last;            /* its last statement */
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

/* cells.c */
/* Lets later scripts see the cell, or the script's bindings as far as it has run. */
bool publish(Hypo *hypo, Cell *cell);
bool publish_script(Hypo *hypo, const Script *script);
bool is_published(const Hypo *hypo, const Cell *cell);
/* Frees the bindings that later ones have hidden, and that nothing in use refers to. */
void sweep_cells(Hypo *hypo);
/* A new top-level name, which the interpreter owns for as long as anything else does. */
Cell *global_new(Vm *vm, const char *name);

#endif
