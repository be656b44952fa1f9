/* runtime/array/factor.c: factorisations by the kernels or GSL when small, and with LAPACK when
 * large.
 *
 * LAPACK reads a matrix column by column, so it sees the transpose of ours. It is loaded only when
 * needed, because loading takes longer than most scripts do. */
#include "runtime/array/factor.h"

#include <dlfcn.h>
#include <fenv.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/array/primitive.h"
#include "runtime/array/tridiagonal.h"
#include "runtime/base/pool.h"

enum { LAPACK_FROM = 64, SMALL_SVD_WORK = 4096, LAPACK_BUFFER_BYTES = 128 << 20 };

/* Fortran passes everything by address, and then the length of each text. */
typedef void Getrf(int *m, int *n, double *a, int *lda, int *pivots, int *info);
typedef void Getrs(char *trans, int *n, int *columns, double *a, int *lda, int *pivots, double *b,
                   int *ldb, int *info, size_t);
typedef void Laswp(int *n, double *a, int *lda, int *first, int *last, int *pivots, int *step);
typedef void Trsm(char *side, char *uplo, char *trans, char *unit, int *m, int *n, double *alpha,
                  double *a, int *lda, double *b, int *ldb, size_t, size_t, size_t, size_t);
typedef void Gemm(char *trans_a, char *trans_b, int *m, int *n, int *k, double *alpha, double *a,
                  int *lda, double *b, int *ldb, double *beta, double *c, int *ldc, size_t, size_t);
typedef void Stedc(char *job, int *n, double *diagonal, double *beside, double *vectors, int *ldz,
                   double *work, int *lwork, int *iwork, int *liwork, int *info, size_t);
typedef void Stemr(char *job, char *range, int *n, double *diagonal, double *beside, double *low,
                   double *high, int *first, int *last, int *found, double *values, double *vectors,
                   int *ldz, int *room, int *support, int *relative, double *work, int *lwork,
                   int *iwork, int *liwork, int *info, size_t, size_t);
typedef void Larft(char *direction, char *storage, int *n, int *k, double *v, int *ldv, double *tau,
                   double *t, int *ldt, size_t, size_t);
typedef void Gemqrt(char *side, char *trans, int *m, int *n, int *k, int *nb, double *v, int *ldv,
                    double *t, int *ldt, double *c, int *ldc, double *work, int *info, size_t,
                    size_t);
typedef void Gesdd(char *job, int *m, int *n, double *a, int *lda, double *values, double *u,
                   int *ldu, double *vt, int *ldvt, double *work, int *lwork, int *iwork, int *info,
                   size_t);

/* OpenBLAS would ask for ever for a buffer that the system refuses. */
static bool has_room_for_buffers(Context *cx)
{
    size_t bytes = (size_t)parallel_width(cx) * LAPACK_BUFFER_BYTES;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room == MAP_FAILED ? fail_no_memory(cx, bytes) : munmap(room, bytes) == 0;
}

/* `cells` is the size of the largest array that the routine will be given, or 0 if an earlier call
 * has told. */
static void *lapack(Context *cx, const char *name, size_t cells)
{
    if (cells > INT_MAX / 8) {
        fail(cx, "a matrix of %zu entries is too large to factorise", cells);
        return NULL;
    }
    if (!keep_going(cx) || !mem_charge(cx, LAPACK_BUFFER_BYTES))
        return NULL;
    mem_refund(cx->runtime, LAPACK_BUFFER_BYTES);
    void *library = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    void (*set_threads)(int) = library ? dlsym(library, "openblas_set_num_threads") : NULL;
    void *routine = set_threads ? dlsym(library, name) : NULL;
    if (routine)
        set_threads(1);
    else
        fail(cx, "a matrix this large needs OpenBLAS: %s", dlerror());
    if (library)
        dlclose(library);
    return routine && (cells == 0 || has_room_for_buffers(cx)) ? routine : NULL;
}

