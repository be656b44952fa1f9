/* runtime/array/factor.c: factorisations by GSL when small, and by LAPACK when large.
 *
 * LAPACK reads a matrix column by column, so it sees the transpose of ours. It is loaded only when
 * needed, because loading takes longer than most scripts do. */
#include "runtime/array/factor.h"

#include <dlfcn.h>
#include <fenv.h>
#include <float.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/array/kernels.h"
#include "runtime/base/memory.h"
#include "runtime/base/pool.h"

enum { LAPACK_FROM = 64, SMALL_SVD_WORK = 4096, LAPACK_BUFFER_BYTES = 128 << 20, PANEL = 256 };

/* Fortran passes everything by address, and then the length of each text. */
typedef void Getrf(int *m, int *n, double *a, int *lda, int *pivots, int *info);
typedef void Getrs(char *trans, int *n, int *columns, double *a, int *lda, int *pivots, double *b,
                   int *ldb, int *info, size_t);
typedef void Potrf(char *uplo, int *n, double *a, int *lda, int *info, size_t);
typedef void Trsm(char *side, char *uplo, char *trans, char *unit, int *m, int *n, double *alpha,
                  double *a, int *lda, double *b, int *ldb, size_t, size_t, size_t, size_t);
typedef void Gemm(char *trans_a, char *trans_b, int *m, int *n, int *k, double *alpha, double *a,
                  int *lda, double *b, int *ldb, double *beta, double *c, int *ldc, size_t, size_t);
typedef void Syrk(char *uplo, char *trans, int *n, int *k, double *alpha, double *a, int *lda,
                  double *beta, double *c, int *ldc, size_t, size_t);
typedef void Syevd(char *job, char *uplo, int *n, double *a, int *lda, double *values, double *work,
                   int *lwork, int *iwork, int *liwork, int *info, size_t, size_t);
typedef void Sytrd(char *uplo, int *n, double *a, int *lda, double *diagonal, double *beside,
                   double *tau, double *work, int *lwork, int *info, size_t);
typedef void Stemr(char *job, char *range, int *n, double *diagonal, double *beside, double *low,
                   double *high, int *first, int *last, int *found, double *values, double *vectors,
                   int *ldz, int *room, int *support, int *relative, double *work, int *lwork,
                   int *iwork, int *liwork, int *info, size_t, size_t);
typedef void Ormtr(char *side, char *uplo, char *trans, int *m, int *n, double *a, int *lda,
                   double *tau, double *c, int *ldc, double *work, int *lwork, int *info, size_t,
                   size_t, size_t);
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

/* A pivot is as good as zero if rounding in the terms that it was left from could explain it. That
 * test does not depend on the scale of rows or columns. */
static bool pivots_are_sound(const double *lu, size_t n)
{
    for (size_t k = 0; k < n; k++) {
        double terms = 0;
        for (size_t j = 0; j < k; j++)
            terms += fabs(lu[k * n + j] * lu[j * n + k]);
        if (!(fabs(lu[k * n + k]) > (double)n * DBL_EPSILON * terms))
            return false;
    }
    return true;
}

static double diagonal_product(const double *lu, size_t n, int sign)
{
    double fraction = sign;
    int exponent = 0; /* kept apart, so that only the result can overflow */
    for (size_t k = 0; k < n; k++) {
        int more;
        fraction = frexp(fraction * lu[k * n + k], &more);
        exponent += more;
        if (fraction == 0)
            return 0;
    }
    return ldexp(fraction, exponent);
}

/* Two at a time, which the compiler turns into vectors. */
static inline void subtract_multiple(double *restrict row, double times,
                                     const double *restrict other, size_t count)
{
    if (count % 2)
        row[count - 1] -= times * other[count - 1];
    for (size_t j = 0; j + 1 < count; j += 2) {
        row[j] -= times * other[j];
        row[j + 1] -= times * other[j + 1];
    }
}

static void swap_rows(double *cells, size_t width, size_t first, size_t second)
{
    for (size_t j = 0; j < width; j++) {
        double held = cells[first * width + j];
        cells[first * width + j] = cells[second * width + j];
        cells[second * width + j] = held;
    }
}

/* Gaussian elimination with the largest pivot of each column. Unlike GSL's, it allocates nothing,
 * so a saved model may use it. */
