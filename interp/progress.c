/* interp/progress.c: see progress.h. A report may come every microsecond, so most cost only a look
 * at the coarse clock. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "interp/vm.h"

static const double TELL_EVERY = 0.1, LONG_TASK = 1;

static double coarse_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A new name takes the place of the task that has been silent for longest. */
static MeteredTask *task_named(Meter *meter, const char *name)
{
    MeteredTask *stalest = meter->tasks;
    for (MeteredTask *task = meter->tasks; task < meter->tasks + METERED_TASKS; task++) {
        if (task->latest.task && strncmp(task->name, name, sizeof task->name - 1) == 0)
            return task;
        stalest = task->heard < stalest->heard ? task : stalest;
    }
    snprintf(stalest->name, sizeof stalest->name, "%s", name);
    stalest->latest.step = SIZE_MAX;
    return stalest;
}

/* A long loop of short fits says more by its own count than by that of the latest fit. */
static MeteredTask *most_telling(Meter *meter, MeteredTask *current)
{
    MeteredTask *oldest = current;
    if (current->heard - current->started >= LONG_TASK)
        return current;
    for (MeteredTask *task = meter->tasks; task < meter->tasks + METERED_TASKS; task++)
        if (current->heard - task->heard < LONG_TASK && task->started < oldest->started &&
            task->latest.step < task->latest.steps)
            oldest = task;
    return oldest;
}

static void listen(void *listener, const Progress *progress)
{
    Hypo *hypo = listener;
    Meter *meter = &hypo->meter;
    MeteredTask *task = task_named(meter, progress->task);
    task->heard = coarse_seconds();
    if (progress->step < task->latest.step || progress->step <= 1) {
        task->first_step = progress->step;
        task->started = task->heard;
    }
    task->latest = (HypoProgress){task->name, progress->step, progress->steps, progress->loss, NAN};
    if (task->heard - meter->told < TELL_EVERY)
        return;
    meter->told = task->heard;
    task = most_telling(meter, task);
    double lasted = task->heard - task->started;
    if (lasted >= TELL_EVERY)
        task->latest.rate = (double)(task->latest.step - task->first_step) / lasted;
    meter->hook(hypo->options.host, &task->latest);
}

void hypo_on_progress(Hypo *hypo, void (*hook)(void *host, const HypoProgress *progress))
{
    hypo->meter = (Meter){.hook = hook};
    hypo->runtime.on_progress = hook ? listen : NULL;
    hypo->runtime.listener = hypo;
}
