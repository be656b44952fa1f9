/* runtime/capacity/layers.c: bounds for formulas of arithmetic and comparisons, networks included.
 *
 * Once the tests of the earlier layers have come out one way on all m points, each test of the next
 * layer is the sign of a fixed polynomial in the parameters. So the numbers of sign patterns of the
 * layers multiply (Baum and Haussler 1989; Bartlett, Harvey, Liaw and Mehrabian 2019), and so do
 * those of groups of tests that share no parameter. */
#include "runtime/capacity/ceiling.h"

#include <string.h>

/* A scalar as a quotient of polynomials, once the tests up to `layer` are decided. */
typedef struct {
    double top, bottom; /* degrees */
    double tested;      /* if not 0, it is a test of a polynomial of this degree */
    int layer;
    bool variable;    /* a parameter, or a function of parameters alone that counts as a new one */
    bool homogeneous; /* linear in the variables, with no constant term */
    bool shifts;      /* a variable that nothing else reads moves it equally at all points */
} Quotient;

static bool is_settled(const Quotient *a)
{
    return a->top == 0 && a->bottom == 0;
}

static Quotient sum_of(const Quotient *a, const Quotient *b)
{
    return (Quotient){fmax(a->top + b->bottom, b->top + a->bottom), a->bottom + b->bottom,
                      .homogeneous = a->homogeneous && b->homogeneous,
                      .shifts = a->shifts || b->shifts};
}

static Quotient either_of(const Quotient *a, const Quotient *b)
{
    return (Quotient){fmax(a->top, b->top), fmax(a->bottom, b->bottom),
                      .homogeneous = a->homogeneous && b->homogeneous};
}

/* False if it is no quotient of polynomials. A spare operand is the constant 0. */
static bool combine(const Scalars *s, const Scalar *scalar, const Quotient *all, Quotient *result)
{
    const Quotient *a = &all[scalar->args[0]], *b = &all[scalar->args[1]];
    Extent power = scalar_at(s, scalar->args[1])->extent;
    Quotient sum = sum_of(a, b);
    switch (scalar->prim) {
    case PRIM_NEG:
    case PRIM_ADD:
    case PRIM_SUB:
        *result = sum;
        return true;
    case PRIM_MUL:
        *result = (Quotient){a->top + b->top, a->bottom + b->bottom,
                             .homogeneous = (a->homogeneous && is_settled(b)) ||
                                            (b->homogeneous && is_settled(a))};
        return true;
    case PRIM_DIV:
        *result = (Quotient){a->top + b->bottom, a->bottom + b->top,
                             .homogeneous = a->homogeneous && is_settled(b)};
        return true;
    case PRIM_POW:
        *result = (Quotient){.top = fabs(power.low) * (power.low > 0 ? a->top : a->bottom),
                             .bottom = fabs(power.low) * (power.low > 0 ? a->bottom : a->top)};
        return extent_is_point(power) && power.low == floor(power.low);
    case PRIM_SELECT:
        *result = either_of(b, &all[scalar->args[2]]);
        return is_settled(a);
    case PRIM_ABS:
    case PRIM_RELU:
    case PRIM_MIN:
    case PRIM_MAX:
        *result = either_of(a, b);
        result->tested = sum.top + sum.bottom;
        return true;
    default:
        *result = (Quotient){.tested = sum.top + sum.bottom};
        return is_comparison(scalar->prim) || scalar->prim == PRIM_SIGN;
    }
}

/* False if some step is beyond the argument. */
static bool find_quotients(const View *view, Quotient *all)
{
    all[0].homogeneous = true;
    for (Wire wire = 1; wire <= view->unrolled->output; wire++) {
        if (!view->uses[wire] || !view_moves(view, wire))
            continue;
        const Scalar *scalar = scalar_at(view->scalars, wire);
        bool settled = scalar->arity > 0;
        int layer = 0;
        for (int i = 0; i < scalar->arity; i++) {
            settled &= is_settled(&all[scalar->args[i]]);
            layer = layer > all[scalar->args[i]].layer ? layer : all[scalar->args[i]].layer;
        }
        if (settled || (scalar->arity && combine(view->scalars, scalar, all, &all[wire])))
            all[wire].layer = layer + (all[wire].tested > 0);
        else if (view_varies(view, wire))
            return false;
        else
            all[wire] = (Quotient){
                .top = 1, .variable = true, .homogeneous = true, .shifts = scalar->arity == 0};
        all[wire].shifts &= view->uses[wire] == 1;
    }
    return true;
}

