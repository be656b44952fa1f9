/* interp/purse.c: counting owners while threads share objects. See purse.h. */
#include "interp/purse.h"

atomic_int sharing_jobs;
static _Thread_local Purse *own;

Purse *purses_open(Context *cx, size_t count)
{
    Purse *purses = NEW(cx, Purse, count);
    sharing_jobs += purses != NULL;
    return purses;
}

void purses_close(Purse *purses, size_t count)
{
    if (!purses)
        return;
    sharing_jobs--;
    for (size_t i = 0; i < count; i++)
        for (Spare *spare = purses[i].spares; spare < purses[i].spares + (1 << PURSE_BITS); spare++)
            for (; spare->count > 0; spare->count--)
                drop(spare->object);
    mem_free(purses);
}

Purse *purse_use(Purse *purse)
{
    Purse *before = own;
    own = purse;
    return before;
}

/* NULL where there is no purse, or another object has the place. */
static Spare *spare_of(Object *object)
{
    if (!own)
        return NULL;
    Spare *spare = &own->spares[(uintptr_t)object * 0x9e3779b97f4a7c15 >> (64 - PURSE_BITS)];
    if (spare->count == 0)
        spare->object = object;
    return spare->object == object ? spare : NULL;
}

/* Where all other references are spare ones, it gives those up. The one that is left may be only
 * borrowed, so another thread may be adding to the count meanwhile. */
static bool settle(Object *object, Spare *spare)
{
    if (atomic_load_explicit(&object->owners, memory_order_acquire) != spare->count + 1)
        return false;
    atomic_fetch_sub_explicit(&object->owners, spare->count, memory_order_acq_rel);
    spare->count = 0;
    return true;
}

void shared_add_owner(Object *object)
{
    Spare *spare = spare_of(object);
    if (spare && spare->count > 0)
        spare->count--;
    else
        atomic_fetch_add_explicit(&object->owners, 1, memory_order_relaxed);
}

bool shared_remove_owner(Object *object)
{
    Spare *spare = spare_of(object);
    if (!spare)
        return atomic_fetch_sub_explicit(&object->owners, 1, memory_order_acq_rel) == 1;
    if (settle(object, spare))
        return true;
    spare->count++;
    return false;
}

bool shared_has_one_owner(Object *object)
{
    Spare *spare = spare_of(object);
    return spare && settle(object, spare);
}
