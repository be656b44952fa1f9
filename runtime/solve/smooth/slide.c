/* runtime/solve/smooth/slide.c: a pattern search, for a minimum at the edge of where the loss is
 * finite.
 *
 * A gradient knows nothing of such an edge, so a descent stops at the first that it meets. Moves of
 * one parameter, or of two by the same amount, follow it to the corner. */
#include <math.h>

#include "runtime/solve/smooth/descent.h"

enum { MOST_PARAMETERS = 8, MOST_SWEEPS = 40, MOST_TRIALS = 400 };

#define LEAST_MOVE 1e-17 /* against the largest of a search */
#define SETTLED 1e-13
#define WORK 1e9 /* in losses */

typedef struct {
    const Problem *problem;
    double *w, value, work;
    bool walled; /* some search met an infinite objective */
} Slide;

static bool is_inside(const Space *space, size_t place, double value)
{
    Range range = block_range(space_block(space, place));
    return value >= range.low && value <= range.high;
}

/* Moves parameter a, and with it b by `ratio` times as much. The step doubles while that pays. */
static bool search_ray(Context *cx, Slide *slide, size_t a, size_t b, double ratio, double step)
{
    const Space *space = &slide->problem->space;
    double *w = slide->w, least = LEAST_MOVE * fabs(step);
    for (int trial = 0; trial < MOST_TRIALS && fabs(step) > least && w[a] + step != w[a]; trial++) {
        double kept[] = {w[a], w[b]};
        w[b] += ratio * step;
        w[a] += step;
        double value = slide->value;
        if (is_inside(space, a, w[a]) && is_inside(space, b, w[b]) &&
            !objective_or_infinity(cx, slide->problem, w, &value))
            return false;
        slide->work += (double)slide->problem->batch.count;
        slide->walled |= isinf(value);
        if (value < slide->value) {
            slide->value = value;
            step *= 2;
        } else {
            w[a] = kept[0], w[b] = kept[1];
            step /= 4;
        }
    }
    return keep_going(cx);
}

/* Both ways, from a step of the parameters' size. */
static bool search_line(Context *cx, Slide *slide, size_t a, size_t b, double ratio)
{
    double step = fmax(fabs(slide->w[a]), fabs(slide->w[b]));
    step = step > 0 ? step : 1;
    return search_ray(cx, slide, a, b, ratio, step) && search_ray(cx, slide, a, b, ratio, -step);
}

static bool sweep(Context *cx, Slide *slide, bool pairs)
{
    for (size_t a = 0; a < slide->problem->space.count; a++) {
        if (!search_line(cx, slide, a, a, 0))
            return false;
        for (size_t b = 0; pairs && b < a && slide->work < WORK; b++)
            if (!search_line(cx, slide, a, b, 1) || !search_line(cx, slide, a, b, -1))
                return false;
    }
    return true;
}

bool slide_along_walls(Context *cx, const Problem *problem, double *w, Fit *fit)
{
    if (problem->space.count > MOST_PARAMETERS || !space_is_box(&problem->space) ||
        problem->loss->draws || !isfinite(fit->objective))
        return true;
    Slide slide = {problem, w, .value = fit->objective};
    for (int sweeps = 0; sweeps < MOST_SWEEPS && !fit->converged && slide.work < WORK; sweeps++) {
        if (!sweep(cx, &slide, sweeps > 0))
            return false;
        fit->converged = sweeps > 0 && slide.work < WORK &&
                         fit->objective - slide.value <= SETTLED * fabs(slide.value);
        fit->objective = slide.value;
        fit->iterations++;
        if (!slide.walled)
            break;
    }
    return true;
}
