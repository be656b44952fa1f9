/* runtime/capacity/scalars.c: builds scalars, and brings conditions into their one form. */
#include "runtime/capacity/scalars.h"

#include <string.h>

#define AT(wire) (*scalar_at(s, wire))
#define F(prim, a) scalar_apply(s, PRIM_##prim, a, 0, 0)
#define G(prim, a, b) scalar_apply(s, PRIM_##prim, a, b, 0)
#define N(x) scalar_number(s, x)

enum { ZERO, ONE, UNCHANGED = -1 };
enum { MOST_NESTING = 200, MOST_TALLY = 4096, MOST_WORK = 16 * MOST_SCALARS };

/* A constant's `args` hold its bits, so a scalar is known by its first two fields. */
static Wire *slot_of(const Scalars *s, const Scalar *scalar)
{
    size_t key = offsetof(Scalar, args) + sizeof scalar->args;
    size_t at = hash_bytes(scalar, key, 0) & (s->table_size - 1);
    while (s->table[at] >= 0 && memcmp(scalar_at(s, s->table[at]), scalar, key) != 0)
        at = (at + 1) & (s->table_size - 1);
    return &s->table[at];
}

static bool grow_table(Scalars *s)
{
    size_t size = s->table_size ? 4 * s->table_size : 256;
    Wire *table = mem_alloc(s->cx, size, sizeof *table);
    if (!table)
        return false;
    mem_free(s->table);
    s->table = memset(table, -1, size * sizeof *table);
    s->table_size = size;
    for (Wire wire = 0; (size_t)wire < s->all.count; wire++)
        *slot_of(s, scalar_at(s, wire)) = wire;
    return keep_going(s->cx);
}

static Wire shared(Scalars *s, Scalar scalar)
{
    s->given_up |= s->all.count >= MOST_SCALARS;
    s->failed = s->failed || (2 * s->all.count >= s->table_size && !grow_table(s));
    if (s->failed || s->given_up)
        return ZERO;
    Wire *slot = slot_of(s, &scalar);
    if (*slot < 0 && !(s->failed = !PUSH(s->cx, &s->all, scalar)))
        *slot = (Wire)s->all.count - 1;
    return s->failed ? ZERO : *slot;
}

bool scalars_begin(Scalars *s)
{
    N(0);
    N(1);
    return !s->failed;
}

void scalars_free(Scalars *s)
{
    mem_free(s->all.items);
    mem_free(s->table);
}

Wire scalar_number(Scalars *s, double x)
{
    Scalar scalar = {PRIM_CONSTANT, .extent = extent_of(x), .tally = x == 0 || x == 1};
    x += 0; /* there is one zero */
    memcpy(scalar.args, &x, sizeof x);
    return shared(s, scalar);
}

Wire scalar_parameter(Scalars *s, size_t entry, Extent extent)
{
    if (s->fixed)
        return N(s->fixed[entry]);
    int depends = block_is_finite(space_block(s->parameters, entry)) ? ON_DISCRETE : ON_CONTINUOUS;
    return shared(s, (Scalar){PRIM_PARAMETER, {(Wire)entry}, extent, .depends = (uint8_t)depends});
}

Wire scalar_input(Scalars *s, int input, size_t cell)
{
    Extent extent = s->inputs[input] ? block_extent(space_block(s->inputs[input], cell))
                                     : (Extent){-INFINITY, INFINITY, true};
    return shared(s, (Scalar){PRIM_EXAMPLE, {(Wire)cell, input}, extent, .depends = ON_EXAMPLE});
}

static bool is_truth(const Scalars *s, Wire a)
{
    return AT(a).tally == 1;
}

static bool is_constant(const Scalars *s, Wire a)
{
    return extent_is_point(AT(a).extent);
}

static Wire as_truth(Scalars *s, Wire a)
{
    return is_truth(s, a) ? a : G(NE, a, ZERO);
}

