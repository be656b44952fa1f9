/* runtime/integrate/quadrature.c: see quadrature.h.
 *
 * A box is cut at each switch that depends on one axis, and halved while its survey is unclear.
 * Smooth pieces get GSL's 21-point Gauss-Kronrod rule, with bisection. Where switches cross a box
 * at a slant, each line through it is cut in the same way, and the lines are grouped by the order
 * in which they meet the switches, so that the outer integrand is smooth as well. */
#include "runtime/integrate/quadrature.h"

#include <float.h>
#include <gsl/gsl_integration.h>

enum {
    MOST_WORK = 200000000,
    POLL_WORK = 1 << 20,
    SURVEY_COST = 8,
    DEEPEST = 900,
    NOISE_DEPTH = 5
};

/* Relative to the size of the whole integral. */
static const double AIM = 1e-11, PROMISED = 1e-10, TOLERATED = 1e-5;
/* Widths of boxes: below the first, curved switches may share one, since the lens between two
 * crossings is then seen or else negligible; below the second nothing more is asked. */
static const double CROWDED = 0x1p-8, TINY = 0x1p-26;

/* A switch may run along the side of a box, where no halving would ever clear it up. */
static const double LEAST_DIP = 0x1p-14;

/* Where the pieces of a box go: into an area, or else into a hash of their order. */
typedef struct {
    Area *area;
    uint64_t order, last_sides;
    int count;
    double finest; /* what is still unclear at this width is left out */
} Pieces;

static void cover(Quadrature *q, Box box, Pieces *pieces, int depth);

static bool spend(Quadrature *q, size_t passes)
{
    q->work += passes * (q->tape->steps.count - q->tape->moving + SURVEY_COST);
    if (q->work >= q->next_poll) {
        q->next_poll = q->work + POLL_WORK;
        q->given_up |= q->work > MOST_WORK || !keep_going(q->cx);
    }
    return !q->given_up;
}

static double width_of(Range side)
{
    return side.high - side.low;
}

static double middle_of(Range side)
{
    return side.low + width_of(side) / 2;
}

static bool can_halve(Range side)
{
    return width_of(side) > 256 * DBL_EPSILON * side.high;
}

/* A function along one axis of a box: the tape, or its integral along the other axis. */
typedef struct {
    Quadrature *q;
    Box box;
    int axis;
    bool crossed;
    double size;        /* of the integral, at first sight */
    double inner_error; /* the largest */
} Strip;

static void integrate_strip(Strip *strip, Area *area);

static double strip_at(double t, void *data)
{
    Strip *strip = data;
    Quadrature *q = strip->q;
    int other = 1 - strip->axis;
    Strip line = {q, strip->box, .axis = other};
    if (width_of(line.box.sides[other]) == 0) {
        q->values[strip->axis] = t;
        q->values[other] = line.box.sides[other].low;
        return tape_run(q->tape, q->values, q->tape->output);
    }
    Area area = {0};
    line.box.sides[strip->axis] = range_at(t);
    if (strip->crossed)
        cover(q, line.box, &(Pieces){.area = &area}, 0);
    else
        integrate_strip(&line, &area);
    strip->inner_error = fmax(strip->inner_error, area.error);
    return area.value;
}

static void refine(Strip *strip, Range side, Area *area, int depth)
{
    Quadrature *q = strip->q;
    Area piece;
    double spread;
    if (!spend(q, 21))
        return;
    strip->inner_error = 0;
    gsl_integration_qk21(&(gsl_function){strip_at, strip}, side.low, side.high, &piece.value,
                         &piece.error, &piece.size, &spread);
    q->given_up |= !isfinite(piece.size);
    strip->size = depth == 0 ? piece.size : strip->size;
    bool good = piece.error <= AIM * fmax(q->total.size, strip->size) ||
                (depth >= NOISE_DEPTH && piece.error <= 4 * DBL_EPSILON * width_of(side));
    if (!good && depth < DEEPEST && can_halve(side)) {
        refine(strip, (Range){side.low, middle_of(side)}, area, depth + 1);
        refine(strip, (Range){middle_of(side), side.high}, area, depth + 1);
        return;
    }
    area->value += piece.value;
    area->size += piece.size;
    /* A piece that is still bad ends at a singularity, of which the rule sees too little. */
    area->error += (good ? piece.error : 16 * piece.size) + strip->inner_error * width_of(side);
}

