/* runtime/points/neighbours.h: exact nearest neighbours, and paths through them. */
#ifndef HYPO_NEIGHBOURS_H
#define HYPO_NEIGHBOURS_H

#include "runtime/points/points.h"

/* For each query, a row of the positions of its k nearest points and a row of their distances,
 * nearest first; k is from 1 to the number of points. Of equally near points the earlier is nearer.
 * It runs on all cores, in memory of the order of the input. `tree` is that of the points, or NULL.
 */
bool nearest_neighbours(Context *cx, const Points *points, const double *tree,
                        const Points *queries, size_t k, double *positions, double *distances);

/* A k-d tree is an array of this many numbers; 0 where a search is faster without one. */
size_t neighbour_tree_size(const Points *points);
bool neighbour_tree(Context *cx, const Points *points, double *tree);

/* The square matrix of the lengths of the shortest paths, or infinity where there is none. Row i of
 * `positions` and of `lengths` gives edges between i and others, which lead both ways; an edge of
 * infinite length is left out. */
bool shortest_paths(Context *cx, const Points *positions, const double *lengths, double *paths);

#endif
