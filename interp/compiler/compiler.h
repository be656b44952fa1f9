/* interp/compiler/compiler.h: what the parts of the compiler share. It makes one pass over the
 * syntax tree, checking names as it writes bytecode.
 *
 * Registers are handed out like a stack: locals and temporaries lie below `free`, and whoever
 * takes some puts `free` back. After the first error nothing more is written, so the walk can go
 * on to its end without checks. */
#ifndef HYPO_COMPILER_H
#define HYPO_COMPILER_H

#include "interp/script.h"

typedef VECTOR(int) Jumps;

typedef struct {
    const char *name;
    int reg;
    bool variable;
    size_t record; /* its position among the Proto's locals */
    size_t before; /* the position from 1 of the local before it in its bucket; 0: none */
} Local;

typedef struct Loop {
    struct Loop *outer;
    const Ast *repeated;      /* what runs at each turn */
    VECTOR(Instruction) last; /* to follow the loop */
    Jumps breaks, continues;
    Jumps escaping; /* branches with an arm that leaves by break, continue or return */
    size_t returns_before;
} Loop;

typedef VECTOR(const char *) Captures;

/* What a function is, beyond its parameters and its body. */
typedef struct {
    Role role;
    const char *name;
    Captures *captures;
    const Ast *group; /* the first of the `group_size` functions that are declared in its row */
    size_t group_size;
    const Ast *class;        /* the declaration whose body or method it is */
    bool freezes;            /* it takes top-level variables at their value when it is made */
    const Ast *distribution; /* its body, if that is a distribution's */
} Setting;

enum { LOCAL_BUCKETS = 64 };

typedef struct Function {
    struct Function *outer;
    Setting setting;
    Proto *proto;
    VECTOR(Local) locals;
    uint32_t buckets[LOCAL_BUCKETS]; /* by the hash of a name, the position from 1 of the latest */
    int free;
    int guarded; /* a variable that is being assigned, so cannot serve as scratch; or -1 */

    int gathering; /* the list of the innermost comprehension */
    int block_depth;
    Loop *loop;
    size_t returns;
    Jumps escaping;
} Function;

typedef struct {
    Vm *vm;
    Script *script;
    Names upcoming; /* to the first Cell of that name that the file has yet to declare */
    Function *function;
    bool failed;
} Compiler;

/* Targets that are not registers. */
enum { DISCARD = -1, RETURN_IT = -2 };

typedef struct {
    int reg;
    bool dies;
} Operand;

/* emit.c */
void compile_error(Compiler *c, Span span, const char *format, ...) PRINTF_LIKE(3);
/* Ends the compilation at `span` unless `ok`, for a failure that is already recorded. */
bool checked(Compiler *c, Span span, bool ok);
int emit(Compiler *c, Span span, Instruction instruction);
int next_instruction(const Compiler *c);
/* Makes the jump land on the next instruction, or on `target`. */
void land(Compiler *c, int jump);
void aim(Compiler *c, int jump, int target);
void set_join(Compiler *c, int branch, int join, int live);
void add_jump(Compiler *c, Span span, Jumps *jumps, int jump);
int take_registers(Compiler *c, Span span, size_t count);
/* Each makes the function own a value, and gives it back borrowed. */
Value constant(Compiler *c, Span span, Value v);
Value name_constant(Compiler *c, Span span, const char *name);
void emit_constant(Compiler *c, Span span, int target, Value v);
/* A copy that lives as long as the function. */
const char *keep_name(Compiler *c, Span span, const char *name);
/* The stepper may pause before the next instruction. */
void start_statement(Compiler *c, Span span);
size_t count_items(const Ast *first);

