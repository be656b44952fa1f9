/* stdlib/theory/guarantees.c: what guarantees.ml must know of rows, and the value that it gives. */
#include "interp/class.h"
#include "interp/loss.h"
#include "interp/native.h"
#include "interp/sample.h"

typedef struct {
    Object object;
    Tuple *fields;
    Text *sentence;
} Certificate;

static void certificate_children(Object *object, Visitor *visitor)
{
    visit_object(visitor, ((Certificate *)object)->fields);
    visit_object(visitor, ((Certificate *)object)->sentence);
}

/* Inside another value it has one line, so it shows its fields. */
static void certificate_print(Printer *printer, Value self)
{
    const Certificate *certificate = as_object(self);
    if (printer->depth == 1)
        buffer_puts(printer->out, certificate->sentence->chars);
    else
        print_inner(printer, boxed(certificate->fields));
}

static Value certificate_field(Vm *vm, Value self, Text *name)
{
    (void)vm;
    return retain(record_get(((Certificate *)as_object(self))->fields, name));
}

static void certificate_fields(Value self, Buffer *names)
{
    const Set *keys = ((Certificate *)as_object(self))->fields->keys;
    for (size_t i = 0; i < keys->count; i++)
        buffer_printf(names, "%s\n", as_text(keys->items[i])->chars);
}

static const Type certificate_type = {
    .name = "a certificate",
    .children = certificate_children,
    .print = certificate_print,
    .field = certificate_field,
    .list_fields = certificate_fields,
};

static Value native_certificate(Vm *vm, const Value *args)
{
    Certificate *certificate = object_new(vm, &certificate_type, sizeof(Certificate));
    if (certificate) {
        certificate->fields = hold(as_record(args[0]));
        certificate->sentence = hold(as_text(args[1]));
    }
    return boxed(certificate);
}

/* A sample among the values stands for the rows that went into its numbers, and not its own. */
static Value native_rows_seen(Vm *vm, const Value *args)
{
    Value seer = as_sample(args[0]) ? boxed_or_nil(as_sample(args[0])->store->history) : args[0];
    History *seen = history_of(vm, &seer, 1);
    History *own = seen ? history_of_rows(vm, args[1]) : NULL;
    Value report = FAILED;
    if (own) {
        Field fields[] = {{"count", number((double)history_count(seen))},
                          {"shared", number((double)history_shared(seen, own))},
                          {"choices", number(fmax(seen->choices, 1))}};
        report = record_of(vm, fields, COUNT_OF(fields));
    }
    drop(own);
    drop(seen);
    return report;
}

static Value native_prints_seen(Vm *vm, const Value *args)
{
    History *seen = history_of(vm, args, 1);
    Value prints = seen ? vector_of(vm, seen->prints ? seen->prints : &(double){0},
                                    seen->prints ? HISTORY_PRINTS : 1)
                        : FAILED;
    drop(seen);
    return prints;
}

static Value native_prints(Vm *vm, const Value *args)
{
    size_t count = as_sample(args[0])->count;
    Array *prints = array_new(vm, VECTOR_OF(count), DOUBLE);
    for (size_t i = 0; prints && i < count; i++)
        tensor_set(&prints->tensor, i, example_print(args[0], i));
    return boxed(prints);
}

static Value native_distinct_rows(Vm *vm, const Value *args)
{
    History *own = history_of_rows(vm, args[0]);
    Value count = own ? number((double)history_count(own)) : FAILED;
    drop(own);
    return count;
}

static Value native_is_weighted(Vm *vm, const Value *args)
{
    (void)vm;
    return boolean(as_sample(args[0])->weights);
}

static Value native_chosen_among(Vm *vm, const Value *args)
{
    History *history = history_of(vm, NULL, 0);
    if (!history)
        return FAILED;
    history->choices = args[1].number;
    Value h = with_history(vm, retain(args[0]), history);
    drop(history);
    return h;
}

static Value native_has_users_minimizer(Vm *vm, const Value *args)
{
    (void)vm;
    const Closure *minimize = as_class(args[0])->minimize;
    return boolean(minimize && !minimize->proto->source->in_library);
}

static Value native_declared_range(Vm *vm, const Value *args)
{
    const Set *range = as_loss(args[0])->range;
    double ends[] = {range ? range->low : -INFINITY, range ? range->high : INFINITY};
    return vector_of(vm, ends, 2);
}

const Native guarantees_natives[] = {
    {"_certificate(fields, sentence)", native_certificate, .kind = NATIVE_PURE},
    {"_rows_seen(v, S)", native_rows_seen, NATIVE_EFFECT,
     .help = "{count, shared, choices}: the rows that v was made from, and those of S among them."},
    {"_prints_seen(v)", native_prints_seen, NATIVE_EFFECT,
     .help = "The hashes of some of the rows that v was made from, among zeros."},
    {"_prints(S)", native_prints, .kind = NATIVE_PURE},
    {"_distinct_rows(S)", native_distinct_rows, .kind = NATIVE_PURE},
    {"_is_weighted(S)", native_is_weighted, .kind = NATIVE_PURE},
    {"_has_users_minimizer(H)", native_has_users_minimizer, .kind = NATIVE_PURE},
    {"_declared_range(L)", native_declared_range, .kind = NATIVE_PURE},
    {"_chosen_among(h, choices)", native_chosen_among, NATIVE_PURE,
     .help = "h, remembering that a bound on it may use only delta / choices."},
    {0},
};
