/* runtime/solve/structure/facts.c: what each node of a graph is, as a function of the parameters.
 *
 * Curvature follows the composition rules of Boyd and Vandenberghe, Convex Optimization, 3.2 and
 * 3.5. The rules see no data, so nothing is known of the sign of a feature or a label. */
#include <math.h>

#include "runtime/formula/build.h"
#include "runtime/solve/structure/structure.h"

#define ROUNDING 1e-14
enum { SPLINE_DEPTH = 6 };

static const Facts FREE = {.convex = true, .concave = true, .smooth = true, .stepped = true};

bool passes_gradient(Prim prim, int i)
{
    switch (prim) {
    case PRIM_SIGN:
    case PRIM_FLOOR:
    case PRIM_CEIL:
    case PRIM_ROUND:
    case PRIM_NOT:
    case PRIM_LT:
    case PRIM_LE:
    case PRIM_EQ:
    case PRIM_NE:
    case PRIM_AND:
    case PRIM_OR:
    case PRIM_ARGMIN:
    case PRIM_ARGMAX:
        return false;
    case PRIM_SELECT:
        return i != 0;
    case PRIM_TAKE:
        return i != 1;
    default:
        return true;
    }
}

static bool is_choice_on(const Node *node, NodeId condition)
{
    return node->op.prim == PRIM_SELECT && node->args[0] == condition;
}

/* The guarded form is: if 0 < x { sqrt(if 0 < x { x } else { ... }) } else { x }. */
NodeId root_operand(const Graph *graph, NodeId id)
{
    const Node *node = graph_node(graph, id);
    if (node->op.prim != PRIM_SELECT)
        return node->op.prim == PRIM_SQRT ? node->args[0] : NO_NODE;
    NodeId x = node->args[2];
    const Node *test = graph_node(graph, node->args[0]), *root = graph_node(graph, node->args[1]);
    double zero;
    if (test->op.prim != PRIM_LT || !graph_is_number(graph, test->args[0], &zero) || zero != 0 ||
        test->args[1] != x || root->op.prim != PRIM_SQRT)
        return NO_NODE;
    const Node *guarded = graph_node(graph, root->args[0]);
    return is_choice_on(guarded, node->args[0]) && guarded->args[1] == x ? x : NO_NODE;
}

static Form wider(Form a, Form b)
{
    return a > b ? a : b;
}

static bool is_affine(Facts a)
{
    return a.form <= FORM_AFFINE;
}

/* What holds of both, and so of their sum or of a choice between them. */
static Facts both(Facts a, Facts b)
{
    return (Facts){.form = wider(a.form, b.form),
                   .convex = a.convex && b.convex,
                   .concave = a.concave && b.concave,
                   .nonnegative = a.nonnegative && b.nonnegative,
                   .nonpositive = a.nonpositive && b.nonpositive,
                   .log_convex = a.log_convex && b.log_convex,
                   .log_concave = a.log_concave && b.log_concave,
                   .convex_root = a.convex_root && b.convex_root,
                   .smooth = a.smooth && b.smooth};
}

static Facts summed(Facts a)
{
    a.log_concave = false;
    return a;
}

static Facts negated(Facts a)
{
    return (Facts){.form = a.form,
                   .convex = a.concave,
                   .concave = a.convex,
                   .nonnegative = a.nonpositive,
                   .nonpositive = a.nonnegative,
                   .smooth = a.smooth};
}

/* A smooth function of `a`, of which nothing else is known. */
static Facts curved(Facts a)
{
    return (Facts){.form = FORM_ANY, .smooth = a.smooth};
}

static Facts kinked(Facts a)
{
    return (Facts){.form = wider(a.form, FORM_PIECEWISE)};
}

static bool convex_size(Facts a)
{
    return is_affine(a) || (a.convex && a.nonnegative) || (a.concave && a.nonpositive);
}

