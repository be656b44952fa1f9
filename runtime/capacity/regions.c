/* runtime/capacity/regions.c: sweeps from left to right, one piece at a time.
 *
 * Just right of the current place every scalar is a line, and the piece ends at the first root of
 * a line that is tested. The sweep has more digits than the formula. Lines that differ only in the
 * last bits of a double count as one, as do roots: such differences are the rounding of weights. */
#include "runtime/capacity/regions.h"

#include <float.h>

#define ROUNDING (16 * DBL_EPSILON)
#define SAME_LINE 0x1p-42
#define MOST_STEPS 2e9

typedef struct {
    long double slope, offset;
} Line;

typedef struct {
    long double at, end; /* of the piece */
    long double blur;    /* a root this near to `at` is at it */
    Prim curved;         /* the step that is not linear, or PRIM_COUNT */
} Sweep;

static long double cancelling_sum(long double a, long double b)
{
    return fabsl(a + b) <= 64 * LDBL_EPSILON * fabsl(a) ? 0 : a + b;
}

static Line plus(Line a, long double factor, Line b)
{
    return (Line){cancelling_sum(a.slope, factor * b.slope),
                  cancelling_sum(a.offset, factor * b.offset)};
}

/* The sign of a line on the piece, which is cut short at its root. */
static int sign_on(Sweep *sweep, Line line)
{
    if (line.slope == 0)
        return (line.offset > 0) - (line.offset < 0);
    long double root = -line.offset / line.slope;
    bool ahead = root > sweep->at + sweep->blur;
    if (ahead && root < sweep->end)
        sweep->end = root;
    return (line.slope > 0) == ahead ? -1 : 1;
}

static Line floor_on(Sweep *sweep, Line line)
{
    Line level = {0, roundl(line.slope * sweep->at + line.offset)};
    level.offset -= sign_on(sweep, plus(line, -1, level)) < 0;
    sign_on(sweep, plus(line, -1, level));
    sign_on(sweep, plus(line, -1, (Line){0, level.offset + 1}));
    return level;
}

static Line not_linear(Sweep *sweep, Prim prim)
{
    sweep->curved = prim;
    return (Line){NAN, NAN};
}

static Line line_of(Sweep *sweep, Prim prim, Line a, Line b, Line c)
{
    const Line zero = {0, 0};
    switch (prim) {
    case PRIM_NEG:
        return plus(zero, -1, a);
    case PRIM_ADD:
    case PRIM_SUB:
        return plus(a, prim == PRIM_ADD ? 1 : -1, b);
    case PRIM_MUL:
        return a.slope == 0   ? plus(zero, a.offset, b)
               : b.slope == 0 ? plus(zero, b.offset, a)
                              : not_linear(sweep, prim);
    case PRIM_DIV:
        return b.slope == 0 ? (Line){a.slope / b.offset, a.offset / b.offset}
                            : not_linear(sweep, prim);
    case PRIM_SELECT:
        return a.offset != 0 ? b : c;
    case PRIM_ABS:
        return plus(zero, sign_on(sweep, a), a);
    case PRIM_RELU:
    case PRIM_MAX:
    case PRIM_MIN:
        return (sign_on(sweep, plus(a, -1, b)) > 0) == (prim == PRIM_MIN) ? b : a;
    case PRIM_SIGN:
    case PRIM_LT:
    case PRIM_LE:
    case PRIM_EQ:
        return (Line){0, prim_on_numbers(prim, sign_on(sweep, plus(a, -1, b)), 0, 0)};
    case PRIM_FLOOR:
        return floor_on(sweep, a);
    case PRIM_CEIL:
        return plus(zero, -1, floor_on(sweep, plus(zero, -1, a)));
    default:
        break;
    }
    if (a.slope == 0 && b.slope == 0)
        return (Line){0, prim_on_numbers(prim, (double)a.offset, (double)b.offset, 0)};
    if (prim == PRIM_ROUND)
        return floor_on(sweep, plus(a, 1, (Line){0, 0.5}));
    if (prim == PRIM_MOD && b.slope == 0)
        return plus(a, -b.offset, floor_on(sweep, (Line){a.slope / b.offset, a.offset / b.offset}));
    return not_linear(sweep, prim);
}