static bool small_solve(double *a, size_t n, double *b, size_t columns, int *sign)
{
    for (size_t k = 0; k < n; k++) {
        size_t best = k;
        for (size_t i = k + 1; i < n; i++)
            best = fabs(a[i * n + k]) > fabs(a[best * n + k]) ? i : best;
        if (best != k) {
            swap_rows(a, n, k, best);
            swap_rows(b, columns, k, best);
            *sign = -*sign;
        }
        for (size_t i = k + 1; i < n && a[k * n + k] != 0; i++) {
            double times = a[i * n + k] /= a[k * n + k];
            subtract_multiple(a + i * n + k + 1, times, a + k * n + k + 1, n - k - 1);
            if (columns > 0)
                subtract_multiple(b + i * columns, times, b + k * columns, columns);
        }
    }
    if (!pivots_are_sound(a, n))
        return false;
    for (size_t k = columns ? n : 0; k-- > 0;) {
        for (size_t j = 0; j < columns; j++)
            b[k * columns + j] /= a[k * n + k];
        for (size_t i = 0; i < k; i++)
            subtract_multiple(b + i * columns, a[i * n + k], b + k * columns, columns);
    }
    return true;
}

static bool large_solve(Context *cx, double *a, size_t n, double *b, size_t columns, int *sign,
                        bool *sound)
{
    Getrf *getrf = lapack(cx, "dgetrf_", n * n);
    Getrs *getrs = getrf ? lapack(cx, "dgetrs_", n * columns) : NULL;
    int *pivots = getrs ? NEW(cx, int, n) : NULL;
    double *flipped = pivots ? NEW(cx, double, n *columns) : NULL;
    if (flipped) {
        int side = (int)n, count = (int)columns, info;
        getrf(&side, &side, a, &side, pivots, &info);
        for (int k = 0; k < side; k++)
            *sign = pivots[k] == k + 1 ? *sign : -*sign;
        *sound = pivots_are_sound(a, n);
        if (*sound && columns > 0) {
            flip(cx, flipped, b, n, columns);
            getrs("T", &side, &count, a, &side, pivots, flipped, &side, &info, 1);
            flip(cx, b, flipped, columns, n);
        }
    }
    bool ok = flipped != NULL;
    mem_free(pivots);
    mem_free(flipped);
    return ok;
}

bool factor_solve(Context *cx, double *a, size_t n, double *b, size_t columns, double *det,
                  bool *sound)
{
    int sign = 1;
    if (n < LAPACK_FROM)
        *sound = small_solve(a, n, b, columns, &sign);
    else if (!large_solve(cx, a, n, b, columns, &sign, sound))
        return false;
    *det = diagonal_product(a, n, sign);
    return true;
}

/* A panel of columns of a Cholesky factor, whose square on the diagonal is done. */
typedef struct {
    Trsm *trsm;
    Gemm *gemm;
    Syrk *syrk;
    double *corner; /* of that square */
    int step;
    size_t below; /* rows, of which a task takes PANEL */
} Panel;

static bool finish_panel_task(Context *cx, size_t number, void *data)
{
    Panel *p = data;
    int width = PANEL, height = (int)least_of(PANEL, p->below - number * PANEL);
    double *rows = p->corner + (number + 1) * PANEL * (size_t)p->step;
    p->trsm("L", "U", "T", "N", &width, &height, &(double){1}, p->corner, &p->step, rows, &p->step,
            1, 1, 1, 1);
    return keep_going(cx);
}

/* The last rows have most to do, so they go first. */
static bool subtract_panel_task(Context *cx, size_t number, void *data)
{
    Panel *p = data;
    size_t first = (pieces_of(p->below, PANEL) - 1 - number) * PANEL;
    int width = PANEL, height = (int)least_of(PANEL, p->below - first), before = (int)first;
    double *top = p->corner + PANEL * (size_t)p->step, *rows = top + first * (size_t)p->step;
    double one = 1, minus_one = -1;
    p->gemm("T", "N", &before, &height, &width, &minus_one, top, &p->step, rows, &p->step, &one,
            rows + PANEL, &p->step, 1, 1);
    p->syrk("U", "T", &height, &width, &minus_one, rows, &p->step, &one, rows + PANEL + first,
            &p->step, 1, 1);
    return keep_going(cx);
}

static bool large_cholesky(Context *cx, double *a, size_t n, int *info)
{
    Panel p = {.step = (int)n};
    Potrf *potrf = lapack(cx, "dpotrf_", n * n);
    bool ok = potrf && (p.trsm = lapack(cx, "dtrsm_", 0)) && (p.gemm = lapack(cx, "dgemm_", 0)) &&
              (p.syrk = lapack(cx, "dsyrk_", 0));
    for (size_t k = 0; ok && *info == 0 && k < n; k += PANEL) {
        int width = (int)least_of(PANEL, n - k);
        p.corner = a + k * n + k;
        p.below = n - k - (size_t)width;
        potrf("U", &width, p.corner, &p.step, info, 1);
        size_t tasks = pieces_of(p.below, PANEL);
        ok = *info != 0 || (parallel_for(cx, tasks, finish_panel_task, &p) &&
                            parallel_for(cx, tasks, subtract_panel_task, &p));
    }
    return ok;
}

