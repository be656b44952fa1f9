/* tests/unit/sort.c: sorting against qsort, on spreads of values that take different paths. */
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
    int signs = 0; /* 0 and -0 are equal, but neither may take the other's place */
    for (size_t i = 0; i < count; i++) {
        double x = numbers[expected[i].position];
        wrong += positions[i] != (double)expected[i].position + 1;
        wrong += isnan(x) ? !isnan(sorted[i]) : sorted[i] != x;
        signs += !!signbit(x) - !!signbit(sorted[i]);
    }
    wrong += signs != 0;
    size_t ranks[] = {count / 2, 0, random_below(&cx->random, count)};
    double picked[COUNT_OF(ranks)];
    cr_assert(sort_partly(cx, &tensor, ranks, COUNT_OF(ranks), picked));
    for (size_t i = 0; !descending && i < COUNT_OF(ranks); i++)
        wrong += isnan(expected[count - 1].key) ? !isnan(picked[i])
                                                : picked[i] != expected[ranks[i]].key;
    cr_expect_eq(wrong, 0, "%s, spread %d, %zu numbers", isa_name(cx->runtime->isa), spread, count);
    arena_free(&arena);
}

Test(sort, agrees_with_a_stable_comparison_sort)
{
    Runtime runtime;
    Context cx;
    runtime_init(&runtime, 3);
    context_init(&cx, &runtime);
    for (runtime.isa = 0; runtime.isa < ISA_COUNT && isa_supported(runtime.isa); runtime.isa++)
        for (int spread = 0; spread < SPREADS; spread++) {
            for (size_t count = 1; count < 3000; count += 1 + count / 12)
                check(&cx, spread, count, count % 3 == 0);
            check(&cx, spread, 34000, spread % 2);
        }
    runtime_destroy(&runtime);
}
