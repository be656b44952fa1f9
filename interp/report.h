/* interp/report.h: where an error arose, and the message that shows it. */
#ifndef HYPO_REPORT_H
#define HYPO_REPORT_H

#include "interp/vm.h"

/* Each records the place of the current error, unless that is known: the running frames, or a span
 * of a text that is being compiled. */
void backtrace_take(Vm *vm);
void backtrace_point(Vm *vm, Source *source, Span span);
void backtrace_clear(Backtrace *backtrace);

size_t source_line(const Source *source, size_t offset);
/* "fit.ml:6:17". */
void report_place(Buffer *out, const Site *site);
/* The whole message: place, cause, the line with a mark under it, notes and calls. */
void report_error(const Vm *vm, Buffer *out);

#endif
