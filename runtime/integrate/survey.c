/* runtime/integrate/survey.c: see survey.h. Where the slopes of a slot keep their signs, its range
 * is that of its corners, which undoes most of what interval arithmetic overstates. */
#include "runtime/integrate/survey.h"

typedef struct {
    const Box *box;
    int points;
    Survey found;
} Surveyor;

static void make_flat(Bound *bound, double x)
{
    bound->flat = true;
    bound->at[0] = x;
}

void survey_start(const Tape *tape, const double *slots, Bound *bounds)
{
    for (uint32_t i = MOST_AXES; i < tape->moving; i++)
        make_flat(&bounds[i], slots[i]);
}

static double value_at(const Bound *bound, int point)
{
    return bound->at[bound->flat ? 0 : point];
}

static Range range_of(const Bound *bound)
{
    return bound->flat ? range_at(bound->at[0]) : bound->range;
}

static Range slope_of(const Bound *bound, int axis)
{
    return bound->flat ? range_at(0) : bound->slopes[axis];
}

static bool is_broken(const Bound *bound)
{
    return !bound->flat && (bound->bends || bound->jumps);
}

/* Fills in the values at the points, and the breaks that come from the operands. */
static void inherit(const Surveyor *s, Prim prim, const Bound *const in[static 3], Bound *out)
{
    out->flat = out->bends = out->jumps = out->curves = false;
    for (int k = 0; k < 3; k++) {
        out->bends |= !in[k]->flat && in[k]->bends;
        out->jumps |= !in[k]->flat && in[k]->jumps;
        out->curves |= !in[k]->flat && in[k]->curves;
    }
    for (int p = 0; p < s->points; p++)
        out->at[p] = step_value(prim, value_at(in[0], p), value_at(in[1], p), value_at(in[2], p));
}

static void tighten(const Surveyor *s, Bound *bound)
{
    if (bound->jumps || range_straddles(bound->slopes[0], 0) ||
        range_straddles(bound->slopes[1], 0))
        return;
    Range corners = range_between(bound->at[1], bound->at[2]);
    if (s->points == MOST_POINTS)
        corners = range_hull(corners, range_between(bound->at[3], bound->at[4]));
    if (corners.low > -INFINITY && corners.high < INFINITY)
        bound->range = corners;
}

static Range chained(Range outer, const Bound *inner, int axis)
{
    return inner->flat || range_is_zero(inner->slopes[axis])
               ? range_at(0)
               : range_multiply(outer, inner->slopes[axis]);
}

static void apply_smooth(const Surveyor *s, Prim prim, const Bound *a, const Bound *b, Bound *out)
{
    Range by[2];
    inherit(s, prim, (const Bound *[]){a, b, b}, out);
    out->range = range_apply(prim, range_of(a), range_of(b), by);
    if (prim == PRIM_MUL && a == b)
        out->range = range_power(a->range, 2);
    for (int axis = 0; axis < MOST_AXES; axis++)
        out->slopes[axis] = range_add(chained(by[0], a, axis), chained(by[1], b, axis));
    out->curves |= (!a->flat && by[0].low != by[0].high) || (!b->flat && by[1].low != by[1].high);
    tighten(s, out);
    bool nowhere_a_number = isnan(out->at[0]) && !is_broken(out);
    out->flat =
        nowhere_a_number || (out->range.low == out->range.high && out->at[0] == out->range.low);
}

static int steepest_axis(const Surveyor *s, const Bound *bound)
{
    double change[MOST_AXES];
    for (int axis = 0; axis < MOST_AXES; axis++) {
        Range side = s->box->sides[axis], slope = bound->slopes[axis];
        double width = side.high - side.low;
        change[axis] = width * fmin(fmax(-slope.low, slope.high), 1e300);
    }
    return change[1] > change[0];
}

static void halve_for(Surveyor *s, const Bound *bound)
{
    s->found.verdict = BOX_UNCLEAR;
    s->found.axis = steepest_axis(s, bound);
}

