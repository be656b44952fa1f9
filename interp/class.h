/* interp/class.h: hypothesis classes, and their members. */
#ifndef HYPO_CLASS_H
#define HYPO_CLASS_H

#include "interp/history.h"
#include "interp/set.h"
#include "interp/vm.h"
#include "runtime/solve/problem.h"

enum { CACHED_FORMULAS = 8 };

typedef struct {
    Text *name;
    Set *set;
    size_t offset; /* of its cells in the flat vector */
    bool penalized;
    Value start; /* a function that gives its start, or NIL */
} Parameter;

/* A constant or a method. */
typedef struct {
    Text *name;
    Value value;
} Member;

/* One call of a layer; see layers.h. */
typedef struct {
    const Closure *method; /* the `fn` of the class that it serves */
    Proto *layer;
    int depth; /* of layers within layers */
    Shape output;
    VECTOR(size_t) parameters; /* their positions among the class's */
} LayerCall;

typedef struct {
    Object object;
    bool takes_missing; /* it declares `let takes_missing = true`: inputs may have missing cells */
    bool sealed;        /* it has all its parameters */
    uint64_t serial;    /* names it in the caches of distributions */
    Text *name;
    Tuple *arguments;     /* of its family, or NULL */
    const Proto *family;  /* which names them; NULL if it is not at hand */
    Set *domain, *labels; /* `labels` is NULL for a class without `-> Y` */
    VECTOR(Parameter) parameters;
    VECTOR(Member) members;
    VECTOR(LayerCall) layers;
    const Closure *predict, *score, *minimize, *distribution; /* among the members, or NULL */
    VECTOR(Block) blocks;
    Arena tables; /* for the blocks */
    Space space;
    double size, log_size;
    Precision precision;
    History *history;
    Value makers;                               /* running_histories() when it was made */
    struct Compiled *compiled[CACHED_FORMULAS]; /* the latest first; under the interpreter's lock */
    Object *capacity;                           /* what has been proved of it, or NULL; likewise */
} Class;

typedef struct {
    Object object;
    Class *class;
    Value flat; /* a vector; NIL in the member that stands for all while a formula is traced */
    Tuple *fit; /* or NULL */
    History *history; /* NULL unless an algorithm made it */
} Hypothesis;

extern const Type class_type, hypothesis_type;

static inline Class *as_class(Value v)
{
    return as_type(v, &class_type);
}

static inline Hypothesis *as_hypothesis(Value v)
{
    return as_type(v, &hypothesis_type);
}

/* The steps of a `hypothesis` declaration. `labels` may be NIL. */
Value class_begin(Vm *vm, Text *name, Tuple *arguments, Value domain, Value labels);
bool class_add_parameter(Vm *vm, Class *class, Text *name, Value set, Value start, bool penalized);
bool class_add_member(Vm *vm, Class *class, Text *name, Value value);
bool class_seal(Vm *vm, Class *class);
/* Of the parameters so far. It borrows the blocks. */
Space class_space(const Class *class);

/* Borrowed; NULL or ABSENT if there is none. */
const Parameter *class_parameter(const Class *class, const char *name);
Value class_member(const Class *class, const char *name);
void class_list_fields(const Class *class, Buffer *names);
/* "Polynomial(3)". */
void print_class_name(Printer *printer, const Class *class);

/* A flat vector of doubles with each parameter as in the record `given`, which may be NULL, or
 * else at its start. */
Array *class_start(Vm *vm, const Class *class, const Tuple *given);
/* `v` as a flat vector for the class, checked for its length alone. */
Value class_vector(Vm *vm, const Class *class, Value v);
/* Fails unless each parameter of a flat vector lies in its set. */
bool class_check(Vm *vm, const Class *class, const Array *flat);

/* `flat` may be FAILED, and is not checked. */
Value hypothesis_new(Vm *vm, Class *class, Value flat);
/* The same hypothesis, of which the caller is the only owner. It takes `h`. */
Hypothesis *hypothesis_own(Vm *vm, Value h);
Value hypothesis_parameter(Vm *vm, const Hypothesis *h, const Parameter *parameter);
Value hypothesis_flat(Vm *vm, const Hypothesis *h);
/* A method, bound to the hypothesis. */
Value hypothesis_method(Vm *vm, Value h, const Closure *closure);

#endif
