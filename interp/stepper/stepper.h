/* interp/stepper/stepper.h: pausing a run, and looking into it.
 *
 * A pause is a call of the host from Vm.hook, with the paused frames still on the stack. Whatever
 * the host evaluates runs on top of them, and sees their locals as cells of a Scope. */
#ifndef HYPO_STEPPER_H
#define HYPO_STEPPER_H

#include "interp/api.h"
#include "interp/script.h"

typedef struct {
    Cell *cell;
    Value *variable; /* the register of a `var`, or NULL */
} ScopeEntry;

typedef struct {
    VECTOR(ScopeEntry) entries;
    Names names;
    bool inside_library;
} Scope;

/* What the Vm was in the middle of. */
typedef struct {
    bool (*hook)(Vm *vm);
    void *hook_data;
    const Frame *paused;
    const struct NativeFunction *native;
    struct Sweep *sweep;
    List *yields;
    int formula_depth;
    bool training;
    Random random;
} SetAside;

typedef struct {
    size_t number;
    Source *text; /* as the host gave it */
    bool is_watch;
    size_t line, file_length; /* 0 unless it is FILE:LINE */
    Source *file;             /* the latest source of that name that has run */
    Span in_file;             /* the line there */
    Proto *function;          /* the only one in which a watch is looked at, or NULL */
    HypoValue seen;           /* ABSENT until it has had a value */
} Point;

typedef struct Stepper {
    HypoPace (*on_pause)(void *host, const HypoPause *pause);
    int (*on_working)(void *host, const HypoWorking *working);
    VECTOR(Point) points;
    size_t points_made;
    HypoPace pace;

    /* Of the run under way. */
    const Script *script; /* NULL if there is none */
    int depth;            /* of the frame that last paused */
    bool looped;          /* the instruction before was a jump back */
    bool returned;        /* it is paused just after a call */
    size_t iterates;
    Scope *scope; /* NULL unless it is paused */
} Stepper;

/* pause.c */
Stepper *stepper_of(Hypo *hypo);
void stepper_free(Stepper *stepper);
/* Calls a script, which may be FAILED, under whatever the host has asked of the stepper. */
Value stepper_run(Hypo *hypo, const Script *script, Value main);

/* scope.c */
/* The instruction that the frame is running, or under the hook is about to. */
static inline int instruction_number(const Frame *frame)
{
    return (int)(frame->pc - frame->closure->proto->code.items) - 1;
}
/* The statement that starts there, or NULL. */
const StatementStart *statement_at(const Frame *frame);
/* Between these two, code runs as at the top level, and leaves no mark on the run below. */
SetAside set_aside(Vm *vm);
void take_up(Vm *vm, const SetAside *aside);
/* The names of the top frame. Close it even on failure, which writes its variables back. */
bool scope_open(Vm *vm, Scope *scope);
void scope_close(Vm *vm, Scope *scope);
/* `scope` may be NULL. */
Value scope_compile(Vm *vm, Scope *scope, Script *script);
/* That of the pause under way, or NULL. */
Scope *paused_scope(const Hypo *hypo);

/* points.c */
void point_free(Point *point);
/* Each gives the number of a point that asks for a pause here, or 0. */
size_t breakpoint_at(Stepper *stepper, const Proto *proto, const StatementStart *statement);
bool check_watches(Vm *vm, Stepper *stepper, size_t *number);

/* working.c */
Value run_showing_work(Vm *vm, Stepper *stepper, Value main);

#endif
