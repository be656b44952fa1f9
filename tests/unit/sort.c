/* tests/unit/sort.c: the radix sort against qsort, on spreads of values that take different paths.
 */
#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

#include "runtime/array/sort.h"
#include "runtime/base/memory.h"

enum { NORMAL, FEW_VALUES, CONSTANT, ANY_SCALE, NEIGHBOURS, SPECIAL, FALLING, SPREADS };

static double draw(Random *random, int spread, size_t i)
{
    const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN, 5e-324, -1, 1};
    switch (spread) {
    case NORMAL:
        return random_normal(random);
    case FEW_VALUES:
        return (double)random_below(random, 50) - 10;
    case CONSTANT:
        return 3;
    case ANY_SCALE:
        return ldexp(random_normal(random), (int)random_below(random, 2000) - 1000);
    case NEIGHBOURS: /* they differ in their last bits only, and one lies far off */
        return i == 0 ? -1e300 : 1 + ldexp((double)random_below(random, 5000), -52);
    case SPECIAL:
        return special[random_below(random, COUNT_OF(special))];
    default:
        return -(double)i;
    }
}

typedef struct {
    double key;
    size_t position;
} Entry;

static int compare(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    if (!isnan(a->key) != !isnan(b->key))
        return isnan(a->key) ? 1 : -1;
    if (a->key < b->key || a->key > b->key)
        return a->key < b->key ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static void check(Context *cx, int spread, size_t count, bool descending)
{
    Arena arena = {0};
    double *numbers = ARENA_NEW(cx, &arena, double, count);
    double *sorted = ARENA_NEW(cx, &arena, double, count);
    double *positions = ARENA_NEW(cx, &arena, double, count);
    Entry *expected = ARENA_NEW(cx, &arena, Entry, count);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = draw(&cx->random, spread, i);
        expected[i] = (Entry){descending ? -numbers[i] : numbers[i], i};
    }
    qsort(expected, count, sizeof *expected, compare);

    Tensor tensor = {numbers, DOUBLE, VECTOR_OF(count)};
    cr_assert(sort_numbers(cx, &tensor, descending, sorted));
    cr_assert(sort_positions(cx, &tensor, descending, positions));
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        double x = numbers[expected[i].position];
        wrong += positions[i] != (double)expected[i].position + 1;
        wrong += isnan(x) ? !isnan(sorted[i]) : sorted[i] != x;
    }
    cr_expect_eq(wrong, 0, "spread %d, %zu numbers", spread, count);
    arena_free(&arena);
}

Test(sort, agrees_with_a_stable_comparison_sort)
{
    const size_t counts[] = {1, 2, 3, 4, 20, 21, 22, 100, 1024, 9000, 70000};
    Runtime runtime;
    Context cx;
    runtime_init(&runtime, 3);
    context_init(&cx, &runtime);
    for (int spread = 0; spread < SPREADS; spread++)
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            check(&cx, spread, counts[i], false);
            check(&cx, spread, counts[i], true);
        }
    runtime_destroy(&runtime);
}
