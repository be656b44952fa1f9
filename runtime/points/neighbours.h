/* runtime/points/neighbours.h: exact nearest neighbours, and paths through them. */
#ifndef HYPO_NEIGHBOURS_H
#define HYPO_NEIGHBOURS_H

#include "runtime/points/points.h"

/* For each query, a row of the positions of its k nearest points and a row of their distances,
 * nearest first; k is from 1 to the number of points. Among equally near points the choice depends
 * on the input alone. It runs on all cores, in memory of the order of the input. */
bool nearest_neighbours(Context *cx, const Points *points, const Points *queries, size_t k,
                        double *positions, double *distances);

/* The square matrix of the lengths of the shortest paths, or infinity where there is none. Row i of
 * `positions` and of `lengths` gives edges between i and others, which lead both ways; an edge of
 * infinite length is left out. */
bool shortest_paths(Context *cx, const Points *positions, const double *lengths, double *paths);

#endif
