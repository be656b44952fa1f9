# Declared distributions, and how their y depends on x.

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
  let merged = _merged_outcomes(rows)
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
  if D.evidence == nil {
    error(format("conditional: {} has too many continuous draws besides x to integrate over", D.base))
  }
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
