/* interp/api.c: the functions of hypo.h, but for hypo_open(), which stands above the library. */
#include "interp/api.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "interp/library.h"
#include "interp/report.h"
#include "interp/reuse.h"
#include "interp/script.h"
#include "interp/stepper/stepper.h"

Hypo *interpreter_new(const HypoOptions *options)
{
    Hypo *hypo = calloc(1, sizeof(Hypo));
    if (!hypo)
        return NULL;
    hypo->options = options ? *options : (HypoOptions){0};
    runtime_init(&hypo->runtime, hypo->options.threads);
    hypo->runtime.memory_limit = hypo->options.memory_limit;
    hypo->runtime.no_files = hypo->options.no_files;
    mem_keep_spares(&hypo->runtime);
    context_init(&hypo->cx, &hypo->runtime);
    hypo->cx.random = random_stream(hypo->options.seed, 0);
    hypo->serving = &hypo->vm;

    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&hypo->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);

    if (vm_init(&hypo->vm, hypo, &hypo->cx) && (hypo->library = NEW(&hypo->cx, Library, 1)) &&
        (hypo->c_locale = newlocale(LC_ALL_MASK, "C", NULL)) &&
        hypo_set_args(hypo, 0, NULL) == HYPO_OK)
        return hypo;
    hypo_close(hypo);
    return NULL;
}

void hypo_close(Hypo *hypo)
{
    if (!hypo)
        return;
    stepper_free(hypo->stepper);
    for (size_t i = 0; i < hypo->modules.count; i++)
        module_free(hypo->modules.items[i]);
    for (size_t i = 0; i < hypo->globals.size; i++)
        drop(hypo->globals.slots[i].value);
    for (size_t i = 0; i < hypo->cells.count; i++) { /* a recursive function holds its own cell */
        replace(&hypo->cells.items[i]->value, NIL);
        drop(hypo->cells.items[i]);
    }
    if (hypo->library)
        library_free(hypo->library);
    release(hypo->args);
    mem_free(hypo->modules.items);
    mem_free(hypo->cells.items);
    names_free(&hypo->globals);
    buffer_free(&hypo->error);
    vm_destroy(&hypo->vm);
    runtime_destroy(&hypo->runtime);
    pthread_mutex_destroy(&hypo->lock);
    if (hypo->c_locale)
        freelocale(hypo->c_locale);
    free(hypo);
}

locale_t api_enter(Hypo *hypo)
{
    locale_t hosts = uselocale(hypo->c_locale);
    if (hypo->has_unpacked) /* without the memory for it, the next call tries again */
        repack_variables(hypo->serving);
    hypo->serving->cx->fault.status = STATUS_OK;
    if (hypo->host_calls++ == 0) {
        double limit = hypo->options.time_limit;
        hypo->runtime.deadline = limit > 0 ? clock_seconds() + limit : 0;
        hypo->runtime.interrupted = false;
        hypo->exited = false;
        hypo->host_locale = hosts;
    }
    return hosts;
}

HypoStatus api_leave(Hypo *hypo, locale_t hosts, bool ok)
{
    static const HypoStatus statuses[] = {
        [STATUS_OK] = HYPO_ERROR,
        [STATUS_ERROR] = HYPO_ERROR,
        [STATUS_INTERRUPTED] = HYPO_INTERRUPTED,
        [STATUS_NO_MEMORY] = HYPO_NO_MEMORY,
    };
    HypoStatus status = ok ? HYPO_OK : statuses[hypo->serving->cx->fault.status];
    if (!ok) {
        buffer_free(&hypo->error);
        hypo->error.cx = hypo->serving->cx;
        report_error(hypo->serving, &hypo->error);
    }
    backtrace_clear(&hypo->serving->backtrace);
    hypo->host_calls--;
    uselocale(hosts);
    return status;
}

bool hand_over(Hypo *hypo, Value v, HypoValue **handle)
{
    Context *cx = hypo->serving->cx;
    if (handle && (*handle = failed(v) ? NULL : mem_alloc(cx, 1, sizeof(HypoValue)))) {
        (*handle)->value = v;
        return true;
    }
    release(v);
    return !handle && !failed(v);
}

static bool may_bind(Hypo *hypo)
{
    return !hypo->serving->shares_globals ||
           fail(hypo->serving->cx, "a function that `repeat` calls cannot run code or bind names");
}

