/* runtime/solve/piecewise/algebra.c: finds pieces by running a circuit on functions in place of
 * numbers.
 *
 * A function of one score is a list of segments, on which any branching can be followed; its
 * convexity is then read off the slopes. Where several scores meet, functions become sums of
 * maxima (or of minima), and only steps that keep that form are allowed. A step that cannot be
 * taken returns false with no error. */
#include "runtime/solve/piecewise/pieces.h"

#include <math.h>
#include <string.h>

#include "runtime/solve/structure/circuit.h"

#define ROUNDING 1e-13

enum { NO_SCORE = -1, MANY_SCORES = -2, MOST_PIECES = 1024, KNOWNS_AT_ONCE = 1 << 14 };

typedef struct {
    double end, slope, level;
} Segment;

typedef struct {
    size_t first, count;
} Term;

typedef struct {
    int score;           /* the only one that it depends on, NO_SCORE or MANY_SCORES */
    size_t first, count; /* segments; for MANY_SCORES terms, added to the piece `base` */
    size_t base;
    int bend; /* of the terms: 1 for maxima, -1 for minima, 0 if there are none */
} Function;

/* Everything in the vectors belongs to the example at hand. */
typedef struct {
    Context *cx;
    size_t k;
    VECTOR(Segment) segments;
    VECTOR(Term) terms;
    VECTOR(double) lines;
    VECTOR(Function) operands;
    Function *values; /* by gate */
} Algebra;

static bool single_segment(Algebra *algebra, int score, double level, Function *result)
{
    *result = (Function){.score = score, .first = algebra->segments.count, .count = 1};
    return PUSH(algebra->cx, &algebra->segments, (Segment){INFINITY, score != NO_SCORE, level});
}

static double constant_of(const Algebra *algebra, const Function *function)
{
    return algebra->segments.items[function->first].level;
}

static Segment times(Segment line, double factor)
{
    return (Segment){0, line.slope == 0 ? 0 : line.slope * factor, line.level * factor};
}

static Segment minus(Segment a, Segment b)
{
    return (Segment){0, a.slope - b.slope, a.level - b.level};
}

/* The line at whose zero the primitive changes its course; flat if it never does. */
static Segment turning_line(Prim prim, const Segment *in)
{
    if (prim == PRIM_ABS || prim == PRIM_RELU || prim == PRIM_SIGN)
        return in[0];
    bool compares = prim == PRIM_MIN || prim == PRIM_MAX || prim == PRIM_LT || prim == PRIM_LE;
    return compares ? minus(in[0], in[1]) : (Segment){0};
}

/* The primitive on lines, where its turning line has the sign `side`. NaN if that is no line. */
static Segment apply_to_lines(Prim prim, const Segment *in, double side)
{
    const Segment none = {0, NAN, NAN};
    if (in[0].slope == 0 && in[1].slope == 0 && in[2].slope == 0)
        return (Segment){0, 0, prim_on_numbers(prim, in[0].level, in[1].level, in[2].level)};
    switch (prim) {
    case PRIM_NEG:
    case PRIM_ABS:
        return times(in[0], prim == PRIM_NEG ? -1 : side);
    case PRIM_RELU:
        return side > 0 ? in[0] : (Segment){0};
    case PRIM_ADD:
    case PRIM_SUB:
        return minus(in[0], times(in[1], prim == PRIM_ADD ? -1 : 1));
    case PRIM_MUL:
        return in[0].slope == 0   ? times(in[1], in[0].level)
               : in[1].slope == 0 ? times(in[0], in[1].level)
                                  : none;
    case PRIM_DIV:
        return in[1].slope == 0 ? times(in[0], 1 / in[1].level) : none;
    case PRIM_MIN:
    case PRIM_MAX:
        return isnan(side) ? none : in[(side > 0) != (prim == PRIM_MAX)];
    case PRIM_SIGN:
    case PRIM_LT:
    case PRIM_LE:
        return (Segment){0, 0, prim == PRIM_SIGN ? side : prim_on_numbers(prim, side, 0, 0)};
    case PRIM_SELECT:
        return in[0].slope == 0 ? in[in[0].level != 0 ? 1 : 2] : none;
    default:
        return none;
    }
}

static bool extend(Algebra *algebra, Function *function, Segment line, double end)
{
    if (function->count > 0) {
        Segment *last = &algebra->segments.items[algebra->segments.count - 1];
        if (last->slope == line.slope && last->level == line.level) {
            last->end = end;
            return true;
        }
    }
    function->count++;
    return PUSH(algebra->cx, &algebra->segments, (Segment){end, line.slope, line.level});
}

