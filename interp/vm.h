/* interp/vm.h: the interpreter, and one thread of execution in it. */
#ifndef HYPO_VM_H
#define HYPO_VM_H

#include <pthread.h>

#include "interp/bytecode.h"
#include "interp/hypo.h"
#include "interp/list.h"
#include "interp/names.h"
#include "interp/progress.h"

enum { MAX_CALL_DEPTH = 100000, MAX_REENTRY = 200, MAX_VALUE_NESTING = 1000, MAX_SITES = 10 };

/* Registers live in segments that never move, so natives may keep pointers to them. A register
 * outside every frame holds no object. */
typedef struct Segment {
    struct Segment *next;
    Value *end;
    Value slots[];
} Segment;

typedef struct Frame Frame;

/* Runs as a frame ends. It takes the result, which may be FAILED, and gives the call's value. */
typedef Value Finish(Vm *vm, Frame *frame, Value result);

struct Frame {
    const Closure *closure; /* kept alive by the callee in `*result`; NULL for a call from C */
    const Instruction *pc;  /* the next instruction; stored before anything that can fail */
    Value *registers, *result;
    Value *top; /* only in a frame without a closure: where its registers end */
    Segment *segment;
    Finish *finish;
    Value subject; /* owned; for `finish`, and only set with it */
    /* In a method or a layer: how far it has got through its layers or parameters, and the tracer's
     * guard on entry. */
    size_t layers_called;
    int32_t guard;
    int depth;
    Frame *caller, *spare;
};

/* One call on the way to an error. */
typedef struct {
    Source *source;
    Span span;
    char callee[64]; /* the name of the function that it led into, or empty */
    size_t repeats;
} Site;

/* Where in the user's text an error arose, innermost first. */
typedef struct {
    bool taken;
    int count;
    Site sites[MAX_SITES];
} Backtrace;

struct Vm {
    Context *cx;
    Hypo *hypo;
    Frame *frame, root;
    int reentry, nesting;
    int formula_depth;   /* formulas under way, compiled or not */
    bool shares_globals; /* other threads are running, so top-level variables are fixed */
    struct Trace *trace; /* the formula being compiled, or NULL */
    struct Sweep *sweep; /* the sum or integral over draws that is under way, or NULL */
    const struct NativeFunction *native; /* the one that is running */
    List *yields;                        /* gathers iterates, or NULL */
    Buffer *held_output; /* takes what is printed, for `repeat` to put in order; or NULL */
    bool training;       /* the running formula serves a gradient, so dropout is on */
    /* Called before each instruction of a run that starts while it is set. */
    bool (*hook)(Vm *vm);
    void *hook_data;
    const Frame *paused; /* or NULL; errors name only the calls above it */
    Backtrace backtrace;
    Text *letters[128]; /* the texts of one ASCII character, each made on first use */
};

struct Hypo {
    Runtime runtime;
    Context cx;
    Vm vm;
    Vm *serving; /* where the host's calls run: `vm`, or the one that has called a host's function
                  */
    int host_calls; /* calls of hypo.h that are under way */
    void *host_locale;
    HypoOptions options;
    pthread_mutex_t lock; /* recursive; guards the library and the caches of classes and samples */
    struct Library *library;
    Names globals; /* to Cell */
    VECTOR(Cell *) cells;
    bool has_unpacked;   /* some variable may await repack_variables() */
    size_t hidden_cells; /* how many outlived the last sweep */
    VECTOR(struct Module *) modules;
    atomic_ullong serial;
    Value args; /* the script's, a list of texts */
    bool exited;
    int exit_status;
    Buffer error;
    Meter meter;
    struct Stepper *stepper; /* made on first use */
    void *c_locale;
};

bool vm_init(Vm *vm, Hypo *hypo, Context *cx);
void vm_destroy(Vm *vm);

/* Calls any function, hypothesis, loss or learner. */
Value vm_call(Vm *vm, Value callee, const Value *args, size_t count);

/* Runs the top frame until it returns, which is true unless it fails. With `stop`, that frame
 * pauses there instead, and stays even on failure. */
bool vm_execute(Vm *vm, const Instruction *stop);

/* As fail(), giving FAILED. */
Value vm_error(Vm *vm, const char *format, ...) PRINTF_LIKE(2);
/* Adds a line "note: ..." to the error, if it is an ordinary one. Gives FAILED. */
Value vm_note(Vm *vm, const char *format, ...) PRINTF_LIKE(2);
/* As recover(). Use this one after vm_call, since it also forgets the place. */
bool vm_recover(Vm *vm);

/* Guards C recursion into a value. After success, the caller takes 1 from vm->nesting. */
bool vm_descend(Vm *vm);

/* Hands text to the host's output. */
bool vm_write(Vm *vm, const char *chars, size_t length);

/* The innermost file of the user's that is running, or NULL. */
const Source *vm_user_source(const Vm *vm);

#endif
