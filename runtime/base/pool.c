/* runtime/base/pool.c: the thread pool.
 *
 * Each thread starts on a stretch of the tasks of its own, so that jobs over the same memory find
 * it in the same core's cache; when that is done it takes from the far end of the others'.
 *
 * The caller works too, and waits only for workers that have joined the job, so one that is asleep
 * or has no core delays nobody. Idle workers spin briefly, since jobs come in bursts, then sleep.
 */
#include "runtime/base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "runtime/base/memory.h"

enum {
    WORKER_STACK = 8 << 20,
    SPINS_BEFORE_YIELD = 4096,
    SPINS_PER_YIELD = 64,
    SPINS_BEFORE_SLEEP = 8192
};

typedef struct {
    Context cx;
    pthread_t thread;
} Worker;

/* The tasks of a stretch that nobody has taken: the first, and in the high half the end. */
typedef struct {
    _Atomic uint64_t left;
    char apart[120]; /* from the next one's cache line */
} Share;

typedef struct Pool {
    Task *task;
    void *data;
    size_t count;
    size_t run; /* tasks that are handed out together, so that a share can count them */
    atomic_size_t first_failure; /* `count` while there is none */
    Fault fault;
    atomic_uint epoch; /* odd while a job is open */
    atomic_int busy, asleep;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    int started;
    Share shares[MAX_THREADS];
    Worker workers[];
} Pool;

/* On a busy machine a yield loses the core for milliseconds, so a short wait has none. */
static void spin(unsigned turn)
{
    if (turn >= SPINS_BEFORE_YIELD && turn % SPINS_PER_YIELD == 0)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

static void deal_shares(Pool *pool)
{
    pool->run = pool->count / UINT32_MAX + 1;
    uint64_t runs = (pool->count + pool->run - 1) / pool->run;
    uint64_t seats = (uint64_t)pool->started + 1;
    for (uint64_t i = 0; i < seats; i++)
        atomic_store_explicit(&pool->shares[i].left,
                              (i + 1) * runs / seats << 32 | i * runs / seats,
                              memory_order_relaxed);
}

static bool claim(Share *share, bool from_front, size_t *number)
{
    uint64_t left = share->left;
    do {
        if ((uint32_t)left == left >> 32)
            return false;
        *number = from_front ? (uint32_t)left : (left >> 32) - 1;
    } while (!atomic_compare_exchange_weak(&share->left, &left,
                                           from_front ? left + 1 : left - ((uint64_t)1 << 32)));
    return true;
}

static void run_tasks(Pool *pool, Context *cx, size_t first)
{
    for (size_t number = first; number < first + pool->run && number < pool->first_failure;
         number++) {
        if (pool->task(cx, number, pool->data))
            continue;
        pthread_mutex_lock(&pool->lock);
        if (number < pool->first_failure) {
            pool->first_failure = number;
            pool->fault = cx->fault;
        }
        pthread_mutex_unlock(&pool->lock);
        cx->fault.status = STATUS_OK;
    }
}

static void take_tasks(Pool *pool, Context *cx)
{
    int seats = pool->started + 1;
    for (int i = 0; i < seats; i++)
        for (size_t number; claim(&pool->shares[(cx->worker + i) % seats], i == 0, &number);)
            run_tasks(pool, cx, number * pool->run);
}

static void await_change(Pool *pool, unsigned seen)
{
    for (unsigned turn = 1; turn < SPINS_BEFORE_SLEEP; turn++) {
        if (pool->epoch != seen)
            return;
        spin(turn);
    }
    pthread_mutex_lock(&pool->lock);
    pool->asleep++;
    while (pool->epoch == seen)
        pthread_cond_wait(&pool->wake, &pool->lock);
    pool->asleep--;
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *context)
{
    Context *cx = context;
    Pool *pool = cx->runtime->pool;
    for (unsigned seen = pool->epoch; !pool->stopping; seen = pool->epoch) {
        if (seen % 2) {
            pool->busy++;
            if (pool->epoch == seen) /* the job is still open, and now waits for us */
                take_tasks(pool, cx);
            pool->busy--;
        }
        await_change(pool, seen);
    }
    return NULL;
}

static void announce(Pool *pool, unsigned step)
{
    pool->epoch += step;
    if (pool->asleep) {
        pthread_mutex_lock(&pool->lock);
        pthread_cond_broadcast(&pool->wake);
        pthread_mutex_unlock(&pool->lock);
    }
}

/* If the system refuses a thread, the pool makes do with fewer. */
static Pool *pool_start(Context *cx)
{
    Runtime *runtime = cx->runtime;
    Pool *pool = mem_zeroed(cx, 1, sizeof(Pool) + (size_t)runtime->threads * sizeof(Worker));
    if (!pool)
        return NULL;
    runtime->pool = pool;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);

    pthread_attr_t attributes;
    sigset_t all, before; /* signals are the host's business */
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; pool->started < runtime->threads - 1; pool->started++) {
        Worker *worker = &pool->workers[pool->started];
        context_init(&worker->cx, runtime);
        worker->cx.worker = pool->started + 1;
        worker->cx.in_job = true;
        if (pthread_create(&worker->thread, &attributes, work, &worker->cx) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return pool;
}

void pool_stop(Runtime *runtime)
{
    Pool *pool = runtime->pool;
    if (!pool)
        return;
    pool->stopping = true;
    announce(pool, 2);
    for (int i = 0; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->wake);
    mem_free(pool);
    runtime->pool = NULL;
}

int parallel_width(const Context *cx)
{
    return cx->in_job ? 1 : cx->runtime->threads;
}

bool parallel_for(Context *cx, size_t count, Task *task, void *data)
{
    if (count <= 1 || parallel_width(cx) == 1) {
        for (size_t number = 0; number < count; number++)
            if (!task(cx, number, data))
                return false;
        return true;
    }
    Pool *pool = cx->runtime->pool ? cx->runtime->pool : pool_start(cx);
    if (!pool)
        return false;
    pool->task = task;
    pool->data = data;
    pool->count = count;
    atomic_store_explicit(&pool->first_failure, count, memory_order_relaxed);
    deal_shares(pool);
    announce(pool, 1);
    cx->in_job = true;
    take_tasks(pool, cx);
    cx->in_job = false;
    pool->epoch++;
    for (unsigned turn = 1; pool->busy; turn++)
        spin(turn);
    if (pool->first_failure == count)
        return true;
    cx->fault = pool->fault;
    return false;
}
