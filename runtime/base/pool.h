/* runtime/base/pool.h: runs numbered tasks on all cores.
 *
 * Which thread runs a task is left to chance, so a task's result must depend on its number alone:
 * cut work by its size, never by the number of threads, and add partial sums in order. */
#ifndef HYPO_POOL_H
#define HYPO_POOL_H

#include "runtime/base/context.h"

enum { MAX_THREADS = 256 };

/* `cx` belongs to the thread that runs the task. */
typedef bool Task(Context *cx, size_t number, void *data);

/* Runs tasks 0 .. count - 1 and waits for them. Of several failures, that of the lowest number is
 * reported in `cx`. Inside a job, and with one task, it runs inline. */
bool parallel_for(Context *cx, size_t count, Task *task, void *data);

/* For scratch memory that each thread keeps across tasks: how many threads a job started from
 * `cx` may use, and which of them a task is on. `caller` is the context given to parallel_for. */
int parallel_width(const Context *cx);
static inline int parallel_seat(const Context *caller, const Context *cx)
{
    return cx == caller ? 0 : cx->worker;
}

void pool_stop(Runtime *runtime);

#endif
