/* interp/native.c: natives as values, and the checks on their arguments. */
#include <string.h>

#include "interp/call.h"
#include "interp/reuse.h"
#include "interp/trace.h"

static void native_children(Object *object, Visitor *visitor)
{
    visit_object(visitor, ((NativeFunction *)object)->none_named);
}

static void native_destroy(Object *object)
{
    arena_free(&((NativeFunction *)object)->names);
}

static void native_print(Printer *printer, Value self)
{
    buffer_printf(printer->out, "fn %s", ((NativeFunction *)as_object(self))->native->signature);
}

/* Moves what is left over into a tuple and a record, which the caller releases. */
static bool gather(Vm *vm, const NativeFunction *function, const Call *call, Value *rest)
{
    const Signature *signature = &function->signature;
    size_t named = call->names ? call->names->count : 0, unnamed = call->count - named;
    size_t room = signature->count - signature->gathers - signature->gathers_named;
    size_t taken = unnamed < room ? unnamed : room;
    if (signature->gathers &&
        !replace(rest++, tuple_new(vm, NULL, call->slot + 1 + taken, unnamed - taken)))
        return false;
    clear_registers(call->slot + 1 + taken, unnamed - taken);
    return !signature->gathers_named ||
           replace(rest, named ? tuple_new(vm, call->names->keys, call->slot + 1 + unnamed, named)
                               : retain(boxed(function->none_named)));
}

static bool may_run_in_trace(Vm *vm, const NativeFunction *function, const Call *call)
{
    NativeKind kind = function->native->kind;
    bool may = kind != NATIVE_EFFECT;
    for (size_t i = 0; may && kind == NATIVE_PURE && i < call->count; i++)
        may = !holds_symbol(call->slot[1 + i]);
    const char *name = function->signature.name;
    return may || !failed(trace_refuse(vm, "this call of `%s`", name + (*name == '_')));
}

Value native_run(Vm *vm, const NativeFunction *function, const Value *args, size_t count)
{
    Value filled[MAX_PARAMETERS];
    size_t wanted = function->signature.count;
    if (count < wanted) {
        for (size_t i = 0; i < wanted; i++)
            filled[i] = i < count ? args[i] : NIL;
        args = filled;
    }
    const NativeFunction *outer = vm->native;
    vm->native = function;
    Value result = function->native->run(vm, args);
    vm->native = outer;
    return result;
}

static Value native_call(Vm *vm, const Call *call)
{
    const NativeFunction *function = as_object(*call->slot);
    const Signature *signature = &function->signature;
    size_t gathered = (size_t)signature->gathers + signature->gathers_named;
    Value bound[MAX_PARAMETERS], *rest = bound + signature->count - gathered;
    unbind_all(bound, signature->count);
    Value result = FAILED;
    if (bind_arguments(vm, signature, call, 0, bound) && check_bound(vm, signature, bound) &&
        (!vm->trace || may_run_in_trace(vm, function, call)) &&
        (!gathered || gather(vm, function, call, rest))) {
        for (size_t i = 0; i < signature->count; i++)
            bound[i] = is_absent(bound[i]) ? NIL : bound[i];
        result = native_run(vm, function, bound, signature->count);
    }
    release_values(rest, gathered);
    return result;
}

const Type native_type = {
    .name = "a function",
    .children = native_children,
    .destroy = native_destroy,
    .print = native_print,
    .call = native_call,
};

