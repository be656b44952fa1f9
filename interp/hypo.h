/* hypo.h: Hypo, a language of learning problems, for C and C++ programs.
 *
 *     Hypo *hypo = hypo_open(NULL);
 *     HypoValue *value;
 *     double risk;
 *     const char *fit = "let S = dataset(\"iris\")\n"
 *                       "risk(erm(Linear, cross_entropy, S, l2 = 0.01), zero_one, S)";
 *     if (hypo_eval(hypo, "fit", fit, &value) == HYPO_OK) {
 *         hypo_to_number(hypo, value, &risk);
 *         hypo_release(hypo, value);
 *     } else {
 *         fputs(hypo_error(hypo), stderr);
 *     }
 *     hypo_close(hypo);
 *
 * One thread at a time may use an interpreter; different interpreters are independent. The library
 * never prints, exits or installs a signal handler. Texts are UTF-8 and are borrowed for the call.
 * hypo_open() turns off GSL's error handler, which is shared by the whole process; one that you set
 * later must return. */
#ifndef HYPO_H
#define HYPO_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define HYPO_API __attribute__((visibility("default")))
#else
#define HYPO_API
#endif

#define HYPO_VERSION "0.1.0"

typedef struct Hypo Hypo;
typedef struct HypoValue HypoValue;

/* After any status the interpreter is still usable; hypo_error() explains all but the first. */
typedef enum {
    HYPO_OK,
    HYPO_ERROR,
    HYPO_INCOMPLETE,  /* the text stopped mid-statement, and none of it ran */
    HYPO_INTERRUPTED, /* by hypo_interrupt(), the time limit or the script's `exit` */
    HYPO_NO_MEMORY
} HypoStatus;

/* Where printed text appears. The default is 80 columns and 24 rows, without colour. */
typedef struct {
    int columns, rows;
    int colour; /* it understands ANSI escape sequences, and its user wants them */
} HypoScreen;

/* Zero is the default of every field. */
typedef struct {
    int threads;             /* default: HYPO_THREADS, or else every core */
    size_t memory_limit;     /* in bytes */
    double time_limit;       /* in seconds, for each call */
    int no_files;            /* scripts can open no file and start no program */
    unsigned long long seed; /* of the random numbers */
    /* Receives what scripts print, and returns 0, or else an errno value that fails the script.
     * Without it, what they print is dropped. Under `repeat` any thread may call it, one at a time.
     */
    int (*write)(void *host, const char *text, size_t length);
    void *host;                       /* handed to the hooks */
    HypoScreen (*screen)(void *host); /* asked before each picture that `write` is to receive */
} HypoOptions;

/* `options` may be NULL. Gives NULL if memory runs out. */
HYPO_API Hypo *hypo_open(const HypoOptions *options);
/* Release its values first. */
HYPO_API void hypo_close(Hypo *hypo);

/* Runs `source`; `name`, which may be NULL, labels it in messages, and its imports are found beside
 * that path. Its bindings last for later calls. If `result` is not NULL it gets the value of the
 * last expression, which is yours until hypo_release(), or NULL on failure. */
HYPO_API HypoStatus hypo_eval(Hypo *hypo, const char *name, const char *source, HypoValue **result);
HYPO_API HypoStatus hypo_eval_file(Hypo *hypo, const char *path, HypoValue **result);
/* Checks the syntax and names of a file and its imports. Nothing runs, and nothing is bound. */
HYPO_API HypoStatus hypo_check_file(Hypo *hypo, const char *path);

/* The whole message of the last failure, ending in a line end. Valid until the next call. */
HYPO_API const char *hypo_error(const Hypo *hypo);
/* Nonzero if the last call ended at the script's `exit`, whose argument then goes to `status`. */
HYPO_API int hypo_exited(const Hypo *hypo, int *status);
/* Stops the call under way. Safe from any thread, and from a signal handler. */
HYPO_API void hypo_interrupt(Hypo *hypo);