/* Notes a gauge that may pass the level in the box. */
static void note_switch(Surveyor *s, const Bound *gauge, uint32_t step, double level)
{
    Survey *found = &s->found;
    bool moves[] = {!range_is_zero(gauge->slopes[0]), !range_is_zero(gauge->slopes[1])};
    if (is_broken(gauge) || (moves[0] && moves[1])) {
        found->crossings += moves[0] || moves[1];
        found->curved |= gauge->curves && (moves[0] || moves[1]);
        for (int axis = 0; gauge->curves && axis < MOST_AXES; axis++)
            found->monotone[axis] &= !range_straddles(gauge->slopes[axis], 0);
        return;
    }
    int axis = moves[1];
    double first = gauge->at[1] - level, last = gauge->at[s->points - 1] - level;
    bool once =
        !range_straddles(gauge->slopes[axis], 0) && (first < 0 ? last > 0 : first > 0 && last < 0);
    *found = (Survey){once ? BOX_CUT : BOX_UNCLEAR, axis, step, level, .gaps = {first, last}};
}

/* -1 or 1 if the gauge stays on one side of the level; 0 if it may pass it. */
static int side_of(Surveyor *s, const Bound *gauge, uint32_t step, double level)
{
    Range range = range_of(gauge);
    if (range_straddles(range, level)) {
        note_switch(s, gauge, step, level);
        return 0;
    }
    if (is_broken(gauge) && (range.low == level || range.high == level)) /* it may rest there */
        return 0;
    return range.high > level ? 1 : -1;
}

static void record_side(Surveyor *s, double side)
{
    s->found.sides =
        s->found.sides * 0x9e3779b97f4a7c15 + (fabs(side) < 0x1p62 ? (uint64_t)(int64_t)side : 0);
}

static void make_steps(Bound *out, Range range)
{
    out->jumps = true;
    out->range = range;
    out->slopes[0] = out->slopes[1] = range_at(0);
}

static void make_either(Bound *out, const Bound *a, const Bound *b)
{
    out->bends = true;
    out->range = range_hull(range_of(a), range_of(b));
    for (int axis = 0; axis < MOST_AXES; axis++)
        out->slopes[axis] = range_hull(slope_of(a, axis), slope_of(b, axis));
}

/* Whether a slot is 0 almost everywhere or almost nowhere, as any is that is analytic. */
static bool has_one_truth(const Bound *bound)
{
    return !is_broken(bound) || bound->range.low > 0 || bound->range.high < 0;
}

static void apply_logic(const Surveyor *s, Prim prim, const Bound *const in[static 3], Bound *out)
{
    bool settled[] = {has_one_truth(in[0]), has_one_truth(in[1])};
    if (prim == PRIM_SELECT && settled[0]) {
        *out = *in[in[0]->at[0] != 0 ? 1 : 2];
        return;
    }
    inherit(s, prim, in, out);
    if (prim == PRIM_SELECT) {
        make_either(out, in[1], in[2]);
        out->jumps = true;
        return;
    }
    make_steps(out, (Range){0, 1});
    out->flat = settled[0] && settled[1];
    for (int k = 0; prim != PRIM_NOT && k < 2; k++)
        out->flat |= settled[k] && (in[k]->at[0] != 0) == (prim == PRIM_OR);
}

/* The primitive that gives the gauge of a switch from its operands. */
static Prim gauge_prim(Prim prim)
{
    bool compares = prim == PRIM_MIN || prim == PRIM_MAX || (prim >= PRIM_LT && prim <= PRIM_NE);
    return compares ? PRIM_SUB : prim == PRIM_MOD ? PRIM_DIV : PRIM_COPY;
}

double gauge_at(const Tape *tape, double *slots, uint32_t step)
{
    const TapeStep *turning = &tape->steps.items[step];
    tape_run(tape, slots, step);
    double a = slots[turning->in[turning->prim == PRIM_DIV]], b = slots[turning->in[1]];
    return step_value(gauge_prim(turning->prim), a, b, b);
}

