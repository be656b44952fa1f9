/* runtime/base/signals.c: see signals.h. */
#include "runtime/base/signals.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

static sigset_t write_signals_but(const sigset_t *spared)
{
    sigset_t set;
    sigemptyset(&set);
    if (!sigismember(spared, SIGPIPE))
        sigaddset(&set, SIGPIPE);
    if (!sigismember(spared, SIGXFSZ))
        sigaddset(&set, SIGXFSZ);
    return set;
}

HeldSignals hold_write_signals(void)
{
    HeldSignals held;
    sigpending(&held.pending);
    sigset_t ours = write_signals_but(&held.pending); /* one that is pending is blocked already */
    pthread_sigmask(SIG_BLOCK, &ours, &held.blocked);
    return held;
}

void drop_write_signals(const HeldSignals *held)
{
    int cause = errno;
    sigset_t ours = write_signals_but(&held->pending);
    while (sigtimedwait(&ours, NULL, &(struct timespec){0}) > 0 || errno == EINTR)
        continue;
    pthread_sigmask(SIG_SETMASK, &held->blocked, NULL);
    errno = cause;
}