/* Sets the list `args` that scripts read. */
HYPO_API HypoStatus hypo_set_args(Hypo *hypo, size_t count, const char *const *args);

/* Values.
 *
 * A HypoValue never changes. One that a function gives you is yours until hypo_release(); after a
 * failure it is NULL, which reads as nil. Values that you pass are only borrowed. Any function here
 * can fail with HYPO_NO_MEMORY, and with HYPO_ERROR for a value of another kind than it reads. */

typedef enum {
    HYPO_NIL,
    HYPO_BOOLEAN,
    HYPO_NUMBER,
    HYPO_TEXT,
    HYPO_ARRAY, /* a list of numbers or booleans, or of equal such lists; also the empty list */
    HYPO_LIST,  /* any other list */
    HYPO_TUPLE,
    HYPO_RECORD,
    HYPO_SET,
    HYPO_SAMPLE,
    HYPO_CLASS,
    HYPO_HYPOTHESIS,
    HYPO_FUNCTION, /* anything else that can be called, such as a loss or a learner */
    HYPO_OTHER     /* such as a distribution: pass it on, or read its fields */
} HypoKind;

#define HYPO_MAX_RANK 6

HYPO_API HypoStatus hypo_new_nil(Hypo *hypo, HypoValue **value);
HYPO_API HypoStatus hypo_new_boolean(Hypo *hypo, int truth, HypoValue **value);
HYPO_API HypoStatus hypo_new_number(Hypo *hypo, double number, HypoValue **value);
/* HYPO_ERROR unless the text is UTF-8. */
HYPO_API HypoStatus hypo_new_text(Hypo *hypo, const char *text, HypoValue **value);
/* A copy of a row-major array of up to HYPO_MAX_RANK axes. */
HYPO_API HypoStatus hypo_new_array(Hypo *hypo, const double *data, size_t rank, const size_t *shape,
                                   HypoValue **value);
HYPO_API HypoStatus hypo_new_list(Hypo *hypo, HypoValue *const *items, size_t count,
                                  HypoValue **value);
HYPO_API HypoStatus hypo_new_tuple(Hypo *hypo, HypoValue *const *items, size_t count,
                                   HypoValue **value);
/* HYPO_ERROR if a name stands twice. */
HYPO_API HypoStatus hypo_new_record(Hypo *hypo, const char *const *names, HypoValue *const *fields,
                                    size_t count, HypoValue **value);
/* Another handle on the same value, as for keeping an argument. Nothing is copied. */
HYPO_API HypoStatus hypo_keep(Hypo *hypo, const HypoValue *value, HypoValue **kept);
/* `value` may be NULL. */
HYPO_API void hypo_release(Hypo *hypo, HypoValue *value);

HYPO_API HypoKind hypo_kind(const HypoValue *value);
/* A boolean reads as 1 or 0. */
HYPO_API HypoStatus hypo_to_number(Hypo *hypo, const HypoValue *value, double *number);
/* The text lives as long as the value. */
HYPO_API HypoStatus hypo_to_text(Hypo *hypo, const HypoValue *value, const char **text);
/* The axes of an array; a number has none. `shape` has room for HYPO_MAX_RANK. */
HYPO_API HypoStatus hypo_shape(Hypo *hypo, const HypoValue *value, size_t *rank, size_t *shape);
/* Copies out a number or an array, row by row. HYPO_ERROR unless it has just `count` numbers. */
HYPO_API HypoStatus hypo_to_array(Hypo *hypo, const HypoValue *value, double *data, size_t count);
/* Of a list, tuple, record, finite set or sample. Here positions count from 0. */
HYPO_API HypoStatus hypo_length(Hypo *hypo, const HypoValue *value, size_t *length);
HYPO_API HypoStatus hypo_item(Hypo *hypo, const HypoValue *value, size_t position,
                              HypoValue **item);
/* value.name: a field of a record, a parameter of a hypothesis, and so on. */
HYPO_API HypoStatus hypo_field(Hypo *hypo, const HypoValue *value, const char *name,
                               HypoValue **field);

