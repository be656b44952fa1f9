# Kernel machines. A kernel is any positive definite function of two vectors of features.

## The Gaussian kernel exp(-gamma |a - b|^2).
##     rbf(0.5)([0, 0], [1, 1])
fn rbf(gamma) {
  if not gamma in positive { error(format("rbf: gamma must be a number above 0, not {}", gamma)) }
  fn(a, b) = exp(-gamma * sum((a - b)^2))
}

## Kernel ridge regression: of the functions f(x) = sum of c[i] kernel(x[i], x), the one with the
## least mean squared error + l2 |f|^2. There is no offset. With a finite set of labels it fits 1
## for an example's label and -1 for the others. h.coefficients is c, with a column for each score.
##     kernel_ridge(rbf(1), examples([0, 1, 2, 3], [0, 1, 4, 9]), l2 = 1e-6)(1.5)
algorithm kernel_ridge(kernel, S, l2 = 0.001) {
  let rows = double(_rows(S, labelled = true))
  let K = _kernel_on("kernel_ridge", kernel, rows, l2)
  if len(S) >= 2^14 {
    error(format("kernel_ridge takes at most 16383 examples, not {}, " +
      "since it factorises their Gram matrix", len(S)))
  }
  let (X, Y) = (S.domain, S.labels)
  let known = _numeric_labels("kernel_ridge", S)
  let targets = if size(Y) == inf { known } else {
    2 * (_column(known) == if size(Y) == 2 { [2] } else { vector(1..size(Y)) }) - 1
  }
  let gram = _gram(K, rows)
  let largest = max(diag(gram))
  let found = _solve_ridge(gram, l2 * sum(S.weights) / S.weights, targets)
  if found == nil {
    error("kernel_ridge: the kernel is not positive definite on S, to within rounding" +
      "\nnote: if it is so in theory, take a larger l2 or standardize the features")
  }
  _rounding_noise(K, largest, found / max(max(abs(targets)), 1e-300))
  let f = _expansion(K, rows, found)
  hypothesis KernelRidge : X -> Y {
    let coefficients = found
    fn score(x) {
      let v = f(features(X, x))
      if size(Y) == inf { _point(Y, v) } else if size(Y) == 2 { v[1] } else { v }
    }
  }
  member(KernelRidge)
}

## The support vector machine: the score f(x) + b with the least mean hinge loss + l2 |f|^2, where f
## is a sum of c[i] kernel(x[i], x). With more than two labels there is a machine for each pair, and
## a label's score is the number of pairs that it wins. h.support lists the positions in S that have
## a coefficient. It stops when no margin is wrong by more than `tolerance`.
##     kernel_svm(rbf(0.5), dataset("iris"), l2 = 0.01).support
algorithm kernel_svm(kernel, S, l2 = 0.001, tolerance = 1e-6) {
  let rows = double(_rows(S, labelled = true))
  let K = _kernel_on("kernel_svm", kernel, rows, l2)
  if kind(tolerance) != "number" or not 0 < tolerance < 1 {
    error(format("kernel_svm: tolerance must be between 0 and 1, not {}", tolerance))
  }
  let (X, Y, n) = (S.domain, S.labels, size(S.labels))
  let labels = _label_positions("kernel_svm", S)
  let limits = S.weights / (2 * l2 * sum(S.weights))
  let all_rows = vector(1..len(S))
  let pairs = [(a, b, all_rows[labels == a or labels == b]) for a in 1..n for b in 1..a - 1]
  let machines = repeat(pairs, fn(pair) {
    let (a, b, both) = pair
    _binary_svm(K, rows[both], 2 * (labels[both] == a) - 1, limits[both], tolerance)
  })

  # Entry [i, b] is the coefficient of example i in the lead of its own label over b.
  var against = zeros([len(S), n])
  var offsets = zeros([n, n])
  for ((a, b, both), machine) in zip(pairs, machines) {
    against[both, b] += max(machine.coefficients, 0)
    against[both, a] += max(-machine.coefficients, 0)
    offsets[a, b] = machine.offset
  }
  let used = all_rows[max(against, axis = 2) > 0]
  let shifts = offsets
  let by_label = [used[labels[used] == a] for a in 1..n]
  let pulls = [_expansion(K, rows[own], against[own]) for own in by_label]
  hypothesis KernelSVM : X -> Y {
    let support = used
    fn score(x) {
      let v = features(X, x)
      let halves = [pull(v) for pull in pulls] + shifts
      if n == 2 { halves[2, 1] - halves[1, 2] } else { sum(halves > transpose(halves), axis = 2) }
    }
  }
  let converged = all([machine.converged for machine in machines])
  let rounds = sum([machine.rounds for machine in machines])
  with(member(KernelSVM), fit = {solver: "smo", converged: converged, iterations: rounds})
}

