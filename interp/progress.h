/* interp/progress.h: from the many reports of solvers and scripts to the few that a host hears. */
#ifndef HYPO_PROGRESS_H
#define HYPO_PROGRESS_H

#include "interp/hypo.h"

typedef struct {
    char name[40];
    HypoProgress latest;
    size_t first_step;
    double started, heard;
} MeteredTask;

/* Tasks run inside each other, so several are followed at once. */
enum { METERED_TASKS = 4 };

typedef struct {
    void (*hook)(void *host, const HypoProgress *progress);
    double told;
    MeteredTask tasks[METERED_TASKS];
} Meter;

#endif