static void note_end(Quadrature *q, double value)
{
    q->given_up |= !isfinite(value);
    q->at_ends = fmax(q->at_ends, fabs(value));
}

static void integrate_strip(Strip *strip, Area *area)
{
    Range side = strip->box.sides[strip->axis];
    refine(strip, side, area, 0);
    if (strip->q->region.open[strip->axis] && side.low == 0)
        note_end(strip->q, strip_at(0, strip));
    if (strip->q->region.open[strip->axis] && side.high == 1)
        note_end(strip->q, strip_at(1, strip));
}

static void add_flat(Quadrature *q, const Box *box, double value, Area *area)
{
    double extent = 1;
    for (int axis = 0; axis < MOST_AXES; axis++) {
        Range side = box->sides[axis];
        extent *= width_of(side) > 0 ? width_of(side) : 1;
        if (q->region.open[axis] && width_of(side) > 0 && (side.low == 0 || side.high == 1))
            note_end(q, value);
    }
    q->given_up |= !isfinite(value);
    area->value += value * extent;
    area->size += fabs(value) * extent;
}

static void add_piece(Quadrature *q, const Box *box, const Survey *survey, Pieces *pieces)
{
    int axis = width_of(box->sides[1]) > width_of(box->sides[0]);
    if (pieces->area && survey->verdict == BOX_FLAT) {
        add_flat(q, box, survey->value, pieces->area);
    } else if (pieces->area) {
        integrate_strip(&(Strip){q, *box, .axis = axis}, pieces->area);
    } else if (width_of(box->sides[axis]) > 1e-13 &&
               (pieces->count == 0 || survey->sides != pieces->last_sides)) {
        /* Switches that coincide leave slivers by chance, which do not count. */
        pieces->count++;
        pieces->last_sides = survey->sides;
        pieces->order = mix_bits(pieces->order + survey->sides);
    }
}

/* Narrows a side to neighbouring numbers about the switch: by secants, and by halving where they
 * are slow. */
static Range find_switch(Quadrature *q, const Box *box, const Survey *survey)
{
    Range side = box->sides[survey->axis];
    double below = survey->gaps[0], above = survey->gaps[1];
    q->values[1 - survey->axis] = middle_of(box->sides[1 - survey->axis]);
    for (int round = 1; width_of(side) > 4 * DBL_EPSILON * side.high + DBL_MIN && spend(q, 1);
         round++) {
        double t = side.low + width_of(side) * (below / (below - above));
        double margin = DBL_EPSILON * t;
        t = t < side.low + margin    ? side.low + margin
            : t > side.high - margin ? side.high - margin
                                     : t;
        if (round % 4 == 0 || !range_straddles(side, t))
            t = middle_of(side);
        q->values[survey->axis] = t;
        double gap = gauge_at(q->tape, q->values, survey->step) - survey->level;
        if (gap == 0)
            return range_at(t);
        bool before = (gap < 0) == (survey->gaps[0] < 0);
        *(before ? &side.low : &side.high) = t;
        *(before ? &below : &above) = gap;
        *(before ? &above : &below) /= round > 1 ? 2 : 1; /* the Illinois rule */
    }
    return side;
}

/* Covers what lies on either side of a gap. For an area the half nearer the centre goes first, so
 * that tails are judged against the bulk. */
static void cover_around(Quadrature *q, Box box, int axis, Range gap, Pieces *pieces, int depth)
{
    Range whole = box.sides[axis], parts[] = {{whole.low, gap.low}, {gap.high, whole.high}};
    int first = pieces->area && gap.low < 0.5;
    for (int i = 0; i < 2; i++) {
        box.sides[axis] = parts[first ^ i];
        if (width_of(box.sides[axis]) > 0)
            cover(q, box, pieces, depth + 1);
    }
}

/* The pieces of the line through a box on which `axis` is t. */
static Pieces pieces_along(Quadrature *q, Box box, int axis, double t, double finest)
{
    Pieces pieces = {.finest = finest};
    box.sides[axis] = range_at(t);
    cover(q, box, &pieces, 0);
    return pieces;
}