static Facts squared(Facts a)
{
    return (Facts){.form = FORM_ANY,
                   .convex = convex_size(a),
                   .nonnegative = true,
                   .convex_root = convex_size(a),
                   .smooth = a.smooth};
}

static Facts product(Facts a, Facts b)
{
    if (b.form == FORM_FREE && a.form != FORM_FREE)
        return product(b, a);
    Facts r = curved(both(a, b));
    if (a.stepped || b.stepped)
        r.form = wider(a.form, b.form);
    if (a.form == FORM_FREE) {
        r.convex = (a.nonnegative && b.convex) || (a.nonpositive && b.concave);
        r.concave = (a.nonnegative && b.concave) || (a.nonpositive && b.convex);
        r.convex_root = a.nonnegative && b.convex_root;
    }
    r.nonnegative = (a.nonnegative && b.nonnegative) || (a.nonpositive && b.nonpositive);
    r.nonpositive = (a.nonnegative && b.nonpositive) || (a.nonpositive && b.nonnegative);
    r.log_convex = a.log_convex && b.log_convex;
    r.log_concave = a.log_concave && b.log_concave;
    return r;
}

static Facts inverted(Facts a)
{
    Facts r = a.form == FORM_FREE ? a : curved(a);
    r.nonnegative = a.nonnegative, r.nonpositive = a.nonpositive;
    r.log_convex = a.log_concave, r.log_concave = a.log_convex;
    return r;
}

static Facts power(Facts a, Facts b, const Node *exponent)
{
    Facts r = curved(both(a, b));
    r.nonnegative = a.nonnegative;
    r.convex = a.form == FORM_FREE && a.nonnegative && is_affine(b);
    if (exponent->op.prim != PRIM_CONSTANT || shape_count(&exponent->shape) != 1)
        return r;
    double e = tensor_get(&exponent->constant, 0);

    if (e > 0 && fmod(e, 2) == 0)
        return squared(a);
    r.convex = e > 1 && a.convex && a.nonnegative;
    r.concave = e > 0 && e < 1 && a.concave;
    return r;
}

static Facts greater(Facts a, Facts b)
{
    Facts r = kinked(both(a, b));
    r.convex = a.convex && b.convex;
    r.nonnegative = a.nonnegative || b.nonnegative;
    r.nonpositive = a.nonpositive && b.nonpositive;
    return r;
}

static Facts of_constant(const Tensor *constant)
{
    Facts r = {.nonnegative = true, .nonpositive = true};
    for (size_t i = 0, count = shape_count(&constant->shape); i < count; i++) {
        r.nonnegative &= tensor_get(constant, i) >= 0;
        r.nonpositive &= tensor_get(constant, i) <= 0;
    }
    return r;
}

/* Of all operands that pass a gradient. A parametric condition or position spoils curvature. */
static Facts gathered(const Node *node, const Facts *facts)
{
    Facts r = facts[node->args[node->op.prim == PRIM_SELECT]];
    for (int i = 0; i < node->arity; i++) {
        Facts operand = facts[node->args[i]];
        if (passes_gradient(node->op.prim, i))
            r = both(r, operand);
        else if (operand.form != FORM_FREE)
            r = both(r, (Facts){kinked(operand).form, .nonnegative = true, .nonpositive = true});
    }
    return r;
}

/* c[0] + c[1] |r| + c[2] r^2, with NaN for what is not of that form. */
typedef struct {
    double c[3];
} Parabola;

static Parabola parabola_product(Parabola a, Parabola b)
{
    bool too_high = a.c[2] * b.c[2] != 0 || a.c[1] * b.c[2] + a.c[2] * b.c[1] != 0;
    return (Parabola){{too_high ? NAN : a.c[0] * b.c[0], a.c[0] * b.c[1] + a.c[1] * b.c[0],
                       a.c[0] * b.c[2] + a.c[1] * b.c[1] + a.c[2] * b.c[0]}};
}

