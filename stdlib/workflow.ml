# The day's work with a table: preparing columns, chaining learners, and judging the result.

## The map into real^dim(X) that gives each feature of S mean 0 and variance 1. A constant feature
## becomes 0. It has h.centre and h.spread.
##     standardize(examples([[1, 5], [3, 5]]))([2.5, 5])
algorithm standardize(S) {
  let rows = _rows(S)
  let shares = S.weights / sum(S.weights)
  # Measured from the first row, a constant column is exactly 0 and a large offset costs no digits.
  let gaps = rows - rows[1]
  let shift = shares @ gaps
  member(_Standardized(S.domain), centre = rows[1] + shift, spread = sqrt(shares @ (gaps - shift)^2))
}

hypothesis _Standardized(X) : X -> real^dim(X) {
  param centre in real^dim(X)
  param spread in interval(0, inf)^dim(X)
  fn predict(x) = (features(X, x) - centre) * where(spread > 0, 1 / spread, 0)
}

## The map that fills each missing cell of a point: with the median of its column in S, or where
## the column's set is finite with its commonest value. h.fill is the point of those values.
##     impute(examples([1, nan, 2, 9]))(nan)
algorithm impute(S) {
  if len(S) == 0 { error("the sample is empty") }
  let parts = _cell_sets(S.domain)
  let fill = [_usual_cell(column(S, i), S.weights, parts[i]) for i in 1..len(parts)]
  member(_Imputed(S.domain), fill = _point(S.domain, fill))
}

hypothesis _Imputed(X) : X -> X {
  let takes_missing = true
  param fill in X
  fn predict(x) {
    let cells = _cells(X, x)
    _point(X, where(cells == cells, cells, _cells(X, fill)))
  }
}

fn _usual_cell(values, weights, part) {
  let (name, X, coded) = part
  let present = not missing(values)
  if not any(present) { error(format("impute: every cell of {} is missing", name)) }
  let cells = if coded { [index(X, v) for v in values[present]] } else { values[present] + 0 }
  if size(X) == inf and min(weights) == max(weights) { return median(cells) }
  let order = argsort(cells)
  let sorted = cells[order]
  let below = cumsum(weights[present][order])
  let n = len(sorted)
  if size(X) == inf {
    return (sorted[argmax(below >= below[n] / 2)] + sorted[argmax(below > below[n] / 2)]) / 2
  }
  let ends = push(sorted[1..n - 1] != sorted[2..n], true)
  let totals = below[ends]
  sorted[ends][argmax(totals - concat([0], totals[1..len(totals) - 1]))]
}

## The stage of a pipeline that applies f to each point. It learns nothing from S.
##     pipeline(mapping(fn(x) = [x, x^2]), erm(Linear, squared))(examples([1, 2, 3], [2, 5, 10]))(4)
algorithm mapping(f, S) {
  predictor(S.domain, transform(f, S).domain, f)
}

algorithm _pipeline(learners, S) {
  var stages = []
  var T = S
  for A in learners {
    if len(stages) > 0 { T = transform(stages[len(stages)], T) }
    let stage = A(T)
    if kind(stage) != "hypothesis" {
      error(format("pipeline: stage {} must give a hypothesis, not a {}", len(stages) + 1, kind(stage)))
    }
    stages = push(stages, stage)
  }
  with(member(_chain_of(stages)), fit = stages[len(stages)].fit)
}

# The class offers what its last stage does.
fn _chain_of(fitted) {
  let (first, last) = (fitted[1], fitted[len(fitted)])
  let gaps = _takes_missing(first)
  let ahead = fitted[1..len(fitted) - 1]
  if _defines(last, "distribution") and last.labels != nil {
    hypothesis Pipeline : first.domain -> last.labels {
      let (stages, takes_missing) = (fitted, gaps)
      fn predict(x) = last(_through(ahead, x))
      fn distribution(x) = last.distribution(_through(ahead, x))
    }
    Pipeline
  } else if _defines(last, "score") {
    hypothesis Pipeline : first.domain -> last.labels {
      let (stages, takes_missing) = (fitted, gaps)
      fn predict(x) = last(_through(ahead, x))
      fn score(x) = last.score(_through(ahead, x))
    }
    Pipeline
  } else if last.labels != nil {
    hypothesis Pipeline : first.domain -> last.labels {
      let (stages, takes_missing) = (fitted, gaps)
      fn predict(x) = last(_through(ahead, x))
    }
    Pipeline
  } else {
    error("pipeline: the last stage must predict something\nnote: fit a density on transform(g, S)")
  }
}

fn _takes_missing(h) = _defines(h, "takes_missing") and h.takes_missing

# The function f as a hypothesis that takes the points that h does.
fn _on_domain_of(h, f) {
  hypothesis Reading : h.domain {
    let takes_missing = _takes_missing(h)
    fn predict(x) = f(x)
  }
  member(Reading)
}

fn _through(stages, x) {
  var point = x
  for stage in stages { point = stage(point) }
  point
}

## The risk on each of the folds of S of what A learns from the others, on all cores. `folds` is
## their number, or a list of pairs (train, test) as `folds` gives. L is a loss or any fn(h, T).
##     mean(cross_validate(erm(Linear, cross_entropy, l2 = 0.01), zero_one, dataset("iris")))
fn cross_validate(A, L, S, folds = 5) {
  if kind(A) == "hypothesis" or kind(A) == "class" {
    error("cross_validate: A must be a learner, such as erm(H, L), not a " + kind(A))
  }
  repeat(_pairs_of(S, folds), fn(pair) {
    let (train, test) = pair
    if kind(L) == "loss" { risk(A(train), L, test) } else { L(A(train), test) }
  })
}

