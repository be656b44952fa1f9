/* runtime/array/sort.c: quicksort over the kernels of kernels/sorting.h.
 *
 * A partition is not made in place: each moves a part between the result and a spare array, at the
 * same positions. A part that fits in the registers is sorted into the result. */
#include "runtime/array/sort.h"

#include <math.h>
#include <string.h>

#include "runtime/array/kernels.h"
#include "runtime/base/memory.h"
#include "runtime/base/pool.h"

enum { TASK_SIZE = 1 << 14, MOST_TASKS = 64, FEW_RANKS = 32 };

typedef struct {
    const double *numbers;
    size_t start, count; /* of its place in the result */
} Part;

typedef struct {
    const Kernels *kernels;
    double *sorted, *spare;
    const size_t *ranks; /* the only places that must be right, or NULL */
    size_t rank_count;
} Sorting;

static double middle_of(double a, double b, double c)
{
    double low = a < b ? a : b, high = a > b ? a : b;
    high = high < c ? high : c;
    return low > high ? low : high;
}

/* The middle of three middles of three, and so on down. The numbers are drawn from scattered
 * places, so that no pattern in a list makes the pivots bad. */
static double pivot_of(const double *numbers, size_t count, int levels, uint64_t *scatter)
{
    double three[3];
    for (int i = 0; i < 3; i++) {
        *scatter = *scatter * 0x9e3779b97f4a7c15 + 1;
        three[i] = levels > 1 ? pivot_of(numbers, count, levels - 1, scatter)
                              : numbers[(unsigned __int128)*scatter * count >> 64];
    }
    return middle_of(three[0], three[1], three[2]);
}

/* Whether nothing is left to do, since the part is not wanted or has now been sorted. */
static bool settle(const Sorting *sorting, Part part)
{
    bool wanted = !sorting->ranks && part.count > 0;
    for (size_t i = 0; !wanted && sorting->ranks && i < sorting->rank_count; i++)
        wanted = sorting->ranks[i] - part.start < part.count;
    return !wanted ||
           sorting->kernels->sort_few(sorting->sorted + part.start, part.numbers, part.count);
}

/* Leaves the lower numbers in `part`, and gives the higher. */
static Part split(const Sorting *sorting, Part *part)
{
    size_t count = part->count;
    const double *from = part->numbers;
    double *result = sorting->sorted + part->start;
    double *to = from == result ? sorting->spare + part->start : result;
    part->numbers = to;
    int levels = 2 + (count > TASK_SIZE / 4) + (count > 4 * TASK_SIZE);
    double pivot = pivot_of(from, count, levels, &(uint64_t){part->start + count});
    part->count = sorting->kernels->partition(to, from, count, pivot, false);
    if (part->count < count)
        return (Part){to + part->count, part->start + part->count, count - part->count};
    /* The pivot is the largest, so those that equal it are done. */
    part->count = sorting->kernels->partition(to, from, count, pivot, true);
    if (to != result)
        memcpy(result + part->count, to + part->count, (count - part->count) * sizeof *to);
    return (Part){0};
}

/* Only the smaller side is a call, which keeps the stack short. */
static bool sort_part(Context *cx, const Sorting *sorting, Part part)
{
    while (!settle(sorting, part)) {
        if (part.count > TASK_SIZE && !keep_going(cx))
            return false;
        Part high = split(sorting, &part);
        bool high_is_smaller = high.count < part.count;
        if (!sort_part(cx, sorting, high_is_smaller ? high : part))
            return false;
        part = high_is_smaller ? part : high;
    }
    return true;
}

/* Each round splits every part, until there are enough for all the threads. The same splits are
 * made whatever their number. */
typedef struct {
    const Sorting *sorting;
    size_t step; /* from one part to the next */
    Part parts[MOST_TASKS];
} Rounds;

static bool split_task(Context *cx, size_t number, void *data)
{
    Rounds *rounds = data;
    Part *part = &rounds->parts[number * rounds->step];
    if (settle(rounds->sorting, *part))
        *part = (Part){0};
    else
        part[rounds->step / 2] = split(rounds->sorting, part);
    return keep_going(cx);
}

static bool sort_task(Context *cx, size_t number, void *data)
{
    const Rounds *rounds = data;
    return sort_part(cx, rounds->sorting, rounds->parts[number * rounds->step]);
}

/* None of the numbers is NaN. */
static bool sort_all(Context *cx, const Sorting *sorting, const double *numbers, size_t count)
{
    Part whole = {numbers, 0, count};
    size_t threads = (size_t)parallel_width(cx), parts = 1;
    if (count < 2 * TASK_SIZE || threads == 1)
        return sort_part(cx, sorting, whole);
    Rounds rounds = {sorting, MOST_TASKS, {whole}};
    for (; parts < least_of(4 * threads, MOST_TASKS); parts *= 2, rounds.step /= 2)
        if (!parallel_for(cx, parts, split_task, &rounds))
            return false;
    return parallel_for(cx, parts, sort_task, &rounds);
}

typedef struct {
    const double *numbers;
    bool descending;
    const size_t *ranks; /* NULL for whole rows */
    size_t rank_count;
    double *out;
    size_t count, length; /* of the rows */
} RowSorting;

static void reverse(double *numbers, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        double first = numbers[i];
        numbers[i] = numbers[count - 1 - i];
        numbers[count - 1 - i] = first;
    }
}