/* `sign` is that which r itself stands for. */
static Parabola parabola_of(const Graph *graph, NodeId id, NodeId r, double sign, int depth)
{
    const Parabola unknown = {{NAN, NAN, NAN}};
    const Node *node = graph_node(graph, id);
    Prim prim = node->op.prim;
    if (id == r || (prim == PRIM_ABS && node->args[0] == r))
        return (Parabola){{0, id == r ? sign : 1, 0}};
    double number;
    if (graph_is_number(graph, id, &number))
        return (Parabola){{number, 0, 0}};
    if (node->arity != 2 || depth == 0)
        return unknown;
    Parabola a = parabola_of(graph, node->args[0], r, sign, depth - 1);
    Parabola b = parabola_of(graph, node->args[1], r, sign, depth - 1);

    if (prim == PRIM_MUL)
        return parabola_product(a, b);
    if (prim == PRIM_DIV && b.c[1] == 0 && b.c[2] == 0)
        return parabola_product(a, (Parabola){{1 / b.c[0], 0, 0}});
    if (prim != PRIM_ADD && prim != PRIM_SUB)
        return unknown;
    for (int i = 0; i < 3; i++)
        a.c[i] += prim == PRIM_ADD ? b.c[i] : -b.c[i];
    return a;
}

/* Whether the node chooses by the size of an affine r between parabolas that meet there, and whose
 * slope never falls: Huber's loss and its kin. */
static bool is_convex_spline(const Graph *graph, const Node *node, const Facts *facts)
{
    const Node *test = graph_node(graph, node->args[0]);
    if (test->op.prim != PRIM_LE && test->op.prim != PRIM_LT)
        return false;
    int side = graph_node(graph, test->args[0])->parametric ? 0 : 1;
    const Node *size = graph_node(graph, test->args[side]);
    if (size->op.prim != PRIM_ABS || !is_affine(facts[size->args[0]]))
        return false;
    NodeId r = size->args[0];
    double knot = parabola_of(graph, test->args[1 - side], NO_NODE, 1, 0).c[0];
    bool convex = knot > 0;
    for (int sign = -1; convex && sign <= 1; sign += 2) {
        Parabola in = parabola_of(graph, node->args[1 + side], r, sign, SPLINE_DEPTH);
        Parabola out = parabola_of(graph, node->args[2 - side], r, sign, SPLINE_DEPTH);
        double rise = knot * (in.c[1] + knot * in.c[2]), slope = in.c[1] + 2 * knot * in.c[2];
        double jump = out.c[0] + knot * (out.c[1] + knot * out.c[2]) - (in.c[0] + rise);
        convex = in.c[1] >= 0 && in.c[2] >= 0 && out.c[2] >= 0 && fabs(jump) <= ROUNDING * rise &&
                 out.c[1] + 2 * knot * out.c[2] >= slope * (1 - ROUNDING);
    }
    return convex;
}

static Facts of_function(Prim prim, Facts a)
{
    Facts r = curved(a);
    switch (prim) {
    case PRIM_ABS:
        return (Facts){kinked(a).form, .convex = convex_size(a), .nonnegative = true};
    case PRIM_RELU:
        return (Facts){kinked(a).form, .convex = a.convex, .nonnegative = true};
    case PRIM_SQRT: /* a norm has a kink at 0 */
        return (Facts){FORM_ANY, .convex = a.convex_root, .concave = a.concave, .nonnegative = true,
                       .smooth = a.smooth && (a.concave || !a.convex)};
    case PRIM_EXP:
        r.nonnegative = true, r.log_convex = a.convex, r.log_concave = a.concave;
        return r;
    case PRIM_LOG:
    case PRIM_LOG2:
        r.convex = a.log_convex, r.concave = a.concave || a.log_concave;
        return r;
    case PRIM_LOG1P:
        r.convex = a.log_convex, r.concave = a.concave, r.nonnegative = a.nonnegative;
        return r;
    case PRIM_SIGMOID:
        r.nonnegative = true, r.log_concave = a.concave;
        return r;
    case PRIM_SOFTPLUS:
        r.nonnegative = true, r.convex = a.convex;
        return r;
    case PRIM_LOGSUMEXP:
        r.convex = a.convex;
        return r;
    default:
        return r;
    }
}