/* These bind a name as `let` does, for the code of later calls. HYPO_ERROR unless it is made of
 * letters, digits and underscores, and starts with no digit. */
HYPO_API HypoStatus hypo_set(Hypo *hypo, const char *name, const HypoValue *value);
HYPO_API HypoStatus hypo_set_array(Hypo *hypo, const char *name, const double *data, size_t rank,
                                   const size_t *shape);
/* The value of a top-level name, or else of one of the library. HYPO_ERROR if there is none. */
HYPO_API HypoStatus hypo_get(Hypo *hypo, const char *name, HypoValue **value);

/* Calls, both ways. */

/* Calls a function, hypothesis, loss or learner. It can fail as hypo_eval() can, and `result` may
 * be NULL. */
HYPO_API HypoStatus hypo_call(Hypo *hypo, const HypoValue *function, HypoValue *const *args,
                              size_t count, HypoValue **result);

/* A function of yours that scripts call. The arguments are borrowed for the call. It gives up the
 * value that it stores in *result, which starts as NULL and then stands for nil. To fail, it
 * returns the status of a function of this header that has failed, such as hypo_fail().
 *
 * It may call back into the interpreter, but not close it. Under `repeat` it is called from other
 * threads, one at a time, and may then run no code but by hypo_call(), and bind no name. A formula
 * that calls it runs one example at a time, and has no gradient. */
typedef HypoStatus HypoFunction(Hypo *hypo, void *data, HypoValue *const *args, size_t count,
                                HypoValue **result);

#define HYPO_ANY_COUNT (-1)

/* Binds `name` to a function of `count` arguments. `data` stays yours, and is handed to each call.
 */
HYPO_API HypoStatus hypo_register(Hypo *hypo, const char *name, int count, HypoFunction *function,
                                  void *data);
/* Records the message of an error, and gives HYPO_ERROR for your function to return. */
HYPO_API HypoStatus hypo_fail(Hypo *hypo, const char *message);

/* Help, and what else a prompt needs. Each result is a text, yours until hypo_release(), or NULL on
 * failure. */

/* The help of a name that is bound, of a library name or of a keyword. For NULL, the library's
 * names, one on each line. */
HYPO_API HypoStatus hypo_help(Hypo *hypo, const char *name, HypoValue **help);
/* The help of a name that a file declares, or for NULL of all that have some. Nothing runs. */
HYPO_API HypoStatus hypo_help_file(Hypo *hypo, const char *path, const char *name,
                                   HypoValue **help);
/* The value as `print` shows it, or with `one_line` as it would look inside a list. */
HYPO_API HypoStatus hypo_show(Hypo *hypo, const HypoValue *value, int one_line, HypoValue **text);
/* The names, fields or named arguments that could finish the word at the end of `text`, in order
 * and one on each line. The word starts at byte `*start`. */
HYPO_API HypoStatus hypo_complete(Hypo *hypo, const char *text, size_t *start, HypoValue **words);

typedef struct {
    size_t last_start, last_end; /* the bytes of the last statement */
    int lacks_name; /* a function uses an unknown name, which further text could declare */
} HypoOutline;

/* Checks syntax and names, and fails as hypo_eval() would. Nothing runs, and nothing is bound. */
HYPO_API HypoStatus hypo_outline(Hypo *hypo, const char *source, HypoOutline *outline);

/* Writes a file as a script's `write` does: after a failure, an old one is as it was. */
HYPO_API HypoStatus hypo_write_file(Hypo *hypo, const char *path, const char *bytes, size_t length);

/* The name and the value are borrowed for the call, which may show the value but run no code. */
typedef void HypoEach(void *data, const char *name, const HypoValue *value);
/* Visits the top-level bindings, oldest first. */
HYPO_API void hypo_bindings(Hypo *hypo, HypoEach *each, void *data);

/* Stepping. It costs nothing unless a pace, a breakpoint or a watch is set. A compiled formula, a
 * solver and `repeat` are each one step. */

