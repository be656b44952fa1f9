/* runtime/base/context.h: what every computation is given: memory, errors and interrupts.
 *
 * A function that can fail takes a Context and returns false or NULL, with the cause recorded in
 * the context. Nothing in the runtime prints, exits or jumps. */
#ifndef HYPO_CONTEXT_H
#define HYPO_CONTEXT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/base/random.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

typedef enum { STATUS_OK, STATUS_ERROR, STATUS_INTERRUPTED, STATUS_NO_MEMORY } Status;

/* The builds of the kernels, slowest first. */
typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

typedef struct {
    const char *task;
    size_t step, steps; /* steps is 0 where the end is not known */
    double loss;        /* NaN where there is none */
} Progress;

/* Memory set aside by a runtime of one thread, for blocks that are all soon freed again. */
typedef struct {
    char *start;
    size_t size, used, blocks;
} Reserve;

/* What the threads of one interpreter share. */
typedef struct Runtime {
    atomic_size_t memory_used; /* counted only under a limit */
    size_t memory_limit;       /* 0: none */
    atomic_long doomed_in;     /* for tests: the allocation that counts this down to 0 fails */
    bool doom_interrupts;      /* for tests: it succeeds, and an interrupt comes just then */
    atomic_bool interrupted;
    double deadline; /* on clock_seconds(); 0: none */
    bool no_files;
    Isa isa;
    int threads;
    struct Pool *pool;     /* started by the first parallel job */
    struct Spares *spares; /* freed blocks, after mem_keep_spares */
    Reserve reserve;       /* serves allocations while it lasts */
    void (*on_progress)(void *listener, const Progress *progress);
    void *listener;
} Runtime;

enum { MESSAGE_SIZE = 1024 };
#define NO_ROW SIZE_MAX

typedef struct {
    Status status;
    size_t row; /* the position in a batch of the example at fault, or NO_ROW */
    char message[MESSAGE_SIZE];
} Fault;

/* What one thread owns. */
typedef struct Context {
    Runtime *runtime;
    Fault fault;
    Random random;
    int worker;  /* 0 on the thread that called Hypo */
    bool in_job; /* inside a parallel job, where further jobs run inline */
} Context;

/* `threads` of 0 takes HYPO_THREADS, or else every core. The kernels are the best that the
 * processor runs, or those that HYPO_KERNELS names if it can run them. */
void runtime_init(Runtime *runtime, int threads);
void runtime_destroy(Runtime *runtime);
void context_init(Context *cx, Runtime *runtime);

bool isa_supported(Isa isa);
const char *isa_name(Isa isa);
double clock_seconds(void);

/* Each records a fault and returns false. A message is in the user's words: it starts in lower
 * case and has no full stop. Further lines start with "note: ". */
bool fail(Context *cx, const char *format, ...) PRINTF_LIKE(2);
bool fail_no_memory(Context *cx, size_t bytes);

/* Once true, it stays so until the host's call ends. Text that was made since may lack parts. */
static inline bool memory_ran_out(const Context *cx)
{
    return cx->fault.status == STATUS_NO_MEMORY;
}

/* Forgets an ordinary error and returns true. An interrupt or a limit stays, and gives false. */
bool recover(Context *cx);

/* False after an interrupt or past the time limit. Long loops ask every few milliseconds. */
bool keep_going(Context *cx);

/* For a loop of cheap steps: asks keep_going() at every few thousandth. */
static inline bool keep_going_at(Context *cx, size_t step)
{
    return step % 4096 != 4095 || keep_going(cx);
}

/* Tells the listener how far a long task is, then answers as keep_going(). */
bool report_progress(Context *cx, Progress progress);

#endif
