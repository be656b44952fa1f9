/* interp/trace.h: compiling a formula by running it once on Symbols, which stand for numbers that
 * are not known yet and record what is done to them. */
#ifndef HYPO_TRACE_H
#define HYPO_TRACE_H

#include "interp/set.h"
#include "interp/vm.h"
#include "runtime/formula/graph.h"

typedef struct {
    Object object;
    NodeId node;
    Shape shape;
    bool boolean;
    Set *coding; /* if not NULL, it is one member of this set of texts, by position */
} Symbol;

enum { MAX_NODES = 1 << 20, MAX_BRANCH_DEPTH = 1000, MAX_BRANCHES = 200000 };

/* A formula reports no errors of its own. It only marks examples as faulty, and the first of those
 * is run again in the VM, which then finds the cause and the place. */
typedef struct Trace {
    Graph *graph;
    NodeId guard;        /* true for the examples that reach the running code; NO_NODE: all */
    NodeId fault;        /* NO_NODE: none */
    List *borrowed;      /* the arrays that the graph points into */
    bool refused;        /* the error means "cannot be compiled", and not "wrong" */
    bool too_large;      /* and that is because it passed a limit */
    bool fatal;          /* the error stands even if it arose in one arm of a branch */
    bool asked_training; /* the formula depends on vm->training */
    bool has_gaps;       /* a text of the example may be missing: its position is then NaN */
    uint64_t drawn;      /* a bit for each variable of integration that the running path has used */
    size_t depth, branches, placeholders;
    struct Trace *outer; /* set aside while the library makes a class on first use */
} Trace;

extern const Type symbol_type;

static inline Symbol *as_symbol(Value v)
{
    return as_type(v, &symbol_type);
}

/* trace_end frees `graph` and `borrowed`, unless the caller has taken them and left NULL. */
bool trace_begin(Vm *vm, Trace *trace);
void trace_end(Vm *vm, Trace *trace);

/* A Symbol for the node, or the number itself if the node is one. */
Value trace_value(Vm *vm, NodeId node, bool boolean);
/* The member of a set of texts at a position, which may be a Symbol. */
Value trace_member(Vm *vm, Set *coding, Value position);
/* Whether `v` is a Symbol for a text that is missing. */
Value trace_is_missing(Vm *vm, Value v);
/* The node of a number, a boolean, an array or a Symbol. */
NodeId trace_node(Vm *vm, Value v);

/* PRIM_AND or PRIM_OR of two conditions, of which the first may be NO_NODE. */
NodeId trace_join(Vm *vm, Prim prim, NodeId a, NodeId b);

/* Marks the examples for which a boolean, or any of an array of them, is false. It takes
 * `condition`, which may be FAILED. */
bool trace_require(Vm *vm, Value condition);

/* Gives up compiling: "<what> cannot be compiled". */
Value trace_refuse(Vm *vm, const char *format, ...) PRINTF_LIKE(2);

/* An interval whose ends are Symbols serves only as the right side of `in`. */
Value trace_interval(Vm *vm, Value low, Value high);
bool is_traced_interval(Value v);
Value trace_in_interval(Vm *vm, Value x, Value interval);

/* Whether `v` is a Symbol, or a list, tuple or record that holds one. */
bool holds_symbol(Value v);

/* Runs both ways out of a BRANCH or SKIP on a Symbol, and leaves the frame where they join. */
bool trace_branch(Vm *vm, const Instruction *branch);

#endif
