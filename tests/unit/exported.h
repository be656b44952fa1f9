/* tests/unit/exported.h: compiles exported C as strictly as it promises, and loads it. */
#ifndef HYPO_TESTS_EXPORTED_H
#define HYPO_TESTS_EXPORTED_H

#include <criterion/criterion.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef int Exported(const double *x, double *y);

static char folder[] = "/tmp/hypo-models-XXXXXX";

#define SHELL(...)                                                                                 \
    do {                                                                                           \
        char command[512];                                                                         \
        snprintf(command, sizeof command, __VA_ARGS__);                                            \
        cr_assert_eq(system(command), 0, "%s", command); /* NOLINT(cert-env33-c) */                \
    } while (0)

static inline void make_folder(void)
{
    cr_assert_not_null(mkdtemp(folder));
}

static inline void remove_folder(void)
{
    SHELL("rm -r %s", folder);
}

typedef struct {
    char chars[128];
} Path;

static inline Path scratch_file(size_t number, const char *suffix)
{
    Path path;
    snprintf(path.chars, sizeof path.chars, "%s/m%zu.%s", folder, number, suffix);
    return path;
}

/* All the .c files of the folder, in one library. */
static inline void *compile_exports(void)
{
    SHELL("cd %s && cc -std=c99 -Wall -Wextra -pedantic -Werror -fPIC -shared -Wl,-z,defs *.c -lm "
          "-o m0.so",
          folder);
    void *library = dlopen(scratch_file(0, "so").chars, RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    return library;
}

static inline void *exported(void *library, size_t number, const char *name)
{
    char symbol[64];
    snprintf(symbol, sizeof symbol, "m%zu_%s", number, name);
    void *address = dlsym(library, symbol);
    cr_assert_not_null(address, "%s", symbol);
    return address;
}

#endif
