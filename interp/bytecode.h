/* interp/bytecode.h: compiled functions.
 *
 * The machine has registers, as Lua's has. In the list of opcodes a, b and c are registers and k is
 * the instruction's constant. Jumps count bytes from the next instruction. */
#ifndef HYPO_BYTECODE_H
#define HYPO_BYTECODE_H

#include "grammar/ast.h"
#include "interp/value.h"

/* a = b op c. Those that end in _K take k for c, and those that start with K_ take it for b. */
// clang-format off
#define OPERATOR_OPCODES(X)                                                                        \
    X(ADD, ADD) X(ADD_K, ADD) X(K_ADD, ADD) X(SUB, SUB) X(SUB_K, SUB) X(K_SUB, SUB)                \
    X(MUL, MUL) X(MUL_K, MUL) X(K_MUL, MUL) X(DIV, DIV) X(DIV_K, DIV) X(K_DIV, DIV)                \
    X(MOD, MOD) X(MOD_K, MOD) X(POW, POW) X(POW_K, POW)                                            \
    X(LT, LT) X(LT_K, LT) X(LE, LE) X(LE_K, LE) X(GT, GT) X(GT_K, GT) X(GE, GE) X(GE_K, GE)        \
    X(EQ, EQ) X(EQ_K, EQ) X(NE, NE) X(NE_K, NE)                                                    \
    X(MATMUL, MATMUL) X(IN, IN) X(RANGE, RANGE) X(AND, AND) X(OR, OR) X(NEG, NEG) X(NOT, NOT)
// clang-format on

/* Those that the dispatch loop runs itself. */
#define LOOP_OPCODES(X)                                                                            \
    X(MOVE)        /* a = b */                                                                     \
    X(CONSTANT)    /* a = k */                                                                     \
    X(CAPTURED)    /* a = captured value number b */                                               \
    X(GLOBAL)      /* a = cell */                                                                  \
    X(SET_GLOBAL)  /* cell = b */                                                                  \
    X(MATH)        /* a = the elementwise primitive number c of b */                               \
    X(INDEX_1)     /* a = b[c] */                                                                  \
    X(INDEX_2)     /* a = b[c, register `second`] */                                               \
    X(FIELD)       /* a = b.k */                                                                   \
    X(STORE)       /* a, or with IN_CELL the cell, [c keys from b] = the register after them */    \
    X(KEEP)        /* adds b to the unfinished list a */                                           \
    X(JUMP)        /* forwards */                                                                  \
    X(LOOP)        /* jumps backwards */                                                           \
    X(BRANCH)      /* jumps unless a; see `join` */                                                \
    X(SKIP)        /* of `and` and `or`: jumps if a is false, or with ON_TRUE true */              \
    X(DEFAULT)     /* jumps unless argument a was left out */                                      \
    X(RANGE_FIXED) /* readies the loop from the number b to the number c, which is not empty */    \
    X(RANGE_START) /* checks the loop from a to a + 1, and jumps if it is empty */                 \
    X(RANGE_STEP)  /* a += 1, and jumps back unless that passes a + 1 */                           \
    X(EACH_STEP) /* a + 3 = item number a + 1 of the a + 2 in a, and jumps back, if any is left */ \
    X(CALL)      /* a = a(b arguments after a); the last are named by the record k, if not nil */  \
    X(CALL_GLOBAL) /* a = cell(b arguments after a) */                                             \
    X(RETURN)      /* a */

/* Those that are a function in instructions.c. */
#define ROUTINE_OPCODES(X)                                                                         \
    X(INDEX, index)             /* a = b[`second` keys from c] */                                  \
    X(LIST, list)               /* a = the list of c registers from b */                           \
    X(TUPLE, tuple)             /* likewise a tuple, or a record with the keys k */                \
    X(SET, set)                 /* a = the set of the items of b */                                \
    X(GATHER, gather)           /* a = an unfinished list */                                       \
    X(EXPECT, expect)           /* makes room in a for the turns of the loop at b */               \
    X(PACK, pack)               /* a = the finished list b */                                      \
    X(REPACK, repack)           /* packs a, or with IN_CELL all variables; see reuse.h */          \
    X(UNPACK, unpack)           /* c registers from a = the parts of b */                          \
    X(EACH_START, each_start)   /* readies the loop over a */                                      \
    X(CLOSURE, closure)         /* a = function k, or number c of the group k, capturing b */      \
    X(SIBLING, sibling)         /* a = function number b of the running function's group */        \
    X(NAME_SET, name_set)       /* a = the set b, named k */                                       \
    X(CLASS, class)             /* a = an unfinished class on b and c, named k */                  \
    X(PARAM, param)             /* class a gets the parameter k in the set b, started by c */      \
    X(LAYER_PARAM, layer_param) /* a = a layer's parameter k in the set b, started by c */         \
    X(MEMBER, member)           /* class a gets the constant or method b, named k */               \
    X(SEAL, seal)               /* finishes and checks class a */                                  \
    X(LOSS, loss)               /* a = the loss of the function b, with the range c */             \
    X(YIELD, yield)             /* b */

