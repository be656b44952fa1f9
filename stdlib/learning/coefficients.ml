# The weights of a linear hypothesis, by the names of its features.

## The name of each feature of X, in order.
##     feature_names({age: real, city: {"Kiel", "Hanoi"}})
fn feature_names(X) {
  [if coded { format("{}={}", name, level) } else { name }
    for (name, part, coded) in _cell_sets(X) for level in if coded { part } else { [nil] }]
}

# The position of the last feature of each of the parts that _cell_sets gives.
fn _feature_ends(parts) = cumsum([if coded { size(part) } else { 1 } for (_, part, coded) in parts])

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
    let x = _through_stages(stages[1..len(stages) - 1], _point(X, _cells_at(X, level, v), v))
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
  let ends = _feature_ends(parts)
  [
    if coded { min(level, size(part)) } else { v[end] }
    for ((_, part, coded), end) in zip(parts, ends)
  ]
}
