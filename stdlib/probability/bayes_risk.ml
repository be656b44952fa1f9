# The least risk that any predictor has under a distribution.

## The least risk that any predictor has under D, for zero_one, squared, cross_entropy, hinge or
## exponential_loss. For another loss one of the values of y must be the best prediction. Where y
## depends on a continuous draw, the loss is squared; or if that draw is y itself, also absolute or
## cross_entropy.
##     distribution Two { y ~ bernoulli(0.5); x ~ normal(2 * y - 1, 1); (x, y) }
##     bayes_risk(zero_one, Two)
fn bayes_risk(L, D) {
  if kind(L) != "loss" { error("bayes_risk: L must be a loss, not a " + kind(L)) }
  if not (L == squared or L == zero_one or L == cross_entropy) and _favours_between(L, D) {
    error(format("bayes_risk: under {} the best prediction lies between the labels, where it is not looked for", L))
  }
  let rows = _replay(fn() { let z = _draw(D); (z[1], _label_of(z)) })
  if rows != nil { return _finite_bayes_risk(L, rows) }
  if not _draws_input(D) { _fail_hidden_input("bayes_risk", D) }
  let x = _draw_aside(D)[1]
  let example = _label_distribution(D, x)
  fn at(x) = _label_distribution(D, x)
  fn knows(what) = example != nil and _law(example, what) != nil
  if L == cross_entropy and knows("log_density") { return expectation(D, fn(z) = -log_density(at(z[1]), z[2])) }
  if L == absolute and knows("median") { return risk(fn(x) = _median_of(at(x)), L, D) }
  let labels = _labels_at(D, x, 0)
  if labels != nil { return _risk_of_best_label(L, D, len(_merged_outcomes(labels))) }
  if L == squared and knows("mean") { return risk(fn(x) = _mean_of(at(x)), L, D) }
  if L != squared {
    error(format("bayes_risk: y depends on a continuous draw in {}, and its best prediction under {} is not known",
      D, _name_of_loss(L)) +
      "\nnote: draw y itself last, as in `y ~ normal(x, 1)` or `y ~ bernoulli(cdf(normal(0, 1), x))`")
  }
  _risk_of_mean(D)
}

# At each x, every one of the `count` values of y is tried against every other.
fn _risk_of_best_label(L, D, count) {
  if L != squared and count > 64 {
    error(format("bayes_risk: y has {} values at one x, and under {} at most 64 can be compared",
      count, _name_of_loss(L)))
  }
  expectation(D, fn(z) = _least_loss(L, z[1], _labels_at(D, z[1], 0)))
}

# The risk of the mean of y on a grid is too large by just the square of the grid's error.
fn _risk_of_mean(D) {
  let trial = _labels_at(D, _draw_aside(D)[1], 9)
  if trial == nil or len(trial) > 4 * 9 {
    error(format("bayes_risk: y depends on too many draws besides x in {}", D))
  }
  fn on_grid(nodes) = estimate(fn(x) = _weighted_mean(_labels_at(D, x, nodes)), squared, D)
  let (coarse, fine) = (on_grid(401), on_grid(1000))
  if abs(coarse.value - fine.value) > 1e-7 * fine.value + 4 * (coarse.error + fine.error) {
    error(format("bayes_risk: the mean of y at x in {} is too rough to be found", D))
  }
  fine.value
}

# Whether, for two equally likely labels, a number between them does better than either.
fn _favours_between(L, D) {
  let drawn = _draws(D, 256)
  let ys = map(_label_of, drawn)
  if not _is_array(ys) or len(shape(ys)) > 1 { return false }
  let (x, a, b) = (drawn[1][1], min(ys) + 0, max(ys) + 0)
  fn cost(guess) = L(fn(_) = guess, x, a) + L(fn(_) = guess, x, b)
  let gain = attempt(fn() = min(cost(a), cost(b)) - min([cost(a + t * (b - a)) for t in [0.01, 0.5, 0.99]]))
  gain.ok and gain.value > 1e-12 * cost(a)
}

fn _draw_aside(D) = _draws(D, 1)[1]

fn _finite_bayes_risk(L, rows) {
  let inputs = set([x for ((x, _), _) in rows])
  var groups = [[] for _ in inputs]
  for ((x, y), mass) in rows { groups[index(inputs, x)] = push(groups[index(inputs, x)], (y, mass)) }
  fn risk_at(x, group) = sum([mass for (_, mass) in group]) * _least_loss(L, x, _merged_outcomes(group))
  sum([risk_at(x, group) for (x, group) in zip(vector(inputs), groups)])
}

# The least expected loss at x, where y has these (value, weight).
fn _least_loss(L, x, rows) {
  fn expected(f) = _weighted_mean([(f(y), weight) for (y, weight) in rows])
  if L == cross_entropy { return expected(fn(y) = -log(expected(fn(other) = same(other, y)))) }
  if L == hinge or L == exponential_loss {
    # Only a label that is likelier than all the others together is worth a lead.
    let wrong = clamp(_least_loss(zero_one, x, rows), 0, 0.5)
    return 2 * if L == hinge { wrong } else { sqrt(wrong * (1 - wrong)) }
  }
  let guesses = if L == squared { [expected(identity)] } else { [y for (y, _) in rows] }
  min([expected(fn(y) = L(fn(_) = guess, x, y)) for guess in guesses])
}