/* Tests of one layer that are tied together by the variables that they read. */
typedef struct {
    Wire parent;  /* 0 for a scalar that the layer does not read */
    bool covered; /* its latest test is of a halfspace with an offset */
    double tests, variables, degree;
} Group;

static Wire root_of(Group *groups, Wire wire)
{
    while (groups[wire].parent != wire)
        wire = groups[wire].parent = groups[groups[wire].parent].parent;
    return wire;
}

static void join(Group *groups, Wire wire, Wire operand)
{
    Wire root = root_of(groups, wire);
    Wire other = groups[operand].parent ? root_of(groups, operand) : operand;
    groups[other].parent = root;
}

static double signs_of(const Scalar *test)
{
    return test->prim == PRIM_EQ || test->prim == PRIM_SIGN ? 2 : 1;
}

static void find_groups(const View *view, const Quotient *all, int layer, Group *groups)
{
    Wire last = view->unrolled->output;
    memset(groups, 0, ((size_t)last + 1) * sizeof *groups);
    for (Wire wire = last; wire > 0; wire--) {
        const Scalar *scalar = scalar_at(view->scalars, wire);
        if (all[wire].tested && all[wire].layer == layer)
            groups[wire].parent = wire;
        for (int i = 0; groups[wire].parent && !all[wire].variable && i < scalar->arity; i++)
            if (!is_settled(&all[scalar->args[i]]))
                join(groups, wire, scalar->args[i]);
    }
    for (Wire wire = 1; wire <= last; wire++) {
        if (!groups[wire].parent)
            continue;
        Group *group = &groups[root_of(groups, wire)];
        group->variables += all[wire].variable;
        if (all[wire].tested && all[wire].layer == layer) {
            const Scalar *test = scalar_at(view->scalars, wire);
            Quotient gap = sum_of(&all[test->args[0]], &all[test->args[1]]);
            group->covered = gap.homogeneous && gap.shifts;
            group->tests += signs_of(test);
            group->degree = fmax(group->degree, all[wire].tested);
        }
    }
}

static bool add_layers(const View *view, const Quotient *all, int layers)
{
    Context *cx = view->scalars->cx;
    size_t count = (size_t)view->unrolled->output + 1;
    Group *groups = NEW(cx, Group, count);
    bool ok = groups && proof_begin(cx, view->ceiling,
                                    "the sign patterns of polynomials in the parameters, counted "
                                    "layer by layer",
                                    view->log_cases);
    for (int layer = 1; ok && layer <= layers; layer++) {
        find_groups(view, all, layer, groups);
        for (const Group *group = groups; ok && group < groups + count; group++) {
            CountKind kind = group->degree > 1                     ? COUNT_WARREN
                             : group->covered && group->tests == 1 ? COUNT_COVER
                                                                   : COUNT_SAUER;
            ok = group->tests == 0 ||
                 proof_add(cx, view->ceiling,
                           (Count){kind, group->tests, group->variables, group->degree, 1});
        }
        ok = ok && keep_going(cx);
    }
    mem_free(groups);
    return ok;
}

/* With s tests, the tree of all the ways through the formula has fewer than 2^s polynomials. */
static bool add_tree(const View *view, const Quotient *all)
{
    Count count = {COUNT_WARREN, 1, 0, 1, 1};
    for (Wire wire = 0; wire <= view->unrolled->output; wire++) {
        count.dimension += all[wire].variable;
        count.degree = fmax(count.degree, all[wire].tested);
        count.tests *= all[wire].tested ? 2 * signs_of(scalar_at(view->scalars, wire)) : 1;
    }
    return count.dimension == 0 ||
           (proof_begin(view->scalars->cx, view->ceiling,
                        "a program of arithmetic and comparisons (Goldberg and Jerrum)",
                        view->log_cases) &&
            proof_add(view->scalars->cx, view->ceiling, count));
}

bool prove_by_layers(const View *view)
{
    const double most_work = 3e8;
    Wire output = view->unrolled->output;
    Quotient *all = NEW(view->scalars->cx, Quotient, (size_t)output + 1);
    bool ok = all != NULL;
    if (ok && find_quotients(view, all) && is_settled(&all[output])) {
        int layers = all[output].layer;
        ok = ((double)layers * output > most_work || add_layers(view, all, layers)) &&
             add_tree(view, all);
    }
    mem_free(all);
    return ok;
}