typedef enum {
    HYPO_CONTINUE, /* until a breakpoint or a watch pauses it, as they do the next four too */
    HYPO_STEP,     /* to the next statement, in whatever function */
    HYPO_NEXT,     /* to the next statement of this function, or its return */
    HYPO_OUT,      /* until this function has returned */
    HYPO_ITERATE,  /* to the next `yield` */
    HYPO_FINISH,   /* to the end, without a pause */
    HYPO_ABORT     /* ends the call with HYPO_INTERRUPTED */
} HypoPace;

typedef enum {
    HYPO_AT_STEP,
    HYPO_AT_BREAK,
    HYPO_AT_WATCH,
    HYPO_AT_RETURN,
    HYPO_AT_YIELD
} HypoReason;

typedef struct {
    HypoReason reason;
    size_t number;          /* of the breakpoint, the watch or the iterate, from 1 */
    const HypoValue *value; /* what was returned or yielded; else NULL */
    const char *loss;       /* at a yield: the algorithm's, else the labels' usual one; or NULL */
    double risk;            /* of the iterate, by that loss, on the algorithm's sample */
    size_t depth;           /* of calls; it is greater in a callee than in its caller */
} HypoPause;

/* `hook` runs at each pause and says how to go on; all that it is given is borrowed. It may call
 * any function here but hypo_close(). hypo_eval() then sees the paused frame's locals, and may
 * assign its variables. The time and the random numbers that the hook uses are given back to the
 * run. */
HYPO_API HypoStatus hypo_on_pause(Hypo *hypo, HypoPace (*hook)(void *host, const HypoPause *pause));
/* How the next hypo_eval() or hypo_eval_file() starts. Later ones start with HYPO_CONTINUE again.
 */
HYPO_API HypoStatus hypo_pace(Hypo *hypo, HypoPace pace);

typedef struct {
    const char *function;    /* NULL at the top level */
    const char *file, *text; /* the whole source */
    size_t start, end, line; /* the statement that is about to run, or the call under way */
} HypoPlace;

/* During a pause, level 0 is the paused frame, 1 its caller, and so on. Zero if there is no such
 * level. The texts last until the pause ends. */
HYPO_API int hypo_place(Hypo *hypo, size_t level, HypoPlace *place);
/* Visits the paused frame's locals, what it has captured, and in a method the parameters. */
HYPO_API void hypo_locals(Hypo *hypo, HypoEach *each, void *data);

/* `where` is FILE:LINE, or the name of a function. Each gives the new point's number. */
HYPO_API HypoStatus hypo_break(Hypo *hypo, const char *where, size_t *number);
/* Pauses when the expression's value has changed. One that is set in a paused function is looked at
 * only in that function. */
HYPO_API HypoStatus hypo_watch(Hypo *hypo, const char *expression, size_t *number);
/* Deletes a breakpoint or a watch, or for 0 all of them. */
HYPO_API HypoStatus hypo_delete(Hypo *hypo, size_t number);

typedef struct {
    size_t number;
    const char *text;
    int is_watch;
    const HypoValue *value; /* the latest that a watch has seen, or NULL */
} HypoPoint;

/* Zero if there are not that many, from 0. Borrowed until code runs or the points change. */
HYPO_API int hypo_point(Hypo *hypo, size_t position, HypoPoint *point);

typedef struct {
    size_t depth;     /* of calls */
    const char *text; /* `length` bytes of a source, not ended by a zero */
    size_t length;
    const HypoValue *value; /* NULL where `text` names a function that is being entered */
} HypoWorking;

/* The next hypo_eval() does not pause, but tells `hook` the value of each subexpression and local,
 * innermost first, in the user's functions and in formulas, until it returns zero. */
HYPO_API HypoStatus hypo_trace(Hypo *hypo, int (*hook)(void *host, const HypoWorking *working));

