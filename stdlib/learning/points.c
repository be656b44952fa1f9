/* stdlib/learning/points.c: binds the loops of runtime/points for the library's own use.
 *
 * The callers check what users give, and pass arrays of doubles whose shapes agree. */
#include "interp/list.h"
#include "interp/native.h"
#include "runtime/points/clusters.h"
#include "runtime/points/duals.h"
#include "runtime/points/neighbours.h"
#include "runtime/points/scatter.h"
#include "runtime/points/screen.h"
#include "runtime/points/trees.h"

static double *numbers(Value v)
{
    return as_array(v) ? as_array(v)->tensor.data : NULL;
}

static Points points(Value v)
{
    const Tensor *matrix = &as_array(v)->tensor;
    return (Points){matrix->data, matrix->shape.dims[0], matrix->shape.dims[1]};
}

static Value blank(Vm *vm, Shape shape)
{
    return boxed(array_new(vm, shape, DOUBLE));
}

/* A tuple of arrays that the caller fills. `parts` gets their elements. */
static Value blanks(Vm *vm, const Shape *shapes, size_t count, double **parts)
{
    Tuple *tuple = tuple_blank(vm, NULL, count);
    for (size_t i = 0; tuple && i < count; i++) {
        if (!replace(&tuple->items[i], blank(vm, shapes[i]))) {
            drop(tuple);
            return FAILED;
        }
        parts[i] = numbers(tuple->items[i]);
    }
    return boxed(tuple);
}

/* Takes the result. */
static Value filled(Value result, bool ok)
{
    if (ok)
        return result;
    release(result);
    return FAILED;
}

static Value native_distances(Vm *vm, const Value *args)
{
    Points a = points(args[0]), b = points(args[1]);
    Value out = blank(vm, MATRIX_OF(a.count, b.count));
    return filled(out, !failed(out) && points_distances(vm->cx, &a, &b, identical(args[2], TRUE),
                                                        numbers(out)));
}

static Value native_check_dissimilarities(Vm *vm, const Value *args)
{
    Points matrix = points(args[0]);
    return check_dissimilarities(vm->cx, &matrix) ? NIL : FAILED;
}

static Value native_neighbours(Vm *vm, const Value *args)
{
    Points rows = points(args[0]), queries = points(args[1]);
    size_t k = (size_t)as_scalar(args[2]);
    double *parts[2] = {0};
    Value out =
        blanks(vm, (Shape[]){MATRIX_OF(queries.count, k), MATRIX_OF(queries.count, k)}, 2, parts);
    return filled(out, !failed(out) && nearest_neighbours(vm->cx, &rows, NULL, &queries, k,
                                                          parts[0], parts[1]));
}

static Value native_neighbour_tree(Vm *vm, const Value *args)
{
    Points rows = points(args[0]);
    Value out = blank(vm, VECTOR_OF(neighbour_tree_size(&rows)));
    return filled(out, !failed(out) && neighbour_tree(vm->cx, &rows, numbers(out)));
}

static Value native_nearest(Vm *vm, const Value *args)
{
    return value_apply(vm, &(Operation){.prim = PRIM_NEAREST, .length = (size_t)as_scalar(args[3])},
                       args, 3);
}

static Value native_grow_tree(Vm *vm, const Value *args)
{
    TreeTask task = {points(args[0]),    numbers(args[1]),
                     points(args[2]),    (size_t)as_scalar(args[3]),
                     as_scalar(args[4]), as_scalar(args[5])};
    DecisionTree tree = {0};
    Value out = FAILED;
    if (grow_tree(vm->cx, &task, &tree)) {
        Shape shape = MATRIX_OF(tree.forks.count, sizeof(Fork) / sizeof(double));
        Value parts[] = {array_copy(vm, &(Tensor){tree.forks.items, DOUBLE, shape}, false),
                         vector_of(vm, tree.leaves, task.rows.count)};
        if (!failed(parts[0]) && !failed(parts[1]))
            out = tuple_new(vm, NULL, parts, COUNT_OF(parts));
        release_values(parts, COUNT_OF(parts));
    }
    mem_free(tree.forks.items);
    mem_free(tree.leaves);
    return out;
}