/* An elementwise primitive on functions of the same score, stretch by stretch. */
static bool apply_to_segments(Algebra *algebra, Prim prim, const Function *operands, size_t count,
                              int score, Function *result)
{
    Function made = {.score = score, .first = algebra->segments.count};
    size_t at[3] = {0};
    for (double start = -INFINITY, end; start < INFINITY; start = end) {
        Segment in[3] = {{.end = INFINITY}, {.end = INFINITY}, {.end = INFINITY}};
        end = INFINITY;
        for (size_t a = 0; a < count; a++) {
            const Segment *own = algebra->segments.items + operands[a].first;
            at[a] += own[at[a]].end <= start;
            in[a] = own[at[a]];
            end = in[a].end < end ? in[a].end : end;
        }
        Segment turn = turning_line(prim, in);
        double zero = turn.slope == 0 ? -INFINITY : -turn.level / turn.slope;
        double side = turn.slope == 0 ? turn.level : zero <= start ? turn.slope : -turn.slope;
        end = start < zero && zero < end ? zero : end;
        side = isnan(zero) ? NAN : side > 0 ? 1 : side < 0 ? -1 : side;
        if (!extend(algebra, &made, apply_to_lines(prim, in, side), end))
            return false;
    }
    if (made.count == 1 && algebra->segments.items[made.first].slope == 0)
        made.score = NO_SCORE;
    *result = made;
    return true;
}

static double *line_of(const Algebra *algebra, size_t piece)
{
    return algebra->lines.items + piece * (algebra->k + 1);
}

/* The next piece, all zero, is piece number `algebra->lines.count / (k + 1)`. */
static double *new_line(Algebra *algebra)
{
    size_t width = algebra->k + 1;
    if (!RESERVE(algebra->cx, &algebra->lines, algebra->lines.count + width))
        return NULL;
    algebra->lines.count += width;
    return memset(algebra->lines.items + algebra->lines.count - width, 0, width * sizeof(double));
}

static size_t next_piece(const Algebra *algebra)
{
    return algebra->lines.count / (algebra->k + 1);
}

static void add_line(const Algebra *algebra, double *sum, size_t piece, double factor)
{
    const double *line = line_of(algebra, piece);
    for (size_t c = 0; c <= algebra->k; c++)
        sum[c] += factor * line[c];
}

static bool start_sum(Algebra *algebra, Function *sum)
{
    *sum = (Function){MANY_SCORES, algebra->terms.count, 0, next_piece(algebra), 0};
    return new_line(algebra) != NULL;
}

static bool take_bend(Function *function, int bend)
{
    bool agrees = function->bend * bend >= 0;
    function->bend = bend ? bend : function->bend;
    return agrees;
}

static bool meet(const Segment *left, const Segment *right)
{
    double size =
        fabs(left->slope * left->end) + fabs(right->slope * left->end) + fabs(left->level);
    Segment step = minus(*left, *right);
    return fabs(step.slope * left->end + step.level) <= 16 * ROUNDING * size;
}

/* Turns segments into one term, if they are continuous and bend one way. */
static bool widen(Algebra *algebra, Function *function)
{
    Function old = *function;
    if (old.score == MANY_SCORES)
        return true;
    if (!start_sum(algebra, function))
        return false;
    const Segment *segments = algebra->segments.items + old.first, *left = NULL;
    for (const Segment *segment = segments; segment < segments + old.count; segment++) {
        if (left && segment->end - left->end <= ROUNDING * fabs(left->end))
            continue; /* two roundings of one kink */
        if (left &&
            !(meet(left, segment) &&
              take_bend(function, (segment->slope > left->slope) - (segment->slope < left->slope))))
            return false;
        double *line = old.count == 1 ? line_of(algebra, function->base) : new_line(algebra);
        if (!line)
            return false;
        line[old.score == NO_SCORE ? 0 : old.score] = segment->slope;
        line[algebra->k] = segment->level;
        left = segment;
    }
    Term term = {function->base + 1, next_piece(algebra) - function->base - 1};
    function->count = term.count > 0;
    return !term.count || PUSH(algebra->cx, &algebra->terms, term);
}

/* Adds a multiple of `part` to `sum`, whose terms are the last that were made. */
static bool add_multiple(Algebra *algebra, Function *sum, const Function *part, double factor)
{
    if (factor == 0)
        return true;
    add_line(algebra, line_of(algebra, sum->base), part->base, factor);
    for (size_t t = 0; t < part->count; t++, sum->count++) {
        Term old = algebra->terms.items[part->first + t], term = old;
        term.first = factor == 1 ? old.first : next_piece(algebra);
        for (size_t j = 0; factor != 1 && j < old.count; j++) {
            double *line = new_line(algebra);
            if (!line)
                return false;
            add_line(algebra, line, old.first + j, factor);
        }
        if (!PUSH(algebra->cx, &algebra->terms, term))
            return false;
    }
    return take_bend(sum, factor > 0 ? part->bend : -part->bend);
}

