# Learners that predict from the examples near a point: its neighbours, or those in its leaf.

## The k examples of S whose features are nearest to the point's vote on its label; for real labels
## it is their mean. An example counts as often as its weight. Of equally near examples the earlier
## is nearer, and of labels with equal votes the first wins. `probabilities` gives the shares.
##     probabilities(knn(5, dataset("iris")), [6.0, 2.7, 5.0, 1.6])
algorithm knn(k, S) {
  let rows = double(_rows(S, labelled = true))
  let (X, Y, weights) = (S.domain, S.labels, S.weights)
  if _at_least_one("knn: k", k) > sum(weights) * (1 + 1e-9) {
    error(format("knn: k is {}, but the examples of S count for only {}", k, sum(weights)))
  }
  let targets = _numeric_labels("knn", S)
  let search = _neighbour_tree(rows)
  let even = all(weights == 1)
  let enough = if even { k } else { min(sum(cumsum(sort(weights)) < k) + 1, len(rows)) }
  fn poll(x) {
    let near = _nearest(rows, features(X, x), search, enough)
    let reached = if even { nil } else { cumsum(weights[near]) }
    let votes = if even { ones(k) } else { clamp(k - (reached - weights[near]), 0, weights[near]) }
    (if size(Y) < inf { _add_up(votes, targets[near], size(Y)) } else { votes @ targets[near] }) / k
  }
  hypothesis Neighbours : X -> Y {
    fn score(x) = _score_of(Y, poll(x))
  }
  member(Neighbours)
}

## A decision tree with at most `depth` tests on a path. Each test compares one feature with a
## threshold, and makes the Gini impurity least, or for real labels the squared error. A leaf holds
## examples of weight at least `leaf`, and `probabilities` gives their shares. Row i of h.forks is
## [feature, threshold, child]: go on to row `child`, or to the next if the feature is above the
## threshold. At a leaf it is zeros, and row i of h.values has the shares or the mean.
##     tree(dataset("iris"), depth = 2).forks
algorithm tree(S, depth = inf, leaf = 0) {
  if kind(depth) != "number" or not (depth >= 0 and depth == floor(depth)) {
    error(format("tree: depth must be a whole number from 0, not {}", depth))
  }
  if kind(leaf) != "number" or not leaf >= 0 {
    error(format("tree: leaf must be a number from 0, not {}", leaf))
  }
  let rows = double(_rows(S, labelled = true))
  let (X, Y, weights) = (S.domain, S.labels, S.weights)
  let targets = _numeric_labels("tree", S)
  let labels = if size(Y) < inf { size(Y) } else { 0 }
  # A power of 2 keeps the squares of real labels in range, and changes no digit.
  let scaled = if labels > 0 { _column(targets) }
    else { targets / 2^floor(log2(max(max(abs(targets)), 1e-300))) }
  let (table, leaves) = _grow_tree(rows, weights, scaled, labels, depth, leaf)
  let n = len(table)
  let sums = if labels > 0 {
    reshape(_add_up(weights, (leaves - 1) * labels + targets, n * labels), [n, labels])
  } else {
    _add_up(_column(weights) * targets, leaves, n)
  }
  let means = sums / _column(max(_add_up(weights, leaves, n), 1e-300))
  hypothesis Tree : X -> Y {
    let (forks, values) = (table, means)
    fn score(x) = _score_of(Y, values[_descend(forks, features(X, x))])
  }
  member(Tree)
}

## A record for each leaf of a tree, or of a pipeline that ends in one: the tests that lead there, its
## prediction and, for a finite set of labels, that label's share of the leaf.
##     rules(tree(dataset("iris"), depth = 2))
fn rules(h) {
  if _defines(h, "stages") { return rules(h.stages[len(h.stages)]) }
  if not _defines(h, "forks") { error("rules: h must be a tree, or a pipeline that ends in one") }
  let (names, Y) = (feature_names(h.domain), h.labels)
  var (lines, waiting) = ([], [(1, [])])
  while len(waiting) > 0 {
    let (row, tests) = waiting[len(waiting)]
    waiting = waiting[1..len(waiting) - 1]
    let (fork, outputs) = (h.forks[row], h.values[row])
    if fork[1] > 0 {
      for (child, sign) in [(fork[3] + 1, ">"), (fork[3], "<=")] {
        let test = format("{} {} {:.6g}", names[fork[1]], sign, fork[2])
        waiting = push(waiting, (child, push(tests, test)))
      }
    } else {
      let line = {when: if len(tests) > 0 { join(tests, " and ") } else { "always" }}
      lines = push(lines, if size(Y) < inf {
        with(line, prediction = Y[argmax(outputs)], share = max(outputs))
      } else {
        with(line, prediction = if len(outputs) == 1 { outputs[1] } else { outputs })
      })
    }
  }
  lines
}

# The position of each label in a finite set, or else a row of its numbers.
fn _numeric_labels(name, S) {
  if size(S.labels) < inf { return double(_label_positions(name, S)) }
  if any([coded for (_, _, coded) in _cell_sets(S.labels)]) {
    error(format("{} cannot average labels from {}", name, S.labels))
  }
  let numbers = if kind(S[1][2]) in {"tuple", "record"} { [features(S.labels, y) for y in S.y] }
    else { S.y }
  double(reshape(numbers, [len(S), dim(S.labels)]))
}

# The score that predicts these numbers, or that makes these shares the probabilities.
fn _score_of(Y, v) {
  if size(Y) == inf { _point(Y, v) } else if size(Y) == 2 { log(v[2]) - log(v[1]) } else { log(v) }
}
