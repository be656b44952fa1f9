# Clustering, from the features of a sample or from a matrix of dissimilarities.

## The matrix of the Euclidean distances between the features of the rows of S.
##     distances(examples([[0, 0], [3, 4]]))
fn distances(S) {
  let rows = _doubles(S)
  _distances(rows, rows)
}

fn _doubles(S) {
  if kind(S) != "sample" { error(format("expected a sample, not a {}\nnote: examples(xs) makes one", kind(S))) }
  double(_rows(S))
}

# The things to compare: the rows of a sample, or if `square` those of a dissimilarity matrix.
fn _items(name, given) {
  if kind(given) == "sample" { return {rows: _doubles(given), weights: given.weights, square: false} }
  if not _is_array(given) or len(shape(given)) != 2 or len(given) != shape(given)[2] or len(given) == 0 {
    error(name + " takes a sample or a square matrix of dissimilarities\nnote: examples(xs) makes a sample of points")
  }
  let rows = double(given)
  _check_dissimilarities(rows)
  {rows: rows, weights: ones(len(rows)), square: true}
}

# Long rows are slow to compare again and again. Their distances are kept if that takes no more
# than eight times their own memory, or if they are at most `few`.
fn _tabled(items, few) {
  let (m, d) = (len(items.rows), len(items.rows[1]))
  if items.square or d <= 40 or m > max(few, 8 * d) { return items }
  with(items, rows = _distances(items.rows, items.rows), square = true)
}

# A row of dissimilarities for each of these positions.
fn _gaps_from(items, positions) {
  if items.square { items.rows[positions] } else { _distances(items.rows[positions], items.rows) }
}

## The maps that give the number of the nearest of k centres, the first of equals.
##     member(NearestCentre(real, 2), centres = [[0], [10]])(7)
hypothesis NearestCentre(X, k) : X -> 1..k {
  param centres in real^(k, dim(X))
  fn predict(x) = argmin(sum((centres - features(X, x))^2, axis = 2))
}

## The k centres that Lloyd's iteration finds, as a hypothesis into 1..k with h.centres. It is run
## from the matrix `start`, or else from `restarts` seedings by k-means++, and yields after each
## step. h.fit.objective is the mean squared distance to the nearest centre.
##     kmeans(3, dataset("iris")).centres
algorithm kmeans(k, S, start = nil, iterations = 300, restarts = 20) {
  let (rows, weights) = (_doubles(S), S.weights)
  if _at_least_one("kmeans: k", k) > len(rows) + 1000 {
    error(format("kmeans: k is {}, far above the {} rows of the sample", k, len(rows)))
  }
  let H = NearestCentre(S.domain, k)
  let screen = _screen_of(rows)
  var best = nil
  for run in 1..if start == nil { _at_least_one("kmeans: restarts", restarts) } else { 1 } {
    var centres = if start == nil { _seed_centres(k, rows, weights) } else { _start_centres(k, dim(S.domain), start) }
    var clusters = _nearest_centres(rows, screen, centres)
    var (before, steps, converged) = (nil, 0, false)
    while steps < _count_of("kmeans: iterations", iterations) and not converged {
      centres = _moved_centres(rows, weights, centres, clusters, before)
      let next = _nearest_centres(rows, screen, centres)
      # Once no row moves, the means are taken afresh, free of the rounding of all the updates.
      let settled = same(next, clusters)
      converged = settled and before == nil
      before = if settled { nil } else { clusters }
      clusters = next
      steps += 1
      yield member(H, centres = centres)
    }
    let objective = weights @ _centre_gaps(rows, centres, clusters) / sum(weights)
    if not objective < inf { error("kmeans: the rows are so far apart that their squared distances overflow") }
    if best == nil or objective < (1 - 1e-12) * best.fit.objective {
      best = with(member(H, centres = centres), fit = _local_fit("lloyd", objective, converged, steps))
    }
  }
  best
}

fn _count_of(name, n) = if same(n, 0) { 0 } else { _at_least_one(name, n) }

fn _local_fit(solver, objective, converged, steps) {
  {solver: solver, objective: objective, exact: false, converged: converged, iterations: steps}
}

fn _start_centres(k, d, start) {
  let lengths = if _is_array(start) { shape(start) } else { [] }
  if not (same(lengths, [k, d]) or (d == 1 and same(lengths, [k]))) or not all(abs(start) < inf) {
    error(format("kmeans: start must be a {} x {} matrix of finite numbers, a row for each centre", k, d))
  }
  double(reshape(start, [k, d]))
}

fn _seed_centres(k, rows, weights) = rows[_seeds(k, weights, fn(some) = _distances(rows[some], rows, true))]

# The positions of k rows that lie apart (Arthur and Vassilvitskii 2007). A few are drawn in
# proportion to their cost under the seeds so far, and the one that lowers the total most is kept.
fn _seeds(k, weights, costs_from) {
  var seeds = _weighted_draws(weights, 1)
  var costs = costs_from(seeds)[1]
  while len(seeds) < k {
    let tried = _weighted_draws(weights * costs, 2 + floor(log(k)))
    let lowered = min(costs_from(tried), costs)
    let kept = argmin(lowered @ weights)
    seeds = push(seeds, tried[kept])
    costs = lowered[kept]
  }
  seeds
}

# Each centre moves to the mean of its cluster. One that has no rows moves to a row that is far
# from its own centre.
fn _moved_centres(rows, weights, centres, clusters, before) {
  var (means, masses) = _cluster_means(rows, weights, centres, clusters, before)
  if min(masses) > 0 { return means }
  var gaps = _centre_gaps(rows, means, clusters)
  for empty in vector(1..len(masses))[masses == 0] {
    let far = argmax(gaps)
    if gaps[far] == 0 { break }
    means[empty] = rows[far]
    gaps = min(gaps, _distances(rows[[far]], rows, true)[1])
  }
  means
}