static Value native_descend(Vm *vm, const Value *args)
{
    return value_binary(vm, PRIM_DESCEND, args[0], args[1]);
}

static Value native_improve_dual(Vm *vm, const Value *args)
{
    Dual dual = {points(args[0]), numbers(args[1]), numbers(args[2]), numbers(args[3])};
    Value out = vector_of(vm, numbers(args[4]), dual.gram.count);
    return filled(out,
                  !failed(out) && improve_dual(vm->cx, &dual, as_scalar(args[5]), numbers(out)));
}

static Value native_solve_ridge(Vm *vm, const Value *args)
{
    Array *gram = as_array(args[0]);
    Value square = array_is_writable(gram) ? retain(args[0]) : array_copy(vm, &gram->tensor, false);
    Value out = failed(square) ? FAILED : array_copy(vm, &as_array(args[2])->tensor, false);
    bool sound = false;
    bool ok = !failed(out) && solve_ridge(vm->cx, numbers(square), numbers(args[1]),
                                          points(out).count, numbers(out), points(out).dim, &sound);
    release(square);
    if (ok && !sound)
        replace(&out, NIL);
    return filled(out, ok);
}

static Value native_shortest_paths(Vm *vm, const Value *args)
{
    Points positions = points(args[0]);
    Value out = blank(vm, MATRIX_OF(positions.count, positions.count));
    return filled(out, !failed(out) &&
                           shortest_paths(vm->cx, &positions, numbers(args[1]), numbers(out)));
}

static Value native_weighted_draws(Vm *vm, const Value *args)
{
    size_t count = (size_t)as_scalar(args[1]);
    Value out = blank(vm, VECTOR_OF(count));
    return filled(out, !failed(out) && weighted_draws(vm->cx, numbers(args[0]),
                                                      as_array(args[0])->tensor.shape.dims[0],
                                                      count, numbers(out)));
}

static Value native_screen(Vm *vm, const Value *args)
{
    Points rows = points(args[0]);
    Shape shape = MATRIX_OF(pieces_of(rows.count, SCREEN_TILE), screen_tile_size(rows.dim));
    Array *tiles = array_new(vm, shape, SINGLE);
    Value parts[] = {tiles ? blank(vm, VECTOR_OF(rows.dim + 1)) : FAILED, boxed(tiles)};
    Value screen = FAILED;
    if (tiles && !failed(parts[0])) {
        screen_frame(&rows, numbers(parts[0]));
        if (screen_tiles(vm->cx, &rows, numbers(parts[0]), tiles->tensor.data))
            screen = tuple_new(vm, NULL, parts, COUNT_OF(parts));
    }
    release(parts[0]);
    drop(tiles);
    return screen;
}

static Value native_nearest_centres(Vm *vm, const Value *args)
{
    Points rows = points(args[0]), centres = points(args[2]);
    const Value *screen = ((const Tuple *)as_object(args[1]))->items;
    Value out = blank(vm, VECTOR_OF(rows.count));
    return filled(out, !failed(out) && nearest_centres(vm->cx, &rows, numbers(screen[0]),
                                                       as_array(screen[1])->tensor.data, &centres,
                                                       numbers(out)));
}

static Value native_centre_gaps(Vm *vm, const Value *args)
{
    Points rows = points(args[0]), centres = points(args[1]);
    Value out = blank(vm, VECTOR_OF(rows.count));
    return filled(out, !failed(out) &&
                           centre_gaps(vm->cx, &rows, &centres, numbers(args[2]), numbers(out)));
}

static Value native_cluster_means(Vm *vm, const Value *args)
{
    Points rows = points(args[0]), centres = points(args[2]);
    double *parts[2] = {0};
    Value out = blanks(vm, (Shape[]){MATRIX_OF(centres.count, rows.dim), VECTOR_OF(centres.count)},
                       2, parts);
    return filled(out, !failed(out) &&
                           cluster_means(vm->cx, &rows, numbers(args[1]), &centres,
                                         numbers(args[3]), numbers(args[4]), parts[0], parts[1]));
}