/* The booleans of a tally, joined by AND or OR instead. */
static Wire rejoined(Scalars *s, Prim prim, Wire tally)
{
    Scalar sum = AT(tally);
    if (sum.tally == 1)
        return tally;
    Wire first = rejoined(s, prim, sum.args[0]);
    return scalar_apply(s, prim, first, rejoined(s, prim, sum.args[1]), 0);
}

/* A comparison in which `subject` is the operand being taken apart. */
typedef struct {
    Prim prim;
    Wire subject, other;
    bool swapped; /* the subject stands on the right */
} Comparison;

static Wire compare(Scalars *s, Comparison test, Wire subject, Wire other)
{
    return test.swapped ? scalar_apply(s, test.prim, other, subject, 0)
                        : scalar_apply(s, test.prim, subject, other, 0);
}

static Wire compare_tally(Scalars *s, Comparison test)
{
    double c = AT(test.other).extent.low, n = AT(test.subject).tally;
    bool equal = test.prim == PRIM_EQ;
    double cut = equal ? (c == 0 ? 1 : c == n ? n : 0) : test.swapped ? floor(c) + 1 : ceil(c);
    if (cut != 1 && cut != n)
        return equal && n == 1 ? ZERO : UNCHANGED;
    Wire reached = rejoined(s, cut == 1 ? PRIM_OR : PRIM_AND, test.subject);
    return (equal ? c == n : test.swapped) ? reached : F(NOT, reached);
}

static Wire compare_with_constant(Scalars *s, Comparison test)
{
    Scalar a = AT(test.subject);
    double c = AT(test.other).extent.low;
    if (a.tally)
        return compare_tally(s, test);
    if (a.prim == PRIM_SELECT && (is_constant(s, a.args[1]) || is_constant(s, a.args[2]))) {
        Wire then = compare(s, test, a.args[1], test.other);
        return scalar_apply(s, PRIM_SELECT, a.args[0], then,
                            compare(s, test, a.args[2], test.other));
    }
    if (a.prim == PRIM_SUB && c == 0)
        return compare(s, test, a.args[0], a.args[1]);
    if (((a.prim == PRIM_TANH || a.prim == PRIM_ATAN || a.prim == PRIM_ERF) && c == 0) ||
        (a.prim == PRIM_SIGMOID && c == 0.5))
        return compare(s, test, a.args[0], ZERO);
    if (a.prim == PRIM_SIGMOID && c > 0 && c < 1)
        return compare(s, test, a.args[0], N(log(c / (1 - c))));
    if (a.prim == PRIM_EXP && c > 0)
        return compare(s, test, a.args[0], N(log(c)));
    if (test.prim == PRIM_EQ && (a.depends & ON_PARAMETERS) && c == a.extent.low)
        return F(NOT, G(LT, test.other, test.subject));
    if (test.prim == PRIM_EQ && (a.depends & ON_PARAMETERS) && c == a.extent.high)
        return F(NOT, G(LT, test.subject, test.other));
    return UNCHANGED;
}

static Wire compare_in_parts(Scalars *s, Comparison test)
{
    Scalar a = AT(test.subject);
    Wire first = a.args[0], second = a.args[1], other = test.other;
    if (a.prim == PRIM_SQRT) {
        Wire squares = compare(s, test, first, G(MUL, other, other));
        return scalar_apply(s, test.swapped ? PRIM_OR : PRIM_AND, compare(s, test, ZERO, other),
                            squares, 0);
    }
    if (a.prim == PRIM_ABS)
        second = F(NEG, first);
    else if (a.prim != PRIM_MIN && a.prim != PRIM_MAX && a.prim != PRIM_RELU)
        return UNCHANGED;
    Wire one = compare(s, test, first, other), two = compare(s, test, second, other);
    return scalar_apply(s, (a.prim == PRIM_MIN) == test.swapped ? PRIM_AND : PRIM_OR, one, two, 0);
}