static void flip(const Context *cx, double *out, const double *in, size_t rows, size_t columns)
{
    kernels_for(cx, DOUBLE)->transpose(out, rows, in, columns, rows, columns);
}

size_t factor_lanes(const Context *cx, size_t n)
{
    return n < LAPACK_FROM ? kernels_for(cx, DOUBLE)->lanes : 1;
}

static double diagonal_product(const Systems *lu, size_t lane, double sign)
{
    double fraction = sign;
    int exponent = 0; /* kept apart, so that only the result can overflow */
    for (size_t k = 0; k < lu->n; k++) {
        double pivot = lu->a[(k * lu->n + k) * lu->lanes + lane];
        if (pivot == 0)
            return 0;
        if (!isnormal(fraction * pivot)) {
            int own, more;
            fraction = frexp(fraction, &own);
            pivot = frexp(pivot, &more);
            exponent += own + more;
        }
        fraction *= pivot;
    }
    return exponent ? ldexp(fraction, exponent) : fraction;
}

/* An LU factorisation, in LAPACK's columns, of which the panel from `first` has just been done. */
typedef struct {
    Laswp *laswp;
    Trsm *trsm;
    Gemm *gemm;
    double *a;
    int *pivots;
    int n, width, first, done; /* `done` is where the panel ends */
} Panels;

/* Later panels have more to do, so the first half of the tasks take every second one. */
static bool update_panel_task(Context *cx, size_t number, void *data)
{
    Panels *p = data;
    size_t count = pieces_of((size_t)p->n, (size_t)p->width), half = pieces_of(count, 2);
    int start = p->width * (int)(number < half ? 2 * number : 2 * (number - half) + 1);
    int width = p->n - start < p->width ? p->n - start : p->width, below = p->n - p->done;
    double *columns = p->a + (size_t)start * (size_t)p->n, one = 1, minus_one = -1;
    double *panel = p->a + (size_t)p->first * (size_t)p->n;
    if (start != p->first)
        p->laswp(&width, columns, &p->n, &(int){p->first + 1}, &p->done, p->pivots, &(int){1});
    if (start > p->first) {
        p->trsm("L", "L", "N", "U", &p->width, &width, &one, panel + p->first, &p->n,
                columns + p->first, &p->n, 1, 1, 1, 1);
        p->gemm("N", "N", &below, &width, &p->width, &minus_one, panel + p->done, &p->n,
                columns + p->first, &p->n, &one, columns + p->done, &p->n, 1, 1);
    }
    return keep_going(cx);
}

/* A matrix that is not worth sharing is one panel. */
static int panel_width(int n)
{
    return n < 256 ? n : n < 1024 ? 48 : n < 2048 ? 96 : 192;
}

static bool large_eliminate(Context *cx, double *a, size_t n, int *pivots)
{
    Panels p = {.a = a, .pivots = pivots, .n = (int)n, .width = panel_width((int)n)};
    Getrf *getrf = lapack(cx, "dgetrf_", n * n);
    bool ok = getrf && (p.laswp = lapack(cx, "dlaswp_", 0)) && (p.trsm = lapack(cx, "dtrsm_", 0)) &&
              (p.gemm = lapack(cx, "dgemm_", 0));
    for (; ok && p.first < p.n; p.first = p.done) {
        int height = p.n - p.first, width = height < p.width ? height : p.width, info;
        getrf(&height, &width, a + (size_t)p.first * (n + 1), &p.n, pivots + p.first, &info);
        for (; p.done < p.first + width; p.done++)
            pivots[p.done] += p.first;
        ok = parallel_for(cx, pieces_of(n, (size_t)p.width), update_panel_task, &p);
    }
    return ok;
}