/* Models.
 *
 * A HypoModel is a hypothesis made ready to predict. It needs no interpreter, and may outlive the
 * one that made it. One thread at a time may use a handle; give each other thread a clone.
 *
 * An input is a row of numbers, one for each field, and so is an output. A member of a set of texts
 * is its position in the set, from 1. The output of a density is its logarithm. */

typedef struct HypoModel HypoModel;
typedef enum { HYPO_INPUT, HYPO_OUTPUT } HypoSide;

/* The model is yours until hypo_model_free(); after a failure it is NULL. HYPO_ERROR for a formula
 * that cannot be compiled, and for a file that is missing, damaged or of a newer format. */
HYPO_API HypoStatus hypo_model(Hypo *hypo, const HypoValue *hypothesis, HypoModel **model);
HYPO_API HypoStatus hypo_model_load(Hypo *hypo, const char *path, HypoModel **model);
/* A handle that shares the weights. Any thread may ask for one, even while `model` predicts, and
 * the two may be freed in any order. It can fail only with HYPO_NO_MEMORY. */
HYPO_API HypoStatus hypo_model_clone(const HypoModel *model, HypoModel **clone);
/* `model` may be NULL. */
HYPO_API void hypo_model_free(HypoModel *model);

/* Reads `count` input rows from `xs` and writes as many output rows to `out`, on the calling thread
 * and without allocating. HYPO_ERROR, with `out` undefined, if the formula rejects a row or a
 * number is outside the range of its field. NaN is a missing cell, which only some models take. */
HYPO_API HypoStatus hypo_predict(HypoModel *model, const double *xs, size_t count, double *out);
/* Why hypo_predict() last failed on this handle. */
HYPO_API const char *hypo_model_error(const HypoModel *model);

/* The numbers in a row. */
HYPO_API size_t hypo_model_width(const HypoModel *model, HypoSide side);
/* For a column counted from 0: its name, and the texts that its positions stand for, in a list that
 * ends with NULL. So the labels are hypo_model_texts(model, HYPO_OUTPUT, 0). Both live as long as
 * the handle. A column of numbers has NULL for its texts, and one past the width for both. */
HYPO_API const char *hypo_model_name(const HypoModel *model, HypoSide side, size_t column);
HYPO_API const char *const *hypo_model_texts(const HypoModel *model, HypoSide side, size_t column);

/* As a script's load, save and export_c. Like hypo_model_load(), all fail under `no_files`. */
HYPO_API HypoStatus hypo_load(Hypo *hypo, const char *path, HypoValue **hypothesis);
HYPO_API HypoStatus hypo_save(Hypo *hypo, const HypoValue *hypothesis, const char *path);
HYPO_API HypoStatus hypo_export(Hypo *hypo, const HypoValue *hypothesis, const char *path);

/* A table, with the settings of a script's `read`. Zero is the default of all but the path. */
typedef struct {
    const char *path;
    const char *const *keep, *const *drop; /* names of columns */
    size_t keep_count, drop_count;
    const char *encoding;
    char separator, decimal;
    int header; /* 1 if there is one, and -1 if not */
    int unknown_is_missing;
} HypoTable;

/* Hands CSV to the `write` hook, in constant memory: the kept columns and the prediction for each
 * row. At a bad row it fails with HYPO_ERROR, perhaps after writing some of those before it. */
HYPO_API HypoStatus hypo_predict_table(Hypo *hypo, const HypoValue *hypothesis,
                                       const HypoTable *table);

/* Progress. */

typedef struct {
    const char *task;   /* "erm", "sgd" */
    size_t step, steps; /* steps is 0 where the end is not known */
    double loss;        /* NaN where there is none */
    double rate;        /* steps in a second; NaN while it is too early to say */
} HypoProgress;

/* While a solver or a script's `progress` reports its work, `hook` hears of it about ten times a
 * second, on the thread that called Hypo. It may call only hypo_interrupt(). NULL turns it off. */
HYPO_API void hypo_on_progress(Hypo *hypo, void (*hook)(void *host, const HypoProgress *progress));

#ifdef __cplusplus
}
#endif

#endif