static void integrate_crossed(Quadrature *q, Box box, int outer, Area *area)
{
    const Range whole = box.sides[outer];
    const double close = 1e-12;
    uint64_t last = pieces_along(q, box, outer, fmax(whole.low, whole.high - close), 0).order;
    for (double from = whole.low; from < whole.high && !q->given_up;) {
        Range change = {fmin(from + close, whole.high), whole.high};
        uint64_t order = pieces_along(q, box, outer, change.low, 0).order;
        while (order != last && width_of(change) > close) {
            double t = middle_of(change);
            *(pieces_along(q, box, outer, t, 0).order == order ? &change.low : &change.high) = t;
        }
        box.sides[outer] = (Range){from, change.high};
        integrate_strip(&(Strip){q, box, outer, .crossed = true}, area);
        from = change.high;
    }
}

/* Whether the lines that meet the switches in one order lie side by side in the box. That holds of
 * straight switches, which are kept few for speed, and of a monotone one that does not dip in and
 * out through one side. */
static bool is_orderly(Quadrature *q, const Box *box, const Survey *survey, double width)
{
    if (width > CROWDED && survey->crossings > (survey->curved ? 1 : 4))
        return false;
    if (width <= TINY || (survey->monotone[0] && survey->monotone[1]))
        return true;
    int inner = survey->monotone[1];
    return survey->monotone[inner] &&
           pieces_along(q, *box, inner, box->sides[inner].low, LEAST_DIP).count <= 2 &&
           pieces_along(q, *box, inner, box->sides[inner].high, LEAST_DIP).count <= 2;
}

static void cover(Quadrature *q, Box box, Pieces *pieces, int depth)
{
    q->given_up |= depth > 2 * DEEPEST;
    if (!spend(q, SURVEY_COST))
        return;
    Survey survey = survey_box(q->tape, q->bounds, &box);
    int axis = survey.verdict == BOX_CROSSED ? width_of(box.sides[1]) > width_of(box.sides[0])
                                             : survey.axis;
    Range side = box.sides[axis];
    if (survey.verdict == BOX_UNCLEAR && width_of(side) < pieces->finest)
        return;
    if (survey.verdict == BOX_CUT)
        cover_around(q, box, axis, find_switch(q, &box, &survey), pieces, depth);
    else if (survey.verdict == BOX_CROSSED && is_orderly(q, &box, &survey, width_of(side)))
        integrate_crossed(q, box, survey.monotone[1] ? 0 : 1, pieces->area);
    else if (survey.verdict == BOX_CROSSED ||
             (survey.verdict == BOX_UNCLEAR && width_of(side) > 4 * DBL_EPSILON))
        cover_around(q, box, axis, range_at(middle_of(side)), pieces, depth);
    else
        add_piece(q, &box, &survey, pieces);
}

bool quadrature_open(Context *cx, Quadrature *quadrature, const Tape *tape, Region region)
{
    size_t count = tape_slots(tape);
    Bound *bounds = mem_alloc(cx, count, sizeof(Bound) + sizeof(double));
    *quadrature = (Quadrature){cx,     tape,
                               region, bounds ? (double *)(bounds + count) : NULL,
                               bounds, .next_poll = POLL_WORK};
    return bounds != NULL;
}

void quadrature_close(Quadrature *quadrature)
{
    mem_free(quadrature->bounds);
}

bool quadrature_add(Quadrature *quadrature)
{
    Box whole = {{{0, 1}, {0, quadrature->region.axes > 1}}};
    survey_start(quadrature->tape, quadrature->values, quadrature->bounds);
    cover(quadrature, whole, &(Pieces){.area = &quadrature->total}, 0);
    return !quadrature->given_up;
}

/* The floor is for the slivers that are left out at switches, and for what lies past open ends. */
double quadrature_error(const Quadrature *quadrature)
{
    return quadrature->total.error + quadrature->at_ends + PROMISED * quadrature->total.size +
           1e-15;
}

bool quadrature_converged(const Quadrature *quadrature)
{
    return quadrature->total.error + quadrature->at_ends <=
           TOLERATED * quadrature->total.size + 1e-14;
}