/* Appends the pieces of a multiple of `function` as one term: each choice of a piece from every
 * term. Those that never decide, at an infinite level, are left out. */
static bool add_flattened(Algebra *algebra, const Function *function, double factor, int bend)
{
    const Term *terms = algebra->terms.items + function->first;
    size_t choices = 1;
    for (size_t t = 0; t < function->count && choices <= MOST_PIECES; t++)
        choices *= terms[t].count;
    if (choices > MOST_PIECES || function->bend * factor * bend < 0)
        return false;
    for (size_t choice = 0; choice < choices; choice++) {
        double *line = new_line(algebra);
        if (!line)
            return false;
        add_line(algebra, line, function->base, factor);
        for (size_t t = 0, rest = choice; t < function->count; rest /= terms[t++].count)
            add_line(algebra, line, terms[t].first + rest % terms[t].count, factor);
        if (line[algebra->k] * bend == -INFINITY)
            algebra->lines.count -= algebra->k + 1;
    }
    return true;
}

static bool apply_extreme(Algebra *algebra, Prim prim, const Function *operands, size_t count,
                          Function *result)
{
    result->bend = prim == PRIM_MIN || prim == PRIM_LEAST ? -1 : 1;
    Term term = {next_piece(algebra), 0};
    for (size_t a = 0; a < count; a++)
        if (!add_flattened(algebra, &operands[a], 1, result->bend))
            return false;
    if ((prim == PRIM_RELU && !new_line(algebra)) ||
        (prim == PRIM_ABS && !add_flattened(algebra, &operands[0], -1, 1)))
        return false;
    term.count = next_piece(algebra) - term.first;
    result->count = 1;
    return term.count > 0 && PUSH(algebra->cx, &algebra->terms, term);
}

static bool apply_to_many(Algebra *algebra, Prim prim, Function *operands, size_t count,
                          Function *result)
{
    double factor = prim == PRIM_NEG ? -1 : 1;
    if (prim == PRIM_MUL || prim == PRIM_DIV) {
        bool leads = prim == PRIM_MUL && operands[0].score == NO_SCORE;
        if (operands[!leads].score != NO_SCORE)
            return false;
        factor = prim_on_numbers(prim, 1, constant_of(algebra, &operands[!leads]), 0);
        operands += leads;
        count = 1;
    }
    for (size_t a = 0; a < count; a++)
        if (!widen(algebra, &operands[a]))
            return false;
    if (!start_sum(algebra, result))
        return false;
    if (prim == PRIM_ABS || prim == PRIM_RELU || prim == PRIM_MIN || prim == PRIM_MAX ||
        prim == PRIM_LEAST || prim == PRIM_GREATEST)
        return apply_extreme(algebra, prim, operands, count, result);
    bool ok = prim == PRIM_NEG || prim == PRIM_SUM || (prim >= PRIM_ADD && prim <= PRIM_DIV);
    for (size_t a = 0; ok && a < count; a++)
        ok = add_multiple(algebra, result, &operands[a], prim == PRIM_SUB && a ? -1 : factor);
    return ok;
}

static bool apply_to_one(Algebra *algebra, Prim prim, Function *operands, size_t count, int score,
                         Function *result)
{
    if (prim <= PRIM_SELECT)
        return apply_to_segments(algebra, prim, operands, count, score, result);
    if (count == 0)
        return prim == PRIM_SUM && single_segment(algebra, NO_SCORE, 0, result);
    Prim step = prim == PRIM_SUM ? PRIM_ADD : prim == PRIM_LEAST ? PRIM_MIN : PRIM_MAX;
    for (size_t a = 1; a < count; a++)
        if (!apply_to_segments(algebra, step, &operands[a - 1], 2, score, &operands[a]))
            return false;
    *result = operands[count - 1];
    return true;
}

static bool run_gate(Algebra *algebra, const Gate *gate, const uint32_t *wires, Function *result)
{
    if (!RESERVE(algebra->cx, &algebra->operands, gate->count))
        return false;
    Function *operands = algebra->operands.items;
    int score = NO_SCORE;
    for (size_t a = 0; a < gate->count; a++) {
        operands[a] = algebra->values[wires[gate->first + a]];
        if (operands[a].score != NO_SCORE)
            score =
                score == NO_SCORE || score == operands[a].score ? operands[a].score : MANY_SCORES;
    }
    if ((gate->prim == PRIM_SELECT || gate->prim == PRIM_TAKE) && operands[0].score == NO_SCORE) {
        double chooser = constant_of(algebra, &operands[0]);
        double position = gate->prim == PRIM_SELECT ? 1 + (chooser == 0) : fmax(chooser, 1);
        *result = operands[(size_t)fmin(position, gate->count - 1)];
        return true;
    }
    if (gate->prim == PRIM_TAKE)
        return false;
    return score == MANY_SCORES
               ? apply_to_many(algebra, gate->prim, operands, gate->count, result)
               : apply_to_one(algebra, gate->prim, operands, gate->count, score, result);
}

