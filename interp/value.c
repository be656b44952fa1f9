/* interp/value.c: the life of objects. */
#include "interp/value.h"

#include <stdio.h>

#include "interp/operate.h"
#include "interp/trace.h"

void *object_new(Vm *vm, const Type *type, size_t bytes)
{
    Object *object = mem_zeroed(vm->cx, 1, bytes);
    if (object) {
        object->type = type;
        atomic_init(&object->owners, 1);
    }
    return object;
}

/* Dead objects wait on a list, so a long chain of them is freed without recursion. */
typedef struct {
    Visitor visitor;
    Object *dead;
} Reaper;

static inline bool loses_last_owner(Object *object)
{
    size_t owners = atomic_load_explicit(&object->owners, memory_order_acquire);
    if (owners > 1 && may_be_shared())
        return shared_remove_owner(object);
    atomic_store_explicit(&object->owners, owners - 1, memory_order_relaxed);
    return owners == 1;
}

static inline void reap(Visitor *visitor, Value child)
{
    Reaper *reaper = (Reaper *)visitor;
    if (is_object(child) && loses_last_owner(as_object(child))) {
        Object *object = as_object(child);
        object->next_dead = reaper->dead;
        reaper->dead = object;
    }
}

/* Not inlined, so that a release that frees nothing needs no frame. */
__attribute__((noinline)) static void object_free(Object *object)
{
    Reaper reaper = {{reap}, object};
    object->next_dead = NULL;
    while ((object = reaper.dead)) {
        reaper.dead = object->next_dead;
        if (object->type->children)
            object->type->children(object, &reaper.visitor);
        if (object->type->destroy)
            object->type->destroy(object);
        mem_free(object);
    }
}

void object_release(Object *object)
{
    if (loses_last_owner(object))
        object_free(object);
}

void visit_values(Visitor *visitor, const Value *values, size_t count)
{
    bool reaps = visitor->visit == reap; /* by far the most common, and worth inlining */
    for (size_t i = 0; reaps && i < count; i++)
        reap(visitor, values[i]);
    for (size_t i = 0; !reaps && i < count; i++)
        if (is_object(values[i]))
            visitor->visit(visitor, values[i]);
}

void copy_values(Value *to, const Value *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = retain(from[i]);
}

void release_values(const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        release(values[i]);
}

typedef struct {
    Object object;
    void *block;
} BlockOwner;

static void free_block(Object *object)
{
    mem_free(((BlockOwner *)object)->block);
}

Value block_owner(Vm *vm, void *block)
{
    static const Type type = {.name = "a block of memory", .destroy = free_block};
    BlockOwner *owner = block ? object_new(vm, &type, sizeof *owner) : NULL;
    if (owner)
        owner->block = block;
    else
        mem_free(block);
    return boxed(owner);
}

Phrase value_kind(Value v)
{
    Phrase phrase;
    Shape shape;
    if (value_shape(v, &shape)) {
        bool booleans = value_is_boolean(v);
        if (shape.rank == 1 && shape.dims[0] == 0)
            return (Phrase){"an empty list"};
        if (shape.rank == 0 && booleans)
            return (Phrase){"a boolean"};
        snprintf(phrase.chars, sizeof phrase.chars, "%s%s", shape_text(&shape).chars,
                 booleans && shape.rank == 1 ? " booleans" : "");
    } else if (as_list(v) || as_tuple(v)) {
        snprintf(phrase.chars, sizeof phrase.chars, "%s of %zu", type_of(v)->name,
                 as_list(v) ? as_list(v)->values.count : as_tuple(v)->count);
    } else {
        const char *name = as_symbol(v) ? "a text" : is_object(v) ? type_of(v)->name : "nil";
        snprintf(phrase.chars, sizeof phrase.chars, "%s", name);
    }
    return phrase;
}
