# Distributions over sets and lists, and those that are made of others.

# What a `distribution` declaration makes. `input` says when its x is drawn: "first", "later" than
# something else, or "never" as such. The body takes nil, or an observation {x, weighs}.
fn _declared(name, arguments, body, input) = _distribution(name, _declared_law, {body: body, input: input}, arguments)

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

# Multiplies the weight of the outcome at hand, in a sum or an integral.
fn _weigh(factor) = _sweep(1, [], fn(_) = (nil, factor))

# A position from 1 to n, all equally likely.
fn _any_position(n) {
  if _sweeping() { _sweep(n, [], fn(k) = (k, 1 / n)) } else { min(n, floor(n * _uniform_noise([])) + 1) }
}

fn _uniform_on(X) {
  if _is_list(X) { return categorical(ones(len(X)), X) }
  if not kind(X) in {"set", "record"} { error("uniform takes two numbers, a set or a list, not one " + kind(X)) }
  let about = _set_form(X)
  if about.form == "interval" and about.high - about.low < inf { return uniform(about.low, about.high) }
  let listed = about.form in {"range", "grid", "listed"}
  if size(X) == 0 or (listed and size(X) > 2^48) or about.form in {"interval", "positive", "definite"} {
    error(format("uniform: {} is {}", X, if size(X) == 0 { "empty" } else { "too large to be drawn from evenly" }))
  }
  let parts = if listed { [] } else { map(_uniform_on, about.parts) }
  _distribution("uniform", _on_set_law, {set: about.set, form: about.form, count: about.count, radius: about.high, parts: parts}, (X,))
}

fn _draw_from_set(D) {
  if D.form == "power" { return draw(D.parts[1], D.count) }
  if D.form == "product" { return _point_of_parts(D.set, map(_draw, D.parts)) }
  if D.form == "simplex" {
    let waits = draw(exponential(1), D.count)
    return waits / sum(waits)
  }
  if D.form != "ball" { return D.set[_any_position(size(D.set))] }
  let length = D.radius * _draw(uniform(0, 1))^(1 / D.count)
  if D.count == 2 {
    let angle = _draw(uniform(0, 2 * pi))
    return length * [cos(angle), sin(angle)]
  }
  let direction = draw(normal(0, 1), D.count)
  length * direction / norm(direction)
}

# The logarithm of the number of members, or of the volume.
fn _log_extent(D) {
  if D.form == "ball" { return D.count * log(sqrt(pi) * D.radius) - lgamma(D.count / 2 + 1) }
  if D.form == "simplex" { return -lgamma(D.count) }
  if size(D.set) < inf { return log_size(D.set) }
  sum(map(entropy, D.parts)) * (if D.form == "power" { D.count } else { 1 })
}

let _on_set_law = {
  draw: _draw_from_set,
  continuous: fn(D) = log_size(D.set) == inf,
  log_density: fn(D, x) {
    if _is_list(x) and D.form in {"range", "grid", "listed"} and not _is_list(D.set[1]) {
      return [log_density(D, each) for each in x]
    }
    if x in D.set { -_log_extent(D) } else { -inf }
  },
  entropy: _log_extent,
}

fn _shares(name, weights, items) {
  _require(name, "weights", "finite and 0 or more", weights, fn(v) = 0 <= v < inf)
  if len(shape(weights)) != 1 { error(name + ": the weights must be a list of numbers") }
  _require_positive(name, "the sum of the weights", sum(weights))
  if items != nil and len(items) != len(weights) {
    error(format("{}: there are {} weights for {} items", name, len(weights), len(items)))
  }
  weights / sum(weights)
}

## One of the values, each with a probability in proportion to its weight. Without values, they are
## 1..len(weights).
##     draw(categorical([3, 1], ["common", "rare"]), 5)
fn categorical(weights, values = nil) {
  let listed = if values == nil { nil } else { vector(values) }
  let shares = _shares("categorical", weights, listed)
  _distribution("categorical", _categorical_law, {weights: shares, values: if values == nil { vector(1..len(shares)) } else { listed }})
}

# A position with these probabilities, by halving where they are many.
fn _pick(shares) {
  let n = len(shares)
  if _sweeping() { return _sweep(n, [], fn(k) = (k, shares[k])) }
  let reached = cumsum(shares)
  let u = _uniform_noise([]) * reached[n]
  if n <= 32 { return min(n, sum(reached < u) + 1) }
  var passed = 0
  for power in reverse(0..ceil(log2(n)) - 1) {
    passed += 2^power * (reached[min(n, passed + 2^power)] < u)
  }
  min(n, passed + 1)
}

