# k-means: Lloyd's iteration, and the seeds from which it starts.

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
  let (rows, weights) = (_double_rows(S), S.weights)
  if _at_least_one("kmeans: k", k) > len(rows) + 1000 {
    error(format("kmeans: k is {}, far above the {} rows of the sample", k, len(rows)))
  }
  let (H, screen) = (NearestCentre(S.domain, k), _screen_of(rows))
  let limit = _at_least_zero("kmeans: iterations", iterations)
  if start != nil {
    return _lloyd(H, rows, screen, weights, _start_centres(k, dim(S.domain), start), limit)
  }
  var best = nil
  for run in 1.._at_least_one("kmeans: restarts", restarts) {
    let h = _lloyd(H, rows, screen, weights, _seed_centres(k, rows, weights), limit)
    if best == nil or h.fit.objective < (1 - 1e-12) * best.fit.objective { best = h }
  }
  best
}

# The means are updated by the rows that have moved since `before`. Once none moves they are taken
# afresh, free of the rounding of all the updates.
algorithm _lloyd(H, rows, screen, weights, start, limit) {
  var centres = start
  var clusters = _nearest_centres(rows, screen, centres)
  var (before, steps, converged) = (nil, 0, false)
  while steps < limit and not converged {
    centres = _moved_centres(rows, weights, centres, clusters, before)
    let next = _nearest_centres(rows, screen, centres)
    let settled = same(next, clusters)
    converged = settled and before == nil
    before = if settled { nil } else { clusters }
    clusters = next
    steps += 1
    yield member(H, centres = centres)
  }
  let objective = weights @ _centre_gaps(rows, centres, clusters) / sum(weights)
  if not objective < inf {
    error("kmeans: the rows are so far apart that their squared distances overflow")
  }
  with(member(H, centres = centres), fit = _local_fit("lloyd", objective, converged, steps))
}

fn _local_fit(solver, objective, converged, steps) {
  {solver: solver, objective: objective, exact: false, converged: converged, iterations: steps}
}

fn _start_centres(k, d, start) {
  let lengths = if _is_array(start) { shape(start) } else { [] }
  if not (same(lengths, [k, d]) or (d == 1 and same(lengths, [k]))) or not all(abs(start) < inf) {
    error(format("kmeans: start must be a {} x {} matrix of finite numbers, a row for each centre",
      k, d))
  }
  double(reshape(start, [k, d]))
}

fn _seed_centres(k, rows, weights) {
  rows[_spread_seeds(k, weights, fn(some) = _distances(rows[some], rows, true))]
}

# The positions of k rows that lie apart (Arthur and Vassilvitskii 2007). A few are drawn in
# proportion to their cost under the seeds so far, and the one that lowers the total most is kept.
fn _spread_seeds(k, weights, costs_from) {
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