static bool large_solve(Context *cx, const Systems *s, double *sign)
{
    Getrs *getrs = lapack(cx, "dgetrs_", s->n * s->columns);
    int *pivots = getrs ? NEW(cx, int, s->n) : NULL;
    double *flipped = pivots ? NEW(cx, double, s->n * s->columns) : NULL;
    int side = (int)s->n, count = (int)s->columns, info;
    bool ok = flipped && large_eliminate(cx, s->a, s->n, pivots);
    *sign = 1;
    for (int k = 0; ok && k < side; k++)
        *sign = pivots[k] == k + 1 ? *sign : -*sign;
    if (ok && count > 0) {
        flip(cx, flipped, s->b, s->n, s->columns);
        getrs("T", &side, &count, s->a, &side, pivots, flipped, &side, &info, 1);
        flip(cx, s->b, flipped, s->columns, s->n);
    }
    mem_free(pivots);
    mem_free(flipped);
    return ok;
}

/* A small matrix needs no memory, so a saved model may solve with it. */
static bool eliminate(Context *cx, const Systems *systems, double *signs)
{
    if (systems->n >= LAPACK_FROM)
        return large_solve(cx, systems, signs);
    kernels_for(cx, DOUBLE)->eliminate(systems, signs);
    return true;
}

bool factor_solve(Context *cx, const Systems *systems, bool *sound)
{
    double signs[MOST_SYSTEMS];
    if (!eliminate(cx, systems, signs))
        return false;
    kernels_for(cx, DOUBLE)->judge_pivots(systems, sound);
    return true;
}

bool factor_det(Context *cx, const Systems *systems, double *dets)
{
    if (!eliminate(cx, systems, dets))
        return false;
    for (size_t lane = 0; lane < systems->lanes; lane++)
        dets[lane] = diagonal_product(systems, lane, dets[lane]);
    return true;
}

/* Moves the upper triangle of a square on the diagonal to the lower. */
static void turn_down(const Systems *s, size_t first, size_t end)
{
    size_t n = s->n, lanes = s->lanes;
    for (size_t i = first; i < end; i++)
        for (size_t j = first; j < i; j++) {
            double *below = s->a + (i * n + j) * lanes, *above = s->a + (j * n + i) * lanes;
            for (size_t lane = 0; lane < lanes; lane++) {
                below[lane] = above[lane];
                above[lane] = 0;
            }
        }
}

/* Adds the products of the factor's rows from `first` to the rows from `middle` to `end`, and turns
 * down the block that is above those. Rows that lie a large power of two apart evict one another
 * from the cache, so there the product reads a copy of the block. */
static bool pass_down(Context *cx, const Systems *s, size_t first, size_t middle, size_t end)
{
    enum { CLASHING_STEP = 256 };
    const Kernels *kernels = kernels_for(cx, DOUBLE);
    size_t n = s->n, done = middle - first, later = end - middle;
    double *above = s->a + first * n + middle, *below = s->a + middle * n + first, *copy = NULL;
    Product product = {.left = {below, later, n, 1},
                       .right = {above, n - middle, 1, n},
                       .inner = done,
                       .out = s->a + middle * (n + 1),
                       .out_step = n,
                       .add = true};
    kernels->transpose(below, n, above, n, done, later);
    if (n % CLASHING_STEP == 0) {
        product.left.step = done + CACHE_LINE_BYTES / sizeof *copy;
        if (!(product.left.data = copy = NEW(cx, double, later *product.left.step)))
            return false;
        kernels->transpose(copy, product.left.step, above, n, done, later);
    }
    bool ok = product_run(cx, kernels, &product);
    mem_free(copy);
    for (size_t i = 0; i < done; i++)
        memset(above + i * n, 0, later * sizeof *above);
    return ok;
}

/* Works out some rows of the upper factor, and turns their square on the diagonal down. They are
 * split until they are few, so that nearly all the work is in products. These waste half of the
 * later rows' square, which is why that is kept small. */
