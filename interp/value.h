/* interp/value.h: the values of the language.
 *
 * A value is a double, or else a NaN whose spare bits hold a constant or a pointer to a counted
 * object. An object never changes while it has two owners, and never refers to itself.
 *
 * Ownership, everywhere unless a comment says otherwise: arguments are borrowed, and a returned
 * Value belongs to the caller. A function that fails records why and returns FAILED. */
#ifndef HYPO_VALUE_H
#define HYPO_VALUE_H

#include <math.h>
#include <string.h>

#include "runtime/base/buffer.h"

typedef struct Vm Vm;
typedef struct Set Set;
typedef struct Type Type;

typedef union {
    uint64_t bits;
    double number;
} Value;

#define CONSTANT_BITS 0xfffc000000000000
#define OBJECT_BITS 0xfffe000000000000

#define FALSE ((Value){CONSTANT_BITS})
#define TRUE ((Value){CONSTANT_BITS + 1})
#define NIL ((Value){CONSTANT_BITS + 2})
/* Scripts never hold these. */
#define FAILED ((Value){CONSTANT_BITS + 3})
#define ABSENT ((Value){CONSTANT_BITS + 4})  /* an argument or field that is not there */
#define ALL ((Value){CONSTANT_BITS + 5})     /* the `:` of A[:, j] */
#define ENTERED ((Value){CONSTANT_BITS + 6}) /* a call has pushed a frame; see call.h */

typedef struct Object {
    const Type *type;
    union {
        atomic_size_t owners;
        struct Object *next_dead;
    };
} Object;

typedef struct {
    Object object;
    size_t length, capacity;
    /* Notes that keep len(t) and t[i] from reading the whole text each time; see text.c. */
    _Atomic uint64_t characters, bookmark;
    char chars[]; /* UTF-8, ended by a zero, and by more up to a multiple of 8 bytes */
} Text;

/* A tuple, or with `keys` a record. */
typedef struct {
    Object object;
    Set *keys;      /* the names of the fields, in order */
    Set *domain;    /* the set that it was made as a point of, if any: it then acts as a vector */
    Value features; /* that vector, for the example of a formula; else NIL */
    size_t count, capacity;
    Value items[];
} Tuple;

typedef struct Visitor Visitor;
struct Visitor {
    void (*visit)(Visitor *visitor, Value child);
};

typedef struct Call Call;
typedef struct Printer Printer;

/* What the objects of one kind do. All but the name may be NULL. */
struct Type {
    const char *name;                                   /* "a sample" */
    void (*children)(Object *object, Visitor *visitor); /* every value that it owns */
    void (*destroy)(Object *object);                    /* frees whatever else it owns */
    void (*print)(Printer *printer, Value self);
    bool (*length)(Vm *vm, Value self, size_t *length);
    Value (*item)(Vm *vm, Value self, size_t position); /* from 0, and in range */
    Value (*index)(Vm *vm, Value self, Value key);      /* ABSENT: by position, as for a list */
    Value (*field)(Vm *vm, Value self, Text *name);     /* ABSENT: no such field */
    void (*list_fields)(Value self, Buffer *names);     /* each followed by a line end */
    Value (*call)(Vm *vm, const Call *call);
};

extern const Type text_type, tuple_type, record_type;

/* Only `repeat` shares objects among threads. While none is running, in any interpreter, a count
 * needs no locked instruction. */
extern atomic_int sharing_jobs __attribute__((visibility("hidden")));

static inline bool may_be_shared(void)
{
    return atomic_load_explicit(&sharing_jobs, memory_order_relaxed) > 0;
}

/* In purse.c. The second tells whether the owner was the last. */
void shared_add_owner(Object *object);
bool shared_remove_owner(Object *object);
bool shared_has_one_owner(Object *object);

static inline void add_owner(Object *object)
{
    if (!may_be_shared())
        atomic_store_explicit(&object->owners,
                              atomic_load_explicit(&object->owners, memory_order_relaxed) + 1,
                              memory_order_relaxed);
    else
        shared_add_owner(object);
}

static inline bool identical(Value a, Value b)
{
    return a.bits == b.bits;
}

static inline bool failed(Value v)
{
    return identical(v, FAILED);
}

static inline bool is_nil(Value v)
{
    return identical(v, NIL);
}

static inline bool is_absent(Value v)
{
    return identical(v, ABSENT);
}

static inline bool is_number(Value v)
{
    return v.bits < CONSTANT_BITS;
}

static inline bool is_boolean(Value v)
{
    return v.bits >> 1 == CONSTANT_BITS >> 1;
}

/* A number, or a boolean, which counts as one. */
static inline bool is_scalar(Value v)
{
    return v.bits <= TRUE.bits;
}

static inline double as_scalar(Value v)
{
    return is_number(v) ? v.number : (double)(v.bits & 1);
}

/* A whole number, 0 or more. */
static inline bool is_count(Value v)
{
    return v.number >= 0 && v.number <= 0x1p53 && v.number == floor(v.number);
}

static inline bool is_object(Value v)
{
    return v.bits >= OBJECT_BITS;
}

