# How good a clustering is: by the distances alone, or against another clustering.

## The mean over the items of (b - a) / max(a, b), where a is an item's mean distance to the others
## of its cluster and b that to the nearest other cluster. An item that is alone counts 0. S is a
## sample or a matrix of dissimilarities.
##     silhouette(examples([0, 1, 10, 11]), [1, 1, 2, 2])
fn silhouette(S, clusters) {
  let items = _with_distances_kept(_compared_items("silhouette", S), 0)
  let (m, weights) = (len(items.rows), items.weights)
  let own = _number_values(_cluster_codes("silhouette", clusters))
  if len(own) != m {
    error(format("silhouette: there are {} items, but clusters has {}", m, len(own)))
  }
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
  if not _is_list(clusters) {
    error(format("{} takes a list of clusters, not a {}", name, kind(clusters)))
  }
  if len(clusters) == 0 { error(name + ": the list of clusters is empty") }
  if _is_array(clusters) and len(shape(clusters)) > 1 {
    error(name + " takes a list of clusters, not a matrix")
  }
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
  if len(second) != m {
    error(format("adjusted_rand: a has {} items, but b has {}", m, len(second)))
  }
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
