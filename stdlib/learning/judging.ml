# Judging what was learned: on folds, by its mistakes, and by its weights.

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
## Both are in the order of h.labels, or of S.labels for a plain function. With `named` it is a
## list of records, which prints as a table with the labels.
##     confusion(fn(x) = x > 1, examples([0, 1, 2, 3], [0, 1, 1, 1]))
fn confusion(h, S, named = false) {
  let Y = if kind(h) == "hypothesis" { h.labels } else { S.labels }
  if Y == nil or size(Y) == inf {
    error("confusion: the labels must be a finite set, not " + text(Y))
  }
  if S.labels == nil { error("confusion: the sample has no labels") }
  let position = fn(x) = index(Y, h(x))
  let guesser = if kind(h) == "hypothesis" { _on_domain_of(h, position) } else { position }
  let (guesses, k) = (predict(guesser, S), size(Y))
  let counts = reshape(_add_up(S.weights, (_label_places(Y, S) - 1) * k + guesses, k^2), [k, k])
  if not named { return counts }
  fn line(i) {
    var record = {"true label": Y[i]}
    for j in 1..k { record[format("as {}", Y[j])] = counts[i, j] }
    record
  }
  map(line, 1..k)
}

# The position in Y of each label of S.
fn _label_places(Y, S) {
  let cells = _label_cells(S)
  if any(missing(cells)) {
    error(format("the label of row {} is missing", argmax(missing(cells))) +
      "\nnote: complete(S) keeps the rows with no missing cell")
  }
  let coded = _cell_sets(S.labels)[1][3]
  if coded and same(Y, S.labels) { return cells }
  predict(fn(cell) = index(Y, if coded { S.labels[cell] } else { cell }), examples(cells))
}

## The covariance matrix of the columns of a matrix, or of the outcomes of a distribution; or as
## covariance(a, b), the covariance of two lists. It divides by n, as `variance` does.
##     covariance([[0, 0], [1, 2], [2, 1]])
fn covariance(a, b = nil) {
  if b != nil {
    if len(shape(a)) != 1 or not same(shape(a), shape(b)) { error("covariance takes two equally long lists, or a matrix") }
    return covariance(transpose([a, b]))[1, 2]
  }
  if kind(a) == "distribution" {
    if _law(a) == _multinormal_law { return a.covariance }
    let centre = _first_moment(a)
    return expectation(a, fn(z) = outer(z - centre, z - centre))
  }
  if not _is_array(a) or len(shape(a)) != 2 { error("covariance takes two equally long lists, or a matrix") }
  let gaps = a - mean(a, axis = 1)
  transpose(gaps) @ gaps / len(a)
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
##     let S = examples([{a: 1}, {a: 2}, {a: 4}], [3, 5, 9])
##     print(table(coefficients(erm(Linear, squared, S))))
fn coefficients(h, offset = false) {
  if kind(h) != "hypothesis" { error("coefficients: h must be a hypothesis, not a " + kind(h)) }
  let all_stages = if _defines(h, "stages") { h.stages } else { [h] }
  let stages = [g for g in all_stages if not _only_fills(g)]
  let (X, Y) = (stages[1].domain, stages[len(stages)].labels)
  let (origin, weights) = _affine_form(stages)
  let names = concat(feature_names(X), if offset { ["(offset)"] } else { [] })
  fn line(k, j) {
    let record = {feature: names[j], weight: if j > dim(X) { origin[k] } else { weights[k, j] }}
    if len(origin) == 1 { return record }
    with(record, label = if size(Y) < inf { Y[k] } else { k })
  }
  [line(k, j) for k in 1..len(origin) for j in 1..len(names)]
}

# (origin, weights) such that the stages take the features v to the scores origin + weights @ v.
# They are read off at 0, and then tried at other points, at each level of the texts.
fn _affine_form(stages) {
  let (X, last) = (stages[1].domain, stages[len(stages)])
  fn outputs(level, v) {
    let x = _through(stages[1..len(stages) - 1], _point(X, _cells_at(X, level, v), v))
    flatten(if _defines(last, "score") { last.score(x) } else { last(x) })
  }
  fn reached(level, v) = predictor(real^dim(X), nil, fn(u) = outputs(level, u))(v)
  let origin = reached(1, zeros(dim(X)))
  let weights = [grad(fn(v) = outputs(1, v)[k])(zeros(dim(X))) for k in 1..len(origin)]
  let levels = max(push([size(part) for (_, part, coded) in _cell_sets(X) if coded], 2))
  for level in 1..min(levels, 20) {
    let numbers = 10^(level % 3) * sin(level * vector(1..dim(X)))
    let v = features(X, _point(X, _cells_at(X, level, numbers)))
    let miss = reached(level, v) - origin - weights @ v
    if not all(abs(miss) <= 1e-5 * (abs(origin) + abs(weights) @ abs(v))) {
      error("coefficients: h is not linear in its features")
    }
  }
  (origin, weights)
}

# The cells of a point whose numbers are among the features v, and whose texts are all at one level.
fn _cells_at(X, level, v) {
  let parts = _cell_sets(X)
  let ends = cumsum([if coded { size(part) } else { 1 } for (_, part, coded) in parts])
  [
    if coded { min(level, size(part)) } else { v[end] }
    for ((_, part, coded), end) in zip(parts, ends)
  ]
}
