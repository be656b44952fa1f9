/* interp/compiler/file.c: whole texts: scripts, imports and the library's definitions. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interp/compiler/compiler.h"
#include "runtime/data/file.h"

void script_free(Script *script)
{
    drop(script->source);
    names_free(&script->names);
    mem_free(script->bound.items);
}

void module_free(Module *module)
{
    for (size_t i = 0; module->waiting && i < module->script.bound.count; i++)
        drop(module->script.bound.items[i]);
    script_free(&module->script);
    drop(module->path);
    drop(module->waiting);
    release(module->main);
    mem_free(module);
}

Source *source_read(Vm *vm, const char *path)
{
    if (vm->cx->runtime->no_files) {
        vm_error(vm, "cannot read %s: this interpreter may open no files", path);
        return NULL;
    }
    FILE *file = fopen(path, "rb");
    Buffer text = {.cx = vm->cx};
    char piece[4096];
    for (size_t got; file && !text.failed && text.length <= MAX_SOURCE_BYTES &&
                     (got = fread(piece, 1, sizeof piece, file)) > 0;)
        buffer_add(&text, piece, got);
    Source *source = NULL;
    if (!file || ferror(file))
        fail_file_access(vm->cx, "read", path);
    else if (text.length > MAX_SOURCE_BYTES)
        vm_error(vm, "%s is too long for a script: the limit is %d bytes", path, MAX_SOURCE_BYTES);
    else if (!text.failed)
        source = source_new(vm, path, buffer_text(&text), text.length, false);
    if (file)
        fclose(file);
    buffer_free(&text);
    return source;
}

Value path_beside(Vm *vm, const char *beside, const char *path)
{
    const char *slash = *path == '/' ? NULL : strrchr(beside, '/');
    Buffer joined = {.cx = vm->cx};
    buffer_add(&joined, beside, slash ? (size_t)(slash + 1 - beside) : 0);
    buffer_puts(&joined, path);
    return text_from_buffer(vm, &joined);
}

typedef struct {
    Context *cx;
    Arena arena;
} Tree;

static void *allocate_in_tree(void *owner, size_t bytes)
{
    Tree *tree = owner;
    return arena_zeroed(tree->cx, &tree->arena, 1, bytes);
}

static void script_body(Compiler *c, const Ast *block)
{
    for (const Ast *ast = block->items; ast; ast = ast->next)
        c->script->last = ast->span;
    foresee_globals(c, block->items);
    statements(c, block, c->script->gives_value ? RETURN_IT : DISCARD);
}

static void definition_body(Compiler *c, const Ast *block)
{
    const Ast *ast = block->items;
    int reg = take_registers(c, ast->span, 1);
    if (ast->kind == AST_LET)
        expression(c, ast->right, reg);
    else
        declared_value(c, ast, reg);
}

static Value compile(Vm *vm, Script *script, Span range, void (*body)(Compiler *, const Ast *))
{
    Compiler c = {.vm = vm, .script = script};
    Tree tree = {.cx = vm->cx};
    Ast *block;
    ParseError error;
    ParseStatus status =
        parse(&(ParseInput){allocate_in_tree, &tree, script->source->text, range}, &block, &error);
    script->incomplete = status == PARSE_INCOMPLETE;
    if (status == PARSE_NO_MEMORY)
        checked(&c, (Span){range.start, range.start}, false);
    else if (status != PARSE_OK)
        compile_error(&c, error.span, "%s", error.message);
    Function function;
    Proto *proto = NULL;
    if (open_function(&c, &function, (Setting){.role = ROLE_SCRIPT, .name = "script"}, range,
                      NULL)) {
        body(&c, block);
        proto = close_function(&c, (Span){range.end, range.end});
    }
    Value main = proto ? closure_new(vm, proto, NULL, NULL) : FAILED;
    drop(proto);
    names_free(&c.upcoming);
    arena_free(&tree.arena);
    return main;
}

Value script_compile(Vm *vm, Script *script)
{
    if (script->source->length > MAX_SOURCE_BYTES)
        return vm_error(vm, "a script has at most %d bytes", MAX_SOURCE_BYTES);
    return compile(vm, script, (Span){0, (uint32_t)script->source->length}, script_body);
}

Value definition_compile(Vm *vm, Source *source, Span range)
{
    return compile(vm, &(Script){.source = source}, range, definition_body);
}

static bool compile_module(Vm *vm, Module *module, const char *path, int depth)
{
    module->script = (Script){.source = source_read(vm, path), .import_depth = depth};
    if (!module->script.source || !replace(&module->main, script_compile(vm, &module->script)) ||
        !(module->waiting = cell_new(vm, "", 0)))
        return false;
    module->waiting->value = TRUE;
    for (size_t i = 0; i < module->script.bound.count; i++)
        hold(module->script.bound.items[i]);
    return true;
}

static Module *module_new(Vm *vm, const char *path, const char *real_path, int depth)
{
    Hypo *hypo = vm->hypo;
    Module *module = NEW(vm->cx, Module, 1);
    size_t position = hypo->modules.count;
    if (module && (module->path = as_text(text_of(vm, real_path))) &&
        PUSH(vm->cx, &hypo->modules, module)) {
        if (compile_module(vm, module, path, depth))
            return module;
        hypo->modules.items[position] = hypo->modules.items[--hypo->modules.count];
    }
    if (module)
        module_free(module);
    return NULL;
}

static Module *module_at(Vm *vm, const char *path, int depth)
{
    char real_path[PATH_MAX];
    if (vm->cx->runtime->no_files || !realpath(path, real_path))
        snprintf(real_path, sizeof real_path, "%s", path);
    for (size_t i = 0; i < vm->hypo->modules.count; i++) {
        Module *module = vm->hypo->modules.items[i];
        if (!text_is(module->path, real_path))
            continue;
        if (!module->waiting)
            vm_error(vm, "%s imports itself, directly or through other files", path);
        return module->waiting ? module : NULL;
    }
    if (depth <= MAX_IMPORT_DEPTH)
        return module_new(vm, path, real_path, depth);
    vm_error(vm, "imports nest more than %d deep", MAX_IMPORT_DEPTH);
    return NULL;
}

void compile_import(Compiler *c, const Ast *ast)
{
    Span span = ast->span;
    if (!at_top_level(c))
        compile_error(c, span, "`import` stands at the top level of a file");
    if (c->failed)
        return;
    Text *path = as_text(path_beside(c->vm, c->script->source->name, ast->text));
    Module *module = path ? module_at(c->vm, path->chars, c->script->import_depth + 1) : NULL;
    drop(path);
    if (!checked(c, span, module != NULL) || !module)
        return;
    for (size_t i = 0; i < module->script.names.size && !c->failed; i++)
        if (module->script.names.slots[i].value)
            checked(c, span, bind_global(c->vm, c->script, module->script.names.slots[i].value));

    int reg = take_registers(c, span, 1);
    emit(c, span, (Instruction){OP_GLOBAL, .a = reg, .cell = module->waiting});
    int done = emit(c, span, (Instruction){OP_BRANCH, .a = reg, .join = NEVER_JOINS});
    emit_constant(c, span, reg, retain(module->main));
    emit(c, span, (Instruction){OP_CALL, .a = reg, .k = NIL});
    emit_constant(c, span, reg, FALSE);
    set_global(c, span, module->waiting, reg);
    land(c, done);
    c->function->free = reg;
}