static Wire simpler_comparison(Scalars *s, Prim prim, Wire a, Wire b)
{
    if (!AT(a).extent.defined || !AT(b).extent.defined)
        return UNCHANGED;
    if (prim == PRIM_LE)
        return F(NOT, G(LT, b, a));
    Wire simpler = UNCHANGED;
    for (int side = 0; side < 2 && simpler == UNCHANGED; side++) {
        Comparison test = {prim, side ? b : a, side ? a : b, side};
        if (is_constant(s, test.other))
            simpler = compare_with_constant(s, test);
        if (simpler == UNCHANGED && prim == PRIM_LT && (AT(test.subject).depends & ON_PARAMETERS) &&
            (AT(test.subject).depends & ON_EXAMPLE))
            simpler = compare_in_parts(s, test);
    }
    return simpler;
}

static Wire simpler_choice(Scalars *s, Wire a, Wire b, Wire c)
{
    if (!is_truth(s, a))
        return scalar_apply(s, PRIM_SELECT, as_truth(s, a), b, c);
    if (a == ZERO || a == ONE || b == c)
        return a == ZERO ? c : b;
    if (!is_truth(s, b) || !is_truth(s, c))
        return UNCHANGED;
    if (c == ZERO || c == a)
        return G(AND, a, b);
    if (b == ONE || b == a)
        return G(OR, a, c);
    return b == ZERO ? G(AND, F(NOT, a), c) : c == ONE ? G(OR, F(NOT, a), b) : UNCHANGED;
}

static Wire simpler_logic(Scalars *s, Prim prim, Wire a, Wire b)
{
    if (!is_truth(s, a) || !is_truth(s, b)) {
        Wire first = as_truth(s, a);
        return scalar_apply(s, prim, first, as_truth(s, b), 0);
    }
    if (prim == PRIM_NOT)
        return AT(a).prim == PRIM_NOT ? AT(a).args[0] : UNCHANGED;
    Wire neutral = prim == PRIM_AND ? ONE : ZERO;
    return a == neutral || a == b ? b : b == neutral ? a : UNCHANGED;
}

static Wire simpler(Scalars *s, Prim prim, Wire a, Wire b)
{
    bool truths = is_truth(s, a) && is_truth(s, b);
    switch (prim) {
    case PRIM_COPY:
        return a;
    case PRIM_ADD:
        return a == ZERO ? b : b == ZERO ? a : UNCHANGED;
    case PRIM_SUB:
        return b == ZERO ? a : a == ONE && truths ? F(NOT, b) : UNCHANGED;
    case PRIM_MUL:
        return a == ONE ? b : b == ONE ? a : truths ? G(AND, a, b) : UNCHANGED;
    case PRIM_MIN:
    case PRIM_MAX:
        return truths ? scalar_apply(s, prim == PRIM_MIN ? PRIM_AND : PRIM_OR, a, b, 0) : UNCHANGED;
    case PRIM_SIGN: {
        if (!AT(a).extent.defined)
            return UNCHANGED;
        Wire below = scalar_apply(s, PRIM_SELECT, G(LT, a, ZERO), N(-1), ZERO);
        return scalar_apply(s, PRIM_SELECT, G(LT, ZERO, a), ONE, below);
    }
    default:
        return is_comparison(prim) ? simpler_comparison(s, prim, a, b) : UNCHANGED;
    }
}

static Scalar drafted(const Scalars *s, Prim prim, Wire a, Wire b, Wire c)
{
    Extent first = AT(a).extent, second = AT(b).extent;
    if (prim == PRIM_MUL && a == b)
        first = second = extent_apply(PRIM_ABS, first, first, first);
    int tally = 0;
    if (is_comparison(prim) || prim == PRIM_NOT || prim == PRIM_AND || prim == PRIM_OR)
        tally = 1;
    else if (prim == PRIM_SELECT)
        tally = is_truth(s, b) && is_truth(s, c);
    else if (prim == PRIM_ADD && AT(a).tally && AT(b).tally)
        tally = AT(a).tally + AT(b).tally;
    return (Scalar){prim,
                    {a, b, c},
                    extent_apply(prim, first, second, AT(c).extent),
                    (uint8_t)prim_arity(prim),
                    AT(a).depends | AT(b).depends | AT(c).depends,
                    tally <= MOST_TALLY ? (uint16_t)tally : 0};
}

