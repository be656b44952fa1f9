/* runtime/formula/rules.c: the derivative column of the table of primitives, and the words that it
 * is written in. Each rule builds a graph of primitives, so it can be differentiated in turn.
 *
 * An adjoint is only ever multiplied with SCALE or an absorbing product. So the zero that a SELECT
 * sends into an arm not taken stays zero, whatever values it meets there. */
#include <math.h>
#include <string.h>

#include "runtime/array/primitive.h"
#include "runtime/array/special.h"
#include "runtime/formula/build.h"

#define F(prim, a) graph_unary(p->cx, p->graph, PRIM_##prim, a)
#define G(prim, a, b) graph_binary(p->cx, p->graph, PRIM_##prim, a, b)
#define N(x) graph_number(p->cx, p->graph, x)
#define BY(slope) G(SCALE, p->dy, slope)
/* One rule for the first operand, one for the others. */
#define EACH(first, other) (p->arg == 0 ? (first) : (other))
/* All goes to operand `chosen` where the condition holds, and to the next where it does not. */
#define ARM(condition, chosen) arm(p, condition, p->arg == (chosen))

static NodeId arm(const Pull *p, NodeId condition, bool taken)
{
    NodeId zero = N(0);
    return graph_select(p->cx, p->graph, condition, taken ? p->dy : zero, taken ? zero : p->dy);
}

static NodeId reshape(const Pull *p, NodeId a, Shape shape)
{
    return graph_reshape(p->cx, p->graph, a, shape);
}

static NodeId like(const Pull *p, NodeId a, NodeId model)
{
    return reshape(p, a, graph_shape(p->graph, model));
}

static NodeId slice(const Pull *p, NodeId a, int axis, size_t start, size_t length)
{
    return graph_slice(p->cx, p->graph, a, axis, start, length);
}

static NodeId absorbing(const Pull *p, Prim prim, NodeId a, NodeId b)
{
    Operation op = {.prim = prim, .absorbing = true};
    return graph_apply(p->cx, p->graph, &op, (NodeId[]){a, b}, 2);
}

static NodeId product(const Pull *p, NodeId a, NodeId b)
{
    return absorbing(p, PRIM_MATMUL, a, b);
}

static NodeId flip(const Pull *p, NodeId matrix)
{
    Operation op = {.prim = PRIM_TRANSPOSE, .shape = {2, {1, 0}}};
    return graph_apply(p->cx, p->graph, &op, &matrix, 1);
}

/* 1, 2, 3 and so on, in the given shape. */
static NodeId counting(const Pull *p, Shape shape)
{
    NodeId ones = graph_broadcast(p->cx, p->graph, N(1), shape);
    return graph_reduce(p->cx, p->graph, PRIM_CUMSUM, ones, ALL_AXES);
}

/* The row's number against the column's, in a square like `matrix`. */
static NodeId triangle(const Pull *p, Prim comparison, NodeId matrix)
{
    size_t n = graph_shape(p->graph, matrix).dims[0];
    return graph_binary(p->cx, p->graph, comparison, counting(p, VECTOR_OF(n)),
                        counting(p, MATRIX_OF(n, 1)));
}

static NodeId inverse(const Pull *p, NodeId matrix)
{
    return G(SOLVE, matrix, triangle(p, PRIM_EQ, matrix));
}

/* Something shaped like a reduction's result, repeated along the axis that went. */
static NodeId spread_back(const Pull *p, NodeId reduced)
{
    Shape whole = graph_shape(p->graph, p->node.args[0]);
    if (p->node.op.axis > 0) {
        Shape kept = whole;
        kept.dims[p->node.op.axis] = 1;
        reduced = reshape(p, reduced, kept);
    }
    return graph_broadcast(p->cx, p->graph, reduced, whole);
}

/* Each entry's slope is the product of the others. Multiplying the two halves of axis 1 together,
 * again and again, finds it with no division, so zeros need no care. */
static NodeId pull_halves(const Pull *p, NodeId factors, NodeId dy)
{
    if (factors == NO_NODE)
        return NO_NODE;
    size_t length = graph_shape(p->graph, factors).dims[1];
    if (length == 1)
        return dy;
    size_t half = length / 2;
    NodeId low = slice(p, factors, 1, 0, half);
    NodeId high = slice(p, factors, 1, half, half);
    NodeId fewer[] = {G(MUL, low, high), slice(p, factors, 1, 2 * half, length % 2)};
    NodeId above = pull_halves(p, graph_concat(p->cx, p->graph, fewer, 2, 1), dy);
    NodeId paired = slice(p, above, 1, 0, half);
    NodeId parts[] = {G(SCALE, paired, high), G(SCALE, paired, low),
                      slice(p, above, 1, half, length % 2)};
    return graph_concat(p->cx, p->graph, parts, 3, 1);
}

