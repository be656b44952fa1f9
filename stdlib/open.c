/* stdlib/open.c: joins the interpreter and the library. */
#include <gsl/gsl_errno.h>
#include <string.h>

#include "interp/api.h"
#include "interp/library.h"
#include "stdlib/embedded.h"

#define NATIVES(name) extern const Native name##_natives[];
#include "stdlib/natives.def"
#undef NATIVES

static const Native *const tables[] = {
#define NATIVES(name) name##_natives,
#include "stdlib/natives.def" // NOLINT(readability-duplicate-include)
};

static void silence_gsl(void)
{
    gsl_set_error_handler_off();
}

Hypo *hypo_open(const HypoOptions *options)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_gsl);
    Hypo *hypo = interpreter_new(options);
    bool ok = hypo != NULL;
    for (size_t i = 0; ok && i < COUNT_OF(tables); i++)
        ok = library_add_natives(&hypo->vm, hypo->library, tables[i]);
    for (size_t i = 0; ok && i < embedded_file_count; i++) {
        const EmbeddedFile *file = &embedded_files[i];
        if (strcmp(strrchr(file->name, '.'), ".ml") == 0)
            ok = library_add_source(&hypo->vm, hypo->library, file->name, file->text, file->length);
    }
    if (ok)
        return hypo;
    hypo_close(hypo);
    return NULL;
}