Wire scalar_apply(Scalars *s, Prim prim, Wire a, Wire b, Wire c)
{
    s->given_up |= ++s->work > MOST_WORK;
    if (s->failed || s->given_up)
        return ZERO;
    if (prim == PRIM_NE)
        return F(NOT, G(EQ, a, b));
    Scalar scalar = drafted(s, prim, a, b, c);
    if (extent_is_point(scalar.extent))
        return N(scalar.extent.low);
    s->nesting++;
    Wire wire = prim == PRIM_SELECT ? simpler_choice(s, a, b, c)
                : prim == PRIM_NOT || prim == PRIM_AND || prim == PRIM_OR
                    ? simpler_logic(s, prim, a, b)
                : s->nesting < MOST_NESTING ? simpler(s, prim, a, b)
                                            : UNCHANGED;
    s->nesting--;
    return wire == UNCHANGED ? shared(s, scalar) : wire;
}

Wire scalar_fold(Scalars *s, Prim prim, const Wire *wires, size_t count)
{
    if (count == 1)
        return wires[0];
    Wire first = scalar_fold(s, prim, wires, count / 2);
    return scalar_apply(s, prim, first, scalar_fold(s, prim, wires + count / 2, count - count / 2),
                        0);
}

static Wire take_from(Scalars *s, Wire position, const Wire *candidates, size_t from, size_t to)
{
    if (to - from == 1)
        return candidates[from];
    size_t middle = (from + to) / 2;
    Wire before = take_from(s, position, candidates, from, middle);
    Wire after = take_from(s, position, candidates, middle, to);
    return scalar_apply(s, PRIM_SELECT, G(LT, position, N((double)middle + 1)), before, after);
}

Wire scalar_take(Scalars *s, Wire position, const Wire *candidates, size_t count)
{
    return take_from(s, position, candidates, 0, count);
}

/* The ball or simplex that a leaf is an entry of, if any. */
static const Block *ball_of(const Scalars *s, const Scalar *leaf)
{
    const Space *space = leaf->prim == PRIM_PARAMETER ? s->parameters
                         : leaf->prim == PRIM_EXAMPLE ? s->inputs[leaf->args[1]]
                                                      : NULL;
    const Block *block = space ? space_block(space, (size_t)leaf->args[0]) : NULL;
    return block && (block->kind == BLOCK_BALL || block->kind == BLOCK_SIMPLEX) ? block : NULL;
}

/* Entries of one ball that follow each other in rising order count once. */
double scalars_length(Scalars *s, const Wire *wires, size_t count)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const Scalar *entry = &AT(wires[i]), *last = &AT(wires[i ? i - 1 : 0]);
        const Block *ball = ball_of(s, entry);
        bool counted = ball && ball == ball_of(s, last) && entry->args[0] > last->args[0] &&
                       ((size_t)entry->args[0] - ball->start) / ball->width ==
                           ((size_t)last->args[0] - ball->start) / ball->width;
        squares += counted ? 0 : extent_size(entry->extent) * extent_size(entry->extent);
    }
    return sqrt(squares);
}

uint32_t *scalars_uses(const Scalars *s, Wire output)
{
    uint32_t *uses = NEW(s->cx, uint32_t, (size_t)output + 1);
    if (uses)
        uses[output] = 1;
    for (Wire wire = output; uses && wire >= 0; wire--)
        for (int i = 0; uses[wire] && i < AT(wire).arity; i++)
            uses[AT(wire).args[i]]++;
    return uses;
}

void scalars_evaluate(const Scalars *s, Wire last, const Extent *parameters, const double *point,
                      Extent *values)
{
    for (Wire wire = 0; wire <= last; wire++) {
        const Scalar *scalar = &AT(wire);
        const Wire *args = scalar->args;
        values[wire] =
            scalar->prim == PRIM_CONSTANT    ? scalar->extent
            : scalar->prim == PRIM_PARAMETER ? parameters[args[0]]
            : scalar->prim == PRIM_EXAMPLE
                ? extent_of(point[args[0]])
                : extent_apply(scalar->prim, values[args[0]], values[args[1]], values[args[2]]);
    }
}
