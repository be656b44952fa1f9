/* interp/compiler/emit.c: writing instructions, constants and jumps. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "interp/compiler/compiler.h"
#include "interp/report.h"

bool checked(Compiler *c, Span span, bool ok)
{
    if (!ok && !c->failed)
        backtrace_point(c->vm, c->script->source, span);
    c->failed |= !ok;
    return !c->failed;
}

void compile_error(Compiler *c, Span span, const char *format, ...)
{
    if (c->failed)
        return;
    char message[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    checked(c, span, fail(c->vm->cx, "%s", message));
}

int next_instruction(const Compiler *c)
{
    return c->failed ? 0 : (int)c->function->proto->code.count;
}

int emit(Compiler *c, Span span, Instruction instruction)
{
    int index = next_instruction(c);
    Proto *proto = c->function->proto;
    Context *cx = c->vm->cx;
    if (!c->failed)
        checked(c, span, PUSH(cx, &proto->code, instruction) && PUSH(cx, &proto->spans, span));
    return index;
}

void aim(Compiler *c, int jump, int target)
{
    if (!c->failed)
        c->function->proto->code.items[jump].jump = (target - jump - 1) * (int)sizeof(Instruction);
}

void land(Compiler *c, int jump)
{
    aim(c, jump, next_instruction(c));
}

void set_join(Compiler *c, int branch, int join, int live)
{
    if (c->failed)
        return;
    c->function->proto->code.items[branch].join = join;
    c->function->proto->code.items[branch].b = (uint16_t)live;
}

void add_jump(Compiler *c, Span span, Jumps *jumps, int jump)
{
    if (!c->failed)
        checked(c, span, PUSH(c->vm->cx, jumps, jump));
}

int take_registers(Compiler *c, Span span, size_t count)
{
    Function *function = c->function;
    int first = function->free;
    if ((size_t)first + count > MAX_REGISTERS)
        compile_error(c, span, "a function can hold at most %d values at once", MAX_REGISTERS);
    if (c->failed)
        return 0;
    function->free += (int)count;
    if ((size_t)function->free > function->proto->register_count)
        function->proto->register_count = (size_t)function->free;
    return first;
}

Value constant(Compiler *c, Span span, Value v)
{
    if (!c->failed && checked(c, span,
                              !failed(v) && (!is_object(v) ||
                                             PUSH(c->vm->cx, &c->function->proto->constants, v))))
        return v;
    release(v);
    return NIL;
}

Value name_constant(Compiler *c, Span span, const char *name)
{
    return c->failed ? NIL : constant(c, span, text_of(c->vm, name));
}

void emit_constant(Compiler *c, Span span, int target, Value v)
{
    emit(c, span, (Instruction){OP_CONSTANT, .a = target, .k = constant(c, span, v)});
}

const char *keep_name(Compiler *c, Span span, const char *name)
{
    size_t size = strlen(name) + 1;
    char *copy = c->failed ? NULL : ARENA_NEW(c->vm->cx, &c->function->proto->names, char, size);
    return checked(c, span, copy != NULL) && copy ? memcpy(copy, name, size) : "";
}

void start_statement(Compiler *c, Span span)
{
    const Setting *setting = &c->function->setting;
    if (setting->class && setting->role != ROLE_METHOD) /* making a class is one step */
        return;
    Proto *proto = c->function->proto;
    StatementStart start = {next_instruction(c), span};
    size_t count = proto->statements.count;
    if (count > 0 && proto->statements.items[count - 1].instruction == start.instruction)
        proto->statements.items[count - 1] = start;
    else if (!c->failed)
        checked(c, span, PUSH(c->vm->cx, &proto->statements, start));
}

size_t count_items(const Ast *first)
{
    size_t count = 0;
    for (; first; first = first->next)
        count++;
    return count;
}