## {clusters, medoids, objective}: the positions of k items, in order, such that no swap of one for
## another item lowers the mean dissimilarity to the nearest, which is the objective; and for each
## item the number of its nearest. It takes a matrix of dissimilarities or a sample.
##     kmedoids(2, examples([0, 1, 2, 10, 11, 12]))
algorithm kmedoids(k, distances, restarts = 5) {
  let items = _tabled(_items("kmedoids", distances), 8192)
  let (m, weights) = (len(items.rows), items.weights)
  if _at_least_one("kmedoids: k", k) > m { error(format("kmedoids: k is {}, but there are only {} items", k, m)) }
  let runs = repeat(_at_least_one("kmedoids: restarts", restarts), fn() {
    let seeds = unique(concat(_seeds(k, weights, fn(some) = _gaps_from(items, some)), vector(1..k)))[1..k]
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
  if not method in methods { error(format("linkage: method must be in {}, not {}", methods, method)) }
  let items = _tabled(_items("linkage", distances), if method == "single" { 0 } else { 8192 })
  let (heights, merges) = _link(items.rows, items.square, items.weights, index(methods, method))
  {heights: heights, merges: merges}
}

## The cluster of each item once the last k - 1 merges of a tree are undone. Clusters are numbered
## in the order of their first items.
##     cut(linkage(examples([0, 1, 5])), 2)
fn cut(tree, k) {
  if kind(tree) != "record" or not "merges" in fields(tree) { error("cut: tree must be a result of linkage") }
  let merges = tree.merges
  let m = len(merges) + 1
  if _at_least_one("cut: k", k) > m { error(format("cut: k is {}, but the tree has only {} items", k, m)) }
  var top = vector(1..2 * m - k)
  for i in reverse(1..m - k) {
    top[merges[i, 1]] = top[m + i]
    top[merges[i, 2]] = top[m + i]
  }
  _number_values(top[1..m])
}

## The mean over the items of (b - a) / max(a, b), where a is an item's mean distance to the others
## of its cluster and b that to the nearest other cluster. An item that is alone counts 0. S is a
## sample or a matrix of dissimilarities.
##     silhouette(examples([0, 1, 10, 11]), [1, 1, 2, 2])
fn silhouette(S, clusters) {
  let items = _tabled(_items("silhouette", S), 0)
  let (m, weights) = (len(items.rows), items.weights)
  let own = _number_values(_cluster_codes("silhouette", clusters))
  if len(own) != m { error(format("silhouette: there are {} items, but clusters has {}", m, len(own))) }
  if max(own) < 2 { error("silhouette needs at least two clusters") }
  let (k, block) = (max(own), if items.square { m } else { 64 })
  let totals = repeat(vector(0..ceil(m / block) - 1), fn(passed) {
    let some = passed * block + 1..min((passed + 1) * block, m)
    let gaps = if items.square { items.rows } else { _distances(items.rows, items.rows[some]) }
    let (means, masses) = _cluster_means(gaps, weights, zeros([k, len(some)]), own, nil)
    let (inside, mass) = (_column(vector(1..k)) == own[some], masses[own[some]])
    # An item is compared with its cluster less one copy of itself.
    let others = mass - min(weights[some], 1)
    let a = sum(means * inside, axis = 1) * mass / others
    let b = min(where(inside, inf, means), axis = 1)
    weights[some] @ where(others > 0 and max(a, b) > 0, (b - a) / max(a, b), 0)
  })
  sum(totals) / sum(weights)
}

# A whole number from 0 for each cluster in a list, small enough that pairs of them make one too.
fn _cluster_codes(name, clusters) {
  if not _is_list(clusters) { error(format("{} takes a list of clusters, not a {}", name, kind(clusters))) }
  if len(clusters) == 0 { error(name + ": the list of clusters is empty") }
  if _is_array(clusters) and len(shape(clusters)) > 1 { error(name + " takes a list of clusters, not a matrix") }
  let gaps = missing(clusters)
  if any(gaps) { error(format("{}: the cluster of item {} is missing", name, argmax(gaps))) }
  let ready = _is_array(clusters) and all(0 <= clusters < 2^26 and clusters == floor(clusters))
  if ready { double(clusters + 0) } else { _number_values(clusters) }
}

## How far two clusterings of the same items agree on which pairs belong together: 1 if wholly, and
## 0 on average by chance. Each is a list of numbers or texts.
##     adjusted_rand([1, 1, 2, 2], ["b", "b", "a", "a"])
fn adjusted_rand(a, b) {
  let (first, second) = (_cluster_codes("adjusted_rand", a), _cluster_codes("adjusted_rand", b))
  let m = len(first)
  if len(second) != m { error(format("adjusted_rand: a has {} items, but b has {}", m, len(second))) }
  let (in_a, in_b) = (_pairs_alike(first), _pairs_alike(second))
  let in_both = _pairs_alike(first * (max(second) + 1) + second)
  if in_both == in_a and in_both == in_b { return 1 }
  let by_chance = in_a * in_b / (m * (m - 1) / 2)
  (in_both - by_chance) / ((in_a + in_b) / 2 - by_chance)
}

# How many pairs of the numbers are equal.
fn _pairs_alike(numbers) {
  let (sorted, m) = (sort(numbers), len(numbers))
  let ends = vector(1..m)[push(sorted[1..m - 1] != sorted[2..m], true)]
  let sizes = ends - concat([0], ends[1..len(ends) - 1])
  sizes @ (sizes - 1) / 2
}
