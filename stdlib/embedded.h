/* stdlib/embedded.h: the library's sources and data sets, which the build puts in the binary. */
#ifndef HYPO_EMBEDDED_H
#define HYPO_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *name; /* its path in the project, such as "stdlib/core/lists.ml" */
    const char *text; /* ended by a zero, which `length` does not count */
    size_t length;
} EmbeddedFile;

extern const EmbeddedFile embedded_files[]; /* in order of name */
extern const size_t embedded_file_count;

#endif