/* The end of the parameter that starts at `at`. A default may hold brackets and quoted commas. */
static char *parameter_end(char *at)
{
    bool quoted = false;
    for (int depth = 0; quoted || depth > 0 || (*at != ',' && *at != ')'); at++) {
        quoted ^= *at == '"';
        depth += quoted ? 0 : (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    }
    return at;
}

/* Cuts `text` into the names of the signature. */
static void read_signature(char *text, Formal *formals, Signature *signature)
{
    char *at = strchr(text, '(');
    *signature = (Signature){.name = text, .formals = formals};
    *at++ = '\0';
    for (bool more = *at != ')'; more;) {
        char *end = parameter_end(at);
        size_t length = strcspn(at, " .,)");
        bool gathers = end - at > 3 && strncmp(end - 3, "...", 3) == 0, named = at[length] == ' ';
        formals[signature->count++] = (Formal){at, length, .optional = gathers || named};
        signature->gathers |= gathers && !named;
        signature->gathers_named |= gathers && named;
        more = *end == ',';
        at[length] = '\0';
        at = end + 1 + more;
    }
}

Value native_new(Vm *vm, const Native *native)
{
    NativeFunction *function = object_new(vm, &native_type, sizeof(NativeFunction));
    if (!function)
        return FAILED;
    size_t length = strlen(native->signature);
    char *text = ARENA_NEW(vm->cx, &function->names, char, length + 1);
    Formal *formals = ARENA_NEW(vm->cx, &function->names, Formal, length / 3 + 1);
    if (function->names.failed) {
        drop(function);
        return FAILED;
    }
    function->native = native;
    read_signature(memcpy(text, native->signature, length), formals, &function->signature);
    const Signature *signature = &function->signature;
    for (size_t i = 0; i < signature->count; i++)
        function->fewest = formals[i].optional ? function->fewest : i + 1;
    if (signature->gathers || signature->gathers_named)
        function->fewest = SIZE_MAX;
    if (!signature->gathers_named || (function->none_named = as_record(record_of(vm, NULL, 0))))
        return boxed(function);
    drop(function);
    return FAILED;
}

/* The instruction that has called the running native by its name, unless a hook is watching. */
static const Instruction *call_site(const Vm *vm)
{
    const Instruction *in = vm->frame->closure && !vm->hook ? vm->frame->pc - 1 : NULL;
    return in && in->op == OP_CALL_GLOBAL && identical(cell_value(in->cell), boxed(vm->native))
               ? in
               : NULL;
}

bool native_may_reuse(const Vm *vm, Value argument)
{
    const Instruction *in = call_site(vm);
    return in && !vm->trace && is_object(argument) && may_reuse(vm, in, argument);
}

bool native_is_searched(const Vm *vm)
{
    const Instruction *in = call_site(vm);
    return in && in[1].op == OP_IN && in[1].c == in->a && in[1].flags & C_DIES;
}

Prim native_prim(const Vm *vm)
{
    return vm->native->native->prim;
}

Value native_elementwise(Vm *vm, const Value *args)
{
    return value_unary(vm, native_prim(vm), args[0]);
}

Value arg_error(Vm *vm, const Value *args, size_t i, const char *wanted)
{
    const Signature *signature = &vm->native->signature;
    const char *name = signature->name + (*signature->name == '_');
    if (vm->trace && holds_symbol(args[i]))
        return trace_refuse(vm, "a call of `%s` whose %s depends on the example or the parameters",
                            name, signature->formals[i].name);
    Phrase given = is_scalar(args[i]) ? value_phrase(vm, args[i]) : value_kind(args[i]);
    return vm_error(vm, "%s: %s must be %s, not %s", name, signature->formals[i].name, wanted,
                    given.chars);
}

bool arg_number(Vm *vm, const Value *args, size_t i, double *x)
{
    *x = as_scalar(args[i]);
    if (!is_scalar(args[i]))
        arg_error(vm, args, i, "a number");
    return is_scalar(args[i]);
}

bool arg_count(Vm *vm, const Value *args, size_t i, size_t *count)
{
    *count = is_count(args[i]) ? (size_t)args[i].number : 0;
    if (!is_count(args[i]))
        arg_error(vm, args, i, "a whole number, 0 or more");
    return is_count(args[i]);
}

bool arg_boolean(Vm *vm, const Value *args, size_t i, bool *truth)
{
    *truth = identical(args[i], TRUE);
    if (!is_boolean(args[i]))
        arg_error(vm, args, i, "true or false");
    return is_boolean(args[i]);
}

bool arg_shape(Vm *vm, const Value *args, size_t i, Shape *shape)
{
    if (is_count(args[i]) || as_array(args[i]) || as_tuple(args[i]))
        return value_to_shape(vm, args[i], shape);
    arg_error(vm, args, i, "a whole number or a list of them");
    return false;
}

void *arg_object(Vm *vm, const Value *args, size_t i, const Type *type)
{
    void *object = as_type(args[i], type);
    if (!object)
        arg_error(vm, args, i, type->name);
    return object;
}

Set *arg_set(Vm *vm, const Value *args, size_t i)
{
    if (as_set(args[i]) || as_record(args[i]))
        return set_from_value(vm, args[i], vm->native->signature.formals[i].name);
    arg_error(vm, args, i, "a set");
    return NULL;
}