bool factor_cholesky(Context *cx, double *a, size_t n, bool *sound)
{
    int info = 0;
    if (n < LAPACK_FROM) {
        gsl_matrix matrix = gsl_matrix_view_array(a, n, n).matrix;
        info = gsl_linalg_cholesky_decomp1(&matrix);
    } else if (!large_cholesky(cx, a, n, &info)) {
        return false;
    }
    for (size_t i = 0; i < n; i++)
        memset(a + i * n + i + 1, 0, (n - i - 1) * sizeof *a);
    *sound = info == 0;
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

/* Each gives the values rising, and their vectors as the rows of the matrix that it returns. */
static const double *all_eigen(Context *cx, Arena *arena, double *a, size_t n, double *rising)
{
    Syevd *syevd = lapack(cx, "dsyevd_", n * n);
    if (!syevd)
        return NULL;
    int side = (int)n, lwork = 1 + 70 * side + 2 * side * side, liwork = 3 + 5 * side, info = 0;
    double *work = ARENA_NEW(cx, arena, double, (size_t)lwork);
    int *iwork = ARENA_NEW(cx, arena, int, (size_t)liwork);
    if (!arena->failed)
        syevd("V", "L", &side, a, &side, rising, work, &lwork, iwork, &liwork, &info, 1, 1);
    return !arena->failed && converged(cx, info) ? a : NULL;
}

/* The steps of dsyevr, but without the slow bisection that it takes for a part of the values. It
 * keeps `a`, and also gives NULL, with no error, for the rare matrix that dstemr gives up on. */
static const double *some_eigen(Context *cx, Arena *arena, const double *a, size_t n, size_t count,
                                double *rising)
{
    Sytrd *sytrd = lapack(cx, "dsytrd_", n * n);
    Stemr *stemr = sytrd ? lapack(cx, "dstemr_", 0) : NULL;
    Ormtr *ormtr = stemr ? lapack(cx, "dormtr_", 0) : NULL;
    int side = (int)n, wanted = (int)count, first = side - wanted + 1, lwork = 140 * side,
        liwork = 10 * side, found = 0, info = 0;
    double *reduced = ARENA_NEW(cx, arena, double, n *(n + 3) + (size_t)lwork);
    double *rows = ARENA_NEW(cx, arena, double, count *n), unused = 0;
    int *iwork = ARENA_NEW(cx, arena, int, (size_t)liwork + 2 * n);
    arena->failed |= !ormtr;
    if (!ormtr || arena->failed)
        return NULL;
    double *diagonal = reduced + n * n, *beside = diagonal + n, *tau = beside + n, *work = tau + n;
    memcpy(reduced, a, n * n * sizeof *a);
    sytrd("L", &side, reduced, &side, diagonal, beside, tau, work, &lwork, &info, 1);
    stemr("V", "I", &side, diagonal, beside, &unused, &unused, &first, &side, &found, rising, rows,
          &side, &wanted, iwork + liwork, &(int){0}, work, &lwork, iwork, &liwork, &info, 1, 1);
    if (info || found != wanted)
        return NULL;
    ormtr("L", "L", "N", &side, &wanted, reduced, &side, tau, rows, &side, work, &lwork, &info, 1,
          1, 1);
    return rows;
}

bool factor_eigen(Context *cx, double *a, size_t n, size_t count, double *values, double *vectors)
{
    if (n < LAPACK_FROM && suits_small_eigen(a, n))
        return small_eigen(cx, a, n, count, values, vectors);
    Arena arena = {0};
    double *rising = ARENA_NEW(cx, &arena, double, n);
    const double *rows =
        n >= LAPACK_FROM && count <= n / 4 ? some_eigen(cx, &arena, a, n, count, rising) : NULL;
    size_t found = rows ? count : n;
    if (!rows && !arena.failed)
        rows = all_eigen(cx, &arena, a, n, rising);
    for (size_t j = 0; rows && j < count; j++)
        values[j] = rising[found - 1 - j];
    for (size_t i = 0; rows && i < n; i++)
        for (size_t j = 0; j < count; j++)
            vectors[i * count + j] = rows[(found - 1 - j) * n + i];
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