static bool is_undefined(Line line)
{
    return isnan(line.slope) || isnan(line.offset);
}

/* What is not linear is NaN, which does no harm in an arm that is not taken. */
static void trace_piece(const Scalars *s, Sweep *sweep, Line *lines)
{
    for (size_t wire = 0; wire < s->all.count; wire++) {
        const Scalar *scalar = &s->all.items[wire];
        const Wire *args = scalar->args;
        if (scalar->arity == 0)
            lines[wire] = scalar->prim == PRIM_EXAMPLE ? (Line){1, 0}
                          : scalar->extent.low == scalar->extent.high
                              ? (Line){0, scalar->extent.low}
                              : (Line){NAN, NAN};
        else if (is_undefined(lines[args[0]]) ||
                 (scalar->arity == 2 && is_undefined(lines[args[1]])))
            lines[wire] = (Line){NAN, NAN};
        else
            lines[wire] =
                line_of(sweep, scalar->prim, lines[args[0]], lines[args[1]], lines[args[2]]);
    }
}

static bool is_same_line(Line a, Line b, long double at)
{
    long double slope = fmaxl(fabsl(a.slope), fabsl(b.slope));
    return fabsl(a.slope - b.slope) <= SAME_LINE * slope &&
           fabsl(a.offset - b.offset) <= SAME_LINE * (fabsl(a.offset) + slope * fabsl(at));
}

static bool sweep_over(const Scalars *s, const Wire *outputs, size_t width, Sweep sweep,
                       double *count)
{
    Context *cx = s->cx;
    Line *lines = NEW(cx, Line, s->all.count + width), *last = lines + s->all.count;
    long double to = sweep.end;
    bool ok = lines != NULL;
    for (size_t piece = 0; ok && (piece == 0 || sweep.at + sweep.blur < to); piece++) {
        sweep.end = to;
        trace_piece(s, &sweep, lines);
        bool same = piece > 0;
        for (size_t i = 0; ok && i < width; i++) {
            Line line = lines[outputs[i]];
            if (!isfinite(line.slope) || !isfinite(line.offset))
                ok = fail(cx, "the formula is not piecewise linear just above %s%s%s",
                          number_text((double)sweep.at).chars,
                          sweep.curved == PRIM_COUNT ? "" : "\nnote: it bends in ",
                          sweep.curved == PRIM_COUNT ? "" : prim_name(sweep.curved));
            same &= is_same_line(line, last[i], sweep.at);
            last[i] = line;
        }
        *count += !same;
        sweep.at = sweep.end;
        sweep.blur = ROUNDING * fabsl(sweep.at);
        if (ok && (double)piece * (double)s->all.count > MOST_STEPS)
            ok = fail(cx, "there are too many pieces to count: %.0f up to %s", *count,
                      number_text((double)sweep.at).chars);
        if (ok && piece % (1 + (1 << 18) / s->all.count) == 0 && piece > 0)
            ok = report_progress(cx, (Progress){"counting linear pieces", piece, 0, NAN});
    }
    mem_free(lines);
    return ok;
}

bool count_regions(Context *cx, Formula *formula, const double *parameters, double from, double to,
                   double *count)
{
    Scalars s = {cx, .fixed = parameters};
    pthread_mutex_lock(&formula->lock);
    Wire *outputs = scalars_begin(&s) ? scalars_unroll(&s, formula->graph, formula->output) : NULL;
    size_t width = shape_count(&graph_node(formula->graph, formula->output)->shape);
    pthread_mutex_unlock(&formula->lock);
    *count = 0;
    if (s.given_up && !s.failed)
        fail(cx, "the formula is too large, draws random numbers, or solves linear equations");
    bool ok = outputs && sweep_over(&s, outputs, width,
                                    (Sweep){from, to, ROUNDING * fabs(from), PRIM_COUNT}, count);
    mem_free(outputs);
    scalars_free(&s);
    return ok;
}
