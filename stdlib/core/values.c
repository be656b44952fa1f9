/* stdlib/core/values.c: functions of any value. */
#include <string.h>

#include "interp/class.h"
#include "interp/library.h"
#include "interp/native.h"
#include "interp/sample.h"
#include "interp/trace.h"

static Value native_text(Vm *vm, const Value *args)
{
    return value_text(vm, args[0]);
}

static Value native_kind(Vm *vm, const Value *args)
{
    Value v = args[0];
    const Closure *closure = as_closure(v);
    const char *kind = is_sequence(v)                         ? "list"
                       : value_is_boolean(v)                  ? "boolean"
                       : is_nil(v)                            ? "nil"
                       : is_number(v)                         ? "number"
                       : as_symbol(v) && as_symbol(v)->coding ? "text"
                       : closure && closure->proto->role == ROLE_FAMILY
                           ? "family"
                           : strchr(type_of(v)->name, ' ') + 1;
    return text_of(vm, kind);
}

static Value native_same(Vm *vm, const Value *args)
{
    return value_same(vm, args[0], args[1]);
}

/* Whether it is one number at hand, strictly between two others. */
static Value native_is_between(Vm *vm, const Value *args)
{
    (void)vm;
    return boolean(args[1].number < args[0].number && args[0].number < args[2].number);
}

static Value native_len(Vm *vm, const Value *args)
{
    size_t length;
    return value_length(vm, args[0], &length) ? number((double)length) : FAILED;
}

static Value native_push(Vm *vm, const Value *args)
{
    if (list_push_in_place(args[0], args[1]))
        return retain(args[0]);
    Value list = retain(args[0]);
    if (list_push(vm, &list, args[1]))
        return list;
    release(list);
    return FAILED;
}

static Value native_with(Vm *vm, const Value *args)
{
    const Tuple *changes = as_record(args[1]);
    if (as_record(args[0]))
        return record_with(vm, as_record(args[0]), changes);
    if (as_sample(args[0]))
        return vm_call(vm, library_value(vm, "_with_columns"), args, 2);
    if (!as_hypothesis(args[0]))
        return arg_error(vm, args, 0, "a record, a sample or a hypothesis");
    if (changes->count != 1 || !text_is(as_text(changes->keys->items[0]), "fit") ||
        !as_record(changes->items[0]))
        return vm_error(vm, "with: a hypothesis takes just fit = {...}\n"
                            "note: member(H, ...) makes one with other parameters");
    Hypothesis *h = hypothesis_own(vm, retain(args[0]));
    if (h) {
        drop(h->fit);
        h->fit = hold(as_record(changes->items[0]));
    }
    return boxed(h);
}

const Native values_natives[] = {
    {"text(v)", native_text, NATIVE_PURE,
     .help = "The value as a text, in full.\n"
             "    \"about \" + text(0.5)"},
    {"kind(v)", native_kind, NATIVE_TRACES,
     .help = "What v is: \"number\", \"boolean\", \"text\", \"nil\", \"list\", \"tuple\", "
             "\"record\", \"set\",\n"
             "\"function\", \"family\", \"class\", \"hypothesis\", \"loss\", \"learner\" or "
             "\"sample\".\n"
             "    kind([1, 2])"},
    {"same(a, b)", native_same, NATIVE_TRACES,
     .help = "Whether two values are equal as wholes; `==` compares lists item by item.\n"
             "    same([1, 2], [1, 2])"},
    {"len(v)", native_len, NATIVE_TRACES,
     .help = "The number of items of a list, tuple, record, finite set or sample, or of a text's "
             "characters.\n"
             "    len([5, 6, 7])"},
    {"push(list, v)", native_push, NATIVE_TRACES,
     .help = "The list with v added at its end. `xs = push(xs, v)` grows xs in place.\n"
             "    push([1, 2], 3)"},
    {"with(record, name = value...)", native_with, NATIVE_TRACES,
     .help = "A copy of the record with fields changed or added. with(h, fit = {...}) gives a "
             "hypothesis a report.\n"
             "For a sample each name is a column, or the label: the value is a list with an item "
             "for each\n"
             "example, a function of x, or nil to drop the column.\n"
             "    with(dataset(\"iris\"), area = fn(x) = x.petal_length * x.petal_width)\n"
             "    with({a: 1, b: 2}, b = 3)"},
    {"_is_between(v, low, high)", native_is_between, .kind = NATIVE_TRACES},
    {0},
};