static inline void *as_object(Value v)
{
    return (void *)(uintptr_t)(v.bits - OBJECT_BITS); // NOLINT(performance-no-int-to-ptr)
}

static inline const Type *type_of(Value v)
{
    return is_object(v) ? ((Object *)as_object(v))->type : NULL;
}

/* The object, or NULL if the value is of another type. */
static inline void *as_type(Value v, const Type *type)
{
    return type_of(v) == type ? as_object(v) : NULL;
}

static inline Text *as_text(Value v)
{
    return as_type(v, &text_type);
}

static inline Tuple *as_tuple(Value v)
{
    return as_type(v, &tuple_type);
}

static inline Tuple *as_record(Value v)
{
    return as_type(v, &record_type);
}

/* A NaN from outside could look like a pointer, so all become the one NaN. */
static inline Value number(double x)
{
    return (Value){.number = isnan(x) ? NAN : x};
}

static inline Value boolean(bool truth)
{
    return (Value){CONSTANT_BITS + truth};
}

/* These two do not change the count. NULL gives FAILED and NIL. */
static inline Value boxed(const void *object)
{
    return object ? (Value){OBJECT_BITS + (uintptr_t)object} : FAILED;
}

static inline Value boxed_or_nil(const void *object)
{
    return object ? boxed(object) : NIL;
}

static inline Value retain(Value v)
{
    if (is_object(v))
        add_owner(as_object(v));
    return v;
}

void object_release(Object *object);

static inline void release(Value v)
{
    if (is_object(v))
        object_release(as_object(v));
}

/* retain() and release() for pointers, which may be NULL. */
static inline void *hold(const void *object)
{
    return object ? as_object(retain(boxed(object))) : NULL;
}

static inline void drop(const void *object)
{
    release(boxed_or_nil(object));
}

static inline bool has_one_owner(const void *object)
{
    return atomic_load_explicit(&((Object *)object)->owners, memory_order_acquire) == 1 ||
           (may_be_shared() && shared_has_one_owner((Object *)object));
}

/* Stores `v`, which it takes, over what the slot held. False if `v` is FAILED, leaving the slot. */
static inline bool replace(Value *slot, Value v)
{
    if (failed(v))
        return false;
    Value old = *slot;
    *slot = v;
    release(old);
    return true;
}

static inline void visit_object(Visitor *visitor, const void *object)
{
    if (object)
        visitor->visit(visitor, boxed(object));
}

void visit_values(Visitor *visitor, const Value *values, size_t count);
/* `to` gets a reference of its own to each. */
void copy_values(Value *to, const Value *from, size_t count);
void release_values(const Value *values, size_t count);

/* Zeroed, with one owner. A zeroed Value is the number 0. */
void *object_new(Vm *vm, const Type *type, size_t bytes);

/* An object that owns a block from memory.h, which it takes even on failure. */
Value block_owner(Vm *vm, void *block);

Value text_new(Vm *vm, const char *chars, size_t length);
/* The same, but one of a single character may have other owners. */
Value text_piece(Vm *vm, const char *chars, size_t length);
Value text_of(Vm *vm, const char *chars);
/* Frees the buffer. */
Value text_from_buffer(Vm *vm, Buffer *buffer);
/* Any value in full, as text(v) gives it. */
Value value_text(Vm *vm, Value v);
/* Grows `a` in place if `reuse`. */
Value text_join(Vm *vm, Text *a, Text *b, bool reuse);
Value texts_join(Vm *vm, const Value *texts, size_t count, const Text *separator);
bool text_is(const Text *text, const char *chars);

static inline bool texts_same(const Text *a, const Text *b)
{
    return memcmp(a->chars, b->chars, 8) == 0 && a->length == b->length &&
           (a->length <= 8 || memcmp(a->chars, b->chars, a->length) == 0);
}

/* The caller fills the items. With `keys` it is a record. */
Tuple *tuple_blank(Vm *vm, Set *keys, size_t count);
Value tuple_new(Vm *vm, Set *keys, const Value *items, size_t count);
/* These take their values, and fail if one is FAILED. */
Value pair_of(Vm *vm, Value first, Value second);
typedef struct {
    const char *name;
    Value value;
} Field;
Value record_of(Vm *vm, const Field *fields, size_t count);
/* The field, borrowed, or ABSENT. */
Value record_get(const Tuple *record, const Text *name);
/* Gives the record in `slot` a field that it lacks, in place if the slot is its only owner. */
bool record_add(Vm *vm, Value *slot, Text *name, Value v);
/* A copy with the fields of `changes` set or added. */
Value record_with(Vm *vm, const Tuple *record, const Tuple *changes);

/* Whole comparison: `true` is the same as 1, and NaN as NaN; the order of a record's fields does
 * not count. Classes, functions and the like are the same only as themselves. */
typedef enum { DIFFERENT, SAME, TOO_DEEP, STOPPED } Sameness;
Sameness values_same(Value a, Value b);
Sameness values_same_unless_stopped(Context *cx, Value a, Value b);
uint64_t value_hash(Value v);

/* For messages: "a number", "a 3 x 4 matrix", "a list of 2", "a sample". */
typedef struct {
    char chars[200];
} Phrase;
Phrase value_kind(Value v);

#endif
