/* runtime/base/context.c: set-up, faults and interrupts. */
#include "runtime/base/context.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime/base/memory.h"
#include "runtime/base/pool.h"

const char *isa_name(Isa isa)
{
    static const char *const names[ISA_COUNT] = {"portable", "avx2", "avx512"};
    return names[isa];
}

bool isa_supported(Isa isa)
{
#ifdef __x86_64__
    bool v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
              __builtin_cpu_supports("bmi2");
    if (isa == ISA_AVX2)
        return v3;
    if (isa == ISA_AVX512)
        return v3 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl");
#endif
    return isa == ISA_PORTABLE;
}

static Isa choose_isa(void)
{
    const char *wanted = getenv("HYPO_KERNELS");
    Isa best = ISA_PORTABLE;
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_supported(isa); isa++) {
        best = isa;
        if (wanted && strcmp(wanted, isa_name(isa)) == 0)
            break;
    }
    return best;
}

static int choose_threads(long wanted)
{
    const char *setting = getenv("HYPO_THREADS");
    cpu_set_t cores;
    if (wanted <= 0 && setting)
        wanted = strtol(setting, NULL, 10);
    if (wanted <= 0)
        wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return wanted < MAX_THREADS ? (int)wanted : MAX_THREADS;
}

void runtime_init(Runtime *runtime, int threads)
{
    *runtime = (Runtime){.isa = choose_isa(), .threads = choose_threads(threads)};
}

void runtime_destroy(Runtime *runtime)
{
    pool_stop(runtime);
    mem_drop_spares(runtime);
}

void context_init(Context *cx, Runtime *runtime)
{
    *cx = (Context){.runtime = runtime, .fault.row = NO_ROW, .random = random_stream(0, 0)};
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool fail(Context *cx, const char *format, ...)
{
    if (memory_ran_out(cx)) /* perhaps while the parts of this message were being made */
        return false;
    char message[MESSAGE_SIZE]; /* an argument may be the old message */
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    memcpy(cx->fault.message, message, sizeof message);
    cx->fault.status = STATUS_ERROR;
    cx->fault.row = NO_ROW;
    return false;
}

bool fail_no_memory(Context *cx, size_t bytes)
{
    size_t limit = cx->runtime->memory_limit;
    if (limit)
        fail(cx, "out of memory: %zu more bytes would pass the limit of %zu", bytes, limit);
    else
        fail(cx, "out of memory: the system refused %zu bytes", bytes);
    cx->fault.status = STATUS_NO_MEMORY;
    return false;
}

bool recover(Context *cx)
{
    if (cx->fault.status == STATUS_ERROR)
        cx->fault.status = STATUS_OK;
    return cx->fault.status == STATUS_OK;
}

bool keep_going(Context *cx)
{
    Runtime *runtime = cx->runtime;
    if (atomic_load_explicit(&runtime->interrupted, memory_order_relaxed))
        fail(cx, "interrupted");
    else if (runtime->deadline > 0 && clock_seconds() > runtime->deadline)
        fail(cx, "the time limit has passed");
    else
        return true;
    if (!memory_ran_out(cx))
        cx->fault.status = STATUS_INTERRUPTED;
    return false;
}

bool report_progress(Context *cx, Progress progress)
{
    if (cx->runtime->on_progress && !cx->in_job)
        cx->runtime->on_progress(cx->runtime->listener, &progress);
    return keep_going(cx);
}
