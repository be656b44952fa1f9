/* tests/unit/space.c: projections give nearest members, and starts are members. */
#include "tests/unit/fitting.h"

TestSuite(space, .init = set_up, .fini = tear_down);

enum { SIZE = 4 };

static const double corners[] = {0, 0, 1, 0, 0.25, 3};
static const Block blocks[] = {
    {BLOCK_INTERVAL, 0, SIZE, true, .low = 0.1, .high = 0.7},
    {BLOCK_POSITIVE, 0, SIZE, .penalized = true},
    {BLOCK_GRID, 0, SIZE, true, -1, 2, 1, .choices = 8},
    {BLOCK_LISTED, 0, SIZE, true, .width = 2, .choices = 3, .values = corners},
    {BLOCK_BALL, 0, SIZE, true, .high = 1.3, .width = SIZE},
    {BLOCK_SIMPLEX, 0, SIZE, true, .width = SIZE},
    {BLOCK_DEFINITE, 0, SIZE, true, .width = 2},
};

static bool is_member(const Block *block, const double *w, double rounding)
{
    bool all = true;
    double sum = 0, squares = 0;
    for (int j = 0; j < SIZE; j++) {
        sum += w[j], squares += w[j] * w[j];
        double step = (w[j] + 1) * 7 / 3;
        const bool entry[] = {w[j] >= 0.1 && w[j] <= 0.7,
                              w[j] > 0,
                              fabs(step - round(step)) < 8 * rounding && step >= 0 && step <= 7,
                              w[j | 1] == 3 ? w[j & 2] == 0.25
                                            : w[j | 1] == 0 && w[j & 2] * (w[j & 2] - 1) == 0,
                              true,
                              w[j] >= 0,
                              w[0] > 0 && w[1] == w[2] && w[0] * w[3] > w[1] * w[2]};
        all &= entry[block->kind];
    }
    return all && (block->kind != BLOCK_BALL || sqrt(squares) <= 1.3) &&
           (block->kind != BLOCK_SIMPLEX || fabs(sum - 1) < 4 * rounding);
}

static void project(const Block *block, const double *from, double *to)
{
    Tensor w = doubles(memcpy(to, from, SIZE * sizeof *to), SIZE);
    cr_assert(space_project(cx, &(Space){block, 1, SIZE}, &w));
}

static double distance(const double *a, const double *b)
{
    double sum = 0;
    for (int j = 0; j < SIZE; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sqrt(sum);
}

Test(space, no_member_is_nearer_than_the_projection)
{
    for (int trial = 0; trial < 700; trial++) {
        const Block *block = &blocks[trial % COUNT_OF(blocks)];
        double point[SIZE], nearest[SIZE], moved[SIZE], rival[SIZE];
        for (int j = 0; j < SIZE; j++)
            point[j] = 2 * random_normal(&dice);
        project(block, point, nearest);
        cr_assert(is_member(block, nearest, 1e-15), "kind %d", block->kind);
        project(block, nearest, rival);
        cr_assert_eq(distance(rival, nearest), 0, "a member of kind %d moved", block->kind);
        for (int attempt = 0; attempt < 40; attempt++) {
            for (int j = 0; j < SIZE; j++)
                moved[j] = nearest[j] + random_normal(&dice) * (attempt % 2 ? 1 : 0.01);
            project(block, moved, rival);
            cr_assert_geq(distance(point, rival), distance(point, nearest) - 1e-12);
        }
    }
}

Test(space, rounding_to_32_bits_does_not_leave_the_set)
{
    for (int trial = 0; trial < 700; trial++) {
        const Block *block = &blocks[trial % COUNT_OF(blocks)];
        float narrow[SIZE];
        double wide[SIZE];
        for (int j = 0; j < SIZE; j++)
            narrow[j] = (float)(random_normal(&dice) * (trial % 3 ? 2 : 1e9));
        Tensor w = {narrow, SINGLE, VECTOR_OF(SIZE)}, copy = doubles(wide, SIZE);
        cr_assert(space_project(cx, &(Space){block, 1, SIZE}, &w));
        tensor_copy(&copy, &w);
        cr_assert(is_member(block, wide, 2e-7), "kind %d", block->kind);
    }
}

Test(space, nan_is_not_hidden)
{
    for (size_t b = 0; b < COUNT_OF(blocks); b++) {
        double w[SIZE];
        project(&blocks[b], (double[]){NAN, 1, 1, 1}, w);
        cr_assert(isnan(w[0]), "kind %d", blocks[b].kind);
    }
}

Test(space, starts_are_members_and_biases_start_at_zero)
{
    double w[SIZE];
    for (size_t b = 0; b < COUNT_OF(blocks); b++) {
        cr_assert(space_start(cx, &(Space){&blocks[b], 1, SIZE}, w));
        cr_assert(is_member(&blocks[b], w, 1e-15), "kind %d", blocks[b].kind);
    }
    cr_assert(
        space_start(cx, &(Space){(Block[]){reals(0, 2, true), reals(2, 2, false)}, 2, SIZE}, w));
    cr_assert(w[0] != w[1] && fabs(w[0]) < 1 && w[2] == 0 && w[3] == 0);
}