let _categorical_law = {
  draw: fn(D) = D.values[_pick(D.weights)],
  log_density: fn(D, x) {
    if _is_list(x) and not _is_list(D.values[1]) { return [log_density(D, each) for each in x] }
    let numbers = _is_array(x) and _is_array(D.values) and len(shape(D.values)) == 1
    log(sum(D.weights * (if numbers { D.values == x } else { [same(value, x) for value in D.values] })))
  },
}

## An outcome of one of the parts, which is chosen with a probability in proportion to its weight.
##     cdf(mixture([1, 3], [normal(-2, 1), normal(2, 1)]), 0)
fn mixture(weights, parts) {
  if not _is_list(parts) { error("mixture: parts must be a list of distributions, not a " + kind(parts)) }
  for part in parts { _law(part) }
  _distribution("mixture", _mixture_law, {weights: _shares("mixture", weights, parts), parts: parts})
}

fn _draw_part(parts, k, first, last) {
  if first == last { return _draw(parts[first]) }
  let middle = floor((first + last) / 2)
  if k <= middle { _draw_part(parts, k, first, middle) } else { _draw_part(parts, k, middle + 1, last) }
}

fn _mixed(D, f) = sum([D.weights[i] * f(D.parts[i]) for i in 1..len(D.parts)], axis = 1)

let _mixture_law = {
  draw: fn(D) = _draw_part(D.parts, _pick(D.weights), 1, len(D.parts)),
  continuous: fn(D) = _is_continuous(D.parts[1]),
  log_density: fn(D, x) {
    if len(unique(map(_is_continuous, D.parts))) > 1 {
      error("log_density: a mixture of discrete and continuous parts has no density")
    }
    logsumexp([log(D.weights[i]) + log_density(D.parts[i], x) for i in 1..len(D.parts)], axis = 1)
  },
  cdf: fn(D, x) = min(1, _mixed(D, fn(part) = cdf(part, x))),
  quantile: fn(D, p) {
    let ends = [quantile(D.parts[i], [0, 1]) for i in 1..len(D.parts) if D.weights[i] > 0]
    where(p == 0, min(ends), where(p == 1, max(ends), _inverse_cdf(D, where(p == 1, 0.5, p))))
  },
  mean: fn(D) = _mixed(D, _mean_of),
}

# In a formula, the value of an `if` between two distributions that cannot be merged.
fn _either(condition, a, b) = _distribution("either", _either_law, {condition: condition, a: a, b: b})

fn _of_either(D, f) = if D.condition { f(D.a) } else { f(D.b) }

let _either_law = {
  draw: fn(D) = _of_either(D, _draw),
  continuous: fn(D) = _of_either(D, _is_continuous),
  log_density: fn(D, x) = _of_either(D, fn(part) = log_density(part, x)),
  cdf: fn(D, x) = _of_either(D, fn(part) = cdf(part, x)),
  mean: fn(D) = _of_either(D, _mean_of),
}

## The distribution that picks an example of S, by its weight if it has one. A sample from it is a
## bootstrap sample, and its rows are still those of S.
##     sample(empirical(examples([1, 2, 3])), 5).x
fn empirical(S) {
  if _is_list(S) { return empirical(examples(S)) }
  if kind(S) != "sample" { error("empirical: S must be a sample, not a " + kind(S)) }
  if len(S) == 0 { error("empirical: the sample is empty") }
  let positions = if all(S.weights == 1) { uniform(1..len(S)) } else { categorical(S.weights) }
  _distribution("empirical", _empirical_law, {sample: S, positions: positions}, (S,))
}

let _empirical_law = {
  draw: fn(D) = _example_at(D.sample, _draw(D.positions)),
  sample: fn(D, m) = _unweighted(D.sample)[_draws(D.positions, m)],
}

## The distribution of f(z), where z is an outcome of D.
##     outcomes(pushforward(uniform(1..6), fn(z) = z % 2))
fn pushforward(D, f) {
  let law = if _law(D, "estimate") == nil { _pushforward_law } else { _through_base_law }
  _distribution("pushforward", law, {base: D, f: _function_for("pushforward", f)})
}

let _pushforward_law = {draw: fn(D) = D.f(_draw(D.base))}
# For a base whose draws are costly, and which has its own way to a mean.
let _through_base_law = with(_pushforward_law,
  draws = fn(D, m) = map(D.f, _draws(D.base, m)), estimate = fn(D, g) = _mean_under(D.base, fn(z) = g(D.f(z))))

