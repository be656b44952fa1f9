/* interp/bytecode.c: the objects that compiled code is made of. */
#include "interp/bytecode.h"

#include <string.h>

#include "interp/call.h"

static void cell_children(Object *object, Visitor *visitor)
{
    Cell *cell = (Cell *)object;
    visit_values(visitor, &cell->value, 1);
    visit_object(visitor, cell->name);
    visit_object(visitor, cell->source);
}

const Type cell_type = {.name = "a name", .children = cell_children};

Cell *cell_new(Vm *vm, const char *name, size_t length)
{
    Cell *cell = object_new(vm, &cell_type, sizeof(Cell));
    if (cell && (cell->name = as_text(text_new(vm, name, length)))) {
        cell->value = ABSENT;
        return cell;
    }
    drop(cell);
    return NULL;
}

const Type source_type = {.name = "a script"};

Source *source_new(Vm *vm, const char *name, const char *text, size_t length, bool in_library)
{
    size_t name_size = strlen(name) + 1, copied = in_library ? 0 : length;
    Source *source = object_new(vm, &source_type, sizeof(Source) + name_size + copied + 1);
    if (source) {
        char *room = (char *)(source + 1);
        source->in_library = in_library;
        source->name = memcpy(room, name, name_size);
        source->text = in_library ? text : memcpy(room + name_size, text, length);
        source->length = length;
    }
    return source;
}

static void proto_children(Object *object, Visitor *visitor)
{
    Proto *proto = (Proto *)object;
    visit_values(visitor, proto->constants.items, proto->constants.count);
    visit_object(visitor, proto->source);
}

static void proto_destroy(Object *object)
{
    Proto *proto = (Proto *)object;
    mem_free(proto->code.items);
    mem_free(proto->spans.items);
    mem_free(proto->constants.items);
    mem_free(proto->locals.items);
    mem_free(proto->captured.items);
    mem_free(proto->statements.items);
    arena_free(&proto->names);
}

const Type proto_type = {.name = "code", .children = proto_children, .destroy = proto_destroy};

static void closure_children(Object *object, Visitor *visitor)
{
    Closure *closure = (Closure *)object;
    visit_object(visitor, closure->proto);
    visit_object(visitor, closure->captured);
    visit_object(visitor, closure->group);
}

void print_closure(Printer *printer, Value self)
{
    static const char *const keywords[] = {
        [ROLE_FUNCTION] = "fn",         [ROLE_SCRIPT] = "fn", [ROLE_FAMILY] = "hypothesis",
        [ROLE_METHOD] = "fn",           [ROLE_LOSS] = "loss", [ROLE_LAYER] = "layer",
        [ROLE_ALGORITHM] = "algorithm",
    };
    const Proto *proto = as_closure(self)->proto;
    const Signature *signature = &proto->signature;
    bool named = strcmp(signature->name, "fn") != 0;
    buffer_printf(printer->out, "%s%s%s(", keywords[proto->role], named ? " " : "",
                  named ? signature->name : "");
    for (size_t i = proto->role == ROLE_METHOD; i < signature->count; i++)
        buffer_printf(printer->out, "%s%s", signature->formals[i].name,
                      i + 1 < signature->count ? ", " : "");
    buffer_puts(printer->out, ")");
}

const Type closure_type = {
    .name = "a function",
    .children = closure_children,
    .print = print_closure,
    .call = call_closure,
};

Value closure_new(Vm *vm, Proto *proto, Tuple *captured, Tuple *group)
{
    Closure *closure = object_new(vm, &closure_type, sizeof(Closure));
    if (closure) {
        closure->proto = hold(proto);
        closure->captured = hold(captured);
        closure->group = hold(group);
    }
    return boxed(closure);
}
