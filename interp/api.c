/* interp/api.c: the functions of hypo.h, but for hypo_open(), which stands above the library. */
#include "interp/api.h"

#include <stdlib.h>
#include <string.h>

#include "interp/library.h"
#include "interp/report.h"
#include "interp/script.h"

Hypo *interpreter_new(const HypoOptions *options)
{
    Hypo *hypo = calloc(1, sizeof(Hypo));
    if (!hypo)
        return NULL;
    hypo->options = options ? *options : (HypoOptions){0};
    runtime_init(&hypo->runtime, hypo->options.threads);
    hypo->runtime.memory_limit = hypo->options.memory_limit;
    hypo->runtime.no_files = hypo->options.no_files;
    context_init(&hypo->cx, &hypo->runtime);
    hypo->cx.random = random_stream(hypo->options.seed, 0);
    hypo->error.cx = &hypo->cx;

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
    double limit = hypo->options.time_limit;
    hypo->runtime.deadline = limit > 0 ? clock_seconds() + limit : 0;
    hypo->runtime.interrupted = false;
    hypo->cx.fault.status = STATUS_OK;
    hypo->exited = false;
    return uselocale(hypo->c_locale);
}

HypoStatus api_leave(Hypo *hypo, locale_t hosts, bool ok)
{
    static const HypoStatus statuses[] = {
        [STATUS_OK] = HYPO_ERROR,
        [STATUS_ERROR] = HYPO_ERROR,
        [STATUS_INTERRUPTED] = HYPO_INTERRUPTED,
        [STATUS_NO_MEMORY] = HYPO_NO_MEMORY,
    };
    HypoStatus status = ok ? HYPO_OK : statuses[hypo->cx.fault.status];
    if (!ok) {
        buffer_free(&hypo->error);
        report_error(&hypo->vm, &hypo->error);
    }
    backtrace_clear(&hypo->vm.backtrace);
    uselocale(hosts);
    return status;
}

bool hand_over(Hypo *hypo, Value v, HypoValue **handle)
{
    if (handle && (*handle = failed(v) ? NULL : NEW(&hypo->cx, HypoValue, 1))) {
        (*handle)->value = v;
        return true;
    }
    release(v);
    return !handle && !failed(v);
}

static bool publish(Hypo *hypo, Cell *cell)
{
    const Text *name = cell->name;
    Cell *hidden = names_get(&hypo->globals, name->chars, name->length);
    if (!names_put(&hypo->cx, &hypo->globals, name->chars, name->length, cell))
        return false;
    hold(cell);
    drop(hidden);
    return true;
}

/* Frees the bindings that later ones have hidden, and that no function refers to. */
static void sweep_cells(Hypo *hypo)
{
    size_t kept = 0;
    for (size_t i = 0; i < hypo->cells.count; i++) {
        Cell *cell = hypo->cells.items[i];
        if (has_one_owner(cell))
            drop(cell);
        else
            hypo->cells.items[kept++] = cell;
    }
    hypo->cells.count = kept;
}

typedef enum { CHECK, RUN, EVALUATE } Purpose;

/* Takes the source. What ran before an error keeps its bindings. */
static HypoStatus run_source(Hypo *hypo, locale_t hosts, Source *source, Purpose purpose,
                             HypoValue **result)
{
    Script script = {.source = source, .outer = &hypo->globals, .gives_value = purpose == EVALUATE};
    Value main = source ? script_compile(&hypo->vm, &script) : FAILED;
    bool runs = purpose != CHECK && !failed(main);
    Value value = runs ? vm_call(&hypo->vm, main, NULL, 0) : failed(main) ? FAILED : NIL;
    for (size_t i = 0; runs && i < script.bound.count; i++) {
        Cell *cell = script.bound.items[i];
        if (!is_absent(cell->value) && !publish(hypo, cell)) {
            release(value);
            value = FAILED;
        }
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
    return run_source(hypo, hosts, source_new(&hypo->vm, name, source, strlen(source), false),
                      EVALUATE, result);
}

HypoStatus hypo_eval_file(Hypo *hypo, const char *path, HypoValue **result)
{
    locale_t hosts = api_enter(hypo);
    return run_source(hypo, hosts, source_read(&hypo->vm, path), result ? EVALUATE : RUN, result);
}

HypoStatus hypo_check_file(Hypo *hypo, const char *path)
{
    locale_t hosts = api_enter(hypo);
    return run_source(hypo, hosts, source_read(&hypo->vm, path), CHECK, NULL);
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
    Vm *vm = &hypo->vm;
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

HypoStatus hypo_set_array(Hypo *hypo, const char *name, const double *data, size_t rank,
                          const size_t *shape)
{
    locale_t hosts = api_enter(hypo);
    if (rank > MAX_RANK)
        return api_leave(hypo, hosts, fail(&hypo->cx, "an array has at most %d axes", MAX_RANK));
    Tensor tensor = {(double *)data, DOUBLE, {.rank = (int)rank}};
    for (size_t axis = 0; axis < rank; axis++)
        tensor.shape.dims[axis] = shape[axis];
    Cell *cell = global_new(&hypo->vm, name);
    bool ok =
        cell && replace(&cell->value, array_copy(&hypo->vm, &tensor, false)) && publish(hypo, cell);
    sweep_cells(hypo);
    return api_leave(hypo, hosts, ok);
}

HypoStatus hypo_help(Hypo *hypo, const char *name, HypoValue **help)
{
    locale_t hosts = api_enter(hypo);
    return api_leave(hypo, hosts, hand_over(hypo, library_help(&hypo->vm, name), help));
}

static HypoStatus wrong_kind(Hypo *hypo, const HypoValue *value, const char *wanted)
{
    locale_t hosts = api_enter(hypo);
    return api_leave(
        hypo, hosts,
        fail(&hypo->cx, "the value is %s, not %s", value_kind(value->value).chars, wanted));
}

HypoStatus hypo_to_number(Hypo *hypo, const HypoValue *value, double *number)
{
    if (!is_scalar(value->value))
        return wrong_kind(hypo, value, "a number");
    *number = as_scalar(value->value);
    return HYPO_OK;
}

HypoStatus hypo_to_text(Hypo *hypo, const HypoValue *value, const char **text)
{
    if (!as_text(value->value))
        return wrong_kind(hypo, value, "a text");
    *text = as_text(value->value)->chars;
    return HYPO_OK;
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
    return !error || fail(vm->cx, "cannot print: %s", strerror(error));
}
