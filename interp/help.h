/* interp/help.h: what help and completion share. */
#ifndef HYPO_HELP_H
#define HYPO_HELP_H

#include "interp/value.h"

typedef struct {
    const char *word, *help;
} Keyword;

/* Those that start a statement. It ends with {0}. */
extern const Keyword keywords[];

/* A text of the buffer's lines in order, each once. Frees the buffer. */
Value sorted_lines(Vm *vm, Buffer *lines);

#endif