/* The side of a - b where their ranges alone settle it, as they mostly do; else 0. */
static int plain_side(const Bound *a, const Bound *b)
{
    if (is_broken(a) || is_broken(b) || isnan(a->at[0] - b->at[0]))
        return 0;
    Range ours = range_of(a), theirs = range_of(b);
    return ours.high <= theirs.low ? -1 : ours.low >= theirs.high;
}

static void apply_comparison(Surveyor *s, uint32_t step, Prim prim, const Bound *const in[static 3],
                             Bound *out)
{
    bool equality = prim == PRIM_EQ || prim == PRIM_NE,
         extreme = prim == PRIM_MIN || prim == PRIM_MAX;
    int side = equality ? 0 : plain_side(in[0], in[1]);
    if (!side) {
        Bound gap;
        apply_smooth(s, PRIM_SUB, in[0], in[1], &gap);
        side = equality ? has_one_truth(&gap) : side_of(s, &gap, step, 0);
    }
    record_side(s, side);
    if (side && !extreme) {
        make_flat(out, step_value(prim, in[0]->at[0], in[1]->at[0], 0));
    } else if (side) {
        *out = *in[(side > 0) == (prim == PRIM_MIN)];
    } else {
        inherit(s, prim, in, out);
        if (extreme)
            make_either(out, in[0], in[1]);
        else
            make_steps(out, (Range){0, 1});
    }
}

/* abs, relu and sign. */
static void apply_sign(Surveyor *s, uint32_t step, Prim prim, const Bound *a, Bound *out)
{
    Bound below = {.flat = true};
    int side = side_of(s, a, step, 0);
    record_side(s, side);
    if (prim == PRIM_ABS)
        apply_smooth(s, PRIM_NEG, a, a, &below);
    if (side && prim == PRIM_SIGN) {
        make_flat(out, side);
    } else if (side) {
        *out = side > 0 ? *a : below;
    } else {
        inherit(s, prim, (const Bound *[]){a, a, a}, out);
        make_either(out, a, &below);
        out->range.low = 0;
        if (prim == PRIM_SIGN)
            make_steps(out, (Range){-1, 1});
    }
}

/* floor, ceil and round. Of several levels it takes the middle one, to keep the recursion short. */
static void apply_rounding(Surveyor *s, uint32_t step, Prim prim, const Bound *a, Bound *out)
{
    Range range = range_of(a);
    double offset = prim == PRIM_ROUND ? 0.5 : 0;
    double level = round((range.low + range.high) / 2 - offset) + offset;
    bool settled = isfinite(level) && side_of(s, a, step, level) != 0;
    if (!isfinite(level))
        halve_for(s, a);
    inherit(s, prim, (const Bound *[]){a, a, a}, out);
    make_steps(out, (Range){floor(range.low), ceil(range.high)});
    out->flat = settled;

    record_side(s, out->at[0]);
}

static void apply_modulo(Surveyor *s, uint32_t step, const Bound *a, const Bound *b, Bound *out)
{
    Bound ratio, whole, taken;
    apply_smooth(s, PRIM_DIV, a, b, &ratio);
    if (ratio.flat)
        make_flat(&whole, floor(ratio.at[0]));
    else
        apply_rounding(s, step, PRIM_FLOOR, &ratio, &whole);
    apply_smooth(s, PRIM_MUL, &whole, b, &taken);
    apply_smooth(s, PRIM_SUB, a, &taken, out);
}

/* Whether a smooth function could turn between the nodes of a rule without their showing it. */
static bool is_steep(Prim prim, const Bound *a, const Bound *b)
{
    enum { SPAN = 40 };
    if (prim == PRIM_POW && !a->flat && !a->jumps && b->flat && fabs(b->at[0]) > SPAN) {
        Range power = range_power(a->range, b->at[0]);
        double most = fmax(-power.low, power.high);
        return most > exp(-SPAN) && fmax(power.low, -power.high) < most * exp(-SPAN);
    }
    bool waves = prim == PRIM_SIN || prim == PRIM_COS;
    bool saturates = prim == PRIM_EXP || prim == PRIM_SIGMOID || prim == PRIM_TANH ||
                     prim == PRIM_ERF || prim == PRIM_SOFTPLUS;
    return !a->flat && !a->jumps && a->range.high - a->range.low > SPAN &&
           (waves || (saturates && a->range.high > -SPAN && a->range.low < SPAN));
}