static NodeId pull_prod(const Pull *p)
{
    NodeId a = p->node.args[0];
    AxisView view = axis_view(&graph_node(p->graph, a)->shape, p->node.op.axis);
    NodeId factors = reshape(p, a, (Shape){3, {view.outer, view.length, view.inner}});
    NodeId dy = reshape(p, p->dy, (Shape){3, {view.outer, 1, view.inner}});
    return like(p, pull_halves(p, factors, dy), a);
}

static NodeId pull_squares(const Pull *p)
{
    NodeId rows = p->node.args[0], x = p->node.args[1];
    NodeId dy = reshape(p, G(MUL, p->dy, N(2)), MATRIX_OF(p->node.shape.dims[0], 1));
    return G(SCALE, dy, EACH(G(SUB, rows, x), G(SUB, x, rows)));
}

/* All goes to the first extreme, which `finder` finds. */
static NodeId pull_extreme(const Pull *p, Prim finder)
{
    NodeId a = p->node.args[0];
    int axis = p->node.op.axis;
    Shape line = graph_shape(p->graph, a);
    for (int i = 0; axis != ALL_AXES && i < line.rank; i++)
        line.dims[i] = i == axis ? line.dims[i] : 1;
    NodeId winner = spread_back(p, graph_reduce(p->cx, p->graph, finder, a, axis));
    return G(SCALE, spread_back(p, p->dy), G(EQ, counting(p, line), winner));
}

/* The shares would add up to 1 but for the rounding of a large result, so they are made to. */
static NodeId pull_logsumexp(const Pull *p)
{
    NodeId shares = F(EXP, G(SUB, p->node.args[0], spread_back(p, p->y)));
    NodeId sum = graph_reduce(p->cx, p->graph, PRIM_SUM, shares, p->node.op.axis);
    return G(SCALE, spread_back(p, BY(G(DIV, N(1), sum))), shares);
}

static NodeId pull_cumsum(const Pull *p)
{
    Operation op = p->node.op;
    op.backwards = !op.backwards;
    return graph_apply(p->cx, p->graph, &op, &p->dy, 1);
}

static NodeId pull_transpose(const Pull *p)
{
    Operation op = p->node.op;
    for (int i = 0; i < op.shape.rank; i++)
        op.shape.dims[p->node.op.shape.dims[i]] = (size_t)i;
    return graph_apply(p->cx, p->graph, &op, &p->dy, 1);
}

static NodeId pull_concat(const Pull *p)
{
    int axis = p->node.op.axis;
    return slice(p, p->dy, axis, p->offset, graph_shape(p->graph, p->node.args[p->arg]).dims[axis]);
}

static NodeId pull_take(const Pull *p)
{
    Operation op = {.prim = PRIM_SCATTER, .axis = p->node.op.axis};
    op.length = graph_shape(p->graph, p->node.args[0]).dims[op.axis];
    return graph_apply(p->cx, p->graph, &op, (NodeId[]){p->dy, p->node.args[1]}, 2);
}

static NodeId pull_scatter(const Pull *p)
{
    Operation op = {.prim = PRIM_TAKE, .axis = p->node.op.axis};
    return graph_apply(p->cx, p->graph, &op, (NodeId[]){p->dy, p->node.args[1]}, 2);
}

/* a @ transpose(b), where vectors count as columns. */
static NodeId times_flipped(const Pull *p, NodeId a, NodeId b)
{
    if (graph_shape(p->graph, b).rank == 1)
        return absorbing(p, PRIM_OUTER, a, b);
    return product(p, a, flip(p, b));
}

/* transpose(matrix) @ b. */
static NodeId flipped_times(const Pull *p, NodeId matrix, NodeId b)
{
    if (graph_shape(p->graph, b).rank == 1)
        return product(p, b, matrix);
    return product(p, flip(p, matrix), b);
}

static NodeId pull_matmul(const Pull *p)
{
    NodeId a = p->node.args[0];
    NodeId b = p->node.args[1];
    if (p->node.shape.rank == 0)
        return BY(EACH(b, a));
    if (graph_shape(p->graph, a).rank == 1)
        return EACH(product(p, b, p->dy), absorbing(p, PRIM_OUTER, a, p->dy));
    return EACH(times_flipped(p, p->dy, b), flipped_times(p, a, p->dy));
}

static NodeId pull_solve(const Pull *p)
{
    NodeId side = flipped_times(p, inverse(p, p->node.args[0]), p->dy);
    return EACH(F(NEG, times_flipped(p, side, p->y)), side);
}

/* Murray, "Differentiation of the Cholesky decomposition" (2016). The kernel factorises the
 * symmetric part of its operand, so the derivative is symmetric. */