static Facts of_operation(const Graph *graph, const Node *node, const Facts *facts)
{
    Prim prim = node->op.prim;
    NodeId first = node->args[0], last = node->args[node->arity - 1];
    Facts a = facts[first], b = facts[last];
    switch (prim) {
    case PRIM_RESHAPE:
    case PRIM_BROADCAST:
    case PRIM_TRANSPOSE:
    case PRIM_SLICE:
    case PRIM_CONCAT:
    case PRIM_TAKE:
    case PRIM_SELECT:
        return gathered(node, facts);
    case PRIM_ADD:
    case PRIM_SUM:
    case PRIM_CUMSUM:
    case PRIM_TOTAL:
        return summed(both(a, b));
    case PRIM_NEG:
        return negated(a);
    case PRIM_SUB:
        return summed(both(a, negated(b)));
    case PRIM_MUL:
    case PRIM_SCALE:
        return first == last ? squared(a) : product(a, b);
    case PRIM_MATMUL:
    case PRIM_OUTER:
        return first == last && node->shape.rank == 0 ? squared(a) : summed(product(a, b));
    case PRIM_DIV:
        return product(a, inverted(b));
    case PRIM_SOLVE:
        return a.form == FORM_FREE ? product(FREE, b) : curved(both(a, b));
    case PRIM_POW:
        return power(a, b, graph_node(graph, last));
    case PRIM_MAX:
    case PRIM_GREATEST:
        return greater(a, b);
    case PRIM_MIN:
    case PRIM_LEAST:
        return negated(greater(negated(a), negated(b)));
    case PRIM_MOD:
        return kinked(both(a, b));
    default:
        if (passes_gradient(prim, 0))
            return of_function(prim, both(a, b));
        return (Facts){kinked(both(a, b)).form,
                       .nonnegative = prim < PRIM_SIGN || prim > PRIM_ROUND || a.nonnegative};
    }
}

static Facts of_node(const Graph *graph, NodeId id, const Facts *facts)
{
    const Node *node = graph_node(graph, id);
    NodeId radicand = root_operand(graph, id);
    Facts r = {.form = FORM_AFFINE, .nonnegative = node->op.prim == PRIM_UNIFORM};
    if (node->op.prim == PRIM_CONSTANT)
        r = of_constant(&node->constant);
    else if (radicand != NO_NODE && facts[radicand].nonnegative)
        r = of_function(PRIM_SQRT, facts[radicand]);
    else if (node->arity > 0)
        r = of_operation(graph, node, facts);

    r.stepped = node->op.prim != PRIM_PARAMETER;
    Form operands = FORM_PIECEWISE;
    for (int i = 0; i < node->arity; i++) {
        r.stepped &= facts[node->args[i]].stepped || !passes_gradient(node->op.prim, i);
        operands = wider(operands, facts[node->args[i]].form);
    }
    if (r.stepped)
        r.form = node->parametric ? operands : FORM_FREE;
    if (is_affine(r))
        r.convex = r.concave = r.smooth = true;
    r.log_convex |= r.form == FORM_FREE && r.nonnegative;
    r.convex_root |= r.form == FORM_FREE && r.nonnegative;
    r.log_concave |= r.concave && r.nonnegative;
    r.convex |=
        r.log_convex || (node->op.prim == PRIM_SELECT && is_convex_spline(graph, node, facts));
    return r;
}

void facts_find(const Graph *graph, NodeId last, Facts *facts)
{
    for (NodeId id = 0; id <= last; id++)
        facts[id] = of_node(graph, id, facts);
}
