# The textbook's classes. Each minimises zero_one exactly, and leaves other losses to erm.

let _bits = {0, 1}

## 1 where x > t. Its VC dimension is 1.
##     erm(Thresholds, zero_one, examples([1, 2, 3, 4], [0, 0, 1, 1])).t
hypothesis Thresholds : real -> {0, 1} {
  param t in real
  let vc_dimension = 1
  fn predict(x) = x > t
  fn minimize(L, S) = if L == zero_one { _least_mistakes(S, real, _bits, 1, "threshold") }
}

## 1 where a < x < b. Its VC dimension is 2.
##     erm(Intervals, zero_one, examples([1, 2, 3, 4], [0, 1, 1, 0]))
hypothesis Intervals : real -> {0, 1} {
  param a in real
  param b in real
  let vc_dimension = 2
  fn predict(x) = a < x < b
  fn minimize(L, S) = if L == zero_one { _least_mistakes(S, real, _bits, 1, "intervals") }
}

## 1 where ends[i, 1] < x < ends[i, 2] for some i of 1..k. Its VC dimension is 2 k.
##     erm(IntervalUnions(2), zero_one, examples([1, 2, 3, 4], [1, 0, 1, 0])).ends
hypothesis IntervalUnions(k) : real -> {0, 1} {
  param ends in real^(_at_least_one("IntervalUnions: k", k), 2)
  let vc_dimension = 2 * k
  fn predict(x) = any(ends[:, 1] < x and x < ends[:, 2])
  fn minimize(L, S) = if L == zero_one { _least_mistakes(S, real, _bits, k, "intervals") }
}

## 1 where low <= x <= high in each of d coordinates. Its VC dimension is 2 d. The best box for
## noisy labels is NP-hard to find: after some seconds erm gives the best so far, with `exact` false.
##     erm(Boxes(2), zero_one, examples([[1, 1], [2, 3], [5, 2]], [1, 1, 0]))
hypothesis Boxes(d) : real^_at_least_one("Boxes: d", d) -> {0, 1} {
  param low in real^d
  param high in real^d
  let vc_dimension = 2 * d
  fn predict(x) = all(low <= x and x <= high)
  fn minimize(L, S) = if L == zero_one { _least_mistakes(S, real^d, _bits, 1, "box") }
}

## The label `above` where one feature of x is above t, and `below` elsewhere.
##     erm(Stumps, zero_one, dataset("iris"))
hypothesis Stumps(X, Y = {0, 1}) : X -> Y {
  param feature in 1..dim(X)
  param t in real
  param below in Y
  param above in Y
  fn predict(x) = if features(X, x)[feature] > t { above } else { below }
  fn minimize(L, S) = if L == zero_one and size(Y) < 2^24 { _least_mistakes(S, X, Y, 1, "stump") }

  # The constants, and two different labels around each gap of each feature.
  fn log_growth(m) = log(size(Y) + size(Y) * (size(Y) - 1) * dim(X) * max(m - 1, 0))
  let vc_dimension = if size(Y) == 2 { _stump_dimension(dim(X)) }
}

# The largest v with C(v, floor(v / 2)) <= 2 d (Leboeuf, LeBlanc and Marchand 2020).
fn _stump_dimension(d) {
  var v = 1
  while round(exp(_log_choose(v + 1, floor((v + 1) / 2)))) <= 2 * d { v += 1 }
  v
}

## 1 where each of d bits is as its literal asks: 1 for set, -1 for clear, 0 for either. With
## `possible` at 0 it is always 0. As for Boxes, erm is exact on noisy labels only within a budget.
##     erm(Conjunctions(3), zero_one, examples([[1, 0, 1], [1, 0, 0], [0, 0, 1]], [1, 1, 0])).literals
hypothesis Conjunctions(d) : {0, 1}^_at_least_one("Conjunctions: d", d) -> {0, 1} {
  param literals in (-1..1)^d
  param possible in _bits = 1
  let vc_dimension = max(d, 2)
  fn predict(x) = possible == 1 and all(literals * (2 * x - 1) >= 0)

  # A conjunction is a box in the cube.
  fn minimize(L, S) {
    if L != zero_one { return nil }
    let (corners, exact) = _least_mistakes(S, _bits^d, _bits, 1, "box")
    let (low, high) = (corners[1..d], corners[d + 1..2 * d])
    ({literals: low + high - 1, possible: low[1] <= high[1]}, exact)
  }
}

## Every function from the finite set X to the finite set Y, as the list of its `values`.
##     erm(AllFunctions(1..3, {"no", "yes"}), zero_one, examples([1, 3], ["yes", "no"])).values
hypothesis AllFunctions(X, Y = {0, 1}) : X -> Y {
  if size(X) == inf or size(Y) == inf { error("AllFunctions: X and Y must be finite sets") }
  param values in Y^size(X)
  let vc_dimension = if size(Y) == 2 { size(X) }
  fn predict(x) = values[index(X, x)]

  fn minimize(L, S) {
    if L != zero_one { return nil }
    var votes = zeros([size(X), size(Y)])
    for ((x, y), weight) in zip(S, S.weights) { votes[index(X, x), index(Y, y)] += weight }
    ({values: [Y[i] for i in argmax(votes, axis = 2)]})
  }
}

## The class of the listed functions from X to Y; `which` is a position in the list.
##     erm(Finite(real, {0, 1}, [fn(x) = x > 0, fn(x) = x < 0]), zero_one, examples([-1, 1], [1, 0])).which
hypothesis Finite(X, Y, functions) : X -> Y {
  param which in 1.._at_least_one("Finite: the number of functions", len(functions))

  # A compiled formula has to run them all, which pays only while they are few.
  fn predict(x) {
    if _is_traced(which) and len(functions) <= 256 { [f(x) for f in functions][which] } else { functions[which](x) }
  }
  fn minimize(L, S) {
    if L == zero_one and len(functions) > 256 { [argmin(repeat(functions, fn(f) = risk(predictor(X, Y, f), L, S)))] }
  }
}

## The hypothesis that gives the label first seen in S for x, and else `default`, which unless given
## is the first of the labels, or 0.
##     memorize(examples([1, 2], [1, 0]), 0)(1)
algorithm memorize(S, default = nil) {
  let ys = S.y
  let Y = S.labels
  let unseen = if default != nil { default } else if size(Y) < inf { Y[1] } else { 0 }
  if not (unseen in Y) { error(format("memorize: the default {} is not among the labels {}", unseen, Y)) }
  let points = [x for (x, _) in S]
  let seen = set(points)
  var first = zeros(size(seen))
  for i in reverse(1..len(S)) { first[index(seen, points[i])] = i }
  let answers = ys[first]
  fn recall(x) = if x in seen { answers[index(seen, x)] } else { unseen }

  # Compiled, `in` compares x with every point, which is slow for many.
  let X = S.domain
  if size(seen) <= 2000 { return predictor(X, Y, recall) }
  let rows = [double(_cells(X, x)) for x in seen]
  let order = argsort(rows)
  let (sorted, replies) = (rows[order], answers[order])
  predictor(X, Y, fn(x) {
    let cells = _cells(X, x)
    let i = _bisect(sorted, cells)
    if all(sorted[i] == cells) { replies[i] } else { unseen }
  })
}

# The last of the sorted rows that does not come after v, or else the first.
fn _bisect(rows, v) {
  let steps = ceil(log2(len(rows)))
  var found = 1
  for k in 1..steps {
    let tried = min(found + 2^(steps - k), len(rows))
    let row = rows[tried]
    let differing = argmax(row != v)
    found = where(row[differing] <= v[differing], tried, found)
  }
  found
}