/* The affine part goes into the first term, or stands as a term of one piece. */
static bool record(const Algebra *algebra, const Function *loss, Pieces *pieces)
{
    size_t width = algebra->k + 1;
    for (size_t t = 0; t < loss->count || t == 0; t++) {
        Term term = loss->count ? algebra->terms.items[loss->first + t] : (Term){loss->base, 1};
        if (!RESERVE(algebra->cx, &pieces->lines, pieces->lines.count + term.count * width))
            return false;
        for (size_t j = 0; j < term.count * width; j++) {
            double x = line_of(algebra, term.first)[j];
            x += loss->count && t == 0 ? line_of(algebra, loss->base)[j % width] : 0;
            if (!isfinite(x))
                return false;
            pieces->lines.items[pieces->lines.count++] = x;
        }
        if (!PUSH(algebra->cx, &pieces->first_pieces, pieces_count(pieces)))
            return false;
    }
    return PUSH(algebra->cx, &pieces->first_terms, pieces->first_pieces.count - 1);
}

static bool add_example(Algebra *algebra, const Circuit *circuit, const double *knowns,
                        Pieces *pieces)
{
    algebra->segments.count = algebra->terms.count = algebra->lines.count = 0;
    for (size_t g = 0; g < circuit->gates.count; g++) {
        const Gate *gate = &circuit->gates.items[g];
        Function *value = &algebra->values[g];
        if (!(gate->prim == PRIM_PARAMETER ? single_segment(algebra, (int)gate->first, 0, value)
              : gate->prim == PRIM_CONSTANT
                  ? single_segment(algebra, NO_SCORE, knowns[gate->first], value)
                  : run_gate(algebra, gate, circuit->wires.items, value)))
            return false;
    }
    Function *loss = &algebra->values[circuit->output];
    return widen(algebra, loss) && loss->bend >= 0 && record(algebra, loss, pieces);
}

bool pieces_find(Context *cx, const Problem *problem, size_t k, Pieces *pieces, bool *convex)
{
    size_t m = problem->batch.count;
    *pieces = (Pieces){.examples = m, .k = k};
    const Circuit *circuit = circuit_of(cx, problem->loss);
    if (!circuit)
        return false;
    size_t n = circuit->known_count, step = KNOWNS_AT_ONCE / (n + 1) + 1;
    step = step < m ? step : m;
    Algebra algebra = {cx, k, .values = NEW(cx, Function, circuit->gates.count)};
    double *knowns = NEW(cx, double, (step * n));
    Tensor none = doubles(knowns, 0), values = doubles(knowns, step * n);
    bool ok = algebra.values && knowns && RESERVE(cx, &algebra.terms, 1) &&
              PUSH(cx, &pieces->first_terms, 0) && PUSH(cx, &pieces->first_pieces, 0);
    for (size_t start = 0; ok && start < m; start += step) {
        Batch part = batch_part(&problem->batch, start, m - start < step ? m - start : step);
        ok = keep_going(cx) && (!n || formula_values(cx, circuit->knowns, &none, &part, &values));
        for (size_t i = 0; ok && i < part.count; i++)
            ok = add_example(&algebra, circuit, knowns + i * n, pieces);
    }
    mem_free(knowns);
    mem_free(algebra.values);
    mem_free(algebra.segments.items);
    mem_free(algebra.terms.items);
    mem_free(algebra.lines.items);
    mem_free(algebra.operands.items);
    *convex = ok;
    return cx->fault.status == STATUS_OK;
}

#define NOT_PIECEWISE "the loss is not a convex, piecewise linear function of linear scores"

const char *pieces_obstacle(const Structure *structure)
{
    if (!structure)
        return NOT_COMPILED;
    if (structure->scores == NO_NODE || structure->flat || structure->draws ||
        !structure->piecewise_linear)
        return NOT_PIECEWISE;
    return structure->score_count > MOST_SCORES ? "the loss has too many scores" : NULL;
}

bool pieces_inspect(Context *cx, const Problem *problem, const char **obstacle)
{
    const Circuit *circuit = circuit_of(cx, problem->loss);
    if (circuit && !circuit->usable)
        *obstacle = NOT_PIECEWISE;
    return circuit != NULL;
}
