/* stdlib/open.c: joins the interpreter and the library. */
#include <gsl/gsl_errno.h>
#include <string.h>

#include "interp/api.h"
#include "interp/library.h"
#include "stdlib/embedded.h"

extern const Native script_natives[];
extern const Native values_natives[];
extern const Native elementwise_natives[];
extern const Native arrays_natives[];
extern const Native lists_natives[];
extern const Native ordering_natives[];
extern const Native texts_natives[];
extern const Native format_natives[];
extern const Native dates_natives[];
extern const Native linear_algebra_natives[];
extern const Native derivative_natives[];
extern const Native sets_natives[];
extern const Native classes_natives[];
extern const Native risk_natives[];
extern const Native erm_natives[];
extern const Native example_natives[];
extern const Native sample_natives[];
extern const Native reading_natives[];
extern const Native file_natives[];

static const Native *const tables[] = {
    arrays_natives,         lists_natives,      ordering_natives,
    texts_natives,          format_natives,     dates_natives,
    linear_algebra_natives, script_natives,     values_natives,
    elementwise_natives,    derivative_natives, sets_natives,
    classes_natives,        risk_natives,       erm_natives,
    example_natives,        sample_natives,     reading_natives,
    file_natives,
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