static bool root_rows(Context *cx, const Systems *s, size_t first, size_t end)
{
    enum { FEW_ROWS = 16, MOST_LATER_ROWS = 192 };
    const Kernels *kernels = kernels_for(cx, DOUBLE);
    if (end - first <= FEW_ROWS || s->lanes > 1) {
        kernels->root_rows(s, first, end);
        turn_down(s, first, end);
        return true;
    }
    size_t n = s->n, later = least_of((end - first) / 2, least_of(MOST_LATER_ROWS, n / 6));
    size_t middle = first + most_of((end - first - later) / FEW_ROWS, 1) * FEW_ROWS;
    return root_rows(cx, s, first, middle) && pass_down(cx, s, first, middle, end) &&
           root_rows(cx, s, middle, end);
}

bool factor_cholesky(Context *cx, const Systems *systems, bool *sound)
{
    double *a = systems->a;
    size_t n = systems->n, lanes = systems->lanes;
    kernels_for(cx, DOUBLE)
        ->map[PRIM_NEG](&(Sweep){.rows = 1, .length = n * n * lanes, .out = a, .in = {a}});
    if (!root_rows(cx, systems, 0, n))
        return false;
    /* A pivot that is not positive leaves NaN or minus infinity in all the later ones. */
    for (size_t lane = 0; lane < lanes; lane++)
        sound[lane] = a[(n * n - 1) * lanes + lane] > 0;
    return true;
}

static bool converged(Context *cx, int info)
{
    return info == 0 || fail(cx, "the factorisation did not converge");
}

/* GSL's iteration has no limit. Where the tridiagonal form has entries near underflow, as that of a
 * matrix of low rank may, it can run for ever, or give vectors that are not orthogonal. */
static bool suits_small_eigen(const double *a, size_t n)
{
    if (n < 2)
        return true;
    double copy[LAPACK_FROM * LAPACK_FROM], room[LAPACK_FROM], largest = 0;
    gsl_matrix reduced = gsl_matrix_view_array(memcpy(copy, a, n * n * sizeof *a), n, n).matrix;
    gsl_vector factors = gsl_vector_view_array(room, n - 1).vector;
    gsl_linalg_symmtd_decomp(&reduced, &factors);
    for (size_t i = 0; i < n * n; i++)
        largest = fmax(largest, fabs(a[i]));
    for (size_t i = 1; i < n; i++) {
        double beside = fabs(copy[i * n + i - 1]);
        if (beside != 0 && !(beside > 1e-60 * largest))
            return false;
    }
    return true;
}

static bool small_eigen(Context *cx, double *a, size_t n, size_t count, double *values,
                        double *vectors)
{
    double room[5][LAPACK_FROM], all[LAPACK_FROM * LAPACK_FROM];
    gsl_eigen_symmv_workspace work = {n, room[0], room[1], room[2], room[3]};
    gsl_matrix matrix = gsl_matrix_view_array(a, n, n).matrix;
    gsl_matrix columns = gsl_matrix_view_array(all, n, n).matrix;
    gsl_vector diagonal = gsl_vector_view_array(room[4], n).vector;
    int info = gsl_eigen_symmv(&matrix, &diagonal, &columns, &work);
    gsl_eigen_symmv_sort(&diagonal, &columns, GSL_EIGEN_SORT_VAL_DESC);
    memcpy(values, room[4], count * sizeof *values);
    for (size_t i = 0; i < n; i++)
        memcpy(vectors + i * count, all + i * n, count * sizeof *vectors);
    return converged(cx, info);
}

/* Each gives the values rising, and the vectors of the tridiagonal form as the rows of the matrix
 * that it returns. */
static double *all_eigen(Context *cx, Arena *arena, const Tridiagonal *t, double *rising)
{
    Stedc *stedc = lapack(cx, "dstedc_", 0);
    if (!stedc)
        return NULL;
    int side = (int)t->n, lwork = 1 + 4 * side + side * side, liwork = 3 + 5 * side, info = 0;
    double *rows = ARENA_NEW(cx, arena, double, t->n * t->n + (size_t)lwork);
    int *iwork = ARENA_NEW(cx, arena, int, (size_t)liwork);
    if (arena->failed)
        return NULL;
    memcpy(rising, t->diagonal, t->n * sizeof *rising);
    stedc("I", &side, rising, t->beside, rows, &side, rows + t->n * t->n, &lwork, iwork, &liwork,
          &info, 1);
    return converged(cx, info) ? rows : NULL;
}

