/* runtime/array/kernels/build.c: one build of the kernels. kernels.mk compiles it for each
 * instruction set and precision, and names the table through KERNELS. */
#include "runtime/array/kernels/draws.h"
#include "runtime/array/kernels/factors.h"
#include "runtime/array/kernels/products.h"
#include "runtime/array/kernels/sorting.h"

#ifndef KERNELS
#define KERNELS kernels_portable_double
#endif

#define FOLD_ENTRY(prim) [PRIM_##prim] = fold_##prim,
#define MAP(prim, ...) [PRIM_##prim] = map_##prim,
#define ARRAY(...)

const Kernels KERNELS = {
    .precision = BY_PRECISION(DOUBLE, SINGLE),
    .size = sizeof(Real),
    .lanes = WIDTH,
    .map =
        {
#include "runtime/array/primitives.def"
        },
    .fold = {EACH_FOLD(FOLD_ENTRY)},
    .twins = {[TWINS_SIN_COS] = twins_sin_and_cos,
              [TWINS_SOFTPLUS_SIGMOID] = twins_softplus_and_sigmoid},
    .multiply = multiply,
    .multiply_lanes = multiply_lanes,
    .transpose = transpose,
    .gather = gather,
    .scatter = scatter,
    .widen = widen,
    .finite = all_finite,
    .positions = all_positions,
    .accumulate = accumulate,
    .first_uniforms = first_uniforms,
#if REAL_BYTES == 8
    .partition = partition,
    .sort_few = sort_few,
    .eliminate = eliminate,
    .judge_pivots = judge_pivots,
    .root_rows = root_rows,
    .reflect_rows = reflect_rows,
#endif
};
