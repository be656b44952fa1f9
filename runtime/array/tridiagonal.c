/* runtime/array/tridiagonal.c: Householder's reduction, on all cores.
 *
 * One pass over the upper triangle applies a reflection and multiplies by the vector of the next.
 * The vectors are zero at the rows that are done, which therefore stay as they are. */
#include "runtime/array/tridiagonal.h"

#include <string.h>

#include "runtime/array/kernels.h"
#include "runtime/base/pool.h"

enum { MOST_TASKS = 16, SHARED_FROM = 256 /* rows */ };

typedef struct {
    const Kernels *kernels;
    Reflection reflection;
    size_t first; /* of the band that has the first row to change */
    size_t tasks;
    double *products; /* a row for each task */
} Pass;

/* Bands are dealt in turn, and each always to the same task, so that it stays in one cache. */
static bool pass_task(Context *cx, size_t number, void *data)
{
    const Pass *pass = data;
    size_t side = pass->reflection.side;
    double *products = pass->products + number * side;
    memset(products + pass->first, 0, (side - pass->first) * sizeof *products);
    for (size_t row = number * BAND; row < side; row += pass->tasks * BAND)
        if (row >= pass->first)
            pass->kernels->reflect_rows(&pass->reflection, row, products);
    return keep_going(cx);
}

static void add_multiple(const Kernels *kernels, double *to, double times, const double *from,
                         size_t count)
{
    kernels->map[PRIM_MUL_ADD](&(Sweep){
        .rows = 1, .length = count, .out = to, .in = {&times, from, to}, .spread = {true}});
}

/* Gives the w with which reflecting on both sides subtracts v w' + w v', from A v in parts. */
static void find_partner(const Pass *pass, size_t from, double scale, const double *v, double *w)
{
    size_t side = pass->reflection.side, count = side - from;
    double along;
    memset(w, 0, side * sizeof *w);
    for (size_t task = 0; task < pass->tasks; task++)
        add_multiple(pass->kernels, w + from, scale, pass->products + task * side + from, count);
    pass->kernels->multiply(&(Product){
        .left = {w + from, 1, 1, 1}, .right = {v + from, 1, 1, 1}, .inner = count, .out = &along});
    add_multiple(pass->kernels, w + from, -scale / 2 * along, v + from, count);
}

static size_t task_count(size_t n)
{
    size_t tasks = 2;
    while (tasks < MOST_TASKS && tasks * 2 * SHARED_FROM <= n)
        tasks *= 2;
    return tasks;
}

bool tridiagonal_of(Context *cx, Arena *arena, Larfg *larfg, const double *a, size_t n,
                    Tridiagonal *result)
{
    size_t side = pieces_of(n, BAND) * BAND, tasks = task_count(n);
    double *cells = ARENA_NEW(cx, arena, double, (side + 6 + tasks) * side);
    if (!cells)
        return false;
    double *v = cells + side * side, *w = v + side, *next = w + side;
    Tridiagonal t = {n, side, next + side, next + 2 * side, next + 3 * side, cells};
    Pass pass = {.kernels = kernels_for(cx, DOUBLE), .products = t.scales + side};
    for (size_t i = 0; i < n; i++)
        memcpy(cells + i * side, a + i * n, n * sizeof *a);
    for (size_t k = 0; k < n; k++) {
        double *row = cells + k * side;
        add_multiple(pass.kernels, row + k, -v[k], w + k, n - k);
        add_multiple(pass.kernels, row + k, -w[k], v + k, n - k);
        v[k] = w[k] = 0;
        t.diagonal[k] = row[k];
        if (k + 1 == n)
            break;
        larfg(&(int){(int)(n - k - 1)}, row + k + 1, row + k + 2, &(int){1}, &t.scales[k]);
        t.beside[k] = row[k + 1];
        row[k + 1] = 1;
        next[k] = 0;
        memcpy(next + k + 1, row + k + 1, (n - k - 1) * sizeof *row);
        pass.reflection = (Reflection){cells, side, v, w, next};
        pass.first = (k + 1) / BAND * BAND;
        pass.tasks = n - k < SHARED_FROM ? 1 : tasks;
        if (!parallel_for(cx, pass.tasks, pass_task, &pass))
            return false;
        memcpy(v, next, n * sizeof *v);
        find_partner(&pass, k + 1, t.scales[k], v, w);
    }
    *result = t;
    return true;
}
