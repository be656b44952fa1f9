/* runtime/points/clusters.h: the passes over all points that clustering is made of.
 *
 * Each point has a weight above 0. Clusters are numbered from 1. */
#ifndef HYPO_CLUSTERS_H
#define HYPO_CLUSTERS_H

#include "runtime/points/points.h"

/* Draws positions in proportion to `count` weights, which here may be 0. If all are, it gives 1. */
bool weighted_draws(Context *cx, const double *weights, size_t count, size_t draws,
                    double *positions);

/* The number of each point's nearest centre, the first of equals. `frame` and `tiles` are the
 * points' screen. */
bool nearest_centres(Context *cx, const Points *points, const double *frame, const float *tiles,
                     const Points *centres, double *clusters);

/* The squared distance of each point to the centre of its cluster. */
bool centre_gaps(Context *cx, const Points *points, const Points *centres, const double *clusters,
                 double *gaps);

/* The mean and the weight of each cluster; one of no weight keeps its centre. If the centres are
 * the means of the clusters `before`, only the points that moved are read; else that is NULL. */
bool cluster_means(Context *cx, const Points *points, const double *weights, const Points *centres,
                   const double *clusters, const double *before, double *means, double *masses);

/* Swaps one of the k medoids for another item until no swap lowers the weighted sum of each item's
 * dissimilarity to its nearest. */
bool improve_medoids(Context *cx, const Items *items, const double *weights, size_t k,
                     double *medoids);

typedef enum { LINK_SINGLE, LINK_COMPLETE, LINK_AVERAGE, LINK_WARD } Link;

/* The count - 1 merges of agglomerative clustering, lowest first, as heights and as pairs: items
 * are 1 .. count, and merge i makes cluster count + i. */
bool link_items(Context *cx, const Items *items, const double *weights, Link link, double *heights,
                double *pairs);

#endif