/* scope.c */
typedef enum { UNKNOWN, LOCAL, SIBLING, MEMBER, CAPTURED, GLOBAL } PlaceKind;
typedef struct {
    PlaceKind kind;
    int index;
    bool variable;
    Cell *cell;
} Place;
/* Only the second reports a name that is not known. */
Place find_name(Compiler *c, Span span, const char *name);
Place resolve(Compiler *c, Span span, const char *name);
void load_name(Compiler *c, Span span, const char *name, int target);
void declare_local(Compiler *c, Span span, const char *name, int reg, bool variable);
/* Ends the scope of all but the first `kept` locals. */
void forget_locals(Compiler *c, size_t kept);
bool at_top_level(const Compiler *c);
void foresee_globals(Compiler *c, const Ast *statements);
/* The cell that foresee_globals made for this declaration; the name means it from now on. */
Cell *declare_global(Compiler *c, Span span, const char *name);
bool bind_global(Vm *vm, Script *script, Cell *cell);
bool is_declaration(const Ast *ast);

/* expression.c */
void expression(Compiler *c, const Ast *ast, int target);
/* A register that holds the value: a local's own, or a new temporary. */
Operand operand(Compiler *c, const Ast *ast);
/* The values of a list of nodes in new, consecutive registers. */
int operands_in_a_row(Compiler *c, const Ast *first);
void emit_operator(Compiler *c, Span span, Operator op, int target, Operand left, const Ast *right,
                   int flags);
/* A BRANCH on the condition, whose jump is still open. */
int condition(Compiler *c, const Ast *ast);
/* How many nodes of the tree are of this kind. */
size_t count_nodes(const Ast *ast, AstKind kind);
const Native *library_native(Compiler *c, const Ast *callee);
/* Adds the value to the unfinished list in that register. */
void keep(Compiler *c, const Ast *ast, int list);

/* control.c */
void deliver(Compiler *c, const Ast *ast, int target);
void statement(Compiler *c, const Ast *ast);
/* A run of statements in the current scope; the last gives the value. */
void statements(Compiler *c, const Ast *block, int target);
/* How many ways out of the current loop and function have been compiled. */
size_t count_escapes(const Compiler *c);
/* Tells a branch where its arms meet: here, unless one of them has escaped. */
void close_branch(Compiler *c, Span span, int branch, int live, size_t escapes_before);

/* assignment.c */
void set_global(Compiler *c, Span span, Cell *cell, int reg);
/* Gives the value in a register a name: a top-level one, or a local that keeps the register. */
void bind_name(Compiler *c, Span span, const char *name, int reg, bool variable);
void bind_pattern(Compiler *c, const Ast *pattern, int reg, bool variable);
void compile_binding(Compiler *c, const Ast *ast);
void compile_assignment(Compiler *c, const Ast *ast);

/* declaration.c */
/* `first` is its first parameter. */
bool open_function(Compiler *c, Function *function, Setting setting, Span span, const Ast *first);
/* The finished function, which the caller drops; NULL after an error. */
Proto *close_function(Compiler *c, Span span);
bool is_function(const Ast *ast);
void compile_layer_parameter(Compiler *c, const Ast *ast);
void emit_function(Compiler *c, const Ast *ast, Setting setting, int target);
void compile_lambda(Compiler *c, const Ast *ast, int target);
/* The value that a declaration gives its name. */
void declared_value(Compiler *c, const Ast *ast, int target);
/* Compiles a declaration, with any that must go with it, and gives the last one compiled. */
const Ast *compile_declaration(Compiler *c, const Ast *ast);

/* distribution.c */
void compile_draw(Compiler *c, const Ast *ast);
/* Gives the new register that holds it. */
int compile_distribution(Compiler *c, const Ast *ast);
/* The `fn predict` that a class owes to its `fn distribution(x)`, built in `nodes`; or NULL. */
enum { PREDICTION_NODES = 6 };
const Ast *implied_prediction(const Ast *class, Ast nodes[static PREDICTION_NODES]);

/* liveness.c; not for the body of a class */
bool mark_last_uses(Context *cx, Proto *proto);

/* file.c */
void compile_import(Compiler *c, const Ast *ast);

#endif
