/* interp/api_calls.c: the host's calls into scripts, and scripts' calls of the host's functions. */
#include "interp/api.h"
#include "interp/call.h"
#include "interp/purse.h"
#include "interp/trace.h"

enum { FEW_ARGUMENTS = 8 };

HypoStatus hypo_call(Hypo *hypo, const HypoValue *function, HypoValue *const *args, size_t count,
                     HypoValue **result)
{
    locale_t hosts = api_enter(hypo);
    Vm *vm = hypo->serving;
    Value few[FEW_ARGUMENTS], *values = count <= FEW_ARGUMENTS ? few : NEW(vm->cx, Value, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = held(args[i]);
    Value value = values ? vm_call(vm, held(function), values, count) : FAILED;
    if (values != few)
        mem_free(values);
    return api_leave(hypo, hosts, hand_over(hypo, value, result));
}

HypoStatus hypo_fail(Hypo *hypo, const char *message)
{
    locale_t hosts = api_enter(hypo);
    return api_leave(hypo, hosts, fail(hypo->serving->cx, "%s", message));
}

typedef struct {
    Object object;
    Text *name;
    int count;
    HypoFunction *function;
    void *data;
} HostFunction;

/* Under `repeat`, the lock makes the host's functions run one at a time. */
static Value call_host(Vm *vm, const HostFunction *host, HypoValue *const *args, size_t count)
{
    Hypo *hypo = vm->hypo;
    HypoValue *result = NULL;
    if (vm->shares_globals)
        pthread_mutex_lock(&hypo->lock);
    Vm *outer = hypo->serving;
    bool in_job = vm->cx->in_job;
    hypo->serving = vm;
    vm->cx->in_job |= vm->shares_globals; /* a worker that it started could not get the lock */
    vm->cx->fault.status = STATUS_OK;
    locale_t own = uselocale(hypo->host_locale);
    Purse *purse = purse_use(NULL); /* it must not come to hold another interpreter's objects */
    HypoStatus status = host->function(hypo, host->data, args, count, &result);
    purse_use(purse);
    uselocale(own);
    vm->cx->in_job = in_job;
    hypo->serving = outer;
    if (vm->shares_globals)
        pthread_mutex_unlock(&hypo->lock);

    Value value = status != HYPO_OK ? FAILED : retain(held(result));
    bool borrowed = false;
    for (size_t i = 0; i < count; i++)
        borrowed |= result == args[i];
    if (!borrowed)
        hypo_release(hypo, result);
    if (status != HYPO_OK && vm->cx->fault.status == STATUS_OK)
        vm_error(vm, "%s failed", host->name->chars);
    return value;
}

static Value host_call(Vm *vm, const Call *call)
{
    const HostFunction *host = as_object(*call->slot);
    const char *name = host->name->chars;
    if (vm->trace)
        return trace_refuse(vm, "a call of the host's function `%s`", name);
    if (call->names)
        return vm_error(vm, "%s takes no named arguments", name);
    if (host->count >= 0 && (size_t)host->count != call->count)
        return vm_error(vm, "%s takes %d argument%s, not %zu", name, host->count,
                        host->count == 1 ? "" : "s", call->count);
    HypoValue *few[FEW_ARGUMENTS];
    HypoValue **args = call->count <= FEW_ARGUMENTS ? few : NEW(vm->cx, HypoValue *, call->count);
    for (size_t i = 0; args && i < call->count; i++)
        args[i] = (HypoValue *)&call->slot[1 + i];
    Value result = args ? call_host(vm, host, args, call->count) : FAILED;
    if (args != few)
        mem_free(args);
    return result;
}

static void host_children(Object *object, Visitor *visitor)
{
    visit_object(visitor, ((HostFunction *)object)->name);
}

static void host_print(Printer *printer, Value self)
{
    buffer_printf(printer->out, "fn %s(...)", ((HostFunction *)as_object(self))->name->chars);
}

HypoStatus hypo_register(Hypo *hypo, const char *name, int count, HypoFunction *function,
                         void *data)
{
    static const Type type = {
        .name = "a function", .children = host_children, .print = host_print, .call = host_call};
    locale_t hosts = api_enter(hypo);
    Text *own_name = as_text(text_of(hypo->serving, name));
    HostFunction *host = own_name ? object_new(hypo->serving, &type, sizeof(HostFunction)) : NULL;
    if (host) {
        host->name = hold(own_name);
        host->count = count;
        host->function = function;
        host->data = data;
    }
    drop(own_name);
    return api_leave(hypo, hosts, bind_for_host(hypo, name, boxed(host)));
}