# One machine for the signs ys, from its dual. Of many coefficients each round solves for a few,
# so that only their Gram matrix is stored. The slope of the dual by a coefficient is y - f(x).
fn _binary_svm(K, rows, ys, limits, tolerance) {
  var c = zeros(len(ys))
  if all(ys == 1) or all(ys == -1) {
    return {coefficients: c, offset: sign(sum(ys)), converged: true, rounds: 0}
  }
  let (lows, highs) = (min(ys * limits, 0), max(ys * limits, 0))
  let points = examples(rows)
  let whole = if len(ys) <= 1200 { _gram(K, rows) }
  var slopes = ys
  var (rounds, largest) = (0, 0)
  while true {
    let (rising, falling) = (c < highs, c > lows)
    let (top, bottom) = (max(slopes[rising]), min(slopes[falling]))
    let is_settled = top - bottom <= max(tolerance, 8 * _rounding_noise(K, largest, c))
    if is_settled or rounds >= 2000 + len(ys) / 50 {
      let free = slopes[rising and falling]
      let offset = if len(free) > 0 { mean(free) } else { (top + bottom) / 2 }
      return {coefficients: c, offset: offset, converged: top - bottom <= tolerance, rounds: rounds}
    }
    rounds += 1
    if whole != nil {
      c = _improve_dual(whole, slopes, lows, highs, c, tolerance / 2)
      slopes = ys - whole @ c
      largest = max(diag(whole))
      continue
    }
    let few = _working_set(slopes, rising, falling)
    let gram = _gram(K, rows[few])
    largest = max(largest, max(diag(gram)))
    let enough = max(tolerance / 2, (top - bottom) / 100)
    let better = _improve_dual(gram, slopes[few], lows[few], highs[few], c[few], enough)
    let moved = better != c[few]
    let change = _expansion(K, rows[few[moved]], _column((better - c[few])[moved]))
    slopes -= _finite_kernel(K, flatten(predict(change, points)))
    c[few] = better
  }
}

# The coefficients that are between their bounds, unless they are too many, and the keenest others.
fn _working_set(slopes, rising, falling) {
  let free = sum(rising and falling)
  var chosen = rising and falling and free <= 3000
  let count = if free > 3000 { 1500 } else { max(128, ceil(free / 4)) }
  let order = argsort(slopes)
  fn open(may_move) = order[(may_move and not chosen)[order]]
  for keenest in [reverse(open(rising)), open(falling)] {
    chosen[keenest[1..min(count, len(keenest))]] = true
  }
  vector(1..len(slopes))[chosen]
}

# A checked kernel: values(block, v) has its value on each row of a matrix and v. `width` is the
# memory that this takes for each row.
fn _kernel_on(name, kernel, rows, l2) {
  if not l2 in positive { error(format("{}: l2 must be a number above 0, not {}", name, l2)) }
  if kind(kernel) != "function" {
    error(format("{}: the kernel must be a function of two vectors, such as rbf(1), not a {}", name,
      kind(kernel)))
  }
  fn one(a, b) {
    let value = kernel(a, b)
    let is_lone = kind(value) == "list" and same(shape(value), [1])
    if not (is_lone or kind(value) in {"number", "boolean"}) {
      error(format("{}: the kernel must give one number, not {}", name, value))
    }
    sum(value)
  }
  let (a, b) = (rows[1], rows[len(rows)])
  if abs(one(a, b) - one(b, a)) > 1e-6 * (abs(one(a, a)) + abs(one(b, b))) {
    error(format("{}: the kernel must be symmetric, but on examples 1 and {} it gives {} and {}",
      name, len(rows), one(a, b), one(b, a)))
  }
  let traced = _trace_kernel(kernel, len(a))
  fn values(block, v) {
    let together = if traced != nil { _kernel_values(traced, block, v) }
    if together == nil { [one(row, v) for row in block] } else { together }
  }
  {name: name, values: values, width: if traced == nil { 1 } else { _kernel_width(traced) }}
}

# Runs of rows whose values stay in the cache, and are not so many that a formula grows long.
fn _blocks_of(K, m) {
  let length = ceil(max([256 / K.width, 4, m / 4096]))
  [(i - 1) * length + 1..min(i * length, m) for i in 1..ceil(m / length)]
}

fn _gram(K, rows) {
  let blocks = [rows[run] for run in _blocks_of(K, len(rows))]
  fn row_of(v) = concat([K.values(block, v) for block in blocks])
  _finite_kernel(K, predict(row_of, examples(rows)))
}

fn _finite_kernel(K, values) {
  if not abs(sum(values)) < inf {
    error(K.name + ": the kernel is not finite on some pair of examples")
  }
  values
}

# How far rounding moves a sum of kernel values, up to `largest`, that should come to about 1.
fn _rounding_noise(K, largest, coefficients) {
  let noise = 2^-53 * largest * norm(flatten(coefficients))
  if not noise < 0.01 {
    error(format("{}: the kernel's values, up to {:.3g}, cancel so far that " +
      "rounding would decide the result", K.name, largest) +
      "\nnote: standardize the features, or take a larger l2")
  }
  noise
}

# The function that takes v to the sum of kernel(rows[i], v) * coefficients[i], a vector.
fn _expansion(K, rows, coefficients) {
  let terms = [(rows[run], coefficients[run]) for run in _blocks_of(K, len(rows))]
  let none = zeros(shape(coefficients)[2])
  fn(v) {
    var total = none
    for (block, factors) in terms { total += K.values(block, v) @ factors }
    total
  }
}
