/* runtime/capacity/affine.c: comparisons that are affine in the continuous parameters. */
#include <string.h>

#include "runtime/capacity/search.h"

typedef enum { STILL, AFFINE, STEPPED, CURVED } Motion;

typedef struct {
    Motion motion;
    Wire parameter; /* the only one that an affine scalar reads; 0 for none, -1 for several */
} Dependence;

static Wire joint_parameter(Wire a, Wire b)
{
    return !a || a == b ? b : !b ? a : -1;
}

static Motion motion_of(const Scalar *scalar, Motion a, Motion b, Motion c)
{
    bool affine = a == AFFINE || b == AFFINE || c == AFFINE;
    if (a == CURVED || b == CURVED || c == CURVED)
        return CURVED;
    if (a == STEPPED || b == STEPPED || c == STEPPED)
        return affine ? CURVED : STEPPED;
    switch (scalar->prim) {
    case PRIM_PARAMETER:
    case PRIM_NEG:
    case PRIM_ADD:
    case PRIM_SUB:
    case PRIM_SELECT:
        return AFFINE;
    case PRIM_MUL:
    case PRIM_DIV:
        return b == STILL || (a == STILL && scalar->prim == PRIM_MUL) ? AFFINE : CURVED;
    default:
        return is_comparison(scalar->prim) ? STEPPED : CURVED;
    }
}

static double room_around_zero(const Space *space)
{
    double room = INFINITY;
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        room = fmin(room, block->kind == BLOCK_BALL       ? block->high
                          : block->kind == BLOCK_INTERVAL ? fmin(-block->low, block->high)
                                                          : 0);
    return room;
}

static bool find_tests(Search *search, const uint32_t *uses, Dependence *all)
{
    const Scalars *s = &search->unrolled.scalars;
    search->cuts = true;
    for (Wire wire = 0; wire <= search->unrolled.output; wire++) {
        const Scalar *scalar = scalar_at(s, wire);
        if (!uses[wire] || !(scalar->depends & ON_CONTINUOUS))
            continue;
        Dependence a = all[scalar->arity ? scalar->args[0] : 0], b = all[scalar->args[1]],
                   c = all[scalar->args[2]];
        Wire read = joint_parameter(joint_parameter(a.parameter, b.parameter), c.parameter);
        all[wire] = (Dependence){motion_of(scalar, a.motion, b.motion, c.motion),
                                 scalar->arity ? read : wire};
        if (all[wire].motion == STEPPED && (a.motion == AFFINE || b.motion == AFFINE)) {
            search->cuts &= read > 0;
            if (!PUSH(search->cx, &search->tests, wire))
                return false;
        }
    }
    search->cuts &= all[search->unrolled.output].motion != CURVED;
    return true;
}

bool affine_find(Search *search)
{
    Context *cx = search->cx;
    const Space *space = &search->subject->parameters;
    Wire output = search->unrolled.output;
    search->parameters = ARENA_NEW(cx, &search->arena, Extent, space->count + 1);
    search->values = ARENA_NEW(cx, &search->arena, Extent, (size_t)output + 1);
    search->adjoints = ARENA_NEW(cx, &search->arena, double, (size_t)output + 1);
    uint32_t *uses = scalars_uses(&search->unrolled.scalars, output);
    Dependence *all = NEW(cx, Dependence, (size_t)output + 1);
    bool ok = !search->arena.failed && uses && all && find_tests(search, uses, all);
    mem_free(uses);
    mem_free(all);
    for (const Block *block = space->blocks; block < space->blocks + space->block_count; block++)
        search->cuts &= block->kind <= BLOCK_LISTED;
    const Scalar *top = scalar_at(&search->unrolled.scalars, output);
    search->negated = top->prim == PRIM_NOT;
    Wire test = search->negated ? top->args[0] : output;
    Prim prim = scalar_at(&search->unrolled.scalars, test)->prim;
    search->room = room_around_zero(space);
    search->halfspace = search->tests.count == 1 && search->tests.items[0] == test &&
                        prim == PRIM_LT && search->room > 0;
    return ok;
}

/* Passes a scalar's adjoint on to its operands, of which at most one factor moves. */
static void pull_back(const Search *search, const Scalar *scalar, double adjoint)
{
    const Wire *args = scalar->args;
    double *adjoints = search->adjoints;
    Extent a = search->values[args[0]], b = search->values[args[1]];
    switch (scalar->prim) {
    case PRIM_SELECT:
        adjoints[args[a.low != 0 ? 1 : 2]] += adjoint;
        break;
    case PRIM_MUL:
        adjoints[args[0]] += adjoint * b.low;
        adjoints[args[1]] += adjoint * a.low;
        break;
    case PRIM_DIV:
        adjoints[args[0]] += adjoint / b.low;
        break;
    default:
        adjoints[args[0]] += scalar->prim == PRIM_NEG ? -adjoint : adjoint;
        adjoints[args[1]] += scalar->prim == PRIM_ADD ? adjoint : -adjoint;
    }
}

bool affine_row(Search *search, Wire test, const double *point, double *row)
{
    const Scalars *s = &search->unrolled.scalars;
    const Space *space = &search->subject->parameters;
    for (size_t i = 0; i < space->count; i++) {
        search->parameters[i] =
            extent_of(block_is_finite(space_block(space, i)) ? search->w[i] : 0);
        row[i] = 0;
    }
    scalars_evaluate(s, test, search->parameters, point, search->values);
    search->spent += 20 * (double)test;
    const Wire *sides = scalar_at(s, test)->args;
    Extent left = search->values[sides[0]], right = search->values[sides[1]];
    row[space->count] = left.low - right.low;
    bool finite = extent_is_point(left) && extent_is_point(right) && isfinite(row[space->count]);
    memset(search->adjoints, 0, ((size_t)test + 1) * sizeof(double));
    search->adjoints[test] = 1;
    for (Wire wire = test; wire > 0; wire--) {
        const Scalar *scalar = scalar_at(s, wire);
        double adjoint = search->adjoints[wire];
        if (adjoint == 0 || !(scalar->depends & ON_CONTINUOUS))
            continue;
        if (scalar->arity)
            pull_back(search, scalar, adjoint);
        else
            row[scalar->args[0]] = adjoint;
        finite &= isfinite(adjoint) != 0;
    }
    return finite;
}
