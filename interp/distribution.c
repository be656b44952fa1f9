/* interp/distribution.c: see distribution.h. */
#include "interp/distribution.h"

#include <string.h>

#include "interp/library.h"
#include "interp/operate.h"
#include "interp/print.h"

static void distribution_children(Object *object, Visitor *visitor)
{
    const Distribution *self = (Distribution *)object;
    const void *parts[] = {self->law, self->parameters, self->name, self->arguments};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        visit_object(visitor, parts[i]);
}

/* The cache is no child, since a walk over the children takes no lock. */
static void distribution_destroy(Object *object)
{
    for (size_t i = 0; i < CACHED_TRACES; i++)
        drop(((Distribution *)object)->cache[i].made);
}

static void distribution_print(Printer *printer, Value self)
{
    const Distribution *distribution = as_object(self);
    const Tuple *arguments = distribution->arguments;
    buffer_puts(printer->out, distribution->name->chars);
    for (size_t i = 0; arguments && i < arguments->count; i++) {
        buffer_puts(printer->out, i ? ", " : "(");
        print_inner(printer, arguments->items[i]);
        buffer_puts(printer->out, i + 1 == arguments->count ? ")" : "");
    }
}

static Value distribution_field(Vm *vm, Value self, Text *name)
{
    (void)vm;
    return retain(record_get(as_distribution(self)->parameters, name));
}

static void distribution_fields(Value self, Buffer *names)
{
    const Tuple *parameters = as_distribution(self)->parameters;
    for (size_t i = 0; i < parameters->count; i++)
        buffer_printf(names, "%s\n", as_text(parameters->keys->items[i])->chars);
}

const Type distribution_type = {
    .name = "a distribution",
    .children = distribution_children,
    .destroy = distribution_destroy,
    .print = distribution_print,
    .field = distribution_field,
    .list_fields = distribution_fields,
};

Value distribution_new(Vm *vm, Tuple *law, Tuple *parameters, Text *name, Tuple *arguments)
{
    Distribution *distribution = object_new(vm, &distribution_type, sizeof(Distribution));
    if (distribution) {
        distribution->law = hold(law);
        distribution->parameters = hold(parameters);
        distribution->name = hold(name);
        distribution->arguments = hold(arguments);
    }
    return boxed(distribution);
}

Value distribution_choose(Vm *vm, Value condition, const Distribution *then,
                          const Distribution *otherwise)
{
    /* One that shows other things than its parameters has some that cannot be merged. */
    if (then->law != otherwise->law || then->arguments != then->parameters ||
        otherwise->arguments != otherwise->parameters) {
        Value either = library_value(vm, "_either");
        return failed(either)
                   ? FAILED
                   : vm_call(vm, either, (Value[]){condition, boxed(then), boxed(otherwise)}, 3);
    }
    Value parameters =
        value_choose(vm, condition, boxed(then->parameters), boxed(otherwise->parameters));
    if (failed(parameters))
        return FAILED;
    Value chosen =
        distribution_new(vm, then->law, as_record(parameters), then->name, as_record(parameters));
    release(parameters);
    return chosen;
}

/* Moves the entries ahead of position i back over it, and puts `entry` first. */
static void put_first(CachedTrace *cache, size_t i, CachedTrace entry)
{
    memmove(cache + 1, cache, i * sizeof *cache);
    cache[0] = entry;
}

void *distribution_recall(Vm *vm, Distribution *distribution, uint64_t class, uint64_t loss)
{
    CachedTrace *cache = distribution->cache;
    void *found = NULL;
    pthread_mutex_lock(&vm->hypo->lock);
    for (size_t i = 0; !found && i < CACHED_TRACES; i++) {
        if (cache[i].class != class || cache[i].loss != loss)
            continue;
        found = hold(cache[i].made);
        if (found && i >= CACHED_TRACES / 2) /* threads that share the others then only read */
            put_first(cache, i, cache[i]);
    }
    pthread_mutex_unlock(&vm->hypo->lock);
    return found;
}

void distribution_remember(Vm *vm, Distribution *distribution, CachedTrace entry)
{
    hold(entry.made);
    pthread_mutex_lock(&vm->hypo->lock);
    drop(distribution->cache[CACHED_TRACES - 1].made);
    put_first(distribution->cache, CACHED_TRACES - 1, entry);
    pthread_mutex_unlock(&vm->hypo->lock);
}
