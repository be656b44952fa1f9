/* hypo.h: Hypo, a language of learning problems, for C and C++ programs.
 *
 *     Hypo *hypo = hypo_open(NULL);
 *     HypoValue *value;
 *     double risk;
 *     if (hypo_eval(hypo, "fit", "let S = dataset(\"iris\")\n"
 *                   "risk(erm(Linear, cross_entropy, S, l2 = 0.01), zero_one, S)", &value) ==
 * HYPO_OK) { hypo_to_number(hypo, value, &risk); hypo_release(hypo, value); } else {
 *         fputs(hypo_error(hypo), stderr);
 *     }
 *     hypo_close(hypo);
 *
 * One thread at a time may use an interpreter; different interpreters are independent. The library
 * never prints, exits or installs a signal handler. Texts are UTF-8 and are borrowed for the call.
 * hypo_open() turns off GSL's error handler, which is shared by the whole process. */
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

/* Zero is the default of every field. */
typedef struct {
    int threads;             /* default: HYPO_THREADS, or else every core */
    size_t memory_limit;     /* in bytes */
    double time_limit;       /* in seconds, for each call */
    int no_files;            /* scripts can open no file and start no program */
    unsigned long long seed; /* of the random numbers */
    /* Receives what scripts print, and returns 0, or else an errno value that fails the script.
     * Without it, what they print is dropped. */
    int (*write)(void *host, const char *text, size_t length);
    void *host; /* handed to the hooks */
} HypoOptions;

/* `options` may be NULL. Gives NULL if memory runs out. */
HYPO_API Hypo *hypo_open(const HypoOptions *options);
/* Release its values first. */
HYPO_API void hypo_close(Hypo *hypo);

/* Runs `source`; `name` labels it in messages, and its imports are found beside that path. Its
 * bindings last for later calls. If `result` is not NULL it gets the value of the last expression,
 * which is yours until hypo_release(), or NULL on failure. */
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
/* Binds `name` to a copy of a row-major array. */
HYPO_API HypoStatus hypo_set_array(Hypo *hypo, const char *name, const double *data, size_t rank,
                                   const size_t *shape);

/* The help of a library name as a text, or for NULL the list of all names, one on each line. */
HYPO_API HypoStatus hypo_help(Hypo *hypo, const char *name, HypoValue **help);

/* HYPO_ERROR if the value is of another kind. The text lives as long as the value. */
HYPO_API HypoStatus hypo_to_number(Hypo *hypo, const HypoValue *value, double *number);
HYPO_API HypoStatus hypo_to_text(Hypo *hypo, const HypoValue *value, const char **text);
/* `value` may be NULL. */
HYPO_API void hypo_release(Hypo *hypo, HypoValue *value);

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
