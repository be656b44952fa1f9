/* runtime/solve/piecewise/row_space.c: a short, wide sample as a square one.
 *
 * Under l2 or no penalty, some best weights are a combination of the examples' features F. With
 * F F' = L L', the rows of L have the same lengths and angles as those of F, so they pose the same
 * problem in one parameter for each example. */
#include <math.h>

#include "runtime/array/primitive.h"
#include "runtime/solve/smooth/descent.h"
#include "runtime/solve/structure/rewrite.h"

#define LEAST_PIVOT 1e-7
#define SAME_OBJECTIVE 1e-9

enum { MOST_EXAMPLES = 1000, FEWEST_FEATURES = 200, WIDTH_PER_EXAMPLE = 3, MOST_KEPT = 16 };
enum { INPUT_SQUARE = INPUT_EXTRA + 1 };

typedef struct {
    const Problem *problem;
    const Structure *structure;
    Arena arena;
    size_t m, kept[MOST_KEPT], kept_count; /* features that stay, as that of a bias does */
    size_t stored;                         /* rows, up to the last that the batch has */
    double *features, *lower;              /* F, with the kept ones cleared; L */
    double *rows;                          /* L and the kept features, by stored row */
} Square;

static const Block *block_at(const Square *square, size_t score, size_t feature)
{
    const Structure *structure = square->structure;
    return space_block(&square->problem->space,
                       structure->places[score * structure->width + feature]);
}

static bool suits(Square *square)
{
    const Problem *problem = square->problem;
    const Structure *structure = square->structure;
    size_t m = square->m, width = structure->width;
    if (!structure->piecewise_linear || !structure->differentiable || structure->draws ||
        structure->features == NO_NODE || m > MOST_EXAMPLES || width < FEWEST_FEATURES ||
        width < WIDTH_PER_EXAMPLE * m || problem->l1 > 0 || !space_is_box(&problem->space) ||
        batch_is_sparse(&problem->batch) ||
        width > problem->batch.inputs[INPUT_X].width + MOST_KEPT)
        return false;
    for (size_t f = 0; f < width; f++) {
        bool kept = false;
        for (size_t j = 0; j < structure->score_count; j++)
            kept |= !block_at(square, j, f)->penalized || !block_is_free(block_at(square, j, f));
        if (kept && square->kept_count == MOST_KEPT)
            return false;
        if (kept)
            square->kept[square->kept_count++] = f;
    }
    square->stored = batch_stored_rows(&problem->batch);
    return square->stored <= width;
}

/* `sound` is false where some examples nearly depend on the others. */
static bool find_rows(Context *cx, Square *square, bool *sound)
{
    const Batch *batch = &square->problem->batch;
    size_t m = square->m, width = square->structure->width, n = m + square->kept_count;
    square->features = mem_alloc(cx, m, width * sizeof *square->features);
    square->lower = ARENA_NEW(cx, &square->arena, double, (m * m));
    square->rows = ARENA_NEW(cx, &square->arena, double, (square->stored * n));
    if (!square->features || square->arena.failed ||
        !design_features(cx, square->problem->loss, batch, square->features))
        return false;
    for (size_t i = 0; i < m; i++)
        for (size_t c = 0; c < square->kept_count; c++) {
            double *cell = &square->features[i * width + square->kept[c]];
            square->rows[batch_row(batch, i) * n + m + c] = *cell;
            *cell = 0;
        }
    Factor rows = {square->features, m, width, 1};
    Product gram = {rows, rows, width, square->lower, m, .lower = true};
    if (!product_run(cx, kernels_for(cx, DOUBLE), &gram))
        return false;
    *sound = dense_factor(cx, square->lower, m, LEAST_PIVOT);
    for (size_t i = 0; i < m; i++)
        dense_copy(square->rows + batch_row(batch, i) * n, square->lower + i * m, i + 1);
    return true;
}

static Space square_space(const Square *square, Block *blocks)
{
    size_t count = 0, start = 0;
    for (size_t j = 0; j < square->structure->score_count; j++) {
        blocks[count++] =
            (Block){BLOCK_INTERVAL, start, square->m, true, .low = -INFINITY, .high = INFINITY};
        start += square->m;
        for (size_t c = 0; c < square->kept_count; c++, count++) {
            blocks[count] = *block_at(square, j, square->kept[c]);
            blocks[count].start = start++;
            blocks[count].count = 1;
        }
    }
    return (Space){blocks, count, start};
}

static NodeId square_scores(Context *cx, Formula *copy, const Structure *structure,
                            const void *data)
{
    const Square *square = data;
    size_t n = square->m + square->kept_count;
    return scores_of(cx, copy->graph, structure, 0,
                     graph_example(cx, copy->graph, INPUT_SQUARE, VECTOR_OF(n)));
}

/* The weights of one score: F' (F F')^-1 L v. `spare` has a number for each example. */
static void widen(const Square *square, const double *v, const size_t *places, double *spare,
                  double *wide, double *w)
{
    size_t m = square->m, width = square->structure->width;
    for (size_t i = 0; i < m; i++)
        spare[i] = dense_dot(square->lower + i * m, v, i + 1);
    dense_solve(square->lower, m, spare);
    dense_clear(wide, width);
    for (size_t i = 0; i < m; i++)
        dense_add(wide, spare[i], square->features + i * width, width);
    for (size_t c = 0; c < square->kept_count; c++)
        wide[square->kept[c]] = v[m + c];
    for (size_t f = 0; f < width; f++)
        w[places[f]] = wide[f];
}

static bool solve(Context *cx, Square *square, double *w, Fit *fit)
{
    const Problem *problem = square->problem;
    size_t k = square->structure->score_count, width = square->structure->width;
    size_t n = square->m + square->kept_count;
    Block *blocks = ARENA_NEW(cx, &square->arena, Block, (k * (1 + square->kept_count)));
    double *v = ARENA_NEW(cx, &square->arena, double, (k * n + square->m + width));
    double *found = ARENA_NEW(cx, &square->arena, double, problem->space.count);
    if (square->arena.failed)
        return false;
    Problem small = *problem;
    small.space = square_space(square, blocks);
    small.precision = DOUBLE;
    small.batch.inputs[INPUT_SQUARE] = (Rows){square->rows, .width = n};
    Rescored rescored;
    double first = 0, objective;
    bool ok = rescore(cx, problem->loss, k * n, square_scores, square, &rescored);
    small.loss = rescored.loss;
    ok = ok && space_start(cx, &small.space, v) && problem_objective(cx, &small, found, &first) &&
         erm_solve(cx, &small, v, fit);
    rescored_free(&rescored);
    for (size_t j = 0; ok && j < k; j++)
        widen(square, v + j * n, square->structure->places + j * width, v + k * n,
              v + k * n + square->m, found);
    if (!ok || !problem_objective(cx, problem, found, &objective) ||
        !(fabs(objective - fit->objective) <= SAME_OBJECTIVE * gap_scale(objective, first))) {
        fit->solver = NULL;
        return recover(cx);
    }
    dense_copy(w, found, problem->space.count);
    fit->objective = objective;
    return true;
}

bool solve_in_row_space(Context *cx, const Problem *problem, const Structure *structure, double *w,
                        Fit *fit)
{
    Square square = {problem, structure, .m = problem->batch.count};
    bool sound = false;
    bool ok = !suits(&square) ||
              (find_rows(cx, &square, &sound) && (!sound || solve(cx, &square, w, fit)));
    mem_free(square.features);
    arena_free(&square.arena);
    return ok;
}
