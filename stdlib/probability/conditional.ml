# Declared distributions, and how their y depends on x: the conditional, and the Bayes risk.

# What a `distribution` declaration makes. `input` says when its x is drawn: "first", "later" than
# something else, or "never" as such. `label_last` says that it ends in `y ~ ...; (x, y)`. The body
# takes nil, or an observation {x, weighs, undrawn}: then x is as given, its density may weigh the
# outcome, and the distribution of that last y may stand in the place of y.
fn _declared(name, arguments, body, input, label_last = false) {
  _distribution(name, _declared_law, {body: body, input: input, label_last: label_last}, arguments)
}

let _declared_law = {draw: fn(D) = D.body()}

# A `~` that draws x, or with a `part` above 0 that part of it.
fn _draw_input(D, observation, part) {
  if observation == nil { return _draw(D) }
  let x = observation.x
  let value = if part == 0 { x } else if kind(x) == "record" { x[fields(x)[part]] } else { x[part] }
  if observation.weighs {
    _weigh(exp(log_density(D, value)))
  } else if _law(D, "log_density") != nil and not _is_traced((D, value)) and log_density(D, value) == -inf {
    error(format("conditional: {} is no outcome of {}", value, D))
  }
  value
}

fn _draw_label(D, observation) = if observation != nil and observation.undrawn { D } else { _draw(D) }

fn _label_of(z) {
  if not _is_pair(z) { error("an outcome must be a pair (x, y), not a " + kind(z)) }
  z[2]
}

fn _draws_input(D) = _law(D) == _declared_law and D.input != "never"

# The list of (y, weight) at x, with `nodes` outcomes standing for each continuous draw; or nil.
fn _labels_at(D, x, nodes) = _replay(fn() = D.body({x: x, weighs: D.input == "later", undrawn: false})[2], nodes)

# The distribution that a last y is drawn from at x, mixed over the other draws; or nil.
fn _label_distribution(D, x) {
  if not (_draws_input(D) and D.label_last) { return nil }
  let rows = _replay(fn() = D.body({x: x, weighs: D.input == "later", undrawn: true})[2])
  if rows == nil or len(rows) == 0 { return nil }
  if len(rows) == 1 { rows[1][1] } else { mixture([weight for (_, weight) in rows], [part for (part, _) in rows]) }
}

# log f(x, y), where f(x, y) = f(x) f(y | x) is summed over the other draws; or nil.
fn _log_joint(D, x, y) {
  let rows = _replay(fn() = D.body({x: x, weighs: true, undrawn: true})[2])
  if rows == nil { return nil }
  fn log_chance(label) = if D.label_last { log_density(label, y) } else { log(same(label, y)) }
  logsumexp(push([log(weight) + log_chance(label) for (label, weight) in rows], -inf))
}

## The distribution of y at x, for a distribution of pairs (x, y). Where x is drawn after something
## else, this is the posterior by Bayes's rule.
##     distribution Line { x ~ uniform(0, 1); y ~ normal(2 * x, 1); (x, y) }
##     expectation(conditional(Line, 0.25))
fn conditional(D, x) {
  if _law(D, "conditional") != nil { return _law(D).conditional(D, x) }
  let drawn_from = _label_distribution(D, x)
  if drawn_from != nil { return drawn_from }
  if _draws_input(D) and D.input == "first" {
    return _distribution("conditional", _conditional_law, {base: D, x: x})
  }
  let rows = if _draws_input(D) { _labels_at(D, x, 0) } else {
    _replay(fn() { let z = _draw(D); let y = _label_of(z); _weigh(same(z[1], x) + 0); y })
  }
  if rows == nil { return if _draws_input(D) { _posterior(D, x) } else { _fail_hidden_input("conditional", D) } }
  if len(rows) == 0 { _fail_never(D, x) }
  let merged = _merged(rows)
  categorical([weight for (_, weight) in merged], [y for (y, _) in merged])
}

let _conditional_law = {draw: fn(D) = D.base.body({x: D.x, weighs: false, undrawn: false})[2]}

fn _fail_never(D, x) = error(format("conditional: {} never gives the x {}", D, x))

# The distribution of y at an x that depends on continuous draws. An integral weighs those draws by
# the density of x, over its mean, the evidence.
fn _posterior(D, x) {
  fn weighed_by(evidence) = _distribution("conditional", _posterior_law, {base: D, x: x, evidence: evidence}, (D, x))
  let evidence = expectation(weighed_by(nil), fn(_) = 1)
  if evidence < 1e-290 { _fail_never(D, x) }
  weighed_by(evidence)
}

let _posterior_law = {
  sweep: fn(D) {
    if D.evidence != nil { _weigh(1 / D.evidence) }
    D.base.body({x: D.x, weighs: true, undrawn: false})[2]
  },
  draw: fn(D) = _posterior_draws(D, 1)[1],
  draws: _posterior_draws,
}

# By rejection, which takes an x that can come up again.
fn _posterior_draws(D, m) {
  fn is_seen(z) = same(z[1], D.x)
  if D.evidence == nil { error(format("conditional: {} has too many continuous draws besides x to integrate over", D.base)) }
  if probability(D.base, is_seen) == 0 {
    error(format("conditional: y at this x in {} cannot be drawn, since no draw gives just that x again", D.base) +
      "\nnote: expectation, probability, cdf and quantile integrate over it")
  }
  map(_label_of, _draws(given(D.base, is_seen), m))
}

fn _fail_hidden_input(name, D) {
  error(format("{}: cannot tell how y depends on x in {}", name, D) +
    "\nnote: start it with `x ~ ...`, and end it with (x, y)")
}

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
  if labels != nil { return _risk_of_best_label(L, D, len(_merged(labels))) }
  if L == squared and knows("mean") { return risk(fn(x) = _mean_of(at(x)), L, D) }
  if L != squared {
    error(format("bayes_risk: y depends on a continuous draw in {}, and its best prediction under {} is not known", D, _name_of_loss(L)) +
      "\nnote: draw y itself last, as in `y ~ normal(x, 1)` or `y ~ bernoulli(cdf(normal(0, 1), x))`")
  }
  _risk_of_mean(D)
}

# At each x, every one of the `count` values of y is tried against every other.
fn _risk_of_best_label(L, D, count) {
  if L != squared and count > 64 {
    error(format("bayes_risk: y has {} values at one x, and under {} at most 64 can be compared", count, _name_of_loss(L)))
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
  sum([sum([mass for (_, mass) in group]) * _least_loss(L, x, _merged(group)) for (x, group) in zip(vector(inputs), groups)])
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