static void apply_function(Surveyor *s, uint32_t step, Prim prim, const Bound *a, const Bound *b,
                           Bound *out)
{
    bool whole_power = prim == PRIM_POW && b->flat && b->at[0] >= 0 && b->at[0] == floor(b->at[0]);
    if (prim == PRIM_SCALE && ((a->flat && a->at[0] == 0) || (b->flat && b->at[0] == 0))) {
        make_flat(out, 0);
        return;
    }
    if (prim == PRIM_DIV)
        side_of(s, b, step, 0);
    else if (prim == PRIM_SQRT || prim == PRIM_LOG || prim == PRIM_LOG2 || prim == PRIM_LOG1P ||
             (prim == PRIM_POW && !whole_power))
        side_of(s, a, step, prim == PRIM_LOG1P ? -1 : 0);
    if (s->found.verdict == BOX_SMOOTH && is_steep(prim, a, b))
        halve_for(s, a);
    apply_smooth(s, prim, a, b, out);
}

static void apply_step(Surveyor *s, uint32_t step, Prim prim, const Bound *const in[static 3],
                       Bound *out)
{
    if (prim == PRIM_SELECT || prim == PRIM_NOT || prim == PRIM_AND || prim == PRIM_OR)
        apply_logic(s, prim, in, out);
    else if (gauge_prim(prim) == PRIM_SUB)
        apply_comparison(s, step, prim, in, out);
    else if (prim == PRIM_ABS || prim == PRIM_RELU || prim == PRIM_SIGN)
        apply_sign(s, step, prim, in[0], out);
    else if (prim == PRIM_FLOOR || prim == PRIM_CEIL || prim == PRIM_ROUND)
        apply_rounding(s, step, prim, in[0], out);
    else if (prim == PRIM_MOD)
        apply_modulo(s, step, in[0], in[1], out);
    else
        apply_function(s, step, prim, in[0], in[1], out);
}

/* Returns the number of points. The inner one is where no formula is likely to single out. */
static int start_variables(const Box *box, Bound *bounds)
{
    static const double inner[] = {0.41421356237309515, 0.61803398874989479};
    int wide = 0;
    for (int axis = 0; axis < MOST_AXES; axis++) {
        Range side = box->sides[axis];
        Bound *variable = &bounds[axis];
        *variable = (Bound){.range = side, .flat = side.low == side.high};
        variable->slopes[axis] = range_at(1);
        variable->at[0] = side.low + inner[axis] * (side.high - side.low);
        for (int corner = 0; corner < 1 << MOST_AXES; corner++)
            variable->at[1 + corner] = corner >> wide & 1 ? side.high : side.low;
        wide += !variable->flat;
    }
    return 1 + (1 << wide);
}

Survey survey_box(const Tape *tape, Bound *bounds, const Box *box)
{
    Surveyor s = {box, start_variables(box, bounds), {.monotone = {true, true}}};
    for (uint32_t i = tape->moving; i < tape->steps.count; i++) {
        const TapeStep *step = &tape->steps.items[i];
        const Bound *in[] = {&bounds[step->in[0]], &bounds[step->in[1]], &bounds[step->in[2]]};
        if (in[0]->flat && in[1]->flat && in[2]->flat) {
            make_flat(&bounds[i], step_value(step->prim, in[0]->at[0], in[1]->at[0], in[2]->at[0]));
            continue;
        }
        apply_step(&s, i, step->prim, in, &bounds[i]);
        if (s.found.verdict != BOX_SMOOTH)
            return s.found;
    }
    const Bound *output = &bounds[tape->output];
    s.found.verdict = output->flat ? BOX_FLAT : s.found.crossings ? BOX_CROSSED : BOX_SMOOTH;
    s.found.value = output->at[0];
    return s.found;
}