#define AS_OPCODE(name, ...) OP_##name,
#define AS_LOOP_OPCODE(name) OP_##name,
typedef enum {
    OPERATOR_OPCODES(AS_OPCODE) LOOP_OPCODES(AS_LOOP_OPCODE) ROUTINE_OPCODES(AS_OPCODE) OPCODE_COUNT
} Opcode;

enum {
    B_DIES = 1, /* the register is a temporary, whose value may be taken */
    C_DIES = 2,
    B_IS_K = 4,
    C_IS_K = 8,
    FEEDS = 16,  /* the result goes straight into more arithmetic or, if a row, is indexed again */
    TESTED = 32, /* a comparison that the next instruction branches on */
    B_LAST = 64, /* the last use of any register; ignored under a hook, which may look at locals */
    C_LAST = 128,
    /* Each of these belongs to one opcode. */
    IN_CELL = 4,
    PUSHES = 8,
    CHAINED = 16,
    REPACKED_LATER = 32,
    EXTENDS = 32, /* MUL: b is the a * b of a * b * c, so a product of sets stays flat */
    ON_TRUE = 4,
    COUNTS = 4,
    IS_BIAS = 4,
    IS_NETWORK = 4,
};

/* A register whose value has been taken holds ABSENT. */
enum { MAX_REGISTERS = 65000, MAX_PARAMETERS = 64, NEVER_JOINS = -1 };

typedef struct Source Source;

/* A top-level name. */
typedef struct Cell {
    Object object;
    Value value; /* ABSENT until its declaration has run */
    Text *name;
    bool variable, declaration;
    bool in_function;           /* some function uses it */
    struct LibraryEntry *entry; /* compiled on first use, for a name of the library */
    struct Cell *neighbour;     /* while its file is compiled and run; see compiler/scope.c */
    Source *source;             /* where a script declares it, or NULL */
    Span heading;
} Cell;

/* Another thread may be giving a name of the library its value. */
static inline Value cell_value(const Cell *cell)
{
    return (Value){__atomic_load_n(&cell->value.bits, __ATOMIC_ACQUIRE)};
}

typedef struct {
    uint8_t op, flags;
    uint16_t a, b, c;
    union {
        Value k;
        Cell *cell;
        uint32_t second;
        /* Both ways out of a BRANCH or SKIP meet again at instruction number `join`, where
         * registers c .. b - 1 are live. The tracer merges those. */
        struct {
            int32_t jump, join;
        };
    };
} Instruction;

/* Where the jump of `in` leads, counted from `from`. All that runs next waits for this sum, so the
 * distance is kept in bytes. */
static inline const Instruction *jumped(const Instruction *from, const Instruction *in)
{
    return (const Instruction *)((const char *)from + in->jump);
}

struct Source {
    Object object;
    bool in_library;
    const char *name, *text;
    size_t length;
};

typedef enum {
    ROLE_FUNCTION,
    ROLE_SCRIPT,
    ROLE_FAMILY,
    ROLE_METHOD, /* its first parameter is the hypothesis */
    ROLE_LOSS,
    ROLE_LAYER,
    ROLE_ALGORITHM,
} Role;

typedef struct {
    const char *name;
    size_t length;
    bool optional;
    Span fallback; /* its default, in the source of a function that is written in Hypo */
} Formal;

typedef struct {
    const char *name;
    const Formal *formals;
    size_t count;
    bool gathers, gathers_named; /* the last formals take what is left over */
} Signature;

/* For the stepper. A local is in scope from instruction `from` to the one before `to`. */
typedef struct {
    const char *name;
    int reg, from, to;
    bool variable;
} LocalName;

typedef struct {
    int instruction;
    Span span;
} StatementStart;

typedef struct Proto {
    Object object;
    VECTOR(Instruction) code; /* the last is a RETURN that the other RETURNs may be moved to */
    size_t register_count;
    size_t direct_count; /* a call with this many unnamed arguments needs no binding */
    Role role;
    Signature signature;
    VECTOR(Span) spans;      /* one for each instruction */
    Arena names;             /* holds the signature, and the names below */
    VECTOR(Value) constants; /* owns what the instructions point to */
    Source *source;
    Span declaration;
    VECTOR(LocalName) locals;
    VECTOR(const char *) captured;
    VECTOR(StatementStart) statements; /* in order */
} Proto;

/* Local functions that are declared in a row share `captured` and know each other by `group`, a
 * tuple of their Protos, so none needs to hold another. */
typedef struct {
    Object object;
    Proto *proto;
    Tuple *captured, *group;
} Closure;

extern const Type cell_type, source_type, proto_type, closure_type;

static inline Closure *as_closure(Value v)
{
    return as_type(v, &closure_type);
}

/* Copies the name, and the text unless it is the library's. */
Source *source_new(Vm *vm, const char *name, const char *text, size_t length, bool in_library);
Cell *cell_new(Vm *vm, const char *name, size_t length);
Value closure_new(Vm *vm, Proto *proto, Tuple *captured, Tuple *group);

#endif