static NodeId pull_cholesky(const Pull *p)
{
    NodeId y = p->y;
    NodeId lower_half = G(MUL, N(0.5), G(ADD, triangle(p, PRIM_LE, y), triangle(p, PRIM_LT, y)));
    NodeId middle = G(SCALE, flipped_times(p, y, p->dy), lower_half);
    NodeId undo = inverse(p, y);
    NodeId one_sided = product(p, flipped_times(p, undo, middle), undo);
    return G(MUL, N(0.5), G(ADD, one_sided, flip(p, one_sided)));
}

static bool is_special(const Pull *p, const char *name)
{
    return strcmp(special_name(p->node.op.start), name) == 0;
}

/* log(x^(a - 1) / gamma(a)), given the logarithm of x. */
static NodeId log_power_term(const Pull *p, NodeId log_x, NodeId a)
{
    return G(SUB, G(MUL, G(SUB, a, N(1)), log_x), F(LGAMMA, a));
}

static NodeId density_below(const Pull *p, double end, NodeId log_density)
{
    NodeId x = p->node.args[0];
    NodeId inside = G(AND, G(LT, N(0), x), G(LT, x, N(end)));
    return graph_select(p->cx, p->graph, inside, F(EXP, log_density), N(0));
}

/* The slope of a distribution function by its x. */
static NodeId special_density(const Pull *p)
{
    NodeId x = p->node.args[0], a = p->node.args[1], b = p->node.args[2];
    if (is_special(p, "normal_cdf"))
        return G(DIV, F(EXP, G(MUL, G(MUL, x, x), N(-0.5))), N(sqrt(2 * M_PI)));
    if (is_special(p, "normal_quantile"))
        return G(MUL, F(EXP, G(MUL, G(MUL, p->y, p->y), N(0.5))), N(sqrt(2 * M_PI)));
    if (is_special(p, "student_t_cdf")) {
        NodeId half = G(MUL, a, N(0.5)), more = G(ADD, half, N(0.5));
        NodeId fall = G(MUL, more, F(LOG1P, G(DIV, G(MUL, x, x), a)));
        return G(DIV, F(EXP, G(SUB, G(SUB, F(LGAMMA, more), F(LGAMMA, half)), fall)),
                 F(SQRT, G(MUL, a, N(M_PI))));
    }
    NodeId rise = log_power_term(p, F(LOG, x), a);
    if (is_special(p, "beta_cdf")) {
        NodeId fall = log_power_term(p, F(LOG1P, F(NEG, x)), b);
        return density_below(p, 1, G(ADD, G(ADD, rise, fall), F(LGAMMA, G(ADD, a, b))));
    }
    NodeId density = density_below(p, INFINITY, G(SUB, rise, x));
    return is_special(p, "gamma_tail") ? F(NEG, density) : density;
}

static NodeId difference_over(const Pull *p, NodeId step)
{
    NodeId sides[2];
    for (int i = 0; i < 2; i++) {
        NodeId args[] = {p->node.args[0], p->node.args[1], p->node.args[2]};
        args[p->arg] = i ? G(SUB, args[p->arg], step) : G(ADD, args[p->arg], step);
        sides[i] = graph_apply(p->cx, p->graph, &p->node.op, args, COUNT_OF(args));
    }
    return G(SUB, sides[0], sides[1]);
}

/* The slope by a shape has no closed form, so it is a central difference of fourth order. The
 * functions bend over no less than the shape or its root. */
static NodeId pull_special(const Pull *p)
{
    if (strstr(special_name(p->node.op.start), "_draw")) {
        fail(p->cx, "a draw from a gamma, beta, Student, Poisson or binomial distribution has no "
                    "derivative by its parameters");
        return NO_NODE;
    }
    if (p->arg == 0)
        return BY(special_density(p));
    NodeId shape = p->node.args[p->arg];
    NodeId step = G(MUL, G(MIN, shape, F(SQRT, shape)), N(0x1p-9));
    NodeId near = difference_over(p, step), far = difference_over(p, G(ADD, step, step));
    return BY(G(DIV, G(SUB, G(MUL, near, N(8)), far), G(MUL, step, N(12))));
}

NodeId pull_back(const Pull *p)
{
    NodeId a = p->node.args[0];
    NodeId b = p->node.args[p->node.arity > 1];
    NodeId y = p->y;
    NodeId dy = p->dy;
    switch (p->node.op.prim) {
#define MAP(prim, name, arity, spelling, kernel, derivative)                                       \
    case PRIM_##prim:                                                                              \
        return derivative;
#define ARRAY(prim, name, arity, shape, evaluator, derivative)                                     \
    case PRIM_##prim:                                                                              \
        return derivative;
#include "runtime/array/primitives.def"
    default:
        return FLAT;
    }
}