/* It keeps `t`, and also gives NULL, with no error, for the rare matrix that dstemr gives up on. */
static double *some_eigen(Context *cx, Arena *arena, const Tridiagonal *t, size_t count,
                          double *rising)
{
    Stemr *stemr = lapack(cx, "dstemr_", 0);
    size_t n = t->n;
    int side = (int)n, wanted = (int)count, first = side - wanted + 1, lwork = 18 * side,
        liwork = 10 * side, found = 0, info = 0;
    double *rows = ARENA_NEW(cx, arena, double, (count + 2) * n + (size_t)lwork), unused = 0;
    int *iwork = ARENA_NEW(cx, arena, int, (size_t)liwork + 2 * n);
    arena->failed |= !stemr;
    if (!stemr || arena->failed)
        return NULL;
    double *diagonal = memcpy(rows + count * n, t->diagonal, n * sizeof *rows);
    double *beside = memcpy(diagonal + n, t->beside, n * sizeof *rows);
    stemr("V", "I", &side, diagonal, beside, &unused, &unused, &first, &side, &found, rising, rows,
          &side, &wanted, iwork + liwork, &(int){0}, beside + n, &lwork, iwork, &liwork, &info, 1,
          1);
    return info || found != wanted ? NULL : rows;
}

/* The reflections of a tridiagonal form are joined in groups, and then turn its vectors into those
 * of the matrix. dormtr does both, but may write to the reflections, so tasks could not share it.
 */
enum { GROUP = 32, MOST_TURNED = 256 };
typedef struct {
    Larft *larft;
    Gemqrt *gemqrt;
    const Tridiagonal *t;
    double *joined, *rows;
    size_t count, piece;
} Turn;

static bool join_task(Context *cx, size_t number, void *data)
{
    const Turn *turn = data;
    const Tridiagonal *t = turn->t;
    size_t first = number * GROUP;
    int length = (int)(t->n - 1 - first), count = length < GROUP ? length : GROUP;
    turn->larft("F", "C", &length, &count, t->reflections + first * (t->step + 1) + 1,
                &(int){(int)t->step}, t->scales + first, turn->joined + first * GROUP,
                &(int){GROUP}, 1, 1);
    return keep_going(cx);
}

static bool turn_task(Context *cx, size_t number, void *data)
{
    const Turn *turn = data;
    const Tridiagonal *t = turn->t;
    double work[GROUP * MOST_TURNED];
    size_t first = number * turn->piece;
    int length = (int)t->n - 1, count = (int)least_of(turn->piece, turn->count - first), info;
    turn->gemqrt("L", "N", &length, &count, &length, &(int){length < GROUP ? length : GROUP},
                 t->reflections + 1, &(int){(int)t->step}, turn->joined, &(int){GROUP},
                 turn->rows + first * t->n + 1, &(int){(int)t->n}, work, &info, 1, 1);
    return keep_going(cx);
}

static bool turn_back(Context *cx, Arena *arena, const Tridiagonal *t, double *rows, size_t count)
{
    Turn turn = {.t = t, .rows = rows, .count = count};
    turn.piece = pieces_of(count, 2 * pieces_of(count, 2 * MOST_TURNED));
    return (turn.larft = lapack(cx, "dlarft_", 0)) && (turn.gemqrt = lapack(cx, "dgemqrt_", 0)) &&
           (turn.joined = ARENA_NEW(cx, arena, double, t->n *GROUP)) &&
           parallel_for(cx, pieces_of(t->n - 1, GROUP), join_task, &turn) &&
           parallel_for(cx, pieces_of(count, turn.piece), turn_task, &turn);
}

