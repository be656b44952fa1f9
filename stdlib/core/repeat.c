/* stdlib/core/repeat.c: many calls of one function, on all cores.
 *
 * Each call has a random stream of its own, and what the calls print comes out in their order, so
 * nothing that a script can see depends on the threads. */
#include <locale.h>

#include "interp/native.h"
#include "interp/purse.h"
#include "interp/report.h"
#include "runtime/base/pool.h"

/* Enough pieces to keep the cores level, and few enough that handing them out costs nothing. */
enum { MOST_PIECES = 2048 };

typedef struct {
    Buffer printed;
    bool done;
} Piece;

typedef struct {
    Vm vm;
    size_t failed_piece;
    char apart[64]; /* from the next worker's cache line */
} Worker;

typedef struct {
    Vm *caller;
    bool nested;
    Value function, items; /* `items` is NIL for calls without an argument */
    uint64_t key;
    size_t count, piece_length, piece_count, pieces_printed;
    Value *results;
    Piece *pieces;
    Worker *workers;
    Purse *purses; /* NULL where one thread does all */
} Repetition;

static Worker *worker_for(Repetition *repetition, Context *cx)
{
    const Vm *caller = repetition->caller;
    Worker *worker = &repetition->workers[parallel_seat(caller->cx, cx)];
    Vm *vm = &worker->vm;
    if (vm->cx)
        return worker;
    worker->failed_piece = SIZE_MAX;
    if (!vm_init(vm, caller->hypo, cx))
        return NULL;
    vm->root.caller = caller->frame; /* so that an error shows all the calls that led to it */
    vm->root.depth = caller->frame->depth;
    vm->reentry = caller->reentry;
    vm->formula_depth = caller->formula_depth;
    vm->shares_globals = true;
    return worker;
}

/* Prints for the pieces that are done and have none before them that is not. */
static bool print_in_order(Repetition *repetition, Vm *vm, Piece *piece, bool succeeded)
{
    bool ok = true;
    pthread_mutex_lock(&vm->hypo->lock);
    piece->done = succeeded;
    vm->held_output = repetition->caller->held_output;
    while (ok && repetition->pieces_printed < repetition->piece_count) {
        Piece *next = &repetition->pieces[repetition->pieces_printed];
        if (!next->done)
            break;
        ok = !next->printed.length || vm_write(vm, next->printed.chars, next->printed.length);
        buffer_free(&next->printed);
        repetition->pieces_printed++;
    }
    pthread_mutex_unlock(&vm->hypo->lock);
    return ok;
}

static bool call_once(Repetition *repetition, Vm *vm, size_t i)
{
    bool takes_item = !is_nil(repetition->items);
    Value item = takes_item ? value_item(vm, repetition->items, i) : NIL;
    vm->cx->random = random_stream(repetition->key, i);
    bool ok =
        !failed(item) && keep_going(vm->cx) &&
        replace(&repetition->results[i], vm_call(vm, repetition->function, &item, takes_item));
    release(item);
    return ok;
}

static bool run_piece(Context *cx, size_t number, void *data)
{
    Repetition *repetition = data;
    Worker *worker = worker_for(repetition, cx);
    if (!worker)
        return false;
    Vm *vm = &worker->vm;
    Piece *piece = &repetition->pieces[number];
    locale_t before = uselocale(vm->hypo->c_locale);
    piece->printed.cx = cx;
    vm->held_output = &piece->printed;
    size_t first = number * repetition->piece_length;
    bool ok = true;
    Purse *outer = purse_use(NULL);
    purse_use(repetition->purses ? &repetition->purses[worker - repetition->workers] : outer);
    for (size_t i = first; ok && i < first + repetition->piece_length && i < repetition->count; i++)
        ok = call_once(repetition, vm, i);
    purse_use(outer);
    ok = print_in_order(repetition, vm, piece, ok) && ok;
    Runtime *runtime = cx->runtime;
    if (runtime->on_progress && cx == repetition->caller->cx && !repetition->nested)
        runtime->on_progress(runtime->listener,
                             &(Progress){"repeat", first, repetition->count, NAN});
    uselocale(before);
    worker->failed_piece = ok ? worker->failed_piece : number;
    return ok;
}

/* The earliest call that failed gives its place, and what it had printed. */
static void report_failure(Repetition *repetition, int width)
{
    Vm *caller = repetition->caller;
    Worker *first = NULL;
    for (Worker *worker = repetition->workers; worker < repetition->workers + width; worker++)
        if (worker->vm.cx && worker->failed_piece < (first ? first->failed_piece : SIZE_MAX))
            first = worker;
    if (!first)
        return;
    const Buffer *printed = &repetition->pieces[first->failed_piece].printed;
    if (printed->length)
        vm_write(caller, printed->chars, printed->length);
    caller->backtrace = first->vm.backtrace;
    first->vm.backtrace = (Backtrace){0};
}

static bool run_all(Vm *vm, Repetition *repetition)
{
    int width = parallel_width(vm->cx);
    repetition->piece_length = repetition->count / MOST_PIECES + 1;
    repetition->piece_count =
        (repetition->count + repetition->piece_length - 1) / repetition->piece_length;
    repetition->pieces = NEW(vm->cx, Piece, repetition->piece_count);
    repetition->workers = repetition->pieces ? NEW(vm->cx, Worker, (size_t)width) : NULL;
    Random own = vm->cx->random;
    bool ok = repetition->workers &&
              (width == 1 || (repetition->purses = purses_open(vm->cx, (size_t)width))) &&
              parallel_for(vm->cx, repetition->piece_count, run_piece, repetition);
    purses_close(repetition->purses, (size_t)width);
    vm->cx->random = own;
    if (repetition->workers && !ok)
        report_failure(repetition, width);
    for (int i = 0; repetition->workers && i < width; i++)
        vm_destroy(&repetition->workers[i].vm);
    for (size_t i = 0; repetition->pieces && i < repetition->piece_count; i++)
        buffer_free(&repetition->pieces[i].printed);
    mem_free(repetition->workers);
    mem_free(repetition->pieces);
    return ok;
}

static Value native_repeat(Vm *vm, const Value *args)
{
    Repetition repetition = {.caller = vm,
                             .nested = vm->cx->in_job,
                             .function = args[1],
                             .items = is_object(args[0]) ? args[0] : NIL};
    if (!is_object(args[1]) || !type_of(args[1])->call)
        return arg_error(vm, args, 1, "a function");
    if (!(is_object(args[0]) ? value_count(vm, args[0], &repetition.count)
                             : arg_count(vm, args, 0, &repetition.count)))
        return FAILED;
    repetition.key = random_bits(&vm->cx->random);
    List *results = list_new(vm, repetition.count);
    if (!results)
        return FAILED;
    while (results->values.count < repetition.count)
        results->values.items[results->values.count++] = NIL;
    repetition.results = results->values.items;
    if (run_all(vm, &repetition))
        return list_finish(vm, results);
    drop(results);
    return FAILED;
}

const Native repeat_natives[] = {
    {"repeat(n, f)", native_repeat, NATIVE_EFFECT,
     .help =
         "The list of n calls f(), or for a list in the place of n, of f(item) for each item. The\n"
         "calls run on all cores, each with its own random stream, and may not assign a top-level\n"
         "variable. The result is the same for any number of threads.\n"
         "    repeat([10, 100], fn(n) = sum([1 / i for i in 1..n]))"},
    {0},
};
