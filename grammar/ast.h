/* grammar/ast.h: the syntax tree, and the parser that makes it.
 *
 * Every node has the same few fields; the list of kinds says what each kind keeps in them. A
 * field that holds several nodes (marked *) points at the first, and `next` links the rest. */
#ifndef HYPO_AST_H
#define HYPO_AST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Byte offsets into the source; `end` is one past the last. */
typedef struct {
    uint32_t start, end;
} Span;

typedef enum {
    AST_NIL,
    AST_TRUE,
    AST_FALSE,
    AST_NUMBER,   /* number */
    AST_TEXT,     /* text, with its escapes worked out */
    AST_NAME,     /* text */
    AST_LIST,     /* items* */
    AST_TUPLE,    /* items*; also a pattern, when they are names or such tuples */
    AST_SET,      /* items* */
    AST_RECORD,   /* items*, each an AST_NAMED */
    AST_NAMED,    /* text, right: a field, a named argument, or a parameter (right may be NULL) */
    AST_COLLECT,  /* [x for ...]: body is an AST_FOR, whose body is a FOR, an IF or the KEEP */
    AST_KEEP,     /* left: adds to the list; the innermost body of AST_COLLECT's FORs and IFs */
    AST_UNARY,    /* op left */
    AST_BINARY,   /* left op right; `x |> f(a)` is already the call f(x, a) */
    AST_CHAIN,    /* a < x <= b: left, then items*, two or more AST_UNARY with op and operand */
    AST_CALL,     /* left(items*); named arguments come last */
    AST_INDEX,    /* left[items*] */
    AST_ALL,      /* the `:` of A[:, j] */
    AST_FIELD,    /* left.text */
    AST_IF,       /* if left body else right; right may be NULL */
    AST_BLOCK,    /* items* */
    AST_FUNCTION, /* fn(items*) body; the parameters are AST_NAMED */

    AST_LET,    /* let left = right; left is a pattern */
    AST_VAR,    /* likewise */
    AST_ASSIGN, /* left = right, or with op, left op= right; left is a name, indexed or dotted */
    AST_DRAW,   /* text ~ right */
    AST_FOR,    /* for left in right body */
    AST_WHILE,  /* while left body */
    AST_BREAK,
    AST_CONTINUE,
    AST_RETURN, /* left, or NULL */
    AST_YIELD,  /* left */
    AST_IMPORT, /* text */

    /* Declarations of the name `text`. `has_parameters` tells `F()` from `F`. */
    AST_DOMAIN,       /* = right */
    AST_LABELS,       /* = right */
    AST_PARAM,        /* in left = right; right may be NULL */
    AST_BIAS,         /* likewise */
    AST_FN,           /* (items*) body */
    AST_ALGORITHM,    /* (items*) body */
    AST_LAYER,        /* (items*) body */
    AST_LOSS,         /* (items*) in left, body; left may be NULL */
    AST_DISTRIBUTION, /* (items*) body */
    AST_HYPOTHESIS,   /* (items*) : left -> right, body; right may be NULL */
    AST_NETWORK,      /* (items*) : left -> right, body */
} AstKind;

typedef enum {
    OPERATOR_NONE,
    OPERATOR_ADD,
    OPERATOR_SUB,
    OPERATOR_MUL,
    OPERATOR_DIV,
    OPERATOR_MOD,
    OPERATOR_POW,
    OPERATOR_MATMUL,
    OPERATOR_LT,
    OPERATOR_LE,
    OPERATOR_GT,
    OPERATOR_GE,
    OPERATOR_EQ,
    OPERATOR_NE,
    OPERATOR_IN,
    OPERATOR_RANGE,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_NOT,
    OPERATOR_NEG,
} Operator;

typedef struct Ast Ast;
struct Ast {
    AstKind kind;
    Operator op;
    Span span;
    Span mark; /* the name that is declared, the field's name, or the call right of a `|>` */
    bool parenthesized, has_parameters;
    uint16_t height; /* of the tree below; at most MAX_NESTING, so that passes may recurse */
    double number;
    const char *text; /* ended by a zero, and holding none */
    Ast *left, *right, *body, *items, *next;
};

enum { MAX_NESTING = 2000, MAX_SOURCE_BYTES = 1 << 28 };

typedef struct {
    /* Gives zeroed memory that the caller frees all at once, or NULL. The parser has no other. */
    void *(*allocate)(void *owner, size_t bytes);
    void *owner;
    const char *source;
    Span range; /* the part of the source to read; spans count from `source` */
} ParseInput;

typedef enum { PARSE_OK, PARSE_ERROR, PARSE_INCOMPLETE, PARSE_NO_MEMORY } ParseStatus;

typedef struct {
    Span span;
    char message[512]; /* further lines start with "note: " */
} ParseError;

/* Reads a script into an AST_BLOCK. PARSE_INCOMPLETE is an error that more text could mend. */
ParseStatus parse(const ParseInput *input, Ast **script, ParseError *error);

#endif
