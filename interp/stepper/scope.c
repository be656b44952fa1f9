/* interp/stepper/scope.c: where the frames are, and what names they hold. */
#include <stdlib.h>
#include <string.h>

#include "interp/class.h"
#include "interp/report.h"
#include "interp/stepper/stepper.h"

static int by_instruction(const void *wanted, const void *statement)
{
    return *(const int *)wanted - ((const StatementStart *)statement)->instruction;
}

const StatementStart *statement_at(const Frame *frame)
{
    const Proto *proto = frame->closure->proto;
    int number = instruction_number(frame);
    if (proto->statements.count == 0)
        return NULL;
    return bsearch(&number, proto->statements.items, proto->statements.count,
                   sizeof(StatementStart), by_instruction);
}

SetAside set_aside(Vm *vm)
{
    SetAside aside = {vm->hook,   vm->hook_data,     vm->paused,   vm->native,    vm->sweep,
                      vm->yields, vm->formula_depth, vm->training, vm->cx->random};
    take_up(vm, &(SetAside){.paused = vm->frame, .random = aside.random});
    return aside;
}

void take_up(Vm *vm, const SetAside *aside)
{
    vm->hook = aside->hook;
    vm->hook_data = aside->hook_data;
    vm->paused = aside->paused;
    vm->native = aside->native;
    vm->sweep = aside->sweep;
    vm->yields = aside->yields;
    vm->formula_depth = aside->formula_depth;
    vm->training = aside->training;
    vm->cx->random = aside->random;
}

/* Takes the value. */
static bool add_name(Vm *vm, Scope *scope, const char *name, Value value, Value *variable)
{
    if (is_absent(value))
        return true;
    Cell *cell = failed(value) ? NULL : cell_new(vm, name, strlen(name));
    if (!cell || !PUSH(vm->cx, &scope->entries, (ScopeEntry){cell, variable})) {
        release(value);
        drop(cell);
        return false;
    }
    cell->value = value;
    return names_put(vm->cx, &scope->names, cell->name->chars, cell->name->length, cell);
}

static bool add_parameters(Vm *vm, Scope *scope, const Hypothesis *h)
{
    bool ok = true;
    for (size_t i = 0; ok && h && i < h->class->parameters.count; i++) {
        const Parameter *parameter = &h->class->parameters.items[i];
        ok = add_name(vm, scope, parameter->name->chars, hypothesis_parameter(vm, h, parameter),
                      NULL);
    }
    return ok;
}

bool scope_open(Vm *vm, Scope *scope)
{
    const Frame *frame = vm->frame;
    const Proto *proto = frame->closure->proto;
    *scope = (Scope){.inside_library = proto->source->in_library};
    bool ok =
        proto->role != ROLE_METHOD || add_parameters(vm, scope, as_hypothesis(frame->registers[0]));
    for (size_t i = 0; ok && i < proto->captured.count; i++)
        ok = add_name(vm, scope, proto->captured.items[i],
                      retain(frame->closure->captured->items[i]), NULL);
    int here = instruction_number(frame);
    for (size_t i = 0; ok && i < proto->locals.count; i++) {
        const LocalName *local = &proto->locals.items[i];
        Value *slot = &frame->registers[local->reg];
        if (local->from <= here && here < local->to)
            ok = add_name(vm, scope, local->name, retain(*slot), local->variable ? slot : NULL);
    }
    return ok;
}

void scope_close(Vm *vm, Scope *scope)
{
    for (size_t i = 0; i < scope->entries.count; i++) {
        ScopeEntry entry = scope->entries.items[i];
        if (entry.variable)
            replace(entry.variable, retain(entry.cell->value));
        /* A function that was made in the pause may still use it. */
        if (has_one_owner(entry.cell) || !PUSH(vm->cx, &vm->hypo->cells, entry.cell))
            drop(entry.cell);
    }
    mem_free(scope->entries.items);
    names_free(&scope->names);
}

/* The cells are variables only to the compiler, since a formula may read no variable. */
static void allow_assignment(Scope *scope, bool allowed)
{
    for (size_t i = 0; i < scope->entries.count; i++)
        scope->entries.items[i].cell->variable = allowed && scope->entries.items[i].variable;
}

Value scope_compile(Vm *vm, Scope *scope, Script *script)
{
    if (!scope)
        return script_compile(vm, script);
    script->locals = &scope->names;
    script->inside_library = scope->inside_library;
    allow_assignment(scope, true);
    Value main = script_compile(vm, script);
    allow_assignment(scope, false);
    return main;
}

Scope *paused_scope(const Hypo *hypo)
{
    return hypo->stepper ? hypo->stepper->scope : NULL;
}

void hypo_locals(Hypo *hypo, HypoEach *each, void *data)
{
    const Scope *scope = paused_scope(hypo);
    for (size_t i = 0; scope && i < scope->entries.count; i++) {
        const Cell *cell = scope->entries.items[i].cell;
        if (names_get(&scope->names, cell->name->chars, cell->name->length) == cell)
            each(data, cell->name->chars, &(HypoValue){.value = cell->value});
    }
}

int hypo_place(Hypo *hypo, size_t level, HypoPlace *place)
{
    const Frame *frame = paused_scope(hypo) ? hypo->vm.paused : NULL;
    for (size_t left = level; frame && (!frame->closure || left-- > 0);)
        frame = frame->caller;
    if (!frame)
        return false;
    const Proto *proto = frame->closure->proto;
    int number = instruction_number(frame);
    const StatementStart *statement = level == 0 ? statement_at(frame) : NULL;
    Span span = statement ? statement->span : proto->spans.items[number];
    if (level == 0 && hypo->stepper->returned)
        span = proto->spans.items[number - 1];
    *place = (HypoPlace){proto->role == ROLE_SCRIPT ? NULL : proto->signature.name,
                         proto->source->name,
                         proto->source->text,
                         span.start,
                         span.end,
                         source_line(proto->source, span.start)};
    return true;
}
