/* runtime/solve/halfspace/linear_program.c: the only file that calls GLPK.
 *
 * GLPK prints, and aborts when memory runs out, unless it is hooked. Every call therefore goes
 * through guarded(), whose hook jumps back. All of the thread's GLPK state must then be dropped, so
 * a thread holds one program at a time. That state is a thread's own only in a GLPK built with
 * thread-local storage, as Debian's is. */
#include "runtime/solve/halfspace/linear_program.h"

#include <glpk.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>

enum { SLICE_PIVOTS = 200, BYTES_PER_ENTRY = 160, BYTES_PER_LINE = 400, PIVOTS_PER_LINE = 50 };

struct LinearProgram {
    Runtime *runtime;
    glp_prob *problem;
    bool owns_environment; /* else the host program uses GLPK on this thread too */
    size_t count, charged;
    int *indices; /* a row as GLPK takes it, from 1 */
    double *values;
    jmp_buf escape;
};

typedef void Call(LinearProgram *program, void *data);

static void escape(void *program)
{
    longjmp(((LinearProgram *)program)->escape, 1);
}

static int swallow(void *info, const char *text)
{
    (void)info, (void)text;
    return 1;
}

static bool guarded(Context *cx, LinearProgram *program, Call *call, void *data)
{
    if (setjmp(program->escape)) {
        glp_free_env();
        program->problem = NULL;
        program->owns_environment = false;
        return fail(cx, "the linear program could not be solved: GLPK ran out of memory or failed");
    }
    glp_term_hook(swallow, NULL);
    glp_error_hook(escape, program);
    call(program, data);
    glp_error_hook(NULL, NULL);
    glp_term_hook(NULL, NULL);
    return true;
}

static bool charge(Context *cx, LinearProgram *program, size_t bytes)
{
    if (!mem_charge(cx, bytes))
        return false;
    program->charged += bytes;
    return true;
}

static int kind_of(Range range)
{
    if (range.low == -INFINITY)
        return range.high == INFINITY ? GLP_FR : GLP_UP;
    return range.high == INFINITY ? GLP_LO : range.low == range.high ? GLP_FX : GLP_DB;
}

typedef struct {
    const double *numbers;
    const Range *ranges;
} Line;

static void create(LinearProgram *program, void *data)
{
    const Line *columns = data;
    program->problem = glp_create_prob();
    glp_set_obj_dir(program->problem, GLP_MAX);
    glp_add_cols(program->problem, (int)program->count);
    for (int j = 0; j < (int)program->count; j++) {
        Range range = columns->ranges[j];
        glp_set_col_bnds(program->problem, j + 1, kind_of(range), range.low, range.high);
        glp_set_obj_coef(program->problem, j + 1, columns->numbers[j]);
    }
}

LinearProgram *program_new(Context *cx, size_t count, const double *gains, const Range *ranges)
{
    LinearProgram *program = NEW(cx, LinearProgram, 1);
    if (!program)
        return NULL;
    program->runtime = cx->runtime;
    program->count = count;
    program->indices = NEW(cx, int, count + 1);
    program->values = NEW(cx, double, count + 1);
    if (program->indices && program->values && charge(cx, program, count * BYTES_PER_LINE)) {
        int found = glp_init_env();
        program->owns_environment = found == 0;
        if (found > 1)
            fail(cx, "GLPK could not be started");
        else if (guarded(cx, program, create, &(Line){gains, ranges}))
            return program;
    }
    program_free(program);
    return NULL;
}

void program_free(LinearProgram *program)
{
    if (!program)
        return;
    if (program->problem)
        glp_delete_prob(program->problem);
    if (program->owns_environment)
        glp_free_env();
    mem_refund(program->runtime, program->charged);
    mem_free(program->indices);
    mem_free(program->values);
    mem_free(program);
}

static void add_row(LinearProgram *program, void *data)
{
    const Line *row = data;
    int at = glp_add_rows(program->problem, 1), count = 0;
    for (int j = 0; j < (int)program->count; j++)
        if (row->numbers[j] != 0) {
            program->indices[++count] = j + 1;
            program->values[count] = row->numbers[j];
        }
    glp_set_mat_row(program->problem, at, count, program->indices, program->values);
    glp_set_row_bnds(program->problem, at, kind_of(*row->ranges), row->ranges->low,
                     row->ranges->high);
}

bool program_add_row(Context *cx, LinearProgram *program, const double *row, Range range)
{
    return charge(cx, program, BYTES_PER_LINE + program->count * BYTES_PER_ENTRY) &&
           guarded(cx, program, add_row, &(Line){row, &range});
}

typedef struct {
    bool exactly;
    int stop; /* GLPK's reason */
} Slice;

/* Slices are counted in pivots and not in time, so that the answer does not depend on the clock. */
static void run_slice(LinearProgram *program, void *data)
{
    Slice *slice = data;
    glp_smcp settings;
    glp_init_smcp(&settings);
    settings.msg_lev = GLP_MSG_OFF;
    settings.meth = GLP_DUALP; /* new rows leave the old basis dual feasible */
    settings.it_lim = SLICE_PIVOTS;
    settings.tol_bnd = settings.tol_dj = 1e-10;
    slice->stop = (slice->exactly ? glp_exact : glp_simplex)(program->problem, &settings);
}

static bool run_simplex(Context *cx, LinearProgram *program, Slice *slice)
{
    size_t lines = (size_t)glp_get_num_rows(program->problem) + program->count;
    slice->stop = GLP_EITLIM;
    for (size_t pivots = 0; slice->stop == GLP_EITLIM && pivots < PIVOTS_PER_LINE * lines;
         pivots += SLICE_PIVOTS)
        if (!keep_going(cx) || !guarded(cx, program, run_slice, slice))
            return false;
    return true;
}

bool program_solve(Context *cx, LinearProgram *program, bool exactly, double *x, Verdict *verdict)
{
    Slice slice = {false, 0};
    if (!run_simplex(cx, program, &slice))
        return false;
    slice.exactly = exactly && glp_get_num_rows(program->problem) > 0;
    if (slice.exactly && !run_simplex(cx, program, &slice))
        return false;
    int status = slice.stop ? GLP_UNDEF : glp_get_status(program->problem);
    *verdict = status == GLP_OPT      ? PROGRAM_SOLVED
               : status == GLP_NOFEAS ? PROGRAM_INFEASIBLE
               : status == GLP_UNBND  ? PROGRAM_UNBOUNDED
                                      : PROGRAM_UNDECIDED;
    for (size_t j = 0; status == GLP_OPT && j < program->count; j++)
        x[j] = glp_get_col_prim(program->problem, (int)j + 1);
    return true;
}
