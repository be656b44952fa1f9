/* interp/api.h: what the functions of hypo.h share. */
#ifndef HYPO_API_H
#define HYPO_API_H

#include <locale.h>

#include "interp/vm.h"

struct HypoValue {
    Value value;
};

/* A host may pass on the NULL that a failed call left it. */
static inline Value held(const HypoValue *handle)
{
    return handle ? handle->value : NIL;
}

/* An interpreter with an empty library, which hypo_open() fills. */
Hypo *interpreter_new(const HypoOptions *options);

/* Each function of hypo.h does its work between these two, on hypo->serving. They nest, and
 * api_leave words any error. */
locale_t api_enter(Hypo *hypo);
HypoStatus api_leave(Hypo *hypo, locale_t hosts, bool ok);

/* Whether a name may hold this byte. */
bool is_name_byte(char byte);

/* Binds a top-level name for later calls. It takes `v`, which may be FAILED. */
bool bind_for_host(Hypo *hypo, const char *name, Value v);

/* Takes `v`, which may be FAILED, and gives it to the host unless `handle` is NULL. */
bool hand_over(Hypo *hypo, Value v, HypoValue **handle);

#endif