static Value native_swap_medoids(Vm *vm, const Value *args)
{
    Items items = {points(args[0]), identical(args[1], TRUE)};
    size_t k = as_array(args[3])->tensor.shape.dims[0];
    Value out = vector_of(vm, numbers(args[3]), k);
    return filled(out, !failed(out) &&
                           improve_medoids(vm->cx, &items, numbers(args[2]), k, numbers(out)));
}

static Value native_link(Vm *vm, const Value *args)
{
    Items items = {points(args[0]), identical(args[1], TRUE)};
    size_t merges = items.rows.count - 1;
    double *parts[2] = {0};
    Value out = blanks(vm, (Shape[]){VECTOR_OF(merges), MATRIX_OF(merges, 2)}, 2, parts);
    return filled(out,
                  !failed(out) && link_items(vm->cx, &items, numbers(args[2]),
                                             (Link)(as_scalar(args[3]) - 1), parts[0], parts[1]));
}

static Value native_covariance(Vm *vm, const Value *args)
{
    Points rows = points(args[0]);
    double *parts[2] = {0};
    Value out = blanks(vm, (Shape[]){VECTOR_OF(rows.dim), MATRIX_OF(rows.dim, rows.dim)}, 2, parts);
    return filled(out, !failed(out) &&
                           points_covariance(vm->cx, &rows, numbers(args[1]), parts[0], parts[1]));
}

static Value native_mixture_moments(Vm *vm, const Value *args)
{
    Points rows = points(args[0]), means = points(args[3]);
    Normals normals = {means.count, numbers(args[2]), means.data, numbers(args[4])};
    size_t k = means.count, dim = rows.dim;
    const Shape shapes[] = {VECTOR_OF(k), MATRIX_OF(k, dim), {3, {k, dim, dim}}, VECTOR_OF(1)};
    double *parts[COUNT_OF(shapes)] = {0};
    Value out = blanks(vm, shapes, COUNT_OF(shapes), parts);
    return filled(out, !failed(out) && mixture_moments(vm->cx, &rows, numbers(args[1]), &normals,
                                                       numbers(args[5]), parts[0], parts[1],
                                                       parts[2], parts[3]));
}

/* Each is the function of runtime/points that its code names; several results come as a tuple. */
const Native points_natives[] = {
    {"_distances(rows, others, squared = false)", native_distances, .kind = NATIVE_PURE},
    {"_check_dissimilarities(matrix)", native_check_dissimilarities, .kind = NATIVE_PURE},
    {"_neighbours(rows, queries, k)", native_neighbours, .kind = NATIVE_PURE},
    {"_neighbour_tree(rows)", native_neighbour_tree, .kind = NATIVE_PURE},
    {"_nearest(rows, v, tree, k)", native_nearest, .kind = NATIVE_TRACES},
    {"_grow_tree(rows, weights, targets, labels, depth, leaf)", native_grow_tree,
     .kind = NATIVE_PURE},
    {"_descend(forks, v)", native_descend, .kind = NATIVE_TRACES},
    {"_improve_dual(gram, slopes, lows, highs, start, tolerance)", native_improve_dual,
     .kind = NATIVE_PURE},
    {"_solve_ridge(gram, ridge, targets)", native_solve_ridge, .kind = NATIVE_PURE},
    {"_shortest_paths(positions, lengths)", native_shortest_paths, .kind = NATIVE_PURE},
    {"_weighted_draws(weights, count)", native_weighted_draws, .kind = NATIVE_EFFECT},
    {"_screen_of(rows)", native_screen, .kind = NATIVE_PURE},
    {"_nearest_centres(rows, screen, centres)", native_nearest_centres, .kind = NATIVE_PURE},
    {"_centre_gaps(rows, centres, clusters)", native_centre_gaps, .kind = NATIVE_PURE},
    {"_cluster_means(rows, weights, centres, clusters, before)", native_cluster_means,
     .kind = NATIVE_PURE},
    {"_swap_medoids(rows, square, weights, medoids)", native_swap_medoids, .kind = NATIVE_PURE},
    {"_link(rows, square, weights, method)", native_link, .kind = NATIVE_PURE},
    {"_covariance(rows, weights)", native_covariance, .kind = NATIVE_PURE},
    {"_mixture_moments(rows, weights, levels, means, whiteners, origins)", native_mixture_moments,
     .kind = NATIVE_PURE},
    {0},
};