typedef enum { CHECK, RUN, EVALUATE } Purpose;

/* Takes the source. What ran before an error keeps its bindings. */
static HypoStatus run_source(Hypo *hypo, locale_t hosts, Source *source, Purpose purpose,
                             HypoValue **result)
{
    Script script = {.source = source, .outer = &hypo->globals, .gives_value = purpose == EVALUATE};
    Value main = source && may_bind(hypo)
                     ? scope_compile(hypo->serving, paused_scope(hypo), &script)
                     : FAILED;
    bool runs = purpose != CHECK && !failed(main);
    Value value = purpose != CHECK ? stepper_run(hypo, &script, main) : failed(main) ? FAILED : NIL;
    if (runs && !publish_script(hypo, &script)) {
        release(value);
        value = FAILED;
    }
    release(main);
    bool incomplete = script.incomplete;
    script_free(&script);
    sweep_cells(hypo);
    HypoStatus status = api_leave(hypo, hosts, hand_over(hypo, value, result));
    return incomplete ? HYPO_INCOMPLETE : status;
}

HypoStatus hypo_eval(Hypo *hypo, const char *name, const char *source, HypoValue **result)
{
    locale_t hosts = api_enter(hypo);
    return run_source(
        hypo, hosts,
        source_new(hypo->serving, name ? name : "<code>", source, strlen(source), false), EVALUATE,
        result);
}

HypoStatus hypo_eval_file(Hypo *hypo, const char *path, HypoValue **result)
{
    locale_t hosts = api_enter(hypo);
    return run_source(hypo, hosts, source_read(hypo->serving, path), result ? EVALUATE : RUN,
                      result);
}

HypoStatus hypo_check_file(Hypo *hypo, const char *path)
{
    locale_t hosts = api_enter(hypo);
    return run_source(hypo, hosts, source_read(hypo->serving, path), CHECK, NULL);
}

const char *hypo_error(const Hypo *hypo)
{
    return hypo->error.failed ? "error: out of memory\n" : buffer_text(&hypo->error);
}

int hypo_exited(const Hypo *hypo, int *status)
{
    if (hypo->exited)
        *status = hypo->exit_status;
    return hypo->exited;
}

void hypo_interrupt(Hypo *hypo)
{
    hypo->runtime.interrupted = true;
}

HypoStatus hypo_set_args(Hypo *hypo, size_t count, const char *const *args)
{
    locale_t hosts = api_enter(hypo);
    Vm *vm = hypo->serving;
    List *texts = list_new(vm, count);
    bool ok = texts != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = list_add(vm, texts, text_of(vm, args[i]));
    LibraryEntry *entry = library_find(hypo->library, "args");
    if (ok && entry && entry->cell)
        replace(&entry->cell->value, ABSENT);
    ok = ok && replace(&hypo->args, list_of(vm, texts->values.items, count));
    drop(texts);
    return api_leave(hypo, hosts, ok);
}

static bool check_name(Context *cx, const char *name)
{
    size_t length = 0;
    while (is_name_byte(name[length]))
        length++;
    return (length > 0 && !name[length] && !isdigit((unsigned char)*name)) ||
           fail(cx, "\"%s\" is not a name that a script could use", name);
}

bool bind_for_host(Hypo *hypo, const char *name, Value v)
{
    Cell *cell = !failed(v) && may_bind(hypo) && check_name(hypo->serving->cx, name)
                     ? global_new(hypo->serving, name)
                     : NULL;
    if (cell)
        cell->value = v;
    else
        release(v);
    bool ok = cell && publish(hypo, cell);
    sweep_cells(hypo);
    return ok;
}

void hypo_release(Hypo *hypo, HypoValue *value)
{
    (void)hypo;
    if (value)
        release(value->value);
    mem_free(value);
}

bool vm_write(Vm *vm, const char *chars, size_t length)
{
    const HypoOptions *options = &vm->hypo->options;
    if (vm->held_output) {
        buffer_add(vm->held_output, chars, length);
        return !vm->held_output->failed || fail_no_memory(vm->cx, length);
    }
    pthread_mutex_lock(&vm->hypo->lock);
    int error = options->write ? options->write(options->host, chars, length) : 0;
    pthread_mutex_unlock(&vm->hypo->lock);
    return !error || (keep_going(vm->cx) && fail(vm->cx, "cannot print: %s", strerror(error)));
}
