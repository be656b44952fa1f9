# Clustering by dissimilarities, which are given as a matrix or are the distances in a sample.

## The matrix of the Euclidean distances between the features of the rows of S.
##     distances(examples([[0, 0], [3, 4]]))
fn distances(S) {
  let rows = _double_rows(S)
  _distances(rows, rows)
}

fn _double_rows(S) {
  if kind(S) != "sample" {
    error(format("expected a sample, not a {}\nnote: examples(xs) makes one", kind(S)))
  }
  double(_rows(S))
}

# The things to compare: the rows of a sample, or if `square` those of a dissimilarity matrix.
fn _compared_items(name, given) {
  if kind(given) == "sample" {
    return {rows: _double_rows(given), weights: given.weights, square: false}
  }
  if not (_is_array(given) and len(given) > 0 and same(shape(given), [len(given), len(given)])) {
    error(name + " takes a sample or a square matrix of dissimilarities" +
      "\nnote: examples(xs) makes a sample of points")
  }
  let rows = double(given)
  _check_dissimilarities(rows)
  {rows: rows, weights: ones(len(rows)), square: true}
}

# Long rows are slow to compare again and again. Their distances are kept if that takes no more
# than eight times their own memory, or if they are at most `few`.
fn _with_distances_kept(items, few) {
  let (m, d) = (len(items.rows), len(items.rows[1]))
  if items.square or d <= 40 or m > max(few, 8 * d) { return items }
  with(items, rows = _distances(items.rows, items.rows), square = true)
}

# A row of dissimilarities for each of these positions.
fn _gaps_from(items, positions) {
  if items.square { items.rows[positions] } else { _distances(items.rows[positions], items.rows) }
}

## {clusters, medoids, objective}: the positions of k items, in order, such that no swap of one for
## another item lowers the mean dissimilarity to the nearest, which is the objective; and for each
## item the number of its nearest. It takes a matrix of dissimilarities or a sample.
##     kmedoids(2, examples([0, 1, 2, 10, 11, 12]))
algorithm kmedoids(k, distances, restarts = 5) {
  let items = _with_distances_kept(_compared_items("kmedoids", distances), 8192)
  let (m, weights) = (len(items.rows), items.weights)
  if _at_least_one("kmedoids: k", k) > m {
    error(format("kmedoids: k is {}, but there are only {} items", k, m))
  }
  let runs = repeat(_at_least_one("kmedoids: restarts", restarts), fn() {
    let drawn = _spread_seeds(k, weights, fn(some) = _gaps_from(items, some))
    let seeds = unique(concat(drawn, vector(1..k)))[1..k]
    let medoids = sort(_swap_medoids(items.rows, items.square, weights, seeds))
    let gaps = _gaps_from(items, medoids)
    var clusters = argmin(gaps, axis = 1)
    for j in 1..k { clusters[medoids[j]] = j }
    {clusters: clusters, medoids: medoids, objective: weights @ min(gaps, axis = 1) / sum(weights)}
  })
  runs[argmin([run.objective for run in runs])]
}

## The tree {heights, merges} that joins the two nearest clusters until one is left. Merge i joins
## the pair merges[i] at heights[i]; the m items are clusters 1..m, and merge i makes cluster m + i.
## It takes a matrix of dissimilarities or a sample. `method` is "single", "complete", "average" or
## "ward".
##     linkage(examples([0, 1, 5]))
algorithm linkage(distances, method = "average") {
  let methods = {"single", "complete", "average", "ward"}
  if not method in methods {
    error(format("linkage: method must be in {}, not {}", methods, method))
  }
  let items = _with_distances_kept(_compared_items("linkage", distances), if method == "single" { 0 } else { 8192 })
  let (heights, merges) = _link(items.rows, items.square, items.weights, index(methods, method))
  {heights: heights, merges: merges}
}

## The cluster of each item once the last k - 1 merges of a tree are undone. Clusters are numbered
## in the order of their first items.
##     cut(linkage(examples([0, 1, 5])), 2)
fn cut(tree, k) {
  if kind(tree) != "record" or not "merges" in fields(tree) {
    error("cut: tree must be a result of linkage")
  }
  let merges = tree.merges
  let m = len(merges) + 1
  if _at_least_one("cut: k", k) > m {
    error(format("cut: k is {}, but the tree has only {} items", k, m))
  }
  var top = vector(1..2 * m - k)
  for i in reverse(1..m - k) {
    top[merges[i, 1]] = top[m + i]
    top[merges[i, 2]] = top[m + i]
  }
  _number_values(top[1..m])
}