/* The last `count` values go to the start of `rising`, and their vectors are the result's rows. */
static double *large_eigen(Context *cx, Arena *arena, const double *a, size_t n, size_t count,
                           double *rising)
{
    Tridiagonal t;
    Larfg *larfg = lapack(cx, "dlarfg_", n * n);
    if (!larfg || !tridiagonal_of(cx, arena, larfg, a, n, &t))
        return NULL;
    double *rows =
        n >= LAPACK_FROM && count <= n / 4 ? some_eigen(cx, arena, &t, count, rising) : NULL;
    if (!rows && !arena->failed && (rows = all_eigen(cx, arena, &t, rising))) {
        rows += (n - count) * n;
        memmove(rising, rising + n - count, count * sizeof *rising);
    }
    return rows && turn_back(cx, arena, &t, rows, count) ? rows : NULL;
}

bool factor_eigen(Context *cx, double *a, size_t n, size_t count, double *values, double *vectors)
{
    if (n < LAPACK_FROM && suits_small_eigen(a, n))
        return small_eigen(cx, a, n, count, values, vectors);
    Arena arena = {0};
    double *rising = ARENA_NEW(cx, &arena, double, n);
    const double *rows = rising ? large_eigen(cx, &arena, a, n, count, rising) : NULL;
    for (size_t j = 0; rows && j < count; j++)
        values[j] = rising[count - 1 - j];
    for (size_t i = 0; rows && i < n; i++)
        for (size_t j = 0; j < count; j++)
            vectors[i * count + j] = rows[(count - 1 - j) * n + i];
    arena_free(&arena);
    return rows != NULL;
}

/* Whether it succeeded, and if not `a` is as it was. GSL's reflections lose their orthogonality
 * when they underflow, as they do in a matrix of low rank. */
static bool small_svd(double *a, size_t rows, size_t columns, double *values, double *v)
{
    double copy[SMALL_SVD_WORK], room[LAPACK_FROM];
    gsl_matrix left =
        gsl_matrix_view_array(memcpy(copy, a, rows * columns * sizeof *a), rows, columns).matrix;
    gsl_matrix right = gsl_matrix_view_array(v, columns, columns).matrix;
    gsl_vector diagonal = gsl_vector_view_array(values, columns).vector;
    gsl_vector work = gsl_vector_view_array(room, columns).vector;
    feclearexcept(FE_UNDERFLOW);
    if (gsl_linalg_SV_decomp(&left, &right, &diagonal, &work) || fetestexcept(FE_UNDERFLOW))
        return false;
    memcpy(a, copy, rows * columns * sizeof *a);
    if (columns == 1 && values[0] == 0) /* GSL leaves a column of zeros as it is */
        a[0] = 1;
    return true;
}

/* LAPACK is much faster on a tall matrix than on a wide one, so it is given ours column by column.
 */
bool factor_svd(Context *cx, double *a, size_t rows, size_t columns, double *values, double *v)
{
    if (rows * columns * columns <= SMALL_SVD_WORK && small_svd(a, rows, columns, values, v))
        return true;
    Gesdd *gesdd = lapack(cx, "dgesdd_", rows * columns);
    if (!gesdd)
        return false;
    int m = (int)rows, n = (int)columns, lwork = -1, info = 0;
    Arena arena = {0};
    double *flipped = ARENA_NEW(cx, &arena, double, rows *columns);
    int *iwork = ARENA_NEW(cx, &arena, int, 8 * columns);
    double wanted = 0; /* the first call only asks how much room the second needs */
    if (!arena.failed)
        gesdd("S", &m, &n, flipped, &m, values, a, &m, v, &n, &wanted, &lwork, iwork, &info, 1);
    lwork = (int)wanted;
    double *work = ARENA_NEW(cx, &arena, double, (size_t)lwork);
    bool ok = !arena.failed;
    if (ok) {
        flip(cx, flipped, a, rows, columns);
        gesdd("S", &m, &n, flipped, &m, values, a, &m, v, &n, work, &lwork, iwork, &info, 1);
        flip(cx, flipped, a, columns, rows);
        memcpy(a, flipped, rows * columns * sizeof *a);
    }
    arena_free(&arena);
    return ok && converged(cx, info);
}