## D on the condition that f(z) is true of its outcome z.
##     expectation(given(normal(0, 1), fn(z) = z > 0))
fn given(D, f) {
  _law(D)
  _function_for("given", f)
  let chance = _mean_under(D, fn(z) = _truth_for("given", f(z)))
  if chance.value == 0 or (chance.method == "monte-carlo" and chance.value < chance.error) {
    error(format("given: the condition has no probability under {} that can be told from 0", D) +
      "\nnote: conditional(D, x) is the distribution of y at one x")
  }
  let parameters = {base: D, f: f, chance: chance.value, known: chance.method != "monte-carlo" and chance.error <= 1e-9 * chance.value + 2e-15}
  _distribution("given", _given_law, parameters, (D, f))
}

# Rejection: m outcomes of the base that meet the condition.
fn _accepted(D, m) {
  if m / D.chance > 1e10 {
    error(format("the condition has the probability {:.3g}, too small to draw from by rejection", D.chance))
  }
  var kept = []
  while len(kept) < m {
    let tries = _draws(D.base, ceil(min(2^18, 1.1 * (m - len(kept)) / D.chance)))
    kept = concat(kept, filter(D.f, tries))
  }
  kept[1..m]
}

let _given_law = {
  draw: fn(D) {
    if not (_sweeping() and D.known) { return _accepted(D, 1)[1] }
    let z = _draw(D.base)
    _weigh(D.f(z) / D.chance)
    z
  },
  draws: _accepted,
  continuous: fn(D) = _is_continuous(D.base),
  log_density: fn(D, x) = if D.f(x) { log_density(D.base, x) - log(D.chance) } else { -inf },
}

fn _label_of(z) {
  if not _is_pair(z) { error("an outcome must be a pair (x, y), not a " + kind(z)) }
  z[2]
}

fn _draws_input(D) = _law(D) == _declared_law and D.input != "never"

# The list of (y, weight) at x, with `nodes` outcomes standing for each continuous draw; or nil.
fn _labels_at(D, x, nodes) = _replay(fn() = D.body({x: x, weighs: D.input == "later"})[2], nodes)

## The distribution of y at x, for a distribution of pairs (x, y). Either it draws x first, or its
## other draws are finite.
##     distribution Line { x ~ uniform(0, 1); y ~ normal(2 * x, 1); (x, y) }
##     expectation(conditional(Line, 0.25))
fn conditional(D, x) {
  if _law(D, "conditional") != nil { return _law(D).conditional(D, x) }
  if _draws_input(D) and D.input == "first" {
    return _distribution("conditional", _conditional_law, {base: D, x: x})
  }
  let rows = if _draws_input(D) { _labels_at(D, x, 0) } else {
    _replay(fn() { let z = _draw(D); let y = _label_of(z); _weigh(same(z[1], x) + 0); y })
  }
  if rows == nil { _fail_hidden_input("conditional", D) }
  if len(rows) == 0 { error(format("conditional: {} never gives the x {}", D, x)) }
  let merged = _merged(rows)
  categorical([weight for (_, weight) in merged], [y for (y, _) in merged])
}

let _conditional_law = {draw: fn(D) = D.base.body({x: D.x, weighs: false})[2]}

fn _fail_hidden_input(name, D) {
  error(format("{}: cannot tell how y depends on x in {}", name, D) +
    "\nnote: start it with `x ~ ...`, and end it with (x, y)")
}

## The least risk that any predictor has under D, for zero_one, squared or cross_entropy. For
## another loss y must have finitely many values, and one of them must be the best prediction.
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
  let finite = _labels_at(D, _draw_aside(D)[1], 0) != nil
  if finite { return expectation(D, fn(z) = _least_loss(L, z[1], _labels_at(D, z[1], 0))) }
  if L != squared { error("bayes_risk: y depends on a continuous draw, which only `squared` allows") }
  # The risk of the mean of y on a grid is too large by just the square of the grid's error.
  let (coarse, fine) = (_risk_of_mean(D, 401), _risk_of_mean(D, 1000))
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

fn _risk_of_mean(D, nodes) {
  let trial = _labels_at(D, _draw_aside(D)[1], 9)
  if trial == nil or len(trial) > 4 * 9 {
    error(format("bayes_risk: y depends on too many draws besides x in {}", D))
  }
  estimate(fn(x) = _weighted_mean(_labels_at(D, x, nodes)), squared, D)
}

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
  let guesses = if L == squared { [expected(identity)] } else { [y for (y, _) in rows] }
  min([expected(fn(y) = L(fn(_) = guess, x, y)) for guess in guesses])
}