static bool sort_row(Context *cx, const RowSorting *rows, size_t row, double *room)
{
    size_t length = rows->length;
    Sorting sorting = {kernels_for(cx, DOUBLE),
                       rows->ranks ? room + length : rows->out + row * length, room, NULL, 0};
    if (rows->rank_count <= FEW_RANKS) {
        sorting.ranks = rows->ranks;
        sorting.rank_count = rows->rank_count;
    }
    const double *numbers = rows->numbers + row * length;
    size_t known = length;
    if (!sorting.kernels->finite(numbers, length)) {
        known = sorting.kernels->partition(sorting.sorted, numbers, length, INFINITY, false);
        numbers = sorting.sorted;
    }
    if (!sort_all(cx, &sorting, numbers, known))
        return false;
    if (rows->descending)
        reverse(sorting.sorted, known);
    for (size_t i = 0; rows->ranks && i < rows->rank_count; i++)
        rows->out[row * rows->rank_count + i] =
            known == length ? sorting.sorted[rows->ranks[i]] : NAN;
    return true;
}

static size_t rows_per_task(const RowSorting *rows)
{
    return TASK_SIZE / rows->length + 1;
}

static bool rows_task(Context *cx, size_t number, void *data)
{
    const RowSorting *rows = data;
    size_t first = number * rows_per_task(rows);
    double *room = mem_alloc(cx, rows->length, (rows->ranks ? 2 : 1) * sizeof(double));
    bool ok = room != NULL;
    for (size_t row = first; ok && row < least_of(first + rows_per_task(rows), rows->count); row++)
        ok = sort_row(cx, rows, row, room);
    mem_free(room);
    return ok && keep_going(cx);
}

static bool sort_rows(Context *cx, const Shape *shape, RowSorting rows)
{
    if (shape_count(shape) == 0)
        return true;
    rows.length = shape->dims[shape->rank - 1];
    rows.count = shape_count(shape) / rows.length;
    return parallel_for(cx, pieces_of(rows.count, rows_per_task(&rows)), rows_task, &rows);
}

bool sort_numbers(Context *cx, const Tensor *numbers, bool descending, double *sorted)
{
    return sort_rows(cx, &numbers->shape, (RowSorting){numbers->data, descending, .out = sorted});
}

bool sort_partly(Context *cx, const Tensor *numbers, const size_t *ranks, size_t count,
                 double *picked)
{
    return sort_rows(
        cx, &numbers->shape,
        (RowSorting){numbers->data, .ranks = ranks, .rank_count = count, .out = picked});
}

/* Whole numbers in the memory of doubles. From 2^61 to 2^62 they order as those doubles do. */
typedef uint64_t __attribute__((may_alias)) Key;
enum { KEY_BITS = 61 };

/* A whole number that orders as `x` does. */
static Key key_of(double x, bool descending)
{
    Key bits, sign = (Key)1 << 63;
    x = descending ? 0 - x : 0 + x; /* so -0 becomes 0 */
    memcpy(&bits, &x, sizeof bits);
    return isnan(x) ? (sign | 0x7ff8000000000000) : bits ^ (-(bits >> 63) | sign);
}

static int bit_width(Key x)
{
    return x ? 64 - __builtin_clzll(x) : 0;
}

typedef struct {
    Tensor numbers;
    bool descending;
    int position_bits;
} Ranking;

/* Sorts positions by their numbers. Each rides in the low bits of a key, below as many leading bits
 * of its number as fit; the runs that those leave tied are sorted again by the rest. */
static bool rank(Context *cx, const Ranking by, Key *positions, Key *spare, size_t count)
{
    Key low = ~(Key)0, high = 0;
    for (size_t i = 0; i < count; i++) {
        Key key = spare[i] = key_of(tensor_get(&by.numbers, positions[i]), by.descending);
        low = key < low ? key : low;
        high = key > high ? key : high;
        if (!keep_going_at(cx, i))
            return false;
    }
    if (low >= high)
        return true;
    int excess = bit_width(high - low) + by.position_bits - KEY_BITS;
    int dropped = excess > 0 ? excess : 0;
    for (size_t i = 0; i < count; i++)
        positions[i] |= (Key)1 << KEY_BITS | (spare[i] - low) >> dropped << by.position_bits;
    Sorting sorting = {kernels_for(cx, DOUBLE), (double *)positions, (double *)spare, NULL, 0};
    bool ok = sort_all(cx, &sorting, sorting.sorted, count);
    Key mask = ((Key)1 << by.position_bits) - 1;
    for (size_t start = 0, end = 0; ok && start < count; start = end) {
        for (Key last = positions[start] | mask; end < count && positions[end] <= last; end++)
            positions[end] &= mask;
        if (end - start > 1 && dropped > 0)
            ok = rank(cx, by, positions + start, spare, end - start);
    }
    return ok;
}

bool sort_positions(Context *cx, const Tensor *numbers, bool descending, double *positions)
{
    size_t count = shape_count(&numbers->shape);
    Key *keys = (Key *)positions, *spare = mem_alloc(cx, count, sizeof(Key));
    bool ok = spare != NULL;
    for (size_t i = 0; i < count && (ok = ok && keep_going_at(cx, i)); i++)
        keys[i] = i;
    ok = ok && rank(cx, (Ranking){*numbers, descending, bit_width(count)}, keys, spare, count);
    for (size_t i = 0; ok && i < count; i++)
        positions[i] = (double)(int64_t)(keys[i] + 1);
    mem_free(spare);
    return ok;
}
