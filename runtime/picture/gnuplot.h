/* runtime/picture/gnuplot.h: one run of gnuplot, the only program that Hypo starts. */
#ifndef HYPO_GNUPLOT_H
#define HYPO_GNUPLOT_H

#include "runtime/base/buffer.h"

/* Adds to `picture` what gnuplot writes for `commands`, which find the bytes of `data` in the file
 * /dev/fd/3. gnuplot can run any program, so no text of a user's may stand bare in a command. */
bool gnuplot_run(Context *cx, const char *commands, const void *data, size_t size, Buffer *picture);

/* Adds a string constant of gnuplot's that stands for `text`.
 * Every byte is an octal escape, so none can end the string or start a substitution. */
void gnuplot_quote(Buffer *out, const char *text);

#endif