fn _pairs_of(S, k) = if kind(k) == "number" { folds(S, k) } else { k }

## The counts of the examples of S by true label, in rows, and by the prediction of h, in columns.
## Both are in the order of h.labels, or of S.labels for a plain function.
##     confusion(fn(x) = x > 1, examples([0, 1, 2, 3], [0, 1, 1, 1]))
fn confusion(h, S) {
  let Y = if kind(h) == "hypothesis" { h.labels } else { S.labels }
  if Y == nil or size(Y) == inf { error("confusion: the labels must be a finite set, not " + text(Y)) }
  if S.labels == nil { error("confusion: the sample has no labels") }
  let position = fn(x) = index(Y, h(x))
  let guesses = predict(if kind(h) == "hypothesis" { _on_domain_of(h, position) } else { position }, S)
  reshape(_add_up(S.weights, (_label_places(Y, S) - 1) * size(Y) + guesses, size(Y)^2), [size(Y), size(Y)])
}

# The position in Y of each label of S.
fn _label_places(Y, S) {
  let cells = _label_cells(S)
  if any(missing(cells)) {
    error(format("the label of row {} is missing", argmax(missing(cells))) + "\nnote: complete(S) keeps the rows with no missing cell")
  }
  let coded = _cell_sets(S.labels)[1][3]
  if coded and same(Y, S.labels) { return cells }
  predict(fn(cell) = index(Y, if coded { S.labels[cell] } else { cell }), examples(cells))
}

## Pearson's correlation of two lists of numbers, from -1 to 1.
##     correlation([1, 2, 3, 4], [1, 3, 2, 4])
fn correlation(a, b) {
  fn direction(v) {
    if not _is_array(v) or not same(shape(v), [len(a)]) or len(v) < 2 {
      error("correlation takes two equally long lists of at least two numbers")
    }
    if not all(abs(v) < inf) { error("correlation: a number is missing or infinite") }
    # Measured from the first number, a large offset costs no digits.
    let gaps = double(v + 0) - v[1]
    if all(gaps == 0) { error("correlation: a list whose numbers are all equal has none") }
    let scaled = gaps / max(abs(gaps))
    (scaled - mean(scaled)) / norm(scaled - mean(scaled))
  }
  clamp(direction(a) @ direction(b), -1, 1)
}

## The name of each feature of X, in order.
##     feature_names({age: real, city: {"Kiel", "Hanoi"}})
fn feature_names(X) {
  [if coded { format("{}={}", name, level) } else { name }
    for (name, part, coded) in _cell_sets(X) for level in if coded { part } else { [nil] }]
}

## A record {feature, weight} for each feature of a linear hypothesis, in the original units, also
## through the linear stages of a pipeline. With several scores each record has a `label` too. With
## `offset`, the feature "(offset)" is the score where all features are 0.
##     print(table(coefficients(erm(Linear, squared, examples([{a: 1}, {a: 2}, {a: 4}], [3, 5, 9])))))
fn coefficients(h, offset = false) {
  if kind(h) != "hypothesis" { error("coefficients: h must be a hypothesis, not a " + kind(h)) }
  let stages = [g for g in if _defines(h, "stages") { h.stages } else { [h] } if not _defines(g, "takes_missing")]
  let last = stages[len(stages)]
  let X = stages[1].domain
  let parts = _cell_sets(X)
  let starts = cumsum([if coded { size(part) } else { 1 } for (name, part, coded) in parts])

  # The outputs at a point whose texts are all at one position of their sets, given its features.
  fn cells_at(level, v) = [if parts[i][3] { min(level, size(parts[i][2])) } else { v[starts[i]] } for i in 1..len(parts)]
  fn outputs(level, v) {
    let x = _through(stages[1..len(stages) - 1], _point(X, cells_at(level, v), v))
    flatten(if _defines(last, "score") { last.score(x) } else { last(x) })
  }
  let both = predictor(real^dim(X), nil, fn(v) = outputs(1, v))
  let origin = both(zeros(dim(X)))
  let weights = [grad(fn(v) = outputs(1, v)[k])(zeros(dim(X))) for k in 1..len(origin)]
  for level in 1..min(20, max(concat([2], [size(part) for (name, part, coded) in parts if coded]))) {
    let v = features(X, _point(X, cells_at(level, 10^(level % 3) * sin(level * vector(1..dim(X))))))
    let reached = predictor(real^dim(X), nil, fn(v) = outputs(level, v))(v)
    if not all(abs(reached - origin - weights @ v) <= 1e-5 * (abs(origin) + abs(weights) @ abs(v))) {
      error("coefficients: h is not linear in its features")
    }
  }

  let names = concat(feature_names(X), if offset { ["(offset)"] } else { [] })
  fn line(k, j) {
    let record = {feature: names[j], weight: if j > dim(X) { origin[k] } else { weights[k, j] }}
    if len(origin) == 1 { record } else { with(record, label = if size(last.labels) < inf { last.labels[k] } else { k }) }
  }
  [line(k, j) for k in 1..len(origin) for j in 1..len(names)]
}
