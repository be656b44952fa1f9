/* runtime/solve/halfspace/linear_program.h: linear programs that grow by rows, solved by GLPK.
 *
 * GLPK keeps its state by thread, so a program stays on the thread that made it. After a failure
 * it may only be freed. */
#ifndef HYPO_LINEAR_PROGRAM_H
#define HYPO_LINEAR_PROGRAM_H

#include "runtime/solve/solver.h"

typedef struct LinearProgram LinearProgram;

typedef enum { PROGRAM_SOLVED, PROGRAM_INFEASIBLE, PROGRAM_UNBOUNDED, PROGRAM_UNDECIDED } Verdict;

/* Maximises gains . x, with each of the `count` unknowns in its range. */
LinearProgram *program_new(Context *cx, size_t count, const double *gains, const Range *ranges);
void program_free(LinearProgram *program);

/* Asks that row . x lie in `range`. The row is finite. */
bool program_add_row(Context *cx, LinearProgram *program, const double *row, Range range);

/* Goes on from the last basis, and fills `x` if there is a solution. With `exactly`, the verdict is
 * confirmed in rational arithmetic; GLPK reads only whole numbers into that unrounded. */
bool program_solve(Context *cx, LinearProgram *program, bool exactly, double *x, Verdict *verdict);

#endif
