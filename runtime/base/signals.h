/* runtime/base/signals.h: writes that fail with an error and not with a signal.
 *
 * A write to a closed pipe raises SIGPIPE, and one past RLIMIT_FSIZE raises SIGXFSZ. Either would
 * end the host, whose handlers are not ours to change. */
#ifndef HYPO_SIGNALS_H
#define HYPO_SIGNALS_H

#include <signal.h>

typedef struct {
    sigset_t blocked, pending; /* as they were */
} HeldSignals;

/* Between these two, this thread's writes give EPIPE or EFBIG alone. errno is kept. */
HeldSignals hold_write_signals(void);
void drop_write_signals(const HeldSignals *held);

#endif
